//! Compares and averages frames, and tells whether a screen is blank.

mod blank;
pub mod caret_blink;

pub use blank::is_blank;

use super::pixels::gray::{GrayF32, quantile};
use super::pixels::picture::Picture;
use crate::base::Rect;
use caret_blink::is_blink;

/// The smallest change of grey level that counts in a picture without noise.
const FAINTEST: f32 = 9.0;

#[derive(Clone, Copy, PartialEq)]
enum Change {
    None,
    CaretOnly,
    Other,
}

/// Whether a part of the screen has changed by more than sensor noise, a flicker of the light or a blinking caret.
pub fn differs(a: &Picture, b: &Picture, area: Rect) -> bool {
    change(a, b, area) == Change::Other
}

/// Whether a caret has come or gone, and nothing else has changed.
pub fn has_blinked(a: &Picture, b: &Picture, area: Rect) -> bool {
    change(a, b, area) == Change::CaretOnly
}

fn change(a: &Picture, b: &Picture, area: Rect) -> Change {
    // The second is cut to the whole pixels of the first. Rounded separately, they could be one pixel apart.
    let a = a.crop(area);
    let (mut b, a) = (b.crop(a.area).image, a.image);
    if a == b {
        return Change::None;
    }
    if a.dimensions() != b.dimensions() {
        b = image::imageops::resize(&b, a.width(), a.height(), image::imageops::FilterType::Triangle);
    }
    let (before, after) = (GrayF32::brightness(&a), GrayF32::brightness(&b));
    let change = before.zip(&after, |a, b| b - a).blurred(1.0);
    let samples = || change.values.iter().zip(&before.values).step_by(1 + change.values.len() / 4096 * 2);
    let drift = quantile(samples().map(|sample| *sample.0), 0.5);
    // Pure black and pure white have no noise, so they are left out when the noise is measured.
    let unclipped =
        samples().filter(|(_, grey)| (3.0..250.0).contains(*grey)).map(|(change, _)| (change - drift).abs());
    // JPEG removes most noise and lets the rest through in bursts, so the largest values are measured too.
    let (usual, tail) = (quantile(unclipped.clone(), 0.4) / 0.52, quantile(unclipped, 0.95) / 1.96);
    let least = (6.5 * tail.clamp(usual, 1.5 * usual).min(5.0)).max(FAINTEST);
    if drift.abs() > least {
        return Change::Other;
    }
    let change = change.map(|change| (change - drift).abs());
    let has_changed = change.values.iter().any(|&change| change >= least);
    if has_changed {
        let mut changed = change.blobs(0.55 * least);
        changed.retain(|blob| blob.peak >= least);
        if !matches!(&changed[..], [blob] if is_blink(blob, &change, [&before, &after])) {
            return Change::Other;
        }
    }
    match (hue_differs(&a, &b), has_changed) {
        (true, _) => Change::Other,
        (false, true) => Change::CaretOnly,
        (false, false) => Change::None,
    }
}

/// A lamp can turn from red to green and stay as bright. Colour is coarse in a camera, so blocks are compared.
fn hue_differs(a: &image::RgbImage, b: &image::RgbImage) -> bool {
    const BLOCK: usize = 4;
    let width = a.width() as usize;
    let bands = a.as_raw().chunks(3 * width * BLOCK).zip(b.as_raw().chunks(3 * width * BLOCK));
    bands.into_iter().any(|(a, b)| {
        let mut sums = vec![[0_i32; 2]; width.div_ceil(BLOCK)];
        for (a, b) in a.chunks(3 * width).zip(b.chunks(3 * width)) {
            for (x, (a, b)) in a.as_chunks::<3>().0.iter().zip(b.as_chunks::<3>().0).enumerate() {
                let [red, green, blue] = [0, 1, 2].map(|channel| i32::from(b[channel]) - i32::from(a[channel]));
                sums[x / BLOCK][0] += red - green;
                sums[x / BLOCK][1] += blue - green;
            }
        }
        sums.iter().flatten().any(|sum| sum.unsigned_abs() as usize > 40 * BLOCK * BLOCK)
    })
}

/// The mean of frames of one scene, which has less noise than each. Frames of another size than the last are left out.
pub fn average(pictures: &[Picture]) -> Picture {
    let Some(mut mean) = pictures.last().cloned() else { return Picture::whole(image::RgbImage::new(1, 1)) };
    let alike: Vec<_> =
        pictures.iter().filter(|it| it.area == mean.area && it.image.dimensions() == mean.image.dimensions()).collect();
    let mut sums = vec![alike.len() as u32 / 2; mean.image.len()];
    for picture in &alike {
        sums.iter_mut().zip(picture.image.as_raw()).for_each(|(sum, &value)| *sum += u32::from(value));
    }
    let share = (1u32 << 16).div_ceil(alike.len().max(1) as u32);
    mean.image.iter_mut().zip(sums).for_each(|(value, sum)| *value = ((sum * share) >> 16) as u8);
    mean
}
