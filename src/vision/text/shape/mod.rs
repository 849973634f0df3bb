//! Compares a reading with the ink. Engines drop small marks, and guess case and accents from the language. These
//! checks know no language. A minor objection counts only against a reading that the engine is not sure of.

mod cells;
mod dashes;
mod guards;
mod letters;

pub use cells::{GlyphInk, Silhouette};
pub use dashes::dashes;
pub use guards::{Objection, Weight, objection};
pub use letters::{differs_only_in_size, plain, usual_length, usual_reach};
