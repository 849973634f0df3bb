//! The rig file: TOML in, a description of the bench out, with every number vetted. No hardware is opened.

mod calibration;
mod links;
mod load;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub(super) use calibration::{Calibration, write_camera_corners};
pub(super) use links::{Address, Driver, UsbMode, VncServer, Watched};

use super::gate::{Berth, Gate};
use super::remote::keys;
use super::space::{BedMm, Tip};
use crate::base::{Place, Problem, Problems, Project, name_key, shown_path};

#[derive(Clone, Debug)]
pub struct RigFile {
    /// None for the built-in rig.
    pub(super) path: Option<PathBuf>,
    pub(super) robot: Option<RobotEntry>,
    pub(super) sim: Option<crate::sim::Options>,
    devices: Vec<DeviceEntry>,
    commands: BTreeMap<String, Command>,
}

#[derive(Clone, Debug)]
pub struct DeviceEntry {
    pub name: String,
    /// The name of its GUI map.
    pub map: String,
    pub place: Place,
    pub(super) link: Link,
}

/// How a device is pressed and seen.
#[derive(Clone, Debug)]
pub enum Link {
    Still(PathBuf),
    Robot(Box<Taught>),
    Remote(Address),
}

/// A device under the robot's finger.
#[derive(Clone, Debug)]
pub struct Taught {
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

#[derive(Clone, Debug)]
pub struct RobotEntry {
    pub driver: Driver,
    /// Or the name of its program.
    pub port: String,
    pub baud: u32,
    /// Without homing switches, places count from a mark on which the arm starts and parks.
    pub homing: bool,
    pub safe_z: f64,
    pub park: Tip,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CameraEntry {
    pub source: String,
    pub latency: Duration,
    pub usb: UsbMode,
    pub place: Place,
}

impl CameraEntry {
    /// Without a password, which may stand before an `@`, after a `?`, or after a `=` in the path.
    pub fn shown_source(&self) -> String {
        let Some((scheme, rest)) = self.source.split_once("://") else { return self.source.clone() };
        let rest = rest.rsplit('@').next().and_then(|rest| rest.split(['?', '=']).next());
        format!("{scheme}://{}", rest.unwrap_or_default())
    }
}

/// A program that a sheet may start with `CALL`.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// Where it runs: beside the rig file.
    pub folder: PathBuf,
}

impl RigFile {
    const BUILT_IN: &str = "sim";

    /// The rig that `--rig` names, else `TAPSHEET_RIG`, else the project's settings.
    pub fn choose(project: &Project, flag: Option<&str>) -> Result<RigFile, Problems> {
        let variable = std::env::var("TAPSHEET_RIG").ok().filter(|name| !name.is_empty());
        let given = flag.or(variable.as_deref()).map(|name| (name, Path::new("")));
        let settings = project.root.join(Project::FILE);
        let (name, folder) =
            given.or(project.settings.rig.as_deref().map(|name| (name, &*project.root))).ok_or_else(|| {
                Problem::new("no rig is chosen").at(settings.as_path()).help(
                "give --rig FILE, set TAPSHEET_RIG, or add rig = \"FILE\" to the settings; `sim` is the simulated rig",
            )
            })?;
        if name == RigFile::BUILT_IN {
            return RigFile::built_in();
        }
        // A name that the current folder does not hold may be meant from the project's root.
        let path = [folder.join(name), project.root.join(name)].into_iter().find(|path| path.is_file());
        RigFile::load(&path.ok_or_else(|| {
            let help = "`tapsheet teach` writes one, or see docs/rig.md; `sim` is the simulated rig";
            Problem::new(format!("there is no rig file {}", shown_path(&folder.join(name))))
                .at(if given.is_some() { Path::new(name) } else { &settings })
                .help(if name.contains(char::is_control) { Problem::BACKSLASH } else { help })
        })?)
    }

    pub(super) fn built_in() -> Result<RigFile, Problems> {
        Ok(RigFile { path: None, ..RigFile::parse(Path::new(RigFile::BUILT_IN), "[sim]")? })
    }

    pub fn parse(path: &Path, text: &str) -> Result<RigFile, Problems> {
        load::parse(path, text)
    }

    pub fn load(path: &Path) -> Result<RigFile, Problems> {
        let unread = |error| Problem::io("read", path, error);
        load::parse(&std::path::absolute(path).map_err(unread)?, &std::fs::read_to_string(path).map_err(unread)?)
    }

    /// As reports give it.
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

    pub(super) fn place(&self) -> Place {
        self.path.as_deref().unwrap_or(Path::new(RigFile::BUILT_IN)).into()
    }

    /// The limits that it teaches, if it has a robot.
    pub(super) fn gate(&self) -> Option<Gate> {
        let berths = self.devices.iter().filter_map(DeviceEntry::taught).map(Berth::new).collect();
        Some(Gate::new(self.robot.as_ref()?, berths))
    }

    /// In the order of the file, and at least one. A test starts on the first.
    pub fn devices(&self) -> &[DeviceEntry] {
        &self.devices
    }

    pub fn device(&self, name: &str) -> Option<&DeviceEntry> {
        self.devices.iter().find(|device| name_key(&device.name) == name_key(name))
    }

    /// Whether a person presses any of its devices.
    pub fn needs_operator(&self) -> bool {
        self.devices.iter().any(|device| matches!(device.link, Link::Remote(Address::Manual(_))))
    }

    pub fn command(&self, name: &str) -> Option<&Command> {
        named(&self.commands, name)
    }

    pub fn command_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.commands.keys().map(String::as_str)
    }
}

impl DeviceEntry {
    /// A person can press any key. A still picture stands in for any device, so that workbooks can be checked with no
    /// rig at hand.
    pub fn has_any_key(&self) -> bool {
        matches!(self.link, Link::Still(_) | Link::Remote(Address::Manual(_)))
    }

    pub fn is_under_robot(&self) -> bool {
        self.taught().is_some()
    }

    /// Whether it is under the robot, and was not calibrated with the corners that it has now.
    pub fn needs_calibration(&self) -> bool {
        self.taught()
            .is_some_and(|taught| taught.calibration.as_ref().is_none_or(|known| !known.is_for(taught.corners)))
    }

    /// The screen's width and height in millimetres.
    pub fn glass_mm(&self) -> Option<[f64; 2]> {
        self.taught().map(super::glass::Glass::new).map(|glass| [glass.across.length(), glass.down.length()])
    }

    /// The names of the keys beside its screen.
    pub fn hard_keys(&self) -> Vec<&str> {
        let names = |keys: &[(&'static str, u32)]| keys.iter().map(|(name, _)| *name).collect();
        match &self.link {
            Link::Robot(taught) => taught.keys.keys().map(String::as_str).collect(),
            Link::Remote(Address::Vnc(_)) => names(keys::VNC),
            Link::Remote(Address::Adb(_)) => names(keys::ANDROID),
            Link::Remote(Address::Manual(_)) | Link::Still(_) => Vec::new(),
        }
    }

    /// What to do about a key that it lacks.
    pub fn help_on_keys(&self) -> String {
        match self.link {
            Link::Remote(_) => format!("its keys are {}", self.hard_keys().join(", ")),
            Link::Robot(_) | Link::Still(_) => "teach it in the rig file".into(),
        }
    }

    pub(super) fn taught(&self) -> Option<&Taught> {
        match &self.link {
            Link::Robot(taught) => Some(taught),
            Link::Still(_) | Link::Remote(_) => None,
        }
    }
}

pub(super) fn named<'a, T>(entries: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
    entries.iter().find(|(known, _)| name_key(known) == name_key(name)).map(|(_, entry)| entry)
}
