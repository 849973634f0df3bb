//! Writes the first sheet: the totals of the run, and a row with pictures for each cell that went wrong.

use std::path::Path;

use rust_xlsxwriter::{Format, FormatAlign, Image, ObjectMovement, Url, Worksheet, XlsxError};

use super::cells::{Fill, List, ReportCell, fit_row, lines, write};
use super::pictures::marked_screen;
use super::sheets::ResultSheets;
use crate::base::counted;
use crate::journal::{Status, StepRecord};
use crate::report::compare::Comparison;
use crate::report::requirements::Matrix;
use crate::report::run::Run;
use crate::report::test_result::{Finding, TestResult};
use crate::report::wording::{expected_and_seen, log_line, status_of};

const COLUMNS: [(&str, u8); 9] = [
    ("Result", 14),
    ("Test", 24),
    ("Cell", 18),
    ("Expected", 16),
    ("Seen", 16),
    ("Object and cause", 34),
    ("What the camera saw", 30),
    ("Whole screen", 22),
    ("Last seconds", 15),
];
/// It follows the others, if any step has a log.
const LOG_COLUMN: (&str, u8) = ("Device log", 60);
const LOG_LINES: usize = 8;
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
    matrix: &Matrix,
    folder: &Path,
) -> Result<(), XlsxError> {
    let (row, causes) = (write_head(sheet, tabs.run, comparison, matrix)?, tabs.run.causes());
    let attempts = causes.iter().flat_map(|group| &group.tests).map(|test| test.deciding_attempt());
    let has_log = attempts.flat_map(|attempt| &attempt.steps).any(|step| !step.log.is_empty());
    let columns: Vec<(&str, u8)> = COLUMNS.into_iter().chain(has_log.then_some(LOG_COLUMN)).collect();
    let mut rows = Rows { list: List::new(sheet, row + 1, &columns)?, tabs, folder, count: 0 };
    if causes.is_empty() {
        let text = if tabs.run.worst().is_good() { "Nothing broke." } else { "Nothing broke in the tests that ran." };
        return write(rows.list.sheet, rows.list.row + 1, 0, text, &Format::new());
    }
    for group in &causes {
        let shared = (group.tests.len() > 1).then(|| format!("{} tests: {}", group.tests.len(), group.cause));
        group.tests.iter().try_for_each(|test| rows.add_test(test, shared.clone()))?;
    }
    rows.list.finish()
}

/// Returns the first row below it.
fn write_head(
    sheet: &mut Worksheet,
    run: &Run,
    comparison: Option<&Comparison>,
    matrix: &Matrix,
) -> Result<u32, XlsxError> {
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
    let requirements = (!matrix.rows.is_empty()).then(|| (Fill::Heading, format!("Requirements: {}", matrix.totals())));
    let remarks = run.warnings_and_notes();
    let remarks = remarks.iter().flat_map(|remarks| {
        let fill = if remarks.tone == Status::NotRun { Fill::Heading } else { Fill::of(remarks.tone) };
        remarks.few().map(move |line| (fill, line))
    });
    for (fill, text) in remarks.chain(changes).chain(requirements) {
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

/// The rows below the totals.
struct Rows<'a> {
    list: List<'a>,
    tabs: &'a ResultSheets<'a>,
    folder: &'a Path,
    count: usize,
}

impl Rows<'_> {
    /// `shared` names the cause that it has in common with other tests.
    fn add_test(&mut self, test: &TestResult, shared: Option<String>) -> Result<(), XlsxError> {
        let (attempt, run) = (test.deciding_attempt(), self.tabs.run);
        let shrunk = test.shrunk.map(|walk| {
            let workbook = walk.workbook.as_ref().map(|file| format!(", kept in {file}")).unwrap_or_default();
            format!("the walk {}{workbook}: {}", walk.outcome, walk.moves.join("; "))
        });
        let history = test.history().map(|history| format!("attempts: {history}"));
        let rig = (attempt.rig != run.rigs()).then(|| format!("on {}", attempt.rig));
        let about_test = [shrunk, history, rig, shared].into_iter().flatten();
        let mut about_test: Vec<String> = attempt.notes.iter().take(3).cloned().chain(about_test).collect();
        let findings = attempt.findings();
        if findings.is_empty() {
            about_test.insert(0, test.reason().into());
            return self.add(test, test.status(), None, about_test);
        }
        for (index, finding) in findings.iter().enumerate() {
            let status =
                if index == 0 || test.status() == Status::Flaky { test.status() } else { status_of(finding.step) };
            let cause = describe(run, finding).chain(about_test.drain(..)).collect();
            self.add(test, status, Some(finding.step), cause)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        test: &TestResult,
        status: Status,
        step: Option<&StepRecord>,
        cause: Vec<String>,
    ) -> Result<(), XlsxError> {
        self.count += 1;
        let [expected, seen] = step.map(expected_and_seen).unwrap_or_default();
        let url = |file: &String| format!("file:///{file}");
        let link = |text: &str, file: &Option<String>| Some(ReportCell::Link(text.into(), Some(url(file.as_ref()?))));
        // A click on a picture opens it at full size.
        let linked = |image: Image, file: &Option<String>| image.set_url(Url::new(url(file.as_ref()?))).ok();
        let crop = step.filter(|_| self.count <= MAX_CROPS);
        let crop = crop.and_then(|step| linked(Image::new(self.folder.join(step.crop.as_ref()?)).ok()?, &step.crop));
        let screen = step.filter(|_| self.count <= MAX_SCREENS);
        let screen = screen.and_then(|step| linked(marked_screen(step, self.folder)?, &step.screen));
        let links = [
            step.filter(|_| crop.is_none()).and_then(|step| link("open", &step.crop)),
            step.filter(|_| screen.is_none()).and_then(|step| link("open", &step.screen)),
            step.and_then(|step| link("watch", &step.clip)),
        ];
        let pictures = [(6, crop, CROP_HEIGHT), (7, screen, SCREEN_HEIGHT)].into_iter();
        let pictures: Vec<_> =
            pictures.filter_map(|(column, image, height)| Some((column, fitted(image?, column, height)))).collect();
        let log = step.into_iter().flat_map(|step| {
            step.log[step.log.len().saturating_sub(LOG_LINES)..].iter().map(|line| log_line(step, line))
        });
        let cells = [
            ReportCell::status(status),
            ReportCell::text(format!("{}\n{}", self.tabs.run.title(test.info), test.info.description).trim_end()),
            self.tabs.link(test.deciding_attempt(), step.map_or(&test.info.cell, |step| &step.cell)),
            ReportCell::Marked(expected, Fill::Green),
            ReportCell::Marked(seen, Fill::Red),
            ReportCell::Text(cause.join("\n")),
        ];
        let links = links.map(|link| link.unwrap_or(ReportCell::text("")));
        let cells = cells.into_iter().chain(links).chain([ReportCell::Text(log.collect::<Vec<_>>().join("\n"))]);
        let tallest = pictures.iter().map(|(_, (_, height))| *height).max().unwrap_or(0);
        self.list.add(cells, tallest + 2 * MARGIN)?;
        for (column, (image, height)) in pictures {
            let down = MARGIN + (tallest - height) / 2;
            self.list.sheet.insert_image_with_offset(self.list.row, column, &image, MARGIN, down)?;
        }
        Ok(())
    }
}

/// The lines that say where and why a step went wrong.
fn describe(run: &Run, Finding { step, repeats, during }: &Finding) -> impl Iterator<Item = String> {
    let lines = [
        Some(step.subject().into()),
        run.device_of(step).map(|device| format!("on device {device}")),
        step.round().map(|round| format!("in {round}")),
        during.map(|made| format!("in the move {}", made.value)),
        step.why.clone(),
        (*repeats > 0).then(|| format!("it happened {} more", counted(*repeats as u64, "time"))),
    ];
    lines.into_iter().flatten().chain(step.notes.iter().cloned())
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
