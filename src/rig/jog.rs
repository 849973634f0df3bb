//! Lets a person move the robot step by step, to find the places that a rig file needs.

use std::path::Path;

use super::camera::CameraHandle;
use super::config::RigFile;
use super::error::OpenError;
use super::geometry::coordinates::Tip;
use super::hardware::Hardware;
use super::motion::jog_limits::{Axis, JogLimits};
use super::motion::known_surfaces::KnownSurfaces;
use super::motion::limits::CheckedMove;
use super::preview::Preview;
use super::robot::Robot;
use crate::base::{Interrupt, Problem, Problems, Stop};

/// Stands in for the device that is not taught yet, so that the rig file's own reader validates the rest. No move uses it.
const UNTAUGHT: &str = "device.A = { map = '', glass_z = -9, robot_corners = [[0, 0], [9, 0], [9, -9], [0, -9]] }\n";

/// Above the highest place that was touched, this clears a usual case around the device.
const CLEARANCE_MM: f64 = 4.0;

pub struct Jog {
    /// None until it has homed, and after a fault.
    homed: Option<Homed>,
    /// The fault that has ended its homing.
    lost: Option<Stop>,
    camera: CameraHandle,
    hardware: Hardware,
}

struct Homed {
    robot: Box<dyn Robot>,
    limits: JogLimits,
    home: Tip,
    at: Tip,
}

impl RigFile {
    /// Makes a rig for jogging, of which only the robot's connection and the camera are known.
    pub fn untaught(path: &Path, mut robot: toml::Table, camera: toml::Table) -> Result<RigFile, Problems> {
        // A printer rises to the travel height before it homes, so a known travel height is kept.
        let known = robot.get("safe_z").and_then(|z| z.clone().try_into::<f64>().ok());
        let safe_z = known.unwrap_or_default().max(0.0);
        robot.extend([("safe_z".into(), safe_z.into()), ("park".into(), vec![0.0, 0.0, safe_z].into())]);
        let tables = toml::Table::from_iter([("robot".into(), robot.into()), ("camera".into(), camera.into())]);
        RigFile::parse(path, &format!("{UNTAUGHT}{tables}"))
    }
}

impl Jog {
    /// Opens the camera of a device. The robot is left alone.
    pub fn new(file: &RigFile, device: &str, preview: &Preview, interrupt: Interrupt) -> Result<Jog, OpenError> {
        let mut hardware = preview.hardware(file, interrupt)?;
        let taught = file.device(device).or(file.devices().first()).and_then(|device| device.taught());
        let entry = taught.ok_or_else(|| Problem::new("this device is not under a robot"))?.camera.clone();
        let camera = hardware.camera(&entry)?;
        camera.fresh()?;
        Ok(Jog { homed: None, lost: None, camera, hardware })
    }

    /// Finds a lost cable, a safety stop or a dead camera. Nothing moves.
    pub fn check(&mut self) -> Result<(), Stop> {
        if let Some(Err(stop)) = self.homed.as_mut().map(|homed| homed.robot.position()) {
            (self.homed, self.lost) = (None, Some(stop));
        }
        self.lost.clone().map_or_else(|| self.camera.check(), Err)
    }

    /// If the robot has no homing switches, calling this means that its arm stands on its mark.
    pub fn home(&mut self, surfaces: &KnownSurfaces) -> Result<(), OpenError> {
        let mut entry = self.hardware.file.robot.clone().ok_or_else(|| Problem::new("the rig has no robot"))?;
        // A printer homes X and Y at the travel height, which no rig file may give yet.
        entry.safe_z = surfaces.highest_mark().map_or(entry.safe_z, |z| entry.safe_z.max(z + CLEARANCE_MM));
        (self.homed, self.lost) = (None, None);
        let mut robot = self.hardware.robot(&entry)?;
        tracing::debug!("homing the robot for jogging");
        let info = robot.connect()?;
        super::robot::manual_origin::confirm_on_mark(&entry)?;
        let home = robot.home().inspect_err(|_| _ = robot.halt())?;
        self.homed = Some(Homed { robot, limits: JogLimits::new(home, info.travel), home, at: home });
        Ok(())
    }

    /// Where the finger is, in machine millimetres.
    pub fn at(&self) -> Option<[f64; 3]> {
        self.homed.as_ref().map(|homed| homed.at.axes())
    }

    pub fn nudge(&mut self, axis: Axis, mm: f64, surfaces: &KnownSurfaces) -> Result<(), Stop> {
        self.make(|homed| homed.limits.nudge(homed.at, axis, mm, surfaces))
    }

    /// Notes that the finger touches something, and lifts it. Returns the place that it touched.
    pub fn touch_off(&mut self, surfaces: &mut KnownSurfaces) -> Result<[f64; 3], Stop> {
        let homed = self.homed()?;
        let (touched, lift) = homed.limits.touch_off(homed.at, surfaces).map_err(Stop::Test)?;
        self.make(|_| Ok(lift)).map(|()| touched.axes())
    }

    /// Lifts the depth limit where the finger is, because another device lies there now.
    pub fn forget_surface(&mut self, surfaces: &mut KnownSurfaces) -> Result<(), Stop> {
        self.homed().map(|homed| surfaces.forget(homed.at.at))
    }

    fn homed(&mut self) -> Result<&mut Homed, Stop> {
        self.homed.as_mut().ok_or_else(|| Stop::Test(Problem::new("home the robot first")))
    }

    fn make(&mut self, stroke: impl FnOnce(&mut Homed) -> Result<CheckedMove, Problem>) -> Result<(), Stop> {
        let homed = self.homed()?;
        let (stroke, robot) = (stroke(homed).map_err(Stop::Test)?, &mut homed.robot);
        // Some controllers shorten a move silently, so we ask for the position.
        let arrived = robot.perform(&stroke).and_then(|()| robot.finish()).and_then(|()| robot.position());
        match arrived {
            Ok(at) => homed.at = at,
            Err(_) => self.halt(),
        }
        arrived.map(drop)
    }

    /// Brakes, and lifts the finger a little.
    fn halt(&mut self) {
        let Some(Homed { mut robot, mut limits, .. }) = self.homed.take() else { return };
        if let Some(lift) =
            robot.halt().ok().and_then(|at| limits.nudge(at, Axis::Z, 2.0, &KnownSurfaces::default()).ok())
        {
            robot.perform(&lift).and_then(|()| robot.finish()).ok();
        }
    }
}

impl Drop for Jog {
    fn drop(&mut self) {
        match self.hardware.interrupt.check() {
            Ok(()) => _ = self.make(|homed| Ok(homed.limits.back_to(homed.at, homed.home))),
            Err(_) => self.halt(),
        }
    }
}
