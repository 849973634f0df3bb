//! Sums up a run for all reports: its totals, its conditions, and the tests that need attention.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::run::{Part, Run, TestResult};
use super::wording::{duration, title, title_of_all_rounds};
use crate::base::counted;
use crate::journal::{Status, TestInfo};

/// The tests of one table.
pub(super) struct Group<'a> {
    pub book: String,
    pub sheet: &'a str,
    pub tests: Vec<&'a TestResult<'a>>,
}

impl Group<'_> {
    pub fn count(&self, status: Status) -> usize {
        self.tests.iter().filter(|test| test.status() == status).count()
    }

    pub fn seconds(&self) -> f64 {
        self.tests.iter().map(|test| test.seconds()).sum()
    }
}

/// A lower number is more urgent.
pub(super) fn urgency(status: Status) -> usize {
    use crate::journal::Status::*;
    [Failed, Unreadable, Error, Interrupted, NotRun, Flaky, Generated]
        .iter()
        .take_while(|&&other| other != status)
        .count()
}

impl<'a> Run<'a> {
    pub(super) fn by_table(&'a self) -> Vec<Group<'a>> {
        let (mut groups, mut places) = (Vec::new(), HashMap::new());
        for test in &self.tests {
            let cell = &test.info.cell;
            let place = *places.entry(&cell.sheet).or_insert_with(|| {
                groups.push(Group { book: self.book_of(cell), sheet: &cell.sheet.name, tests: Vec::new() });
                groups.len() - 1
            });
            groups[place].tests.push(test);
        }
        groups
    }

    /// The tests that ran and need attention, the most urgent first.
    pub(super) fn findings(&self) -> Vec<&TestResult<'a>> {
        let needs_a_look =
            |test: &&TestResult| !matches!(test.status(), Status::Passed | Status::Generated | Status::NotRun);
        let mut tests: Vec<&TestResult> = self.tests.iter().filter(needs_a_look).collect();
        tests.sort_by_key(|test| urgency(test.status()));
        tests
    }

    /// The colour of the run as a whole.
    pub(super) fn worst(&self) -> Status {
        let is_cut = self.parts.iter().any(|part| !part.is_completed_by_rerun && part.cut_short().is_some());
        let doubt = (is_cut || !self.gaps.is_empty()).then_some(Status::Error);
        self.tests
            .iter()
            .map(TestResult::status)
            .chain(doubt)
            .min_by_key(|&status| urgency(status))
            .unwrap_or(Status::NotRun)
    }

    /// For the columns of a table of totals.
    pub(super) fn statuses_to_show(&self) -> Vec<Status> {
        let is_shown = |&status: &Status| matches!(status, Status::Passed | Status::Failed) || self.count(status) > 0;
        Status::ALL.into_iter().filter(is_shown).collect()
    }

    /// How many tests passed without comparing anything.
    pub(super) fn idle(&self) -> usize {
        self.tests.iter().filter(|test| test.checks_nothing()).count()
    }

    /// As in `7 passed (1 with nothing checked), 2 failed`.
    pub fn totals(&self) -> String {
        let idle = self.idle();
        let total = |status: Status| match (status, self.count(status)) {
            (_, 0) => None,
            (Status::Passed, count) if idle > 0 => Some(format!("{count} passed ({idle} with nothing checked)")),
            (Status::Error, count) => Some(counted(count as u64, "error")),
            (_, count) => Some(format!("{count} {}", status.word())),
        };
        let totals: Vec<String> = Status::ALL.into_iter().filter_map(total).collect();
        if totals.is_empty() { "no tests".into() } else { totals.join(", ") }
    }

    pub(super) fn seconds(&self) -> f64 {
        self.parts.iter().map(|part| part.seconds).sum()
    }

    /// What the parts say, each answer once.
    fn of_parts(&self, fact: impl Fn(&Part) -> Option<String>) -> String {
        let mut known = HashSet::new();
        self.parts.iter().filter_map(fact).filter(|fact| known.insert(fact.clone())).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn targets(&self) -> String {
        self.of_parts(|part| Some(part.info.target_in_project.as_ref().unwrap_or(&part.info.target).clone()))
    }

    pub(super) fn rigs(&self) -> String {
        self.of_parts(|part| Some(part.info.rig.clone()))
    }

    pub(super) fn engines(&self) -> String {
        self.of_parts(|part| Some(part.info.engine.clone()))
    }

    pub(super) fn started(&self) -> String {
        let first = self.parts.iter().map(|part| part.info.started).min().unwrap_or(self.info.started);
        first.format("%Y-%m-%d %H:%M:%S %:z").to_string()
    }

    /// What was tested, and with what: each with its title. The variables lead, since they name the device's version.
    pub(super) fn conditions(&self) -> Vec<(String, String)> {
        let names: BTreeMap<_, _> = self.parts.iter().flat_map(|part| &part.info.variables).collect();
        let variables =
            names.into_keys().map(|name| (name.clone(), self.of_parts(|part| part.info.variables.get(name).cloned())));
        let others = [
            ("Language", self.of_parts(|part| part.info.language.clone())),
            ("Rig", self.rigs()),
            ("Engine", self.engines()),
            ("tapsheet", self.of_parts(|part| Some(part.info.version.clone()))),
        ];
        variables.chain(titled(others)).collect()
    }

    /// The conditions, and the other short facts about the run.
    pub(super) fn facts(&self) -> Vec<(String, String)> {
        let shards = self
            .of_parts(|part| part.info.options.shard.as_ref().map(|shard| format!("{}/{}", shard.index, shard.count)));
        let scope = match self.parts.len() {
            1 if self.info.options.rerun => "only what an earlier run had not passed".into(),
            1 => String::new(),
            parts => format!("{parts} runs, merged"),
        };
        let others = [
            ("Started", self.started()),
            ("Time on the rig", duration(self.seconds())),
            ("Scope", scope),
            ("Shard", shards),
            ("Covered", self.coverage.map(|coverage| coverage.summary.clone()).unwrap_or_default()),
        ];
        self.conditions().into_iter().chain(titled(others)).collect()
    }

    /// What the totals alone would hide, each with its title.
    pub(super) fn warnings(&self) -> Vec<(&'static str, String)> {
        let cut_short = self.parts.iter().filter_map(|part| match (part.cut_short()?, self.parts.len()) {
            (reason, 1) => Some(reason.into()),
            (reason, _) => Some(format!("on {}, {reason}", part.info.rig)),
        });
        let titled = |title| move |text| (title, text);
        (cut_short.map(titled("Cut short")))
            .chain(self.gaps.iter().cloned().map(titled("Incomplete")))
            .chain(few(self.unsteady()).into_iter().map(titled("Unsteady")))
            .chain(few(self.popups()).into_iter().map(titled("Pop-up")))
            .collect()
    }

    /// The warnings, and the notes that the console has shown as they came.
    pub(super) fn warnings_and_notes(&self) -> Vec<(&'static str, String)> {
        self.warnings().into_iter().chain(few(self.notes.clone()).into_iter().map(|note| ("Note", note))).collect()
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
            format!("\"{popup}\" was dismissed {}, first in {}", counted(count, "time"), title(first))
        };
        popups.into_iter().map(say).collect()
    }

    /// The tests that passed in some rounds and not in others.
    fn unsteady(&self) -> Vec<String> {
        let mut rounds: BTreeMap<_, (&TestInfo, usize, usize)> = BTreeMap::new();
        for test in self.tests.iter().filter(|test| test.info.round.is_some()) {
            let (_, passed, not_passed) = rounds.entry(self.key(test)).or_insert((test.info, 0, 0));
            *passed += usize::from(test.status().is_good());
            *not_passed += usize::from(test.last.is_failure());
        }
        let say = |(info, passed, not_passed): (&TestInfo, usize, usize)| {
            let title = title_of_all_rounds(info);
            (passed > 0 && not_passed > 0)
                .then(|| format!("{title} passed in {passed} of {} rounds", passed + not_passed))
        };
        rounds.into_values().filter_map(say).collect()
    }
}

fn titled<const N: usize>(facts: [(&str, String); N]) -> impl Iterator<Item = (String, String)> {
    facts.into_iter().filter(|(_, fact)| !fact.is_empty()).map(|(title, fact)| (title.into(), fact))
}

/// A night of these must not push the failures out of sight.
fn few(mut lines: Vec<String>) -> Vec<String> {
    const MOST: usize = 10;
    if lines.len() > MOST + 1 {
        let more = lines.drain(MOST..).count();
        lines.push(format!("and {more} more"));
    }
    lines
}
