//! Implements `Screen` for each way to reach a device: a robot and a camera, a remote connection, or a saved picture.

pub mod remote;
pub mod robot_screen;
pub mod still;
