//! `junit.xml`, as Jenkins and GitLab read it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::run::full_name;
use super::{Run, TestResult};
use crate::base::shown_path;
use crate::journal::Status;

pub(super) fn render(run: &Run, folder: &Path) -> Result<Vec<u8>, SerializeError> {
    let mut by_class: BTreeMap<String, Vec<&TestResult>> = BTreeMap::new();
    for test in &run.tests {
        // Jenkins splits a class at its last dot, into package and name.
        let book = Path::new(&run.book_of(&test.info.cell)).with_extension("");
        let book = book.strip_prefix("workbooks").unwrap_or(&book).to_string_lossy().replace('/', ".");
        by_class.entry(format!("{book}.{}", test.info.cell.sheet.name.replace('.', "_"))).or_default().push(test);
    }
    let mut report = Report::new("tapsheet");
    report.set_timestamp(run.info.started).set_time(span(run.seconds));
    let facts = run.facts();
    for (class, tests) in by_class {
        let mut suite = TestSuite::new(&class);
        suite.set_timestamp(run.info.started).set_time(span(tests.iter().map(|test| test.seconds).sum()));
        suite.add_properties(facts.iter().map(|(title, fact)| (title.as_str(), fact.as_str())));
        // GitLab drops a test whose class and name it has seen.
        let mut seen: HashMap<String, u32> = HashMap::new();
        for test in tests {
            let description = test.info.description.lines().next().unwrap_or_default();
            let name = format!("{} {description}", full_name(test.info)).trim_end().to_string();
            let name = match *seen.entry(name.clone()).and_modify(|times| *times += 1).or_insert(1) {
                1 => name,
                times => format!("{name} (run {times})"),
            };
            let mut case = TestCase::new(name, status(test));
            case.set_classname(&class).set_time(span(test.seconds));
            case.extra.insert("file".into(), run.book_of(&test.info.cell).into());
            let output = output(test, folder);
            if !output.is_empty() {
                case.set_system_out(output.join("\n"));
            }
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    report.to_string().map(String::into_bytes)
}

fn span(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

fn status(test: &TestResult) -> TestCaseStatus {
    let mut status = match test.status {
        Status::Passed => return TestCaseStatus::success(),
        Status::Generated | Status::NotRun => TestCaseStatus::skipped(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Unreadable | Status::Error | Status::Interrupted => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    // Jenkins shows the message, and GitLab the text.
    let reason = test.reason.unwrap_or("expected values were captured, not compared");
    status.set_type(test.status.word()).set_message(reason).set_description(reason);
    status
}

fn output(test: &TestResult, folder: &Path) -> Vec<String> {
    let idle = test.checks_nothing().then(|| "this test checks nothing".to_string());
    let findings = test.steps.iter().filter(|step| !step.passed()).map(|step| step.finding());
    // GitLab takes only the first attachment, so the whole screen leads.
    let pictures = test.culprit().into_iter().flat_map(|step| [&step.screen, &step.crop]).flatten();
    let attachments =
        pictures.map(|picture| format!("[[ATTACHMENT|{}]]", shown_path(&folder.join(picture)).replace('\\', "/")));
    idle.into_iter().chain(findings).chain(test.notes.iter().cloned()).chain(attachments).collect()
}
