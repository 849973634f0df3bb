//! Runs an embedded model that reads a line. The one for displays and the one for ordinary fonts have the same shape.

use image::RgbImage;

use crate::base::{Problem, Size};
use crate::vision::network::Network;
use crate::vision::pixels::raster::resized;

/// Stands for ink that is none of a model's characters: a glyph that is cut, hidden or broken, an icon, another font.
pub const UNKNOWN: char = '\u{fffd}';
/// A step leaves out the characters that are less likely than this.
pub const FLOOR: f32 = 1e-5;
/// The height of the model's input, in pixels.
const HEIGHT: u32 = 32;
/// The model takes one step for this many columns.
const COLUMNS_PER_STEP: u32 = 4;
/// The most steps are enough for a line of 80 characters, and they limit the cost of a very flat box.
const STEPS: std::ops::RangeInclusive<u32> = 4..=512;

/// The probability of each character at one place in a line. `None` means that no new character begins there.
pub type Step = Vec<(Option<char>, f32)>;

pub struct Output {
    pub steps: Vec<Step>,
    /// The probability that the line is drawn with segments.
    pub segments: f32,
    /// The probability that the line is drawn with dots.
    pub dots: f32,
}

/// Reads a line that is made `stretch` times as wide as its proportions say.
pub fn run(network: &Network, line: &RgbImage, stretch: f32) -> Result<Output, Problem> {
    let columns = stretch * (line.width() * HEIGHT) as f32 / line.height().max(1) as f32;
    let steps = ((columns / COLUMNS_PER_STEP as f32).round() as u32).clamp(*STEPS.start(), *STEPS.end());
    let scaled = resized(line.clone(), Size::new(steps * COLUMNS_PER_STEP, HEIGHT)).unwrap_or_default();
    // Both outputs are logarithms of probabilities. The kinds are empty, segments, dots and other.
    let [steps, kinds] = network.run(&scaled, ["steps", "kinds"])?;
    let steps = steps.chunks(classes().count()).map(step).collect();
    Ok(Output { steps, segments: kinds[1].exp(), dots: kinds[2].exp() })
}

/// The model's classes, in the order of `ALPHABET` in training/display/drawing.py.
fn classes() -> impl Iterator<Item = Option<char>> {
    std::iter::once(None).chain((' '..='~').chain(['°', UNKNOWN]).map(Some))
}

fn step(logarithms: &[f32]) -> Step {
    let probabilities = logarithms.iter().map(|logarithm| logarithm.exp());
    classes().zip(probabilities).filter(|&(_, probability)| probability >= FLOOR).collect()
}
