//! Finds one place of a text on a large screen quickly: it searches first where a line has the text's outline.

use super::{Found, Search};
use crate::base::Rect;
use crate::vision::pixels::gray::{Bounds, GrayF32, mean, quantile};
use crate::vision::pixels::picture::Picture;
use crate::vision::text::detect::rows_of_marks;
use crate::vision::text::reader::Reader;
use crate::vision::text::script::spelling;
use crate::vision::text::shape::{usual_length, usual_reach};

/// On fewer pixels, the whole search takes little longer than this one.
const LARGE: f32 = 5e5;
/// So many lines are tried, if their outlines differ from the text's by less than this share of a capital's height.
const TRIES: usize = 3;
const MOST_MISFIT: f32 = 0.3;
/// The search around a line reaches so many of its heights, so that it sees whether the line is a whole label.
const SURROUNDINGS: f32 = 5.0;

impl Reader {
    /// Nothing says that the text is absent, or that it is there only once.
    pub fn find_by_outline(&mut self, picture: &Picture, search: Search) -> Option<Rect> {
        let glyphs = spelling(search.text);
        if picture.to_pixels(search.within).surface() < LARGE || glyphs.len() < 3 {
            return None;
        }
        let part = picture.crop(search.within);
        let grey = GrayF32::brightness(&part.image);
        let rated = rows_of_marks(&grey).into_iter().map(|line| (misfit(&grey, line, &glyphs), line));
        let mut likely: Vec<(f32, Bounds)> = rated.filter(|(misfit, _)| *misfit < MOST_MISFIT).collect();
        likely.sort_by(|a, b| a.0.total_cmp(&b.0));
        likely.into_iter().take(TRIES).find_map(|(_, line)| {
            let line = part.to_screen(line.rect());
            let reach = SURROUNDINGS * line.height;
            let within = Rect::around(line.centre(), line.width + 2.0 * reach, reach).clipped(search.within);
            match self.find(picture, Search { within, ..search }) {
                Found::One(place) if place.overlaps(line) => Some(place),
                _ => None,
            }
        })
    }
}

/// How much a line differs from a text in its length, and in how high and how low each glyph reaches.
fn misfit(grey: &GrayF32, line: Bounds, glyphs: &[char]) -> f32 {
    let reaches: Vec<(f32, f32)> = glyphs.iter().map(|&glyph| usual_reach(glyph)).collect();
    let (lowest, highest) = reaches.iter().fold((0.0_f32, 0.0_f32), |all, own| (all.0.min(own.0), all.1.max(own.1)));
    let (capital, length) = (line.height() as f32 / (highest - lowest), usual_length(glyphs));
    let in_length = 0.5 * (line.width() as f32 / capital / length).ln().abs();
    if in_length >= MOST_MISFIT {
        return in_length;
    }
    let ground = quantile(grey.within(line.grown(2, 2)), 0.5);
    let ink = grey.crop(line).map(|level| (level - ground).abs());
    let least = 0.35 * ink.peak(ink.bounds());
    let column = |glyphs: &[char]| (usual_length(glyphs) / length * ink.width as f32).round() as i32;
    let of_glyph = |(index, (low, high)): (usize, &(f32, f32))| {
        let columns = column(&glyphs[..index])..column(&glyphs[..=index]);
        let mut rows = (0..ink.height).filter(|&y| ink.peak(Bounds::new(columns.clone(), y..y + 1)) > least);
        let top = rows.next().unwrap_or(ink.height);
        let [seen_high, seen_low] = [top, rows.next_back().unwrap_or(top) + 1].map(|y| highest - y as f32 / capital);
        (seen_high - high).abs() + (seen_low - low).abs()
    };
    in_length + mean(reaches.iter().enumerate().map(of_glyph))
}
