//! Plans the moves for a gesture, and checks every move against the taught limits.

pub mod gestures;
pub mod jog_limits;
pub mod known_surfaces;
pub mod limits;
pub mod robot_info;
