//! Describes the instruments of a rig, and which settings of a value each kind understands.

use std::fmt;
use std::time::Duration;

use regex::RegexSet;
use serialport::{DataBits, Parity, StopBits};

use super::command::Command;
use crate::base::{Place, Problem, name_key};
use crate::gui_map::{Channel, Format, Method};

#[derive(Clone, Debug)]
pub struct InstrumentEntry {
    pub name: String,
    pub place: Place,
    pub kind: InstrumentKind,
    /// It is a part of the device, so its link goes down whenever a test switches that off or restarts it.
    pub restarts: bool,
    /// How long it may take to answer one request.
    pub answer: Duration,
}

#[derive(Clone, Debug)]
pub enum InstrumentKind {
    Console(ConsoleEntry),
    Http(HttpEntry),
    Modbus { wire: Wire, unit_id: u8 },
    Program(Command),
    Microphone(MicrophoneEntry),
    Relay(Box<RelayEntry>),
}

#[derive(Clone, Debug)]
pub enum Wire {
    /// `HOST:PORT`
    Tcp(String),
    Serial(SerialEntry),
}

#[derive(Clone, Debug)]
pub struct SerialEntry {
    pub port: String,
    pub baud: u32,
    pub framing: (DataBits, Parity, StopBits),
}

#[derive(Clone, Debug)]
pub enum ConsoleLink {
    Wire(Wire),
    Logcat { serial: String, filter: Vec<String> },
}

#[derive(Clone, Debug)]
pub struct ConsoleEntry {
    pub link: ConsoleLink,
    pub line_end: String,
    /// Whether a line that repeats what was sent is its echo.
    pub echoes: bool,
    /// A line that one of these matches fails the test that is running.
    pub fail_on: RegexSet,
}

#[derive(Clone, Debug)]
pub struct HttpEntry {
    /// With no slash at its end.
    pub url: String,
    /// `HOST:PORT`
    pub address: String,
    /// With a user, the variable holds a password. Otherwise it holds a bearer token.
    pub user: Option<String>,
    pub secret_env: Option<String>,
}

#[derive(Clone, Debug)]
pub struct MicrophoneEntry {
    pub source: String,
    /// ffmpeg's name for the sound system. None for a file, which is played again and again.
    pub system: Option<String>,
    /// Anything quieter than this counts as silence, in decibels below full scale.
    pub silence_db: f32,
    /// The longest time that a sound may take to arrive.
    pub latency: Duration,
}

/// A value of another instrument that has two states.
#[derive(Clone, Debug)]
pub struct RelayEntry {
    pub through: String,
    pub channel: Channel,
    pub on: Datum,
    pub off: Datum,
    /// The state in which a run leaves it.
    pub teardown: Option<bool>,
}

/// What an instrument gives or takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Number(f64),
    Flag(bool),
    Text(String),
}

impl Datum {
    /// From an answer that does not say what it is. It is a number if it looks like one.
    pub fn from_answer(text: &str, channel: &Channel) -> Datum {
        let number = text.trim().parse().ok().filter(|it: &f64| it.is_finite() && channel.format != Some(Format::Text));
        number.map_or_else(|| Datum::Text(text.trim().into()), Datum::Number)
    }
}

/// As it is written into a line, an argument or a path.
impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Datum::Number(number) => write!(f, "{number}"),
            Datum::Flag(on) => f.write_str(if *on { "on" } else { "off" }),
            Datum::Text(text) => f.write_str(text),
        }
    }
}

impl fmt::Display for Wire {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Wire::Tcp(address) => f.write_str(address),
            Wire::Serial(serial) => write!(f, "{} at {} baud", serial.port, serial.baud),
        }
    }
}

impl InstrumentEntry {
    /// `what` continues a sentence that starts with the instrument.
    pub fn problem(&self, what: impl fmt::Display) -> Problem {
        Problem::new(format!("the instrument \"{}\" {what}", self.name))
    }

    pub fn is_named(&self, name: &str) -> bool {
        name_key(&self.name) == name_key(name)
    }

    /// Refuses a value that would be more than a value where `set` puts it.
    pub fn validate_text(&self, channel: &Channel, text: &str) -> Result<(), Problem> {
        let is_plain = |letter: char| letter.is_alphanumeric() || " .,_-+:/@".contains(letter);
        let why = match &self.kind {
            _ if channel.set.is_none() => return Ok(()),
            InstrumentKind::Console(_) if !text.chars().all(is_plain) => {
                "for more than a value; it may hold only letters, digits, blanks and . , _ - + : / @"
            }
            InstrumentKind::Program(_) if text.starts_with('-') && text.parse::<f64>().is_err() => "for an option",
            InstrumentKind::Http(_) if [".", ".."].contains(&text) => "for a part of the path",
            _ => return Ok(()),
        };
        Err(self.problem(format_args!("could take this text {why}")))
    }

    pub fn kind_in_words(&self) -> &'static str {
        match &self.kind {
            InstrumentKind::Console(ConsoleEntry { link: ConsoleLink::Logcat { .. }, .. }) => "Android's log",
            InstrumentKind::Console(_) => "a console",
            InstrumentKind::Http(_) => "an HTTP server",
            InstrumentKind::Modbus { .. } => "a Modbus device",
            InstrumentKind::Program(_) => "a program",
            InstrumentKind::Microphone(_) => "a microphone",
            InstrumentKind::Relay(_) => "a relay",
        }
    }

    pub fn takes_lines(&self) -> bool {
        matches!(&self.kind, InstrumentKind::Console(ConsoleEntry { link: ConsoleLink::Wire(_), .. }))
    }

    /// Whether a value with these settings can be found in this instrument.
    pub fn validate_channel(&self, channel: &Channel) -> Result<(), Problem> {
        const PLACES: [&str; 4] = ["register", "input_register", "coil", "discrete_input"];
        let known = match &self.kind {
            InstrumentKind::Http(_) => vec!["path", "field", "method", "set", "pattern"],
            InstrumentKind::Modbus { .. } => [&PLACES[..], &["unit_id", "low_word_first"]].concat(),
            kind if self.takes_lines() || matches!(kind, InstrumentKind::Program(_)) => vec!["query", "set", "pattern"],
            _ => return Err(self.problem(format_args!("is {}, which has no values", self.kind_in_words()))),
        };
        let given = || channel.settings().into_iter().filter(|(_, is_given)| *is_given).map(|(name, _)| name);
        let refused = |what: &str| {
            let help = format!("the settings of its values are {}", known.join(", "));
            Err(self.problem(format_args!("is {}, so {what}", self.kind_in_words())).help(help))
        };
        if let Some(unknown) = given().find(|name| !known.contains(name)) {
            return refused(&format!("`{unknown}` means nothing to it"));
        }
        let is_bit = channel.coil.or(channel.discrete_input).is_some();
        match &self.kind {
            InstrumentKind::Modbus { .. } if given().filter(|name| PLACES.contains(name)).count() != 1 => {
                refused(&format!("a value needs exactly one of {}", PLACES.join(", ")))
            }
            InstrumentKind::Modbus { .. }
                if channel.format == Some(Format::Text) || is_bit != (channel.format() == Some(Format::Bool)) =>
            {
                refused("a register's `format` is u16, i16, u32, i32 or f32, and a bit has none")
            }
            InstrumentKind::Http(_) if channel.path.iter().chain(&channel.set).any(|it| !is_path(it)) => {
                refused("`path` and `set` must begin with / and hold no blank")
            }
            InstrumentKind::Http(_) if channel.method == Some(Method::Get) && channel.set.is_none() => {
                refused("GET can set a value only through `set`")
            }
            _ if !channel.can_be_read() && !channel.can_be_set() => refused("it must be told where the value is"),
            _ => Ok(()),
        }
    }
}

fn is_path(text: &str) -> bool {
    text.starts_with('/') && text.chars().all(|letter| letter.is_ascii_graphic())
}
