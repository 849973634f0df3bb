//! Gathers the attempts of one test, and decides which of them counts.

use indexmap::IndexMap;

use super::wording::{dismissals, is_a_check, on_device, urgency, verdict};
use crate::base::CellRef;
use crate::journal::{Event, ShrunkWalk, Status, StepKind, StepRecord, TestInfo};

pub struct TestResult<'a> {
    pub info: &'a TestInfo,
    pub last: Attempt<'a>,
    pub earlier: Vec<Attempt<'a>>,
    /// For a walk through a model that failed.
    pub(super) shrunk: Option<&'a ShrunkWalk>,
}

pub struct Attempt<'a> {
    pub status: Status,
    pub reason: Option<String>,
    pub seconds: f64,
    pub rig: &'a str,
    pub steps: Vec<&'a StepRecord>,
    pub notes: Vec<String>,
    pub(super) part: usize,
    started: f64,
}

/// A step that did not pass.
pub(super) struct Finding<'a> {
    pub step: &'a StepRecord,
    /// How often its cell went wrong again in just this way.
    pub repeats: usize,
    /// The move of a walk that it belongs to.
    pub during: Option<&'a StepRecord>,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(part: usize, rig: &'a str) -> Attempt<'a> {
        let (steps, notes) = Default::default();
        Attempt { status: Status::NotRun, reason: None, seconds: 0.0, rig, steps, notes, part, started: 0.0 }
    }

    /// The step that decided it, if it did not pass.
    pub fn first_failed_step(&self) -> Option<&'a StepRecord> {
        self.steps.iter().copied().find(|step| !step.passed() && step.kind != StepKind::Transition)
    }

    /// Every step that went wrong. A move or a loop is left out where it only repeats the outcome of a step within it.
    pub(super) fn findings(&self) -> Vec<Finding<'a>> {
        type Alike<'s> = (&'s CellRef, &'s str, &'s str, &'s Option<String>, &'s Option<String>);
        let (mut findings, mut latest) = (IndexMap::<Alike, Finding>::new(), None::<&StepRecord>);
        for step in self.steps.iter().copied().filter(|step| !step.passed()) {
            let is_within = |inner: &StepRecord| inner.at >= step.at && inner.rounds.len() > step.rounds.len();
            match step.kind {
                StepKind::Transition => {
                    findings.values_mut().for_each(|finding| _ = finding.during.get_or_insert(step));
                }
                StepKind::Loop if latest.is_some_and(is_within) => {}
                _ => {
                    let alike = (&step.cell, step.device.as_str(), step.value.as_str(), &step.seen, &step.why);
                    let first = Finding { step, repeats: 0, during: None };
                    findings.entry(alike).and_modify(|finding| finding.repeats += 1).or_insert(first);
                    latest = Some(step);
                }
            }
        }
        findings.into_values().collect()
    }

    /// Whether it found something, instead of passing or ending early.
    pub fn is_failure(&self) -> bool {
        matches!(self.status, Status::Failed | Status::Unreadable | Status::Error)
    }
}

impl<'a> TestResult<'a> {
    pub(super) fn new(info: &'a TestInfo, part: usize) -> TestResult<'a> {
        TestResult { info, last: Attempt::new(part, ""), earlier: Vec::new(), shrunk: None }
    }

    /// `fresh` is for the case that the event begins an attempt.
    pub(super) fn take(&mut self, event: &'a Event, at: f64, fresh: Attempt<'a>) {
        let has_run = self.last.status != Status::NotRun;
        match event {
            Event::TestStarted { rig, .. } => {
                // It counts as interrupted until its end is seen.
                let rig = rig.as_deref().unwrap_or(fresh.rig);
                let before = std::mem::replace(
                    &mut self.last,
                    Attempt { status: Status::Interrupted, rig, started: at, ..fresh },
                );
                self.earlier.extend(has_run.then_some(before));
            }
            Event::TestEnded { status: Status::NotRun, .. } if has_run => return,
            Event::TestEnded { status, reason, .. } => (self.last.status, self.last.reason) = (*status, reason.clone()),
            Event::Step(step) => {
                self.last.notes.extend(dismissals(step));
                self.last.steps.push(step);
            }
            Event::Note { text, .. } => self.last.notes.push(text.clone()),
            Event::Shrunk(walk) => self.shrunk = Some(walk),
            _ => {}
        }
        if self.last.status != Status::NotRun {
            self.last.seconds = (at - self.last.started).max(self.last.seconds);
        }
    }

    /// Fills in what can be known only from all events together. `cut_short` says why a part ended early.
    pub(super) fn settle(&mut self, cut_short: impl Fn(usize) -> Option<&'a str>, names_devices: bool) {
        for attempt in self.earlier.iter_mut().chain([&mut self.last]).filter(|attempt| !attempt.status.is_good()) {
            let early_end =
                || cut_short(attempt.part).unwrap_or("a rig, or the test that runs this row, stopped before it");
            let reason = attempt.reason.take().unwrap_or_else(|| early_end().into());
            let device = attempt.first_failed_step().filter(|_| names_devices).map(|step| step.device.as_str());
            attempt.reason = Some(on_device(reason, device));
        }
        // The attempts may come from different runs.
        if self.last.status == Status::Passed && self.earlier.iter().any(Attempt::is_failure) {
            self.last.status = Status::Flaky;
        }
    }

    /// The attempt that gives the test its result. Only an attempt that goes well can take back a failure: one that
    /// loses its cable or cannot read the screen says nothing against it.
    pub(super) fn counted(&self) -> &Attempt<'a> {
        let worst = self.attempts().rev().min_by_key(|attempt| urgency(attempt.status));
        worst.filter(|_| !self.last.status.is_good()).unwrap_or(&self.last)
    }

    /// All attempts but the one that counts.
    pub(super) fn other_attempts(&self) -> impl Iterator<Item = &Attempt<'a>> {
        let counted = self.counted();
        self.attempts().filter(move |attempt| !std::ptr::eq(*attempt, counted))
    }

    pub fn status(&self) -> Status {
        self.counted().status
    }

    /// Whether it ran, and did not go well at once.
    pub(super) fn needs_attention(&self) -> bool {
        !matches!(self.status(), Status::Passed | Status::Generated | Status::NotRun)
    }

    /// Whether it passed without comparing anything.
    pub fn checks_nothing(&self) -> bool {
        self.status() == Status::Passed && !self.last.steps.iter().any(|step| is_a_check(step))
    }

    pub fn verdict(&self) -> &'static str {
        verdict(self.status(), !self.checks_nothing())
    }

    /// Whose colour it takes.
    pub(super) fn tone(&self) -> Status {
        if self.checks_nothing() { Status::Error } else { self.status() }
    }

    pub fn attempts(&self) -> impl DoubleEndedIterator<Item = &Attempt<'a>> {
        self.earlier.iter().chain([&self.last])
    }

    /// The attempt that shows what went wrong: for a flaky test, the worst of those that did not pass.
    pub fn deciding_attempt(&self) -> &Attempt<'a> {
        let failures = self.earlier.iter().filter(|attempt| self.status() == Status::Flaky && attempt.is_failure());
        failures.min_by_key(|attempt| urgency(attempt.status)).unwrap_or(self.counted())
    }

    /// Empty for a test that passed.
    pub fn reason(&self) -> &str {
        self.deciding_attempt().reason.as_deref().unwrap_or_default()
    }

    /// How its attempts went, if there were several: `failed, failed, then passed`.
    pub fn history(&self) -> Option<String> {
        let earlier: Vec<&str> = self.earlier.iter().map(|attempt| attempt.status.word()).collect();
        let last = if self.last.status == Status::Flaky { Status::Passed } else { self.last.status };
        (!earlier.is_empty()).then(|| format!("{}, then {}", earlier.join(", "), last.word()))
    }

    /// Of all its attempts.
    pub fn seconds(&self) -> f64 {
        self.attempts().map(|attempt| attempt.seconds).sum()
    }
}
