//! Marks the object and the presses on the picture of a screen.

use std::path::Path;

use image::{Rgb, RgbImage};
use rust_xlsxwriter::Image;

use crate::base::{Point, Rect, Size};
use crate::journal::StepRecord;
use crate::vision::{Picture, jpeg, resized};

/// The whole screen, with the object framed and a dot for each press.
pub(super) fn marked_screen(step: &StepRecord, folder: &Path) -> Option<Image> {
    /// Enough to read it when it is enlarged.
    const LONGEST_SIDE: u32 = 640;
    const FRAME_WIDTH: f32 = 5.0;
    const DOT_RADIUS: f32 = 10.0;
    let image = Picture::open(&folder.join(step.screen.as_ref()?)).ok()?.image;
    let (width, height) = image.dimensions();
    let shrunk = |side: u32| (side * LONGEST_SIDE / width.max(height).max(LONGEST_SIDE)).max(1);
    let mut picture = Picture::whole(resized(image, Size::new(shrunk(width), shrunk(height)))?);
    if let Some(size) = step.size {
        picture.area = size.rect();
        let frame = step.area.map(|area| picture.to_pixels(area.clipped(size.rect())));
        let touches = step.touches.iter().filter(|&&touch| size.rect().holds(touch));
        let dots: Vec<Point> =
            touches.map(|&touch| picture.to_pixels(Rect::around(touch, 0.0, 0.0)).centre()).collect();
        if let Some(frame) = frame {
            paint(&mut picture.image, frame.grown(FRAME_WIDTH), Rgb([255, 45, 58]), |at| !frame.holds(at));
        }
        for dot in dots {
            let area = Rect::around(dot, 2.0 * DOT_RADIUS, 2.0 * DOT_RADIUS);
            paint(&mut picture.image, area, Rgb([255, 122, 0]), |at| at.distance(dot) <= DOT_RADIUS);
        }
    }
    Image::new_from_buffer(&jpeg(&picture.image).ok()?).ok()
}

/// Colours the pixels of an area that belong to a shape.
fn paint(image: &mut RgbImage, area: Rect, colour: Rgb<u8>, is_in_shape: impl Fn(Point) -> bool) {
    for y in area.y as u32..(area.bottom() as u32).min(image.height()) {
        for x in area.x as u32..(area.right() as u32).min(image.width()) {
            if is_in_shape(Point::new(x as f32 + 0.5, y as f32 + 0.5)) {
                image.put_pixel(x, y, colour);
            }
        }
    }
}
