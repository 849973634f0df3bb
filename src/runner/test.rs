//! Runs one test with its setup and teardown, and decides what follows a step that does not pass.

use std::sync::Arc;
use std::time::Duration;

use super::anticipate::Remaining;
use super::capture::Captures;
use super::{Cutoff, Runner, is_safety_stop};
use crate::base::{Mode, OnFail, Outcome, Stop, Variables};
use crate::device::Device;
use crate::gui_map::ScreenMap;
use crate::journal::{Event, Phase, RunEnd, Status, StepKind, TestId};
use crate::plan::{BlockMode, BlockRun, Entry, Sequence, StepJob, Test};

const MAX_FAILED_SETUPS: u32 = 3;

/// The rest of the setup, the test's own sequence or the teardown is left out.
pub(super) struct Skipped;

pub(super) struct TestRun<'a> {
    pub id: TestId,
    pub name: &'a str,
    pub phase: Phase,
    /// What `<<store>>` has kept. It lasts for one test.
    pub stored: Variables,
    pub captures: Captures,
    /// From the first step that did not pass.
    pub finding: Option<(Status, String)>,
    /// After a failure, checks are still read, up to the next press.
    pub checks_only: bool,
    /// Waits that are worth making only if a check follows.
    pub pending_wait: Duration,
    /// The device and screen that the test has last come to.
    pub screen: Option<(usize, &'a Arc<ScreenMap>)>,
    pub next_row: TestId,
    /// The round of each loop that is running, the outermost first.
    pub rounds: Vec<u32>,
    /// Of all its loops together.
    pub rounds_begun: u64,
    /// What has first gone wrong in the innermost loop.
    pub trouble: Option<Status>,
}

impl TestRun<'_> {
    pub fn is_on_screen_of(&self, block: &BlockRun) -> bool {
        self.screen.is_some_and(|(device, screen)| device == block.device && Arc::ptr_eq(screen, &block.screen))
    }

    fn find(&mut self, status: Status, reason: String) {
        self.trouble.get_or_insert(status);
        // When the setup or the teardown goes wrong, that says nothing about the subject of the test.
        let finding = match (self.phase, status) {
            (Phase::Test, _) | (_, Status::Interrupted) => (status, reason),
            (Phase::Setup, _) => (Status::Error, format!("in the setup, {reason}")),
            (Phase::Teardown, _) => (Status::Error, format!("in the teardown, {reason}")),
        };
        self.captures.withhold(status, &finding.1);
        self.finding.get_or_insert(finding);
    }
}

impl<'a> Runner<'a> {
    /// None if the run ended before it could start.
    pub(super) fn run_test(
        &mut self,
        test: &'a Test,
        id: TestId,
        stored: &Variables,
    ) -> Option<(Status, Option<String>)> {
        let mut run = self.start_test(id, test.name(), stored)?;
        let mut first_row = id + 1;
        for (phase, sequence) in test.phases() {
            (run.phase, run.checks_only, run.pending_wait, run.screen, run.next_row) =
                (phase, false, Duration::ZERO, None, first_row);
            first_row += sequence.verdicts() as TestId;
            if self.may_touch() && (phase == Phase::Teardown || run.finding.is_none()) {
                _ = self.run_sequence(&mut run, sequence);
            }
            if phase == Phase::Setup && self.may_touch() {
                self.count_setup(&run);
            }
        }
        Some(self.end_test(run))
    }

    pub(super) fn start_test(&mut self, id: TestId, name: &'a str, stored: &Variables) -> Option<TestRun<'a>> {
        if !self.get_ready() {
            return None;
        }
        self.emit(Event::TestStarted { test: id, at: self.now(), rig: None });
        Some(TestRun {
            id,
            name,
            phase: Phase::Setup,
            stored: stored.clone(),
            captures: Captures::default(),
            finding: None,
            checks_only: false,
            pending_wait: Duration::ZERO,
            screen: None,
            next_row: 0,
            rounds: Vec::new(),
            rounds_begun: 0,
            trouble: None,
        })
    }

    pub(super) fn end_test(&mut self, mut run: TestRun) -> (Status, Option<String>) {
        if self.may_touch()
            && let Err(stop) = self.finish_touches().and_then(|()| self.prove_taps(&mut run))
        {
            let reason = reason_of(&stop);
            self.stop(&mut run, stop, reason);
        }
        self.end_instruments_of_test(&mut run);
        let (status, reason) = match run.finding {
            Some((status, reason)) => {
                if self.may_retry {
                    self.first_failures.entry(run.id).or_insert_with(|| reason.clone());
                }
                (status, Some(reason))
            }
            None if run.captures.generated => (Status::Generated, None),
            None => match self.first_failures.get(&run.id) {
                Some(first_failure) => (Status::Flaky, Some(first_failure.clone())),
                None => (Status::Passed, None),
            },
        };
        self.pictures.end_test(status.is_good());
        run.captures.into_blocks().for_each(|block| self.emit(Event::Captured(block)));
        self.emit(Event::TestEnded { test: run.id, at: self.now(), status, reason: reason.clone() });
        (status, reason)
    }

    fn prove_taps(&mut self, run: &mut TestRun) -> Result<(), Stop> {
        // The doubt is about the test's own verdict, although the teardown came last.
        run.phase = Phase::Test;
        self.devices.iter_mut().flatten().filter(|_| run.finding.is_none()).try_for_each(Device::prove_taps)
    }

    pub(super) fn may_touch(&self) -> bool {
        self.fault.is_none() && !matches!(self.cutoff, Some(Cutoff::Run(RunEnd::Interrupted)))
    }

    fn count_setup(&mut self, run: &TestRun) {
        // A test counts once, however often it is tried.
        self.failed_setups = if run.finding.is_some() { self.failed_setups + u32::from(!self.may_retry) } else { 0 };
        if self.failed_setups >= MAX_FAILED_SETUPS {
            self.end(RunEnd::Aborted(format!("the setup failed {MAX_FAILED_SETUPS} times in a row")));
        }
    }

    pub(super) fn run_sequence(&mut self, run: &mut TestRun<'a>, sequence: &'a Sequence) -> Result<(), Skipped> {
        self.run_entries(run, sequence, &sequence.entries, Remaining::default())
    }

    pub(super) fn run_entries(
        &mut self,
        run: &mut TestRun<'a>,
        sequence: &'a Sequence,
        entries: &'a [Entry],
        outer: Remaining,
    ) -> Result<(), Skipped> {
        entries.iter().enumerate().try_for_each(|(index, entry)| {
            let later = Remaining { entries: &entries[index + 1..], again: None, outer: Some(&outer) };
            match entry {
                Entry::Block(block) => self.run_block(run, sequence, block, later),
                Entry::Link(linked) => self.run_entries(run, linked, &linked.entries, later),
                Entry::Loop(a_loop) => self.run_loop(run, sequence, a_loop, later),
                Entry::Choice(choice) => self.run_choice(run, sequence, choice, later),
                Entry::Rows(rows) => self.run_rows(run, sequence, rows),
                Entry::Action(action) => {
                    self.anticipate(action.device, &[], later);
                    self.run_action(run, sequence, action)
                }
            }
        })
    }

    pub(super) fn heed_consoles(&mut self, run: &mut TestRun) -> Result<(), Skipped> {
        self.watch_consoles(run).map_err(|stop| self.stop(run, stop.clone(), reason_of(&stop)))
    }

    fn run_block(
        &mut self,
        run: &mut TestRun<'a>,
        sequence: &'a Sequence,
        block: &'a BlockRun,
        later: Remaining,
    ) -> Result<(), Skipped> {
        self.heed_consoles(run)?;
        self.anticipate(block.device, &block.steps, later);
        // After a failure, a screen is worth waiting for only if there is something to read on it.
        if run.checks_only && block.steps.first().is_some_and(|step| self.presses(run, sequence, step)) {
            return Err(Skipped);
        }
        let looks = block.block_mode == BlockMode::IfShowing || !run.is_on_screen_of(block) || block.steps.is_empty();
        if looks && !self.enter_screen(run, sequence, block)? {
            return Ok(());
        }
        run.screen = Some((block.device, &block.screen));
        run.captures.begin(run.id, sequence, block);
        let first_press = block.steps.iter().position(|step| step.job == StepJob::Act);
        for (index, step) in block.steps.iter().enumerate() {
            self.anticipate(block.device, &block.steps[index + 1..], later);
            if first_press == Some(index) {
                self.picture_screen(run, sequence, block)?;
            }
            self.run_step(run, sequence, block, step)?;
        }
        // Taking a picture would make the next check miss its moment.
        if first_press.is_none() && !self.devices.iter().flatten().any(Device::anticipates) {
            self.picture_screen(run, sequence, block)?;
        }
        run.captures.complete(block.mode == Mode::Gen);
        Ok(())
    }

    /// Each row is a test, so it runs even if the one before did not pass.
    fn run_rows(&mut self, run: &mut TestRun<'a>, sequence: &Sequence, rows: &'a [Test]) -> Result<(), Skipped> {
        if run.checks_only {
            return Err(Skipped);
        }
        let mut all_good = true;
        for row in rows {
            let mut step =
                self.begin(run, StepKind::Row, row.body.device, sequence.cell(), format!("row {}", row.name()));
            let Some((status, reason)) = self.run_test(row, run.next_row, &run.stored) else {
                let interrupted = matches!(self.cutoff, Some(Cutoff::Run(RunEnd::Interrupted)));
                run.find(
                    if interrupted { Status::Interrupted } else { Status::Error },
                    format!("the row {} was not run", row.name()),
                );
                return Err(Skipped);
            };
            run.next_row += row.verdicts() as TestId;
            run.captures.generated |= status == Status::Generated;
            step.why = reason;
            step.outcome = outcome_of(status);
            if !status.is_good() {
                run.find(status, step.finding());
                all_good = false;
            }
            self.record(step);
        }
        run.screen = None;
        let goes_on = all_good || (self.conditions.settings.on_fail == OnFail::Continue && run.phase == Phase::Test);
        run.checks_only = !goes_on;
        if self.may_touch() { Ok(()) } else { Err(Skipped) }
    }

    /// A step was carried out, and did not pass.
    pub(super) fn fail(&mut self, run: &mut TestRun, outcome: Outcome, reason: String) {
        run.find(if outcome == Outcome::Failed { Status::Failed } else { Status::Unreadable }, reason.clone());
        if !run.checks_only {
            let choice = self.after_failure(run, &reason);
            run.checks_only = choice != OnFail::Continue || run.phase == Phase::Setup;
        }
    }

    /// A step could not be carried out.
    pub(super) fn stop(&mut self, run: &mut TestRun, stop: Stop, reason: String) -> Skipped {
        run.find(if stop == Stop::Interrupted { Status::Interrupted } else { Status::Error }, reason.clone());
        match stop {
            Stop::Interrupted => self.end(RunEnd::Interrupted),
            Stop::Rig(fault) => {
                if is_safety_stop(&fault) {
                    self.end(RunEnd::Aborted(fault.in_one_line()));
                }
                self.fault = Some(fault);
            }
            Stop::Test(_) if run.checks_only => {}
            Stop::Test(_) => _ = self.after_failure(run, &reason),
        }
        Skipped
    }

    /// Follows `on_fail`, as far as it concerns the tests to come.
    fn after_failure(&mut self, run: &TestRun, reason: &str) -> OnFail {
        let choice = match self.conditions.settings.on_fail {
            OnFail::Ask => self.ask_what_next(reason),
            OnFail::StopSet | OnFail::StopSuite if self.may_retry => self.pause_at_failure(reason, OnFail::StopTest),
            choice => self.pause_at_failure(reason, choice),
        };
        let why = |what| format!("the {what} was stopped when test {} did not pass", run.name);
        match choice {
            OnFail::StopSet => _ = self.cutoff.get_or_insert(Cutoff::Set(why("set"))),
            OnFail::StopSuite => self.end(RunEnd::Stopped(why("run"))),
            OnFail::Continue | OnFail::StopTest | OnFail::Ask => {}
        }
        choice
    }
}

/// The outcome of a step that stands for a whole row or loop.
pub(super) fn outcome_of(status: Status) -> Option<Outcome> {
    match status {
        Status::Passed | Status::Generated | Status::Flaky => Some(Outcome::Passed),
        Status::Failed => Some(Outcome::Failed),
        Status::Unreadable => Some(Outcome::Unreadable),
        Status::Error | Status::Interrupted | Status::NotRun => None,
    }
}

pub(super) fn reason_of(stop: &Stop) -> String {
    match stop {
        Stop::Rig(problem) => format!("rig fault: {}", problem.in_one_line()),
        Stop::Test(problem) => problem.in_one_line(),
        Stop::Interrupted => "interrupted".into(),
    }
}
