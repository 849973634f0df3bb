//! Keeps the log of the consoles, fails a test at a line such as a panic, and leaves the relays as the rig file says.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::Duration;

use super::Runner;
use super::test::{TestRun, reason_of};
use crate::base::{CellRef, Outcome, Problem, Stop, Time};
use crate::journal::{DEVICE_LOG, LogLine, Phase, RunEnd, Status, StepKind, StepRecord};
use crate::rig::{LogCursor, LoggedLine};

/// So many lines are shown beside a step.
const SHOWN_LINES: usize = 40;
const LONGEST_SHOWN_LINE: usize = 400;
/// A console at 115200 baud takes more than four hours for this, if it never pauses.
const LARGEST_FILE: usize = 200 << 20;

#[derive(Default)]
pub(super) struct DeviceLog {
    /// Made for the first line.
    file: Option<BufWriter<File>>,
    written: usize,
    cursor: LogCursor,
    /// The cell and the device of the last step. A fatal line is reported there.
    last_step: Option<(CellRef, usize)>,
}

fn seconds(at: Time) -> f64 {
    (at.seconds() * 1000.0).round() / 1000.0
}

impl Runner<'_> {
    /// Call this when a step has ended.
    pub(super) fn add_log(&mut self, step: &mut StepRecord, device: usize, secret: bool) {
        let instruments = self.rig.instruments();
        if !instruments.has_consoles() {
            return;
        }
        self.device_log.last_step = Some((step.cell.clone(), device));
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
        LogLine { at: seconds(at), instrument, sent: is_sent, text }
    }

    fn write_log(&mut self, all: bool) {
        if self.device_log.written > LARGEST_FILE {
            return;
        }
        let lines = self.rig.instruments().take_lines(&mut self.device_log.cursor, all);
        let path = self.conditions.folder.join(DEVICE_LOG);
        if let Err(error) = self.append_to_log(lines, &path) {
            self.device_log.written = usize::MAX;
            self.note(None, Problem::io("write", &path, error).in_one_line());
        } else if self.device_log.written > LARGEST_FILE {
            self.note(None, format!("{DEVICE_LOG} has {} MB, so it ends here", LARGEST_FILE >> 20));
        }
    }

    fn append_to_log(&mut self, lines: Vec<LoggedLine>, path: &std::path::Path) -> std::io::Result<()> {
        let log = &mut self.device_log;
        if log.file.is_none() && !lines.is_empty() {
            std::fs::create_dir_all(self.conditions.folder)?;
            log.file = Some(BufWriter::new(File::create(path)?));
        }
        let Some(file) = &mut log.file else { return Ok(()) };
        for LoggedLine { at, instrument, is_sent, mut text } in lines {
            self.redactor.mask(&mut text);
            let line = format!("{:10.3} {instrument} {} {text}\n", at.seconds(), if is_sent { '>' } else { '<' });
            log.written += line.len();
            file.write_all(line.as_bytes())?;
        }
        file.flush()
    }

    /// Fails the test if a console has said one of the lines that the rig file names. That may be in its setup too.
    pub(super) fn watch_consoles(&mut self, run: &mut TestRun) -> Result<(), Stop> {
        let Some((cell, device)) = self.device_log.last_step.clone() else { return Ok(()) };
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

    /// The last action of a test may still crash the device, so that gets its time first.
    pub(super) fn end_instruments_of_test(&mut self, run: &mut TestRun) {
        let instruments = self.rig.instruments();
        let mut watch = || {
            if instruments.has_fatal_lines() && self.may_touch() {
                let acted = self.devices.iter_mut().flatten().filter_map(|device| device.last_action().ok());
                let due = acted
                    .map(|action| action.at)
                    .max()
                    .map(|at| at + Duration::from_millis(self.conditions.settings.quiet_ms.into()));
                self.wait_and_watch(due.unwrap_or_default() - self.clock.now())?;
            }
            self.watch_consoles(run)
        };
        if let Err(stop) = watch() {
            let reason = reason_of(&stop);
            self.stop(run, stop, reason);
        }
        self.redactor.learn(&self.plan.secrets, &run.stored);
        instruments.end_test();
        self.write_log(false);
    }

    /// Leaves the relays as the rig file says. If one stays as it is, or a panic could not have been heard, the run must
    /// not count as good.
    pub(super) fn end_instruments_of_run(&mut self) {
        let instruments = self.rig.instruments();
        let unwatched = instruments.unwatched_consoles().into_iter().filter(|_| self.device_log.last_step.is_some());
        for problem in instruments.tear_down().into_iter().chain(unwatched.collect::<Vec<_>>()) {
            self.note(None, problem.in_one_line());
            self.end(RunEnd::Aborted(problem.in_one_line()));
        }
        self.write_log(true);
    }
}
