//! Sums up a run for all reports: its totals and its conditions.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::run::{Part, Run};
use super::test_result::TestResult;
use super::wording::duration;
use crate::base::counted;
use crate::journal::Status;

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
        self.totals_with(self.idle())
    }

    pub(super) fn totals_with(&self, idle: usize) -> String {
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
        self.of_parts(|part| Some(part.target().into()))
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
            ("Covered", self.covered()),
        ];
        self.conditions().into_iter().chain(titled(others)).collect()
    }
}

fn titled<const N: usize>(facts: [(&str, String); N]) -> impl Iterator<Item = (String, String)> {
    facts.into_iter().filter(|(_, fact)| !fact.is_empty()).map(|(title, fact)| (title.into(), fact))
}
