//! Names tests so that a reader can tell them apart.

use std::collections::HashMap;
use std::path::Path;

use super::wording::full_name;
use crate::journal::{TestInfo, TestKey};

/// Knows the names of the sheets that several workbooks have.
#[derive(Clone, Default)]
pub(super) struct Titles {
    /// For each name of a sheet, its workbook. None if there are several.
    books: HashMap<String, Option<String>>,
}

impl Titles {
    pub fn add(&mut self, project: &Path, test: &TestInfo) {
        let book = TestKey::book_in(project, &test.cell.sheet.book);
        match self.books.get_mut(&test.cell.sheet.name) {
            Some(known) => _ = known.take_if(|known| *known != book),
            None => _ = self.books.insert(test.cell.sheet.name.clone(), Some(book)),
        }
    }

    /// As in `Calculator 1`, or `old/sums.xlsx#Calculator 1` if another workbook has such a sheet too.
    pub fn title(&self, project: &Path, test: &TestInfo) -> String {
        let (sheet, name) = (&test.cell.sheet, full_name(test));
        match self.books.get(&sheet.name) {
            Some(None) => {
                let book = TestKey::book_in(project, &sheet.book);
                format!("{}#{} {name}", book.strip_prefix("workbooks/").unwrap_or(&book), sheet.name)
            }
            _ => format!("{} {name}", sheet.name),
        }
    }

    /// For what is said of all its rounds together.
    pub fn title_of_all_rounds(&self, project: &Path, test: &TestInfo) -> String {
        self.title(project, &TestInfo { round: None, ..test.clone() })
    }
}
