//! Describes the project, the rig and the map for the page.

use serde_json::{Value as Json, json};

use super::history::History;
use super::refusal::all_shown;
use super::shared::Published;
use super::{maps, workbooks};
use crate::base::{Problems, Project, TomlFile};
use crate::gui_map::GuiMap;
use crate::wrappers::Wrappers;

/// All that the page shows of the project.
pub fn state(Published { setup, link, jog }: &Published) -> Json {
    let (project, files, mut problems) = (&setup.project, setup.files_stamp(), Problems::default());
    Project::root_of(&project.root).map(|root| problems.note(Project::around(root)));
    let rig = setup.has_rig().then(|| problems.note(setup.rig())).flatten();
    let wrappers = problems.note(setup.wrappers());
    let types = wrappers.iter().flat_map(Wrappers::types).map(|(name, wrapper)| {
        json!({ "name": name, "kind": format!("{:?}", wrapper.kind()).to_lowercase(), "hint": wrapper.hint() })
    });
    let device = rig.as_ref().map(|(_, device)| device).filter(|device| setup.has_map(device));
    let map = device.and_then(|device| problems.note(maps::described(project, &device.map)));
    let own_rig = problems.note(TomlFile::open(&setup.own_rig_path()));
    problems.drop_repeats();
    json!({
        "project": project.root.file_name().map(|name| name.to_string_lossy()),
        "files": files,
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
        "instruments": rig.iter().flat_map(|(file, _)| file.instrument_names()).collect::<Vec<_>>(),
        "maps": GuiMap::names(project),
        "map": map,
        "types": types.collect::<Vec<_>>(),
        "books": workbooks::writable(project),
        "workbooks": workbooks::everywhere(project),
        "variables": setup.variables.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        "lastChange": History::of(project).entries().find(|entry| !entry.is_undone),
        "problems": all_shown(&problems.0),
        "link": link,
        "jog": jog,
    })
}
