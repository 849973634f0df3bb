//! Defines what a device on the simulated bench must do.

use std::sync::Arc;

use image::RgbImage;

use super::wires::Wires;
use crate::base::{Point, Size, Time};

/// A simulated device. Calls come in the order of their times.
pub trait Touchscreen: Send {
    fn size(&self) -> Size;

    /// Lets it do what is due while nobody looks at it, such as ringing another device.
    fn advance(&mut self, _now: Time) {}

    /// The finger is on the glass at this pixel (again and again while it moves), or has left it.
    fn finger(&mut self, at: Option<Point>, now: Time);

    /// A key beside the screen was pressed: `home`, `back` or `power`.
    fn hard_key(&mut self, name: &str, now: Time);

    /// The colour of the light above the screen, unless it is off.
    fn light(&mut self) -> Option<[u8; 3]> {
        None
    }

    /// Nothing if no instrument is wired to it.
    fn wires(&mut self) -> Option<&mut dyn Wires> {
        None
    }

    /// What the display shows. The same `Arc` for as long as that does not change.
    fn display(&mut self, now: Time) -> Arc<RgbImage>;
}
