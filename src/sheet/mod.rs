//! Workbooks: a file in, its cells as the tester sees them out.

mod cells;
mod grid;

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use calamine::{DataRef, Reader};
use sha2::{Digest, Sha256};

pub use cells::{Cell, Row, Sheet, Stored};
pub use grid::{Area, Flaw, Grid, Slot};

use crate::base::{Problem, SheetRef, did_you_mean, name_key};

/// How numbers and dates are shown where the tester sits.
#[derive(Clone, Debug)]
pub struct Locale;

impl Locale {
    /// As in `en-US`.
    pub fn named(_name: &str) -> Result<Locale, Problem> {
        Ok(Locale)
    }
}

pub struct Workbook {
    path: PathBuf,
    fingerprint: String,
    sheets: Vec<Sheet>,
}

impl Workbook {
    /// Every place in the workbook carries `path` as it is given here.
    pub fn open(path: &Path, _locale: &Locale) -> Result<Workbook, Problem> {
        let bytes = std::fs::read(path).map_err(|error| Problem::io("read", path, error))?;
        let damaged = |error: calamine::XlsxError| Problem::io("read", path, error);
        let mut book = calamine::Xlsx::new(Cursor::new(&bytes)).map_err(damaged)?;
        let mut sheets = Vec::new();
        for name in book.sheet_names() {
            let mut grid = Grid::default();
            let Ok(mut reader) = book.worksheet_cells_reader(&name) else { continue };
            while let Some(cell) = reader.next_cell().map_err(damaged)? {
                let (stored, flaw) = match cell.get_value() {
                    DataRef::Empty => continue,
                    DataRef::Float(_) => (Stored::Number, None),
                    DataRef::DateTime(_) => (Stored::Date, None),
                    DataRef::Error(_) => (Stored::Text, Some(Flaw::Error)),
                    _ => (Stored::Text, None),
                };
                let text = grid.texts.add(&calamine::Data::from(cell.get_value().clone()).to_string());
                let (row, column) = cell.get_position();
                grid.put(row, Slot { column: column as u16, stored, flaw, text, number: 0.0 });
            }
            sheets.push(Sheet { reference: Arc::new(SheetRef { book: path.into(), name }), grid: Arc::new(grid) });
        }
        Ok(Workbook { path: path.into(), fingerprint: fingerprint(&bytes), sheets })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Of the bytes that were read: it tells later whether the file has been edited.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// In the order of their tabs.
    pub fn sheets(&self) -> &[Sheet] {
        &self.sheets
    }

    /// The problem has no place: the name stood somewhere else.
    pub fn sheet(&self, name: &str) -> Result<&Sheet, Problem> {
        let exact = self.sheets.iter().find(|sheet| sheet.name() == name);
        exact.or_else(|| self.sheets.iter().find(|sheet| name_key(sheet.name()) == name_key(name))).ok_or_else(|| {
            let names: Vec<&str> = self.sheets.iter().map(Sheet::name).collect();
            Problem::new(format!("{} has no sheet \"{name}\"", crate::base::shown_path(&self.path)))
                .help(did_you_mean(name, names.clone()).unwrap_or_else(|| format!("it has {}", names.join(", "))))
        })
    }
}

fn fingerprint(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
