//! Measures times and frame rates from every frame since the last touch.
//!
//! A camera sees only single moments, so each result is a range.

use std::ops::ControlFlow;

use super::step_result::{StepResult, guarded};
use super::{Device, LastTouch};
use crate::base::{Outcome, Problem, Rect, Time, Verdict};
use crate::gui_map::Locator;
use crate::rig::{Feed, Lift, TimedPicture};
use crate::vision::{Picture, changed_tiles, differs, is_blank};

/// How many different pictures are kept, to tell when a text first looked as it does now.
const SCENES_KEPT: usize = 32;
/// Fewer changes than this are a jump, not a motion.
const FEWEST_CHANGES: usize = 4;
/// A later change of this share of the box means that the motion went on. A scroll bar that fades is smaller.
const RESUMED_SHARE: f32 = 0.25;

/// The true figure lies between these two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub least: f64,
    pub most: f64,
}

/// How smoothly something moved.
#[derive(Clone, Copy, Debug)]
pub struct Stutter {
    pub frames_a_second: Span,
    /// In seconds.
    pub longest_stall: Span,
}

/// When a change happened: after one frame and by the next. The first frame has none before it.
#[derive(Clone, Copy)]
struct Change {
    after: Option<Time>,
    by: Time,
}

impl Change {
    fn since(self, lift: Lift) -> Span {
        let least = self.after.map_or(0.0, |after| (after - (lift.at + lift.uncertainty)).as_secs_f64());
        Span { least, most: (self.by + lift.uncertainty - lift.at).as_secs_f64() }
    }
}

/// The frames so far.
#[derive(Clone)]
struct FrameSequence {
    lift: Lift,
    /// The first frame counts as the first change.
    changes: Vec<Change>,
    /// The pictures after the last changes, oldest first.
    scenes: Vec<Picture>,
    /// How many frames have shown the last scene.
    held_for: usize,
    frames: usize,
    now: Time,
}

/// A motion that has come to rest.
struct Motion {
    film: FrameSequence,
    /// Between which frames it went on after all.
    resumed: Option<Change>,
}

impl FrameSequence {
    fn new(lift: Lift) -> FrameSequence {
        FrameSequence { lift, changes: Vec::new(), scenes: Vec::new(), held_for: 0, frames: 0, now: lift.at }
    }

    fn last_scene(&self) -> &Picture {
        &self.scenes[self.scenes.len() - 1]
    }

    fn add(&mut self, frame: TimedPicture, area: Rect) {
        if self.scenes.last().is_none_or(|scene| differs(scene, &frame.picture, area)) {
            self.changes.push(Change { after: (self.frames > 0).then_some(self.now), by: frame.exposed });
            self.scenes.push(frame.picture);
            self.scenes.drain(..self.scenes.len().saturating_sub(SCENES_KEPT));
            self.held_for = 0;
        }
        (self.held_for, self.frames, self.now) = (self.held_for + 1, self.frames + 1, frame.exposed);
    }

    fn last_change(&self) -> Change {
        self.changes[self.changes.len() - 1]
    }

    /// The change that made an area look as it does now.
    fn change_in(&self, area: Rect) -> Change {
        let newest = self.last_scene();
        let alike = self.scenes.iter().rev().take_while(|scene| !differs(scene, newest, area)).count().max(1);
        let change = self.changes[self.changes.len() - alike];
        Change { after: change.after.filter(|_| alike < self.scenes.len()), ..change }
    }
}

impl Device {
    /// Calls `follow` after each frame, until it has seen enough or the time is up.
    fn film<T>(
        &mut self,
        area: Rect,
        follow: &mut dyn FnMut(&mut Device, &FrameSequence) -> StepResult<ControlFlow<T>>,
    ) -> StepResult<Option<T>> {
        let lift = self.screen.last_lift()?.filter(|_| self.screen.feed() != Feed::Still).ok_or_else(|| {
            Problem::new("there is no touch to measure from").help("put the row directly after the one that presses")
        })?;
        if self.last_touch == Some(LastTouch::PopupDismissal) {
            return Err(Verdict::unreadable("a pop-up came after the touch, so the time cannot be measured").into());
        }
        let mut film = FrameSequence::new(lift);
        while film.now - lift.at < self.timeouts.timeout + self.timeouts.quiet {
            let frame = self.watch(self.with_margin(area))?;
            film.add(frame, area);
            if let ControlFlow::Break(result) = follow(self, &film)? {
                self.evidence.saw(film.last_scene(), area);
                return Ok(Some(result));
            }
        }
        Ok(None)
    }

    /// Seconds from the touch until `locator` appears. It must have been missing, or a frozen device would pass.
    pub fn time_until(&mut self, area: Rect, locator: &Locator) -> StepResult<Span> {
        let locate =
            |device: &mut Device, picture: &Picture| guarded(|| device.query(picture, area).locate_any(locator));
        let mut objection = Verdict::unreadable("the picture did not come to rest");
        let mut earlier: Vec<Picture> = self.history.just_before_touch(area).cloned().into_iter().collect();
        let mut was_missing = false;
        let found = self.film(area, &mut |device, film| {
            earlier.extend((film.frames == 1).then(|| film.last_scene().clone()));
            if film.held_for != 2 {
                return Ok(ControlFlow::Continue(()));
            }
            match locate(device, film.last_scene())? {
                Ok(place) => {
                    for picture in earlier.iter().filter(|picture| differs(picture, film.last_scene(), place)) {
                        was_missing = was_missing || locate(device, picture)?.is_err();
                    }
                    if was_missing {
                        return Ok(ControlFlow::Break(film.change_in(place).since(film.lift)));
                    }
                    objection = Verdict::unreadable(
                        "it was not seen to appear, and may have been there before the touch; \
                         time something that only this touch brings up",
                    );
                }
                Err(verdict) => {
                    was_missing |= verdict.outcome == Outcome::Failed;
                    objection = verdict;
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(found.ok_or(objection)?)
    }

    /// Films an area until it has changed and then stood still for the quiet time.
    fn motion(&mut self, area: Rect) -> StepResult<Motion> {
        let mut moved = false;
        let film = self.film(area, &mut |device, film| {
            moved = film.changes.len() > 1;
            let is_over = moved && film.now - film.last_change().by >= device.timeouts.quiet;
            Ok(if is_over { ControlFlow::Break(film.clone()) } else { ControlFlow::Continue(()) })
        })?;
        let film = film.ok_or_else(|| match moved {
            true => Verdict::failed("it was still moving when the time was up"),
            false => Verdict::unreadable("nothing changed after the arm had left the view"),
        })?;
        // A device that hangs for a while looks like one that has finished. So it is looked at again at the timeout.
        self.pause_until(film.lift.at + self.timeouts.timeout)?;
        let later = self.look(self.with_margin(area))?;
        let changed: f32 = changed_tiles(film.last_scene(), &later.picture, area).into_iter().map(Rect::surface).sum();
        let resumed = Change { after: Some(film.now), by: later.exposed };
        if is_blank(&later.picture, area) {
            self.await_proof(&self.not_blank())?;
        }
        Ok(Motion { resumed: Some(resumed).filter(|_| changed >= RESUMED_SHARE * area.surface()), film })
    }

    /// Seconds from the touch to the last change in an area.
    pub fn time_until_still(&mut self, area: Rect) -> StepResult<Span> {
        let Motion { film, resumed } = self.motion(area)?;
        Ok(match resumed {
            Some(change) => Span { most: f64::INFINITY, ..change.since(film.lift) },
            None => film.last_change().since(film.lift),
        })
    }

    /// How often an area was redrawn while it moved.
    pub fn stutter(&mut self, area: Rect) -> StepResult<Stutter> {
        if let Some((_, stutter)) = self.filmed.filter(|(filmed, _)| *filmed == area) {
            return Ok(stutter);
        }
        let Motion { film, resumed } = self.motion(area)?;
        let changes = film.changes.iter().chain(&resumed);
        let spans: Vec<(Time, Time)> = changes.filter_map(|change| Some((change.after?, change.by))).collect();
        let camera_rate = (film.frames - 1) as f64 / (film.now - film.changes[0].by).as_secs_f64();
        let stutter = stutter(&spans, camera_rate);
        let stutter = stutter.ok_or(Verdict::unreadable("too little moved after the arm had left the view"))?;
        self.filmed = Some((area, stutter));
        Ok(stutter)
    }
}

/// Each change is given as the times of the two frames between which it happened.
fn stutter(changes: &[(Time, Time)], camera_rate: f64) -> Option<Stutter> {
    let (first, last) = (changes.first()?, changes.get(FEWEST_CHANGES - 1..)?.last()?);
    let between =
        |a: &(Time, Time), b: &(Time, Time)| Span { least: (b.0 - a.1).as_secs_f64(), most: (b.1 - a.0).as_secs_f64() };
    let (lasted, redrawn) = (between(first, last), (changes.len() - 1) as f64);
    let mut frames_a_second = Span { least: redrawn / lasted.most, most: redrawn / lasted.least };
    // A camera that is not twice as fast as the display misses frames, or counts a blend of two frames as a third.
    if frames_a_second.most > camera_rate / 2.0 {
        frames_a_second = Span { least: frames_a_second.least.min(camera_rate / 2.0), most: f64::INFINITY };
    }
    let stalls = changes.windows(2).map(|pair| between(&pair[0], &pair[1]));
    let longest_stall = stalls.reduce(|a, b| Span { least: a.least.max(b.least), most: a.most.max(b.most) })?;
    Some(Stutter { frames_a_second, longest_stall })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_true_rate_and_stall_lie_within_what_any_camera_measures() {
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..500 {
            let (display, camera) = (f64::from(rng.u8(3..=60)), f64::from(rng.u8(10..=120)));
            let start = 1.0 + rng.f64();
            let at = |frame: f64| Time(Duration::from_secs_f64(frame / camera));
            let redraws = (0..(2.0 * display) as u32).map(|n| ((start + f64::from(n) / display) * camera).floor());
            let mut changes: Vec<_> = redraws.map(|frame| (at(frame), at(frame + 1.0))).collect();
            changes.dedup();
            let Stutter { frames_a_second: rate, longest_stall: stall } = stutter(&changes, camera).unwrap();
            assert!(rate.least <= display && display <= rate.most, "{display} by {camera}: {rate:?}");
            assert!(stall.least <= 1.0 / display && 1.0 / display <= stall.most, "{display} by {camera}: {stall:?}");
        }
    }
}
