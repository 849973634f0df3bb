//! Keeps the values of secret objects out of everything that is shown or saved.

use std::collections::HashSet;
use std::sync::Arc;

use super::parse::cell::Form;
use super::parse::data_table::{DataTable, TableRow, turned};
use super::tree::{Step, Test};
use crate::base::{Problem, Variables, name_key};
use crate::gui_map::GuiMap;
use crate::journal::{self, SECRET};

pub struct Secrets {
    /// Empty if no map has a secret object.
    maps: Vec<Arc<GuiMap>>,
    /// The variables that a secret object's cell uses or stores, in any test of the workbooks.
    variables: HashSet<String>,
}

impl Secrets {
    pub(super) fn find<'a>(mut maps: Vec<Arc<GuiMap>>, tables: impl Iterator<Item = &'a DataTable>) -> Secrets {
        if !maps.iter().flat_map(|map| &map.screens).flat_map(|screen| &screen.objects).any(|object| object.secret) {
            maps.clear();
        }
        let mut secrets = Secrets { maps, variables: HashSet::new() };
        for table in tables {
            let rows: Vec<bool> = table.rows.iter().map(|row| secrets.row(table, row) == Some(true)).collect();
            for column in table.columns.iter().filter(|_| rows.contains(&true)) {
                for &row in column.filled.iter().filter(|&&row| rows[row as usize]) {
                    let text = table.text(table.rows[row as usize].at, column.at).unwrap_or_default();
                    let stored = if let Ok(Form::Store(name)) = Form::of(text) { Some(name) } else { None };
                    secrets.variables.extend(Variables::used_in(text).chain(stored).map(name_key));
                }
            }
        }
        secrets
    }

    /// Whether a row names a secret object. Nothing if no map knows its name.
    fn row(&self, table: &DataTable, row: &TableRow) -> Option<bool> {
        let Some(block) = row.block.filter(|_| !row.marked && !self.maps.is_empty()) else { return Some(false) };
        let object = |map: &Arc<GuiMap>| map.screen(table.blocks[block].screen()).ok()?.object(&row.name).ok();
        self.maps.iter().filter_map(object).map(|object| object.secret).max()
    }

    /// Whether a text uses a secret variable.
    pub fn taint(&self, text: &str) -> bool {
        !self.variables.is_empty() && Variables::used_in(text).any(|name| self.variables.contains(&name_key(name)))
    }

    /// Whether what a step enters, expects and sees must stay unsaid.
    pub fn cover(&self, step: &Step, text: &str) -> bool {
        let stored = || matches!(Form::of(text), Ok(Form::Store(name)) if self.variables.contains(&name_key(name)));
        step.object.secret || self.taint(text) || step.object.texts().any(|text| self.taint(text)) || stored()
    }

    /// A variable's value, as it may be shown.
    pub fn shown<'a>(&self, name: &str, value: &'a str) -> &'a str {
        if self.variables.contains(&name_key(name)) { SECRET } else { value }
    }

    /// The `device` and `vars` of a test's set, as they may be shown.
    pub fn conditions(&self, test: &Test) -> Option<String> {
        let shown = |(name, value): &(String, String)| match name.as_str() {
            "" => value.clone(),
            name => format!("{name}={}", self.shown(name, value)),
        };
        (!test.conditions.is_empty()).then(|| test.conditions.iter().map(shown).collect::<Vec<_>>().join(", "))
    }

    /// A problem with a secret value. Its words go, since they may quote the value or one of its characters.
    pub fn redact(problem: Problem) -> Problem {
        let help = "the cause is withheld, since it could show the value: try a made-up one with secret = false";
        Problem { place: problem.place, ..Problem::new("this secret value cannot be used").help(help) }
    }

    pub(super) fn copy_of(&self, table: &DataTable) -> journal::TableCopy {
        // A row whose name is misspelt may be meant for a secret object.
        let hidden = table.rows.iter().filter(|row| self.row(table, row) != Some(false));
        let hidden: HashSet<u32> = hidden.map(|row| row.at).collect();
        let cells = table.sheet.rows().flat_map(|row| row.cells()).map(|cell| {
            let (row, column) = turned(&cell, table.sideways);
            let text =
                if column > table.corner.1 && hidden.contains(&row) { SECRET } else { cell.text().unwrap_or("#N/A") };
            (cell.row(), cell.column(), text.to_string())
        });
        let corner = table.place(table.corner.0, table.corner.1);
        journal::TableCopy {
            sheet: corner.sheet,
            corner: (corner.row, corner.column),
            sideways: table.sideways,
            marked: table.rows.iter().filter(|row| row.marked).map(|row| row.at).collect(),
            cells: cells.collect(),
        }
    }
}
