//! Finds the control of a picture that an object of a map stands for.

use super::element::{Element, Kind};
use super::survey::Survey;
use crate::base::{Rect, bare_name};
use crate::gui_map::Object;

/// Whether a control can be what an object of this type stands for. Some types look alike, and the map knows better.
fn can_be(object: &Object, element: &Element) -> bool {
    let family = |kind: Kind| match kind {
        Kind::Label | Kind::Edit | Kind::Dropdown => Kind::Label,
        Kind::Checkbox | Kind::Switch | Kind::Radio => Kind::Checkbox,
        other => other,
    };
    let is_group = object.kind == "radio" && object.locator.is_blank();
    let kind = if object.kind == "menu" { Some(Kind::Button) } else { Kind::of_type(&object.kind) };
    kind.is_some_and(|kind| family(kind) == family(element.kind))
        && (family(element.kind) != Kind::Checkbox || is_group == element.settings.contains_key("options"))
}

/// Where the map expects an object, if it says so.
pub fn place_of(object: &Object) -> Option<Rect> {
    let keys = object.capabilities.keys.values().map(|key| Rect::around(*key, 8.0, 8.0)).reduce(Rect::union);
    object.locator.area.or(object.locator.within).or(keys)
}

/// The control that has one of these labels.
pub fn by_label<'s>(object: &Object, labels: &[&str], survey: &'s Survey) -> Option<&'s Element> {
    let fits = |element: &&Element| element.is_labelled && can_be(object, element);
    let named = |label: &&str| survey.elements.iter().filter(fits).find(|it| bare_name(&it.name) == bare_name(label));
    labels.iter().filter(|label| !bare_name(label).is_empty()).find_map(named)
}

/// The texts and the names that an object has in the map.
pub fn own_labels(object: &Object) -> Vec<&str> {
    object.locator.texts().chain(object.names()).collect()
}

/// The one control that stands where the map expects an object.
pub fn by_place<'s>(object: &Object, survey: &'s Survey) -> Option<&'s Element> {
    let place = place_of(object)?;
    let is_there = |element: &&Element| place.holds(element.core.centre()) && element.area.overlaps(place);
    only(survey.elements.iter().filter(|element| can_be(object, element)).filter(is_there))
}

/// Lists, tab bars, tables and keypads have no label, but a screen seldom has two of a kind.
pub fn by_kind<'s>(object: &Object, survey: &'s Survey) -> Option<&'s Element> {
    only(survey.elements.iter().filter(|element| !element.kind.has_label() && can_be(object, element)))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
