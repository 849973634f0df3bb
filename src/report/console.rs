//! Prints a run on the terminal: a line as each test ends, and then a summary.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anstyle::{AnsiColor, Style};
use comfy_table::presets::UTF8_FULL_CONDENSED;
use comfy_table::{CellAlignment, ContentArrangement, Table};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::compare::Comparison;
use super::requirements::Matrix;
use super::run::Run;
use super::titles::Titles;
use super::warnings::Remarks;
use super::wording::{dismissals, duration, first_line, is_a_check, on_device, recovery, verdict};
use crate::base::{printable_line, shown_path};
use crate::journal::{Event, Status, TestId, TestInfo};

fn style(status: Status) -> Style {
    let colour = match status {
        Status::Passed => AnsiColor::Green,
        Status::Generated => AnsiColor::Blue,
        Status::Flaky => AnsiColor::Magenta,
        Status::Failed => AnsiColor::Red,
        Status::Unreadable | Status::Error | Status::Interrupted | Status::NotRun => AnsiColor::Yellow,
    };
    colour.on_default().bold()
}

/// Follows a run as it happens. Its bar goes to stderr, and only to a terminal.
pub struct Progress {
    bar: ProgressBar,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    project: PathBuf,
    titles: Titles,
    devices: HashSet<String>,
    tests: HashMap<TestId, TestProgress>,
}

struct TestProgress {
    info: TestInfo,
    attempts: u32,
    rig: Option<String>,
    started: f64,
    checked: bool,
    /// The device of the first step that did not pass.
    failed_on: Option<String>,
}

impl Default for Progress {
    fn default() -> Progress {
        let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {wide_msg}").expect("a valid template");
        Progress { bar: ProgressBar::hidden().with_style(style), state: Mutex::default() }
    }
}

impl Progress {
    /// Its clones share the terminal: whoever asks the operator suspends it meanwhile.
    pub fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    pub fn show(&self, event: &Event) {
        let State { project, titles, devices, tests } = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let title = |info: &TestInfo| {
            printable_line(format!("{}  {}", titles.title(project, info), first_line(&info.description)).trim_end())
        };
        match event {
            Event::RunStarted(info) => project.clone_from(&info.project),
            Event::TestSelected(info) => {
                titles.add(project, info);
                let (info, (rig, failed_on)) = (info.clone(), Default::default());
                tests.insert(
                    info.test,
                    TestProgress { info, attempts: 0, rig, started: 0.0, checked: false, failed_on },
                );
            }
            Event::TestStarted { test, at, rig } => {
                // Until now the terminal was needed for questions and warnings.
                if self.bar.length().is_none() {
                    self.bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                self.bar.set_length(tests.len() as u64);
                if let Some(test) = tests.get_mut(test) {
                    (test.started, test.rig, test.attempts) = (*at, rig.clone(), test.attempts + 1);
                    test.failed_on = None;
                    self.bar.set_message(title(&test.info));
                }
            }
            Event::Step(step) => {
                devices.insert(step.device.clone());
                if let Some(test) = tests.get_mut(&step.test) {
                    test.checked |= is_a_check(step);
                    test.failed_on = test.failed_on.take().or_else(|| (!step.passed()).then(|| step.device.clone()));
                }
                dismissals(step).for_each(|dismissal| self.note(&dismissal));
            }
            Event::TestEnded { status: Status::NotRun, .. } => self.bar.inc(1),
            Event::TestEnded { test, at, status, reason } => {
                let Some(TestProgress { info, attempts, rig, started, checked, failed_on }) = tests.get(test) else {
                    return;
                };
                let (title, device) = (title(info), failed_on.as_deref().filter(|_| devices.len() > 1));
                let (style, word) = (style(*status), verdict(*status, *checked));
                let reason = reason.clone().filter(|_| !status.is_good()).map(|reason| on_device(reason, device));
                let reason = reason.map(|reason| format!("\n{:12}{}", "", printable_line(&reason))).unwrap_or_default();
                let again = (*attempts > 1).then(|| format!("attempt {attempts}"));
                let facts: Vec<String> =
                    [Some(duration(at - started)), again, rig.clone()].into_iter().flatten().collect();
                self.say(&format!("{style}{word:11}{style:#} {title}  ({}){reason}", facts.join(", ")));
                self.bar.inc((*attempts == 1).into());
            }
            Event::Recovered { fault, action, .. } => self.note(&recovery(&fault.message, action)),
            Event::Note { text, .. } => self.note(text),
            Event::Coverage(coverage) => self.say(&format!("{:11} {}", "covered", printable_line(&coverage.summary))),
            Event::RunEnded { .. } => self.bar.finish_and_clear(),
            _ => {}
        }
    }

    fn note(&self, text: &str) {
        self.say(&format!("{:11} {}", "note", printable_line(text)));
    }

    /// A closed pipe must not end a run with the finger down.
    fn say(&self, line: &str) {
        self.bar.suspend(|| _ = writeln!(anstream::stdout(), "{line}"));
    }
}

/// The totals of each table, the tests that need attention, and the run's result.
pub fn summary(run: &Run, folder: Option<&Path>) -> String {
    let shown = run.statuses_to_show();
    let mut totals = table(["table"].into_iter().chain(shown.iter().map(|status| status.word())));
    for group in run.by_table() {
        let counts = shown.iter().map(|&status| group.count(status).to_string());
        totals.add_row([printable_line(&format!("{}#{}", group.book, group.sheet))].into_iter().chain(counts));
    }
    totals.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    let findings = run.needing_attention().into_iter();
    let findings = findings.map(|test| [run.title(test.info), test.verdict().into(), test.reason().into()]);
    let mut lines = Vec::new();
    for (test, walk) in run.tests.iter().filter_map(|test| Some((test, test.shrunk?))) {
        lines.push(format!("{} {}:", run.title(test.info), walk.outcome));
        lines.extend((1..).zip(&walk.moves).map(|(number, title)| format!("{number:5}  {title}")));
        let workbook = folder.zip(walk.workbook.as_ref()).map(|(folder, file)| shown_path(&folder.join(file)));
        lines.extend(workbook.map(|path| format!("It is a test in {path}")));
    }
    let facts = [("Covered", run.covered()), ("Requirements", Matrix::of(run).totals())].into_iter();
    lines.extend(facts.filter(|(_, fact)| !fact.is_empty()).map(|(title, fact)| format!("{title}: {fact}")));
    lines.extend(run.warnings().iter().flat_map(Remarks::few));
    let mut text = format!("\n{totals}\n{}", listing(["test", "result", "why"], findings));
    text.extend(lines.iter().map(|line| printable_line(line) + "\n"));
    let (style, rig, engine) = (style(run.worst()), printable_line(&run.rigs()), printable_line(&run.engines()));
    format!("{text}{style}{}{style:#} in {} on the rig {rig}, read by {engine}", run.totals(), duration(run.seconds()))
}

/// What has changed since another run.
pub fn changes(comparison: &Comparison) -> String {
    let rows = comparison
        .changes
        .iter()
        .map(|change| [change.kind.word(), &change.subject, &change.before, &change.now].map(String::from));
    format!(
        "\n{}Since {}: {}",
        listing(["change", "of", "before", "now"], rows),
        printable_line(&comparison.since),
        comparison.totals()
    )
}

/// The first few rows, or nothing if there are none.
pub(super) fn listing<const N: usize>(titles: [&str; N], rows: impl ExactSizeIterator<Item = [String; N]>) -> String {
    const MOST: usize = 20;
    let (mut listing, count) = (table(titles.into_iter()), rows.len());
    listing.add_rows(
        rows.take(MOST).map(|row| row.map(|text| text.lines().map(printable_line).collect::<Vec<_>>().join("\n"))),
    );
    if count > MOST {
        listing.add_row([format!("and {} more", count - MOST)]);
    }
    if count == 0 { String::new() } else { format!("{listing}\n") }
}

fn table<'a>(titles: impl Iterator<Item = &'a str>) -> Table {
    let mut table = Table::new();
    table.load_style(UTF8_FULL_CONDENSED).set_content_arrangement(ContentArrangement::Dynamic).set_header(titles);
    if table.width().is_none_or(|width| width < 40) {
        table.set_width(120);
    }
    table
}
