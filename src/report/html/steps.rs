//! Lists the steps of a test. Of a very long one, it keeps those that explain its result.

use std::collections::BTreeSet;

use askama::Template;

use super::pictures::{Files, outline};
use super::style::Styled;
use crate::journal::{Phase, StepRecord};
use crate::report::run::Run;
use crate::report::test_result::TestResult;
use crate::report::wording::{Marked, duration, expected_and_seen, status_of};

/// A long attempt shows its start and its end, and what came before and after its first failure.
const AT_START: usize = 100;
const AT_END: usize = 50;
const BEFORE_FAILURE: usize = 200;
const AFTER_FAILURE: usize = 50;
/// So many further steps that did not pass are shown, wherever they are.
const MAX_FAILED_STEPS: usize = 200;
const MAX_NOTES: usize = 100;

pub(super) struct ShownStep<'a> {
    /// From 1.
    number: usize,
    step: &'a StepRecord,
    /// How many steps before it are left out.
    gap: usize,
}

pub(super) fn shown<'a>(steps: &[&'a StepRecord]) -> Vec<ShownStep<'a>> {
    let failed = || (0..steps.len()).filter(|&place| !steps[place].passed());
    let focus = failed().next().unwrap_or(steps.len());
    let around = focus.saturating_sub(BEFORE_FAILURE)..focus + AFTER_FAILURE;
    let ranges = [0..AT_START, around, steps.len().saturating_sub(AT_END)..steps.len()];
    let places: BTreeSet<usize> = ranges.into_iter().flatten().chain(failed().take(MAX_FAILED_STEPS)).collect();
    let mut next = 0;
    let show = |&place: &usize| ShownStep {
        number: place + 1,
        step: steps[place],
        gap: place - std::mem::replace(&mut next, place + 1),
    };
    places.range(..steps.len()).map(show).collect()
}

/// The steps of each attempt of a test.
#[derive(Template)]
#[template(path = "attempts.html")]
pub(super) struct Attempts<'a> {
    pub run: &'a Run<'a>,
    pub test: &'a TestResult<'a>,
    pub files: Files<'a>,
}

#[derive(Template)]
#[template(path = "steps.html")]
pub(super) struct StepTable<'a> {
    run: &'a Run<'a>,
    steps: Vec<ShownStep<'a>>,
    files: Files<'a>,
}

impl<'a> StepTable<'a> {
    pub fn new(run: &'a Run<'a>, steps: &[&'a StepRecord], files: Files<'a>) -> StepTable<'a> {
        StepTable { run, steps: shown(steps), files }
    }
}

impl<'a> Attempts<'a> {
    fn table(&self, steps: &[&'a StepRecord]) -> StepTable<'a> {
        StepTable::new(self.run, steps, self.files)
    }
}

#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for (text, marked) in pieces %}{% if marked %}<mark>{{ text }}</mark>{% else %}{{ text }}{% endif %}{% endfor %}"
)]
pub(super) struct Text {
    pub pieces: Marked,
}

/// What a step expected, and what it saw.
pub(super) fn texts(step: &StepRecord) -> (Text, Text) {
    expected_and_seen(step).map(|pieces| Text { pieces }).into()
}

pub(super) fn phase(step: &StepRecord) -> &'static str {
    match step.phase {
        Phase::Setup => "setup",
        Phase::Test => "",
        Phase::Teardown => "teardown",
    }
}

// Their contents are escaped already.
impl askama::filters::HtmlSafe for Text {}
impl askama::filters::HtmlSafe for Attempts<'_> {}
impl askama::filters::HtmlSafe for StepTable<'_> {}
