//! Describes a rig as its rig file does, with every number validated. It opens no hardware.

mod calibration;
pub mod command;
mod edits;
pub mod hard_keys;
pub mod instruments;
pub mod links;
mod load;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) use calibration::{CalibratedHeights, Calibration, write_camera_corners};
pub(super) use links::{Address, Driver, ManualDevice, UsbMode, VncServer};

use super::geometry::coordinates::{BedMm, Tip};
use super::geometry::screen_plane::ScreenPlane;
use crate::base::{Place, Problem, name_key, shown_path};
use command::Command;
use instruments::InstrumentEntry;
use links::CameraEntry;

#[derive(Clone, Debug)]
pub struct RigFile {
    /// None for the built-in rig.
    pub(super) path: Option<PathBuf>,
    pub(super) robot: Option<RobotEntry>,
    pub(super) sim: Option<crate::sim::Options>,
    pub(super) devices: Vec<DeviceEntry>,
    pub(super) instruments: Vec<InstrumentEntry>,
    commands: BTreeMap<String, Command>,
    /// Whether a person stands in for the robot.
    is_manual: bool,
}

#[derive(Clone, Debug)]
pub struct DeviceEntry {
    pub name: String,
    /// The name of its GUI map.
    pub map: String,
    pub place: Place,
    pub(super) link: DeviceLink,
    pub(super) has_touchscreen: bool,
    /// Tests switch it off or restart it. While its connection is down, its screen then counts as dark.
    pub(super) restarts: bool,
}

/// How a device is pressed and seen.
#[derive(Clone, Debug)]
pub enum DeviceLink {
    Still(PathBuf),
    Robot(Box<RobotDevice>),
    /// It is asked for each picture, over a connection or through a camera that watches a person.
    Polled(Address),
}

/// A device under the robot's finger.
#[derive(Clone, Debug)]
pub struct RobotDevice {
    /// Clockwise from the top left, as are the heights of the glass.
    pub corners: [BedMm; 4],
    pub glass_z: [f64; 4],
    pub hover_mm: f64,
    pub press_mm: f64,
    /// Where the finger just touches each key.
    pub keys: BTreeMap<String, Tip>,
    pub camera: CameraEntry,
    pub calibration: Option<Calibration>,
}

impl RobotDevice {
    pub fn plane(&self) -> ScreenPlane {
        ScreenPlane::new(self.corners, self.glass_z)
    }
}

#[derive(Clone, Debug)]
pub struct RobotEntry {
    pub driver: Driver,
    /// The serial port, or the name of the robot's program.
    pub port: String,
    pub baud: u32,
    /// Without homing switches, places count from a mark on which the arm starts and parks.
    pub homing: bool,
    pub safe_z: f64,
    pub park: Tip,
    pub place: Place,
}

impl RobotEntry {
    /// As `HOST:PORT`, if the controller is on the network.
    pub fn tcp_address(&self) -> Option<&str> {
        self.port.strip_prefix("tcp://")
    }
}

impl RigFile {
    const BUILT_IN: &str = "sim";

    /// The rig's name in reports.
    pub fn name(&self) -> String {
        match &self.path {
            None => RigFile::BUILT_IN.into(),
            Some(path) if self.sim.is_some() => format!("{} (simulated)", shown_path(path)),
            Some(path) => shown_path(path),
        }
    }

    /// None for the built-in rig.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn is_simulated(&self) -> bool {
        self.sim.is_some()
    }

    /// False if its robot counts from a mark. Positions from the two kinds of zero cannot be compared.
    pub fn has_homing_switches(&self) -> bool {
        self.robot.as_ref().is_none_or(|robot| robot.homing)
    }

    pub(super) fn place(&self) -> Place {
        self.path.as_deref().unwrap_or(Path::new(RigFile::BUILT_IN)).into()
    }

    /// In the order of the file, and at least one. A test starts on the first.
    pub fn devices(&self) -> &[DeviceEntry] {
        &self.devices
    }

    pub fn device(&self, name: &str) -> Option<&DeviceEntry> {
        self.devices.iter().find(|device| name_key(&device.name) == name_key(name))
    }

    /// For the VNC server of a device, in place of the one in the environment.
    pub fn give_password(&mut self, device: &str, password: &str) {
        let link = self.devices.iter_mut().find(|own| own.name == device).map(|device| &mut device.link);
        if let Some(DeviceLink::Polled(Address::Vnc(server))) = link {
            server.password = Some(links::Password(password.into()));
        }
    }

    /// Whether a person presses any of its devices.
    pub fn needs_operator(&self) -> bool {
        self.is_manual && self.devices.iter().any(DeviceEntry::is_only_watched)
    }

    pub fn instrument_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.instruments.iter().map(|instrument| instrument.name.as_str())
    }

    pub fn command(&self, name: &str) -> Option<&Command> {
        named(&self.commands, name)
    }

    pub fn command_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.commands.keys().map(String::as_str)
    }
}

impl DeviceEntry {
    /// Whether every key name is accepted. A person can press any key. A still picture accepts any, so that workbooks
    /// can be checked with no rig.
    pub fn has_any_key(&self) -> bool {
        matches!(self.link, DeviceLink::Still(_) | DeviceLink::Polled(Address::Manual(_)))
    }

    /// Whether a camera sees it, and no robot presses it.
    pub(super) fn is_only_watched(&self) -> bool {
        matches!(self.link, DeviceLink::Polled(Address::Manual(_)))
    }

    pub fn is_under_robot(&self) -> bool {
        self.taught().is_some()
    }

    /// Whether it is under the robot, and was not calibrated with the corners and heights that it has now.
    pub fn needs_calibration(&self) -> bool {
        self.taught().is_some_and(|taught| taught.calibration.is_none() || taught.edited_since_calibration().is_some())
    }

    /// The screen's width and height in millimetres.
    pub fn screen_mm(&self) -> Option<[f64; 2]> {
        self.taught().map(RobotDevice::plane).map(|plane| [plane.across.length(), plane.down.length()])
    }

    /// The names of the keys beside its screen.
    pub fn hard_keys(&self) -> Vec<&str> {
        let names = |keys: &[(&'static str, u32)]| keys.iter().map(|(name, _)| *name).collect();
        match &self.link {
            DeviceLink::Robot(taught) => taught.keys.keys().map(String::as_str).collect(),
            DeviceLink::Polled(Address::Vnc(_)) => names(hard_keys::VNC),
            DeviceLink::Polled(Address::Adb(_)) => names(hard_keys::ANDROID),
            DeviceLink::Polled(Address::Manual(_)) | DeviceLink::Still(_) => Vec::new(),
        }
    }

    /// What to do about a key that it lacks.
    pub fn help_on_keys(&self) -> String {
        match self.link {
            DeviceLink::Polled(_) => format!("its keys are {}", self.hard_keys().join(", ")),
            DeviceLink::Robot(_) | DeviceLink::Still(_) => "teach it in the rig file".into(),
        }
    }

    /// Adds the device's name and place to a problem.
    pub(super) fn problem(&self, problem: Problem) -> Problem {
        Problem { message: format!("device {}: {}", self.name, problem.message), ..problem }.at(self.place.clone())
    }

    pub(super) fn taught(&self) -> Option<&RobotDevice> {
        match &self.link {
            DeviceLink::Robot(taught) => Some(taught),
            DeviceLink::Still(_) | DeviceLink::Polled(_) => None,
        }
    }
}

pub fn named<'a, T>(entries: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
    entries.iter().find(|(known, _)| name_key(known) == name_key(name)).map(|(_, entry)| entry)
}
