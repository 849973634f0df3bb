//! Implements `tapsheet init`, which writes an example project for the simulated rig.

use std::path::PathBuf;

use anstream::println;

use super::exit::{CommandResult, Exit};
use crate::base::{Problem, Problems, Settings, shown_path, write_atomically};
use crate::vision::model_is_recommended;

macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)) as &[u8])),*]
    };
}

/// The project at the root of this package.
const EXAMPLE: &[(&str, &[u8])] = &embedded![
    "tapsheet.toml",
    "rigs/oven.toml",
    "gui-maps/oven.toml",
    "gui-maps/phone.toml",
    "gui-maps/phone-large.toml",
    "gui-maps/icons/plane.png",
    "workbooks/suite.xlsx",
    "workbooks/apps.xlsx",
    "workbooks/browser.xlsx",
    "workbooks/calculator.xlsx",
    "workbooks/calls.xlsx",
    "workbooks/contacts.xlsx",
    "workbooks/measures.xlsx",
    "workbooks/objects.xlsx",
    "workbooks/oven.xlsx",
    "workbooks/stopwatch.xlsx",
    "workbooks/model-apps.xlsx",
    "workbooks/model-call.xlsx",
    "workbooks/model-lamp.xlsx",
    "wrappers/date.rhai",
    "wrappers/helpers.rhai",
    "wrappers/wheel.rhai",
    "reports/README.md",
    "reports/.gitignore",
];

#[derive(clap::Args)]
pub(super) struct Args {
    /// The project's folder. It is made if it is not there
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub(super) fn run(args: Args) -> CommandResult {
    let files = || EXAMPLE.iter().map(|(path, bytes)| (args.dir.join(path), bytes));
    if let Some((path, _)) = files().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let problem = Problem::new("this file is there already, so nothing was written").at(path.as_path());
        return Err(Problems::from(problem.help("name a new folder")));
    }
    for (path, bytes) in files() {
        let folder = path.parent().unwrap_or(&args.dir);
        std::fs::create_dir_all(folder).map_err(|error| Problem::io("make", folder, error))?;
        write_atomically(&path, bytes)?;
    }
    let folder = shown_path(&args.dir);
    println!("The example project is in {folder}. It runs on two simulated phones; from that folder:\n");
    let suggest = |command: &str, purpose: &str| println!("    tapsheet {command:<32} # {purpose}");
    let lacks_model = model_is_recommended(&Settings::default());
    if lacks_model && !cfg!(feature = "tesseract") {
        suggest("ocr-model install", "first, and only once: no screen can be read without the models");
    }
    suggest("run workbooks/calculator.xlsx", "five tests, to open in Excel and read first");
    suggest("run workbooks/suite.xlsx", "all of them");
    suggest("run workbooks/oven.xlsx --rig rigs/oven.toml", "an oven, with power, a console and sound");
    suggest("teach", "record a test, or set up your own rig, by clicking");
    if lacks_model && cfg!(feature = "tesseract") {
        suggest("ocr-model install", "recommended: with the OCR models, far fewer checks end as unreadable");
    }
    Ok(Exit::Passed)
}
