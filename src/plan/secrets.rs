//! Decides which cells, variables and values are secret. The runner hides them in what a run records.

use std::collections::HashSet;
use std::sync::Arc;

use super::parse::cell::Form;
use super::parse::data_table::{DataTable, TableRow, turned};
use super::tree::{Step, Test};
use crate::base::{Problem, SECRET, SecretValues, Variables, name_key};
use crate::gui_map::{GuiMap, Object};
use crate::journal;

/// Words that mark the name of a variable as that of a password.
const PASSWORD_WORDS: [&str; 10] =
    ["pin", "puk", "pw", "pwd", "pass", "key", "token", "secret", "credential", "kennwort"];

pub struct Secrets {
    /// Empty if no map has a secret object.
    maps: Vec<Arc<GuiMap>>,
    variables: HashSet<String>,
    /// The values that are known before the run.
    values: SecretValues,
    are_in_workbooks: bool,
}

impl Secrets {
    /// A variable is secret if the cell of a secret object uses or stores it, in any test of the workbooks.
    pub(super) fn find<'a>(mut maps: Vec<Arc<GuiMap>>, tables: impl Iterator<Item = &'a DataTable>) -> Secrets {
        if secret_objects(&maps).next().is_none() {
            maps.clear();
        }
        let mut secrets =
            Secrets { maps, variables: HashSet::new(), values: SecretValues::default(), are_in_workbooks: false };
        for table in tables {
            let rows: Vec<bool> = table.rows.iter().map(|row| secrets.row(table, row) == Some(true)).collect();
            for column in table.columns.iter().filter(|_| rows.contains(&true)) {
                for &row in column.filled.iter().filter(|&&row| rows[row as usize]) {
                    secrets.add_cell(table.text(table.rows[row as usize].at, column.at).unwrap_or_default());
                }
            }
        }
        secrets
    }

    fn add_cell(&mut self, text: &str) {
        self.are_in_workbooks = true;
        self.variables.extend(Variables::used_in(text).map(name_key));
        match Form::of(text).map(Form::untimed) {
            Ok(Form::Store(name)) => _ = self.variables.insert(name_key(name)),
            Ok(Form::Plain(text)) if text.contains("${") => {}
            Ok(Form::Plain(text) | Form::Text(text)) => self.values.add(text),
            _ => {}
        }
    }

    /// Adds the variables of `--var`. One that comes from the environment is secret. So is one that no cell uses, if
    /// it is named like a secret object or a password: it is then meant for another workbook.
    pub(super) fn with_given<'a>(
        mut self,
        given: &Variables,
        from_environment: &[String],
        tables: impl Iterator<Item = &'a DataTable> + Clone,
    ) -> Secrets {
        self.variables.extend(from_environment.iter().map(|name| name_key(name)));
        for (name, _) in given.iter() {
            let names_object = secret_objects(&self.maps).flat_map(Object::names).any(|own| name_key(own) == name);
            if (names_object || names_a_password(name)) && !tables.clone().any(|table| uses(table, name)) {
                self.variables.insert(name.into());
            }
        }
        self.values = self.values_with(self.values.clone(), given);
        self
    }

    /// The values that are known before the run.
    pub fn values(&self) -> SecretValues {
        self.values.clone()
    }

    /// Adds the values that the secret variables have among these.
    pub fn values_with(&self, mut values: SecretValues, variables: &Variables) -> SecretValues {
        self.variables.iter().filter_map(|name| variables.find(name)).for_each(|value| values.add(value));
        values
    }

    /// Whether a workbook fills in a secret object, so that the file itself may hold a password.
    pub fn are_in_workbooks(&self) -> bool {
        self.are_in_workbooks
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

    /// Whether what a step enters, expects and sees is secret.
    pub fn cover(&self, step: &Step, text: &str) -> bool {
        let stored = || matches!(Form::of(text).map(Form::untimed), Ok(Form::Store(name)) if self.variables.contains(&name_key(name)));
        step.object.secret || self.taint(text) || step.object.texts().any(|text| self.taint(text)) || stored()
    }

    /// A variable's value, as it may be shown.
    pub fn shown<'a>(&self, name: &str, value: &'a str) -> &'a str {
        let is_secret = self.variables.contains(&name_key(name)) || self.values.mask_typed(&mut value.into());
        if is_secret { SECRET } else { value }
    }

    /// The `device` and `vars` of a test's set, as they may be shown.
    pub fn conditions(&self, test: &Test) -> Option<String> {
        let shown = |(name, value): &(String, String)| match name.as_str() {
            "" => value.clone(),
            name => format!("{name}={}", self.shown(name, value)),
        };
        let conditions = &test.of_set.conditions;
        (!conditions.is_empty()).then(|| conditions.iter().map(shown).collect::<Vec<_>>().join(", "))
    }

    /// Replaces the message of a problem with a secret value, since it may quote the value or one of its characters.
    pub fn redact(problem: Problem) -> Problem {
        let help = "the cause is withheld, since it could show the value: try a made-up one with secret = false";
        Problem { place: problem.place, ..Problem::new("this secret value cannot be used").help(help) }
    }

    /// A table as the journal keeps it.
    pub(super) fn copy_of(&self, table: &DataTable) -> journal::TableCopy {
        // A row whose name is misspelt may be meant for a secret object.
        let hidden = table.rows.iter().filter(|row| self.row(table, row) != Some(false));
        let hidden: HashSet<u32> = hidden.map(|row| row.at).collect();
        let cells = table.sheet.rows().flat_map(|row| row.cells()).map(|cell| {
            let (row, column) = turned(&cell, table.sideways);
            let is_value = column > table.corner.1 && row > table.corner.0;
            let is_hidden = is_value && hidden.contains(&row);
            let mut text = if is_hidden { SECRET } else { cell.text().unwrap_or("#N/A") }.to_string();
            if is_value && !is_hidden {
                self.values.mask_typed(&mut text);
            }
            (cell.row(), cell.column(), text)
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

fn secret_objects(maps: &[Arc<GuiMap>]) -> impl Iterator<Item = &Object> {
    let objects = maps.iter().flat_map(|map| &map.screens).flat_map(|screen| &screen.objects);
    objects.map(Arc::as_ref).filter(|object| object.secret)
}

/// The name is as names are compared: in lower case.
fn names_a_password(name: &str) -> bool {
    let is_marked = |word: &str| PASSWORD_WORDS.iter().any(|mark| word.ends_with(mark));
    ["passw", "passcode", "passphrase"].iter().any(|part| name.contains(part))
        || name.split(|letter: char| !letter.is_alphabetic()).any(is_marked)
}

fn uses(table: &DataTable, name: &str) -> bool {
    let texts = table.sheet.rows().flat_map(|row| row.cells()).filter_map(|cell| cell.text().ok());
    texts.flat_map(Variables::used_in).any(|used| name_key(used) == name)
}
