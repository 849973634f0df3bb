//! Carries out the forms that need more than one look: `<<wait>>`, `<<stays>>`, `<<rising>>`, `<<falling>>`, and any
//! check of a value that never stands still. They are built around an object type's action, so they work for all types.

mod streak;
mod trend;

use std::sync::Arc;
use std::time::Duration;

use super::cell::Compiled;
use super::wrapper::{Action, ObjectKind};
use crate::base::{Direction, Mode, Outcome, Problem, Quantity, Stop, Value, Verdict};
use crate::device::{Device, Sample, Timing, is_restless};
use crate::gui_map::Object;
use streak::{FEWEST_FRAMES, Streak};
use trend::Trend;

/// Compiles a value that needs one look.
pub type Compile<'a> = &'a dyn Fn(&Arc<Object>, Mode, &Value) -> Compiled;

#[derive(Clone, Copy)]
enum Job {
    /// An ordinary check, of a value that may turn out to move.
    Check,
    Store,
    Stay(Duration),
    Follow {
        direction: Direction,
        is_negated: bool,
        stays: Option<Duration>,
    },
}

struct Watch {
    action: Box<dyn Action>,
    object: Arc<Object>,
    job: Job,
    wait: Option<Duration>,
    notes_time: bool,
    is_clock: bool,
}

pub fn compile(object: &Arc<Object>, kind: ObjectKind, mode: Mode, value: &Value, compile: Compile) -> Compiled {
    let (wait, value) = if let Value::Wait(span, inner) = value { (Some(*span), &**inner) } else { (None, value) };
    let (stays, value) = if let Value::Stays(span, inner) = value { (Some(*span), &**inner) } else { (None, value) };
    let watch = |action, job| -> Compiled {
        let (notes_time, is_clock) = (value.counts_from_now(), value.is_clock());
        Ok(Box::new(Watch { action, object: object.clone(), job, wait, notes_time, is_clock }))
    };
    if let Value::Trend(direction) = *value.innermost() {
        validate_watchable(object, kind, mode, &value.to_string())?;
        if mode == Mode::Atr || compile(object, Mode::Chk, &Value::Between(0.0, f64::INFINITY)).is_err() {
            let problem = Problem::new(format!("there is no number here that could be {direction}"));
            return Err(problem.help("use it on an object that shows a number or a time, in a CHK block"));
        }
        let job = Job::Follow { direction, is_negated: value.unwanted().is_some(), stays };
        return watch(compile(object, Mode::Gen, &Value::Capture)?, job);
    }
    if let Some(span) = stays {
        // A display counts as a measure, but has a state that can stay.
        let is_state = kind == ObjectKind::Measure && value.text().is_some();
        validate_watchable(object, if is_state { ObjectKind::Output } else { kind }, mode, "<<stays …>>")?;
        return watch(compile(object, mode, value)?, Job::Stay(span));
    }
    let patient = wait.map(|span| Arc::new(Object { timeout_s: Some(span.as_secs_f64()), ..Object::clone(object) }));
    let is_stored = matches!(value, Value::Stored);
    let action = compile(patient.as_ref().unwrap_or(object), mode, if is_stored { &Value::Capture } else { value })?;
    // A state such as "on" has no moving value, and GEN must not write one into a workbook.
    let may_move = !matches!(value, Value::Capture) && (object.shows_free_text() || value.text().is_none());
    if !may_move || action.presses() || object.transient || mode == Mode::Atr || kind == ObjectKind::Measure {
        return Ok(action);
    }
    watch(action, if is_stored { Job::Store } else { Job::Check })
}

fn validate_watchable(object: &Object, kind: ObjectKind, mode: Mode, form: &str) -> Result<(), Problem> {
    let help = match (kind, mode) {
        (_, Mode::Atr) | (ObjectKind::Output, _) | (ObjectKind::Input, Mode::Chk | Mode::Gen) => return Ok(()),
        (ObjectKind::Input, Mode::Set) => "a SET block enters it: put this row into a CHK block",
        (ObjectKind::Navigation, _) => "it is pressed, not checked; an ATR block can watch its attributes",
        (ObjectKind::Measure, _) => "it is measured once: give it a limit such as <<max 1.5>>",
    };
    Err(Problem::new(format!("the {} \"{}\" cannot take {form} here", object.kind, object.name)).help(help))
}

impl Action for Watch {
    fn presses(&self) -> bool {
        self.action.presses()
    }

    fn run(&self, device: &mut Device) -> Result<Verdict, Stop> {
        let verdict = match self.job {
            Job::Check => self.check(device),
            Job::Store => self.store(device),
            Job::Stay(span) => self.stay(device, span),
            Job::Follow { direction, is_negated, stays } => {
                self.follow(device, |timing| Trend::new(direction, is_negated, timing, self.wait, stays))
            }
        };
        let verdict =
            verdict.and_then(|verdict| if self.is_clock { self.prove_running(device, verdict) } else { Ok(verdict) });
        if self.notes_time {
            device.note(format!("the computer's clock showed {}", chrono::Local::now().format("%H:%M:%S")));
        }
        verdict
    }
}

impl Watch {
    fn sample(
        &self,
        device: &mut Device,
        follow: &mut dyn FnMut(Sample) -> Option<Verdict>,
    ) -> Result<Option<Verdict>, Stop> {
        device.sample(&|device| self.action.run(device), self.action.presses(), follow)
    }

    fn follow(&self, device: &mut Device, trend: impl FnOnce(Timing) -> Trend) -> Result<Verdict, Stop> {
        device.wait_as_usual(&self.object);
        let mut trend = trend(device.timing(&self.object, device.now())?);
        self.sample(device, &mut |sample| trend.add(sample)).map(or_hidden)
    }

    /// A clock that has just frozen still shows the right time. Only one with seconds can be seen to run so soon.
    fn prove_running(&self, device: &mut Device, verdict: Verdict) -> Result<Verdict, Stop> {
        let has_seconds = |seen: &String| Quantity::read(seen).is_ok_and(|time| time.has_seconds());
        if !verdict.is_pass() || !verdict.seen.as_ref().is_some_and(has_seconds) {
            return Ok(verdict);
        }
        let running = self.follow(device, |timing| Trend::new(Direction::Rising, false, timing, None, None))?;
        Ok(match running.outcome {
            Outcome::Passed => verdict,
            Outcome::Failed => {
                Verdict { why: Some("it shows the time now, but does not run forward".into()), ..running }
            }
            Outcome::Unreadable => running,
        })
    }

    fn check(&self, device: &mut Device) -> Result<Verdict, Stop> {
        // A pop-up gives the check a new start, but only once.
        for _ in 0..2 {
            let start = device.now();
            if let Some(verdict) = device.check_unless_restless(&|device| self.action.run(device))? {
                return Ok(verdict);
            }
            let timing = device.timing(&self.object, start)?;
            let mut streak = Streak::new(Duration::ZERO, timing, Some(self.wait.unwrap_or(timing.timeout)));
            if let Some(verdict) = self.sample(device, &mut |sample| streak.add(sample))? {
                return Ok(verdict);
            }
        }
        Ok(or_hidden(None))
    }

    fn stay(&self, device: &mut Device, span: Duration) -> Result<Verdict, Stop> {
        // What has come and gone since the touch is only in the frames that were logged.
        if self.object.transient && self.wait.is_none() {
            let verdict = self.action.run(device)?;
            if !verdict.is_pass() {
                return Ok(verdict);
            }
        }
        let mut streak = Streak::new(span, device.timing(&self.object, device.now())?, self.wait);
        self.sample(device, &mut |sample| streak.add(sample)).map(or_hidden)
    }

    /// A value that comes to rest in time is stored as it is then. Of one that does not, the middle one of a few
    /// readings is stored, so that a single wrong reading does no harm.
    fn store(&self, device: &mut Device) -> Result<Verdict, Stop> {
        let restless = self.action.run(device)?;
        if !is_restless(&restless) {
            return Ok(restless);
        }
        let timing = device.timing(&self.object, device.now())?;
        let mut readings: Vec<(Quantity, Verdict)> = Vec::new();
        let verdict = self.sample(device, &mut |Sample { at, verdict, .. }| {
            let quantity = verdict.seen.as_deref().filter(|_| verdict.is_pass()).map(Quantity::read);
            readings.extend(quantity.and_then(Result::ok).map(|quantity| (quantity, verdict)));
            let is_middle = |(quantity, _): &&(Quantity, Verdict)| {
                let orders: Option<Vec<_>> = readings.iter().map(|(other, _)| quantity.compared_with(other)).collect();
                orders.is_some_and(|orders| orders.into_iter().map(|order| order as i32).sum::<i32>().abs() <= 1)
            };
            let middle = readings.iter().filter(|_| readings.len() >= FEWEST_FRAMES).find(is_middle);
            let is_late = at > timing.start + timing.quiet * 2;
            middle.map(|(_, verdict)| verdict.clone()).or(is_late.then(|| restless.clone()))
        })?;
        Ok(or_hidden(verdict))
    }
}

fn or_hidden(verdict: Option<Verdict>) -> Verdict {
    verdict.unwrap_or_else(|| Verdict::unreadable("a pop-up came while it was watched"))
}
