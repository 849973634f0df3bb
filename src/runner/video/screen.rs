//! Wraps a screen, so that its frames are recorded and the redactor knows when the finger moves.

use std::time::Duration;

use super::recorder::Recorder;
use crate::base::{Rect, Stop};
use crate::gui_map::{Object, Rotation};
use crate::rig::{Feed, FrameSource, Gesture, Lift, PositionCheck, Screen, TimedPicture, TouchInput};
use crate::runner::secrets::Redactor;
use crate::vision::Picture;

pub struct RecordedScreen {
    pub screen: Box<dyn Screen>,
    pub device: usize,
    pub recorder: Recorder,
    pub redactor: Redactor,
}

impl RecordedScreen {
    /// Takes the result of a call that waits for the finger.
    fn after_waiting<T>(&self, result: Result<T, Stop>) -> Result<T, Stop> {
        match result {
            Ok(_) => self.redactor.finger_rests(self.device),
            Err(_) => self.redactor.update(self.device, |areas, _| areas.position_lost()),
        }
        self.recorder.collect();
        result
    }
}

impl TouchInput for RecordedScreen {
    fn introduce(&mut self, object: &Object) {
        self.screen.introduce(object);
    }

    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        self.recorder.collect();
        self.redactor.touch(self.device);
        self.screen.touch(gesture)
    }

    fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        let lift = self.screen.last_lift();
        self.after_waiting(lift)
    }

    fn note_action(&mut self, end: Lift) {
        self.screen.note_action(end);
    }
}

impl FrameSource for RecordedScreen {
    fn feed(&self) -> Feed {
        self.screen.feed()
    }

    fn expect_rotation(&mut self, rotation: Rotation) {
        self.screen.expect_rotation(rotation);
    }

    fn look(&mut self, area: Rect, settle: Duration) -> Result<TimedPicture, Stop> {
        let frame = self.screen.look(area, settle);
        self.after_waiting(frame)
    }

    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        let frame = self.screen.watch(area);
        self.after_waiting(frame)
    }

    fn snapshot(&mut self) -> Option<Picture> {
        self.screen.snapshot()
    }
}

impl PositionCheck for RecordedScreen {
    fn verify_position(&mut self) -> Result<(), Stop> {
        let verified = self.screen.verify_position();
        self.after_waiting(verified)
    }
}
