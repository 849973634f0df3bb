//! Runs the program that a `CALL` names, and says how it ended.

use std::time::Duration;

use crate::base::{Interrupt, Problem, Stop, shown_path};
use crate::rig::{Command, Printed};

/// So much of the end of what a program has printed goes into the report.
const SHOWN_BYTES: usize = 2000;

/// The end of what the program printed goes into `notes`; with none, it goes nowhere.
pub fn run(
    command: &Command,
    arguments: &[String],
    limit: Duration,
    interrupt: &Interrupt,
    notes: Option<&mut Vec<String>>,
) -> Result<Printed, Stop> {
    let name = shown_path(&command.program);
    let help = "see [commands] in the rig file; a plain name is searched for on the PATH, and ./NAME beside that file";
    let unstarted = |error| Stop::Test(Problem::new(format!("cannot run {name}: {error}")).help(help));
    let (status, printed) = command.run(arguments, limit, interrupt).map_err(unstarted)?;
    let (mut said, last_words) = (String::new(), tail(&printed));
    if let Some((notes, line)) = notes.zip(last_words.lines().last()) {
        said = format!(": {line}");
        notes.push(last_words.clone());
    }
    interrupt.check()?;
    match status {
        Some(status) if status.success() => Ok(printed),
        Some(status) => Err(Stop::Test(Problem::new(format!("{name} ended with {status}{said}")))),
        None => Err(Stop::Test(
            Problem::new(format!("{name} was ended after {} s", limit.as_secs()))
                .help("if it needs longer, raise call_timeout_s in tapsheet.toml"),
        )),
    }
}

fn tail(printed: &Printed) -> String {
    let text = printed.lines.join("\n");
    text[text.ceil_char_boundary(text.len().saturating_sub(SHOWN_BYTES))..].into()
}
