//! A caret is no part of what a field shows. It is known in three ways: by its blinking, by filling its field from top to
//! bottom, and by outgrowing the text beside it.

mod beside;
mod tall;

pub use crate::vision::change::caret_blink::is_blink;
pub use beside::remove_caret;
pub use tall::without_tall_caret;
