//! The built-in bench: G-code bytes in, camera frames out. It shares no geometry with `rig`, or it would hide its bugs.

mod touchscreen;

pub use touchscreen::Touchscreen;
