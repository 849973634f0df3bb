//! Works out which cells to write so that a recorded test joins a data table. No row is moved and no cell is
//! overwritten, so the table's other tests stay as they are.

use serde::Deserialize;

use crate::base::{Mode, Problem, Problems, name_key};
use crate::gui_map::GuiMap;
use crate::plan::parse::data_table::{DataTable, block_key};
use crate::sheet::{Edit, Sheet};

#[derive(Clone, Debug, Deserialize)]
pub struct RecordedStep {
    pub screen: String,
    pub object: String,
    pub mode: Mode,
    pub value: String,
}

#[derive(Debug, Deserialize)]
pub struct Recorded {
    pub name: String,
    pub description: String,
    pub steps: Vec<RecordedStep>,
    /// Its device, unless that is the one on which tests start.
    #[serde(skip)]
    pub device: Option<String>,
}

impl RecordedStep {
    /// The first name that is free for a block which begins with this step.
    pub fn block_name(&self, taken: &[String]) -> String {
        let label = if self.mode == Mode::Set { "enter" } else { "check" };
        let numbered = (2..).map(|number| format!("{}:{label} {number}", self.screen));
        let is_free = |name: &String| taken.iter().all(|other| block_key(other) != block_key(name));
        std::iter::once(format!("{}:{label}", self.screen)).chain(numbered).find(is_free).unwrap_or_default()
    }
}

impl Recorded {
    /// The names of a sheet's columns, if it has a table in which a test is a column.
    pub fn names_in(sheet: &Sheet) -> Option<Vec<String>> {
        let table = DataTable::read(sheet).filter(|table| !table.sideways && table.sequence.is_some())?;
        Some(table.columns.into_iter().map(|column| column.name).collect())
    }

    pub fn validate(&self) -> Result<(), Problem> {
        if self.steps.is_empty() {
            return Err(Problem::new("nothing is recorded yet"));
        }
        if let Some(step) = self.steps.iter().find(|step| crate::plan::parse::data_table::is_blank(&step.value)) {
            let problem =
                Problem::new(format!("the step for \"{}\" has no value, so a run would skip it", step.object));
            return Err(problem.help("give it one, or remove it; <<clear>> is the empty text"));
        }
        let name = name_key(&self.name);
        if name.is_empty() || name.starts_with('_') || name.contains([',', ';', '~']) {
            let problem = Problem::new(format!("\"{}\" cannot be the name of a test", self.name));
            return Err(problem.help("give a name with no , ; or ~ that does not begin with _"));
        }
        Ok(())
    }

    /// Steps that follow one another on one screen, in one mode.
    pub fn blocks(&self) -> impl Iterator<Item = &[RecordedStep]> {
        self.steps.chunk_by(|a, b| a.screen == b.screen && a.mode == b.mode)
    }

    pub fn sequence(&self, blocks: &[String]) -> String {
        let device = self.device.iter().map(|device| format!("DEVICE~{device}"));
        device.chain(blocks.iter().cloned()).collect::<Vec<_>>().join("\n")
    }

    /// A new column. It uses a block of the table where that has the rows in the right order, and else adds one below.
    pub fn edits(&self, sheet: &Sheet, map: &GuiMap) -> Result<Vec<Edit>, Problems> {
        let table = DataTable::read(sheet).filter(|table| !table.sideways);
        let (table, sequence) = table.and_then(|table| table.sequence.map(|row| (table, row))).ok_or_else(|| {
            Problem::new(format!("the sheet \"{}\" has no table in which a test is a column", sheet.name()))
                .help("choose another sheet, or a new workbook")
        })?;
        if let Some(column) = table.column(&self.name) {
            let problem = Problem::new(format!("there is a test \"{}\" already", self.name)).at(table.title(column));
            return Err(problem.help("give the new test another name").into());
        }
        let (header, names) = table.corner;
        let is_idx = |cell: &crate::sheet::Cell| crate::plan::parse::data_table::is_title(cell, &["idx"]);
        let idx = sheet.row(header).cells().find(is_idx).map_or(0, |cell| cell.column().into());
        let column = table.columns.last().map_or(idx.max(names), |last| last.at) + 1;
        let mut end = table.rows.last().map_or(header, |row| row.at) + 1;
        let mut cells = vec![(header, column, self.name.trim().to_owned())];
        let mut add_row = |cells: &mut Vec<_>, name: &str, marked: bool| {
            cells.extend(marked.then(|| (end, idx, "x".to_owned())));
            cells.push((end, names, name.to_owned()));
            end += 1;
            end - 1
        };
        if !self.description.is_empty() {
            let row = table.description.unwrap_or_else(|| add_row(&mut cells, "Description", true));
            cells.push((row, column, self.description.clone()));
        }
        let mut taken: Vec<String> = table.blocks.iter().map(|block| block.name.clone()).collect();
        let mut used: Vec<String> = Vec::new();
        for steps in self.blocks() {
            let free = (0..table.blocks.len()).filter(|&block| !used.contains(&table.blocks[block].name));
            let fitting = free.filter_map(|block| Some((block, rows_for(&table, block, steps, map)?))).next();
            let (name, header, rows) = match fitting {
                Some((block, rows)) => (table.blocks[block].name.clone(), table.header_row(block), rows),
                None => {
                    let name = steps[0].block_name(&taken);
                    taken.push(name.clone());
                    let header = add_row(&mut cells, &name, true);
                    (name, header, steps.iter().map(|step| add_row(&mut cells, &step.object, false)).collect())
                }
            };
            cells.push((header, column, steps[0].mode.to_string()));
            cells.extend(rows.into_iter().zip(steps).map(|(row, step)| (row, column, step.value.clone())));
            used.push(name);
        }
        cells.push((sequence, column, self.sequence(&used)));
        Ok(cells.into_iter().map(|(row, column, text)| Edit { cell: table.place(row, column), text }).collect())
    }
}

/// The rows of a block that would run these steps in their order, if it has them all.
fn rows_for(table: &DataTable, block: usize, steps: &[RecordedStep], map: &GuiMap) -> Option<Vec<u32>> {
    let block = &table.blocks[block];
    let screen = map.screen(block.screen()).ok().filter(|screen| screen.name == steps[0].screen)?;
    let mut rows = block.rows.clone().skip(1).map(|row| &table.rows[row as usize]);
    let is_for = |name: &str, step: &RecordedStep| screen.object(name).is_ok_and(|object| object.name == step.object);
    steps.iter().map(|step| rows.find(|row| is_for(&row.name, step)).map(|row| row.at)).collect()
}
