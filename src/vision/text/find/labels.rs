//! Joins the words of a screen into labels. `Don't Save` is one label, and `File` and `Edit` in a menu bar are two.

use crate::vision::pixels::gray::{Bounds, quantile};
use crate::vision::text::detect::Source;
use crate::vision::text::scene::Piece;
use crate::vision::text::thresholds::{CLEAR_WORD, ILLEGIBLE, LABEL_GAP};
use crate::vision::text::words::{Word, is_icon};

/// The words that have been read on a screen.
pub struct Page<'a> {
    pub words: Vec<PageWord<'a>>,
    /// The numbers of each label's words, from left to right.
    pub labels: Vec<Vec<usize>>,
}

pub struct PageWord<'a> {
    pub word: &'a Word,
    pub piece: usize,
    pub label: usize,
    /// The next word in its row, if that is near enough to go on with a sentence.
    pub next: Option<usize>,
    /// It is an icon, a bullet or a checkbox at one end of its label, and so no part of the label's text.
    pub is_decoration: bool,
}

impl<'a> Page<'a> {
    pub fn of(pieces: &'a [Piece]) -> Page<'a> {
        let read = pieces.iter().enumerate().filter_map(|(index, piece)| Some((index, piece.read.as_ref()?)));
        let words = read.flat_map(|(piece, read)| read.words.iter().map(move |word| (piece, word)));
        let word = |(piece, word)| PageWord { word, piece, label: 0, next: None, is_decoration: false };
        let mut page = Page { words: words.map(word).collect(), labels: Vec::new() };
        let mut has_previous = vec![false; page.words.len()];
        let mut joined = vec![None; page.words.len()];
        for (index, joined) in joined.iter_mut().enumerate() {
            page.words[index].next = page.next_in_row(index, pieces);
            let word = &page.words[index];
            *joined = word.next.filter(|&next| !has_previous[next] && page.are_one_label(index, next));
            joined.inspect(|&next| has_previous[next] = true);
        }
        for first in (0..page.words.len()).filter(|&index| !has_previous[index]) {
            page.add_label(std::iter::successors(Some(first), |&index| joined[index]).collect(), pieces);
        }
        page
    }

    fn next_in_row(&self, index: usize, pieces: &[Piece]) -> Option<usize> {
        let PageWord { word, piece, .. } = self.words[index];
        let height = pieces[piece].place.text.height();
        let is_near = |other: &PageWord| other.word.place.left - word.place.right <= 2 * height;
        if let Some(next) = self.words.get(index + 1).filter(|next| next.piece == piece) {
            return is_near(next).then_some(index + 1);
        }
        let row = Bounds::new(word.place.columns(), pieces[piece].place.in_picture(pieces[piece].place.text).rows());
        let follows = |&other: &usize| {
            let PageWord { word: next, piece: its_piece, .. } = self.words[other];
            let starts_piece = other == 0 || self.words[other - 1].piece != its_piece;
            let is_right = next.place.left >= word.place.right - 2 && next.place.left > word.place.left;
            let is_level = row.is_same_row(next.place) || word.place.is_same_row(next.place);
            is_right && its_piece != piece && starts_piece && is_level && is_near(&self.words[other])
        };
        (0..self.words.len()).filter(follows).min_by_key(|&other| self.words[other].word.place.left)
    }

    fn are_one_label(&self, left: usize, right: usize) -> bool {
        let [left, right] = [&self.words[left], &self.words[right]];
        let (gap, capital) =
            ((right.word.place.left - left.word.place.right) as f32, capital_height(left.word, right.word));
        if is_frame(left.word, capital) || is_frame(right.word, capital) {
            return false;
        }
        if gap <= LABEL_GAP * capital {
            return true;
        }
        // Where all glyphs get the same room, a blank is as wide as the gap between two menu titles elsewhere.
        let in_line = self.words.iter().filter(|other| [left.piece, right.piece].contains(&other.piece));
        let long = in_line.map(|other| other.word).filter(|word| word.glyphs.len() >= 3);
        let pitches: Vec<f32> =
            long.map(|word| (word.place.width() as f32 + 0.15 * capital) / word.glyphs.len() as f32).collect();
        let [narrowest, widest] = [0.0, 1.0].map(|share| quantile(pitches.iter().copied(), share));
        widest < 1.14 * narrowest && narrowest.midpoint(widest) >= 0.76 * capital && gap < 1.55 * widest
    }

    fn add_label(&mut self, members: Vec<usize>, pieces: &[Piece]) {
        let decorates = |own: usize, neighbour: usize| {
            let (own, neighbour) = (&self.words[own], &self.words[neighbour]);
            let was_passed_over =
                [own, neighbour].map(|it| pieces[it.piece].source == Source::Detector) == [false, true];
            is_decoration(own.word, neighbour.word, was_passed_over)
        };
        let leading = members.windows(2).take_while(|pair| decorates(pair[0], pair[1])).count();
        let trailing = members[leading..].windows(2).rev().take_while(|pair| decorates(pair[1], pair[0])).count();
        for (place, &index) in members.iter().enumerate() {
            self.words[index].label = self.labels.len();
            self.words[index].is_decoration = place < leading || place >= members.len() - trailing;
        }
        self.labels.push(members);
    }

    /// Each label with its place, for the debug log. Decorations stand in brackets.
    pub fn described(&self) -> String {
        let word = |&at: &usize| {
            let text = String::from_iter(&self.words[at].word.glyphs);
            if self.words[at].is_decoration { format!("({text})") } else { text }
        };
        let label = |members: &Vec<usize>| {
            format!(
                "{:?} {}",
                members.iter().map(word).collect::<Vec<_>>().join(" "),
                self.words[members[0]].word.place.rect()
            )
        };
        self.labels.iter().map(label).collect::<Vec<_>>().join(", ")
    }

    /// The words of a label without its decorations.
    pub fn core(&self, label: usize) -> Vec<usize> {
        self.labels[label].iter().copied().filter(|&index| !self.words[index].is_decoration).collect()
    }

    /// The first word of the label that would go on with this one on the line below.
    pub fn below(&self, label: usize) -> Option<usize> {
        let bounds =
            |label: usize| self.labels[label].iter().map(|&it| self.words[it].word.place).reduce(Bounds::union);
        let own = bounds(label)?;
        let gap = |other: usize| {
            let other = bounds(other)?;
            let shared = other.shared(own);
            let is_below = other.top > own.top && !own.is_same_row(other) && shared.width() > 0;
            Some(-shared.height()).filter(|gap| is_below && *gap <= own.height().max(other.height()) * 5 / 4)
        };
        let nearest = (0..self.labels.len()).filter_map(|other| Some((gap(other)?, other))).min()?;
        self.core(nearest.1).first().copied()
    }
}

/// The word with more letters says more about the size of the text.
fn capital_height(a: &Word, b: &Word) -> f32 {
    let letters = |word: &&Word| word.glyphs.iter().filter(|glyph| glyph.is_alphanumeric()).count();
    std::cmp::max_by_key(a, b, letters).capital_height()
}

/// Whether a word is the side of a frame, or a bar between two labels.
fn is_frame(word: &Word, capital: f32) -> bool {
    let is_bar = word.place.height() as f32 > 1.2 * capital && 3 * word.place.width() < word.place.height();
    is_bar && !word.glyphs.iter().any(|glyph| "()/".contains(*glyph))
}

/// Whether a word at the end of a label is a picture. `was_passed_over` says that the detector saw no text in it.
fn is_decoration(own: &Word, neighbour: &Word, was_passed_over: bool) -> bool {
    let (width, height, capital) = (own.place.width() as f32, own.place.height() as f32, neighbour.capital_height());
    let is_before = own.place.left < neighbour.place.left;
    if own.is_mark {
        return true;
    }
    let is_number = neighbour.glyphs.iter().any(char::is_ascii_digit);
    if !own.glyphs.iter().any(|glyph| glyph.is_alphanumeric()) {
        let belongs = |glyph: &char| match is_before {
            true => is_number && "-+±<>≤≥≈~$€£¥#".contains(*glyph) || "¿¡".contains(*glyph),
            false => is_number && "-+%‰°$€£¥".contains(*glyph) || "?!:.".contains(*glyph),
        };
        return !own.glyphs.iter().all(belongs) || height > 1.3 * capital;
    }
    let is_word =
        own.glyphs.iter().all(|glyph| glyph.is_alphanumeric() && !is_icon(*glyph)) && own.confidence > CLEAR_WORD;
    let is_guess = own.confidence < ILLEGIBLE
        || matches!(own.glyphs[..], ['\u{3040}'..'\u{a000}']) && neighbour.glyphs.iter().any(char::is_ascii_alphabetic);
    let is_ring = matches!(own.glyphs[..], ['O' | 'o' | '0' | 'C' | 'D' | 'Q'])
        && width >= 0.92 * height
        && height >= 0.85 * capital;
    let is_large = own.capital_height() >= 1.2 * capital && width >= 0.7 * height;
    let is_compact = own.glyphs.len() <= 4 && width <= 2.4 * height;
    is_guess && (own.glyphs.len() <= 2 || was_passed_over)
        || is_compact && (is_ring || is_large && (own.glyphs.len() == 1 || !is_word) || !is_word && was_passed_over)
}
