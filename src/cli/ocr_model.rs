//! Implements `tapsheet ocr-model`, which installs the models of the `ppocr` engine.

use std::path::Path;

use anstream::{eprintln, println};

use super::exit::{CommandResult, Exit};
use crate::base::shown_path;
use crate::vision::model;

#[derive(clap::Subcommand)]
pub enum OcrModelCommand {
    /// Install the two models of the ppocr engine (31 MB). They read real screens far better than tesseract alone
    Install {
        /// Where to get them: a folder, one model's file, or an address (of a folder, if it ends in /).
        /// Each file must match its pinned SHA-256
        #[arg(long, value_name = "FOLDER|FILE|URL")]
        from: Option<String>,
    },
}

pub fn run(OcrModelCommand::Install { from }: OcrModelCommand) -> CommandResult {
    let sources: Vec<String> = match from {
        Some(folder) if Path::new(&folder).is_dir() || model::is_address(&folder) && folder.ends_with('/') => {
            model::ALL.iter().map(|file| format!("{}/{}", folder.trim_end_matches('/'), file.name)).collect()
        }
        Some(file) => vec![file],
        None => model::ALL.iter().filter(|file| file.load().is_err()).map(|file| file.url.into()).collect(),
    };
    for source in sources {
        eprintln!("Fetching {source}");
        println!("Installed {}", shown_path(&model::install(&source)?));
    }
    match model::ALL.iter().find(|file| file.find().is_none()) {
        Some(missing) => println!("{} is still missing. Install it in the same way.", missing.name),
        None => println!("Both models are installed. Projects whose engine is \"auto\", the default, read with ppocr."),
    }
    Ok(Exit::Passed)
}
