//! Implements `tapsheet accept`, which writes a run's reviewed changes into the workbooks without the robot.

use std::io::Write;
use std::path::PathBuf;

use super::exit::{CommandResult, Exit};
use super::output::print_warning;
use crate::base::Problems;
use crate::writeback;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of a run that captured values, with its changes.xlsx
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Args { mut folder }: Args) -> CommandResult {
    if folder.is_file() && folder.ends_with(writeback::LIST) {
        folder.set_file_name(".");
    }
    let written = writeback::accept(&folder)?;
    written.lines.iter().for_each(|line| _ = writeln!(anstream::stdout(), "{line}"));
    written.held.iter().for_each(print_warning);
    Problems(written.failed).or(Exit::Passed)
}
