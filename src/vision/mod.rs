//! Pictures in, readings out.
//!
//! `layout` finds where text stands, `strip` lifts a line off its ground, an `engine` gives the chances of its glyphs,
//! `shape` holds each reading against the ink, and `judge` and `find` decide. Doubt is reported as doubt.

mod boxes;
mod colour;
mod controls;
mod engine;
mod field;
mod find;
mod frames;
mod judge;
mod lattice;
mod layout;
mod moire;
mod picture;
mod plane;
mod reader;
mod reading;
mod shape;
mod strip;

use std::path::Path;

pub use boxes::{Side, beside, text_boxes};
pub use colour::{Colour, colour};
pub use controls::{changed_tiles, contrast, dots, extent, highlighted, knob, switched_on, ticked};
pub use engine::{model, model_is_recommended};
pub use find::{Found, Line};
pub use frames::{average, differs};
pub use judge::{Explanation, Rival};
pub use picture::Picture;
pub use reader::Reader;

use crate::base::{Problem, Rect, Value, Verdict};

/// How far beyond a box its picture should reach, to show ink that crosses the box.
pub fn margin(area: Rect) -> f32 {
    (area.height * 0.4).clamp(12.0, 32.0)
}

const NOT_YET: &str = "not built yet";

#[derive(Clone, Debug)]
pub struct Icon;

impl Icon {
    /// `scale` is the screen units that one pixel of the file covers.
    pub fn load(_: &Path, _scale: f32) -> Result<Icon, Problem> {
        Ok(Icon)
    }
    pub fn find(&self, _: &Picture, _within: Rect) -> Found {
        Found::Unsure(NOT_YET.into())
    }
    /// From 0 to 1; the icon is there from [`Icon::ALIKE`] up.
    pub fn likeness(&self, _: &Picture, _area: Rect) -> f32 {
        0.0
    }
    pub const ALIKE: f32 = 0.8;
}

#[derive(Clone, Debug)]
pub struct Glyphs;

impl Glyphs {
    pub fn load(_folder: &Path) -> Result<Glyphs, Problem> {
        Ok(Glyphs)
    }
    pub fn judge(&self, _: &Picture, _area: Rect, _: &Value) -> Verdict {
        Verdict::unreadable(NOT_YET)
    }
}
