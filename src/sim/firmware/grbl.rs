//! Simulates a controller of the Grbl family, with the quirks of the real ones.

use std::collections::VecDeque;

use super::controller::Controller;
use crate::sim::motion::{ACCELERATION, Mm, Motors, TOP_SPEED};
use crate::sim::options::{Flavour, StopCause};

const TRAVEL_MM: [f64; 3] = [300.0, 200.0, 50.0];
const PLANNER_BLOCKS: usize = 15;
const INPUT_BYTES: usize = 128;
const LINE_BYTES: usize = 79;
/// Left in the EEPROM by some other program, to catch a driver that forgets `G53`.
const WORK_OFFSET: [f64; 3] = [-7.0, -4.0, -3.0];
const PULL_OFF_MM: f64 = -1.0;
const BOOT_S: f64 = 0.8;
const BOOT_WITH_WIFI_S: f64 = 30.5;
/// grblHAL greets so long after its USB port was opened.
const USB_GREETING_S: f64 = 0.2;

/// What keeps the controller from reading its next line.
#[derive(Clone, Copy, PartialEq)]
enum Busy {
    No,
    /// Seconds to go; all input is lost meanwhile.
    Booting(f64),
    Queueing(Mm, f64),
    Dwelling(f64),
    Homing,
    AwaitingReset,
}

pub struct Grbl {
    /// The firmware, without its settings.
    flavour: Flavour,
    variant: Flavour,
    motors: Motors,
    /// Where the controller's zero really is. Homing makes it zero.
    zero: Mm,
    output: VecDeque<u8>,
    overflowed: bool,
    input: VecDeque<u8>,
    busy: Busy,
    locked: bool,
    door_is_open: bool,
    holding: bool,
    hold_is_news: bool,
    feed: Option<f64>,
    stuck_error: Option<u8>,
    /// Seconds to go.
    until_greeting: Option<f64>,
}

fn listed(at: Mm) -> String {
    format!("{:.3},{:.3},{:.3}", at.x, at.y, at.z)
}

impl Grbl {
    pub fn new(variant: Flavour, tip: Mm) -> Grbl {
        let flavour = match variant {
            Flavour::GrblUnlocked => Flavour::Grbl,
            Flavour::GrblHalWpos => Flavour::GrblHal,
            Flavour::FluidNcWifi => Flavour::FluidNc,
            plain => plain,
        };
        Grbl {
            flavour,
            variant,
            until_greeting: None,
            door_is_open: false,
            motors: Motors::default(),
            zero: tip,
            output: VecDeque::new(),
            overflowed: false,
            input: VecDeque::new(),
            busy: Busy::No,
            locked: variant != Flavour::GrblUnlocked,
            holding: false,
            hold_is_news: false,
            feed: None,
            stuck_error: None,
        }
    }

    fn is_held(&self) -> bool {
        self.holding && self.motors.speed == 0.0
    }

    fn say(&mut self, line: &str) {
        self.output.extend(line.bytes().chain(*b"\r\n"));
    }

    fn done(&mut self) {
        self.busy = Busy::No;
        self.say("ok");
    }

    fn say_name(&mut self) {
        self.say(match self.flavour {
            Flavour::Grbl => "\r\nGrbl 1.1h ['$' for help]",
            Flavour::GrblHal => "\r\nGrblHAL 1.1f ['$' or '$HELP' for help]",
            _ => "[MSG:INFO: Machine bench]\r\n\r\nGrbl 3.7 [FluidNC v3.7.8 (noradio) '$' for help]",
        });
    }

    fn greet(&mut self) {
        (self.busy, self.holding, self.feed, self.stuck_error) = (Busy::No, false, None, None);
        self.input.clear();
        self.say_name();
        match self.flavour {
            _ if !self.locked => {}
            Flavour::GrblHal => self.say("ALARM:11\r\n[MSG:Homing cycle required]"),
            _ => self.say("[MSG:'$H'|'$X' to unlock]"),
        }
    }

    fn reset(&mut self) {
        if self.busy == Busy::Homing || self.motors.speed > 0.0 {
            self.locked = true;
            self.say(if self.busy == Busy::Homing { "ALARM:6" } else { "ALARM:3" });
        }
        if self.busy != Busy::No && self.flavour == Flavour::Grbl {
            // The line that a reset cuts short is still answered.
            self.say("ok");
        }
        self.motors.stop_dead();
        self.greet();
    }

    fn critical_alarm(&mut self, number: u8) -> Busy {
        self.motors.stop_dead();
        self.locked = true;
        self.say(&format!("ALARM:{number}\r\n[MSG:Reset to continue]"));
        Busy::AwaitingReset
    }

    fn report(&mut self) {
        let state = match self.busy {
            Busy::Homing | Busy::AwaitingReset if self.flavour == Flavour::Grbl => return,
            Busy::Homing => "Home",
            _ if self.locked => "Alarm",
            _ if self.holding && self.door_is_open => "Door:1",
            // Grbl's first report after a hold may not show it yet.
            _ if std::mem::take(&mut self.hold_is_news) && self.motors.speed > 0.0 => "Run",
            _ if self.is_held() => "Hold:0",
            _ if self.holding => "Hold:1",
            _ if self.motors.queued() > 0 => "Run",
            _ => "Idle",
        };
        let unit = if self.variant == Flavour::FluidNcWifi { 25.4 } else { 1.0 };
        let list = |at: Mm| listed(at / unit);
        let (at, offset) = (self.motors.position, Mm::from(WORK_OFFSET));
        let pins = if self.door_is_open { "|Pn:D" } else { "" };
        self.say(&match self.flavour {
            _ if self.variant == Flavour::GrblHalWpos => format!("<{state}{pins}|WPos:{}>", list(at - offset)),
            Flavour::FluidNc => format!("<{state}{pins}|WPos:{}|FS:0,0|WCO:{}>", list(at - offset), list(offset)),
            Flavour::GrblHal => format!("<{state}{pins}|MPos:{}|Bf:100,1023|FS:0,0|Ov:100,100,100|A:|H:1,7>", list(at)),
            _ => format!("<{state}{pins}|MPos:{}|FS:0,0>", list(at)),
        });
    }

    /// While grblHAL awaits a reset, it refuses each line. The others say nothing.
    fn takes_lines(&self) -> bool {
        self.busy == Busy::No && !self.is_held() || (self.busy, self.flavour) == (Busy::AwaitingReset, Flavour::GrblHal)
    }

    fn read_lines(&mut self) {
        while self.takes_lines() {
            let Some(end) = self.input.iter().position(|byte| b"\r\n".contains(byte)) else { return };
            let letters = self.input.drain(..=end).filter(u8::is_ascii_graphic);
            let line: String = letters.map(|byte| char::from(byte.to_ascii_uppercase())).collect();
            let result = match (line.strip_prefix('$'), self.stuck_error) {
                _ if line.len() > LINE_BYTES => Err(11),
                _ if line.is_empty() => Ok(self.busy),
                _ if self.busy == Busy::AwaitingReset => Err(79),
                (Some(command), _) => self.system(command),
                (None, Some(error)) => Err(error),
                (None, None) if self.locked => Err(9),
                (None, None) => self.gcode(&line),
            };
            self.stuck_error = result.err().filter(|_| self.flavour == Flavour::GrblHal);
            match result {
                Ok(Busy::No) => self.done(),
                Ok(busy) => self.busy = busy,
                Err(error) => self.say(&format!("error:{error}")),
            }
        }
    }

    fn system(&mut self, command: &str) -> Result<Busy, u8> {
        match (command, self.flavour) {
            _ if self.motors.queued() > 0 => return Err(8),
            ("X", Flavour::GrblHal) if self.locked => return Err(46),
            ("X", _) => self.locked = false,
            ("I", Flavour::Grbl) => self.say("[VER:1.1h.20190830:]\r\n[OPT:V,15,128]"),
            ("I", Flavour::GrblHal) => self.say("[VER:1.1f.20260817:]\r\n[OPT:VNM,15,128,3,0]\r\n[FIRMWARE:grblHAL]"),
            ("I", Flavour::FluidNc) => self.say("[VER:3.7 FluidNC v3.7.8:]\r\n[OPT:PHS]"),
            ("13", Flavour::FluidNc) => self.say(if self.variant == Flavour::FluidNcWifi { "$13=1" } else { "$13=0" }),
            ("G", _) => self.say("[GC:G0 G54 G17 G21 G90 G94 M5 M9 T0 F0 S0]"),
            ("#", _) => self.say(&format!("[G54:{}]\r\n[G92:0,0,0]\r\n[TLO:0.000]", listed(WORK_OFFSET.into()))),
            ("$", _) => {
                self.say(match self.variant {
                    Flavour::FluidNc => "$20=1\r\n$22=1",
                    Flavour::FluidNcWifi => "$20=0\r\n$22=1",
                    _ => "$1=255\r\n$13=0\r\n$20=1\r\n$22=1",
                });
                let per_axis = [(110, TOP_SPEED.map(|speed| speed * 60.0)), (120, ACCELERATION), (130, TRAVEL_MM)];
                for (number, value) in per_axis.into_iter().flat_map(|(first, values)| (first..).zip(values)) {
                    self.say(&format!("${number}={value:.3}"));
                }
            }
            ("H", _) => {
                (self.motors.position, self.zero, self.locked) = (self.tip(), Mm::zeros(), true);
                self.motors.push(Mm::new(self.tip().x, self.tip().y, PULL_OFF_MM), 50.0);
                self.motors.push(Mm::repeat(PULL_OFF_MM), 150.0);
                if self.flavour == Flavour::GrblHal {
                    // grblHAL sends a status and an empty message unasked.
                    self.busy = Busy::Homing;
                    self.report();
                    self.say("[MSG:]");
                }
                return Ok(Busy::Homing);
            }
            _ => return Err(3),
        }
        Ok(Busy::No)
    }

    fn gcode(&mut self, line: &str) -> Result<Busy, u8> {
        let (mut codes, mut axes, mut dwell, mut rest) = (Vec::new(), [None; 3], None, line);
        while let Some(letter) = rest.chars().next() {
            let length = rest[1..].find(|c: char| !matches!(c, '0'..='9' | '.' | '-' | '+')).unwrap_or(rest.len() - 1);
            let number = rest[1..=length].parse::<f64>().map_err(|_| 2);
            match letter {
                'G' if [0.0, 1.0, 4.0, 21.0, 53.0, 54.0, 90.0, 94.0].contains(&number?) => codes.push(number? as u8),
                'X'..='Z' => axes[letter as usize - 'X' as usize] = Some(number?),
                'F' | 'P' if number? < 0.0 => return Err(4),
                'F' => self.feed = Some(number? / 60.0),
                'P' => dwell = Some(number?),
                'A'..='W' => return Err(20),
                _ => return Err(1),
            }
            rest = &rest[1 + length..];
        }
        if codes.contains(&4) {
            return Ok(match (self.flavour, dwell.ok_or(28)?) {
                // Older FluidNC does not wait for the motors when there is nothing to dwell.
                (Flavour::FluidNc, 0.0) => Busy::No,
                (Flavour::FluidNc, seconds) => Busy::Dwelling(seconds),
                (_, seconds) => Busy::Dwelling((seconds / 0.05 - 1e-9).ceil() * 0.05),
            });
        }
        if axes == [None; 3] {
            return Ok(Busy::No);
        }
        let speed = if codes.contains(&1) { self.feed.filter(|feed| *feed > 0.0).ok_or(22)? } else { f64::INFINITY };
        let offset = if codes.contains(&53) { [0.0; 3] } else { WORK_OFFSET };
        let target = Mm::from_fn(|axis, _| axes[axis].map_or(self.motors.end()[axis], |value| value + offset[axis]));
        if target.iter().zip(TRAVEL_MM).any(|(value, travel)| !(-travel..=0.0).contains(value)) {
            return Ok(self.critical_alarm(2));
        }
        Ok(Busy::Queueing(target, speed))
    }
}

impl Controller for Grbl {
    fn tip(&self) -> Mm {
        self.zero + self.motors.position
    }

    fn restart(&mut self) {
        let busy = Busy::Booting(if self.variant == Flavour::FluidNcWifi { BOOT_WITH_WIFI_S } else { BOOT_S });
        *self = Grbl { busy, door_is_open: self.door_is_open, ..Grbl::new(self.variant, self.tip()) };
    }

    fn safety_stop(&mut self, cause: StopCause) {
        self.door_is_open |= cause == StopCause::OpenDoor;
        match cause {
            StopCause::FeedHold | StopCause::OpenDoor => self.receive(b'!'),
            StopCause::LimitSwitch => self.busy = self.critical_alarm(1),
            StopCause::EmergencyStop if self.flavour == Flavour::GrblHal => self.busy = self.critical_alarm(10),
            // These boards have no input for it, so it is wired to the reset.
            StopCause::EmergencyStop => self.reset(),
        }
    }

    fn close_door(&mut self) {
        self.door_is_open = false;
    }

    fn port_opened(&mut self) {
        self.output.clear();
        match self.flavour {
            Flavour::GrblHal => self.until_greeting = Some(USB_GREETING_S),
            _ => self.restart(),
        }
    }

    fn is_active(&self) -> bool {
        let has_work = self.motors.queued() > 0 || !matches!(self.busy, Busy::No | Busy::AwaitingReset);
        has_work && !self.is_held() || self.until_greeting.is_some()
    }

    fn receive(&mut self, byte: u8) {
        match byte {
            _ if matches!(self.busy, Busy::Booting(_)) => {}
            0x18 => self.reset(),
            b'?' => self.report(),
            b'!' if !self.locked => (self.holding, self.hold_is_news) = (true, self.flavour == Flavour::Grbl),
            b'!' => {}
            b'~' => self.holding &= !self.is_held(),
            0x80.. => {}
            _ if self.input.len() >= INPUT_BYTES => self.overflowed = true,
            _ => self.input.push_back(byte),
        }
        self.read_lines();
    }

    fn step(&mut self, seconds: f64) {
        self.motors.step(seconds, self.holding);
        let resting = self.motors.queued() == 0;
        self.until_greeting = self.until_greeting.map(|left| left - seconds);
        if self.until_greeting.take_if(|left| *left <= 0.0).is_some() {
            self.say_name();
        }
        match self.busy {
            Busy::Booting(left) if left > 0.0 => {
                // Each try to join the Wi-Fi takes two seconds.
                if left > 2.0 && left % 2.0 < seconds {
                    self.say("[MSG:INFO: Connecting.]");
                }
                self.busy = Busy::Booting(left - seconds);
            }
            Busy::Booting(_) => self.greet(),
            Busy::Queueing(target, speed) if self.motors.queued() < PLANNER_BLOCKS => {
                self.motors.push(target, speed);
                self.done();
            }
            Busy::Dwelling(left) if resting && left > 0.0 => self.busy = Busy::Dwelling(left - seconds),
            Busy::Dwelling(_) if resting => self.done(),
            Busy::Homing if resting => {
                self.locked = false;
                self.done();
            }
            _ => {}
        }
        self.read_lines();
    }

    fn slip(&mut self, by: Mm) {
        self.zero += by;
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

    #[test]
    fn grbl_punishes_the_mistakes_that_the_real_one_does() {
        let grbl = &mut Grbl::new(Flavour::Grbl, Mm::repeat(-9.0));
        assert_eq!(answers(grbl, "G0X-5\n"), "error:9");
        assert_eq!(answers(grbl, "$H\n?"), "ok");
        assert_eq!(answers(grbl, "G90\r\n"), "ok ok");
        assert_eq!(answers(grbl, "G1X-5\nM400\nG0X-1,5\n"), "error:22 error:20 error:1");
        assert_eq!(answers(grbl, "G0X-5\n"), "ok");
        assert_eq!(answers(grbl, "?"), "<Idle|MPos:-12.000,-1.000,-1.000|FS:0,0>");
        assert_eq!(answers(grbl, "G53G0X5\n?"), "ALARM:2 [MSG:Reset to continue]");
        assert!(answers(grbl, "\x18").starts_with("ok Grbl 1.1h"));
    }

    #[test]
    fn an_error_sticks_on_grblhal_until_an_empty_line() {
        let grbl = &mut Grbl::new(Flavour::GrblHal, Mm::repeat(-9.0));
        answers(grbl, "$H\n");
        assert!(answers(grbl, "$H\n").starts_with("<Home|MPos:-1.000,-1.000,-1.000|Bf:"));
        assert_eq!(answers(grbl, "M400\nG90\n\nG90\n"), "error:20 error:20 ok ok");
    }
}
