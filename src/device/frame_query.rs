//! Answers questions about one picture, and notes what each answer rests on.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::search_cache::{SearchCache, Wanted};
use super::step_result::{StepResult, passing};
use crate::base::{Problem, Rect, Value, Variables, Verdict};
use crate::gui_map::IconFile;
use crate::vision::{self, Found, FoundText, Glyphs, Icon, IconMatch, Picture, Reader, Search};

/// What is kept from one picture to the next: the OCR engine, the files that the map names, and earlier results.
pub(super) struct VisionCache {
    reader: Rc<RefCell<Reader>>,
    icons: HashMap<PathBuf, Icon>,
    glyphs: HashMap<PathBuf, Glyphs>,
    searches: SearchCache,
    /// A result that took long to compute, and the part of the picture that it came from.
    kept: Option<(Picture, Box<dyn Any>)>,
    pub candidate: Option<Candidate>,
}

/// A picture that GEN has captured, and where it goes once it is approved.
pub struct Candidate {
    pub picture: Picture,
    pub folder: PathBuf,
    /// What follows its name, such as `.png`.
    pub suffix: String,
}

impl VisionCache {
    pub fn new(reader: Rc<RefCell<Reader>>) -> VisionCache {
        let (icons, glyphs, searches) = Default::default();
        VisionCache { reader, icons, glyphs, searches, kept: None, candidate: None }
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

/// What the answers about a picture rest on.
#[derive(Default)]
pub(super) struct Grounds {
    /// The part of the area that they depend on. Nothing if they depend on all of it.
    pub focus: Option<Rect>,
    /// The place of the value itself, where the focus holds other values too.
    pub subject: Option<Rect>,
    /// A search found nothing, so a change anywhere in the area matters.
    pub found_nothing: bool,
    /// The picture must stay as it is for the quiet time.
    pub must_stay: bool,
    /// A dead or wrong screen could give the same answers.
    pub is_negative: bool,
    /// A text or an icon was seen, so the screen is not blank.
    pub saw_content: bool,
}

pub struct FrameQuery<'a> {
    pub picture: &'a Picture,
    /// The area that is looked at. The picture reaches a little further.
    pub area: Rect,
    cache: &'a mut VisionCache,
    variables: &'a Variables,
    /// The object of this step lets its texts match inside a longer phrase.
    pub(super) in_phrase: bool,
    pub(super) grounds: Grounds,
}

impl<'a> FrameQuery<'a> {
    pub(super) fn new(
        picture: &'a Picture,
        area: Rect,
        cache: &'a mut VisionCache,
        variables: &'a Variables,
        in_phrase: bool,
    ) -> FrameQuery<'a> {
        FrameQuery { picture, area, cache, variables, in_phrase, grounds: Grounds::default() }
    }

    pub(super) fn into_grounds(self) -> Grounds {
        Grounds { focus: self.grounds.focus.filter(|_| !self.grounds.found_nothing), ..self.grounds }
    }

    /// Says that the answer depends on this area, and gives the area back.
    pub fn rests_on(&mut self, area: Rect) -> Rect {
        let part = area.clipped(self.picture.area);
        self.grounds.focus = Some(self.grounds.focus.map_or(part, |focus| focus.union(part)));
        area
    }

    /// Says where the checked value is. Only a change there shows that the device has answered the touch.
    pub fn is_about(&mut self, area: Rect) {
        self.grounds.subject = Some(area.clipped(self.picture.area));
    }

    /// Says that a blinking or late object could give the same answer, so it must hold for the quiet time.
    pub fn mark_must_stay(&mut self) {
        self.grounds.must_stay = true;
    }

    /// Says that a dead or wrong screen could give the same answer.
    pub fn mark_negative(&mut self) {
        self.grounds.is_negative = true;
    }

    /// Says that both a dead screen and a device that has not answered yet could give the same answer.
    pub fn mark_met_by_silence(&mut self) {
        self.mark_must_stay();
        self.mark_negative();
    }

    fn noted(&mut self, value: &Value, verdict: Verdict) -> Verdict {
        if value.is_met_by_silence() {
            self.mark_met_by_silence();
        }
        self.grounds.saw_content |= verdict.seen.as_ref().is_some_and(|seen| !seen.is_empty());
        verdict
    }

    /// Compares a text that is known for certain with what a cell expects.
    pub fn compare(&mut self, value: &Value, seen: &str) -> StepResult<Verdict> {
        passing(self.noted(value, value.verdict(seen)))
    }

    /// The verdict on the text in a box.
    pub fn judge(&mut self, area: Rect, value: &Value) -> Verdict {
        let verdict = self.cache.reader.borrow_mut().judge(self.picture, area, value);
        self.noted(value, verdict)
    }

    /// The verdict on the text in a box. The picture of a close neighbour is left out.
    pub fn judge_apart(&mut self, area: Rect, neighbour: Rect, value: &Value) -> Verdict {
        let (all, middle) = (self.picture.area, area.centre());
        let keep = |left, top, right, bottom| Rect::from_edges(left, top, right, bottom).union(area);
        let own = if middle.x < neighbour.x {
            keep(all.x, all.y, neighbour.x, all.bottom())
        } else if middle.x > neighbour.right() {
            keep(neighbour.right(), all.y, all.right(), all.bottom())
        } else if middle.y < neighbour.centre().y {
            keep(all.x, all.y, all.right(), neighbour.y)
        } else {
            keep(all.x, neighbour.bottom(), all.right(), all.bottom())
        };
        self.is_about(area);
        let verdict = self.cache.reader.borrow_mut().judge(&self.picture.crop(own), area, value);
        self.noted(value, verdict)
    }

    /// The verdict on the text in a box, read with the taught glyphs in a folder.
    pub fn judge_glyphs(&mut self, folder: &Path, area: Rect, value: &Value) -> StepResult<Verdict> {
        let verdict = loaded(&mut self.cache.glyphs, folder, || Glyphs::load(folder))?.judge(self.picture, area, value);
        Ok(self.noted(value, verdict))
    }

    /// Keeps a result for as long as this part of the picture looks the same.
    pub fn keep<T: Any>(&mut self, area: Rect, result: T) {
        self.cache.kept = Some((self.picture.crop(area), Box::new(result)));
    }

    pub fn recall<T: Any + Clone>(&mut self) -> Option<T> {
        let (old, result) = self.cache.kept.as_ref()?;
        let same = self.picture.area.contains(old.area) && !vision::differs(old, self.picture, old.area);
        result.downcast_ref().filter(|_| same).cloned()
    }

    /// Every text in a part of the picture.
    pub fn words(&mut self, within: Rect) -> Vec<FoundText> {
        self.cache.reader.borrow_mut().words(self.picture, within)
    }

    /// The thing in a box that differs least from a taught picture.
    pub fn best_match(&mut self, icon: &IconFile, area: Rect) -> StepResult<Option<IconMatch>> {
        let picture = self.picture;
        Ok(self.icon(icon)?.best_match(picture, area))
    }

    pub fn expand(&self, text: &str) -> StepResult<String> {
        Ok(self.variables.expand(text)?.into())
    }

    pub(super) fn search_text(&mut self, text: &str, within: Rect, in_phrase: bool, wanted: Wanted) -> Found {
        let search = Search { text, within, in_phrase };
        self.cache.searches.find(&mut self.cache.reader.borrow_mut(), self.picture, search, wanted)
    }

    pub(super) fn search_icons(&mut self, files: &[IconFile], within: Rect) -> StepResult<Found> {
        files.iter().try_for_each(|file| self.icon(file).map(drop))?;
        let icons: Vec<&Icon> = files.iter().map(|file| &self.cache.icons[&file.path]).collect();
        Ok(Icon::find(&icons, self.picture, within))
    }

    fn icon(&mut self, file: &IconFile) -> StepResult<&Icon> {
        loaded(&mut self.cache.icons, &file.path, || Icon::load(&file.path, file.scale))
    }
}
