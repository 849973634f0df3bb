//! Finds lines of text with the learned detector.

use image::RgbImage;

use crate::base::{Rect, Size};
use crate::vision::pixels::gray::{Blob, Bounds, GrayF32, mean};
use crate::vision::pixels::raster::resized;
use crate::vision::text::engine::detector::{Detector, GRID};
use crate::vision::text::line::LineBox;
use crate::vision::text::thresholds::{DETECTOR_CONTRAST, DETECTOR_EDGE, DETECTOR_GAIN, DETECTOR_PEAK};

/// The detector marks only the core of a line. Its makers grow the core by this times its area over its perimeter.
const GROWTH: f32 = 1.6;

/// The lines that the detector sees in a picture when that is resized by `scale`.
pub fn lines(detector: &Detector, image: &RgbImage, scale: f32) -> Result<Vec<LineBox>, String> {
    let [width, height] = [image.width(), image.height()].map(|side| ((side as f32 * scale).round() as u32).max(1));
    let Some(small) = resized(image.clone(), Size::new(width, height)) else { return Ok(Vec::new()) };
    let small = with_faint_parts_raised(small);
    let padded = RgbImage::from_fn(width.next_multiple_of(GRID), height.next_multiple_of(GRID), |x, y| {
        small[(x.min(width - 1), y.min(height - 1))]
    });
    let cores = detector.chances(&padded)?.blobs(DETECTOR_EDGE).into_iter().filter(|core| core.peak >= DETECTOR_PEAK);
    let whole = Bounds::new(0..image.width() as i32, 0..image.height() as i32);
    let lines = cores.map(|core| line_around(&core, 2.0 / scale, whole));
    Ok(lines.filter(|line| line.text.width() >= 3 && line.text.height() >= 4).collect())
}

/// The detector overlooks the faint text of a disabled button, so contrast is raised wherever there is little.
fn with_faint_parts_raised(mut image: RgbImage) -> RgbImage {
    let grey = GrayF32::brightness(&image).blurred(0.7);
    let range = grey.range(3).blurred(2.0);
    let detail = grey.zip(&grey.blurred(4.0), |own, around| own - around);
    let added = detail
        .zip(&range, |detail, range| detail * ((DETECTOR_CONTRAST / (range + 1.0)).clamp(1.0, DETECTOR_GAIN) - 1.0));
    for (pixel, added) in image.pixels_mut().zip(added.values) {
        pixel.0 = pixel.0.map(|level| (f32::from(level) + added) as u8);
    }
    image
}

/// One pixel of the core is `size` pixels of the picture.
fn line_around(core: &Blob, size: f32, whole: Bounds) -> LineBox {
    let points = || core.points.iter().map(|&(x, y)| (x as f32 + 0.5, y as f32 + 0.5));
    let (middle, level) = (core.bounds.rect().centre().x, mean(points().map(|(_, y)| y)));
    let centre = mean(points().map(|(x, _)| x));
    let spread = mean(points().map(|(x, _)| (x - centre).powi(2)));
    let slope = mean(points().map(|(x, y)| (x - centre) * (y - level))) / spread.max(0.1);
    // A short or nearly level line is better read as it is.
    let is_sloped = core.bounds.width() > 3 * core.bounds.height() && slope.abs() * core.bounds.width() as f32 > 1.5;
    let slope = if is_sloped { slope } else { 0.0 };
    let rows = || points().map(|(x, y)| y - slope * (x - middle));
    let (top, bottom) = (rows().fold(f32::MAX, f32::min) - 0.5, rows().fold(f32::MIN, f32::max) + 0.5);
    let levelled = Rect::from_edges(core.bounds.left as f32, top, core.bounds.right as f32, bottom);
    let growth = GROWTH * levelled.width * levelled.height / (2.0 * (levelled.width + levelled.height));
    let grown = |across: f32, down: f32| {
        let Rect { x, y, width, height } = levelled;
        let edges = [x - across, y - down, width + 2.0 * across, height + 2.0 * down];
        Bounds::nearest(Rect::from(edges.map(|edge| edge * size))).shared(whole)
    };
    LineBox { slope, ..LineBox::level(grown(0.8 * growth, 0.6 * growth), grown(1.1 * growth + 0.5, growth + 0.3)) }
}
