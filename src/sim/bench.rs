//! Gives access to the simulated bench through a serial port, cameras and instruments, on a virtual clock.

use std::cell::{RefCell, RefMut};
use std::io::{self, ErrorKind, Read, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;

use super::instruments::{Outlet, Streams};
use super::options::Options;
use super::touchscreen::Touchscreen;
use super::wires::Wires;
use super::world::{STEP, World};
use crate::base::{Clock, Time};

const CAMERA_LATENCY: Duration = Duration::from_millis(60);
const READ_TIMEOUT: Duration = Duration::from_millis(10);

/// Clones are the same bench.
#[derive(Clone)]
pub struct Bench {
    world: Rc<RefCell<World>>,
    streams: Rc<RefCell<Streams>>,
    clock: Clock,
}

impl Bench {
    /// One robot, and one or two phones with a camera each.
    pub fn new(options: &Options, phones: Vec<Box<dyn Touchscreen>>) -> Bench {
        Bench { world: Rc::new(World::new(options, phones).into()), streams: Rc::default(), clock: Clock::simulated() }
    }

    pub fn clock(&self) -> Clock {
        self.clock.clone()
    }

    fn present(&self) -> RefMut<'_, World> {
        let mut world = self.world.borrow_mut();
        world.advance_to(self.clock.now());
        world
    }

    pub fn open_port(&self) -> io::Result<Port> {
        let mut world = self.present();
        if world.now < world.unplugged_until {
            return Err(ErrorKind::NotFound.into());
        }
        world.firmware.port_opened();
        Ok(Port { bench: self.clone(), plugging: world.plugging })
    }

    pub(super) fn with_wires<T>(&self, work: impl FnOnce(&mut dyn Wires, Time) -> T) -> Option<T> {
        self.present().wires().map(|wires| work(wires, self.clock.now()))
    }

    /// Sends whole lines to a console.
    pub fn send(&self, outlet: Outlet, bytes: &[u8]) {
        self.with_wires(|wires, now| self.streams.borrow_mut().send(outlet, bytes, wires, now));
    }

    /// The bytes that a console or the microphone has sent since the last call, with their times.
    pub fn receive(&self, outlet: Outlet) -> Vec<(Time, Vec<u8>)> {
        self.with_wires(|wires, now| self.streams.borrow_mut().receive(outlet, wires, now)).unwrap_or_default()
    }

    /// Waits for the first frame of a phone's camera that arrives after this moment. Gives it with its arrival.
    pub fn frame_after(&self, phone: usize, after: Time) -> (Time, Arc<RgbImage>) {
        let mut world = self.world.borrow_mut();
        // The simulation cannot go back in time, so the frame is never older than its current state.
        let after = (after - CAMERA_LATENCY).max(world.now);
        let period = world.frame_period();
        let exposed = Time(period * (after.0.as_nanos() / period.as_nanos() + 1) as u32);
        world.advance_to(exposed);
        self.clock.sleep_until(exposed + CAMERA_LATENCY);
        (exposed + CAMERA_LATENCY, world.expose(phone))
    }

    /// Like [`Bench::frame_after`], but skips to the last frame that has arrived already.
    pub fn newest_frame_after(&self, phone: usize, after: Time) -> (Time, Arc<RgbImage>) {
        let period = self.world.borrow().frame_period();
        self.frame_after(phone, after.max(self.clock.now() - period))
    }

    /// The frames of a phone's camera while the arm moved, since the last call. The first call starts the filming.
    pub fn film(&self, phone: usize) -> Vec<(Time, Arc<RgbImage>)> {
        self.world.borrow_mut().take_film(phone).map(|(exposed, image)| (exposed + CAMERA_LATENCY, image)).collect()
    }

    #[cfg(test)]
    pub fn plant(&self, fault: super::options::Fault) {
        self.present().plant(fault);
    }

    #[cfg(test)]
    pub fn finger_position(&self) -> [f64; 3] {
        self.present().firmware.tip().into()
    }

    #[cfg(test)]
    pub fn record(&self) -> super::world::TouchLog {
        self.present().record.clone()
    }
}

/// The robot's serial port. A read that finds nothing times out, as a real port's does.
pub struct Port {
    bench: Bench,
    plugging: u32,
}

impl Port {
    fn plugged(&self) -> io::Result<RefMut<'_, World>> {
        Some(self.bench.present()).filter(|world| world.plugging == self.plugging).ok_or(ErrorKind::BrokenPipe.into())
    }
}

impl Read for Port {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let deadline = self.bench.clock.now() + READ_TIMEOUT;
        while self.plugged()?.firmware.output().is_empty() {
            if self.bench.clock.now() >= deadline {
                return Err(ErrorKind::TimedOut.into());
            }
            self.bench.clock.sleep(STEP);
        }
        self.plugged()?.firmware.output().read(buffer)
    }
}

impl Write for Port {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut world = self.plugged()?;
        bytes.iter().for_each(|&byte| world.firmware.receive(byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
