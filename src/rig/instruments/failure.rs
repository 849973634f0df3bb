//! Says why an instrument did not do what it was asked.

use std::io;
use std::time::Duration;

use crate::base::{Problem, Stop};

/// As the driver of an instrument gives it. Each text continues a sentence that starts with the instrument.
#[derive(Debug)]
pub enum Failure {
    /// The link works, but the answer is missing or wrong.
    Refused(String),
    /// The link is dead.
    Lost(String),
    Stop(Stop),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Lost(format!("cannot be reached: {error}"))
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        Failure::Stop(stop)
    }
}

/// As a step gets it.
#[derive(Debug)]
pub enum InstrumentError {
    /// The link works, but the answer is missing or wrong. That is a finding about the device.
    Refused(String),
    /// The link is down, as it may be while the device restarts. If it stays down, this is the rig fault.
    Down(Stop),
    Stop(Stop),
}

impl From<Stop> for InstrumentError {
    fn from(stop: Stop) -> InstrumentError {
        InstrumentError::Stop(stop)
    }
}

/// For work that is no test of the device, such as switching its power.
impl From<InstrumentError> for Stop {
    fn from(error: InstrumentError) -> Stop {
        match error {
            InstrumentError::Refused(what) => Stop::Test(Problem::new(what)),
            InstrumentError::Down(stop) | InstrumentError::Stop(stop) => stop,
        }
    }
}

impl InstrumentError {
    pub fn cause(self) -> String {
        match Stop::from(self) {
            Stop::Rig(problem) | Stop::Test(problem) => problem.message,
            stop @ Stop::Interrupted => stop.to_string(),
        }
    }
}

impl Failure {
    pub fn no_answer(within: Duration) -> Failure {
        Failure::Refused(format!("gave no answer within {} s", within.as_secs_f64()))
    }
}

/// The start of what an instrument has said, for a message.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 200;
    let words: Vec<&str> = text.split_whitespace().take(LONGEST).collect();
    // A word is never cut: a part of a secret would not be recognised, and so would not be hidden.
    let fits = |length: &mut usize, word: &str| {
        *length += word.len() + 1;
        (*length <= LONGEST).then(|| word.replace(char::is_control, ""))
    };
    words.into_iter().scan(0, fits).collect::<Vec<_>>().join(" ")
}
