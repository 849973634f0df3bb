//! Lists the project's workbooks, their sheets and their texts.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Answer;
use crate::base::{Problem, Project, Variables, stays_inside};
use crate::plan::{Recorded, texts_of};
use crate::sheet::{Locale, Workbook};

const FOLDER: &str = "workbooks";
/// Workbooks are searched this many folders deep.
const DEPTH: usize = 4;

/// The place of a test in a workbook.
#[derive(Deserialize, Serialize)]
pub struct TestAt {
    pub book: String,
    pub sheet: Option<String>,
    pub name: String,
}

/// A path that stays below the folder from which it counts.
pub fn inside(name: &str) -> Result<&Path, Problem> {
    let path = Path::new(name);
    if !name.trim().is_empty() && stays_inside(path) {
        return Ok(path);
    }
    Err(Problem::new(format!("\"{name}\" is no name for a file of the project")).help("give a plain name"))
}

pub fn path(project: &Project, book: &str) -> Result<PathBuf, Problem> {
    Ok(project.root.join(FOLDER).join(inside(book)?))
}

fn is_writable(name: &str) -> bool {
    [".xlsx", ".xlsm"].iter().any(|kind| name.to_lowercase().ends_with(kind))
}

/// The workbooks that can take a test, by their paths in the folder `workbooks`.
pub fn all(project: &Project) -> Vec<String> {
    fn gather(folder: &Path, prefix: &str, depth: usize, found: &mut Vec<String>) {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let Some(name) = entry.file_name().into_string().ok().filter(|name| !name.starts_with(['~', '.'])) else {
                continue;
            };
            if entry.path().is_dir() && depth < DEPTH {
                gather(&entry.path(), &format!("{prefix}{name}/"), depth + 1, found);
            } else if is_writable(&name) {
                found.push(format!("{prefix}{name}"));
            }
        }
    }
    let mut found = Vec::new();
    gather(&project.root.join(FOLDER), "", 0, &mut found);
    found.sort();
    found
}

pub(super) fn open(project: &Project, book: &str) -> Result<Workbook, Problem> {
    Workbook::open(&path(project, book)?, &Locale::named(&project.settings.locale)?)
}

/// The texts of all workbooks that have a sheet of them.
pub fn texts(project: &Project) -> Variables {
    let mut variables = Variables::default();
    for book in all(project).iter().rev().filter_map(|book| open(project, book).ok()) {
        if let Some(texts) = book.sheet("Texts").ok().and_then(|sheet| texts_of(sheet).ok()) {
            texts.iter().for_each(|(name, text)| variables.set(name, text));
        }
    }
    variables
}

/// The sheets that can take a test, each with the names that it has.
pub fn sheets(project: &Project, book: &str) -> Answer {
    let book = open(project, book)?;
    let sheets = book.sheets().iter().filter_map(|sheet| Some((sheet.name(), Recorded::names_in(sheet)?)));
    Ok(sheets.map(|(name, tests)| json!({ "name": name, "tests": tests })).collect())
}
