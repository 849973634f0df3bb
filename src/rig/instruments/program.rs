//! Runs a program of the rig file, with no shell and within a time limit: for a `CALL`, or to read or set a value.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::failure::{Failure, excerpt};
use super::lines::clean;
use crate::base::{Interrupt, Subprocess, shown_path};
use crate::gui_map::{Channel, LinePattern};
use crate::rig::config::command::Command;
use crate::rig::config::instruments::Datum;

/// How much of a program's output is kept, from its end.
const KEPT_BYTES: u64 = 1 << 20;
/// Endless output must not fill the disk, so its file is emptied when it is larger than this.
const LARGEST_FILE: u64 = 64 << 20;
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

/// What a program has printed, on both of its outputs.
#[derive(Clone, Default)]
pub struct Printed {
    /// Those that are not empty, with no colour codes.
    pub lines: Vec<String>,
    pub lacks_start: bool,
}

impl Command {
    /// Gives no status if the time was up or the operator interrupted. The program and its children have been ended then.
    pub fn run(
        &self,
        arguments: &[String],
        limit: Duration,
        interrupt: &Interrupt,
    ) -> io::Result<(Option<ExitStatus>, Printed)> {
        // A file, not a pipe: nothing has to drain it, and a server that the program leaves running may keep it open.
        let mut output = tempfile::tempfile()?;
        let mut process = std::process::Command::new(&self.program);
        process.args(&self.args).args(arguments).current_dir(&self.folder).stdin(Stdio::null());
        process.stdout(output.try_clone()?).stderr(output.try_clone()?);
        let mut program = Subprocess::start_as_it_is(&mut process)?;
        let (start, mut status, mut was_emptied) = (Instant::now(), None, false);
        while status.is_none() && start.elapsed() < limit && interrupt.check().is_ok() {
            status = program.wait(BETWEEN_LOOKS.min(limit.saturating_sub(start.elapsed())), interrupt);
            // The program shares this file's position, so it goes on at the start.
            if status.is_none() && output.metadata()?.len() > LARGEST_FILE {
                was_emptied = output.rewind().and_then(|()| output.set_len(0)).is_ok();
            }
        }
        if status.is_none() {
            // A script's flashing tool must not go on while the next test presses.
            program.kill_with_children();
        }
        Ok((status, printed(&mut output, was_emptied)?))
    }
}

fn printed(output: &mut File, was_emptied: bool) -> io::Result<Printed> {
    let start = output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(KEPT_BYTES)))?;
    let mut bytes = Vec::new();
    output.take(KEPT_BYTES).read_to_end(&mut bytes)?;
    let lacks_start = was_emptied || start > 0;
    let whole_lines = bytes.split(|byte| matches!(byte, b'\n' | b'\r')).skip(lacks_start.into());
    Ok(Printed { lines: whole_lines.map(clean).filter(|line| !line.is_empty()).collect(), lacks_start })
}

pub struct Program {
    pub command: Command,
    pub answer: Duration,
}

impl Program {
    /// It is not started, since any call may do something.
    pub fn open(&self, name: &str) -> Result<(), Failure> {
        self.command
            .validate(name)
            .map_err(|problem| Failure::Lost(format!("cannot be used: {}", problem.in_one_line())))
    }

    /// The words of `template` become arguments. The value stays within its word, whatever it holds.
    fn run(&self, template: Option<&str>, value: &str, interrupt: &Interrupt) -> Result<Vec<String>, Failure> {
        let words = template.unwrap_or_default().split_whitespace().map(|word| word.replace(Channel::SLOT, value));
        let ran = self.command.run(&words.collect::<Vec<_>>(), self.answer, interrupt);
        let name = shown_path(&self.command.program);
        let (status, Printed { lines, .. }) =
            ran.map_err(|error| Failure::Lost(format!("cannot run {name}: {error}")))?;
        interrupt.check()?;
        match status {
            Some(status) if status.success() => Ok(lines),
            Some(status) => {
                let said = excerpt(lines.last().map_or("", String::as_str));
                Err(Failure::Lost(format!("has failed: {name} ended with {status}: {said}")))
            }
            None => Err(Failure::no_answer(self.answer)),
        }
    }

    /// The last line counts, because warnings come before it.
    pub fn read(&self, channel: &Channel, interrupt: &Interrupt) -> Result<Datum, Failure> {
        let lines = self.run(channel.query.as_deref(), "", interrupt)?;
        let picked = lines.iter().rev().find_map(|line| LinePattern::pick_if_any(channel.pattern.as_ref(), line));
        picked.map(|text| Datum::from_answer(text, channel)).ok_or(Failure::Refused("printed no value".into()))
    }

    pub fn write(&self, channel: &Channel, datum: &Datum, interrupt: &Interrupt) -> Result<(), Failure> {
        self.run(channel.set.as_deref(), &datum.to_string(), interrupt).map(drop)
    }
}
