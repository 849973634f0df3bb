//! Simulates Marlin 2 and the firmware that resembles it, with the quirks of the real ones.

use std::collections::VecDeque;

use super::controller::Controller;
use crate::sim::motion::{ACCELERATION, Mm, Motors, TOP_SPEED};
use crate::sim::options::{Flavour, StopCause};

const LEAST_MM: [f64; 3] = [-300.0, -200.0, -50.0];
const PLANNER_BLOCKS: usize = 15;
const QUEUED_LINES: usize = 4;
const INPUT_BYTES: usize = 128;
/// After `M410`, new moves are dropped for this long.
const CLEANING_S: f64 = 1.0;
/// A move from rest waits this long for further moves.
const FIRST_MOVE_S: f64 = 0.1;
/// Unless told otherwise, the motors go slack after this long at rest, and the arm creeps.
const RELEASE_S: f64 = 120.0;
const CREEP_MM: f64 = 1.5;

/// What keeps the oldest line in the queue from being answered.
#[derive(Clone, Copy, PartialEq)]
enum Busy {
    No,
    /// Seconds to go; all input is lost meanwhile.
    Booting(f64),
    Queueing(Mm),
    Dwelling(f64),
    /// Killed, or paused for the user. Only a restart ends that here.
    Stopped,
}

pub struct Marlin {
    flavour: Flavour,
    /// As on a printer: Z homes down to the bed, and the board does not restart when its port is opened.
    printer: bool,
    motors: Motors,
    /// Where the controller's zero really is.
    zero: Mm,
    output: VecDeque<u8>,
    overflowed: bool,
    input: VecDeque<u8>,
    lines: VecDeque<String>,
    last_number: u64,
    busy: Busy,
    homed: [bool; 3],
    relative: bool,
    feed: f64,
    /// Seconds that are left of each.
    cleaning: f64,
    hesitating: f64,
    until_release: Option<f64>,
    busy_for: f64,
}

impl Marlin {
    /// A printer's owner has homed its Z.
    pub fn new(flavour: Flavour, tip: Mm) -> Marlin {
        let mut marlin = Marlin::switched_on(flavour, tip);
        if marlin.printer {
            (marlin.motors.position.z, marlin.zero.z, marlin.homed[2]) = (tip.z, 0.0, true);
        }
        Marlin { busy: Busy::No, ..marlin }
    }

    /// After power-on, Marlin assumes that it is at home, wherever it is.
    fn switched_on(flavour: Flavour, tip: Mm) -> Marlin {
        let (mut motors, printer) = (Motors::default(), flavour != Flavour::Marlin);
        motors.position.z = if printer { LEAST_MM[2] } else { 0.0 };
        Marlin {
            flavour,
            printer,
            zero: tip - motors.position,
            motors,
            output: VecDeque::new(),
            overflowed: false,
            input: VecDeque::new(),
            lines: VecDeque::new(),
            last_number: 0,
            busy: Busy::Booting(0.8),
            homed: [false; 3],
            relative: false,
            feed: 25.0,
            cleaning: 0.0,
            hesitating: 0.0,
            until_release: Some(RELEASE_S),
            busy_for: 0.0,
        }
    }

    fn say(&mut self, line: &str) {
        self.output.extend(line.bytes().chain([b'\n']));
    }

    fn done(&mut self) {
        (self.busy, self.busy_for) = (Busy::No, 0.0);
        self.lines.pop_front();
        self.say("ok");
    }

    fn read_lines(&mut self) {
        while self.lines.len() < QUEUED_LINES
            && let Some(end) = self.input.iter().position(|&byte| byte == b'\n')
        {
            let line: String = self.input.drain(..=end).map(char::from).collect();
            match self.unwrapped(line.trim()) {
                // Neither an empty line nor a repeated one is answered.
                Ok("") => {}
                Ok(command) => {
                    if command == "M410" && self.flavour != Flavour::Prusa {
                        self.quick_stop();
                    }
                    self.lines.push_back(command.into());
                }
                Err(error) => {
                    self.input.clear();
                    let last = self.last_number;
                    self.say(&format!("Error:{error}, Last Line: {last}\nResend: {}\nok", last + 1));
                }
            }
        }
        while let (Busy::No, Some(line)) = (self.busy, self.lines.front().cloned()) {
            self.busy = self.carry_out(&line);
            if self.busy == Busy::No {
                self.done();
            }
        }
    }

    /// The command without its number and checksum.
    fn unwrapped<'a>(&mut self, line: &'a str) -> Result<&'a str, &'static str> {
        let Some((number, rest)) = line.strip_prefix('N').map(|rest| rest.split_once(' ').unwrap_or((rest, ""))) else {
            return Ok(line);
        };
        let number = number.parse::<u64>().unwrap_or_default();
        match number {
            _ if rest.starts_with("M110") || number == self.last_number + 1 => {}
            _ if number + 1 >= self.last_number && number <= self.last_number => return Ok(""),
            _ => return Err("Line Number is not Last Line Number+1"),
        }
        let (command, checksum) = rest.rsplit_once('*').ok_or("No Checksum with line number")?;
        let sum = line.bytes().take(line.len() - checksum.len() - 1).fold(0, |sum, byte| sum ^ byte);
        if checksum.parse() != Ok(sum) {
            return Err("checksum mismatch");
        }
        self.last_number = number;
        Ok(command)
    }

    fn quick_stop(&mut self) {
        self.motors.stop_dead();
        self.cleaning = CLEANING_S;
    }

    fn report_position(&mut self) {
        // It is where the queued moves end, not where the motors are.
        let at = self.motors.end();
        let steps = (at * 80.0).map(f64::round);
        let counted = format!("Count X:{} Y:{} Z:{}", steps.x, steps.y, steps.z);
        self.say(&format!("X:{:.2} Y:{:.2} Z:{:.2} E:0.00 {counted}", at.x, at.y, at.z));
    }

    fn carry_out(&mut self, line: &str) -> Busy {
        let code_ends = line.char_indices().skip(1).find(|(_, c)| !c.is_ascii_digit()).map_or(line.len(), |(at, _)| at);
        let (code, words) = line.split_at(code_ends);
        // A number ends at whatever is not a digit, without complaint.
        let word = |letter: char| {
            let digits = words.split_once(letter)?.1.split(|c| !matches!(c, '0'..='9' | '.' | '-')).next();
            Some(digits?.parse::<f64>().unwrap_or_default())
        };
        let axes = ['X', 'Y', 'Z'].map(word);
        let list = |[x, y, z]: [f64; 3]| format!("X{x:.2} Y{y:.2} Z{z:.2}");
        match code {
            _ if self.answers_unlike_marlin(code, line) => {}
            "G0" | "G1" => {
                self.feed = word('F').map_or(self.feed, |feed| feed / 60.0);
                let from = self.motors.end();
                return Busy::Queueing(Mm::from_fn(|axis, _| {
                    let to = axes[axis].map_or(from[axis], |to| if self.relative { from[axis] + to } else { to });
                    if self.homed[axis] { to.clamp(LEAST_MM[axis], 0.0) } else { to }
                }));
            }
            "G4" => return Busy::Dwelling(word('P').unwrap_or_default().floor() / 1000.0),
            "G28" => return self.home(axes.map(|axis| axis.is_some() || axes == [None; 3])),
            "G90" | "G91" => self.relative = code == "G91",
            "G92" => self.shift(axes[2].map_or(0.0, |z| z - self.motors.end().z)),
            "M400" => return Busy::Dwelling(0.0),
            "M410" => {
                self.quick_stop();
                return Busy::Dwelling(0.0);
            }
            "M84" => self.until_release = word('S').filter(|seconds| *seconds > 0.0),
            "M114" => self.report_position(),
            "M115" => self.say("FIRMWARE_NAME:Marlin 2.1.2 (Jan  1 2024) PROTOCOL_VERSION:1.0\nCap:EMERGENCY_PARSER:0"),
            "M119" => self.say(if self.printer { "x_max: open\nz_min: open" } else { "x_max: open\nz_max: open" }),
            "M211" => self.say(&format!("  M211 S1 ; ON\n  Min:  {}   Max:  {}", list(LEAST_MM), list([0.0; 3]))),
            "M503" => self.say(&format!("echo:  M203 {}\necho:  M201 {}", list(TOP_SPEED), list(ACCELERATION))),
            "G21" | "M110" | "M155" | "M220" => {}
            _ => self.say(&format!("echo:Unknown command: \"{line}\"")),
        }
        Busy::No
    }

    /// Carries out a command that this firmware treats in its own way. Returns whether it is one.
    fn answers_unlike_marlin(&mut self, code: &str, line: &str) -> bool {
        match (self.flavour, code) {
            (Flavour::Prusa, "M115") => self.say("FIRMWARE_NAME:Prusa-Firmware 3.13.2 based on Marlin"),
            (Flavour::Prusa, "M211" | "M410" | "M420") => self.say(&format!("Unknown M code: {line}")),
            (Flavour::Klipper, "M115") => self.say("// FIRMWARE_NAME:Klipper FIRMWARE_VERSION:v0.12.0"),
            (Flavour::Klipper, "M84") => (self.homed, self.zero.x) = ([false; 3], self.zero.x + CREEP_MM),
            (Flavour::Klipper, "G0" | "G1") if self.homed != [true; 3] => self.say("!! Must home axis first"),
            _ => return false,
        }
        true
    }

    /// Shifts the Z coordinates. The real motion does not change.
    fn shift(&mut self, mm: f64) {
        self.motors.renumber(Mm::z() * mm);
        self.zero.z -= mm;
    }

    fn home(&mut self, axes: [bool; 3]) -> Busy {
        for axis in (0..3).rev().filter(|&axis| axes[axis]) {
            let mut error = Mm::zeros();
            error[axis] = std::mem::take(&mut self.zero[axis]);
            self.motors.renumber(error);
            let mut to = self.motors.end();
            to[axis] = if axis == 2 && self.printer { LEAST_MM[2] } else { 0.0 };
            self.motors.push(to, 50.0);
            self.homed[axis] = true;
        }
        self.report_position();
        Busy::Dwelling(0.0)
    }
}

impl Controller for Marlin {
    fn tip(&self) -> Mm {
        self.zero + self.motors.position
    }

    fn slip(&mut self, by: Mm) {
        self.zero += by;
    }

    fn restart(&mut self) {
        *self = Marlin::switched_on(self.flavour, self.tip());
    }

    fn safety_stop(&mut self, cause: StopCause) {
        self.motors.stop_dead();
        self.say(match cause {
            StopCause::FeedHold | StopCause::OpenDoor => "echo:busy: paused for user",
            StopCause::EmergencyStop => "Error:Printer halted. kill() called!",
            StopCause::LimitSwitch => "echo:endstops hit:  X:0.00",
        });
        // After a limit switch, Marlin takes further moves.
        if cause != StopCause::LimitSwitch {
            self.busy = Busy::Stopped;
        }
    }

    fn port_opened(&mut self) {
        self.output.clear();
        if !self.printer {
            self.restart();
        }
    }

    fn is_active(&self) -> bool {
        self.motors.queued() > 0 || self.busy != Busy::No || self.cleaning > 0.0 || self.until_release.is_some()
    }

    fn receive(&mut self, byte: u8) {
        match self.busy {
            Busy::Booting(_) | Busy::Stopped => return,
            _ if self.input.len() >= INPUT_BYTES => self.overflowed = true,
            _ => self.input.push_back(byte),
        }
        self.read_lines();
    }

    fn step(&mut self, seconds: f64) {
        (self.cleaning, self.hesitating) = (self.cleaning - seconds, self.hesitating - seconds);
        if self.hesitating <= 0.0 {
            self.motors.step(seconds, false);
        }
        let resting = self.motors.queued() == 0;
        self.until_release = self.until_release.map(|left| if resting { left - seconds } else { RELEASE_S });
        if self.until_release.take_if(|left| *left <= 0.0).is_some() {
            self.zero.x += CREEP_MM;
        }
        self.busy_for += if matches!(self.busy, Busy::No | Busy::Booting(_) | Busy::Stopped) { 0.0 } else { seconds };
        if self.busy_for >= 2.0 {
            self.busy_for = 0.0;
            self.say("echo:busy: processing");
        }
        match self.busy {
            Busy::Booting(left) if left > 0.0 => self.busy = Busy::Booting(left - seconds),
            Busy::Booting(_) => {
                self.busy = Busy::No;
                self.say("start\nMarlin 2.1.2\necho:Hardcoded Default Settings Loaded");
            }
            Busy::Queueing(_) if self.cleaning > 0.0 => self.done(),
            Busy::Queueing(target) if self.motors.queued() < PLANNER_BLOCKS => {
                self.hesitating = if resting { FIRST_MOVE_S } else { self.hesitating };
                self.motors.push(target, self.feed);
                self.done();
            }
            Busy::Dwelling(_) if !resting || self.cleaning > 0.0 => {}
            Busy::Dwelling(left) if left > 0.0 => self.busy = Busy::Dwelling(left - seconds),
            Busy::Dwelling(_) => self.done(),
            Busy::No | Busy::Queueing(_) | Busy::Stopped => {}
        }
        self.read_lines();
    }

    fn output(&mut self) -> &mut VecDeque<u8> {
        &mut self.output
    }

    fn has_overflowed(&mut self) -> bool {
        std::mem::take(&mut self.overflowed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::firmware::controller::answers;

    fn homed() -> Marlin {
        let mut marlin = Marlin::new(Flavour::Marlin, Mm::repeat(-9.0));
        answers(&mut marlin, "M84 S0\nG28\n");
        marlin
    }

    #[test]
    fn marlin_says_ok_to_the_mistakes_that_the_real_one_does() {
        let marlin = &mut homed();
        assert_eq!(answers(marlin, "G53\n\n"), "echo:Unknown command: \"G53\" ok");
        assert!(answers(marlin, "G1 X50 Y-12,5\nM114\n").starts_with("ok X:0.00 Y:-12.00 Z:0.00"));
    }

    #[test]
    fn a_garbled_line_is_asked_for_again_and_a_repeated_one_is_dropped() {
        let marlin = &mut homed();
        assert_eq!(answers(marlin, "N0 M110 N0*125\nN1 G90*17\n"), "ok ok");
        assert_eq!(answers(marlin, "N2 G90*19\n"), "Error:checksum mismatch, Last Line: 1 Resend: 2 ok");
        assert_eq!(answers(marlin, "N2 G90*18\nN2 G90*18\n"), "ok");
        assert!(answers(marlin, "N5 G90*21\n").ends_with("Last Line Number+1, Last Line: 2 Resend: 3 ok"));
    }

    #[test]
    fn a_printer_homes_z_down_to_its_bed() {
        let printer = &mut Marlin::new(Flavour::MarlinPrinter, Mm::repeat(-9.0));
        answers(printer, "M84 S0\nG28 Z\n");
        assert_eq!(printer.tip(), Mm::new(-9.0, -9.0, LEAST_MM[2]));
    }
}
