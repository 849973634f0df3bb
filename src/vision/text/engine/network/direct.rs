//! Computes the layers with little work per cell in full precision. Turning their input into bytes would cost more
//! than it saves.
//!
//! The vector instructions are written out, because the compiler does not find them in every build. Products and sums
//! are rounded separately, so that all processors give the same result.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};
use rten_tensor::prelude::*;

use super::layers::{Convolution, Map};

/// So many channels fill the widest vector.
const CHANNELS: usize = 16;
/// The sums of so many cells fit into the processor's registers.
const CELLS: usize = 6;

/// A copy of a map with the zeros around it that a window needs, and with spare cells for a last, partial group.
struct Padded {
    map: Map,
    output_height: usize,
    output_width: usize,
}

impl Padded {
    fn new(input: &Map, side: usize, strides: [usize; 2]) -> Padded {
        let (output_height, output_width) = (input.height.div_ceil(strides[0]), input.width.div_ceil(strides[1]));
        let (height, width) = (input.height + side, output_width.next_multiple_of(CELLS) * strides[1] + side);
        let (padding, channels) = ((side - 1) / 2, input.channels);
        let mut values = Vec::with_capacity(height * width * channels);
        for (y, row) in input.values.chunks(input.width * channels).enumerate() {
            values.resize(((y + padding) * width + padding) * channels, 0.0);
            values.extend_from_slice(row);
        }
        values.resize(height * width * channels, 0.0);
        Padded { map: Map { height, width, channels, values }, output_height, output_width }
    }
}

/// The weights of a convolution, with those of neighbouring outputs side by side.
pub struct Direct {
    side: usize,
    strides: [usize; 2],
    outputs: usize,
    /// By group of outputs, then by place in the window.
    weights: Vec<Vec<[f32; CHANNELS]>>,
    biases: Vec<[f32; CHANNELS]>,
}

impl Direct {
    pub fn new(convolution: Convolution) -> Direct {
        let (outputs, weights) = (convolution.biases.len(), convolution.weights.to_vec());
        let depth = weights.len() / outputs;
        let side_by_side = |values: &[f32], first: usize, step: usize| {
            std::array::from_fn(|lane| values.get(first + lane * step).copied().unwrap_or(0.0))
        };
        let groups = || (0..outputs).step_by(CHANNELS);
        let of_group = |first: usize| (0..depth).map(|at| side_by_side(&weights, first * depth + at, depth)).collect();
        Direct {
            side: convolution.weights.size(1),
            strides: convolution.strides,
            outputs,
            weights: groups().map(of_group).collect(),
            biases: groups().map(|first| side_by_side(&convolution.biases, first, 1)).collect(),
        }
    }

    /// Every output uses all channels under the window. Negative results become zero.
    pub fn over_all_channels(&self, input: &Map) -> Map {
        Pass::<false> { layer: self, input: Padded::new(input, self.side, self.strides) }.dispatch()
    }

    /// Each channel is convolved by itself. The number of channels is a multiple of [`CHANNELS`].
    pub fn by_channel(&self, input: &Map) -> Map {
        Pass::<true> { layer: self, input: Padded::new(input, self.side, self.strides) }.dispatch()
    }
}

/// A layer at work on one input.
struct Pass<'a, const BY_CHANNEL: bool> {
    layer: &'a Direct,
    input: Padded,
}

impl<const BY_CHANNEL: bool> Pass<'_, BY_CHANNEL> {
    /// One vector of outputs, from `channel` on, for each of the cells whose first window begins at the value `start`.
    #[inline(always)]
    fn sums<I: Isa>(&self, isa: I, start: usize, channel: usize) -> [I::F32; CELLS] {
        let (ops, layer, map) = (isa.f32(), self.layer, &self.input.map);
        let (group, lane, pitch) = (channel / CHANNELS, channel % CHANNELS, layer.strides[1] * map.channels);
        let mut sums = [ops.load(&layer.biases[group][lane..]); CELLS];
        let places = if BY_CHANNEL { layer.side } else { layer.side * map.channels };
        for (down, weights) in layer.weights[group].chunks(places).enumerate() {
            let row = &map.values[start + down * map.width * map.channels..];
            for (place, weights) in weights.iter().enumerate() {
                let weights = ops.load(&weights[lane..]);
                for (cell, sum) in sums.iter_mut().enumerate() {
                    let values = if BY_CHANNEL {
                        ops.load(&row[cell * pitch + place * map.channels + channel..])
                    } else {
                        ops.splat(row[cell * pitch + place])
                    };
                    *sum = ops.add(*sum, ops.mul(values, weights));
                }
            }
        }
        sums
    }
}

impl<const BY_CHANNEL: bool> SimdOp for Pass<'_, BY_CHANNEL> {
    type Output = Map;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Map {
        let (ops, strides, channels) = (isa.f32(), self.layer.strides, self.layer.outputs);
        let Padded { map, output_height: height, output_width: width } = &self.input;
        let mut values = Vec::with_capacity(height * width * channels);
        let stride = channels.next_multiple_of(ops.len());
        let mut cells = vec![0.0; CELLS * stride];
        for y in 0..*height {
            for x in (0..*width).step_by(CELLS) {
                let start = (y * strides[0] * map.width + x * strides[1]) * map.channels;
                for channel in (0..stride).step_by(ops.len()) {
                    for (cell, sum) in self.sums(isa, start, channel).into_iter().enumerate() {
                        let value = if BY_CHANNEL { sum } else { ops.max(sum, ops.zero()) };
                        ops.store(value, &mut cells[cell * stride + channel..]);
                    }
                }
                cells.chunks(stride).take(width - x).for_each(|cell| values.extend_from_slice(&cell[..channels]));
            }
        }
        Map { height: *height, width: *width, channels, values }
    }
}
