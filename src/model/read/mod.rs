//! Reads a model's tables as plain texts, from a workbook or from GraphWalker's files. `build` interprets them.

mod build;
mod graphml;
mod graphwalker;
mod names;
pub mod tables;
mod transitions;
mod workbook;

use std::path::Path;

use super::Model;
use crate::base::{Problem, Problems, Project};
use crate::sheet::{Locale, Workbook};
use tables::{TableKind, TableRow, Tables};

/// Of a JSON or GraphML file. One of 15,000 transitions has about 5 MB.
const MAX_BYTES: u64 = 200_000_000;

/// Whether a file is one of GraphWalker's, by its name.
pub fn is_foreign(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json") || ending.eq_ignore_ascii_case("graphml"))
}

impl Tables {
    pub fn read(path: &Path) -> Result<Tables, Problems> {
        let unreadable = |error| Problem::io("read", path, error);
        let path = dunce::canonicalize(path).map_err(unreadable)?;
        if !is_foreign(&path) {
            let locale = Locale::named(&Project::around(&path)?.settings.locale)?;
            let book = Workbook::open(&path, &locale)?;
            return Ok(Tables { records: workbook::records(&book)?, fingerprint: book.fingerprint().into(), path });
        }
        if path.metadata().map_err(unreadable)?.len() > MAX_BYTES {
            let problem = Problem::new(format!("this model is larger than {} MB", MAX_BYTES / 1_000_000));
            return Err(problem.at(path.as_path()).help("split it").into());
        }
        Tables::of_text(&path, &std::fs::read_to_string(&path).map_err(unreadable)?)
    }

    pub(super) fn of_text(path: &Path, text: &str) -> Result<Tables, Problems> {
        let text = text.trim_start_matches('\u{feff}');
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        let file = if is_json { graphwalker::from_json(path, text) } else { graphml::read(path, text) }?;
        Ok(Tables::of_rows(path, graphwalker::records(path, &file)?))
    }

    pub(super) fn of_rows(path: &Path, records: Vec<TableRow>) -> Tables {
        Tables { records, fingerprint: String::new(), path: path.into() }
    }

    /// With a sheet, only the apps that it describes.
    pub fn model(&self, sheet: Option<&str>) -> Result<Model, Problems> {
        build::model(self, sheet)
    }

    fn of(&self, kind: TableKind) -> impl Iterator<Item = &TableRow> {
        self.records.iter().filter(move |record| record.kind == kind)
    }
}
