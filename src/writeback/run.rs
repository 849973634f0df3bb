//! Holds what writing back needs to know of a run, and what became of its captures.

use std::path::{Path, PathBuf};

use crate::base::{Problem, Project, shown_path};
use crate::journal::{Capture, CapturedBlock, Event, RunInfo, captured_blocks};
use crate::sheet::{Locale, Workbook};

/// The list's name in a run's folder.
pub const LIST: &str = "changes.xlsx";

/// What became of the captures. All three are empty if there were none.
#[derive(Debug, Default)]
pub struct Written {
    /// What was done, a line each.
    pub lines: Vec<String>,
    /// What was only listed, and why. These are warnings: nothing is lost.
    pub held: Vec<Problem>,
    /// What went wrong. With any of these, a run exits with an error.
    pub failed: Vec<Problem>,
}

/// The blocks that may be written, each with only the cells that change. One that is withheld needs a tester's review.
pub fn proposals(events: &[Event]) -> Vec<CapturedBlock> {
    let mut blocks = captured_blocks(events);
    blocks.retain_mut(|block| {
        block.cells.retain(Capture::is_change);
        !block.cells.is_empty() && (block.withheld.is_none() || block.reviewable)
    });
    blocks
}

/// A run, as far as writing needs it.
pub(super) struct CapturedRun<'a> {
    pub(super) info: &'a RunInfo,
    pub(super) events: &'a [Event],
    pub(super) folder: &'a Path,
    /// See [`proposals`].
    pub(super) changed: Vec<CapturedBlock>,
    pub(super) withheld: Vec<CapturedBlock>,
}

impl<'a> CapturedRun<'a> {
    pub(super) fn of(events: &'a [Event], folder: &'a Path) -> Result<CapturedRun<'a>, Problem> {
        let Some(Event::RunStarted(info)) = events.first() else {
            return Err(Problem::new("the first line of the journal is missing").at(folder));
        };
        let withheld = captured_blocks(events).into_iter().filter(|block| block.withheld.is_some()).collect();
        Ok(CapturedRun { info, events, folder, changed: proposals(events), withheld })
    }

    /// A file of the project that was run, in the copy of the project that holds the run's folder.
    pub(super) fn in_project(&self, path: &Path) -> PathBuf {
        let root = Project::around(self.folder).map_or(self.info.project.clone(), |project| project.root);
        root.join(self.label(path))
    }

    /// A workbook's path as the list gives it. Where the run's folder is part of the project it is relative, so that
    /// the list in a copy of the project is about that copy.
    pub(super) fn label(&self, book: &Path) -> String {
        let is_inside = dunce::canonicalize(self.folder).is_ok_and(|folder| folder.starts_with(&self.info.project));
        if is_inside { self.relative(book) } else { book.display().to_string() }
    }

    pub(super) fn relative(&self, book: &Path) -> String {
        let steps = book.strip_prefix(&self.info.project).map(|path| path.iter().map(|step| step.to_string_lossy()));
        steps.map_or(book.display().to_string(), |steps| steps.collect::<Vec<_>>().join("/"))
    }

    pub(super) fn open(&self, book: &Path) -> Result<Workbook, Problem> {
        Workbook::open(book, &Locale::named(&self.info.locale)?)
    }

    pub(super) fn is_as_it_was_read(&self, book: &Workbook) -> bool {
        self.events.iter().any(|event| matches!(event, Event::Workbook(read) if read.fingerprint == book.fingerprint()))
    }

    pub(super) fn accept_command(&self) -> String {
        let folder = shown_path(self.folder);
        if folder.contains(' ') {
            format!("`tapsheet accept \"{folder}\"`")
        } else {
            format!("`tapsheet accept {folder}`")
        }
    }

    /// Adds to a problem how the captures can be written once it is fixed.
    pub(super) fn kept(&self, problem: Problem) -> Problem {
        let first = problem.help.as_ref().map_or(String::new(), |help| format!("{help}; then "));
        problem.help(format!("{first}{} writes the captures", self.accept_command()))
    }
}

pub(super) fn unwritten(block: &CapturedBlock, why: Problem) -> Problem {
    Problem { message: format!("the block \"{}\" is not written: {}", block.block, why.message), ..why }
}
