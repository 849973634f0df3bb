//! Answers questions about pictures of a screen: its texts, its controls, and what has changed.
//!
//! Every answer needs evidence in the picture. Without it, the answer is a doubt.

mod change;
mod controls;
mod display;
mod pixels;
pub mod text;

pub use change::{average, differs, is_blank};
pub use controls::colour::{Colour, colour};
pub use controls::icon::Icon;
pub use controls::{changed_tiles, contrast, dots, extent, field_frame, highlighted, is_checked, knob, switched_on};
pub use display::glyphs::Glyphs;
pub use pixels::gray::{GrayF32, quantile};
pub use pixels::picture::{Picture, margin};
pub use pixels::raster::{LANES, Packed, jpeg, resized, sample};
pub use pixels::simd::wide;
pub use text::boxes::{Side, beside, is_same_row, text_boxes};
pub use text::caret::without_tall_caret;
pub use text::engine::alphabets::Alphabets;
pub use text::engine::{model, model_is_recommended};
pub use text::find::{Found, FoundText, Search};
pub use text::judge::{Explanation, Hypothesis};
pub use text::reader::Reader;
