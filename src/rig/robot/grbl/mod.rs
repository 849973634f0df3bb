//! The driver for Grbl 1.1, grblHAL and FluidNC: safe strokes in, G-code out.

mod reply;

use std::collections::HashMap;
use std::time::Duration;

use super::Robot;
use super::serial_link::SerialLink;
use crate::base::{Interrupt, Problem, Stop, Time};
use crate::rig::geometry::coordinates::Tip;
use crate::rig::motion::limits::{CheckedMove, MoveStep};
use crate::rig::motion::robot_info::{AxisLimits, RobotInfo};
use reply::{Reply, Status};

const BOOT: Duration = Duration::from_secs(3);
const ANSWER: Duration = Duration::from_secs(2);
const HOMING: Duration = Duration::from_secs(180);
/// Millimetres, absolute places, feed by the minute. A reset may bring back others.
const MODES: &str = "G21G90G94\n";
const RESET: u8 = 0x18;

pub struct Grbl {
    link: SerialLink,
    interrupt: Interrupt,
    halted: bool,
    settings: HashMap<u16, f64>,
    work_offset: Option<[f64; 3]>,
    /// The line that is answered when the motors stand.
    barrier: &'static str,
}

impl Grbl {
    pub fn new(link: SerialLink, interrupt: Interrupt) -> Grbl {
        Grbl { link, interrupt, halted: false, settings: HashMap::new(), work_offset: None, barrier: "" }
    }

    /// The next reply, unless the deadline comes first.
    fn reply(&mut self, by: Time) -> Result<Option<Reply>, Stop> {
        while self.link.clock.now() < by {
            if !self.halted {
                self.interrupt.check()?;
            }
            match self.link.line()?.map(Reply::parse) {
                None => {}
                Some(Reply::Setting(number, value)) => drop(self.settings.insert(number, value)),
                Some(Reply::Status(status)) => {
                    self.work_offset = status.work_offset.or(self.work_offset);
                    return Ok(Some(Reply::Status(status)));
                }
                reply => return Ok(reply),
            }
        }
        Ok(None)
    }

    /// Skips all replies up to the one that is wanted.
    fn skip_to<T>(&mut self, span: Duration, wanted: impl Fn(Reply) -> Option<T>) -> Result<Option<T>, Stop> {
        let by = self.link.after(span);
        while let Some(reply) = self.reply(by)? {
            if let Some(found) = wanted(reply) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn awaits_banner(&mut self, span: Duration) -> Result<bool, Stop> {
        Ok(self.skip_to(span, |reply| (reply == Reply::Banner).then_some(()))?.is_some())
    }

    /// An error, an alarm or a banner voids all that is in flight, whatever `ok` may follow.
    fn validate(&self, reply: Reply) -> Result<Reply, Stop> {
        let (what, help) = match reply {
            Reply::Error(error) => (format!("refused a command: {error}"), "`tapsheet doctor` checks its settings"),
            Reply::Alarm(alarm) => (format!("stopped with {alarm}"), "see that nothing is in the arm's way"),
            Reply::Banner => ("has restarted".into(), "check its power supply, and keep the USB cable from the motors"),
            Reply::Status(status) if !status.is_moving() && status.state != "Idle" => {
                (format!("is in the state {}", status.state), "release its stop button and close its door")
            }
            reply => return Ok(reply),
        };
        Err(self.link.fault(what, help))
    }

    fn mute(&self) -> Stop {
        self.link.fault("does not answer", "check its power, its cable and `baud`, and that it runs Grbl 1.1 or later")
    }

    /// Sends lines and awaits an `ok` for each. Moving counts as an answer; standing for longer than `dwell` does not.
    fn run(&mut self, lines: &str, dwell: Duration) -> Result<(), Stop> {
        self.link.send(lines.as_bytes())?;
        let (mut owed, mut by) = (lines.lines().count(), self.link.after(ANSWER + dwell));
        while owed > 0 {
            match self.reply(by.min(self.link.after(ANSWER / 4)))?.map(|reply| self.validate(reply)).transpose()? {
                Some(Reply::Ok) => (owed, by) = (owed - 1, self.link.after(ANSWER + dwell)),
                Some(Reply::Status(status)) if status.is_moving() => by = self.link.after(ANSWER + dwell),
                Some(_) => {}
                None if self.link.clock.now() >= by => return Err(self.mute()),
                None => self.link.send(b"?")?,
            }
        }
        Ok(())
    }

    /// Sends a `$` command, which works under an alarm too. Gives the lines before its answer, if one comes.
    fn ask(&mut self, line: &str) -> Result<Option<String>, Stop> {
        self.link.send(line.as_bytes())?;
        let (by, mut text) = (self.link.after(ANSWER), String::new());
        while let Some(reply) = self.reply(by)? {
            match reply {
                Reply::Ok | Reply::Error(_) => return Ok(Some(text)),
                Reply::Other(line) => text += &line,
                _ => {}
            }
        }
        Ok(None)
    }

    /// Brakes and then resets, which empties the queue and keeps the position. Says whether the controller greeted.
    fn hold_and_reset(&mut self) -> Result<bool, Stop> {
        self.link.send(b"!")?;
        let by = self.link.after(ANSWER);
        while self.link.clock.now() < by {
            self.link.send(b"?")?;
            // There is no status while it homes, and only a reset stops that.
            let status = self.skip_to(ANSWER / 8, status_in)?;
            if status.is_none_or(|status| !status.is_moving() || status.state == "Home") {
                break;
            }
            self.link.clock.sleep(Duration::from_millis(10));
        }
        // A reset within half a second of an alarm is lost.
        for _ in 0..2 {
            self.link.send(&[RESET])?;
            if self.awaits_banner(ANSWER / 2)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn status(&mut self) -> Result<Status, Stop> {
        self.link.send(b"?")?;
        let by = self.link.after(ANSWER);
        while let Some(reply) = self.reply(by)? {
            if let Some(status) = status_in(self.validate(reply)?) {
                return Ok(status);
            }
        }
        Err(self.mute())
    }

    fn info(&self, identity: &str) -> RobotInfo {
        let per_axis = |first: u16, unit: f64| {
            let axis = |number| self.settings.get(&number).filter(|limit| **limit > 0.0).map(|limit| limit / unit);
            Some([axis(first)?, axis(first + 1)?, axis(first + 2)?])
        };
        let usual = AxisLimits::default();
        let axis_limits = AxisLimits {
            speed: per_axis(110, 60.0).unwrap_or(usual.speed),
            acceleration: per_axis(120, 1.0).unwrap_or(usual.acceleration),
        };
        let mut warnings = Vec::new();
        if let Some(ms) = self.settings.get(&1).filter(|ms| **ms != 255.0) {
            let slack = format!("the motors go slack {ms} ms after each move, so the arm can creep");
            warnings.push(Problem::new(slack).help("send $1=255 to the controller once"));
        }
        if self.settings.get(&20) == Some(&0.0) {
            let unlimited = "the controller does not check its own travel";
            warnings.push(Problem::new(unlimited).help("set $130 to $132, then send $20=1"));
        }
        let name = ["FluidNC", "grblHAL"].into_iter().find(|name| identity.contains(name)).unwrap_or("Grbl");
        RobotInfo { name: name.into(), axis_limits, travel: per_axis(130, 1.0), warnings }
    }
}

fn status_in(reply: Reply) -> Option<Status> {
    if let Reply::Status(status) = reply { Some(status) } else { None }
}

/// `G53` makes the places machine coordinates, whatever offsets another program has left in the controller.
fn line(from: Tip, step: MoveStep) -> String {
    let axes = |to: Tip| match to.at == from.at {
        true => format!("Z{:.3}", to.z),
        false => format!("X{:.3}Y{:.3}Z{:.3}", to.at.x, to.at.y, to.z),
    };
    match step {
        MoveStep::Rapid(to) => format!("G53G0{}\n", axes(to)),
        MoveStep::Glide(to, speed) => format!("G53G1{}F{:.0}\n", axes(to), speed * 60.0),
        MoveStep::Dwell(span) => format!("G4P{:.2}\n", span.as_secs_f64()),
    }
}

impl Robot for Grbl {
    fn connect(&mut self) -> Result<RobotInfo, Stop> {
        (self.halted, self.work_offset) = (false, None);
        self.link.open()?;
        // An Arduino restarts when its port is opened. Other boards do not, and may still be moving.
        if !self.awaits_banner(BOOT)? {
            self.hold_and_reset()?;
        }
        // A greeting can be changed, so it is this answer that tells whether anyone is there.
        let identity = self.ask("$I\n")?.ok_or_else(|| self.mute())?;
        self.ask("$$\n")?.ok_or_else(|| self.mute())?;
        if self.link.homing && self.settings.get(&22) == Some(&0.0) {
            let help = "fit limit switches and send $22=1, or teach it with `tapsheet teach` as a robot with none";
            return Err(self.link.fault("has homing switched off", help));
        }
        let info = self.info(&identity);
        // FluidNC before 3.9.5 answers P0 at once; on the others any longer dwell costs 50 ms.
        self.barrier = if info.name == "FluidNC" { "G4P0.01\n" } else { "G4P0\n" };
        Ok(info)
    }

    fn home(&mut self) -> Result<Tip, Stop> {
        // With no switches, it is only unlocked where it stands.
        self.link.send(if self.link.homing { b"$H\n" } else { b"$X\n" })?;
        let by = self.link.after(HOMING);
        loop {
            match self.reply(by)? {
                None => return Err(self.link.fault("did not finish homing", "check its limit switches")),
                Some(Reply::Ok) => break,
                // grblHAL and FluidNC send reports unasked, in any state.
                Some(Reply::Status(_)) => {}
                Some(reply) => drop(self.validate(reply)?),
            }
        }
        self.run(MODES, Duration::ZERO)?;
        self.position()
    }

    /// The lines of a stroke go out together. Ours are short enough for the smallest input buffer, of 128 bytes.
    fn perform(&mut self, stroke: &CheckedMove) -> Result<(), Stop> {
        let dwells =
            stroke.steps().filter_map(|(_, step)| if let MoveStep::Dwell(span) = step { Some(span) } else { None });
        self.run(&stroke.steps().map(|(from, step)| line(from, step)).collect::<String>(), dwells.sum())
    }

    fn finish(&mut self) -> Result<(), Stop> {
        self.run(self.barrier, Duration::ZERO)
    }

    fn position(&mut self) -> Result<Tip, Stop> {
        let unit = if self.settings.get(&13) == Some(&1.0) { 25.4 } else { 1.0 };
        // A controller that reports work coordinates adds their offset at least to every thirtieth report.
        for _ in 0..=30 {
            let Status { machine, work, .. } = self.status()?;
            let from_work =
                work.zip(self.work_offset).map(|(at, offset)| [0, 1, 2].map(|axis| at[axis] + offset[axis]));
            if let Some(axes) = machine.or(from_work) {
                return Ok(axes.map(|axis| axis * unit).into());
            }
        }
        Err(self.link.fault("does not report its position", "it needs Grbl 1.1 or later, and $10=1"))
    }

    fn halt(&mut self) -> Option<Tip> {
        self.halted = true;
        self.hold_and_reset().ok()?;
        self.run(MODES, Duration::ZERO).ok()?;
        self.position().ok()
    }
}
