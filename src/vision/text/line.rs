//! Cuts one line of text out of a picture, and shows it to a recogniser.

use std::ops::Range;

use image::RgbImage;
use image::imageops::crop_imm;

use super::caret::remove_caret;
use super::ink::Ink;
use super::quality::clearest_grey;
use crate::base::{Point, Rect, Size};
use crate::vision::pixels::gray::{Bounds, GrayF32, quantile};
use crate::vision::pixels::raster::enlarged;

/// The height in pixels at which both engines read.
const HEIGHT: u32 = 48;
/// No view is wider than this, however long its line is.
const WIDEST: f32 = 4000.0;

/// Where a line stands in a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineBox {
    /// The text, with about a pixel to spare.
    pub text: Bounds,
    /// The text and the background that a recogniser sees around it.
    pub view: Bounds,
    /// The part of the view that lies inside any frame. The rest is shown as plain background.
    pub clear: Bounds,
    /// How far the line falls with each pixel to the right. The boxes are those of the line when it is level.
    pub slope: f32,
}

impl LineBox {
    /// The box of a level line with this ink. Its view stays within `limit`.
    pub fn around(ink: Bounds, limit: Bounds) -> LineBox {
        // A dash alone has no height to go by.
        let size = ink.height().max(ink.width().min(24) / 2).max(6);
        let view = ink.grown(size * 2 / 5, (size - ink.height()) / 2 + size * 3 / 10);
        LineBox::level(ink.grown(1, 1).shared(limit), view.shared(limit))
    }

    pub fn level(text: Bounds, view: Bounds) -> LineBox {
        LineBox { text, view, clear: view, slope: 0.0 }
    }

    /// The box of a line that fills a band of colour from end to end.
    pub fn on_band(band: Bounds) -> LineBox {
        let clear = band.grown(0, -1);
        LineBox { clear, ..LineBox::level(clear, band.grown(band.height() / 3, 1)) }
    }

    /// The box of what stands from a column on.
    pub fn starting_at(self, left: i32) -> LineBox {
        let [text, clear] = [self.text, self.clear].map(|bounds| Bounds { left, ..bounds });
        LineBox { text, clear, view: Bounds { left: left - text.height() / 4, ..self.view }, ..self }
    }

    pub fn moved_down(self, by: i32) -> LineBox {
        let [text, view, clear] = [self.text, self.view, self.clear].map(|bounds| bounds.moved(0, by));
        LineBox { text, view, clear, ..self }
    }

    fn fall(&self, x: i32) -> f32 {
        self.slope * (x - (self.view.left + self.view.right) / 2) as f32
    }

    /// Where a part of the level line lies in the picture.
    pub fn in_picture(&self, part: Bounds) -> Bounds {
        part.moved(0, self.fall((part.left + part.right) / 2).round() as i32)
    }

    /// Whether a mark is one of this line's.
    pub fn covers(&self, mark: Bounds) -> bool {
        let shared = self.clear.shared(mark.moved(0, -self.fall(mark.left).round() as i32));
        !shared.is_empty() && 10 * shared.width() * shared.height() >= 6 * mark.width() * mark.height()
    }
}

/// How a line is shown to a recogniser.
#[derive(Clone, Copy, Debug)]
pub enum Framing {
    /// As it is, in colour.
    Raw,
    /// Dark on white, with margins in shares of the text's height.
    Ink { above: f32, beside: f32, stretch: f32, sharpen: f32 },
}

/// A line as a recogniser sees it.
pub struct View {
    pub image: RgbImage,
    /// The columns of the line that it shows.
    pub columns: Range<f32>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub place: LineBox,
    /// The pixels of its view. The ink and all columns count from their corner.
    pub pixels: RgbImage,
    pub ink: Ink,
    /// A caret was taken out of the ink. The pixels still show it.
    had_caret: bool,
}

impl Line {
    /// `noise` is the picture's local contrast where nothing is drawn.
    pub fn cut(image: &RgbImage, place: LineBox, noise: f32) -> Line {
        let view = place.view;
        let mut pixels = RgbImage::from_fn(view.width().max(1) as u32, view.height().max(1) as u32, |x, y| {
            let x = (view.left + x as i32).clamp(0, image.width() as i32 - 1);
            let y = (view.top + y as i32) as f32 + place.fall(x);
            let pixel = |y: f32| image[(x as u32, (y as u32).min(image.height() - 1))];
            if place.slope == 0.0 {
                return pixel(y);
            }
            let (upper, lower, share) = (pixel(y), pixel(y + 1.0), y - y.floor());
            [0, 1, 2].map(|at| (f32::from(upper[at]) * (1.0 - share) + f32::from(lower[at]) * share) as u8).into()
        });
        if place.clear != view {
            clear_around(&mut pixels, place.clear.moved(-view.left, -view.top));
        }
        let ink = Ink::lift(&clearest_grey(&pixels), place.text.moved(-view.left, -view.top), noise);
        Line { place, pixels, ink, had_caret: false }
    }

    /// The line without its caret; nothing if the caret was all that it held. Its field is this many pixels high.
    pub fn without_caret(self, field_height: i32) -> Option<Line> {
        let before = self.ink.text;
        let ink = remove_caret(self.ink, field_height)?;
        Some(Line { had_caret: ink.text != before, ink, ..self })
    }

    /// Where a part of the ink lies in the picture.
    pub fn in_picture(&self, part: Bounds) -> Bounds {
        self.place.in_picture(part.moved(self.place.view.left, self.place.view.top))
    }

    pub fn view(&self, framing: Framing) -> View {
        match framing {
            Framing::Raw if self.had_caret => self.ink_view(0.3, 0.2, 1.0, 0.5),
            Framing::Raw => {
                let (width, height) = (self.pixels.width() as f32, self.pixels.height() as f32);
                let size = Size::new(view_width(width / height), HEIGHT);
                View { image: enlarged(&self.pixels, size), columns: 0.0..width }
            }
            Framing::Ink { above, beside, stretch, sharpen } => self.ink_view(above, beside, stretch, sharpen),
        }
    }

    /// Some of the ink with a narrow margin that stays within `columns`, as the camera took it. There is none of a line
    /// whose pixels show a caret.
    pub fn close_view(&self, ink: Bounds, columns: &Range<f32>) -> Option<View> {
        let size = ink.height().max(ink.width().min(24) / 2) as f32;
        let above = (size - ink.height() as f32) / 2.0 + 0.1 * size;
        let around = ink.grown((0.3 * size).ceil() as i32, above.ceil() as i32).shared(self.ink.smooth.bounds());
        let part = Bounds {
            left: around.left.max(columns.start as i32),
            right: around.right.min(columns.end.ceil() as i32),
            ..around
        };
        let [x, y, width, height] = [part.left, part.top, part.width(), part.height()].map(|it| it as u32);
        (!self.had_caret && !part.is_empty()).then(|| View {
            image: crop_imm(&self.pixels, x, y, width, height).to_image(),
            columns: part.left as f32..part.right as f32,
        })
    }

    fn ink_view(&self, above: f32, beside: f32, stretch: f32, sharpen: f32) -> View {
        let (ink, text) = (&self.ink.sharp, self.ink.text.rect());
        // A dash alone has no height to go by.
        let flat = if text.width < 3.0 * text.height + 12.0 { 0.4 * text.width } else { 0.0 };
        let size = text.height.max(flat).max(6.0);
        let depth = size * (1.0 + 2.0 * above);
        let width = (text.width + 2.0 * beside * size).max(0.6 * depth);
        let part = Rect::around(Point::new(text.centre().x, text.centre().y), width, depth);
        let around = Bounds::nearest(part).grown(2, 2);
        let padded = GrayF32::from_fn(around.width(), around.height(), |x, y| {
            let (x, y) = (x + around.left, y + around.top);
            if Bounds::new(x..x + 1, y..y + 1).meets(ink.bounds()) { ink.at(x, y) } else { 0.0 }
        });
        let shifted = Rect { x: part.x - around.left as f32, y: part.y - around.top as f32, ..part };
        let ink = padded.resampled(shifted, view_width(width / depth * stretch) as i32, HEIGHT as i32);
        let ink = ink.zip(&ink.blurred(2.0), |ink, soft| (ink + sharpen * (ink - soft)).clamp(0.0, 1.0));
        let grey = |x: u32, y: u32| [(255.0 * (1.0 - ink.at(x as i32, y as i32))) as u8; 3].into();
        View { image: RgbImage::from_fn(ink.width as u32, HEIGHT, grey), columns: part.x..part.right() }
    }
}

/// Paints all but a part of a picture in the usual colour of that part's rim.
fn clear_around(pixels: &mut RgbImage, kept: Bounds) {
    let is_in =
        |bounds: Bounds, x: u32, y: u32| bounds.columns().contains(&(x as i32)) && bounds.rows().contains(&(y as i32));
    let rim = || pixels.enumerate_pixels().filter(|&(x, y, _)| is_in(kept, x, y) && !is_in(kept.grown(-2, -2), x, y));
    let ground = [0, 1, 2].map(|colour| quantile(rim().map(|(_, _, pixel)| f32::from(pixel[colour])), 0.5) as u8);
    pixels.enumerate_pixels_mut().filter(|(x, y, _)| !is_in(kept, *x, *y)).for_each(|(_, _, pixel)| pixel.0 = ground);
}

/// A recogniser takes one step for every 8 pixels.
fn view_width(aspect: f32) -> u32 {
    ((aspect * HEIGHT as f32).clamp(16.0, WIDEST) / 8.0).round() as u32 * 8
}
