//! Runs the observer on timelines: lists of what the screen shows, and from when.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shows {
    Right,
    Wrong,
    Empty,
    Blurred,
    /// The object's place looks right, but the screen is dead.
    Dead,
}
use Shows::{Blurred, Dead, Empty, Right, Wrong};

/// The touch is at 0, and all times are in milliseconds. Each entry of `scenes` is a different picture.
#[derive(Clone, Debug)]
struct Timeline {
    scenes: Vec<(u64, Shows)>,
    mode: Mode,
    hold: Hold,
    is_absence: bool,
    noisy: bool,
    started: u64,
    frame_ms: u64,
    reading_ms: u64,
    /// No frame is taken between these two times.
    unwatched: (u64, u64),
}

struct Run {
    verdict: Verdict,
    ended: u64,
    /// The scene of each judged frame, and whether the frame was still.
    judged: Vec<(usize, bool)>,
    popup_looks: usize,
}

const QUIET: u64 = 1000;
const TIMEOUT: u64 = 5000;

fn at(ms: u64) -> Time {
    Time(Duration::from_millis(ms))
}

fn timeline(hold: Hold, scenes: &[(u64, Shows)]) -> Timeline {
    Timeline {
        scenes: scenes.into(),
        mode: Mode::Wait,
        hold,
        is_absence: false,
        noisy: false,
        started: 0,
        frame_ms: 40,
        reading_ms: 0,
        unwatched: (0, 0),
    }
}

fn transient(hold: Hold, scenes: &[(u64, Shows)]) -> Timeline {
    Timeline { mode: Mode::Transient, ..timeline(hold, scenes) }
}

/// Pictures that take turns, each for a period.
fn repeating(period: u64, shows: &[Shows]) -> Vec<(u64, Shows)> {
    (0..20_000).step_by(period as usize).zip(shows.iter().copied().cycle()).collect()
}

impl Timeline {
    fn scene(&self, ms: u64) -> usize {
        self.scenes.iter().rposition(|(from, _)| *from <= ms).unwrap()
    }

    fn judgement(&self, shows: Shows) -> Judgement {
        let result = match shows {
            Right | Dead => Ok(()),
            Wrong => Err(Verdict::compared(false, "wrong")),
            Empty => Err(Verdict::compared(false, "")),
            Blurred => Err(Verdict::unreadable("blurred")),
        };
        let needs_screen = self.hold == Hold::Quiet && self.mode == Mode::Wait;
        Judgement { result, hold: self.hold, needs_screen, is_absence: self.is_absence, is_empty: shows == Empty }
    }

    fn run(&self) -> Run {
        let rules = Rules {
            mode: self.mode,
            timeout: at(TIMEOUT).0,
            quiet: at(QUIET).0,
            ends_if_restless: false,
            started: at(self.started),
            touched: Some(at(0)),
            noisy: self.noisy,
        };
        let mut now = if self.mode == Mode::Wait { self.started.max(150) } else { 0 };
        let (mut observer, mut action) = (Observer::new(rules, at(now), Duration::ZERO), Action::Look);
        let (mut busy_until, mut still) = (now, false);
        let mut run = Run { verdict: Verdict::passed(), ended: 0, judged: Vec::new(), popup_looks: 0 };
        loop {
            assert!(now < 10 * TIMEOUT, "it never ends: {self:?}");
            let due = match action {
                Action::Accept => return Run { ended: now, ..run },
                Action::Reject(verdict) => return Run { verdict, ended: now, ..run },
                Action::Judge => {
                    run.judged.push((self.scene(now), still));
                    busy_until = now + self.reading_ms;
                    action = observer.judged(self.judgement(self.scenes[self.scene(now)].1));
                    continue;
                }
                Action::Look => now,
                Action::LookSoon => now + 65,
                Action::LookAt(time) => time.0.as_millis() as u64,
                Action::LookForPopups => {
                    run.popup_looks += 1;
                    now
                }
            };
            let next = due.max(busy_until).max(now + self.frame_ms);
            let next = if (self.unwatched.0..self.unwatched.1).contains(&next) { self.unwatched.1 } else { next };
            let scene = self.scene(next);
            still = scene == self.scene(now);
            action = observer.frame(Frame {
                at: at(next),
                still,
                changed: run.judged.last().is_some_and(|(judged, _)| *judged != scene),
                gap: at(next - now).0,
                screen: Some(if self.scenes[scene].1 == Dead { Err(Verdict::unreadable("dead")) } else { Ok(()) }),
            });
            now = next;
        }
    }

    fn outcome(&self) -> Outcome {
        self.run().verdict.outcome
    }
}

#[test]
fn an_old_value_does_not_pass_when_a_wrong_one_follows_in_the_quiet_time() {
    for answer in [300, 500, 990] {
        assert_eq!(timeline(Hold::UntilAnswer, &[(0, Right), (answer, Wrong)]).outcome(), Outcome::Failed);
    }
}

#[test]
fn a_value_that_was_seen_to_come_passes_at_once() {
    let run = timeline(Hold::UntilAnswer, &[(0, Wrong), (300, Right)]).run();
    assert!(run.verdict.is_pass() && run.ended < 450, "{}", run.ended);
}

#[test]
fn the_wait_for_an_answer_counts_from_the_touch() {
    let unchanged = timeline(Hold::UntilAnswer, &[(0, Right)]);
    assert_eq!(unchanged.run().ended, QUIET);
    assert_eq!(Timeline { started: 3000, ..unchanged }.run().ended, 3040);
}

#[test]
fn a_picture_that_stands_is_judged_once_and_a_pop_up_is_suspected_once() {
    let run = timeline(Hold::No, &[(0, Blurred)]).run();
    assert_eq!((run.verdict.outcome, run.judged.len(), run.popup_looks), (Outcome::Unreadable, 1, 1));
    assert!((TIMEOUT..TIMEOUT + 300).contains(&run.ended));
}

#[test]
fn an_absence_holds_through_the_ticks_of_a_clock() {
    for tick in [1000, 500, 100] {
        let ticking = Timeline { is_absence: true, ..timeline(Hold::Quiet, &repeating(tick, &[Right])) };
        let run = ticking.run();
        assert!(run.verdict.is_pass() && run.ended < 2 * QUIET, "{tick}: {}", run.ended);
    }
}

#[test]
fn a_blinking_text_is_not_absent_however_slowly_it_is_read() {
    for (period, reading_ms) in [(500, 0), (500, 1000), (250, 1000), (100, 0), (700, 1400)] {
        let blinking = timeline(Hold::Quiet, &repeating(period, &[Right, Wrong]));
        assert_ne!(Timeline { reading_ms, ..blinking }.outcome(), Outcome::Passed, "{period}, {reading_ms}");
    }
    let beside_a_clock = timeline(Hold::Quiet, &repeating(250, &[Right, Right, Wrong, Wrong]));
    assert_ne!(Timeline { is_absence: true, ..beside_a_clock }.outcome(), Outcome::Passed);
}

#[test]
fn the_quiet_time_counts_only_while_the_screen_is_alive() {
    let dead = |scenes| Timeline { is_absence: true, ..timeline(Hold::Quiet, scenes) };
    assert_eq!(dead(&[(0, Dead)]).run().verdict, Verdict::unreadable("dead"));
    assert_eq!(dead(&[(0, Right), (900, Dead)]).outcome(), Outcome::Unreadable);
    assert_eq!(dead(&[(0, Dead), (2000, Right), (2600, Wrong)]).outcome(), Outcome::Failed);
    assert_eq!(dead(&[(0, Dead), (2000, Right)]).outcome(), Outcome::Passed);
}

#[test]
fn one_noisy_frame_costs_no_second_reading() {
    let rules = Rules {
        ends_if_restless: false,
        mode: Mode::Wait,
        timeout: at(TIMEOUT).0,
        quiet: at(QUIET).0,
        started: at(0),
        touched: None,
        noisy: true,
    };
    let frame = |ms, still, changed| Frame { at: at(ms), still, changed, gap: Duration::ZERO, screen: None };
    let mut observer = Observer::new(rules, at(0), Duration::ZERO);
    assert_eq!(observer.frame(frame(40, true, false)), Action::Judge);
    assert_eq!(observer.judged(timeline(Hold::No, &[]).judgement(Wrong)), Action::LookSoon);
    assert_eq!(observer.frame(frame(80, true, true)), Action::Look);
    assert_eq!(observer.frame(frame(120, false, false)), Action::LookSoon);
}

#[test]
fn a_message_that_must_not_come_fails_whenever_it_was_there() {
    let early = transient(Hold::Quiet, &[(0, Wrong), (300, Right)]);
    let during_a_wait =
        Timeline { started: 4000, ..transient(Hold::Quiet, &[(0, Right), (2500, Wrong), (2700, Right)]) };
    assert_eq!([early.outcome(), during_a_wait.outcome()], [Outcome::Failed; 2]);
    assert_eq!(transient(Hold::Quiet, &[(0, Right), (300, Blurred), (600, Right)]).outcome(), Outcome::Unreadable);
    assert_eq!(Timeline { mode: Mode::TransientResumed, ..early }.outcome(), Outcome::Passed);
}

#[test]
fn a_gap_in_the_frames_is_doubt_about_a_message() {
    let missed = |hold, shows| Timeline { unwatched: (100, 2000), ..transient(hold, &[(0, shows)]) };
    assert_eq!(missed(Hold::Quiet, Right).outcome(), Outcome::Unreadable);
    assert_eq!(missed(Hold::No, Empty).outcome(), Outcome::Unreadable);
    assert_eq!(transient(Hold::No, &[(0, Empty)]).outcome(), Outcome::Failed);
}

#[test]
fn a_short_message_passes_unless_it_was_there_before_the_touch() {
    let scenes = [(0, Right), (600, Empty)];
    assert_eq!(transient(Hold::UntilAnswerOrGone, &scenes).outcome(), Outcome::Passed);
    assert_eq!(transient(Hold::UntilAnswer, &scenes).outcome(), Outcome::Failed);
    let replaced = transient(Hold::UntilAnswerOrGone, &[(0, Right), (500, Wrong), (2000, Empty)]);
    assert_eq!(replaced.run().verdict, Verdict::compared(false, "wrong"));
}

#[test]
fn on_any_timeline_a_verdict_has_its_evidence_and_comes_in_time() {
    let mut rng = fastrand::Rng::with_seed(14);
    let mut passes = 0;
    for _ in 0..3000 {
        let (mut scenes, mut from, longest) = (Vec::new(), 0, rng.u64(30..3000));
        while from < 3 * TIMEOUT {
            scenes.push((from, rng.choice([Right, Right, Wrong, Empty, Blurred]).unwrap()));
            from += rng.u64(10..longest);
        }
        let hold = rng.choice([Hold::No, Hold::UntilAnswer, Hold::Quiet]).unwrap();
        let line = Timeline {
            noisy: rng.bool(),
            frame_ms: rng.u64(10..300),
            reading_ms: rng.u64(0..500),
            ..timeline(hold, &scenes)
        };
        let Run { verdict, ended, judged, .. } = line.run();
        let shown = |(scene, _): &(usize, bool)| scenes[*scene].1;
        let has_failed = judged.iter().any(|frame| matches!(shown(frame), Wrong | Empty));
        assert!(judged.iter().all(|(_, still)| *still), "a moving frame was judged: {line:?}");
        assert!(ended <= TIMEOUT + 3 * QUIET, "{ended}: {line:?}");
        assert!(verdict.outcome != Outcome::Failed || has_failed && ended >= TIMEOUT, "{line:?}");
        if verdict.is_pass() {
            passes += 1;
            let (began, shows) = scenes[line.scene(ended)];
            assert!(shows == Right && judged.last() == Some(&(line.scene(ended), true)), "{line:?}");
            assert!(hold != Hold::UntilAnswer || has_failed || ended >= QUIET, "{line:?}");
            assert!(hold != Hold::Quiet || ended - began >= QUIET, "{line:?}");
        }
    }
    assert!((500..2800).contains(&passes), "{passes} timelines passed");
}
