//! Names the report files, and saves one.

use std::path::Path;

use crate::base::{Problem, write_atomically};

pub const WORKBOOK: &str = "results.xlsx";
pub const PAGE: &str = "index.html";
/// The folder of the pages that list the steps of a long run.
pub(super) const PAGES: &str = "report-pages";
pub(super) const STYLE: &str = "report.css";
pub(super) const JUNIT: &str = "junit.xml";

pub(super) fn save(path: &Path, made: Result<impl AsRef<[u8]>, impl std::fmt::Display>) -> Result<(), Problem> {
    write_atomically(path, made.map_err(|error| Problem::io("write", path, error))?.as_ref())
}
