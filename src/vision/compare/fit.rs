//! Finds how a reference picture looks through the camera: moved, scaled, blurred, and in another light.

use nalgebra::{DMatrix, DVector};

use crate::vision::pixels::gray::{GrayF32, mean};

/// A fit uses about this many pixels, evenly spread.
const SAMPLES: usize = 12_000;
/// The greatest variance of the camera's blur, in square pixels.
const MOST_BLUR: f32 = 5.0;
/// From this many pixels on a side, the light may vary across a picture.
const LARGE: i32 = 96;

/// Where the pixels of the reference lie in the picture that was seen.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    /// The middle of the reference.
    pub centre: [f32; 2],
    /// The steps for one pixel to the right, and for one pixel down.
    pub across: [f32; 2],
    pub down: [f32; 2],
    /// The variance of the blur that the reference lacks. It is negative if the reference is the more blurred.
    pub blur: f32,
}

impl Pose {
    pub fn at(centre: [f32; 2], scale: f32) -> Pose {
        Pose { centre, across: [scale, 0.0], down: [0.0, scale], blur: 0.0 }
    }

    /// The seen picture at the pixels of the reference.
    pub fn sampled(&self, seen: &GrayF32, reference: &GrayF32) -> GrayF32 {
        GrayF32::from_fn(reference.width, reference.height, |x, y| {
            let (u, v) = from_middle(reference, x, y);
            let [x, y] = [0, 1].map(|axis| self.centre[axis] + u * self.across[axis] + v * self.down[axis] - 0.5);
            let (left, top) = (x.floor(), y.floor());
            let row = |y: i32| seen.at(left as i32, y) * (1.0 - (x - left)) + seen.at(left as i32 + 1, y) * (x - left);
            row(top as i32) * (1.0 - (y - top)) + row(top as i32 + 1) * (y - top)
        })
    }

    /// The reference and the sampled picture, equally sharp, and with `extra` variance of blur on both.
    pub fn alike(&self, reference: &GrayF32, sampled: &GrayF32, extra: f32) -> [GrayF32; 2] {
        [(reference, self.blur), (sampled, -self.blur)]
            .map(|(plane, blur)| plane.blurred((blur.max(0.0) + extra).sqrt()))
    }

    /// Takes one Gauss-Newton step towards the best pose. `extra` blur lets it find one that is further away.
    pub fn improve(&mut self, reference: &GrayF32, seen: &GrayF32, weights: Option<&GrayF32>, extra: f32) {
        let [model, sampled] = self.alike(reference, &self.sampled(seen, reference), extra);
        let (level, reach) = (mean(model.values.iter().copied()), reference.width.max(reference.height) as f32 / 2.0);
        let [gain, _, _, _, right, down, wider, higher, turn, blur] = least_squares(&sampled, weights, |x, y| {
            let (u, v) = from_middle(&model, x, y);
            let (u, v, here) = (u / reach, v / reach, model.at(x, y));
            let [left, right, above, below] = [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|(i, j)| model.at(x + i, y + j));
            let (dx, dy, bend) =
                ((right - left) / 2.0, (below - above) / 2.0, left + right + above + below - 4.0 * here);
            [here - level, 100.0, 30.0 * u, 30.0 * v, dx, dy, dx * u, dy * v, dy * u - dx * v, bend / 2.0]
        });
        if gain < 0.05 {
            return;
        }
        let longest = 1.0 + extra.sqrt();
        let [right, down, wider, higher, turn] =
            [right, down, wider, higher, turn].map(|step| (step / gain).clamp(-longest, longest));
        let Pose { across: old_across, down: old_down, .. } = *self;
        for axis in 0..2 {
            self.centre[axis] -= right * old_across[axis] + down * old_down[axis];
            self.across[axis] -= (wider * old_across[axis] + turn * old_down[axis]) / reach;
            self.down[axis] -= (higher * old_down[axis] - turn * old_across[axis]) / reach;
        }
        self.blur = (self.blur + (blur / gain).clamp(-1.0, 1.0)).clamp(-MOST_BLUR, MOST_BLUR);
    }

    /// Keeps the pose from bending the reference into something else. Its corners stay within `slack` pixels of
    /// those of an upright copy.
    pub fn keep_upright(&mut self, reference: &GrayF32, slack: f32) {
        let most = 2.0 * slack / reference.width.max(reference.height) as f32;
        let scale = self.scale();
        for (value, upright) in self.across.iter_mut().chain(&mut self.down).zip([scale, 0.0, 0.0, scale]) {
            *value = value.clamp(upright - most, upright + most);
        }
    }

    pub fn scale(&self) -> f32 {
        self.across[0].midpoint(self.down[1])
    }
}

/// The reference in the light of the seen picture.
pub struct Lit {
    pub model: GrayF32,
    /// The contrast that was seen, as a share of the reference's.
    pub gain: f32,
}

/// `model` is the blurred reference, and `spread` says how unequal the pixels were that the blur has mixed. A camera
/// mixes light and not grey values, so it makes light strokes wider and dark ones narrower.
pub fn relit(model: &GrayF32, spread: &GrayF32, seen: &GrayF32, weights: Option<&GrayF32>) -> Lit {
    let level = mean(model.values.iter().copied());
    let large = f32::from(model.width.max(model.height) >= LARGE);
    let terms = |x: i32, y: i32| {
        let (u, v) = from_middle(model, x, y);
        let (u, v, here) = (2.0 * u / model.width as f32, 2.0 * v / model.height as f32, model.at(x, y) - level);
        let bends = [u * u - 1.0 / 3.0, v * v - 1.0 / 3.0].map(|bend| large * bend);
        let (uneven, faint) = (large * here, 30.0);
        [
            [here, 100.0, faint * u, faint * v],
            [spread.at(x, y) / 64.0, faint * large * u * v, faint * bends[0], faint * bends[1]],
            [uneven * u, uneven * v, here * bends[0], here * bends[1]],
        ]
        .as_flattened()
        .try_into()
        .unwrap_or([0.0; 12])
    };
    let factors = least_squares(seen, weights, terms);
    let model = GrayF32::from_fn(model.width, model.height, |x, y| {
        terms(x, y).iter().zip(&factors).map(|(term, factor)| term * factor).sum()
    });
    Lit { model, gain: factors[0] }
}

fn from_middle(plane: &GrayF32, x: i32, y: i32) -> (f32, f32) {
    (x as f32 + 0.5 - plane.width as f32 / 2.0, y as f32 + 0.5 - plane.height as f32 / 2.0)
}

/// The factors with which the terms at each pixel add up best to the target. A term that says nothing gets 0.
fn least_squares<const N: usize>(
    target: &GrayF32,
    weights: Option<&GrayF32>,
    terms: impl Fn(i32, i32) -> [f32; N],
) -> [f32; N] {
    let (mut products, mut sums, mut count) = ([[0.0_f64; N]; N], [0.0_f64; N], 0.0);
    let inner = target.bounds().grown(-1, -1);
    // A step that shares a factor with the width would visit only some of the columns.
    let step = (1 + target.values.len() as i32 / SAMPLES as i32..)
        .find(|step| (2..=*step).all(|it| step % it != 0 || inner.width() % it != 0));
    for (x, y) in inner.points().step_by(step.unwrap_or(1) as usize) {
        let (terms, weight) = (terms(x, y).map(f64::from), weights.map_or(1.0, |weights| f64::from(weights.at(x, y))));
        for ((row, sum), term) in products.iter_mut().zip(&mut sums).zip(terms) {
            row.iter_mut().zip(terms).for_each(|(product, other)| *product += weight * term * other);
            *sum += weight * term * f64::from(target.at(x, y));
        }
        count += weight;
    }
    let damping = 0.02 * count + 1e-6;
    let matrix = DMatrix::from_fn(N, N, |row, column| products[row][column] + damping * f64::from(row == column));
    let solved = matrix.cholesky().map(|matrix| matrix.solve(&DVector::from_row_slice(&sums)));
    std::array::from_fn(|index| solved.as_ref().map_or(0.0, |factors| factors[index] as f32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_scaled_and_blurred_copy_is_found_to_a_tenth_of_a_pixel() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..20 {
            let blocks = GrayF32::from_fn(12, 12, |_, _| 255.0 * f32::from(rng.bool()));
            let whole = GrayF32::from_fn(60, 60, |x, y| blocks.at(x / 5, y / 5));
            let truth = Pose::at([29.0 + 2.0 * rng.f32(), 29.0 + 2.0 * rng.f32()], 0.96 + 0.08 * rng.f32());
            let reference = truth.sampled(&whole, &GrayF32::from_fn(32, 32, |_, _| 0.0));
            let seen = whole.blurred(0.6 + rng.f32()).map(|value| 40.0 + 0.6 * value);
            let mut pose = Pose::at([30.0, 30.0], 1.0);
            for extra in [2.0, 1.0, 0.4, 0.4, 0.4] {
                pose.improve(&reference, &seen, None, extra);
            }
            let error = (pose.centre[0] - truth.centre[0]).hypot(pose.centre[1] - truth.centre[1]);
            assert!(error < 0.1 && (pose.scale() - truth.scale()).abs() < 0.01, "{pose:?} for {truth:?}");
        }
    }
}
