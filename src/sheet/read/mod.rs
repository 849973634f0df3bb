//! A file's bytes in, its sheets out. The kind of file is told by its content, whatever its name says.

mod conditional;
mod ods;
#[cfg(test)]
mod tests;
mod xls;
pub mod xlsx;

use std::collections::HashMap;
use std::sync::Arc;

use calamine::{DataRef, Dimensions};

use super::format::{Content, Format, Locale, Shown, Viewer};
use super::formula::{Formula, Name};
use super::grid::{Area, Grid, Slot};
use super::package::Package;
use super::{Damage, MOST_BYTES};
use crate::base::Problem;

/// In one workbook. A table of 16,000 tests with 300 rows each stays below it.
const MOST_CELLS: u64 = 5_000_000;

const SAVE_AS_XLSX: &str = "open it in Excel or LibreOffice, and save it as .xlsx";

/// A workbook while it is being read.
pub struct Draft {
    pub viewer: Viewer,
    pub sheets: Vec<(String, Grid)>,
    pub formulas: Vec<Formula>,
    /// By their names in upper case.
    pub names: HashMap<String, Vec<Name>>,
    /// Only for a kind of file that can be written.
    pub layout: Option<xlsx::Layout>,
    /// Of the sheet that is being read.
    grid: Grid,
    cells: u64,
}

pub fn read(bytes: &[u8], locale: Locale) -> Result<Draft, Damage> {
    let mut draft = Draft {
        viewer: Viewer { locale, from_1904: false },
        sheets: Vec::new(),
        formulas: Vec::new(),
        names: HashMap::new(),
        layout: None,
        grid: Grid::default(),
        cells: 0,
    };
    if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        xls::read(bytes, &mut draft)?;
    } else if bytes.starts_with(b"PK") {
        let mut package = Package::open(bytes)?;
        if package.unzipped_size()? > MOST_BYTES {
            return Err(super::too_large().into());
        }
        match package.has("content.xml") {
            true => ods::read(&mut package, &mut draft)?,
            false => xlsx::read(bytes, &mut package, &mut draft)?,
        }
    } else {
        return Err(match bytes {
            [] => Problem::new("the file is empty").help("copy it again, or take it from a backup"),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                Problem::new("this is only Git LFS's pointer to the workbook").help("run `git lfs pull`")
            }
            _ => Problem::new("this is no workbook; it may be text, such as CSV or HTML").help(SAVE_AS_XLSX),
        }
        .into());
    }
    Ok(draft)
}

fn encrypted() -> Damage {
    Problem::new("the workbook is encrypted").help("save a copy without a password or sensitivity label").into()
}

impl Draft {
    /// Counts cells before they are stored.
    fn reserve(&mut self, cells: u64) -> Result<(), Damage> {
        self.has_room_for(cells)?;
        self.cells += cells;
        Ok(())
    }

    fn has_room_for(&self, cells: u64) -> Result<(), Damage> {
        if cells > MOST_CELLS - self.cells {
            let problem = Problem::new(format!("the workbook has more than {MOST_CELLS} filled cells"));
            return Err(problem.help("move the tests to a workbook of their own").into());
        }
        Ok(())
    }

    /// A long formula that many cells share is stored once for each, so it counts as several cells.
    fn reserve_formulas(&mut self, formula: &str, cells: u64) -> Result<(), Damage> {
        self.reserve(cells.saturating_mul(4 + formula.len() as u64 / 32))
    }

    fn put(&mut self, (row, column): (u32, u16), content: Content, shown: &Shown) {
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
    fn put_data(&mut self, position: (u32, u32), data: &DataRef, format: &Format) -> Result<(), Damage> {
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

    /// Of `2026-01-31`, `12:30:00`, or both with a `T` between.
    fn iso_serial(&self, text: &str) -> Option<f64> {
        let text = text.trim_end_matches('Z');
        let moment = text.parse().or_else(|_| text.parse::<chrono::NaiveDate>().map(Into::into));
        let time = || Some(text.parse::<chrono::NaiveTime>().ok()? - chrono::NaiveTime::MIN);
        moment.ok().map(|moment| self.viewer.serial(moment)).or_else(|| Some(time()?.as_seconds_f64() / 86_400.0))
    }

    /// After the cell's stored result, if it has one.
    fn put_formula(&mut self, at: (u32, u16), text: String, format: &Arc<Format>, stale: bool) {
        if self.grid.get(at.0, at.1).is_none() {
            self.put(at, Content::Text(""), &format.show(Content::Text(""), self.viewer));
        }
        self.grid.formulas.insert(at, self.formulas.len());
        self.formulas.push(Formula::new(self.sheets.len(), at, text, format.clone(), stale));
    }

    fn put_merges(&mut self, merges: &[Dimensions]) -> Result<(), Damage> {
        for merge in merges {
            let ((top, left), (bottom, right)) = (place(merge.start)?, place(merge.end)?);
            self.grid.merges.extend((top <= bottom && left <= right).then_some(Area { top, left, bottom, right }));
        }
        Ok(())
    }

    fn put_name(&mut self, name: &str, meaning: Name) {
        self.names.entry(name.to_uppercase()).or_default().push(meaning);
    }

    fn end_sheet(&mut self, name: String) {
        self.grid.finish();
        self.sheets.push((name, std::mem::take(&mut self.grid)));
    }
}

fn place((row, column): (u32, u32)) -> Result<(u32, u16), Damage> {
    let fits = row < Area::ROWS && column < Area::COLUMNS.into();
    fits.then_some((row, column as u16)).ok_or_else(|| "a cell lies outside its sheet".into())
}
