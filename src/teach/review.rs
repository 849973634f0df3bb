//! Lists the values that GEN has captured in a run, and writes those that the tester accepts.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::history::History;
use super::refusal::{Answer, all_shown};
use super::workbooks;
use crate::base::{Problem, Project, counted};
use crate::journal::{self, Capture, CapturedBlock, CapturedFile, Event, TestKey};
use crate::writeback::{self, proposals};

/// The cells are numbered through all blocks. `now` is what a cell holds today.
pub fn changes(project: &Project, folder: &Path) -> Answer {
    let events = journal::read(folder)?;
    let selected = events.iter().filter_map(|event| if let Event::TestSelected(it) = event { Some(it) } else { None });
    let tests: HashMap<_, _> = selected.map(|info| (info.test, &info.name)).collect();
    let (mut books, mut numbers) = (HashMap::new(), 0..);
    let mut cell = |Capture { cell, object, old, new, picture, files }: &Capture| {
        let book = books.entry(cell.sheet.book.clone()).or_insert_with(|| workbooks::open(project, &cell.sheet.book));
        let now =
            book.as_ref().ok().and_then(|book| book.sheet(&cell.sheet.name).ok()?.text(cell.row, cell.column).ok());
        let (number, cell) = (numbers.next(), cell.address());
        let is_approved =
            |file: &CapturedFile| std::fs::read(file.target(new)).ok() == std::fs::read(folder.join(&file.source)).ok();
        // A new picture may keep the name that its cell holds.
        let is_written = now.as_ref().is_some_and(|now| now != old) || old == new && files.iter().all(is_approved);
        json!({ "number": number, "cell": cell, "object": object, "old": old, "new": new, "now": now, "picture": picture, "isWritten": is_written })
    };
    let block = |block: CapturedBlock| {
        json!({
            "book": TestKey::book_in(&project.root, &block.header.sheet.book),
            "sheet": block.header.sheet.name,
            "test": tests.get(&block.test),
            "name": block.block,
            "withheld": block.withheld,
            "cells": block.cells.iter().map(&mut cell).collect::<Vec<Json>>(),
        })
    };
    Ok(proposals(&events).into_iter().map(block).collect())
}

/// `accepted` holds the number of each cell, and the value to write.
pub fn accept(project: &Project, folder: &Path, accepted: Vec<(usize, String)>) -> Answer {
    let blocks = proposals(&journal::read(folder)?);
    let captures: Vec<&Capture> = blocks.iter().flat_map(|block| &block.cells).collect();
    let with_capture = |(number, value): (usize, String)| Some((*captures.get(number)?, value));
    let accepted: Option<Vec<_>> = accepted.into_iter().map(with_capture).collect();
    let accepted = accepted.ok_or_else(|| Problem::new("the run has no such change").help("open the run again"))?;
    let mut files: BTreeSet<PathBuf> = accepted.iter().map(|(capture, _)| capture.cell.sheet.book.clone()).collect();
    files.iter().try_for_each(|book| workbooks::require_closed(book))?;
    files.extend(accepted.iter().flat_map(|(capture, name)| capture.files.iter().map(|file| file.target(name.trim()))));
    let cells: Vec<_> = accepted.into_iter().map(|(capture, value)| (capture.cell.clone(), value)).collect();
    let label = format!("Accept {} from GEN", counted(cells.len() as u64, "change"));
    let written =
        History::of(project).record(&label, &Vec::from_iter(files), || writeback::accept_cells(folder, &cells))?;
    Ok(json!({ "lines": written.lines, "held": all_shown(&written.held), "failed": all_shown(&written.failed) }))
}
