//! Writes `junit.xml` in the form that Jenkins and GitLab read.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Property, Report, SerializeError, TestCase, TestCaseStatus, TestRerun, TestSuite};

use super::requirements::{Matrix, requirements_of};
use super::run::Run;
use super::test_result::{Attempt, TestResult};
use super::wording::{first_line, full_name, log_line, on_device};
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
    let (facts, folder, matrix) = (run.facts(), in_workspace(folder), Matrix::of(run));
    for (class, tests) in by_class {
        let mut suite = TestSuite::new(&class);
        suite.set_timestamp(run.info.started).set_time(span(tests.iter().map(|test| test.seconds()).sum()));
        suite.add_properties(facts.iter().map(|(title, fact)| (title.as_str(), fact.as_str())));
        // The whole matrix is there once, so that it names the requirements with no test too.
        if report.test_suites.is_empty() {
            suite.add_properties(
                matrix.rows.iter().map(|row| Property::new(format!("requirement {}", row.id), row.verdict())),
            );
        }
        // GitLab drops a test whose class and name it has seen.
        let mut seen: HashMap<String, u32> = HashMap::new();
        for test in tests {
            let name =
                format!("{} {}", full_name(test.info), first_line(&test.info.description)).trim_end().to_string();
            let name = match *seen.entry(name.clone()).and_modify(|times| *times += 1).or_insert(1) {
                1 => name,
                times => format!("{name} (run {times})"),
            };
            let mut case = TestCase::new(name, status(run, test));
            case.set_classname(&class).set_time(span(test.seconds()));
            case.extra.insert("file".into(), run.book_of(&test.info.cell).into());
            case.add_properties(requirements_of(test).into_iter().map(|id| Property::new("requirement", id)));
            let output = output(run, test, &folder);
            if !output.is_empty() {
                case.set_system_out(output.join("\n"));
            }
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    // A server that looks only at this file must not take a run that ended in trouble for a good one.
    let troubles = [("every rig and shard took part", &run.gaps), ("every capture was written", &run.conflicts)];
    let cases: Vec<TestCase> = troubles.into_iter().filter_map(|(name, lines)| trouble(name, lines)).collect();
    if !cases.is_empty() {
        let mut suite = TestSuite::new("tapsheet");
        suite.add_test_cases(cases);
        report.add_test_suite(suite);
    }
    // XML does not allow these two characters, and the library lets them through.
    Ok(report.to_string()?.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
}

/// A case that is an error, if there is anything to say.
fn trouble(name: &str, lines: &[String]) -> Option<TestCase> {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(lines.first()?).set_description(lines.join("\n"));
    let mut case = TestCase::new(name, status);
    case.set_classname("tapsheet");
    Some(case)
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

fn status(run: &Run, test: &TestResult) -> TestCaseStatus {
    let mut status = match test.status() {
        Status::Passed => return TestCaseStatus::success(),
        Status::Flaky if !run.flaky_fails() => TestCaseStatus::success(),
        Status::Generated | Status::NotRun => TestCaseStatus::skipped(),
        other => TestCaseStatus::non_success(kind(other)),
    };
    // Jenkins shows the message, and GitLab the text.
    let reason =
        if test.status() == Status::Generated { "expected values were captured, not compared" } else { test.reason() };
    let text: Vec<String> = [reason.into()].into_iter().chain(details(run, test.deciding_attempt())).collect();
    status.set_type(test.status().word()).set_message(reason).set_description(text.join("\n"));
    // They become flakyFailure on a success, and rerunFailure on a failure.
    for attempt in test.other_attempts().filter(|attempt| attempt.is_failure()) {
        let (mut rerun, reason) = (TestRerun::new(kind(attempt.status)), attempt.reason.as_deref().unwrap_or_default());
        rerun
            .set_type(attempt.status.word())
            .set_message(reason)
            .set_description(reason)
            .set_time(span(attempt.seconds));
        status.add_rerun(rerun);
    }
    status
}

/// One line for each step that went wrong.
fn findings(run: &Run, attempt: &Attempt) -> Vec<String> {
    let steps = attempt.findings().into_iter().map(|finding| finding.step);
    let mut lines: Vec<String> = steps.map(|step| on_device(step.finding(), run.device_of(step))).collect();
    if lines.len() > MAX_LINES {
        let more = lines.drain(MAX_LINES..).count();
        lines.push(format!("and {more} more, which the web page lists"));
    }
    lines
}

/// What the reason leaves out: the further steps that went wrong, and the device's log before the first.
fn details(run: &Run, attempt: &Attempt) -> Vec<String> {
    let log = attempt
        .first_failed_step()
        .into_iter()
        .flat_map(|step| step.log[step.log.len().saturating_sub(MAX_LINES)..].iter().map(|line| log_line(step, line)));
    findings(run, attempt).into_iter().skip(1).chain(log).collect()
}

fn output(run: &Run, test: &TestResult, folder: &str) -> Vec<String> {
    let attempt = test.deciding_attempt();
    let idle = test.checks_nothing().then(|| "this test checks nothing".to_string());
    let history = test.history().map(|history| format!("{}: {history}", test.verdict()));
    let shrunk = test.shrunk.map(|walk| format!("the walk {}: {}", walk.outcome, walk.moves.join("; ")));
    let notes = attempt.notes.iter().take(MAX_LINES).cloned();
    let said = idle.into_iter().chain(history).chain(shrunk).chain(findings(run, attempt)).chain(notes);
    // GitLab takes only the first attachment, so the whole screen leads.
    let pictures =
        attempt.first_failed_step().into_iter().flat_map(|step| [&step.screen, &step.crop, &step.clip]).flatten();
    let pictures = pictures.chain(test.shrunk.and_then(|walk| walk.workbook.as_ref()));
    // Text from a cell or a screen must not make the server attach a file.
    let said = said.map(|line| line.replace("[[ATTACHMENT", "[ [ATTACHMENT"));
    said.chain(pictures.map(|picture| format!("[[ATTACHMENT|{folder}/{picture}]]"))).collect()
}
