//! Runs the program that a `CALL` names, with no shell and within a time limit.

use std::io::{Read, Seek, SeekFrom};
use std::process::Stdio;
use std::time::Duration;

use crate::base::{Interrupt, Problem, Stop, Subprocess, shown_path};
use crate::rig::Command;

/// The end of what the program printed goes into `notes`; with none, it goes nowhere.
pub(super) fn run(
    command: &Command,
    arguments: &[String],
    limit: Duration,
    interrupt: &Interrupt,
    notes: Option<&mut Vec<String>>,
) -> Result<(), Stop> {
    let name = shown_path(&command.program);
    let help = "see [commands] in the rig file; a plain name is searched for on the PATH, and ./NAME beside that file";
    let unstarted = |error| Stop::Test(Problem::new(format!("cannot run {name}: {error}")).help(help));
    // A file, not a pipe: nothing has to drain it, and a server that the program leaves running may keep it open.
    let mut output = tempfile::tempfile().map_err(unstarted)?;
    let mut process = std::process::Command::new(&command.program);
    process.args(&command.args).args(arguments).current_dir(&command.folder).stdin(Stdio::null());
    process.stdout(output.try_clone().map_err(unstarted)?).stderr(output.try_clone().map_err(unstarted)?);
    let mut program = Subprocess::start_as_it_is(&mut process).map_err(unstarted)?;
    let status = program.wait(limit, interrupt);
    if status.is_none() {
        // A script's flashing tool must not go on while the next test presses.
        program.kill_with_children();
    }
    let mut said = String::new();
    if let Some((notes, last_words)) = notes.zip(tail(&mut output).ok())
        && let Some(line) = last_words.lines().last()
    {
        said = format!(": {line}");
        notes.push(last_words);
    }
    interrupt.check()?;
    match status {
        Some(status) if status.success() => Ok(()),
        Some(status) => Err(Stop::Test(Problem::new(format!("{name} ended with {status}{said}")))),
        None => Err(Stop::Test(
            Problem::new(format!("{name} was ended after {} s", limit.as_secs()))
                .help("if it needs longer, raise call_timeout_s in tapsheet.toml"),
        )),
    }
}

fn tail(output: &mut std::fs::File) -> std::io::Result<String> {
    const KEPT: u64 = 2000;
    output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(KEPT)))?;
    let mut bytes = Vec::new();
    output.take(KEPT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim().into())
}
