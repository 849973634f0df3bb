//! `results.xlsx`: a summary, then each of the tester's tables, coloured, with what was seen.
//!
//! Every text is written as a string, so one that begins with `=` stays text. A cell keeps its address.

use std::collections::{BTreeMap, HashMap, HashSet};

use rust_xlsxwriter::utility::{quote_sheet_name, row_col_to_cell};
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Url, Workbook, Worksheet, XlsxError};

use super::run::full_name;
use super::{Run, TestResult};
use crate::base::{Outcome, SheetRef, glyphs};
use crate::journal::{Status, Step, StepKind, Table};

const SUMMARY: &str = "Summary";
/// Excel's limit for one sheet.
const MOST_LINKS: usize = 65_000;

/// In the order in which they win a cell that ran several times.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fill {
    None,
    Heading,
    Green,
    Blue,
    Grey,
    Amber,
    Red,
}

impl Fill {
    fn of_test(test: &TestResult) -> Fill {
        match test.status {
            Status::Passed if test.checks_nothing() => Fill::Amber,
            Status::Passed => Fill::Green,
            Status::Generated => Fill::Blue,
            Status::Failed => Fill::Red,
            Status::Unreadable | Status::Error | Status::Interrupted => Fill::Amber,
            Status::NotRun => Fill::Grey,
        }
    }

    fn of_step(step: &Step) -> Fill {
        match step.outcome {
            Some(Outcome::Passed) if step.kind == StepKind::Capture => Fill::Blue,
            // A block that `~IF` left out has no colour.
            Some(Outcome::Passed) if step.kind == StepKind::Screen => Fill::None,
            Some(Outcome::Passed) => Fill::Green,
            Some(Outcome::Failed) => Fill::Red,
            Some(Outcome::Unreadable) | None => Fill::Amber,
        }
    }

    fn format(self, bold: bool) -> Format {
        let format = Format::new().set_num_format("@").set_text_wrap().set_align(FormatAlign::Top);
        let format = format.set_border(FormatBorder::Thin).set_border_color(0xD9D9D9);
        let format = if bold { format.set_bold() } else { format };
        format.set_background_color(match self {
            Fill::None => 0xFFFFFF,
            Fill::Heading => 0xF2F2F2,
            Fill::Green => 0xC6EFCE,
            Fill::Blue => 0xDDEBF7,
            Fill::Grey => 0xD9D9D9,
            Fill::Amber => 0xFFEB9C,
            Fill::Red => 0xFFC7CE,
        })
    }
}

/// What the run adds to one of the tester's cells.
struct Mark {
    fill: Fill,
    remark: Option<String>,
}

type Marks<'a> = HashMap<&'a SheetRef, BTreeMap<(u32, u16), Mark>>;

pub(super) fn render(run: &Run) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    let names = tab_names(&run.tables);
    write_summary(workbook.add_worksheet().set_name(SUMMARY)?, run, &names)?;
    let mut marks = marks(run);
    for table in &run.tables {
        let sheet = workbook.add_worksheet().set_name(&names[&*table.sheet])?;
        write_table(sheet, table, marks.remove(&*table.sheet).unwrap_or_default())?;
    }
    workbook.save_to_buffer()
}

/// Two workbooks may have sheets of one name, and other programs allow names that Excel does not.
fn tab_names<'a>(tables: &[&'a Table]) -> HashMap<&'a SheetRef, String> {
    let mut taken = HashSet::from([SUMMARY.to_lowercase(), "history".into()]);
    let name = |table: &&'a Table| {
        let own = table.sheet.name.replace(|c: char| c.is_control() || "[]:*?/\\'".contains(c), "_");
        let numbered = |number: u32| {
            let suffix = if number == 1 && !own.is_empty() { String::new() } else { format!(" ({number})") };
            cut(&own, 31 - suffix.len()).to_string() + suffix.as_str()
        };
        (&*table.sheet, (1..).map(numbered).find(|name| taken.insert(name.to_lowercase())).unwrap_or_default())
    };
    tables.iter().map(name).collect()
}

/// Excel counts in UTF-16.
fn cut(text: &str, most: usize) -> &str {
    let mut length = 0;
    let end = text.char_indices().find(|(_, c)| {
        length += c.len_utf16();
        length > most
    });
    end.map_or(text, |(at, _)| &text[..at])
}

fn write(sheet: &mut Worksheet, row: u32, column: u16, text: &str, format: &Format) -> Result<(), XlsxError> {
    sheet.write_string_with_format(row, column, cut(text, 32_767), format).map(drop)
}

/// How many lines a text takes in a column of this width.
fn lines(text: &str, width: usize) -> usize {
    text.lines().map(|line| line.chars().count().div_ceil(width.saturating_sub(2).max(1)).max(1)).sum()
}

/// LibreOffice does not fit rows to their texts by itself.
fn fit_row(sheet: &mut Worksheet, row: u32, lines: usize) -> Result<(), XlsxError> {
    const MOST: usize = 27;
    if lines > 1 { sheet.set_row_height(row, 15.0 * lines.min(MOST) as f64).map(drop) } else { Ok(()) }
}

fn write_summary(sheet: &mut Worksheet, run: &Run, names: &HashMap<&SheetRef, String>) -> Result<(), XlsxError> {
    const COLUMNS: [(&str, u8); 9] = [
        ("Result", 16),
        ("Test", 16),
        ("Table", 40),
        ("Description", 34),
        ("Cell", 16),
        ("Expected", 18),
        ("Seen", 18),
        ("Why", 56),
        ("Seconds", 9),
    ];
    let (plain, mut row) = (Fill::None.format(false), 0);
    for (title, fact) in run.facts() {
        write(sheet, row, 0, &title, &Format::new().set_bold())?;
        write(sheet, row, 1, &fact, &Format::new())?;
        row += 1;
    }
    let header = row + 1;
    for (column, (title, width)) in (0..).zip(COLUMNS) {
        write(sheet, header, column, title, &Fill::Heading.format(true))?;
        sheet.set_column_width(column, width)?;
    }
    let mut tests: Vec<&TestResult> = run.tests.iter().collect();
    tests.sort_by_key(|test| (test.status.is_good(), test.status == Status::NotRun));
    let (seconds, link) = (plain.clone().set_num_format("0.0"), plain.clone().set_hyperlink());
    for (index, test) in tests.iter().enumerate() {
        let (row, culprit) = (header + 1 + index as u32, test.culprit());
        let cell = culprit.map_or(&test.info.cell, |step| &step.cell);
        let table = format!("{}#{}", run.book_of(&test.info.cell), test.info.cell.sheet.name);
        let expected = culprit.filter(|step| step.kind != StepKind::Capture).map_or("", |step| &step.value);
        let seen = culprit.and_then(|step| step.seen.as_deref()).unwrap_or_default();
        let why: Vec<&str> = test.reason.into_iter().chain(test.notes.iter().map(String::as_str)).collect();
        write(sheet, row, 0, test.verdict(), &Fill::of_test(test).format(true))?;
        let texts =
            [&full_name(test.info), &table, &test.info.description, &cell.to_string(), expected, seen, &why.join("\n")];
        (1..).zip(texts).try_for_each(|(column, text)| write(sheet, row, column, text, &plain))?;
        let heights =
            [test.verdict()].into_iter().chain(texts).zip(COLUMNS).map(|(text, (_, width))| lines(text, width.into()));
        fit_row(sheet, row, heights.max().unwrap_or(1))?;
        if let Some(tab) = names.get(&*cell.sheet).filter(|_| index < MOST_LINKS) {
            let url = format!("internal:{}!{}", quote_sheet_name(tab), row_col_to_cell(cell.row, cell.column));
            sheet.write_url_with_format(row, 4, Url::new(url).set_text(cell.to_string()), &link)?;
        }
        sheet.write_number_with_format(row, 8, test.seconds, &seconds)?;
    }
    sheet.autofilter(header, 0, header + tests.len() as u32, COLUMNS.len() as u16 - 1)?;
    sheet.set_landscape().set_print_fit_to_pages(1, 0);
    Ok(())
}

fn marks<'a>(run: &Run<'a>) -> Marks<'a> {
    let mut marks = Marks::new();
    for test in &run.tests {
        let title = (&test.info.cell, Mark { fill: Fill::of_test(test), remark: Some(test.verdict().into()) });
        let steps =
            test.steps.iter().map(|step| (&step.cell, Mark { fill: Fill::of_step(step), remark: remark(step) }));
        for (cell, mark) in steps.chain([title]) {
            let (known, at) = (marks.entry(&cell.sheet).or_default(), (cell.row, cell.column));
            if known.get(&at).is_none_or(|known| known.fill < mark.fill) {
                known.insert(at, mark);
            }
        }
    }
    marks
}

/// What was seen, where the cell does not say it already.
fn remark(step: &Step) -> Option<String> {
    let word = if step.outcome == Some(Outcome::Unreadable) { "best guess" } else { "saw" };
    let is_news = |seen: &&String| {
        !step.passed()
            || step.kind == StepKind::Capture
            || (step.kind == StepKind::Check && glyphs(seen) != glyphs(&step.value))
    };
    let seen = step
        .seen
        .as_ref()
        .filter(is_news)
        .map(|seen| format!("{word}: {}", if seen.is_empty() { "<<clear>>" } else { seen }));
    let remarks: Vec<String> = seen.into_iter().chain(step.why.clone().filter(|_| !step.passed())).collect();
    (!remarks.is_empty()).then(|| remarks.join("\n"))
}

fn write_table(sheet: &mut Worksheet, table: &Table, mut marks: BTreeMap<(u32, u16), Mark>) -> Result<(), XlsxError> {
    const WIDEST: usize = 34;
    let (mut formats, mut heights) = (BTreeMap::new(), BTreeMap::new());
    let mut widths: BTreeMap<u16, usize> = BTreeMap::new();
    let turned =
        |(row, column): (u32, u16)| if table.sideways { (column.into(), row) } else { (row, u32::from(column)) };
    let mut put = |at: (u32, u16), text: &str, mark: Option<Mark>| {
        if at.0 < table.corner.0.saturating_sub(table.sideways.into()) {
            return write(sheet, at.0, at.1, text, &Format::new());
        }
        let heading = turned(at).0 == turned(table.corner).0 || table.marked.binary_search(&turned(at).0).is_ok();
        let own = if heading { Fill::Heading } else { Fill::None };
        let fill = mark.as_ref().map_or(own, |mark| mark.fill.max(own));
        let bold = turned(at).0 == turned(table.corner).0 || (heading && turned(at).1 == turned(table.corner).1);
        let text = match mark.and_then(|mark| mark.remark) {
            Some(remark) if text.is_empty() => remark,
            Some(remark) => format!("{text}\n{remark}"),
            None => text.into(),
        };
        let width = widths.entry(at.1).or_default();
        *width = text.lines().map(|line| line.chars().count()).fold(*width, usize::max);
        let height = heights.entry(at.0).or_default();
        *height = lines(&text, WIDEST).max(*height);
        write(sheet, at.0, at.1, &text, formats.entry((fill, bold)).or_insert_with(|| fill.format(bold)))
    };
    for (row, column, text) in &table.cells {
        put((*row, *column), text, marks.remove(&(*row, *column)))?;
    }
    // Cells that were empty, such as those that GEN fills.
    marks.into_iter().try_for_each(|(at, mark)| put(at, "", Some(mark)))?;
    heights.into_iter().try_for_each(|(row, lines)| fit_row(sheet, row, lines))?;
    for (&column, width) in &widths {
        sheet.set_column_width(column, (width + 2).clamp(5, WIDEST) as f64)?;
    }
    // The band of a block's header runs through the cells that are empty, too.
    for &marked in &table.marked {
        match table.sideways {
            true => sheet.set_column_format(marked as u16, &Fill::Heading.format(false))?,
            false => sheet.set_row_format(marked, &Fill::Heading.format(false))?,
        };
    }
    // Far from the top left, frozen panes would fill the window.
    if table.corner.0 < 10 && table.corner.1 < 5 {
        sheet.set_freeze_panes(table.corner.0 + 1, table.corner.1 + 1)?;
    }
    sheet.set_landscape().set_print_fit_to_pages(widths.len().div_ceil(10) as u16, 0);
    Ok(())
}
