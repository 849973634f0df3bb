//! Reads the tester's answers back from `changes.xlsx`.

use std::collections::HashMap;

use super::book::open_in;
use super::list::SHEET;
use super::run::{CapturedRun, LIST, Written, unwritten};
use crate::base::{Problem, Problems, name_key, yes_or_no};
use crate::journal::{Capture, CapturedBlock};

/// The blocks whose every change is accepted, each with its workbook as the list names it. The tester may have sorted
/// the rows, deleted some, or corrected a new value.
pub(super) fn read(run: &CapturedRun, written: &mut Written) -> Result<Vec<(String, CapturedBlock)>, Problems> {
    let path = run.folder.join(LIST);
    if let Some((program, help)) = open_in(&path) {
        let problem = Problem::new(format!("the list is open in {program}, which may not have saved your answers"));
        return Err(problem.at(path.as_path()).help(format!("save and {help}")).into());
    }
    let list = run.open(&path)?;
    let sheet = list.sheet(SHEET).map_err(|problem| problem.at(path.as_path()))?;
    let column = |title: &str| {
        let found = sheet.row(0).cells().find(|cell| cell.label().is_some_and(|text| name_key(text) == title));
        let problem = Problem::new(format!("the first row has no title \"{title}\"")).at(sheet.place(0, 0));
        found
            .map(|cell| cell.column())
            .ok_or(problem.help(format!("put it back, or delete {LIST} to have it written again")))
    };
    let (book, cell, new, accept) = (column("workbook")?, column("cell")?, column("new")?, column("accept?")?);

    let mut known = HashMap::new();
    for capture in run.changed.iter().flat_map(|block| &block.cells) {
        let book = &capture.cell.sheet.book;
        known.extend(
            [run.relative(book), book.display().to_string()]
                .map(|book| ((book, capture.cell.to_string()), &capture.cell)),
        );
    }
    let mut problems = Problems::default();
    // For each listed cell: its workbook and new value, if it is accepted.
    let mut answers = HashMap::new();
    for row in sheet.rows().skip(1).map(|row| row.index()) {
        let text = |column| sheet.text(row, column);
        let mistake = |column, message: &str, help: &str| Problem::new(message).at(sheet.place(row, column)).help(help);
        let mut answer = || -> Result<(), Problem> {
            if text(cell)?.is_empty() {
                return Ok(());
            }
            let unknown =
                || mistake(cell, "the run captured no change for this cell", "undo the edit, or delete the row");
            let target = known.get(&(text(book)?.into(), text(cell)?.into())).ok_or_else(unknown)?;
            let word = Some(text(accept)?.trim()).filter(|word| !word.is_empty());
            let accepted = word.map_or(Ok(false), yes_or_no).map_err(|problem| problem.at(sheet.place(row, accept)))?;
            if accepted && text(new)?.trim().is_empty() {
                return Err(mistake(
                    new,
                    "the new value is empty",
                    "write <<clear>> for the empty text, or reject the row",
                ));
            }
            let answer = if accepted { Some((text(book)?, text(new)?)) } else { None };
            match answers.insert(*target, answer) {
                Some(_) => Err(mistake(cell, "this cell is listed twice", "delete one of the rows")),
                None => Ok(()),
            }
        };
        problems.note(answer());
    }
    problems.or(())?;

    let answer = |capture: &Capture| answers.get(&capture.cell).copied().flatten();
    let label = |block: &CapturedBlock| block.cells.iter().find_map(answer).unwrap_or_default().0.to_owned();
    let accepted = whole_blocks(run, written, |capture| Some(answer(capture)?.1));
    Ok(accepted.into_iter().map(|block| (label(&block), block)).collect())
}

/// The blocks for whose every change `answer` gives a new value, with those values.
pub(super) fn whole_blocks<'a>(
    run: &CapturedRun,
    written: &mut Written,
    answer: impl Fn(&Capture) -> Option<&'a str>,
) -> Vec<CapturedBlock> {
    let mut accepted = Vec::new();
    for block in &run.changed {
        if let Some(rejected) = block.cells.iter().find(|capture| answer(capture).is_none()) {
            // If every row of a block is rejected, the tester wanted that, and no warning is needed.
            let why = Problem::new("the change of this cell is not accepted, and a block is written whole");
            let help = format!("to write the others, give this row of {LIST} the right value as new, and accept it");
            let is_split = block.cells.iter().any(|capture| answer(capture).is_some());
            written.held.extend(is_split.then(|| unwritten(block, why.at(rejected.cell.clone()).help(help))));
            continue;
        }
        let mut block = block.clone();
        block.cells.iter_mut().for_each(|capture| capture.new = answer(capture).unwrap_or_default().into());
        accepted.push(block);
    }
    accepted
}
