//! Remembers the last searches for texts, so that only the changed part of a picture is searched again.

use std::collections::VecDeque;

use crate::base::Rect;
use crate::vision::{Found, Picture, Reader, Search, changed_tiles, differs};

/// A step searches for a few texts: its screen, its object with an anchor or two, and the pop-ups.
const KEPT: usize = 8;
/// How far above and below a change is searched, in screen units. It covers the other line of a wrapped label.
const BAND_MARGIN: f32 = 48.0;
/// If more of the area than this must be searched again, all of it is.
const LARGEST_BAND: f32 = 0.6;

struct PastSearch {
    text: String,
    within: Rect,
    in_phrase: bool,
    picture: Picture,
    places: Vec<Rect>,
    /// There may be more places.
    is_partial: bool,
}

#[derive(Default)]
pub struct SearchCache(VecDeque<PastSearch>);

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// Every place of the text, so that a second equal button is noticed.
    All,
    /// One place is enough.
    Any,
}

impl SearchCache {
    pub fn find(&mut self, reader: &mut Reader, picture: &Picture, search: Search, wanted: Wanted) -> Found {
        let is_same = |past: &PastSearch| {
            (past.text.as_str(), past.within, past.in_phrase) == (search.text, search.within, search.in_phrase)
        };
        let past = self.0.iter().position(is_same).and_then(|index| self.0.remove(index));
        let past = match past.filter(|past| past.still_holds(reader, picture, search, wanted)) {
            Some(past) => past,
            None => {
                let quick = (wanted == Wanted::Any).then(|| reader.find_by_outline(picture, search)).flatten();
                let places = match quick.map_or_else(|| reader.find(picture, search), Found::One) {
                    Found::One(place) => vec![place],
                    Found::Several(places) => places,
                    Found::Absent => Vec::new(),
                    unsure @ (Found::Unsure(_) | Found::AtLeast(..)) => return unsure,
                };
                let (Search { text, within, in_phrase }, is_partial) = (search, quick.is_some());
                PastSearch { text: text.into(), within, in_phrase, picture: picture.crop(within), places, is_partial }
            }
        };
        let found = Found::among(past.places.clone());
        self.0.push_front(past);
        self.0.truncate(KEPT);
        found
    }
}

impl PastSearch {
    fn still_holds(&self, reader: &mut Reader, picture: &Picture, search: Search, wanted: Wanted) -> bool {
        let area = self.picture.area;
        let is_unchanged = |part: Rect| !differs(&self.picture, picture, part.clipped(area));
        if !picture.area.grown(1.0).contains(area) || self.is_partial && wanted == Wanted::All {
            return false;
        }
        if wanted == Wanted::Any && self.places.first().is_some_and(|place| is_unchanged(place.grown(place.height))) {
            return true;
        }
        if is_unchanged(area) {
            return true;
        }
        let Some(changed) = changed_tiles(&self.picture, picture, area).into_iter().reduce(Rect::union) else {
            return false;
        };
        let band = Rect { x: area.x, width: area.width, ..changed.grown(BAND_MARGIN) }.clipped(search.within);
        band.height <= LARGEST_BAND * area.height
            && self.places.iter().all(|place| !place.overlaps(band))
            && reader.find(picture, Search { within: band, ..search }) == Found::Absent
    }
}
