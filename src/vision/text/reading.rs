//! Lists the possible readings of one line: what an engine proposes, how likely each is, and any conflict with the ink.

use std::ops::Range;
use std::rc::Rc;

use super::engine::alphabets::Engine;
use super::line::Line;
use super::opinions::{Aligned, Opinions};
use super::script::reordered;
use super::shape::{GlyphInk, Objection, Silhouette, Weight, objection};
use super::thresholds::LEAD_OVER_INK;
use crate::vision::pixels::gray::{Bounds, quantile};

/// A corrected reading is this much less likely, as a logarithm, than the one that it was corrected from.
const CORRECTION: f32 = 0.7;
/// Readings this far behind the leader, as a logarithm, cannot matter.
const HOPELESS: f32 = 4.1;
/// When an engine drops a mark that is there, it still gives it far more of a chance than this. Tesseract's chances are
/// too coarse ever to fall so low.
const UNTHINKABLE: f32 = 9.0;

/// Which part of a line is judged.
#[derive(Clone, Debug)]
pub struct Part {
    pub ink: Bounds,
    /// An engine's steps count within these columns.
    pub columns: Range<f32>,
}

impl Part {
    pub fn all_of(line: &Line) -> Part {
        Part { ink: line.ink.text, columns: f32::MIN..f32::MAX }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Blank {
    No,
    /// It counts if the expected text has it.
    Possible,
    Sure,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub glyphs: Vec<char>,
    /// The logarithm of its chance, averaged over the views.
    pub score: f32,
    pub objection: Option<Objection>,
    /// Whether a blank follows each glyph but the last.
    blanks: Vec<Blank>,
}

impl Candidate {
    /// The text with the blanks that are at least so certain.
    pub fn text(&self, least: Blank) -> String {
        let ends = (1..=self.glyphs.len()).filter(|&end| self.blanks.get(end - 1).is_none_or(|blank| *blank >= least));
        let words = ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end));
        let words: Vec<String> =
            words.map(|word| crate::base::glyphs(&String::from_iter(&self.glyphs[word]))).collect();
        reordered(&words.join(" "))
    }
}

pub struct Reading {
    pub line: Rc<Line>,
    pub part: Part,
    pub engine: Engine,
    pub opinions: Opinions,
    pub silhouette: Silhouette,
    /// It shows letters or digits that the built-in model may know.
    pub is_latin: bool,
}

impl Reading {
    pub fn score(&self, glyphs: &[char]) -> f32 {
        self.opinions.score(glyphs)
    }

    pub fn is_grainy(&self) -> bool {
        self.line.ink.noise > 0.02
    }

    /// The engine's readings and the proposed ones. Those that the ink allows come first, the likeliest first.
    pub fn candidates(&self, proposed: &[Vec<char>]) -> Vec<Candidate> {
        let own = self.opinions.ranked().iter().filter(|(_, text)| !proposed.contains(text));
        let mut waiting: Vec<(f32, Vec<char>)> = own.map(|(score, text)| (*score, spelt_out(text))).collect();
        waiting.extend(proposed.iter().map(|text| (self.score(text), text.clone())));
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
            let mut candidate = self.examine(glyphs, score);
            let others = waiting.iter().filter(|other| other.1 != candidate.glyphs);
            let lead = score - others.map(|other| other.0).fold(score - 20.0, f32::max);
            let is_clean = self.line.ink.noise < 0.002 && self.part.ink.height() >= 16;
            let needed = |objection: &Objection| match objection.weight {
                Weight::Minor if !is_clean => LEAD_OVER_INK[0],
                Weight::Minor | Weight::Strong => LEAD_OVER_INK[1],
                Weight::Firm => f32::INFINITY,
            };
            candidate.objection.take_if(|it| candidates.is_empty() && lead >= needed(it));
            let corrections = candidate.objection.iter().flat_map(|it| it.corrected.clone());
            waiting.extend(corrections.map(|text| (score - CORRECTION, text)));
            candidates.push(candidate);
        }
        candidates.sort_by_key(|candidate| candidate.objection.is_some());
        candidates
    }

    fn examine(&self, glyphs: Vec<char>, score: f32) -> Candidate {
        let views = self.opinions.aligned(&glyphs);
        let (scan, spans) = &views[0];
        let seen_at: Vec<f32> = spans.iter().map(|span| scan.column(span)).collect();
        let cells = self.silhouette.divide(&glyphs, &seen_at);
        let blank_chances = |at: usize| {
            let in_view = |(scan, spans): &Aligned| scan.lattice.blank_chance(spans[at - 1].end..spans[at].start);
            [in_view(&views[0]), views.iter().map(in_view).fold(0.0, f32::max)]
        };
        let blanks = blanks(&glyphs, &cells, (1..glyphs.len()).map(blank_chances));
        let ruled_out = |other: &[char]| self.score(other) < self.score(&glyphs) - UNTHINKABLE;
        Candidate { objection: objection(&self.silhouette, &glyphs, &cells, &ruled_out), glyphs, score, blanks }
    }
}

/// Decides on the blanks from the engine's chances and the gaps in the ink, which count in 24ths of the text's height.
/// Each blank has its chance in the clearest view, and its best chance in any view.
fn blanks(glyphs: &[char], cells: &[GlyphInk], chances: impl Iterator<Item = [f32; 2]>) -> Vec<Blank> {
    let gaps: Vec<f32> =
        cells.windows(2).map(|pair| pair[1].columns.start as f32 - pair[0].columns.end as f32).collect();
    let usual = if gaps.len() > 2 { quantile(gaps.iter().copied(), 0.4).clamp(1.5, 4.0) } else { 2.0 };
    let is_underlined = gaps.iter().all(|gap| *gap < 0.5);
    let is_tight = |at: usize| "iIl".contains(glyphs[at]) && gaps[at - 1].max(gaps[at]) < usual + 1.5;
    let narrow_glyphs = if (1..gaps.len()).any(is_tight) { "1.,:;" } else { "1iIl.,:;" };
    let widest = gaps.iter().copied().fold(0.0, f32::max);
    let blank = |(index, [chance, best_chance]): (usize, [f32; 2])| {
        // Narrow glyphs stand in wide gaps where all glyphs get the same room.
        let narrow = glyphs[index..=index + 1].iter().filter(|glyph| narrow_glyphs.contains(**glyph)).count() as f32;
        let gap = gaps[index] - usual;
        let is_in_number = glyphs[index..=index + 1].iter().all(char::is_ascii_digit) && !is_underlined;
        match chance {
            // Engines like to group digits.
            _ if is_in_number && gaps[index] < 5.0 && chance < 0.995 => Blank::No,
            // An underline leaves no gaps at all.
            0.9.. if gap > 1.0 || is_underlined || chance > 0.98 => Blank::Sure,
            0.4.. if gap > 1.5 + narrow => Blank::Sure,
            _ if gap > 7.5 + 4.0 * narrow && glyphs[index] < '\u{300}' => Blank::Sure,
            _ if chance > 0.25 || best_chance > 0.5 || gap > 3.5 + 2.0 * narrow => Blank::Possible,
            0.02.. if gaps[index] == widest && gap > 2.0 + narrow => Blank::Possible,
            _ => Blank::No,
        }
    };
    chances.enumerate().map(blank).collect()
}

/// With `℃` and ligatures as separate glyphs. An engine may see the ring of `℃` a second time as `°`.
pub fn spelt_out(text: &[char]) -> Vec<char> {
    let text = String::from_iter(text).replace("°℃", "℃").replace("°℉", "℉");
    text.chars().flat_map(|glyph| crate::base::glyphs(&glyph.to_string()).chars().collect::<Vec<_>>()).collect()
}
