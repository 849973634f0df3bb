//! Defines a picture that knows which part of the screen it shows.

use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageReader, RgbImage};

use super::gray::Bounds;
use crate::base::{Problem, Rect, Size};

/// Its pixels may be finer or coarser than screen coordinates.
#[derive(Clone, Debug)]
pub struct Picture {
    pub image: RgbImage,
    pub area: Rect,
}

impl Picture {
    /// A picture whose pixels are the screen's.
    pub fn whole(image: RgbImage) -> Picture {
        Picture { area: extent(&image), image }
    }

    /// A PNG or JPEG file, whose pixels are the screen's.
    pub fn open(path: &Path) -> Result<Picture, Problem> {
        Ok(Picture::whole(decode(path)?.into_rgb8()))
    }

    /// Where a part of the screen lies among the pixels.
    pub fn to_pixels(&self, rect: Rect) -> Rect {
        mapped(rect, self.area, extent(&self.image))
    }

    /// Which part of the screen some pixels show.
    pub fn to_screen(&self, pixels: Rect) -> Rect {
        mapped(pixels, extent(&self.image), self.area)
    }

    /// The whole pixels nearest to a part of the screen; always at least one.
    pub fn crop(&self, to: Rect) -> Picture {
        Picture::part_of(&self.image, self.area, to)
    }

    /// Paints over a part of the screen, and a little more.
    pub fn blank(&mut self, area: Rect) {
        let covered = area.clipped(self.area);
        if !covered.is_empty() {
            let pixels = self.to_pixels(covered).grown(2.0);
            for (x, y) in Bounds::nearest(pixels.clipped(extent(&self.image))).points() {
                self.image.put_pixel(x as u32, y as u32, [60; 3].into());
            }
        }
    }

    /// Like [`Picture::crop`], of an image that shows an area and is kept elsewhere.
    pub fn part_of(whole: &RgbImage, area: Rect, to: Rect) -> Picture {
        let pixels = mapped(to, area, extent(whole));
        let span = |from: f32, to: f32, length: u32| {
            let first = (from.round() as u32).min(length.saturating_sub(1));
            (first, (to.round() as u32).min(length).saturating_sub(first).max(1))
        };
        let (x, width) = span(pixels.x, pixels.right(), whole.width());
        let (y, height) = span(pixels.y, pixels.bottom(), whole.height());
        // Row by row: the library's crop goes pixel by pixel, and every look crops.
        let mut image = RgbImage::new(width, height);
        let rows = whole.chunks_exact((whole.width() as usize * 3).max(1)).skip(y as usize);
        for (to, from) in image.chunks_exact_mut(width as usize * 3).zip(rows) {
            to.copy_from_slice(&from[x as usize * 3..][..to.len()]);
        }
        Picture { image, area: mapped(Rect::from([x, y, width, height].map(|n| n as f32)), extent(whole), area) }
    }
}

fn extent(image: &RgbImage) -> Rect {
    Size::new(image.width(), image.height()).rect()
}

/// A rectangle that lies in one frame, as it lies in another.
fn mapped(rect: Rect, from: Rect, to: Rect) -> Rect {
    let (across, down) = (to.width / from.width, to.height / from.height);
    Rect::new(
        to.x + (rect.x - from.x) * across,
        to.y + (rect.y - from.y) * down,
        rect.width * across,
        rect.height * down,
    )
}

/// Reads a PNG or JPEG file, and turns it as its orientation tag says.
pub fn decode(path: &Path) -> Result<DynamicImage, Problem> {
    const LONGEST_SIDE: u32 = 8192;
    let opened = ImageReader::open(path).and_then(ImageReader::with_guessed_format);
    let mut reader = opened.map_err(|error| Problem::io("read", path, error))?;
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    reader.limits(limits);
    let upright = reader.into_decoder().and_then(|mut decoder| {
        let orientation = decoder.orientation().unwrap_or(image::metadata::Orientation::NoTransforms);
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        Ok(image)
    });
    upright.map_err(|error| {
        Problem::io("read", path, error)
            .help(format!("give a PNG or JPEG picture of at most {LONGEST_SIDE} pixels a side"))
    })
}

/// How far beyond a box its picture should reach, to show ink that crosses the box.
pub fn margin(area: Rect) -> f32 {
    (area.height * 0.4).clamp(12.0, 32.0)
}
