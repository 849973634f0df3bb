//! A rig in use: a rig file in, its devices' screens out. It recovers from faults, and ends with the finger up.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use super::calibrate::learn;
use super::file::Link;
use super::hardware::Hardware;
use super::remote::Remote;
use super::station::{Post, Station};
use super::still::Still;
use super::{RigFile, Screen};
use crate::base::{Clock, Interrupt, Problem, Problems, Size, Stop, name_key};
use crate::sim::Options;

/// How long a recovery waits for a cable or a camera to come back.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub enum OpenError {
    /// Nothing has moved.
    BadInput(Problems),
    Stop(Stop),
}

impl From<Problem> for OpenError {
    fn from(problem: Problem) -> OpenError {
        OpenError::BadInput(problem.into())
    }
}

impl From<Stop> for OpenError {
    fn from(stop: Stop) -> OpenError {
        OpenError::Stop(stop)
    }
}

pub struct Rig {
    pub(super) stills: Vec<(String, Still)>,
    pub(super) remotes: Vec<Rc<RefCell<Remote>>>,
    pub(super) stations: Vec<Rc<RefCell<Station>>>,
    pub(super) hardware: Hardware,
}

/// Makes sure of the cameras and the robot, and only if they and all else are sound lets the robot home.
pub(super) fn start(hardware: &Hardware, posts: &[Post], mut problems: Problems) -> Result<(), OpenError> {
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
    posts.iter().filter(|_| hardware.bench.is_none()).try_for_each(|post| note(post.eye.fresh().map(drop)))?;
    problems.or(()).map_err(OpenError::BadInput)?;
    Ok(hardware.arm.iter().try_for_each(|arm| arm.borrow_mut().home())?)
}

impl Rig {
    /// Opens the devices that are named, each with the size of its GUI map, and homes the robot if they need one.
    pub fn open(file: &RigFile, devices: &[(&str, Size)], interrupt: Interrupt) -> Result<Rig, OpenError> {
        Rig::on(Hardware::new(file, interrupt)?, devices)
    }

    pub(super) fn on(hardware: Hardware, devices: &[(&str, Size)]) -> Result<Rig, OpenError> {
        let (file, mut problems) = (hardware.file.clone(), Problems::default());
        let mut rig = Rig { stills: Vec::new(), remotes: Vec::new(), stations: Vec::new(), hardware };
        for (device, size) in devices.iter().filter_map(|&(name, size)| Some((file.device(name)?, size))) {
            if let Link::Still(path) = &device.link {
                let still = Still::open(path, size, rig.clock()).map_err(|problem| problem.at(device.place.clone()));
                rig.stills.extend(problems.note(still).map(|still| (device.name.clone(), still)));
            }
            if let Link::Remote(address) = &device.link
                && let Some(mut remote) = problems.note(Remote::new(device, address, size, &mut rig.hardware))
            {
                match remote.connect() {
                    Ok(()) => rig.remotes.push(Rc::new(remote.into())),
                    Err(Stop::Rig(problem) | Stop::Test(problem)) => problems.0.push(problem),
                    Err(Stop::Interrupted) => return Err(Stop::Interrupted.into()),
                }
            }
        }
        let posts = rig.hardware.posts(devices)?;
        problems.0.extend(posts.iter().filter_map(|post| post.calibration().err()));
        start(&rig.hardware, &posts, problems)?;
        for mut post in posts {
            if file.sim.as_ref().is_some_and(Options::moves_cameras) {
                post.taught.calibration = Some(learn(&post)?.0);
            }
            rig.stations.push(Rc::new(Station::new(post)?.into()));
        }
        Ok(rig)
    }

    /// Where a person presses: `ask` shows an instruction, and returns when it has been followed.
    pub fn attend(&self, ask: impl Fn(&str) + 'static) {
        self.hardware.attendant.get_or_init(|| Box::new(ask));
    }

    pub fn clock(&self) -> Clock {
        self.hardware.clock.clone()
    }

    /// The screen of a device that was opened. It stays valid across [`Rig::recover`].
    pub fn screen(&self, device: &str) -> Option<Box<dyn Screen>> {
        let key = name_key(device);
        if let Some((_, still)) = self.stills.iter().find(|(name, _)| name_key(name) == key) {
            return Some(Box::new(still.clone()));
        }
        if let Some(remote) = self.remotes.iter().find(|remote| name_key(&remote.borrow().name) == key) {
            return Some(Box::new(remote.clone()));
        }
        Some(Box::new(self.stations.iter().find(|station| name_key(&station.borrow().post.name) == key)?.clone()))
    }

    /// Between tests: a fault if the rig needs to recover.
    pub fn check(&mut self) -> Result<(), Stop> {
        self.remotes.iter().try_for_each(|remote| remote.borrow_mut().check())?;
        self.hardware.arm.iter().try_for_each(|arm| arm.borrow_mut().check())?;
        self.stations.iter().try_for_each(|station| station.borrow_mut().inspect_if_due())
    }

    /// Reconnects, homes and finds the screens again. Says what it did.
    pub fn recover(&mut self) -> Result<String, Stop> {
        let mut done = Vec::new();
        for remote in &self.remotes {
            self.persist(|| remote.borrow_mut().connect())?;
            done.push(format!("reconnected device {}", remote.borrow().name));
        }
        let Some(arm) = &self.hardware.arm else {
            return Ok(if done.is_empty() { "the rig has nothing to reconnect".into() } else { done.join("; ") });
        };
        self.persist(|| arm.borrow_mut().connect())?;
        arm.borrow_mut().home()?;
        done.push("reconnected and homed the robot".into());
        for station in self.stations.iter().filter(|station| station.borrow().is_in_use()) {
            let eye = station.borrow().post.eye.clone();
            self.persist(|| eye.fresh().inspect_err(|_| eye.camera.borrow_mut().reconnect()))?;
            let news = station.borrow_mut().survey()?;
            done.push(format!("found device {} again", station.borrow().post.name));
            done.extend(news);
        }
        Ok(done.join("; "))
    }

    fn persist<T>(&self, attempt: impl Fn() -> Result<T, Stop>) -> Result<T, Stop> {
        let Hardware { clock, interrupt, .. } = &self.hardware;
        let deadline = clock.now() + PATIENCE;
        loop {
            match attempt() {
                Err(Stop::Rig(_)) if clock.now() < deadline => clock.wait(Duration::from_millis(250), interrupt)?,
                result => return result,
            }
        }
    }

    /// Lifts the finger and parks it, also after an interrupt.
    pub fn finish(&mut self) {
        self.hardware.finish();
    }
}
