//! Writes `results.xlsx`: first the failures, then every test, the requirements, the measures, and copies of the tester's tables.

pub(super) mod cells;
mod pictures;
mod sheets;
mod summary;
mod tables;

use std::path::Path;

use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};

use super::compare::Comparison;
use super::measures::{Measure, measures};
use super::requirements::{Matrix, Row, Verification, requirements_of};
use super::run::Run;
use super::wording::full_name;
use crate::journal::Status;
use cells::{Fill, List, ReportCell};
use sheets::{CHANGES, MEASURES, REQUIREMENTS, ResultSheets, SUMMARY, TESTS};

pub(super) fn render(run: &Run, comparison: Option<&Comparison>, folder: &Path) -> Result<Vec<u8>, XlsxError> {
    let (mut workbook, tabs, measures) = (Workbook::new(), ResultSheets::new(run), measures(run));
    let matrix = Matrix::of(run);
    summary::write_summary(workbook.add_worksheet().set_name(SUMMARY)?, &tabs, comparison, &matrix, folder)?;
    if let Some(comparison) = comparison {
        write_changes(workbook.add_worksheet().set_name(CHANGES)?, comparison)?;
    }
    tabs.write_tests(workbook.add_worksheet().set_name(TESTS)?)?;
    if !matrix.rows.is_empty() {
        tabs.write_requirements(workbook.add_worksheet().set_name(REQUIREMENTS)?, &matrix)?;
    }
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
            ("Requirements", 24),
        ];
        let mut list = List::new(sheet, 0, &columns)?;
        for test in &self.run.tests {
            let (info, counted) = (test.info, test.counted());
            let why = [test.reason()].into_iter().chain(counted.notes.iter().take(10).map(String::as_str));
            let cells = [
                ReportCell::Tinted(test.verdict().into(), Fill::of_test(test)),
                ReportCell::Text(self.run.book_of(&info.cell)),
                self.link(counted, &info.cell),
                ReportCell::Text(full_name(info)),
                ReportCell::text(&info.description),
                ReportCell::Text(info.tags.join(", ")),
                ReportCell::Number(test.seconds(), "0.0"),
                ReportCell::Number(counted.steps.len() as f64, "0"),
                ReportCell::Number(test.attempts().filter(|attempt| !attempt.rig.is_empty()).count() as f64, "0"),
                ReportCell::text(counted.rig),
                ReportCell::Text(why.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")),
                ReportCell::Text(requirements_of(test).join(", ")),
            ];
            list.add(cells, 0)?;
        }
        list.finish()
    }

    /// A row for each requirement and test, so that both can be filtered.
    fn write_requirements(&self, sheet: &mut Worksheet, matrix: &Matrix) -> Result<(), XlsxError> {
        let columns = [
            ("Requirement", 18),
            ("Result", 16),
            ("Title", 44),
            ("Test", 34),
            ("Test result", 16),
            ("Cell", 20),
            ("Why", 60),
        ];
        let mut list = List::new(sheet, 0, &columns)?;
        let requirement = |row: &Row| {
            let title = if row.is_unlisted { "(not on the list of requirements)" } else { row.title };
            [
                ReportCell::text(row.id),
                ReportCell::Tinted(row.verdict().into(), Fill::of(row.tone())),
                ReportCell::text(title),
            ]
        };
        for row in &matrix.rows {
            if row.verifications.is_empty() {
                list.add(requirement(row).into_iter().chain([""; 4].map(ReportCell::text)), 0)?;
            }
            for Verification { title, verdict, tone, cell, test } in &row.verifications {
                let cells = [
                    ReportCell::text(title),
                    ReportCell::Tinted((*verdict).into(), Fill::of(*tone)),
                    self.link(test.counted(), cell),
                    ReportCell::text(if *tone == Status::Passed { "" } else { test.reason() }),
                ];
                list.add(requirement(row).into_iter().chain(cells), 0)?;
            }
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
                ReportCell::Text(self.run.title_of_all_rounds(measure.test.info)),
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
