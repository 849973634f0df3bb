//! Robots, cameras, direct connections, calibration and the gate: the only place that knows G-code or camera pixels.
//!
//! A touch goes `station` → `strokes` → `arm` → `gate` → `robot`; a look comes `camera` → `station` → `rectify`.

mod arm;
mod calibrate;
mod camera;
mod doctor;
mod file;
mod findings;
mod gate;
mod glass;
mod grbl;
mod hardware;
mod landmarks;
mod lens;
mod lock;
mod mjpeg;
mod open;
mod portrait;
mod quality;
mod rectify;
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
mod wire;

pub use calibrate::calibrate;
pub use doctor::doctor;
pub use file::{Command, DeviceEntry, RigFile};
pub use findings::Finding;
pub use open::{OpenError, Rig};
pub use screen::{Feed, Fresh, Gesture, Lift, Screen};
