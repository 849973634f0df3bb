//! Turns a rig file's entries into a robot and cameras, real or simulated. A new kind of either is added here.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::camera::ffmpeg::Ffmpeg;
use super::camera::mjpeg::{self, Mjpeg};
use super::camera::{Camera, CameraHandle};
use super::config::links::CameraEntry;
use super::config::{DeviceEntry, Driver, RigFile, RobotEntry};
use super::error::OpenError;
use super::lock::Lock;
use super::mount::DeviceMount;
use super::preview::Preview;
use super::robot::Robot;
use super::robot::arm::Arm;
use super::robot::grbl::Grbl;
use super::robot::marlin::Marlin;
use super::robot::program::Program;
use super::robot::serial_link::{self, SerialLink};
use super::simulated::{self, SimCamera};
use crate::base::{Clock, Interrupt, Problem, Problems, Size, Stop};
use crate::sim::Bench;

/// Shows an instruction, and returns when the operator says that it has been followed. Empty if there is nobody.
pub type OperatorPrompt = Rc<OnceCell<Box<dyn Fn(&str)>>>;

/// Each part is made when a device first needs it.
pub struct Hardware {
    pub file: RigFile,
    pub clock: Clock,
    pub interrupt: Interrupt,
    pub bench: Option<Bench>,
    pub arm: Option<Rc<RefCell<Arm>>>,
    pub operator_prompt: OperatorPrompt,
    cameras: HashMap<String, Rc<RefCell<dyn Camera>>>,
    lock: Option<Lock>,
    pub preview: Option<super::preview::Preview>,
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

    /// For those of the named devices that are under the robot, which is not connected yet.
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
            arm,
            zone,
            camera,
        }))
    }

    pub fn robot(&mut self, entry: &RobotEntry) -> Result<Box<dyn Robot>, Problem> {
        self.lock = None;
        if self.bench.is_none() {
            let address = match &entry.driver {
                Driver::Program(command) => format!("{:?}", (&command.program, &command.args)),
                Driver::Grbl | Driver::Marlin => entry.port.clone(),
            };
            self.lock = Some(Lock::take(&format!("the robot on {}", entry.port), &address, &entry.place)?);
        }
        let link = || {
            let opener = self.bench.as_ref().map_or_else(|| serial_link::serial(entry), simulated::port);
            let opener = self.preview.iter().fold(opener, |opener, preview| preview.beside(opener));
            SerialLink::new(entry, opener, self.clock.clone())
        };
        let robot: Box<dyn Robot> = match &entry.driver {
            Driver::Grbl => Box::new(Grbl::new(link(), self.interrupt.clone())),
            Driver::Marlin => Box::new(Marlin::new(link(), entry.safe_z, self.interrupt.clone())),
            Driver::Program(command) => Box::new(Program::new(entry, command, self.interrupt.clone())),
        };
        Ok(super::robot::manual_origin::counting_from_mark(entry, robot))
    }

    pub fn camera(&mut self, entry: &CameraEntry) -> Result<CameraHandle, Problem> {
        Ok(CameraHandle {
            driver: self.camera_driver(entry)?,
            latency: entry.latency,
            entry: entry.clone(),
            clock: self.clock.clone(),
        })
    }

    fn camera_driver(&mut self, entry: &CameraEntry) -> Result<Rc<RefCell<dyn Camera>>, Problem> {
        let interrupt = self.interrupt.clone();
        let camera: Rc<RefCell<dyn Camera>> = match (self.cameras.get(&entry.source), &self.bench) {
            (Some(shared), _) => shared.clone(),
            (None, Some(bench)) => Rc::new(RefCell::new(SimCamera::new(bench, &entry.source, interrupt))),
            (None, None) if entry.is_http() => {
                Rc::new(RefCell::new(Mjpeg::start(mjpeg::http(&entry.source), self.clock.clone(), interrupt)))
            }
            (None, None) => Rc::new(RefCell::new(Ffmpeg::start(entry, self.clock.clone(), interrupt)?)),
        };
        let camera = self.preview.iter().fold(camera, |camera, preview| preview.follow(camera, &self.clock));
        self.cameras.insert(entry.source.clone(), camera.clone());
        Ok(camera)
    }
}

/// Makes sure of the cameras and the robot, and only if they and all else are sound lets the robot home.
pub(super) fn start(hardware: &Hardware, mounts: &[DeviceMount], mut problems: Problems) -> Result<(), OpenError> {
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
