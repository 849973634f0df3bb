//! Holds the state of a touch, and of the fling that may follow it.

use crate::base::{Point, Time};

pub struct Touch {
    pub(super) widget: Option<usize>,
    pub(super) start: (Point, Time),
    /// Where and when it last moved.
    pub(super) last: (Point, Time),
    pub(super) moved: bool,
}

pub struct Fling {
    pub(super) list: usize,
    pub(super) start: (f32, Time),
    pub(super) direction: f32,
    pub(super) frames_a_second: f32,
    /// How long the picture hangs, one second into the glide.
    pub(super) stall: f32,
}
