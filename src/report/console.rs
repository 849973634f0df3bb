//! Prints a run on the terminal: a line as each test ends, and then a summary.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use anstyle::{AnsiColor, Style};
use comfy_table::presets::UTF8_FULL_CONDENSED;
use comfy_table::{CellAlignment, ContentArrangement, Table};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::compare::Comparison;
use super::run::Run;
use super::wording::{dismissals, duration, first_line, is_a_check, recovery, title, verdict};
use crate::base::printable_line;
use crate::journal::{Event, Status, TestId};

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
    tests: Mutex<HashMap<TestId, TestProgress>>,
}

#[derive(Default)]
struct TestProgress {
    title: String,
    attempts: u32,
    rig: Option<String>,
    started: f64,
    checked: bool,
}

impl Default for Progress {
    fn default() -> Progress {
        let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {wide_msg}").expect("a valid template");
        Progress { bar: ProgressBar::hidden().with_style(style), tests: Mutex::default() }
    }
}

impl Progress {
    /// Its clones share the terminal: whoever asks the operator suspends it meanwhile.
    pub fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    pub fn show(&self, event: &Event) {
        let mut tests = self.tests.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::TestSelected(info) => {
                let title = printable_line(format!("{}  {}", title(info), first_line(&info.description)).trim_end());
                tests.insert(info.test, TestProgress { title, ..TestProgress::default() });
            }
            Event::TestStarted { test, at, rig } => {
                // Until now the terminal was needed for questions and warnings.
                if self.bar.length().is_none() {
                    self.bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                self.bar.set_length(tests.len() as u64);
                if let Some(test) = tests.get_mut(test) {
                    (test.started, test.rig, test.attempts) = (*at, rig.clone(), test.attempts + 1);
                    self.bar.set_message(test.title.clone());
                }
            }
            Event::Step(step) => {
                tests.entry(step.test).and_modify(|test| test.checked |= is_a_check(step));
                dismissals(step).for_each(|dismissal| self.note(&dismissal));
            }
            Event::TestEnded { status: Status::NotRun, .. } => self.bar.inc(1),
            Event::TestEnded { test, at, status, reason } => {
                let Some(TestProgress { title, attempts, rig, started, checked }) = tests.get(test) else { return };
                let (style, word) = (style(*status), verdict(*status, *checked));
                let reason = reason.as_ref().filter(|_| !status.is_good());
                let reason = reason.map(|reason| format!("\n{:12}{}", "", printable_line(reason))).unwrap_or_default();
                let again = (*attempts > 1).then(|| format!("attempt {attempts}"));
                let facts: Vec<String> =
                    [Some(duration(at - started)), again, rig.clone()].into_iter().flatten().collect();
                self.say(&format!("{style}{word:11}{style:#} {title}  ({}){reason}", facts.join(", ")));
                self.bar.inc((*attempts == 1).into());
            }
            Event::Recovered { fault, action, .. } => self.note(&recovery(&fault.message, action)),
            Event::Note { text, .. } => self.note(text),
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
pub fn summary(run: &Run) -> String {
    let shown = run.statuses_to_show();
    let mut totals = table(["table"].into_iter().chain(shown.iter().map(|status| status.word())));
    for group in run.by_table() {
        let counts = shown.iter().map(|&status| group.count(status).to_string());
        totals.add_row([printable_line(&format!("{}#{}", group.book, group.sheet))].into_iter().chain(counts));
    }
    totals.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    let findings = run.findings().into_iter();
    let findings = findings.map(|test| [title(test.info), test.verdict().into(), test.reason().into()]);
    let mut text = format!("\n{totals}\n{}", listing(["test", "result", "why"], findings));
    text.extend(run.coverage.map(|coverage| format!("Covered: {}\n", printable_line(&coverage.summary))));
    text.extend(run.warnings().iter().map(|(title, warning)| format!("{title}: {}\n", printable_line(warning))));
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
fn listing<const N: usize>(titles: [&str; N], rows: impl ExactSizeIterator<Item = [String; N]>) -> String {
    const MOST: usize = 20;
    let (mut listing, count) = (table(titles.into_iter()), rows.len());
    listing.add_rows(rows.take(MOST).map(|row| row.map(|text| printable_line(&text))));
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
