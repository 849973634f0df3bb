//! Reads seven-segment, dot-matrix and character displays.

pub mod glyphs;
