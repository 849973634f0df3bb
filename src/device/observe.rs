//! The one function that makes every verdict: which frames count, when they are judged, and how long to wait.

use std::time::Duration;

use super::Device;
use super::animation_mask::AnimationMask;
use super::frame_query::FrameQuery;
use super::step_result::{StepResult, caught};
use crate::base::{Outcome, Rect, Time, Verdict};
use crate::gui_map::{Locator, Object};
use crate::rig::{Feed, TimedPicture};
use crate::vision::{self, Picture};

/// How long something must be amiss before a pop-up is suspected. Looking for one moves the arm.
const SUSPICION: Duration = Duration::from_millis(600);

/// How often a picture that has been judged is looked at again. A fast camera gives more frames than that needs.
const WATCHFUL: Duration = Duration::from_millis(65);

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Check,
    /// To decide what to press. No verdict rests on it, so it waits only if nothing in all of the area has changed.
    Aim,
    /// Like `Aim`, where the touch before need not have changed anything.
    AimAtOnce,
    /// One judgement of the first still picture, whatever it finds.
    Glance,
    /// Something that comes and goes: every frame since the touch counts.
    Transient,
}

/// Where to look, and what for.
#[derive(Clone, Copy)]
pub struct Observation {
    pub area: Rect,
    purpose: Purpose,
    /// The area holds more than the object, so something else in it may never stand still.
    wide: bool,
    /// The area is a field that can be typed into.
    caret: bool,
}

impl Observation {
    /// At a box that the object fills.
    pub fn at(area: Rect) -> Observation {
        Observation { area, purpose: Purpose::Check, wide: false, caret: false }
    }

    /// Over an area that holds the object somewhere.
    pub fn over(area: Rect) -> Observation {
        Observation { wide: true, ..Observation::at(area) }
    }

    pub fn to_aim(self) -> Observation {
        Observation { purpose: Purpose::Aim, ..self }
    }

    pub fn to_aim_at_once(self) -> Observation {
        Observation { purpose: Purpose::AimAtOnce, ..self }
    }

    pub fn at_a_glance(self) -> Observation {
        Observation { purpose: Purpose::Glance, ..self }
    }
}

/// What a still picture was found to show. It stands until that part of the picture changes.
struct Judgement<T> {
    result: Result<T, Verdict>,
    frame: Picture,
    focus: Rect,
    since: Time,
    /// A device that has not answered yet would look the same.
    must_hold: bool,
}

impl Device {
    pub fn look_for(&self, locator: &Locator) -> Observation {
        locator.fixed().map_or_else(|| Observation::over(locator.bounds(self.whole_screen())), Observation::at)
    }

    pub fn look_at(&self, object: &Object) -> Observation {
        let look = self.look_for(&object.locator);
        let look = Observation { caret: !look.wide && ["edit", "stepper"].contains(&object.kind.as_str()), ..look };
        if object.transient { Observation { purpose: Purpose::Transient, ..look } } else { look }
    }

    /// Looks until `judge` is content with a still picture, or the time is up. A pop-up in the way is dismissed.
    pub fn observe<T>(
        &mut self,
        look: Observation,
        mut judge: impl FnMut(&mut FrameQuery) -> StepResult<T>,
    ) -> StepResult<T> {
        loop {
            if let Some(value) = self.look_until(look, &mut judge)? {
                return Ok(value);
            }
        }
    }

    /// Nothing if a pop-up was dismissed, after which all must be seen anew.
    fn look_until<T>(
        &mut self,
        look: Observation,
        judge: &mut impl FnMut(&mut FrameQuery) -> StepResult<T>,
    ) -> StepResult<Option<T>> {
        let mut previous = self.frame(look)?;
        if self.screen.feed() == Feed::Still {
            return Ok(Some(self.judge_once(look, &previous, &previous, judge)?.result?));
        }
        let (timeout, quiet) = (self.timeouts.timeout, self.timeouts.quiet);
        let deadline = previous.exposed + if look.purpose == Purpose::Glance { timeout.min(quiet) } else { timeout };
        let popups_matter = !matches!(look.purpose, Purpose::Glance | Purpose::Transient);
        let mut animation_mask = AnimationMask::new(look.area, look.wide);
        let mut standing: Option<Judgement<T>> = None;
        let mut objection: Option<Verdict> = None;
        let (mut suspected, mut flickered) = (false, false);
        loop {
            if standing.is_some() && !flickered && look.purpose != Purpose::Transient {
                self.clock.sleep(WATCHFUL);
            }
            let frame = self.frame(look)?;
            let still = animation_mask.is_still(&previous, &frame);
            // One frame that differs may be a burst of noise, which must neither end the quiet nor earn a new reading.
            let differs = standing
                .as_ref()
                .is_some_and(|known| animation_mask.differs(&known.frame, &frame.picture, known.focus));
            flickered = differs && !flickered && frame.exposed < deadline + quiet * 2;
            if flickered {
                previous = frame;
                continue;
            }
            standing = standing.filter(|_| !differs);
            if standing.is_none() && still {
                let judgement = self.judge_once(look, &previous, &frame, judge)?;
                if let Err(verdict) = &judgement.result {
                    // A toast that was wrong says more than the empty place that it leaves.
                    let telling = look.purpose != Purpose::Transient || verdict.seen.as_deref() != Some("");
                    objection = objection.filter(|_| !telling).or(Some(verdict.clone()));
                }
                standing = Some(judgement);
            }
            let now = frame.exposed;
            let late = now >= deadline;
            match standing.take() {
                Some(Judgement { result: Ok(value), frame, focus, since, must_hold })
                    if !must_hold || now - since >= quiet =>
                {
                    if let Some(verdict) = objection.filter(|_| must_hold && look.purpose == Purpose::Transient) {
                        // What should not have come has come, and gone.
                        if verdict.seen.as_deref().is_some_and(|seen| !seen.is_empty()) {
                            return Err(verdict.into());
                        }
                    }
                    self.memory.remember(frame, must_hold.then_some(focus));
                    // Behind a pop-up, everything is absent.
                    let hidden = must_hold && popups_matter && self.dismiss_popups()?;
                    return Ok((!hidden).then_some(value));
                }
                // A pass that began in time may finish holding.
                Some(known) if known.result.is_ok() && known.since <= deadline => standing = Some(known),
                Some(known) if !late && look.purpose != Purpose::Glance => {
                    if popups_matter
                        && now - known.since >= SUSPICION
                        && !std::mem::replace(&mut suspected, true)
                        && self.dismiss_popups()?
                    {
                        return Ok(None);
                    }
                    standing = Some(known);
                }
                None if !late => {}
                last => {
                    self.recorder.saw(&frame.picture, last.as_ref().map_or(look.area, |known| known.focus));
                    self.memory.remember(frame.picture, None);
                    if popups_matter && self.dismiss_popups()? {
                        return Ok(None);
                    }
                    let at_rest = last.is_some_and(|known| known.result.is_err());
                    let verdict = objection.filter(|verdict| at_rest || verdict.outcome == Outcome::Failed);
                    return Err(verdict
                        .unwrap_or_else(|| Verdict::unreadable("the picture did not come to rest"))
                        .into());
                }
            }
            previous = frame;
        }
    }

    fn frame(&mut self, look: Observation) -> StepResult<TimedPicture> {
        self.interrupt.check()?;
        let area = self.with_margin(look.area);
        let mut frame = match look.purpose {
            Purpose::Transient => self.screen.watch(area)?,
            _ => self.screen.look(area, self.timeouts.settle)?,
        };
        if look.caret {
            vision::without_tall_caret(&mut frame.picture, look.area);
        }
        Ok(frame)
    }

    /// Ink that runs out of a box can only be seen beyond it.
    pub(super) fn with_margin(&self, area: Rect) -> Rect {
        area.grown(vision::margin(area)).clipped(self.whole_screen())
    }

    fn judge_once<T>(
        &mut self,
        look: Observation,
        first: &TimedPicture,
        second: &TimedPicture,
        judge: &mut impl FnMut(&mut FrameQuery) -> StepResult<T>,
    ) -> StepResult<Judgement<T>> {
        let picture = vision::average(&[first.picture.clone(), second.picture.clone()]);
        let mut query = FrameQuery::new(&picture, look.area, &mut self.cache, &self.variables);
        let mut result = caught(judge(&mut query))?;
        let (found, met_by_silence) = query.grounds();
        let focus = found.unwrap_or(look.area);
        if look.wide && found.is_some() && vision::differs(&first.picture, &second.picture, focus) {
            result = Err(Verdict::unreadable("it keeps changing"));
        }
        let must_hold = match look.purpose {
            Purpose::Glance | Purpose::AimAtOnce => false,
            Purpose::Transient => met_by_silence || self.memory.is_unanswered(&second.picture, focus),
            _ if self.memory.has_held(&second.picture, focus) => false,
            Purpose::Aim => self.memory.is_unanswered(&second.picture, look.area),
            Purpose::Check => met_by_silence || self.memory.is_unanswered(&second.picture, focus),
        };
        if result.is_ok() && matches!(look.purpose, Purpose::Check | Purpose::Transient) && !self.position_verified {
            self.unproven |=
                self.has_touched && (met_by_silence || self.memory.has_changed(&second.picture, focus) != Some(true));
        }
        if look.purpose != Purpose::Glance {
            self.recorder.saw(&picture, focus);
        }
        Ok(Judgement { result, frame: second.picture.clone(), focus, since: first.exposed, must_hold })
    }
}
