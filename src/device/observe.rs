//! Carries out an observation: gets frames, judges them, and does what the [`Observer`] decides.

use std::time::Duration;

use super::Device;
use super::animation_mask::{AnimationMask, Motion};
use super::frame_query::{FrameQuery, Grounds};
use super::liveness::ScreenProof;
use super::manner::{JudgedFrame, Manner};
use super::observation::{Observation, Purpose};
use super::observer::{Action, Frame, Hold, Judgement, Mode, Observer, Rules, keeps_changing};
use super::step_result::{StepResult, guarded};
use crate::base::{Outcome, Rect, Time, Verdict};
use crate::gui_map::{Locator, Object};
use crate::rig::{Feed, TimedPicture};
use crate::vision::{self, Picture};

/// The pause between looks at a picture that has been judged. A fast camera gives more frames than that needs.
const POLL: Duration = Duration::from_millis(65);

type Judge<'a> = &'a mut dyn FnMut(&mut FrameQuery) -> StepResult<()>;

/// A picture that was judged, and what the result rests on.
struct Judged {
    picture: Picture,
    grounds: Grounds,
    /// The part of the picture in which a change needs a new judgement.
    focus: Rect,
    judgement: Judgement,
    /// What the screen must show for a negative result to count.
    proof: Option<ScreenProof>,
}

impl Device {
    pub fn look_for(&self, locator: &Locator) -> Observation {
        locator.fixed().map_or_else(|| Observation::over(locator.bounds(self.whole_screen())), Observation::at)
    }

    pub fn look_at(&self, object: &Object) -> Observation {
        let look = self.look_for(&object.locator);
        let look = Observation { caret: !look.wide && object.capabilities.has_caret, ..look };
        if object.transient { look.with_purpose(Purpose::Transient) } else { look }
    }

    /// Looks until `judge` accepts a still picture, or the time is up. A pop-up in the way is dismissed.
    pub fn observe<T>(
        &mut self,
        look: Observation,
        mut judge: impl FnMut(&mut FrameQuery) -> StepResult<T>,
    ) -> StepResult<T> {
        let mut accepted = None;
        self.observe_until_pass(look, &mut |query| judge(query).map(|value| accepted = Some(value)))?;
        Ok(accepted.expect("an observation passes only after a judgement has passed"))
    }

    fn observe_until_pass(&mut self, look: Observation, judge: Judge) -> StepResult<()> {
        if look.gives_verdict() && matches!(self.manner, Manner::SingleFrames(_)) {
            return self.judge_single_frame(look.with_purpose(Purpose::Check), judge);
        }
        let popups_matter = !matches!(look.purpose, Purpose::Glance | Purpose::Transient);
        loop {
            let ending = match self.screen.feed() {
                Feed::Still => self.judge_still_feed(look, judge)?,
                Feed::Camera | Feed::Direct => match self.run_observer(look, judge)? {
                    Some(ending) => ending,
                    None => continue,
                },
            };
            // Behind a pop-up, everything is wrong or absent.
            let may_be_hidden = !ending.as_ref().is_ok_and(|judged| judged.judgement.hold != Hold::Quiet);
            if may_be_hidden && popups_matter && self.dismiss_popups()? {
                continue;
            }
            let Judged { picture, focus, judgement, proof, .. } = ending?;
            if !matches!(look.purpose, Purpose::Glance | Purpose::Liveness) {
                self.evidence.saw(&picture, focus);
            }
            return proof.filter(|_| !judgement.needs_screen).map_or(Ok(()), |proof| self.await_proof(&proof));
        }
    }

    /// One picture that never changes is judged once.
    fn judge_still_feed(&mut self, look: Observation, judge: Judge) -> StepResult<Result<Judged, Verdict>> {
        let frame = self.look(self.with_margin(look.area))?;
        let judged = self.judge(look, None, &self.object_in(look, frame), judge)?;
        self.evidence.saw(&judged.picture, judged.focus);
        Ok(judged.judgement.result.clone().map(|()| judged))
    }

    /// Judges the frame that was seen to differ, or else the next one.
    fn judge_single_frame(&mut self, look: Observation, judge: Judge) -> StepResult<()> {
        let Manner::SingleFrames(mut frames) = std::mem::take(&mut self.manner) else { return Ok(()) };
        let area = self.with_margin(look.area);
        let changed = frames.changed.clone().filter(|frame| frame.picture.area.grown(1.0).contains(area));
        let frame = changed.map_or_else(|| self.look(area), Ok)?;
        let frame = self.object_in(look, frame);
        let is_alike = |old: &&JudgedFrame| {
            old.frame.picture.area == frame.picture.area
                && !vision::differs(&old.frame.picture, &frame.picture, look.area)
        };
        let alike = frames.judged_before.iter().find(is_alike).map(|old| &old.frame);
        let Judged { picture, grounds, focus, judgement, proof } = self.judge(look, alike, &frame, judge)?;
        self.evidence.saw(&picture, focus);
        let is_still = alike.is_some();
        frames.judged.push(JudgedFrame { look, frame, focus, is_still, must_stay: grounds.must_stay });
        self.manner = Manner::SingleFrames(frames);
        judgement.result?;
        proof.map_or(Ok(()), |proof| self.await_proof(&proof))
    }

    /// Gives the judgement that passed, or the verdict. Gives nothing if a pop-up was dismissed on the way.
    fn run_observer(&mut self, look: Observation, judge: Judge) -> StepResult<Option<Result<Judged, Verdict>>> {
        let (area, started) = (self.with_margin(look.area), self.clock.now());
        let is_transient = look.purpose == Purpose::Transient;
        self.record_before_reading(look)?;
        let resumed = self.log.as_ref().and_then(|log| log.expected_message(area)).filter(|_| is_transient);
        let (first, gap) = self.next_frame(look, area, resumed.unwrap_or_default())?;
        let mut observer = Observer::new(self.rules(look, started, resumed.is_some())?, first.exposed, gap);
        let mut mask = AnimationMask::new(look.area, look.wide);
        let (mut frame, mut previous, mut motion) = (self.object_in(look, first), None, Motion::Moving);
        let (mut judged, mut passed): (Option<Judged>, Option<Judged>) = (None, None);
        let mut action = Action::Look;
        loop {
            match action {
                Action::Look => {}
                Action::LookSoon => self.pause_until(self.clock.now() + POLL)?,
                Action::LookAt(time) => self.pause_until(time)?,
                Action::LookForPopups if self.dismiss_popups()? => return Ok(None),
                Action::LookForPopups => {}
                Action::Judge => {
                    let alike = previous.as_ref().filter(|_| motion == Motion::Still);
                    let mut new = self.judge(look, alike, &frame, judge)?;
                    let has_moved =
                        |previous: &TimedPicture| vision::differs(&previous.picture, &frame.picture, new.focus);
                    if motion == Motion::Masked
                        && new.grounds.focus.is_some()
                        && previous.as_ref().is_some_and(has_moved)
                    {
                        new.judgement.result = Err(keeps_changing());
                    }
                    if new.judgement.result.is_err() && !(is_transient && new.judgement.is_empty && judged.is_some()) {
                        self.record_unless_glance(look, &new.picture, new.focus);
                    }
                    action = observer.judged(new.judgement.clone());
                    passed = judged.replace(new).filter(Judged::is_pass).or(passed);
                    continue;
                }
                Action::Accept => {
                    let stood_still = passed.is_none();
                    let accepted = judged.filter(Judged::is_pass).or(passed);
                    return Ok(accepted.inspect(|accepted| self.accept(look, accepted, frame, stood_still)).map(Ok));
                }
                Action::Reject(verdict) => {
                    if !is_transient || judged.is_none() {
                        self.record_unless_glance(look, &frame.picture, judged.map_or(look.area, |it| it.focus));
                    }
                    self.history.remember(frame, None);
                    return Ok(Some(Err(verdict)));
                }
            }
            let standing = judged.as_ref();
            let proof = standing.filter(|it| it.judgement.needs_screen).and_then(|it| it.proof.as_ref());
            let (next, gap) =
                self.next_frame(look, proof.map_or(area, |it| area.union(self.with_margin(it.area))), frame.exposed)?;
            let screen = proof.map(|proof| self.examine(proof, &next.picture)).transpose()?;
            let next = self.object_in(look, next);
            motion = mask.motion(&frame.picture, &next.picture);
            let changed = standing.is_some_and(|judged| match judged.judgement.is_absence {
                // The frame that was judged may have been the last of the motion.
                _ if judged.judgement.result == Err(keeps_changing()) => true,
                // A caret that touches a glyph may be all that keeps it from being read.
                _ if look.caret
                    && judged.is_doubt()
                    && vision::has_blinked(&judged.picture, &next.picture, judged.focus) =>
                {
                    true
                }
                true => vision::differs(&judged.picture, &next.picture, judged.focus),
                false => mask.differs(&judged.picture, &next.picture, judged.focus),
            });
            let still = motion != Motion::Moving || look.purpose == Purpose::Liveness;
            action = observer.frame(Frame { at: next.exposed, still, changed, gap, screen });
            previous = Some(std::mem::replace(&mut frame, next));
        }
    }

    fn rules(&mut self, look: Observation, started: Time, resumed: bool) -> StepResult<Rules> {
        Ok(Rules {
            mode: match look.purpose {
                Purpose::Glance => Mode::Once,
                Purpose::Transient if resumed => Mode::TransientResumed,
                Purpose::Transient => Mode::Transient,
                Purpose::Check | Purpose::Aim | Purpose::AimAtOnce | Purpose::Liveness => Mode::Wait,
            },
            timeout: self.timeouts.timeout,
            quiet: self.timeouts.quiet,
            started,
            touched: self.last_disturbance()?,
            noisy: self.screen.feed() == Feed::Camera,
            ends_if_restless: look.purpose == Purpose::Check && matches!(self.manner, Manner::UntilRestless),
        })
    }

    /// The next frame of an area, and for a transient object the gap before it.
    fn next_frame(&mut self, look: Observation, area: Rect, after: Time) -> StepResult<(TimedPicture, Duration)> {
        Ok(match look.purpose {
            Purpose::Transient => self.logged_frame(area, after)?,
            _ => (self.look(area)?, Duration::ZERO),
        })
    }

    /// The part of a frame that is judged.
    pub(super) fn object_in(&self, look: Observation, mut frame: TimedPicture) -> TimedPicture {
        let area = self.with_margin(look.area);
        if !area.grown(4.0).contains(frame.picture.area) {
            frame.picture = frame.picture.crop(area);
        }
        if look.caret {
            vision::without_tall_caret(&mut frame.picture, look.area);
        }
        frame
    }

    /// Judges a frame. Its mean with an earlier frame of the same picture has less noise.
    fn judge(
        &mut self,
        look: Observation,
        alike: Option<&TimedPicture>,
        frame: &TimedPicture,
        judge: Judge,
    ) -> StepResult<Judged> {
        let pictures: Vec<Picture> = alike.into_iter().chain([frame]).map(|frame| frame.picture.clone()).collect();
        let picture = vision::average(&pictures);
        let mut query = self.query(&picture, look.area);
        let result = guarded(|| judge(&mut query))?;
        let grounds = query.into_grounds();
        let focus = grounds.focus.unwrap_or(look.area);
        let is_negative = result.is_ok() && grounds.is_negative && look.gives_verdict();
        let proof = self.proof_for(grounds.saw_content).filter(|_| is_negative && !look.any_screen);
        let is_empty = |verdict: &Verdict| {
            verdict.outcome == Outcome::Failed && (verdict.seen.as_deref() == Some("") || !grounds.saw_content)
        };
        let judgement = Judgement {
            hold: self.hold(look, frame, &grounds),
            // Otherwise the screen is examined afterwards, because a larger view would move the arm and lose frames.
            needs_screen: proof.is_some() && look.purpose == Purpose::Check && self.screen.feed() != Feed::Still,
            is_absence: result.is_ok() && grounds.found_nothing && grounds.must_stay && look.gives_verdict(),
            is_empty: result.as_ref().is_err_and(is_empty),
            result,
        };
        Ok(Judged { picture, grounds, focus, judgement, proof })
    }

    fn hold(&self, look: Observation, frame: &TimedPicture, grounds: &Grounds) -> Hold {
        let (focus, picture) = (grounds.focus.unwrap_or(look.area), &frame.picture);
        let changed_by_touch = || self.history.changed_by_touch(picture, grounds.subject.unwrap_or(focus));
        match look.purpose {
            Purpose::Glance | Purpose::AimAtOnce | Purpose::Liveness => Hold::No,
            Purpose::Aim if self.history.has_changed(picture, look.area) == Some(false) => Hold::UntilAnswer,
            Purpose::Aim => Hold::No,
            Purpose::Check if grounds.must_stay && self.history.has_held(frame, focus) => Hold::No,
            Purpose::Check | Purpose::Transient if grounds.must_stay => Hold::Quiet,
            Purpose::Check | Purpose::Transient => match changed_by_touch() {
                Some(true) => Hold::No,
                None if look.purpose == Purpose::Transient => Hold::UntilAnswerOrGone,
                Some(false) | None => Hold::UntilAnswer,
            },
        }
    }

    /// Remembers what a pass has shown. `last` is the last frame, and `stood_still` says that it was judged only once.
    fn accept(&mut self, look: Observation, accepted: &Judged, last: TimedPicture, stood_still: bool) {
        let Judged { picture, grounds, focus, .. } = accepted;
        if look.gives_verdict() && self.last_touch.is_some() && !self.position_verified {
            self.taps_unproven |= grounds.must_stay || self.history.has_changed(picture, *focus) != Some(true);
        }
        let area = self.with_margin(look.area);
        if let Some(log) = self.log.as_mut().filter(|_| look.purpose == Purpose::Transient && !grounds.must_stay) {
            log.expect_message(area, last.exposed);
        }
        // An absence can hold while other things in its area change. Then it says nothing about those.
        let has_held = look.purpose == Purpose::Check && grounds.must_stay && (stood_still || !grounds.found_nothing);
        self.history.remember(last, has_held.then_some(*focus));
    }

    fn record_unless_glance(&mut self, look: Observation, picture: &Picture, area: Rect) {
        if look.purpose != Purpose::Glance {
            self.evidence.saw(picture, area);
        }
    }
}

impl Judged {
    pub(super) fn is_doubt(&self) -> bool {
        self.judgement.result.as_ref().is_err_and(|verdict| verdict.outcome == Outcome::Unreadable)
    }

    fn is_pass(&self) -> bool {
        self.judgement.result.is_ok()
    }
}
