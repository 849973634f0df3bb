//! Defines what every way to reach a device without a robot must do.

use image::RgbImage;

use crate::base::{Point, Problem, Rect, Size, Stop, Time};
use crate::gui_map::Object;
use crate::rig::screen::{Feed, Gesture};
use crate::vision::Picture;

/// One way to reach a device. The message of each fault continues "device A: ".
pub trait Connection {
    /// Connects, or connects again. Returns how the device is reached, in words.
    fn open(&mut self) -> Result<String, Stop>;

    /// The whole screen, as it was at some moment during the call.
    fn grab(&mut self) -> Result<RgbImage, Stop>;

    /// An area that reaches beyond the screen, as it was in the last grab. Only a camera can give that.
    fn with_bezel(&self, _area: Rect) -> Option<Result<Picture, Problem>> {
        None
    }

    /// Makes a gesture whose points are on the screen. Returns the earliest moment at which it may have ended.
    fn make(&mut self, gesture: &Gesture, scale: Scale) -> Result<Time, Stop>;

    /// The address to lock, if only one run at a time may use it.
    fn exclusive_address(&self) -> Option<String>;

    fn feed(&self) -> Feed {
        Feed::Direct
    }

    fn introduce(&mut self, _object: &Object) {}
}

#[derive(Clone, Copy)]
pub struct Scale {
    pub(super) map: Size,
    pub(super) device: Size,
}

impl Scale {
    /// The device's pixel under a point of the map.
    pub(super) fn pixel(self, point: Point) -> [u32; 2] {
        let along = |at: f32, map: u32, device: u32| ((at * device as f32 / map as f32) as u32).min(device.max(1) - 1);
        [along(point.x, self.map.width, self.device.width), along(point.y, self.map.height, self.device.height)]
    }
}
