//! A rig in use: a rig file in, its devices' screens out. It recovers from faults, and ends with the finger up.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use super::backend::remote::Remote;
use super::backend::robot_screen::RobotScreen;
use super::backend::still::Still;
use super::calibration::learn;
use super::config::{DeviceLink, RigFile};
use super::error::OpenError;
use super::hardware::{Hardware, start};
use super::preview::Preview;
use super::screen::Screen;
use crate::base::{Clock, Interrupt, Problems, Size, Stop, name_key};
use crate::sim::Options;

/// How long a recovery waits for a cable or a camera to come back.
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Rig {
    pub(super) stills: Vec<(String, Still)>,
    pub(super) remotes: Vec<Rc<RefCell<Remote>>>,
    pub(super) robot_screens: Vec<Rc<RefCell<RobotScreen>>>,
    pub(super) hardware: Hardware,
}

impl Rig {
    /// Opens the devices that are named, each with the size of its GUI map, and homes the robot if they need one.
    pub fn open(file: &RigFile, devices: &[(&str, Size)], interrupt: Interrupt) -> Result<Rig, OpenError> {
        Rig::on(Hardware::new(file, interrupt)?, devices)
    }

    pub(super) fn on(hardware: Hardware, devices: &[(&str, Size)]) -> Result<Rig, OpenError> {
        let (file, mut problems) = (hardware.file.clone(), Problems::default());
        let mut rig = Rig { stills: Vec::new(), remotes: Vec::new(), robot_screens: Vec::new(), hardware };
        for (device, size) in devices.iter().filter_map(|&(name, size)| Some((file.device(name)?, size))) {
            if let DeviceLink::Still(path) = &device.link {
                let still = Still::open(path, size, rig.clock()).map_err(|problem| problem.at(device.place.clone()));
                rig.stills.extend(problems.note(still).map(|still| (device.name.clone(), still)));
            }
            if let DeviceLink::Remote(address) = &device.link
                && let Some(mut remote) = problems.note(Remote::new(device, address, size, &mut rig.hardware))
            {
                match remote.connect() {
                    Ok(()) => rig.remotes.push(Rc::new(remote.into())),
                    Err(Stop::Rig(problem) | Stop::Test(problem)) => problems.0.push(problem),
                    Err(Stop::Interrupted) => return Err(Stop::Interrupted.into()),
                }
            }
        }
        let mounts = rig.hardware.mounts(devices)?;
        problems.0.extend(mounts.iter().filter_map(|mount| mount.calibration().err()));
        start(&rig.hardware, &mounts, problems)?;
        for mut mount in mounts {
            if file.sim.as_ref().is_some_and(Options::moves_cameras) {
                mount.taught.calibration = Some(learn(&mount)?.0);
            }
            rig.robot_screens.push(Rc::new(RobotScreen::new(mount)?.into()));
        }
        Ok(rig)
    }

    /// Where a person presses: `ask` shows an instruction, and returns when it has been followed.
    pub fn set_operator_prompt(&self, ask: impl Fn(&str) + 'static) {
        self.hardware.operator_prompt.get_or_init(|| Box::new(ask));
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
        Some(Box::new(
            self.robot_screens.iter().find(|robot_screen| name_key(&robot_screen.borrow().mount.name) == key)?.clone(),
        ))
    }

    /// Between tests: a fault if the rig needs to recover.
    pub fn check(&mut self) -> Result<(), Stop> {
        self.remotes.iter().try_for_each(|remote| remote.borrow_mut().check())?;
        self.hardware.arm.iter().try_for_each(|arm| arm.borrow_mut().check())?;
        self.robot_screens.iter().try_for_each(|robot_screen| robot_screen.borrow_mut().inspect_if_due())
    }

    /// Reconnects, homes and finds the screens again. Says what it did.
    pub fn recover(&mut self) -> Result<String, Stop> {
        let mut done = Vec::new();
        for remote in &self.remotes {
            self.retry(|| remote.borrow_mut().connect())?;
            done.push(format!("reconnected device {}", remote.borrow().name));
        }
        let Some(arm) = &self.hardware.arm else {
            return Ok(if done.is_empty() { "the rig has nothing to reconnect".into() } else { done.join("; ") });
        };
        self.retry(|| arm.borrow_mut().connect())?;
        arm.borrow_mut().home()?;
        done.push("reconnected and homed the robot".into());
        for robot_screen in self.robot_screens.iter().filter(|robot_screen| robot_screen.borrow().is_in_use()) {
            let camera = robot_screen.borrow().mount.camera.clone();
            self.retry(|| camera.fresh().inspect_err(|_| camera.driver.borrow_mut().reconnect()))?;
            let news = robot_screen.borrow_mut().locate_screen()?;
            done.push(format!("found device {} again", robot_screen.borrow().mount.name));
            done.extend(news);
        }
        Ok(done.join("; "))
    }

    fn retry<T>(&self, attempt: impl Fn() -> Result<T, Stop>) -> Result<T, Stop> {
        let Hardware { clock, interrupt, .. } = &self.hardware;
        let deadline = clock.now() + TIMEOUT;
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

impl Preview {
    /// From now on, straightens the pictures as the rig does for this device.
    pub fn aim(&self, rig: &Rig, device: &str) {
        let robot_screen = rig
            .robot_screens
            .iter()
            .find(|robot_screen| name_key(&robot_screen.borrow().mount.name) == name_key(device));
        self.0.view.set(robot_screen.map(|robot_screen| robot_screen.borrow().view()));
    }

    /// As [`Rig::open`].
    pub fn open(&self, file: &RigFile, devices: &[(&str, Size)], interrupt: Interrupt) -> Result<Rig, OpenError> {
        let rig = Rig::on(self.hardware(file, interrupt)?, devices)?;
        devices.iter().take(1).for_each(|(name, _)| self.aim(&rig, name));
        Ok(rig)
    }
}
