//! Draws a test's card: its result, and every step that went wrong with its pictures and its log.

use askama::Template;

use super::pictures::Files;
use super::steps::{Attempts, StepTable, phase, texts};
use super::style::Styled;
use crate::journal::{ShrunkWalk, Status, StepKind};
use crate::report::run::Run;
use crate::report::test_result::TestResult;
use crate::report::wording::{duration, how_many, log_line, status_of};

/// Further findings of a test are folded, so that the next test stays in sight.
const OPEN_FINDINGS: usize = 5;
const OPEN_NOTES: usize = 10;

#[derive(Template)]
#[template(path = "card.html")]
pub(super) struct Card<'a> {
    pub run: &'a Run<'a>,
    pub test: &'a TestResult<'a>,
    pub files: Files<'a>,
    /// To its steps on another page.
    pub link: Option<String>,
    pub with_steps: bool,
}

// Its contents are escaped already.
impl askama::filters::HtmlSafe for Card<'_> {}

impl<'a> Card<'a> {
    fn attempts(&self) -> Attempts<'a> {
        Attempts { run: self.run, test: self.test, files: self.files }
    }

    fn shrunk_steps(&self, walk: &'a ShrunkWalk) -> StepTable<'a> {
        StepTable::new(self.run, &walk.steps.iter().collect::<Vec<_>>(), self.files)
    }

    /// What is known of the test as a whole, each with its title.
    fn facts(&self) -> Vec<(&'static str, String)> {
        let (test, attempt) = (self.test, self.test.deciding_attempt());
        let has_other_reason = !test.last.status.is_good() && test.last.reason != attempt.reason;
        let facts = [
            ("Attempts", test.history()),
            ("Last attempt", test.last.reason.clone().filter(|_| has_other_reason)),
            ("Rig", (attempt.rig != self.run.rigs()).then(|| attempt.rig.into())),
            ("Requirements", Some(test.info.requirements.join(", ")).filter(|names| !names.is_empty())),
        ];
        let more = attempt.notes.len().saturating_sub(OPEN_NOTES);
        let more = (more > 0).then(|| format!("and {more} more, which the list of steps has"));
        let notes = attempt.notes.iter().take(OPEN_NOTES).cloned().chain(more).map(|note| ("Note", note));
        facts.into_iter().filter_map(|(title, fact)| Some((title, fact?))).chain(notes).collect()
    }
}
