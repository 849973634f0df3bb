//! Adds up what an engine and the built-in model saw in the views of one line.

use super::engine::alphabets::Engine;
use super::engine::builtin;
use super::lattice::Scan;
use super::thresholds::{BESIDE_PPOCR, BESIDE_TESSERACT, BEYOND_MOST_AGAINST, BUILTIN_DOUBT, LEAD_OVER_EMPTY, Shares};
use crate::vision::line_model::UNKNOWN;
use crate::vision::pixels::gray::mean;

/// So many texts are taken from each view.
const BEAM: usize = 8;
/// A view that scores a text so much lower than the clearest view cannot say where its glyphs stand.
const SHOWS_TEXT: f32 = 6.0;
/// The built-in model's views place the glyphs less exactly, so they count only if they are so much clearer.
const ENGINE_PREFERRED: f32 = 2.0;

/// A view, and the steps that each glyph of a text takes up in it.
pub type Aligned<'a> = (&'a Scan, Vec<std::ops::Range<usize>>);

pub struct Opinions {
    /// The engine's views. There is at least one.
    pub engine: Vec<Scan>,
    pub builtin: Vec<Scan>,
    shares: Shares,
    /// The texts that any view proposes, with their scores. The likeliest is first.
    ranked: Vec<(f32, Vec<char>)>,
    /// The best score that the engine and the built-in model each give to a text.
    best: [f32; 2],
    /// Brings the leader's score to the level of the recogniser that is surer of it.
    offset: f32,
}

impl Opinions {
    pub fn new(first: Scan, engine: &Engine) -> Opinions {
        let shares = if *engine == Engine::Ppocr { BESIDE_PPOCR } else { BESIDE_TESSERACT };
        let mut opinions = Opinions {
            engine: Vec::new(),
            builtin: Vec::new(),
            shares,
            ranked: Vec::new(),
            best: [0.0; 2],
            offset: 0.0,
        };
        opinions.add_of_engine(first);
        opinions
    }

    pub fn add_of_engine(&mut self, scan: Scan) {
        let texts = scan.lattice.likeliest(BEAM);
        self.engine.push(scan);
        self.rank_with(texts);
    }

    pub fn add_of_builtin(&mut self, scan: Scan) {
        let mut texts = scan.lattice.likeliest(BEAM / 2);
        texts.retain(|text| !text.contains(&UNKNOWN));
        self.builtin.push(scan);
        self.rank_with(texts);
    }

    pub fn ranked(&self) -> &[(f32, Vec<char>)] {
        &self.ranked
    }

    /// The likeliest glyphs, and the logarithm of their chance per glyph.
    pub fn best(&self) -> (Vec<char>, f32) {
        let per_glyph = |(score, glyphs): &(f32, Vec<char>)| (glyphs.clone(), score / glyphs.len().max(1) as f32);
        self.ranked.first().map_or_else(|| self.engine[0].best(), per_glyph)
    }

    /// The logarithm of a text's chance.
    pub fn score(&self, glyphs: &[char]) -> f32 {
        self.joined(self.scores(glyphs)) + self.offset
    }

    /// How far a text is behind another, by the joint score or by that of the weightier recogniser, whichever is less.
    pub fn least_behind(&self, text: &[char], other: &[char]) -> f32 {
        let (own, others) = (self.scores(text), self.scores(other));
        let weightier = usize::from(self.shares.weights[1] > self.shares.weights[0] && !self.builtin.is_empty());
        (self.joined(others) - self.joined(own)).min(others[weightier] - own[weightier])
    }

    /// How far a text is behind another for the engine alone.
    pub fn behind_for_engine(&self, text: &[char], other: &[char]) -> f32 {
        self.scores(other)[0] - self.scores(text)[0]
    }

    /// Whether the built-in model sees a word, however unclear. The sides of a frame may read as two glyphs.
    pub fn builtin_sees_word(&self) -> bool {
        self.builtin.iter().any(|scan| {
            let glyphs = scan.best().0;
            glyphs.iter().filter(|glyph| glyph.is_ascii_alphanumeric()).count() > 2
                && scan.lattice.score(&glyphs) - scan.lattice.score(&[]) > LEAD_OVER_EMPTY
        })
    }

    /// The views that show a text, the clearest first. The engine's views are preferred.
    pub fn aligned(&self, glyphs: &[char]) -> Vec<Aligned<'_>> {
        let own = builtin::spelling(glyphs);
        let of_engine = self.engine.iter().map(|scan| (scan, glyphs, scan.lattice.score(glyphs)));
        let of_builtin = self.builtin.iter().map(|scan| (scan, &own[..], scan.lattice.score(&own) - ENGINE_PREFERRED));
        let mut views: Vec<_> = of_engine.chain(of_builtin).collect();
        views.sort_by(|a, b| b.2.total_cmp(&a.2));
        let least = views[0].2 - SHOWS_TEXT;
        views.retain(|(_, _, score)| *score >= least);
        views.into_iter().map(|(scan, glyphs, _)| (scan, scan.lattice.align(glyphs))).collect()
    }

    fn rank_with(&mut self, mut texts: Vec<Vec<char>>) {
        texts.extend(self.ranked.drain(..).map(|(_, text)| text));
        texts.sort();
        texts.dedup();
        let scores: Vec<[f32; 2]> = texts.iter().map(|text| self.scores(text)).collect();
        self.best = [0, 1].map(|of| scores.iter().map(|scores| scores[of]).fold(f32::MIN, f32::max));
        let leader = scores.iter().copied().max_by(|&a, &b| self.joined(a).total_cmp(&self.joined(b)));
        self.offset = match leader.filter(|_| !self.builtin.is_empty()) {
            Some(leader) => leader[0].max(leader[1] * BUILTIN_DOUBT) - self.joined(leader),
            None => 0.0,
        };
        self.ranked = scores.into_iter().map(|scores| self.joined(scores) + self.offset).zip(texts).collect();
        self.ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    }

    fn scores(&self, glyphs: &[char]) -> [f32; 2] {
        let in_views = |scans: &[Scan], glyphs: &[char]| mean(scans.iter().map(|scan| scan.lattice.score(glyphs)));
        [in_views(&self.engine, glyphs), in_views(&self.builtin, &builtin::spelling(glyphs))]
    }

    /// A recogniser that cannot read a line is sure of its mistakes, so a great objection counts little more than a
    /// large one.
    fn joined(&self, scores: [f32; 2]) -> f32 {
        if self.builtin.is_empty() {
            return scores[0];
        }
        let against = |of: usize| {
            let (behind, most) = (self.best[of] - scores[of], self.shares.most_against[of]);
            self.shares.weights[of] * (behind.min(most) + BEYOND_MOST_AGAINST * (behind - most).max(0.0))
        };
        -against(0) - against(1)
    }
}
