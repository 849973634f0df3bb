//! A picture that knows which part of the screen it shows.

use std::path::Path;

use image::{DynamicImage, ImageReader, RgbImage};

use crate::base::{Point, Problem, Rect, Size};

/// Its pixels may be finer or coarser than screen coordinates.
#[derive(Clone, Debug)]
pub struct Picture {
    pub image: RgbImage,
    pub area: Rect,
}

impl Picture {
    /// A picture whose pixels are the screen's.
    pub fn whole(image: RgbImage) -> Picture {
        Picture { area: Size::new(image.width(), image.height()).rect(), image }
    }

    /// A PNG or JPEG file, whose pixels are the screen's.
    pub fn open(path: &Path) -> Result<Picture, Problem> {
        Ok(Picture::whole(decode(path)?.into_rgb8()))
    }

    /// Pixels for each unit of the screen, across and down.
    fn scale(&self) -> (f32, f32) {
        (self.image.width() as f32 / self.area.width, self.image.height() as f32 / self.area.height)
    }

    /// Where a part of the screen lies among the pixels.
    pub fn to_pixels(&self, rect: Rect) -> Rect {
        let (across, down) = self.scale();
        Rect::new(
            (rect.x - self.area.x) * across,
            (rect.y - self.area.y) * down,
            rect.width * across,
            rect.height * down,
        )
    }

    /// Which part of the screen some pixels show.
    pub fn to_screen(&self, pixels: Rect) -> Rect {
        let (across, down) = self.scale();
        let corner = Point::new(self.area.x + pixels.x / across, self.area.y + pixels.y / down);
        Rect::new(corner.x, corner.y, pixels.width / across, pixels.height / down)
    }

    /// The whole pixels nearest to a part of the screen; always at least one.
    pub fn crop(&self, to: Rect) -> Picture {
        let pixels = self.to_pixels(to);
        let span = |from: f32, to: f32, length: u32| {
            let first = (from.round() as u32).min(length.saturating_sub(1));
            (first, (to.round() as u32).min(length).saturating_sub(first).max(1))
        };
        let (x, width) = span(pixels.x, pixels.right(), self.image.width());
        let (y, height) = span(pixels.y, pixels.bottom(), self.image.height());
        // Row by row: the library's crop goes pixel by pixel, and every look crops.
        let mut image = RgbImage::new(width, height);
        let rows = self.image.chunks_exact((self.image.width() as usize * 3).max(1)).skip(y as usize);
        for (to, from) in image.chunks_exact_mut(width as usize * 3).zip(rows) {
            to.copy_from_slice(&from[x as usize * 3..][..to.len()]);
        }
        Picture { image, area: self.to_screen(Rect::from([x, y, width, height].map(|n| n as f32))) }
    }
}

pub(super) fn decode(path: &Path) -> Result<DynamicImage, Problem> {
    const LONGEST_SIDE: u32 = 8192;
    let opened = ImageReader::open(path).and_then(ImageReader::with_guessed_format);
    let mut reader = opened.map_err(|error| Problem::io("read", path, error))?;
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    reader.limits(limits);
    reader.decode().map_err(|error| {
        Problem::io("read", path, error)
            .help(format!("give a PNG or JPEG picture of at most {LONGEST_SIDE} pixels a side"))
    })
}
