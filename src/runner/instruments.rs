//! Shows the log of the consoles beside a step, fails a test at a line such as a panic, and leaves the relays as the rig
//! file says.

use std::time::Duration;

use super::Runner;
use super::test::{TestRun, reason_of};
use crate::base::{Outcome, Stop};
use crate::journal::{LogLine, Phase, RunEnd, Status, StepKind, StepRecord};
use crate::rig::LoggedLine;

/// So many lines are shown beside a step.
const SHOWN_LINES: usize = 40;
const LONGEST_SHOWN_LINE: usize = 400;

impl Runner<'_> {
    /// Call this when a step has ended.
    pub(super) fn add_log(&mut self, step: &mut StepRecord, device: usize, secret: bool) {
        let instruments = self.rig.instruments();
        if !instruments.has_consoles() {
            return;
        }
        self.last_step = Some((step.cell.clone(), device));
        if secret {
            instruments.hide_lines_of_action();
        }
        if !step.passed() {
            step.log = instruments.last_lines(SHOWN_LINES).into_iter().map(|line| self.shown(line)).collect();
        }
        self.write_log(false);
    }

    /// A secret is hidden first, because a part of one would not be recognised.
    fn shown(&self, LoggedLine { at, instrument, is_sent, mut text }: LoggedLine) -> LogLine {
        self.redactor.mask(&mut text);
        if text.len() > LONGEST_SHOWN_LINE {
            text.replace_range(text.floor_char_boundary(LONGEST_SHOWN_LINE).., "…");
        }
        LogLine { at: (at.seconds() * 1000.0).round() / 1000.0, instrument, sent: is_sent, text }
    }

    fn write_log(&mut self, all: bool) {
        if let Err(problem) = self.device_log.update(&self.rig.instruments(), &self.redactor, all) {
            self.note(None, problem.in_one_line());
        }
    }

    /// Fails the test if a console has said one of the lines that the rig file names. That may be in its setup too.
    pub(super) fn watch_consoles(&mut self, run: &mut TestRun) -> Result<(), Stop> {
        let Some((cell, device)) = self.last_step.clone() else { return Ok(()) };
        let Some(line) = self.rig.instruments().take_fatal_line()? else { return Ok(()) };
        let line = self.shown(line);
        let mut step = self.begin(run, StepKind::Check, device, cell, "no line of fail_on".into());
        (step.object, step.outcome, step.seen) = (Some(line.instrument), Some(Outcome::Failed), Some(line.text));
        self.add_log(&mut step, device, false);
        // A screen that could not be read, or a link that broke, is explained by the crash.
        run.finding.take_if(|(status, _)| matches!(status, Status::Unreadable | Status::Error));
        let (phase, checks_only) = (std::mem::replace(&mut run.phase, Phase::Test), run.checks_only);
        self.fail(run, Outcome::Failed, step.finding());
        // The teardown may be what brings the device back.
        (run.phase, run.checks_only) = (phase, if phase == Phase::Teardown { checks_only } else { run.checks_only });
        self.record(step);
        Ok(())
    }

    /// The last action of a test may still crash the device.
    fn await_last_lines(&mut self) -> Result<(), Stop> {
        if !self.rig.instruments().has_fatal_lines() || !self.may_touch() {
            return Ok(());
        }
        let quiet = Duration::from_millis(self.conditions.settings.quiet_ms.into());
        let actions = self.devices.iter_mut().flatten().filter_map(|device| device.last_action().ok());
        let due = actions.map(|action| action.at + quiet).max().unwrap_or_default();
        self.wait_and_watch(due - self.clock.now())
    }

    pub(super) fn end_instruments_of_test(&mut self, run: &mut TestRun) {
        if let Err(stop) = self.await_last_lines().and_then(|()| self.watch_consoles(run)) {
            let reason = reason_of(&stop);
            self.stop(run, stop, reason);
        }
        self.redactor.learn(&self.plan.secrets, &run.stored);
        self.rig.instruments().end_test();
        self.write_log(false);
    }

    /// Leaves the relays as the rig file says. If one stays as it is, or a panic could not have been heard, the run must
    /// not count as good.
    pub(super) fn end_instruments_of_run(&mut self) {
        let instruments = self.rig.instruments();
        let unwatched = instruments.unwatched_consoles().into_iter().filter(|_| self.last_step.is_some());
        for problem in instruments.tear_down().into_iter().chain(unwatched.collect::<Vec<_>>()) {
            self.note(None, problem.in_one_line());
            self.end(RunEnd::Aborted(problem.in_one_line()));
        }
        self.write_log(true);
    }
}
