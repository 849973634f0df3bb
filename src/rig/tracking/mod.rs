//! Tells from a camera frame whether the device has moved or the robot has drifted.

pub mod edges;
pub mod finger_template;
pub mod landmarks;
