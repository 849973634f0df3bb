//! The built-in bench: G-code bytes in, camera frames out. It shares no geometry with `rig`, or it would hide its bugs.

mod options;
mod phone;
mod touchscreen;

pub use options::{Fault, Mishap, Options, Quality};
pub use phone::phones;
pub use touchscreen::Touchscreen;
