//! Opens the devices and instruments of a rig file, recovers from faults, and parks the robot at the end.

use std::time::Duration;

use super::backend::connection::Connection;
use super::backend::person::Person;
use super::backend::polled::PolledScreen;
use super::backend::remote::adb::Adb;
use super::backend::remote::vnc::Vnc;
use super::backend::robot_screen::RobotScreen;
use super::backend::still::Still;
use super::backend::{SharedBackend, still};
use super::calibration::learn;
use super::config::{Address, DeviceEntry, DeviceLink, RigFile};
use super::error::OpenError;
use super::hardware::{Hardware, start};
use super::instruments::Instruments;
use super::preview::Preview;
use super::recovery_limit::RecoveryLimit;
use super::robot::safety_stop::is_safety_stop;
use super::screen::Screen;
use crate::base::{Clock, Interrupt, Problem, ProblemKind, Problems, Size, Stop, name_key};
use crate::sim::Options;

/// How long a recovery waits for a cable or a camera to come back.
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Rig {
    /// Each with the name of its device.
    pub(super) backends: Vec<(String, SharedBackend)>,
    pub(super) hardware: Hardware,
    pub(super) instruments: Instruments,
    pub(super) recoveries: RecoveryLimit,
}

impl Rig {
    /// Opens the named devices, each with the size of its GUI map. Homes the robot if they need one.
    pub fn open(file: &RigFile, devices: &[(&str, Size)], interrupt: Interrupt) -> Result<Rig, OpenError> {
        Rig::on(Hardware::new(file, interrupt)?, devices)
    }

    pub(super) fn on(mut hardware: Hardware, devices: &[(&str, Size)]) -> Result<Rig, OpenError> {
        let (file, mut problems, mut backends) = (hardware.file.clone(), Problems::default(), Vec::new());
        for (device, size) in devices.iter().filter_map(|&(name, size)| Some((file.device(name)?, size))) {
            let backend = match &device.link {
                DeviceLink::Robot(_) => continue,
                DeviceLink::Still(path) => {
                    Still::open(device, path, size, hardware.clock.clone()).map(SharedBackend::new)
                }
                DeviceLink::Polled(address) => {
                    open_polled(device, address, size, &mut hardware).map(SharedBackend::new)
                }
            };
            match backend {
                Ok(backend) => backends.push((device.name.clone(), backend)),
                Err(Stop::Rig(problem) | Stop::Test(problem)) => problems.0.push(problem),
                Err(Stop::Interrupted) => return Err(Stop::Interrupted.into()),
            }
        }
        let mounts = hardware.mounts(devices)?;
        problems.0.extend(mounts.iter().filter_map(|mount| mount.calibration().err()));
        let Hardware { bench, clock, interrupt, .. } = &hardware;
        let instruments = Instruments::new(&file.instruments, bench.as_ref(), clock.clone(), interrupt.clone());
        // They belong to the run that holds the rig.
        if problems.0.iter().all(|problem| problem.kind != ProblemKind::RigInUse) {
            problems.0.extend(instruments.open()?);
        }
        start(&hardware, &mounts, problems)?;
        for mut mount in mounts {
            if file.sim.as_ref().is_some_and(Options::moves_cameras) {
                mount.taught.calibration = Some(learn(&mount)?.0);
            }
            backends.push((mount.name.clone(), SharedBackend::new(RobotScreen::new(mount)?)));
        }
        Ok(Rig { backends, hardware, instruments, recoveries: RecoveryLimit::default() })
    }

    /// For devices that a person presses. `ask` shows an instruction, and returns when the person has followed it.
    pub fn set_operator_prompt(&self, ask: impl Fn(&str) + 'static) {
        self.hardware.operator_prompt.get_or_init(|| Box::new(ask));
    }

    pub fn clock(&self) -> Clock {
        self.hardware.clock.clone()
    }

    /// They stay valid across [`Rig::recover`].
    pub fn instruments(&self) -> Instruments {
        self.instruments.clone()
    }

    pub(super) fn backend(&self, device: &str) -> Option<&SharedBackend> {
        self.backends.iter().find(|(name, _)| name_key(name) == name_key(device)).map(|(_, backend)| backend)
    }

    /// The screen of a device that was opened. It stays valid across [`Rig::recover`].
    pub fn screen(&self, device: &str) -> Option<Box<dyn Screen>> {
        Some(Box::new(self.backend(device)?.clone()))
    }

    /// Call this after a test that had no rig fault. It fails if the rig must recover.
    pub fn check(&mut self) -> Result<(), Stop> {
        self.hardware.arm.iter().try_for_each(|arm| arm.borrow_mut().check())?;
        self.backends.iter().try_for_each(|(_, backend)| backend.0.borrow_mut().check())?;
        self.instruments.check()?;
        self.recoveries.note_sound_rig();
        Ok(())
    }

    /// Reconnects, homes and finds the screens again. Returns what it did.
    /// It fails, and moves nothing, after a safety stop or when the rig has needed too many recoveries.
    pub fn recover(&mut self) -> Result<String, Stop> {
        self.recoveries.check(self.clock().now())?;
        tracing::debug!("recovering the rig");
        let mut done = Vec::new();
        for name in self.instruments.lost() {
            self.retry(|| self.instruments.reopen(&name))?;
            done.push(format!("reconnected the instrument {name}"));
        }
        if let Some(arm) = &self.hardware.arm {
            self.retry(|| arm.borrow_mut().connect())?;
            arm.borrow_mut().home()?;
            done.push("reconnected and homed the robot".into());
        }
        for (_, SharedBackend(backend)) in &self.backends {
            self.retry(|| backend.borrow_mut().reconnect())?;
            done.extend(backend.borrow_mut().finish_recovery()?);
        }
        if done.is_empty() {
            return Ok("the rig has nothing to reconnect".into());
        }
        self.recoveries.note_recovery(self.clock().now());
        tracing::debug!("recovered: {}", done.join("; "));
        Ok(done.join("; "))
    }

    fn retry(&self, attempt: impl Fn() -> Result<(), Stop>) -> Result<(), Stop> {
        let Hardware { clock, interrupt, .. } = &self.hardware;
        let deadline = clock.now() + TIMEOUT;
        loop {
            match attempt() {
                Err(stop @ Stop::Rig(_)) if !is_safety_stop(&stop) && clock.now() < deadline => {
                    clock.wait(Duration::from_millis(250), interrupt)?;
                }
                result => return result,
            }
        }
    }

    /// Lifts the finger and parks it, also after an interrupt. After a safety stop it moves nothing.
    pub fn finish(&mut self) {
        self.hardware.finish();
    }
}

fn open_polled(
    device: &DeviceEntry,
    address: &Address,
    size: Size,
    hardware: &mut Hardware,
) -> Result<PolledScreen, Stop> {
    let (clock, interrupt) = (hardware.clock.clone(), hardware.interrupt.clone());
    let connection: Box<dyn Connection> = match address {
        Address::Vnc(server) => Box::new(Vnc::new(server, clock.clone(), interrupt.clone())),
        Address::Adb(serial) => Box::new(Adb::new(serial, clock.clone(), interrupt.clone())),
        Address::Manual(seen) => Box::new(Person::new(device, seen, size, hardware).map_err(Stop::Test)?),
    };
    PolledScreen::open(device, size, connection, clock, interrupt)
}

/// The size of the pictures that a device gives of itself, for a new GUI map.
pub fn picture_size(file: &RigFile, device: &DeviceEntry, interrupt: Interrupt) -> Result<Size, OpenError> {
    match &device.link {
        DeviceLink::Still(path) => {
            let image = still::read_picture(device, path)?.image;
            Ok(Size::new(image.width(), image.height()))
        }
        DeviceLink::Polled(address @ (Address::Vnc(_) | Address::Adb(_))) => {
            // No picture is scaled to this size.
            let no_map = Size::new(1, 1);
            Ok(open_polled(device, address, no_map, &mut Hardware::new(file, interrupt)?)?.device_size())
        }
        DeviceLink::Polled(Address::Manual(_)) | DeviceLink::Robot(_) => {
            let problem = Problem::new(format!("device {}: a camera cannot tell its size in pixels", device.name));
            Err(problem
                .at(device.place.clone())
                .help("create its GUI map, with a line `size = [WIDTH, HEIGHT]`")
                .into())
        }
    }
}

impl Preview {
    /// From now on, straightens the pictures as the rig does for this device.
    pub fn aim(&self, rig: &Rig, device: &str) {
        self.0.view.set(rig.backend(device).and_then(|backend| backend.0.borrow().view()));
    }

    /// Like [`Rig::open`], and shows the frames of the first camera.
    pub fn open(&self, file: &RigFile, devices: &[(&str, Size)], interrupt: Interrupt) -> Result<Rig, OpenError> {
        let rig = Rig::on(self.hardware(file, interrupt)?, devices)?;
        devices.iter().take(1).for_each(|(name, _)| self.aim(&rig, name));
        Ok(rig)
    }
}
