//! Holds one frame of a clip or a video, with the areas that must be hidden in it.

use std::time::Duration;

use crate::base::{Rect, Size};
use crate::rig::RecordedFrame;
use crate::vision::Picture;

/// From one frame of a video to the next.
pub(super) const PERIOD: Duration = Duration::from_millis(100);

pub struct Frame {
    pub recorded: RecordedFrame,
    pub hidden: Vec<Rect>,
}

/// A map's size, shrunk to fit. Both sides are even, as H.264 needs.
pub fn fitted(size: Size, longest_side: u32) -> Size {
    let scale = (f64::from(longest_side) / f64::from(size.width.max(size.height))).min(1.0);
    let side = |side: u32| ((f64::from(side) * scale / 2.0).round() as u32 * 2).max(2);
    Size::new(side(size.width), side(size.height))
}

impl Frame {
    /// The screen, with the hidden areas painted over.
    pub fn picture(&self) -> Option<Picture> {
        let mut picture = self.recorded.develop()?;
        self.hidden.iter().for_each(|&area| picture.blank(area));
        Some(picture)
    }
}
