//! Finds what has changed from one run to another. Tests are matched by name, so their columns may have moved.

use std::collections::{BTreeMap, HashMap};

use super::measures::measures;
use super::overview::urgency;
use super::run::{Run, TestResult};
use super::wording::{duration, title_of_all_rounds};
use crate::journal::{Status, TestKey};

pub struct Comparison {
    /// Names the earlier run.
    pub(super) since: String,
    /// The most urgent first.
    pub(super) changes: Vec<Change>,
}

pub(super) struct Change {
    pub kind: Kind,
    pub subject: String,
    pub before: String,
    pub now: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Broken,
    BrokenOtherwise,
    Flaky,
    NotRun,
    Fixed,
    StillBroken,
    Slower,
    Figure,
    Added,
    Missing,
    Condition,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Kind::Broken => "newly broken",
            Kind::BrokenOtherwise => "broken in another way",
            Kind::Flaky => "newly flaky",
            Kind::NotRun => "not run this time",
            Kind::Fixed => "fixed",
            Kind::StillBroken => "still broken",
            Kind::Slower => "slower",
            Kind::Figure => "measure changed",
            Kind::Added => "new",
            Kind::Missing => "not in this run",
            Kind::Condition => "condition changed",
        }
    }

    /// Whose colour it takes.
    pub fn tone(self) -> Status {
        match self {
            Kind::Broken | Kind::BrokenOtherwise => Status::Failed,
            Kind::Flaky => Status::Flaky,
            Kind::Fixed => Status::Passed,
            Kind::StillBroken | Kind::NotRun | Kind::Slower => Status::Error,
            Kind::Figure | Kind::Added => Status::Generated,
            Kind::Missing | Kind::Condition => Status::NotRun,
        }
    }
}

impl Comparison {
    pub fn new(before: &Run, now: &Run) -> Comparison {
        let mut changes = Vec::new();
        let mut add = |kind, subject, before, now| changes.push(Change { kind, subject, before, now });
        let name = |test: &TestResult| title_of_all_rounds(test.info);
        let mut old = worst_of_each(before);
        for (key, new) in worst_of_each(now) {
            let old = old.remove(&key);
            match (old, kind_of(old, new)) {
                (Some(old), Some(Kind::Slower)) => {
                    add(Kind::Slower, name(new), duration(old.last.seconds), duration(new.last.seconds))
                }
                (_, Some(kind)) => add(kind, name(new), old.map(result).unwrap_or_default(), result(new)),
                (_, None) => {}
            }
        }
        old.into_values().for_each(|old| add(Kind::Missing, name(old), result(old), String::new()));

        let figures: HashMap<_, _> =
            measures(before).into_iter().map(|measure| (measure.key.clone(), measure)).collect();
        for new in measures(now) {
            let means = figures.get(&new.key).and_then(|old| Some((old.spread()?[1], new.spread()?[1])));
            if let Some((old, mean)) = means.filter(|(old, mean)| (mean - old).abs() > 0.1 * old.abs()) {
                add(Kind::Figure, format!("{}: {}", new.test, new.step.subject()), old.to_string(), mean.to_string());
            }
        }

        let mut conditions: BTreeMap<String, [String; 2]> = BTreeMap::new();
        for (side, run) in [before, now].into_iter().enumerate() {
            run.conditions().into_iter().for_each(|(title, fact)| conditions.entry(title).or_default()[side] = fact);
        }
        for (title, [old, new]) in conditions.into_iter().filter(|(_, [old, new])| old != new) {
            add(Kind::Condition, title, old, new);
        }
        changes.sort_by_key(|change| change.kind);
        Comparison { since: format!("the run of {}", before.started()), changes }
    }

    /// As in `2 newly broken, 1 mended`.
    pub(super) fn totals(&self) -> String {
        let kinds =
            self.changes.chunk_by(|one, other| one.kind == other.kind).filter(|alike| alike[0].kind != Kind::Condition);
        let totals: Vec<String> = kinds.map(|alike| format!("{} {}", alike.len(), alike[0].kind.word())).collect();
        if totals.is_empty() { "no result has changed".into() } else { totals.join(", ") }
    }
}

/// A test that ran several times counts with its worst result.
fn worst_of_each<'a>(run: &'a Run<'a>) -> BTreeMap<TestKey, &'a TestResult<'a>> {
    let mut tests: Vec<&TestResult> = run.tests.iter().collect();
    tests.sort_by_key(|test| std::cmp::Reverse(urgency(test.status())));
    let mut worst = BTreeMap::new();
    worst.extend(tests.into_iter().map(|test| (run.key(test), test)));
    worst
}

fn kind_of(old: Option<&TestResult>, new: &TestResult) -> Option<Kind> {
    let has_verdict = |test: &TestResult| !matches!(test.status(), Status::NotRun | Status::Interrupted);
    let Some(old) = old.filter(|old| has_verdict(old)) else {
        return if new.last.is_failure() { Some(Kind::Broken) } else { has_verdict(new).then_some(Kind::Added) };
    };
    match (old.last.is_failure(), new.last.is_failure()) {
        _ if !has_verdict(new) => Some(Kind::NotRun),
        (false, true) => Some(Kind::Broken),
        (true, true) if symptom(old) == symptom(new) => Some(Kind::StillBroken),
        (true, true) => Some(Kind::BrokenOtherwise),
        _ if new.status() == Status::Flaky => (old.status() != Status::Flaky).then_some(Kind::Flaky),
        // Capturing a wrong screen fixes nothing.
        (true, false) => Some(if new.status() == Status::Passed { Kind::Fixed } else { Kind::NotRun }),
        (false, false) => (new.last.seconds > 1.25 * old.last.seconds + 2.0).then_some(Kind::Slower),
    }
}

/// What went wrong, apart from the cell, which may have moved, and a measured figure, which is never the same twice.
fn symptom<'a>(test: &TestResult<'a>) -> (Status, Option<(&'a str, Option<&'a str>)>) {
    let first_failed_step = test.last.first_failed_step();
    (
        test.status(),
        first_failed_step.map(|step| (step.subject(), step.seen.as_deref().filter(|seen| !seen.contains('±')))),
    )
}

fn result(test: &TestResult) -> String {
    if test.reason().is_empty() { test.verdict().into() } else { format!("{}: {}", test.verdict(), test.reason()) }
}
