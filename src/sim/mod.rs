//! The built-in bench: G-code bytes in, camera frames out. It shares no geometry with `rig`, or it would hide its bugs.

mod bench;
mod firmware;
mod layout;
mod motion;
mod optics;
mod options;
mod phone;
mod touchscreen;
mod world;

pub use bench::Bench;
#[cfg(test)]
pub use bench::Port;
pub use options::Options;
pub use phone::phones;
#[cfg(test)]
pub use {options::Fault, touchscreen::Touchscreen};
