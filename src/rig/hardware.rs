//! Turns a rig file's entries into a robot and cameras, real or simulated. A new kind of either is added here.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::arm::Arm;
use super::camera::{Camera, Eye};
use super::file::{CameraEntry, DeviceEntry, RigFile, RobotEntry};
use super::grbl::Grbl;
use super::lock::Lock;
use super::mjpeg::{self, Mjpeg};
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
        let (berth, entry) = (before.filter_map(DeviceEntry::taught).count(), taught.camera.clone());
        let eye = Eye { camera: self.camera(&entry)?, latency: entry.latency, entry, clock: self.clock.clone() };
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
        let opener = match &self.bench {
            Some(bench) => simulated::port(bench),
            None => {
                self.lock = None;
                self.lock = Some(Lock::take(entry)?);
                wire::serial(entry)
            }
        };
        let opener = self.viewfinder.iter().fold(opener, |opener, viewfinder| viewfinder.beside(opener));
        let robot = Box::new(Grbl::new(Wire::new(entry, opener, self.clock.clone()), self.interrupt.clone()));
        Ok(super::unhomed::counting_from_mark(entry, robot))
    }

    pub fn camera(&mut self, entry: &CameraEntry) -> Result<Rc<RefCell<dyn Camera>>, Problem> {
        let interrupt = self.interrupt.clone();
        let camera: Rc<RefCell<dyn Camera>> = match (self.cameras.get(&entry.source), &self.bench) {
            (Some(shared), _) => shared.clone(),
            (None, Some(bench)) => Rc::new(RefCell::new(SimCamera::new(bench, &entry.source, interrupt))),
            (None, None) if entry.source.starts_with("http://") => {
                Rc::new(RefCell::new(Mjpeg::start(mjpeg::http(&entry.source), self.clock.clone(), interrupt)))
            }
            (None, None) => {
                return Err(Problem::new(format!("cannot open the camera \"{}\"", entry.shown_source()))
                    .at(entry.place.clone())
                    .help("give the http:// address of an MJPEG stream"));
            }
        };
        let camera = self.viewfinder.iter().fold(camera, |camera, viewfinder| viewfinder.follow(camera, &self.clock));
        self.cameras.insert(entry.source.clone(), camera.clone());
        Ok(camera)
    }
}
