//! Makes the robot and the cameras that a rig file describes, real or simulated, and shares them between devices.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::camera::{self, CameraHandle, SharedCamera};
use super::config::links::CameraEntry;
use super::config::{DeviceEntry, RigFile, RobotEntry};
use super::error::OpenError;
use super::geometry::shape;
use super::lock::Lock;
use super::mount::DeviceMount;
use super::preview::Preview;
use super::robot::arm::Arm;
use super::robot::safety_stop::{StopGuard, StopRecord};
use super::robot::serial_link::{self, SerialLink};
use super::robot::{self, Robot, identity, manual_origin};
use super::simulated::{self, SimCamera};
use crate::base::{Clock, Interrupt, Problem, Problems, Size, Stop};
use crate::sim::Bench;

/// Shows an instruction, and returns when the operator says that it has been followed. Empty if there is nobody.
pub type OperatorPrompt = Rc<OnceCell<Box<dyn Fn(&str)>>>;

/// Holds the robot and the cameras. Each is made when a device first needs it.
pub struct Hardware {
    pub file: RigFile,
    pub clock: Clock,
    pub interrupt: Interrupt,
    pub bench: Option<Bench>,
    pub arm: Option<Rc<RefCell<Arm>>>,
    pub operator_prompt: OperatorPrompt,
    cameras: HashMap<String, SharedCamera>,
    lock: Option<Lock>,
    pub preview: Option<Preview>,
}

impl Hardware {
    pub fn new(file: &RigFile, interrupt: Interrupt) -> Result<Hardware, Problem> {
        let bench = file.sim.as_ref().map(simulated::bench).transpose();
        Ok(Hardware::on(file, bench.map_err(|problem| problem.at(file.place()))?, interrupt))
    }

    pub fn on(file: &RigFile, bench: Option<Bench>, interrupt: Interrupt) -> Hardware {
        let clock = bench.as_ref().map_or_else(Clock::real, Bench::clock);
        Hardware {
            file: file.clone(),
            clock,
            interrupt,
            bench,
            arm: None,
            operator_prompt: Rc::default(),
            cameras: HashMap::new(),
            lock: None,
            preview: None,
        }
    }

    /// Returns a mount for each named device that is under the robot. The robot is not connected yet.
    pub fn mounts(&mut self, devices: &[(&str, Size)]) -> Result<Vec<DeviceMount>, Problem> {
        let file = self.file.clone();
        devices.iter().filter_map(|&(name, size)| self.mount(file.device(name)?, size).transpose()).collect()
    }

    pub fn finish(&self) {
        self.arm.iter().for_each(|arm| arm.borrow_mut().finish());
    }

    fn mount(&mut self, device: &DeviceEntry, size: Size) -> Result<Option<DeviceMount>, Problem> {
        let (Some(taught), Some(robot), Some(limits)) = (device.taught(), self.file.robot.clone(), self.file.limits())
        else {
            return Ok(None);
        };
        let arm = match &self.arm {
            Some(arm) => arm.clone(),
            None => Rc::new(Arm::new(self.robot(&robot)?, limits, self.clock.clone(), self.interrupt.clone()).into()),
        };
        self.arm = Some(arm.clone());
        let before = self.file.devices().iter().take_while(|other| other.name != device.name);
        let (zone, camera) = (before.filter_map(DeviceEntry::taught).count(), self.camera(&taught.camera)?);
        Ok(Some(DeviceMount {
            name: device.name.clone(),
            place: device.place.clone(),
            size,
            taught: taught.clone(),
            has_touchscreen: device.has_touchscreen,
            arm,
            zone,
            camera,
        }))
    }

    pub fn robot(&mut self, entry: &RobotEntry) -> Result<Box<dyn Robot>, Problem> {
        self.lock = None;
        if self.bench.is_none() {
            let address = identity::address(entry);
            self.lock = Some(Lock::take(&format!("the robot on {}", entry.port), &address, &entry.place)?);
        }
        let link = || {
            let opener = self.bench.as_ref().map_or_else(|| serial_link::opener(entry), simulated::port);
            let opener = self.preview.iter().fold(opener, |opener, preview| preview.beside(opener));
            SerialLink::new(entry, opener, self.clock.clone())
        };
        let driver = robot::drivers::new_driver(entry, link, self.clock.clone(), self.interrupt.clone());
        let robot = manual_origin::counting_from_mark(entry, driver);
        Ok(Box::new(StopGuard::new(robot, StopRecord::of(&self.file, entry))))
    }

    pub fn camera(&mut self, entry: &CameraEntry) -> Result<CameraHandle, Problem> {
        Ok(CameraHandle {
            driver: self.camera_driver(entry)?,
            latency: entry.latency,
            entry: entry.clone(),
            clock: self.clock.clone(),
        })
    }

    fn camera_driver(&mut self, entry: &CameraEntry) -> Result<SharedCamera, Problem> {
        let interrupt = self.interrupt.clone();
        let camera: SharedCamera = match (self.cameras.get(&entry.source), &self.bench) {
            (Some(shared), _) => shared.clone(),
            (None, Some(bench)) => Rc::new(RefCell::new(SimCamera::new(bench, &entry.source, interrupt))),
            (None, None) => camera::drivers::new_driver(entry, self.clock.clone(), interrupt)?,
        };
        let camera = self.preview.iter().fold(camera, |camera, preview| preview.follow(camera, &self.clock));
        self.cameras.insert(entry.source.clone(), camera.clone());
        Ok(camera)
    }
}

/// The arm also passes over devices that are not in use, so the heights of all devices count.
fn lowered_heights(file: &RigFile) -> impl Iterator<Item = Problem> {
    file.devices().iter().filter_map(|device| {
        let mm = device.taught().filter(|taught| taught.is_dangerously_lowered())?.lowered_mm();
        let what =
            format!("its glass_z, hover_mm or keys would put the finger {mm:.1} mm lower than when it was calibrated");
        let help = format!(
            "correct the number. If it is right, mark the glass again in `tapsheet teach`, \
             or delete the table [device.{}.calibration] and run `tapsheet calibrate`",
            device.name
        );
        Some(device.problem(Problem::new(what).help(help)))
    })
}

/// Checks the heights, the cameras and the robot. Homes the robot only if there is no problem, here or in `problems`.
pub(super) fn start(hardware: &Hardware, mounts: &[DeviceMount], mut problems: Problems) -> Result<(), OpenError> {
    problems.0.extend(lowered_heights(&hardware.file).filter(|_| hardware.arm.is_some()));
    for mount in mounts {
        let refusal = shape::validate_taught(&mount.taught.plane(), mount.size).err();
        problems.0.extend(refusal.map(|it| mount.problem(it.message, &it.help.unwrap_or_default())));
    }
    let mut note = |result: Result<(), Stop>| match result {
        Err(Stop::Rig(problem) | Stop::Test(problem)) => {
            // Devices may share a camera.
            problems.0.extend(Some(problem).filter(|problem| !problems.0.contains(problem)));
            Ok(())
        }
        other => other,
    };
    hardware.arm.iter().try_for_each(|arm| note(arm.borrow_mut().connect()))?;
    // Simulated cameras cannot be missing, and the first frame of each costs as much as a short test.
    mounts.iter().filter(|_| hardware.bench.is_none()).try_for_each(|mount| note(mount.camera.fresh().map(drop)))?;
    problems.or(()).map_err(OpenError::BadInput)?;
    Ok(hardware.arm.iter().try_for_each(|arm| arm.borrow_mut().home())?)
}

impl Preview {
    pub(super) fn hardware(&self, file: &RigFile, interrupt: Interrupt) -> Result<Hardware, OpenError> {
        let mut hardware = Hardware::new(file, interrupt)?;
        // The simulator's clock would jump with each frame.
        self.0.during_moves.set(file.sim.is_none());
        hardware.preview = Some(self.clone());
        Ok(hardware)
    }
}
