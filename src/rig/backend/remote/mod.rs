//! Devices that no robot presses: they are reached by VNC or adb, or a person presses them.
//!
//! Each kind only takes a picture and makes a gesture. [`Remote`] makes a [`Screen`] of that: it scales to the map's
//! size, lets touches settle, and keeps the last frames.

mod adb;
pub mod connection;
pub mod manual;
pub mod vnc;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;

use crate::base::{Clock, Interrupt, Place, Problem, Rect, Size, Stop, Time};
use crate::gui_map::Object;
use crate::rig::camera::recording::{Framing, RawFrame, RecordedFrame};
use crate::rig::config::{Address, DeviceEntry};
use crate::rig::findings::Finding;
use crate::rig::hardware::Hardware;
use crate::rig::lock::Lock;
use crate::rig::motion::gestures;
use crate::rig::screen::{Feed, FrameSource, Gesture, Lift, PositionCheck, TimedPicture, TouchInput};
use crate::vision::Picture;
use connection::{Connection, Scale};

/// Two looks that agree mean a still picture only if an animation would have moved between them.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
const BETWEEN_WATCHED: Duration = Duration::from_millis(7);
const KEPT_FRAMES: usize = 200;
const KEPT_BYTES: usize = 64 << 20;

pub struct Remote {
    pub name: String,
    place: Place,
    size: Size,
    connection: Box<dyn Connection>,
    /// How it is reached. None while it is not.
    reached: Option<String>,
    clock: Clock,
    interrupt: Interrupt,
    /// Each with the moment at which it was asked for, and how long it took to come.
    frames: VecDeque<(Time, Duration, Arc<RgbImage>)>,
    /// The last gesture ended between these two moments.
    touched: Option<(Time, Time)>,
    watched: Time,
    _lock: Option<Lock>,
}

impl Remote {
    /// It is not connected yet.
    pub fn new(
        device: &DeviceEntry,
        address: &Address,
        size: Size,
        hardware: &mut Hardware,
    ) -> Result<Remote, Problem> {
        let (clock, interrupt) = (hardware.clock.clone(), hardware.interrupt.clone());
        let lock = |address: String| Lock::take(&format!("the device {address}"), &address, &device.place).map(Some);
        let (connection, lock): (Box<dyn Connection>, _) = match address {
            Address::Vnc(server) => (Box::new(vnc::Vnc::new(server, clock, interrupt)), lock(server.to_string())?),
            Address::Adb(serial) => {
                (Box::new(adb::Adb::new(serial, clock, interrupt)), lock(format!("adb://{serial}"))?)
            }
            Address::Manual(seen) => (Box::new(manual::Manual::new(device, seen, size, hardware)?), None),
        };
        Ok(Remote {
            name: device.name.clone(),
            place: device.place.clone(),
            size,
            connection,
            reached: None,
            clock: hardware.clock.clone(),
            interrupt: hardware.interrupt.clone(),
            frames: VecDeque::new(),
            touched: None,
            watched: Time::default(),
            _lock: lock,
        })
    }

    fn problem(&self, problem: Problem) -> Problem {
        Problem { message: format!("device {}: {}", self.name, problem.message), ..problem }.at(self.place.clone())
    }

    /// After a fault, nothing more is asked of the connection until it has been opened again.
    fn with<T>(&mut self, work: impl FnOnce(&mut dyn Connection) -> Result<T, Stop>) -> Result<T, Stop> {
        let lost = || Stop::Rig(Problem::new("the connection was lost"));
        let result = if self.reached.is_some() { work(&mut *self.connection) } else { Err(lost()) };
        result.map_err(|stop| match stop {
            Stop::Rig(problem) => {
                self.reached = None;
                Stop::Rig(self.problem(problem))
            }
            other => other,
        })
    }

    pub fn connect(&mut self) -> Result<(), Stop> {
        self.reached = Some(String::new());
        self.reached = Some(self.with(|connection| connection.open())?);
        self.grab(Duration::ZERO).map(drop)
    }

    /// Between tests: a fault unless it still answers.
    pub fn check(&mut self) -> Result<(), Stop> {
        let answered = self.frames.back().is_some_and(|(at, ..)| self.clock.now() - *at < Duration::from_secs(3));
        if answered && self.reached.is_some() { Ok(()) } else { self.grab(Duration::ZERO).map(drop) }
    }

    /// Asks for a frame, once this long has passed since the last was asked for.
    fn grab(&mut self, spacing: Duration) -> Result<(Time, Arc<RgbImage>), Stop> {
        let due = self.frames.back().map_or(Time::default(), |(at, ..)| *at + spacing);
        self.clock.wait(due - self.clock.now(), &self.interrupt)?;
        let asked = self.clock.now();
        let image = self.with(|connection| connection.grab())?;
        let same = self.frames.back().map(|(.., last)| last.clone()).filter(|last| **last == image);
        let image = same.unwrap_or_else(|| image.into());
        // Of a picture that stands, the first frame and the last say all.
        if self.frames.iter().rev().take(2).filter(|(.., kept)| Arc::ptr_eq(kept, &image)).count() == 2 {
            self.frames.pop_back();
        }
        let room = (KEPT_BYTES / image.len().max(1)).clamp(2, KEPT_FRAMES);
        self.frames.drain(..(self.frames.len() + 1).saturating_sub(room));
        self.frames.push_back((asked, self.clock.now() - asked, image.clone()));
        Ok((asked, image))
    }

    fn fresh(&self, (exposed, image): (Time, Arc<RgbImage>), area: Rect) -> TimedPicture {
        TimedPicture { picture: Picture::part_of(&image, self.size.rect(), area.grown(1.0)), exposed }
    }

    fn scale(&self) -> Scale {
        let device = self.frames.back().map_or(self.size, |(.., image)| Size::new(image.width(), image.height()));
        Scale { map: self.size, device }
    }

    /// The longest that one of the last frames took to come.
    fn slowest(&self) -> Duration {
        self.frames.iter().rev().take(8).map(|(_, took, _)| *took).max().unwrap_or_default()
    }

    /// For `doctor`. It presses nothing.
    pub fn examine(&mut self) -> Vec<Finding> {
        if let Err(Stop::Rig(problem)) = (0..3).try_for_each(|_| self.grab(Duration::ZERO).map(drop)) {
            return vec![Finding::Fault(problem)];
        }
        let (Scale { map, device }, took) = (self.scale(), self.slowest());
        let (name, reached) = (&self.name, self.reached.as_deref().unwrap_or_default());
        let mut findings = vec![Finding::Fine(format!(
            "device {name}: {reached}; a picture has {}x{} pixels and takes {} ms",
            device.width,
            device.height,
            took.as_millis()
        ))];
        let mut warn =
            |what: String, help: &str| findings.push(Finding::Warning(self.problem(Problem::new(what).help(help))));
        let shape = |size: Size| f64::from(size.width) / f64::from(size.height);
        if (shape(device) / shape(map)).ln().abs() > 0.05 {
            let what = format!("its screen has another shape than its map's {} by {}", map.width, map.height);
            warn(what, "the map is stretched to fit; turn the device, or correct the map's `size`");
        }
        if self.frames.back().is_some_and(|(.., image)| image.pixels().all(|pixel| *pixel == image[(0, 0)])) {
            warn("its screen is blank".into(), "wake it; an app that forbids screenshots can be tested only by camera");
        }
        if took > Duration::from_secs(1) {
            warn(
                "its pictures are so slow that a short message may be missed".into(),
                "use a cable, or a lower resolution",
            );
        }
        findings
    }
}

impl TouchInput for Rc<RefCell<Remote>> {
    fn introduce(&mut self, object: &Object) {
        self.borrow_mut().connection.introduce(object);
    }

    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        let remote = &mut *self.borrow_mut();
        let scale = remote.scale();
        gesture.points().into_iter().try_for_each(|point| gestures::validate(point, scale.map)).map_err(Stop::Test)?;
        let earliest = remote.with(|connection| connection.make(gesture, scale))?;
        remote.touched = Some((earliest, remote.clock.now()));
        Ok(())
    }

    fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        let remote = self.borrow();
        // A frame shows some moment between its request and its arrival, and the next may be slower than the last.
        Ok(remote.touched.map(|(earliest, latest)| {
            let half = (latest - earliest) / 2;
            Lift { at: earliest + half, uncertainty: half + remote.slowest() * 2 }
        }))
    }
}

impl FrameSource for Rc<RefCell<Remote>> {
    fn feed(&self) -> Feed {
        self.borrow().connection.feed()
    }

    fn look(&mut self, area: Rect, settle: Duration) -> Result<TimedPicture, Stop> {
        let remote = &mut *self.borrow_mut();
        let settled = remote.touched.map_or(Time::default(), |(_, latest)| latest + settle);
        remote.clock.wait(settled - remote.clock.now(), &remote.interrupt)?;
        remote.grab(BETWEEN_LOOKS).map(|frame| remote.fresh(frame, area))
    }

    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        let remote = &mut *self.borrow_mut();
        let since = remote.touched.map(|(_, latest)| latest.max(remote.watched));
        let kept = remote.frames.iter().find(|(at, ..)| since.is_some_and(|since| *at > since));
        let frame = match kept {
            Some((at, _, image)) => (*at, image.clone()),
            None => remote.grab(BETWEEN_WATCHED)?,
        };
        remote.watched = frame.0;
        Ok(remote.fresh(frame, area))
    }

    fn snapshot(&mut self) -> Option<Picture> {
        let remote = self.borrow();
        remote.frames.back().map(|(.., image)| Picture { image: (**image).clone(), area: remote.size.rect() })
    }

    fn recorded_frames(&mut self, after: Time, all: bool) -> Vec<RecordedFrame> {
        let remote = &mut *self.borrow_mut();
        // A video may take a fifth of the connection's time. A fault that it meets shows at the next look.
        let spacing = (remote.slowest() * 5).max(Duration::from_millis(100));
        if all && remote.frames.back().is_some_and(|(at, ..)| *at + spacing < remote.clock.now()) {
            _ = remote.grab(Duration::ZERO);
        }
        let later = remote.frames.iter().filter(|(at, ..)| *at > after);
        let framing = Framing::Whole(remote.size);
        later
            .map(|(at, _, image)| RecordedFrame {
                exposed: *at,
                raw: RawFrame::Pixels(image.clone()),
                framing: framing.clone(),
            })
            .collect()
    }
}

impl PositionCheck for Rc<RefCell<Remote>> {
    fn verify_position(&mut self) -> Result<(), Stop> {
        self.borrow_mut().check()
    }
}
