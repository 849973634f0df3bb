//! Turns the events of a journal into tests, each with its attempts and their steps.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::wording::{dismissals, is_a_check, recovery, verdict};
use crate::base::{CellRef, Problem, SheetRef};
use crate::journal::{
    self, Coverage, Event, RunEnd, RunInfo, Status, StepRecord, TableCopy, TestId, TestInfo, TestKey, captured_blocks,
};

/// A run's journal, which names only files that are there.
pub struct RunRecord {
    pub folder: PathBuf,
    pub events: Vec<Event>,
}

pub struct Run<'a> {
    /// Of the first part.
    pub info: &'a RunInfo,
    /// One, unless runs were merged.
    pub parts: Vec<Part<'a>>,
    pub tests: Vec<TestResult<'a>>,
    /// A table that differs from one part to another is here twice.
    pub tables: Vec<&'a TableCopy>,
    /// Recoveries, and notes on the run as a whole.
    pub notes: Vec<String>,
    /// Rigs that dropped out, and shards that are missing.
    pub gaps: Vec<String>,
    /// Only for the walks of a state model.
    pub coverage: Option<&'a Coverage>,
    /// Whether a block was withheld from GEN, so that a `generated` test may have changed nothing.
    pub withheld: bool,
}

pub struct Part<'a> {
    pub info: &'a RunInfo,
    /// Missing if the program was killed.
    pub ending: Option<&'a RunEnd>,
    /// Whether a later part has run all that this one left.
    pub is_completed_by_rerun: bool,
    pub seconds: f64,
    /// Places among the run's tables.
    tables: HashMap<&'a SheetRef, usize>,
}

pub struct TestResult<'a> {
    pub info: &'a TestInfo,
    /// The one that counts.
    pub last: Attempt<'a>,
    pub earlier: Vec<Attempt<'a>>,
}

pub struct Attempt<'a> {
    pub status: Status,
    pub reason: Option<&'a str>,
    pub seconds: f64,
    pub rig: &'a str,
    pub steps: Vec<&'a StepRecord>,
    pub notes: Vec<String>,
    part: usize,
    started: f64,
}

impl RunRecord {
    /// The path may also be that of a file in the run's folder.
    pub fn read(path: &Path) -> Result<RunRecord, Problem> {
        let unread = |problem: Problem| match problem.help {
            Some(_) => problem,
            None => problem.help("name the folder of a run, as reports/…"),
        };
        let mut folder = dunce::canonicalize(path).map_err(|error| unread(Problem::io("read", path, error)))?;
        if folder.is_file() {
            folder.pop();
        }
        let mut events = journal::read(&folder).map_err(unread)?;
        events.iter_mut().for_each(|event| event.rename_files(|file| folder.join(file).is_file().then(|| file.into())));
        Ok(RunRecord { folder, events })
    }

    pub fn run(&self) -> Result<Run<'_>, Problem> {
        Run::of(&self.events)
            .ok_or_else(|| Problem::new("the journal has lost its first line").at(self.folder.as_path()))
    }
}

impl<'a> Run<'a> {
    /// None if the events are not those of a run.
    pub fn of(events: &'a [Event]) -> Option<Run<'a>> {
        let Event::RunStarted(info) = events.first()? else { return None };
        let (parts, tests, tables, notes, gaps) = Default::default();
        let mut run = Run { info, parts, tests, tables, notes, gaps, coverage: None, withheld: false };
        let mut places: HashMap<TestId, usize> = HashMap::new();
        events.iter().for_each(|event| run.take(event, &mut places));
        for block in captured_blocks(events) {
            let Some((why, &test)) = block.withheld.zip(places.get(&block.test)) else { continue };
            run.tests[test].last.notes.push(format!("the block \"{}\" is not written: {why}", block.block));
            run.withheld = true;
        }
        run.tests.iter_mut().for_each(|test| test.settle(&run.parts));
        let is_whole = run.count(Status::Interrupted) + run.count(Status::NotRun) == 0;
        let last_rerun = run.parts.iter().rposition(|part| part.info.options.rerun).unwrap_or(0);
        run.parts[..last_rerun].iter_mut().for_each(|part| part.is_completed_by_rerun = is_whole);
        Some(run)
    }

    fn take(&mut self, event: &'a Event, places: &mut HashMap<TestId, usize>) {
        if let Event::RunStarted(info) = event {
            self.parts.push(Part {
                info,
                ending: None,
                is_completed_by_rerun: false,
                seconds: 0.0,
                tables: HashMap::new(),
            });
        }
        let (test, at) = match event {
            Event::TestStarted { test, at, .. } | Event::TestEnded { test, at, .. } => (Some(*test), *at),
            Event::Step(step) => (Some(step.test), step.at + step.seconds),
            Event::Note { test, at, .. } => (*test, *at),
            Event::Recovered { at, .. } | Event::RunEnded { at, .. } => (None, *at),
            _ => (None, 0.0),
        };
        let number = self.parts.len() - 1;
        let part = &mut self.parts[number];
        part.seconds = part.seconds.max(at);
        match (event, test.and_then(|test| places.get(&test))) {
            (_, Some(&known)) => self.tests[known].take(event, at, Attempt::new(number, &part.info.rig)),
            (Event::TestSelected(info), _) => {
                places.insert(info.test, self.tests.len());
                self.tests.push(TestResult { info, last: Attempt::new(number, ""), earlier: Vec::new() });
            }
            (Event::Table(table), _) => {
                let known = self.tables.iter().position(|known| *known == table);
                part.tables.insert(&table.sheet, known.unwrap_or(self.tables.len()));
                self.tables.extend(known.is_none().then_some(table));
            }
            (Event::Coverage(coverage), _) => self.coverage = Some(coverage),
            (Event::Note { text, .. }, _) => self.notes.push(text.clone()),
            (Event::Recovered { fault, action, .. }, _) => self.notes.push(recovery(&fault.message, action)),
            (Event::RigLost { rig, reason }, _) => self.gaps.push(format!("{rig} dropped out: {reason}")),
            (Event::ShardMissing(shard), _) => {
                self.gaps
                    .push(format!("shard {}/{} is missing, so its tests are not counted", shard.index, shard.count));
            }
            (Event::RunEnded { ending, .. }, _) => part.ending = Some(ending),
            _ => {}
        }
    }

    pub fn count(&self, status: Status) -> usize {
        self.tests.iter().filter(|test| test.status() == status).count()
    }

    pub fn flaky_fails(&self) -> bool {
        self.parts.iter().any(|part| part.info.options.flaky_fails)
    }

    pub fn key(&self, test: &TestResult) -> TestKey {
        test.info.key(&self.info.project)
    }

    /// The path of a cell's workbook within the project, alike on every system.
    pub fn book_of(&self, cell: &CellRef) -> String {
        TestKey::book_in(&self.info.project, &cell.sheet.book)
    }

    /// Which of the tables an attempt found a cell in.
    pub(super) fn table_of(&self, attempt: &Attempt, cell: &CellRef) -> Option<usize> {
        self.parts[attempt.part].tables.get(&*cell.sheet).copied()
    }
}

impl<'a> Part<'a> {
    /// Why it did not come to its end, if it did not.
    pub fn cut_short(&self) -> Option<&'a str> {
        match self.ending {
            Some(RunEnd::Completed) => None,
            Some(RunEnd::Stopped(reason) | RunEnd::Aborted(reason)) => Some(reason),
            Some(RunEnd::Interrupted) => Some("the run was interrupted"),
            None => Some("the run was killed"),
        }
    }
}

impl<'a> Attempt<'a> {
    fn new(part: usize, rig: &'a str) -> Attempt<'a> {
        let (steps, notes) = Default::default();
        Attempt { status: Status::NotRun, reason: None, seconds: 0.0, rig, steps, notes, part, started: 0.0 }
    }

    /// The step that decided it, if it did not pass.
    pub fn first_failed_step(&self) -> Option<&'a StepRecord> {
        self.steps.iter().copied().find(|step| !step.passed())
    }

    /// Whether it found something, instead of passing or ending early.
    pub fn is_failure(&self) -> bool {
        matches!(self.status, Status::Failed | Status::Unreadable | Status::Error)
    }
}

impl<'a> TestResult<'a> {
    /// `fresh` is for the case that the event begins an attempt.
    fn take(&mut self, event: &'a Event, at: f64, fresh: Attempt<'a>) {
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
            Event::TestEnded { status, reason, .. } => {
                (self.last.status, self.last.reason) = (*status, reason.as_deref())
            }
            Event::Step(step) => {
                self.last.notes.extend(dismissals(step));
                self.last.steps.push(step);
            }
            Event::Note { text, .. } => self.last.notes.push(text.clone()),
            _ => {}
        }
        if self.last.status != Status::NotRun {
            self.last.seconds = (at - self.last.started).max(0.0);
        }
    }

    /// Fills in what can be known only from all events together.
    fn settle(&mut self, parts: &[Part<'a>]) {
        for attempt in self.earlier.iter_mut().chain([&mut self.last]).filter(|attempt| !attempt.status.is_good()) {
            let cut_short = parts[attempt.part].cut_short();
            attempt.reason =
                attempt.reason.or(cut_short).or(Some("a rig, or the test that runs this row, stopped before it"));
        }
        // The attempts may come from different runs.
        if self.last.status == Status::Passed && self.earlier.iter().any(Attempt::is_failure) {
            self.last.status = Status::Flaky;
        }
    }

    pub fn status(&self) -> Status {
        self.last.status
    }

    /// Whether it passed without comparing anything.
    pub fn checks_nothing(&self) -> bool {
        self.status() == Status::Passed && !self.last.steps.iter().any(|step| is_a_check(step))
    }

    pub fn verdict(&self) -> &'static str {
        verdict(self.status(), !self.checks_nothing())
    }

    pub fn attempts(&self) -> impl Iterator<Item = &Attempt<'a>> {
        self.earlier.iter().chain([&self.last])
    }

    /// The attempt that shows what went wrong: for a flaky test, the first that did not pass.
    pub fn deciding_attempt(&self) -> &Attempt<'a> {
        self.earlier.iter().find(|attempt| self.status() == Status::Flaky && attempt.is_failure()).unwrap_or(&self.last)
    }

    /// Empty for a test that passed.
    pub fn reason(&self) -> &'a str {
        self.deciding_attempt().reason.unwrap_or_default()
    }

    /// How its attempts went, if there were several: `failed, failed, then passed`.
    pub fn history(&self) -> Option<String> {
        let earlier: Vec<&str> = self.earlier.iter().map(|attempt| attempt.status.word()).collect();
        let last = if self.status() == Status::Flaky { Status::Passed } else { self.status() };
        (!earlier.is_empty()).then(|| format!("{}, then {}", earlier.join(", "), last.word()))
    }

    /// Of all its attempts.
    pub fn seconds(&self) -> f64 {
        self.attempts().map(|attempt| attempt.seconds).sum()
    }
}
