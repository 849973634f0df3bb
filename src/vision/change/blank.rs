//! Tells whether a screen shows nothing at all. Noise, uneven light and soft reflections are not content.

use crate::base::Rect;
use crate::vision::pixels::gray::{GrayF32, quantile};
use crate::vision::pixels::picture::Picture;

/// Pixels are averaged in squares of this size, which removes most noise and keeps the strokes of small text.
const CELL: u32 = 3;
/// This share of each side is left out, because a camera sees a little of the bezel there.
const BORDER: f32 = 0.015;
/// An edge must stand out by this many levels, and by `NOISE_FACTOR` times the median of all cells.
const FAINTEST_EDGE: f32 = 10.0;
const NOISE_FACTOR: f32 = 6.0;
/// A photograph has edges everywhere, which must not be taken for noise.
const CLEAR_EDGE: f32 = 40.0;
/// Fewer cells on edges are dust or dead pixels. One small digit has about twice as many.
const FEWEST_EDGE_CELLS: usize = 16;

pub fn is_blank(picture: &Picture, area: Rect) -> bool {
    let inner = Rect::around(area.centre(), area.width * (1.0 - 2.0 * BORDER), area.height * (1.0 - 2.0 * BORDER));
    let image = picture.crop(inner).image;
    // A very small display has strokes of one pixel, and no room for cells.
    let cell = (image.width().min(image.height()) / 64).clamp(1, CELL);
    let cells = image::imageops::thumbnail(&image, image.width() / cell, image.height() / cell);
    GrayF32::channels(&cells).iter().all(|channel| !has_edges(channel))
}

fn has_edges(cells: &GrayF32) -> bool {
    // The difference from the mean of two neighbours is zero on a smooth slope of light.
    let edge = |x: i32, y: i32| {
        let bend = |a: f32, b: f32| (cells.at(x, y) - (a + b) / 2.0).abs();
        bend(cells.at(x - 2, y), cells.at(x + 2, y)).max(bend(cells.at(x, y - 2), cells.at(x, y + 2)))
    };
    let edges: Vec<f32> = cells.bounds().grown(-2, -2).points().map(|(x, y)| edge(x, y)).collect();
    let noise = quantile(edges.iter().copied().step_by(7), 0.5);
    let least = (NOISE_FACTOR * noise).clamp(FAINTEST_EDGE, CLEAR_EDGE);
    edges.iter().filter(|edge| **edge >= least).count() >= FEWEST_EDGE_CELLS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_and_uneven_light_are_blank_but_one_small_mark_is_not() {
        let mut rng = fastrand::Rng::with_seed(15);
        for _ in 0..12 {
            let (ground, noise, slope) = (rng.u8(..170), rng.u8(..24), rng.f32() * 0.15);
            let mut image = image::RgbImage::from_fn(320, 240, |x, _| {
                [(); 3].map(|()| ground + (slope * x as f32) as u8 + rng.u8(..=noise)).into()
            });
            let is_image_blank = |image: &image::RgbImage| {
                let picture = Picture::whole(image.clone());
                is_blank(&picture, picture.area)
            };
            assert!(is_image_blank(&image), "{ground} {noise} {slope}");
            // The outline of a zero, 10 by 16 pixels.
            let outline = (0..10).flat_map(|x| (0..16).map(move |y| (x, y)));
            for (x, y) in outline.filter(|(x, y)| !(2..8).contains(x) || !(2..14).contains(y)) {
                image[(100 + x, 100 + y)] = [if ground > 100 { 0 } else { 255 }; 3].into();
            }
            assert!(!is_image_blank(&image), "{ground} {noise} {slope}");
        }
    }
}
