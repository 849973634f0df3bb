//! Undoes or redoes a change of the history, with the same care as the change itself was made.

use std::path::Path;

use super::history::History;
use super::impact;
use super::refusal::{Answer, Concern};
use super::setup::Setup;
use super::workbooks;
use crate::base::{Problem, stays_inside};
use crate::gui_map::GuiMap;

/// `undo` is false to redo. A second click then cannot reverse the first.
pub fn reverse(setup: &Setup, number: u64, undo: bool, despite: &[Concern]) -> Answer<()> {
    let history = History::of(&setup.project);
    let entry = history.entry(number).ok_or_else(|| Problem::new("this change is no longer in the history"))?;
    if entry.is_undone == undo {
        return Ok(());
    }
    let map = setup.map().ok();
    let maps = dunce::canonicalize(setup.project.gui_maps());
    // The history of a project that was copied may name files of the original.
    let is_ours = |file: &Path| {
        stays_inside(file) || file == setup.own_rig_path() || maps.as_ref().is_ok_and(|maps| file.starts_with(maps))
    };
    if let Some(file) = entry.files.iter().find(|file| !is_ours(file)) {
        return Err(Problem::new("this change is about a file of another project").at(file.as_path()).into());
    }
    for (file, content) in history.reversal(&entry)? {
        workbooks::require_closed(&file)?;
        let (Some(old), Some(bytes)) = (map.as_ref().filter(|map| map.path == file), content) else { continue };
        if let Ok(new) = GuiMap::draft(&setup.project, file, String::from_utf8_lossy(&bytes).into()) {
            Concern::BreaksTests.raise(despite, || impact::of_map(setup, old, &new))?;
        }
    }
    Ok(history.reverse(&entry)?)
}
