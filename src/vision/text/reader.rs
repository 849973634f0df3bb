//! A warm engine. `judge` and `find` give it its methods.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

use super::engine;
use super::engine::recogniser::{Engine, HEIGHT};
use super::lattice::Lattice;
use super::line::{Framing, TextLine, View};
use super::reading::Reading;
use super::shape::{Silhouette, dashes};
use crate::base::{Problem, Settings};

const REMEMBERED_LINES: usize = 512;

pub struct Reader {
    engine: Box<dyn Engine>,
    /// By the hash of their pixels: one picture is often searched for several texts.
    recent: HashMap<u64, Lattice>,
}

impl Reader {
    pub fn new(settings: &Settings) -> Result<Reader, Problem> {
        Ok(Reader { engine: engine::open(settings)?, recent: HashMap::new() })
    }

    /// The engine's name.
    pub fn name(&self) -> &'static str {
        self.engine.name()
    }

    pub(in crate::vision) fn read(&mut self, strip: TextLine) -> Result<Reading, String> {
        let (silhouette, framing) = (Silhouette::of(&strip), self.engine.framings()[0]);
        let first = match dashes(&silhouette) {
            Some(glyphs) => {
                let view = strip.view(framing, HEIGHT);
                let lattice = Lattice::certain(&glyphs, view.columns.clone());
                (view, lattice)
            }
            None => self.view(&strip, framing)?,
        };
        Ok(Reading { strip, views: vec![first], silhouette })
    }

    /// Adds the next view of a line, and says whether there was one.
    pub(in crate::vision) fn look_again(&mut self, line: &mut Reading) -> Result<bool, String> {
        let Some(&framing) = self.engine.framings().get(line.views.len()) else { return Ok(false) };
        line.views.push(self.view(&line.strip, framing)?);
        Ok(true)
    }

    fn view(&mut self, strip: &TextLine, framing: Framing) -> Result<(View, Lattice), String> {
        let view = strip.view(framing, HEIGHT);
        let mut hasher = DefaultHasher::new();
        hasher.write(view.image().as_raw());
        if let Some(lattice) = self.recent.get(&hasher.finish()) {
            return Ok((view, lattice.clone()));
        }
        let lattice =
            self.engine.read(&view.ink).map_err(|error| format!("the {} engine failed: {error}", self.name()))?;
        if self.recent.len() >= REMEMBERED_LINES {
            self.recent.clear();
        }
        self.recent.insert(hasher.finish(), lattice.clone());
        Ok((view, lattice))
    }
}
