//! A caret is no part of what a field shows. It is known in three ways: by its blinking, by filling its field from top to
//! bottom, and by outgrowing the text beside it.

mod beside;
mod blink;
mod tall;

pub use beside::remove_caret;
pub use blink::is_blink;
pub use tall::without_tall_caret;
