//! Runs PP-OCRv6's detector, which says for each place in a picture how likely it lies in the middle of a text.

use std::error::Error;

use image::RgbImage;
use rten::ThreadPool;
use rten_gemm::GemmError;
use rten_onnx::onnx::ModelProto;

use super::model::DETECTOR;
use super::network::backbone::{Backbone, add, relu, weigh_channels};
use super::network::direct::Direct;
use super::network::layers::{Convolution, Dense, Map, dot};
use super::network::onnx::{UNKNOWN_MODEL, take_convolutions};
use crate::base::Problem;
use crate::vision::pixels::gray::{GrayF32, mean};

/// The sides of a picture must be multiples of this.
pub const GRID: u32 = 32;
/// The model's last convolutions are seven for each of the backbone's four stages, and three for the result.
const AFTER_BACKBONE: usize = 4 * 7 + 3;

pub struct Detector {
    backbone: Backbone,
    /// One for each stage of the backbone, the coarsest first.
    levels: Vec<Level>,
    merge: Dense,
    /// Doubles the resolution.
    enlarge: Dense,
    /// The model doubles the resolution once more. Boxes do not need that, so this gives the mean of the four results.
    weights: Vec<f32>,
    bias: f32,
    pool: ThreadPool,
}

struct Level {
    entry: Weighted,
    neighbours: Direct,
    exit: Weighted,
}

/// A layer whose channels are weighed by what the whole picture shows.
struct Weighted {
    layer: Dense,
    attention: [Convolution; 2],
}

impl Weighted {
    fn take(rest: &mut impl Iterator<Item = Convolution>, backbone: &Backbone) -> Option<Weighted> {
        let layer = Dense::new(rest.next()?, &backbone.multiplier);
        Some(Weighted { layer, attention: [rest.next()?, rest.next()?] })
    }

    fn apply(&self, input: &Map, backbone: &Backbone) -> Result<Map, GemmError> {
        let mut map = self.layer.apply(input, &backbone.multiplier, |_| ())?;
        weigh_channels(&mut map, &self.attention, |score| 1.0 + (0.2 * score + 0.5).clamp(0.0, 1.0));
        Ok(map)
    }
}

impl Detector {
    pub fn open() -> Result<Detector, Problem> {
        let (path, bytes) = DETECTOR.load()?;
        Detector::load(&bytes).map_err(|error| Problem::io("load", &path, error))
    }

    fn load(file: &[u8]) -> Result<Detector, Box<dyn Error>> {
        let mut graph = ModelProto::parse_buf(file)?.graph.ok_or(UNKNOWN_MODEL)?;
        let nodes = std::mem::take(&mut graph.node);
        Ok(take_convolutions(&mut graph, &nodes).and_then(Detector::assemble).ok_or(UNKNOWN_MODEL)?)
    }

    fn assemble(mut convolutions: Vec<Convolution>) -> Option<Detector> {
        let mut rest = convolutions.split_off(convolutions.len().checked_sub(AFTER_BACKBONE)?).into_iter();
        let backbone = Backbone::new(convolutions)?;
        let entries: Vec<Weighted> = (0..4).map(|_| Weighted::take(&mut rest, &backbone)).collect::<Option<_>>()?;
        let level = |entry| {
            Some(Level { entry, neighbours: Direct::new(rest.next()?), exit: Weighted::take(&mut rest, &backbone)? })
        };
        let levels = entries.into_iter().map(level).collect::<Option<_>>()?;
        let [merge, enlarge] = [rest.next()?, rest.next()?].map(|layer| Dense::new(layer, &backbone.multiplier));
        let last = rest.next()?;
        let [places, .., channels] = rten_tensor::Layout::shape(&last.weights);
        let of_channel = |channel| mean((0..places).map(|place| last.weights[[place, 0, 0, channel]]));
        let (weights, pool) = ((0..channels).map(of_channel).collect(), ThreadPool::with_num_threads(1));
        Some(Detector { backbone, levels, merge, enlarge, weights, bias: last.biases[0], pool })
    }

    /// The chances, at half the picture's resolution.
    pub fn chances(&self, picture: &RgbImage) -> Result<GrayF32, String> {
        self.pool.run(|| self.run(picture).map_err(|error| format!("the text detector failed: {error}")))
    }

    fn run(&self, picture: &RgbImage) -> Result<GrayF32, GemmError> {
        let stages = self.backbone.stages(&Map::of(picture))?;
        let (height, width) = (stages[0].height, stages[0].width);
        let (mut coarser, mut exits) = (None::<Map>, Vec::new());
        for (level, stage) in self.levels.iter().zip(stages.into_iter().rev()) {
            let mut map = level.entry.apply(&stage, &self.backbone)?;
            for (index, cell) in map.values.chunks_mut(map.channels).enumerate() {
                let above = coarser.as_ref().and_then(|it| it.cell(index / map.width / 2, index % map.width / 2));
                add(cell, above.unwrap_or_default());
            }
            exits.push(level.exit.apply(&level.neighbours.by_channel(&map), &self.backbone)?);
            coarser = Some(map);
        }
        let channels = exits.iter().map(|exit| exit.channels).sum();
        let mut values = Vec::with_capacity(height * width * channels);
        for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
            for (exit, halvings) in exits.iter().zip([3, 2, 1, 0]) {
                values.extend_from_slice(exit.cell(y >> halvings, x >> halvings).unwrap_or_default());
            }
        }
        let merged = self.merge.apply(&Map { height, width, channels, values }, &self.backbone.multiplier, relu)?;
        let blocks = self.enlarge.apply(&merged, &self.backbone.multiplier, relu)?;
        Ok(GrayF32::from_fn(2 * width as i32, 2 * height as i32, |x, y| {
            let (x, y, length) = (x as usize, y as usize, self.weights.len());
            let cell = &blocks.values[((y / 2 * width + x / 2) * 4 + y % 2 * 2 + x % 2) * length..][..length];
            1.0 / (1.0 + (-self.bias - dot(cell, &self.weights)).exp())
        }))
    }
}

#[cfg(test)]
mod tests {
    use rten_tensor::NdTensor;

    use super::*;

    #[test]
    fn the_chances_are_those_of_the_model_in_full_precision() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/target/test-models/PP-OCRv6_det_small.onnx");
        let file = std::fs::read(path).expect("`make test` fetches the model");
        // A row of shapes like `E`, `T` and `L`.
        let is_ink = |x: u32, y: u32| match (x / 12 % 3, x % 12, y) {
            (_, 9.., _) | (_, _, ..24 | 38..) => false,
            (0, ..2, _) | (0, _, 24 | 25 | 30 | 31 | 36 | 37) | (1, 3..5, _) | (1, _, 24 | 25) => true,
            (kind, across, _) => kind == 2 && (across < 2 || y >= 36),
        };
        let picture = RgbImage::from_fn(160, 64, |x, y| {
            [if (24..132).contains(&x) && is_ink(x, y) { 20 } else { 230 }; 3].into()
        });
        let ours = Detector::load(&file).unwrap().chances(&picture).unwrap();
        let values = Map::of(&picture).values;
        let input = NdTensor::from_fn([1, 3, 64, 160], |[_, colour, y, x]| values[(y * 160 + x) * 3 + colour]);
        let exact = rten::Model::load(file).unwrap().run_one(input.into(), None).unwrap();
        let exact = NdTensor::<f32, 4>::try_from(exact).unwrap();
        let error = |(x, y): (i32, i32)| (ours.at(x, y) - exact[[0, 0, 2 * y as usize, 2 * x as usize]]).abs();
        assert!(ours.peak(ours.bounds()) > 0.9 && mean(ours.bounds().points().map(error)) < 0.03);
    }
}
