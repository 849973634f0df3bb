//! Views of a run's journal: the console, `results.xlsx`, `junit.xml` and `index.html`. They see events only, so they
//! agree with each other, and a run that was cut short has them too.

mod compare;
mod console;
mod folder;
mod html;
mod junit;
mod measures;
mod merge;
mod overview;
mod run;
mod words;
mod workbook;

use std::path::Path;

pub use compare::Comparison;
pub use console::{Progress, changes, summary};
pub use folder::RunFolder;
pub use html::single_page;
pub use merge::{merge, vet_merge};
pub use run::{Record, Run, TestResult};

use crate::base::{Problem, Problems, write_atomically};

pub const WORKBOOK: &str = "results.xlsx";
pub const PAGE: &str = "index.html";
/// The folder of the pages that list the steps of a long run.
const PAGES: &str = "report-pages";
const STYLE: &str = "report.css";
const JUNIT: &str = "junit.xml";

/// Writes every report into the run's folder. One that fails does not keep the others from being written.
pub fn write(run: &Run, comparison: Option<&Comparison>, folder: &Path) -> Result<(), Problems> {
    let mut problems = Problems::default();
    problems.note(save(&folder.join(JUNIT), junit::render(run, folder)));
    problems.note(html::write(run, comparison, folder));
    let saved = save(&folder.join(WORKBOOK), workbook::render(run, comparison, folder));
    problems.note(
        saved.map_err(|problem| problem.help("if it is open in Excel, close it; `tapsheet report` writes it anew")),
    );
    problems.or(())
}

fn save(path: &Path, made: Result<impl AsRef<[u8]>, impl std::fmt::Display>) -> Result<(), Problem> {
    write_atomically(path, made.map_err(|error| Problem::io("write", path, error))?.as_ref())
}
