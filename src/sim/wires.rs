//! Defines how the simulated instruments reach a device.

use crate::base::Time;

/// Something that a device has done by itself.
pub enum Signal {
    Line(String),
    Beep { hz: f32, ms: u32 },
}

/// The inputs and outputs of a device, each with a name. Calls come in the order of their times.
pub trait Wires {
    /// Nothing if it has no such output.
    fn get(&mut self, name: &str, now: Time) -> Option<f64>;

    fn set(&mut self, name: &str, value: f64, now: Time);

    /// A line has come on its console.
    fn command(&mut self, line: &str, now: Time);

    /// Those since the last call.
    fn take_signals(&mut self, now: Time) -> Vec<(Time, Signal)>;
}
