//! Saves the page's changes to the rig file. A change is kept only if the device can be reached and calibrated with it.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::history::History;
use super::impact;
use super::refusal::{Answer, Concern};
use super::rig_control::{RigControl, shown_findings};
use super::setup::Setup;
use super::toml_change::Change;
use crate::base::{Interrupt, Problem, Problems, Size, TomlFile};
use crate::gui_map::GuiMap;
use crate::rig::{self, DeviceEntry, Finding, RigFile};

#[derive(Deserialize)]
pub struct RigChange {
    #[serde(flatten)]
    change: Change,
    /// The device that is set up. None if the change only removes one.
    device: Option<String>,
    /// Of its map, if that is new.
    size: Option<Size>,
    /// Of its VNC server.
    password: Option<String>,
    #[serde(default)]
    despite: Vec<Concern>,
}

impl RigChange {
    /// Returns what the calibration has found. If any of that is a fault, the files are as they were.
    pub fn save(self, setup: &mut Setup, rig_control: &mut RigControl, interrupt: Interrupt) -> Answer {
        let (file, rig) = self.draft(setup)?;
        let history = History::of(&setup.project);
        let Some(name) = self.device else {
            history.record("Remove a device", std::slice::from_ref(&file.path), || file.save())?;
            rig_control.close();
            return Ok(json!([]));
        };
        let mut trial = setup.clone();
        trial.passwords.extend(self.password.map(|password| (name.clone(), password)));
        let rig = trial.with_passwords(rig);
        let device = rig.device(&name).ok_or_else(|| Problem::new(format!("the rig has no device \"{name}\"")))?;
        rig_control.close();
        let own_size = || rig::picture_size(&rig, device, interrupt.clone());
        let own_size = (!device.is_under_robot()).then(own_size).transpose()?;

        let paths = [file.path.clone(), setup.settings_path(), GuiMap::file(&setup.project, &device.map)];
        let mut change = history.begin(&format!("Set up device {name}"), &paths)?;
        let mut attempt = || -> Answer<Vec<Finding>> {
            trial.make_map(device, self.size.or(own_size))?;
            file.save()?;
            trial.use_rig(&file.path.strip_prefix(&setup.project.root).unwrap_or(&file.path).to_string_lossy())?;
            trial.device = Some(name.clone());
            change.commit()?;
            try_out(&trial, rig_control, device, interrupt.clone())
        };
        let findings = attempt();
        if findings.as_ref().is_ok_and(|findings| !findings.iter().any(Finding::is_fault)) {
            change.commit()?;
            *setup = trial;
        } else {
            change.roll_back()?;
        }
        Ok(shown_findings(&findings?))
    }

    /// The file after the change, not yet saved. It is refused unless a run would accept it.
    fn draft(&self, setup: &Setup) -> Answer<(TomlFile, RigFile)> {
        if self.change.patch.keys().any(|key| !["robot", "camera", "device"].contains(&key.as_str())) {
            return Err(Problem::new("the page sets up only the robot, the camera and the devices").into());
        }
        if self.device.as_ref().is_some_and(|name| name.trim().is_empty() || name.contains('~')) {
            return Err(Problem::new("the device needs a name without a ~")
                .help("give it a short one, such as A")
                .into());
        }
        let mut file = TomlFile::open(&setup.own_rig_path())?;
        let old = RigFile::parse(&file.path, &file.text());
        self.change.apply(&mut file, &self.despite)?;
        // The lines of a file that is not saved would tell the tester nothing.
        let unplaced = |Problems(all)| Problems(all.into_iter().map(|it| Problem { place: None, ..it }).collect());
        let rig = RigFile::parse(&file.path, &file.text()).map_err(unplaced)?;
        Concern::BreaksTests
            .raise(&self.despite, || old.map(|old| impact::of_rig(setup, &old, &rig)).unwrap_or_default())?;
        Ok((file, rig))
    }
}

/// Calibrates a device under the robot, or connects to any other.
fn try_out(
    setup: &Setup,
    rig_control: &mut RigControl,
    device: &DeviceEntry,
    interrupt: Interrupt,
) -> Answer<Vec<Finding>> {
    if !device.is_under_robot() {
        return rig_control.connect(setup, &[], interrupt).map(|()| Vec::new());
    }
    let findings = rig_control.calibrate(setup, interrupt)?;
    let calibrated = TomlFile::open(&setup.own_rig_path())?;
    if is_mirrored(&calibrated.plain()["device"][&device.name]["calibration"]) {
        let help = "mark the corners again: left and right, or top and bottom, were swapped. \
                    If they are right, switch off the camera's mirroring";
        return Ok(vec![Finding::Fault(Problem::new("with these corners, the screen would be mirrored").help(help))]);
    }
    // What went well would only hide what did not.
    let is_kept = !findings.iter().any(Finding::is_fault);
    Ok(findings.into_iter().filter(|finding| is_kept || !matches!(finding, Finding::Fine(_))).collect())
}

/// Whether the corners go round anticlockwise, both for the camera and for the robot. One alone proves nothing: a
/// camera may mirror its picture, and a robot may count an axis backwards.
fn is_mirrored(calibration: &Json) -> bool {
    let turn = |key: &str| {
        let [a, b, _, d]: [[f64; 2]; 4] = serde_json::from_value(calibration[key].clone()).ok()?;
        Some((b[0] - a[0]) * (d[1] - a[1]) - (b[1] - a[1]) * (d[0] - a[0]))
    };
    // A picture's y grows downwards, and a robot's upwards.
    turn("camera_corners").zip(turn("robot_corners")).is_some_and(|(seen, taught)| seen < 0.0 && taught > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn swapped_corners_are_told_from_a_mirroring_camera_and_from_a_reversed_axis() {
        let (down, up) = (json!([[0, 0], [9, 0], [9, 9], [0, 9]]), json!([[0, 0], [9, 0], [9, -9], [0, -9]]));
        let mirrored = |seen, taught| is_mirrored(&json!({ "camera_corners": seen, "robot_corners": taught }));
        assert!(mirrored(&up, &down));
        assert!(!mirrored(&down, &up) && !mirrored(&up, &up) && !mirrored(&down, &down));
    }
}
