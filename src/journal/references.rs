//! Finds the tests, sheets and files that an event refers to, so that it can be moved into another journal.

use std::path::Path;
use std::sync::Arc;

use super::events::{Event, TestId, TestInfo};
use super::step::{StepRecord, VideoPosition};
use crate::base::{CellRef, Problem, SheetRef, name_key, stays_inside};

/// Names a test from one run to the next: on any host, and wherever its column has moved.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TestKey {
    pub book: String,
    pub sheet: String,
    pub name: String,
    pub variant: Option<String>,
}

impl TestKey {
    pub fn new(project: &Path, cell: &CellRef, name: &str, variant: Option<String>) -> TestKey {
        let book = TestKey::book_in(project, &cell.sheet.book);
        TestKey { book, sheet: name_key(&cell.sheet.name), name: name_key(name), variant }
    }

    /// A workbook's path within its project. The paths are taken as texts, since another system may have written them.
    pub fn book_in(project: &Path, book: &Path) -> String {
        let [project, book] = [project, book].map(|path| path.to_string_lossy().replace('\\', "/"));
        book.strip_prefix(&format!("{}/", project.trim_end_matches('/'))).unwrap_or(&book).into()
    }
}

impl TestInfo {
    pub fn key(&self, project: &Path) -> TestKey {
        TestKey::new(project, &self.cell, &self.name, self.variant.clone())
    }
}

impl Event {
    pub fn test_mut(&mut self) -> Option<&mut TestId> {
        match self {
            Event::TestSelected(TestInfo { test, .. })
            | Event::TestStarted { test, .. }
            | Event::TestEnded { test, .. } => Some(test),
            Event::Step(step) => Some(&mut step.test),
            Event::Captured(block) => Some(&mut block.test),
            Event::ScreenPicture(shown) => Some(&mut shown.test),
            Event::Shrunk(walk) => Some(&mut walk.test),
            Event::Note { test, .. } => test.as_mut(),
            _ => None,
        }
    }

    pub fn sheets_mut(&mut self) -> Vec<&mut Arc<SheetRef>> {
        match self {
            Event::Table(table) => vec![&mut table.sheet],
            Event::TestSelected(info) => vec![&mut info.cell.sheet],
            Event::Step(step) => vec![&mut step.cell.sheet],
            Event::Shrunk(walk) => walk.steps.iter_mut().map(|step| &mut step.cell.sheet).collect(),
            Event::Captured(block) => {
                block.cells.iter_mut().map(|capture| &mut capture.cell.sheet).chain([&mut block.header.sheet]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Marks it as coming from one of several rigs, which keeps its files in the folder `part`.
    pub fn assign_to_rig(&mut self, name: &str, part: &str) {
        self.rename_files(|file| Some(format!("{part}/{file}")));
        match self {
            Event::TestStarted { rig, .. } => *rig = Some(name.into()),
            Event::Recovered { fault: Problem { message: text, .. }, .. } | Event::Note { test: None, text, .. } => {
                *text = format!("{name}: {text}");
            }
            _ => {}
        }
    }

    /// Gives each file that it names a new name, or none. A name that leads out of the run's folder is dropped.
    pub fn rename_files(&mut self, mut rename: impl FnMut(&str) -> Option<String>) {
        let mut rename = |name: &str| if stays_inside(name) { rename(name) } else { None };
        let mut change = |file: &mut Option<String>| *file = file.as_deref().and_then(&mut rename);
        match self {
            Event::Step(step) => step.change_files(&mut change),
            Event::Shrunk(walk) => {
                change(&mut walk.workbook);
                walk.steps.iter_mut().for_each(|step| step.change_files(&mut change));
            }
            Event::Captured(block) => block.cells.iter_mut().for_each(|capture| change(&mut capture.picture)),
            Event::ScreenPicture(shown) => change(&mut shown.picture),
            Event::Coverage(coverage) => coverage.diagram = rename(&coverage.diagram).unwrap_or_default(),
            _ => {}
        }
    }
}

impl StepRecord {
    fn change_files(&mut self, mut change: impl FnMut(&mut Option<String>)) {
        [&mut self.crop, &mut self.screen, &mut self.clip].into_iter().for_each(&mut change);
        self.video = self.video.take().and_then(|VideoPosition { file, seconds }| {
            let mut file = Some(file);
            change(&mut file);
            Some(VideoPosition { file: file?, seconds })
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workbook_has_one_name_on_every_host() {
        let name = |project: &str, book: &str| TestKey::book_in(Path::new(project), Path::new(book));
        assert_eq!(name(r"\\?\C:\ci\job", r"\\?\C:\ci\job\workbooks\a.xlsx"), "workbooks/a.xlsx");
        assert_eq!(name("/builds/7", "/builds/7/workbooks/a.xlsx"), "workbooks/a.xlsx");
        assert_eq!(name("/builds/7", "/builds/77/a.xlsx"), "/builds/77/a.xlsx");
    }
}
