//! Holds the project, rig and device that are being taught. It reads the files for each request, because an editor
//! may change them.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::screen_reader::Scene;
use super::toml_patch::{Patch, TomlFile};
use super::{Answer, workbooks};
use crate::base::{Problem, Problems, Project, Settings, Size, Variables};
use crate::gui_map::GuiMap;
use crate::rig::{DeviceEntry, RigFile};
use crate::vision::Picture;
use crate::wrappers::Wrappers;

const RIG_FILE: &str = "rig.toml";
/// A new map's shorter side, where the screen's own pixels are not known.
const SHORTER_SIDE: f64 = 480.0;

pub struct Setup {
    pub project: Project,
    /// From `--rig`, or as chosen on the page.
    rig: Option<String>,
    pub device: Option<String>,
    /// The workbooks' texts, read when a map first needs them.
    texts: RefCell<Option<Variables>>,
}

impl Setup {
    /// Nothing is written until the tester chooses a rig.
    pub fn new(folder: &Path, rig: Option<String>) -> Result<Setup, Problem> {
        let root = dunce::canonicalize(folder).or_else(|_| std::path::absolute(folder));
        let root = root.map_err(|error| Problem::io("find", folder, error))?;
        let project = match Project::root_of(&root) {
            Some(_) => Project::around(&root)?,
            None => Project { root, settings: Settings::default() },
        };
        Ok(Setup { project, rig, device: None, texts: RefCell::default() })
    }

    pub(super) fn has_rig(&self) -> bool {
        self.rig.is_some() || self.project.settings.rig.is_some() || std::env::var_os("TAPSHEET_RIG").is_some()
    }

    pub fn rig(&self) -> Result<(RigFile, DeviceEntry), Problems> {
        let file = RigFile::choose(&self.project, self.rig.as_deref())?;
        let device = self.device.as_ref().and_then(|name| file.device(name)).unwrap_or(&file.devices()[0]).clone();
        Ok((file, device))
    }

    /// The file that describes real hardware, or would.
    pub fn own_rig_path(&self) -> PathBuf {
        let named = [&self.rig, &self.project.settings.rig].map(|name| RigFile::choose(&self.project, name.as_deref()));
        let file = named.into_iter().flatten().find(|file| !file.is_simulated());
        file.and_then(|file| file.path().map(PathBuf::from)).unwrap_or(self.project.root.join(RIG_FILE))
    }

    /// Chooses the rig for this session, and for the project's runs unless it has a real rig already.
    pub fn use_rig(&mut self, name: &str) -> Result<(), Problem> {
        if self.project.settings.rig.as_deref().is_none_or(|old| old == "sim") {
            let mut settings = TomlFile::open(&self.project.root.join(Project::FILE))?;
            settings.merge(&Patch::from_iter([("rig".into(), name.into())]))?;
            settings.save()?;
            self.project.settings.rig = Some(name.into());
        }
        (self.rig, self.device) = (Some(name.into()), None);
        Ok(())
    }

    /// Writes nothing unless a run would accept the result.
    pub fn save_rig(&mut self, patch: &Patch, device: String, size: Option<Size>) -> Answer<()> {
        if patch.keys().any(|key| !["robot", "camera", "device"].contains(&key.as_str())) {
            return Err(Problem::new("the page sets up only the robot, the camera and the devices").into());
        }
        let mut file = TomlFile::open(&self.own_rig_path())?;
        file.merge(patch)?;
        let rig = RigFile::parse(&file.path, &file.text())?;
        let entry = rig.device(&device).ok_or_else(|| Problem::new(format!("the rig has no device \"{device}\"")))?;
        // A device that gives its own pixels is asked for their number when it is connected.
        if size.is_some() || entry.is_under_robot() {
            self.make_map(entry, size)?;
        }
        file.save()?;
        self.use_rig(&file.path.strip_prefix(&self.project.root).unwrap_or(&file.path).to_string_lossy())?;
        self.device = Some(device);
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
        let settings = self.project.root.join(Project::FILE);
        if settings.exists() { Ok(()) } else { TomlFile::open(&settings)?.save() }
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

    /// What `${NAME}` stands for in a map's texts: the first language of the workbooks' sheets `Texts`.
    pub fn variables(&self, map: &GuiMap) -> Variables {
        let screens = || map.screens.iter();
        let locators = screens().filter_map(|screen| screen.shows.as_ref());
        let locators = locators.chain(map.popups.iter().flat_map(|popup| [&popup.shows, &popup.dismiss]));
        let objects = screens().flat_map(|screen| &screen.objects).flat_map(|object| object.texts());
        if !locators.flat_map(|locator| locator.texts()).chain(objects).any(|text| text.contains("${")) {
            return Variables::default();
        }
        self.texts.borrow_mut().get_or_insert_with(|| workbooks::texts(&self.project)).clone()
    }

    pub fn scene(&self, map: Arc<GuiMap>, picture: Picture) -> Scene {
        Scene { variables: self.variables(&map), map, picture }
    }
}
