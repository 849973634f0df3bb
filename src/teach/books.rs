//! The project's workbooks: which there are, and a recorded test into one of them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::Answer;
use super::setup::Setup;
use crate::base::{Problem, Project, Variables, stays_inside};
use crate::gui_map::GuiMap;
use crate::plan::template::{self, Block, Row, Test};
use crate::plan::{Form, Recorded, texts_of};
use crate::sheet::{Locale, Workbook};
use crate::wrappers::Wrappers;
use crate::writeback::{open_in, replace};

const FOLDER: &str = "workbooks";
/// So many folders deep, workbooks are looked for.
const DEPTH: usize = 4;

/// Where a test stands.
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

/// Those that can take a test, by their paths in the folder `workbooks`.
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

fn open(project: &Project, book: &str) -> Result<Workbook, Problem> {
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

/// Into a sheet of a workbook; with no sheet, into a new workbook.
pub fn save(setup: &Setup, book: &str, sheet: Option<String>, mut test: Recorded) -> Answer<Json> {
    let (project, map, wrappers, (rig, device)) = (&setup.project, setup.map()?, setup.wrappers()?, setup.rig()?);
    test.vet()?;
    test.device = Some(device.name).filter(|name| *name != rig.devices()[0].name);
    for step in &mut test.steps {
        let screen = map.screen(&step.screen)?;
        (step.screen, step.object) = (screen.name.clone(), screen.object(&step.object)?.name.clone());
        Form::of(&step.value)?;
    }
    let mut book = book.trim().to_owned();
    let old = match &sheet {
        Some(sheet) => Some(add(project, &open(project, &book)?, sheet, &map, &test)?),
        None => {
            inside(&book)?;
            book += if book.to_lowercase().ends_with(".xlsx") { "" } else { ".xlsx" };
            create(&path(project, &book)?, &map, &wrappers, &test)?;
            None
        }
    };
    let old = old.as_ref().map(|old| old.strip_prefix(&project.root).unwrap_or(old).display().to_string());
    Ok(json!({ "test": TestAt { book, sheet, name: test.name.trim().into() }, "old": old }))
}

/// Gives the place where the old file is kept.
fn add(project: &Project, book: &Workbook, sheet: &str, map: &GuiMap, test: &Recorded) -> Answer<PathBuf> {
    let refuse = |why: String, help: String| Problem::new(why).at(book.path()).help(help + ", then save again");
    if let Some((program, help)) = open_in(book.path()) {
        return Err(refuse(format!("the workbook is open in {program}"), help).into());
    }
    if book.path().metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Err(refuse("the workbook is read-only".into(), "allow writing to it".into()).into());
    }
    let bytes = book.patched(&test.edits(book.sheet(sheet)?, map)?)?;
    Ok(replace(&project.reports().join("teach"), book, &bytes)?)
}

/// Each block has the recorded rows, and below them the screen's other objects, for the tests to come.
fn create(path: &Path, map: &GuiMap, wrappers: &Wrappers, test: &Recorded) -> Result<(), Problem> {
    let (mut names, mut blocks) = (Vec::new(), Vec::new());
    for steps in test.blocks() {
        let (screen, name) = (map.screen(&steps[0].screen)?, steps[0].block_name(&names));
        let rows = steps.iter().map(|step| Row::new(&*screen.object(&step.object)?, &step.value, wrappers));
        let mut rows = rows.collect::<Result<Vec<Row>, Problem>>()?;
        let others = Block::of(screen, "", wrappers)?.rows.into_iter();
        rows.extend(others.filter(|row| steps.iter().all(|step| step.object != row.name)));
        names.push(name.clone());
        blocks.push(Block { name, mode: steps[0].mode, rows });
    }
    let sequence = test.sequence(&names);
    template::create(
        path,
        &blocks,
        Test { name: test.name.trim(), description: &test.description, sequence: &sequence },
    )
}
