//! Reaches an Android device through the `adb` program. No text from a workbook ever reaches the device's shell.

use std::io::{self, Cursor, ErrorKind, Read, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;

use image::{ImageFormat, ImageReader, RgbImage};

use crate::base::{Clock, Interrupt, Point, Problem, RigFault, Stop, Subprocess, Time};
use crate::rig::backend::connection::{Connection, Scale};
use crate::rig::config::hard_keys;
use crate::rig::screen::Gesture;

const ANSWER: Duration = Duration::from_secs(20);
const LARGEST_BYTES: u64 = 64 << 20;
const SWIPE: Duration = Duration::from_millis(150);
/// `input` cannot pause before it lifts, so a drag is slow instead. This is its speed, in screen lengths a second.
const DRAG_SPEED: f32 = 0.25;

pub struct Adb {
    /// Empty means the only device that is attached.
    serial: String,
    clock: Clock,
    interrupt: Interrupt,
}

/// `what` may quote adb, whose words show the remedy.
fn fault(what: String) -> Stop {
    let help = match () {
        () if what.contains("unauthorized") => "unlock the device, and allow USB debugging from this computer",
        () if what.contains("more than one") => "name one, as in connect = \"adb://SERIAL\"; `adb devices` lists them",
        () if what.contains("INJECT_EVENTS") || what.contains("com.android") => {
            "allow simulated input in the device's developer options"
        }
        () => "plug it in and switch on USB debugging; `adb devices` must list it",
    };
    Stop::rig(RigFault::Connection, Problem::new(what).help(help))
}

fn broken(error: io::Error) -> Stop {
    if error.kind() != ErrorKind::NotFound {
        return fault(format!("cannot run adb: {error}"));
    }
    let help = "install Android's platform tools on the PATH: `apt install adb`, `winget install Google.PlatformTools`";
    Stop::rig(RigFault::Connection, Problem::new("the program adb was not found").help(help))
}

impl Adb {
    pub fn new(serial: &str, clock: Clock, interrupt: Interrupt) -> Adb {
        Adb { serial: serial.into(), clock, interrupt }
    }

    /// Runs adb and returns what it prints. `lasts` is how long the gesture takes.
    fn run(&self, arguments: &[&str], lasts: Duration) -> Result<Vec<u8>, Stop> {
        // The output goes to a file, because the server that adb leaves running could keep a pipe open.
        let mut output = tempfile::tempfile().map_err(broken)?;
        let mut command = Command::new("adb");
        if !self.serial.is_empty() {
            command.args(["-s", &self.serial]);
        }
        command.args(arguments).stdin(Stdio::null()).stdout(output.try_clone().map_err(broken)?);
        let mut program = Subprocess::start(&mut command).map_err(broken)?;
        let status = program.wait(ANSWER + lasts, &self.interrupt);
        self.interrupt.check()?;
        match status {
            None => return Err(fault(format!("adb did not answer within {} s", ANSWER.as_secs()))),
            Some(status) if !status.success() => return Err(fault(format!("adb says: {}", program.last_words()))),
            Some(_) => {}
        }
        let mut bytes = Vec::new();
        output.rewind().and_then(|()| output.take(LARGEST_BYTES).read_to_end(&mut bytes)).map_err(broken)?;
        Ok(bytes)
    }
}

fn first_line(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    text.trim().lines().next().unwrap_or_default().replace(char::is_control, "")
}

/// The line for the device's shell, and how long the finger is down.
fn input(gesture: &Gesture, scale: Scale) -> Result<(String, Duration), Stop> {
    let at = |point: Point| scale.pixel(point).map(|number| number.to_string()).join(" ");
    let swipe = |from, to, span: Duration| (format!("input swipe {} {} {}", at(from), at(to), span.as_millis()), span);
    Ok(match *gesture {
        Gesture::Tap(point) => (format!("input tap {}", at(point)), Duration::ZERO),
        Gesture::DoubleTap(point) => {
            (format!("input tap {0} && sleep 0.05 && input tap {0}", at(point)), Duration::ZERO)
        }
        Gesture::LongPress(point, span) => swipe(point, point, span),
        Gesture::Swipe(from, to) => swipe(from, to, SWIPE),
        Gesture::Drag(from, to) => {
            let sides = from.distance(to) / scale.map.width.max(scale.map.height) as f32;
            swipe(from, to, Duration::from_secs_f32((sides / DRAG_SPEED).max(0.3)))
        }
        Gesture::HardKey(ref name) => {
            (format!("input keyevent {}", hard_keys::code(hard_keys::ANDROID, name)?), Duration::ZERO)
        }
    })
}

impl Connection for Adb {
    fn open(&mut self) -> Result<String, Stop> {
        // adb knows a device on the network only after this. The next command shows whether it worked.
        if self.serial.contains(':') {
            _ = self.run(&["connect", &self.serial], Duration::ZERO);
        }
        let model = self.run(&["shell", "getprop ro.product.model"], Duration::ZERO)?;
        Ok(format!("adb reaches a \"{}\"", first_line(&model)))
    }

    fn exclusive_address(&self) -> Option<String> {
        Some(format!("adb://{}", self.serial))
    }

    fn grab(&mut self) -> Result<RgbImage, Stop> {
        let bytes = self.run(&["exec-out", "screencap -p"], Duration::ZERO)?;
        // A device with two displays prints a warning first.
        let start = memchr::memmem::find(&bytes, b"\x89PNG").ok_or_else(|| {
            let problem = Problem::new(format!("it gives no screenshot, but \"{}\"", first_line(&bytes)));
            Stop::rig(
                RigFault::Connection,
                problem.help("an app that forbids screenshots can be tested only by camera"),
            )
        })?;
        let image = ImageReader::with_format(Cursor::new(&bytes[start..]), ImageFormat::Png).decode();
        Ok(image.map_err(|error| fault(format!("its screenshot is damaged: {error}")))?.into_rgb8())
    }

    fn make(&mut self, gesture: &Gesture, scale: Scale) -> Result<Time, Stop> {
        let ((line, lasts), start) = (input(gesture, scale)?, self.clock.now());
        let said = self.run(&["shell", &line], lasts)?;
        // Before Android 7, a command that fails still ends with 0.
        match ["Exception", "Error", "Killed"].iter().find_map(|word| memchr::memmem::find(&said, word.as_bytes())) {
            Some(start) => Err(fault(format!("it refused a touch: {}", first_line(&said[start..])))),
            None => Ok(start + lasts),
        }
    }
}
