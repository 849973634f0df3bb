//! Pictures in, readings out.

mod controls;
mod picture;

use std::path::Path;

pub use controls::{changed_tiles, contrast, dots, extent, highlighted, knob, switched_on, ticked};
pub use picture::Picture;

use crate::base::{Problem, Rect, Settings, Value, Verdict};

/// A text that stands by itself on the screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub area: Rect,
    pub text: String,
    pub sure: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    One(Rect),
    Several(Vec<Rect>),
    Absent,
    Unsure(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Right,
    Below,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Red,
    Orange,
    Yellow,
    Green,
    Cyan,
    Blue,
    Purple,
    Pink,
    White,
    Grey,
    Black,
}

impl Colour {
    pub const ALL: [Colour; 11] = {
        use Colour::*;
        [Red, Orange, Yellow, Green, Cyan, Blue, Purple, Pink, White, Grey, Black]
    };

    /// The colour that a cell names.
    pub fn named(name: &str) -> Option<Colour> {
        Colour::ALL.into_iter().find(|colour| colour.to_string().eq_ignore_ascii_case(name.trim()))
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

const NOT_YET: &str = "no engine is built in yet";

pub struct Reader;

impl Reader {
    pub fn new(_: &Settings) -> Result<Reader, Problem> {
        Ok(Reader)
    }
    pub fn name(&self) -> &'static str {
        "none"
    }
    pub fn judge(&mut self, _: &Picture, _area: Rect, _: &Value) -> Verdict {
        Verdict::unreadable(NOT_YET)
    }
    pub fn words(&mut self, _: &Picture, _within: Rect) -> Vec<Line> {
        Vec::new()
    }
    pub fn find(&mut self, _: &Picture, _within: Rect, _text: &str, _last_seen: Option<Rect>) -> Found {
        Found::Unsure(NOT_YET.into())
    }
}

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

/// How far beyond a box its picture should reach.
pub fn margin(area: Rect) -> f32 {
    (area.height * 0.4).clamp(8.0, 24.0)
}
pub fn text_boxes(_: &Picture, _within: Rect) -> Vec<Rect> {
    Vec::new()
}
pub fn beside(_: &Picture, _anchor: Rect, _: Side, _within: Rect) -> Option<Rect> {
    None
}
pub fn colour(_: &Picture, _area: Rect) -> Option<Colour> {
    None
}
pub fn differs(a: &Picture, b: &Picture, area: Rect) -> bool {
    a.crop(area).image != b.crop(area).image
}
pub fn average(pictures: &[Picture]) -> Picture {
    pictures[0].clone()
}
