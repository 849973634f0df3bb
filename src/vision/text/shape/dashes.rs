//! Reads `--` and `--:--` from the ink. Displays show these where they have no value, and the engines misread them.

use std::ops::Range;

use super::cells::Silhouette;
use crate::vision::pixels::gray::mean;

/// The glyphs of a line of hyphens, with any points and colons between them, and the line's column of each.
pub fn dashes(ink: &Silhouette) -> Option<Vec<(char, f32)>> {
    let marks = marks(ink);
    let hyphens: Vec<&Range<usize>> = marks.iter().filter(|mark| is_hyphen(ink, mark)).collect();
    let widths = || hyphens.iter().map(|mark| mark.len());
    // A longer one may be two that have run together.
    if 3 * widths().max()? > 4 * widths().min()? {
        return None;
    }
    let line = ink.cell(hyphens[0].clone());
    let (level, stroke) = ((line.top + line.bottom) / 2.0, line.height());
    // In a poor picture, a short word can melt into one thick stroke.
    if stroke / ink.scale > 6.5 && ink.noise > 0.02 {
        return None;
    }
    // A thick, short bar is an icon, such as the one on a backspace key.
    if stroke / ink.scale > 9.0 && (hyphens[0].len() as f32) < 2.5 * stroke {
        return None;
    }
    let name = |mark: &Range<usize>| {
        let cell = ink.cell(mark.clone());
        let (drop, is_narrow) = ((cell.top + cell.bottom) / 2.0 - level, mark.len() < hyphens[0].len());
        let is_hollow = ink.ink.at(cell.middle() as i32, (level + drop) as i32) < 0.25;
        let glyph = match cell.height() / stroke {
            _ if is_hyphen(ink, mark) && drop.abs() < 0.5 * stroke => '-',
            ..1.6 if is_narrow && drop > 0.7 * stroke => '.',
            2.0.. if is_narrow && is_hollow && drop.abs() < stroke => ':',
            _ => return None,
        };
        Some((glyph, ink.in_line(cell.middle() as usize)))
    };
    marks.iter().map(name).collect()
}

/// The columns of each mark. Blur joins marks, but leaves the ink between them weaker.
fn marks(ink: &Silhouette) -> Vec<Range<usize>> {
    let peaks: Vec<f32> = ink.columns.iter().map(|column| column.peak).collect();
    let around = (2.5 * ink.scale) as usize;
    let most = |near: &[f32]| near.iter().copied().fold(0.0, f32::max);
    let is_gap = |x: usize| {
        let (before, after) = (&peaks[x.saturating_sub(around)..x], &peaks[x..peaks.len().min(x + around + 1)]);
        ink.columns[x].reach.is_none() || most(before).min(most(after)) - peaks[x] > (2.5 * ink.noise).max(0.12)
    };
    let columns: Vec<usize> = (0..peaks.len()).filter(|&x| !is_gap(x)).collect();
    let without_skirts = |mark: &[usize]| {
        let least = 0.42 * most(&peaks[mark[0]..][..mark.len()]);
        let mut strong = mark.iter().filter(|&&x| peaks[x] >= least);
        strong.next().map(|&first| first..strong.next_back().unwrap_or(&first) + 1)
    };
    columns.chunk_by(|a, b| a + 1 == *b).filter_map(without_skirts).collect()
}

/// Level and evenly thick, unlike a tilde or an arrow head, and shorter than an underscore.
fn is_hyphen(ink: &Silhouette, mark: &Range<usize>) -> bool {
    let quarters = [1, 2, 3].map(|quarter| mark.start + mark.len() * quarter / 4).map(|x| ink.cell(x..x + 1));
    let whole = ink.cell(mark.clone()).height();
    let stroke = mean(quarters.iter().map(|column| column.height()));
    let is_solid = ink.ink.at(quarters[1].middle() as i32, ((quarters[1].top + quarters[1].bottom) / 2.0) as i32) > 0.5;
    // A single long stroke is a dash, but among others it may be two that have run together.
    let longest = if marks(ink).len() == 1 && ink.noise < 0.02 { 10.0 } else { 5.0 };
    is_solid && (1.35..longest).contains(&(mark.len() as f32 / stroke)) && stroke > 0.85 * whole
}
