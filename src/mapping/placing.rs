//! Moves an entry of a map to where its control is now, and keeps its other settings.

use serde_json::{Map, Value as Json};

use super::element::{Element, Kind, box_json};
use crate::base::{Point, Rect};

/// A point that lies within so many screen units of where it was has not moved.
const TOLERANCE: f32 = 8.0;
/// The settings besides `box` and `within` that say where a part of a control is.
const PARTS: [&str; 7] = ["value", "from", "to", "minus", "plus", "options", "keys"];

/// The entry with the control's places. Nothing if its own places still fit, however they were drawn.
pub fn moved(entry: &Map<String, Json>, element: &Element) -> Option<Map<String, Json>> {
    let mut moved = entry.clone();
    let searched = element.label.map_or(element.area, |label| element.area.union(label.grown(6.0)));
    for (key, old) in entry {
        let new = match (key.as_str(), rect(old)) {
            ("within", Some(old)) => (!holds_all(old, element)).then(|| box_json(searched)),
            ("box", Some(old)) if entry.contains_key("text") => (!holds_all(old, element)).then(|| box_json(searched)),
            ("box", Some(old)) => {
                let new = element.settings.get("box").cloned().unwrap_or(box_json(element.area));
                (!still_fits(old, element)).then_some(new)
            }
            (key, _) if PARTS.contains(&key) => element.settings.get(key).and_then(|new| moved_part(old, new)),
            _ => None,
        };
        moved.extend(new.map(|new| (key.clone(), new)));
    }
    (moved != *entry).then_some(moved)
}

fn holds_all(searched: Rect, element: &Element) -> bool {
    searched.grown(2.0).contains(element.core) && element.label.is_none_or(|label| searched.holds(label.centre()))
}

/// Whether a box still serves for a control.
pub fn still_fits(old: Rect, element: &Element) -> bool {
    let has_label = element.label.is_some_and(|label| old.holds(label.centre()));
    match element.kind {
        Kind::Button => element.area.holds(old.centre()),
        Kind::List | Kind::Tabs | Kind::Menu | Kind::Table => old.grown(2.0 * TOLERANCE).contains(element.core),
        Kind::Slider => old.centre().distance(element.area.centre()) <= TOLERANCE,
        _ => old.grown(1.0).contains(element.core) && !has_label,
    }
}

/// A box, a point, or a table of them in which null removes an entry.
fn moved_part(old: &Json, new: &Json) -> Option<Json> {
    let (Json::Object(old), Json::Object(new)) = (old, new) else {
        let is_near = match (rect(old), rect(new)) {
            (Some(old), Some(new)) => old.overlaps(new) && (old.centre().y - new.centre().y).abs() <= TOLERANCE,
            _ => point(old)?.distance(point(new)?) <= TOLERANCE,
        };
        return (!is_near).then(|| new.clone());
    };
    let has_moved = old.iter().any(|(name, old)| new.get(name).is_some_and(|new| moved_part(old, new).is_some()));
    // A key that was not recognised must not stay where another key may be now.
    has_moved
        .then(|| old.keys().map(|name| (name.clone(), Json::Null)).chain(new.clone()).collect::<Map<_, _>>().into())
}

fn rect(value: &Json) -> Option<Rect> {
    serde_json::from_value(value.clone()).ok()
}

fn point(value: &Json) -> Option<Point> {
    serde_json::from_value(value.clone()).ok()
}
