//! Holds a map's file while it is changed, and loads it as a run would before it is saved.

use serde_json::json;

use crate::base::{Problem, Problems, Project, Size, TomlFile, stays_inside};
use crate::gui_map::GuiMap;

pub struct MapDraft<'a> {
    project: &'a Project,
    pub file: TomlFile,
}

impl<'a> MapDraft<'a> {
    /// `size` is asked only for a map that does not exist yet.
    pub fn open<E: From<Problem>>(
        project: &'a Project,
        name: &str,
        size: impl FnOnce() -> Result<Size, E>,
    ) -> Result<MapDraft<'a>, E> {
        if name.trim().is_empty() || !stays_inside(name) {
            return Err(Problem::new(format!("\"{name}\" is no name for a map")).help("give a plain name").into());
        }
        let mut file = TomlFile::open(&GuiMap::file(project, name))?;
        if !file.path.exists() {
            file.merge(&[("size".to_owned(), json!(size()?))].into_iter().collect())?;
        }
        Ok(MapDraft { project, file })
    }

    pub fn load(&self) -> Result<GuiMap, Problems> {
        GuiMap::draft(self.project, self.file.path.clone(), self.file.text())
    }

    pub fn save(&self) -> Result<(), Problem> {
        let folder = self.file.path.parent().unwrap_or(&self.file.path);
        std::fs::create_dir_all(folder).map_err(|error| Problem::io("make", folder, error))?;
        self.file.save()
    }
}
