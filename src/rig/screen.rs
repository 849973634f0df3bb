//! Defines what a rig offers to the rest of the program: a screen to touch and to look at, in screen coordinates.

use std::time::Duration;

use super::camera::recording::RecordedFrame;
use crate::base::{Point, Rect, Stop, Time};
use crate::gui_map::{Object, Rotation};
use crate::vision::Picture;

#[derive(Clone, Debug, PartialEq)]
pub enum Gesture {
    Tap(Point),
    DoubleTap(Point),
    LongPress(Point, Duration),
    /// The finger pauses at the end before it lifts, so that a list does not keep scrolling.
    Drag(Point, Point),
    /// The finger is still moving when it lifts.
    Swipe(Point, Point),
    /// A key beside the screen, by the name that the rig file gives it.
    HardKey(String),
    /// Such a key, held down for a time.
    HeldKey(String, Duration),
    /// Key events that type a text into the focused field.
    TypeText(String),
    /// Key events that empty the focused field: End, and then Backspace so many times.
    ClearText(usize),
}

impl Gesture {
    /// Where it starts and ends on the screen.
    pub fn points(&self) -> Vec<Point> {
        match *self {
            Gesture::Tap(at) | Gesture::DoubleTap(at) | Gesture::LongPress(at, _) => vec![at],
            Gesture::Drag(from, to) | Gesture::Swipe(from, to) => vec![from, to],
            Gesture::HardKey(_) | Gesture::HeldKey(..) | Gesture::TypeText(_) | Gesture::ClearText(_) => vec![],
        }
    }

    /// The same gesture in other coordinates.
    pub(super) fn with_points(&self, convert: impl Fn(Point) -> Point) -> Gesture {
        match *self {
            Gesture::Tap(at) => Gesture::Tap(convert(at)),
            Gesture::DoubleTap(at) => Gesture::DoubleTap(convert(at)),
            Gesture::LongPress(at, span) => Gesture::LongPress(convert(at), span),
            Gesture::Drag(from, to) => Gesture::Drag(convert(from), convert(to)),
            Gesture::Swipe(from, to) => Gesture::Swipe(convert(from), convert(to)),
            Gesture::HardKey(_) | Gesture::HeldKey(..) | Gesture::TypeText(_) | Gesture::ClearText(_) => self.clone(),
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

/// A picture with the moment at which it was taken.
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
    /// Names the object that the next gestures are for, in case a person must be told.
    fn introduce(&mut self, _object: &Object) {}

    /// Makes the gesture exactly once. It may return while the finger still moves, so that taps follow each other
    /// quickly.
    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop>;

    /// Waits until every gesture has been made. Returns None if there has been none.
    fn last_lift(&mut self) -> Result<Option<Lift>, Stop>;

    /// Something other than a touch of this screen has ended, such as a `CALL`. From now on it counts as the last lift.
    fn note_action(&mut self, _end: Lift) {}
}

/// Gives pictures of a screen.
pub trait FrameSource {
    fn feed(&self) -> Feed;

    /// Says how the content of the screen is turned from now on.
    fn expect_rotation(&mut self, _rotation: Rotation) {}

    /// Returns the newest frame that no earlier call has returned. It was exposed at least `settle` after the last
    /// touch, with the arm clear of `area`, and the picture covers `area`, which for a camera may reach
    /// beyond the screen. If no such frame comes within a few seconds,
    /// that is a rig fault.
    fn look(&mut self, area: Rect, settle: Duration) -> Result<TimedPicture, Stop>;

    /// Returns the stored frames since the last touch in order, one for each call, and then waits for new ones. It
    /// leaves out those in which the arm may cover `area`. Toasts and timing use it.
    ///
    /// Frames can be missing: a direct connection takes pictures only during a call, and a camera keeps only its last
    /// seconds. A gap between the `exposed` times always shows that, and nothing is known about the screen in it.
    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop>;

    /// The whole screen in the frame that was returned last, including the arm. It is for reports, never for verdicts.
    fn snapshot(&mut self) -> Option<Picture>;

    /// The stored frames after a moment, for clips. With `all`, for a video, it may also take extra frames.
    fn recorded_frames(&mut self, _after: Time, _all: bool) -> Vec<RecordedFrame> {
        Vec::new()
    }
}

/// Tells a fault of the rig from a fault of the device.
pub trait PositionCheck {
    /// Call this before blaming the device. It fails if the device or the robot is not where it was taught to be.
    fn verify_position(&mut self) -> Result<(), Stop>;
}

/// All that a device under test needs from its rig.
pub trait Screen: TouchInput + FrameSource + PositionCheck {}

impl<T: TouchInput + FrameSource + PositionCheck> Screen for T {}
