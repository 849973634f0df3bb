//! Reading a whole screen, and finding a text on it.

use std::ops::Range;

use super::field::weakness;
use super::judge::spelling;
use super::layout::Layout;
use super::plane::Bounds;
use super::reading::{Candidate, Reading, drawn_alike};
use super::shape::{differs_only_in_size, remove_caret, remove_tick_box, width_of};
use super::strip::Strip;
use super::{Picture, Reader, Rival};
use crate::base::{Outcome, Rect, Value};

/// A text that stands by itself on the screen: a list row, a menu title, a table cell, a key.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub area: Rect,
    pub text: String,
    pub sure: bool,
}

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
    pub(super) fn among(places: Vec<Rect>) -> Found {
        match places[..] {
            [] => Found::Absent,
            [place] => Found::One(place),
            _ => Found::Several(places),
        }
    }
}

/// A piece of a row, read when it is first needed.
struct Piece {
    strip: Strip,
    row: usize,
    read: Option<(Reading, Candidate)>,
}

/// A word as it was read, and which glyphs of which piece it is.
struct Word {
    glyphs: Vec<char>,
    piece: usize,
    span: Range<usize>,
    place: Bounds,
    starts_piece: bool,
    ends_piece: bool,
}

/// What a search has turned up.
#[derive(Default)]
struct Matches {
    alone: Vec<Bounds>,
    in_phrase: Vec<Bounds>,
    doubt: Option<String>,
}

impl Reader {
    /// Every text on a part of the screen, in reading order.
    pub fn words(&mut self, picture: &Picture, within: Rect) -> Vec<Line> {
        let layout = Layout::of_screen(picture, within);
        let mut lines: Vec<(Line, usize)> = Vec::new();
        for Piece { strip, row, .. } in pieces(&layout) {
            let unread = Line { area: layout.to_screen(strip.place()), text: String::new(), sure: false };
            for line in self.lines_of(&layout, strip).unwrap_or(vec![unread]) {
                match lines.last_mut() {
                    Some((last, last_row)) if *last_row == row && is_fixed_width_blank(last, &line) => {
                        last.area = last.area.union(line.area);
                        last.text = format!("{} {}", last.text, line.text);
                        last.sure &= line.sure;
                    }
                    _ => lines.push((line, row)),
                }
            }
        }
        lines.into_iter().map(|(line, _)| line).collect()
    }

    /// A piece is one text, unless it is a row of keys that stand close together.
    fn lines_of(&mut self, layout: &Layout, strip: Strip) -> Result<Vec<Line>, String> {
        let mut readings = [self.read(strip)?];
        let (verdict, _) = self.weigh(&mut readings, &Value::Capture)?;
        let [reading] = readings;
        let whole = reading.strip.place();
        let line = |place: Bounds, text: String| Line { area: layout.to_screen(place), text, sure: verdict.is_pass() };
        let text = verdict.seen.clone().unwrap_or_default();
        if text.contains(' ') && text.split(' ').all(|word| word.chars().count() == 1) {
            let best = reading.candidates(&[]).swap_remove(0);
            let keys: Vec<_> =
                best.words().into_iter().map(|key| (reading.place(&best, key.clone()), best.spell(key))).collect();
            if keys.windows(2).all(|pair| 2 * (pair[1].0.left - pair[0].0.right) >= whole.height()) {
                return Ok(keys.into_iter().map(|(place, text)| line(place, text)).collect());
            }
        }
        Ok(vec![line(whole, text)])
    }

    /// Finds a text as whole words. One that stands alone beats the same words in a longer phrase.
    pub fn find(&mut self, picture: &Picture, within: Rect, text: &str, last_seen: Option<Rect>) -> Found {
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
            Ok(Matches { in_phrase, .. }) => Found::among(on_screen(in_phrase)),
        }
    }

    /// Reads the pieces whose shape could be the text alone and, if none is and the search is `thorough`, the rest.
    fn search(&mut self, layout: &Layout, wanted: &[char], thorough: bool) -> Result<Matches, String> {
        let mut pieces = pieces(layout);
        let usual: f32 = wanted.iter().map(|&glyph| width_of(glyph) + 0.13).sum();
        let length = |strip: &Strip| strip.text.width() as f32 / strip.text.height() as f32;
        let may_wrap = wanted.len() >= 6 || pieces.windows(2).any(|pair| pair[0].row == pair[1].row);
        let rounds = [0.45 * usual - 0.5..1.7 * usual + 1.5, if may_wrap { 0.0 } else { 0.45 * usual }..f32::INFINITY];
        let mut matches = Matches::default();
        for lengths in rounds.into_iter().take(1 + usize::from(thorough)) {
            for piece in
                pieces.iter_mut().filter(|piece| piece.read.is_none() && lengths.contains(&length(&piece.strip)))
            {
                let reading = self.read(piece.strip.clone())?;
                let best = reading.candidates(&[]).swap_remove(0);
                piece.read = Some((reading, best));
            }
            matches = self.matches(&mut pieces, wanted)?;
            if !matches.alone.is_empty() {
                break;
            }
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
        // A text of about the right length that the engine cannot make out at all may be the one.
        let illegible = |(reading, best): &&(Reading, Candidate)| {
            let poor = weakness(&reading.strip).is_some() && best.score < -0.6 * best.glyphs.len() as f32;
            // Nothing so low is a word: it is a row of dots, or a dashed line.
            poor && reading.strip.text.height() > 7
                && best.glyphs.iter().filter(|glyph| glyph.is_alphanumeric()).count() >= 4
                && (2 * wanted.len() / 3..=3 * wanted.len() / 2).contains(&best.glyphs.len())
        };
        let illegible = pieces.iter().flat_map(|piece| &piece.read).find(illegible);
        matches.doubt = matches.doubt.or(illegible.and_then(|(reading, _)| weakness(&reading.strip)));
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
        let small = readings[0].strip.text.height() < 16 && readings[0].strip.noise > 0.0;
        let weighed = self.weigh(&mut readings, &Value::Literal(whole));
        for ((index, reading), best) in involved.into_iter().zip(readings).zip(read) {
            pieces[index].read = Some((reading, best));
        }
        let (verdict, rivals) = weighed?;
        let favourite = rivals.iter().max_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or(&rivals[0]);
        let seen: Vec<char> = run.iter().flat_map(|word| word.glyphs.clone()).collect();
        let alone = first.starts_piece && last.ends_piece;
        let shows_it = |rival: &Rival| match spelling(&rival.text) {
            glyphs if alone => names_the_same(without_speck(&glyphs, wanted), wanted),
            glyphs => names_the_same(&seen, wanted) && glyphs.windows(seen.len()).any(|part| part == seen),
        };
        // A place needs less proof than a value: doubt about the rest of a phrase, or about the height of a letter
        // in a word, is no doubt about where the word is.
        let is_number = wanted.iter().any(char::is_ascii_digit);
        let leader = if rivals[0].objection.is_none() || is_number { &rivals[0] } else { favourite };
        let likely = |rival: &Rival| shows_it(rival) && rival.score > -2.5 - 0.4 * rival.text.len() as f32;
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

/// The rim of a tick box is read as a quotation mark before its label.
fn without_speck<'a>(seen: &'a [char], wanted: &[char]) -> &'a [char] {
    match seen {
        ['\'' | '"' | '`', rest @ ..] if wanted[0].is_alphabetic() => rest,
        _ => seen,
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

fn pieces(layout: &Layout) -> Vec<Piece> {
    let rows = layout.rows.iter().enumerate();
    let boxes = rows.flat_map(|(index, row)| row.pieces.iter().map(move |&piece| (index, piece, row.bounds)));
    let piece = |(row, edges, line): (usize, Bounds, Bounds)| {
        let strip = remove_tick_box(Strip::lift(layout, edges, line)?, layout);
        Some(Piece { strip: remove_caret(strip, 2 * edges.height())?, row, read: None })
    };
    boxes.filter_map(piece).collect()
}

/// Where all glyphs get the same room, a blank is as wide as the gap between two menu titles elsewhere.
fn is_fixed_width_blank(before: &Line, after: &Line) -> bool {
    let counts = [before, after].map(|line| line.text.chars().count() as f32);
    let pitches = [before.area.width / counts[0], after.area.width / counts[1]];
    let pitch = (before.area.width + after.area.width) / (counts[0] + counts[1]);
    let even = counts[0].min(counts[1]) < 3.0 || (pitches[0] / pitches[1] - 1.0).abs() < 0.12;
    counts[0].max(counts[1]) >= 3.0
        && even
        && pitch >= 0.74 * before.area.height.min(after.area.height)
        && after.area.x - before.area.right() < 1.45 * pitch
}

fn words_of(pieces: &[Piece]) -> Vec<Word> {
    let mut words = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        let Some((reading, best)) = &piece.read else { continue };
        let mut spans = best.words();
        // A bullet, or what is left of a tick box, may stand too close for a blank.
        let signs = match best.glyphs[..] {
            ['O' | 'o' | '0', _, next, ..] if next.is_lowercase() => 1,
            _ => best.glyphs.iter().take_while(|glyph| !glyph.is_alphanumeric()).count(),
        };
        if signs > 0 && best.glyphs.get(signs).is_some_and(|glyph| glyph.is_uppercase()) && spans[0].end > signs {
            spans.insert(0, 0..signs);
            spans[1].start = signs;
        }
        words.extend(spans.into_iter().map(|span| Word {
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

/// The words from this one on, along the row and then on the line below, that read most like the wanted text,
/// if they are like it at all.
fn nearest_run<'a>(words: &'a [Word], first: usize, wanted: &[char]) -> Option<Vec<&'a Word>> {
    let folded = |glyphs: &[char]| glyphs.iter().flat_map(|glyph| glyph.to_lowercase()).collect::<Vec<char>>();
    let (mut run, mut glyphs, mut line) = (Vec::new(), Vec::new(), words[first].place);
    let mut best = (wanted.len() * 2 / 5 + 2, 0);
    let mut next = Some(first);
    while let Some(index) = next.filter(|_| glyphs.len() <= wanted.len()) {
        let word = &words[index];
        run.push(word);
        glyphs.extend(&word.glyphs);
        best = best.min((strsim::generic_levenshtein(&folded(&glyphs), &folded(wanted)), run.len()));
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
