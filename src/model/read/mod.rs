//! A model's tables as plain texts, from a workbook or from GraphWalker's files; `build` gives them their meaning.

mod build;
mod graphml;
mod graphwalker;
mod names;
mod transitions;
mod workbook;

use std::path::{Path, PathBuf};

use super::{Field, Model};
use crate::base::{CellRef, Problem, Problems, Project};
use crate::sheet::{Locale, Workbook};

/// Of a JSON or GraphML file. One of 15,000 transitions has about 5 MB.
const MOST_BYTES: u64 = 200_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Transitions,
    States,
    Variables,
    Apps,
    Phases,
}

impl Kind {
    pub const ALL: [Kind; 5] = [Kind::Transitions, Kind::States, Kind::Variables, Kind::Apps, Kind::Phases];

    pub fn titles(self) -> &'static [&'static str] {
        match self {
            Kind::Transitions => &[
                "From", "Action", "Do", "Send", "Expect", "To", "When", "Then set", "Data", "Together", "Goes to",
                "Weight", "Req", "ID",
            ],
            Kind::States => &["State", "Check", "Start", "End", "Can switch away", "Req"],
            Kind::Variables => &["Variable", "Start", "Values"],
            Kind::Apps => &["App", "Sheet", "Device", "Activate"],
            Kind::Phases => &["Phase", "Do", "Send", "Expect"],
        }
    }
}

/// A row of one of the tables. It has a field for each column of its table, filled or not.
pub(super) struct Record {
    pub kind: Kind,
    fields: Vec<(&'static str, Field)>,
}

pub struct Tables {
    pub(super) path: PathBuf,
    fingerprint: String,
    pub(super) records: Vec<Record>,
}

impl Record {
    fn new<const N: usize>(kind: Kind, texts: [(&'static str, String); N]) -> Record {
        Record { kind, fields: texts.into_iter().map(|(title, text)| (title, Field { text, cell: None })).collect() }
    }

    fn column(&self, title: &str) -> Option<&Field> {
        self.fields.iter().find(|(own, _)| *own == title).map(|(_, field)| field)
    }

    fn filled(&self, title: &str) -> Option<&Field> {
        self.column(title).filter(|field| !field.text.is_empty())
    }

    pub fn text(&self, title: &str) -> &str {
        self.column(title).map_or("", |field| &field.text)
    }

    /// The cell under a title, or else the row's first.
    fn cell(&self, title: &str) -> Option<CellRef> {
        self.column(title).or(self.fields.first().map(|(_, field)| field))?.cell.clone()
    }

    fn sheet(&self) -> &str {
        self.fields.first().and_then(|(_, field)| field.cell.as_ref()).map_or("", |cell| &cell.sheet.name)
    }

    /// The items of a list in a cell.
    fn list(&self, title: &str) -> impl Iterator<Item = &str> {
        self.text(title).split([',', ';', '\n']).map(str::trim).filter(|item| !item.is_empty())
    }
}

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
        if path.metadata().map_err(unreadable)?.len() > MOST_BYTES {
            let problem = Problem::new(format!("this model is larger than {} MB", MOST_BYTES / 1_000_000));
            return Err(problem.at(path.as_path()).help("split it").into());
        }
        Tables::of_text(&path, &std::fs::read_to_string(&path).map_err(unreadable)?)
    }

    pub(super) fn of_text(path: &Path, text: &str) -> Result<Tables, Problems> {
        let text = text.trim_start_matches('\u{feff}');
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        let file = if is_json { graphwalker::from_json(path, text) } else { graphml::read(path, text) }?;
        Ok(Tables { records: graphwalker::records(path, &file)?, fingerprint: String::new(), path: path.into() })
    }

    /// With a sheet, only the apps that it describes.
    pub fn model(&self, sheet: Option<&str>) -> Result<Model, Problems> {
        build::model(self, sheet)
    }

    fn of(&self, kind: Kind) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(move |record| record.kind == kind)
    }
}
