//! Writes coloured rows of cells. Every text is written as a string, so one that begins with `=` stays text.

use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, FormatUnderline, Url, Worksheet, XlsxError};

use crate::journal::{Status, StepKind, StepRecord};
use crate::report::test_result::TestResult;
use crate::report::wording::{Marked, status_of};

/// Excel allows 65,530 links on a sheet, and a row has two at most.
const LAST_ROW_WITH_LINKS: u32 = 32_000;
const LONGEST_TEXT: usize = 32_767;

/// A cell that ran several times gets the last of its colours in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::report) enum Fill {
    None,
    Heading,
    Green,
    Blue,
    Grey,
    Violet,
    Amber,
    Red,
}

impl Fill {
    pub fn of(status: Status) -> Fill {
        match status {
            Status::Passed => Fill::Green,
            Status::Generated => Fill::Blue,
            Status::Flaky => Fill::Violet,
            Status::Failed => Fill::Red,
            Status::Unreadable | Status::Error | Status::Interrupted => Fill::Amber,
            Status::NotRun => Fill::Grey,
        }
    }

    pub fn of_test(test: &TestResult) -> Fill {
        Fill::of(test.tone())
    }

    pub fn of_step(step: &StepRecord) -> Fill {
        match step.kind {
            StepKind::Capture if step.passed() => Fill::Blue,
            // A block that `~IF` left out has no colour.
            StepKind::Screen if step.passed() => Fill::None,
            _ => Fill::of(status_of(step)),
        }
    }

    /// The colours of the background and of the text.
    fn colours(self) -> (u32, u32) {
        match self {
            Fill::None => (0xFFFFFF, 0x000000),
            Fill::Heading => (0xEEF1F5, 0x000000),
            Fill::Green => (0xC6EFCE, 0x0F5530),
            Fill::Blue => (0xDDEBF7, 0x1C528D),
            Fill::Grey => (0xD9D9D9, 0x404040),
            Fill::Violet => (0xE6D5F7, 0x61309A),
            Fill::Amber => (0xFFEB9C, 0x7A5000),
            Fill::Red => (0xFFC7CE, 0x9C0006),
        }
    }

    pub fn ink(self) -> u32 {
        self.colours().1
    }

    pub fn format(self, bold: bool) -> Format {
        let format = Format::new().set_text_wrap().set_align(FormatAlign::VerticalCenter).set_align(FormatAlign::Left);
        let format = format.set_border(FormatBorder::Thin).set_border_color(0xD9D9D9);
        let format = if bold { format.set_bold() } else { format };
        format.set_background_color(self.colours().0).set_font_color(self.ink())
    }
}

pub(in crate::report) enum ReportCell {
    Text(String),
    Tinted(String, Fill),
    /// With the colour of its marks.
    Marked(Marked, Fill),
    /// A text, and where it leads.
    Link(String, Option<String>),
    /// With a number format.
    Number(f64, &'static str),
}

impl ReportCell {
    pub fn text(text: impl Into<String>) -> ReportCell {
        ReportCell::Text(text.into())
    }

    pub fn status(status: Status) -> ReportCell {
        ReportCell::Tinted(status.word().into(), Fill::of(status))
    }

    /// Returns the text that it shows.
    pub fn write(self, sheet: &mut Worksheet, row: u32, column: u16) -> Result<String, XlsxError> {
        let plain = Fill::None.format(false);
        let (text, format) = match self {
            ReportCell::Number(number, code) => {
                sheet.write_number_with_format(row, column, number, &plain.set_num_format(code))?;
                return Ok(String::new());
            }
            ReportCell::Link(text, Some(url)) if row < LAST_ROW_WITH_LINKS => {
                let format = plain.set_font_color(0x1A5FB4).set_underline(FormatUnderline::Single);
                sheet.write_url_with_format(row, column, Url::new(url).set_text(cut(&text, 255)), &format)?;
                return Ok(text);
            }
            ReportCell::Marked(pieces, fill) => {
                // A minus or a dot is too small to stand out by its colour alone.
                let fonts = [
                    Format::new(),
                    Format::new().set_bold().set_underline(FormatUnderline::Single).set_font_color(fill.ink()),
                ];
                let text: String = pieces.iter().map(|(text, _)| text.as_str()).collect();
                if pieces.iter().any(|(text, marked)| *marked && !text.is_empty()) {
                    let pieces: Vec<_> =
                        pieces.iter().map(|(text, marked)| (&fonts[usize::from(*marked)], text.as_str())).collect();
                    sheet.write_rich_string_with_format(row, column, &pieces, &plain)?;
                    return Ok(text);
                }
                (text, plain)
            }
            ReportCell::Tinted(text, fill) => (text, fill.format(true)),
            ReportCell::Text(text) | ReportCell::Link(text, _) => (text, plain),
        };
        write(sheet, row, column, &text, &format).map(|()| text)
    }
}

/// Rows under a row of titles.
pub(in crate::report) struct List<'a> {
    pub sheet: &'a mut Worksheet,
    /// The last one written.
    pub row: u32,
    header: u32,
    /// Titles and widths.
    columns: &'a [(&'a str, u8)],
}

impl<'a> List<'a> {
    pub fn new(sheet: &'a mut Worksheet, header: u32, columns: &'a [(&'a str, u8)]) -> Result<List<'a>, XlsxError> {
        let format = Fill::None.format(true).set_background_color(0x2F3B4C).set_font_color(0xFFFFFF);
        for (column, (title, width)) in (0..).zip(columns) {
            write(sheet, header, column, title, &format)?;
            sheet.set_column_width(column, *width)?;
        }
        sheet
            .set_screen_gridlines(false)
            .set_landscape()
            .set_print_fit_to_pages(1, 0)
            .set_repeat_rows(header, header)?;
        Ok(List { sheet, row: header, header, columns })
    }

    /// The row is at least this many pixels high.
    pub fn add(&mut self, cells: impl IntoIterator<Item = ReportCell>, pixels: u32) -> Result<(), XlsxError> {
        self.row += 1;
        let mut most = 1;
        for ((column, cell), (_, width)) in (0..).zip(cells).zip(self.columns) {
            most = lines(&cell.write(self.sheet, self.row, column)?, (*width).into()).max(most);
        }
        fit_row(self.sheet, self.row, most, pixels)
    }

    pub fn finish(self) -> Result<(), XlsxError> {
        if self.header == 0 {
            self.sheet.set_freeze_panes(1, 0)?;
        }
        self.sheet.autofilter(self.header, 0, self.row, self.columns.len() as u16 - 1).map(drop)
    }
}

/// Excel counts in UTF-16.
pub(super) fn cut(text: &str, most: usize) -> &str {
    let mut length = 0;
    let end = text.char_indices().find(|(_, c)| {
        length += c.len_utf16();
        length > most
    });
    end.map_or(text, |(at, _)| &text[..at])
}

pub(super) fn write(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    text: &str,
    format: &Format,
) -> Result<(), XlsxError> {
    sheet.write_string_with_format(row, column, cut(text, LONGEST_TEXT), format).map(drop)
}

/// How many lines a text takes in a column of this width.
pub(super) fn lines(text: &str, width: usize) -> usize {
    text.lines().map(|line| line.chars().count().div_ceil(width.saturating_sub(2).max(1)).max(1)).sum()
}

/// LibreOffice does not fit rows to their texts by itself.
pub(super) fn fit_row(sheet: &mut Worksheet, row: u32, lines: usize, pixels: u32) -> Result<(), XlsxError> {
    const LINE: u32 = 20;
    let height = pixels.max(LINE * lines.min(27) as u32);
    if height > LINE { sheet.set_row_height_pixels(row, height).map(drop) } else { Ok(()) }
}
