//! Answers questions about pictures of a screen: its texts, its controls, and what has changed.
//!
//! Every answer needs evidence in the picture. Without it, the answer is a doubt.

mod change;
mod compare;
mod controls;
mod display;
pub mod layout;
mod line_model;
mod network;
mod pixels;
pub mod text;

pub use change::{average, differs, has_blinked, is_blank};
pub use compare::{Likeness, approved};
pub use controls::colour::{Colour, colour, ink_colour};
pub use controls::emphasis::{contrast, highlighted, is_greyed, is_greyed_mark, selected};
pub use controls::icon::{Icon, IconMatch};
pub use controls::marks::{SeenMark, State, Style, knob, marks_beside, marks_in, marks_like};
pub use controls::progress::filled;
pub use controls::{changed_tiles, dots, extent, field_frame};
pub use display::glyphs::Glyphs;
pub use pixels::gray::{GrayF32, quantile};
pub use pixels::picture::{Picture, margin};
pub use pixels::raster::{LANES, Packed, jpeg, png, resized, sample};
pub use pixels::simd::wide;
pub use text::boxes::{Side, beside, is_same_row, sort_places, text_boxes};
pub use text::caret::without_tall_caret;
pub use text::engine::alphabets::Alphabets;
pub use text::engine::{model, model_is_recommended};
pub use text::find::{Found, FoundText, Search};
pub use text::judge::{Explanation, Hypothesis};
pub use text::reader::Reader;
pub use text::script::are_alike;
