//! Holds a model's tables as plain texts.

use std::path::PathBuf;

use crate::base::CellRef;
use crate::model::Field;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TableKind {
    Transitions,
    States,
    Variables,
    Apps,
    Phases,
}

impl TableKind {
    pub const ALL: [TableKind; 5] =
        [TableKind::Transitions, TableKind::States, TableKind::Variables, TableKind::Apps, TableKind::Phases];

    pub fn titles(self) -> &'static [&'static str] {
        match self {
            TableKind::Transitions => &[
                "From", "Action", "Do", "Send", "Expect", "To", "When", "Then set", "Data", "Together", "Goes to",
                "Weight", "Req", "ID",
            ],
            TableKind::States => &["State", "Check", "Start", "End", "Can switch away", "Req"],
            TableKind::Variables => &["Variable", "Start", "Values"],
            TableKind::Apps => &["App", "Sheet", "Device", "Activate"],
            TableKind::Phases => &["Phase", "Do", "Send", "Expect"],
        }
    }
}

/// A row of one of the tables. It has a field for each column of its table, filled or not.
pub struct TableRow {
    pub kind: TableKind,
    pub(super) fields: Vec<(&'static str, Field)>,
}

impl TableRow {
    pub(in crate::model) fn new<const N: usize>(kind: TableKind, texts: [(&'static str, String); N]) -> TableRow {
        TableRow { kind, fields: texts.into_iter().map(|(title, text)| (title, Field { text, cell: None })).collect() }
    }

    pub(super) fn column(&self, title: &str) -> Option<&Field> {
        self.fields.iter().find(|(own, _)| *own == title).map(|(_, field)| field)
    }

    pub(super) fn filled(&self, title: &str) -> Option<&Field> {
        self.column(title).filter(|field| !field.text.is_empty())
    }

    pub fn text(&self, title: &str) -> &str {
        self.column(title).map_or("", |field| &field.text)
    }

    /// The cell under a title, or else the row's first.
    pub(super) fn cell(&self, title: &str) -> Option<CellRef> {
        self.column(title).or(self.fields.first().map(|(_, field)| field))?.cell.clone()
    }

    pub(super) fn sheet(&self) -> &str {
        self.fields.first().and_then(|(_, field)| field.cell.as_ref()).map_or("", |cell| &cell.sheet.name)
    }

    /// The items of a list in a cell.
    pub(super) fn list(&self, title: &str) -> impl Iterator<Item = &str> {
        self.text(title).split([',', ';', '\n']).map(str::trim).filter(|item| !item.is_empty())
    }
}

pub struct Tables {
    pub(in crate::model) path: PathBuf,
    pub(super) fingerprint: String,
    pub(in crate::model) records: Vec<TableRow>,
}
