//! Writes the first sheet: the totals of the run, and a row with pictures for each test that needs attention.

use std::path::Path;

use image::{Rgb, RgbImage};
use rust_xlsxwriter::{Format, FormatAlign, Image, ObjectMovement, Worksheet, XlsxError};

use super::cells::{Fill, List, ReportCell, fit_row, lines, write};
use super::sheets::ResultSheets;
use crate::base::{Point, Rect, Size};
use crate::journal::{Status, StepRecord};
use crate::report::compare::Comparison;
use crate::report::run::{Run, TestResult};
use crate::report::wording::{expected_and_seen, title};
use crate::vision::{Picture, jpeg, resized};

const COLUMNS: [(&str, u8); 9] = [
    ("Result", 14),
    ("Test", 24),
    ("Cell", 18),
    ("Expected", 16),
    ("Seen", 16),
    ("Object and cause", 26),
    ("What the camera saw", 30),
    ("Whole screen", 22),
    ("Last seconds", 15),
];
const LAST_COLUMN: u16 = COLUMNS.len() as u16 - 1;
/// In pixels.
const SCREEN_HEIGHT: f64 = 190.0;
const CROP_HEIGHT: f64 = 90.0;
const MARGIN: u32 = 4;
/// The workbook must stay small enough to send, and quick to open. Later rows link to their screens.
const MAX_SCREENS: usize = 100;
const MAX_CROPS: usize = 1_000;

pub(super) fn write_summary(
    sheet: &mut Worksheet,
    tabs: &ResultSheets,
    comparison: Option<&Comparison>,
    folder: &Path,
) -> Result<(), XlsxError> {
    let row = write_head(sheet, tabs.run, comparison)?;
    let (findings, mut list) = (tabs.run.findings(), List::new(sheet, row + 1, &COLUMNS)?);
    if findings.is_empty() {
        let text = if tabs.run.worst().is_good() { "Nothing broke." } else { "Nothing broke in the tests that ran." };
        return write(list.sheet, list.row + 1, 0, text, &Format::new());
    }
    findings.iter().enumerate().try_for_each(|(place, test)| write_finding(&mut list, tabs, test, place, folder))?;
    list.finish()
}

/// Returns the first row below it.
fn write_head(sheet: &mut Worksheet, run: &Run, comparison: Option<&Comparison>) -> Result<u32, XlsxError> {
    const TOP: u32 = 3;
    write(sheet, 0, 0, &run.targets(), &Format::new().set_bold().set_font_size(16))?;
    let banner = Fill::of(run.worst()).format(true).set_font_size(13).set_align(FormatAlign::VerticalCenter);
    write_across(sheet, 1, &run.totals(), &banner)?;
    sheet.set_row_height_pixels(0, 34)?.set_row_height_pixels(1, 34)?.set_row_height_pixels(2, 8)?;

    let is_shown =
        |&status: &Status| run.statuses_to_show().contains(&status) || matches!(status, Status::Flaky | Status::NotRun);
    let (label, plain) = (Format::new().set_font_color(0x5C6672), Format::new().set_align(FormatAlign::Left));
    let statuses: Vec<Status> = Status::ALL.into_iter().filter(is_shown).collect();
    for (row, &status) in (TOP..).zip(&statuses) {
        let count = run.count(status);
        let format = if count == 0 { Fill::None.format(false) } else { Fill::of(status).format(true) };
        write(sheet, row, 0, status.word(), &format)?;
        sheet.write_number_with_format(row, 1, count as f64, &plain.clone().set_indent(1))?;
    }
    let facts = run.facts();
    for (row, (title, fact)) in (TOP..).zip(&facts) {
        write(sheet, row, 2, title, &label)?;
        write(sheet, row, 3, fact, &plain)?;
    }
    let mut row = TOP + statuses.len().max(facts.len()) as u32;
    let changes =
        comparison.map(|comparison| (Fill::Heading, format!("Since {}: {}", comparison.since, comparison.totals())));
    let warnings_and_notes = run.warnings_and_notes().into_iter();
    let warnings_and_notes = warnings_and_notes
        .map(|(title, text)| (if title == "Note" { Fill::Heading } else { Fill::Amber }, format!("{title}: {text}")));
    for (fill, text) in warnings_and_notes.chain(changes) {
        write_across(sheet, row, &text, &fill.format(false))?;
        row += 1;
    }
    Ok(row)
}

fn write_across(sheet: &mut Worksheet, row: u32, text: &str, format: &Format) -> Result<(), XlsxError> {
    sheet.merge_range(row, 0, row, LAST_COLUMN, "", format)?;
    fit_row(sheet, row, lines(text, COLUMNS.iter().map(|(_, width)| usize::from(*width)).sum()), 0)?;
    write(sheet, row, 0, text, format)
}

fn write_finding(
    list: &mut List,
    tabs: &ResultSheets,
    test: &TestResult,
    place: usize,
    folder: &Path,
) -> Result<(), XlsxError> {
    let (attempt, first_failed_step) = (test.deciding_attempt(), test.deciding_attempt().first_failed_step());
    let [expected, seen] = first_failed_step.map(expected_and_seen).unwrap_or_default();
    let cause = match first_failed_step {
        Some(step) => [step.subject()]
            .into_iter()
            .chain(step.why.as_deref())
            .chain(step.notes.iter().map(String::as_str))
            .collect(),
        None => vec![test.reason()],
    };
    let history = test.history().map(|history| format!("attempts: {history}"));
    let rig = (attempt.rig != tabs.run.rigs()).then(|| format!("on {}", attempt.rig));
    let more = attempt.notes.iter().take(3).chain(&history).chain(&rig).map(String::as_str);
    let crop = first_failed_step
        .filter(|_| place < MAX_CROPS)
        .and_then(|step| Image::new(folder.join(step.crop.as_ref()?)).ok());
    let screen = first_failed_step.filter(|_| place < MAX_SCREENS).and_then(|step| marked_screen(step, folder));
    let link = |text: &str, file: &Option<String>| {
        Some(ReportCell::Link(text.into(), Some(format!("file:///{}", file.as_ref()?))))
    };
    let film = first_failed_step.and_then(|step| link("watch", &step.clip));
    let far_screen = first_failed_step.filter(|_| screen.is_none()).and_then(|step| link("open", &step.screen));
    let pictures = [(6, crop, CROP_HEIGHT), (7, screen, SCREEN_HEIGHT)].into_iter();
    let pictures: Vec<_> =
        pictures.filter_map(|(column, image, height)| Some((column, fitted(image?, column, height)))).collect();
    let cells = [
        ReportCell::status(test.status()),
        ReportCell::text(format!("{}\n{}", title(test.info), test.info.description).trim_end()),
        tabs.link(attempt, first_failed_step.map_or(&test.info.cell, |step| &step.cell)),
        ReportCell::Marked(expected, Fill::Green),
        ReportCell::Marked(seen, Fill::Red),
        ReportCell::Text(cause.into_iter().chain(more).collect::<Vec<_>>().join("\n")),
        ReportCell::text(""),
        far_screen.unwrap_or(ReportCell::text("")),
        film.unwrap_or(ReportCell::text("")),
    ];
    let tallest = pictures.iter().map(|(_, (_, height))| *height).max().unwrap_or(0);
    list.add(cells, tallest + 2 * MARGIN)?;
    for (column, (image, height)) in pictures {
        list.sheet.insert_image_with_offset(list.row, column, &image, MARGIN, MARGIN + (tallest - height) / 2)?;
    }
    Ok(())
}

/// With its height in pixels. A filter that hides its row hides it too.
fn fitted(image: Image, column: u16, height: f64) -> (Image, u32) {
    const PIXELS_A_CHARACTER: f64 = 7.0;
    let (title, width) = COLUMNS[usize::from(column)];
    let room = f64::from(width) * PIXELS_A_CHARACTER - f64::from(MARGIN);
    let scale = (room / image.width()).min(height / image.height()).min(1.0);
    let height = (image.height() * scale).ceil() as u32;
    let image = image.set_scale_width(scale).set_scale_height(scale).set_alt_text(title);
    (image.set_object_movement(ObjectMovement::MoveAndSizeWithCells), height)
}

/// The whole screen, with the object framed and a dot for each press.
fn marked_screen(step: &StepRecord, folder: &Path) -> Option<Image> {
    /// Enough to read it when it is enlarged.
    const LONGEST_SIDE: u32 = 640;
    const FRAME_WIDTH: f32 = 5.0;
    const DOT_RADIUS: f32 = 10.0;
    let image = Picture::open(&folder.join(step.screen.as_ref()?)).ok()?.image;
    let (width, height) = image.dimensions();
    let shrunk = |side: u32| (side * LONGEST_SIDE / width.max(height).max(LONGEST_SIDE)).max(1);
    let mut picture = Picture::whole(resized(image, Size::new(shrunk(width), shrunk(height)))?);
    if let Some(size) = step.size {
        picture.area = size.rect();
        let frame = step.area.map(|area| picture.to_pixels(area.clipped(size.rect())));
        let touches = step.touches.iter().filter(|&&touch| size.rect().holds(touch));
        let dots: Vec<Point> =
            touches.map(|&touch| picture.to_pixels(Rect::around(touch, 0.0, 0.0)).centre()).collect();
        if let Some(frame) = frame {
            paint(&mut picture.image, frame.grown(FRAME_WIDTH), Rgb([255, 45, 58]), |at| !frame.holds(at));
        }
        for dot in dots {
            let area = Rect::around(dot, 2.0 * DOT_RADIUS, 2.0 * DOT_RADIUS);
            paint(&mut picture.image, area, Rgb([255, 122, 0]), |at| at.distance(dot) <= DOT_RADIUS);
        }
    }
    Image::new_from_buffer(&jpeg(&picture.image).ok()?).ok()
}

/// Colours the pixels of an area that belong to a shape.
fn paint(image: &mut RgbImage, area: Rect, colour: Rgb<u8>, is_in_shape: impl Fn(Point) -> bool) {
    for y in area.y as u32..(area.bottom() as u32).min(image.height()) {
        for x in area.x as u32..(area.right() as u32).min(image.width()) {
            if is_in_shape(Point::new(x as f32 + 0.5, y as f32 + 0.5)) {
                image.put_pixel(x, y, colour);
            }
        }
    }
}
