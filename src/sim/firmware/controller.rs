//! Defines what every simulated controller must do.

use std::collections::VecDeque;

use crate::sim::motion::Mm;
use crate::sim::options::StopCause;

pub trait Controller {
    /// Where the finger really is.
    fn tip(&self) -> Mm;

    /// Moves the arm without the controller knowing it.
    fn slip(&mut self, by: Mm);

    /// As after a power cut: the motors stop dead and the position is forgotten.
    fn restart(&mut self);

    fn safety_stop(&mut self, cause: StopCause);

    /// Only the Grbl family has an input for the door that stays active.
    fn close_door(&mut self) {}

    /// Opening the port restarts an Arduino, but not a board with USB of its own.
    fn port_opened(&mut self);

    /// Whether time changes anything.
    fn is_active(&self) -> bool;

    fn receive(&mut self, byte: u8);

    fn step(&mut self, seconds: f64);

    /// What it has said, and nobody has read yet.
    fn output(&mut self) -> &mut VecDeque<u8>;

    /// Whether it has lost input since it was last asked.
    fn has_overflowed(&mut self) -> bool;
}

/// All that it says until it has come to rest.
#[cfg(test)]
pub fn answers(controller: &mut dyn Controller, sent: &str) -> String {
    sent.bytes().for_each(|byte| controller.receive(byte));
    while controller.is_active() {
        controller.step(0.001);
    }
    let bytes: Vec<u8> = controller.output().drain(..).collect();
    String::from_utf8_lossy(&bytes).split_whitespace().collect::<Vec<_>>().join(" ")
}
