//! Finds the tests that a change of the map or of the rig would break.

use std::collections::{BTreeMap, HashMap};

use super::setup::Setup;
use super::{checking, workbooks};
use crate::base::{CellRef, Place, Problem, Variables};
use crate::gui_map::{GuiMap, Object};
use crate::plan::authoring::uses::{ColumnRole, MapUse, TableColumn, columns_of};
use crate::plan::{Form, Request, Usage};
use crate::rig::RigFile;
use crate::sheet::Locale;
use crate::wrappers::Wrappers;

/// One problem for each test that uses something which `new` has lost or retyped, or a value that it no longer takes.
pub fn of_map(setup: &Setup, old: &GuiMap, new: &GuiMap) -> Vec<Problem> {
    let (Ok(wrappers), Ok(locale)) = (setup.wrappers(), Locale::named(&setup.project.settings.locale)) else {
        return Vec::new();
    };
    if keeps_everything(old, new) {
        return Vec::new();
    }
    let comparison = Comparison { old, new, wrappers, point: locale.point() };
    let books = workbooks::open_all(&setup.project);
    let columns: Vec<_> = books.iter().flat_map(|book| columns_of(book, |used| comparison.harm_to(used))).collect();
    if columns.iter().all(|column| column.finding.is_none()) {
        return Vec::new();
    }
    let mut usage = Usage::default();
    for (rig, _) in setup.rig().iter() {
        let plans = books.iter().filter_map(|book| checking::plan(setup, rig, book.path(), Request::default()).ok());
        plans.for_each(|(plan, _)| usage.add(&plan));
    }
    let problem = |(column, why): (&TableColumn, String)| {
        Problem::new(format!("test {}: {why}", column.name)).at(Place::Sheet(column.title.sheet.clone()))
    };
    with_dependents(&columns, &usage).into_iter().filter(|(it, _)| it.role == ColumnRole::Test).map(problem).collect()
}

/// Most changes only add or move something. No workbook need be opened for those.
fn keeps_everything(old: &GuiMap, new: &GuiMap) -> bool {
    let outline = |object: &Object| format!("{} {:?} {}", object.kind, object.capabilities, object.locator.is_blank());
    old.screens.iter().all(|screen| {
        let Ok(now) = new.screen(&screen.name) else { return false };
        let is_kept = |object: &Object, name| now.object(name).is_ok_and(|now| outline(&now) == outline(object));
        screen.objects.iter().all(|object| object.names().all(|name| is_kept(object, name)))
    })
}

struct Comparison<'a> {
    old: &'a GuiMap,
    new: &'a GuiMap,
    wrappers: Wrappers,
    point: &'static str,
}

impl Comparison<'_> {
    fn harm_to(&self, used: MapUse) -> Option<String> {
        let screen = self.old.screen(used.screen).ok()?;
        let Ok(new_screen) = self.new.screen(used.screen) else {
            return Some(format!("it uses the screen \"{}\"", screen.name));
        };
        let (name, text) = used.cell?;
        let old = screen.object(name).ok()?;
        let Ok(new) = new_screen.object(name) else { return Some(format!("it uses the object \"{name}\"")) };
        if old.kind != new.kind {
            return Some(format!("it uses \"{name}\" as the type {}", old.kind));
        }
        let value = Form::of(text).ok()?.value(&Variables::default(), self.point).ok()?;
        self.wrappers.compile(&old, used.mode, &value).ok()?;
        let problem = self.wrappers.compile(&new, used.mode, &value).err()?;
        Some(if old.secret { format!("\"{name}\" would not take its value") } else { problem.message })
    }
}

/// The columns that have a finding, and those that run one of them: by a link, or as their setup or teardown.
fn with_dependents<'a>(columns: &'a [TableColumn], usage: &Usage) -> Vec<(&'a TableColumn, String)> {
    let by_sequence: HashMap<&CellRef, &TableColumn> =
        columns.iter().map(|column| (&column.sequence, column)).collect();
    let mut found = BTreeMap::new();
    let mut waiting: Vec<_> = columns.iter().filter_map(|column| Some((column, column.finding.clone()?))).collect();
    while let Some((column, why)) = waiting.pop() {
        if found.contains_key(&column.title) {
            continue;
        }
        let links = usage.columns.get(&column.title).into_iter().flat_map(|used| &used.links);
        let sheet = if column.role == ColumnRole::Fixture { columns } else { &[] };
        let tests = sheet.iter().filter(|it| it.role == ColumnRole::Test && it.title.sheet == column.title.sheet);
        let callers = links.filter_map(|link| by_sequence.get(link).copied()).chain(tests);
        let callers = callers.filter(|caller| caller.finding.is_none());
        waiting.extend(callers.map(|caller| (caller, format!("{why}, through {}", column.name))));
        found.insert(&column.title, (column, why));
    }
    found.into_values().collect()
}

/// What `check` would find with the new rig that it does not find with the old one.
pub fn of_rig(setup: &Setup, old: &RigFile, new: &RigFile) -> Vec<Problem> {
    let keeps = |own: &crate::rig::DeviceEntry| {
        let has_keys = |keys: Vec<&str>| own.hard_keys().iter().all(|key| keys.contains(key));
        new.device(&own.name).is_some_and(|now| now.map == own.map && has_keys(now.hard_keys()))
    };
    if old.devices().iter().all(keeps) {
        return Vec::new();
    }
    let problems = |rig: &RigFile| -> Vec<Problem> {
        let books = workbooks::everywhere(&setup.project).into_iter().map(|book| setup.project.root.join(book));
        books
            .filter_map(|book| checking::plan(setup, rig, &book, Request::default()).err())
            .flat_map(|it| it.0)
            .collect()
    };
    let known = problems(old);
    let is_new = |problem: &Problem| matches!(problem.place, Some(Place::Cell(_))) && !known.contains(problem);
    problems(new).into_iter().filter(is_new).collect()
}
