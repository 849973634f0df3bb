//! Decides when frames are judged, how long a pass must hold, and when to give up.
//!
//! This is a pure state machine. It is told the time of each frame, whether the frame has changed, and the result of
//! each judgement. It answers with the next [`Action`]. It has no pictures, no clock and no OCR.

#[cfg(test)]
mod tests;

use std::time::Duration;

use crate::base::{Outcome, Time, Verdict};

/// How long something must be wrong before a pop-up is suspected. Looking for one moves the arm.
const POPUP_DELAY: Duration = Duration::from_millis(600);
/// How often a passing picture is looked at while the device may still answer the touch.
const ANSWER_POLL: Duration = Duration::from_millis(250);
/// The quiet time needs at least this many frames. Two frames around one slow reading would miss a blinking text.
const FEWEST_QUIET_FRAMES: u32 = 3;
/// A picture that changes just as the time is up gets this many frames to come to rest. A camera needs all three.
const FRAMES_TO_SETTLE: u32 = 3;
/// A message could come and go in a longer gap between watched frames. Phones show theirs for 1.5 s or more.
const LONGEST_GAP: Duration = Duration::from_millis(800);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Waits for a pass until the time is up.
    Wait,
    /// Takes the judgement of the first still picture.
    Once,
    /// Goes through every frame since the touch, for something that comes and goes.
    Transient,
    /// Like `Transient`, where the first frames still show a message that an earlier check expected.
    TransientResumed,
}

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub mode: Mode,
    pub timeout: Duration,
    /// The longest time that the device can take to show an answer.
    pub quiet: Duration,
    /// When the observation began. Recorded frames can be older.
    pub started: Time,
    /// The last touch, if there was one.
    pub touched: Option<Time>,
    /// One frame that differs may be a burst of camera noise.
    pub noisy: bool,
    /// Give up as soon as the picture has kept changing for the quiet time. The caller then judges single frames.
    pub ends_if_restless: bool,
}

fn not_at_rest() -> Verdict {
    Verdict::unreadable("the picture did not come to rest")
}

/// The verdict on an object that moves while the picture around it is still.
pub fn keeps_changing() -> Verdict {
    Verdict::unreadable("it keeps changing")
}

/// Whether a verdict says only that the object did not stand still.
pub fn is_restless(verdict: &Verdict) -> bool {
    [not_at_rest(), keeps_changing()].contains(verdict)
}

/// What is known of a frame before it is judged.
#[derive(Clone, Debug)]
pub struct Frame {
    pub at: Time,
    /// It looks like the frame before it.
    pub still: bool,
    /// It differs from the frame that was judged last.
    pub changed: bool,
    /// The longest time without a frame since the one before. It counts only for transient objects.
    pub gap: Duration,
    /// Whether the screen is alive and is the expected one, if this frame was examined for that.
    pub screen: Option<Result<(), Verdict>>,
}

/// How long a pass must last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    No,
    /// Until the quiet time after the touch, because the device may not have answered yet.
    UntilAnswer,
    /// Like `UntilAnswer`, but a message that goes away earlier counts too.
    UntilAnswerOrGone,
    /// For the whole quiet time, because a blinking or late object would look the same for a moment.
    Quiet,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub result: Result<(), Verdict>,
    pub hold: Hold,
    /// A dead or wrong screen would pass too, so the screen must be examined.
    pub needs_screen: bool,
    /// Something was searched for and is not there. A change elsewhere is judged, and does not restart the quiet time.
    pub is_absence: bool,
    /// Nothing was in the object's place.
    pub is_empty: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Get the next frame now.
    Look,
    /// Get the next frame after a short pause.
    LookSoon,
    LookAt(Time),
    /// Judge the latest frame, and pass the result to [`Observer::judged`].
    Judge,
    /// Start again if a pop-up is dismissed. Otherwise get the next frame.
    LookForPopups,
    Accept,
    Reject(Verdict),
}

/// A judgement that still applies, because its part of the picture has not changed.
struct Standing {
    judgement: Judgement,
    since: Time,
    /// How much of the quiet time it has been seen to hold.
    held: Duration,
    screen: Option<Result<(), Verdict>>,
}

impl Standing {
    fn is_passing_absence(&self) -> bool {
        self.judgement.result.is_ok() && self.judgement.is_absence
    }

    fn objection(&self) -> Option<&Verdict> {
        let screen = self.screen.as_ref().filter(|_| self.judgement.needs_screen);
        self.judgement.result.as_ref().err().or(screen.and_then(|screen| screen.as_ref().err()))
    }

    fn lacks_screen(&self) -> bool {
        self.judgement.needs_screen && self.screen != Some(Ok(()))
    }
}

pub struct Observer {
    rules: Rules,
    deadline: Time,
    /// The time of the latest frame, and whether that frame was still.
    now: Time,
    still: bool,
    standing: Option<Standing>,
    /// The judgement to report if nothing passes.
    objection: Option<Judgement>,
    /// How many frames in a row have no judgement, and the time of the last frame that had one.
    unjudged_frames: u32,
    judged_until: Time,
    longest_gap: Duration,
    /// A judgement has failed since the touch, so a later pass is a change.
    has_failed: bool,
    /// The hold of the last judgement that passed.
    last_pass: Option<Hold>,
    popup_suspected: bool,
    /// The first and the last of the changes that have followed each other closely.
    changing: Option<(Time, Time)>,
}

impl Observer {
    /// Starts with the time of the first frame, and the gap before it. The first action is [`Action::Look`].
    pub fn new(rules: Rules, first_frame: Time, gap: Duration) -> Observer {
        let timeout = if rules.mode == Mode::Once { rules.timeout.min(rules.quiet) } else { rules.timeout };
        Observer {
            rules,
            deadline: first_frame.max(rules.started) + timeout,
            now: first_frame,
            still: false,
            standing: None,
            objection: None,
            unjudged_frames: 0,
            judged_until: first_frame,
            longest_gap: gap,
            has_failed: false,
            last_pass: None,
            popup_suspected: false,
            changing: None,
        }
    }

    pub fn frame(&mut self, frame: Frame) -> Action {
        let step = (frame.at - self.now).min(self.rules.quiet / FEWEST_QUIET_FRAMES + Duration::from_millis(1));
        (self.now, self.still) = (frame.at, frame.still);
        self.longest_gap = self.longest_gap.max(frame.gap);
        self.unjudged_frames += 1;
        if self.rules.ends_if_restless && self.keeps_changing(&frame) {
            return Action::Reject(not_at_rest());
        }
        let in_time = self.now < self.latest();
        if let Some(standing) = &mut self.standing {
            if !frame.changed || standing.is_passing_absence() && in_time {
                standing.screen = frame.screen;
                standing.held = if standing.lacks_screen() { Duration::ZERO } else { standing.held + step };
                if frame.changed {
                    return Action::Judge;
                }
                (self.unjudged_frames, self.judged_until) = (0, self.now);
                return self.decide();
            }
            if self.rules.noisy && self.unjudged_frames == 1 && in_time {
                return Action::Look;
            }
            self.standing = None;
        }
        if frame.still { Action::Judge } else { self.decide() }
    }

    /// Notes a change of the picture. Returns whether such changes have gone on for the quiet time.
    fn keeps_changing(&mut self, frame: &Frame) -> bool {
        let has_changed = self.standing.as_ref().map_or(!frame.still, |old| frame.changed && !old.is_passing_absence());
        if !has_changed {
            return false;
        }
        // With the usual quiet time of a second, this takes in a clock that shows seconds.
        let goes_on = |(_, last): &(Time, Time)| self.now - *last <= self.rules.quiet * 3 / 2;
        let first = self.changing.filter(goes_on).map_or(self.now, |(first, _)| first);
        self.changing = Some((first, self.now));
        self.now - first >= self.rules.quiet
    }

    pub fn judged(&mut self, judgement: Judgement) -> Action {
        let before = self.standing.take();
        let failed = judgement.result.as_ref().is_err_and(|verdict| verdict.outcome == Outcome::Failed);
        if !(self.still || failed || judgement.result.is_ok() && judgement.is_absence) {
            // A moving picture can show that an absence goes on or has ended, but nothing else.
            return self.decide();
        }
        if self.unjudged_frames > 1 {
            self.longest_gap = self.longest_gap.max(self.now - self.judged_until);
        }
        (self.unjudged_frames, self.judged_until) = (0, self.now);
        if self.is_transient()
            && let Some(end) = self.end_of_transient(&judgement, failed)
        {
            return end;
        }
        self.has_failed |= failed;
        if judgement.result.is_ok() {
            self.last_pass = Some(judgement.hold);
        } else if !(self.is_transient() && judgement.is_empty && self.objection.is_some()) {
            // A wrong message says more than the empty place that it leaves.
            self.objection = Some(judgement.clone());
        }
        let new = Standing { judgement, since: self.now, held: Duration::ZERO, screen: None };
        self.standing = Some(match before {
            Some(before) if new.is_passing_absence() => Standing { judgement: new.judgement, ..before },
            _ => new,
        });
        self.decide()
    }

    /// A message that must not come has come, or an expected one has come and gone.
    fn end_of_transient(&mut self, judgement: &Judgement, failed: bool) -> Option<Action> {
        match (&judgement.result, self.last_pass) {
            (Err(verdict), Some(Hold::Quiet)) if failed => Some(Action::Reject(verdict.clone())),
            (Err(_), Some(Hold::UntilAnswerOrGone)) if judgement.is_empty => Some(Action::Accept),
            (Err(_), Some(Hold::UntilAnswerOrGone)) if failed => {
                self.last_pass = None;
                None
            }
            (Ok(()), last_pass) if judgement.hold == Hold::Quiet => {
                let was_expected = last_pass.is_none() && self.rules.mode == Mode::TransientResumed;
                self.objection.take().filter(|_| !was_expected)?.result.err().map(Action::Reject)
            }
            _ => None,
        }
    }

    fn decide(&mut self) -> Action {
        let late = self.now >= self.deadline;
        let Some(standing) = &self.standing else {
            let gives_up = late && self.unjudged_frames >= FRAMES_TO_SETTLE || self.now >= self.latest();
            return if gives_up { self.give_up(None) } else { Action::Look };
        };
        if let Some(objection) = standing.objection() {
            if late || self.rules.mode == Mode::Once {
                return self.give_up(Some(objection.clone()));
            }
            if self.rules.mode == Mode::Wait && !self.popup_suspected && self.now - standing.since >= POPUP_DELAY {
                self.popup_suspected = true;
                return Action::LookForPopups;
            }
            return self.next_look();
        }
        match self.wait_for_proof(standing) {
            None if standing.judgement.hold == Hold::Quiet => {
                self.doubt_of_gap().map_or(Action::Accept, Action::Reject)
            }
            None => Action::Accept,
            // A pass that began in time may finish holding.
            Some(wait) if standing.since <= self.deadline => wait,
            Some(_) => self.give_up(None),
        }
    }

    /// What to do until a pass is proved. Nothing if it is proved already.
    fn wait_for_proof(&self, standing: &Standing) -> Option<Action> {
        let answer_due = self.rules.touched.map_or(Time::default(), |touched| touched + self.rules.quiet);
        let has_held = match standing.judgement.hold {
            Hold::No => true,
            Hold::UntilAnswer | Hold::UntilAnswerOrGone => self.has_failed || self.now >= answer_due,
            Hold::Quiet if self.is_transient() => self.now >= self.rules.started.max(standing.since + self.rules.quiet),
            Hold::Quiet => standing.held >= self.rules.quiet,
        };
        let is_at_rest = self.still || !standing.judgement.is_absence;
        match standing.judgement.hold {
            _ if has_held && is_at_rest && !standing.lacks_screen() => None,
            _ if has_held => Some(Action::Look),
            Hold::UntilAnswer if !self.is_transient() => Some(Action::LookAt(answer_due.min(self.now + ANSWER_POLL))),
            _ => Some(self.next_look()),
        }
    }

    /// `current` is the objection to the picture as it stands now. There is none if the picture is still changing.
    fn give_up(&self, current: Option<Verdict>) -> Action {
        let last = self.objection.as_ref().and_then(|judgement| judgement.result.clone().err());
        let saw_message = self.objection.as_ref().is_some_and(|judgement| !judgement.is_empty);
        let verdict = match current {
            _ if self.is_transient() && !saw_message => self.doubt_of_gap().or(last),
            Some(_) if self.is_transient() => last,
            Some(current) => Some(current),
            None => last.filter(|verdict| verdict.outcome == Outcome::Failed),
        };
        Action::Reject(verdict.unwrap_or_else(not_at_rest))
    }

    fn doubt_of_gap(&self) -> Option<Verdict> {
        (self.is_transient() && self.longest_gap > LONGEST_GAP).then(|| {
            Verdict::unreadable(format!(
                "its place could not be watched for {:.1} s, so a message may have been missed; \
                 put this check directly after the step that presses",
                self.longest_gap.as_secs_f64()
            ))
        })
    }

    fn next_look(&self) -> Action {
        if self.is_transient() { Action::Look } else { Action::LookSoon }
    }

    fn is_transient(&self) -> bool {
        matches!(self.rules.mode, Mode::Transient | Mode::TransientResumed)
    }

    /// A picture that still changes at this time ends the observation.
    fn latest(&self) -> Time {
        self.deadline + self.rules.quiet * 2
    }
}
