//! What GEN captured, from the journal into the tester's workbooks.
//!
//! The changes are listed in the run's folder before any workbook is touched, so that whatever keeps them out of a
//! workbook, [`accept`] can write them later. A block is written whole or not at all.

mod answers;
mod book;
mod list;
mod relocate;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use book::{obstacle, open_in, replace};

use crate::base::counted;
use crate::base::{Problem, Problems, Project, shown_path};
use crate::journal::{self, CapturedBlock, Event, RunInfo, captured_blocks};
use crate::sheet::{Locale, Workbook};

/// The list's name in a run's folder.
pub const LIST: &str = "changes.xlsx";

/// Whether a name in a run's folder is that of the list, or of a folder of old workbooks.
pub fn is_left_in_folder(name: &str) -> bool {
    name == LIST || name == "old" || name.strip_prefix("old-").is_some_and(|number| number.parse::<u32>().is_ok())
}

/// What became of the captures. All three are empty if there were none.
#[derive(Debug, Default)]
pub struct Written {
    /// What was done, a line each.
    pub lines: Vec<String>,
    /// What was only listed, and why. These are warnings: nothing is lost.
    pub held: Vec<Problem>,
    /// What went wrong. With any of these, a run ends as trouble.
    pub failed: Vec<Problem>,
}

/// A run, as far as writing needs it.
struct Run<'a> {
    info: &'a RunInfo,
    events: &'a [Event],
    folder: &'a Path,
    /// The blocks that may be written, each with only the cells that change.
    changed: Vec<CapturedBlock>,
    withheld: Vec<CapturedBlock>,
}

impl<'a> Run<'a> {
    fn of(events: &'a [Event], folder: &'a Path) -> Result<Run<'a>, Problem> {
        let Some(Event::RunStarted(info)) = events.first() else {
            return Err(Problem::new("the journal has lost its first line").at(folder));
        };
        let (withheld, mut changed): (Vec<_>, Vec<_>) =
            captured_blocks(events).into_iter().partition(|block| block.withheld.is_some());
        changed.retain_mut(|block| {
            block.cells.retain(|capture| capture.new != capture.old);
            !block.cells.is_empty()
        });
        Ok(Run { info, events, folder, changed, withheld })
    }

    /// A workbook's path as the list gives it. Where the run's folder is part of the project it is relative, so that
    /// the list in a copy of the project is about that copy.
    fn label(&self, book: &Path) -> String {
        let is_inside = dunce::canonicalize(self.folder).is_ok_and(|folder| folder.starts_with(&self.info.project));
        if is_inside { self.relative(book) } else { book.display().to_string() }
    }

    fn relative(&self, book: &Path) -> String {
        let steps = book.strip_prefix(&self.info.project).map(|path| path.iter().map(|step| step.to_string_lossy()));
        steps.map_or(book.display().to_string(), |steps| steps.collect::<Vec<_>>().join("/"))
    }

    fn open(&self, book: &Path) -> Result<Workbook, Problem> {
        Workbook::open(book, &Locale::named(&self.info.locale)?)
    }

    fn is_as_it_was_read(&self, book: &Workbook) -> bool {
        self.events.iter().any(|event| matches!(event, Event::Workbook(read) if read.fingerprint == book.fingerprint()))
    }

    fn accept_command(&self) -> String {
        let folder = shown_path(self.folder);
        if folder.contains(' ') {
            format!("`tapsheet accept \"{folder}\"`")
        } else {
            format!("`tapsheet accept {folder}`")
        }
    }

    /// Says how the captures can still be written, once the problem is mended.
    fn kept(&self, problem: Problem) -> Problem {
        let first = problem.help.as_ref().map_or(String::new(), |help| format!("{help}; then "));
        problem.help(format!("{first}{} writes the captures", self.accept_command()))
    }
}

/// Lists a run's captures in its folder and, unless they are to be reviewed first, writes them.
pub fn apply(events: &[Event], folder: &Path, review: bool) -> Written {
    let mut written = Written::default();
    if events.iter().any(|event| matches!(event, Event::Captured(_)))
        && let Err(problem) = Run::of(events, folder).and_then(|run| list_and_write(&run, review, &mut written))
    {
        written.failed.push(problem);
    }
    written
}

fn list_and_write(run: &Run, review: bool, written: &mut Written) -> Result<(), Problem> {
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
    for block in run.changed.iter().filter(|_| !review) {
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
    if review && !run.changed.is_empty() {
        let changes = counted(run.changed.iter().map(|block| block.cells.len() as u64).sum(), "change");
        written.lines.push(format!("{changes} to review; {} then writes those marked Y.", run.accept_command()));
    }
    Ok(())
}

/// Writes the changes that the list in a run's folder accepts, into cells that still hold what they held then.
/// With a mistake in the list, nothing is written.
pub fn accept(folder: &Path) -> Result<Written, Problems> {
    let events = journal::read(folder).map_err(|problem| problem.help("name the folder of a run, as reports/…"))?;
    let run = Run::of(&events, folder)?;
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
        return Err(problem.help(format!("look them over, and run {} again", run.accept_command())).into());
    }
    let root = Project::around(folder).map_or(run.info.project.clone(), |project| project.root);
    let mut books: BTreeMap<PathBuf, Vec<CapturedBlock>> = BTreeMap::new();
    for (label, block) in answers::read(&run, &mut written)? {
        books.entry(root.join(label)).or_default().push(block);
    }
    if books.is_empty() {
        written.lines.push("No block has all its changes accepted: nothing to write.".into());
    }
    for (path, blocks) in books {
        match run.open(&path).and_then(|book| obstacle(&path).map_or(Ok(book), Err)) {
            Ok(book) => {
                let blocks = relocate::still_due(&run, &book, blocks, &mut written);
                book::write(&run, &book, blocks, &mut written);
            }
            Err(problem) => written.failed.push(problem),
        }
    }
    Ok(written)
}

fn unwritten(block: &CapturedBlock, why: Problem) -> Problem {
    Problem { message: format!("the block \"{}\" is not written: {}", block.block, why.message), ..why }
}
