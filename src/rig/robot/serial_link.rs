//! A line-by-line conversation with a controller, over anything that reads and writes.

use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

use crate::base::{Clock, Place, Problem, Stop, Time};
use crate::rig::config::RobotEntry;

/// No controller's line is this long; a wrong baud rate gives noise without end.
const LONGEST_LINE: usize = 1024;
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

/// A port has one timeout for both ways. Windows breaks off a write that takes longer, and a stroke's lines do.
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
            name: robot.port.clone(),
            place: robot.place.clone(),
            clock,
            homing: robot.homing,
        }
    }

    /// A fault of this robot; `what` goes on from "the robot".
    pub fn fault(&self, what: impl std::fmt::Display, help: impl Into<String>) -> Stop {
        Stop::Rig(Problem::new(format!("the robot on {} {what}", self.name)).at(self.place.clone()).help(help))
    }

    pub fn open(&mut self) -> Result<(), Stop> {
        self.port = None;
        self.received.clear();
        let port = (self.opener)().map_err(|error| {
            let help = match error.kind() {
                ErrorKind::PermissionDenied => {
                    "close any program that uses the port; on Linux, join the group dialout".into()
                }
                _ => format!("plug it in, close any program that uses it, or correct `port`; {}", known_ports()),
            };
            self.fault(format_args!("cannot be reached: {error}"), help)
        })?;
        self.port = Some(port);
        Ok(())
    }

    fn lost(&mut self, error: io::Error) -> Stop {
        self.port = None;
        self.fault(format_args!("is no longer connected: {error}"), "check its USB cable and its power supply")
    }

    fn port(&mut self) -> io::Result<&mut Box<dyn Port>> {
        self.port.as_mut().ok_or(ErrorKind::NotConnected.into())
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        self.port().and_then(|port| port.write_all(bytes)).map_err(|error| self.lost(error))
    }

    /// The next line that is not empty, if one comes within a moment.
    pub fn line(&mut self) -> Result<Option<String>, Stop> {
        if !self.received.contains(&b'\n') {
            let mut buffer = [0; 256];
            match self.port().and_then(|port| port.read(&mut buffer)) {
                Ok(0) => return Err(self.lost(ErrorKind::UnexpectedEof.into())),
                Ok(count) => self.received.extend(&buffer[..count]),
                Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
                Err(error) => return Err(self.lost(error)),
            }
        }
        let end = self.received.iter().position(|&byte| byte == b'\n');
        let Some(end) = end.or((self.received.len() > LONGEST_LINE).then_some(LONGEST_LINE)) else { return Ok(None) };
        let line = String::from_utf8_lossy(self.received.drain(..=end).as_slice()).replace(char::is_control, "");
        Ok(Some(line).filter(|line| !line.is_empty()))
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
        format!("there is {}", names.join(", "))
    }
}
