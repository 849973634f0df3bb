//! Defines what every recogniser must do.

use image::RgbImage;

use crate::vision::text::lattice::Lattice;
use crate::vision::text::line::Framing;

pub trait Recogniser {
    /// The ways in which a line is shown to it. A later one is used only when those before leave doubt.
    fn framings(&self) -> &[Framing];

    /// Reads one view of a line. The steps of the lattice span its width.
    fn read(&mut self, line: &RgbImage) -> Result<Lattice, String>;
}
