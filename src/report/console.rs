//! The run on the terminal: a line as each test ends, then a summary.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;

use anstyle::{AnsiColor, Style};
use comfy_table::presets::UTF8_FULL_CONDENSED;
use comfy_table::{CellAlignment, ContentArrangement, Table};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::Run;
use super::run::{duration, full_name, is_a_check, recovery, verdict};
use crate::journal::{Event, Status, TestId};

/// Texts from cells and screens must not steer the terminal.
fn plain(text: &str) -> String {
    text.replace('\n', " ⏎ ").replace(char::is_control, "")
}

fn style(status: Status) -> Style {
    let colour = match status {
        Status::Passed => AnsiColor::Green,
        Status::Generated => AnsiColor::Blue,
        Status::Failed => AnsiColor::Red,
        Status::Unreadable | Status::Error | Status::Interrupted | Status::NotRun => AnsiColor::Yellow,
    };
    colour.on_default().bold()
}

/// Follows a run as it happens. Its bar goes to stderr, and only to a terminal.
pub struct Progress {
    bar: ProgressBar,
    tests: HashMap<TestId, Followed>,
}

struct Followed {
    title: String,
    started: f64,
    checked: bool,
}

impl Default for Progress {
    fn default() -> Progress {
        let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {wide_msg}").expect("a valid template");
        Progress { bar: ProgressBar::hidden().with_style(style), tests: HashMap::new() }
    }
}

impl Progress {
    /// Its clones share the terminal: whoever asks the operator suspends it meanwhile.
    pub fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    pub fn show(&mut self, event: &Event) {
        match event {
            Event::TestSelected(info) => {
                let description = info.description.lines().next().unwrap_or_default();
                let title = plain(format!("{} {}  {description}", info.cell.sheet.name, full_name(info)).trim_end());
                self.tests.insert(info.test, Followed { title, started: 0.0, checked: false });
            }
            Event::TestStarted { test, at } => {
                // Until now the terminal was needed for questions and warnings.
                if self.bar.length().is_none() {
                    self.bar.set_length(self.tests.len() as u64);
                    self.bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                if let Some(test) = self.tests.get_mut(test) {
                    test.started = *at;
                    self.bar.set_message(test.title.clone());
                }
            }
            Event::Step(step) => _ = self.tests.entry(step.test).and_modify(|test| test.checked |= is_a_check(step)),
            Event::TestEnded { status: Status::NotRun, .. } => self.bar.inc(1),
            Event::TestEnded { test, at, status, reason } => {
                let Some(Followed { title, started, checked }) = self.tests.get(test) else { return };
                let (style, word) = (style(*status), verdict(*status, *checked));
                let reason = reason.as_ref().map(|reason| format!("\n{:12}{}", "", plain(reason))).unwrap_or_default();
                self.say(&format!("{style}{word:11}{style:#} {title}  ({}){reason}", duration(at - started)));
                self.bar.inc(1);
            }
            Event::Recovered { fault, action, .. } => self.note(&recovery(&fault.message, action)),
            Event::Note { text, .. } => self.note(text),
            Event::RunEnded { .. } => self.bar.finish_and_clear(),
            _ => {}
        }
    }

    fn note(&self, text: &str) {
        self.say(&format!("{:11} {}", "note", plain(text)));
    }

    /// A closed pipe must not end a run with the finger down.
    fn say(&self, line: &str) {
        self.bar.suspend(|| _ = writeln!(anstream::stdout(), "{line}"));
    }
}

/// The totals of each table, the tests that need a look, and the run's result.
pub fn summary(run: &Run) -> String {
    use Status::*;
    const LISTED: usize = 20;
    let shown = [Passed, Generated, Failed, Unreadable, Error, Interrupted, NotRun];
    let shown: Vec<Status> =
        shown.into_iter().filter(|&status| matches!(status, Passed | Failed) || run.count(status) > 0).collect();
    let mut counts: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for test in &run.tests {
        let name = format!("{}#{}", run.book_of(&test.info.cell), test.info.cell.sheet.name);
        let counts = counts.entry(name).or_insert_with(|| vec![0; shown.len()]);
        counts.iter_mut().zip(&shown).for_each(|(count, &status)| *count += usize::from(status == test.status));
    }
    let mut totals = table(["table"].into_iter().chain(shown.iter().map(|status| status.word())));
    for (name, counts) in counts {
        totals.add_row([plain(&name)].into_iter().chain(counts.iter().map(usize::to_string)));
    }
    totals.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    let mut text = format!("\n{totals}\n");

    let troubled: Vec<_> = run.tests.iter().filter(|test| !test.status.is_good() && test.status != NotRun).collect();
    let mut findings = table(["test", "result", "why"].into_iter());
    for test in troubled.iter().take(LISTED) {
        findings.add_row([&full_name(test.info), test.verdict(), test.reason.unwrap_or_default()].map(plain));
    }
    if troubled.len() > LISTED {
        findings.add_row(["…".into(), String::new(), format!("and {} more", troubled.len() - LISTED)]);
    }
    if !troubled.is_empty() {
        text += &format!("{findings}\n");
    }
    if let Some(reason) = run.cut_short() {
        text += &format!("Cut short: {}\n", plain(reason));
    }
    let worst = run.tests.iter().map(|test| test.status).max_by_key(|&status| (status == Failed, status));
    let style = style(worst.unwrap_or(Passed));
    let (rig, engine) = (&run.info.rig, &run.info.engine);
    format!("{text}{style}{}{style:#} in {} on the rig {rig}, read by {engine}", run.totals(), duration(run.seconds))
}

fn table<'a>(titles: impl Iterator<Item = &'a str>) -> Table {
    let mut table = Table::new();
    table.load_style(UTF8_FULL_CONDENSED).set_content_arrangement(ContentArrangement::Dynamic).set_header(titles);
    if table.width().is_none_or(|width| width < 40) {
        table.set_width(120);
    }
    table
}
