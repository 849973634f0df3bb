//! Holds a reading against the ink. Engines drop small marks, guess case and accents from the language, and take
//! look-alikes for each other; the outline of the ink knows no language.

mod cells;
mod checkbox;
mod dashes;
mod guards;
mod letters;

pub use cells::{GlyphInk, Silhouette};
pub use checkbox::remove_checkbox;
pub use dashes::dashes;
pub use guards::{Objection, objection};
pub use letters::{differs_only_in_size, plain, width_of};
