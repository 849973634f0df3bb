//! A run as every report sees it: events in, each test with its result and its steps out.

use std::collections::HashMap;
use std::path::Path;

use crate::base::CellRef;
use crate::journal::{
    Coverage, Ending, Event, Phase, RunInfo, Status, Step, StepKind, Table, TestId, TestInfo, captured_blocks,
};

pub struct Run<'a> {
    pub info: &'a RunInfo,
    pub tests: Vec<TestResult<'a>>,
    pub tables: Vec<&'a Table>,
    /// Recoveries, and notes on the run as a whole.
    pub notes: Vec<String>,
    /// Missing if the program was killed.
    pub ending: Option<&'a Ending>,
    pub seconds: f64,
    /// Only for the walks of a state model.
    pub coverage: Option<&'a Coverage>,
    /// Whether a block was withheld from GEN, so that a `generated` test may have changed nothing.
    pub withheld: bool,
}

pub struct TestResult<'a> {
    pub info: &'a TestInfo,
    pub status: Status,
    pub reason: Option<&'a str>,
    pub seconds: f64,
    pub steps: Vec<&'a Step>,
    pub notes: Vec<String>,
    started: f64,
}

impl<'a> Run<'a> {
    /// Nothing if the events are not those of a run.
    pub fn of(events: &'a [Event]) -> Option<Run<'a>> {
        let Event::RunStarted(info) = events.first()? else { return None };
        let mut run = Run {
            info,
            tests: Vec::new(),
            tables: Vec::new(),
            notes: Vec::new(),
            ending: None,
            seconds: 0.0,
            coverage: None,
            withheld: false,
        };
        let mut index: HashMap<TestId, usize> = HashMap::new();
        for event in events {
            let (test, at) = match event {
                Event::TestStarted { test, at } | Event::TestEnded { test, at, .. } => (Some(*test), *at),
                Event::Step(step) => (Some(step.test), step.at + step.seconds),
                Event::Note { test, at, .. } => (*test, *at),
                Event::Recovered { at, .. } | Event::RunEnded { at, .. } => (None, *at),
                _ => (None, 0.0),
            };
            run.seconds = run.seconds.max(at);
            match (event, test.and_then(|test| index.get(&test))) {
                (_, Some(&known)) => run.tests[known].take(event, at),
                (Event::TestSelected(info), _) => {
                    index.insert(info.test, run.tests.len());
                    run.tests.push(TestResult::new(info));
                }
                (Event::Coverage(coverage), _) => run.coverage = Some(coverage),
                (Event::Table(table), _) => run.tables.push(table),
                (Event::Note { text, .. }, _) => run.notes.push(text.clone()),
                (Event::Recovered { fault, action, .. }, _) => run.notes.push(recovery(&fault.message, action)),
                (Event::RunEnded { ending, .. }, _) => run.ending = Some(ending),
                _ => {}
            }
        }
        for block in captured_blocks(events) {
            let Some((why, &test)) = block.withheld.zip(index.get(&block.test)) else { continue };
            run.tests[test].notes.push(format!("the block \"{}\" is not written: {why}", block.block));
            run.withheld = true;
        }
        let cut_short = run.cut_short();
        for test in run.tests.iter_mut().filter(|test| !test.status.is_good()) {
            test.reason = test.reason.or(cut_short).or(Some("the test that runs this row ended before it"));
        }
        Some(run)
    }

    /// Why the run did not come to its end, if it did not.
    pub fn cut_short(&self) -> Option<&'a str> {
        match self.ending {
            Some(Ending::Completed) => None,
            Some(Ending::Stopped(reason) | Ending::Aborted(reason)) => Some(reason),
            Some(Ending::Interrupted) => Some("the run was interrupted"),
            None => Some("the run was killed"),
        }
    }

    pub fn count(&self, status: Status) -> usize {
        self.tests.iter().filter(|test| test.status == status).count()
    }

    /// As in `7 passed (1 checks nothing), 2 failed`.
    pub fn totals(&self) -> String {
        use Status::*;
        let idle = self.tests.iter().filter(|test| test.checks_nothing()).count();
        let total = |status: Status| match (status, self.count(status)) {
            (_, 0) => None,
            (Passed, count) if idle > 0 => Some(format!("{count} passed ({idle} with nothing checked)")),
            (Error, count) => Some(super::counted(count as u64, "error")),
            (_, count) => Some(format!("{count} {}", status.word())),
        };
        [Passed, Generated, Failed, Unreadable, Error, Interrupted, NotRun]
            .into_iter()
            .filter_map(total)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// What every report says of the run, each with its title.
    pub fn facts(&self) -> Vec<(String, String)> {
        let info = self.info;
        let facts = [
            ("Result", Some(self.totals())),
            ("Cut short", self.cut_short().map(String::from)),
            ("Covered", self.coverage.map(|coverage| coverage.summary.clone())),
            ("Target", Some(info.target.clone())),
            ("Started", Some(info.started.format("%Y-%m-%d %H:%M:%S %:z").to_string())),
            ("Time on the rig", Some(duration(self.seconds))),
            ("Rig", Some(info.rig.clone())),
            ("Engine", Some(info.engine.clone())),
            ("Language", info.language.clone()),
            ("tapsheet", Some(info.version.clone())),
        ];
        let facts = facts.into_iter().filter_map(|(title, fact)| Some((title.to_string(), fact?)));
        let variables = info.variables.iter().map(|(name, value)| (format!("${{{name}}}"), value.clone()));
        facts.chain(variables).chain(self.notes.iter().map(|note| ("Note".into(), note.clone()))).collect()
    }

    /// The path of a cell's workbook within the project, alike on every system.
    pub fn book_of(&self, cell: &CellRef) -> String {
        let book: &Path = &cell.sheet.book;
        book.strip_prefix(&self.info.project).unwrap_or(book).to_string_lossy().replace('\\', "/")
    }
}

impl<'a> TestResult<'a> {
    fn new(info: &'a TestInfo) -> TestResult<'a> {
        TestResult {
            info,
            status: Status::NotRun,
            reason: None,
            seconds: 0.0,
            steps: Vec::new(),
            notes: Vec::new(),
            started: 0.0,
        }
    }

    fn take(&mut self, event: &'a Event, at: f64) {
        match event {
            // Until it is heard to end.
            Event::TestStarted { .. } => (self.status, self.started) = (Status::Interrupted, at),
            Event::TestEnded { status, reason, .. } => (self.status, self.reason) = (*status, reason.as_deref()),
            Event::Step(step) => self.steps.push(step),
            Event::Note { text, .. } => self.notes.push(text.clone()),
            _ => {}
        }
        if self.status != Status::NotRun {
            self.seconds = (at - self.started).max(0.0);
        }
    }

    /// Whether it passed without comparing anything.
    pub fn checks_nothing(&self) -> bool {
        self.status == Status::Passed && !self.steps.iter().any(|step| is_a_check(step))
    }

    pub fn verdict(&self) -> &'static str {
        verdict(self.status, !self.checks_nothing())
    }

    /// The step that decided it, if it did not pass.
    pub fn culprit(&self) -> Option<&'a Step> {
        self.steps.iter().copied().find(|step| !step.passed())
    }
}

/// Only a test's own checks count: those of a setup that every test shares say nothing about this one.
pub(super) fn is_a_check(step: &Step) -> bool {
    let read_back = step.kind == StepKind::Act && step.seen.is_some();
    step.phase == Phase::Test && (read_back || matches!(step.kind, StepKind::Check | StepKind::Eval | StepKind::Row))
}

pub(super) fn verdict(status: Status, checked: bool) -> &'static str {
    if status == Status::Passed && !checked { "passed, nothing checked" } else { status.word() }
}

pub(super) fn recovery(fault: &str, action: &str) -> String {
    format!("the rig recovered from a fault ({fault}): {action}")
}

/// A test's name, with what tells it from other runs of the same column.
pub(super) fn full_name(info: &TestInfo) -> String {
    info.variant.as_ref().map_or(info.name.clone(), |variant| format!("{} ({variant})", info.name))
}

pub(super) fn duration(seconds: f64) -> String {
    match seconds as u64 {
        ..60 => format!("{seconds:.1} s"),
        whole @ ..3600 => format!("{} min {} s", whole / 60, whole % 60),
        whole => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}
