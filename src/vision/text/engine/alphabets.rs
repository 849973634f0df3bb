//! Chooses the engine that has all the characters of a text. A missing character is never replaced by a look-alike.

use std::collections::{HashMap, HashSet};
use std::io::{Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use super::model::RECOGNISER;
use super::ppocr::glyph_of;
use crate::base::{EngineChoice, Problem, Settings};
use crate::vision::text::script::{ScriptModel, script_models, spelling};

/// The values of the `script` setting whose letters the ppocr engine has.
const PPOCR_SCRIPTS: [&str; 4] = ["Latin", "HanS", "HanT", "Japanese"];
/// The recogniser's file ends with its alphabet, which has so many bytes.
const PPOCR_ALPHABET_BYTES: i64 = 74_946;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Engine {
    Ppocr,
    /// With the model of this script.
    Tesseract(String),
}

impl Engine {
    pub fn name(&self) -> &'static str {
        match self {
            Engine::Ppocr => "ppocr",
            Engine::Tesseract(_) => "tesseract",
        }
    }

    pub fn reads_latin(&self) -> bool {
        !matches!(self, Engine::Tesseract(script) if script != "Latin")
    }

    /// The characters that it can read; nothing if it is not installed.
    fn alphabet(&self) -> Option<HashSet<char>> {
        let glyphs: Vec<String> = match self {
            Engine::Ppocr => {
                let (mut file, mut labels) = (std::fs::File::open(RECOGNISER.find()?).ok()?, String::new());
                file.seek(SeekFrom::End(-PPOCR_ALPHABET_BYTES)).and_then(|_| file.read_to_string(&mut labels)).ok()?;
                vec![labels.chars().map(glyph_of).collect()]
            }
            #[cfg(feature = "tesseract")]
            Engine::Tesseract(script) => {
                use super::tesseract_model::{ModelFile, find};
                ModelFile::open(&find(script).ok()?).ok()?.glyphs_by_label().ok()?.into_values().collect()
            }
            #[cfg(not(feature = "tesseract"))]
            Engine::Tesseract(_) => return None,
        };
        Some(glyphs.iter().flat_map(|glyph| spelling(glyph)).collect())
    }
}

/// Knows which characters the installed engines can read. It loads no network, so it is cheap.
pub struct Alphabets {
    choice: EngineChoice,
    script: String,
    loaded: Mutex<HashMap<Engine, Option<HashSet<char>>>>,
}

impl Alphabets {
    pub fn new(settings: &Settings) -> Alphabets {
        Alphabets { choice: settings.engine, script: settings.script.clone(), loaded: Mutex::default() }
    }

    /// Refuses a text that no installed engine can read, and names the characters that are missing.
    pub fn check(&self, text: &str) -> Result<(), Problem> {
        if text.is_ascii() { Ok(()) } else { self.engine_for(text).map(drop) }
    }

    /// The engine that reads when no text is expected.
    pub(in crate::vision) fn usual_engine(&self) -> Result<Engine, Problem> {
        let knows_script = PPOCR_SCRIPTS.contains(&self.script.as_str());
        let prefers_ppocr = match self.choice {
            EngineChoice::Auto => knows_script && RECOGNISER.find().is_some() || !cfg!(feature = "tesseract"),
            choice => choice == EngineChoice::Ppocr,
        };
        match (prefers_ppocr, knows_script) {
            (false, _) => Ok(Engine::Tesseract(self.script.clone())),
            (true, true) => Ok(Engine::Ppocr),
            (true, false) => Err(Problem::new(format!("the ppocr engine cannot read the script \"{}\"", self.script))
                .help("it reads Latin, HanS, HanT and Japanese; for others, set engine = \"tesseract\"")),
        }
    }

    /// The first engine that has all the characters of a text.
    pub(in crate::vision) fn engine_for(&self, text: &str) -> Result<Engine, Problem> {
        let usual = self.usual_engine()?;
        if text.is_empty() || text.is_ascii() && PPOCR_SCRIPTS.contains(&self.script.as_str()) {
            return Ok(usual);
        }
        let (glyphs, models) = (spelling(text), script_models(text));
        let mut engines = vec![usual];
        if self.choice != EngineChoice::Tesseract {
            engines.push(Engine::Ppocr);
        }
        if self.choice != EngineChoice::Ppocr {
            engines.extend(models.iter().map(|model| Engine::Tesseract(model.name.into())));
        }
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let mut fewest_missing = glyphs.clone();
        for engine in engines {
            let Some(alphabet) = loaded.entry(engine.clone()).or_insert_with(|| engine.alphabet()) else { continue };
            let missing: Vec<char> = glyphs.iter().copied().filter(|glyph| !alphabet.contains(glyph)).collect();
            if missing.is_empty() {
                return Ok(engine);
            }
            fewest_missing = std::cmp::min_by_key(fewest_missing, missing, Vec::len);
        }
        let is_absent = |model: &&ScriptModel| matches!(loaded.get(&Engine::Tesseract(model.name.into())), Some(None));
        let remedy = match models.iter().find(is_absent).filter(|_| cfg!(feature = "tesseract")) {
            _ if self.choice != EngineChoice::Auto => "set engine = \"auto\" in tapsheet.toml".into(),
            Some(ScriptModel { name, package }) => {
                format!("install Tesseract's model for the script {name} (on Debian, tesseract-ocr-script-{package})")
            }
            None if RECOGNISER.find().is_none() => "run `tapsheet ocr-model install`".into(),
            None => "leave that part of the text outside the object's box".to_owned(),
        };
        fewest_missing.dedup();
        let missing = crate::base::glyphs(&fewest_missing.into_iter().collect::<String>());
        Err(Problem::new(format!("the installed OCR engines cannot read \"{missing}\" in \"{text}\""))
            .help(format!("{remedy}, or check it as an icon")))
    }
}
