//! Sends and receives the lines of a controller, over a serial port or anything else that reads and writes.

use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

use super::dialogue_log::DialogueLog;
use crate::base::{Clock, Place, Problem, RigFault, Stop, Time};
use crate::rig::config::RobotEntry;
use crate::rig::port::{open_serial, open_tcp, read_some};

/// No controller's line is this long; a wrong baud rate gives noise without end.
const LONGEST_LINE: usize = 1024;
/// How long a driver reads old lines before it goes on. A controller that chatters would otherwise keep it for ever.
pub const LONGEST_BACKLOG: Duration = Duration::from_millis(100);

/// A read that finds nothing must time out within some milliseconds.
pub trait Port: Read + Write {}

impl<T: Read + Write> Port for T {}

pub type Opener = Box<dyn FnMut() -> io::Result<Box<dyn Port>>>;

pub fn opener(robot: &RobotEntry) -> Opener {
    let robot = robot.clone();
    Box::new(move || match robot.tcp_address() {
        Some(address) => Ok(Box::new(open_tcp(address)?)),
        None => Ok(Box::new(open_serial(serialport::new(&robot.port, robot.baud))?)),
    })
}

pub struct SerialLink {
    opener: Opener,
    port: Option<Box<dyn Port>>,
    received: Vec<u8>,
    log: DialogueLog,
    /// When something was last sent.
    pub last_sent: Time,
    name: String,
    is_on_network: bool,
    place: Place,
    pub clock: Clock,
    /// Whether the robot has switches to find its zero by.
    pub homing: bool,
}

impl SerialLink {
    pub fn new(robot: &RobotEntry, opener: Opener, clock: Clock) -> SerialLink {
        SerialLink {
            opener,
            port: None,
            received: Vec::new(),
            log: DialogueLog::new(clock.clone()),
            last_sent: Time::default(),
            name: robot.port.clone(),
            is_on_network: robot.tcp_address().is_some(),
            place: robot.place.clone(),
            clock,
            homing: robot.homing,
        }
    }

    /// `what` continues a sentence that starts with "the robot".
    fn problem(&self, what: impl std::fmt::Display) -> Problem {
        Problem::new(format!("the robot on {} {what}", self.name)).at(self.place.clone())
    }

    pub fn controller_fault(&self, what: impl std::fmt::Display, help: &str) -> Stop {
        Stop::rig(RigFault::Controller, self.problem(what).help(help))
    }

    pub fn connection_fault(&self, what: impl std::fmt::Display, help: impl Into<String>) -> Stop {
        Stop::rig(RigFault::Connection, self.problem(what).help(help))
    }

    pub fn safety_stop(&self, cause: &str) -> Stop {
        Stop::rig(RigFault::SafetyStop, self.problem(format_args!("was stopped by {cause}")))
    }

    pub fn is_open(&self) -> bool {
        self.port.is_some()
    }

    pub fn open(&mut self) -> Result<(), Stop> {
        tracing::debug!("opening the robot's port {}", self.name);
        self.port = None;
        self.received.clear();
        let port = (self.opener)().map_err(|error| {
            let help = match error.kind() {
                _ if self.is_on_network => {
                    "switch it on, and check its address and that its Telnet server is on".into()
                }
                ErrorKind::PermissionDenied => {
                    "close any program that uses the port; on Linux, join the group dialout".into()
                }
                _ => format!("plug it in, close any program that uses it, or correct `port`; {}", known_ports()),
            };
            self.connection_fault(format_args!("cannot be reached: {error}"), help)
        })?;
        self.port = Some(port);
        Ok(())
    }

    fn lost(&mut self, error: io::Error) -> Stop {
        self.port = None;
        let link = if self.is_on_network { "network" } else { "USB cable" };
        let help = format!("check its {link} and its power supply");
        self.connection_fault(format_args!("is no longer connected: {error}"), help)
    }

    fn port(&mut self) -> io::Result<&mut Box<dyn Port>> {
        self.port.as_mut().ok_or(ErrorKind::NotConnected.into())
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        self.log.sent(&String::from_utf8_lossy(bytes));
        self.last_sent = self.clock.now();
        self.port().and_then(|port| port.write_all(bytes)).map_err(|error| self.lost(error))
    }

    /// The next line that is not empty. None if the controller stays silent for some milliseconds.
    pub fn line(&mut self) -> Result<Option<String>, Stop> {
        // Noise without a line end must not keep the caller from its deadline.
        let mut bytes_read = 0;
        loop {
            let end = self.received.iter().position(|&byte| byte == b'\n');
            if let Some(end) = end.or((self.received.len() > LONGEST_LINE).then_some(LONGEST_LINE)) {
                let line =
                    String::from_utf8_lossy(self.received.drain(..=end).as_slice()).replace(char::is_control, "");
                if !line.is_empty() {
                    self.log.received(&line);
                    return Ok(Some(line));
                }
                continue;
            }
            if bytes_read > LONGEST_LINE {
                return Ok(None);
            }
            let mut buffer = [0; 256];
            let count = self.port().and_then(|port| read_some(port, &mut buffer)).map_err(|error| self.lost(error))?;
            if count == 0 {
                return Ok(None);
            }
            self.received.extend(&buffer[..count]);
            bytes_read += count;
        }
    }

    pub fn after(&self, span: Duration) -> Time {
        self.clock.now() + span
    }
}

fn known_ports() -> String {
    let names: Vec<String> = crate::rig::discovery::ports().into_iter().map(|port| port.name).collect();
    if names.is_empty() {
        "this computer has no USB serial port now".into()
    } else {
        format!("this computer has {}", names.join(", "))
    }
}
