//! Runs the first part of a PP-OCRv6 model, which has the same design in the detector and the recogniser: a stem,
//! then blocks that mix neighbouring cells and then the channels.

use rten_gemm::GemmError;

use super::direct::Direct;
use super::layers::{Convolution, Dense, Map, Multiplier};
use crate::vision::pixels::simd::wide;

pub struct Backbone {
    pub multiplier: Multiplier,
    fine_stem: [Direct; 3],
    coarse_stem: [Dense; 2],
    blocks: Vec<Block>,
}

struct Block {
    neighbours: Direct,
    /// Weighs each channel by what the whole picture shows.
    attention: Option<[Convolution; 2]>,
    widen: Dense,
    narrow: Dense,
    /// The block makes the map smaller, and so begins a new stage.
    begins_stage: bool,
}

impl Backbone {
    /// Takes the backbone's convolutions in the order in which they run.
    pub fn new(convolutions: Vec<Convolution>) -> Option<Backbone> {
        let multiplier = Multiplier::new();
        let dense = |convolution| Dense::new(convolution, &multiplier);
        let mut rest = convolutions.into_iter().peekable();
        let fine_stem = [rest.next()?, rest.next()?, rest.next()?].map(Direct::new);
        let coarse_stem = [rest.next()?, rest.next()?].map(dense);
        let mut blocks = Vec::new();
        while let Some(first) = rest.next() {
            let attention = match rest.next_if(|next| next.biases.len() < first.biases.len()) {
                Some(squeeze) => Some([squeeze, rest.next()?]),
                None => None,
            };
            let (widen, narrow, begins_stage) = (dense(rest.next()?), dense(rest.next()?), first.strides != [1, 1]);
            blocks.push(Block { neighbours: Direct::new(first), attention, widen, narrow, begins_stage });
        }
        Some(Backbone { multiplier, fine_stem, coarse_stem, blocks })
    }

    /// The features at the end of each stage, from the finest to the coarsest.
    pub fn stages(&self, picture: &Map) -> Result<Vec<Map>, GemmError> {
        let mut map = {
            let first = self.fine_stem[0].over_all_channels(picture);
            let detail = self.fine_stem[2].over_all_channels(&self.fine_stem[1].over_all_channels(&first));
            beside_peaks(&first, &detail)
        };
        for layer in &self.coarse_stem {
            map = layer.apply(&map, &self.multiplier, relu)?;
        }
        let mut stages = Vec::new();
        for block in &self.blocks {
            let mut mixed = block.neighbours.by_channel(&map);
            if block.begins_stage {
                stages.push(map);
            }
            if let Some(attention) = &block.attention {
                weigh_channels(&mut mixed, attention, |score| (score / 6.0 + 0.5).clamp(0.0, 1.0));
            }
            let wide = block.widen.apply(&mixed, &self.multiplier, gelu)?;
            map = block.narrow.apply(&wide, &self.multiplier, |_| ())?;
            if map.channels == mixed.channels {
                add(&mut map.values, &mixed.values);
            }
        }
        stages.push(map);
        Ok(stages)
    }
}

pub fn relu(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = value.max(0.0));
}

/// Multiplies each value by the normal distribution's share below it. A polynomial gives that to 0.0001.
fn gelu(values: &mut [f32]) {
    const TERMS: [f32; 7] =
        [2.642_489e-8, -1.803_477e-6, 5.245_988e-5, -8.627_36e-4, 9.038_898e-3, -0.065_243_88, 0.398_446_54];
    wide(
        #[inline(always)]
        || {
            for value in values {
                let x = value.clamp(-4.0, 4.0);
                let mut sum = TERMS[0];
                for term in &TERMS[1..] {
                    sum = sum * (x * x) + term;
                }
                *value *= 0.5 + x * sum;
            }
        },
    );
}

pub fn add(sums: &mut [f32], values: &[f32]) {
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

/// Multiplies each channel by the `weight` of a score that two small layers compute from the mean of all cells.
pub fn weigh_channels(map: &mut Map, [squeeze, excite]: &[Convolution; 2], weight: fn(f32) -> f32) {
    let mut means = vec![0.0; map.channels];
    map.values.chunks(map.channels).for_each(|cell| add(&mut means, cell));
    means.iter_mut().for_each(|sum| *sum /= (map.height * map.width) as f32);
    let mut squeezed = squeeze.of_cell(&means);
    relu(&mut squeezed);
    let weights: Vec<f32> = excite.of_cell(&squeezed).into_iter().map(weight).collect();
    for cell in map.values.chunks_mut(map.channels) {
        cell.iter_mut().zip(&weights).for_each(|(value, weight)| *value *= weight);
    }
}
