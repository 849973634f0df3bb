//! Computes the large layers in bytes, which is about four times as fast as full precision. The channels of a cell
//! lie side by side, so that even a short line fills the vectors.

use image::RgbImage;
use rten_gemm::{GemmError, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, NdTensorView};

use crate::vision::pixels::gray::{rank, ranked};
use crate::vision::pixels::simd::wide;

pub type Multiplier = GemmExecutor<u8, i8, i32>;

/// So many cells go through a layer at a time, to stay in the processor's cache.
const BATCH: usize = 64;
/// The largest byte of a weight or a value. Processors without VNNI add two products in 16 bits. With this limit they
/// cannot overflow, and all processors give the same verdict.
const LARGEST: f32 = 127.0;

/// A grid of cells, row by row.
pub struct Map {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
    pub values: Vec<f32>,
}

impl Map {
    /// A picture as the models take it: blue, green and red, each from -1 to 1.
    pub fn of(image: &RgbImage) -> Map {
        let mut values = vec![0.0; image.len()];
        for (cell, pixel) in values.as_chunks_mut::<3>().0.iter_mut().zip(image.as_chunks::<3>().0) {
            for colour in 0..3 {
                cell[colour] = f32::from(pixel[2 - colour]) * (1.0 / 127.5) - 1.0;
            }
        }
        Map { height: image.height() as usize, width: image.width() as usize, channels: 3, values }
    }

    /// Nothing beyond the map, where a window is padded with zeros.
    #[inline(always)]
    pub fn cell(&self, y: usize, x: usize) -> Option<&[f32]> {
        (y < self.height && x < self.width)
            .then(|| &self.values[(y * self.width + x) * self.channels..][..self.channels])
    }
}

/// A convolution as the model has it.
pub struct Convolution {
    /// By output, row, column and input.
    pub weights: NdTensor<f32, 4>,
    pub biases: Vec<f32>,
    /// Down and across.
    pub strides: [usize; 2],
}

impl Convolution {
    /// Applies it to a single cell, in full precision.
    pub fn of_cell(&self, cell: &[f32]) -> Vec<f32> {
        let weights = self.weights.data().unwrap_or_default().chunks(cell.len());
        wide(
            #[inline(always)]
            || weights.zip(&self.biases).map(|(weights, bias)| bias + dot(weights, cell)).collect(),
        )
    }
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Which cells of its input make up each cell of a layer's output.
#[derive(Clone, Copy)]
struct Window {
    side: usize,
    strides: [usize; 2],
}

impl Window {
    fn of(convolution: &Convolution) -> Window {
        Window { side: convolution.weights.size(1), strides: convolution.strides }
    }

    /// An empty output, with memory for its values.
    fn output(self, input: &Map, channels: usize) -> Map {
        let (height, width) = (input.height.div_ceil(self.strides[0]), input.width.div_ceil(self.strides[1]));
        Map { height, width, channels, values: Vec::with_capacity(height * width * channels) }
    }

    /// Visits the cells under the window, row by row, with their places in it. Those in the padding are left out.
    #[inline(always)]
    fn visit(self, input: &Map, y: usize, x: usize, mut visit: impl FnMut(usize, &[f32])) {
        let padding = (self.side - 1) / 2;
        for down in 0..self.side {
            for across in 0..self.side {
                let (y, x) = (y * self.strides[0] + down, x * self.strides[1] + across);
                if let Some(cell) = input.cell(y.wrapping_sub(padding), x.wrapping_sub(padding)) {
                    visit(down * self.side + across, cell);
                }
            }
        }
    }
}

#[inline(always)]
fn add_products(sums: &mut [f32], a: &[f32], b: &[f32]) {
    sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += a * b);
}

/// Every output uses all channels under the window. Each output's weights and each window's values have a scale
/// of their own, so that a faint mark keeps its precision beside strong ink.
pub struct Dense {
    window: Window,
    weights: PackedBMatrix<i8>,
    /// What each value under the window is multiplied by, and its weights divided by.
    gains: Vec<f32>,
    /// For each output: what one step of its weights is worth, their sum, and its bias.
    steps: Vec<f32>,
    totals: Vec<f32>,
    biases: Vec<f32>,
}

/// What the bytes of one window stand for.
#[derive(Clone, Copy, Default)]
struct Scale {
    least: f32,
    step: f32,
}

impl Dense {
    pub fn new(convolution: Convolution, multiplier: &Multiplier) -> Dense {
        let outputs = convolution.biases.len();
        let depth = convolution.weights.len() / outputs;
        let rows = convolution.weights.data().unwrap_or_default().chunks(depth);
        let (mut bytes, mut steps, mut totals) = (vec![0; outputs * depth], Vec::new(), Vec::new());
        let mut gains = vec![1e-12; depth];
        wide(
            #[inline(always)]
            || {
                // Some channels have large values and tiny weights, others the reverse. Bytes work best when all are alike.
                for weights in rows.clone() {
                    add_products(&mut gains, weights, weights);
                }
                gains.iter_mut().for_each(|gain| *gain = gain.powf(0.2));
                let mut evened = vec![0.0; depth];
                for (weights, bytes) in rows.zip(bytes.chunks_mut(depth)) {
                    evened.iter_mut().zip(weights.iter().zip(&gains)).for_each(|(to, (from, gain))| *to = from / gain);
                    let mut largest = 0;
                    for weight in &evened {
                        largest = largest.max(rank(weight.abs()));
                    }
                    let step = ranked(largest).max(1e-30) / LARGEST;
                    bytes.iter_mut().zip(&evened).for_each(|(byte, weight)| *byte = nearest_byte(weight / step) as i8);
                    totals.push(step * bytes.iter().map(|&byte| i32::from(byte)).sum::<i32>() as f32);
                    steps.push(step);
                }
            },
        );
        // The multiplier works on 32 outputs at once, and is slow with fewer.
        bytes.resize(outputs.next_multiple_of(32) * depth, 0);
        let weights = NdTensorView::from_data([bytes.len() / depth, depth], &bytes[..]);
        let weights = multiplier.prepack_b(weights.transposed());
        Dense { window: Window::of(&convolution), weights, gains, steps, totals, biases: convolution.biases }
    }

    pub fn apply(&self, input: &Map, multiplier: &Multiplier, activate: fn(&mut [f32])) -> Result<Map, GemmError> {
        let mut output = self.window.output(input, self.biases.len());
        let weights = GemmInputB::Packed(&self.weights);
        let (cells, depth, breadth) = (output.height * output.width, weights.rows(), weights.cols());
        let (mut bytes, mut sums) = (vec![0; BATCH.min(cells) * depth], vec![0; BATCH.min(cells) * breadth]);
        for first in (0..cells).step_by(BATCH) {
            let count = BATCH.min(cells - first);
            let (bytes, sums) = (&mut bytes[..count * depth], &mut sums[..count * breadth]);
            let scales = self.to_bytes(input, first, output.width, bytes);
            let bytes = GemmInputA::Unpacked(NdTensorView::from_data([count, depth], &*bytes));
            multiplier.gemm(sums, bytes, weights, GemmOptions::default())?;
            output.values.resize((first + count) * output.channels, 0.0);
            let values = &mut output.values[first * output.channels..];
            self.to_values(sums.chunks(breadth).zip(scales), values);
            activate(values);
        }
        Ok(output)
    }

    /// Fills a row of bytes for each cell of the output, from the `first` on.
    fn to_bytes(&self, input: &Map, first: usize, width: usize, bytes: &mut [u8]) -> [Scale; BATCH] {
        let mut gathered = vec![0.0; self.gains.len()];
        let mut scales = [Scale::default(); BATCH];
        wide(
            #[inline(always)]
            || {
                for ((index, bytes), scale) in (first..).zip(bytes.chunks_mut(gathered.len())).zip(&mut scales) {
                    if self.window.side == 1 {
                        let (cell, gains) = (&input.values[index * input.channels..], &self.gains[..gathered.len()]);
                        gathered
                            .iter_mut()
                            .zip(&cell[..gains.len()])
                            .zip(gains)
                            .for_each(|((to, from), gain)| *to = from * gain);
                        *scale = quantise(&gathered, bytes);
                        continue;
                    }
                    gathered.fill(0.0);
                    self.window.visit(
                        input,
                        index / width,
                        index % width,
                        #[inline(always)]
                        |place, cell| {
                            let start = place * cell.len();
                            add_products(&mut gathered[start..], cell, &self.gains[start..]);
                        },
                    );
                    *scale = quantise(&gathered, bytes);
                }
            },
        );
        scales
    }

    fn to_values<'a>(&self, cells: impl Iterator<Item = (&'a [i32], Scale)>, values: &mut [f32]) {
        wide(
            #[inline(always)]
            || {
                for ((sums, scale), values) in cells.zip(values.chunks_mut(self.biases.len())) {
                    let outputs = self.steps.iter().zip(&self.totals).zip(&self.biases);
                    for ((value, &sum), ((step, total), bias)) in values.iter_mut().zip(sums).zip(outputs) {
                        *value = sum as f32 * step * scale.step + total * scale.least + bias;
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn quantise(values: &[f32], bytes: &mut [u8]) -> Scale {
    let (mut least, mut most) = (i32::MAX, i32::MIN);
    for &value in values {
        (least, most) = (least.min(rank(value)), most.max(rank(value)));
    }
    let (least, most) = (ranked(least), ranked(most));
    let step = (most - least).max(1e-12) / LARGEST;
    let per_step = 1.0 / step;
    bytes.iter_mut().zip(values).for_each(|(byte, value)| *byte = nearest_byte((value - least) * per_step));
    Scale { least, step }
}

/// Adding this number leaves the nearest whole one in the lowest bits, which unlike a cast can be done in vectors.
#[inline(always)]
fn nearest_byte(value: f32) -> u8 {
    (value + 1.5 * (1 << 23) as f32).to_bits() as u8
}
