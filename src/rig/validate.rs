//! Tells whether a rig can carry out a step, so that `check` finds out before anything moves.

use super::config::{Address, DeviceEntry, DeviceLink, RigFile, hard_keys};
use super::geometry::lens::Lens;
use super::geometry::rectify::{View, out_of_view};
use crate::base::{Problem, Size, did_you_mean, name_key};
use crate::gui_map::Object;

impl RigFile {
    /// `device` counts in [`RigFile::devices`], and `size` is that of its map. `acts` is false for a step that only reads.
    pub fn validate_step(&self, device: usize, size: Size, object: &Object, acts: bool) -> Result<(), Problem> {
        let device = &self.devices()[device];
        if object.is_beside_screen {
            validate_view(device, size, object)?;
        }
        if acts { self.validate_action(device, object) } else { Ok(()) }
    }

    fn validate_action(&self, device: &DeviceEntry, object: &Object) -> Result<(), Problem> {
        let can = &object.capabilities;
        if can.types_directly && (device.is_under_robot() || device.is_only_watched()) {
            return Err(hard_keys::cannot_type());
        }
        let keys: Vec<&String> = can.hard_key.iter().chain(&can.hard_keys).collect();
        if keys.is_empty() && !can.may_use_keys && !device.has_touchscreen {
            return Err(hard_keys::no_touchscreen(&device.name));
        }
        if !keys.is_empty() && device.is_only_watched() && !self.needs_operator() {
            return Err(Problem::new(format!("nothing on this rig presses the keys of the device {}", device.name))
                .help("name the relay that is wired to the key, as in instrument = \"ok key\""));
        }
        can.hard_keys.iter().try_for_each(|key| validate_key(device, key))
    }
}

fn validate_key(device: &DeviceEntry, key: &str) -> Result<(), Problem> {
    if device.has_any_key() || device.hard_keys().iter().any(|known| name_key(known) == name_key(key)) {
        return Ok(());
    }
    let help = did_you_mean(key, device.hard_keys()).unwrap_or(device.help_on_keys());
    Err(Problem::new(format!("the rig's device {} has no key \"{key}\"", device.name)).help(help))
}

/// Whether a camera sees an object that lies beside the screen.
fn validate_view(device: &DeviceEntry, size: Size, object: &Object) -> Result<(), Problem> {
    let area = object.locator.bounds(size.rect());
    let on_glass = object.rotation.rect(area, object.rotation.size(size));
    match &device.link {
        DeviceLink::Robot(taught) => {
            // A device that is not calibrated is refused when the rig is opened.
            let Some(known) = &taught.calibration else { return Ok(()) };
            let plane = taught.plane();
            let lens = Lens::through(plane.corners(), known.camera_corners, known.frame, known.distortion);
            let shows = |lens| on_glass.corners().iter().all(|&at| View { lens, plane, size }.shows(at, known.frame));
            if lens.is_none_or(shows) { Ok(()) } else { Err(out_of_view(area)) }
        }
        // Only an open camera tells how large its frames are, and no robot moves on such a rig.
        DeviceLink::Polled(Address::Manual(_)) => Ok(()),
        DeviceLink::Polled(Address::Vnc(_) | Address::Adb(_)) | DeviceLink::Still(_) => {
            let what =
                format!("\"{}\" lies beside the screen, and no camera sees the device {}", object.name, device.name);
            Err(Problem::new(what).help("run this test on a rig with a camera, or correct the object's box"))
        }
    }
}
