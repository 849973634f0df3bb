//! Writes `junit.xml` in the form that Jenkins and GitLab read.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestRerun, TestSuite};

use super::run::{Run, TestResult};
use super::wording::{first_line, full_name};
use crate::base::shown_path;
use crate::journal::Status;

/// GitLab refuses a file of more than 30 MB.
const MAX_LINES: usize = 20;

pub(super) fn render(run: &Run, folder: &Path) -> Result<String, SerializeError> {
    let mut by_class: BTreeMap<String, Vec<&TestResult>> = BTreeMap::new();
    for group in run.by_table() {
        // Jenkins splits a class at its last dot, into package and name.
        let book = Path::new(&group.book).with_extension("");
        let book = book.strip_prefix("workbooks").unwrap_or(&book).to_string_lossy().replace('/', ".");
        by_class.entry(format!("{book}.{}", group.sheet.replace('.', "_"))).or_default().extend(group.tests);
    }
    let mut report = Report::new("tapsheet");
    report.set_timestamp(run.info.started).set_time(span(run.seconds()));
    let (facts, folder) = (run.facts(), in_workspace(folder));
    for (class, tests) in by_class {
        let mut suite = TestSuite::new(&class);
        suite.set_timestamp(run.info.started).set_time(span(tests.iter().map(|test| test.seconds()).sum()));
        suite.add_properties(facts.iter().map(|(title, fact)| (title.as_str(), fact.as_str())));
        // GitLab drops a test whose class and name it has seen.
        let mut seen: HashMap<String, u32> = HashMap::new();
        for test in tests {
            let name =
                format!("{} {}", full_name(test.info), first_line(&test.info.description)).trim_end().to_string();
            let name = match *seen.entry(name.clone()).and_modify(|times| *times += 1).or_insert(1) {
                1 => name,
                times => format!("{name} (run {times})"),
            };
            let mut case = TestCase::new(name, status(test, run.flaky_fails()));
            case.set_classname(&class).set_time(span(test.seconds()));
            case.extra.insert("file".into(), run.book_of(&test.info.cell).into());
            let output = output(test, &folder);
            if !output.is_empty() {
                case.set_system_out(output.join("\n"));
            }
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    // A server that looks only at this file must not take the tests that are here for all of them.
    if !run.gaps.is_empty() {
        let (mut suite, mut status) = (TestSuite::new("tapsheet"), TestCaseStatus::non_success(NonSuccessKind::Error));
        status.set_message(run.gaps.join("; ")).set_description(run.gaps.join("\n"));
        let mut case = TestCase::new("every rig and shard took part", status);
        case.set_classname("tapsheet");
        suite.add_test_case(case);
        report.add_test_suite(suite);
    }
    // XML does not allow these two characters, and the library lets them through.
    Ok(report.to_string()?.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
}

/// The servers look for attachments from the top of the checkout, wherever the job has gone since.
fn in_workspace(folder: &Path) -> String {
    let workspaces = ["CI_PROJECT_DIR", "WORKSPACE"].into_iter().filter_map(std::env::var_os);
    let within = |top| Some(dunce::canonicalize(folder).ok()?.strip_prefix(top).ok()?.join(".").display().to_string());
    let known = workspaces.filter_map(|top| dunce::canonicalize(top).ok()).find_map(within);
    known.unwrap_or_else(|| shown_path(folder)).replace('\\', "/").trim_end_matches("/.").into()
}

fn span(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

fn kind(status: Status) -> NonSuccessKind {
    if matches!(status, Status::Failed | Status::Flaky) { NonSuccessKind::Failure } else { NonSuccessKind::Error }
}

fn status(test: &TestResult, flaky_fails: bool) -> TestCaseStatus {
    let mut status = match test.status() {
        Status::Passed => return TestCaseStatus::success(),
        Status::Flaky if !flaky_fails => TestCaseStatus::success(),
        Status::Generated | Status::NotRun => TestCaseStatus::skipped(),
        other => TestCaseStatus::non_success(kind(other)),
    };
    // Jenkins shows the message, and GitLab the text.
    let reason =
        if test.status() == Status::Generated { "expected values were captured, not compared" } else { test.reason() };
    status.set_type(test.status().word()).set_message(reason).set_description(reason);
    // They become flakyFailure on a success, and rerunFailure on a failure.
    for attempt in test.earlier.iter().filter(|attempt| attempt.is_failure()) {
        let (mut rerun, reason) = (TestRerun::new(kind(attempt.status)), attempt.reason.unwrap_or_default());
        rerun
            .set_type(attempt.status.word())
            .set_message(reason)
            .set_description(reason)
            .set_time(span(attempt.seconds));
        status.add_rerun(rerun);
    }
    status
}

fn output(test: &TestResult, folder: &str) -> Vec<String> {
    let attempt = test.deciding_attempt();
    let idle = test.checks_nothing().then(|| "this test checks nothing".to_string());
    let history = test.history().map(|history| format!("{}: {history}", test.verdict()));
    let findings = attempt.steps.iter().filter(|step| !step.passed()).map(|step| step.finding());
    let said = idle.into_iter().chain(history).chain(findings).chain(attempt.notes.iter().cloned()).take(MAX_LINES);
    // GitLab takes only the first attachment, so the whole screen leads.
    let pictures =
        attempt.first_failed_step().into_iter().flat_map(|step| [&step.screen, &step.crop, &step.clip]).flatten();
    // Text from a cell or a screen must not make the server attach a file.
    let said = said.map(|line| line.replace("[[ATTACHMENT", "[ [ATTACHMENT"));
    said.chain(pictures.map(|picture| format!("[[ATTACHMENT|{folder}/{picture}]]"))).collect()
}
