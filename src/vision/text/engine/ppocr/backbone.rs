//! The convolutions of PP-OCRv6 small, which are nearly all of its work: a stem, then blocks that mix along the line
//! and across the channels.

use rten_gemm::GemmError;
use rten_simd::SimdUnaryOp;
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

use super::layers::{Convolution, Dense, Depthwise, Map, Multiplier};
use crate::vision::pixels::gray::GrayF32;

pub struct Backbone {
    multiplier: Multiplier,
    stem: [Dense; 5],
    blocks: Vec<Block>,
}

struct Block {
    along: Depthwise,
    /// Weighs each channel by what the whole line shows.
    gate: Option<[Convolution; 2]>,
    widen: Dense,
    narrow: Dense,
}

impl Backbone {
    /// From the model's convolutions, in the order in which they run.
    pub fn new(convolutions: Vec<Convolution>) -> Option<Backbone> {
        let multiplier = Multiplier::new();
        let dense = |convolution| Dense::new(convolution, &multiplier);
        let mut rest = convolutions.into_iter().peekable();
        let stem = [for_grey(rest.next()?), rest.next()?, rest.next()?, rest.next()?, rest.next()?].map(dense);
        let mut blocks = Vec::new();
        while let Some(along) = rest.next() {
            let gate = match rest.next_if(|next| next.biases.len() < along.biases.len()) {
                Some(squeeze) => Some([squeeze, rest.next()?]),
                None => None,
            };
            let (widen, narrow) = (dense(rest.next()?), dense(rest.next()?));
            blocks.push(Block { along: Depthwise::new(along), gate, widen, narrow });
        }
        Some(Backbone { multiplier, stem, blocks })
    }

    /// The features of a line whose values run from -1 to 1, by line, channel, row and step.
    pub fn features(&self, line: GrayF32) -> Result<NdTensor<f32, 4>, GemmError> {
        let line = Map { height: line.height as usize, width: line.width as usize, channels: 1, values: line.values };
        let stem = |layer: usize, input: &Map| self.stem[layer].apply(input, &self.multiplier, relu);
        let first = stem(0, &line)?;
        let mut map = stem(4, &stem(3, &beside_peaks(&first, &stem(2, &stem(1, &first)?)?))?)?;
        for block in &self.blocks {
            let mut mixed = block.along.apply(&map);
            if let Some(gate) = &block.gate {
                weigh_channels(&mut mixed, gate);
            }
            let wide = block.widen.apply(&mixed, &self.multiplier, |values| rten_vecmath::Gelu {}.map_mut(values))?;
            map = block.narrow.apply(&wide, &self.multiplier, |_| ())?;
            if map.channels == mixed.channels {
                add(&mut map.values, &mixed.values);
            }
        }
        Ok(pooled(&map))
    }
}

/// The model takes three colours, which for us are the same.
fn for_grey(first: Convolution) -> Convolution {
    let [outputs, rows, columns, colours] = first.weights.shape();
    let sum = |[output, y, x, _]: [usize; 4]| (0..colours).map(|colour| first.weights[[output, y, x, colour]]).sum();
    Convolution { weights: NdTensor::from_fn([outputs, rows, columns, 1], sum), ..first }
}

fn relu(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = value.max(0.0));
}

fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// In each cell, the greatest values of two by two cells of `coarse`, and then those of `fine`.
fn beside_peaks(coarse: &Map, fine: &Map) -> Map {
    let mut values = Vec::with_capacity(coarse.values.len() + fine.values.len());
    for (index, (own, detail)) in
        coarse.values.chunks(coarse.channels).zip(fine.values.chunks(fine.channels)).enumerate()
    {
        let (y, x) = (index / coarse.width, index % coarse.width);
        let [right, below, across] =
            [(y, x + 1), (y + 1, x), (y + 1, x + 1)].map(|(y, x)| coarse.cell(y, x).unwrap_or(own));
        values.extend(
            own.iter().zip(right).zip(below.iter().zip(across)).map(|((a, b), (c, d))| a.max(*b).max(c.max(*d))),
        );
        values.extend_from_slice(detail);
    }
    Map { channels: coarse.channels + fine.channels, values, ..*fine }
}

fn weigh_channels(map: &mut Map, [squeeze, excite]: &[Convolution; 2]) {
    let mut means = vec![0.0; map.channels];
    map.values.chunks(map.channels).for_each(|cell| add(&mut means, cell));
    means.iter_mut().for_each(|sum| *sum /= (map.height * map.width) as f32);
    let mut squeezed = squeeze.of_cell(&means);
    relu(&mut squeezed);
    let shares: Vec<f32> = excite.of_cell(&squeezed).iter().map(|value| (value / 6.0 + 0.5).clamp(0.0, 1.0)).collect();
    for cell in map.values.chunks_mut(map.channels) {
        cell.iter_mut().zip(&shares).for_each(|(value, share)| *value *= share);
    }
}

/// A step is the mean of two columns.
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

#[cfg(test)]
mod tests {
    use rten::Model;

    use super::*;
    use crate::vision::text::engine::ppocr::parts::{FEATURES, Parts};

    #[test]
    fn the_features_are_those_of_the_model_in_full_precision() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/target/test-models/PP-OCRv6_rec_small.onnx");
        let file = std::fs::read(path).expect("`make test` fetches the model");
        let backbone = Backbone::new(Parts::of(&file, str::is_ascii).unwrap().backbone).unwrap();
        let whole = Model::load(file).unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        let shares = [16, 40, 72, 104, 136, 200, 264, 320].map(|width| {
            // Strokes on a grid of four pixels, as high as a text.
            let strokes = GrayF32::from_fn(width / 4, 12, |_, y| f32::from((3..9).contains(&y) && rng.f32() < 0.4));
            let line = strokes.resized(width, 48).map(|ink| 1.0 - 2.0 * ink.clamp(0.0, 1.0));
            let input = NdTensor::from_data([1, 3, 48, width as usize], line.values.repeat(3));
            let inputs = vec![(whole.input_ids()[0], input.into())];
            let [exact] = whole.run_n(inputs, [whole.node_id(FEATURES).unwrap()], None).unwrap();
            let (exact, ours) = (NdTensor::<f32, 4>::try_from(exact).unwrap(), backbone.features(line).unwrap());
            assert_eq!(ours.shape(), exact.shape());
            let error: f32 = ours.iter().zip(exact.iter()).map(|(a, b)| (a - b).powi(2)).sum();
            error / exact.iter().map(|value| value * value).sum::<f32>()
        });
        // Random strokes lie between glyphs, where rounding moves the features most.
        assert!(shares.iter().sum::<f32>() / 8.0 < 0.06, "shares of the energy that are error: {shares:?}");
    }
}
