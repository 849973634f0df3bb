//! Turns a rig file's entries into a robot and cameras, real or simulated. A new kind of either is added here.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::arm::Arm;
use super::camera::{Camera, Eye};
use super::ffmpeg::Ffmpeg;
use super::file::{CameraEntry, DeviceEntry, Driver, RigFile, RobotEntry};
use super::grbl::Grbl;
use super::lock::Lock;
use super::marlin::Marlin;
use super::mjpeg::{self, Mjpeg};
use super::program::Program;
use super::remote::manual::Attendant;
use super::robot::Robot;
use super::simulated::{self, SimCamera};
use super::station::Post;
use super::wire::{self, Wire};
use crate::base::{Clock, Interrupt, Problem, Size};
use crate::sim::Bench;

/// Each part is made when a device first needs it.
pub struct Hardware {
    pub file: RigFile,
    pub clock: Clock,
    pub interrupt: Interrupt,
    pub bench: Option<Bench>,
    pub arm: Option<Rc<RefCell<Arm>>>,
    pub attendant: Attendant,
    cameras: HashMap<String, Rc<RefCell<dyn Camera>>>,
    lock: Option<Lock>,
    pub viewfinder: Option<super::Viewfinder>,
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
            attendant: Rc::default(),
            cameras: HashMap::new(),
            lock: None,
            viewfinder: None,
        }
    }

    /// For those of the named devices that are under the robot, which is not connected yet.
    pub fn posts(&mut self, devices: &[(&str, Size)]) -> Result<Vec<Post>, Problem> {
        let file = self.file.clone();
        devices.iter().filter_map(|&(name, size)| self.post(file.device(name)?, size).transpose()).collect()
    }

    pub fn finish(&self) {
        self.arm.iter().for_each(|arm| arm.borrow_mut().finish());
    }

    fn post(&mut self, device: &DeviceEntry, size: Size) -> Result<Option<Post>, Problem> {
        let (Some(taught), Some(robot), Some(gate)) = (device.taught(), self.file.robot.clone(), self.file.gate())
        else {
            return Ok(None);
        };
        let arm = match &self.arm {
            Some(arm) => arm.clone(),
            None => Rc::new(Arm::new(self.robot(&robot)?, gate, self.clock.clone(), self.interrupt.clone()).into()),
        };
        self.arm = Some(arm.clone());
        let before = self.file.devices().iter().take_while(|other| other.name != device.name);
        let (berth, eye) = (before.filter_map(DeviceEntry::taught).count(), self.eye(&taught.camera)?);
        Ok(Some(Post {
            name: device.name.clone(),
            place: device.place.clone(),
            size,
            taught: taught.clone(),
            arm,
            berth,
            eye,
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
        let wire = || {
            let opener = self.bench.as_ref().map_or_else(|| wire::serial(entry), simulated::port);
            let opener = self.viewfinder.iter().fold(opener, |opener, viewfinder| viewfinder.beside(opener));
            Wire::new(entry, opener, self.clock.clone())
        };
        let robot: Box<dyn Robot> = match &entry.driver {
            Driver::Grbl => Box::new(Grbl::new(wire(), self.interrupt.clone())),
            Driver::Marlin => Box::new(Marlin::new(wire(), entry.safe_z, self.interrupt.clone())),
            Driver::Program(command) => Box::new(Program::new(entry, command, self.interrupt.clone())),
        };
        Ok(super::unhomed::counting_from_mark(entry, robot))
    }

    pub fn eye(&mut self, entry: &CameraEntry) -> Result<Eye, Problem> {
        Ok(Eye { camera: self.camera(entry)?, latency: entry.latency, entry: entry.clone(), clock: self.clock.clone() })
    }

    fn camera(&mut self, entry: &CameraEntry) -> Result<Rc<RefCell<dyn Camera>>, Problem> {
        let interrupt = self.interrupt.clone();
        let camera: Rc<RefCell<dyn Camera>> = match (self.cameras.get(&entry.source), &self.bench) {
            (Some(shared), _) => shared.clone(),
            (None, Some(bench)) => Rc::new(RefCell::new(SimCamera::new(bench, &entry.source, interrupt))),
            (None, None) if entry.is_http() => {
                Rc::new(RefCell::new(Mjpeg::start(mjpeg::http(&entry.source), self.clock.clone(), interrupt)))
            }
            (None, None) => Rc::new(RefCell::new(Ffmpeg::start(entry, self.clock.clone(), interrupt)?)),
        };
        let camera = self.viewfinder.iter().fold(camera, |camera, viewfinder| viewfinder.follow(camera, &self.clock));
        self.cameras.insert(entry.source.clone(), camera.clone());
        Ok(camera)
    }
}
