//! Serves a device that a robot presses and a camera watches. It gives only frames in which the arm is out of the way
//! and the device is in its place.

mod tracked;

use std::time::Duration;

use super::Backend;
use crate::base::{Problem, Rect, Stop, Time};
use crate::rig::calibration::quality::{self, Stream};
use crate::rig::calibration::steady;
use crate::rig::camera::recording::{Framing, RecordedFrame};
use crate::rig::camera::{Frame, Pick};
use crate::rig::findings::Finding;
use crate::rig::geometry::rectify::{View, reaches_bezel};
use crate::rig::motion::gestures;
use crate::rig::mount::DeviceMount;
use crate::rig::screen::{Feed, FrameSource, Gesture, Lift, PositionCheck, TimedPicture, TouchInput};
use crate::vision::Picture;
use tracked::TrackedDevice;

/// After a pause this long, someone may have handled the device.
const UNWATCHED: Duration = Duration::from_secs(2);
/// How far a measured latency may be off.
const LATENCY_DOUBT: Duration = Duration::from_millis(20);
/// Phones take a touch of 0.4 s for a long press.
const LONGEST_TAP: Duration = Duration::from_millis(300);

pub struct RobotScreen {
    device: TrackedDevice,
    last: Option<Frame>,
    /// The exposure of the newest frame that `look` or `watch` has returned.
    looked: Time,
    /// The exposure of the last frame that `watch` has returned.
    watched: Time,
    touched: Time,
    /// The end of an action that came after the last touch.
    action: Option<Lift>,
}

impl RobotScreen {
    pub fn new(mount: DeviceMount) -> Result<RobotScreen, Problem> {
        let (looked, watched, touched) = Default::default();
        Ok(RobotScreen { device: TrackedDevice::new(mount)?, last: None, looked, watched, touched, action: None })
    }

    /// Frames that were exposed before this moment are too old: the camera may have frozen since.
    fn recent(&self) -> Time {
        let camera = &self.device.mount.camera;
        self.looked.max(camera.clock.now() - camera.latency - Duration::from_millis(250))
    }

    /// A key with a fixed place is pressed without a look, and would be missed on a device that has been pushed.
    fn prepare_touch(&mut self) -> Result<(), Stop> {
        self.device.locate_if_needed()?;
        let device = &self.device;
        let pause_began = device.mount.camera.clock.now() - UNWATCHED;
        if self.looked.max(self.touched) < pause_began && device.was_inspected_before(pause_began) {
            device.uncover(&[])?;
            let standing = device.mount.arm.borrow().in_place_since;
            device.validate_place(&device.frame_after(self.recent().max(standing), Pick::Newest)?)?;
        }
        self.touched = device.mount.camera.clock.now();
        Ok(())
    }

    fn see(&mut self, area: Rect, after: Time, settle: Duration, pick: Pick) -> Result<TimedPicture, Stop> {
        self.device.locate_if_needed()?;
        let (device, View { plane, size, .. }) = (&self.device, self.device.view);
        let wanted = if reaches_bezel(area, size) { area } else { area.clipped(size.rect()) };
        device.uncover(&plane.area_on_bed(wanted, size))?;
        let clear = {
            let arm = device.mount.arm.borrow();
            arm.in_place_since.max(arm.untouched_since + settle)
        };
        let frame = device.frame_after(after.max(clear), pick)?;
        self.last = Some(frame.clone());
        device.validate_place(&frame)?;
        self.looked = self.looked.max(frame.exposed);
        let picture = device.view.picture_with_bezel(&frame.image, area).map_err(Stop::Test)?;
        Ok(TimedPicture { picture, exposed: frame.exposed })
    }
}

impl Backend for RobotScreen {
    fn check(&mut self) -> Result<(), Stop> {
        self.device.inspect_if_due()
    }

    fn reconnect(&mut self) -> Result<(), Stop> {
        let camera = &self.device.mount.camera;
        if self.device.is_in_use { camera.fresh().map(drop).inspect_err(|_| camera.reconnect()) } else { Ok(()) }
    }

    fn finish_recovery(&mut self) -> Result<Vec<String>, Stop> {
        if !self.device.is_in_use {
            return Ok(Vec::new());
        }
        let changes = self.device.locate_screen()?;
        Ok([format!("found device {} again", self.device.mount.name)].into_iter().chain(changes).collect())
    }

    fn examine(&mut self) -> Result<Vec<Finding>, Stop> {
        let help = "runs allow for that; to keep it there, teach robot_corners again and calibrate";
        let moved = |change| Finding::Warning(Problem::new(format!("{change} since it was calibrated")).help(help));
        let mut findings: Vec<_> = self.device.locate_screen()?.into_iter().map(moved).collect();
        let TrackedDevice { mount, view, calibration, .. } = &self.device;
        if findings.is_empty() {
            findings.push(Finding::Fine(format!("device {}: it is where it was calibrated", mount.name)));
        }
        let park = mount.arm.borrow().limits.park.at;
        if view.plane.holds(park) {
            let help = "give a `park` position beside the screen, from which the arm hides none of it";
            findings.push(Finding::Fault(mount.problem("the robot parks above its screen", help)));
        }
        let tap = mount.arm.borrow().info.axis_limits.rising(mount.taught.press_mm) * 2;
        if tap > LONGEST_TAP {
            let what = format!("a tap lasts {} ms, which it may take for a long press", tap.as_millis());
            let help = "lower press_mm, or raise the speed and the acceleration of Z";
            findings.push(Finding::Warning(mount.problem(what, help)));
        }
        let (stream, picture) = (Stream::measure(&mount.camera)?, steady(&mount.camera, 8)?);
        findings.extend(quality::judge(mount, view, &stream, &picture, &calibration.landmarks));
        Ok(findings)
    }

    fn view(&self) -> Option<View> {
        Some(self.device.view)
    }
}

impl TouchInput for RobotScreen {
    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        self.device.mount.validate_gesture(gesture).map_err(Stop::Test)?;
        self.prepare_touch()?;
        self.action = None;
        let mount = &self.device.mount;
        let arm = &mut *mount.arm.borrow_mut();
        let press = gestures::press(gesture, &arm.limits.zones[mount.zone], mount.size, &arm.info.axis_limits);
        arm.press(press.map_err(Stop::Test)?, mount.taught.press_mm)
    }

    fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        let TrackedDevice { mount, calibration, .. } = &self.device;
        let surplus = mount.camera.latency - Duration::from_millis(calibration.latency_ms.into());
        let lift = self.action.or(mount.arm.borrow_mut().last_lift()?);
        Ok(lift.map(|lift| Lift { uncertainty: lift.uncertainty + LATENCY_DOUBT + surplus, ..lift }))
    }

    fn note_action(&mut self, end: Lift) {
        self.action = Some(end);
    }
}

impl FrameSource for RobotScreen {
    fn feed(&self) -> Feed {
        Feed::Camera
    }

    fn look(&mut self, area: Rect, settle: Duration) -> Result<TimedPicture, Stop> {
        let settled = self.action.map_or(Time::default(), |end| end.at + end.uncertainty + settle);
        self.see(area, self.recent().max(settled), settle, Pick::Newest)
    }

    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        let seen = self.see(area, self.watched, Duration::ZERO, Pick::Next)?;
        self.watched = seen.exposed;
        Ok(seen)
    }

    fn snapshot(&mut self) -> Option<Picture> {
        let view = &self.device.view;
        self.last.as_ref().map(|frame| view.picture(&frame.image, view.size.rect()))
    }

    fn recorded_frames(&mut self, after: Time, all: bool) -> Vec<RecordedFrame> {
        let (camera, framing) = (&self.device.mount.camera, Framing::Camera(self.device.view.into()));
        let frames = camera.driver.borrow_mut().kept(after + camera.latency, all).into_iter();
        frames.map(|(at, raw)| RecordedFrame { exposed: at - camera.latency, raw, framing: framing.clone() }).collect()
    }
}

impl PositionCheck for RobotScreen {
    fn verify_position(&mut self) -> Result<(), Stop> {
        let device = &mut self.device;
        device.locate_if_needed()?;
        device.mount.arm.borrow_mut().check()?;
        device.uncover(&device.view.plane.corners())?;
        device.validate_place(&device.fresh()?)?;
        device.inspect()
    }
}
