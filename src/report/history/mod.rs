//! Makes the history of many runs: `history.html` and `history.xlsx`. Each run is read once and kept as a few numbers.

mod analysis;
mod page;
mod plot;
mod reader;
mod timeline;
mod workbook;

use std::path::{Path, PathBuf};

use super::console::listing;
use super::files::save;
use super::html::style::CSS;
use crate::base::{Problem, Problems, counted, printable_line, write_atomically};
use analysis::Analysis;
pub use timeline::History;

impl History {
    /// Reads every run at or below these folders. `by` names the variable that holds the device's version.
    pub fn read(folders: &[PathBuf], by: Option<&str>) -> Result<History, Problems> {
        reader::read(folders, by)
    }

    /// Returns the paths of the page and of the workbook.
    pub fn write(&self, folder: &Path) -> Result<[PathBuf; 2], Problem> {
        let made = std::fs::create_dir_all(folder).and_then(|()| dunce::canonicalize(folder));
        let (folder, analysis) = (made.map_err(|error| Problem::io("write", folder, error))?, Analysis::of(self));
        let [page, workbook] = [page::PAGE, page::WORKBOOK].map(|name| folder.join(name));
        write_atomically(&folder.join(page::STYLE), CSS.as_bytes())?;
        save(&page, page::render(self, &analysis, &folder))?;
        save(&workbook, workbook::render(self, &analysis))
            .map_err(|problem| problem.help("if it is open in Excel, close it and run this command again"))?;
        Ok([page, workbook])
    }

    /// For the terminal: what is failing, the flakiest tests, and the totals.
    pub fn summary(&self) -> String {
        let analysis = Analysis::of(self);
        let failing = analysis
            .failing
            .iter()
            .map(|group| [group.cause.to_string(), group.titles(), self.version_and_day(group.since())]);
        let flaky = analysis.flaky_tests.iter();
        let flaky = flaky.map(|flaky| [flaky.test.title.clone(), format!("{} of {} runs", flaky.times, flaky.runs)]);
        let notes: String = self.notes().iter().map(|note| format!("Note: {}\n", printable_line(note))).collect();
        format!(
            "{}{}{notes}{} of {}: {} failing, {} flaky",
            listing(["failing", "tests", "first appeared"], failing),
            listing(["test", "flaky in"], flaky),
            counted(self.runs.len() as u64, "run"),
            counted(self.tests.len() as u64, "test"),
            analysis.failing_tests(),
            analysis.flaky_tests.len()
        )
    }
}
