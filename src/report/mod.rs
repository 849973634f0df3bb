//! Makes the reports from a run's journal: the console, `results.xlsx`, `junit.xml` and `index.html`. They read only
//! events, so they agree with each other, and a run that ended early has them too.

mod causes;
mod compare;
mod console;
mod coverage;
mod files;
mod folder;
mod history;
mod html;
mod junit;
mod measures;
mod merge;
mod overview;
mod record;
mod requirements;
mod run;
mod test_result;
mod titles;
mod warnings;
mod wording;
mod workbook;

use std::path::Path;

pub use compare::Comparison;
pub use console::{Progress, changes, summary};
pub use files::{PAGE, WORKBOOK};
pub use folder::RunFolder;
pub use history::History;
pub use html::single_page;
pub use merge::{merge, validate_merge};
pub use record::RunRecord;
pub use requirements::{listed_requirements, read_requirements};
pub use run::Run;

use crate::base::Problems;
use files::{JUNIT, save};

/// Writes every report into the run's folder. One that fails does not keep the others from being written.
pub fn write(run: &Run, comparison: Option<&Comparison>, folder: &Path) -> Result<(), Problems> {
    let mut problems = Problems::default();
    problems.note(save(&folder.join(JUNIT), junit::render(run, folder)));
    problems.note(html::write(run, comparison, folder));
    let saved = save(&folder.join(WORKBOOK), workbook::render(run, comparison, folder));
    problems.note(
        saved.map_err(|problem| problem.help("if it is open in Excel, close it; `tapsheet report` writes it again")),
    );
    problems.or(())
}
