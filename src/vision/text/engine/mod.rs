//! Holds the OCR engines. Each gives the chances of the glyphs along a line; all judging is shared.

pub mod alphabets;
pub mod builtin;
pub mod detector;
pub mod model;
mod network;
mod ppocr;
pub mod recogniser;
#[cfg(feature = "tesseract")]
mod tesseract;
#[cfg(feature = "tesseract")]
mod tesseract_model;

use crate::base::{EngineChoice, Problem, Settings};
use alphabets::Engine;
use recogniser::Recogniser;

pub fn open(engine: &Engine) -> Result<Box<dyn Recogniser>, Problem> {
    match engine {
        Engine::Ppocr => Ok(Box::new(ppocr::Ppocr::open()?)),
        #[cfg(feature = "tesseract")]
        Engine::Tesseract(script) => Ok(Box::new(tesseract::Tesseract::open(script)?)),
        #[cfg(not(feature = "tesseract"))]
        Engine::Tesseract(_) => Err(Problem::new("this build of tapsheet has no tesseract engine")
            .help("run `tapsheet ocr-model install`, and set engine = \"auto\" in tapsheet.toml")),
    }
}

/// Whether to recommend `tapsheet ocr-model install`: a model is missing, and the project would read better with it.
pub fn model_is_recommended(settings: &Settings) -> bool {
    settings.engine != EngineChoice::Tesseract && model::ALL.iter().any(|file| file.find().is_none())
}
