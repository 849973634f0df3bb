//! Acts through an instrument as through a touch, and waits for an instrument as for the screen.

use std::time::Duration;

use super::step_result::StepResult;
use super::{Device, LastTouch};
use crate::base::{Problem, Stop, Time, Verdict};
use crate::gui_map::Object;
use crate::rig::{Feed, InstrumentError, Instruments, Lift};

/// The pause before an instrument is looked at again. It grows with the wait, up to the second of these.
const PAUSES: [Duration; 2] = [Duration::from_millis(2), Duration::from_millis(50)];

/// Where a check stands, at one of its looks at an instrument.
#[derive(Clone, Copy)]
pub struct Moment {
    pub now: Time,
    /// Until then, the device may still answer the last action. It is not before the start of the check.
    pub answer_due: Time,
    /// When the check's timeout is over.
    pub deadline: Time,
    /// The check is one of many samples. It gets one look, which judges the present.
    pub is_sample: bool,
}

impl Moment {
    /// Whether the device has had its time to answer, so that what has not changed counts too.
    pub fn is_settled(self) -> bool {
        self.is_sample || self.now >= self.answer_due
    }

    /// Whether the time is up.
    pub fn is_last(self) -> bool {
        self.is_settled() && self.now >= self.deadline
    }
}

impl Device {
    pub fn with_instruments(mut self, instruments: Instruments) -> Device {
        self.instruments = instruments;
        self
    }

    pub fn instruments(&self) -> &Instruments {
        &self.instruments
    }

    /// Looks at the instruments until `look` has a result. An answer that is missing or wrong fails the step only if
    /// it still is when the time is up, and a link that goes down with the device has that long to come back.
    pub fn poll<T>(
        &mut self,
        mut look: impl FnMut(&Instruments, Moment) -> Result<Option<T>, InstrumentError>,
    ) -> StepResult<T> {
        let touched = self.last_disturbance()?;
        let (start, timeout) = (self.clock.now(), self.timeouts.timeout);
        let answer_due = touched.map_or(start, |touched| start.max(touched + self.timeouts.quiet));
        // No instrument shows where a tap has landed.
        self.taps_unproven |=
            self.screen.feed() == Feed::Camera && self.last_touch.is_some() && !self.position_verified;
        loop {
            self.interrupt.check()?;
            let now = self.clock.now();
            let moment = Moment { now, answer_due, deadline: start + timeout, is_sample: self.manner.is_sampling() };
            match look(&self.instruments, moment) {
                Ok(Some(result)) => return Ok(result),
                Err(InstrumentError::Stop(stop)) => return Err(stop.into()),
                Err(InstrumentError::Down(stop)) if moment.is_sample => {
                    return Err(Verdict::unreadable(InstrumentError::Down(stop).cause()).into());
                }
                Err(error) if moment.is_last() || self.clock.now() > moment.deadline.max(answer_due) => {
                    return Err(error.into());
                }
                Ok(None) | Err(_) => {}
            }
            self.pause_until(self.clock.now() + ((now - start) / 4).clamp(PAUSES[0], PAUSES[1]))?;
        }
    }

    /// Does something through an instrument, exactly once. It counts like a touch.
    pub fn act(
        &mut self,
        instrument: &str,
        action: impl FnOnce(&Instruments) -> Result<(), InstrumentError>,
    ) -> StepResult<()> {
        self.poll(|instruments, _| instruments.reach(instrument).map(Some))?;
        self.see_before_touch(true)?;
        self.interrupt.check()?;
        let position_verified = self.position_verified;
        self.instruments.begin_action();
        self.begin_touch(false);
        self.position_verified = position_verified;
        let start = self.clock.now();
        let done = action(&self.instruments);
        let half = (self.clock.now() - start) / 2;
        self.note_action(Lift { at: start + half, uncertainty: half });
        Ok(done?)
    }

    /// Call this before a `CALL`. It looks at what is timed next, so that this can be seen to appear.
    pub fn expect_call(&mut self) -> Result<(), Stop> {
        self.see_before_touch(true)
    }

    /// Call this after a `CALL`. Times count from now.
    pub fn note_call(&mut self) {
        self.forget();
        self.last_touch = self.last_touch.filter(|last| *last != LastTouch::PopupDismissal);
        self.note_action(Lift { at: self.clock.now(), uncertainty: Duration::ZERO });
    }

    fn note_action(&mut self, end: Lift) {
        self.screen.note_action(end);
        (self.action, self.disturbed, self.filmed) = (Some(end), Some(self.clock.now()), None);
    }

    /// When the last action of this test took effect.
    pub fn last_action(&mut self) -> StepResult<Lift> {
        let lift = self.action.or(self.screen.last_lift()?);
        let is_of_this_test = |lift: &Lift| lift.at + lift.uncertainty >= self.instruments.since();
        let help = "put the row after the one that presses or switches";
        Ok(lift.filter(is_of_this_test).ok_or(Problem::new("there is no action to measure from").help(help))?)
    }

    /// Call this before the first touch of a step. Lines and sounds count from here.
    pub(super) fn begin_touching(&mut self) -> Result<(), Stop> {
        // What the queued touches of earlier steps cause is no answer to this one.
        if self.listens_next || self.instruments.is_hiding_lines() {
            self.finish_touches()?;
        }
        self.instruments.begin_action();
        Ok(())
    }

    /// Whether a fault of the robot or of the screen's connection could explain what a step found.
    pub fn depends_on_position(&self, object: &Object) -> bool {
        object.capabilities.instrument.is_none() || self.screen.feed() == Feed::Camera
    }
}
