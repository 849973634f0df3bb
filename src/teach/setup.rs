//! Holds the project, rig and device that are being taught. It reads the files for each request, because an editor
//! may change them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::json;

use super::refusal::Answer;
use super::workbooks;
use crate::base::{Patch, Problem, Problems, Project, Settings, Size, TomlFile, Variables, short_fingerprint};
use crate::gui_map::GuiMap;
use crate::rig::{DeviceEntry, RigFile};
use crate::wrappers::Wrappers;

const RIG_FILE: &str = "rig.toml";
const SIMULATED: &str = "sim";
/// A new map's shorter side, where the screen's own pixels are not known.
const SHORTER_SIDE: f64 = 480.0;

#[derive(Clone)]
pub struct Setup {
    pub project: Project,
    /// From `--rig`.
    given_rig: Option<String>,
    /// As chosen on the page.
    chosen_rig: Option<String>,
    pub device: Option<String>,
    /// The VNC passwords that were typed on the page, by device. They are never written to a file.
    pub passwords: HashMap<String, String>,
    /// The values that were typed on the page, in place of `--var`.
    pub variables: Variables,
    /// The workbooks' texts, with the stamp of the files that they were read from.
    texts: Arc<Mutex<(String, Variables)>>,
}

/// Changes whenever one of the files is saved, added or removed.
fn stamp(files: impl Iterator<Item = PathBuf>) -> String {
    let facts = files.map(|file| (file.metadata().ok().map(|it| (it.len(), it.modified().ok())), file));
    short_fingerprint(&format!("{:?}", facts.collect::<Vec<_>>()))
}

impl Setup {
    /// Nothing is written until the tester chooses a rig.
    pub fn new(folder: &Path, given_rig: Option<String>) -> Result<Setup, Problem> {
        let root = dunce::canonicalize(folder).or_else(|_| std::path::absolute(folder));
        let root = root.map_err(|error| Problem::io("find", folder, error))?;
        let project = match Project::root_of(&root) {
            Some(_) => Project::around(&root)?,
            None => Project { root, settings: Settings::default() },
        };
        let (chosen_rig, device, passwords, variables, texts) = Default::default();
        Ok(Setup { project, given_rig, chosen_rig, device, passwords, variables, texts })
    }

    /// Follows an edit of the settings, or an undo. While the settings have a mistake, the old ones stay.
    pub fn reload(&mut self) {
        if !self.settings_path().exists() {
            self.project.settings = Settings::default();
        } else if let Ok(project) = Project::around(&self.project.root) {
            self.project = project;
        }
        self.chosen_rig.take_if(|name| name != SIMULATED && !self.project.root.join(name).exists());
    }

    pub fn settings_path(&self) -> PathBuf {
        self.project.root.join(Project::FILE)
    }

    fn rig_name(&self) -> Option<&str> {
        self.chosen_rig.as_deref().or(self.given_rig.as_deref())
    }

    pub fn has_rig(&self) -> bool {
        self.rig_name().is_some() || self.project.settings.rig.is_some() || std::env::var_os("TAPSHEET_RIG").is_some()
    }

    pub fn rig(&self) -> Result<(RigFile, DeviceEntry), Problems> {
        let file = self.with_passwords(RigFile::choose(&self.project, self.rig_name())?);
        let device = self.device.as_ref().and_then(|name| file.device(name)).unwrap_or(&file.devices()[0]).clone();
        Ok((file, device))
    }

    pub fn with_passwords(&self, mut file: RigFile) -> RigFile {
        self.passwords.iter().for_each(|(device, password)| file.give_password(device, password));
        file
    }

    /// The file that describes real hardware, or would.
    pub fn own_rig_path(&self) -> PathBuf {
        let names = [self.rig_name(), self.given_rig.as_deref(), self.project.settings.rig.as_deref()];
        let file = names.iter().flat_map(|name| RigFile::choose(&self.project, *name)).find(|it| !it.is_simulated());
        file.and_then(|file| file.path().map(PathBuf::from)).unwrap_or(self.project.root.join(RIG_FILE))
    }

    /// Chooses the rig for this session, and for the project's runs unless it has a real rig already.
    pub fn use_rig(&mut self, name: &str) -> Result<(), Problem> {
        if self.project.settings.rig.as_deref().is_none_or(|old| old == SIMULATED) {
            let mut settings = TomlFile::open(&self.settings_path())?;
            settings.merge(&Patch::from_iter([("rig".into(), name.into())]))?;
            settings.save()?;
            self.project.settings.rig = Some(name.into());
        }
        (self.chosen_rig, self.device) = (Some(name.into()), None);
        Ok(())
    }

    /// Writes an empty map for a device that has none. It also makes the folder a project, if it is not one yet.
    pub fn make_map(&self, device: &DeviceEntry, size: Option<Size>) -> Result<(), Problem> {
        if self.has_map(device) {
            return Ok(());
        }
        let path = GuiMap::file(&self.project, &device.map);
        workbooks::inside(&device.map)?;
        let [across, down] = device.screen_mm().unwrap_or([1.0; 2]);
        let side = |mm: f64| ((mm / across.min(down) * SHORTER_SIDE / 10.0).round() * 10.0) as u32;
        let mut map = TomlFile::open(&path)?;
        map.merge(&Patch::from_iter([("size".into(), json!(size.unwrap_or(Size::new(side(across), side(down)))))]))?;
        GuiMap::draft(&self.project, path, map.text()).map_err(|mut problems| problems.0.swap_remove(0))?;
        map.save()?;
        if self.settings_path().exists() { Ok(()) } else { TomlFile::open(&self.settings_path())?.save() }
    }

    pub fn has_map(&self, device: &DeviceEntry) -> bool {
        GuiMap::file(&self.project, &device.map).exists()
    }

    pub fn map(&self) -> Answer<Arc<GuiMap>> {
        Ok(GuiMap::load(&self.project, &self.rig()?.1.map)?.into())
    }

    pub fn wrappers(&self) -> Result<Wrappers, Problems> {
        Wrappers::load(&self.project)
    }

    /// What `${NAME}` stands for in a map's texts: the first language of the workbooks' sheets `Texts`, or else a
    /// value from the page.
    pub fn variables_for(&self, map: &GuiMap) -> Variables {
        let screens = || map.screens.iter();
        let locators = screens().filter_map(|screen| screen.shows.as_ref());
        let locators = locators.chain(map.popups.iter().flat_map(|popup| [&popup.shows, &popup.dismiss]));
        let objects = screens().flat_map(|screen| &screen.objects).flat_map(|object| object.texts());
        let uses_any = locators.flat_map(|locator| locator.texts()).chain(objects).any(|text| text.contains("${"));
        if uses_any { self.variables_with_texts() } else { self.variables.clone() }
    }

    pub fn variables_with_texts(&self) -> Variables {
        let (mut known, now) =
            (self.texts.lock().unwrap_or_else(PoisonError::into_inner), stamp(self.workbook_paths()));
        if known.0 != now {
            *known = (now, workbooks::texts(&self.project));
        }
        let mut variables = self.variables.clone();
        known.1.iter().for_each(|(name, text)| variables.set(name, text));
        variables
    }

    fn workbook_paths(&self) -> impl Iterator<Item = PathBuf> {
        workbooks::everywhere(&self.project).into_iter().map(|book| self.project.root.join(book))
    }

    /// The files, other than workbooks, on which the result of a test depends.
    pub fn files_behind_verdicts(&self) -> Vec<PathBuf> {
        let folders = [self.project.gui_maps(), self.project.wrappers()];
        let files =
            folders.iter().flat_map(|folder| workbooks::files_below(folder).into_iter().map(|it| folder.join(it)));
        files.chain([self.settings_path(), self.own_rig_path()]).collect()
    }

    /// Changes whenever a file that the page shows is saved.
    pub fn files_stamp(&self) -> String {
        let rigs = [self.rig_name(), self.project.settings.rig.as_deref()].into_iter().flatten();
        let rigs = rigs.map(|name| self.project.root.join(name));
        stamp(self.files_behind_verdicts().into_iter().chain(self.workbook_paths()).chain(rigs))
    }
}
