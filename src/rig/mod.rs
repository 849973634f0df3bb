//! Reaches the devices under test: through a robot and a camera, a direct connection, or a person.
//! No other module knows G-code or camera pixels.
//!
//! A touch goes from `backend` through `motion`, which checks its limits, to `robot`. A picture comes from `camera`,
//! and `geometry` straightens it. A new robot goes into `robot/drivers`, and a new camera into `camera/drivers`.

mod allow_motion;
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
mod health;
mod instruments;
mod jog;
mod lock;
mod motion;
mod mount;
mod open;
mod port;
mod preview;
mod recovery_limit;
mod robot;
#[cfg(test)]
mod safety_tests;
mod screen;
mod simulated;
#[cfg(test)]
mod tests;
mod tracking;
mod validate;

pub use allow_motion::allow_motion;
pub use backend::person::no_operator;
pub use backend::rotated::RotatedScreen;
pub use backend::still::frozen_screen;
pub use calibration::calibrate;
pub use camera::drivers::ffmpeg::{ffmpeg, require_ffmpeg};
pub use camera::recording::RecordedFrame;
pub use config::command::Command;
pub use config::instruments::Datum;
pub use config::{DeviceEntry, RigFile};
pub use discovery::{cameras, ports};
pub use doctor::doctor;
pub use error::OpenError;
pub use findings::Finding;
pub use instruments::{Beep, Heard, InstrumentError, Instruments, Listening, LogCursor, LoggedLine, Origin, Printed};
pub use jog::Jog;
pub use motion::jog_limits::Axis;
pub use motion::known_surfaces::KnownSurfaces;
pub use open::{Rig, picture_size};
pub use preview::{Preview, PreviewFrame};
pub use screen::{Feed, FrameSource, Gesture, Lift, PositionCheck, Screen, TimedPicture, TouchInput};
