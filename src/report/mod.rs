//! Views of a run's journal: the console, `results.xlsx`, `junit.xml` and `index.html`. They see events only, so they
//! agree with each other, and a run that was cut short has them too.

mod console;
mod folder;
mod html;
mod junit;
mod run;
mod workbook;

use std::path::Path;

pub use crate::base::counted;
pub use console::{Progress, summary};
pub use folder::RunFolder;
pub use run::{Run, TestResult};

use crate::base::{Problem, Problems, write_atomically};

pub const WORKBOOK: &str = "results.xlsx";
pub const PAGE: &str = "index.html";
const STYLE: &str = "report.css";
const JUNIT: &str = "junit.xml";

/// Writes every report into the run's folder. One that fails does not keep the others from being written.
pub fn write(run: &Run, folder: &Path) -> Result<(), Problems> {
    let mut problems = Problems::default();
    let mut save = |name: &str, made: Result<Vec<u8>, String>| {
        let path = folder.join(name);
        let bytes = made.map_err(|error| Problem::io("write", &path, error));
        problems.note(bytes.and_then(|bytes| write_atomically(&path, &bytes)));
    };
    save(JUNIT, junit::render(run, folder).map_err(|error| error.to_string()));
    save(WORKBOOK, workbook::render(run).map_err(|error| error.to_string()));
    save(STYLE, Ok(include_bytes!("templates/report.css").into()));
    save(PAGE, html::render(run).map_err(|error| error.to_string()));
    problems.or(())
}
