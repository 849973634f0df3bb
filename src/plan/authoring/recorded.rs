//! Works out which cells to write so that a recorded test joins a data table. No row is moved and no cell is
//! overwritten, so the table's other tests stay as they are.

use std::collections::HashMap;

use serde::Deserialize;

use crate::base::{CellRef, Mode, Problem, Problems, name_key};
use crate::gui_map::GuiMap;
use crate::plan::parse::data_table::{DataTable, block_key, is_blank, is_title};
use crate::sheet::{Edit, Sheet, Workbook};

/// The GUI map of each device, by the device's name.
pub type DeviceMaps = HashMap<String, GuiMap>;

#[derive(Clone, Debug, Deserialize)]
pub struct RecordedStep {
    #[serde(default)]
    pub device: String,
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
    /// The device on which tests start.
    #[serde(skip)]
    pub first_device: String,
}

/// The cells that add a test to a table.
#[derive(Default)]
pub struct NewColumn {
    pub edits: Vec<Edit>,
    /// Cells among those, each with the cell whose format it takes.
    pub formats: Vec<(CellRef, CellRef)>,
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
        if let Some(step) = self.steps.iter().find(|step| is_blank(&step.value)) {
            let problem =
                Problem::new(format!("the step for \"{}\" has no value, so a run would skip it", step.object));
            return Err(problem.help("give it one, or remove it; <<clear>> is the empty text"));
        }
        let name = name_key(&self.name);
        if matches!(name.as_str(), "setup" | "teardown") {
            let problem =
                Problem::new(format!("a column named {name} is no test: it runs with every test of its sheet"));
            return Err(problem.help("give the test another name"));
        }
        if name.is_empty() || name.starts_with('_') || name.contains([',', ';', '~']) {
            let problem = Problem::new(format!("\"{}\" cannot be the name of a test", self.name));
            return Err(problem.help("give a name with no , ; or ~ that does not begin with _"));
        }
        Ok(())
    }

    /// Steps that follow one another on one screen of one device, in one mode.
    pub fn blocks(&self) -> impl Iterator<Item = &[RecordedStep]> {
        self.steps.chunk_by(|a, b| a.device == b.device && a.screen == b.screen && a.mode == b.mode)
    }

    /// `blocks` holds a name for each of [`Recorded::blocks`].
    pub fn sequence(&self, blocks: &[String]) -> String {
        let (mut lines, mut device) = (Vec::new(), &self.first_device);
        for (steps, name) in self.blocks().zip(blocks) {
            if std::mem::replace(&mut device, &steps[0].device) != device {
                lines.push(format!("DEVICE~{device}"));
            }
            lines.push(name.clone());
        }
        lines.join("\n")
    }

    /// It uses a block of the table where that has the rows in the right order, and else adds one below.
    pub fn as_column(&self, book: &Workbook, sheet: &Sheet, maps: &DeviceMaps) -> Result<NewColumn, Problems> {
        let table = DataTable::read(sheet).filter(|table| !table.sideways);
        let (table, sequence) = table.and_then(|table| table.sequence.map(|row| (table, row))).ok_or_else(|| {
            Problem::new(format!("the sheet \"{}\" has no table in which a test is a column", sheet.name()))
                .help("choose another sheet, or a new workbook")
        })?;
        if let Some(column) = table.column(&self.name) {
            let problem = Problem::new(format!("there is a test \"{}\" already", self.name)).at(table.title(column));
            return Err(problem.help("give the new test another name").into());
        }
        let mut writer = ColumnWriter::new(book, sheet, &table)?;
        writer.put(table.corner.0, self.name.trim());
        if !self.description.is_empty() {
            let row = table.description.unwrap_or_else(|| writer.add_marked_row("Description", Some(sequence)));
            writer.put(row, &self.description);
        }
        let mut taken: Vec<String> = table.blocks.iter().map(|block| block.name.clone()).collect();
        let mut used: Vec<String> = Vec::new();
        let last_header = table.blocks.len().checked_sub(1).map(|last| table.header_row(last));
        for steps in self.blocks() {
            let mut free = (0..table.blocks.len()).filter(|&block| !used.contains(&table.blocks[block].name));
            let fitting =
                free.find_map(|block| Some((block, rows_for(&table, block, steps, &maps[&steps[0].device])?)));
            let (name, header, rows) = match fitting {
                Some((block, rows)) => (table.blocks[block].name.clone(), table.header_row(block), rows),
                None => {
                    let name = steps[0].block_name(&taken);
                    taken.push(name.clone());
                    let header = writer.add_marked_row(&name, last_header);
                    (name, header, steps.iter().map(|step| writer.add_row(&step.object)).collect())
                }
            };
            writer.put(header, &steps[0].mode.to_string());
            rows.into_iter().zip(steps).for_each(|(row, step)| writer.put(row, &step.value));
            used.push(name);
        }
        writer.put(sequence, &self.sequence(&used));
        Ok(writer.written)
    }
}

/// Gathers the cells of a new column, and of the rows that are added below the table for it.
struct ColumnWriter<'a> {
    table: &'a DataTable,
    idx: u32,
    /// The table's last column, and the new one.
    last: u32,
    column: u32,
    /// The first free row.
    end: u32,
    written: NewColumn,
}

impl<'a> ColumnWriter<'a> {
    fn new(book: &Workbook, sheet: &Sheet, table: &'a DataTable) -> Result<ColumnWriter<'a>, Problem> {
        let (header, names) = table.corner;
        let idx = sheet.row(header).cells().find(|cell| is_title(cell, &["idx"])).map_or(0, |it| it.column().into());
        let last = table.columns.last().map_or(idx.max(names), |last| last.at);
        let column = book.first_visible_column(sheet, last + 1)?;
        let end = table.rows.last().map_or(header, |row| row.at) + 1;
        Ok(ColumnWriter { table, idx, last, column, end, written: NewColumn::default() })
    }

    /// `like` is the row and column of the cell whose format it takes.
    fn write(&mut self, row: u32, column: u32, text: &str, like: Option<(u32, u32)>) {
        let cell = self.table.place(row, column);
        self.written.formats.extend(like.map(|(row, column)| (cell.clone(), self.table.place(row, column))));
        self.written.edits.push(Edit { cell, text: text.into() });
    }

    /// A title or a marked row goes on in its format. A value keeps the format of its row or column.
    fn put(&mut self, row: u32, text: &str) {
        let is_marked = row == self.table.corner.0 || self.table.rows.iter().any(|it| it.at == row && it.marked);
        self.write(row, self.column, text, is_marked.then_some((row, self.last)));
    }

    fn add_row(&mut self, name: &str) -> u32 {
        self.write(self.end, self.table.corner.1, name, None);
        self.end += 1;
        self.end - 1
    }

    /// Across the whole table, it takes the format of the row `like`.
    fn add_marked_row(&mut self, name: &str, like: Option<u32>) -> u32 {
        let names = self.table.corner.1;
        for column in self.idx.min(names)..=self.column {
            let text = if column == names {
                name
            } else if column == self.idx {
                "x"
            } else {
                ""
            };
            self.write(self.end, column, text, like.map(|row| (row, column.min(self.last))));
        }
        self.end += 1;
        self.end - 1
    }
}

/// The rows of a block that would run these steps in their order, if it has them all.
fn rows_for(table: &DataTable, block: usize, steps: &[RecordedStep], map: &GuiMap) -> Option<Vec<u32>> {
    let block = &table.blocks[block];
    let screen = map.screen(block.screen()).ok().filter(|screen| screen.name == steps[0].screen)?;
    // GEN would also capture a row that has no step.
    if steps[0].mode == Mode::Gen && block.rows.len() > steps.len() + 1 {
        return None;
    }
    let mut rows = block.rows.clone().skip(1).map(|row| &table.rows[row as usize]);
    let is_for = |name: &str, step: &RecordedStep| screen.object(name).is_ok_and(|object| object.name == step.object);
    steps.iter().map(|step| rows.find(|row| is_for(&row.name, step)).map(|row| row.at)).collect()
}
