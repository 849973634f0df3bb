//! Writes the values that GEN captured from the journal into the tester's workbooks.
//!
//! The changes are listed in the run's folder before any workbook is touched, so that whatever keeps them out of a
//! workbook, [`accept`] can write them later. A block is written whole or not at all.

mod answers;
mod book;
mod list;
mod old_files;
mod pictures;
mod relocate;
mod run;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

pub use book::{backup_folder, obstacle, open_in, replace};
pub use old_files::keep_old;
pub use run::{LIST, Written, proposals};

use crate::base::{CellRef, Problem, Problems, Project, counted, shown_path};
use crate::journal::{self, CapturedBlock, Event};
use run::{CapturedRun, unwritten};

/// Whether a name in a run's folder is that of the list, or of a folder of old workbooks.
pub fn is_left_in_folder(name: &str) -> bool {
    name == LIST || name == "old" || name.strip_prefix("old-").is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Lists a run's captures in its folder and, unless they are to be reviewed first, writes them.
pub fn apply(events: &[Event], folder: &Path, review: bool) -> Written {
    let mut written = Written::default();
    if events.iter().any(|event| matches!(event, Event::Captured(_)))
        && let Err(problem) = CapturedRun::of(events, folder).and_then(|run| list_and_write(&run, review, &mut written))
    {
        written.failed.push(problem);
    }
    written
}

fn list_and_write(run: &CapturedRun, review: bool, written: &mut Written) -> Result<(), Problem> {
    for block in &run.withheld {
        let why = block.withheld.as_deref().unwrap_or_default();
        written.held.push(unwritten(block, Problem::new(why).at(block.header.clone())));
    }
    if run.changed.is_empty() && run.withheld.is_empty() {
        written.lines.push("Every captured value is what its cell holds already: nothing to write.".into());
        return Ok(());
    }
    list::write(run).map_err(|problem| run.kept(problem))?;
    let mut books: BTreeMap<&Path, Vec<CapturedBlock>> = BTreeMap::new();
    for block in run.changed.iter().filter(|block| !review && block.withheld.is_none()) {
        books.entry(&block.header.sheet.book).or_default().push(block.clone());
    }
    for (path, blocks) in books {
        match run.open(path) {
            Ok(book) if !book.can_be_patched() => written.held.push(book::other_kind(path)),
            Ok(book) if !run.is_as_it_was_read(&book) => {
                let problem = Problem::new("the workbook was edited during the run, so its changes are only listed");
                written.held.push(run.kept(problem.at(path)));
            }
            Ok(book) => match obstacle(path) {
                Some(problem) => written.held.push(run.kept(problem)),
                None => book::write(run, &book, blocks, written),
            },
            Err(problem) => written.failed.push(run.kept(problem)),
        }
    }
    written.lines.push(format!("Changes:         {}", shown_path(&run.folder.join(LIST))));
    let waiting = run.changed.iter().filter(|block| review || block.withheld.is_some());
    if let count @ 1.. = waiting.map(|block| block.cells.len() as u64).sum() {
        let changes = counted(count, "change");
        written.lines.push(format!("{changes} to review; {} then writes those marked Y.", run.accept_command()));
    }
    Ok(())
}

/// Writes the changes that the list in a run's folder accepts, into cells that still hold what they held then.
/// With a mistake in the list, nothing is written.
pub fn accept(folder: &Path) -> Result<Written, Problems> {
    let events = journal::read(folder).map_err(|problem| problem.help("name the folder of a run, as reports/…"))?;
    let run = CapturedRun::of(&events, folder)?;
    let mut written = Written::default();
    if run.changed.is_empty() {
        written.lines.push("This run has no changes to write.".into());
        return Ok(written);
    }
    if !folder.join(LIST).exists() {
        // The run was killed before it could list them, so nobody has seen them yet.
        list::write(&run)?;
        let problem =
            Problem::new("the run's changes had not been listed; now they are").at(folder.join(LIST).as_path());
        return Err(problem.help(format!("review them, and run {} again", run.accept_command())).into());
    }
    let root = Project::around(folder).map_or(run.info.project.clone(), |project| project.root);
    let mut books: BTreeMap<PathBuf, Vec<CapturedBlock>> = BTreeMap::new();
    for (label, block) in answers::read(&run, &mut written)? {
        books.entry(root.join(label)).or_default().push(block);
    }
    Ok(write_accepted(&run, books, written))
}

/// Like [`accept`], for cells that were chosen elsewhere. Each comes with the value that it is to hold.
pub fn accept_cells(folder: &Path, cells: &[(CellRef, String)]) -> Result<Written, Problems> {
    let events = journal::read(folder)?;
    let (run, mut written) = (CapturedRun::of(&events, folder)?, Written::default());
    let chosen: HashMap<&CellRef, &str> = cells.iter().map(|(cell, new)| (cell, new.as_str())).collect();
    if let Some((cell, _)) = cells.iter().find(|(_, new)| new.trim().is_empty()) {
        return Err(Problem::new("the new value is empty")
            .at(cell.clone())
            .help("write <<clear>> for the empty text")
            .into());
    }
    let mut books: BTreeMap<PathBuf, Vec<CapturedBlock>> = BTreeMap::new();
    for block in answers::whole_blocks(&run, &mut written, |capture| chosen.get(&capture.cell).copied()) {
        books.entry(run.in_project(&block.header.sheet.book)).or_default().push(block);
    }
    Ok(write_accepted(&run, books, written))
}

fn write_accepted(run: &CapturedRun, books: BTreeMap<PathBuf, Vec<CapturedBlock>>, mut written: Written) -> Written {
    if books.is_empty() {
        written.lines.push("No block has all its changes accepted: nothing to write.".into());
    }
    for (path, blocks) in books {
        match run.open(&path).and_then(|book| obstacle(&path).map_or(Ok(book), Err)) {
            Ok(book) => {
                let blocks = relocate::still_due(run, &book, blocks, &mut written);
                book::write(run, &book, blocks, &mut written);
            }
            Err(problem) => written.failed.push(problem),
        }
    }
    written
}
