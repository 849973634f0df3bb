//! What a rig offers the rest of the program: a screen to touch and to look at, in screen coordinates.

use std::time::Duration;

use super::camera::recording::RecordedFrame;
use crate::base::{Point, Rect, Stop, Time};
use crate::gui_map::Object;
use crate::vision::Picture;

#[derive(Clone, Debug, PartialEq)]
pub enum Gesture {
    Tap(Point),
    DoubleTap(Point),
    LongPress(Point, Duration),
    /// Rests at the end before it lifts, so that nothing is flung.
    Drag(Point, Point),
    /// Still moving as it lifts.
    Swipe(Point, Point),
    /// A key beside the screen, by the name that the rig file gives it.
    HardKey(String),
}

impl Gesture {
    /// Where it starts and ends on the screen.
    pub fn points(&self) -> Vec<Point> {
        match *self {
            Gesture::Tap(at) | Gesture::DoubleTap(at) | Gesture::LongPress(at, _) => vec![at],
            Gesture::Drag(from, to) | Gesture::Swipe(from, to) => vec![from, to],
            Gesture::HardKey(_) => vec![],
        }
    }
}

/// Where a screen's pictures come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feed {
    /// A camera: no two frames are alike.
    Camera,
    /// The device's own pixels.
    Direct,
    /// One picture that never changes, so nothing is worth waiting for.
    Still,
}

/// A picture that no earlier look has given.
#[derive(Clone, Debug)]
pub struct TimedPicture {
    pub picture: Picture,
    pub exposed: Time,
}

/// When the finger last left the glass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lift {
    pub at: Time,
    /// How far `at` may be off, either way, against the frames' exposure times.
    pub uncertainty: Duration,
}

/// Makes gestures on a screen.
pub trait TouchInput {
    /// What the next gestures are for, where a person has to be told.
    fn introduce(&mut self, _object: &Object) {}

    /// Makes the gesture exactly once. It may return while the finger is still on its way, so that taps flow.
    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop>;

    /// Waits until every gesture has been made. Nothing if there has been none.
    fn last_lift(&mut self) -> Result<Option<Lift>, Stop>;
}

/// Gives pictures of a screen.
pub trait FrameSource {
    fn feed(&self) -> Feed;

    /// The newest frame that is new since the last look, and was exposed at least `settle` after the last touch with
    /// the arm clear of `area`. It waits for one; a camera that gives none in a few seconds is a rig fault.
    /// The picture covers `area`.
    fn look(&mut self, area: Rect, settle: Duration) -> Result<TimedPicture, Stop>;

    /// Like [`FrameSource::look`] with no settling, but skips no frame: call after call gives, in order, every frame since
    /// the last touch in which the arm is clear of `area`. For toasts and for timing.
    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop>;

    /// The whole screen in the frame that was given last, arm and all. For reports, never for verdicts.
    fn snapshot(&mut self) -> Option<Picture>;

    /// The frames since a moment that are at hand, for clips. With `all`, for a video, it goes to some trouble for more.
    fn recorded_frames(&mut self, _after: Time, _all: bool) -> Vec<RecordedFrame> {
        Vec::new()
    }
}

/// Tells a fault of the rig from a fault of the device.
pub trait PositionCheck {
    /// Called before the device is blamed: a rig fault if the device or the robot is not where it was taught to be.
    fn verify_position(&mut self) -> Result<(), Stop>;
}

/// All that a device under test needs from its rig.
pub trait Screen: TouchInput + FrameSource + PositionCheck {}

impl<T: TouchInput + FrameSource + PositionCheck> Screen for T {}
