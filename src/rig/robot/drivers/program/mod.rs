//! Drives a robot through another program, which takes requests on its standard input.
//! docs/connections.md has the protocol.

#[cfg(all(test, unix))]
mod tests;

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use crate::base::{Clock, Interrupt, Place, Problem, RigFault, Stop, Subprocess, shown_path};
use crate::rig::config::RobotEntry;
use crate::rig::config::command::Command;
use crate::rig::geometry::coordinates::Tip;
use crate::rig::motion::limits::{CheckedMove, MoveStep};
use crate::rig::motion::robot_info::{AxisLimits, RobotInfo};
use crate::rig::robot::Robot;
use crate::rig::robot::dialogue_log::DialogueLog;

const PROTOCOL: u32 = 1;
/// So many lines may wait to be read. Beyond that, lines that mean nothing to us are dropped, and are not logged.
const WAITING_LINES: usize = 1024;
const ANSWER: Duration = Duration::from_secs(10);
const STARTING: Duration = Duration::from_secs(30);
const HOMING: Duration = Duration::from_secs(180);
const LONGEST_LINE: u64 = 4096;
/// The first word of the line by which the program reports a safety stop.
const SAFETY_STOP: &str = "safety-stop";

struct Conversation {
    program: Subprocess,
    /// None once it has been told to end.
    requests: Option<ChildStdin>,
    lines: Receiver<String>,
    /// How many requests it has not answered yet.
    owed: usize,
}

impl Conversation {
    fn start(command: &Command) -> std::io::Result<Conversation> {
        let mut process = std::process::Command::new(&command.program);
        process.args(&command.args).current_dir(&command.folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut program = Subprocess::start(&mut process)?;
        let (mut output, (sender, lines)) = (BufReader::new(program.output()?), sync_channel(WAITING_LINES));
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            while let Ok(1..) = (&mut output).take(LONGEST_LINE).read_until(b'\n', &mut bytes) {
                let line = String::from_utf8_lossy(&std::mem::take(&mut bytes)).replace(char::is_control, " ");
                // A robot maker's library may print what it likes.
                if !matches!(line.split_whitespace().next(), Some("ok" | "error" | SAFETY_STOP)) {
                    _ = sender.try_send(line);
                } else if sender.send(line).is_err() {
                    return;
                }
            }
        });
        Ok(Conversation { requests: Some(program.input()?), program, lines, owed: 0 })
    }
}

impl Drop for Conversation {
    /// Closing its input tells the program to release the arm and exit.
    fn drop(&mut self) {
        self.requests = None;
        self.program.wait(ANSWER / 2, &Interrupt::default());
    }
}

pub struct Program {
    command: Command,
    place: Place,
    interrupt: Interrupt,
    halted: bool,
    log: DialogueLog,
    conversation: Option<Conversation>,
    axis_limits: AxisLimits,
    /// How long the strokes since the last rest should take.
    queued: Duration,
}

impl Program {
    pub fn new(robot: &RobotEntry, command: &Command, clock: Clock, interrupt: Interrupt) -> Program {
        let (command, place, axis_limits) = (command.clone(), robot.place.clone(), AxisLimits::default());
        let log = DialogueLog::new(clock);
        Program {
            command,
            place,
            interrupt,
            halted: false,
            log,
            conversation: None,
            axis_limits,
            queued: Duration::ZERO,
        }
    }

    fn fault(&self, kind: RigFault, what: impl std::fmt::Display, help: &str) -> Stop {
        let problem = Problem::new(format!("the robot's program {} {what}", shown_path(&self.command.program)));
        Stop::rig(kind, problem.at(self.place.clone()).help(help))
    }

    fn ended(&mut self) -> Stop {
        let said = self.conversation.take().map(|conversation| conversation.program.last_words()).unwrap_or_default();
        let what = if said.is_empty() { "has ended".into() } else { format!("has ended: {said}") };
        self.fault(RigFault::Connection, what, "run it by hand in the rig file's folder, and type `hello 1`")
    }

    /// Returns whether the line answers the last request. Answers to earlier requests are skipped.
    fn take_line(&mut self, line: &str) -> Result<bool, Stop> {
        self.log.received(line);
        match (line.split_whitespace().next(), &mut self.conversation) {
            (Some(SAFETY_STOP), _) => {
                Err(self.fault(RigFault::SafetyStop, format_args!("reported \"{}\"", line.trim()), "check the arm"))
            }
            (Some("ok" | "error"), Some(Conversation { owed: owed @ 1.., .. })) => {
                *owed -= 1;
                Ok(*owed == 0)
            }
            _ => Ok(false),
        }
    }

    /// Sends a request, and returns the words after `ok`.
    fn ask(&mut self, request: &str, limit: Duration) -> Result<String, Stop> {
        self.poll_safety_stop()?;
        let (verb, start) = (request.split(' ').next().unwrap_or_default(), Instant::now());
        if let Some(Conversation { requests: Some(requests), owed, .. }) = &mut self.conversation {
            *owed += 1;
            self.log.sent(request);
            // The loop below notices if the program has ended.
            _ = requests.write_all(format!("{request}\n").as_bytes());
        }
        while start.elapsed() < limit {
            if !self.halted {
                self.interrupt.check()?;
            }
            let line = match self.conversation.as_ref().map(|open| open.lines.recv_timeout(Duration::from_millis(10))) {
                Some(Ok(line)) => line,
                Some(Err(RecvTimeoutError::Timeout)) => continue,
                Some(Err(RecvTimeoutError::Disconnected)) | None => return Err(self.ended()),
            };
            if self.take_line(&line)? {
                let answer = line.trim();
                let what = format!("answered `{verb}` with \"{answer}\"");
                let words = answer.strip_prefix("ok").map(String::from);
                return words.ok_or_else(|| self.fault(RigFault::Controller, what, "check the arm"));
            }
        }
        let what = format!("did not answer `{verb}` within {} s", limit.as_secs());
        Err(self.fault(
            RigFault::Connection,
            what,
            "it must answer each line with `ok` or `error`, and flush its output",
        ))
    }

    fn ask_numbers<const N: usize>(&mut self, request: &str, limit: Duration) -> Result<[f64; N], Stop> {
        let answer = self.ask(request, limit)?;
        let numbers = answer.split_whitespace().map(|word| word.parse().ok().filter(|n: &f64| n.abs() < 1e6));
        numbers.collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
            let help = format!("`ok` must be followed by {N} numbers, written like -12.5; see docs/connections.md");
            self.fault(RigFault::Controller, format_args!("answered `{request}` with \"ok{answer}\""), &help)
        })
    }

    fn move_timeout(&self) -> Duration {
        ANSWER + self.queued * 3
    }
}

impl Robot for Program {
    fn connect(&mut self) -> Result<RobotInfo, Stop> {
        // The old process ends first, because it may hold the arm's port.
        (self.conversation, self.halted, self.queued) = (None, false, Duration::ZERO);
        let started = Conversation::start(&self.command);
        let help = "`command` names a program beside the rig file, such as \"./arm\", or one on the PATH";
        self.conversation = Some(
            started.map_err(|error| self.fault(RigFault::Connection, format_args!("cannot start: {error}"), help))?,
        );
        let [speed, z_speed, acceleration, z_acceleration] =
            self.ask_numbers(&format!("hello {PROTOCOL}"), STARTING)?;
        if speed.min(z_speed).min(acceleration).min(z_acceleration) < 0.1 {
            return Err(self.fault(
                RigFault::Controller,
                "says that the arm cannot move",
                "its speeds and accelerations must be above 0",
            ));
        }
        self.axis_limits =
            AxisLimits { speed: [speed, speed, z_speed], acceleration: [acceleration, acceleration, z_acceleration] };
        Ok(RobotInfo {
            name: shown_path(&self.command.program),
            axis_limits: self.axis_limits,
            travel: None,
            warnings: Vec::new(),
        })
    }

    fn home(&mut self) -> Result<Tip, Stop> {
        self.ask_numbers("home", HOMING).map(Tip::from)
    }

    fn perform(&mut self, stroke: &CheckedMove) -> Result<(), Stop> {
        let words = |to: Tip, speed: f64| format!("move {:.3} {:.3} {:.3} {speed:.1}", to.at.x, to.at.y, to.z);
        let steps = stroke.steps().map(|(_, step)| match step {
            MoveStep::Rapid(to) => words(to, self.axis_limits.speed[0].max(self.axis_limits.speed[2])),
            MoveStep::Glide(to, speed) => words(to, speed),
            MoveStep::Dwell(span) => format!("wait {:.3}", span.as_secs_f64()),
        });
        let request = format!("stroke {}", steps.collect::<Vec<_>>().join(" ; "));
        self.queued += stroke.steps().map(|(from, step)| self.axis_limits.time(from, step)).sum();
        self.ask(&request, self.move_timeout()).map(drop)
    }

    fn finish(&mut self) -> Result<(), Stop> {
        self.ask("finish", self.move_timeout())?;
        self.queued = Duration::ZERO;
        Ok(())
    }

    fn position(&mut self) -> Result<Tip, Stop> {
        self.ask_numbers("where", ANSWER).map(Tip::from)
    }

    fn halt(&mut self) -> Result<Tip, Stop> {
        self.halted = true;
        self.ask_numbers("halt", self.move_timeout()).map(Tip::from)
    }

    fn poll_safety_stop(&mut self) -> Result<(), Stop> {
        for _ in 0..=WAITING_LINES {
            let Some(line) = self.conversation.as_ref().and_then(|open| open.lines.try_recv().ok()) else { break };
            self.take_line(&line)?;
        }
        Ok(())
    }
}
