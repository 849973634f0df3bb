//! PP-OCRv6's line recogniser in rten, with its backbone in bytes and its last layer cut down to the project's script.

mod backbone;
mod layers;
mod parts;

use std::error::Error;
use std::sync::Arc;

use rten::{Model, RunOptions, ThreadPool};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

use super::model;
use super::recogniser::Engine;
use crate::base::Problem;
use crate::vision::pixels::gray::{GrayF32, mean};
use crate::vision::text::lattice::{Lattice, Step};
use crate::vision::text::line::Framing;
use backbone::Backbone;
use parts::Parts;

const FLOOR: f32 = 1e-6;

pub struct Ppocr {
    backbone: Backbone,
    head: Model,
    labels: Vec<String>,
    /// Of one thread: a line is too small to share out.
    pool: Arc<ThreadPool>,
}

/// Whether the model has the letters of a script, as Tesseract names it.
pub fn knows(script: &str) -> bool {
    ["Latin", "HanS", "HanT", "Japanese"].contains(&script)
}

/// Leaving out other scripts saves time, and rivals that look the same.
fn belongs(glyph: char, script: &str) -> bool {
    match glyph {
        ' '..='\u{17f}' | 'Ș'..='ț' | 'Ạ'..='ỹ' | 'Ơ' | 'ơ' | 'Ư' | 'ư' | '\u{ff01}'..='\u{ff5e}' => true,
        _ if "–—‘’“”„…•‰€₹₽₩℃℉™←↑→↓−√∞≈≠≤≥✓Ωμπ".contains(glyph) => {
            true
        }
        '\u{3000}'..='\u{9fff}' => script != "Latin",
        _ => false,
    }
}

impl Ppocr {
    pub fn open(script: &str) -> Result<Ppocr, Problem> {
        if !knows(script) {
            return Err(Problem::new(format!("the ppocr engine cannot read the script \"{script}\""))
                .help("it reads Latin, HanS, HanT and Japanese; for others, set engine = \"tesseract\""));
        }
        let (path, bytes) = model::load()?;
        Ppocr::load(&bytes, script).map_err(|error| Problem::io("load", &path, error))
    }

    fn load(file: &[u8], script: &str) -> Result<Ppocr, Box<dyn Error>> {
        let Parts { backbone, head, labels } = Parts::of(file, |label| label.chars().all(|it| belongs(it, script)))?;
        let pool = Arc::new(ThreadPool::with_num_threads(1));
        let backbone = Backbone::new(backbone).ok_or("it lacks some of its layers")?;
        Ok(Ppocr { backbone, head: Model::load(head)?, labels, pool })
    }

    /// By line, step and label.
    fn chances(&self, line: &GrayF32) -> Result<NdTensor<f32, 3>, Box<dyn Error>> {
        let features = self.backbone.features(line.map(|ink| 1.0 - 2.0 * ink))?;
        let options = RunOptions::default().with_thread_pool(Some(self.pool.clone()));
        Ok(self.head.run_one(features.into(), Some(options))?.try_into()?)
    }

    fn steps(&self, line: &GrayF32) -> Result<Vec<Step>, String> {
        let chances = self.pool.run(|| self.chances(line).map_err(|error| error.to_string()))?;
        Ok(chances.to_slice().chunks(self.labels.len()).map(|chances| self.step(chances)).collect())
    }

    fn step(&self, chances: &[f32]) -> Step {
        let mut step = Step::default();
        for (label, &chance) in self.labels.iter().zip(chances).filter(|(_, chance)| **chance > 10.0 * FLOOR) {
            step.add(label, chance);
        }
        step
    }
}

impl Engine for Ppocr {
    fn name(&self) -> &'static str {
        "ppocr"
    }

    fn framings(&self) -> &[Framing] {
        &[
            Framing { above: 0.45, beside: 0.15, stretch: 1.0, sharpen: 1.5 },
            Framing { above: 0.3, beside: 0.15, stretch: 1.3, sharpen: 1.5 },
        ]
    }

    fn read(&mut self, line: &GrayF32) -> Result<Lattice, String> {
        let mut steps = self.steps(line)?;
        // A step names one glyph, and two like glyphs need a step between them. Narrow text runs out of steps.
        if mean(steps.iter().map(|step| 1.0 - step.nothing)) > 0.72 {
            steps = self.steps(&line.resized((line.width * 3 / 2 + 7) / 8 * 8, line.height))?;
        }
        Ok(Lattice { steps, floor: FLOOR, abrupt: 1.0 })
    }
}
