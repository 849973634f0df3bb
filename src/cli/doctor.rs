//! Implements `doctor`, which tries the text reader and every part of the rig, and says how to fix what is wrong.

use std::path::Path;

use super::calibrate::{Args, print_finding};
use super::exit::{CommandResult, Exit};
use crate::base::{Problem, Project};
use crate::rig::{self, Finding};
use crate::vision::{self, Reader};

pub fn run(args: Args) -> CommandResult {
    let project = Project::around(Path::new("."))?;
    let reader = Reader::new(&project.settings);
    print_finding(&match &reader {
        Ok(reader) => Finding::Fine(format!("text is read by {}", reader.name())),
        Err(problem) => Finding::Fault(problem.clone()),
    });
    if vision::model_is_recommended(&project.settings) {
        let lacking = Problem::new("the OCR model is not installed; with it, fewer checks end as unreadable");
        print_finding(&Finding::Warning(lacking.help("run `tapsheet ocr-model install`")));
    }
    let exit = args.examine(&project, rig::doctor)?;
    Ok(if exit == Exit::Passed && reader.is_err() { Exit::BadInput } else { exit })
}
