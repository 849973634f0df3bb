//! Times and rates, taken from every frame since the last touch. Each is a span: a camera sees only moments.

use std::ops::ControlFlow;

use super::Device;
use super::frame_query::FrameQuery;
use super::step_result::{StepResult, caught};
use crate::base::{Problem, Rect, Time, Verdict};
use crate::rig::{Feed, Lift, TimedPicture};
use crate::vision::{Picture, differs};

/// Pictures kept to tell when a text first stood as it does.
const SCENES_KEPT: usize = 32;
/// Fewer changes than this are a jump, not a motion.
const FEWEST_CHANGES: usize = 4;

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
struct FrameSequence {
    lift: Lift,
    /// The first is the first frame.
    changes: Vec<Change>,
    /// What the last changes led to, oldest first.
    scenes: Vec<Picture>,
    /// How many frames have shown the last scene.
    held_for: usize,
    frames: usize,
    now: Time,
}

impl FrameSequence {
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
        let newest = &self.scenes[self.scenes.len() - 1];
        let alike = self.scenes.iter().rev().take_while(|scene| !differs(scene, newest, area)).count().max(1);
        let change = self.changes[self.changes.len() - alike];
        Change { after: change.after.filter(|_| alike < self.scenes.len()), ..change }
    }
}

impl Device {
    /// Shows `follow` the film after each frame, until it has seen enough or the time is up.
    fn film<T>(
        &mut self,
        area: Rect,
        mut follow: impl FnMut(&mut Device, &FrameSequence) -> StepResult<ControlFlow<T>>,
    ) -> StepResult<Option<T>> {
        let lift = self.screen.last_lift()?.filter(|_| self.screen.feed() != Feed::Still).ok_or_else(|| {
            Problem::new("there is no touch to measure from").help("put the row straight after the one that presses")
        })?;
        let mut film =
            FrameSequence { lift, changes: Vec::new(), scenes: Vec::new(), held_for: 0, frames: 0, now: lift.at };
        while film.now - lift.at < self.timeouts.timeout + self.timeouts.quiet {
            self.interrupt.check()?;
            let frame = self.screen.watch(self.with_margin(area))?;
            film.add(frame, area);
            if let ControlFlow::Break(result) = follow(self, &film)? {
                self.recorder.saw(&film.scenes[film.scenes.len() - 1], area);
                return Ok(Some(result));
            }
        }
        Ok(None)
    }

    /// Seconds from the touch until `shown` finds what it is looking for.
    pub fn time_until(
        &mut self,
        area: Rect,
        mut shown: impl FnMut(&mut FrameQuery) -> StepResult<Rect>,
    ) -> StepResult<Span> {
        let mut objection = Verdict::unreadable("the picture did not come to rest");
        let found = self.film(area, |device, film| {
            if film.held_for != 2 {
                return Ok(ControlFlow::Continue(()));
            }
            let picture = &film.scenes[film.scenes.len() - 1];
            match caught(shown(&mut FrameQuery::new(picture, area, &mut device.cache, &device.variables)))? {
                Ok(place) => {
                    let change = film.change_in(place);
                    if change.after.is_none() && device.memory.is_unanswered(picture, place) {
                        return Err(
                            Verdict::unreadable("it was there before the touch, so there is nothing to time").into()
                        );
                    }
                    Ok(ControlFlow::Break(change.since(film.lift)))
                }
                Err(verdict) => {
                    objection = verdict;
                    Ok(ControlFlow::Continue(()))
                }
            }
        })?;
        Ok(found.ok_or(objection)?)
    }

    /// Follows an area until it has changed and then held still for the quiet time.
    fn motion<T>(&mut self, area: Rect, measure: impl Fn(&FrameSequence) -> T) -> StepResult<T> {
        let mut moved = false;
        let measured = self.film(area, |device, film| {
            moved = film.changes.len() > 1;
            let over = moved && film.now - film.last_change().by >= device.timeouts.quiet;
            Ok(if over { ControlFlow::Break(measure(film)) } else { ControlFlow::Continue(()) })
        })?;
        Ok(measured.ok_or_else(|| match moved {
            true => Verdict::failed("it was still moving when the time was up"),
            false => Verdict::unreadable("nothing changed after the arm had cleared the view"),
        })?)
    }

    /// Seconds from the touch to the last change in an area.
    pub fn time_until_still(&mut self, area: Rect) -> StepResult<Span> {
        self.motion(area, |film| film.last_change().since(film.lift))
    }

    /// How often an area was redrawn while it moved.
    pub fn stutter(&mut self, area: Rect) -> StepResult<Stutter> {
        if let Some((_, stutter)) = self.filmed.filter(|(filmed, _)| *filmed == area) {
            return Ok(stutter);
        }
        let stutter = self.motion(area, |film| {
            let spans: Vec<(Time, Time)> =
                film.changes.iter().filter_map(|change| Some((change.after?, change.by))).collect();
            let camera_rate = (film.frames - 1) as f64 / (film.now - film.changes[0].by).as_secs_f64();
            stutter(&spans, camera_rate)
        })?;
        let stutter = stutter.ok_or(Verdict::unreadable("too little moved after the arm had cleared the view"))?;
        self.filmed = Some((area, stutter));
        Ok(stutter)
    }
}

/// From the two frames between which each change fell.
fn stutter(changes: &[(Time, Time)], camera_rate: f64) -> Option<Stutter> {
    let (first, last) = (changes.first()?, changes.get(FEWEST_CHANGES - 1..)?.last()?);
    let between =
        |a: &(Time, Time), b: &(Time, Time)| Span { least: (b.0 - a.1).as_secs_f64(), most: (b.1 - a.0).as_secs_f64() };
    let (lasted, redrawn) = (between(first, last), (changes.len() - 1) as f64);
    let mut frames_a_second = Span { least: redrawn / lasted.most, most: redrawn / lasted.least };
    // A camera under twice the display's rate misses frames, or sees one frame blend into the next as two.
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
