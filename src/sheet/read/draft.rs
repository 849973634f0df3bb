//! Collects a workbook's cells while a file of any format is being read.

use std::collections::HashMap;
use std::sync::Arc;

use calamine::{DataRef, Dimensions};

use super::layout::Layout;
use crate::base::Problem;
use crate::sheet::error::ReadError;
use crate::sheet::format::locale::Viewer;
use crate::sheet::format::{Content, Format, Shown};
use crate::sheet::formula::store::{Formula, Name};
use crate::sheet::grid::{Area, CellError, Grid, Slot};

/// The most filled cells in one workbook. A table of 16,000 tests with 300 rows each stays below it.
const MAX_CELLS: u64 = 5_000_000;

pub(super) const SAVE_AS_XLSX: &str = "open it in Excel or LibreOffice, and save it as .xlsx";

/// A workbook while it is being read.
pub struct WorkbookDraft {
    pub viewer: Viewer,
    pub sheets: Vec<(String, Grid)>,
    pub formulas: Vec<Formula>,
    /// By their names in upper case.
    pub names: HashMap<String, Vec<Name>>,
    /// Only for a kind of file that can be written.
    pub layout: Option<Layout>,
    /// The cells of the sheet that is being read.
    pub(super) grid: Grid,
    pub(super) cells: u64,
}

impl WorkbookDraft {
    /// Counts cells before they are stored.
    pub(super) fn reserve(&mut self, cells: u64) -> Result<(), ReadError> {
        self.has_room_for(cells)?;
        self.cells += cells;
        Ok(())
    }

    pub(super) fn has_room_for(&self, cells: u64) -> Result<(), ReadError> {
        if cells > MAX_CELLS - self.cells {
            let problem = Problem::new(format!("the workbook has more than {MAX_CELLS} filled cells"));
            return Err(problem.help("move the tests to a workbook of their own").into());
        }
        Ok(())
    }

    /// A long formula that many cells share is stored once for each, so it counts as several cells.
    pub(super) fn reserve_formulas(&mut self, formula: &str, cells: u64) -> Result<(), ReadError> {
        self.reserve(cells.saturating_mul(4 + formula.len() as u64 / 32))
    }

    pub(super) fn put(&mut self, (row, column): (u32, u16), content: Content, shown: &Shown) {
        let text = self.grid.texts.add(&shown.text);
        let value = match content {
            Content::Number(number) => number,
            Content::Truth(truth) => f64::from(truth),
            Content::Text(typed) if typed != shown.text => self.grid.texts.add(typed).into(),
            Content::Text(_) | Content::Error(_) => text.into(),
        };
        self.grid.put(row, Slot { column, stored: shown.stored, flaw: shown.flaw, text, value });
    }

    /// A cell as calamine gives it.
    pub(super) fn put_data(&mut self, position: (u32, u32), data: &DataRef, format: &Format) -> Result<(), ReadError> {
        let error;
        let content = match data {
            DataRef::Empty => return Ok(()),
            DataRef::SharedString(text) => Content::Text(text),
            DataRef::String(text) | DataRef::DurationIso(text) => Content::Text(text),
            DataRef::Float(number) => Content::Number(*number),
            DataRef::Int(number) => Content::Number(*number as f64),
            DataRef::DateTime(moment) => Content::Number(moment.as_f64()),
            DataRef::DateTimeIso(text) => self.iso_serial(text).map_or(Content::Text(text), Content::Number),
            DataRef::Bool(truth) => Content::Truth(*truth),
            DataRef::Error(kind) => {
                error = kind.to_string();
                Content::Error(&error)
            }
        };
        if content != Content::Text("") {
            self.reserve(1)?;
            self.put(place(position)?, content, &format.show(content, self.viewer));
        }
        Ok(())
    }

    /// Gives the serial number of `2026-01-31`, of `12:30:00`, or of both with a `T` between.
    pub(super) fn iso_serial(&self, text: &str) -> Option<f64> {
        let text = text.trim_end_matches('Z');
        let moment = text.parse().or_else(|_| text.parse::<chrono::NaiveDate>().map(Into::into));
        let time = || Some(text.parse::<chrono::NaiveTime>().ok()? - chrono::NaiveTime::MIN);
        moment.ok().map(|moment| self.viewer.serial(moment)).or_else(|| Some(time()?.as_seconds_f64() / 86_400.0))
    }

    /// After the cell's stored result, if it has one.
    pub(super) fn put_formula(&mut self, at: (u32, u16), text: String, format: &Arc<Format>, stale: bool) {
        if self.grid.get(at.0, at.1).is_none() {
            self.put(at, Content::Text(""), &format.show(Content::Text(""), self.viewer));
        }
        self.grid.formulas.insert(at, self.formulas.len());
        self.formulas.push(Formula::new(self.sheets.len(), at, text, format.clone(), stale));
    }

    /// Notes that a part of a cell's text is struck out, raised or lowered.
    pub(super) fn put_effect(&mut self, (row, column): (u32, u16), effect: CellError) {
        if let Some(&slot) = self.grid.get(row, column) {
            self.grid.put(row, Slot { flaw: slot.flaw.or(Some(effect)), ..slot });
        }
    }

    pub(super) fn put_merges(&mut self, merges: &[Dimensions]) -> Result<(), ReadError> {
        for merge in merges {
            let ((top, left), (bottom, right)) = (place(merge.start)?, place(merge.end)?);
            self.grid.merges.extend((top <= bottom && left <= right).then_some(Area { top, left, bottom, right }));
        }
        Ok(())
    }

    pub(super) fn put_name(&mut self, name: &str, meaning: Name) {
        self.names.entry(name.to_uppercase()).or_default().push(meaning);
    }

    pub(super) fn end_sheet(&mut self, name: String) {
        self.grid.finish();
        self.sheets.push((name, std::mem::take(&mut self.grid)));
    }
}

pub(super) fn encrypted() -> ReadError {
    Problem::new("the workbook is encrypted").help("save a copy without a password or sensitivity label").into()
}

pub(super) fn place((row, column): (u32, u32)) -> Result<(u32, u16), ReadError> {
    let fits = row < Area::ROWS && column < Area::COLUMNS.into();
    fits.then_some((row, column as u16)).ok_or_else(|| "a cell lies outside its sheet".into())
}
