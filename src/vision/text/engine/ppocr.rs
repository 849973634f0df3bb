//! Reads a line with PP-OCRv6's recogniser. Our own code runs its convolutions and its last layer, and rten the rest.

use std::error::Error;
use std::sync::Arc;

use image::RgbImage;
use rten::{Model, RunOptions, ThreadPool};
use rten_onnx::onnx::{GraphProto, ModelProto, NodeProto, ValueInfoProto};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

use super::model::RECOGNISER;
use super::network::backbone::{Backbone, add};
use super::network::layers::{Convolution, Dense, Map};
use super::network::onnx::{UNKNOWN_MODEL, take_constant, take_convolutions};
use super::recogniser::Recogniser;
use crate::base::{Problem, Size};
use crate::vision::pixels::gray::{mean, rank, ranked};
use crate::vision::pixels::raster::resized;
use crate::vision::pixels::simd::wide;
use crate::vision::text::lattice::{Lattice, Step};
use crate::vision::text::line::Framing;

/// The chance that is given to every label that a step does not list.
const FLOOR: f32 = 1e-6;
/// The value in the model at which the backbone ends.
const FEATURES: &str = "p2o.pd_op.pool2d.1.0";
/// The weights and biases of the last layer, which has an output for each of 18,710 labels.
const LAST_LAYER: [&str; 2] = ["linear_8.w_0", "linear_8.b_0"];
/// A step names one glyph, and two like glyphs need a step between them. A line that uses more than this share of its
/// steps is narrow, and is read again stretched.
const CROWDED: f32 = 0.72;

/// Labels that are drawn exactly like a Latin letter or sign, and what they count as.
const TWINS: [&str; 2] = ["ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοⅠⅤⅩⅼǀǃ∶∕⁄ʻ′″〇", "ABEZHIKMNOPTYXoIVXl|!://''\"O"];

pub struct Ppocr {
    backbone: Backbone,
    /// The layers between the backbone and the last one.
    middle: Model,
    last_layer: Dense,
    labels: Vec<char>,
    /// It has one thread, since a line is too small to share out.
    pool: Arc<ThreadPool>,
}

/// The glyph that a label of the model counts as.
pub fn glyph_of(label: char) -> char {
    let twin = if label.is_ascii() { None } else { TWINS[0].chars().zip(TWINS[1].chars()).find(|it| it.0 == label) };
    twin.map_or(label, |(_, latin)| latin)
}

impl Ppocr {
    pub fn open() -> Result<Ppocr, Problem> {
        let (path, bytes) = RECOGNISER.load()?;
        Ppocr::load(bytes).map_err(|error| Problem::io("load", &path, error))
    }

    fn load(file: Vec<u8>) -> Result<Ppocr, Box<dyn Error>> {
        let mut model = ModelProto::parse_buf(&file)?;
        drop(file);
        let entries = std::mem::take(&mut model.metadata_props).into_iter();
        let alphabet = entries.filter(|entry| entry.key.as_deref() == Some("character")).find_map(|entry| entry.value);
        let labels = alphabet.ok_or(UNKNOWN_MODEL)?.replace('\n', "").chars().chain([' ']).collect();
        let (backbone, last_layer) = model.graph.as_mut().and_then(take_ends).ok_or(UNKNOWN_MODEL)?;
        let last_layer = Dense::new(last_layer, &backbone.multiplier);
        let pool = Arc::new(ThreadPool::with_num_threads(1));
        Ok(Ppocr { backbone, middle: Model::load(model.write_buf()?)?, last_layer, labels, pool })
    }

    /// The unnormalised logarithm of each label's chance. Each cell is a step.
    fn scores(&self, line: &RgbImage) -> Result<Map, Box<dyn Error>> {
        let features = self.backbone.stages(&Map::of(line))?.pop().ok_or(UNKNOWN_MODEL)?;
        let options = RunOptions::default().with_thread_pool(Some(self.pool.clone()));
        let steps: NdTensor<f32, 3> = self.middle.run_one(pooled(&features).into(), Some(options))?.try_into()?;
        let steps = Map { height: 1, width: steps.size(1), channels: steps.size(2), values: steps.to_vec() };
        Ok(self.last_layer.apply(&steps, &self.backbone.multiplier, |_| ())?)
    }

    fn steps(&self, line: &RgbImage) -> Result<Vec<Step>, String> {
        let scores = self.pool.run(|| self.scores(line).map_err(|error| error.to_string()))?;
        Ok(scores.values.chunks(scores.channels).map(|scores| self.step(scores)).collect())
    }

    fn step(&self, scores: &[f32]) -> Step {
        const CHUNK: usize = 64;
        let mut peaks = vec![0.0; scores.len().div_ceil(CHUNK)];
        wide(
            #[inline(always)]
            || {
                for (peak, scores) in peaks.iter_mut().zip(scores.chunks(CHUNK)) {
                    *peak = highest(scores);
                }
            },
        );
        let best = highest(&peaks);
        let least = best + (10.0 * FLOOR).ln();
        // Nearly all labels have no chance, so whole chunks of them are skipped.
        let chunks = (0..peaks.len()).filter(|&chunk| peaks[chunk] > least);
        let labels = chunks.flat_map(|chunk| chunk * CHUNK..scores.len().min((chunk + 1) * CHUNK));
        let mut likely: Vec<(usize, f32)> =
            labels.filter(|&label| scores[label] > least).map(|label| (label, (scores[label] - best).exp())).collect();
        let total: f32 = likely.iter().map(|(_, odds)| odds).sum();
        likely.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut step = Step::default();
        for (label, odds) in likely.into_iter().take(40) {
            // Label 0 stands for "no new glyph".
            let glyph = label.checked_sub(1).and_then(|index| self.labels.get(index)).map(|&label| glyph_of(label));
            step.add(&glyph.map(String::from).unwrap_or_default(), odds / total);
        }
        step
    }
}

#[inline(always)]
fn highest(scores: &[f32]) -> f32 {
    let mut highest = i32::MIN;
    for &score in scores {
        highest = highest.max(rank(score));
    }
    ranked(highest)
}

/// The model learnt mostly from Chinese, and likes to read `-` as `一` and `t` as `七`. In a line with hardly any Chinese
/// or Japanese, rare glyphs are made less likely.
fn prefer_common_glyphs(steps: &mut [Step]) {
    let is_asian = |glyph: char| glyph >= '\u{2e80}';
    let sure_glyphs = steps.iter().filter_map(|step| step.glyphs.first().filter(|best| best.1 > 0.8));
    let (asian, others): (Vec<&(char, f32)>, Vec<_>) = sure_glyphs.partition(|best| is_asian(best.0));
    if asian.len() >= 2 && 4 * asian.len() >= others.len() {
        return;
    }
    for step in steps {
        step.weigh(|glyph| match glyph {
            _ if is_asian(glyph) => 0.01,
            'ƀ'..='ȗ' | 'Ȝ'..='Ψ' | '⁰'..='ₒ' => 0.1,
            _ => 1.0,
        });
    }
}

/// Takes the backbone and the last layer out of the graph, which then holds only the layers between them.
fn take_ends(graph: &mut GraphProto) -> Option<(Backbone, Convolution)> {
    let end = graph.node.iter().position(|node| node.output == [FEATURES])?;
    let first_nodes: Vec<NodeProto> = graph.node.drain(..=end).collect();
    let backbone = Backbone::new(take_convolutions(graph, &first_nodes)?)?;

    let last = graph.node.iter().position(|node| node.input.iter().any(|name| name == LAST_LAYER[0]))?;
    graph.output = vec![ValueInfoProto { name: Some(graph.node[last].input[0].clone()), r#type: None }];
    graph.input = vec![ValueInfoProto { name: Some(FEATURES.into()), r#type: None }];
    graph.node.truncate(last);
    graph.value_info.clear();
    let ((shape, weights), (_, biases)) = (take_constant(graph, LAST_LAYER[0])?, take_constant(graph, LAST_LAYER[1])?);
    let weights = NdTensor::from_data([shape[0], 1, 1, shape[1]], weights).permuted([3, 1, 2, 0]).to_tensor();
    Some((backbone, Convolution { weights, biases, strides: [1, 1] }))
}

/// Makes steps of the features, by line, channel, row and step. A step is the mean of two columns.
fn pooled(map: &Map) -> NdTensor<f32, 4> {
    let steps = map.width / 2;
    let mut sums = vec![0.0; steps * map.channels];
    for (step, sums) in sums.chunks_mut(map.channels).enumerate() {
        let cells = (0..map.height).flat_map(|y| [map.cell(y, 2 * step), map.cell(y, 2 * step + 1)]);
        cells.flatten().for_each(|cell| add(sums, cell));
    }
    let sums = NdTensor::from_data([1, 1, steps, map.channels], sums);
    sums.permuted([0, 3, 1, 2]).map(|sum| sum / (2 * map.height) as f32)
}

impl Recogniser for Ppocr {
    fn framings(&self) -> &[Framing] {
        &[Framing::Raw, Framing::Ink { above: 0.35, beside: 0.15, stretch: 1.2, sharpen: 1.5 }]
    }

    fn read(&mut self, line: &RgbImage) -> Result<Lattice, String> {
        let mut steps = self.steps(line)?;
        let wider = Size::new((line.width() * 3 / 2).next_multiple_of(8), line.height());
        if mean(steps.iter().map(|step| 1.0 - step.nothing)) > CROWDED
            && let Some(stretched) = resized(line.clone(), wider)
        {
            steps = self.steps(&stretched)?;
        }
        prefer_common_glyphs(&mut steps);
        Ok(Lattice { steps, floor: FLOOR, abrupt: 1.0 })
    }
}
