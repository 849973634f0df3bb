//! Robots, cameras, direct connections, calibration and the gate: the only place that knows G-code or camera pixels.

mod screen;

pub use screen::{Feed, Fresh, Gesture, Lift, Screen};
