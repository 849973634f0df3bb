//! Pictures in, readings out.
//!
//! `layout` finds where text stands, `strip` lifts a line off its ground, an `engine` gives the chances of its glyphs,
//! `shape` holds each reading against the ink, and `judge` and `find` decide. Doubt is reported as doubt.

mod boxes;
mod caret;
mod colour;
mod controls;
mod engine;
mod field;
mod find;
mod frames;
mod glyphs;
mod icon;
mod judge;
mod lattice;
mod layout;
mod moire;
mod picture;
mod plane;
mod raster;
mod reader;
mod reading;
mod shape;
mod strip;
mod wide;

pub use boxes::{Side, beside, text_boxes};
pub use caret::without_tall_caret;
pub use colour::{Colour, colour};
pub use controls::{changed_tiles, contrast, dots, extent, field_frame, highlighted, knob, switched_on, ticked};
pub use engine::{model, model_is_recommended};
pub use find::{Found, Line};
pub use frames::{average, differs};
pub use glyphs::Glyphs;
pub use icon::Icon;
pub use judge::{Explanation, Rival};
pub use picture::Picture;
pub use raster::{LANES, Packed, jpeg, resized, sample};
pub use reader::Reader;
pub use wide::wide;

use crate::base::Rect;

/// How far beyond a box its picture should reach, to show ink that crosses the box.
pub fn margin(area: Rect) -> f32 {
    (area.height * 0.4).clamp(12.0, 32.0)
}
