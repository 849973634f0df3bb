//! Simulates a bench that takes G-code and gives camera frames. It shares no geometry with `rig`, because a shared
//! mistake would go unnoticed.

mod bench;
mod firmware;
mod instruments;
mod layout;
mod motion;
mod optics;
mod options;
mod phone;
mod touchscreen;
mod wires;
mod world;

pub use bench::Bench;
#[cfg(test)]
pub use bench::Port;
pub use instruments::{ModbusPort, Outlet};
pub use options::Options;
pub use phone::phones;
#[cfg(test)]
pub use {options::Fault, touchscreen::Touchscreen};
