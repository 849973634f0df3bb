//! Writes tables of texts as sheets, and an imported model as a workbook.

use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Workbook, XlsxError};

use crate::model::read::tables::{TableKind, Tables};

/// In characters.
const WIDEST: usize = 60;
/// In points.
const LINE: usize = 15;
const TALLEST: usize = 405;

/// The first row holds the titles. Every cell is text, so that Excel makes no formula of `=` and no date of `1-3`.
pub fn add_sheet(book: &mut Workbook, name: &str, rows: &[Vec<String>]) -> Result<(), XlsxError> {
    let text = Format::new().set_num_format("@").set_align(FormatAlign::Top).set_text_wrap();
    let text = text.set_border(FormatBorder::Thin).set_border_color(0xd0d5dd);
    let title = text.clone().set_bold().set_font_color(0xffffff).set_background_color(0x1f3a5f);
    let sheet = book.add_worksheet().set_name(name)?;
    let mut widths = vec![4; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (index, row) in (0..).zip(rows) {
        sheet.write_row_with_format(index, 0, row, if index == 0 { &title } else { &text })?;
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.lines().map(|line| line.chars().count().min(WIDEST)).fold(*width, usize::max);
        }
        let lines =
            |cell: &String| cell.lines().map(|line| line.chars().count().div_ceil(WIDEST).max(1)).sum::<usize>();
        sheet.set_row_height(index, (LINE * row.iter().map(lines).fold(1, usize::max)).min(TALLEST) as u32)?;
    }
    for (column, width) in (0..=u16::MAX).zip(widths) {
        sheet.set_column_width(column, width as u32 + 4)?;
    }
    sheet.set_freeze_panes(1, 0)?.set_landscape().set_print_fit_to_pages(1, 0);
    Ok(())
}

/// It has empty columns Do and Check, for the tester to fill in.
pub fn model_workbook(tables: &Tables) -> Result<Vec<u8>, XlsxError> {
    let mut book = Workbook::new();
    for (name, kind) in
        [("Transitions", TableKind::Transitions), ("States", TableKind::States), ("Variables", TableKind::Variables)]
    {
        let records = || tables.records.iter().filter(|record| record.kind == kind);
        let is_wanted = |title: &&str| {
            ["Do", "Check", "End", "Values"].contains(title) || records().any(|record| !record.text(title).is_empty())
        };
        let titles: Vec<&str> = kind.titles().iter().copied().filter(is_wanted).collect();
        let body = records().map(|record| titles.iter().map(|title| record.text(title).into()).collect());
        let rows: Vec<Vec<String>> =
            [titles.iter().map(|title| title.to_string()).collect()].into_iter().chain(body).collect();
        if rows.len() > 1 {
            add_sheet(&mut book, name, &rows)?;
        }
    }
    book.save_to_buffer()
}
