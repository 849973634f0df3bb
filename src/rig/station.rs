//! A device under the robot and a camera: gestures become strokes, and frames become pictures that can be trusted.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use super::arm::Arm;
use super::camera::{Eye, Frame, Pick};
use super::file::{Calibration, Taught};
use super::footage::{Framing, Take};
use super::gate::Berth;
use super::glass::Glass;
use super::landmarks::{self, STILL_MM, Whereabouts};
use super::lens::Lens;
use super::portrait::{Finger, Portrait};
use super::rectify::View;
use super::space::BedMm;
use super::{Feed, Fresh, Gesture, Lift, Screen, strokes};
use crate::base::{Place, Problem, Rect, Size, Stop, Time};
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

/// A device and what serves it, whether or not it has been calibrated.
#[derive(Clone)]
pub struct Post {
    pub name: String,
    pub place: Place,
    pub size: Size,
    pub taught: Taught,
    pub arm: Rc<RefCell<Arm>>,
    /// Its place among the gate's berths.
    pub berth: usize,
    pub eye: Eye,
}

impl Post {
    pub fn problem(&self, what: impl std::fmt::Display, help: &str) -> Problem {
        Problem::new(format!("device {}: {what}", self.name)).at(self.place.clone()).help(help)
    }

    /// The calibration in the rig file, if it still holds, with its lens.
    pub fn calibration(&self) -> Result<(&Calibration, Lens), Problem> {
        let again = |what: &str| self.problem(what, "run `tapsheet calibrate`");
        let known = self.taught.calibration.as_ref().ok_or_else(|| again("it has not been calibrated"))?;
        if !known.is_for(self.taught.corners) {
            return Err(again("its robot_corners have changed since it was calibrated"));
        }
        let lens =
            Lens::through(Glass::new(&self.taught).corners(), known.camera_corners, known.frame, known.distortion);
        let whole = known.shadow.0.len() >= 3 && known.shadow.0.iter().all(|point| point.length().is_finite());
        Ok((known, lens.filter(|_| whole).ok_or_else(|| again("its calibration is damaged"))?))
    }
}

pub struct Station {
    pub post: Post,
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

impl Station {
    pub fn new(mut post: Post) -> Result<Station, Problem> {
        let (calibration, lens) = post.calibration().map(|(calibration, lens)| (calibration.clone(), lens))?;
        // Too short a latency would pass off an old frame as new; too long a one only costs time.
        post.eye.latency = post.eye.latency.max(Duration::from_millis(calibration.latency_ms.into()));
        let view = View { lens, glass: Glass::new(&post.taught), size: post.size };
        let (looked, watched, touched) = Default::default();
        Ok(Station {
            post,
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
        Stop::Rig(self.post.problem(what, help))
    }

    fn frame_after(&self, exposed: Time, pick: Pick) -> Result<Frame, Stop> {
        let frame = self.post.eye.frame_after(exposed, pick)?;
        let (Size { width, height }, (wide, high)) = (self.calibration.frame, frame.image.dimensions());
        if (wide, high) != (width, height) {
            let what =
                format!("its camera gives {wide}x{high} pixels, but gave {width}x{height} when it was calibrated");
            return Err(self.fault(what, "set the camera back, or run `tapsheet calibrate`"));
        }
        Ok(frame)
    }

    fn fresh(&self) -> Result<Frame, Stop> {
        self.frame_after(self.post.eye.clock.now(), Pick::Newest)
    }

    /// Steps aside by the quickest way that uncovers an area, and waits for the arm to stand.
    fn uncover(&self, area: &[BedMm]) -> Result<(), Stop> {
        let (arm, shadow) = (&mut *self.post.arm.borrow_mut(), &self.calibration.shadow);
        let near = |at: BedMm| self.view.glass.is_within(at, NEAR_MM);
        let from = arm.at()?;
        if from == arm.gate.park || near(from.at) && !shadow.covers(from.at, area) {
            return arm.rest();
        }
        let places = shadow.ways_out(from.at, area).filter(|&at| near(at) && near(from.at) && arm.gate.spans(at));
        let places = places.map(|at| arm.above(at)).chain([arm.gate.park]);
        arm.go(places.min_by_key(|&to| arm.time_to(from, to)).unwrap_or(from))
    }

    fn whereabouts(&self, frame: &Frame, slack_mm: f64) -> Result<Whereabouts, Stop> {
        let (tip, View { lens, glass, .. }) = (self.post.arm.borrow().at()?, &self.view);
        let mut in_sight = self.calibration.landmarks.clone();
        in_sight.retain(|mark| !self.calibration.shadow.covers(tip.at, &[mark.on(glass).0]));
        Ok(landmarks::whereabouts(&in_sight, lens, glass, &frame.image, slack_mm))
    }

    fn lost(&self) -> Stop {
        let what = "the camera does not see it where it was calibrated";
        self.fault(
            what,
            "put it back and light the bench; if it has a new place, teach its corners and calibrate again",
        )
    }

    /// Pushes add up, and are followed only so far.
    fn vet_reach(&self, glass: &Glass, frame: &Frame) -> Result<(), Stop> {
        let mm = glass.distance(&Glass::new(&self.post.taught));
        let why = if mm > FOLLOWED_MM {
            format!("the robot follows it no further than {FOLLOWED_MM} mm")
        } else if glass.corners().iter().any(|&corner| self.view.lens.grey(&frame.image, corner).is_none()) {
            "a corner of its screen is out of the camera's picture".into()
        } else {
            return Ok(());
        };
        Err(self.fault(format!("it lies {mm:.1} mm from its taught place, and {why}"), "put it back, and clamp it"))
    }

    fn vet_place(&self, frame: &Frame) -> Result<(), Stop> {
        match self.whereabouts(frame, STILL_MM)? {
            Whereabouts::InPlace => Ok(()),
            Whereabouts::Lost => Err(self.lost()),
            Whereabouts::Moved(by) => {
                let mm = self.view.glass.displaced(&by).distance(&self.view.glass);
                Err(self.fault(format!("it has moved by {mm:.1} mm"), "clamp the device and the camera"))
            }
        }
    }

    fn glimpse(&self, portrait: &Portrait) -> Result<Finger, Stop> {
        self.uncover(&portrait.window())?;
        let without = self.fresh()?;
        self.post.arm.borrow_mut().go(portrait.pose)?;
        Ok(portrait.find(&self.view.lens, &without.image, &self.fresh()?.image))
    }

    /// How far from its place the camera sees the finger; None if that is too little to tell.
    fn finger_shift(&self) -> Result<Option<BedMm>, Stop> {
        let Some(portrait) = &self.calibration.finger else { return Ok(None) };
        // The pose lies on the screen as it was taught, where the screen may no longer be.
        let pose = self.post.arm.borrow().above(portrait.pose.at);
        let portrait = Portrait { pose, ..portrait.clone() };
        // A screen that changes between the two frames can mislead, but hardly twice in the same way.
        let (mut earlier, mut absences) = (Vec::<BedMm>::new(), 0);
        for _ in 0..3 {
            match self.glimpse(&portrait)? {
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
    fn seek(&mut self, mut berth: Berth) -> Result<Option<Berth>, Stop> {
        // A second look, from where the first has put the device, takes out the error of a large turn.
        for _ in 0..2 {
            self.view.glass = berth.glass;
            let frame = self.fresh()?;
            match self.whereabouts(&frame, STILL_MM / 2.0)? {
                Whereabouts::InPlace => break,
                Whereabouts::Moved(by) => berth.displace(&by),
                Whereabouts::Lost => return Ok(None),
            }
            self.vet_reach(&berth.glass, &frame)?;
        }
        Ok(Some(berth))
    }

    /// With the robot just homed: finds out where the camera and the device are now. Says what has changed.
    pub fn survey(&mut self) -> Result<Vec<String>, Stop> {
        (self.used, self.inspected) = (true, None);
        let (before, taught, mut news) = (self.view, Glass::new(&self.post.taught), Vec::new());
        self.view.lens = self.calibrated_lens;
        // The robot is right, having homed, so a finger that seems out of place means a camera that is.
        if let Some(by) = self.finger_shift()? {
            self.view.lens = self.calibrated_lens.shifted(by);
        }
        let bumped = (before.lens.to_bed(self.view.lens.to_camera(taught.centre)) - taught.centre).length();
        if bumped > DRIFT_MM {
            news.push(format!("the camera of device {} has moved by {bumped:.1} mm", self.post.name));
        }
        self.post.arm.borrow_mut().park()?;
        let last = self.post.arm.borrow().gate.berths[self.post.berth].clone();
        // Someone may have put it back, from further off than is searched.
        let found = self.seek(last)?.map_or_else(|| self.seek(Berth::new(&self.post.taught)), |berth| Ok(Some(berth)));
        let berth = found?.ok_or_else(|| self.lost())?;
        self.view.glass = berth.glass;
        self.post.arm.borrow_mut().gate.berths[self.post.berth] = berth;
        let nudged = self.view.glass.distance(&before.glass);
        if nudged > STILL_MM {
            news.push(format!("device {} has moved by {nudged:.1} mm", self.post.name));
        }
        self.inspected = Some(self.post.eye.clock.now());
        Ok(news)
    }

    pub fn is_in_use(&self) -> bool {
        self.used
    }

    fn make_ready(&mut self) -> Result<(), Stop> {
        if self.inspected.is_some() { Ok(()) } else { self.survey().map(drop) }
    }

    fn inspect(&mut self) -> Result<(), Stop> {
        if let Some(by) = self.finger_shift()? {
            let what = format!("the finger is {:.1} mm from where the robot believes it to be", by.length());
            return Err(self.fault(what, "tighten the belts, lower the acceleration, and clamp the camera"));
        }
        self.inspected = Some(self.post.eye.clock.now());
        Ok(())
    }

    pub fn inspect_if_due(&mut self) -> Result<(), Stop> {
        if self.inspected.is_some_and(|then| then + INSPECTION < self.post.eye.clock.now()) {
            self.inspect()
        } else {
            Ok(())
        }
    }

    /// The newest frame of a camera that has since frozen is older than this.
    fn recent(&self) -> Time {
        self.looked.max(self.post.eye.clock.now() - self.post.eye.latency - Duration::from_millis(250))
    }

    /// A key with a fixed place is pressed without a look, and would be missed on a device that has been pushed.
    fn prepare_touch(&mut self) -> Result<(), Stop> {
        self.make_ready()?;
        if self.looked.max(self.touched).max(self.inspected.unwrap_or_default()) + UNWATCHED < self.post.eye.clock.now()
        {
            self.uncover(&[])?;
            let standing = self.post.arm.borrow().in_place_since;
            self.vet_place(&self.frame_after(self.recent().max(standing), Pick::Newest)?)?;
        }
        self.touched = self.post.eye.clock.now();
        Ok(())
    }

    fn see(&mut self, area: Rect, after: Time, settle: Duration, pick: Pick) -> Result<Fresh, Stop> {
        self.make_ready()?;
        self.uncover(&self.view.glass.area_on_bed(area.clipped(self.post.size.rect()), self.post.size))?;
        let clear = {
            let arm = self.post.arm.borrow();
            arm.in_place_since.max(arm.untouched_since + settle)
        };
        let frame = self.frame_after(after.max(clear), pick)?;
        self.last = Some(frame.clone());
        self.vet_place(&frame)?;
        self.looked = self.looked.max(frame.exposed);
        Ok(Fresh { picture: self.view.picture(&frame.image, area), exposed: frame.exposed })
    }
}

impl Screen for Rc<RefCell<Station>> {
    fn feed(&self) -> Feed {
        Feed::Camera
    }

    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        self.borrow_mut().prepare_touch()?;
        let post = &self.borrow().post;
        let arm = &mut *post.arm.borrow_mut();
        let press = strokes::press(gesture, &arm.gate.berths[post.berth], post.size, &arm.traits.pace);
        arm.press(press.map_err(Stop::Test)?, post.taught.press_mm)
    }

    fn look(&mut self, area: Rect, settle: Duration) -> Result<Fresh, Stop> {
        let station = &mut *self.borrow_mut();
        station.see(area, station.recent(), settle, Pick::Newest)
    }

    fn watch(&mut self, area: Rect) -> Result<Fresh, Stop> {
        let station = &mut *self.borrow_mut();
        let fresh = station.see(area, station.watched, Duration::ZERO, Pick::Next)?;
        station.watched = fresh.exposed;
        Ok(fresh)
    }

    fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        let Station { post, calibration, .. } = &*self.borrow();
        let surplus = post.eye.latency - Duration::from_millis(calibration.latency_ms.into());
        let lift = post.arm.borrow_mut().last_lift()?;
        Ok(lift.map(|lift| Lift { uncertainty: lift.uncertainty + LATENCY_DOUBT + surplus, ..lift }))
    }

    fn snapshot(&mut self) -> Option<Picture> {
        let station = self.borrow();
        station.last.as_ref().map(|frame| station.view.picture(&frame.image, station.post.size.rect()))
    }

    fn footage(&mut self, after: Time, all: bool) -> Vec<Take> {
        let Station { post: Post { eye, .. }, view, .. } = &*self.borrow();
        let (frames, framing) =
            (eye.camera.borrow_mut().kept(after + eye.latency, all), Framing::Camera((*view).into()));
        frames.into_iter().map(|(at, raw)| Take { exposed: at - eye.latency, raw, framing: framing.clone() }).collect()
    }

    fn vouch(&mut self) -> Result<(), Stop> {
        let station = &mut *self.borrow_mut();
        station.make_ready()?;
        station.post.arm.borrow_mut().check()?;
        station.uncover(&station.view.glass.corners())?;
        station.vet_place(&station.fresh()?)?;
        station.inspect()
    }
}
