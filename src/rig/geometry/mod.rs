//! Converts between the screen, the robot's bed and the camera's picture.

pub mod arm_occlusion;
pub mod coordinates;
pub mod lens;
pub mod rectify;
pub mod screen_plane;
pub mod shape;
