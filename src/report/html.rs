//! `index.html`: a static page with its style sheet and pictures beside it, since Jenkins allows nothing inline.

use askama::Template;

use super::run::{duration, full_name};
use super::{Run, TestResult};
use crate::base::Outcome;
use crate::journal::{Phase, Status, Step};

/// With more steps than this in a run, only tests that did not pass list theirs, so that the page stays quick.
const MOST_STEPS: usize = 10_000;

#[derive(Template)]
#[template(path = "index.html")]
struct Page<'a> {
    run: &'a Run<'a>,
    /// Those that need a look come first.
    tests: Vec<&'a TestResult<'a>>,
    all_steps: bool,
}

impl Page<'_> {
    fn name(&self, test: &TestResult) -> String {
        format!("{} {}", test.info.cell.sheet.name, full_name(test.info))
    }

    fn time(&self, test: &TestResult) -> String {
        duration(test.seconds)
    }

    fn class(&self, test: &TestResult) -> String {
        if test.checks_nothing() { "idle".into() } else { test.status.word().replace(' ', "-") }
    }

    fn outcome(&self, step: &Step) -> &'static str {
        match step.outcome {
            Some(Outcome::Passed) => "passed",
            Some(Outcome::Failed) => "failed",
            Some(Outcome::Unreadable) => "unreadable",
            None => "error",
        }
    }

    fn phase(&self, step: &Step) -> &'static str {
        match step.phase {
            Phase::Setup => "setup",
            Phase::Test => "",
            Phase::Teardown => "teardown",
        }
    }
}

pub(super) fn render(run: &Run) -> Result<Vec<u8>, askama::Error> {
    let mut tests: Vec<&TestResult> = run.tests.iter().collect();
    tests.sort_by_key(|test| (test.status.is_good(), test.status == Status::NotRun));
    let all_steps = tests.iter().map(|test| test.steps.len()).sum::<usize>() <= MOST_STEPS;
    Page { run, tests, all_steps }.render().map(String::into_bytes)
}
