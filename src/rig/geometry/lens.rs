//! Models how a camera sees the plane of a device's glass, with perspective and radial distortion.

use image::RgbImage;
use nalgebra::{Matrix3, SMatrix, SVector, Vector3};

use super::coordinates::{BedMm, CameraPx};
use crate::base::Size;

#[derive(Clone, Copy, Debug)]
pub struct Lens {
    /// The homography from the bed to an undistorted picture, and its inverse. That picture's unit is half the frame's
    /// diagonal, and its origin is the frame's middle.
    forward: Matrix3<f64>,
    backward: Matrix3<f64>,
    middle: CameraPx,
    /// By this share the frame's corners are drawn inwards.
    distortion: f64,
}

impl Lens {
    /// The lens that sees four places on the bed at four pixels. None if three of them lie in a line.
    pub fn through(places: [BedMm; 4], pixels: [CameraPx; 4], frame: Size, distortion: f64) -> Option<Lens> {
        let middle = CameraPx::new(frame.width.into(), frame.height.into()) * 0.5;
        let mut lens = Lens { forward: Matrix3::identity(), backward: Matrix3::identity(), middle, distortion };
        let (origin, ideal) = (BedMm::mean(places)?, pixels.map(|pixel| lens.straightened(pixel)));
        let mut equations = SMatrix::<f64, 8, 8>::zeros();
        for (index, (BedMm { x, y, .. }, to)) in places.map(|place| place - origin).into_iter().zip(ideal).enumerate() {
            equations.row_mut(2 * index).copy_from_slice(&[x, y, 1.0, 0.0, 0.0, 0.0, -x * to.x, -y * to.x]);
            equations.row_mut(2 * index + 1).copy_from_slice(&[0.0, 0.0, 0.0, x, y, 1.0, -x * to.y, -y * to.y]);
        }
        let terms = equations.lu().solve(&SVector::from_iterator(ideal.iter().flat_map(|to| [to.x, to.y])))?;
        lens.forward = Matrix3::from_row_iterator(terms.iter().copied().chain([1.0]));
        lens.backward = lens.forward.try_inverse()?;
        Some(lens.shifted(origin * -1.0)).filter(|lens| lens.backward.iter().all(|term| term.is_finite()))
    }

    /// The lens that sees each place where this one sees the place plus the shift.
    pub fn shifted(self, by: BedMm) -> Lens {
        let shift = |sign: f64| Matrix3::new_translation(&[by.x * sign, by.y * sign].into());
        Lens { forward: self.forward * shift(1.0), backward: shift(-1.0) * self.backward, ..self }
    }

    fn straightened(&self, pixel: CameraPx) -> CameraPx {
        let seen = (pixel - self.middle) * (1.0 / self.middle.length());
        // This inverts the formula in `to_camera`.
        seen * (2.0 / (1.0 + (1.0 - 4.0 * self.distortion * seen.dot(seen)).max(0.0).sqrt()))
    }

    pub fn to_camera(self, place: BedMm) -> CameraPx {
        let ideal = CameraPx::from(projected(&self.forward, place.x, place.y));
        self.middle + ideal * (self.middle.length() / (1.0 + self.distortion * ideal.dot(ideal).min(2.0)))
    }

    pub fn to_bed(self, pixel: CameraPx) -> BedMm {
        let ideal = self.straightened(pixel);
        projected(&self.backward, ideal.x, ideal.y).into()
    }

    /// The camera's resolution at a place.
    pub fn pixels_per_mm(&self, place: BedMm) -> f64 {
        let step = |x, y| self.to_camera(place + BedMm::new(x, y)) - self.to_camera(place);
        step(1.0, 0.0).cross(step(0.0, 1.0)).abs().sqrt()
    }

    /// The grey, from 0 to 255, that a frame shows at a place. None outside the frame.
    pub fn grey(&self, frame: &RgbImage, place: BedMm) -> Option<f32> {
        let CameraPx { x, y, .. } = self.to_camera(place) - CameraPx::new(0.5, 0.5);
        let inside = |at: f64, length: u32| (0.0..f64::from(length) - 1.0).contains(&at);
        (inside(x, frame.width()) && inside(y, frame.height())).then(|| {
            let grey = |dx, dy| frame[(x as u32 + dx, y as u32 + dy)].0.map(f32::from).iter().sum::<f32>() / 3.0;
            let (right, down) = ((x - f64::from(x as u32)) as f32, (y - f64::from(y as u32)) as f32);
            let row = |dy| grey(0, dy) * (1.0 - right) + grey(1, dy) * right;
            row(0) * (1.0 - down) + row(1) * down
        })
    }
}

fn projected(matrix: &Matrix3<f64>, x: f64, y: f64) -> [f64; 2] {
    let point = matrix * Vector3::new(x, y, 1.0);
    [point.x / point.z, point.y / point.z]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_lens_sees_its_four_places_where_it_should_and_finds_its_way_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        let places = [[-180.0, -50.0], [-120.0, -50.0], [-120.0, -150.0], [-180.0, -150.0]].map(BedMm::from);
        for _ in 0..500 {
            let turn = rng.f64() * 7.0;
            let pixels = [[-170.0, -280.0], [170.0, -280.0], [170.0, 280.0], [-170.0, 280.0]].map(|corner| {
                CameraPx::from(corner).turned(turn) + CameraPx::new(600.0 + rng.f64() * 60.0, 330.0 + rng.f64() * 60.0)
            });
            let lens = Lens::through(places, pixels, Size::new(1280, 720), rng.f64() * 0.3 - 0.1).unwrap();
            assert!(places.iter().zip(pixels).all(|(&place, pixel)| (lens.to_camera(place) - pixel).length() < 1e-6));
            let place = BedMm::new(-180.0 + rng.f64() * 60.0, -150.0 + rng.f64() * 100.0);
            assert!((lens.to_bed(lens.to_camera(place)) - place).length() < 1e-6);
        }
    }

    #[test]
    fn corners_in_one_spot_make_no_lens() {
        let places = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(BedMm::from);
        assert!(Lens::through(places, [CameraPx::new(640.0, 360.0); 4], Size::new(1280, 720), 0.0).is_none());
    }
}
