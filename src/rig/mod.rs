//! Robots, cameras, direct connections, calibration and the gate: the only place that knows G-code or camera pixels.

mod file;
mod open;
mod screen;
mod space;
mod still;

pub use file::{Command, DeviceEntry, RigFile};
pub use open::{OpenError, Rig};
pub use screen::{Feed, Fresh, Gesture, Lift, Screen};
