//! Describes the project, the rig and the map for the page.

use serde_json::{Value as Json, json};

use super::setup::Setup;
use super::toml_patch::TomlFile;
use super::{maps, shown, workbooks};
use crate::base::Problems;
use crate::gui_map::GuiMap;
use crate::wrappers::Wrappers;

impl Setup {
    /// All that the page shows of the project.
    pub fn state(&self) -> Json {
        let mut problems = Problems::default();
        let rig = self.has_rig().then(|| problems.note(self.rig())).flatten();
        let wrappers = problems.note(self.wrappers());
        let types = wrappers.iter().flat_map(Wrappers::types).map(|(name, wrapper)| {
            json!({ "name": name, "kind": format!("{:?}", wrapper.kind()).to_lowercase(), "hint": wrapper.hint() })
        });
        let device = rig.as_ref().map(|(_, device)| device).filter(|device| self.has_map(device));
        let map = device.and_then(|device| problems.note(maps::described(&self.project, &device.map)));
        let own_rig = problems.note(TomlFile::open(&self.own_rig_path()));
        json!({
            "project": self.project.root.file_name().map(|name| name.to_string_lossy()),
            "rig": rig.as_ref().map(|(file, device)| json!({
                "name": file.name(),
                "simulated": file.is_simulated(),
                "devices": file.devices().iter().map(|device| &device.name).collect::<Vec<_>>(),
                "device": device.name,
                "underRobot": device.is_under_robot(),
                "calibrated": !device.needs_calibration(),
                "keys": device.hard_keys(),
            })),
            "rigFile": own_rig.map(|file| file.pairs()),
            "maps": GuiMap::names(&self.project),
            "map": map,
            "types": types.collect::<Vec<_>>(),
            "books": workbooks::all(&self.project),
            "problems": problems.0.iter().map(shown).collect::<Vec<_>>(),
        })
    }
}
