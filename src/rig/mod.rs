//! Robots, cameras, direct connections, calibration and the gate: the only place that knows G-code or camera pixels.
//!
//! A touch goes `station` → `strokes` → `arm` → `gate` → `robot`; a look comes `camera` → `station` → `rectify`.

mod backend;
mod calibration;
mod camera;
mod config;
mod discovery;
mod doctor;
mod error;
mod findings;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod geometry;
mod hardware;
mod jog;
mod lock;
mod motion;
mod mount;
mod open;
mod preview;
mod robot;
mod screen;
mod simulated;
#[cfg(test)]
mod tests;
mod tracking;

pub use backend::remote::manual::no_operator;
pub use backend::still::frozen_screen;
pub use calibration::calibrate;
pub use camera::ffmpeg::{ffmpeg, require_ffmpeg};
pub use camera::recording::RecordedFrame;
pub use config::links::Command;
pub use config::{DeviceEntry, RigFile};
pub use discovery::{cameras, ports};
pub use doctor::doctor;
pub use error::OpenError;
pub use findings::Finding;
pub use jog::Jog;
pub use motion::jog_limits::Axis;
pub use open::Rig;
pub use preview::{Preview, PreviewFrame};
pub use screen::{Feed, FrameSource, Gesture, Lift, PositionCheck, Screen, TimedPicture, TouchInput};
