//! Implements `calibrate`, which finds each screen in its camera's picture. `doctor` shares its options and output.

use std::io::Write;
use std::path::Path;

use anstyle::AnsiColor;

use super::exit::{CommandResult, Exit};
use super::output::{print_error, print_warning};
use super::signals::catch_signals;
use crate::base::{Interrupt, Problem, Problems, Project, Size, Stop, choices};
use crate::gui_map::GuiMap;
use crate::rig::{self, Finding, OpenError, RigFile};

#[derive(clap::Args)]
pub struct Args {
    /// A rig file, or `sim` [default: TAPSHEET_RIG, else `rig` in tapsheet.toml]
    #[arg(long, value_name = "FILE")]
    rig: Option<String>,
    /// Only this device [default: all]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

type RigTask = fn(&RigFile, &[(&str, Size)], Interrupt, &mut dyn FnMut(Finding)) -> Result<(), OpenError>;

pub fn run(args: Args) -> CommandResult {
    args.examine(&Project::around(Path::new("."))?, rig::calibrate)
}

pub fn print_finding(finding: &Finding) {
    let green = AnsiColor::Green.on_default().bold();
    match finding {
        // A closed pipe must not stop the robot halfway.
        Finding::Fine(what) => drop(writeln!(anstream::stdout(), "{green}ok{green:#}: {what}")),
        Finding::Warning(problem) => print_warning(problem),
        Finding::Fault(problem) => print_error(problem),
    }
}

pub fn exit_after(error: OpenError) -> CommandResult {
    match error {
        OpenError::BadInput(problems) => Err(problems),
        OpenError::Stop(Stop::Interrupted) => Ok(Exit::Interrupted),
        OpenError::Stop(Stop::Rig(problem) | Stop::Test(problem)) => {
            print_error(&problem);
            Ok(Exit::Trouble)
        }
    }
}

impl Args {
    /// Does a job on the chosen devices, and prints what it finds as it goes.
    pub fn examine(&self, project: &Project, job: RigTask) -> CommandResult {
        let file = RigFile::choose(project, self.rig.as_deref())?;
        let chosen = match &self.device {
            None => file.devices(),
            Some(name) => std::slice::from_ref(file.device(name).ok_or_else(|| {
                let known = file.devices().iter().map(|device| device.name.as_str());
                Problem::new(format!("the rig has no device \"{name}\"")).help(choices(name, known))
            })?),
        };
        let (mut problems, mut sizes) = (Problems::default(), Vec::new());
        for device in chosen {
            match GuiMap::load(project, &device.map) {
                Ok(map) => sizes.push((device.name.as_str(), map.size)),
                Err(found) => problems.0.extend(found.0.into_iter().map(|problem| problem.at(device.place.clone()))),
            }
        }
        problems.or(())?;
        let mut exit = Exit::Passed;
        let mut emit = |finding: Finding| {
            print_finding(&finding);
            exit = if finding.is_fault() { Exit::Trouble } else { exit };
        };
        job(&file, &sizes, catch_signals()?, &mut emit).map_or_else(exit_after, |()| Ok(exit))
    }
}
