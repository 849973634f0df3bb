//! Reads a line by laying the shapes of taught glyphs over its ink.

use super::band::{Band, HEIGHT, POINTS};
use super::ink::Ink;
use crate::vision::pixels::gray::{Bounds, GrayF32};

/// A segment that is on instead of off differs by nearly 1. Noise and uneven light make far less difference.
const MAX_MISFIT: f32 = 0.5;
/// A glyph must fit better than any other by this much.
const LEAD: f32 = 0.15;
/// A stroke may lie this many pixels of a band from where it was taught, as it does in perspective or with more bloom.
const PLAY: usize = 1;
/// A line may be this much higher or lower than the taught ones, and still be of the same glyphs.
const SIZE_TOLERANCE: f32 = 0.2;
/// The gap between two glyphs is never taken to be wider than this, since beside a narrow `1` it looks wide.
const USUAL_GAP: i32 = 6;
/// A taught line must reach this share of the highest one, or it does not show where its top and bottom are.
const FULL_HEIGHT: f32 = 0.75;
/// Lower glyphs than this, in screen units, cannot be told apart.
const LEAST_HEIGHT: f32 = 7.0;

#[derive(Clone, Debug)]
pub struct Shapes {
    glyphs: Vec<(char, GrayF32)>,
    /// Of a whole glyph, in screen units.
    height: f32,
    /// How far the glyphs lean, across for each unit down.
    slant: f32,
    /// The narrowest gap between two taught glyphs, in pixels of a band.
    least_gap: i32,
}

/// A taught glyph on a band, with its first column at `x`.
#[derive(Clone, Copy)]
struct Placed {
    index: usize,
    x: i32,
}

struct Layout {
    band: Band,
    glyphs: Vec<Placed>,
    /// The sum of the squared differences between the glyphs and the band.
    cost: f32,
}

impl Shapes {
    pub fn new(height: f32, slant: f32) -> Shapes {
        Shapes { glyphs: Vec::new(), height, slant, least_gap: USUAL_GAP }
    }

    /// Learns the glyphs of a line. Gives `false` if the ink does not divide into them.
    pub fn add(&mut self, ink: &Ink, text: &[char]) -> bool {
        let is_full = |line: &Bounds| line.height() as f32 >= (FULL_HEIGHT * self.height).max(LEAST_HEIGHT);
        let Some(line) = ink.text.filter(is_full) else { return false };
        let band = Band::of(ink, line.rect().centre().y, self.height, self.slant);
        let Some(places) = band.cut(text) else { return false };
        let mut end = None;
        for (&glyph, columns) in text.iter().zip(places) {
            if !POINTS.contains(glyph) {
                self.least_gap = end.map_or(self.least_gap, |end| self.least_gap.min(columns.start - end));
                end = Some(columns.end);
            }
            self.glyphs.push((glyph, band.ink.crop(Bounds::new(columns, 0..band.ink.height))));
        }
        true
    }

    /// Gives the text of the ink that lies in `text`, or the reason why it cannot be read.
    pub fn read(&self, ink: &Ink, text: Bounds) -> Result<String, String> {
        if !ink.surrounds(text) {
            return Err("clipped: the glyphs touch the edge of the box. Make the box larger".into());
        }
        let height = text.height() as f32;
        if height > (1.0 + SIZE_TOLERANCE) * self.height + 2.0 {
            return Err("the box holds something higher than the taught glyphs. Draw it around one line only".into());
        }
        // A line of dashes or ones does not show where its top and bottom are, so each possible place is tried.
        let pixel = self.height / HEIGHT as f32;
        let slack = ((self.height - height).max(0.0) / 2.0 / pixel) as i32 + 1;
        let middle = text.rect().centre().y;
        let as_taught = (-2 * slack..=2 * slack).map(|step| (middle + step as f32 * pixel / 2.0, self.height));
        let rescaled = (height > (1.0 - SIZE_TOLERANCE) * self.height).then_some((middle, height));
        let bands = as_taught.chain(rescaled).map(|(middle, height)| Band::of(ink, middle, height, self.slant));
        let layout = bands.map(|band| self.lay_out(band)).min_by(|a, b| a.cost.total_cmp(&b.cost));
        self.spell(&layout.ok_or("the box holds no line")?)
    }

    /// Finds the row of taught glyphs that differs least from a band.
    fn lay_out(&self, band: Band) -> Layout {
        let ink = &band.ink;
        // For each column: the least cost of everything before it, and the glyph that ends there.
        let mut best: Vec<(f32, Option<Placed>)> = vec![(0.0, None)];
        for end in 1..=ink.width {
            let uncovered: f32 = ink.within(Bounds::new(end - 1..end, 0..ink.height)).map(|ink| ink * ink).sum();
            let mut least = (best[end as usize - 1].0 + uncovered, None);
            for (index, (_, shape)) in self.glyphs.iter().enumerate().filter(|(_, (_, shape))| shape.width <= end) {
                let x = end - shape.width;
                let cost = best[x as usize].0 + squared_difference(shape, ink, x);
                if cost < least.0 {
                    least = (cost, Some(Placed { index, x }));
                }
            }
            best.push(least);
        }
        let (mut glyphs, mut end) = (Vec::new(), ink.width);
        while end > 0 {
            let last = best[end as usize].1;
            glyphs.extend(last);
            end = last.map_or(end - 1, |glyph| glyph.x);
        }
        glyphs.reverse();
        Layout { cost: best[ink.width as usize].0, band, glyphs }
    }

    /// Gives the text of a layout, if each glyph fits clearly best and no ink is left over.
    fn spell(&self, layout: &Layout) -> Result<String, String> {
        const NOT_TAUGHT: &str = "a glyph is like none of those taught. Teach a picture that shows it";
        let seen = &layout.band.ink;
        let mut drawn = seen.map(|_| 0.0);
        let widest = self.glyphs.iter().map(|(_, shape)| shape.width).max().unwrap_or(0);
        let (mut text, mut end) = (String::new(), None);
        for &Placed { index, x } in &layout.glyphs {
            let (glyph, shape) = &self.glyphs[index];
            shape.bounds().points().for_each(|(right, y)| *drawn.at_mut(x + right, y) = shape.at(right, y));
            let misfit_at = |shape: &GrayF32, x: i32| misfit(shape, &seen.crop(shape.bounds().moved(x, 0)));
            let own = misfit_at(shape, x);
            let fits_too = |(other, rival): &&(char, GrayF32)| {
                let is_rival = other != glyph && (rival.width - shape.width).abs() <= 3;
                is_rival && (-1..=1).any(|shift| misfit_at(rival, x + shift) < own + LEAD)
            };
            if let Some((other, _)) = self.glyphs.iter().find(fits_too).filter(|_| own <= MAX_MISFIT) {
                return Err(format!("the glyph after \"{text}\" could be \"{glyph}\" or \"{other}\""));
            }
            if end.is_some_and(|end| x - end > 2 * widest) {
                text.push(' ');
            }
            text.push(*glyph);
            if !POINTS.contains(*glyph) {
                // Glyphs with no gap between them are parts of another: a "1" that touches a "3" is an "8".
                if end.is_some_and(|end| 2 * (x - end) < self.least_gap) {
                    return Err(NOT_TAUGHT.into());
                }
                end = Some(x + shape.width);
            }
        }
        if text.is_empty() || misfit(&drawn, seen) > MAX_MISFIT { Err(NOT_TAUGHT.into()) } else { Ok(text) }
    }
}

/// Between a glyph and the part of a band that begins at column `x`.
fn squared_difference(shape: &GrayF32, band: &GrayF32, x: i32) -> f32 {
    let rows = shape.values.chunks(shape.width as usize).zip(band.values.chunks(band.width as usize));
    rows.flat_map(|(own, seen)| own.iter().zip(&seen[x as usize..])).map(|(own, seen)| (seen - own).powi(2)).sum()
}

/// The strongest ink that one picture has where the other has none nearby.
fn misfit(first: &GrayF32, second: &GrayF32) -> f32 {
    let surplus =
        |more: &GrayF32, less: &GrayF32| more.zip(&less.spread(PLAY), |more, less| more - less).peak(more.bounds());
    surplus(first, second).max(surplus(second, first))
}
