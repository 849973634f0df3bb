//! Serves a device that has no robot. Its `Connection` only takes pictures and makes gestures. This module scales
//! them to the map's size, waits for touches to settle, and keeps the last frames.

use std::time::Duration;

use image::RgbImage;

use super::Backend;
use super::connection::{Connection, Scale};
use super::frame_history::{FrameHistory, PolledFrame};
use super::rotated::turned;
use crate::base::{Clock, Interrupt, Problem, Rect, RigFault, Size, Stop, Time};
use crate::gui_map::{Object, Rotation};
use crate::rig::camera::recording::{Framing, RawFrame, RecordedFrame};
use crate::rig::config::{DeviceEntry, hard_keys};
use crate::rig::findings::Finding;
use crate::rig::geometry::rectify::{out_of_view, reaches_bezel};
use crate::rig::geometry::shape;
use crate::rig::lock::Lock;
use crate::rig::motion::gestures;
use crate::rig::screen::{Feed, FrameSource, Gesture, Lift, PositionCheck, TimedPicture, TouchInput};
use crate::vision::Picture;

/// Two equal pictures show that the screen is still only if an animation would have moved between them.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
const BETWEEN_WATCHED: Duration = Duration::from_millis(7);
/// A device that gave a picture this recently is still connected.
const ALIVE_FOR: Duration = Duration::from_secs(3);
/// A touch relies on the screen's shape in a picture that is at most this old.
const SHAPE_HOLDS_FOR: Duration = Duration::from_millis(500);
/// How often a device that restarts is tried while it is down.
const BETWEEN_RECONNECTS: Duration = Duration::from_millis(200);

/// The last gesture ended between these two moments.
#[derive(Clone, Copy)]
struct GestureEnd {
    earliest: Time,
    latest: Time,
}

pub struct PolledScreen {
    device: DeviceEntry,
    map_size: Size,
    connection: Box<dyn Connection>,
    /// How the device is reached. None while it is not connected.
    reached: Option<String>,
    clock: Clock,
    interrupt: Interrupt,
    frames: FrameHistory,
    touched: Option<GestureEnd>,
    watched: Time,
    expected_rotation: Rotation,
    /// The last rotation that was expected, other than upright. Pictures that arrive turned are taken to have it.
    last_turn: Rotation,
    /// How the newest picture was turned when it arrived. The kept frames all have the shape of the map.
    arrived_with: Rotation,
    _lock: Option<Lock>,
}

impl PolledScreen {
    /// Connects, and takes a first picture.
    pub fn open(
        device: &DeviceEntry,
        map_size: Size,
        connection: Box<dyn Connection>,
        clock: Clock,
        interrupt: Interrupt,
    ) -> Result<PolledScreen, Stop> {
        let lock = |address: String| Lock::take(&format!("the device {address}"), &address, &device.place);
        let mut screen = PolledScreen {
            _lock: connection.exclusive_address().map(lock).transpose().map_err(Stop::Rig)?,
            device: device.clone(),
            map_size,
            connection,
            reached: None,
            clock,
            interrupt,
            frames: FrameHistory::default(),
            touched: None,
            watched: Time::default(),
            expected_rotation: Rotation::Upright,
            last_turn: Rotation::Upright,
            arrived_with: Rotation::Upright,
        };
        screen.reconnect().map(|()| screen)
    }

    /// The size of the newest picture.
    pub fn device_size(&self) -> Size {
        self.frames.newest().map_or(self.map_size, |frame| Size::new(frame.image.width(), frame.image.height()))
    }

    /// After a fault, the connection is not used until it has been opened again.
    fn with<T>(&mut self, work: impl FnOnce(&mut dyn Connection) -> Result<T, Stop>) -> Result<T, Stop> {
        let lost = || Stop::rig(RigFault::Connection, Problem::new("the connection was lost"));
        let result = if self.reached.is_some() { work(&mut *self.connection) } else { Err(lost()) };
        result.map_err(|stop| match stop {
            Stop::Rig(problem) => {
                self.reached = None;
                Stop::Rig(self.device.problem(problem))
            }
            other => other,
        })
    }

    /// Asks for a frame, when `spacing` has passed since the last one was asked for.
    fn grab(&mut self, spacing: Duration) -> Result<PolledFrame, Stop> {
        let due = self.frames.newest().map_or(Time::default(), |frame| frame.asked + spacing);
        self.clock.wait(due - self.clock.now(), &self.interrupt)?;
        let asked = self.clock.now();
        let image = match self.device.restarts && self.reached.is_none() {
            true => self.connect().and_then(|()| self.with(|connection| connection.grab())),
            false => self.with(|connection| connection.grab()),
        };
        match image {
            Err(Stop::Rig(_)) if self.device.restarts => {
                let dark = RgbImage::new(self.map_size.width, self.map_size.height);
                self.clock.wait(BETWEEN_RECONNECTS, &self.interrupt)?;
                Ok(self.frames.push(asked, Duration::ZERO, dark))
            }
            image => {
                let image = self.in_shape_of_map(image?);
                Ok(self.frames.push(asked, self.clock.now() - asked, image))
            }
        }
    }

    fn connect(&mut self) -> Result<(), Stop> {
        tracing::debug!("connecting to device {}", self.device.name);
        self.reached = Some(String::new());
        self.reached = Some(self.with(|connection| connection.open())?);
        Ok(())
    }

    /// For a device that may be down while it restarts, this fails unless it is up again.
    fn require_connection(&mut self) -> Result<(), Stop> {
        if self.device.restarts && self.reached.is_none() { self.connect() } else { Ok(()) }
    }

    /// Android turns its screenshots with the application. Other devices draw the application turned, as a camera sees it.
    fn in_shape_of_map(&mut self, image: RgbImage) -> RgbImage {
        let has_shape = |size| shape::validate_picture(&image, size).is_ok();
        let is_turned =
            self.feed() == Feed::Direct && !has_shape(self.map_size) && has_shape(self.last_turn.size(self.map_size));
        self.arrived_with = if is_turned { self.last_turn } else { Rotation::Upright };
        turned(image, self.arrived_with)
    }

    /// Reconnecting does not turn a screen back, but a teardown may. So this ends only the test.
    fn validate_shape(&self, frame: &PolledFrame) -> Result<(), Stop> {
        shape::validate_picture(&frame.image, self.map_size).map_err(|problem| Stop::Test(self.device.problem(problem)))
    }

    fn timed_picture(&self, frame: &PolledFrame, area: Rect) -> Result<TimedPicture, Stop> {
        self.validate_shape(frame)?;
        let picture = match reaches_bezel(area, self.map_size) {
            true => self.connection.with_bezel(area).unwrap_or_else(|| Err(out_of_view(area))).map_err(Stop::Test)?,
            false => Picture::part_of(&frame.image, self.map_size.rect(), area.grown(1.0)),
        };
        Ok(TimedPicture { picture, exposed: frame.asked })
    }

    /// Keys with fixed places are pressed without a look, and the last touch may have turned the screen.
    fn validate_shape_before_touch(&mut self) -> Result<(), Stop> {
        let last_touch = self.touched.map(|end| end.latest).unwrap_or_default();
        let oldest = last_touch.max(self.clock.now() - SHAPE_HOLDS_FOR);
        let recent = self.frames.newest().filter(|frame| frame.asked >= oldest && !self.last_turn.is_turned());
        let frame = recent.cloned().map_or_else(|| self.grab(Duration::ZERO), Ok)?;
        if self.arrived_with.is_turned() && !self.expected_rotation.is_turned() {
            let problem = Problem::new("its screen is still turned, and this screen of the map is upright");
            return Err(Stop::Test(self.device.problem(problem.help("give the screen a `shows` text to wait for"))));
        }
        self.validate_shape(&frame)
    }
}

impl Backend for PolledScreen {
    fn check(&mut self) -> Result<(), Stop> {
        let has_answered = self.frames.newest().is_some_and(|frame| self.clock.now() - frame.asked < ALIVE_FOR);
        if has_answered && self.reached.is_some() { Ok(()) } else { self.grab(Duration::ZERO).map(drop) }
    }

    fn reconnect(&mut self) -> Result<(), Stop> {
        self.reached = None;
        // A device that restarts may be switched off now. Each look tries to reach it.
        if !self.device.restarts {
            self.connect()?;
        }
        self.grab(Duration::ZERO).map(drop)
    }

    fn finish_recovery(&mut self) -> Result<Vec<String>, Stop> {
        Ok(vec![format!("reconnected device {}", self.device.name)])
    }

    fn examine(&mut self) -> Result<Vec<Finding>, Stop> {
        self.require_connection()?;
        (0..2).try_for_each(|_| self.grab(Duration::ZERO).map(drop))?;
        let frame = self.grab(Duration::ZERO)?;
        self.validate_shape(&frame)?;
        let (Size { width, height }, took) = (self.device_size(), self.frames.slowest());
        let (name, reached) = (&self.device.name, self.reached.as_deref().unwrap_or_default());
        let mut findings = vec![Finding::Fine(format!(
            "device {name}: {reached}; a picture has {width}x{height} pixels and takes {} ms",
            took.as_millis()
        ))];
        let mut warn = |what: &str, help: &str| {
            findings.push(Finding::Warning(self.device.problem(Problem::new(what).help(help))))
        };
        if frame.image.pixels().all(|pixel| *pixel == frame.image[(0, 0)]) {
            warn("its screen is blank", "wake it; an app that forbids screenshots can be tested only by camera");
        }
        if took > Duration::from_secs(1) {
            warn("its pictures are so slow that a short message may be missed", "use a cable, or a lower resolution");
        }
        Ok(findings)
    }
}

impl TouchInput for PolledScreen {
    fn introduce(&mut self, object: &Object) {
        self.connection.introduce(object);
    }

    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        let points = gesture.points();
        if !self.device.has_touchscreen && !points.is_empty() {
            return Err(Stop::Test(hard_keys::no_touchscreen(&self.device.name)));
        }
        self.require_connection()?;
        points.iter().try_for_each(|&point| gestures::validate(point, self.map_size)).map_err(Stop::Test)?;
        // A camera's picture is cut to the map's shape, and a hard key works on any shape.
        if self.feed() == Feed::Direct && !points.is_empty() {
            self.validate_shape_before_touch()?;
        }
        let back = self.arrived_with.reversed();
        let scale = Scale { map: back.size(self.map_size), device: back.size(self.device_size()) };
        let gesture = gesture.with_points(|point| back.point(point, self.map_size));
        let earliest = self.with(|connection| connection.make(&gesture, scale))?;
        self.touched = Some(GestureEnd { earliest, latest: self.clock.now() });
        Ok(())
    }

    fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        // A frame shows some moment between its request and its arrival, and the next may be slower than the last.
        Ok(self.touched.map(|GestureEnd { earliest, latest }| {
            let half = (latest - earliest) / 2;
            Lift { at: earliest + half, uncertainty: half + self.frames.slowest() * 2 }
        }))
    }

    fn note_action(&mut self, end: Lift) {
        self.touched = Some(GestureEnd { earliest: end.at - end.uncertainty, latest: end.at + end.uncertainty });
    }
}

impl FrameSource for PolledScreen {
    fn feed(&self) -> Feed {
        self.connection.feed()
    }

    fn expect_rotation(&mut self, rotation: Rotation) {
        self.expected_rotation = rotation;
        if rotation.is_turned() {
            self.last_turn = rotation;
        }
    }

    fn look(&mut self, area: Rect, settle: Duration) -> Result<TimedPicture, Stop> {
        let settled = self.touched.map_or(Time::default(), |end| end.latest + settle);
        self.clock.wait(settled - self.clock.now(), &self.interrupt)?;
        let frame = self.grab(BETWEEN_LOOKS)?;
        self.timed_picture(&frame, area)
    }

    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        let kept = self.touched.and_then(|end| self.frames.first_after(end.latest.max(self.watched)).cloned());
        // The kept frames show only the screen.
        let kept = kept.filter(|_| !reaches_bezel(area, self.map_size));
        let frame = kept.map_or_else(|| self.grab(BETWEEN_WATCHED), Ok)?;
        self.watched = frame.asked;
        self.timed_picture(&frame, area)
    }

    fn snapshot(&mut self) -> Option<Picture> {
        self.frames.newest().map(|frame| Picture { image: (*frame.image).clone(), area: self.map_size.rect() })
    }

    fn recorded_frames(&mut self, after: Time, all: bool) -> Vec<RecordedFrame> {
        // A video may take a fifth of the connection's time. If it meets a fault, the next look reports that.
        let spacing = (self.frames.slowest() * 5).max(Duration::from_millis(100));
        if all && self.frames.newest().is_some_and(|frame| frame.asked + spacing < self.clock.now()) {
            _ = self.grab(Duration::ZERO);
        }
        let recorded = |frame: &PolledFrame| RecordedFrame {
            exposed: frame.asked,
            raw: RawFrame::Pixels(frame.image.clone()),
            framing: Framing::Whole(self.map_size),
        };
        self.frames.changes_after(after).map(recorded).collect()
    }
}

impl PositionCheck for PolledScreen {
    fn verify_position(&mut self) -> Result<(), Stop> {
        self.require_connection()?;
        self.check()
    }
}
