//! Writes `changes.xlsx`, which has a row and a picture for each change that the tester may accept or reject.

use std::collections::HashMap;
use std::path::Path;

use rust_xlsxwriter::{DataValidation, Format, FormatAlign, FormatBorder, Image, ObjectMovement, Worksheet, XlsxError};

use super::run::{CapturedRun, LIST};
use crate::base::{Problem, stays_inside, write_atomically};
use crate::journal::{Capture, CapturedBlock, Event};

pub(super) const SHEET: &str = "Changes";
const PICTURE: u16 = 3;
/// The most room for the picture of a text, and for one that is to be approved.
const PICTURE_SIZE: (f64, f64) = (280.0, 44.0);
const APPROVED_SIZE: (f64, f64) = (280.0, 260.0);
/// With their widths in pixels. The first sheet's are read back by their titles.
const COLUMNS: [(&str, u32); 10] = [
    ("cell", 130),
    ("old", 160),
    ("new", 160),
    ("picture", 292),
    ("accept?", 84),
    ("change", 150),
    ("object", 130),
    ("block", 150),
    ("test", 110),
    ("workbook", 240),
];

/// In the order of the list: a changed digit is the likeliest to be a fault of the device, or of the reading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    /// It was read for certain, but its test also had a doubtful reading.
    BesideDoubt,
    Digits,
    Text,
    Picture,
    FirstValue,
    Mode,
}

impl Change {
    fn of(block: &CapturedBlock, capture: &Capture) -> Change {
        // Signs and separators belong to a number, and full stops elsewhere do not.
        let numbers = |text: &str| {
            let runs = text.split(|c: char| !c.is_numeric() && !"-−+.,:".contains(c));
            runs.filter(|run| run.contains(char::is_numeric)).map(String::from).collect::<Vec<_>>()
        };
        match capture {
            _ if capture.object.is_empty() => Change::Mode,
            _ if block.withheld.is_some() => Change::BesideDoubt,
            _ if !capture.files.is_empty() => Change::Picture,
            _ if capture.old.is_empty() => Change::FirstValue,
            _ if numbers(&capture.old) != numbers(&capture.new) => Change::Digits,
            _ => Change::Text,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Change::BesideDoubt => "sure, but another cell was doubtful",
            Change::Picture => "new approved picture",
            Change::Digits => "digits changed",
            Change::Text => "text changed",
            Change::FirstValue => "first value",
            Change::Mode => "checked from now on",
        }
    }
}

pub(super) fn write(run: &CapturedRun) -> Result<(), Problem> {
    let path = run.folder.join(LIST);
    write_atomically(&path, &workbook(run).map_err(|error| Problem::io("write", &path, error))?)
}

fn workbook(run: &CapturedRun) -> Result<Vec<u8>, XlsxError> {
    let selected = run.events.iter().filter_map(|event| match event {
        Event::TestSelected(test) => Some((test.test, test.name.as_str())),
        _ => None,
    });
    let mut rows = Rows { run, tests: selected.collect(), labels: HashMap::new() };
    let mut book = rust_xlsxwriter::Workbook::new();

    let mut changes: Vec<_> = (run.changed.iter())
        .flat_map(|block| block.cells.iter().map(move |capture| (Change::of(block, capture), block, capture)))
        .collect();
    changes.sort_by_key(|(change, _, capture)| (*change, &capture.old, &capture.new));
    let sheet = titled(book.add_worksheet().set_name(SHEET)?, "change", changes.len())?;
    let mut row = 0;
    for group in changes.chunk_by(|a, b| (a.0, &a.2.old, &a.2.new) == (b.0, &b.2.old, &b.2.new)) {
        for (place, (change, block, capture)) in group.iter().enumerate() {
            let alike =
                if group.len() > 1 { format!(", {} of {} alike", place + 1, group.len()) } else { String::new() };
            let look = ChangeView { opens_group: place == 0, stands_out: *change <= Change::Digits };
            row += 1;
            rows.write(sheet, row, (block, capture), ["Y", &format!("{}{alike}", change.words())], look)?;
        }
    }
    if row > 0 {
        let answers = DataValidation::new().allow_list_strings(&["Y", "N"])?.show_error_message(false);
        let prompt = "N keeps the old value. A block is written whole, so its other cells then stay as they are too.";
        sheet.add_data_validation(1, PICTURE + 1, row, PICTURE + 1, &answers.set_input_message(prompt)?)?;
    }

    let doubted: Vec<_> = run
        .withheld
        .iter()
        .filter(|block| !block.reviewable)
        .flat_map(|block| block.cells.iter().map(move |cell| (block, cell)))
        .collect();
    if !doubted.is_empty() {
        let sheet = titled(book.add_worksheet().set_name("Not to be written")?, "why", doubted.len())?;
        sheet.set_active(changes.is_empty()).set_column_width_pixels(PICTURE + 2, 360)?;
        for (row, &(block, capture)) in (1..).zip(&doubted) {
            let look = ChangeView { opens_group: block.cells.first() == Some(capture), stands_out: false };
            rows.write(sheet, row, (block, capture), ["never", block.withheld.as_deref().unwrap_or_default()], look)?;
        }
    }
    book.save_to_buffer()
}

fn titled<'a>(sheet: &'a mut Worksheet, remark: &str, rows: usize) -> Result<&'a mut Worksheet, XlsxError> {
    let bold = Format::new().set_bold().set_font_color(0xffffff).set_background_color(0x1f3864);
    for (column, (title, width)) in (0..).zip(COLUMNS) {
        sheet.write_string_with_format(0, column, if title == "change" { remark } else { title }, &bold)?;
        sheet.set_column_width_pixels(column, width)?;
    }
    sheet.set_landscape().set_print_fit_to_pages(1, 0).set_repeat_rows(0, 0)?;
    sheet.set_freeze_panes(1, 1)?.autofilter(0, 0, rows as u32, COLUMNS.len() as u16 - 1)
}

struct ChangeView {
    opens_group: bool,
    stands_out: bool,
}

struct Rows<'a> {
    run: &'a CapturedRun<'a>,
    tests: HashMap<usize, &'a str>,
    labels: HashMap<&'a Path, String>,
}

impl<'a> Rows<'a> {
    fn write(
        &mut self,
        sheet: &mut Worksheet,
        row: u32,
        (block, capture): (&'a CapturedBlock, &'a Capture),
        [answer, remark]: [&str; 2],
        look: ChangeView,
    ) -> Result<(), XlsxError> {
        let book = capture.cell.sheet.book.as_path();
        let label = self.labels.entry(book).or_insert_with(|| self.run.label(book));
        let (cell, test) = (capture.cell.to_string(), self.tests.get(&block.test).copied().unwrap_or_default());
        let texts = [&cell, &capture.old, &capture.new, "", answer, remark, &capture.object, &block.block, test, label];
        let mut format = Format::new().set_num_format("@").set_text_wrap().set_align(FormatAlign::VerticalCenter);
        if look.opens_group {
            format = format.set_border_top(FormatBorder::Thin).set_border_top_color(0xa6a6a6);
        }
        let marked = format.clone().set_background_color(0xffeb9c);
        for (column, text) in (0..).zip(texts) {
            let format = if look.stands_out && (1..=2).contains(&column) { &marked } else { &format };
            sheet.write_string_with_format(row, column, text, format)?;
        }
        // A journal may come from elsewhere, and must not fetch a picture from outside its folder.
        let picture = capture
            .picture
            .as_ref()
            .filter(|path| stays_inside(path))
            .and_then(|path| Image::new(self.run.folder.join(path)).ok());
        if let Some(picture) = picture {
            let room = if capture.files.is_empty() { PICTURE_SIZE } else { APPROVED_SIZE };
            let scale = (room.0 / picture.width()).min(room.1 / picture.height()).min(1.0);
            let (width, height) = (picture.width() * scale, picture.height() * scale);
            let picture = picture
                .set_scale_to_size(width, height, true)
                .set_alt_text(format!("{} on the screen", capture.object));
            // So that it follows its row when the list is sorted or filtered.
            let picture = picture.set_object_movement(ObjectMovement::MoveAndSizeWithCells);
            sheet.set_row_height_pixels(row, height.max(PICTURE_SIZE.1) as u32 + 10)?;
            sheet.insert_image_with_offset(row, PICTURE, &picture, 6, 5)?;
        }
        Ok(())
    }
}
