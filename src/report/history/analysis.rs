//! Finds in a history what is failing and since when, what is flaky, and what failed in the past.

use std::cmp::Reverse;
use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::timeline::{History, PastResult, TestHistory};
use crate::journal::Status;
use crate::report::causes::Cause;
use crate::report::wording::{some_of, urgency};

/// One failure that lasts a single run may be a bug that was fixed at once. From this many on, they count as flaky.
const BRIEF_FAILURES: usize = 2;

pub(super) struct Analysis<'a> {
    /// The most urgent first, and then the newest.
    pub failing: Vec<FailingGroup<'a>>,
    /// The flakiest first.
    pub flaky_tests: Vec<FlakyTest<'a>>,
    pub flaky_objects: Vec<FlakyObject<'a>>,
    /// The causes that no test ends on, the latest first.
    pub past: Vec<PastCause<'a>>,
}

pub(super) struct FailingGroup<'a> {
    pub cause: &'a Cause,
    /// At least one.
    pub failures: Vec<Failure<'a>>,
}

/// How a test has gone wrong since it last passed.
pub(super) struct Failure<'a> {
    pub test: &'a TestHistory,
    pub last_pass: Option<&'a PastResult>,
    pub first: &'a PastResult,
    pub last: &'a PastResult,
}

pub(super) struct FlakyTest<'a> {
    pub test: &'a TestHistory,
    pub times: usize,
    /// In how many runs it got a verdict.
    pub runs: usize,
    pub last: &'a PastResult,
}

pub(super) struct FlakyObject<'a> {
    pub name: &'a str,
    pub times: usize,
    /// How many of those times the picture was in doubt, which blames the rig or the map rather than the device.
    pub unreadable: usize,
    pub tests: HashSet<&'a str>,
}

pub(super) struct PastCause<'a> {
    pub cause: &'a Cause,
    pub times: usize,
    pub tests: IndexSet<&'a str>,
    pub first: &'a PastResult,
    pub last: &'a PastResult,
}

impl<'a> Analysis<'a> {
    pub fn of(history: &'a History) -> Analysis<'a> {
        let mut groups: IndexMap<usize, Vec<Failure>> = IndexMap::new();
        for failure in history.tests.iter().filter_map(|test| present_failure(history, test)) {
            if let Some(cause) = failure.last.cause {
                groups.entry(cause).or_default().push(failure);
            }
        }
        let past = past_causes(history, |cause| !groups.contains_key(&cause));
        let failing =
            groups.into_iter().map(|(cause, failures)| FailingGroup { cause: &history.causes[cause], failures });
        let mut failing: Vec<FailingGroup> = failing.collect();
        failing.sort_by_key(|group| (urgency(group.status()), Reverse(group.since().run)));

        let (mut flaky_tests, mut objects) = (Vec::new(), IndexMap::new());
        for test in &history.tests {
            let flakes = flakes(history, test);
            for cause in flakes.iter().filter_map(|flake| Some(&history.causes[flake.cause?])) {
                let Some(name) = &cause.object else { continue };
                let fresh = || FlakyObject { name, times: 0, unreadable: 0, tests: HashSet::new() };
                let object = objects.entry(name).or_insert_with(fresh);
                object.times += 1;
                object.unreadable += usize::from(cause.is_unreadable());
                object.tests.insert(&test.title);
            }
            let (times, runs) = (flakes.len(), verdicts(test).count());
            flaky_tests.extend(flakes.last().map(|&last| FlakyTest { test, times, runs, last }));
        }
        flaky_tests.sort_by_key(|flaky| (Reverse(flaky.times), flaky.runs));
        let mut flaky_objects: Vec<FlakyObject> = objects.into_values().collect();
        flaky_objects.sort_by_key(|object| Reverse(object.times));
        Analysis { failing, flaky_tests, flaky_objects, past }
    }

    pub fn failing_tests(&self) -> usize {
        self.failing.iter().map(|group| group.failures.len()).sum()
    }
}

impl<'a> FailingGroup<'a> {
    pub fn status(&self) -> Status {
        self.failures[0].last.status
    }

    /// Where it first appeared in any of its tests.
    pub fn since(&self) -> &'a PastResult {
        self.failures
            .iter()
            .map(|failure| failure.first)
            .min_by_key(|first| first.run)
            .unwrap_or(self.failures[0].first)
    }

    pub fn titles(&self) -> String {
        some_of(self.failures.iter().map(|failure| failure.test.title.clone()), ", ")
    }
}

impl PastCause<'_> {
    pub fn titles(&self) -> String {
        some_of(self.tests.iter().map(|title| title.to_string()), ", ")
    }
}

fn is_pass(result: &PastResult) -> bool {
    matches!(result.status, Status::Passed | Status::Flaky)
}

/// The results that say something about the device. A rig fault does not, and neither does a capture.
fn verdicts(test: &TestHistory) -> impl Iterator<Item = &PastResult> {
    test.results.iter().filter(|it| is_pass(it) || matches!(it.status, Status::Failed | Status::Unreadable))
}

/// Only a pass ends a failure. If the test has gone wrong in several ways since, the most urgent way counts.
fn present_failure<'a>(history: &History, test: &'a TestHistory) -> Option<Failure<'a>> {
    let last_pass = test.results.iter().rposition(is_pass);
    let since = test.results[last_pass.map_or(0, |place| place + 1)..].iter();
    let since = since.filter(|result| matches!(result.status, Status::Failed | Status::Unreadable | Status::Error));
    let last = since.clone().rev().min_by_key(|result| urgency(result.status))?;
    // What the object shows may differ from night to night, as a clock does.
    let object = |result: &PastResult| result.cause.map(|cause| &history.causes[cause].object);
    let first = since.clone().find(|result| result.status == last.status && object(result) == object(last))?;
    Some(Failure { test, last_pass: last_pass.map(|place| &test.results[place]), first, last })
}

/// The results in which a test was flaky, the oldest first. Failures in a row count once.
fn flakes<'a>(history: &History, test: &'a TestHistory) -> Vec<&'a PastResult> {
    let results: Vec<&PastResult> = verdicts(test).collect();
    let version = |result: &PastResult| history.runs[result.run].version.as_ref();
    let (mut flakes, mut brief) = (Vec::new(), Vec::new());
    for stretch in results.split_inclusive(|result| is_pass(result)) {
        let Some((pass, failures)) = stretch.split_last().filter(|(last, _)| is_pass(last)) else { continue };
        match failures {
            [.., last] if version(last).is_some() && version(last) == version(pass) => flakes.push(*last),
            [only] => brief.push(*only),
            _ => {}
        }
        flakes.extend(Some(*pass).filter(|pass| pass.status == Status::Flaky));
    }
    if brief.len() >= BRIEF_FAILURES {
        flakes.append(&mut brief);
    }
    flakes.sort_by_key(|flake| flake.run);
    flakes
}

fn past_causes(history: &History, is_past: impl Fn(usize) -> bool) -> Vec<PastCause<'_>> {
    let mut causes: IndexMap<usize, PastCause> = IndexMap::new();
    for (test, result) in history.tests.iter().flat_map(|test| test.results.iter().map(move |result| (test, result))) {
        let Some(cause) = result.cause.filter(|&cause| is_past(cause) && result.status != Status::Interrupted) else {
            continue;
        };
        let fresh = || PastCause {
            cause: &history.causes[cause],
            times: 0,
            tests: IndexSet::new(),
            first: result,
            last: result,
        };
        let past = causes.entry(cause).or_insert_with(fresh);
        past.times += 1;
        past.tests.insert(&test.title);
        past.first = std::cmp::min_by_key(past.first, result, |result| result.run);
        past.last = std::cmp::max_by_key(past.last, result, |result| result.run);
    }
    let mut causes: Vec<PastCause> = causes.into_values().collect();
    causes.sort_by_key(|past| Reverse((past.last.run, past.times)));
    causes
}
