//! Lists the project's workbooks, their sheets and their texts.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::json;

use super::refusal::Answer;
use crate::base::{Problem, Project, Variables, stays_inside};
use crate::plan::{Recorded, texts_of};
use crate::sheet::{Locale, Workbook};
use crate::writeback::open_in;

const FOLDER: &str = "workbooks";
/// Files are searched this many folders deep.
const DEPTH: usize = 4;
const WRITABLE: [&str; 2] = [".xlsx", ".xlsm"];
const READ_ONLY: [&str; 2] = [".xls", ".ods"];

/// A path that stays below the folder from which it counts.
pub fn inside(name: &str) -> Result<&Path, Problem> {
    let path = Path::new(name);
    if !name.trim().is_empty() && stays_inside(path) {
        return Ok(path);
    }
    Err(Problem::new(format!("\"{name}\" is no name for a file of the project")).help("give a plain name"))
}

/// The path of a workbook that is named from the folder `workbooks`.
pub fn path(project: &Project, book: &str) -> Result<PathBuf, Problem> {
    Ok(project.root.join(FOLDER).join(inside(book)?))
}

pub fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

fn gather(folder: &Path, prefix: &str, depth: usize, found: &mut Vec<String>) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let Some(name) = entry.file_name().into_string().ok().filter(|name| !name.starts_with(['~', '.'])) else {
            continue;
        };
        if !entry.path().is_dir() {
            found.push(format!("{prefix}{name}"));
        } else if depth > 0 {
            gather(&entry.path(), &format!("{prefix}{name}/"), depth - 1, found);
        }
    }
}

/// In order, without hidden files and lock files.
pub fn files_below(folder: &Path) -> Vec<String> {
    let mut found = Vec::new();
    gather(folder, "", DEPTH, &mut found);
    found.sort();
    found
}

fn ends_with(name: &str, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| name.to_lowercase().ends_with(extension))
}

/// The workbooks that can take a test, by their paths in the folder `workbooks`.
pub fn writable(project: &Project) -> Vec<String> {
    files_below(&project.root.join(FOLDER)).into_iter().filter(|name| ends_with(name, &WRITABLE)).collect()
}

/// The workbooks in the project's folder and below `workbooks`, by their paths in the project.
pub fn everywhere(project: &Project) -> Vec<String> {
    let mut found = Vec::new();
    gather(&project.root, "", 0, &mut found);
    gather(&project.root.join(FOLDER), &format!("{FOLDER}/"), DEPTH, &mut found);
    found.retain(|name| ends_with(name, &WRITABLE) || ends_with(name, &READ_ONLY));
    found.sort();
    found
}

/// Those that cannot be opened are left out. `check` reports them.
pub fn open_all(project: &Project) -> Vec<Workbook> {
    everywhere(project).iter().filter_map(|book| open(project, &project.root.join(book)).ok()).collect()
}

pub fn open(project: &Project, book: &Path) -> Result<Workbook, Problem> {
    Workbook::open(book, &Locale::named(&project.settings.locale)?)
}

/// The program would write its own copy over any change.
pub fn require_closed(book: &Path) -> Result<(), Problem> {
    let Some((program, help)) = open_in(book) else { return Ok(()) };
    Err(Problem::new(format!("the workbook is open in {program}")).at(book).help(help + ", then try again"))
}

pub fn show_in_its_program(project: &Project, book: &str) -> Result<(), Problem> {
    if !everywhere(project).iter().any(|known| known == book) {
        return Err(Problem::new(format!("the project has no workbook {book}")));
    }
    let path = project.root.join(book);
    open::that_detached(&path).map_err(|error| Problem::io("open", &path, error).help("open it from your file manager"))
}

/// The texts of all workbooks that have a sheet of them.
pub fn texts(project: &Project) -> Variables {
    let mut variables = Variables::default();
    for book in everywhere(project).iter().rev().filter_map(|book| open(project, &project.root.join(book)).ok()) {
        if let Some(texts) = book.sheet("Texts").ok().and_then(|sheet| texts_of(sheet).ok()) {
            texts.iter().for_each(|(name, text)| variables.set(name, text));
        }
    }
    variables
}

/// The sheets that can take a test, each with the names that it has.
pub fn sheets(project: &Project, book: &str) -> Answer {
    let book = open(project, &path(project, book)?)?;
    let sheets = book.sheets().iter().filter_map(|sheet| Some((sheet.name(), Recorded::names_in(sheet)?)));
    Ok(sheets.map(|(name, tests)| json!({ "name": name, "tests": tests })).collect())
}
