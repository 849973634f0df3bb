//! Reads a line with the small embedded model for ordinary fonts, which gives a second opinion beside an engine.
//!
//! It knows no words and no accents, so it errs in other places than the engines do.

use crate::vision::line_model::{self, UNKNOWN};
use crate::vision::network::Network;
use crate::vision::text::lattice::Lattice;
use crate::vision::text::line::View;
use crate::vision::text::shape::plain;

static NETWORK: Network = Network::new("text", include_bytes!("text.onnx"));

/// A line is read a little wider than it is, which parts its glyphs, and wider still if that leaves doubt.
pub const STRETCHES: [f32; 2] = [1.25, 1.55];

pub fn read(view: &View, stretch: f32) -> Result<Lattice, String> {
    let output = line_model::run(&NETWORK, &view.image, stretch).map_err(|problem| problem.in_one_line())?;
    Ok(Lattice::of_model(&output.steps))
}

/// A text as the model spells it.
pub fn spelling(glyphs: &[char]) -> Vec<char> {
    glyphs.iter().map(|&glyph| plain(glyph)).map(|glyph| if knows(glyph) { glyph } else { UNKNOWN }).collect()
}

fn knows(glyph: char) -> bool {
    glyph.is_ascii() || glyph == '°'
}
