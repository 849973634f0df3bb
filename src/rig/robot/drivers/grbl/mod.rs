//! Drives a controller that runs Grbl 1.1, grblHAL or FluidNC.

mod reply;
mod safety;
mod settings;
#[cfg(test)]
mod tests;

use std::time::Duration;

use crate::base::{Interrupt, Stop, Time};
use crate::rig::geometry::coordinates::Tip;
use crate::rig::motion::limits::{CheckedMove, MoveStep};
use crate::rig::motion::robot_info::RobotInfo;
use crate::rig::robot::Robot;
use crate::rig::robot::serial_link::{LONGEST_BACKLOG, SerialLink};
use reply::{Reply, Status, work_offset};
use safety::StopDetector;
use settings::{FLUIDNC, Settings};

const BOOT: Duration = Duration::from_secs(3);
/// FluidNC joins its Wi-Fi before it greets, in up to 20 tries of 2 s.
const BOOT_WITH_WIFI: Duration = Duration::from_secs(60);
const ANSWER: Duration = Duration::from_secs(2);
const HOMING: Duration = Duration::from_secs(180);
/// A controller answers `?` within this time, or it is homing or locked up.
const STATUS_ANSWER: Duration = Duration::from_millis(250);
/// After a pause this long, the controller may have restarted. Without a homing lock it would then take the next move,
/// counted from a wrong zero.
const PAUSE: Duration = Duration::from_millis(300);
/// Selects millimetres, absolute positions, and speeds per minute. A reset may bring back other modes.
const MODES: &str = "G21G90G94\n";
const RESET: u8 = 0x18;

pub struct Grbl {
    link: SerialLink,
    interrupt: Interrupt,
    /// While this is set, the interrupt is ignored.
    halted: bool,
    /// Set while a person's permission is carried out: the old stop still shows in the replies.
    is_clearing_stop: bool,
    detector: StopDetector,
    settings: Settings,
    work_offset: Option<[f64; 3]>,
    /// The command that is answered only when all motion has ended.
    barrier: &'static str,
}

impl Grbl {
    pub fn new(link: SerialLink, interrupt: Interrupt) -> Grbl {
        let (detector, settings) = Default::default();
        Grbl {
            link,
            interrupt,
            halted: false,
            is_clearing_stop: false,
            detector,
            settings,
            work_offset: None,
            barrier: "",
        }
    }

    /// The next reply, if one is there. Every line passes here, so that no safety stop is missed.
    fn read(&mut self) -> Result<Option<Reply>, Stop> {
        let Some(reply) = self.link.line()?.map(Reply::parse) else { return Ok(None) };
        let mut position = None;
        match &reply {
            &Reply::Setting(number, value) => self.settings.set(number, value),
            Reply::Status(status) => {
                self.work_offset = status.work_offset.or(self.work_offset);
                position = self.machine_position(status);
            }
            _ => {}
        }
        match self.detector.cause(&reply, position).filter(|_| !self.is_clearing_stop) {
            None => Ok(Some(reply)),
            Some(cause) => {
                // A stop switch that the controller only reports must end the queued moves too.
                _ = self.link.send(b"!");
                Err(self.link.safety_stop(&cause))
            }
        }
    }

    fn machine_position(&self, status: &Status) -> Option<[f64; 3]> {
        let from_work = |(at, offset): ([f64; 3], [f64; 3])| [0, 1, 2].map(|axis| at[axis] + offset[axis]);
        status.machine.or(status.work.zip(self.work_offset).map(from_work))
    }

    /// Reads the lines that have come since the last command.
    fn read_backlog(&mut self) -> Result<(), Stop> {
        let by = self.link.after(LONGEST_BACKLOG);
        while self.read()?.is_some() && self.link.clock.now() < by {}
        Ok(())
    }

    /// The next reply, unless the deadline comes first.
    fn reply(&mut self, by: Time) -> Result<Option<Reply>, Stop> {
        while self.link.clock.now() < by {
            if !self.halted {
                self.interrupt.check()?;
            }
            if let Some(reply) = self.read()? {
                return Ok(Some(reply));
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

    /// An error, an alarm or a greeting cancels all commands that were sent, even if an `ok` follows.
    fn validate(&self, reply: Reply) -> Result<Reply, Stop> {
        let (what, help) = match reply {
            Reply::Error(error) => {
                (format!("refused a command: {}", error.text), "run `tapsheet doctor` to check its settings")
            }
            Reply::Alarm(alarm) => (format!("reports {}", alarm.text), "check its power supply"),
            Reply::Banner => {
                ("has restarted".into(), "check its power supply, and keep the USB cable away from the motors")
            }
            Reply::Status(status) if !status.is_moving() && status.state != "Idle" => {
                (format!("is in the state {}", status.state), "switch it off and on again")
            }
            reply => return Ok(reply),
        };
        Err(self.link.controller_fault(what, help))
    }

    fn mute(&self) -> Stop {
        self.link.connection_fault(
            "does not answer",
            "check its power, its cable and `baud`, and that it runs Grbl 1.1 or later",
        )
    }

    /// Sends lines and waits for an `ok` for each. It waits as long as the robot moves, and for `dwell` more.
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

    /// Sends a `$` command, which works during an alarm too. Returns the lines before its answer, if one comes.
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

    /// Brakes and then resets, which empties the queue and keeps the position.
    fn hold_and_reset(&mut self) -> Result<(), Stop> {
        self.read_backlog()?;
        // The report shows the state before our hold. If that is a hold too, a person has pressed the button.
        self.link.send(b"?!")?;
        // Grbl gives no status while it homes, and only a reset stops the homing.
        self.detector.is_braking = self.skip_to(STATUS_ANSWER, status_in)?.is_some();
        let by = self.link.after(ANSWER);
        while self.detector.is_braking
            && self.poll_status(STATUS_ANSWER)?.is_some_and(|status| status.is_moving() && status.state != "Home")
            && self.link.clock.now() < by
        {
            self.link.clock.sleep(Duration::from_millis(10));
        }
        (self.detector.is_resetting, self.detector.has_reset) = (true, true);
        // A reset within half a second of an alarm is lost.
        for _ in 0..2 {
            self.link.send(&[RESET])?;
            if self.awaits_banner(ANSWER / 2)? {
                break;
            }
        }
        // A reset may drop a part of the work offset.
        (self.detector.is_resetting, self.detector.is_braking, self.work_offset) = (false, false, None);
        Ok(())
    }

    fn open_and_reset(&mut self) -> Result<(), Stop> {
        (self.halted, self.work_offset) = (false, None);
        self.detector = StopDetector::default();
        self.link.open()?;
        self.await_start()?;
        // A greeting proves no restart: grblHAL greets whoever opens its USB port, even while it moves or is held.
        self.hold_and_reset()
    }

    /// Many boards restart when their port is opened, and nothing may be sent to their boot loader.
    fn await_start(&mut self) -> Result<(), Stop> {
        let (mut by, longest) = (self.link.after(BOOT), self.link.after(BOOT_WITH_WIFI));
        let mut is_starting = false;
        loop {
            match self.reply(by)? {
                Some(Reply::Banner) => return Ok(()),
                Some(Reply::Other(line)) if line.starts_with("[MSG:INFO") => {
                    (is_starting, by) = (true, self.link.after(BOOT).min(longest));
                }
                Some(Reply::Status(_)) if is_starting => return Ok(()),
                Some(_) => {}
                // A FluidNC that is running writes such lines too.
                None if is_starting && by < longest => {
                    self.link.send(b"?")?;
                    by = self.link.after(BOOT).min(longest);
                }
                None => return Ok(()),
            }
        }
    }

    /// Asks for the offset of the work coordinates. With `$10=0`, grblHAL has it in no status report.
    fn ask_work_offset(&mut self) -> Result<(), Stop> {
        let (modes, offsets) = (self.ask("$G\n")?.unwrap_or_default(), self.ask("$#\n")?.unwrap_or_default());
        self.work_offset = self.work_offset.or(work_offset(&modes, &offsets));
        Ok(())
    }

    /// Asks for a status, in whatever state the controller is.
    fn poll_status(&mut self, timeout: Duration) -> Result<Option<Status>, Stop> {
        self.link.send(b"?")?;
        self.skip_to(timeout, status_in)
    }

    /// Asks for a status, and fails unless the controller is ready to move.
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
}

fn status_in(reply: Reply) -> Option<Status> {
    if let Reply::Status(status) = reply { Some(status) } else { None }
}

/// `G53` selects machine coordinates, whatever offsets another program has left in the controller.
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
        self.open_and_reset()?;
        self.poll_status(STATUS_ANSWER)?;
        // The user can change the greeting, so only this answer shows that a controller is there.
        let identity = self.ask("$I\n")?.ok_or_else(|| self.mute())?;
        self.ask("$$\n")?.ok_or_else(|| self.mute())?;
        let info = self.settings.robot_info(&identity);
        let is_fluidnc = info.name == FLUIDNC;
        if self.link.homing && self.settings.is_homing_off() {
            let switch_on = if is_fluidnc { "give each axis `homing:` in its YAML file" } else { "send $22=1" };
            let help =
                format!("fit limit switches and {switch_on}, or teach it with `tapsheet teach` as a robot with none");
            return Err(self.link.controller_fault("has homing switched off", &help));
        }
        if is_fluidnc {
            // Its list of settings leaves out whether it reports in inches.
            self.ask("$13\n")?;
        }
        // FluidNC before 3.9.5 answers P0 at once; on the others any longer dwell costs 50 ms.
        self.barrier = if is_fluidnc { "G4P0.01\n" } else { "G4P0\n" };
        Ok(info)
    }

    fn home(&mut self) -> Result<Tip, Stop> {
        (self.detector.is_homed, self.detector.has_reset) = (false, false);
        // A robot with no switches is only unlocked where it stands.
        self.link.send(if self.link.homing { b"$H\n" } else { b"$X\n" })?;
        let by = self.link.after(HOMING);
        loop {
            match self.reply(by)? {
                None => return Err(self.link.controller_fault("did not finish homing", "check its limit switches")),
                Some(Reply::Ok) => break,
                // grblHAL and FluidNC send reports unasked, in any state.
                Some(Reply::Status(_)) => {}
                Some(reply) => drop(self.validate(reply)?),
            }
        }
        self.detector.is_homed = true;
        self.run(MODES, Duration::ZERO)?;
        self.position()
    }

    /// The lines of a move are sent together. They fit into the smallest input buffer, which has 128 bytes.
    fn perform(&mut self, stroke: &CheckedMove) -> Result<(), Stop> {
        if self.link.last_sent + PAUSE < self.link.clock.now() {
            self.status()?;
        }
        let dwells =
            stroke.steps().filter_map(|(_, step)| if let MoveStep::Dwell(span) = step { Some(span) } else { None });
        self.run(&stroke.steps().map(|(from, step)| line(from, step)).collect::<String>(), dwells.sum())
    }

    fn finish(&mut self) -> Result<(), Stop> {
        self.run(self.barrier, Duration::ZERO)
    }

    fn position(&mut self) -> Result<Tip, Stop> {
        // Most controllers that report work coordinates add their offset at least to every thirtieth report.
        for attempt in 0..=30 {
            let status = self.status()?;
            if attempt == 0 && self.machine_position(&status).is_none() {
                self.ask_work_offset()?;
            }
            if let Some(axes) = self.machine_position(&status) {
                return Ok(axes.map(|axis| axis * self.settings.report_unit_mm()).into());
            }
        }
        Err(self.link.controller_fault("does not report its position", "it needs Grbl 1.1 or later, and $10=1"))
    }

    fn halt(&mut self) -> Result<Tip, Stop> {
        self.halted = true;
        self.hold_and_reset()?;
        if !self.detector.is_homed {
            return Err(self.link.controller_fault("has lost its position", "home it again"));
        }
        self.run(MODES, Duration::ZERO)?;
        self.position()
    }

    fn poll_safety_stop(&mut self) -> Result<(), Stop> {
        if !self.link.is_open() {
            return Ok(());
        }
        let halted = std::mem::replace(&mut self.halted, true);
        // The port may be opened again next, which erases a stop. So a late answer is worth waiting for.
        let polled = self.read_backlog().and_then(|()| self.poll_status(ANSWER / 2));
        self.halted = halted;
        polled.map(drop)
    }

    /// The reset drops the moves that were queued, so they are never resumed.
    fn clear_safety_stop(&mut self) -> Result<(), Stop> {
        self.is_clearing_stop = true;
        let reset = self.open_and_reset();
        self.is_clearing_stop = false;
        reset?;
        self.poll_status(ANSWER)?.map(drop).ok_or_else(|| self.mute())
    }
}
