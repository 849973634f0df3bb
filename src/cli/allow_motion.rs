//! Implements `allow-motion`, by which a person ends a safety stop.

use std::path::Path;

use super::calibrate::{exit_after, print_finding};
use super::exit::{CommandResult, Exit};
use super::signals::catch_signals;
use crate::base::Project;
use crate::rig::{self, Finding, RigFile};

#[derive(clap::Args)]
pub struct Args {
    /// A rig file, or `sim` [default: TAPSHEET_RIG, else `rig` in tapsheet.toml]
    #[arg(long, value_name = "FILE")]
    rig: Option<String>,
}

pub fn run(args: Args) -> CommandResult {
    let file = RigFile::choose(&Project::around(Path::new("."))?, args.rig.as_deref())?;
    match rig::allow_motion(&file, catch_signals()?) {
        Ok(reason) => {
            let reason = reason.unwrap_or("no safety stop was recorded".into());
            print_finding(&Finding::Fine(format!("{reason}. The robot may move again: the next command will home it")));
            Ok(Exit::Passed)
        }
        Err(error) => exit_after(error),
    }
}
