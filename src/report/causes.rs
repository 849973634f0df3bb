//! Finds the failures that seem to have one cause: the same object went wrong in the same way.

use indexmap::IndexMap;

use super::measures::limit_of;
use super::run::Run;
use super::test_result::TestResult;
use super::wording::{as_cell, status_of, urgency};
use crate::journal::{Status, StepKind, StepRecord};

const UNREADABLE: &str = "could not be read";

/// It leaves out the cell and the expected value, which differ from test to test.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cause {
    /// As in `Calculator.Display`. None for a fault that concerns no object.
    pub object: Option<String>,
    /// As in `showed "Error"`.
    symptom: String,
}

impl Cause {
    pub fn of(test: &TestResult) -> Cause {
        match test.deciding_attempt().first_failed_step() {
            Some(step) => Cause::of_step(step),
            None => Cause { object: None, symptom: without_numbers(test.reason()) },
        }
    }

    pub fn is_unreadable(&self) -> bool {
        self.symptom == UNREADABLE
    }

    pub fn of_step(step: &StepRecord) -> Cause {
        let why = || without_numbers(step.why.as_deref().unwrap_or("did not pass"));
        let symptom = match (status_of(step), step.seen.as_deref()) {
            (Status::Error, _) => return Cause { object: None, symptom: why() },
            // A best guess and a measured figure are never the same twice.
            (Status::Unreadable, _) => UNREADABLE.into(),
            _ if step.kind == StepKind::Screen => "did not appear".into(),
            _ if limit_of(step).is_some() => "was out of its limits".into(),
            (_, Some(seen)) if step.kind != StepKind::Loop => format!("showed \"{}\"", as_cell(seen)),
            _ => format!("failed: {}", why()),
        };
        Cause { object: Some(object_of(step)), symptom }
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.object.iter().try_for_each(|object| write!(f, "{object} "))?;
        f.write_str(&self.symptom)
    }
}

/// With its screen. What follows a colon in a block's name only tells the blocks of one screen apart.
fn object_of(step: &StepRecord) -> String {
    let screen = step.block.as_deref().and_then(|block| block.split(':').next()).map(str::trim);
    match (screen, &step.object) {
        (Some(screen), Some(object)) => format!("{screen}.{object}"),
        (Some(screen), None) if step.kind == StepKind::Screen => format!("the screen {screen}"),
        _ => step.subject().into(),
    }
}

/// Times and distances in a message differ each time. A number within a name, as in `COM3`, stays.
fn without_numbers(message: &str) -> String {
    let is_number = |word: &str| word.trim_end_matches([',', ';', ':']).parse::<f64>().is_ok_and(f64::is_finite);
    message.split(' ').map(|word| if is_number(word) { "…" } else { word }).collect::<Vec<_>>().join(" ")
}

/// The tests of a run that share a cause.
pub(super) struct CauseGroup<'a> {
    pub cause: Cause,
    pub tests: Vec<&'a TestResult<'a>>,
}

impl<'a> Run<'a> {
    /// The tests that ran and need attention. The most urgent come first, each with the others of its cause.
    pub(super) fn causes(&'a self) -> Vec<CauseGroup<'a>> {
        let mut tests: Vec<&TestResult> = self.tests.iter().filter(|test| test.needs_attention()).collect();
        tests.sort_by_key(|test| urgency(test.status()));
        let mut groups: IndexMap<Cause, Vec<&TestResult>> = IndexMap::new();
        tests.into_iter().for_each(|test| groups.entry(Cause::of(test)).or_default().push(test));
        groups.into_iter().map(|(cause, tests)| CauseGroup { cause, tests }).collect()
    }

    /// The same tests, in one list.
    pub(super) fn needing_attention(&'a self) -> Vec<&'a TestResult<'a>> {
        self.causes().into_iter().flat_map(|group| group.tests).collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn figures_in_a_message_do_not_split_a_cause_but_names_do() {
        assert_eq!(super::without_numbers("COM3 is 2.5 mm off after 7, inf"), "COM3 is … mm off after … inf");
    }
}
