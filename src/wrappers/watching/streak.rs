//! Decides from the samples of a check whether it has held without a break for long enough.

use std::time::Duration;

use crate::base::{Outcome, Time, Verdict};
use crate::device::{Sample, Timing};

/// So many frames must agree, since one may show a redraw that is half done.
pub const FEWEST_FRAMES: usize = 3;
/// So many frames in a row may be unreadable while the picture moves. A slow LCD blends two digits for that long.
const MOST_BLURRED_FRAMES: usize = 3;
/// A message could come and go in a longer gap between frames. Phones show theirs for 1.5 s or more.
pub const LONGEST_GAP: Duration = Duration::from_millis(1500);

pub struct Streak {
    span: Duration,
    timing: Timing,
    /// A streak that begins later does not count.
    begin_by: Time,
    /// Until then, a new streak may follow a broken one.
    may_restart: bool,
    /// When the streak began, and its last sample.
    running: Option<(Time, Time)>,
    passes: usize,
    /// The samples since the last one that passed, and how many of them failed.
    misses: usize,
    failures: usize,
    /// A failure that ends the check. Whether it blames the device depends on the next frames.
    last_word: Option<Verdict>,
}

impl Streak {
    /// With no `wait`, the streak must begin as soon as the device has had its time to answer.
    pub fn new(span: Duration, timing: Timing, wait: Option<Duration>) -> Streak {
        Streak {
            span,
            timing,
            begin_by: timing.answer_due.max(timing.start + wait.unwrap_or_default()),
            may_restart: wait.is_some(),
            running: None,
            passes: 0,
            misses: 0,
            failures: 0,
            last_word: None,
        }
    }

    /// Gives the verdict once there is one.
    pub fn add(&mut self, sample: Sample) -> Option<Verdict> {
        let is_final = sample.at > self.begin_by || self.running.is_some() && !self.may_restart;
        if sample.verdict.is_pass() { self.pass(sample, is_final) } else { self.miss(sample, is_final) }
    }

    fn pass(&mut self, sample: Sample, is_final: bool) -> Option<Verdict> {
        if let Some(failure) = self.last_word.take() {
            return Some(unconfirmed(failure));
        }
        let span = if sample.must_stay { self.span.max(self.timing.quiet) } else { self.span };
        let gap = self.running.map_or(Duration::ZERO, |(_, last)| sample.at - last);
        if sample.is_single_frame && !span.is_zero() && gap > LONGEST_GAP {
            if is_final {
                let why =
                    format!("it could not be watched for {:.1} s, so a change may have been missed", gap.as_secs_f64());
                return Some(Verdict::unreadable(why));
            }
            self.running = None;
        }
        let since = self.running.map_or(sample.at, |(since, _)| since);
        self.passes = if self.running.is_some() { self.passes + 1 } else { 1 };
        (self.running, self.misses, self.failures) = (Some((since, sample.at)), 0, 0);
        let has_frames = self.passes >= FEWEST_FRAMES || !sample.is_single_frame;
        (has_frames && sample.at - since >= span && sample.at >= self.timing.answer_due).then_some(sample.verdict)
    }

    fn miss(&mut self, sample: Sample, is_final: bool) -> Option<Verdict> {
        let has_failed = sample.verdict.outcome == Outcome::Failed;
        self.misses += 1;
        self.failures += usize::from(has_failed);
        // A still picture is no blend of two others.
        let is_lasting =
            self.misses > MOST_BLURRED_FRAMES || sample.is_still && (self.misses > 1 || !sample.is_single_frame);
        if !is_final {
            self.running = self.running.filter(|_| !has_failed && !is_lasting);
            return None;
        }
        if has_failed && (self.failures > 1 || !sample.is_single_frame) {
            return Some(self.explained(sample.verdict));
        }
        if has_failed {
            self.last_word = Some(sample.verdict);
            return None;
        }
        is_lasting.then(|| self.last_word.take().map_or(sample.verdict, unconfirmed))
    }

    fn explained(&self, failure: Verdict) -> Verdict {
        let remark = match self.running {
            _ if self.span.is_zero() => return failure,
            Some((since, last)) => {
                format!("it held for only {:.1} s of {} s", (last - since).as_secs_f64(), self.span.as_secs_f64())
            }
            None if self.may_restart => format!("it never held for {} s", self.span.as_secs_f64()),
            None => "it did not hold at the start; to wait for it, write <<wait SECONDS <<stays …>>>>".into(),
        };
        Verdict { why: Some(failure.why.map_or(remark.clone(), |why| format!("{why}; {remark}"))), ..failure }
    }
}

fn unconfirmed(failure: Verdict) -> Verdict {
    Verdict { seen: failure.seen, ..Verdict::unreadable("it looked wrong in a single frame") }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUIET: Duration = Duration::from_secs(1);

    /// One letter for each frame, 100 ms apart: pass, fail or unreadable. The last one goes on for ever.
    fn outcome(frames: &[u8], span_ms: u64, wait_ms: Option<u64>) -> Outcome {
        let timing = Timing { start: Time::default(), answer_due: Time(QUIET), timeout: QUIET * 5, quiet: QUIET };
        let mut streak = Streak::new(Duration::from_millis(span_ms), timing, wait_ms.map(Duration::from_millis));
        let verdict = (0..1000).find_map(|index: usize| {
            let verdict = match frames[index.min(frames.len() - 1)] {
                b'p' => Verdict::passed(),
                b'f' => Verdict::compared(false, "wrong"),
                _ => Verdict::unreadable("blurred"),
            };
            let at = Time(Duration::from_millis(100 * index as u64));
            streak.add(Sample { at, verdict, is_single_frame: true, is_still: false, must_stay: false })
        });
        verdict.expect("it ends").outcome
    }

    #[test]
    fn a_streak_may_begin_late_only_as_far_as_the_cell_allows() {
        let late = [&[b'f'; 20][..], b"p"].concat();
        assert_eq!(outcome(b"ffffp", 2000, None), Outcome::Passed);
        assert_eq!([outcome(&late, 2000, None), outcome(&late, 2000, Some(3000))], [Outcome::Failed, Outcome::Passed]);
        assert_eq!(
            [outcome(b"ppffp", 2000, None), outcome(b"ppffp", 2000, Some(3000))],
            [Outcome::Failed, Outcome::Passed]
        );
        assert_eq!([outcome(b"ppfp", 2000, None), outcome(b"ppuuuup", 2000, None)], [Outcome::Unreadable; 2]);
        assert_eq!(outcome(b"ppuup", 2000, None), Outcome::Passed);
    }

    #[test]
    fn a_pass_always_has_its_span_without_a_wrong_frame_and_a_failure_has_two_wrong_frames() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..5000 {
            let runs = (0..random.usize(1..8)).map(|_| vec![b"ppfu"[random.usize(..4)]; random.usize(1..12)]);
            let mut frames = runs.collect::<Vec<_>>().concat();
            frames.resize(200, frames[frames.len() - 1]);
            let (span, wait) = (random.usize(..15), random.bool().then(|| random.u64(..4000)));
            match outcome(&frames, 100 * span as u64, wait) {
                Outcome::Passed => {
                    let holds =
                        |run: &[u8]| run.len() > span && run.iter().filter(|frame| **frame == b'p').count() >= 3;
                    assert!(frames.split(|frame| *frame == b'f').any(holds), "{}", frames.escape_ascii());
                }
                Outcome::Failed => assert!(frames.iter().filter(|frame| **frame == b'f').count() > 1),
                Outcome::Unreadable => assert!(frames.iter().any(|frame| *frame != b'p')),
            }
        }
    }
}
