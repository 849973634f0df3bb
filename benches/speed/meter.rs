//! Measures the processor time, clock time and peak memory of a command.
//!
//! Linux counts a parent's peak memory into its child's. So this program, which grows as it makes inputs, starts each
//! command by way of a fresh copy of itself.

use std::process::Command;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use wait4::Wait4;

use crate::support::{Project, Ran};

/// Tells the copy to run its arguments.
const SWITCH: &str = "--meter";
/// Where the copy leaves its figures, in the project's folder.
const FIGURES: &str = "cost.json";

/// With the programs that the command has started. Times are in seconds.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub processor: f64,
    pub clock: f64,
    pub bytes: u64,
}

/// Never returns in the copy.
pub fn serve() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some(arguments) = arguments.strip_prefix(&[SWITCH.to_owned()]) else { return };
    let start = Instant::now();
    let child = Command::new(env!("CARGO_BIN_EXE_tapsheet")).args(arguments).spawn().unwrap();
    let id = child.id();
    ctrlc::set_handler(move || ask_to_end(id)).unwrap();
    let wait4::ResUse { status, rusage } = child.wait4().unwrap();
    let processor = (rusage.utime + rusage.stime).as_secs_f64();
    let cost = Cost { processor, clock: start.elapsed().as_secs_f64(), bytes: rusage.maxrss };
    std::fs::write(FIGURES, serde_json::to_vec(&cost).unwrap()).unwrap();
    std::process::exit(status.code().unwrap());
}

pub fn ask_to_end(process: u32) {
    Command::new("kill").arg(process.to_string()).status().unwrap();
}

/// As [`Project::command`]. No model of the user's decides the engine.
pub fn metered(project: &Project, arguments: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg(SWITCH).args(arguments.split_whitespace()).current_dir(project.path(""));
    command.env_remove("TAPSHEET_RIG").env("TAPSHEET_MODELS", project.path("models"));
    command
}

/// Of the project's last metered command, once it has ended.
pub fn last_cost(project: &Project) -> Cost {
    serde_json::from_str(&project.read(FIGURES)).unwrap()
}

#[track_caller]
pub fn cost_of(project: &Project, command: &mut Command, exit: i32) -> Cost {
    Ran::from(command).exits(exit);
    last_cost(project)
}

#[track_caller]
pub fn cost(project: &Project, arguments: &str, exit: i32) -> Cost {
    cost_of(project, &mut metered(project, arguments), exit)
}
