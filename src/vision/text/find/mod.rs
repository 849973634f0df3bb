//! Finds a text on a screen. Each place that reads like it gets the same verdict as a box would.

mod absence;
mod by_outline;
mod labels;
mod runs;

use std::rc::Rc;

use super::detect::{Source, sort_in_reading_order};
use super::engine::alphabets::Engine;
use super::judge::display::judge_found_display;
use super::reader::Reader;
use super::reading::{Part, Reading};
use super::scene::{PieceText, Reuse, Scene};
use super::script::spelling;
use super::shape::{differs_only_in_size, usual_length};
use super::thresholds::{DOUBTFUL_MATCH, HOPELESS_MATCH};
use super::words::{Profile, words};
use crate::base::{Outcome, Rect, Value, Verdict};
use crate::vision::pixels::gray::Bounds;
use crate::vision::pixels::picture::Picture;
use labels::Page;
use runs::{Run, runs_like};

#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    One(Rect),
    /// Equally good matches, in reading order.
    Several(Vec<Rect>),
    /// These are certain, and something else may be it too, for the given reason.
    AtLeast(Vec<Rect>, String),
    Absent,
    /// Something may be it, and the picture cannot tell.
    Unsure(String),
}

impl Found {
    pub fn among(places: Vec<Rect>) -> Found {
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
}

/// A text that stands by itself on the screen: a list row, a menu title, a table cell, a key.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundText {
    pub area: Rect,
    pub text: String,
    pub sure: bool,
}

/// The text of a search, prepared.
struct Wanted {
    glyphs: Vec<char>,
    value: Value,
    engine: Engine,
    /// The length of its shortest word and of all of it, in heights of the text.
    shortest_word: f32,
    length: f32,
}

/// What a search has found so far.
#[derive(Default)]
struct Matches {
    whole: Vec<Bounds>,
    in_phrase: Vec<Bounds>,
    doubt: Option<String>,
    /// Whole labels that read as the text, and did not pass. Each may be a second copy.
    doubtful: Vec<Bounds>,
}

impl Reader {
    /// Finds a text as whole words. A whole label is preferred to the same words in a longer phrase.
    pub fn find(&mut self, picture: &Picture, search: Search) -> Found {
        self.search(picture, search).unwrap_or_else(Found::Unsure)
    }

    /// Every label on a part of the screen, in reading order.
    pub fn words(&mut self, picture: &Picture, within: Rect) -> Vec<FoundText> {
        let unread = FoundText { area: within, text: String::new(), sure: false };
        self.labels(picture, within).unwrap_or_else(|_| vec![unread])
    }

    fn labels(&mut self, picture: &Picture, within: Rect) -> Result<Vec<FoundText>, String> {
        // A list of all texts must not depend on earlier pictures, in which a line may have been only half there.
        let (engine, mut scene) = (self.engine_for("")?, self.scenes.take(picture, within, Reuse::Nothing)?);
        self.read_pieces(&mut scene, &engine, |scene, index| scene.pieces[index].source != Source::Shadow)?;
        let page = Page::of(&scene.pieces);
        tracing::trace!("labels: {}", page.described());
        let mut labels: Vec<(Bounds, bool, String)> = Vec::new();
        for label in 0..page.labels.len() {
            let core = page.core(label);
            if core
                .iter()
                .map(|&at| page.words[at].word)
                .all(|word| word.is_mark && !word.is_clear_text() || word.glyphs == ['|'])
            {
                continue;
            }
            let run = Run::of_words(&page, &core);
            let verdict = self.verify(&scene, &page, &run, &Value::Capture, &engine)?;
            let new = (run.place(&page), verdict.is_pass(), verdict.seen.unwrap_or_default());
            // Two detected lines may hold the same words.
            match labels.iter_mut().find(|old| old.0.grown(2, 2).holds(new.0) && new.0.grown(2, 2).holds(old.0)) {
                Some(old) if !old.1 => *old = new,
                Some(_) => {}
                None => labels.push(new),
            }
        }
        // A row that cannot be read at all must not be missing from a list.
        let unread = scene.pieces.iter().filter(|piece| piece.read.as_ref().is_some_and(|read| read.words.is_empty()));
        let unread = unread.map(|piece| piece.place.text).filter(|text| text.height() >= 9 && length(*text) > 2.0);
        labels.extend(unread.map(|text| (text, false, String::new())));
        sort_in_reading_order(&mut labels, |label| label.0);
        let found =
            |(place, sure, text): (Bounds, _, _)| FoundText { area: scene.picture.to_screen(place.rect()), text, sure };
        let labels = labels.into_iter().map(found).filter(|label| within.holds(label.area.centre())).collect();
        self.scenes.keep(scene);
        Ok(labels)
    }

    fn search(&mut self, picture: &Picture, search: Search) -> Result<Found, String> {
        let glyphs = spelling(search.text);
        let value = match glyphs[..] {
            [] => return Ok(Found::Absent),
            // A key's lone letter has no case that a camera could tell.
            [letter] if differs_only_in_size(letter) => {
                Value::matching(&format!("(?i){letter}")).map_err(|it| it.message)?
            }
            _ => Value::Literal(search.text.into()),
        };
        let shortest_word =
            search.text.split_whitespace().map(|word| usual_length(&spelling(word))).fold(f32::MAX, f32::min);
        let wanted = Wanted {
            length: usual_length(&glyphs),
            glyphs,
            value,
            engine: self.engine_for(search.text)?,
            shortest_word,
        };
        let mut scene = self.scenes.take(picture, search.within, Reuse::UnchangedRows)?;
        let found = self.search_scene(&mut scene, &wanted, search);
        self.scenes.keep(scene);
        found
    }

    /// Reads the lines whose shape could be the text as a label. Only if none is, the other lines are read too.
    fn search_scene(&mut self, scene: &mut Scene, wanted: &Wanted, search: Search) -> Result<Found, String> {
        let within = Bounds::nearest(scene.picture.to_pixels(search.within));
        self.read_pieces(scene, &wanted.engine, |scene, index| could_be_label(scene, index, wanted))?;
        let mut matches = self.matches(scene, wanted, within)?;
        if matches.whole.is_empty() {
            self.read_pieces(scene, &wanted.engine, |scene, index| {
                let piece = &scene.pieces[index];
                let is_leftover = scene.has_detector && piece.source != Source::Detector;
                length(piece.place.text) >= if is_leftover { 0.6 * wanted.length } else { 0.4 * wanted.shortest_word }
            })?;
            matches = self.matches(scene, wanted, within)?;
        }
        let on_screen = |mut places: Vec<Bounds>| {
            sort_in_reading_order(&mut places, |place| *place);
            Found::among(places.into_iter().map(|place| scene.picture.to_screen(place.rect())).collect())
        };
        let Matches { whole, in_phrase, doubt, doubtful } = matches;
        let has_doubtful_copy =
            doubtful.iter().any(|place| !whole.iter().any(|known| known.meets(place.grown(-1, -1))));
        Ok(match doubt {
            Some(why) if has_doubtful_copy && whole.len() < 2 => Found::Unsure(why),
            _ if !whole.is_empty() => on_screen(whole),
            _ if search.in_phrase && !in_phrase.is_empty() => on_screen(in_phrase),
            _ => doubt
                .or_else(|| absence::read_but_not_verified(scene, &wanted.glyphs, within, &in_phrase))
                .or_else(|| absence::illegible(scene, &wanted.glyphs, within))
                .map_or(Found::Absent, Found::Unsure),
        })
    }

    fn read_pieces(
        &mut self,
        scene: &mut Scene,
        engine: &Engine,
        is_needed: impl Fn(&Scene, usize) -> bool,
    ) -> Result<(), String> {
        for index in 0..scene.pieces.len() {
            scene.pieces[index].read.take_if(|read| read.engine != *engine);
            if scene.pieces[index].read.is_none() && is_needed(scene, index) {
                let mut text = self.read_piece(scene, index, engine)?;
                if let Some(first) = text.words.first()
                    && let Some(place) = scene.after_mark(index, first)?
                {
                    scene.pieces[index].place = place;
                    text = self.read_piece(scene, index, engine)?;
                }
                scene.pieces[index].read = Some(Rc::new(text));
            }
        }
        Ok(())
    }

    fn read_piece(&mut self, scene: &Scene, index: usize, engine: &Engine) -> Result<PieceText, String> {
        let line = scene.line(index);
        // A lone dash may be the minus of the number after it, and engines read nothing there.
        let scan = match line.ink.text.height() < 6 {
            true => self.read(Rc::new(line.clone()), Part::all_of(&line), engine)?.opinions.engine.remove(0),
            false => self.clearest_scan(&line, engine)?,
        };
        tracing::trace!("line {}: {:?}", line.place.text.rect(), scan.best());
        let mut words = words(&line, &scan);
        if let Some(last) = words.last_mut() {
            last.is_mark = last.may_be_mark() && scene.has_mark_at(last.place)?;
        }
        Ok(PieceText { engine: engine.clone(), scan, words })
    }

    fn matches(&mut self, scene: &mut Scene, wanted: &Wanted, within: Bounds) -> Result<Matches, String> {
        let has_blanks = wanted.shortest_word < wanted.length;
        let likely_runs = |scene: &Scene, page: &Page| {
            let runs = runs_like(page, &wanted.glyphs, has_blanks).into_iter();
            let rated = runs.filter(|run| within.rect().holds(run.place(page).rect().centre()));
            let rated = rated.map(|run| (behind(scene, page, &run, &wanted.glyphs), run));
            rated.filter(|(behind, run)| *behind < HOPELESS_MATCH || is_close(run, wanted)).collect::<Vec<_>>()
        };
        // What stands beside a match decides whether it is a whole label.
        let page = Page::of(&scene.pieces);
        let places: Vec<Bounds> = likely_runs(scene, &page).iter().map(|(_, run)| run.place(&page)).collect();
        self.read_pieces(scene, &wanted.engine, |scene, index| {
            places.iter().any(|place| place.grown(3 * place.height() / 2, 0).meets(scene.pieces[index].place.text))
        })?;
        let page = Page::of(&scene.pieces);
        tracing::trace!("labels: {}", page.described());
        let mut runs = likely_runs(scene, &page);
        runs.sort_by_key(|(_, run)| (run.distance, run.has_decoration(&page)));
        let (mut matches, mut other_texts) = (Matches::default(), Vec::<(Bounds, usize)>::new());
        for (behind, run) in runs {
            let (place, is_whole) = (run.place(&page), run.is_whole_label(&page));
            let is_known = matches.whole.iter().chain(&matches.in_phrase).any(|known| known.meets(place.grown(-1, -1)));
            let matters = matches.whole.is_empty() || is_whole && behind < DOUBTFUL_MATCH;
            // Words that are clearly another text do not become doubtful by taking in the icon beside them.
            let is_settled = other_texts.iter().any(|&(other, distance)| {
                other.meets(place.grown(-1, -1))
                    && (run.has_decoration(&page) || place.holds(other) && distance < run.distance)
            });
            if is_known || is_settled || !matters {
                continue;
            }
            let verdict = self.verify(scene, &page, &run, &wanted.value, &wanted.engine)?;
            match verdict.outcome {
                Outcome::Passed if is_whole => matches.whole.push(place),
                Outcome::Passed => {
                    matches.in_phrase.push(place);
                    if !run.is_inside_phrase(&page) {
                        let place = scene.picture.to_screen(place.rect());
                        matches.doubt = Some(format!(
                            "the text at {place} reads as it, but may belong to what stands beside it; give the object a box"
                        ));
                    }
                }
                outcome
                    if behind < DOUBTFUL_MATCH
                        || is_close(&run, wanted) && (outcome == Outcome::Unreadable || run.is_shaky(&page)) =>
                {
                    if is_whole && run.distance == 0 && outcome == Outcome::Unreadable && wanted.glyphs.len() > 1 {
                        matches.doubtful.push(place);
                    }
                    let place = scene.picture.to_screen(place.rect());
                    let seen = || {
                        format!(
                            "it reads \"{}\", but not clearly enough; improve the picture",
                            verdict.seen.unwrap_or_default()
                        )
                    };
                    matches
                        .doubt
                        .get_or_insert(format!("the text at {place} may be it: {}", verdict.why.unwrap_or_else(seen)));
                }
                Outcome::Failed => other_texts.push((place, run.distance)),
                Outcome::Unreadable => {}
            }
        }
        Ok(matches)
    }

    /// The verdict on a run of words in the present picture.
    fn verify(
        &mut self,
        scene: &Scene,
        page: &Page,
        run: &Run,
        value: &Value,
        engine: &Engine,
    ) -> Result<Verdict, String> {
        let read = |(piece, part)| self.read(Rc::new(scene.line(piece)), part, engine);
        let mut readings: Vec<Reading> = run.parts(page).into_iter().map(read).collect::<Result<_, _>>()?;
        if let [line] = &readings[..]
            && let Some(verdict) = judge_found_display(line, value)?
        {
            return Ok(verdict);
        }
        Ok(self.weigh(&mut readings, value)?.verdict)
    }
}

/// A text's width in its own heights.
fn length(text: Bounds) -> f32 {
    text.width() as f32 / text.height().max(1) as f32
}

/// Whether a line has about the length of the wanted text, or a part of it that wide gaps set off has.
fn could_be_label(scene: &Scene, index: usize, wanted: &Wanted) -> bool {
    let lengths = 0.5 * wanted.length - 0.3..1.6 * wanted.length + 1.8;
    let own = length(scene.pieces[index].place.text);
    if own < lengths.end {
        return own >= lengths.start && scene.pieces[index].source != Source::Shadow;
    }
    let line = scene.line(index);
    Profile::of(&line).stretches(0..i32::MAX, line.ink.text.height() / 2).len() > 1
}

/// Whether a run differs from the wanted text by so little that an engine may have misread it.
fn is_close(run: &Run, wanted: &Wanted) -> bool {
    4 * run.distance <= wanted.glyphs.len()
}

/// How much less likely the wanted text is than the best reading of a run, as a logarithm.
fn behind(scene: &Scene, page: &Page, run: &Run, wanted: &[char]) -> f32 {
    let parts = run.parts(page).into_iter();
    let scans = parts.filter_map(|(piece, part)| Some(scene.pieces[piece].read.as_ref()?.scan.part(&part.columns)));
    let joined = scans.reduce(|mut all, next| {
        all.lattice.append(&next.lattice);
        all
    });
    // An icon reads as nothing in particular, so every text is near its best reading. That does not count.
    let least = -1.0 - 0.4 * wanted.len() as f32;
    joined.map_or(0.0, |scan| scan.lattice.score(&scan.best().0).max(least) - scan.lattice.score(wanted))
}
