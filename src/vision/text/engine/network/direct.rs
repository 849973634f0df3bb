//! Computes the layers with little work per cell in full precision. Turning their input into bytes would cost more
//! than it saves.

use rten_tensor::prelude::*;

use super::layers::{Convolution, Map};
use crate::vision::pixels::simd::wide;

/// The sums of so many channels of so many cells fit into the processor's registers.
const CHANNELS: usize = 16;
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

    /// Computes an output group by group. `sums` gets the index of the group's first input value, and of its channels.
    #[inline(always)]
    fn convolve(
        &self,
        channels: usize,
        strides: [usize; 2],
        sums: impl Fn(usize, usize) -> [[f32; CHANNELS]; CELLS],
    ) -> Map {
        let (height, width) = (self.output_height, self.output_width);
        let mut values = Vec::with_capacity(height * width * channels);
        let stride = channels.next_multiple_of(CHANNELS);
        let mut cells = vec![0.0; CELLS * stride];
        for y in 0..height {
            for x in (0..width).step_by(CELLS) {
                let start = (y * strides[0] * self.map.width + x * strides[1]) * self.map.channels;
                for group in 0..stride / CHANNELS {
                    for (cell, sums) in sums(start, group).iter().enumerate() {
                        cells[cell * stride + group * CHANNELS..][..CHANNELS].copy_from_slice(sums);
                    }
                }
                cells.chunks(stride).take(width - x).for_each(|cell| values.extend_from_slice(&cell[..channels]));
            }
        }
        Map { height, width, channels, values }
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
        let padded = Padded::new(input, self.side, self.strides);
        let (row_length, pitch) = (padded.map.width * input.channels, self.strides[1] * input.channels);
        wide(
            #[inline(always)]
            || {
                padded.convolve(
                    self.outputs,
                    self.strides,
                    #[inline(always)]
                    |start, group| {
                        let mut sums = [self.biases[group]; CELLS];
                        for (down, weights) in self.weights[group].chunks(self.side * input.channels).enumerate() {
                            let row = &padded.map.values[start + down * row_length..];
                            let mut cells = [&row[..weights.len()]; CELLS];
                            (0..CELLS).for_each(|cell| cells[cell] = &row[cell * pitch..][..weights.len()]);
                            for (place, weights) in weights.iter().enumerate() {
                                for cell in 0..CELLS {
                                    add_products(&mut sums[cell], &[cells[cell][place]; CHANNELS], weights);
                                }
                            }
                        }
                        sums.as_flattened_mut().iter_mut().for_each(|sum| *sum = sum.max(0.0));
                        sums
                    },
                )
            },
        )
    }

    /// Each channel is convolved by itself. The number of channels is a multiple of [`CHANNELS`].
    pub fn by_channel(&self, input: &Map) -> Map {
        let padded = Padded::new(input, self.side, self.strides);
        let (groups, values) = (input.channels / CHANNELS, padded.map.values.as_chunks::<CHANNELS>().0);
        wide(
            #[inline(always)]
            || {
                padded.convolve(
                    self.outputs,
                    self.strides,
                    #[inline(always)]
                    |start, group| {
                        let mut sums = [self.biases[group]; CELLS];
                        for (down, weights) in self.weights[group].chunks(self.side).enumerate() {
                            for (across, weights) in weights.iter().enumerate() {
                                let first = start / CHANNELS + (down * padded.map.width + across) * groups + group;
                                for (cell, sums) in sums.iter_mut().enumerate() {
                                    add_products(sums, &values[first + cell * self.strides[1] * groups], weights);
                                }
                            }
                        }
                        sums
                    },
                )
            },
        )
    }
}

#[inline(always)]
fn add_products(sums: &mut [f32; CHANNELS], values: &[f32; CHANNELS], weights: &[f32; CHANNELS]) {
    for lane in 0..CHANNELS {
        sums[lane] += values[lane] * weights[lane];
    }
}
