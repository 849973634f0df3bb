//! Takes out the stripes that appear where a screen's pixel grid beats against the camera's.

use image::RgbImage;
use nalgebra::Complex;

use crate::vision::pixels::gray::{Bounds, GrayF32, quantile};

/// Below this ripple of the background, in grey levels, there is nothing to take out.
const FAINTEST: f32 = 0.6;
/// The stripes must make up this share of the ripple's energy. Noise alone gives far less.
const LEAST_SHARE: f32 = 0.1;
/// The stripes that are looked for, in radians for each pixel. Finer ones are lost in the lens.
const PACES: std::ops::Range<f32> = 0.33..2.1;
/// They are first looked for in at most this many columns and rows.
const SAMPLE: (i32, i32) = (160, 64);
/// In a larger picture they are not straight enough.
const MOST_PIXELS: usize = 100_000;
/// The background's own shading is what remains after this blur.
const SHADING: f32 = 3.0;

/// How fast a wave advances to the right and downwards, in radians for each pixel.
type Pace = [f32; 2];

/// Removes the one strongest wave, if that runs through the empty parts of a picture as well as through its text.
pub fn remove_moire(image: &mut RgbImage) {
    let grey = GrayF32::brightness(image);
    if grey.width.min(grey.height) < 16 || grey.values.len() > MOST_PIXELS {
        return;
    }
    // Text and borders repeat too, so they are masked: they are far stronger than the ripple of the background.
    let strength = grey.blurred(0.7).zip(&grey.blurred(1.3), |fine, coarse| (fine - coarse).abs()).spread(2);
    let typical = quantile(strength.values.iter().step_by(3).copied(), 0.2);
    if typical < FAINTEST {
        return;
    }
    let is_bare = strength.map(|near| f32::from(near < 1.8 * typical));
    let bare = grey.zip(&is_bare, |grey, is_bare| grey * is_bare);
    let shading = bare.blurred(SHADING).zip(&is_bare.blurred(SHADING), |sum, weight| sum / weight.max(1e-3));
    let ripple = grey.zip(&shading, |here, shading| here - shading).zip(&is_bare, |ripple, is_bare| ripple * is_bare);
    let count: f32 = is_bare.values.iter().sum();
    let pace = refined(&ripple, strongest_wave(&ripple));
    let wave = amplitude(&ripple, pace) * 2.0 / count;
    let energy = ripple.values.iter().map(|value| value * value).sum::<f32>() / count;
    if count < 120.0 || wave.norm_sqr() / 2.0 < LEAST_SHARE * energy {
        return;
    }
    // The stripes dim what is lit, so they are a share of each pixel. A part of them went into the shading.
    let kept = 1.0 - (-0.5 * (SHADING * pace[0].hypot(pace[1])).powi(2)).exp();
    let wave = wave / (kept.max(0.4) * (bare.values.iter().sum::<f32>() / count).max(8.0));
    let (columns, rows) = (phases(pace[0], grey.width), phases(pace[1], grey.height));
    for (x, y, pixel) in image.enumerate_pixels_mut() {
        let stripe = (wave * (columns[x as usize] * rows[y as usize]).conj()).re.clamp(-0.3, 0.3);
        pixel.0 = pixel.0.map(|level| (f32::from(level) / (1.0 + stripe)).round() as u8);
    }
}

fn phases(pace: f32, count: i32) -> Vec<Complex<f32>> {
    let turn = Complex::new(pace.cos(), -pace.sin());
    std::iter::successors(Some(Complex::new(1.0, 0.0)), |phase| Some(phase * turn)).take(count as usize).collect()
}

/// For each row, its sum against a wave.
fn along_rows(plane: &GrayF32, pace: f32) -> Vec<Complex<f32>> {
    let columns = phases(pace, plane.width);
    let along = |row: &[f32]| row.iter().zip(&columns).map(|(value, phase)| phase * value).sum();
    plane.values.chunks(plane.width as usize).map(along).collect()
}

fn against(sums: &[Complex<f32>], phases: &[Complex<f32>]) -> Complex<f32> {
    sums.iter().zip(phases).map(|(sum, phase)| sum * phase).sum()
}

fn amplitude(plane: &GrayF32, [across, down]: Pace) -> Complex<f32> {
    against(&along_rows(plane, across), &phases(down, plane.height))
}

fn strongest_wave(ripple: &GrayF32) -> Pace {
    let sample = ripple.crop(Bounds::new(0..ripple.width.min(SAMPLE.0), 0..ripple.height.min(SAMPLE.1)));
    let paces =
        |length: i32| (0..).map(move |step| step as f32 * 4.0 / length as f32).take_while(|pace| *pace < PACES.end);
    let downs: Vec<_> =
        paces(sample.height).flat_map(|down| [down, -down]).map(|down| (down, phases(down, sample.height))).collect();
    let mut best = (0.0, [PACES.start, 0.0]);
    for across in paces(sample.width) {
        let sums = along_rows(&sample, across);
        for (down, phases) in downs.iter().filter(|(down, _)| PACES.contains(&across.hypot(*down))) {
            let power = against(&sums, phases).norm_sqr();
            if power > best.0 {
                best = (power, [across, *down]);
            }
        }
    }
    best.1
}

/// The wave's phase must hold across the whole picture, so its pace is needed more exactly.
fn refined(ripple: &GrayF32, mut pace: Pace) -> Pace {
    let mut steps = [2.0 / ripple.width.min(SAMPLE.0) as f32, 2.0 / ripple.height.min(SAMPLE.1) as f32];
    let mut best = amplitude(ripple, pace).norm_sqr();
    for axis in [0, 1, 0, 1, 0, 1, 0] {
        for way in [-1.0, 1.0] {
            let mut tried = pace;
            tried[axis] += way * steps[axis];
            let power = amplitude(ripple, tried).norm_sqr();
            if power > best {
                (best, pace) = (power, tried);
            }
        }
        steps[axis] /= 2.0;
    }
    pace
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stripes_of_any_direction_go_and_a_minus_under_them_stays() {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..20 {
            let (angle, pace) = (3.1 * rng.f32(), 0.6 + rng.f32());
            let clean = |x: u32, y: u32| if (40..50).contains(&x) && (20..23).contains(&y) { 90.0 } else { 180.0 };
            let stripe = |x: u32, y: u32| 1.0 + 0.08 * (pace * (x as f32 * angle.cos() + y as f32 * angle.sin())).sin();
            let mut image = RgbImage::from_fn(180, 44, |x, y| [(clean(x, y) * stripe(x, y)) as u8; 3].into());
            remove_moire(&mut image);
            let error = |(x, y, pixel): (u32, u32, &image::Rgb<u8>)| (f32::from(pixel[0]) - clean(x, y)).abs();
            assert!(quantile(image.enumerate_pixels().map(error), 1.0) < 6.0, "{angle} {pace}");
        }
    }
}
