//! Finds the blocks, rows and columns of a data table in a sheet. Nothing here knows the GUI map.
//!
//! A row table is a data table turned on its side. It is turned back here, so that everywhere else a test is a column.

use std::collections::HashMap;
use std::ops::Range;

use super::requirements;
use crate::base::{CellRef, Problem, bare_name, did_you_mean, is_typo, name_key};
use crate::sheet::{Cell, Sheet};

const SEQUENCE: [&str; 2] = ["testsequence", "testvorgang"];
pub const MODES: [&str; 4] = ["set", "chk", "atr", "gen"];

pub struct DataTable {
    pub(in crate::plan) sheet: Sheet,
    pub(in crate::plan) sideways: bool,
    /// Where the title `Name` stands, as (row, column) of the table.
    pub(in crate::plan) corner: (u32, u32),
    /// Those below the header that are not empty.
    pub(in crate::plan) rows: Vec<TableRow>,
    pub(in crate::plan) blocks: Vec<Block>,
    pub(in crate::plan) columns: Vec<Column>,
    pub(in crate::plan) sequence: Option<u32>,
    pub(in crate::plan) description: Option<u32>,
    pub(in crate::plan) tags: Option<u32>,
    pub(in crate::plan) requirements: Option<u32>,
    /// What is wrong with the layout. It counts only if the table is used.
    pub(in crate::plan) problems: Vec<Problem>,
    /// The sequence of a model's cell, which replaces the cell's own text. Other tables have none.
    pub(in crate::plan) part: Option<String>,
    blocks_by_key: HashMap<String, usize>,
    columns_by_key: HashMap<String, usize>,
}

pub struct TableRow {
    pub at: u32,
    pub name: String,
    pub marked: bool,
    pub block: Option<usize>,
}

pub struct Block {
    pub name: String,
    /// Indexes of [`DataTable::rows`]; the first is its header.
    pub rows: Range<u32>,
}

pub struct Column {
    pub at: u32,
    /// Empty if it has no title.
    pub name: String,
    /// Indexes of [`DataTable::rows`], in order.
    pub filled: Vec<u32>,
}

/// Whether a cell is one of these titles, which are given as [`name_key`] makes them.
pub fn is_title(cell: &Cell, titles: &[&str]) -> bool {
    // Whole sheets are searched for titles, so most cells must be rejected cheaply.
    let may_be = |text: &str| {
        let first = text.bytes().find(u8::is_ascii_alphanumeric).unwrap_or_default().to_ascii_lowercase();
        titles.iter().any(|title| title.len() <= text.len() && title.as_bytes()[0] == first)
    };
    cell.label().is_some_and(|text| may_be(text) && titles.contains(&name_key(text).as_str()))
}

/// Whether a text looks empty in its cell.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
}

pub fn is_filled(cell: &Cell) -> bool {
    !cell.label().is_some_and(is_blank)
}

pub fn block_key(name: &str) -> String {
    match name.split_once(':') {
        Some((screen, label)) => format!("{}:{}", name_key(screen), name_key(label)),
        None => name_key(name),
    }
}

/// The cells `IDX` and `Name`: in one row, or else in one column.
fn find_header(sheet: &Sheet) -> Option<(Cell<'_>, Cell<'_>)> {
    let mut by_column: HashMap<u16, (Option<Cell>, Option<Cell>)> = HashMap::new();
    for row in sheet.rows() {
        let [idx, name] = ["idx", "name"].map(|title| row.cells().find(|cell| is_title(cell, &[title])));
        if let Some(header) = idx.zip(name) {
            return Some(header);
        }
        if let Some(idx) = idx {
            by_column.entry(idx.column()).or_default().0.get_or_insert(idx);
        }
        // Only one beneath IDX: a title row may say "Name" too.
        if let Some((name, (Some(_), found))) = name.and_then(|name| Some((name, by_column.get_mut(&name.column())?))) {
            found.get_or_insert(name);
        }
    }
    by_column.into_values().filter_map(|(idx, name)| idx.zip(name)).min_by_key(|(idx, _)| idx.column())
}

/// The problem of a sheet that has no header, if it was meant to be a table.
pub fn lost_header(sheet: &Sheet) -> Option<Problem> {
    let cells = || sheet.rows().flat_map(|row| row.cells());
    let Some(cell) = cells().find(|cell| is_title(cell, &SEQUENCE)) else {
        let is_marked =
            |idx: &Cell| sheet.cell(idx.row() + 1, idx.column()).is_some_and(|mark| is_title(&mark, &["x"]));
        let idx = cells().find(|cell| is_title(cell, &["idx"]) && is_marked(cell))?;
        let problem = Problem::new("this sheet has marks under IDX, but no column Name").at(idx.place());
        return Some(problem.help("put it back; or, if the sheet holds no tests, give this column another title"));
    };
    let problem = Problem::new("this sheet has a test sequence, but no header");
    Some(problem.at(cell.place()).help("a row above it must hold the titles IDX and Name, then the tests' names"))
}

impl DataTable {
    /// Nothing if the sheet has no header.
    pub(in crate::plan) fn read(sheet: &Sheet) -> Option<DataTable> {
        let (idx, name) = find_header(sheet)?;
        let sideways = idx.row() != name.row();
        let mut problems = Vec::new();
        let body =
            sheet.with_merges_spread(name.row() + 1, name.column() + 1).map_err(|problem| problems.push(problem));
        let body = body.unwrap_or_else(|()| sheet.clone());
        let mut table = DataTable { problems, ..DataTable::empty(body, sideways, turned(&name, sideways)) };
        let idx = turned(&idx, sideways).1;
        table.read_rows(idx);
        table.read_columns(idx);
        table.validate_margin(idx);
        table.validate_special_names();
        Some(table)
    }

    /// A table of one column, which has nothing but the sequence in this cell.
    pub(in crate::plan) fn of_part(sheet: &Sheet, cell: &CellRef, text: &str) -> DataTable {
        let columns = vec![Column { at: cell.column.into(), name: cell.to_string(), filled: Vec::new() }];
        let empty = DataTable::empty(sheet.clone(), false, (cell.row, 0));
        DataTable { columns, sequence: Some(cell.row), part: Some(text.into()), ..empty }
    }

    fn empty(sheet: Sheet, sideways: bool, corner: (u32, u32)) -> DataTable {
        DataTable {
            sheet,
            sideways,
            corner,
            rows: Vec::new(),
            blocks: Vec::new(),
            columns: Vec::new(),
            sequence: None,
            description: None,
            tags: None,
            requirements: None,
            problems: Vec::new(),
            part: None,
            blocks_by_key: HashMap::new(),
            columns_by_key: HashMap::new(),
        }
    }

    fn read_rows(&mut self, idx: u32) {
        let mut filled: Vec<u32> = match self.sideways {
            true => self.sheet.rows().flat_map(|row| row.cells()).map(|cell| cell.column().into()).collect(),
            false => self.sheet.rows().map(|row| row.index()).collect(),
        };
        filled.sort_unstable();
        filled.dedup();
        let (mut block, corner) = (None, self.corner);
        for at in filled.into_iter().filter(|&at| at > corner.0) {
            let name = self.name_at(at, corner.1);
            let marked = self.cell(at, idx).is_some_and(|cell| !cell.text().is_ok_and(is_blank));
            if marked {
                block = self.mark(at, &name);
            }
            self.rows.push(TableRow { at, name, marked, block });
            if let Some(block) = block {
                self.blocks[block].rows.end = self.rows.len() as u32;
            }
        }
        if self.sequence.is_none() {
            let near = |row: &&TableRow| did_you_mean(&row.name, SEQUENCE).is_some();
            let at = self.rows.iter().find(near).map_or(corner.0, |row| row.at);
            let problem = Problem::new("this table has no test sequence").at(self.place(at, corner.1));
            self.problems.push(problem.help("one row needs a mark in IDX and the name Testsequence"));
        }
    }

    /// Records a row that has a mark in IDX. Returns its block, if it begins one.
    fn mark(&mut self, at: u32, name: &str) -> Option<usize> {
        let (key, place) = (block_key(name), self.place(at, self.corner.1));
        let twice = || Problem::new(format!("\"{name}\" is in this table twice")).at(place.clone());
        let special = match key.as_str() {
            "description" | "beschreibung" => &mut self.description,
            "tags" => &mut self.tags,
            key if SEQUENCE.contains(&key) => &mut self.sequence,
            key if requirements::TITLES.contains(&key) && !self.is_in_a_sequence(key) => &mut self.requirements,
            "" => {
                let problem = Problem::new("this row has a mark in IDX, but no name").at(place);
                self.problems.push(problem.help("a mark begins a block: name its screen, or remove the mark"));
                return None;
            }
            _ => {
                if *self.blocks_by_key.entry(key).or_insert(self.blocks.len()) != self.blocks.len() {
                    self.problems
                        .push(twice().help("tell the blocks of one screen apart by a label, as in Login:again"));
                }
                let header = self.rows.len() as u32;
                self.blocks.push(Block { name: name.into(), rows: header..header });
                return Some(self.blocks.len() - 1);
            }
        };
        if special.replace(at).is_some() {
            self.problems.push(twice().help("a sheet holds one table, with one such row"));
        }
        None
    }

    /// Whether a test runs a block of this name. A device may well have a screen called Requirements.
    fn is_in_a_sequence(&self, key: &str) -> bool {
        let cells = || self.sheet.rows().flat_map(|row| row.cells());
        let Some(title) = cells().find(|cell| is_title(cell, &SEQUENCE)) else { return false };
        let sequences = cells().filter(|cell| turned(cell, self.sideways).0 == turned(&title, self.sideways).0);
        let mut lines = sequences.filter_map(|cell| cell.text().ok()).flat_map(str::lines);
        lines.any(|line| line.split('~').next().is_some_and(|head| block_key(head) == key))
    }

    fn read_columns(&mut self, idx: u32) {
        let (header, names) = self.corner;
        let mut filled: Vec<Option<Vec<u32>>> = Vec::new();
        let mut index = 0;
        for cell in self.sheet.rows().flat_map(|row| row.cells()) {
            let (row, column) = turned(&cell, self.sideways);
            if row < header || column <= idx.min(names) || column == idx.max(names) || !is_filled(&cell) {
                continue;
            }
            filled.resize(filled.len().max(column as usize + 1), None);
            let rows = filled[column as usize].get_or_insert_default();
            if row > header {
                if self.rows[index].at != row {
                    index = self.rows.partition_point(|known| known.at < row);
                }
                rows.push(index as u32);
            }
        }
        for (at, filled) in (0..).zip(filled).filter_map(|(at, filled)| Some((at, filled?))) {
            let column = Column { at, name: self.name_at(header, at), filled };
            let key = name_key(&column.name);
            if key.is_empty() {
                self.validate_untitled(&column);
            } else if let Some(first) = self.columns_by_key.insert(key, self.columns.len()) {
                let first = self.title(first).address();
                let problem = Problem::new(format!("the name \"{}\" is taken by the test in {first}", column.name));
                self.problems.push(problem.at(self.place(header, at)).help("give each test a name of its own"));
            }
            self.columns.push(column);
        }
    }

    /// Columns before the titles are for notes, so a test that was moved there would never run.
    fn validate_margin(&mut self, idx: u32) {
        let Some(row) = self.sequence else { return };
        let names_a_block = |&column: &u32| {
            let text = self.cell(row, column).and_then(|cell| cell.label()).unwrap_or_default();
            text.lines().any(|line| self.block(line).is_some())
        };
        if let Some(column) = (0..idx.min(self.corner.1)).find(names_a_block) {
            let problem = Problem::new("this test is in front of IDX and Name, so it would never run");
            self.problems.push(problem.at(self.place(row, column)).help("move it after those columns"));
        }
    }

    /// A misspelt `teardown` would run once, as a test. A misspelt `Tags` would be a block that nothing runs, and
    /// `--skip-tag` would then skip nothing.
    fn validate_special_names(&mut self) {
        const OTHER_WORDS_FOR_TAGS: [&str; 6] = ["label", "labels", "category", "categories", "keywords", "markers"];
        let mut problems = Vec::new();
        for (index, column) in self.columns.iter().enumerate().filter(|(_, column)| column.is_test()) {
            if let Some(meant) = ["setup", "teardown"].into_iter().find(|special| is_typo(&column.name, special)) {
                let help = format!("write {meant} to run it with each test; if it is a test, give it another name");
                let problem = Problem::new(format!("\"{}\" looks like a misspelling of \"{meant}\"", column.name));
                problems.push(problem.at(self.title(index)).help(help));
            }
        }
        for (index, block) in self.blocks.iter().enumerate() {
            let is_tags =
                is_typo(&block.name, "tags") || OTHER_WORDS_FOR_TAGS.contains(&bare_name(&block.name).as_str());
            let row = self.header_row(index);
            let holds_tag = |column: &Column| {
                self.cell(row, column.at).is_some_and(|cell| is_filled(&cell) && !is_title(&cell, &MODES))
            };
            if is_tags && self.columns.iter().filter(|column| column.is_test()).any(holds_tag) {
                let problem =
                    Problem::new(format!("the row \"{}\" seems to hold tags, but is read as a block", block.name));
                problems.push(problem.at(self.place(row, self.corner.1)).help("name it Tags"));
            }
        }
        self.problems.extend(problems);
    }

    fn validate_untitled(&mut self, column: &Column) {
        let mut rows = column.filled.iter().map(|&row| &self.rows[row as usize]);
        let counts = |row: &&TableRow| (row.block.is_some() && !row.marked) || Some(row.at) == self.sequence;
        if let Some(row) = rows.find(|row| counts(row) && !self.text(row.at, column.at).is_ok_and(is_blank)) {
            let title = self.place(self.corner.0, column.at).address();
            let problem = Problem::new("this cell belongs to no test, so it would be ignored");
            let help = format!("write a test's name in {title}; for notes, a name that begins with _");
            self.problems.push(problem.at(self.place(row.at, column.at)).help(help));
        }
    }

    fn name_at(&mut self, row: u32, column: u32) -> String {
        let name = self.text(row, column).map(|name| if is_blank(name) { "" } else { name.trim() }.to_string());
        name.map_err(|problem| self.problems.push(problem)).unwrap_or_default()
    }

    /// Whether the sheet is meant for tests, and is not just some list with the titles IDX and Name.
    pub(in crate::plan) fn holds_tests(&self) -> bool {
        let mode = |cell: Cell| is_title(&cell, &MODES) || is_title(&cell, &SEQUENCE);
        self.sequence.is_some()
            || self.rows.iter().any(|row| row.marked && did_you_mean(&row.name, SEQUENCE).is_some())
            || self.sheet.rows().flat_map(|row| row.cells()).any(mode)
    }

    fn on_sheet(&self, row: u32, column: u32) -> (u32, u16) {
        if self.sideways { (column, row as u16) } else { (row, column as u16) }
    }

    pub(in crate::plan) fn place(&self, row: u32, column: u32) -> CellRef {
        let (row, column) = self.on_sheet(row, column);
        self.sheet.place(row, column)
    }

    pub(in crate::plan) fn cell(&self, row: u32, column: u32) -> Option<Cell<'_>> {
        let (row, column) = self.on_sheet(row, column);
        self.sheet.cell(row, column)
    }

    pub(in crate::plan) fn text(&self, row: u32, column: u32) -> Result<&str, Problem> {
        self.cell(row, column).map_or(Ok(""), |cell| cell.text())
    }

    /// What a column has in the row `Description`, `Tags`, `Requirements` or `Testsequence`.
    pub(in crate::plan) fn text_in(&self, row: Option<u32>, column: usize) -> Result<&str, Problem> {
        row.map_or(Ok(""), |row| self.text(row, self.columns[column].at))
    }

    pub(in crate::plan) fn tags_of(&self, column: usize) -> Result<impl Iterator<Item = &str>, Problem> {
        let tags = self.text_in(self.tags, column)?.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';'));
        Ok(tags.filter(|tag| !is_blank(tag)))
    }

    pub(in crate::plan) fn requirements_of(&self, column: usize) -> Result<impl Iterator<Item = &str>, Problem> {
        self.text_in(self.requirements, column).map(requirements::listed_in)
    }

    /// Where a column's name stands.
    pub(in crate::plan) fn title(&self, column: usize) -> CellRef {
        self.place(self.corner.0, self.columns[column].at)
    }

    pub(in crate::plan) fn sequence_cell(&self, column: usize) -> CellRef {
        self.place(self.sequence.unwrap_or(self.corner.0), self.columns[column].at)
    }

    pub(in crate::plan) fn header_row(&self, block: usize) -> u32 {
        self.rows[self.blocks[block].rows.start as usize].at
    }

    pub(in crate::plan) fn column(&self, name: &str) -> Option<usize> {
        self.columns_by_key.get(&name_key(name)).copied()
    }

    pub(in crate::plan) fn block(&self, name: &str) -> Option<usize> {
        self.blocks_by_key.get(&block_key(name)).copied()
    }

    /// A column that has a name, but nothing below it except modes, is waiting to be filled in.
    pub(in crate::plan) fn tests(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(|&column| self.columns[column].is_test() && self.is_begun(column))
    }

    pub(in crate::plan) fn is_begun(&self, column: usize) -> bool {
        let mut rows = self.columns[column].filled.iter().map(|&row| &self.rows[row as usize]);
        rows.any(|row| !(row.marked && row.block.is_some()))
    }
}

/// A cell's row and column as the table counts them.
pub fn turned(cell: &Cell, sideways: bool) -> (u32, u32) {
    if sideways { (cell.column().into(), cell.row()) } else { (cell.row(), cell.column().into()) }
}

impl Block {
    pub fn screen(&self) -> &str {
        self.name.split_once(':').map_or(&self.name, |(screen, _)| screen)
    }
}

impl Column {
    pub fn is_test(&self) -> bool {
        let key = name_key(&self.name);
        !(key.starts_with('_') || matches!(key.as_str(), "" | "setup" | "teardown"))
    }

    /// If its name is what other test tools call a setup or a teardown, this gives tapsheet's word.
    pub fn other_word_for_fixture(&self) -> Option<&'static str> {
        match bare_name(&self.name).as_str() {
            "beforeeach" | "testsetup" | "precondition" | "vorbereitung" => Some("setup"),
            "aftereach" | "testteardown" | "cleanup" | "nachbereitung" => Some("teardown"),
            _ => None,
        }
    }

    /// Its filled rows below a block's header.
    pub fn filled_in(&self, block: &Block) -> &[u32] {
        let from = |row: u32| self.filled.partition_point(|&filled| filled < row);
        &self.filled[from(block.rows.start + 1)..from(block.rows.end)]
    }
}
