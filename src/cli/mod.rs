//! Parses the command line and runs the command. Each command has a file of its own.

mod accept;
mod adapter;
mod allow_motion;
mod calibrate;
mod check;
mod doctor;
mod exit;
mod explore;
mod history;
mod init;
mod map;
mod model;
mod new;
mod ocr_model;
mod one_device;
mod operator;
mod output;
mod read;
mod report;
mod rerun;
mod run;
mod run_session;
mod signals;
mod steps;
mod target;
mod teach;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use exit::{CommandResult, Exit};
use output::print_error;

/// Tests written in Excel, pressed by a robot finger and verified by camera.
#[derive(Parser)]
#[command(version, after_help = "To begin, make an example project: tapsheet init my-tests")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to colour the output
    #[arg(long, global = true, value_enum, default_value_t, value_name = "WHEN")]
    color: clap::ColorChoice,
    /// Print a debug log. With -vv it also shows the dialogue with the robot
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Make a working example project on the simulated rig
    Init(init::Args),
    /// Find every problem of some workbooks at once, with no hardware
    Check(check::Args),
    /// Show what a run would do, step by step
    Steps(steps::Args),
    /// Run tests, and write the reports
    Run(run::RunArgs),
    /// Run tests, and capture their expected values again
    Gen(run::GenArgs),
    /// Rebuild the reports of a run from its journal, merge runs, or compare two
    Report(report::Args),
    /// Show the results of many runs: by firmware version, the flakiest tests, and plots of measures
    History(history::Args),
    /// Write the changes of a run that its changes.xlsx accepts, without the robot
    Accept(accept::Args),
    /// Make an empty data table for screens of a GUI map
    New(new::Args),
    /// Add the screen that a picture or the rig shows to a GUI map, or repair it there
    Map(map::Args),
    /// Walk an unknown device, and write its GUI map and a state model that tests it
    Explore(explore::Args),
    /// Check, plan, walk, import and export state models
    #[command(subcommand)]
    Model(model::ModelCommand),
    /// Carry out the keywords of a TEMA test engine on a rig
    Adapter(adapter::Args),
    /// Show the verdict that a check would give on a saved picture, and why
    Read(read::Args),
    /// Manage the model of the ppocr engine
    #[command(subcommand)]
    OcrModel(ocr_model::OcrModelCommand),
    /// Open a page on which you set up a rig, map screens and record tests by pointing and clicking
    Teach(teach::Args),
    /// Find each screen in its camera's picture, and note that in the rig file
    Calibrate(calibrate::Args),
    /// Try the rig without touching the glass, and say what is wrong
    Doctor(calibrate::Args),
    /// Let the robot move again after a feed hold, an open door, an emergency stop or a limit alarm
    AllowMotion(allow_motion::Args),
    /// Print a script that completes tapsheet's commands in a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    // The shells of Windows leave it to the program to expand `shards/*`.
    let cli = Cli::parse_from(wild::args_os());
    crate::base::logging::init(cli.verbose);
    match cli.color {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    let ending: CommandResult = match cli.command {
        Command::Init(args) => init::run(args),
        Command::Check(args) => check::run(args),
        Command::Steps(args) => steps::run(args),
        Command::Run(args) => run::run(args),
        Command::Gen(args) => run::generate(args),
        Command::Report(args) => report::run(args),
        Command::History(args) => history::run(args),
        Command::Accept(args) => accept::run(args),
        Command::New(args) => new::run(args),
        Command::Map(args) => map::run(args),
        Command::Explore(args) => explore::run(args),
        Command::Model(action) => model::run(action),
        Command::Adapter(args) => adapter::run(args),
        Command::Read(args) => read::run(args),
        Command::OcrModel(action) => ocr_model::run(action),
        Command::Teach(args) => teach::run(args),
        Command::Calibrate(args) => calibrate::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::AllowMotion(args) => allow_motion::run(args),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "tapsheet", &mut std::io::stdout());
            Ok(Exit::Passed)
        }
    };
    let exit = ending.unwrap_or_else(|problems| {
        problems.0.iter().for_each(print_error);
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}
