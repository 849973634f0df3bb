//! Holds one driver for each kind of robot. To add a kind, implement `Robot` here, add it to `config::Driver`, and name
//! it in [`new_driver`].

pub mod grbl;
pub mod marlin;
mod program;

use super::Robot;
use super::serial_link::SerialLink;
use crate::base::{Clock, Interrupt};
use crate::rig::config::{Driver, RobotEntry};

/// `link` makes the serial connection, for the drivers that use one. Nothing is opened yet.
pub fn new_driver(
    entry: &RobotEntry,
    link: impl FnOnce() -> SerialLink,
    clock: Clock,
    interrupt: Interrupt,
) -> Box<dyn Robot> {
    match &entry.driver {
        Driver::Grbl => Box::new(grbl::Grbl::new(link(), interrupt)),
        Driver::Marlin => Box::new(marlin::Marlin::new(link(), entry.safe_z, interrupt)),
        Driver::Program(command) => Box::new(program::Program::new(entry, command, clock, interrupt)),
    }
}
