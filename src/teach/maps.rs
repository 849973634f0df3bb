//! Applies the teach page's changes to a GUI map.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::history::History;
use super::refusal::{Answer, Concern};
use super::setup::Setup;
use super::toml_change::Change;
use super::{impact, map_pictures};
use crate::base::{Problem, Problems, Project, TomlFile, read_toml, write_unless_read_only};
use crate::gui_map::GuiMap;

/// The content of a map's file and of those that it extends, its own first.
pub fn described(project: &Project, name: &str) -> Result<Json, Problems> {
    #[derive(Deserialize)]
    struct Parent {
        #[serde(alias = "extends")]
        extend: Option<String>,
    }
    // Loading has made sure that the chain ends.
    let (map, mut files, mut next) = (GuiMap::load(project, name)?, Vec::new(), Some(name.to_owned()));
    while let Some(path) = next.map(|name| GuiMap::file(project, &name)) {
        files.push(TomlFile::open(&path)?.pairs());
        next = read_toml::<Parent>(&path)?.extend;
    }
    Ok(json!({ "name": name, "size": map.size, "files": files }))
}

/// The map as it would be after a change. Nothing is saved.
pub fn draft(setup: &Setup, change: Option<&Change>) -> Answer<Arc<GuiMap>> {
    let (map, Some(change)) = (setup.map()?, change) else { return setup.map() };
    let mut file = TomlFile::open(&map.path)?;
    change.apply(&mut file, &[Concern::EditedElsewhere])?;
    Ok(GuiMap::draft(&setup.project, file.path.clone(), file.text())?.into())
}

/// Saves a change, with the icons and glyphs that were taught for it.
pub fn save(setup: &Setup, mut change: Change, label: &str, despite: &[Concern]) -> Answer<()> {
    let (old, new) = (setup.map()?, draft(setup, Some(&change))?);
    let pictures = map_pictures::adopt(setup, &mut change.patch)?;
    let mut file = TomlFile::open(&old.path)?;
    change.apply(&mut file, despite)?;
    validate(setup, &old, &new, despite)?;
    let paths: Vec<_> = std::iter::once(&file.path).chain(pictures.iter().map(|(path, _)| path)).cloned().collect();
    Ok(History::of(&setup.project).record(label, &paths, || {
        pictures.iter().try_for_each(|(path, bytes)| write_unless_read_only(path, bytes))?;
        file.save()
    })?)
}

/// Refuses only new mistakes, so that the tester can fix the old ones one by one. It asks before tests break.
pub fn validate(setup: &Setup, old: &GuiMap, new: &GuiMap, despite: &[Concern]) -> Answer<()> {
    let wrappers = setup.wrappers()?;
    let [known, mut found] = [old, new].map(|map| {
        let mut problems = wrappers.validate(map).err().unwrap_or_default();
        problems.0.extend(map.screens.iter().filter(|screen| screen.name.trim().starts_with('#')).map(|screen| {
            Problem::new(format!("a sequence could not name the screen \"{}\"", screen.name))
                .help("leave out the # at its start, which begins a comment")
        }));
        problems
    });
    found.0.retain(|problem| known.0.iter().all(|known| known.message != problem.message));
    found.or(())?;
    Concern::BreaksTests.raise(despite, || impact::of_map(setup, old, new))
}
