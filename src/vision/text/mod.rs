//! Finds, reads and verifies text, in four stages that can each be tested alone.
//!
//! `quality` measures the picture. `detect` finds the lines. An `engine` gives the chances of the glyphs along a line.
//! `judge` gives the verdict, for a box and for `find` alike, and `shape` checks small marks against the ink.

pub mod boxes;
pub mod caret;
mod detect;
pub mod engine;
mod field;
pub mod find;
mod ink;
pub mod judge;
mod lattice;
pub mod line;
mod moire;
mod opinions;
pub(super) mod quality;
pub mod reader;
mod reading;
mod scene;
pub(super) mod script;
mod selection;
mod shape;
mod thresholds;
mod words;
