//! The built-in bench: G-code bytes in, camera frames out. It shares no geometry with `rig`, or it would hide its bugs.

mod options;
mod touchscreen;

pub use options::{Fault, Mishap, Options, Quality};
pub use touchscreen::Touchscreen;
