//! The built-in bench: G-code bytes in, camera frames out. It shares no geometry with `rig`, or it would hide its bugs.

mod bench;
mod controller;
mod grbl;
mod layout;
mod marlin;
mod motion;
mod optics;
mod options;
mod phone;
mod touchscreen;
mod world;

pub use bench::Bench;
#[cfg(test)]
pub use bench::Port;
pub use options::{Fault, Flavour, Mishap, Options, Quality};
pub use phone::phones;
pub use touchscreen::Touchscreen;
