//! One still picture, and the questions that can be asked of it. It notes what each answer rests on.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::step_result::{StepResult, passing};
use crate::base::{Problem, Rect, Value, Variables, Verdict};
use crate::gui_map::{IconFile, Locator, Object};
use crate::vision::{self, Found, FoundText, Glyphs, Icon, Picture, Reader, Search, Side};

/// Texts whose last place is kept. Variables can make ever new ones.
const PLACES_KEPT: usize = 1000;

/// What outlasts a picture: the engine, the files that the map names, and where each text was last time.
pub(super) struct VisionCache {
    reader: Rc<RefCell<Reader>>,
    icons: HashMap<PathBuf, Icon>,
    glyphs: HashMap<PathBuf, Glyphs>,
    last_seen: HashMap<String, Rect>,
    /// Something that took long to make out, and the part of the picture that showed it.
    kept: Option<(Picture, Box<dyn Any>)>,
}

impl VisionCache {
    pub fn new(reader: Rc<RefCell<Reader>>) -> VisionCache {
        VisionCache { reader, icons: HashMap::new(), glyphs: HashMap::new(), last_seen: HashMap::new(), kept: None }
    }
}

fn loaded<'a, T>(
    cache: &'a mut HashMap<PathBuf, T>,
    path: &Path,
    load: impl FnOnce() -> Result<T, Problem>,
) -> StepResult<&'a T> {
    Ok(match cache.entry(path.into()) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => entry.insert(load()?),
    })
}

pub struct FrameQuery<'a> {
    pub picture: &'a Picture,
    /// What is being looked at. The picture reaches a little further.
    pub area: Rect,
    cache: &'a mut VisionCache,
    variables: &'a Variables,
    focus: Option<Rect>,
    /// Something was not found, so a change anywhere in the area matters.
    searched: bool,
    met_by_silence: bool,
}

impl<'a> FrameQuery<'a> {
    pub(super) fn new(
        picture: &'a Picture,
        area: Rect,
        cache: &'a mut VisionCache,
        variables: &'a Variables,
    ) -> FrameQuery<'a> {
        FrameQuery { picture, area, cache, variables, focus: None, searched: false, met_by_silence: false }
    }

    /// The part of the area that the answers rest on, unless it is all; and whether they must hold for a while.
    pub(super) fn grounds(&self) -> (Option<Rect>, bool) {
        (self.focus.filter(|_| !self.searched), self.met_by_silence)
    }

    pub fn rests_on(&mut self, area: Rect) -> Rect {
        let part = area.clipped(self.picture.area);
        self.focus = Some(self.focus.map_or(part, |focus| focus.union(part)));
        area
    }

    /// Says that a device that has not answered yet would give the same answer.
    pub fn mark_met_by_silence(&mut self) {
        self.met_by_silence = true;
    }

    /// Compares something that was seen for certain with what a cell expects.
    pub fn compare(&mut self, value: &Value, seen: &str) -> StepResult<Verdict> {
        self.met_by_silence |= value.is_met_by_silence();
        passing(Verdict::compared(value.accepts(seen), seen))
    }

    /// The verdict on the text in a box.
    pub fn judge(&mut self, area: Rect, value: &Value) -> Verdict {
        self.met_by_silence |= value.is_met_by_silence();
        self.cache.reader.borrow_mut().judge(self.picture, area, value)
    }

    /// The verdict on the text in a box, where something that is no part of it stands close by.
    pub fn judge_apart(&mut self, area: Rect, neighbour: Rect, value: &Value) -> Verdict {
        self.met_by_silence |= value.is_met_by_silence();
        let all = self.picture.area;
        let (middle, keep) =
            (area.centre(), |left, top, right, bottom| Rect::from_edges(left, top, right, bottom).union(area));
        let own = match (middle.x < neighbour.x, middle.x > neighbour.right(), middle.y < neighbour.centre().y) {
            (true, ..) => keep(all.x, all.y, neighbour.x, all.bottom()),
            (_, true, _) => keep(neighbour.right(), all.y, all.right(), all.bottom()),
            (.., true) => keep(all.x, all.y, all.right(), neighbour.y),
            _ => keep(all.x, neighbour.bottom(), all.right(), all.bottom()),
        };
        self.cache.reader.borrow_mut().judge(&self.picture.crop(own), area, value)
    }

    /// The verdict on the text that an object shows.
    pub fn read(&mut self, object: &Object, value: &Value) -> StepResult<Verdict> {
        if let Some(text) = &object.locator.text {
            let shown = if self.is_there(&object.locator)? { self.variables.expand(text)? } else { "".into() };
            return self.compare(value, &shown);
        }
        let area = self.locate(&object.locator)?;
        if let Some(folder) = &object.glyphs {
            self.met_by_silence |= value.is_met_by_silence();
            return passing(loaded(&mut self.cache.glyphs, folder, || Glyphs::load(folder))?.judge(
                self.picture,
                area,
                value,
            ));
        }
        if let Some(prompt) = &object.placeholder {
            let prompt = Value::Literal(self.variables.expand(prompt)?.into());
            if self.judge(area, &prompt).is_pass() {
                return self.compare(value, "");
            }
        }
        passing(self.judge(area, value))
    }

    /// Keeps what was made out in a part of the picture, for as long as that looks the same.
    pub fn keep<T: Any>(&mut self, area: Rect, finding: T) {
        self.cache.kept = Some((self.picture.crop(area), Box::new(finding)));
    }

    pub fn recall<T: Any + Clone>(&mut self) -> Option<T> {
        let (old, finding) = self.cache.kept.as_ref()?;
        let same = self.picture.area.contains(old.area) && !vision::differs(old, self.picture, old.area);
        finding.downcast_ref().filter(|_| same).cloned()
    }

    pub fn words(&mut self, within: Rect) -> Vec<FoundText> {
        self.cache.reader.borrow_mut().words(self.picture, within)
    }

    pub fn likeness(&mut self, icon: &IconFile, area: Rect) -> StepResult<f32> {
        let picture = self.picture;
        Ok(self.icon(icon)?.likeness(picture, area))
    }

    fn icon(&mut self, file: &IconFile) -> StepResult<&Icon> {
        loaded(&mut self.cache.icons, &file.path, || Icon::load(&file.path, file.scale))
    }

    /// The one place where something is.
    pub fn locate(&mut self, locator: &Locator) -> StepResult<Rect> {
        let places = self.places(locator)?;
        only(&places, &self.describe(locator)?)
    }

    /// Whether something is there, however often.
    pub fn locate_any(&mut self, locator: &Locator) -> StepResult<Rect> {
        let places = self.places(locator)?;
        only(&places[..places.len().min(1)], &self.describe(locator)?)
    }

    pub fn is_there(&mut self, locator: &Locator) -> StepResult<bool> {
        self.places(locator).map(|places| self.is_any(&places))
    }

    /// For a text in which `${…}` is no variable any more.
    pub fn is_text_there(&mut self, text: &str, within: Rect) -> StepResult<bool> {
        self.text_places(text, within).map(|places| self.is_any(&places))
    }

    /// That something is not there must hold for a while.
    fn is_any(&mut self, places: &[Rect]) -> bool {
        self.met_by_silence |= places.is_empty();
        !places.is_empty()
    }

    /// The one place of a text that a cell gives, in which `${…}` is no variable any more.
    pub fn locate_text(&mut self, text: &str, within: Rect) -> StepResult<Rect> {
        only(&self.text_places(text, within)?, &format!("\"{text}\""))
    }

    pub fn expand(&self, text: &str) -> StepResult<String> {
        Ok(self.variables.expand(text)?.into())
    }

    fn describe(&self, locator: &Locator) -> StepResult<String> {
        Ok(match (locator.texts().next(), &locator.icon) {
            (_, Some(icon)) => format!("the icon {}", icon.path.file_name().unwrap_or_default().display()),
            (text, None) => format!("\"{}\"", self.expand(text.unwrap_or_default())?),
        })
    }

    fn places(&mut self, locator: &Locator) -> StepResult<Vec<Rect>> {
        if let Some(area) = locator.fixed() {
            return Ok(vec![self.rests_on(area)]);
        }
        let mut within = locator.bounds(self.area);
        let mut neighbour = None;
        for (text, side) in [(&locator.right_of, Side::Right), (&locator.below, Side::Below)] {
            let Some(text) = text else { continue };
            let anchor = self.locate_text(&self.expand(text)?, locator.bounds(self.area))?;
            neighbour = neighbour.or(Some((anchor, side)));
            within = within.clipped(match side {
                Side::Right => Rect::from_edges(
                    anchor.right(),
                    anchor.y - anchor.height,
                    f32::MAX,
                    anchor.bottom() + anchor.height,
                ),
                Side::Below => Rect::from_edges(0.0, anchor.bottom(), f32::MAX, f32::MAX),
            });
        }
        let mut places = match (&locator.text, &locator.icon, neighbour) {
            (Some(text), ..) => self.text_places(&self.expand(text)?, within)?,
            (_, Some(icon), _) => {
                let picture = self.picture;
                let found = self.icon(icon)?.find(picture, within);
                self.sure(found)?
            }
            (.., Some((anchor, side))) => {
                // A text may yet appear anywhere beside the anchor.
                let beside = vision::beside(self.picture, anchor, side, locator.bounds(self.area));
                self.rests_on(if side == Side::Right { within } else { beside.unwrap_or(within) });
                vec![self.rests_on(beside.unwrap_or(within.grown(-2.0)))]
            }
            _ => vec![within],
        };
        // Of the same label in several sections, the anchor's is the one nearest to it.
        if let (Some((anchor, _)), 2..) = (neighbour, places.len()) {
            let distance = |place: &Rect| place.centre().distance(anchor.centre());
            let nearest = places.iter().map(distance).fold(f32::MAX, f32::min);
            places.retain(|place| distance(place) < nearest + anchor.height);
        }
        Ok(places)
    }

    pub fn text_places(&mut self, text: &str, within: Rect) -> StepResult<Vec<Rect>> {
        let last_seen = self.cache.last_seen.get(text).copied().filter(|place| within.contains(*place));
        let found =
            self.cache.reader.borrow_mut().find(self.picture, Search { text, within, in_phrase: true, last_seen });
        if let Found::One(place) = found {
            if self.cache.last_seen.len() >= PLACES_KEPT {
                self.cache.last_seen.clear();
            }
            self.cache.last_seen.insert(text.into(), place);
        }
        self.sure(found)
    }

    fn sure(&mut self, found: Found) -> StepResult<Vec<Rect>> {
        self.searched |= matches!(found, Found::Absent | Found::Unsure(_));
        let places = match found {
            Found::One(place) => vec![place],
            Found::Several(places) => places,
            Found::Absent => Vec::new(),
            Found::Unsure(why) => return Err(Verdict::unreadable(why).into()),
        };
        Ok(places.into_iter().map(|place| self.rests_on(place)).collect())
    }
}

/// Two equally good matches are an error, not a guess.
pub fn only(places: &[Rect], what: &str) -> StepResult<Rect> {
    match places {
        [place] => Ok(*place),
        [] => Err(Verdict::failed(format!("{what} is not on the screen")).into()),
        [first, second, ..] => Err(Verdict::unreadable(format!(
            "{what} is on the screen {} times, first at {first} and {second}; say which in the map, with within, right_of or below",
            places.len()
        ))
        .into()),
    }
}
