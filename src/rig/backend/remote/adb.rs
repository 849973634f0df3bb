//! Reaches an Android device through the `adb` program. A workbook's text reaches the device's shell only in quotes.

use std::io::{self, Cursor, ErrorKind, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use image::{ImageFormat, ImageReader, RgbImage};
use regex::Regex;

use crate::base::{Clock, Interrupt, Point, Problem, RigFault, Stop, Subprocess, Time};
use crate::rig::backend::connection::{Connection, Scale};
use crate::rig::config::hard_keys;
use crate::rig::screen::Gesture;

const ANSWER: Duration = Duration::from_secs(20);
const LARGEST_BYTES: u64 = 64 << 20;
const SWIPE: Duration = Duration::from_millis(150);
/// `input` cannot pause before it lifts, so a drag is slow instead. This is its speed, in screen lengths a second.
const DRAG_SPEED: f32 = 0.25;

/// Android's key codes for the end of a field, and for Backspace.
const MOVE_END: &str = "123";
const BACKSPACE: &str = " 67";
/// The commands for a longer text may not fit into a pipe, and typing it would take minutes.
const LONGEST_TEXT: usize = 1000;
/// A slow phone needs this long for one key event.
const KEYSTROKE: Duration = Duration::from_millis(100);

pub struct Adb {
    /// Empty means the only device that is attached.
    serial: String,
    /// The ID of the display that is touched, once the device has shown that it has several.
    display: Option<String>,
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

/// A command that starts adb for one device. An empty serial number means the only one.
pub fn adb(serial: &str) -> Command {
    let mut command = Command::new("adb");
    if !serial.is_empty() {
        command.args(["-s", serial]);
    }
    command
}

impl Adb {
    pub fn new(serial: &str, clock: Clock, interrupt: Interrupt) -> Adb {
        Adb { serial: serial.into(), display: None, clock, interrupt }
    }

    /// Runs adb and returns what it prints. `lasts` is how long the gesture takes.
    fn run(&self, arguments: &[&str], lasts: Duration) -> Result<Vec<u8>, Stop> {
        self.run_with_input(arguments, "", lasts)
    }

    fn run_with_input(&self, arguments: &[&str], input: &str, lasts: Duration) -> Result<Vec<u8>, Stop> {
        // The output goes to a file, because the server that adb leaves running could keep a pipe open.
        let mut output = tempfile::tempfile().map_err(broken)?;
        let mut command = adb(&self.serial);
        command.args(arguments).stdin(Stdio::piped()).stdout(output.try_clone().map_err(broken)?);
        let mut program = Subprocess::start(&mut command).map_err(broken)?;
        // If adb has ended already, its status says why.
        _ = program.input().and_then(|mut pipe| pipe.write_all(input.as_bytes()));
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

    /// Where there are several displays, `screencap` warns, and may take another one each time.
    fn screenshot(&mut self) -> Result<Vec<u8>, Stop> {
        let option = self.display.as_ref().map(|id| format!(" -d {id}")).unwrap_or_default();
        let bytes = self.run(&["exec-out", &format!("screencap -p{option}")], Duration::ZERO)?;
        if self.display.is_some() || !bytes.starts_with(b"[Warning] Multiple displays") {
            return Ok(bytes);
        }
        let listed = self.run(&["shell", "dumpsys display; dumpsys SurfaceFlinger --display-id"], Duration::ZERO)?;
        let unknown = || fault("it has several displays, and does not say which is the main one".into());
        self.display = Some(main_display(&String::from_utf8_lossy(&listed)).ok_or_else(unknown)?);
        self.screenshot()
    }

    /// Older versions of `input` would take the option and its number for keys, and press those.
    fn require_held_keys(&self) -> Result<(), Stop> {
        let usage = self.run(&["shell", "input 2>&1; true"], Duration::ZERO)?;
        memchr::memmem::find(&usage, b"--duration").map(drop).ok_or_else(|| {
            let problem = Problem::new("this version of Android cannot hold a key over adb");
            Stop::Test(problem.help("press the key with a robot or a relay"))
        })
    }
}

/// The display that `input` touches, which on a folding phone depends on the fold. Or else the one that is built in.
fn main_display(listing: &str) -> Option<String> {
    let patterns = [r"isActive=true, displayId=0, uniqueId='local:(\d+)'", r"Display (\d+) \(HWC display 0\)"];
    patterns.iter().find_map(|pattern| Some(Regex::new(pattern).ok()?.captures(listing)?[1].into()))
}

fn first_line(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    text.trim().lines().next().unwrap_or_default().replace(char::is_control, "")
}

/// The line that types a text. It is never quoted in a message, since it may be secret.
fn typing(text: &str) -> Result<String, Stop> {
    let refused = |what: String| Stop::Test(Problem::new(what).help("type it on the device's own keyboard"));
    if !text.chars().all(|letter| matches!(letter, ' '..='~')) {
        return Err(refused("adb can type only the letters, digits and signs of ASCII, on one line".into()));
    }
    if text.len() > LONGEST_TEXT {
        return Err(refused(format!("adb types at most {LONGEST_TEXT} characters at a time")));
    }
    // `input` reads %s as a blank and has no escape for it, so each % ends a command.
    let command = |part: &str| format!("input text '{}' && ", part.replace(' ', "%s").replace('\'', r"'\''"));
    Ok(text.split_inclusive('%').map(command).collect::<String>() + "true")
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
        Gesture::HeldKey(ref name, span) => {
            let code = hard_keys::code(hard_keys::ANDROID, name)?;
            (format!("input keyevent --duration {} {code}", span.as_millis()), span)
        }
        Gesture::TypeText(ref text) => (typing(text)?, Duration::ZERO),
        Gesture::ClearText(length) => {
            (format!("input keyevent {MOVE_END}{}", BACKSPACE.repeat(length.min(LONGEST_TEXT))), Duration::ZERO)
        }
    })
}

impl Connection for Adb {
    fn open(&mut self) -> Result<String, Stop> {
        // adb knows a device on the network only after this. The next command shows whether it worked.
        if self.serial.contains(':') {
            _ = self.run(&["connect", &self.serial], Duration::ZERO);
        }
        self.display = None;
        let model = self.run(&["shell", "getprop ro.product.model"], Duration::ZERO)?;
        Ok(format!("adb reaches a \"{}\"", first_line(&model)))
    }

    fn exclusive_address(&self) -> Option<String> {
        Some(format!("adb://{}", self.serial))
    }

    fn grab(&mut self) -> Result<RgbImage, Stop> {
        let bytes = self.screenshot()?;
        // Some devices print a warning first.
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
        if matches!(gesture, Gesture::HeldKey(..)) {
            self.require_held_keys()?;
        }
        let ((line, lasts), start) = (input(gesture, scale)?, self.clock.now());
        let said = match gesture {
            // Every user of this computer can read a command line, and the text may be a password.
            Gesture::TypeText(text) => {
                self.run_with_input(&["shell", "-T", "sh"], &format!("{line}\n"), KEYSTROKE * text.len() as u32)?
            }
            Gesture::ClearText(length) => self.run(&["shell", &line], KEYSTROKE * *length as u32)?,
            _ => self.run(&["shell", &line], lasts)?,
        };
        // Before Android 7, a command that fails still ends with 0.
        match ["Exception", "Error", "Killed"].iter().find_map(|word| memchr::memmem::find(&said, word.as_bytes())) {
            Some(start) => Err(fault(format!("it refused a touch: {}", first_line(&said[start..])))),
            None => Ok(start + lasts),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn any_text_arrives_as_it_is_through_a_shell_and_androids_escapes() {
        let mut rng = fastrand::Rng::with_seed(1);
        let signs: Vec<char> = "%s '\"\\$`;&|(a)*#-".chars().collect();
        for _ in 0..40 {
            let text: String = (0..rng.usize(..30)).map(|_| signs[rng.usize(..signs.len())]).collect();
            let script = format!("input() {{ printf '%s\\n' \"$2\"; }}; {}", typing(&text).unwrap());
            let printed = String::from_utf8(Command::new("sh").args(["-c", &script]).output().unwrap().stdout).unwrap();
            assert_eq!(printed.lines().map(|part| part.replace("%s", " ")).collect::<String>(), text);
        }
        assert!(typing("Zoë").is_err() && typing("a\nb").is_err());
    }
}
