//! Sets one line of a display upright, brings it to a standard height, and cuts it into glyphs.

use std::ops::Range;

use super::ink::Ink;
use crate::vision::pixels::gray::{Bounds, GrayF32};

/// The height of a whole glyph in a band, which has a margin besides.
pub const HEIGHT: i32 = 36;
const MARGIN: i32 = 6;
/// Empty columns up to this many can lie inside a glyph.
const WIDEST_INNER_GAP: i32 = 4;
/// These glyphs lie in the gap between two others.
pub const POINTS: &str = ".,";

/// One line of glyphs, upright.
pub struct Band {
    pub ink: GrayF32,
}

/// Finds how far the glyphs lean: the slant at which their ink gathers most into columns.
pub fn slant<'a>(samples: impl Iterator<Item = &'a Ink> + Clone) -> f32 {
    let gathering = |slant: f32| {
        let of = |sample: &Ink| {
            let Some(text) = sample.text else { return 0.0 };
            let ink = Band::of(sample, text.rect().centre().y, text.height() as f32, slant).ink;
            (0..ink.width).map(|x| ink.within(Bounds::new(x..x + 1, 0..ink.height)).sum::<f32>().powi(2)).sum()
        };
        samples.clone().map(of).sum::<f32>()
    };
    let slants = (-4..20).map(|step| step as f32 * 0.02).map(|slant| (gathering(slant), slant));
    slants.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |best| best.1)
}

impl Band {
    /// Takes the line whose middle is at this row, and whose glyphs are this high and lean this far.
    pub fn of(ink: &Ink, middle: f32, height: f32, slant: f32) -> Band {
        let text = ink.text.unwrap_or(ink.strength.bounds());
        let scale = height / HEIGHT as f32;
        let source = ink.strength.blurred((0.7 * scale).max(0.3));
        let left = text.left as f32 - 0.4 * height;
        let width = ((text.width() as f32 + 0.8 * height) / scale) as i32;
        let ink = GrayF32::from_fn(width, HEIGHT + 2 * MARGIN, |x, y| {
            let down = (y - MARGIN - HEIGHT / 2) as f32 * scale;
            let (x, y) = (left + x as f32 * scale - slant * down, middle + down);
            let (column, row) = (x.floor() as i32, y.floor() as i32);
            let between = |a: f32, b: f32, share: f32| a + (b - a) * share;
            let along = |row: i32| between(source.at(column, row), source.at(column + 1, row), x - x.floor());
            between(along(row), along(row + 1), y - y.floor())
        });
        Band { ink }
    }

    /// Finds the columns of each glyph of a text. It cuts at the widest gaps, since those in a glyph are narrower.
    /// On a segment display a point nearly touches its neighbours. In a dot matrix it has a cell of its own.
    pub fn cut(&self, text: &[char]) -> Option<Vec<Range<i32>>> {
        let inked = (0..self.ink.width).filter(|&x| self.ink.peak(Bounds::new(x..x + 1, 0..self.ink.height)) > 0.5);
        let holds_all_ink = |glyphs: &Vec<Range<i32>>| {
            inked.clone().all(|x| glyphs.iter().any(|columns| (columns.start - 1..=columns.end).contains(&x)))
        };
        let around_points = self.cut_above(text, POINTS, MARGIN + HEIGHT * 3 / 4);
        around_points.filter(holds_all_ink).or_else(|| self.cut_above(text, "", self.ink.height))
    }

    /// The gaps are measured above `point_row`, and the `points` lie below it.
    fn cut_above(&self, text: &[char], points: &str, point_row: i32) -> Option<Vec<Range<i32>>> {
        let is_point = |glyph: &char| points.contains(*glyph);
        let bottom = self.ink.height;
        let has_ink = |x: i32, rows| self.ink.peak(Bounds::new(x..x + 1, rows)) > 0.4;
        let inked: Vec<i32> = (0..self.ink.width).filter(|&x| has_ink(x, 0..point_row)).collect();
        let width = |gap: &[i32]| gap[1] - gap[0];
        let mut gaps: Vec<&[i32]> = inked.windows(2).filter(|gap| width(gap) > 1).collect();
        gaps.sort_by_key(|gap| -width(gap));
        let cuts =
            text.iter().filter(|glyph| !is_point(glyph)).count().checked_sub(1).filter(|&cuts| cuts <= gaps.len())?;
        // If an unused gap is as wide as the others, the picture has more glyphs than the text.
        if gaps
            .get(cuts)
            .is_some_and(|left| width(left) > WIDEST_INNER_GAP || cuts > 0 && width(left) == width(gaps[cuts - 1]))
        {
            return None;
        }
        let mut edges: Vec<i32> = gaps[..cuts].concat().into_iter().chain([*inked.first()?, *inked.last()?]).collect();
        edges.sort_unstable();
        let (mut spans, mut end) = (edges.chunks(2).map(|ends| ends[0]..ends[1] + 1).peekable(), 0);
        let mut next = |glyph: &char| {
            let columns = if is_point(glyph) {
                let mut low = (end..spans.peek().map_or(self.ink.width, |span| span.start))
                    .filter(|&x| has_ink(x, point_row..bottom));
                low.next()?..low.next_back()? + 1
            } else {
                spans.next()?
            };
            end = columns.end;
            Some(columns)
        };
        text.iter().map(&mut next).collect()
    }
}
