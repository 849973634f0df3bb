//! Writes a recorded test into a workbook.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::Answer;
use super::setup::Setup;
use super::workbooks::{TestAt, inside, open, path};
use crate::base::Problem;
use crate::gui_map::GuiMap;
use crate::plan::authoring::template::{TemplateBlock, TemplateRow, TemplateTest};
use crate::plan::{Form, Recorded, template};
use crate::sheet::Workbook;
use crate::wrappers::Wrappers;
use crate::writeback::{backup_folder, open_in, replace};

/// Saves the test into a sheet of a workbook. With no sheet, it makes a new workbook.
pub fn save(setup: &Setup, book: &str, sheet: Option<String>, mut test: Recorded) -> Answer<Json> {
    let (project, map, wrappers, (rig, device)) = (&setup.project, setup.map()?, setup.wrappers()?, setup.rig()?);
    test.validate()?;
    test.device = Some(device.name).filter(|name| *name != rig.devices()[0].name);
    for step in &mut test.steps {
        let screen = map.screen(&step.screen)?;
        (step.screen, step.object) = (screen.name.clone(), screen.object(&step.object)?.name.clone());
        Form::of(&step.value)?;
    }
    let mut book = book.trim().to_owned();
    let old = match &sheet {
        Some(sheet) => Some(add(&open(project, &book)?, sheet, &map, &test)?),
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

/// Adds the test to a sheet, and returns where the old file is kept.
fn add(book: &Workbook, sheet: &str, map: &GuiMap, test: &Recorded) -> Answer<PathBuf> {
    let refuse = |why: String, help: String| Problem::new(why).at(book.path()).help(help + ", then save again");
    if let Some((program, help)) = open_in(book.path()) {
        return Err(refuse(format!("the workbook is open in {program}"), help).into());
    }
    if book.path().metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Err(refuse("the workbook is read-only".into(), "allow writing to it".into()).into());
    }
    let bytes = book.patched(&test.edits(book.sheet(sheet)?, map)?)?;
    Ok(replace(&backup_folder(book.path())?, book, &bytes)?)
}

/// Each block has the recorded rows, and below them the screen's other objects, for the tests to come.
fn create(path: &Path, map: &GuiMap, wrappers: &Wrappers, test: &Recorded) -> Result<(), Problem> {
    let (mut names, mut blocks) = (Vec::new(), Vec::new());
    for steps in test.blocks() {
        let (screen, name) = (map.screen(&steps[0].screen)?, steps[0].block_name(&names));
        let rows = steps.iter().map(|step| TemplateRow::new(&*screen.object(&step.object)?, &step.value, wrappers));
        let mut rows = rows.collect::<Result<Vec<TemplateRow>, Problem>>()?;
        let others = TemplateBlock::of(screen, "", wrappers)?.rows.into_iter();
        rows.extend(others.filter(|row| steps.iter().all(|step| step.object != row.name)));
        names.push(name.clone());
        blocks.push(TemplateBlock { name, mode: steps[0].mode, rows });
    }
    let sequence = test.sequence(&names);
    template::create(
        path,
        &blocks,
        TemplateTest { name: test.name.trim(), description: &test.description, sequence: &sequence },
    )
}
