//! Joins a device with the robot and the camera that serve it, whether or not it is calibrated.

use std::cell::RefCell;
use std::rc::Rc;

use super::camera::CameraHandle;
use super::config::{Calibration, RobotDevice, hard_keys};
use super::geometry::lens::Lens;
use super::robot::arm::Arm;
use super::screen::Gesture;
use crate::base::{Place, Problem, Size};

/// A device and what serves it, whether or not it has been calibrated.
#[derive(Clone)]
pub struct DeviceMount {
    pub name: String,
    pub place: Place,
    pub size: Size,
    pub taught: RobotDevice,
    pub has_touchscreen: bool,
    pub arm: Rc<RefCell<Arm>>,
    /// Its index among the zones of the motion limits.
    pub zone: usize,
    pub camera: CameraHandle,
}

impl DeviceMount {
    pub fn problem(&self, what: impl std::fmt::Display, help: &str) -> Problem {
        Problem::new(format!("device {}: {what}", self.name)).at(self.place.clone()).help(help)
    }

    pub fn validate_gesture(&self, gesture: &Gesture) -> Result<(), Problem> {
        if self.has_touchscreen || gesture.points().is_empty() {
            Ok(())
        } else {
            Err(hard_keys::no_touchscreen(&self.name))
        }
    }

    /// The calibration in the rig file, if it still holds, with its lens.
    pub fn calibration(&self) -> Result<(&Calibration, Lens), Problem> {
        let again = |what: &str| self.problem(what, "run `tapsheet calibrate`");
        let known = self.taught.calibration.as_ref().ok_or_else(|| again("it has not been calibrated"))?;
        if let Some(edited) = self.taught.edited_since_calibration() {
            let what = format!("the value of {edited} has changed since it was calibrated");
            return Err(
                self.problem(what, "undo the change, or make sure that it is right and run `tapsheet calibrate`")
            );
        }
        let lens = Lens::through(self.taught.plane().corners(), known.camera_corners, known.frame, known.distortion);
        let whole = known.occlusion.0.len() >= 3 && known.occlusion.0.iter().all(|point| point.length().is_finite());
        Ok((known, lens.filter(|_| whole).ok_or_else(|| again("its calibration is damaged"))?))
    }
}
