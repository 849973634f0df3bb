//! Writes `history.xlsx`, which has every row and every version that the page leaves out.

use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};

use super::analysis::Analysis;
use super::timeline::{History, PastResult};
use crate::report::workbook::cells::{Fill, List, ReportCell};

/// Excel has 16,384 columns.
const MAX_VERSIONS: usize = 16_000;

pub(super) fn render(history: &History, analysis: &Analysis) -> Result<Vec<u8>, XlsxError> {
    let mut book = Workbook::new();
    let moment = |result: &PastResult| ReportCell::Text(history.version_and_day(result));
    let count = |count: usize| ReportCell::Number(count as f64, "0");

    let columns =
        [("Result", 14), ("Cause", 50), ("Test", 34), ("Last passed", 24), ("First appeared", 24), ("Last seen", 24)];
    let failures = analysis.failing.iter().flat_map(|group| &group.failures).map(|failure| {
        let (cause, test) = (ReportCell::Text(history.cause_of(failure.last)), ReportCell::text(&failure.test.title));
        let last_pass = failure.last_pass.map_or(ReportCell::text("never"), moment);
        [ReportCell::status(failure.last.status), cause, test, last_pass, moment(failure.first), moment(failure.last)]
    });
    add_list(&mut book, "Failing", &columns, failures)?;
    write_results(book.add_worksheet().set_name("By version")?, history)?;

    let columns = [("Test", 34), ("Times flaky", 14), ("Runs", 10), ("Last time", 24), ("Cause", 50)];
    let tests = analysis.flaky_tests.iter().map(|flaky| {
        let cause = ReportCell::Text(history.cause_of(flaky.last));
        [ReportCell::text(&flaky.test.title), count(flaky.times), count(flaky.runs), moment(flaky.last), cause]
    });
    add_list(&mut book, "Flaky tests", &columns, tests)?;

    let columns = [("Object", 40), ("Times flaky", 14), ("Tests", 10), ("Not readable", 16)];
    let objects = analysis.flaky_objects.iter().map(|object| {
        [ReportCell::text(object.name), count(object.times), count(object.tests.len()), count(object.unreadable)]
    });
    add_list(&mut book, "Flaky objects", &columns, objects)?;
    write_measures(book.add_worksheet().set_name("Measures")?, history)?;

    let columns = [("Cause", 50), ("Times", 10), ("Tests", 60), ("First appeared", 24), ("Last seen", 24)];
    let causes = analysis.past.iter().map(|past| {
        let [cause, tests] = [past.cause.to_string(), past.titles()].map(ReportCell::Text);
        [cause, count(past.times), tests, moment(past.first), moment(past.last)]
    });
    add_list(&mut book, "Past failures", &columns, causes)?;
    book.save_to_buffer()
}

fn add_list<const N: usize>(
    book: &mut Workbook,
    name: &str,
    columns: &[(&str, u8); N],
    mut rows: impl Iterator<Item = [ReportCell; N]>,
) -> Result<(), XlsxError> {
    let mut list = List::new(book.add_worksheet().set_name(name)?, 0, columns)?;
    rows.try_for_each(|row| list.add(row, 0))?;
    list.finish()
}

/// Writes a sheet whose rows have two texts, and then a cell for each version, the latest first.
fn write_by_version(
    sheet: &mut Worksheet,
    history: &History,
    titles: [&str; 2],
    rows: impl Iterator<Item = ([String; 2], Vec<ReportCell>)>,
) -> Result<(), XlsxError> {
    let versions = history.versions.iter().rev().take(MAX_VERSIONS);
    let versions = versions.map(|version| (version.as_str(), (version.chars().count() + 5).clamp(13, 40) as u8));
    let columns: Vec<(&str, u8)> = [(titles[0], 40), (titles[1], 28)].into_iter().chain(versions).collect();
    let mut list = List::new(sheet, 0, &columns)?;
    for (texts, cells) in rows {
        list.add(texts.map(ReportCell::Text).into_iter().chain(cells.into_iter().rev()), 0)?;
    }
    list.finish()?;
    sheet.set_freeze_panes(1, 1).map(drop)
}

fn write_results(sheet: &mut Worksheet, history: &History) -> Result<(), XlsxError> {
    let rows = history.tests.iter().map(|test| {
        let cells = history.by_version(test).into_iter();
        let cells = cells.map(|tally| ReportCell::Tinted(tally.to_string(), tally.worst.map_or(Fill::None, Fill::of)));
        ([test.title.clone(), test.book.clone()], cells.collect())
    });
    write_by_version(sheet, history, ["Test", "Workbook"], rows)
}

/// The mean of each version.
fn write_measures(sheet: &mut Worksheet, history: &History) -> Result<(), XlsxError> {
    let rows = history.measures.iter().map(|measure| {
        let mut values = vec![Vec::new(); history.versions.len()];
        measure.readings.iter().for_each(|reading| values[history.runs[reading.run].column].push(reading.value));
        let mean = |values: Vec<f64>| match values.len() {
            0 => ReportCell::text(""),
            count => ReportCell::Number(values.iter().sum::<f64>() / count as f64, "0.0##"),
        };
        let limit = measure.readings.last().map(|reading| reading.limit.0.clone()).unwrap_or_default();
        ([measure.title(history), limit], values.into_iter().map(mean).collect())
    });
    write_by_version(sheet, history, ["Measure", "Limit"], rows)
}
