//! Removes the caret, which is no part of what a field shows. A caret blinks, fills its field from top to bottom, or is
//! taller than the text beside it.

mod beside;
mod tall;

pub use crate::vision::change::caret_blink::is_blink;
pub use beside::remove_caret;
pub use tall::without_tall_caret;
