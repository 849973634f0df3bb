//! The readings of one line: what an engine proposes, how likely each is, and what the ink has against it.

use std::ops::Range;

use super::lattice::Lattice;
use super::line::{TextLine, View};
use super::shape::{GlyphInk, Objection, Silhouette, objection};
use crate::vision::pixels::gray::{Bounds, quantile};

/// A mended reading is this much less likely, as a logarithm, than the one that it was mended from.
const MENDING: f32 = 0.7;
/// Readings this far behind the leader, as a logarithm, cannot matter.
const HOPELESS: f32 = 3.6;
/// When an engine drops a mark that is there, it still gives it far more of a chance than this. Tesseract's chances are
/// too coarse ever to fall so low.
const UNTHINKABLE: f32 = 9.0;

#[derive(Clone, Debug)]
pub struct Candidate {
    pub glyphs: Vec<char>,
    /// The logarithm of its chance, averaged over the views.
    pub score: f32,
    pub objection: Option<Objection>,
    cells: Vec<GlyphInk>,
    /// Whether a blank follows each glyph.
    blanks: Vec<bool>,
}

impl Candidate {
    /// With its blanks.
    pub fn text(&self) -> String {
        self.words().iter().map(|word| self.spell(word.clone())).collect::<Vec<_>>().join(" ")
    }

    pub fn spell(&self, glyphs: Range<usize>) -> String {
        crate::base::glyphs(&self.glyphs[glyphs].iter().collect::<String>())
    }

    /// Which glyphs make up each word.
    pub fn words(&self) -> Vec<Range<usize>> {
        let ends = (1..=self.glyphs.len()).filter(|&end| end == self.glyphs.len() || self.blanks[end - 1]);
        ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).collect()
    }
}

pub struct Reading {
    pub strip: TextLine,
    pub views: Vec<(View, Lattice)>,
    pub silhouette: Silhouette,
}

impl Reading {
    pub fn score(&self, glyphs: &[char]) -> f32 {
        self.views.iter().map(|(_, lattice)| lattice.score(glyphs)).sum::<f32>() / self.views.len() as f32
    }

    /// The engine's readings and the proposed ones. Those that the ink allows come first, the likeliest first.
    pub fn candidates(&self, proposed: &[Vec<char>]) -> Vec<Candidate> {
        let mut texts: Vec<Vec<char>> = self.views.iter().flat_map(|(_, lattice)| lattice.likeliest(8)).collect();
        texts.extend_from_slice(proposed);
        texts.sort();
        texts.dedup();
        let mut waiting: Vec<(f32, Vec<char>)> = texts
            .into_iter()
            .map(|text| (self.score(&text), if proposed.contains(&text) { text } else { spelt_out(&text) }))
            .collect();
        let mut candidates: Vec<Candidate> = Vec::new();
        loop {
            waiting.sort_by(|a, b| a.0.total_cmp(&b.0));
            let Some((score, glyphs)) = waiting.pop() else { break };
            let mut allowed = candidates.iter().filter(|known| known.objection.is_none());
            let matters = allowed.next().is_none_or(|leader| score > leader.score - HOPELESS) && allowed.count() < 4;
            let known = candidates.iter().any(|known| known.glyphs == glyphs);
            if known || !(matters && candidates.len() < 16 || proposed.contains(&glyphs)) {
                continue;
            }
            let candidate = self.examine(glyphs, score);
            waiting.extend(
                candidate.objection.iter().flat_map(|it| it.mended.clone()).map(|text| (score - MENDING, text)),
            );
            candidates.push(candidate);
        }
        candidates.sort_by_key(|candidate| candidate.objection.is_some());
        candidates
    }

    fn examine(&self, glyphs: Vec<char>, score: f32) -> Candidate {
        let fits = |(_, lattice): &&(View, Lattice)| (lattice.score(&glyphs) * 100.0) as i32;
        let (view, lattice) = self.views.iter().max_by_key(fits).unwrap_or(&self.views[0]);
        let spans = lattice.align(&glyphs);
        let pace = (view.columns.end - view.columns.start) / lattice.steps.len().max(1) as f32;
        let seen_at: Vec<f32> =
            spans.iter().map(|span| view.columns.start + pace * (span.start + span.end) as f32 / 2.0).collect();
        let cells = self.silhouette.divide(&glyphs, &seen_at);

        let gaps: Vec<f32> =
            cells.windows(2).map(|pair| pair[1].columns.start as f32 - pair[0].columns.end as f32).collect();
        let usual = if gaps.len() > 2 { quantile(gaps.iter().copied(), 0.4).min(4.0) } else { 2.0 };
        let blank = |index: usize| {
            let between = lattice.steps.get(spans[index].end..spans[index + 1].start).unwrap_or_default();
            let read = 1.0 - between.iter().map(|step| 1.0 - step.blank).product::<f32>();
            // Narrow glyphs stand in wide gaps where all glyphs get the same room.
            let narrow = glyphs[index..=index + 1].iter().filter(|glyph| "1iIl.,:;".contains(**glyph)).count() as f32;
            let gap = gaps[index] - usual;
            read > 0.4 && gap > 1.5 + narrow || gap > 7.5 + 4.0 * narrow
        };
        let blanks = (0..gaps.len()).map(blank).collect();
        let ruled_out = |other: &[char]| self.score(other) < self.score(&glyphs) - UNTHINKABLE;
        Candidate { objection: objection(&self.silhouette, &glyphs, &cells, &ruled_out), glyphs, score, cells, blanks }
    }

    /// Where some of a candidate's glyphs lie in the layout.
    pub fn place(&self, candidate: &Candidate, glyphs: Range<usize>) -> Bounds {
        let (whole, cells) = (self.strip.place(), &candidate.cells[glyphs]);
        let column = |column: usize| self.strip.room.left + self.silhouette.in_strip(column).round() as i32;
        match cells.first().zip(cells.last()) {
            Some((first, last)) => Bounds::new(column(first.columns.start)..column(last.columns.end), whole.rows()),
            None => whole,
        }
    }
}

/// With `℃` and ligatures as separate glyphs. An engine may see the ring of `℃` a second time as `°`.
fn spelt_out(text: &[char]) -> Vec<char> {
    crate::base::glyphs(&text.iter().collect::<String>().replace("°℃", "℃").replace("°℉", "℉")).chars().collect()
}

/// Whether two texts are the same but for glyphs that many fonts draw alike: `l`, `I` and `|`.
pub fn drawn_alike(a: &[char], b: &[char]) -> bool {
    let bar = |glyph: &char| "lI|".contains(*glyph);
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b || bar(a) && bar(b))
}
