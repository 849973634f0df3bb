//! A device under the robot and a camera: gestures become strokes, and frames become pictures that can be trusted.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use crate::base::{Problem, Rect, Size, Stop, Time};
use crate::rig::camera::recording::{Framing, RecordedFrame};
use crate::rig::camera::{Frame, Pick};
use crate::rig::config::Calibration;
use crate::rig::geometry::coordinates::BedMm;
use crate::rig::geometry::lens::Lens;
use crate::rig::geometry::rectify::View;
use crate::rig::geometry::screen_plane::ScreenPlane;
use crate::rig::motion::gestures;
use crate::rig::motion::limits::DeviceZone;
use crate::rig::mount::DeviceMount;
use crate::rig::screen::{Feed, FrameSource, Gesture, Lift, PositionCheck, TimedPicture, TouchInput};
use crate::rig::tracking::finger_template::{Finger, FingerTemplate};
use crate::rig::tracking::landmarks::{self, DevicePosition, STILL_MM};
use crate::vision::Picture;

/// A finger that is seen this far from its place has drifted.
const DRIFT_MM: f64 = 0.6;
/// How far from its taught place a device is followed. Heights were taught only there.
const FOLLOWED_MM: f64 = 20.0;
/// The arm's shadow was measured with the tip on or near the screen. Further off, only the park position is trusted.
const NEAR_MM: f64 = 45.0;
/// A drift too small to spoil a tap is looked for this often, before it grows.
const INSPECTION: Duration = Duration::from_secs(300);
/// After a pause this long, someone may have handled the device.
const UNWATCHED: Duration = Duration::from_secs(2);
/// How far a measured latency may be off.
const LATENCY_DOUBT: Duration = Duration::from_millis(20);

pub struct RobotScreen {
    pub mount: DeviceMount,
    pub calibration: Calibration,
    calibrated_lens: Lens,
    view: View,
    used: bool,
    /// When the finger was last seen in its place. None until a survey has succeeded.
    inspected: Option<Time>,
    last: Option<Frame>,
    /// The exposure of the newest frame that a look has given, and of the last one watched.
    looked: Time,
    watched: Time,
    touched: Time,
}

impl RobotScreen {
    pub fn new(mut mount: DeviceMount) -> Result<RobotScreen, Problem> {
        let (calibration, lens) = mount.calibration().map(|(calibration, lens)| (calibration.clone(), lens))?;
        // Too short a latency would pass off an old frame as new; too long a one only costs time.
        mount.camera.latency = mount.camera.latency.max(Duration::from_millis(calibration.latency_ms.into()));
        let view = View { lens, plane: mount.taught.plane(), size: mount.size };
        let (looked, watched, touched) = Default::default();
        Ok(RobotScreen {
            mount,
            calibration,
            calibrated_lens: lens,
            view,
            used: false,
            inspected: None,
            last: None,
            looked,
            watched,
            touched,
        })
    }

    pub fn view(&self) -> View {
        self.view
    }

    fn fault(&self, what: impl std::fmt::Display, help: &str) -> Stop {
        Stop::Rig(self.mount.problem(what, help))
    }

    fn frame_after(&self, exposed: Time, pick: Pick) -> Result<Frame, Stop> {
        let frame = self.mount.camera.frame_after(exposed, pick)?;
        let (Size { width, height }, (wide, high)) = (self.calibration.frame, frame.image.dimensions());
        if (wide, high) != (width, height) {
            let what =
                format!("its camera gives {wide}x{high} pixels, but gave {width}x{height} when it was calibrated");
            return Err(self.fault(what, "set the camera back, or run `tapsheet calibrate`"));
        }
        Ok(frame)
    }

    fn fresh(&self) -> Result<Frame, Stop> {
        self.frame_after(self.mount.camera.clock.now(), Pick::Newest)
    }

    /// Steps aside by the quickest way that uncovers an area, and waits for the arm to stand.
    fn uncover(&self, area: &[BedMm]) -> Result<(), Stop> {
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

    /// Pushes add up, and are followed only so far.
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

    fn validate_place(&self, frame: &Frame) -> Result<(), Stop> {
        match self.device_position(frame, STILL_MM)? {
            DevicePosition::InPlace => Ok(()),
            DevicePosition::Lost => Err(self.lost()),
            DevicePosition::Moved(by) => {
                let mm = self.view.plane.displaced(&by).distance(&self.view.plane);
                Err(self.fault(format!("it has moved by {mm:.1} mm"), "clamp the device and the camera"))
            }
        }
    }

    fn glimpse(&self, template: &FingerTemplate) -> Result<Finger, Stop> {
        self.uncover(&template.window())?;
        let without = self.fresh()?;
        self.mount.arm.borrow_mut().go(template.pose)?;
        Ok(template.find(&self.view.lens, &without.image, &self.fresh()?.image))
    }

    /// How far from its place the camera sees the finger; None if that is too little to tell.
    fn finger_shift(&self) -> Result<Option<BedMm>, Stop> {
        let Some(template) = &self.calibration.finger else { return Ok(None) };
        // The pose lies on the screen as it was taught, where the screen may no longer be.
        let pose = self.mount.arm.borrow().above(template.pose.at);
        let template = FingerTemplate { pose, ..template.clone() };
        // A screen that changes between the two frames can mislead, but hardly twice in the same way.
        let (mut earlier, mut absences) = (Vec::<BedMm>::new(), 0);
        for _ in 0..3 {
            match self.glimpse(&template)? {
                Finger::Invisible => return Ok(None),
                Finger::Shifted(by) if by.length() < DRIFT_MM => return Ok(None),
                Finger::Shifted(by) if earlier.iter().any(|&other| (other - by).length() < DRIFT_MM) => {
                    return Ok(Some(by));
                }
                Finger::Shifted(by) => earlier.push(by),
                Finger::Absent => absences += 1,
            }
        }
        if absences < 3 {
            return Ok(None);
        }
        let help = "see that the arm moves freely and the camera is in its place; after any change, calibrate again";
        Err(self.fault("the camera does not see the finger where the robot has put it", help))
    }

    /// Where the device is now, if that is near this place.
    fn seek(&mut self, mut zone: DeviceZone) -> Result<Option<DeviceZone>, Stop> {
        // A second look, from where the first has put the device, takes out the error of a large turn.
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

    /// With the robot just homed: finds out where the camera and the device are now. Says what has changed.
    pub fn locate_screen(&mut self) -> Result<Vec<String>, Stop> {
        (self.used, self.inspected) = (true, None);
        let (before, taught, mut news) = (self.view, self.mount.taught.plane(), Vec::new());
        self.view.lens = self.calibrated_lens;
        // The robot is right, having homed, so a finger that seems out of place means a camera that is.
        if let Some(by) = self.finger_shift()? {
            self.view.lens = self.calibrated_lens.shifted(by);
        }
        let bumped = (before.lens.to_bed(self.view.lens.to_camera(taught.centre)) - taught.centre).length();
        if bumped > DRIFT_MM {
            news.push(format!("the camera of device {} has moved by {bumped:.1} mm", self.mount.name));
        }
        self.mount.arm.borrow_mut().park()?;
        let last = self.mount.arm.borrow().limits.zones[self.mount.zone].clone();
        // Someone may have put it back, from further off than is searched.
        let found =
            self.seek(last)?.map_or_else(|| self.seek(DeviceZone::new(&self.mount.taught)), |zone| Ok(Some(zone)));
        let zone = found?.ok_or_else(|| self.lost())?;
        self.view.plane = zone.plane;
        self.mount.arm.borrow_mut().limits.zones[self.mount.zone] = zone;
        let nudged = self.view.plane.distance(&before.plane);
        if nudged > STILL_MM {
            news.push(format!("device {} has moved by {nudged:.1} mm", self.mount.name));
        }
        self.inspected = Some(self.mount.camera.clock.now());
        Ok(news)
    }

    pub fn is_in_use(&self) -> bool {
        self.used
    }

    fn make_ready(&mut self) -> Result<(), Stop> {
        if self.inspected.is_some() { Ok(()) } else { self.locate_screen().map(drop) }
    }

    fn inspect(&mut self) -> Result<(), Stop> {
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

    /// The newest frame of a camera that has since frozen is older than this.
    fn recent(&self) -> Time {
        self.looked.max(self.mount.camera.clock.now() - self.mount.camera.latency - Duration::from_millis(250))
    }

    /// A key with a fixed place is pressed without a look, and would be missed on a device that has been pushed.
    fn prepare_touch(&mut self) -> Result<(), Stop> {
        self.make_ready()?;
        if self.looked.max(self.touched).max(self.inspected.unwrap_or_default()) + UNWATCHED
            < self.mount.camera.clock.now()
        {
            self.uncover(&[])?;
            let standing = self.mount.arm.borrow().in_place_since;
            self.validate_place(&self.frame_after(self.recent().max(standing), Pick::Newest)?)?;
        }
        self.touched = self.mount.camera.clock.now();
        Ok(())
    }

    fn see(&mut self, area: Rect, after: Time, settle: Duration, pick: Pick) -> Result<TimedPicture, Stop> {
        self.make_ready()?;
        self.uncover(&self.view.plane.area_on_bed(area.clipped(self.mount.size.rect()), self.mount.size))?;
        let clear = {
            let arm = self.mount.arm.borrow();
            arm.in_place_since.max(arm.untouched_since + settle)
        };
        let frame = self.frame_after(after.max(clear), pick)?;
        self.last = Some(frame.clone());
        self.validate_place(&frame)?;
        self.looked = self.looked.max(frame.exposed);
        Ok(TimedPicture { picture: self.view.picture(&frame.image, area), exposed: frame.exposed })
    }
}

impl TouchInput for Rc<RefCell<RobotScreen>> {
    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        self.borrow_mut().prepare_touch()?;
        let mount = &self.borrow().mount;
        let arm = &mut *mount.arm.borrow_mut();
        let press = gestures::press(gesture, &arm.limits.zones[mount.zone], mount.size, &arm.info.axis_limits);
        arm.press(press.map_err(Stop::Test)?, mount.taught.press_mm)
    }

    fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        let RobotScreen { mount, calibration, .. } = &*self.borrow();
        let surplus = mount.camera.latency - Duration::from_millis(calibration.latency_ms.into());
        let lift = mount.arm.borrow_mut().last_lift()?;
        Ok(lift.map(|lift| Lift { uncertainty: lift.uncertainty + LATENCY_DOUBT + surplus, ..lift }))
    }
}

impl FrameSource for Rc<RefCell<RobotScreen>> {
    fn feed(&self) -> Feed {
        Feed::Camera
    }

    fn look(&mut self, area: Rect, settle: Duration) -> Result<TimedPicture, Stop> {
        let robot_screen = &mut *self.borrow_mut();
        robot_screen.see(area, robot_screen.recent(), settle, Pick::Newest)
    }

    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        let robot_screen = &mut *self.borrow_mut();
        let fresh = robot_screen.see(area, robot_screen.watched, Duration::ZERO, Pick::Next)?;
        robot_screen.watched = fresh.exposed;
        Ok(fresh)
    }

    fn snapshot(&mut self) -> Option<Picture> {
        let robot_screen = self.borrow();
        robot_screen.last.as_ref().map(|frame| robot_screen.view.picture(&frame.image, robot_screen.mount.size.rect()))
    }

    fn recorded_frames(&mut self, after: Time, all: bool) -> Vec<RecordedFrame> {
        let RobotScreen { mount: DeviceMount { camera, .. }, view, .. } = &*self.borrow();
        let (frames, framing) =
            (camera.driver.borrow_mut().kept(after + camera.latency, all), Framing::Camera((*view).into()));
        frames
            .into_iter()
            .map(|(at, raw)| RecordedFrame { exposed: at - camera.latency, raw, framing: framing.clone() })
            .collect()
    }
}

impl PositionCheck for Rc<RefCell<RobotScreen>> {
    fn verify_position(&mut self) -> Result<(), Stop> {
        let robot_screen = &mut *self.borrow_mut();
        robot_screen.make_ready()?;
        robot_screen.mount.arm.borrow_mut().check()?;
        robot_screen.uncover(&robot_screen.view.plane.corners())?;
        robot_screen.validate_place(&robot_screen.fresh()?)?;
        robot_screen.inspect()
    }
}
