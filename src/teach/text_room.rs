//! Finds how far a text could grow to either side, so that a box made for `1` also reads `111`.

use image::GrayImage;

use crate::base::Rect;
use crate::vision::Picture;

/// Columns this many pixels apart are compared, since a camera blurs an edge over about so many.
const STEP: u32 = 3;
/// One pixel that differs by this many grey levels is a part of a text or an icon. A camera's noise stays below it.
const INK: u8 = 30;
/// A whole column that differs by this many is the faint border of a field.
const BORDER: f32 = 6.0;
/// The least room beside a text and above it, as shares of its height. Reading needs that much.
const BESIDE: f32 = 0.4;
const ABOVE: f32 = 0.25;

/// A box round a text that takes in the plain background on its left and right.
pub fn room_for(picture: &Picture, text: Rect) -> Rect {
    let (beside, above) = ((BESIDE * text.height).max(6.0), (ABOVE * text.height).max(4.0));
    let row = picture.crop(Rect { x: picture.area.x, width: picture.area.width, ..text });
    let gray = image::imageops::grayscale(&row.image);
    let start = row.to_pixels(text.grown(beside / 2.0));
    let has_edge = |left: &u32| differ(&gray, *left, left + STEP);
    let last = gray.width().saturating_sub(STEP);
    let left = (0..(start.x as u32).saturating_sub(STEP).min(last)).rev().find(has_edge).map_or(0, |at| at + STEP);
    let right = (start.right() as u32..last).find(has_edge).unwrap_or(gray.width());
    let plain = row.to_screen(Rect::from_edges(left as f32, 0.0, right as f32, 1.0));
    let (left, right) = ((plain.x + beside).min(text.x - beside), (plain.right() - beside).max(text.right() + beside));
    Rect::from_edges(left, text.y - above, right, text.bottom() + above).clipped(picture.area)
}

fn differ(gray: &GrayImage, one: u32, other: u32) -> bool {
    let pairs = || (0..gray.height()).map(|y| (gray[(one, y)][0], gray[(other, y)][0]));
    let sum: f32 = pairs().map(|(a, b)| f32::from(a) - f32::from(b)).sum();
    pairs().any(|(a, b)| a.abs_diff(b) >= INK) || sum.abs() >= BORDER * gray.height() as f32
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    #[test]
    fn the_box_fills_its_field_and_stops_before_a_faint_border_and_before_other_text() {
        let shade = |x: u32, y: u32| match x {
            ..40 => 235,
            200..210 | 300..310 if (20..40).contains(&y) => 0,
            _ => 250,
        };
        let picture = Picture::whole(RgbImage::from_fn(400, 60, |x, y| Rgb([shade(x, y); 3])));
        let room = room_for(&picture, Rect::new(200.0, 20.0, 10.0, 20.0));
        assert!((41.0..60.0).contains(&room.x) && (280.0..299.0).contains(&room.right()), "{room:?}");
    }
}
