//! A robot that another program moves: safe strokes in, lines on that program's standard input out.
//! docs/connections.md has the protocol.

#[cfg(all(test, unix))]
mod tests;

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use super::Robot;
use crate::base::{Interrupt, Place, Problem, Stop, Subprocess, shown_path};
use crate::rig::config::RobotEntry;
use crate::rig::config::links::Command;
use crate::rig::geometry::coordinates::Tip;
use crate::rig::motion::limits::{CheckedMove, MoveStep};
use crate::rig::motion::robot_info::{AxisLimits, RobotInfo};

const PROTOCOL: u32 = 1;
const ANSWER: Duration = Duration::from_secs(10);
const STARTING: Duration = Duration::from_secs(30);
const HOMING: Duration = Duration::from_secs(180);
const LONGEST_LINE: u64 = 4096;

struct Conversation {
    program: Subprocess,
    /// None once it has been told to end.
    requests: Option<ChildStdin>,
    answers: Receiver<String>,
    /// The requests that it has not answered.
    owed: usize,
}

impl Conversation {
    fn start(command: &Command) -> std::io::Result<Conversation> {
        let mut process = std::process::Command::new(&command.program);
        process.args(&command.args).current_dir(&command.folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut program = Subprocess::start(&mut process)?;
        let (mut output, (sender, answers)) = (BufReader::new(program.output()?), sync_channel(16));
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            while let Ok(1..) = (&mut output).take(LONGEST_LINE).read_until(b'\n', &mut bytes) {
                let line = String::from_utf8_lossy(&std::mem::take(&mut bytes)).replace(char::is_control, " ");
                // A robot maker's library may print what it likes.
                if matches!(line.split_whitespace().next(), Some("ok" | "error")) && sender.send(line).is_err() {
                    return;
                }
            }
        });
        Ok(Conversation { requests: Some(program.input()?), program, answers, owed: 0 })
    }
}

impl Drop for Conversation {
    /// The end of its input tells it to let go of the arm.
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
    conversation: Option<Conversation>,
    axis_limits: AxisLimits,
    /// How long the strokes since the last rest should take.
    queued: Duration,
}

impl Program {
    pub fn new(robot: &RobotEntry, command: &Command, interrupt: Interrupt) -> Program {
        let (command, place, axis_limits) = (command.clone(), robot.place.clone(), AxisLimits::default());
        Program { command, place, interrupt, halted: false, conversation: None, axis_limits, queued: Duration::ZERO }
    }

    fn fault(&self, what: impl std::fmt::Display, help: &str) -> Stop {
        let problem = Problem::new(format!("the robot's program {} {what}", shown_path(&self.command.program)));
        Stop::Rig(problem.at(self.place.clone()).help(help))
    }

    fn ended(&mut self) -> Stop {
        let said = self.conversation.take().map(|conversation| conversation.program.last_words()).unwrap_or_default();
        let what = if said.is_empty() { "has ended".into() } else { format!("has ended: {said}") };
        self.fault(what, "run it by hand in the rig file's folder, and type `hello 1`")
    }

    /// Gives the words after `ok`. Answers to earlier requests, which were not waited for, are passed over.
    fn ask(&mut self, request: &str, limit: Duration) -> Result<String, Stop> {
        let (verb, start) = (request.split(' ').next().unwrap_or_default(), Instant::now());
        let Some(Conversation { requests: Some(requests), answers, owed, .. }) = &mut self.conversation else {
            return Err(self.ended());
        };
        *owed += 1;
        // A program that has ended is found out below.
        _ = requests.write_all(format!("{request}\n").as_bytes());
        while start.elapsed() < limit {
            if !self.halted {
                self.interrupt.check()?;
            }
            let answer = match answers.recv_timeout(Duration::from_millis(10)) {
                Ok(answer) => answer,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Err(self.ended()),
            };
            *owed -= 1;
            if *owed == 0 {
                let answer = answer.trim();
                let refused = || self.fault(format_args!("answered `{verb}` with \"{answer}\""), "see to the arm");
                return answer.strip_prefix("ok").map(String::from).ok_or_else(refused);
            }
        }
        let what = format!("did not answer `{verb}` within {} s", limit.as_secs());
        Err(self.fault(what, "it must answer each line with `ok` or `error`, and flush its output"))
    }

    fn ask_numbers<const N: usize>(&mut self, request: &str, limit: Duration) -> Result<[f64; N], Stop> {
        let answer = self.ask(request, limit)?;
        let numbers = answer.split_whitespace().map(|word| word.parse().ok().filter(|n: &f64| n.abs() < 1e6));
        numbers.collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
            let help = format!("`ok` must be followed by {N} numbers, written like -12.5; see docs/connections.md");
            self.fault(format_args!("answered `{request}` with \"ok{answer}\""), &help)
        })
    }

    fn patience(&self) -> Duration {
        ANSWER + self.queued * 3
    }
}

impl Robot for Program {
    fn connect(&mut self) -> Result<RobotInfo, Stop> {
        // The old one first, as it may hold the arm's port.
        (self.conversation, self.halted, self.queued) = (None, false, Duration::ZERO);
        let started = Conversation::start(&self.command);
        let help = "`command` names a program beside the rig file, such as \"./arm\", or one on the PATH";
        self.conversation = Some(started.map_err(|error| self.fault(format_args!("cannot start: {error}"), help))?);
        let [speed, z_speed, acceleration, z_acceleration] =
            self.ask_numbers(&format!("hello {PROTOCOL}"), STARTING)?;
        if speed.min(z_speed).min(acceleration).min(z_acceleration) < 0.1 {
            return Err(self.fault("says that the arm cannot move", "its speeds and accelerations must be above 0"));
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
        self.ask(&request, self.patience()).map(drop)
    }

    fn finish(&mut self) -> Result<(), Stop> {
        self.ask("finish", self.patience())?;
        self.queued = Duration::ZERO;
        Ok(())
    }

    fn position(&mut self) -> Result<Tip, Stop> {
        self.ask_numbers("where", ANSWER).map(Tip::from)
    }

    fn halt(&mut self) -> Option<Tip> {
        self.halted = true;
        self.ask_numbers("halt", self.patience()).ok().map(Tip::from)
    }
}
