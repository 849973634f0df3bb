//! Robots, cameras, direct connections, calibration and the gate: the only place that knows G-code or camera pixels.
//!
//! A touch goes `station` → `strokes` → `arm` → `gate` → `robot`; a look comes `camera` → `station` → `rectify`.

mod arm;
mod calibrate;
mod camera;
mod doctor;
mod ffmpeg;
mod file;
mod findings;
mod footage;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod gate;
mod glass;
mod grbl;
mod hardware;
mod jog;
mod landmarks;
mod lens;
mod lock;
mod marlin;
mod mjpeg;
mod open;
mod plugged;
mod portrait;
mod program;
mod quality;
mod rectify;
mod remote;
mod robot;
mod screen;
mod shadow;
mod simulated;
mod space;
mod station;
mod still;
mod strokes;
#[cfg(test)]
mod tests;
mod unhomed;
mod viewfinder;
mod wire;

pub use calibrate::calibrate;
pub use doctor::doctor;
pub use ffmpeg::{ffmpeg, require_ffmpeg};
pub use file::{Command, DeviceEntry, RigFile};
pub use findings::Finding;
pub use footage::Take;
pub use gate::Axis;
pub use jog::Jog;
pub use lock::is_in_use;
pub use open::{OpenError, Rig};
pub use plugged::{cameras, ports};
pub use remote::manual::no_operator;
pub use screen::{Feed, Fresh, Gesture, Lift, Screen};
pub use viewfinder::{Shot, Viewfinder, frozen_screen};
