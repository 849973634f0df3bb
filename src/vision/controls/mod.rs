//! Reads the state of controls from their looks: whether a box is checked, where a knob is, what has changed.
//! Each function gives `None` when the picture cannot tell.

pub mod colour;
pub mod detector;
pub mod emphasis;
mod fields;
pub mod icon;
pub mod ink;
pub mod marks;
pub mod progress;

pub use fields::{dots, field_frame};

use super::change::differs;
use super::pixels::picture::Picture;
use crate::base::Rect;
use ink::Ink;

/// The side of the squares in which changes are placed, in screen units.
const TILE: f32 = 32.0;

/// The squares of an area in which two pictures differ.
pub fn changed_tiles(a: &Picture, b: &Picture, area: Rect) -> Vec<Rect> {
    let steps = |length: f32| (0..(length / TILE).ceil() as u16).map(|step| f32::from(step) * TILE);
    let rows = steps(area.height).map(|y| Rect::new(area.x, area.y + y, area.width, TILE).clipped(area));
    let tiles = |row: Rect| steps(area.width).map(move |x| Rect::new(row.x + x, row.y, TILE, TILE).clipped(row));
    // With its surroundings, since a tile that is all change would take the change for its noise.
    let changed = |part: &Rect| differs(a, b, part.grown(4.0).clipped(area));
    rows.filter(changed).flat_map(tiles).filter(changed).collect()
}

/// The box around all that stands out in an area.
pub fn extent(picture: &Picture, area: Rect) -> Option<Rect> {
    let ink = Ink::of(picture, area, 0.7);
    ink.blobs((ink.peak() * 0.4).max(2.0 * ink.faintest)).into_iter().reduce(Rect::union)
}
