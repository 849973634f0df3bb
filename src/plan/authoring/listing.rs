//! Lists the tests that a workbook stands for, whether or not they can run.

use std::path::Path;

use crate::base::{CellRef, Project};
use crate::plan::Request;
use crate::plan::resolve::planner::{ColumnRef, Planner};
use crate::rig::RigFile;

pub struct ListedTest {
    /// Where its name stands.
    pub title: CellRef,
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
}

/// In the order of a run. A test that a suite names twice is listed twice.
pub fn tests_in(project: &Project, rig: &RigFile, workbook: &Path) -> Vec<ListedTest> {
    let request = Request::default();
    let Ok(mut planner) = Planner::new(project, rig, &request) else { return Vec::new() };
    let listed = |source: &ColumnRef| ListedTest {
        title: source.table.title(source.column),
        name: source.name().into(),
        description: source.table.text_in(source.table.description, source.column).unwrap_or_default().trim().into(),
        tags: source.table.tags_of(source.column).into_iter().flatten().map(String::from).collect(),
    };
    planner.select(workbook).iter().map(|test| listed(&test.source)).collect()
}
