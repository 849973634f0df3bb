//! Defines a grid of grey values, boxes of whole pixels in it, and its connected regions.

use std::ops::Range;

use image::RgbImage;

use super::simd::wide;
use crate::base::Rect;

/// The weights of red, green and blue in brightness.
pub const BRIGHTNESS: [f32; 3] = [0.299, 0.587, 0.114];

/// A box of whole pixels; `right` and `bottom` lie just outside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Bounds {
    pub fn new(columns: Range<i32>, rows: Range<i32>) -> Bounds {
        Bounds { left: columns.start, top: rows.start, right: columns.end, bottom: rows.end }
    }

    pub fn nearest(rect: Rect) -> Bounds {
        let whole = |edge: f32| edge.clamp(-1e6, 1e6).round() as i32;
        Bounds::new(whole(rect.x)..whole(rect.right()), whole(rect.y)..whole(rect.bottom()))
    }

    /// Nothing if there are no points.
    pub fn around(points: impl IntoIterator<Item = (i32, i32)>) -> Option<Bounds> {
        points.into_iter().map(|(x, y)| Bounds::new(x..x + 1, y..y + 1)).reduce(Bounds::union)
    }

    pub fn rect(self) -> Rect {
        Rect::from_edges(self.left as f32, self.top as f32, self.right as f32, self.bottom as f32)
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn columns(self) -> Range<i32> {
        self.left..self.right
    }

    pub fn rows(self) -> Range<i32> {
        self.top..self.bottom
    }

    pub fn is_empty(self) -> bool {
        self.width() <= 0 || self.height() <= 0
    }

    pub fn points(self) -> impl Iterator<Item = (i32, i32)> + Clone {
        self.rows().flat_map(move |y| self.columns().map(move |x| (x, y)))
    }

    pub fn grown(self, across: i32, down: i32) -> Bounds {
        Bounds::new(self.left - across..self.right + across, self.top - down..self.bottom + down)
    }

    pub fn moved(self, across: i32, down: i32) -> Bounds {
        Bounds::new(self.left + across..self.right + across, self.top + down..self.bottom + down)
    }

    pub fn transposed(self) -> Bounds {
        Bounds::new(self.rows(), self.columns())
    }

    /// The shared part. Between boxes that do not meet, its width or height is the gap, negated.
    pub fn shared(self, other: Bounds) -> Bounds {
        let columns = self.left.max(other.left)..self.right.min(other.right);
        Bounds::new(columns, self.top.max(other.top)..self.bottom.min(other.bottom))
    }

    pub fn meets(self, other: Bounds) -> bool {
        !self.shared(other).is_empty()
    }

    /// Joins each box with the one before it if the two `belong` together.
    pub fn join_neighbours(boxes: &mut Vec<Bounds>, belong: impl Fn(Bounds, Bounds) -> bool) {
        boxes.dedup_by(|next, last| {
            let joins = belong(*last, *next);
            *last = if joins { last.union(*next) } else { *last };
            joins
        });
    }

    pub fn holds(self, other: Bounds) -> bool {
        self.union(other) == self
    }

    /// Two texts stand in the same row if they share at least half the height of the lower one.
    pub fn is_same_row(self, other: Bounds) -> bool {
        2 * self.shared(other).height() >= self.height().min(other.height()).max(1)
    }

    pub fn union(self, other: Bounds) -> Bounds {
        let columns = self.left.min(other.left)..self.right.max(other.right);
        Bounds::new(columns, self.top.min(other.top)..self.bottom.max(other.bottom))
    }
}

/// Never empty.
#[derive(Clone, Debug)]
pub struct GrayF32 {
    pub width: i32,
    pub height: i32,
    pub values: Vec<f32>,
}

impl GrayF32 {
    pub fn from_fn(width: i32, height: i32, mut value: impl FnMut(i32, i32) -> f32) -> GrayF32 {
        let (width, height) = (width.max(1), height.max(1));
        let mut values = Vec::with_capacity(width as usize * height as usize);
        for y in 0..height {
            values.extend((0..width).map(|x| value(x, y)));
        }
        GrayF32 { width, height, values }
    }

    /// A weighted sum of red, green and blue.
    pub fn mixed(image: &RgbImage, weights: [f32; 3]) -> GrayF32 {
        if image.is_empty() {
            return GrayF32::from_fn(1, 1, |_, _| 0.0);
        }
        let mix =
            |[r, g, b]: [u8; 3]| weights[0] * f32::from(r) + weights[1] * f32::from(g) + weights[2] * f32::from(b);
        let values = image.as_chunks().0.iter().map(|&pixel| mix(pixel)).collect();
        GrayF32 { width: image.width() as i32, height: image.height() as i32, values }
    }

    pub fn channels(image: &RgbImage) -> [GrayF32; 3] {
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|weights| GrayF32::mixed(image, weights))
    }

    /// Brightness, which a camera's JPEG keeps at twice the resolution of colour.
    pub fn brightness(image: &RgbImage) -> GrayF32 {
        GrayF32::mixed(image, BRIGHTNESS)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::new(0..self.width, 0..self.height)
    }

    /// Beyond the plane, the nearest value in it.
    pub fn at(&self, x: i32, y: i32) -> f32 {
        self.values[self.index(x, y)]
    }

    pub fn at_mut(&mut self, x: i32, y: i32) -> &mut f32 {
        let index = self.index(x, y);
        &mut self.values[index]
    }

    fn index(&self, x: i32, y: i32) -> usize {
        (y.min(self.height - 1).max(0) * self.width + x.min(self.width - 1).max(0)) as usize
    }

    fn row(&self, y: i32) -> &[f32] {
        &self.values[self.index(0, y)..][..self.width as usize]
    }

    pub fn within(&self, bounds: Bounds) -> impl Iterator<Item = f32> + Clone {
        bounds.rows().flat_map(move |y| {
            let row = self.row(y);
            bounds.columns().map(move |x| row[(x.max(0) as usize).min(row.len() - 1)])
        })
    }

    pub fn peak(&self, bounds: Bounds) -> f32 {
        self.within(bounds).fold(f32::MIN, f32::max)
    }

    pub fn crop(&self, to: Bounds) -> GrayF32 {
        let (width, height) = (to.width().max(1), to.height().max(1));
        let inside = to.left.clamp(0, self.width) as usize..(to.left + width).clamp(0, self.width) as usize;
        let mut values = Vec::with_capacity(width as usize * height as usize);
        for row in (to.top..to.top + height).map(|y| self.row(y)) {
            let start = values.len();
            values.resize(start + (-to.left).clamp(0, width) as usize, row[0]);
            values.extend_from_slice(&row[inside.clone()]);
            values.resize(start + width as usize, row[row.len() - 1]);
        }
        GrayF32 { width, height, values }
    }

    pub fn map(&self, change: impl Fn(f32) -> f32) -> GrayF32 {
        GrayF32 { values: self.values.iter().map(|&value| change(value)).collect(), ..*self }
    }

    pub fn zip(&self, other: &GrayF32, join: impl Fn(f32, f32) -> f32) -> GrayF32 {
        GrayF32 { values: self.values.iter().zip(&other.values).map(|(&a, &b)| join(a, b)).collect(), ..*self }
    }

    pub fn transposed(&self) -> GrayF32 {
        let stride = self.width as usize;
        let mut values = Vec::with_capacity(self.values.len());
        for x in 0..stride {
            values.extend(self.values[x..].iter().step_by(stride));
        }
        GrayF32 { width: self.height, height: self.width, values }
    }

    /// Folds each value's neighbours, `reach` to either side, into it: first along its row, then along its column.
    /// Each place in the window has a step, which gets the result so far and the neighbour there.
    fn swept<Step: Fn(f32, f32) -> f32>(&self, reach: usize, start: f32, step: impl Fn(usize) -> Step) -> GrayF32 {
        let (width, last) = (self.width as usize, self.height as usize - 1);
        let (mut across, mut values) = (vec![start; self.values.len()], vec![start; self.values.len()]);
        let mut padded = vec![0.0; width + 2 * reach];
        wide(
            #[inline(always)]
            || {
                for (into, row) in across.chunks_mut(width).zip(self.values.chunks(width)) {
                    padded[..reach].fill(row[0]);
                    padded[reach..][..width].copy_from_slice(row);
                    padded[reach + width..].fill(row[width - 1]);
                    for place in 0..2 * reach + 1 {
                        fold(into, &padded[place..], step(place));
                    }
                }
                for (y, into) in values.chunks_mut(width).enumerate() {
                    for place in 0..2 * reach + 1 {
                        fold(into, &across[(y + place).saturating_sub(reach).min(last) * width..], step(place));
                    }
                }
            },
        );
        GrayF32 { values, ..*self }
    }

    pub fn blurred(&self, sigma: f32) -> GrayF32 {
        let reach = (2.5 * sigma).ceil() as usize;
        let bell = |place: usize| (-0.5 * ((place as f32 - reach as f32) / sigma.max(0.01)).powi(2)).exp();
        let total: f32 = (0..=2 * reach).map(bell).sum();
        let weights: Vec<f32> = (0..=2 * reach).map(|place| bell(place) / total).collect();
        self.swept(reach, 0.0, |place| {
            let weight = weights[place];
            move |sum, value| sum + weight * value
        })
    }

    /// The greatest value within reach of each pixel.
    pub fn spread(&self, reach: usize) -> GrayF32 {
        self.swept(reach, f32::MIN, |_| |most, value| if value > most { value } else { most })
    }

    /// The lightest minus the darkest value within so many pixels.
    pub fn range(&self, reach: usize) -> GrayF32 {
        self.spread(reach).zip(&self.map(|value| -value).spread(reach), |lightest, darkest| lightest + darkest)
    }

    pub fn resized(&self, width: i32, height: i32) -> GrayF32 {
        self.resampled(self.bounds().rect(), width, height)
    }

    /// A part of the plane, which must lie inside it, at another size.
    pub fn resampled(&self, part: Rect, width: i32, height: i32) -> GrayF32 {
        use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer, images, pixels::F32};
        let (width, height) = (width.max(1), height.max(1));
        let pixels: Vec<F32> = self.values.iter().map(|&value| F32::new(value)).collect();
        let part = part.clipped(self.bounds().rect());
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
        let (x, y) = (f64::from(part.x), f64::from(part.y));
        let (across, down) = (f64::from(self.width) - x, f64::from(self.height) - y);
        let options = options.crop(x, y, across.min(part.width.into()), down.min(part.height.into()));
        let mut resized = images::TypedImage::<F32>::new(width as u32, height as u32);
        if let Ok(source) = images::TypedImageRef::new(self.width as u32, self.height as u32, &pixels) {
            // A part with no size is all that can be refused, and it shows nothing.
            Resizer::new().resize_typed(&source, &mut resized, &options).ok();
        }
        GrayF32 { width, height, values: resized.pixels().iter().map(|pixel| pixel.0).collect() }
    }

    /// The connected regions of values from `least` up.
    pub fn blobs(&self, least: f32) -> Vec<Blob> {
        // With a closed rim, so that every pixel has eight neighbours.
        let stride = self.width + 2;
        let mut open = vec![false; (stride * (self.height + 2)) as usize];
        for (open, row) in open.chunks_mut(stride as usize).skip(1).zip(self.values.chunks(self.width as usize)) {
            open[1..].iter_mut().zip(row).for_each(|(open, &value)| *open = value >= least);
        }
        let (mut blobs, mut start) = (Vec::new(), 0);
        while let Some(skipped) = open[start..].iter().position(|&open| open) {
            start += skipped;
            open[start] = false;
            let (x, y) = (start as i32 % stride - 1, start as i32 / stride - 1);
            let mut blob = Blob { bounds: Bounds::new(x..x + 1, y..y + 1), peak: least, points: vec![(x, y)] };
            let mut done = 0;
            while let Some(&(x, y)) = blob.points.get(done) {
                let here = Bounds::new(x..x + 1, y..y + 1);
                (blob.bounds, blob.peak, done) = (blob.bounds.union(here), blob.peak.max(self.at(x, y)), done + 1);
                for (across, down) in [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)] {
                    if std::mem::take(&mut open[((y + down + 1) * stride + x + across + 1) as usize]) {
                        blob.points.push((x + across, y + down));
                    }
                }
            }
            blobs.push(blob);
        }
        blobs
    }
}

#[inline(always)]
fn fold(into: &mut [f32], from: &[f32], step: impl Fn(f32, f32) -> f32) {
    into.iter_mut().zip(from).for_each(|(sum, &value)| *sum = step(*sum, value));
}

#[derive(Clone, Debug)]
pub struct Blob {
    pub bounds: Bounds,
    pub peak: f32,
    pub points: Vec<(i32, i32)>,
}

/// The value that this share of the values lies below; 0 if there are none.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut ranks = Vec::with_capacity(256);
    values.into_iter().for_each(|value| ranks.push(rank(value)));
    let Some(last) = ranks.len().checked_sub(1) else { return 0.0 };
    ranked(*ranks.select_nth_unstable((last as f32 * share).round() as usize).1)
}

/// A whole number in the order of the values. Those are compared faster, and in vectors.
#[inline(always)]
pub fn rank(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    bits ^ ((bits >> 31) & i32::MAX)
}

/// The value that has this [`rank`].
#[inline(always)]
pub fn ranked(rank: i32) -> f32 {
    f32::from_bits(self::rank(f32::from_bits(rank as u32)) as u32)
}

/// 0 if there are no values.
pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0_f32), |(sum, count), value| (sum + value, count + 1.0));
    sum / count.max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crop_repeats_the_rim_beyond_the_plane_and_a_quantile_is_one_of_the_sorted_values() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let plane = GrayF32::from_fn(rng.i32(1..9), rng.i32(1..9), |_, _| rng.f32() - 0.5);
            let to = Bounds::new(0..rng.i32(1..20), 0..rng.i32(1..20)).moved(rng.i32(-20..12), rng.i32(-20..12));
            let mut values: Vec<f32> = to.points().map(|(x, y)| plane.at(x, y)).collect();
            assert_eq!(plane.crop(to).values, values);
            values.sort_by(f32::total_cmp);
            assert_eq!(
                [0.0, 1.0].map(|share| quantile(plane.within(to), share)),
                [values[0], values[values.len() - 1]]
            );
        }
    }

    #[test]
    fn every_pixel_of_a_mask_is_in_exactly_one_blob() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let plane = GrayF32::from_fn(rng.i32(1..20), rng.i32(1..20), |_, _| rng.f32());
            let mut found: Vec<_> = plane.blobs(0.7).into_iter().flat_map(|blob| blob.points).collect();
            found.sort_by_key(|&(x, y)| (y, x));
            let set: Vec<_> = plane.bounds().points().filter(|&(x, y)| plane.at(x, y) >= 0.7).collect();
            assert_eq!(found, set);
        }
    }
}
