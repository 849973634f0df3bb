//! Tells whether a rig can carry out a step, so that `check` finds out before anything moves.

use super::config::instruments::{InstrumentEntry, InstrumentKind};
use super::config::{Address, DeviceEntry, DeviceLink, RigFile, hard_keys};
use super::geometry::lens::Lens;
use super::geometry::rectify::{View, out_of_view};
use crate::base::{Problem, Size, did_you_mean, name_key, one_number};
use crate::gui_map::{InstrumentRole, InstrumentUse, Object};

impl RigFile {
    /// `device` counts in [`RigFile::devices`], and `size` is that of its map. `acts` is false for a step that only reads.
    pub fn validate_step(&self, device: usize, size: Size, object: &Object, acts: bool) -> Result<(), Problem> {
        if let Some(used) = &object.capabilities.instrument {
            return self.validate_instrument(used, acts);
        }
        let device = &self.devices()[device];
        if object.is_beside_screen {
            validate_view(device, size, object)?;
        }
        if acts { self.validate_action(device, object) } else { Ok(()) }
    }

    /// Whether the text that a step sets stays a mere value on its instrument's wire.
    pub fn validate_entry(&self, object: &Object, text: &str) -> Result<(), Problem> {
        match &object.capabilities.instrument {
            Some(InstrumentUse { name, role: InstrumentRole::Value(channel) }) if one_number(text).is_none() => {
                self.instrument(name)?.validate_text(channel, text)
            }
            _ => Ok(()),
        }
    }

    fn instrument(&self, name: &str) -> Result<&InstrumentEntry, Problem> {
        self.instruments.iter().find(|entry| entry.is_named(name)).ok_or_else(|| {
            let help = did_you_mean(name, self.instrument_names());
            Problem::new(format!("the rig {} has no instrument \"{name}\"", self.name())).help(
                help.unwrap_or(format!("add a table [instrument.{name}] to the rig file; see docs/instruments.md")),
            )
        })
    }

    fn validate_instrument(&self, InstrumentUse { name, role }: &InstrumentUse, acts: bool) -> Result<(), Problem> {
        let entry = self.instrument(name)?;
        let needed = match (role, &entry.kind) {
            (InstrumentRole::Value(channel), _) => return entry.validate_channel(channel),
            (InstrumentRole::Relay, InstrumentKind::Relay(relay)) if !acts && !relay.channel.can_be_read() => {
                return Err(entry.problem("can be switched, but not read").help("give it a `query` or a `path`"));
            }
            (InstrumentRole::SendsLines, _) if entry.takes_lines() => return Ok(()),
            (InstrumentRole::ReadsLines, InstrumentKind::Console(_))
            | (InstrumentRole::Relay, InstrumentKind::Relay(_))
            | (InstrumentRole::Sound, InstrumentKind::Microphone(_)) => return Ok(()),
            (InstrumentRole::SendsLines, _) => "serial or tcp",
            (InstrumentRole::ReadsLines, _) => "serial, tcp or logcat",
            (InstrumentRole::Relay, _) => "relay",
            (InstrumentRole::Sound, _) => "microphone",
        };
        Err(entry.problem(format_args!("is {}, and this object needs one of the kind {needed}", entry.kind_in_words())))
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
