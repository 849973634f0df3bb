//! Holds what a history knows: its runs, and each test's results and measures in the order of time.

use std::path::PathBuf;

use chrono::{DateTime, FixedOffset};
use indexmap::IndexSet;

use crate::base::{Problem, counted};
use crate::journal::{Status, TestId};
use crate::report::causes::Cause;
use crate::report::wording::{some_of, urgency};

pub struct History {
    /// The oldest first.
    pub(super) runs: Vec<PastRun>,
    pub(super) tests: Vec<TestHistory>,
    pub(super) measures: Vec<MeasureHistory>,
    pub(super) causes: IndexSet<Cause>,
    /// The variable that names the device's version. Without one, each day counts as a version.
    pub(super) variable: Option<String>,
    /// In the order in which they were first tested.
    pub(super) versions: IndexSet<String>,
    /// How many folders are left out because another holds their runs too.
    pub(super) duplicates: usize,
    /// Why some journals are left out.
    pub unread: Vec<Problem>,
}

pub(super) struct PastRun {
    pub folder: PathBuf,
    pub started: DateTime<FixedOffset>,
    pub targets: String,
    pub totals: String,
    pub worst: Status,
    /// For each of [`Status::ALL`].
    pub counts: [usize; Status::ALL.len()],
    pub version: Option<String>,
    /// Its place among the history's versions.
    pub column: usize,
}

pub(super) struct TestHistory {
    pub title: String,
    pub book: String,
    /// One for each run that selected it.
    pub results: Vec<PastResult>,
}

#[derive(Clone, Copy)]
pub(super) struct PastResult {
    /// A place among the history's runs.
    pub run: usize,
    pub test: TestId,
    pub status: Status,
    /// A place among the history's causes.
    pub cause: Option<usize>,
}

pub(super) struct MeasureHistory {
    /// A place among the history's tests.
    pub test: usize,
    pub object: String,
    pub readings: Vec<Reading>,
}

/// The mean of what one run has measured.
pub(super) struct Reading {
    pub run: usize,
    pub value: f64,
    pub is_failure: bool,
    /// A cell such as `<<max 30>>`, and its figures.
    pub limit: std::rc::Rc<(String, Vec<f64>)>,
}

/// How a test did in the runs of one version.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// None if it was in no run.
    pub worst: Option<Status>,
    passed: usize,
    runs: usize,
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.worst {
            Some(_) if (1..self.runs).contains(&self.passed) => write!(f, "{}/{}", self.passed, self.runs),
            worst => f.write_str(worst.map_or("", Status::word)),
        }
    }
}

impl PastRun {
    pub fn day(&self) -> String {
        self.started.format("%Y-%m-%d").to_string()
    }

    /// As in `2.4.1, 2026-03-09`.
    pub fn version_and_day(&self) -> String {
        self.version.as_ref().map_or(self.day(), |version| format!("{version}, {}", self.day()))
    }
}

impl TestHistory {
    /// As in `28 passed, 2 failed`.
    pub fn summary(&self) -> String {
        let count = |status: Status| (self.results.iter().filter(|it| it.status == status).count(), status.word());
        let counts = Status::ALL.into_iter().map(count).filter(|(count, _)| *count > 0);
        counts.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
    }
}

impl MeasureHistory {
    pub fn title(&self, history: &History) -> String {
        format!("{}: {}", history.tests[self.test].title, self.object)
    }
}

impl History {
    pub(super) fn by(&self) -> &str {
        self.variable.as_deref().unwrap_or("day")
    }

    pub(super) fn targets(&self) -> String {
        let targets: IndexSet<&String> = self.runs.iter().rev().map(|run| &run.targets).collect();
        some_of(targets.into_iter().cloned(), ", ")
    }

    pub(super) fn version_and_day(&self, result: &PastResult) -> String {
        self.runs[result.run].version_and_day()
    }

    /// Empty for a result that has none.
    pub(super) fn cause_of(&self, result: &PastResult) -> String {
        result.cause.map(|cause| self.causes[cause].to_string()).unwrap_or_default()
    }

    /// One for each version. That a test was not run counts only where it never ran.
    pub(super) fn by_version(&self, test: &TestHistory) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); self.versions.len()];
        for result in &test.results {
            let tally = &mut tallies[self.runs[result.run].column];
            let statuses = tally.worst.into_iter().chain([result.status]);
            tally.worst = statuses.min_by_key(|&status| (status == Status::NotRun, urgency(status)));
            tally.runs += usize::from(result.status != Status::NotRun);
            tally.passed += usize::from(matches!(result.status, Status::Passed | Status::Flaky));
        }
        tallies
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let unversioned =
            "no run names the device's version, so results are shown by day; give each run --var firmware=VERSION";
        let duplicates = format!("{} counted within a merged run or a copy", counted(self.duplicates as u64, "folder"));
        [self.variable.is_none().then(|| unversioned.into()), (self.duplicates > 0).then_some(duplicates)]
            .into_iter()
            .flatten()
            .collect()
    }
}
