//! Finds a run's blocks again in a workbook that may have been edited since.
//!
//! That a cell still holds its old value proves little: after a row is inserted, another empty cell has its address.
//! So a cell is known by its test's name, its block's name and its row's name.

use std::collections::HashMap;

use super::run::{CapturedRun, Written, unwritten};
use crate::base::{CellRef, Problem, name_key, shown_path};
use crate::journal::{Capture, CapturedBlock, Event, TableCopy};
use crate::sheet::{Sheet, Workbook};

/// The blocks whose cells all hold their old values, with the places that those cells have now.
pub(super) fn still_due(
    run: &CapturedRun,
    book: &Workbook,
    blocks: Vec<CapturedBlock>,
    written: &mut Written,
) -> Vec<CapturedBlock> {
    let tables = run.events.iter().filter_map(|event| if let Event::Table(table) = event { Some(table) } else { None });
    let tables: HashMap<_, _> = tables.map(|table| (&table.sheet, table)).collect();
    let is_edited = !run.is_as_it_was_read(book);
    let mut name_indexes = HashMap::new();
    let (mut due, failures) = (Vec::new(), written.failed.len());
    for mut block in blocks {
        let then = block.header.sheet.clone();
        let found = book.sheet(&then.name).map_err(|problem| problem.at(book.path())).and_then(|sheet| {
            let name_indexes =
                name_indexes.entry(then.clone()).or_insert_with(|| NameIndex::of(tables.get(&then)?, sheet));
            let header = block.header.clone();
            for capture in &mut block.cells {
                let unmoved = sheet.place(capture.cell.row, capture.cell.column);
                let moved = || name_indexes.as_ref()?.find(&header, &capture.cell);
                capture.cell = if is_edited { moved().ok_or_else(|| lost(unmoved))? } else { unmoved };
                let now = sheet.text(capture.cell.row, capture.cell.column)?;
                if now == capture.new {
                    capture.old.clone_from(&capture.new);
                } else if now != capture.old {
                    let problem = Problem::new(format!("the cell held \"{}\", and now holds \"{now}\"", capture.old));
                    return Err(problem.at(capture.cell.clone()).help("generate this test again, or undo the edit"));
                }
            }
            Ok(())
        });
        block.cells.retain(Capture::is_change);
        match found {
            Ok(()) => due.extend((!block.cells.is_empty()).then_some(block)),
            Err(why) => written.failed.push(unwritten(&block, why)),
        }
    }
    if due.is_empty() && written.failed.len() == failures {
        written.lines.push(format!("{} holds the accepted values already.", shown_path(book.path())));
    }
    due
}

fn lost(cell: CellRef) -> Problem {
    Problem::new("its test, or one of its rows, has been renamed, removed or moved within the block")
        .at(cell)
        .help("generate this test again, or undo the edit")
}

/// A table's names then and now. Places are (line, test): row and column, unless the table lies on its side.
struct NameIndex<'a> {
    sheet: &'a Sheet,
    sideways: bool,
    then: Names,
    now: Names,
    /// Where each name stands now: among the lines, and among the tests.
    places: [HashMap<String, Vec<u32>>; 2],
}

/// The names of the lines, and those of the tests.
type Names = [HashMap<u32, String>; 2];

fn turned(sideways: bool, row: u32, column: u32) -> (u32, u32) {
    if sideways { (column, row) } else { (row, column) }
}

impl<'a> NameIndex<'a> {
    fn of(table: &TableCopy, sheet: &'a Sheet) -> Option<NameIndex<'a>> {
        let sideways = table.sideways;
        let place = |row: u32, column: u16| turned(sideways, row, column.into());
        let cells = || sheet.rows().flat_map(|row| row.cells()).map(|cell| (place(cell.row(), cell.column()), cell));
        let titled = |title| cells().filter(move |(_, cell)| cell.label().is_some_and(|text| name_key(text) == title));
        let marks: Vec<_> = titled("idx").map(|((line, _), _)| line).collect();
        let (corner, _) = titled("name").find(|((line, _), _)| marks.contains(line))?;

        let in_line = cells().filter(|((line, test), _)| *line == corner.0 || *test == corner.1);
        let now = names(corner, in_line.map(|(at, cell)| (at, cell.text().unwrap_or_default())));
        let then = table.cells.iter().map(|(row, column, text)| (place(*row, *column), text.as_str()));
        let places = now.each_ref().map(|names| {
            let mut places: HashMap<String, Vec<u32>> = HashMap::new();
            names.iter().for_each(|(at, name)| places.entry(name.clone()).or_default().push(*at));
            places
        });
        Some(NameIndex { sheet, sideways, then: names(place(table.corner.0, table.corner.1), then), now, places })
    }

    fn find(&self, header: &CellRef, cell: &CellRef) -> Option<CellRef> {
        let (first, _) = turned(self.sideways, header.row, header.column.into());
        let (line, test) = turned(self.sideways, cell.row, cell.column.into());
        let places = |axis: usize, at: u32| self.places[axis].get(self.then[axis].get(&at)?);
        let offset = line.checked_sub(first)?;
        let reads_alike = |start: &&u32| {
            (0..=offset).all(|step| self.then[0].get(&(first + step)) == self.now[0].get(&(**start + step)))
        };
        // An object may have the name of a block, so a name that has not moved is taken first.
        let starts: Vec<u32> = places(0, first)?.iter().filter(reads_alike).copied().collect();
        let start = if starts.len() == 1 { starts[0] } else { starts.contains(&first).then_some(first)? };
        let &[test] = places(1, test)?.as_slice() else { return None };
        let (row, column) = turned(self.sideways, start + offset, test);
        Some(self.sheet.place(row, column.try_into().ok()?))
    }
}

fn names<'a>(corner: (u32, u32), cells: impl Iterator<Item = ((u32, u32), &'a str)>) -> Names {
    let mut names = Names::default();
    for ((line, test), text) in cells {
        if test == corner.1 && line > corner.0 {
            names[0].insert(line, name_key(text));
        } else if line == corner.0 && test > corner.1 {
            names[1].insert(test, name_key(text));
        }
    }
    names
}
