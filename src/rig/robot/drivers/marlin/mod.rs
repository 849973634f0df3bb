//! Drives a 3D printer that runs Marlin.
//!
//! A printer homes Z by driving down to its bed, where the device lies. So Z is homed only if its one switch is at the
//! top. Otherwise the printer must still know its height from a homing by its owner.

mod reply;
#[cfg(test)]
mod tests;

use std::time::Duration;

use crate::base::{Interrupt, Problem, Stop, Time};
use crate::rig::geometry::coordinates::Tip;
use crate::rig::motion::limits::{CheckedMove, MoveStep};
use crate::rig::motion::robot_info::{AxisLimits, RobotInfo};
use crate::rig::robot::Robot;
use crate::rig::robot::serial_link::{LONGEST_BACKLOG, SerialLink};
use reply::{Reply, after, axes, marked, numbered};

const BOOT: Duration = Duration::from_millis(2500);
const ANSWER: Duration = Duration::from_secs(5);
const HOMING: Duration = Duration::from_secs(300);
/// After this long without a line, Marlin has said all that it had to say.
const QUIET: Duration = Duration::from_millis(150);
const MAX_RESENDS: u32 = 5;
/// Marlin's own defaults, for a build that does not list its settings.
const STOCK: AxisLimits = AxisLimits { speed: [300.0, 300.0, 5.0], acceleration: [3000.0, 3000.0, 100.0] };
const QUICK_STOP: &[u8] = b"\nM410\n";
/// Lifts the finger off the glass when its height is not known.
const BLIND_LIFT: &str = "G1Z3F300";

/// A printer that has not homed reports a height this close to its bed. A Prusa's is 0.15 mm.
const UNHOMED_MM: f64 = 0.2;
/// Positions are sent and reported to two decimals.
const ROUNDING_MM: f64 = 0.02;
/// Firmware that answers as Marlin does, with why it cannot be driven so, and what to do.
const LOOKALIKES: [(&str, &str, &str); 2] = [
    ("Repetier", "does not tell when a move has ended", "flash Marlin"),
    (
        "Klipper",
        "would switch its motors off at the command that keeps Marlin's on",
        "flash Marlin, or drive it with a program of your own: see \"Any other arm\" in docs/connections.md",
    ),
];

enum Answer {
    /// With the other lines that came meanwhile.
    Done(Vec<String>),
    UnknownCommand(String),
}

pub struct Marlin {
    link: SerialLink,
    interrupt: Interrupt,
    safe_z: f64,
    halted: bool,
    /// The number of the last line sent.
    number: u64,
    axis_limits: AxisLimits,
    /// The least and the greatest of each axis. Marlin cuts a move short there, and says `ok`.
    travel: Option<[[f64; 3]; 2]>,
    /// Whether it lacks `M211`, which tells the travel.
    hides_travel: bool,
    /// Whether it has `M410`. Without it, nothing that is queued can be taken back.
    has_quick_stop: bool,
    homes_upwards: bool,
    /// By when the queued moves must have ended.
    due: Time,
    /// Whether its positions mean anything: it has homed, and not restarted since.
    is_homed: bool,
    has_pressed: bool,
}

impl Marlin {
    pub fn new(link: SerialLink, safe_z: f64, interrupt: Interrupt) -> Marlin {
        Marlin {
            link,
            interrupt,
            safe_z,
            halted: false,
            number: 0,
            axis_limits: STOCK,
            travel: None,
            hides_travel: false,
            has_quick_stop: false,
            homes_upwards: false,
            due: Time::default(),
            is_homed: false,
            has_pressed: false,
        }
    }

    fn check_interrupt(&self) -> Result<(), Stop> {
        if self.halted { Ok(()) } else { self.interrupt.check() }
    }

    /// Every line passes here, so that no safety stop and no restart is missed.
    fn next_line(&mut self) -> Result<Option<String>, Stop> {
        let line = self.link.line()?;
        match line.clone().map(Reply::parse) {
            Some(Reply::Restarted) => self.is_homed = false,
            Some(Reply::SafetyStop(line)) => {
                // After a pause or a limit switch, Marlin would go on with the moves in its queue.
                _ = self.link.send(QUICK_STOP);
                return Err(self.link.safety_stop(&format!("a stop button, a pause or a limit switch ({line})")));
            }
            _ => {}
        }
        Ok(line)
    }

    fn mute(&self) -> Stop {
        let help =
            "check its cable and `baud` (115200 or 250000); a printer that has halted must be switched off and on";
        self.link.connection_fault("does not answer", help)
    }

    /// Reads for this long, or until Marlin is quiet after a line that holds the word. Returns all lines.
    fn listen(&mut self, span: Duration, word: &str) -> Result<Vec<String>, Stop> {
        let (deadline, mut lines) = (self.link.after(span), Vec::<String>::new());
        let mut by = deadline;
        while self.link.clock.now() < by {
            self.check_interrupt()?;
            if let Some(line) = self.next_line()? {
                lines.push(line);
                by = after(&lines, word).map_or(by, |_| self.link.after(QUIET).min(deadline + ANSWER));
            }
        }
        Ok(lines)
    }

    /// Asks for the firmware's name, which comes after all earlier answers. Then restarts the line numbers.
    fn greet(&mut self, span: Duration) -> Result<Option<Vec<String>>, Stop> {
        self.link.send(b"M115\n")?;
        let lines = self.listen(span, "FIRMWARE_NAME:")?;
        if after(&lines, "FIRMWARE_NAME:").is_none() {
            return Ok(None);
        }
        self.number = 0;
        self.link.send(numbered(0, "M110 N0").as_bytes())?;
        self.listen(ANSWER, "ok")?;
        Ok(Some(lines))
    }

    /// Sends commands together and waits for an `ok` for each.
    /// Marlin says "busy" for ever when a motor stalls, so the deadline comes from the time that the moves need.
    fn exchange(&mut self, commands: &[&str], interruptible: bool) -> Result<Answer, Stop> {
        let first = self.number + 1;
        let lines: Vec<String> = (first..).zip(commands).map(|(number, command)| numbered(number, command)).collect();
        self.number += lines.len() as u64;
        self.link.send(lines.concat().as_bytes())?;
        let (by, mut said, mut unknown) = (self.due.max(self.link.clock.now()) + ANSWER, Vec::new(), None);
        let (mut owed, mut resends, mut again) = (lines.len(), 0, None);
        while owed > 0 {
            if interruptible {
                self.check_interrupt()?;
            }
            match self.next_line()?.map(Reply::parse) {
                _ if self.link.clock.now() >= by => {
                    return unknown.map(Answer::UnknownCommand).ok_or_else(|| self.mute());
                }
                Some(Reply::Ok) => owed -= 1,
                Some(Reply::Resend(number)) if (first..=self.number).contains(&number) && resends < MAX_RESENDS => {
                    // Each line that was already on its way is refused too, so we wait for the last.
                    (owed, again) = (owed + 1, Some(((number - first) as usize, self.link.after(QUIET))));
                }
                Some(Reply::Resend(_)) => {
                    return Err(self
                        .link
                        .connection_fault("gets garbled lines", "keep its USB cable away from the motors' wires"));
                }
                Some(Reply::Restarted) => return Err(self.restarted()),
                Some(Reply::UnknownCommand(line)) => unknown = Some(line),
                Some(Reply::Refusal(line) | Reply::SafetyStop(line)) => return Err(self.refused(line)),
                Some(Reply::Other(line)) => said.push(line),
                None => {
                    if let Some((from, _)) = again.take_if(|(_, when)| *when <= self.link.clock.now()) {
                        resends += 1;
                        self.link.send(lines[from..].concat().as_bytes())?;
                    }
                }
            }
        }
        Ok(unknown.map_or(Answer::Done(said), Answer::UnknownCommand))
    }

    fn restarted(&self) -> Stop {
        self.link.controller_fault("has restarted", "check its power supply")
    }

    fn refused(&self, line: String) -> Stop {
        self.link.controller_fault(format_args!("refused a command: {line}"), "see what its display says")
    }

    fn run_all(&mut self, commands: &[&str], interruptible: bool) -> Result<Vec<String>, Stop> {
        match self.exchange(commands, interruptible)? {
            Answer::Done(said) => Ok(said),
            Answer::UnknownCommand(line) => Err(self.refused(line)),
        }
    }

    fn run(&mut self, command: &str) -> Result<Vec<String>, Stop> {
        self.run_all(&[command], true)
    }

    /// Runs a command that some builds of Marlin lack.
    fn try_run(&mut self, command: &str) -> Result<Vec<String>, Stop> {
        match self.exchange(&[command], true)? {
            Answer::Done(said) => Ok(said),
            Answer::UnknownCommand(_) => Ok(Vec::new()),
        }
    }

    /// Runs a command that moves, and waits at most this long for it.
    fn run_for(&mut self, command: &str, longest: Duration) -> Result<(), Stop> {
        self.due = self.link.after(longest);
        self.run(command)?;
        self.finish()
    }

    /// Finds or checks the height without lowering the finger, and raises it to the travel height.
    fn rise(&mut self) -> Result<(), Stop> {
        if self.homes_upwards {
            return self.run_for("G28 Z", HOMING);
        }
        let z = self.position()?.z;
        // After a restart, Marlin assumes that it stands at the height of the bed.
        if [0.0, self.travel.map_or(0.0, |[least, _]| least[2])].iter().any(|bed| (z - bed).abs() < UNHOMED_MM) {
            if std::mem::take(&mut self.has_pressed) {
                // The old Z value is restored, so that the next run does not mistake the lift for a known height.
                self.run_all(&["G91", BLIND_LIFT, "G90", &format!("G92Z{z:.2}")], false)?;
                self.finish()?;
            }
            let help = "take the devices off the bed, home the printer from its own menu, raise Z, and put them back; \
                        docs/connections.md says how to avoid this";
            return Err(self
                .link
                .controller_fault("does not know its height, and homing Z would drive into the device", help));
        }
        if z < self.safe_z { self.run_for(&format!("G1Z{:.3}F600", self.safe_z), HOMING) } else { Ok(()) }
    }

    /// Finds a move that was cut short at the end of the travel, before the finger comes down there.
    fn confirm_target(&mut self, target: Tip) -> Result<(), Stop> {
        match self.position()? {
            planned if planned.distance(target) <= ROUNDING_MM => Ok(()),
            planned => Err(self.out_of_reach(target, format!("it stops at {planned}"))),
        }
    }

    fn out_of_reach(&self, target: Tip, why: String) -> Stop {
        self.link
            .controller_fault(format_args!("cannot reach {target}: {why}"), "check robot_corners, glass_z and park")
    }

    fn line(&self, from: Tip, step: MoveStep) -> Result<String, Stop> {
        let (to, speed) = match step {
            // Marlin holds each axis to its own limit.
            MoveStep::Rapid(to) => (to, self.axis_limits.speed.into_iter().fold(0.0, f64::max)),
            MoveStep::Glide(to, speed) => (to, speed),
            MoveStep::Dwell(span) => return Ok(format!("G4P{}", span.as_millis())),
        };
        let sideways = to.at != from.at;
        if let Some([least, most]) = self.travel
            && (if sideways { 0..3 } else { 2..3 }).any(|axis| !(least[axis]..=most[axis]).contains(&to.axes()[axis]))
        {
            let (least, most) = (Tip::from(least), Tip::from(most));
            return Err(self.out_of_reach(to, format!("its travel is from {least} to {most}")));
        }
        let across = if sideways { format!("X{:.2}Y{:.2}", to.at.x, to.at.y) } else { String::new() };
        Ok(format!("G1{across}Z{:.3}F{:.0}", to.z, speed * 60.0))
    }
}

fn axis_limits_in(settings: &[String]) -> AxisLimits {
    let limits = |code| after(settings, code).and_then(axes).filter(|limits| limits.iter().all(|limit| *limit > 0.0));
    let travel = after(settings, "M204 ").and_then(|line| marked(line, 'T')).filter(|limit| *limit > 0.0);
    let acceleration = limits("M201 ").unwrap_or(STOCK.acceleration).map(|limit| limit.min(travel.unwrap_or(limit)));
    AxisLimits { speed: limits("M203 ").unwrap_or(STOCK.speed), acceleration }
}

impl Robot for Marlin {
    fn connect(&mut self) -> Result<RobotInfo, Stop> {
        (self.halted, self.is_homed, self.due) = (false, false, Time::default());
        self.link.open()?;
        // An 8-bit board restarts when its port is opened, and nothing may be sent to its boot loader.
        self.listen(BOOT, "start")?;
        let identity = (0..3).find_map(|_| self.greet(ANSWER / 2).transpose()).unwrap_or_else(|| Err(self.mute()))?;
        let name = after(&identity, "FIRMWARE_NAME:").unwrap_or_default();
        let name = name.split(" (").next().and_then(|name| name.split(" SOURCE_CODE_URL").next()).unwrap_or(name);
        if let Some((name, why, help)) = LOOKALIKES.into_iter().find(|(other, ..)| name.contains(other)) {
            return Err(self.link.controller_fault(format_args!("runs {name}, which {why}"), help));
        }
        self.has_quick_stop = name.starts_with("Marlin");
        // Millimetres, no temperature reports, absolute places, motors that stay on, and full speed.
        ["G21", "M155 S0"].into_iter().try_for_each(|command| self.try_run(command).map(drop))?;
        ["G90", "M84 S0", "M220 S100"].into_iter().try_for_each(|command| self.run(command).map(drop))?;
        self.axis_limits = axis_limits_in(&self.try_run("M503")?);
        let limits = self.try_run("M211")?;
        self.travel = after(&limits, "Min:").and_then(axes).zip(after(&limits, "Max:").and_then(axes)).map(Into::into);
        self.hides_travel = self.travel.is_none();
        let switches = self.run("M119")?;
        let has = |switch| after(&switches, switch).is_some();
        self.homes_upwards = has("z_max") && !has("z_min") && !has("z_probe");
        let downwards =
            Problem::new("Z has no switch at the top alone, so after a restart the robot cannot go on unattended")
                .help("build Marlin with Z_HOME_DIR 1, and move the Z switch to the top");
        let warnings = (self.link.homing && !self.homes_upwards).then_some(downwards).into_iter().collect();
        Ok(RobotInfo { name: name.into(), axis_limits: self.axis_limits, travel: None, warnings })
    }

    fn home(&mut self) -> Result<Tip, Stop> {
        // A run that was killed may have left moves in the queue.
        self.due = self.link.after(HOMING);
        self.finish()?;
        // At rest, it stops nothing. It takes a second, so Marlin itself is not asked.
        self.has_quick_stop = self.has_quick_stop || matches!(self.exchange(&["M410"], true)?, Answer::Done(_));
        if self.link.homing {
            self.rise()?;
            self.run_for("G28 X Y", HOMING)?;
        } else {
            // Its limits count from wherever it was switched on.
            self.try_run("M211 S0")?;
            self.travel = None;
        }
        // Homing may switch bed levelling on, which would change every height.
        self.try_run("M420 S0")?;
        self.is_homed = true;
        self.position()
    }

    /// If `M410` drops some moves, the lines that still wait behind them run at the wrong place. So an interrupt never
    /// cuts a move's lines in two. A move with a dwell keeps its lines waiting, so it starts from rest. So does every
    /// move where there is no `M410`.
    fn perform(&mut self, stroke: &CheckedMove) -> Result<(), Stop> {
        let lines = stroke.steps().map(|(from, step)| self.line(from, step)).collect::<Result<Vec<_>, _>>()?;
        if !self.has_quick_stop || stroke.steps().any(|(_, step)| matches!(step, MoveStep::Dwell(_))) {
            self.finish()?;
        } else if self.link.last_sent + QUIET < self.link.clock.now() {
            self.poll_safety_stop()?;
        }
        self.check_interrupt()?;
        let takes: Duration = stroke.steps().map(|(from, step)| self.axis_limits.time(from, step)).sum();
        (self.due, self.has_pressed) = (self.due.max(self.link.clock.now()) + takes * 2, true);
        self.run_all(&lines.iter().map(String::as_str).collect::<Vec<_>>(), false)?;
        if self.hides_travel { self.confirm_target(stroke.end()) } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<(), Stop> {
        self.run("M400")?;
        self.due = Time::default();
        Ok(())
    }

    fn position(&mut self) -> Result<Tip, Stop> {
        let place = self.run("M114")?.iter().rev().filter(|line| line.starts_with("X:")).find_map(|line| axes(line));
        place
            .map(Tip::from)
            .ok_or_else(|| self.link.controller_fault("does not report its position", "it needs Marlin 2"))
    }

    fn halt(&mut self) -> Result<Tip, Stop> {
        self.halted = true;
        self.link.send(QUICK_STOP)?;
        // Marlin drops new moves for a second, and answers only then. It does not stop a homing, and answers after it.
        let pending = self.due - self.link.clock.now();
        self.greet(ANSWER + pending.min(ANSWER * 4))?.ok_or_else(|| self.mute())?;
        self.due = Time::default();
        let at = self.position()?;
        if self.is_homed { Ok(at) } else { Err(self.link.controller_fault("has lost its position", "home it again")) }
    }

    fn poll_safety_stop(&mut self) -> Result<(), Stop> {
        let by = self.link.after(LONGEST_BACKLOG);
        while self.link.is_open() && self.link.clock.now() < by {
            match self.next_line()?.map(Reply::parse) {
                Some(Reply::Restarted) => return Err(self.restarted()),
                Some(_) => {}
                None => break,
            }
        }
        Ok(())
    }
}
