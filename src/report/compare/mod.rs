//! Finds what has changed from one run to another. Tests are matched by name, so their columns may have moved.

mod checks;
mod kind;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::causes::Cause;
use super::files::{COMPARISON, read_kept, write_kept};
use super::measures::measures;
use super::run::Run;
use super::test_result::TestResult;
use super::wording::{duration, on_device, some_of, urgency};
use crate::base::Problem;
use crate::journal::{Status, StepRecord, TestKey};
use checks::{CheckChanges, check_changes};
use kind::Kind;

/// A test is slower if it takes this many times as long, and these seconds more. Less is the rig's usual variation.
const SLOWER: (f64, f64) = (1.25, 2.0);
/// The share by which a measure must change to be listed.
const CHANGED_FIGURE: f64 = 0.1;

#[derive(Serialize, Deserialize)]
pub struct Comparison {
    /// Names the earlier run.
    pub(super) since: String,
    /// The most urgent first.
    pub(super) changes: Vec<Change>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Change {
    pub kind: Kind,
    pub subject: String,
    pub before: String,
    pub now: String,
}

/// A test with the run that it is from.
#[derive(Clone, Copy)]
struct Side<'a> {
    run: &'a Run<'a>,
    test: &'a TestResult<'a>,
}

impl Comparison {
    pub fn new(before: &Run, now: &Run) -> Comparison {
        let mut titles = now.titles.clone();
        before.tests.iter().for_each(|test| titles.add(&before.info.project, test.info));
        let name = |run: &Run, test: &TestResult| titles.title_of_all_rounds(&run.info.project, test.info);
        let mut changes = Vec::new();
        let mut add = |kind, subject, before, now| changes.push(Change { kind, subject, before, now });

        let mut earlier = worst_of_each(before);
        for (key, new) in worst_of_each(now) {
            let old = earlier.remove(&key);
            match (old, change_of(old, new)) {
                (Some(old), Some((Kind::Slower, _))) => {
                    add(Kind::Slower, name(now, new.test), duration(old.seconds()), duration(new.seconds()))
                }
                (_, Some((kind, detail))) => {
                    add(kind, name(now, new.test), old.map(Side::result).unwrap_or_default(), new.result() + &*detail)
                }
                (_, None) => {}
            }
        }
        earlier.into_values().for_each(|old| add(Kind::Missing, name(before, old.test), old.result(), String::new()));

        let figures: HashMap<_, _> =
            measures(before).into_iter().map(|measure| (measure.key.clone(), measure)).collect();
        for new in measures(now) {
            let means = figures.get(&new.key).and_then(|old| Some((old.spread()?[1], new.spread()?[1])));
            if let Some((old, mean)) = means.filter(|(old, mean)| (mean - old).abs() > CHANGED_FIGURE * old.abs()) {
                let subject = format!("{}: {}", name(now, new.test), new.step.subject());
                add(Kind::Figure, subject, old.to_string(), mean.to_string());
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

    /// Keeps it in a run's folder, for whenever the run's reports are made again.
    pub fn keep(&self, folder: &Path) -> Result<(), Problem> {
        write_kept(&folder.join(COMPARISON), self)
    }

    pub fn kept_in(folder: &Path) -> Result<Option<Comparison>, Problem> {
        read_kept(&folder.join(COMPARISON))
    }

    /// As in `2 newly broken, 1 fixed`.
    pub(super) fn totals(&self) -> String {
        let kinds =
            self.changes.chunk_by(|one, other| one.kind == other.kind).filter(|alike| alike[0].kind != Kind::Condition);
        let totals: Vec<String> = kinds.map(|alike| format!("{} {}", alike.len(), alike[0].kind.word())).collect();
        if totals.is_empty() { "no result has changed".into() } else { totals.join(", ") }
    }
}

impl Side<'_> {
    fn has_verdict(self) -> bool {
        !matches!(self.test.status(), Status::NotRun | Status::Interrupted)
    }

    fn is_broken(self) -> bool {
        self.test.counted().is_failure()
    }

    fn seconds(self) -> f64 {
        self.test.counted().seconds
    }

    /// What went wrong, each with how often it has gone wrong in this test before.
    fn symptoms(self) -> HashSet<(Cause, usize)> {
        let (findings, mut counts) = (self.test.counted().findings(), HashMap::<Cause, usize>::new());
        let causes = findings.iter().map(|finding| Cause::of_step(finding.step));
        let causes = causes.chain(findings.is_empty().then(|| Cause::of(self.test)));
        causes.map(|cause| (cause.clone(), *counts.entry(cause).and_modify(|count| *count += 1).or_default())).collect()
    }

    /// Its verdict, with every cell that went wrong.
    fn result(self) -> String {
        let further = self.test.deciding_attempt().findings().into_iter().skip(1);
        let further = further.map(|finding| on_device(finding.step.finding(), self.run.device_of(finding.step)));
        match self.test.reason() {
            "" => self.test.verdict().into(),
            reason => format!("{}: {}", self.test.verdict(), some_of([reason.into()].into_iter().chain(further), "\n")),
        }
    }
}

/// A test that ran several times counts with its worst result.
fn worst_of_each<'a>(run: &'a Run<'a>) -> BTreeMap<TestKey, Side<'a>> {
    let mut tests: Vec<&TestResult> = run.tests.iter().collect();
    tests.sort_by_key(|test| std::cmp::Reverse(urgency(test.status())));
    let mut worst = BTreeMap::new();
    worst.extend(tests.into_iter().map(|test| (run.key(test), Side { run, test })));
    worst
}

/// The kind of change, and what must be added to the new result to explain it.
fn change_of(old: Option<Side>, new: Side) -> Option<(Kind, String)> {
    let kind = match old {
        _ if new.is_broken() && !old.is_some_and(Side::is_broken) => Kind::Broken,
        None => Kind::Added,
        Some(old) if !old.has_verdict() => new.has_verdict().then_some(Kind::RunAgain)?,
        Some(_) if !new.has_verdict() => Kind::NotRun,
        Some(old) if new.is_broken() => match (old.symptoms(), new.symptoms()) {
            (old, new) if old == new => Kind::StillBroken,
            (old, new) if old.is_subset(&new) => Kind::BrokenFurther,
            (old, new) if new.is_subset(&old) => Kind::BrokenLess,
            _ => Kind::BrokenOtherwise,
        },
        // Capturing a wrong screen fixes nothing.
        Some(old) if new.test.status() == Status::Generated => {
            (old.test.status() != Status::Generated).then_some(Kind::Generated)?
        }
        Some(old) => return change_to_a_pass(old, new),
    };
    Some((kind, String::new()))
}

/// A test may pass only because it asks for less than it did.
fn change_to_a_pass(old: Side, new: Side) -> Option<(Kind, String)> {
    let CheckChanges { lost, edited } = check_changes(old.run, old.test.counted(), new.test.counted());
    let [was_flaky, is_flaky] = [old, new].map(|side| side.test.status() == Status::Flaky);
    let kind = match () {
        _ if lost.iter().any(|check| !check.passed()) => Kind::FailedCheckRemoved,
        _ if new.test.checks_nothing() && !old.test.checks_nothing() => Kind::ChecksNothing,
        _ if !lost.is_empty() => Kind::ChecksLess,
        _ if is_flaky && !was_flaky => Kind::Flaky,
        _ if old.is_broken() => Kind::Fixed,
        _ if was_flaky && !is_flaky => Kind::NoLongerFlaky,
        _ if new.seconds() > SLOWER.0 * old.seconds() + SLOWER.1 => Kind::Slower,
        _ => return None,
    };
    let describe = |check: &StepRecord| match &check.object {
        Some(object) => format!("{object} for \"{}\"", check.value),
        None => check.value.clone(),
    };
    let lost = lost.into_iter().map(|check| format!("\nit no longer checks {}", describe(check)));
    let edited = edited.into_iter().filter(|(check, _)| !check.passed());
    let edited = edited.map(|(check, now)| {
        format!("\nthe cell for {} was changed from \"{}\" to \"{now}\"", check.subject(), check.value)
    });
    Some((kind, some_of(lost.chain(edited), " ")))
}
