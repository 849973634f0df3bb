//! Defines what every OCR engine must do.

use crate::vision::pixels::gray::GrayF32;
use crate::vision::text::lattice::Lattice;
use crate::vision::text::line::Framing;

/// The height in pixels at which both engines read.
pub const HEIGHT: i32 = 48;

pub trait Engine {
    fn name(&self) -> &'static str;

    /// The ways in which a line is shown to it. A later one is used only when those before leave doubt.
    fn framings(&self) -> &[Framing];

    /// Reads one line, [`HEIGHT`] pixels high, whose ink is 1 and whose ground is 0. The steps span its width.
    fn read(&mut self, line: &GrayF32) -> Result<Lattice, String>;
}
