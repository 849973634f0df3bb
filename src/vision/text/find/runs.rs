//! Finds the runs of words on a screen that read like a wanted text.

use std::ops::Range;

use super::labels::Page;
use crate::vision::pixels::gray::Bounds;
use crate::vision::text::reading::Part;
use crate::vision::text::script::has_no_blanks;
use crate::vision::text::thresholds::UNSURE;

/// Words that follow each other. The first and the last may count only in part.
pub struct Run {
    /// Each word's number on the page, and which of its glyphs count.
    pub words: Vec<(usize, Range<usize>)>,
    /// By how many glyphs it differs from the wanted text, whatever their case.
    pub distance: usize,
}

impl Run {
    pub fn of_words(page: &Page, words: &[usize]) -> Run {
        Run { words: words.iter().map(|&at| (at, 0..page.words[at].word.glyphs.len())).collect(), distance: 0 }
    }

    /// The run's part of each piece that it lies in.
    pub fn parts(&self, page: &Page) -> Vec<(usize, Part)> {
        let part =
            |(at, glyphs): &(usize, Range<usize>)| (page.words[*at].piece, page.words[*at].word.part(glyphs.clone()));
        let mut parts: Vec<(usize, Part)> = self.words.iter().map(part).collect();
        parts.dedup_by(|(piece, next), (same, part)| {
            if piece == same {
                *part = Part { ink: part.ink.union(next.ink), columns: part.columns.start..next.columns.end };
            }
            piece == same
        });
        parts
    }

    /// Whether the engine is unsure of one of its words. It may then be wrong about the glyph that differs, too.
    pub fn is_shaky(&self, page: &Page) -> bool {
        self.words
            .iter()
            .filter(|(at, _)| !page.words[*at].is_decoration)
            .map(|(at, _)| page.words[*at].word)
            .any(|word| word.confidence * (word.glyphs.len() as f32) < UNSURE)
    }

    pub fn has_decoration(&self, page: &Page) -> bool {
        self.words.iter().any(|(at, _)| page.words[*at].is_decoration || page.words[*at].word.is_mark)
    }

    /// Where it lies in the picture.
    pub fn place(&self, page: &Page) -> Bounds {
        let place = |(at, glyphs): &(usize, Range<usize>)| {
            let word = page.words[*at].word;
            let (all, own) = (word.part(0..word.glyphs.len()).ink, word.part(glyphs.clone()).ink);
            own.moved(word.place.left - all.left, word.place.top - all.top)
        };
        self.words.iter().map(place).reduce(Bounds::union).unwrap_or_default()
    }

    /// Whether the same detected line goes on with a clear word right before or after it. A frame or an icon that was
    /// read as a glyph proves no phrase, and neither does a label that merely stands close by.
    pub fn is_inside_phrase(&self, page: &Page) -> bool {
        let (Some((first, from)), Some((last, to))) = (self.words.first(), self.words.last()) else { return false };
        let letters = |glyphs: &[char]| glyphs.iter().filter(|glyph| glyph.is_alphanumeric()).count();
        let goes_on = |own: usize, other: Option<usize>| {
            other.and_then(|other| page.words.get(other)).is_some_and(|other| {
                let is_joined = other.piece == page.words[own].piece && other.label == page.words[own].label;
                let is_number = other.word.glyphs.iter().all(char::is_ascii_digit);
                is_joined
                    && !other.is_decoration
                    && (letters(&other.word.glyphs) >= 2 || is_number && other.word.confidence > -0.05)
            })
        };
        letters(&page.words[*first].word.glyphs[..from.start]) + letters(&page.words[*last].word.glyphs[to.end..]) >= 2
            || goes_on(*first, first.checked_sub(1))
            || goes_on(*last, Some(last + 1))
    }

    /// Whether it begins and ends with a label.
    pub fn is_whole_label(&self, page: &Page) -> bool {
        let (Some((first, from)), Some((last, to))) = (self.words.first(), self.words.last()) else { return false };
        let (first_word, last_word) = (&page.words[*first], &page.words[*last]);
        let decorates = |at: &usize| page.words[*at].is_decoration;
        // A speck or a border before a word reads as one of these.
        let is_scrap = |glyph: &char| "'`|".contains(*glyph);
        first_word.word.glyphs[..from.start].iter().all(is_scrap)
            && to.end == last_word.word.glyphs.len()
            && page.labels[first_word.label].iter().take_while(|at| *at != first).all(decorates)
            && page.labels[last_word.label].iter().rev().take_while(|at| *at != last).all(decorates)
            && !self.words.iter().all(|(at, _)| decorates(at))
    }
}

/// The run from each word on that is most like the wanted text, if it is like it at all.
pub fn runs_like(page: &Page, wanted: &[char], has_blanks: bool) -> Vec<Run> {
    let best_from = |first: usize| {
        let along_row = best_run(page, &chain(page, first, wanted.len(), has_blanks, false), wanted);
        let starts_alike = page.words[first].word.glyphs.iter().zip(wanted).take(3).any(|(a, b)| a == b);
        let may_wrap = starts_alike && (has_blanks || wanted.iter().any(|glyph| has_no_blanks(*glyph)));
        let wrapped = may_wrap.then(|| best_run(page, &chain(page, first, wanted.len(), false, true), wanted));
        along_row.into_iter().chain(wrapped.flatten()).min_by_key(|run| run.distance)
    };
    (0..page.words.len()).filter_map(best_from).collect()
}

/// The words from `first` on, until they have more than `length` glyphs after the first word's.
fn chain(page: &Page, first: usize, length: usize, crosses_labels: bool, wraps: bool) -> Vec<usize> {
    let next = |&at: &usize| {
        let word = &page.words[at];
        let in_row = word.next.filter(|&next| crosses_labels || page.words[next].label == word.label);
        in_row.or_else(|| wraps.then(|| page.below(word.label))?)
    };
    let (mut words, mut count) = (vec![first], 0);
    while let Some(next) = words.last().filter(|_| count < length).and_then(next) {
        count += page.words[next].word.glyphs.len().max(1);
        words.push(next);
    }
    words
}

fn best_run(page: &Page, words: &[usize], wanted: &[char]) -> Option<Run> {
    let (mut glyphs, mut edges) = (Vec::new(), vec![0]);
    for word in words.iter().map(|&at| &page.words[at].word.glyphs) {
        edges.extend((1..=word.len()).filter(|&at| is_word_edge(word, at)).map(|at| glyphs.len() + at));
        glyphs.extend(word.iter().map(|&glyph| lowercase(glyph)));
    }
    let wanted: Vec<char> = wanted.iter().map(|&glyph| lowercase(glyph)).collect();
    let most = wanted.len() * 2 / 5 + 1;
    let starts = edges.iter().take_while(|&&start| start < page.words[words[0]].word.glyphs.len());
    let spans = starts.flat_map(|&start| edges.iter().filter(move |&&end| end > start).map(move |&end| start..end));
    let rated = spans
        .filter(|span| span.len().abs_diff(wanted.len()) <= most)
        .map(|span| (strsim::generic_levenshtein(&glyphs[span.clone()].to_vec(), &wanted), span));
    let (distance, span) = rated.min_by_key(|(distance, span)| (*distance, span.len().abs_diff(wanted.len())))?;
    let own_glyphs = words.iter().scan(0, |offset, &at| {
        let length = page.words[at].word.glyphs.len();
        let start = std::mem::replace(offset, *offset + length);
        Some((at, span.start.saturating_sub(start)..span.end.saturating_sub(start).min(length)))
    });
    (distance <= most).then(|| Run { words: own_glyphs.filter(|(_, own)| !own.is_empty()).collect(), distance })
}

fn lowercase(glyph: char) -> char {
    if "I|".contains(glyph) { 'l' } else { glyph.to_lowercase().next().unwrap_or(glyph) }
}

/// Whether a text may begin or end before this glyph of a word. `VOL:91.5` holds `91.5`, but `12:30` does not hold `30`.
fn is_word_edge(word: &[char], at: usize) -> bool {
    let Some(&after) = word.get(at) else { return true };
    let before = word[at - 1];
    let is = |place: Option<usize>, kind: fn(&char) -> bool| place.and_then(|place| word.get(place)).is_some_and(kind);
    let binds = |mark: usize| {
        let (left, right) = (mark.checked_sub(1), Some(mark + 1));
        match word[mark] {
            '.' | ',' | ':' | '/' if is(left, char::is_ascii_digit) => is(right, char::is_ascii_digit),
            '.' | '-' | '+' if mark + 1 == at && after.is_ascii_digit() => {
                word[mark] != '.' || !is(left, |it| it.is_alphabetic())
            }
            '\'' | '-' | '_' | '.' | '@' => is(left, |it| it.is_alphanumeric()) && is(right, |it| it.is_alphanumeric()),
            _ => false,
        }
    };
    let is_inside =
        before.is_alphanumeric() && after.is_alphanumeric() && !has_no_blanks(before) && !has_no_blanks(after);
    !(is_inside || binds(at - 1) || binds(at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_may_end_at_punctuation_but_not_inside_a_number_or_a_word() {
        let parts = |text: &str| {
            let word: Vec<char> = text.chars().collect();
            let edge = |at: usize| if at < word.len() && is_word_edge(&word, at) { " " } else { "" };
            (1..=word.len()).map(|at| format!("{}{}", word[at - 1], edge(at))).collect::<String>()
        };
        assert_eq!(parts("VOL:-91.5%"), "VOL : -91.5 %");
        assert_eq!(["12:30", "Don't", "Wi-Fi", ".5"].map(parts), ["12:30", "Don't", "Wi-Fi", ".5"]);
        assert_eq!(parts("(leave.)"), "( leave . )");
    }
}
