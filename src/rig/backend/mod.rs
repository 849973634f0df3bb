//! Defines a back end: the part of a rig that serves one device. Each way to reach a device is one back end.
//!
//! `robot_screen` has a robot and a camera, and `still` has a saved picture. `polled` works through a `connection`,
//! which is a `remote` protocol (VNC, adb) or a `person` who presses. To add a way, implement [`Backend`] or
//! `Connection`, and name it in `rig/open.rs`.

pub mod connection;
mod frame_history;
pub mod person;
pub mod polled;
pub mod remote;
pub mod robot_screen;
pub mod rotated;
pub mod still;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use super::camera::recording::RecordedFrame;
use super::findings::Finding;
use super::geometry::rectify::View;
use super::screen::{Feed, FrameSource, Gesture, Lift, PositionCheck, Screen, TimedPicture, TouchInput};
use crate::base::{Rect, Stop, Time};
use crate::gui_map::{Object, Rotation};
use crate::vision::Picture;

/// A screen, and what the rig needs to keep it working.
pub trait Backend: Screen {
    /// Runs between tests. It fails if the rig must recover.
    fn check(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// The first half of a recovery. The rig repeats it for a while if it fails.
    fn reconnect(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// The second half of a recovery, which runs once. Returns what the two halves did, for the report.
    fn finish_recovery(&mut self) -> Result<Vec<String>, Stop> {
        Ok(Vec::new())
    }

    /// Looks for problems, for `doctor`. It presses nothing.
    fn examine(&mut self) -> Result<Vec<Finding>, Stop>;

    /// Where the screen is in the frames of the camera that the live preview shows.
    fn view(&self) -> Option<View> {
        None
    }
}

/// A back end that the rig and a device both use. Clones are the same back end.
#[derive(Clone)]
pub struct SharedBackend(pub Rc<RefCell<dyn Backend>>);

impl SharedBackend {
    pub fn new(backend: impl Backend + 'static) -> SharedBackend {
        SharedBackend(Rc::new(RefCell::new(backend)))
    }
}

impl TouchInput for SharedBackend {
    fn introduce(&mut self, object: &Object) {
        self.0.borrow_mut().introduce(object);
    }

    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        self.0.borrow_mut().touch(gesture)
    }

    fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        self.0.borrow_mut().last_lift()
    }

    fn note_action(&mut self, end: Lift) {
        self.0.borrow_mut().note_action(end);
    }
}

impl FrameSource for SharedBackend {
    fn feed(&self) -> Feed {
        self.0.borrow().feed()
    }

    fn expect_rotation(&mut self, rotation: Rotation) {
        self.0.borrow_mut().expect_rotation(rotation);
    }

    fn look(&mut self, area: Rect, settle: Duration) -> Result<TimedPicture, Stop> {
        self.0.borrow_mut().look(area, settle)
    }

    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        self.0.borrow_mut().watch(area)
    }

    fn snapshot(&mut self) -> Option<Picture> {
        self.0.borrow_mut().snapshot()
    }

    fn recorded_frames(&mut self, after: Time, all: bool) -> Vec<RecordedFrame> {
        self.0.borrow_mut().recorded_frames(after, all)
    }
}

impl PositionCheck for SharedBackend {
    fn verify_position(&mut self) -> Result<(), Stop> {
        self.0.borrow_mut().verify_position()
    }
}
