//! Simulates a robot's controller: Grbl and its relatives, or Marlin.

pub mod controller;
mod grbl;
mod marlin;

use super::motion::Mm;
use super::options::Flavour;
use controller::Controller;
use grbl::Grbl;
use marlin::Marlin;

pub fn new_controller(flavour: Flavour, tip: Mm) -> Box<dyn Controller> {
    if flavour.is_marlin() { Box::new(Marlin::new(flavour, tip)) } else { Box::new(Grbl::new(flavour, tip)) }
}
