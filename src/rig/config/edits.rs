//! Finds what was edited in a device's table after it was calibrated. A mistyped height would crush the glass.

use super::{RobotDevice, named};
use crate::rig::geometry::screen_plane::ScreenPlane;

/// The calibration's numbers are rounded to a thousandth.
const UNCHANGED_MM: f64 = 0.01;
/// Half of what the finger's spring gives. The other half is for the deepest `press_mm`.
const LARGEST_CORRECTION_MM: f64 = 1.0;

impl RobotDevice {
    /// The keys of the rig file that have changed since the calibration, if any have.
    pub fn edited_since_calibration(&self) -> Option<&'static str> {
        let calibration = self.calibration.as_ref()?;
        let differs = |mm: f64| mm.abs() > UNCHANGED_MM;
        if calibration.robot_corners.iter().zip(self.corners).any(|(&then, now)| differs((then - now).length())) {
            return Some("robot_corners");
        }
        let Some(heights) = &calibration.heights else {
            return differs(self.hover_height_drop()).then_some("glass_z or hover_mm");
        };
        let keys = heights.keys();
        if heights.glass.iter().zip(self.glass_z).any(|(then, now)| differs(then - now)) {
            Some("glass_z")
        } else if self.press_mm > heights.press + UNCHANGED_MM {
            Some("press_mm")
        } else {
            let is_edited =
                |(name, now): (&String, _)| named(&keys, name).is_none_or(|then| differs(then.distance(now)));
            self.keys.iter().map(|(name, now)| (name, *now)).any(is_edited).then_some("keys")
        }
    }

    /// By how much the glass or a key is now lower than when the device was calibrated. It is never negative.
    pub fn lowered_mm(&self) -> f64 {
        let Some(heights) = self.calibration.as_ref().and_then(|calibration| calibration.heights.as_ref()) else {
            return self.hover_height_drop().max(0.0);
        };
        let glass = heights.glass.iter().zip(self.glass_z).map(|(then, now)| then - now);
        let keys = heights.keys().into_iter().filter_map(|(name, then)| Some(then.z - named(&self.keys, &name)?.z));
        glass.chain(keys).fold(0.0, f64::max)
    }

    /// Whether the robot would hit the device if the old heights are the true ones. Calibrating cannot find that out.
    pub fn is_dangerously_lowered(&self) -> bool {
        self.lowered_mm() > LARGEST_CORRECTION_MM.min(self.hover_mm) + UNCHANGED_MM
    }

    /// An older calibration lists no heights, but its picture of the finger was taken at `hover_mm` above the glass.
    fn hover_height_drop(&self) -> f64 {
        let Some(calibration) = &self.calibration else { return 0.0 };
        let plane = ScreenPlane::new(calibration.robot_corners, self.glass_z);
        calibration.finger.as_ref().map_or(0.0, |finger| finger.pose.z - plane.height(finger.pose.at) - self.hover_mm)
    }
}
