//! Writes a recorded test into a workbook, if `check` finds nothing wrong with it there.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use serde_json::json;

use super::checking::{self, missing_variable, test_id};
use super::history::History;
use super::refusal::Answer;
use super::setup::Setup;
use super::store::Store;
use super::workbooks::{self, inside};
use crate::base::{Mode, Place, Problem, Problems, Variables, name_key, write_new};
use crate::gui_map::{GuiMap, Object};
use crate::journal::TestKey;
use crate::plan::authoring::recorded::DeviceMaps;
use crate::plan::authoring::template::{self, TemplateBlock, TemplateRow, TemplateTest};
use crate::plan::{Form, Recorded, RecordedStep, Request};
use crate::rig::RigFile;
use crate::sheet::Locale;
use crate::wrappers::Wrappers;
use crate::writeback::{backup_folder, replace};

/// Saves the test into a sheet of a workbook. With no sheet, it makes a new workbook.
pub fn save(setup: &mut Setup, book: &str, sheet: Option<String>, mut test: Recorded) -> Answer {
    test.validate()?;
    let (mut trial, (rig, device)) = (setup.clone(), setup.rig()?);
    test.first_device.clone_from(&rig.devices()[0].name);
    test.steps.iter_mut().filter(|step| step.device.is_empty()).for_each(|step| step.device.clone_from(&device.name));
    let (maps, mut secrets) = (maps_of(setup, &rig, &test)?, Vec::new());
    for (index, step) in test.steps.iter_mut().enumerate() {
        let numbered = |it: Problem| Problem { message: format!("step {}: {}", index + 1, it.message), ..it };
        secrets.extend(prepare(&mut trial, &maps[&step.device], step).map_err(numbered)?);
    }
    let mut book = book.trim().to_owned();
    inside(&book)?;
    if sheet.is_none() && !book.to_lowercase().ends_with(".xlsx") {
        book += ".xlsx";
    }
    let (project, name) = (&trial.project, test.name.trim());
    let (path, label) = (workbooks::path(project, &book)?, format!("Save test {name} in {book}"));
    let destination = Destination { setup: &trial, rig: &rig, path: &path, test: &test };
    let old = History::of(project).record(&label, std::slice::from_ref(&path), || match &sheet {
        Some(sheet) => destination.add_to(sheet, &maps).map(Some),
        None => destination.create(&maps).map(|()| None),
    })?;
    let sheet = sheet.unwrap_or(template::SHEET.into());
    let in_project = TestKey::book_in(&project.root, &path);
    let key = TestKey { book: in_project.clone(), sheet: name_key(&sheet), name: name_key(name), variant: None };
    secrets.dedup();
    let saved = json!({ "book": book, "path": in_project, "sheet": sheet, "name": name, "id": test_id(&key) });
    setup.variables = trial.variables;
    Ok(json!({ "test": saved, "old": old, "secrets": secrets }))
}

fn maps_of(setup: &Setup, rig: &RigFile, test: &Recorded) -> Result<DeviceMaps, Problems> {
    let devices: HashSet<&String> = test.steps.iter().map(|step| &step.device).collect();
    let with_map = |name: &String| {
        let gone = || Problem::new(format!("steps were recorded on the device {name}, which the rig no longer has"));
        let device = rig.device(name).ok_or_else(|| gone().help("remove those steps"))?;
        Ok((name.clone(), GuiMap::load(&setup.project, &device.map)?))
    };
    devices.into_iter().map(with_map).collect()
}

/// Gives a step the map's own names, and refuses a value that cannot run. A secret value moves into a variable, whose
/// name is returned.
fn prepare(setup: &mut Setup, map: &GuiMap, step: &mut RecordedStep) -> Result<Option<String>, Problem> {
    let screen = map.screen(&step.screen)?;
    let object = screen.object(&step.object)?;
    (step.screen, step.object) = (screen.name.clone(), object.name.clone());
    let hidden = |problem| if object.secret { crate::plan::Secrets::redact(problem) } else { problem };
    let form = Form::of(&step.value).map_err(hidden)?;
    // A value with a variable, or one that is to be captured, is judged when the whole test is planned.
    if let Ok(value) = form.value(&Variables::default(), Locale::named(&setup.project.settings.locale)?.point())
        && !matches!(form, Form::Store(_))
        && step.mode != Mode::Gen
        && let Ok(wrappers) = setup.wrappers()
    {
        wrappers.compile(&object, step.mode, &value).map_err(|problem| hidden(Problem { place: None, ..problem }))?;
    }
    let secret = match form {
        Form::Plain(text) if !text.contains("${") => text,
        Form::Text(text) if !text.is_empty() => text,
        _ => return Ok(None),
    };
    if !object.secret || step.mode == Mode::Atr {
        return Ok(None);
    }
    let name = variable_for(&object, secret, &setup.variables_with_texts());
    setup.variables.set(&name, secret);
    step.value = format!("${{{name}}}");
    Ok(Some(name))
}

/// Named after the object. Another value of the same object, such as a wrong PIN, gets a number.
fn variable_for(object: &Object, value: &str, taken: &Variables) -> String {
    let key = name_key(&object.name);
    let words: Vec<&str> = key.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = if words.is_empty() { "secret".into() } else { words.join("_") };
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
    names.find(|name| taken.find(name).is_none_or(|known| known == value)).unwrap_or_default()
}

struct Destination<'a> {
    setup: &'a Setup,
    rig: &'a RigFile,
    path: &'a Path,
    test: &'a Recorded,
}

impl Destination<'_> {
    /// Adds the test to a sheet, and returns where the old file is kept.
    fn add_to(&self, sheet: &str, maps: &DeviceMaps) -> Answer<String> {
        let Destination { setup, path, test, .. } = self;
        workbooks::require_closed(path)?;
        if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            return Err(Problem::new("the workbook is read-only").at(*path).help("allow writing to it").into());
        }
        let book = workbooks::open(&setup.project, path)?;
        let column = test.as_column(&book, book.sheet(sheet)?, maps)?;
        let bytes = book.patched_with_formats(&column.edits, &column.formats)?;
        let written: HashSet<_> = column.edits.iter().map(|edit| (edit.cell.row, edit.cell.column)).collect();
        self.validate(&bytes, path.parent().unwrap_or(path), sheet, |row, column| written.contains(&(row, column)))?;
        let old = replace(&backup_folder(path)?, &book, &bytes)?;
        Ok(TestKey::book_in(&setup.project.root, &old))
    }

    fn create(&self, maps: &DeviceMaps) -> Answer<()> {
        let (test, wrappers) = (self.test, self.setup.wrappers()?);
        let blocks = blocks_of(test, maps, &wrappers)?;
        let sequence = test.sequence(&blocks.iter().map(|block| block.name.clone()).collect::<Vec<_>>());
        let first = TemplateTest { name: test.name.trim(), description: &test.description, sequence: &sequence };
        let bytes = template::table(&blocks, first).map_err(|error| Problem::io("write", self.path, error))?;
        self.validate(&bytes, &Store::of(&self.setup.project).make_folder("")?, template::SHEET, |_, _| true)?;
        Ok(write_new(self.path, &bytes)?)
    }

    /// Plans the test from a copy of the new workbook in `folder`, from which its links count. Mistakes in cells that
    /// are not new were there before, and are no reason to refuse.
    fn validate(&self, bytes: &[u8], folder: &Path, sheet: &str, is_new: impl Fn(u32, u16) -> bool) -> Answer<()> {
        let unwritable = |error| Problem::io("write", folder, error);
        let copy =
            tempfile::Builder::new().prefix(".tapsheet-").suffix(".xlsx").tempfile_in(folder).map_err(unwritable)?;
        copy.as_file().write_all(bytes).map_err(unwritable)?;
        let request = Request { sheet: Some(sheet), tests: Some(self.test.name.trim()), ..Request::default() };
        let Err(Problems(problems)) = checking::plan(self.setup, self.rig, copy.path(), request) else { return Ok(()) };
        let is_ours = |problem: &Problem| match &problem.place {
            Some(Place::Cell(cell)) => cell.sheet.name == sheet && is_new(cell.row, cell.column),
            place => matches!(place, Some(Place::File(_))),
        };
        let for_the_page = |problem: Problem| {
            let give = missing_variable(&problem).map(|_| "type the value itself, or add it to the sheet Texts".into());
            Problem { place: None, help: give.or(problem.help.clone()), ..problem }
        };
        Ok(Problems(problems.into_iter().filter(is_ours).map(for_the_page).collect()).or(())?)
    }
}

/// Each block has the recorded rows, and below them the screen's other objects, for the tests to come.
fn blocks_of(test: &Recorded, maps: &DeviceMaps, wrappers: &Wrappers) -> Result<Vec<TemplateBlock>, Problem> {
    let (mut names, mut blocks) = (Vec::new(), Vec::new());
    for steps in test.blocks() {
        let (screen, name) = (maps[&steps[0].device].screen(&steps[0].screen)?, steps[0].block_name(&names));
        let rows = steps.iter().map(|step| TemplateRow::new(&*screen.object(&step.object)?, &step.value, wrappers));
        let mut rows = rows.collect::<Result<Vec<TemplateRow>, Problem>>()?;
        let others = TemplateBlock::of(screen, "", wrappers)?.rows.into_iter();
        // GEN would capture those too.
        let others = others.filter(|_| steps[0].mode != Mode::Gen);
        rows.extend(others.filter(|row| steps.iter().all(|step| step.object != row.name)));
        names.push(name.clone());
        blocks.push(TemplateBlock { name, mode: steps[0].mode, rows });
    }
    Ok(blocks)
}
