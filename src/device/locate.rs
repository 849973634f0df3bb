//! Finds objects in a picture by their text, their icon or their anchor. A text must be a whole label.

use super::frame_query::FrameQuery;
use super::search_cache::Wanted;
use super::step_result::{StepResult, passing};
use crate::base::{Outcome, Rect, Value, Verdict};
use crate::gui_map::Locator;
use crate::vision::{self, Found, Side};

impl FrameQuery<'_> {
    /// The one place where something is.
    pub fn locate(&mut self, locator: &Locator) -> StepResult<Rect> {
        let places = self.places(locator, Wanted::All)?;
        only(&places, &self.describe(locator)?)
    }

    /// A place where something is. It may be on the screen several times.
    pub fn locate_any(&mut self, locator: &Locator) -> StepResult<Rect> {
        let places = self.places(locator, Wanted::Any)?;
        only(&places[..places.len().min(1)], &self.describe(locator)?)
    }

    pub fn is_there(&mut self, locator: &Locator) -> StepResult<bool> {
        self.places(locator, Wanted::Any).map(|places| self.is_any(&places))
    }

    /// How many times something is there. One more may still come, so the count must hold for the quiet time.
    pub fn count(&mut self, locator: &Locator) -> StepResult<usize> {
        let places = self.places(locator, Wanted::All)?;
        self.grounds.found_nothing = true;
        self.mark_met_by_silence();
        Ok(places.len())
    }

    /// Whether these words are there, alone or inside a phrase. Variables are not expanded.
    pub fn are_words_there(&mut self, text: &str, within: Rect) -> StepResult<bool> {
        let found = self.search_text(text, within, true, Wanted::Any);
        self.certain(found).map(|places| self.is_any(&places))
    }

    /// The one place of a text that a cell gives. Variables are not expanded.
    pub fn locate_text(&mut self, text: &str, within: Rect) -> StepResult<Rect> {
        only(&self.text_places(text, within)?, &format!("\"{text}\""))
    }

    /// Every place of a text that a cell gives. Variables are not expanded.
    pub fn text_places(&mut self, text: &str, within: Rect) -> StepResult<Vec<Rect>> {
        let found = self.search_text(text, within, self.in_phrase, Wanted::All);
        self.certain(found)
    }

    /// The verdict on an object that is found by its text: it shows that text, or nothing.
    pub fn judge_presence(&mut self, locator: &Locator, text: &str, value: &Value) -> StepResult<Verdict> {
        let text = self.expand(text)?;
        if locator.in_phrase == Some(false) {
            let is_there = self.is_there(locator)?;
            return self.compare(value, if is_there { &text } else { "" });
        }
        let in_any_phrase = Locator { in_phrase: Some(true), ..locator.clone() };
        // The search that the expectation suggests comes first, so that a right screen is searched once.
        if value.accepts("") && !value.accepts(&text) && self.is_there(&in_any_phrase).is_ok_and(|there| !there) {
            return self.compare(value, "");
        }
        let found = self.places(locator, Wanted::Any)?.first().copied();
        let verdict = self.compare(value, if found.is_some() { &text } else { "" });
        if let Some(place) = found {
            let shows_phrase = locator.matches_in_phrase() && !matches!(value, Value::Capture);
            let phrase = shows_phrase.then(|| self.phrase_at(place)).flatten();
            return match phrase {
                Some(phrase) => passing(Verdict::compared(verdict.is_ok(), phrase)),
                None => verdict,
            };
        }
        match self.phrase_around(locator) {
            Ok(Some(doubt)) if verdict.is_ok() => Err(doubt.into()),
            Ok(Some(doubt)) => Err(Verdict { outcome: Outcome::Failed, ..doubt }.into()),
            Err(doubt) if verdict.is_ok() => Err(doubt),
            _ => verdict,
        }
    }

    /// As `is_there`, for a check. A label that is only a part of a longer text is neither there nor absent.
    pub fn is_shown(&mut self, locator: &Locator) -> StepResult<bool> {
        if self.is_there(locator)? {
            return Ok(true);
        }
        self.phrase_around(locator)?.map_or(Ok(false), |doubt| Err(doubt.into()))
    }

    /// The doubt about a label that was not found as a whole, if a longer text holds its words.
    ///
    /// "Error 404" may be the "Error" that must not show, but "Not Connected" is no "Connected". Only the map can tell.
    fn phrase_around(&mut self, locator: &Locator) -> StepResult<Option<Verdict>> {
        let Some(text) = locator.text.as_ref().filter(|_| locator.in_phrase.is_none()) else { return Ok(None) };
        let places = self.places(&Locator { in_phrase: Some(true), ..locator.clone() }, Wanted::Any)?;
        let Some(&place) = places.first() else { return Ok(None) };
        let (text, phrase) = (self.expand(text)?, self.phrase_at(place).unwrap_or_default());
        let remark = format!(
            "\"{text}\" is only a part of the text \"{phrase}\"; \
             add in_phrase = true in the map if that counts, or in_phrase = false if it does not"
        );
        Ok(Some(Verdict::unreadable(remark).seeing(phrase)))
    }

    /// The whole text that a place is a part of.
    fn phrase_at(&mut self, place: Rect) -> Option<String> {
        let line = Rect { x: self.area.x, width: self.area.width, ..place.grown(place.height) }.clipped(self.area);
        let parts: Vec<String> =
            self.words(line).into_iter().filter(|part| part.area.overlaps(place)).map(|part| part.text).collect();
        (!parts.is_empty()).then(|| parts.join(" "))
    }

    /// An absence must hold for the quiet time, on a screen that is alive.
    fn is_any(&mut self, places: &[Rect]) -> bool {
        if places.is_empty() {
            self.mark_met_by_silence();
        }
        !places.is_empty()
    }

    fn describe(&self, locator: &Locator) -> StepResult<String> {
        Ok(match (locator.texts().next(), locator.icons.first()) {
            (_, Some(icon)) => format!("the icon {}", icon.path.file_name().unwrap_or_default().display()),
            (text, None) => format!("\"{}\"", self.expand(text.unwrap_or_default())?),
        })
    }

    fn places(&mut self, locator: &Locator, mut wanted: Wanted) -> StepResult<Vec<Rect>> {
        if let Some(area) = locator.fixed() {
            return Ok(vec![self.rests_on(area)]);
        }
        if locator.nth.is_some() {
            wanted = Wanted::All;
        }
        let bounds = locator.bounds(self.area);
        let (mut within, mut first_anchor) = (bounds, None);
        for (text, side) in [(&locator.right_of, Side::Right), (&locator.below, Side::Below)] {
            let Some(text) = text else { continue };
            let anchor = self.locate_text(&self.expand(text)?, bounds)?;
            (first_anchor, wanted) = (first_anchor.or(Some((anchor, side))), Wanted::All);
            within = within.clipped(next_to(anchor, side));
        }
        let mut places = match (&locator.text, &locator.icons[..], first_anchor) {
            (Some(text), ..) => {
                let found = self.search_text(&self.expand(text)?, within, locator.matches_in_phrase(), wanted);
                self.certain(found)?
            }
            (_, icons @ [_, ..], _) => {
                let found = match self.search_icons(icons, within)? {
                    Found::AtLeast(places, _) if wanted == Wanted::Any => Found::among(places),
                    found => found,
                };
                self.certain(found)?
            }
            (.., Some((anchor, side))) => {
                // A text may still appear anywhere beside the anchor.
                let beside = vision::beside(self.picture, anchor, side, bounds);
                self.rests_on(if side == Side::Right { within } else { beside.unwrap_or(within) });
                let place = beside.unwrap_or(within.grown(-2.0));
                self.is_about(place);
                vec![self.rests_on(place)]
            }
            _ => vec![within],
        };
        if let Some(nth) = locator.nth {
            // Another match may come or go before it.
            self.rests_on(within);
            return Ok(places.get(nth).copied().into_iter().collect());
        }
        // If several sections have the same label, the one nearest to the anchor is meant.
        if let (Some((anchor, _)), 2..) = (first_anchor, places.len()) {
            let distance = |place: &Rect| place.centre().distance(anchor.centre());
            let nearest = places.iter().map(distance).fold(f32::MAX, f32::min);
            places.retain(|place| distance(place) < nearest + anchor.height);
        }
        Ok(places)
    }

    /// The places of a search, unless the picture leaves doubt.
    fn certain(&mut self, found: Found) -> StepResult<Vec<Rect>> {
        self.grounds.found_nothing |= matches!(found, Found::Absent | Found::Unsure(_) | Found::AtLeast(..));
        let places = match found {
            Found::One(place) => vec![place],
            Found::Several(places) => places,
            Found::Absent => Vec::new(),
            Found::Unsure(why) | Found::AtLeast(_, why) => return Err(Verdict::unreadable(why).into()),
        };
        self.grounds.saw_content |= !places.is_empty();
        Ok(places.into_iter().map(|place| self.rests_on(place)).collect())
    }
}

/// The part of the screen on one side of an anchor.
fn next_to(anchor: Rect, side: Side) -> Rect {
    match side {
        Side::Right => {
            Rect::from_edges(anchor.right(), anchor.y - anchor.height, f32::MAX, anchor.bottom() + anchor.height)
        }
        Side::Below => Rect::from_edges(0.0, anchor.bottom(), f32::MAX, f32::MAX),
    }
}

/// The one place in a list. Two equally good matches are an error, because choosing one would be a guess.
pub fn only(places: &[Rect], what: &str) -> StepResult<Rect> {
    match places {
        [place] => Ok(*place),
        [] => Err(Verdict::failed(format!("{what} is not on the screen")).into()),
        [first, second, ..] => Err(Verdict::unreadable(format!(
            "{what} is on the screen {} times, first at {first} and {second}; \
             choose one in the map with within, right_of, below or nth",
            places.len()
        ))
        .into()),
    }
}
