//! `results.xlsx`: what broke on the first sheet; then every test, the measures, and the tester's own tables.

mod cells;
mod summary;
mod tables;

use std::collections::HashSet;
use std::path::Path;

use cells::{Cell, Fill, List, cut};
use rust_xlsxwriter::utility::quote_sheet_name;
use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};

use super::measures::{Measure, measures};
use super::run::Attempt;
use super::words::full_name;
use super::{Comparison, Run};
use crate::base::CellRef;

const SUMMARY: &str = "Summary";
const CHANGES: &str = "Changes since";
const TESTS: &str = "All tests";
const MEASURES: &str = "All measures";

/// A run, with the names that its tables have in this workbook.
struct Tabs<'a> {
    run: &'a Run<'a>,
    names: Vec<String>,
}

pub(super) fn render(run: &Run, comparison: Option<&Comparison>, folder: &Path) -> Result<Vec<u8>, XlsxError> {
    let (mut workbook, tabs, measures) = (Workbook::new(), Tabs::new(run), measures(run));
    summary::write_summary(workbook.add_worksheet().set_name(SUMMARY)?, &tabs, comparison, folder)?;
    if let Some(comparison) = comparison {
        write_changes(workbook.add_worksheet().set_name(CHANGES)?, comparison)?;
    }
    tabs.write_tests(workbook.add_worksheet().set_name(TESTS)?)?;
    if !measures.is_empty() {
        tabs.write_measures(workbook.add_worksheet().set_name(MEASURES)?, &measures)?;
    }
    for ((table, name), marks) in run.tables.iter().zip(&tabs.names).zip(tables::marks(run)) {
        tables::write_table(workbook.add_worksheet().set_name(name)?, table, marks)?;
    }
    workbook.save_to_buffer()
}

impl<'a> Tabs<'a> {
    /// Two workbooks may have sheets of one name, and other programs allow names that Excel does not.
    fn new(run: &'a Run<'a>) -> Tabs<'a> {
        let mut taken = HashSet::from([SUMMARY, CHANGES, TESTS, MEASURES, "History"].map(str::to_lowercase));
        let names = run.tables.iter().map(|table| {
            let own = table.sheet.name.replace(|c: char| c.is_control() || "[]:*?/\\'".contains(c), "_");
            let numbered = |number: u32| {
                let suffix = if number == 1 && !own.is_empty() { String::new() } else { format!(" ({number})") };
                cut(&own, 31 - suffix.len()).to_string() + suffix.as_str()
            };
            (1..).map(numbered).find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
        });
        Tabs { run, names: names.collect() }
    }

    /// Leads to the cell in the copy of its table.
    fn link(&self, attempt: &Attempt, cell: &CellRef) -> Cell {
        let tab = self.run.table_of(attempt, cell).map(|table| quote_sheet_name(&self.names[table]));
        Cell::Link(cell.to_string(), tab.map(|tab| format!("internal:{tab}!{}", cell.address())))
    }

    fn write_tests(&self, sheet: &mut Worksheet) -> Result<(), XlsxError> {
        let columns = [
            ("Result", 14),
            ("Workbook", 30),
            ("Cell", 20),
            ("Test", 28),
            ("Description", 44),
            ("Tags", 14),
            ("Seconds", 11),
            ("Steps", 9),
            ("Attempts", 12),
            ("Rig", 24),
            ("Why", 70),
        ];
        let mut list = List::new(sheet, 0, &columns)?;
        for test in &self.run.tests {
            let (info, last) = (test.info, &test.last);
            let why = [test.reason()].into_iter().chain(last.notes.iter().take(10).map(String::as_str));
            let cells = [
                Cell::Tinted(test.verdict().into(), Fill::of_test(test)),
                Cell::Text(self.run.book_of(&info.cell)),
                self.link(last, &info.cell),
                Cell::Text(full_name(info)),
                Cell::text(&info.description),
                Cell::Text(info.tags.join(", ")),
                Cell::Number(test.seconds(), "0.0"),
                Cell::Number(last.steps.len() as f64, "0"),
                Cell::Number(test.attempts().filter(|attempt| !attempt.rig.is_empty()).count() as f64, "0"),
                Cell::text(last.rig),
                Cell::Text(why.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")),
            ];
            list.add(cells, 0)?;
        }
        list.finish()
    }

    fn write_measures(&self, sheet: &mut Worksheet, measures: &[Measure]) -> Result<(), XlsxError> {
        let columns = [
            ("Result", 14),
            ("Test", 28),
            ("Object", 24),
            ("Cell", 20),
            ("Limit", 24),
            ("Seen", 22),
            ("Readings", 12),
            ("Least", 11),
            ("Mean", 11),
            ("Greatest", 12),
        ];
        let mut list = List::new(sheet, 0, &columns)?;
        for measure in measures {
            let cells = [
                Cell::status(measure.status()),
                Cell::text(&measure.test),
                Cell::text(measure.step.subject()),
                self.link(measure.attempt, &measure.step.cell),
                Cell::text(&measure.step.value),
                Cell::text(measure.seen()),
            ];
            let figures = [measure.readings.len() as f64].into_iter().chain(measure.spread().into_iter().flatten());
            list.add(cells.into_iter().chain(figures.map(|figure| Cell::Number(figure, "General"))), 0)?;
        }
        list.finish()
    }
}

fn write_changes(sheet: &mut Worksheet, comparison: &Comparison) -> Result<(), XlsxError> {
    let mut list = List::new(sheet, 0, &[("Change", 24), ("Of", 36), ("Before", 60), ("Now", 60)])?;
    for change in &comparison.changes {
        let kind = Cell::Tinted(change.kind.word().into(), Fill::of(change.kind.tone()));
        list.add([kind].into_iter().chain([&change.subject, &change.before, &change.now].map(Cell::text)), 0)?;
    }
    list.finish()
}
