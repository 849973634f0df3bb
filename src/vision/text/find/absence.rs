//! A text that was not found is absent only if the picture would have shown it. These say why it might not have.

use super::pieces::{Piece, distance, length, usual_length};
use crate::vision::pixels::gray::Bounds;
use crate::vision::text::field::weakness;
use crate::vision::text::layout::Layout;
use crate::vision::text::reading::{Candidate, Reading};

/// A text of about the right length that the engine cannot make out at all may be the one.
pub fn illegible(pieces: &[Piece], wanted: &[char]) -> Option<String> {
    let is_illegible = |(reading, best): &&(Reading, Candidate)| {
        best.score < -0.6 * best.glyphs.len() as f32
            // Nothing so low is a word: it is a row of dots, or a dashed line.
            && reading.strip.text.height() > 7
            && best.glyphs.iter().filter(|glyph| glyph.is_alphanumeric()).count() >= 4
            && (2 * wanted.len() / 3..=3 * wanted.len() / 2).contains(&best.glyphs.len())
    };
    pieces.iter().flat_map(|piece| &piece.read).filter(is_illegible).find_map(|(reading, _)| weakness(&reading.strip))
}

/// A grainy picture must have been read throughout, wherever the text would fit.
pub fn lost_in_grain(layout: &Layout, pieces: &[Piece], wanted: &[char]) -> Option<String> {
    if !layout.is_grainy {
        return None;
    }
    let usual = usual_length(wanted);
    let could_be_it = |(reading, best): &&(Reading, Candidate)| {
        let (text, count) = (reading.strip.text, best.glyphs.len());
        // Blur joins two lines into one, of which the engine reads a letter or two.
        let is_heap = length(text) > 2.5 && length(text) > 1.8 * usual_length(&best.glyphs);
        let is_guess = best.score < -0.5 - 0.3 * count as f32;
        let is_akin = |part: &[char]| 5 * distance(part, wanted) <= 2 * wanted.len();
        let holds_it = wanted.len() > 1 && best.glyphs.windows(wanted.len().min(count).max(1)).any(is_akin);
        text.height() > 7 && (is_heap || holds_it || is_guess && length(text) > 0.6 * usual)
    };
    if let Some((reading, best)) = pieces.iter().flat_map(|piece| &piece.read).find(could_be_it) {
        let place = layout.to_screen(reading.strip.place());
        return Some(format!("noise: the text at {place} reads like \"{}\", and could be it", best.text()));
    }
    let is_unread = |shadow: &Bounds| {
        let read = pieces.iter().map(|piece| piece.strip.place().shared(*shadow)).filter(|part| !part.is_empty());
        3 * read.map(Bounds::width).sum::<i32>() < 2 * shadow.width()
    };
    let fits = |shadow: &Bounds| shadow.height() >= 12 && (0.45 * usual..1.7 * usual).contains(&length(*shadow));
    let shadow = layout.shadows().into_iter().filter(fits).find(is_unread)?;
    Some(format!("glare or dim text: the shadow at {} could be it", layout.to_screen(shadow)))
}
