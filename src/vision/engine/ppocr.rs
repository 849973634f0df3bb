//! PP-OCRv6's line recogniser in rten, with its last layer cut down to the project's script.

use std::sync::Arc;

use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};

use super::{Engine, model};
use crate::base::Problem;
use crate::vision::lattice::{Lattice, Step};
use crate::vision::plane::Plane;
use crate::vision::strip::Framing;

/// The model is pinned by its hash, so the names of its nodes are too.
const FEATURES: &str = "p2o.pd_op.squeeze.0.0";
const WEIGHTS: &str = "linear_8.w_0";
const BIASES: &str = "linear_8.b_0";

const FLOOR: f32 = 1e-6;

/// One of the outputs of the last layer.
struct Label {
    text: String,
    weights: Vec<f32>,
    bias: f32,
}

pub struct Ppocr {
    model: Model,
    features: NodeId,
    labels: Vec<Label>,
    options: RunOptions,
}

/// Whether the model has the letters of a script, as Tesseract names it.
pub fn knows(script: &str) -> bool {
    ["Latin", "Greek", "HanS", "HanT", "Japanese"].contains(&script)
}

/// Leaving out other scripts saves time, and rivals that look the same.
fn belongs(glyph: char, script: &str) -> bool {
    match glyph {
        ' '..='\u{17f}' | 'Ș'..='ț' | 'Ạ'..='ỹ' | 'Ơ' | 'ơ' | 'Ư' | 'ư' | '\u{ff01}'..='\u{ff5e}' => true,
        _ if "–—‘’“”„…•‰€₹₽₩℃℉™←↑→↓−√∞≈≠≤≥✓Ωμπ".contains(glyph) => {
            true
        }
        'Ά'..='ώ' => script == "Greek",
        '\u{3000}'..='\u{9fff}' => !["Latin", "Greek"].contains(&script),
        _ => false,
    }
}

impl Ppocr {
    pub fn open(script: &str) -> Result<Ppocr, Problem> {
        if !knows(script) {
            return Err(Problem::new(format!("the ppocr engine cannot read the script \"{script}\""))
                .help("it reads Latin, Greek, HanS, HanT and Japanese; for others, set engine = \"tesseract\""));
        }
        let (path, bytes) = model::load()?;
        Ppocr::load(bytes, script).map_err(|error| Problem::io("load", &path, error))
    }

    fn load(bytes: Vec<u8>, script: &str) -> Result<Ppocr, Box<dyn std::error::Error>> {
        let options = RunOptions::default().with_thread_pool(Some(Arc::new(ThreadPool::with_num_threads(1))));
        let model = ModelOptions::with_all_ops().load(bytes)?;
        let last_layer = [model.node_id(WEIGHTS)?, model.node_id(BIASES)?];
        let [weights, biases] = model.run_n(Vec::new(), last_layer, Some(options.clone()))?;
        let (weights, biases): (NdTensor<f32, 2>, NdTensor<f32, 1>) = (weights.try_into()?, biases.try_into()?);
        let alphabet = model.metadata().get("character").ok_or("it has no alphabet")?;
        let texts = [""].into_iter().chain(alphabet.lines()).chain([" "]).enumerate();
        let labels = texts.filter(|(_, text)| text.chars().all(|glyph| belongs(glyph, script))).map(|(index, text)| {
            Label { text: text.into(), weights: weights.slice((.., index)).to_vec(), bias: biases[index] }
        });
        Ok(Ppocr { labels: labels.collect(), features: model.node_id(FEATURES)?, model, options })
    }

    fn step(&self, features: &[f32]) -> Step {
        let logit = |label: &Label| {
            // Eight sums side by side, which the compiler makes one instruction.
            let mut sums = [0.0; 8];
            for (weights, features) in label.weights.as_chunks::<8>().0.iter().zip(features.as_chunks::<8>().0) {
                (0..8).for_each(|lane| sums[lane] += weights[lane] * features[lane]);
            }
            label.bias + sums.iter().sum::<f32>()
        };
        let logits: Vec<f32> = self.labels.iter().map(logit).collect();
        let most = logits.iter().copied().fold(f32::MIN, f32::max);
        let odds: Vec<f32> = logits.iter().map(|logit| (logit - most).exp()).collect();
        let total: f32 = odds.iter().sum();
        let mut step = Step::default();
        for (label, odds) in self.labels.iter().zip(odds).filter(|(_, odds)| odds / total > 10.0 * FLOOR) {
            step.add(&label.text, odds / total);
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

    fn read(&mut self, line: &Plane) -> Result<Lattice, String> {
        let grey = line.map(|ink| 1.0 - 2.0 * ink).values;
        let input = Tensor::from_data(&[1, 3, line.height as usize, line.width as usize], grey.repeat(3));
        let inputs = self.model.input_ids().iter().map(|&id| (id, input.view().into())).collect();
        let run = self.model.run_n(inputs, [self.features], Some(self.options.clone()));
        let [features] = run.map_err(|error| error.to_string())?;
        let features = NdTensor::<f32, 3>::try_from(features).map_err(|error| error.to_string())?;
        let steps = features
            .permuted([0, 2, 1])
            .to_vec()
            .chunks(features.size(1))
            .map(|features| self.step(features))
            .collect();
        Ok(Lattice { steps, floor: FLOOR, abrupt: 1.0 })
    }
}
