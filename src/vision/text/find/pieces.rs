//! The texts of a screen as they stand apart, and the words that they are read as.

use std::ops::Range;

use crate::vision::pixels::gray::Bounds;
use crate::vision::text::caret::remove_caret;
use crate::vision::text::judge::spelling;
use crate::vision::text::layout::Layout;
use crate::vision::text::line::TextLine;
use crate::vision::text::reading::{Candidate, Reading};
use crate::vision::text::shape::{remove_checkbox, width_of};

/// A piece of a row, read when it is first needed.
pub struct Piece {
    pub strip: TextLine,
    pub row: usize,
    pub read: Option<(Reading, Candidate)>,
}

/// A word as it was read, and which glyphs of which piece it is.
pub struct Word {
    pub glyphs: Vec<char>,
    pub piece: usize,
    pub span: Range<usize>,
    pub place: Bounds,
    pub starts_piece: bool,
    pub ends_piece: bool,
}

/// In its own heights.
pub fn length(text: Bounds) -> f32 {
    text.width() as f32 / text.height() as f32
}

/// The [`length`] of a text in an ordinary font.
pub fn usual_length(text: &[char]) -> f32 {
    text.iter().map(|&glyph| width_of(glyph) + 0.13).sum()
}

pub fn pieces(layout: &Layout) -> Vec<Piece> {
    let rows = layout.rows.iter().enumerate();
    let boxes = rows.flat_map(|(index, row)| row.pieces.iter().map(move |&piece| (index, piece, row.bounds)));
    let piece = |(row, edges, line): (usize, Bounds, Bounds)| {
        let strip = remove_checkbox(TextLine::lift(layout, edges, line)?, layout);
        Some(Piece { strip: remove_caret(strip, 2 * edges.height())?, row, read: None })
    };
    boxes.filter_map(piece).collect()
}

pub fn words_of(pieces: &[Piece]) -> Vec<Word> {
    let mut words = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        let Some((reading, best)) = &piece.read else { continue };
        let parted = |word: Range<usize>| {
            let label = word.start + leading_marks(&best.glyphs[word.clone()]);
            [word.start..label, label..word.end].into_iter().filter(|span| !span.is_empty())
        };
        words.extend(best.words().into_iter().flat_map(parted).map(|span| Word {
            glyphs: spelling(&best.spell(span.clone())),
            piece: index,
            place: reading.place(best, span.clone()),
            starts_piece: span.start == 0,
            ends_piece: span.end == best.glyphs.len(),
            span,
        }));
    }
    words
}

/// How many glyphs of a word are a bullet, a border or the rim of a tick box, which stood too close for a blank.
fn leading_marks(word: &[char]) -> usize {
    let signs = word.iter().take_while(|glyph| !glyph.is_alphanumeric()).count();
    match word {
        ['O' | 'o' | '0', first, next, ..] if first.is_uppercase() && next.is_lowercase() => 1,
        ['\'' | '"' | '`' | '|', first, ..] if first.is_alphabetic() => 1,
        _ if word.get(signs).is_some_and(|first| first.is_uppercase()) => signs,
        _ => 0,
    }
}

/// How many glyphs two texts differ by, whatever their case.
pub fn distance(a: &[char], b: &[char]) -> usize {
    let [a, b] = [a, b].map(|glyphs| glyphs.iter().flat_map(|glyph| glyph.to_lowercase()).collect::<Vec<char>>());
    strsim::generic_levenshtein(&a, &b)
}

/// The words from this one on, along the row and then on the line below, that read most like the wanted text,
/// if they are like it at all.
pub fn nearest_run<'a>(words: &'a [Word], first: usize, wanted: &[char]) -> Option<Vec<&'a Word>> {
    let (mut run, mut glyphs, mut line) = (Vec::new(), Vec::new(), words[first].place);
    let mut best = (wanted.len() * 2 / 5 + 2, 0);
    let mut next = Some(first);
    while let Some(index) = next.filter(|_| glyphs.len() <= wanted.len()) {
        let word = &words[index];
        run.push(word);
        glyphs.extend(&word.glyphs);
        best = best.min((distance(&glyphs, wanted), run.len()));
        line = if word.place.shared(line).height() > 0 { line.union(word.place) } else { word.place };
        let height = line.height();
        let beside = |other: &Word| {
            let shared = other.place.shared(word.place);
            other.piece == word.piece || 2 * shared.height() > height && -shared.width() <= height * 3 / 2
        };
        let whole_line =
            words.iter().filter(|other| other.piece == word.piece).fold(line, |all, other| all.union(other.place));
        let below = |other: &Word| {
            let shared = other.place.shared(whole_line);
            other.starts_piece && (0..=height).contains(&-shared.height()) && shared.width() > 0
        };
        let later = || (index + 1..words.len()).map(|other| (other, &words[other]));
        next = later()
            .take(1)
            .find(|(_, other)| beside(other))
            .or_else(|| later().find(|(_, other)| below(other)))
            .map(|(other, _)| other);
    }
    run.truncate(best.1);
    (!run.is_empty()).then_some(run)
}
