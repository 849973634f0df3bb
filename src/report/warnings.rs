//! Finds what the totals of a run would hide.

use std::collections::BTreeMap;

use super::run::Run;
use super::test_result::TestResult;
use super::wording::urgency;
use crate::base::counted;
use crate::journal::{Status, TestInfo};

/// Remarks of one kind on a whole run.
pub(super) struct Remarks {
    pub title: &'static str,
    /// Whose colour they take.
    pub tone: Status,
    pub lines: Vec<String>,
}

impl Remarks {
    /// The first lines, and the rest. A night of remarks must not push the failures out of sight.
    pub fn split(&self) -> (&[String], &[String]) {
        const MOST: usize = 10;
        self.lines.split_at(if self.lines.len() > MOST + 1 { MOST } else { self.lines.len() })
    }

    /// The first lines with their title, and a line that counts the rest.
    pub fn few(&self) -> impl Iterator<Item = String> {
        let (first, rest) = self.split();
        let more = (!rest.is_empty()).then(|| format!("and {} more, which the web page lists", rest.len()));
        first.iter().cloned().chain(more).map(|line| format!("{}: {line}", self.title))
    }
}

impl Run<'_> {
    /// The colour of the run as a whole.
    pub(super) fn worst(&self) -> Status {
        let doubts = [self.early_ends(), self.gaps.clone(), self.conflicts.clone()];
        let doubt = doubts.iter().any(|lines| !lines.is_empty()).then_some(Status::Error);
        let flaky = self.failed_by_flaky_tests().map(|_| Status::Failed);
        let statuses = self.tests.iter().map(TestResult::status).chain(doubt).chain(flaky);
        statuses.min_by_key(|&status| urgency(status)).unwrap_or(Status::NotRun)
    }

    pub(super) fn warnings(&self) -> Vec<Remarks> {
        let all = [
            ("Failed", Status::Failed, self.failed_by_flaky_tests().into_iter().collect()),
            ("Cut short", Status::Error, self.early_ends()),
            ("Incomplete", Status::Error, self.gaps.clone()),
            ("Not captured", Status::Error, self.conflicts.clone()),
            ("Unsteady", Status::Error, self.unsteady()),
            ("Pop-up", Status::Error, self.popups()),
        ];
        let remarks = all.into_iter().map(|(title, tone, lines)| Remarks { title, tone, lines });
        remarks.filter(|remarks| !remarks.lines.is_empty()).collect()
    }

    /// The warnings, and the notes that the console has shown as they came.
    pub(super) fn warnings_and_notes(&self) -> Vec<Remarks> {
        let notes = Remarks { title: "Note", tone: Status::NotRun, lines: self.notes.clone() };
        self.warnings().into_iter().chain([notes]).collect()
    }

    fn failed_by_flaky_tests(&self) -> Option<String> {
        let count = self.count(Status::Flaky);
        (self.flaky_fails() && count > 0).then(|| {
            format!(
                "{} passed only when tried again, and --flaky-fails lets that fail the run",
                counted(count as u64, "test")
            )
        })
    }

    /// Why parts ended early, unless a rerun has made up for it.
    fn early_ends(&self) -> Vec<String> {
        let unfinished = self.parts.iter().filter(|part| !part.is_completed_by_rerun);
        let reasons = unfinished.filter_map(|part| match (part.cut_short()?, self.parts.len()) {
            (reason, 1) => Some(reason.into()),
            (reason, _) => Some(format!("on {}, {reason}", part.info.rig)),
        });
        reasons.collect()
    }

    /// How often each pop-up was dismissed, and in which test first.
    fn popups(&self) -> Vec<String> {
        let mut popups: BTreeMap<&String, (&TestInfo, u64)> = BTreeMap::new();
        for test in &self.tests {
            for popup in test.attempts().flat_map(|attempt| &attempt.steps).flat_map(|step| &step.popups) {
                popups.entry(popup).or_insert((test.info, 0)).1 += 1;
            }
        }
        let say = |(popup, (first, count))| {
            format!("\"{popup}\" was dismissed {}, first in {}", counted(count, "time"), self.title(first))
        };
        popups.into_iter().map(say).collect()
    }

    /// The tests that passed in some rounds and not in others.
    fn unsteady(&self) -> Vec<String> {
        let mut rounds: BTreeMap<_, (&TestInfo, usize, usize)> = BTreeMap::new();
        for test in self.tests.iter().filter(|test| test.info.round.is_some()) {
            let (_, passed, not_passed) = rounds.entry(self.key(test)).or_insert((test.info, 0, 0));
            *passed += usize::from(test.status().is_good());
            *not_passed += usize::from(test.counted().is_failure());
        }
        let say = |(info, passed, not_passed): (&TestInfo, usize, usize)| {
            let title = self.title_of_all_rounds(info);
            (passed > 0 && not_passed > 0)
                .then(|| format!("{title} passed in {passed} of {} rounds", passed + not_passed))
        };
        rounds.into_values().filter_map(say).collect()
    }
}
