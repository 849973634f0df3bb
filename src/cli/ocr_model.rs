//! `tapsheet ocr-model`: installs the model of the `ppocr` engine.

use anstream::{eprintln, println};

use super::exit::{CommandResult, Exit};
use crate::base::shown_path;
use crate::vision::model;

#[derive(clap::Subcommand)]
pub enum OcrModelCommand {
    /// Install the model of the ppocr engine (21 MB), which raises fewer false alarms than tesseract
    Install {
        /// Where to get it; whatever comes must match the pinned SHA-256
        #[arg(long, value_name = "URL|FILE")]
        from: Option<String>,
    },
}

pub fn run(OcrModelCommand::Install { from }: OcrModelCommand) -> CommandResult {
    if let (None, Ok((path, _))) = (&from, model::load()) {
        println!("The model is installed already: {}", shown_path(&path));
        return Ok(Exit::Passed);
    }
    let from = from.as_deref().unwrap_or(model::URL);
    eprintln!("Fetching {from}");
    println!("Installed {}", shown_path(&model::install(from)?));
    println!("Projects whose engine is \"auto\", the default, now read with ppocr.");
    Ok(Exit::Passed)
}
