//! Follows where a device, its camera and the robot's finger really are, and moves the arm out of the camera's way.

use std::time::Duration;

use crate::base::{Problem, RigFault, Size, Stop, Time};
use crate::rig::camera::{Frame, Pick};
use crate::rig::config::Calibration;
use crate::rig::geometry::coordinates::BedMm;
use crate::rig::geometry::lens::Lens;
use crate::rig::geometry::rectify::View;
use crate::rig::geometry::screen_plane::ScreenPlane;
use crate::rig::motion::limits::DeviceZone;
use crate::rig::mount::DeviceMount;
use crate::rig::tracking::finger_template::{Finger, FingerTemplate};
use crate::rig::tracking::landmarks::{self, DevicePosition, STILL_MM};

/// A finger that is seen this far from its place has drifted.
const DRIFT_MM: f64 = 0.6;
/// How far from its taught place a device is followed. Heights were taught only there.
const FOLLOWED_MM: f64 = 20.0;
/// What the arm hides was measured with the finger on or near the screen. Further off, only the park position is trusted.
const NEAR_MM: f64 = 45.0;
/// The finger is checked this often, to find a small drift before it grows.
const INSPECTION: Duration = Duration::from_secs(300);
/// Two looks must agree on a drift, and an animation behind the finger may spoil two more.
const FINGER_LOOKS: usize = 4;

pub struct TrackedDevice {
    pub mount: DeviceMount,
    pub calibration: Calibration,
    calibrated_lens: Lens,
    pub view: View,
    /// Whether a test has used it. A recovery leaves other devices alone.
    pub is_in_use: bool,
    /// When the finger was last seen in its place. None until the screen has been located.
    inspected: Option<Time>,
}

impl TrackedDevice {
    pub fn new(mut mount: DeviceMount) -> Result<TrackedDevice, Problem> {
        let (calibration, lens) = mount.calibration().map(|(calibration, lens)| (calibration.clone(), lens))?;
        // With too short a latency, an old frame would count as new. Too long a latency only costs time.
        mount.camera.latency = mount.camera.latency.max(Duration::from_millis(calibration.latency_ms.into()));
        let view = View { lens, plane: mount.taught.plane(), size: mount.size };
        Ok(TrackedDevice { mount, calibration, calibrated_lens: lens, view, is_in_use: false, inspected: None })
    }

    fn fault(&self, what: impl std::fmt::Display, help: &str) -> Stop {
        Stop::rig(RigFault::Position, self.mount.problem(what, help))
    }

    pub fn frame_after(&self, exposed: Time, pick: Pick) -> Result<Frame, Stop> {
        let frame = self.mount.camera.frame_after(exposed, pick)?;
        let (Size { width, height }, (wide, high)) = (self.calibration.frame, frame.image.dimensions());
        if (wide, high) != (width, height) {
            let what =
                format!("its camera gives {wide}x{high} pixels, but gave {width}x{height} when it was calibrated");
            let help = "restore the camera's resolution, or run `tapsheet calibrate`";
            return Err(Stop::rig(RigFault::Camera, self.mount.problem(what, help)));
        }
        Ok(frame)
    }

    pub fn fresh(&self) -> Result<Frame, Stop> {
        self.frame_after(self.mount.camera.clock.now(), Pick::Newest)
    }

    /// Moves the arm by the quickest way that uncovers an area, and waits until it stands still.
    pub fn uncover(&self, area: &[BedMm]) -> Result<(), Stop> {
        let (arm, occlusion) = (&mut *self.mount.arm.borrow_mut(), &self.calibration.occlusion);
        let near = |at: BedMm| self.view.plane.is_within(at, NEAR_MM);
        let from = arm.at()?;
        if from == arm.limits.park || near(from.at) && !occlusion.covers(from.at, area) {
            return arm.rest();
        }
        let places = occlusion.ways_out(from.at, area).filter(|&at| near(at) && near(from.at) && arm.limits.spans(at));
        let places = places.map(|at| arm.above(at)).chain([arm.limits.park]);
        arm.go(places.min_by_key(|&to| arm.time_to(from, to)).unwrap_or(from))
    }

    fn device_position(&self, frame: &Frame, slack_mm: f64) -> Result<DevicePosition, Stop> {
        let (tip, View { lens, plane, .. }) = (self.mount.arm.borrow().at()?, &self.view);
        let mut in_sight = self.calibration.landmarks.clone();
        in_sight.retain(|mark| !self.calibration.occlusion.covers(tip.at, &[mark.on(plane).0]));
        Ok(landmarks::device_position(&in_sight, lens, plane, &frame.image, slack_mm))
    }

    fn lost(&self) -> Stop {
        let what = "the camera does not see it where it was calibrated";
        self.fault(
            what,
            "put it back and light the bench; if it has a new place, teach its corners and calibrate again",
        )
    }

    /// Refuses to follow a device that several pushes have moved too far.
    fn validate_reach(&self, plane: &ScreenPlane, frame: &Frame) -> Result<(), Stop> {
        let mm = plane.distance(&self.mount.taught.plane());
        let why = if mm > FOLLOWED_MM {
            format!("the robot follows it no further than {FOLLOWED_MM} mm")
        } else if plane.corners().iter().any(|&corner| self.view.lens.grey(&frame.image, corner).is_none()) {
            "a corner of its screen is out of the camera's picture".into()
        } else {
            return Ok(());
        };
        Err(self.fault(format!("it lies {mm:.1} mm from its taught place, and {why}"), "put it back, and clamp it"))
    }

    pub fn validate_place(&self, frame: &Frame) -> Result<(), Stop> {
        match self.device_position(frame, STILL_MM)? {
            DevicePosition::InPlace => Ok(()),
            DevicePosition::Lost => Err(self.lost()),
            DevicePosition::Moved(by) => {
                let mm = self.view.plane.displaced(&by).distance(&self.view.plane);
                Err(self.fault(format!("it has moved by {mm:.1} mm"), "clamp the device and the camera"))
            }
        }
    }

    fn find_finger(&self, template: &FingerTemplate) -> Result<Finger, Stop> {
        self.uncover(&template.window())?;
        let without = self.fresh()?;
        self.mount.arm.borrow_mut().go(template.pose)?;
        Ok(template.find(&self.view.lens, &without.image, &self.fresh()?.image))
    }

    /// How far from its place the camera sees the finger; None if that is too little to tell.
    fn finger_shift(&self) -> Result<Option<BedMm>, Stop> {
        let Some(template) = &self.calibration.finger else { return Ok(None) };
        // The device may have moved since the pose was chosen, so its height is worked out again.
        let pose = self.mount.arm.borrow().above(template.pose.at);
        let template = FingerTemplate { pose, ..template.clone() };
        // A screen that changes between the two frames gives a wrong result, but seldom the same one twice.
        let mut earlier = Vec::<BedMm>::new();
        for _ in 0..FINGER_LOOKS {
            match self.find_finger(&template)? {
                Finger::Invisible => return Ok(None),
                Finger::Shifted(by) if by.length() < DRIFT_MM => return Ok(None),
                Finger::Shifted(by) if earlier.iter().any(|&other| (other - by).length() < DRIFT_MM) => {
                    return Ok(Some(by));
                }
                Finger::Shifted(by) => earlier.push(by),
                Finger::Absent => {}
            }
        }
        // Looks that contradict each other do not show that the finger is in its place.
        let help =
            "make sure that the arm moves freely and the camera is in its place; after any change, calibrate again";
        Err(self.fault("the camera does not see the finger where the robot has put it", help))
    }

    /// Searches near a zone, and returns where the device is now.
    fn find_device(&mut self, mut zone: DeviceZone) -> Result<Option<DeviceZone>, Stop> {
        // After a large turn, the first search is a little off. The second starts from its result.
        for _ in 0..2 {
            self.view.plane = zone.plane;
            let frame = self.fresh()?;
            match self.device_position(&frame, STILL_MM / 2.0)? {
                DevicePosition::InPlace => break,
                DevicePosition::Moved(by) => zone.displace(&by),
                DevicePosition::Lost => return Ok(None),
            }
            self.validate_reach(&zone.plane, &frame)?;
        }
        Ok(Some(zone))
    }

    /// Finds where the camera and the device are now, and returns what has changed. The robot must just have homed.
    pub fn locate_screen(&mut self) -> Result<Vec<String>, Stop> {
        (self.is_in_use, self.inspected) = (true, None);
        tracing::debug!("locating the screen of device {}", self.mount.name);
        let (before, taught, mut changes) = (self.view, self.mount.taught.plane(), Vec::new());
        self.view.lens = self.calibrated_lens;
        // The robot has just homed. So if the finger seems out of place, the camera has moved.
        if let Some(by) = self.finger_shift()? {
            self.view.lens = self.calibrated_lens.shifted(by);
        }
        let bumped = (before.lens.to_bed(self.view.lens.to_camera(taught.centre)) - taught.centre).length();
        if bumped > DRIFT_MM {
            changes.push(format!("the camera of device {} has moved by {bumped:.1} mm", self.mount.name));
        }
        self.mount.arm.borrow_mut().park()?;
        let last = self.mount.arm.borrow().limits.zones[self.mount.zone].clone();
        // Someone may have put the device back to its taught place, which can be beyond the search's reach.
        let found = self
            .find_device(last)?
            .map_or_else(|| self.find_device(DeviceZone::new(&self.mount.taught)), |zone| Ok(Some(zone)));
        let zone = found?.ok_or_else(|| self.lost())?;
        self.view.plane = zone.plane;
        self.mount.arm.borrow_mut().limits.zones[self.mount.zone] = zone;
        let nudged = self.view.plane.distance(&before.plane);
        if nudged > STILL_MM {
            changes.push(format!("device {} has moved by {nudged:.1} mm", self.mount.name));
        }
        self.inspected = Some(self.mount.camera.clock.now());
        Ok(changes)
    }

    pub fn locate_if_needed(&mut self) -> Result<(), Stop> {
        if self.inspected.is_some() { Ok(()) } else { self.locate_screen().map(drop) }
    }

    pub fn inspect(&mut self) -> Result<(), Stop> {
        tracing::debug!("checking the finger's position above device {}", self.mount.name);
        if let Some(by) = self.finger_shift()? {
            let what = format!("the finger is {:.1} mm from where the robot believes it to be", by.length());
            return Err(self.fault(what, "tighten the belts, lower the acceleration, and clamp the camera"));
        }
        self.inspected = Some(self.mount.camera.clock.now());
        Ok(())
    }

    pub fn inspect_if_due(&mut self) -> Result<(), Stop> {
        if self.inspected.is_some_and(|then| then + INSPECTION < self.mount.camera.clock.now()) {
            self.inspect()
        } else {
            Ok(())
        }
    }

    /// Whether the device was last located or inspected before this moment.
    pub fn was_inspected_before(&self, moment: Time) -> bool {
        self.inspected.is_none_or(|then| then < moment)
    }
}
