//! Compares a picture with a reference in detail, as strictly as the quality of the two allows.
//!
//! `fit` explains all that a camera does to a picture as a whole. What is left over is a difference of the screen.

pub mod approved;
pub mod fit;

use image::RgbImage;

use super::pixels::gray::{GrayF32, mean, quantile};
use super::text::quality::LocalContrast;
use fit::{Lit, Pose, relit};

/// Both pictures are smoothed with this variance, in square pixels.
pub const SMOOTHING: f32 = 0.45;
/// Contrast is measured within so many pixels.
pub const NEARBY: usize = 3;
/// The difference that is allowed, as a share of the contrast nearby. A changed stroke gives about a half.
const OF_CONTRAST: f32 = 0.17;
/// The same in standard deviations of the noise, and in grey levels.
const OF_NOISE: f32 = 4.0;
const FAINTEST: f32 = 4.0;
/// A camera's colours are coarse: they are compared after this blur, and may differ by so many levels.
const COLOUR_BLUR: f32 = 2.5;
const COLOUR_SLACK: f32 = 18.0;
/// Glare and shadow may add this many grey levels, where they have no edges.
const MOST_GLARE: f32 = 22.0;
/// Two pictures whose edges differ by less, in grey levels, have not passed through a camera. The second figure is for
/// a picture with no noise.
const EXACT: [f32; 2] = [0.15, 0.6];
/// Rounding to grey levels adds this much noise.
const LEAST_NOISE: f32 = 0.3;
/// A difference from this many times the allowed one is certain.
const CERTAIN: f32 = 1.25;

/// A picture as one plane of detail and two of colour.
#[derive(Clone, Debug)]
pub struct Planes {
    pub detail: GrayF32,
    colours: [GrayF32; 2],
    /// The standard deviation that its noise has at most.
    noise: f32,
}

impl Planes {
    /// `weights` mix red, green and blue into the plane of detail.
    pub fn of(image: &RgbImage, weights: [f32; 3]) -> Planes {
        let detail = GrayF32::mixed(image, weights);
        let colours = [[1.0, -1.0, 0.0], [0.0, -1.0, 1.0]].map(|weights| GrayF32::mixed(image, weights));
        Planes { noise: 0.5 * LocalContrast::of(&detail).noise + LEAST_NOISE, detail, colours }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Different,
    Unsure,
    Same,
}

pub struct Comparison {
    /// At each pixel of the reference, the difference as a multiple of the allowed one.
    pub excess: GrayF32,
    /// The contrast that was seen, as a share of the reference's.
    pub gain: f32,
    /// Neither picture has passed through a camera.
    pub is_exact: bool,
    /// The noise could hide a changed stroke.
    pub is_too_noisy: bool,
    /// The two planes of detail, aligned and equally sharp.
    pub reference: GrayF32,
    pub seen: GrayF32,
}

impl Comparison {
    /// `weights` say from 0 to 1 how much each pixel of the reference counts.
    pub fn of(reference: &Planes, seen: &Planes, pose: &Pose, weights: Option<&GrayF32>) -> Comparison {
        let [sharp, sampled] = [reference.detail.clone(), pose.sampled(&seen.detail, &reference.detail)];
        let [smooth, seen_smooth] = pose.alike(&sharp, &sampled, SMOOTHING);
        let (sharper, blurred) = if pose.blur >= 0.0 { (&sharp, &smooth) } else { (&sampled, &seen_smooth) };
        let squares = sharper.map(|value| value * value).blurred((pose.blur.abs() + SMOOTHING).sqrt());
        let spread = squares.zip(blurred, |square, value| square - value * value);
        let Lit { model, gain } = relit(&smooth, &spread, &seen_smooth, weights);

        let (own_contrast, left_over) = (model.range(NEARBY), seen_smooth.zip(&model, |seen, model| seen - model));
        let strongest = own_contrast.peak(own_contrast.bounds());
        let left_over_where = |keep: &dyn Fn(f32, f32) -> bool| {
            let pixels = left_over.values.iter().zip(&own_contrast.values).zip(&seen_smooth.values);
            Vec::from_iter(pixels.filter(|((_, contrast), seen)| keep(**contrast, **seen)).map(|it| it.0.0.abs()))
        };
        let at_edges = quantile(left_over_where(&|contrast, _| contrast > 0.3 * strongest), 0.4);
        let is_exact = at_edges < EXACT[usize::from(seen.noise < LEAST_NOISE + 0.1)];
        // Pure black and pure white hide the noise.
        let calm = quantile(own_contrast.values.iter().copied(), 0.4) + 1.0;
        let flat = left_over_where(&|contrast, seen| contrast <= calm && (4.0..251.0).contains(&seen));
        let noise = if is_exact { 0.0 } else { (quantile(flat, 0.5) / 0.67).min(reference.noise + seen.noise) };

        let glare =
            left_over.blurred(6.0).map(|level| if is_exact { 0.0 } else { level.clamp(-MOST_GLARE, MOST_GLARE) });
        let allowed = own_contrast.zip(&seen_smooth.range(NEARBY), |own, seen| {
            (OF_CONTRAST * own.max(seen)).hypot(OF_NOISE * noise) + FAINTEST
        });
        let detail =
            left_over.zip(&glare, |left, glare| left.abs().min((left - glare).abs())).zip(&allowed, |a, b| a / b);
        let mut excess = detail.zip(&colour_excess(reference, seen, pose, gain, is_exact), f32::max);
        if let Some(weights) = weights {
            excess = excess.zip(weights, |excess, weight| excess * weight);
        }
        // What lies around the reference is blurred into its rim.
        let rim = if is_exact { 1 } else { 1 + (pose.blur.abs() + SMOOTHING).sqrt().round() as i32 };
        let inner = excess.bounds().grown(-rim, -rim);
        let excess = GrayF32::from_fn(excess.width, excess.height, |x, y| {
            if inner.columns().contains(&x) && inner.rows().contains(&y) { excess.at(x, y) } else { 0.0 }
        });
        let is_too_noisy = OF_NOISE * noise > 0.4 * strongest;
        Comparison { excess, gain, is_exact, is_too_noisy, reference: smooth, seen: seen_smooth }
    }

    /// The greatest difference, as a multiple of the allowed one.
    pub fn worst(&self) -> f32 {
        self.excess.peak(self.excess.bounds())
    }

    pub fn likeness(&self) -> Likeness {
        match self.worst() {
            CERTAIN.. => Likeness::Different,
            ..=1.0 if !self.is_too_noisy => Likeness::Same,
            _ => Likeness::Unsure,
        }
    }
}

/// From -1 to 1: how well two planes of one size go together.
pub fn correlation(a: &GrayF32, b: &GrayF32) -> f32 {
    let [a, b] = [a, b].map(|plane| {
        let level = mean(plane.values.iter().copied());
        plane.map(|value| value - level).values
    });
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt().max(1.0)
}

/// A camera's white balance tints everything, and its colours are weaker or stronger than the screen's.
fn colour_excess(reference: &Planes, seen: &Planes, pose: &Pose, gain: f32, is_exact: bool) -> GrayF32 {
    let (slack, share) = if is_exact { (0.5 * COLOUR_SLACK, 0.12) } else { (COLOUR_SLACK, 0.4) };
    let [own, seen] = [
        reference.colours.each_ref().map(|plane| plane.blurred(COLOUR_BLUR).map(|value| gain * value)),
        seen.colours.each_ref().map(|plane| pose.sampled(plane, &reference.detail).blurred(COLOUR_BLUR)),
    ];
    let allowed = own[0].zip(&own[1], f32::hypot).spread(3).map(|strength| slack + share * strength);
    let [red, blue] = [0, 1].map(|plane| {
        let difference = seen[plane].zip(&own[plane], |seen, own| seen - own);
        let tint = quantile(difference.values.iter().copied(), 0.5).clamp(-1.5 * slack, 1.5 * slack);
        difference.map(|difference| difference.abs().min((difference - tint).abs()))
    });
    red.zip(&blue, f32::max).zip(&allowed, |difference, allowed| difference / allowed)
}
