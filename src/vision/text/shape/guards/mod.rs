//! Runs the checks by which the ink can contradict a reading.

mod letterforms;
mod marks;

use super::cells::{GlyphInk, Silhouette};
use super::dashes::dashes;
use super::letters::{Kind, differs_only_in_size, fixed_width_of, kind_of, plain, sits, width_of};
use crate::vision::pixels::gray::{Bounds, quantile};

#[derive(Clone, Debug)]
pub struct Objection {
    pub why: String,
    /// The corrected reading, where the ink leaves no doubt about it.
    pub corrected: Option<Vec<char>>,
    pub weight: Weight,
}

/// How much an objection counts against a reading that the engine is sure of.
#[derive(Clone, Copy, Debug)]
pub enum Weight {
    Minor,
    /// The ink is clear about it, or engines are known to guess here.
    Strong,
    /// It always stands. An engine is sure of a reading that lacks a glyph which it does not know.
    Firm,
}

impl Objection {
    fn minor(why: String) -> Objection {
        Objection { why, corrected: None, weight: Weight::Minor }
    }

    fn firm(why: String) -> Objection {
        Objection { weight: Weight::Firm, ..Objection::minor(why) }
    }
}

/// The first thing in the ink that speaks against a text whose glyphs take up these cells. `ruled_out` says
/// whether the engine gives another reading no chance at all.
pub fn objection(
    ink: &Silhouette,
    text: &[char],
    cells: &[GlyphInk],
    ruled_out: &dyn Fn(&[char]) -> bool,
) -> Option<Objection> {
    if text.is_empty() {
        return Some(Objection::firm("there is ink that the reading does not explain".into()));
    }
    // The checks know the outlines of Latin letters, digits and signs only.
    if text.iter().any(|glyph| {
        glyph.is_alphabetic() && !plain(*glyph).is_ascii() && *glyph >= '\u{370}' && !"Ωμ".contains(*glyph)
    }) {
        return None;
    }
    if let Some(index) = cells.iter().position(|cell| cell.columns.is_empty()) {
        return Some(Objection::minor(format!("there is no ink for \"{}\"", text[index])));
    }
    let is_long_dash = matches!(cells, [cell] if cell.columns.len() as f32 > 4.0 * cell.height() && ink.noise < 0.04);
    if !is_long_dash && text.contains(&'-') && text.iter().all(|glyph| "-.:".contains(*glyph)) {
        let agrees = dashes(ink).is_some_and(|marks| marks.iter().map(|mark| &mark.0).eq(text));
        return (!agrees).then(|| Objection::firm("the marks have other shapes".into()));
    }
    let line = InkLine::new(ink, text, cells, ruled_out);
    let guards = [
        InkLine::unread_glyph,
        InkLine::unread_part,
        InkLine::stray_mark,
        InkLine::misplaced_mark,
        InkLine::two_in_one,
        InkLine::dot,
        InkLine::flag,
        InkLine::wrong_height,
        InkLine::look_alike,
    ];
    guards.into_iter().find_map(|guard| (0..text.len()).find_map(|index| guard(&line, index)))
}

struct InkLine<'a> {
    ink: &'a Silhouette,
    text: &'a [char],
    cells: &'a [GlyphInk],
    ruled_out: &'a dyn Fn(&[char]) -> bool,
    kinds: Vec<Kind>,
    /// Its row at column 0, and its slope; unknown if no glyph sits on it.
    baseline: Option<(f32, f32)>,
    /// The height of a capital.
    size: f32,
    /// The width in this font of a glyph whose usual width is 1.
    unit: f32,
}

impl<'a> InkLine<'a> {
    fn new(
        ink: &'a Silhouette,
        text: &'a [char],
        cells: &'a [GlyphInk],
        ruled_out: &'a dyn Fn(&[char]) -> bool,
    ) -> InkLine<'a> {
        let sitting: Vec<&GlyphInk> =
            cells.iter().zip(text).filter(|(_, glyph)| sits(**glyph)).map(|(cell, _)| cell).collect();
        let apart = sitting.iter().zip(&sitting[sitting.len() / 2..]).filter(|(a, b)| b.middle() - a.middle() > 40.0);
        let slope =
            quantile(apart.map(|(a, b)| (b.bottom - a.bottom) / (b.middle() - a.middle())), 0.5).clamp(-0.03, 0.03);
        let start = quantile(sitting.iter().map(|cell| cell.bottom - slope * cell.middle()), 0.5);
        let kinds = text.iter().map(|&glyph| kind_of(glyph)).collect();
        let mut line = InkLine {
            ink,
            text,
            cells,
            ruled_out,
            kinds,
            baseline: (!sitting.is_empty()).then_some((start, slope)),
            size: 24.0,
            unit: quantile(
                cells.iter().zip(text).map(|(cell, glyph)| cell.columns.len() as f32 / width_of(*glyph)),
                0.4,
            ),
        };
        let short = line.usual_height(Kind::Short, text.len()).map(|short| short / 0.75);
        line.size = line.usual_height(Kind::Tall, text.len()).or(short).unwrap_or(24.0).max(8.0);
        line
    }

    fn base(&self, cell: &GlyphInk) -> f32 {
        self.baseline.map_or(cell.bottom, |(start, slope)| start + slope * cell.middle())
    }

    /// How far the lower and upper end of a cell stand above the baseline, in capitals.
    fn reach(&self, cell: &GlyphInk) -> (f32, f32) {
        ((self.base(cell) - cell.bottom) / self.size, (self.base(cell) - cell.top) / self.size)
    }

    /// The strongest ink in a column of a cell, between two heights above the baseline, in capitals.
    fn peak_between(&self, x: f32, cell: &GlyphInk, low: f32, high: f32) -> f32 {
        let row = |rise: f32| (self.base(cell) - rise * self.size).round() as i32;
        self.ink.ink.peak(Bounds::new(x as i32..x as i32 + 1, row(high)..row(low)))
    }

    /// Without the edge of a taller neighbour, which the outer columns may hold: the bar of a `T` covers a third of
    /// the small letter after it.
    fn own_height(&self, index: usize) -> f32 {
        let (cell, is_short) = (&self.cells[index], self.kinds[index] == Kind::Short);
        let covered = if is_short && self.is_overhung(index) { cell.columns.len() / 3 } else { 0 };
        let tops = self.ink.columns[cell.columns.clone()][covered..].iter().flat_map(|column| column.reach);
        self.base(cell) - quantile(tops.map(|reach| reach.0), if is_short { 0.25 } else { 0.1 })
    }

    fn is_overhung(&self, index: usize) -> bool {
        index > 0 && "TYVWFf".contains(self.text[index - 1])
    }

    /// Of the glyphs of a kind, but for one. Those whose case the engine had to guess count only if they are all.
    fn usual_height(&self, kind: Kind, except: usize) -> Option<f32> {
        let all: Vec<usize> =
            (0..self.text.len()).filter(|&index| index != except && self.kinds[index] == kind).collect();
        let sure: Vec<usize> = all.iter().copied().filter(|&index| !differs_only_in_size(self.text[index])).collect();
        let chosen = if sure.is_empty() { all } else { sure };
        let height = |&index: &usize| match kind == Kind::Short && self.is_overhung(index) {
            true => self.own_height(index),
            false => self.base(&self.cells[index]) - self.cells[index].top,
        };
        let heights = || chosen.iter().map(height);
        (!chosen.is_empty()).then(|| (quantile(heights(), 0.49) + quantile(heights(), 0.51)) / 2.0)
    }

    fn object(&self, why: String, correction: Option<(std::ops::Range<usize>, char)>) -> Option<Objection> {
        let corrected =
            correction.map(|(place, glyph)| [&self.text[..place.start], &[glyph], &self.text[place.end..]].concat());
        let weight = if corrected.is_some() { Weight::Strong } else { Weight::Minor };
        Some(Objection { why, corrected, weight })
    }

    /// Of the digits of ordinary width, but for one; 0 if there are none.
    fn digit_width(&self, except: usize) -> f32 {
        self.usual_width("02356789", except)
    }

    fn usual_width(&self, glyphs: &str, except: usize) -> f32 {
        let others = (0..self.text.len()).filter(|&other| other != except && glyphs.contains(self.text[other]));
        quantile(others.map(|other| self.cells[other].columns.len() as f32), 0.5)
    }

    /// An engine drops a letter that it has no label for. The letter's ink then lies in the cell of a neighbour.
    fn unread_glyph(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        let inked = self.ink.columns[cell.columns.clone()]
            .iter()
            .filter(|column| column.reach.is_some_and(|(top, bottom)| bottom - top > 0.35 * self.size));
        let too_wide = inked.count() as f32 > self.unit * (fixed_width_of(glyph).max(width_of(glyph)) + 0.42);
        let has_gap = cell.columns.clone().any(|x| self.ink.columns[x].peak < 0.3);
        (too_wide && has_gap && self.text.iter().any(|glyph| glyph.is_alphabetic()))
            .then(|| Objection::firm(format!("there is a glyph beside \"{glyph}\" that the engine did not read")))
    }

    /// Of two like glyphs in a row, engines may see one.
    fn two_in_one(&self, index: usize) -> Option<Objection> {
        let (glyph, cell) = (self.text[index], &self.cells[index]);
        if glyph == '/' {
            let row = (cell.top + 0.5 * cell.height()) as i32;
            let across: Vec<f32> = cell.columns.clone().map(|x| self.ink.ink.at(x as i32, row)).collect();
            let double = deepest_dip(&across) > 0.35 && cell.columns.len() as f32 > 0.6 * self.size;
            return self.object("there is a stroke beside \"/\"".into(), None).filter(|_| double);
        }
        let gap = cell.columns.clone().find(|&x| self.ink.columns[x].peak < 0.12)?;
        let parts = [cell.columns.start..gap, gap..cell.columns.end].map(|columns| self.ink.cell(columns));
        let whole_glyphs = parts.iter().all(|part| part.height() > 0.6 * self.size);
        // Where an `i` has wide serifs, the division may leave it only those, and its stem to the glyph beside it.
        let is_robbed =
            |other: usize| self.text.get(other) == Some(&'i') && self.cells[other].height() < 0.6 * self.size;
        if is_robbed(index + 1) || is_robbed(index.wrapping_sub(1)) {
            return None;
        }
        if !(whole_glyphs && plain(glyph).is_ascii_graphic() && !"\"%".contains(glyph)) {
            return None;
        }
        self.object(format!("there are two glyphs where the reading has \"{glyph}\""), None)
    }

    /// Whether the picture is good enough for the ink to put a reading right, and not only to doubt it.
    fn is_sharp(&self) -> bool {
        self.ink.scale < 2.2 && self.ink.noise < 0.04
    }
}

/// How far a row of values falls between two higher ones.
fn deepest_dip(values: &[f32]) -> f32 {
    let most = |values: &[f32]| values.iter().copied().fold(0.0, f32::max);
    (0..values.len()).map(|at| most(&values[..at]).min(most(&values[at..])) - values[at]).fold(0.0, f32::max)
}
