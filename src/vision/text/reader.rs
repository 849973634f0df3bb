//! Keeps the engines loaded, and remembers what they read. The modules `judge` and `find` add its other methods.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::engine::alphabets::{Alphabets, Engine};
use super::engine::recogniser::Recogniser;
use super::engine::{self, builtin};
use super::lattice::{Lattice, Scan};
use super::line::{Line, View};
use super::opinions::Opinions;
use super::reading::{Part, Reading};
use super::scene::Scenes;
use super::script::is_foreign;
use super::shape::{Silhouette, dashes};
use super::thresholds::{FAINT_LINE, ILLEGIBLE, LEGIBLE};
use crate::base::{Problem, Settings};

const REMEMBERED_VIEWS: usize = 1024;

pub struct Reader {
    alphabets: Alphabets,
    usual: Engine,
    engines: HashMap<Engine, Box<dyn Recogniser>>,
    /// By the hash of their engine and their pixels.
    recent: HashMap<u64, Lattice>,
    pub(in crate::vision) scenes: Scenes,
}

impl Reader {
    /// Loads the project's usual engine. The others and the detector are loaded when they are first needed.
    pub fn new(settings: &Settings) -> Result<Reader, Problem> {
        let alphabets = Alphabets::new(settings);
        let usual = alphabets.usual_engine()?;
        let engines = HashMap::from([(usual.clone(), engine::open(&usual)?)]);
        Ok(Reader { alphabets, usual, engines, recent: HashMap::new(), scenes: Scenes::default() })
    }

    /// The name of the project's usual engine.
    pub fn name(&self) -> &'static str {
        self.usual.name()
    }

    pub(in crate::vision) fn engine_for(&self, text: &str) -> Result<Engine, String> {
        self.alphabets.engine_for(text).map_err(|problem| problem.in_one_line())
    }

    /// Reads a part of a line in its first view.
    pub(in crate::vision) fn read(&mut self, line: Rc<Line>, part: Part, engine: &Engine) -> Result<Reading, String> {
        let silhouette = Silhouette::of(&line.ink, part.ink);
        let mut first = self.clearest_scan(&line, engine)?.part(&part.columns);
        // Engines make anything of a line of dashes, while its ink is plain to read.
        let (glyphs, confidence) = first.best();
        let has_word =
            confidence > ILLEGIBLE && glyphs.iter().filter(|glyph| glyph.is_ascii_alphanumeric()).count() >= 2;
        let dashes = dashes(&silhouette).filter(|_| !has_word);
        if let Some(glyphs) = &dashes {
            let columns = 0.0..line.pixels.width() as f32;
            first = Scan { lattice: Lattice::certain(glyphs, columns.clone()), columns };
        }
        let is_latin = dashes.is_none() && engine.reads_latin() && !glyphs.iter().copied().any(is_foreign);
        let opinions = Opinions::new(first, engine);
        let mut reading = Reading { line, part, engine: engine.clone(), opinions, silhouette, is_latin };
        // Tesseract can be sure of a wrong digit, and either engine can lose the minus of a grainy number.
        if *engine != Engine::Ppocr || reading.is_grainy() && glyphs.first().is_some_and(char::is_ascii_digit) {
            consult_builtin(&mut reading)?;
        }
        Ok(reading)
    }

    /// Adds the next views of a line, and says whether there was one.
    pub(in crate::vision) fn look_again(&mut self, reading: &mut Reading) -> Result<bool, String> {
        let Opinions { engine, builtin, .. } = &reading.opinions;
        if builtin.len() <= engine.len() && consult_builtin(reading)? {
            return Ok(true);
        }
        let Some(view) = self.view(&reading.line, &reading.engine, reading.opinions.engine.len())? else {
            return Ok(false);
        };
        reading.opinions.add_of_engine(self.scan_view(view, &reading.engine)?.part(&reading.part.columns));
        Ok(true)
    }

    /// What an engine sees in its first view of a line.
    pub(in crate::vision) fn scan(&mut self, line: &Line, engine: &Engine) -> Result<Scan, String> {
        let view = self.view(line, engine, 0)?.ok_or("the engine has no view of the line")?;
        self.scan_view(view, engine)
    }

    /// As `scan`, unless the line is faint and cannot be read so. Then its second view counts, if that is clearer.
    pub(in crate::vision) fn clearest_scan(&mut self, line: &Line, engine: &Engine) -> Result<Scan, String> {
        let rating = |scan: &Scan| Some(scan.best()).filter(|best| best.0.len() > 1).map_or(f32::MIN, |best| best.1);
        let (first, text) = (self.scan(line, engine)?, line.ink.text);
        if line.ink.contrast > FAINT_LINE || text.width() < 2 * text.height() || rating(&first) > LEGIBLE {
            return Ok(first);
        }
        let Some(view) = self.view(line, engine, 1)? else { return Ok(first) };
        let second = self.scan_view(view, engine)?;
        Ok(if rating(&second) > rating(&first).max(ILLEGIBLE) { second } else { first })
    }

    pub(in crate::vision) fn view(
        &mut self,
        line: &Line,
        engine: &Engine,
        index: usize,
    ) -> Result<Option<View>, String> {
        Ok(self.recogniser(engine)?.framings().get(index).map(|&framing| line.view(framing)))
    }

    fn scan_view(&mut self, View { image, columns }: View, engine: &Engine) -> Result<Scan, String> {
        let mut hasher = DefaultHasher::new();
        (engine, image.as_raw()).hash(&mut hasher);
        if let Some(lattice) = self.recent.get(&hasher.finish()) {
            return Ok(Scan { lattice: lattice.clone(), columns });
        }
        let lattice = self.recogniser(engine)?.read(&image);
        let lattice = lattice.map_err(|error| format!("the {} engine failed: {error}", engine.name()))?;
        if self.recent.len() >= REMEMBERED_VIEWS {
            self.recent.clear();
        }
        self.recent.insert(hasher.finish(), lattice.clone());
        Ok(Scan { lattice, columns })
    }

    fn recogniser(&mut self, engine: &Engine) -> Result<&mut Box<dyn Recogniser>, String> {
        Ok(match self.engines.entry(engine.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(engine::open(engine).map_err(|problem| problem.in_one_line())?),
        })
    }
}

/// Adds the built-in model's next view of a line, and says whether there was one.
fn consult_builtin(reading: &mut Reading) -> Result<bool, String> {
    let stretch = builtin::STRETCHES.get(reading.opinions.builtin.len()).filter(|_| reading.is_latin);
    let Some((&stretch, view)) = stretch.zip(reading.line.close_view(reading.part.ink, &reading.part.columns)) else {
        return Ok(false);
    };
    reading.opinions.add_of_builtin(Scan { lattice: builtin::read(&view, stretch)?, columns: view.columns });
    Ok(true)
}
