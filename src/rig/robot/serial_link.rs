//! Sends and receives the lines of a controller, over a serial port or anything else that reads and writes.

use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

use super::dialogue_log::DialogueLog;
use crate::base::{Clock, Place, Problem, RigFault, Stop, Time};
use crate::rig::config::RobotEntry;

/// No controller's line is this long; a wrong baud rate gives noise without end.
const LONGEST_LINE: usize = 1024;
/// How long a driver reads old lines before it goes on. A controller that chatters would otherwise keep it for ever.
pub const LONGEST_BACKLOG: Duration = Duration::from_millis(100);
const READ_TIMEOUT: Duration = Duration::from_millis(10);
const WRITE_TIMEOUT: Duration = Duration::from_secs(1);

/// A read that finds nothing must time out within some milliseconds.
pub trait Port: Read + Write {}

impl<T: Read + Write> Port for T {}

pub type Opener = Box<dyn FnMut() -> io::Result<Box<dyn Port>>>;

pub fn serial(robot: &RobotEntry) -> Opener {
    // Left alone, DTR is high on Linux and low on Windows, and some boards stay mute until it is high.
    let settings = serialport::new(robot.port.clone(), robot.baud).timeout(READ_TIMEOUT).dtr_on_open(true);
    Box::new(move || Ok(Box::new(Serial(settings.clone().open()?))))
}

/// A port has one timeout for reading and writing. Windows aborts a write that takes longer, as a move's lines can. So
/// writes get a longer timeout.
struct Serial(Box<dyn serialport::SerialPort>);

impl Read for Serial {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Serial {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.set_timeout(WRITE_TIMEOUT)?;
        let written = self.0.write(bytes);
        self.0.set_timeout(READ_TIMEOUT)?;
        written
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub struct SerialLink {
    opener: Opener,
    port: Option<Box<dyn Port>>,
    received: Vec<u8>,
    log: DialogueLog,
    /// When something was last sent.
    pub last_sent: Time,
    name: String,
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
        self.connection_fault(
            format_args!("is no longer connected: {error}"),
            "check its USB cable and its power supply",
        )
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
            match self.port().and_then(|port| port.read(&mut buffer)) {
                Ok(0) => return Err(self.lost(ErrorKind::UnexpectedEof.into())),
                Ok(count) => {
                    self.received.extend(&buffer[..count]);
                    bytes_read += count;
                }
                Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => return Ok(None),
                Err(error) => return Err(self.lost(error)),
            }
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
