//! A rig in use: a rig file in, its devices' screens out.

use super::file::Link;
use super::still::Still;
use super::{RigFile, Screen};
use crate::base::{Clock, Interrupt, Problem, Problems, Size, Stop, name_key};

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

pub struct Rig {
    clock: Clock,
    stills: Vec<(String, Still)>,
}

impl Rig {
    /// Opens the devices that are named, each with the size of its GUI map.
    pub fn open(file: &RigFile, devices: &[(&str, Size)], _interrupt: Interrupt) -> Result<Rig, OpenError> {
        let mut rig = Rig { clock: Clock::real(), stills: Vec::new() };
        for (device, size) in devices.iter().filter_map(|&(name, size)| Some((file.device(name)?, size))) {
            let Link::Still(path) = &device.link else { return Err(Problem::new("the rig has no driver").into()) };
            let still = Still::open(path, size, rig.clock()).map_err(|problem| problem.at(device.place.clone()))?;
            rig.stills.push((name_key(&device.name), still));
        }
        Ok(rig)
    }

    pub fn clock(&self) -> Clock {
        self.clock.clone()
    }

    /// The screen of a device that was opened. It stays valid across [`Rig::recover`].
    pub fn screen(&self, device: &str) -> Option<Box<dyn Screen>> {
        let (_, still) = self.stills.iter().find(|(name, _)| *name == name_key(device))?;
        Some(Box::new(still.clone()))
    }

    /// Between tests: a fault if the rig needs to recover.
    pub fn check(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// Reconnects, homes and finds the screens again. Says what it did.
    pub fn recover(&mut self) -> Result<String, Stop> {
        Ok("nothing needed mending".into())
    }

    /// Lifts the finger and parks it, also after an interrupt.
    pub fn finish(&mut self) {}
}
