//! Measures the outline of a line of ink, and divides it among the glyphs of a reading.

use std::ops::Range;

use super::letters::{Kind, fixed_width_of, kind_of, width_of};
use crate::vision::pixels::gray::{Bounds, GrayF32};
use crate::vision::text::ink::Ink;

/// Every line is measured at this height, so that small text is measured in fractions of its pixels.
const HEIGHT: f32 = 24.0;

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub peak: f32,
    mass: f32,
    /// The upper and lower end of its ink.
    pub reach: Option<(f32, f32)>,
}

#[derive(Clone, Debug)]
pub struct Silhouette {
    pub ink: GrayF32,
    pub columns: Vec<Column>,
    pub noise: f32,
    /// Its pixels for each of the line's.
    pub scale: f32,
    /// The line's column at which it begins.
    left: f32,
}

/// The ink of one glyph. It is empty if the reading has a glyph where there is no ink.
#[derive(Clone, Debug)]
pub struct GlyphInk {
    pub columns: Range<usize>,
    pub top: f32,
    pub bottom: f32,
}

impl GlyphInk {
    pub fn middle(&self) -> f32 {
        (self.columns.start + self.columns.end) as f32 / 2.0
    }

    pub fn height(&self) -> f32 {
        (self.bottom - self.top).max(0.0)
    }

    fn empty(at: usize) -> GlyphInk {
        GlyphInk { columns: at..at, top: f32::MAX, bottom: f32::MIN }
    }

    fn take(&mut self, x: usize, column: Column) {
        if let Some((top, bottom)) = column.reach {
            self.columns = if self.columns.is_empty() { x } else { self.columns.start }..x + 1;
            (self.top, self.bottom) = (self.top.min(top), self.bottom.max(bottom));
        }
    }
}

impl Silhouette {
    pub fn of(line: &Ink, text: Bounds) -> Silhouette {
        let part = text.grown(2, 2);
        let scale = HEIGHT / text.height().max(6) as f32;
        let size = |pixels: i32| (pixels as f32 * scale).round() as i32;
        let ink = line.smooth.crop(part).resized(size(part.width()), size(part.height()));
        let peaks: Vec<f32> = (0..ink.width).map(|x| ink.peak(Bounds::new(x..x + 1, 0..ink.height))).collect();
        let column = |x: i32| {
            // Blur thins fine strokes and small marks, so each is cut at a share of the ink near it.
            let near = peaks.iter().skip((x - 2).max(0) as usize).take(5).fold(0.0_f32, |a, &b| a.max(b));
            let least = (0.42 * near.min(1.0)).max(line.faintest());
            let end = |y: i32, outward: i32| {
                let (inside, outside) = (ink.at(x, y), ink.at(x, y + outward));
                y as f32 + 0.5 + outward as f32 * ((inside - least) / (inside - outside).max(0.01)).min(1.0)
            };
            let mut inked = (0..ink.height).filter(|&y| ink.at(x, y) >= least);
            let reach = inked.next().map(|top| (end(top, -1), end(inked.next_back().unwrap_or(top), 1)));
            let mass = (0..ink.height).map(|y| ink.at(x, y).max(0.0)).sum();
            Column { peak: peaks[x as usize], mass, reach }
        };
        let columns = (0..ink.width).map(column).collect();
        Silhouette {
            columns,
            noise: line.noise,
            scale: ink.width as f32 / part.width() as f32,
            left: part.left as f32,
            ink,
        }
    }

    /// The line's column for one of these.
    pub fn in_line(&self, column: usize) -> f32 {
        self.left + column as f32 / self.scale
    }

    /// The ink in some columns, as far as the line has them.
    pub fn cell(&self, columns: Range<usize>) -> GlyphInk {
        let mut cell = GlyphInk::empty(columns.start);
        (columns.start..columns.end.min(self.columns.len())).for_each(|x| cell.take(x, self.columns[x]));
        cell
    }

    /// Divides all the ink among the glyphs, which an engine saw near these columns of the line.
    pub fn divide(&self, text: &[char], seen_at: &[f32]) -> Vec<GlyphInk> {
        let usual = self.division(text, seen_at, width_of);
        // Only very narrow and very wide letters show whether a font gives all glyphs the same room.
        if !text.iter().any(|glyph| "ijlmrtwIMW".contains(*glyph)) || usual.0 < 0.3 * text.len() as f32 {
            return usual.1;
        }
        let fixed = self.division(text, seen_at, fixed_width_of);
        if fixed.0 + 1.0 < usual.0 { fixed.1 } else { usual.1 }
    }

    /// The best division, and its cost. It cuts where there is least ink, and gives each glyph a likely width and height.
    fn division(&self, text: &[char], seen_at: &[f32], width_of: fn(char) -> f32) -> (f32, Vec<GlyphInk>) {
        let count = self.columns.len();
        let inked = self.columns.iter().filter(|column| column.reach.is_some()).count() as f32;
        let unit = inked / text.iter().map(|&glyph| width_of(glyph)).sum::<f32>();
        let cut =
            |pair: &[Column]| 1.5 * pair[0].peak.min(pair[1].peak).max(0.0) + 0.1 * pair[0].mass.min(pair[1].mass);
        let cutting: Vec<f32> = [0.0].into_iter().chain(self.columns.windows(2).map(cut)).chain([0.0]).collect();
        let logs: Vec<f32> = (0..=count).map(|width| (width as f32 + 3.0).ln()).collect();
        // For each glyph and each column at which it could end: the least cost so far, and where the glyph began.
        let mut best = vec![vec![(f32::INFINITY, 0); count + 1]; text.len() + 1];
        best[0][0].0 = 0.0;
        for (index, (&glyph, seen_at)) in text.iter().zip(seen_at).enumerate() {
            let (kind, seen_at) = (kind_of(glyph), (seen_at - self.left) * self.scale);
            let usual = (unit * width_of(glyph) + 3.0).ln();
            // Digits are equally wide in nearly every font.
            let stiffness = if matches!(glyph, '0' | '2'..='9') { 10.0 } else { 5.0 };
            let last = index + 1 == text.len();
            let least = best[index].iter().fold(f32::INFINITY, |least, cost| least.min(cost.0));
            let latest = if last { count } else { count.min((seen_at + 2.5 * HEIGHT).max(0.0) as usize) };
            for start in 0..count {
                let before = best[index][start].0;
                // One cut in a gap is as good as another.
                let in_gap =
                    start > 0 && self.columns[start].reach.is_none() && self.columns[start - 1].reach.is_none();
                if before.is_infinite() || before > least + 9.0 || in_gap && best[index][start - 1].0 <= before {
                    continue;
                }
                let mut cell = GlyphInk::empty(start);
                for (end, ending) in
                    best[index + 1].iter_mut().enumerate().take(latest.max(start + 1) + 1).skip(start + 1)
                {
                    cell.take(end - 1, self.columns[end - 1]);
                    let off = ((cell.middle() - seen_at).abs() / HEIGHT - 0.2).max(0.0);
                    let misfit = stiffness * (logs[cell.columns.len()] - usual).powi(2) + height_misfit(kind, &cell);
                    let cost = before + cutting[end] + misfit + 8.0 * off * off;
                    if cost < ending.0 {
                        *ending = (cost, start);
                    }
                }
            }
        }
        let mut end = count;
        let mut cells: Vec<GlyphInk> = (best[1..].iter().rev())
            .map(|ends| {
                let columns = ends[end].1..end;
                end = columns.start;
                self.cell(columns)
            })
            .collect();
        cells.reverse();
        (best[text.len()][count].0, cells)
    }
}

fn height_misfit(kind: Kind, cell: &GlyphInk) -> f32 {
    let height = cell.height() / HEIGHT;
    match kind {
        _ if cell.columns.is_empty() => 4.0,
        Kind::Point | Kind::Dash => 8.0 * (height - 0.35).max(0.0),
        Kind::Other => 0.0,
        _ => 12.0 * (0.45 - height).max(0.0),
    }
}
