//! Runs a check again and again, for a value that never stands still or that must hold for some time.
//!
//! A check that presses nothing is judged on single frames. Between two judgements the frames are only compared, which
//! is quick, so a short change is seen too.

use std::time::Duration;

use super::Device;
use super::manner::{JudgedFrame, Manner, SingleFrames};
use super::observer::is_restless;
use super::step_result::caught;
use crate::base::{Outcome, Rect, Stop, Time, Verdict};
use crate::gui_map::Object;
use crate::rig::TimedPicture;
use crate::vision::differs;

/// The pause before a look at a picture that has not changed. An instrument is asked at the same rate.
const POLL: Duration = Duration::from_millis(50);
/// A picture that has not changed is judged again after this time, because the clock and the rest of the screen go on.
const JUDGEMENT_LASTS: Duration = Duration::from_secs(1);

pub type Check<'a> = &'a dyn Fn(&mut Device) -> Result<Verdict, Stop>;

/// The result of one run of a check.
#[derive(Clone)]
pub struct Sample {
    pub at: Time,
    pub verdict: Verdict,
    /// It rests on one frame, which may show a redraw that is half done. An instrument's answer does not.
    pub is_single_frame: bool,
    /// That frame looks like the one before it.
    pub is_still: bool,
    /// A blinking or late object could give the same verdict.
    pub must_stay: bool,
}

/// The times that a check goes by.
#[derive(Clone, Copy)]
pub struct Timing {
    pub start: Time,
    /// Until then, the device may still answer the last touch. It is not before `start`.
    pub answer_due: Time,
    pub timeout: Duration,
    pub quiet: Duration,
}

impl Device {
    /// For a check of this object that began at `start`, or as soon after it as the queued touches were made.
    pub fn timing(&mut self, object: &Object, start: Time) -> Result<Timing, Stop> {
        let (touched, quiet) = (self.last_disturbance()?, self.timeouts.quiet);
        let start = touched.map_or(start, |touched| start.max(touched));
        let answer_due = touched.map_or(start, |touched| start.max(touched + quiet));
        Ok(Timing { start, answer_due, timeout: self.timeout_of(object), quiet })
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    pub(super) fn timeout_of(&self, object: &Object) -> Duration {
        let usual = if self.is_hurried { self.project_timeout.min(self.timeouts.quiet) } else { self.project_timeout };
        object.timeout_s.map_or(usual, Duration::from_secs_f64)
    }

    /// Runs a check that asks how things are now: it gives up once the device has had its quiet time.
    pub fn hurried<T>(&mut self, check: impl FnOnce(&mut Device) -> T) -> T {
        self.is_hurried = true;
        let result = check(self);
        self.is_hurried = false;
        result
    }

    /// A check that needs several moments, such as that of a blinking light, calls this first. It cannot be sampled or
    /// hurried.
    pub fn wait_as_usual(&mut self, object: &Object) {
        (self.manner, self.is_hurried) = (Manner::Usual, false);
        self.timeouts.timeout = self.timeout_of(object);
    }

    /// Runs a check as usual. Gives nothing, and does so early, if its picture keeps changing.
    pub fn check_unless_restless(&mut self, check: Check) -> Result<Option<Verdict>, Stop> {
        self.manner = Manner::UntilRestless;
        let verdict = check(self);
        self.manner = Manner::Usual;
        Ok(Some(verdict?).filter(|verdict| !is_restless(verdict)))
    }

    /// Gives samples of a check to `follow` until that has a verdict. Gives nothing if a pop-up came meanwhile.
    pub fn sample(
        &mut self,
        check: Check,
        presses: bool,
        follow: &mut dyn FnMut(Sample) -> Option<Verdict>,
    ) -> Result<Option<Verdict>, Stop> {
        let (mut sample, mut judged) = self.take_sample(check, presses, SingleFrames::default())?;
        // A look for pop-ups may move the arm, and then the first sample is out of date.
        if sample.is_single_frame && (self.finds_popup()? || self.clock.now() - sample.at > POLL) {
            (sample, judged) = self.take_sample(check, presses, SingleFrames::default())?;
        }
        let (mut judged_at, mut saw_frames) = (sample.at, false);
        let verdict = loop {
            saw_frames |= sample.is_single_frame;
            if let Some(verdict) = follow(sample.clone()) {
                break verdict;
            }
            if sample.is_still || !sample.is_single_frame {
                self.pause_until(self.clock.now() + POLL)?;
            }
            let (frame, has_changed) = self.look_for_change(&judged)?;
            let is_settled = sample.is_single_frame && sample.verdict.outcome != Outcome::Unreadable;
            if is_settled && !has_changed && self.clock.now() - judged_at < JUDGEMENT_LASTS {
                sample = Sample { at: self.clock.now(), is_still: true, ..sample };
                continue;
            }
            let frames = SingleFrames { changed: frame, judged_before: judged, judged: Vec::new() };
            (sample, judged) = self.take_sample(check, presses, frames)?;
            judged_at = sample.at;
        };
        // Behind a pop-up, everything is wrong or absent.
        if saw_frames && (sample.must_stay || !verdict.is_pass()) && self.finds_popup()? {
            return Ok(None);
        }
        if (saw_frames || presses) && !verdict.is_pass() {
            self.screen.verify_position()?;
        }
        self.taps_unproven |= saw_frames && self.last_touch.is_some() && !self.position_verified;
        Ok(Some(verdict))
    }

    fn take_sample(
        &mut self,
        check: Check,
        presses: bool,
        frames: SingleFrames,
    ) -> Result<(Sample, Vec<JudgedFrame>), Stop> {
        // Hours of samples must not pile up their notes and touches.
        self.evidence.touches.clear();
        self.evidence.notes.clear();
        self.manner = if presses { Manner::AtOnce } else { Manner::SingleFrames(frames) };
        let verdict = check(self);
        let judged = match std::mem::take(&mut self.manner) {
            Manner::SingleFrames(frames) => frames.judged,
            _ => Vec::new(),
        };
        let sample = Sample {
            at: self.clock.now(),
            verdict: verdict?,
            is_single_frame: !judged.is_empty(),
            is_still: judged.iter().all(|frame| frame.is_still),
            must_stay: judged.iter().any(|frame| frame.must_stay),
        };
        Ok((sample, judged))
    }

    /// The next frame of what was judged, and whether any of it has changed.
    fn look_for_change(&mut self, judged: &[JudgedFrame]) -> Result<(Option<TimedPicture>, bool), Stop> {
        let areas = judged.iter().map(|old| self.with_margin(old.look.area));
        let Some(area) = areas.reduce(Rect::union) else { return Ok((None, false)) };
        let frame = self.look(area)?;
        let has_changed = |old: &JudgedFrame| {
            differs(&old.frame.picture, &self.object_in(old.look, frame.clone()).picture, old.focus)
        };
        let has_changed = judged.iter().any(has_changed);
        Ok((Some(frame), has_changed))
    }

    /// Dismisses it too. One that does not go away counts as found.
    fn finds_popup(&mut self) -> Result<bool, Stop> {
        Ok(caught(self.dismiss_popups())? != Ok(false))
    }
}
