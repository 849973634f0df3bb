//! Writes `results.xlsx`: first the failures, then every test, the measures, and copies of the tester's tables.

mod cells;
mod sheets;
mod summary;
mod tables;

use std::path::Path;

use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};

use super::compare::Comparison;
use super::measures::{Measure, measures};
use super::run::Run;
use super::wording::full_name;
use cells::{Fill, List, ReportCell};
use sheets::{CHANGES, MEASURES, ResultSheets, SUMMARY, TESTS};

pub(super) fn render(run: &Run, comparison: Option<&Comparison>, folder: &Path) -> Result<Vec<u8>, XlsxError> {
    let (mut workbook, tabs, measures) = (Workbook::new(), ResultSheets::new(run), measures(run));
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

impl<'a> ResultSheets<'a> {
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
                ReportCell::Tinted(test.verdict().into(), Fill::of_test(test)),
                ReportCell::Text(self.run.book_of(&info.cell)),
                self.link(last, &info.cell),
                ReportCell::Text(full_name(info)),
                ReportCell::text(&info.description),
                ReportCell::Text(info.tags.join(", ")),
                ReportCell::Number(test.seconds(), "0.0"),
                ReportCell::Number(last.steps.len() as f64, "0"),
                ReportCell::Number(test.attempts().filter(|attempt| !attempt.rig.is_empty()).count() as f64, "0"),
                ReportCell::text(last.rig),
                ReportCell::Text(why.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")),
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
                ReportCell::status(measure.status()),
                ReportCell::text(&measure.test),
                ReportCell::text(measure.step.subject()),
                self.link(measure.attempt, &measure.step.cell),
                ReportCell::text(&measure.step.value),
                ReportCell::text(measure.seen()),
            ];
            let figures = [measure.readings.len() as f64].into_iter().chain(measure.spread().into_iter().flatten());
            list.add(cells.into_iter().chain(figures.map(|figure| ReportCell::Number(figure, "General"))), 0)?;
        }
        list.finish()
    }
}

fn write_changes(sheet: &mut Worksheet, comparison: &Comparison) -> Result<(), XlsxError> {
    let mut list = List::new(sheet, 0, &[("Change", 24), ("Of", 36), ("Before", 60), ("Now", 60)])?;
    for change in &comparison.changes {
        let kind = ReportCell::Tinted(change.kind.word().into(), Fill::of(change.kind.tone()));
        list.add([kind].into_iter().chain([&change.subject, &change.before, &change.now].map(ReportCell::text)), 0)?;
    }
    list.finish()
}
