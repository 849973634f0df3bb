//! Finding a text on a screen.

mod absence;
mod lines;
mod pieces;

pub use lines::FoundText;

use super::field::weakness;
use super::judge::{Hypothesis, spelling};
use super::layout::Layout;
use super::reader::Reader;
use super::reading::{Candidate, Reading, drawn_alike};
use super::shape::differs_only_in_size;
use crate::base::{Outcome, Rect, Value};
use crate::vision::pixels::gray::Bounds;
use crate::vision::pixels::picture::Picture;
use pieces::{Piece, Word, length, nearest_run, pieces, usual_length, words_of};

#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    One(Rect),
    /// Equally good matches, in reading order.
    Several(Vec<Rect>),
    Absent,
    /// Something may be it, and the picture cannot tell.
    Unsure(String),
}

impl Found {
    pub(in crate::vision) fn among(places: Vec<Rect>) -> Found {
        match places[..] {
            [] => Found::Absent,
            [place] => Found::One(place),
            _ => Found::Several(places),
        }
    }
}

/// What to look for.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    pub text: &'a str,
    pub within: Rect,
    /// Whether whole words inside a longer phrase match too. Otherwise the text must be a whole label.
    pub in_phrase: bool,
    /// Where the text was last time. If it is still there, the rest of the area is not searched for a second copy.
    pub last_seen: Option<Rect>,
}

/// What a search has turned up.
#[derive(Default)]
struct Matches {
    alone: Vec<Bounds>,
    in_phrase: Vec<Bounds>,
    doubt: Option<String>,
}

impl Reader {
    /// Finds a text as whole words. One that stands alone beats the same words in a longer phrase.
    pub fn find(&mut self, picture: &Picture, search: Search) -> Found {
        let Search { text, within, last_seen, .. } = search;
        let wanted = spelling(text);
        if wanted.is_empty() {
            return Found::Absent;
        }
        if let Some(last) = last_seen.filter(|last| within.holds(last.centre())) {
            // Wide enough to show whether the text has grown, or become part of a phrase.
            let near =
                Rect::around(last.centre(), last.width + 3.0 * last.height.max(12.0), 2.0 * last.height.max(12.0));
            let layout = Layout::around_text(picture, near.clipped(picture.area));
            if let Ok(Matches { alone, .. }) = self.search(&layout, &wanted, false)
                && let [place] = alone[..]
                && layout.to_screen(place).centre().distance(last.centre()) < 0.5 * last.height.max(12.0)
            {
                return Found::One(layout.to_screen(place));
            }
        }
        let layout = Layout::of_screen(picture, within);
        let on_screen = |places: Vec<Bounds>| places.into_iter().map(|place| layout.to_screen(place)).collect();
        match self.search(&layout, &wanted, true) {
            Ok(Matches { alone, .. }) if !alone.is_empty() => Found::among(on_screen(alone)),
            Ok(Matches { doubt: Some(why), .. }) | Err(why) => Found::Unsure(why),
            Ok(Matches { in_phrase, .. }) if search.in_phrase => Found::among(on_screen(in_phrase)),
            Ok(_) => Found::Absent,
        }
    }

    /// Reads the pieces whose shape could be the text alone and, if none is and the search is `thorough`, the rest.
    fn search(&mut self, layout: &Layout, wanted: &[char], thorough: bool) -> Result<Matches, String> {
        let mut pieces = pieces(layout);
        let usual = usual_length(wanted);
        let may_wrap = wanted.len() >= 6 || pieces.windows(2).any(|pair| pair[0].row == pair[1].row);
        let rounds = [0.45 * usual - 0.5..1.7 * usual + 1.5, if may_wrap { 0.0 } else { 0.45 * usual }..f32::INFINITY];
        let mut matches = Matches::default();
        for lengths in rounds.into_iter().take(1 + usize::from(thorough)) {
            for piece in
                pieces.iter_mut().filter(|piece| piece.read.is_none() && lengths.contains(&length(piece.strip.text)))
            {
                let reading = self.read(piece.strip.clone())?;
                let best = reading.candidates(&[]).swap_remove(0);
                piece.read = Some((reading, best));
            }
            matches = self.matches(&mut pieces, wanted)?;
            if !matches.alone.is_empty() {
                return Ok(matches);
            }
        }
        if thorough && matches.doubt.is_none() {
            matches.doubt = absence::illegible(&pieces, wanted);
        }
        if thorough && matches.doubt.is_none() && matches.in_phrase.is_empty() {
            matches.doubt = absence::lost_in_grain(layout, &pieces, wanted);
        }
        Ok(matches)
    }

    fn matches(&mut self, pieces: &mut [Piece], wanted: &[char]) -> Result<Matches, String> {
        let words = words_of(pieces);
        let mut matches = Matches::default();
        for first in 0..words.len() {
            let Some(run) = nearest_run(&words, first, wanted) else { continue };
            let (first, last) = (run[0], run[run.len() - 1]);
            let place = run.iter().fold(first.place, |place, word| place.union(word.place));
            match self.confirm(pieces, &run, wanted)? {
                Ok(true) if first.starts_piece && last.ends_piece => matches.alone.push(place),
                Ok(true) => matches.in_phrase.push(place),
                Ok(false) => {}
                Err(why) => matches.doubt = Some(why),
            }
        }
        Ok(matches)
    }

    /// Whether words that read like the wanted text are it, or why the picture cannot tell.
    fn confirm(
        &mut self,
        pieces: &mut [Piece],
        run: &[&Word],
        wanted: &[char],
    ) -> Result<Result<bool, String>, String> {
        let (first, last) = (run[0], run[run.len() - 1]);
        let mut involved: Vec<usize> = run.iter().map(|word| word.piece).collect();
        involved.dedup();
        let (mut readings, read): (Vec<Reading>, Vec<Candidate>) =
            involved.iter().filter_map(|&index| pieces[index].read.take()).unzip();
        let (before, after) = (&read[0].glyphs[..first.span.start], &read[read.len() - 1].glyphs[last.span.end..]);
        let whole: String = [before, wanted, after].concat().into_iter().collect();
        let poor = readings.iter().find_map(|reading| weakness(&reading.strip));
        let small = readings[0].strip.text.height() < 22 && readings[0].strip.noise > 0.0;
        let weighed = self.weigh(&mut readings, &Value::Literal(whole));
        for ((index, reading), best) in involved.into_iter().zip(readings).zip(read) {
            pieces[index].read = Some((reading, best));
        }
        let (verdict, rivals) = weighed?;
        let favourite = rivals.iter().max_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or(&rivals[0]);
        let seen: Vec<char> = run.iter().flat_map(|word| word.glyphs.clone()).collect();
        let alone = first.starts_piece && last.ends_piece;
        let shows_it = |rival: &Hypothesis| match spelling(&rival.text) {
            glyphs if alone => names_the_same(&glyphs, wanted),
            glyphs => names_the_same(&seen, wanted) && glyphs.windows(seen.len()).any(|part| part == seen),
        };
        // A place needs less proof than a value: doubt about the rest of a phrase, or about the height of a letter
        // in a word, is no doubt about where the word is.
        let is_number = wanted.iter().any(char::is_ascii_digit);
        let leader = if rivals[0].objection.is_none() || is_number { &rivals[0] } else { favourite };
        let likely = |rival: &Hypothesis| shows_it(rival) && rival.score > -2.5 - 0.4 * rival.text.len() as f32;
        let contested =
            || rivals.iter().any(|it| it.objection.is_none() && it.score > leader.score - 0.7 && !shows_it(it));
        let letters = |glyphs: &[char]| glyphs.iter().filter(|glyph| glyph.is_alphanumeric()).collect::<String>();
        let could_be_it = rivals.iter().any(|rival| rival.score > favourite.score - 2.0 && shows_it(rival));
        Ok(match verdict.outcome {
            Outcome::Passed => Ok(true),
            _ if is_number && likely(leader) && leader.objection.is_none() && !contested() => Ok(true),
            _ if !is_number && (likely(leader) || wanted.len() > 3 && likely(favourite)) => Ok(true),
            // A mark that is unlike every glyph is an icon, and a word that shares less than half is another.
            _ if !could_be_it
                && (wanted.len() <= 2 || 2 * strsim::generic_levenshtein(&seen, &wanted.to_vec()) > wanted.len()) =>
            {
                Ok(false)
            }
            Outcome::Unreadable => Err(verdict.why.unwrap_or_default()),
            Outcome::Failed if small && seen.len() < wanted.len() && letters(&seen) == letters(wanted) => {
                Err(format!("too small: \"{}\" may have lost a mark", leader.text))
            }
            Outcome::Failed => poor.filter(|_| !is_number).map_or(Ok(false), Err),
        })
    }
}

/// Whether a reading names the same thing as a text. A key's lone letter has no case, and thin strokes do not make
/// another word.
fn names_the_same(seen: &[char], wanted: &[char]) -> bool {
    let thin = |glyph: &char| "iIl|".contains(*glyph);
    match (seen, wanted) {
        ([seen], [wanted]) if differs_only_in_size(*wanted) => wanted.eq_ignore_ascii_case(seen),
        _ if wanted.len() < 5 || wanted.iter().any(char::is_ascii_digit) => drawn_alike(seen, wanted),
        _ => seen.len() == wanted.len() && seen.iter().zip(wanted).all(|(a, b)| a == b || thin(a) && thin(b)),
    }
}
