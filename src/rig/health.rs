//! Finds a lost cable or a dead camera while the rig waits for a person. Nothing moves.

use std::time::Duration;

use super::camera::{CameraHandle, Pick};
use super::config::DeviceEntry;
use super::open::Rig;
use crate::base::Stop;

/// A frame of this age shows that the camera works, so the check need not wait for a new one.
const RECENT: Duration = Duration::from_millis(700);

impl CameraHandle {
    /// After a failure, it connects the camera again, so that a later check can pass.
    pub(super) fn check(&self) -> Result<(), Stop> {
        self.frame_after(self.clock.now() - self.latency - RECENT, Pick::Newest)
            .map(drop)
            .inspect_err(|_| self.reconnect())
    }
}

impl Rig {
    /// Asks the robot for its position, and the camera of this device for a frame.
    pub fn check_connections(&mut self, device: &str) -> Result<(), Stop> {
        self.hardware.arm.iter().try_for_each(|arm| arm.borrow_mut().check())?;
        let Some(taught) = self.hardware.file.device(device).and_then(DeviceEntry::taught) else { return Ok(()) };
        self.hardware.camera(&taught.camera.clone()).map_err(Stop::Rig)?.check()
    }
}
