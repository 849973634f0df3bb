//! One frame of a clip or a video: a raw frame in, a picture of the right size with its secrets hidden out.

use std::time::Duration;

use image::RgbImage;

use crate::base::{Rect, Size};
use crate::rig::RecordedFrame;
use crate::vision::resized;

/// From one frame of a video to the next.
pub(super) const PERIOD: Duration = Duration::from_millis(100);

pub struct Frame {
    pub take: RecordedFrame,
    pub hidden: Vec<Rect>,
}

/// A map's size, shrunk to fit. Both sides are even, as H.264 needs.
pub fn fitted(size: Size, longest_side: u32) -> Size {
    let scale = (f64::from(longest_side) / f64::from(size.width.max(size.height))).min(1.0);
    let side = |side: u32| ((f64::from(side) * scale / 2.0).round() as u32 * 2).max(2);
    Size::new(side(size.width), side(size.height))
}

impl Frame {
    pub fn develop(&self, size: Size) -> Option<RgbImage> {
        let mut picture = self.take.develop()?;
        self.hidden.iter().for_each(|&area| picture.blank(area));
        resized(picture.image, size)
    }
}
