//! Goes through what each column of a workbook uses of a GUI map. It needs no plan, so it also works on a workbook
//! that has mistakes.

use crate::base::{CellRef, Mode, name_key};
use crate::plan::parse::data_table::{DataTable, is_blank};
use crate::plan::parse::entry::{BlockMode, SequenceLine};
use crate::sheet::Workbook;

/// A block that a column runs, or one cell of such a block.
pub struct MapUse<'a> {
    pub screen: &'a str,
    pub mode: Mode,
    /// The name of the cell's object, and the cell's text.
    pub cell: Option<(&'a str, &'a str)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnRole {
    Test,
    /// The setup or the teardown of the sheet's tests.
    Fixture,
    /// It runs only where another column links it.
    Helper,
}

pub struct TableColumn {
    pub name: String,
    pub title: CellRef,
    pub sequence: CellRef,
    pub role: ColumnRole,
    /// The first thing that was found among its uses.
    pub finding: Option<String>,
}

/// Every column of the workbook's tables that is not empty, each with the first thing that `find` says about it.
pub fn columns_of(book: &Workbook, find: impl Fn(MapUse) -> Option<String>) -> Vec<TableColumn> {
    let mut columns = Vec::new();
    for table in book.sheets().iter().filter_map(DataTable::read) {
        columns.extend(table.columns.iter().enumerate().filter(|(index, _)| table.is_begun(*index)).map(
            |(index, own)| {
                let role = match name_key(&own.name).as_str() {
                    _ if own.is_test() => ColumnRole::Test,
                    "setup" | "teardown" => ColumnRole::Fixture,
                    _ => ColumnRole::Helper,
                };
                let finding = uses(&table, index).find_map(&find);
                TableColumn {
                    name: own.name.clone(),
                    title: table.title(index),
                    sequence: table.sequence_cell(index),
                    role,
                    finding,
                }
            },
        ));
    }
    columns
}

fn uses(table: &DataTable, column: usize) -> impl Iterator<Item = MapUse<'_>> {
    let lines = table.text_in(table.sequence, column).unwrap_or_default().lines().map(str::trim);
    let blocks = lines.filter_map(|line| SequenceLine::read(line, table).ok()?.block());
    blocks.flat_map(move |(index, how)| {
        let (block, at) = (&table.blocks[index], table.columns[column].at);
        let text_in = move |row: u32| table.text(row, at).unwrap_or_default();
        let mode = match name_key(text_in(table.header_row(index))).as_str() {
            _ if matches!(how, BlockMode::Verify | BlockMode::Condition) => Mode::Chk,
            "chk" => Mode::Chk,
            "atr" => Mode::Atr,
            "gen" => Mode::Gen,
            _ => Mode::Set,
        };
        let rows = block.rows.clone().skip(1).map(|row| &table.rows[row as usize]);
        // GEN also fills the empty cells.
        let cells = rows
            .map(move |row| (row.name.as_str(), text_in(row.at)))
            .filter(move |(_, text)| mode == Mode::Gen || !is_blank(text));
        std::iter::once(None).chain(cells.map(Some)).map(move |cell| MapUse { screen: block.screen(), mode, cell })
    })
}
