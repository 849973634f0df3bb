//! Reads seven-segment, dot-matrix and character displays.
//!
//! A small model that is part of the program reads the usual displays with no teaching. `training/` has the code that
//! makes it. `glyphs` reads any other display from pictures that a tester has taught.

pub mod glyphs;
mod reading;

pub use reading::{DisplayReading, Kind, is_ordinary_font, read};
