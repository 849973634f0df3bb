//! The OCR engines. Each turns a prepared line into a lattice of chances; all judging is shared.

pub mod model;
mod ppocr;
pub mod recogniser;
#[cfg(feature = "tesseract")]
mod tesseract;

use crate::base::{EngineChoice, Problem, Settings};
use recogniser::Engine;

pub fn open(settings: &Settings) -> Result<Box<dyn Engine>, Problem> {
    let ppocr_serves = || ppocr::knows(&settings.script) && model::path().is_ok_and(|path| path.is_file());
    match settings.engine {
        EngineChoice::Ppocr => Ok(Box::new(ppocr::Ppocr::open(&settings.script)?)),
        EngineChoice::Auto if ppocr_serves() || !cfg!(feature = "tesseract") => {
            Ok(Box::new(ppocr::Ppocr::open(&settings.script)?))
        }
        #[cfg(feature = "tesseract")]
        _ => Ok(Box::new(tesseract::Tesseract::open(&settings.script)?)),
        #[cfg(not(feature = "tesseract"))]
        _ => Err(Problem::new("this build of tapsheet has no tesseract engine")
            .help("run `tapsheet ocr-model install`, and set engine = \"auto\" in tapsheet.toml")),
    }
}

/// Whether to recommend `tapsheet ocr-model install`: the project would read better with the model, and lacks it.
pub fn model_is_recommended(settings: &Settings) -> bool {
    let wanted = settings.engine != EngineChoice::Tesseract && ppocr::knows(&settings.script);
    wanted && !model::path().is_ok_and(|path| path.is_file())
}
