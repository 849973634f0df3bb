//! Tells, after a failed step, whether its object seems to have moved. It changes no verdict and no map.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use super::element::Kind;
use super::matching::{by_label, by_place, own_labels};
use super::placing::still_fits;
use super::survey::Survey;
use crate::gui_map::Object;
use crate::vision::{Picture, Reader};

/// Remembers the last screen, since several steps often fail on the same one.
pub struct MovedObjects {
    reader: Rc<RefCell<Reader>>,
    last: Option<(Picture, Survey)>,
}

impl MovedObjects {
    pub fn new(reader: Rc<RefCell<Reader>>) -> MovedObjects {
        MovedObjects { reader, last: None }
    }

    /// A note for the report, if the control with the object's label is not where the map has the object.
    pub fn note(&mut self, object: &Object, screen: &str, picture: &Picture) -> Option<String> {
        let place = object.locator.area.or(object.locator.within).filter(|_| Kind::of_type(&object.kind).is_some())?;
        let known = self.last.take().filter(|(old, _)| old.image == picture.image);
        // The note is only a hint, so not even a defect in the survey may end the run.
        let survey = || catch_unwind(AssertUnwindSafe(|| Survey::of(picture, &mut self.reader.borrow_mut())));
        let (_, survey) = self.last.insert(known.or_else(|| Some((picture.clone(), survey().ok()?.ok()?)))?);
        let element = by_label(object, &own_labels(object), survey)?;
        let fits = match object.locator.fixed() {
            Some(area) => still_fits(area, element),
            None => place.holds(element.core.centre()),
        };
        // Several controls may have the same label.
        let is_still_there = by_place(object, survey).is_some_and(|there| there.name.starts_with(&element.name));
        (!fits && !is_still_there).then(|| {
            format!(
                "\"{}\" seems to have moved from {place} to {}; `tapsheet map --screen \"{screen}\" --update` repairs the map",
                object.name, element.area
            )
        })
    }
}
