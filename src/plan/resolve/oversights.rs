//! Finds options and sheets that have no effect on a plan, although the tester expects one.
//!
//! A misspelt `--skip-tag` or `--var` names nothing, so the run would go on as if it had not been given.

use std::collections::BTreeSet;

use super::planner::Planner;
use crate::base::{CellRef, Place, Problem, bare_name, did_you_mean, is_typo, name_key};
use crate::plan::parse::data_table::{DataTable, is_blank};
use crate::plan::parse::variables::LANGUAGE;

impl Planner<'_> {
    /// Call this when all the tests are resolved.
    pub fn find_oversights(&mut self) {
        let books: Vec<_> = self.library.books().cloned().collect();
        let tables = || books.iter().flat_map(|book| book.all_tables());
        if !self.request.skip_tags.is_empty() {
            self.validate_skip_tags(&tables().map(|table| table.as_ref()).collect::<Vec<_>>());
        }
        self.validate_given_variables();
        let has_effect = self.used_variables.contains(LANGUAGE) || books.iter().any(|book| book.texts.is_some());
        if let Some(language) = self.language.as_ref().filter(|_| !has_effect) {
            let warning = Problem::new(format!("the language \"{language}\" changes nothing: there is no sheet Texts"));
            self.warnings.push(warning.help("name the sheet of translations Texts"));
        }
        let request = self.request;
        let wants_everything = request.sheet.is_none()
            && request.tests.is_none()
            && request.tags.is_empty()
            && request.skip_tags.is_empty();
        if wants_everything
            && books
                .iter()
                .all(|book| book.suites().next().is_none() && book.workbook.path() == books[0].workbook.path())
        {
            for table in tables().filter(|table| table.sideways && !self.is_used(table)).collect::<Vec<_>>() {
                let (name, place) = (table.sheet.name(), Place::Sheet(table.sheet.reference().clone()));
                let help = format!("add LINX~~#{name} to a test's sequence, or add #{name} to the workbook's name");
                self.warnings.push(Problem::new("no test runs this row table").at(place).help(help));
            }
        }
    }

    fn validate_skip_tags(&mut self, tables: &[&DataTable]) {
        let mut known: Vec<(&str, CellRef)> = Vec::new();
        let mut seen = BTreeSet::new();
        for (table, column) in tables.iter().flat_map(|table| table.tests().map(move |column| (table, column))) {
            let cell = || table.place(table.tags.unwrap_or_default(), table.columns[column].at);
            known.extend(
                table.tags_of(column).into_iter().flatten().filter(|tag| seen.insert(*tag)).map(|tag| (tag, cell())),
            );
        }
        let is_named = |tag: &str| {
            self.request.skip_tags.iter().chain(self.request.tags).any(|named| name_key(named) == name_key(tag))
        };
        for skipped in self.request.skip_tags.iter().filter(|tag| !is_blank(tag)) {
            let others = || known.iter().filter(|(tag, _)| !is_named(tag));
            if known.iter().any(|(tag, _)| name_key(tag) == name_key(skipped)) {
                self.problems.0.extend(others().filter(|(tag, _)| is_slip_for(tag, skipped)).map(|(tag, cell)| {
                    Problem::new(format!(
                        "the tag \"{tag}\" looks like a misspelling of \"{skipped}\", which is skipped"
                    ))
                    .at(cell.clone())
                    .help("correct it; if they are two tags, give them names that differ more")
                }));
                continue;
            }
            let problem = Problem::new(format!("no test has the tag \"{skipped}\""));
            let tags = || others().map(|(tag, _)| *tag);
            let related = tags().find(|tag| is_typo(tag, skipped) || overlaps(tag, skipped));
            match related.map(|tag| format!("did you mean \"{tag}\"?")).or_else(|| did_you_mean(skipped, tags())) {
                Some(help) => self.problems.0.push(problem.help(help)),
                // A standing `--skip-tag flaky` is right even while no test is flaky.
                None => self.warnings.push(problem.help("leave it out, or add it to a test's row Tags")),
            }
        }
    }

    /// A misspelt name leaves the variable with its value from the sheet `Texts`, or from a suite.
    fn validate_given_variables(&mut self) {
        let given = self.request.variables.iter().map(|(name, _)| (name.to_string(), None));
        let given: Vec<_> =
            given.chain(self.suite_variables.iter().map(|(name, cell)| (name.clone(), Some(cell)))).collect();
        for (name, cell) in given.iter().filter(|(name, _)| !self.used_variables.contains(name)) {
            let is_meant = |used: &&String| is_typo(name, used) && self.request.variables.find(used).is_none();
            if let Some(used) = self.used_variables.iter().find(is_meant) {
                let problem = Problem::new(format!("no selected test uses the variable \"{name}\""))
                    .help(format!("did you mean \"{used}\"?"));
                self.problems.0.push(Problem { place: cell.map(|cell| cell.clone().into()), ..problem });
            }
        }
    }
}

/// Whether a tag is a typo of the skipped one, or joins it to another with the wrong separator, as `slow/long` does.
fn is_slip_for(tag: &str, skipped: &str) -> bool {
    is_typo(tag, skipped) || tag.split(['/', '|', '+', '&']).any(|part| name_key(part) == name_key(skipped))
}

/// Whether one tag is a part of the other, as when it was cut short or when two were run together.
fn overlaps(one: &str, other: &str) -> bool {
    const SHORTEST: usize = 3;
    let (one, other) = (bare_name(one), bare_name(other));
    one.len().min(other.len()) >= SHORTEST && (one.contains(&other) || other.contains(&one))
}
