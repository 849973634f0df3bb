//! Holds a reading against the ink. Engines drop small marks, guess case and accents from the language, and take
//! look-alikes for each other; the outline of the ink knows no language.

mod cells;
mod dashes;
mod guards;
mod letters;
mod tick_box;

pub use cells::{Cell, Silhouette};
pub use dashes::dashes;
pub use guards::{Objection, objection};
pub use letters::{differs_only_in_size, plain, width_of};
pub use tick_box::remove_tick_box;
