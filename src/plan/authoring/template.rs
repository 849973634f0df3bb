//! Writes a new workbook with a data table, its blocks and a first test.

use std::path::Path;

use rust_xlsxwriter::{DataValidation, Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError};

use crate::base::{Mode, Problem, write_new};
use crate::gui_map::{Object, ScreenMap};
use crate::wrappers::{ObjectKind, Wrappers};

pub const SHEET: &str = "Tests";
const HINTS: u16 = 2;
/// In characters.
const HINT_WIDTH: usize = 60;
/// In points. Not every program fits a row to its text.
const LINE: u32 = 15;
const FIRST_TEST: u16 = 3;
/// Columns up to this one are formatted for tests.
const LAST_TEST: u16 = FIRST_TEST + 99;

pub struct TemplateBlock {
    pub name: String,
    pub mode: Mode,
    pub rows: Vec<TemplateRow>,
}

pub struct TemplateRow {
    pub name: String,
    /// What its cells accept.
    hint: String,
    /// The first test's cell.
    value: String,
}

#[derive(Clone, Copy)]
pub struct TemplateTest<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub sequence: &'a str,
}

impl TemplateBlock {
    /// With an empty row for each object of a screen.
    pub fn of(screen: &ScreenMap, label: &str, wrappers: &Wrappers) -> Result<TemplateBlock, Problem> {
        let (mut rows, mut only_shows) = (Vec::new(), true);
        for object in &screen.objects {
            only_shows &= matches!(wrappers.of(object)?.kind(), ObjectKind::Output | ObjectKind::Measure);
            rows.push(TemplateRow::new(object, "", wrappers)?);
        }
        Ok(TemplateBlock {
            name: format!("{}{label}", screen.name),
            mode: if only_shows { Mode::Chk } else { Mode::Set },
            rows,
        })
    }
}

impl TemplateRow {
    pub fn new(object: &Object, value: &str, wrappers: &Wrappers) -> Result<TemplateRow, Problem> {
        let hint = format!(
            "{}: {}{}",
            object.kind,
            wrappers.of(object)?.hint(),
            object.allowed_values().map(|values| format!(" ({values})")).unwrap_or_default()
        );
        Ok(TemplateRow { name: object.name.clone(), hint, value: value.into() })
    }
}

/// The bytes of the workbook.
pub fn table(blocks: &[TemplateBlock], test: TemplateTest) -> Result<Vec<u8>, XlsxError> {
    // In a cell of any other format, Excel would make a date of 1-5 and a 7 of 007.
    let text = Format::new().set_num_format("@").set_align(FormatAlign::Top).set_text_wrap();
    let title = text.clone().set_bold().set_font_color(0xffffff).set_background_color(0x1f3864);
    let marked = text.clone().set_background_color(0xf2f2f2);
    let header = text.clone().set_bold().set_background_color(0xd9e1f2).set_border_top(FormatBorder::Thin);
    let modes = DataValidation::new().allow_list_strings(&["SET", "CHK", "ATR", "GEN"])?;

    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name(SHEET)?;
    sheet.set_column_range_format(0, LAST_TEST, &text)?.set_column_range_width(FIRST_TEST, LAST_TEST, 24)?;
    let longest = blocks.iter().flat_map(|block| block.rows.iter().map(|row| &row.name).chain([&block.name]));
    let longest = longest.map(|name| name.chars().count()).max().unwrap_or(0).clamp(14, 40) as u32;
    sheet.set_column_width(0, 5)?.set_column_width(1, longest + 3)?.set_column_width(HINTS, HINT_WIDTH as u32)?;
    sheet.set_freeze_panes(1, HINTS)?.set_landscape().set_print_fit_to_pages(1, 0);

    write_row(sheet, 0, ["IDX", "Name", "_hint", test.name], &title)?;
    write_row(sheet, 1, ["x", "Description", "what the test is about", test.description], &marked)?;
    write_row(sheet, 2, ["x", "Tags", "words to choose tests by", ""], &marked)?;
    // A `_` column holds notes only while it has no sequence.
    write_row(sheet, 3, ["x", "Testsequence", "", test.sequence], &marked)?;
    let help =
        DataValidation::new().set_input_message("The blocks to run, one a line: Alt+Enter begins a new line.")?;
    sheet.add_data_validation(3, FIRST_TEST, 3, LAST_TEST, &help)?;
    sheet.set_row_height(3, LINE * (blocks.len() as u32 + 2).min(25))?;
    let mut row = 4;
    for block in blocks {
        write_row(
            sheet,
            row,
            ["x", &block.name, "SET enters, CHK compares, GEN captures, ATR attributes", &block.mode.to_string()],
            &header,
        )?;
        sheet.add_data_validation(row, FIRST_TEST, row, LAST_TEST, &modes)?;
        for TemplateRow { name, hint, value } in &block.rows {
            row += 1;
            sheet.write_string(row, 1, name)?;
            if !value.is_empty() {
                sheet.write_string_with_format(row, FIRST_TEST, value, &text)?;
            }
            if hint.len() > HINT_WIDTH {
                sheet.set_row_height(row, LINE * hint.len().div_ceil(HINT_WIDTH).min(25) as u32)?;
            }
            sheet.write_string_with_format(row, HINTS, hint, &text.clone().set_italic().set_font_color(0x595959))?;
        }
        row += 1;
    }
    book.save_to_buffer()
}

fn write_row(sheet: &mut Worksheet, row: u32, texts: [&str; 4], format: &Format) -> Result<(), XlsxError> {
    sheet.set_row_format(row, format)?.write_row_with_format(row, 0, texts, format).map(drop)
}

/// Writes the file atomically, and never replaces another file.
pub fn create(path: &Path, blocks: &[TemplateBlock], test: TemplateTest) -> Result<(), Problem> {
    write_new(path, &table(blocks, test).map_err(|error| Problem::io("write", path, error))?)
}
