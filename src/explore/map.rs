//! Writes the explored screens into a GUI map.

use serde_json::{Value as Json, json};

use super::actions::{Action, Input, Status};
use super::graph::Graph;
use super::record::Record;
use super::view::{Text, outside};
use crate::base::{Problem, Rect, TomlFile, contains_text};
use crate::mapping::{Change, Element, box_json};

/// The map's screen for what is pressed whichever screen shows.
pub const ANYWHERE: &str = "Anywhere";
/// The object that checks a screen's `shows` text.
pub const TITLE: &str = "Screen title";

/// Adds the screens, or brings their entries up to date. Comments stay, and so do other objects and screens.
pub fn write_screens(record: &Record, graph: &Graph, file: &mut TomlFile, whole: Rect) -> Result<(), Problem> {
    for (index, screen) in record.screens.iter().enumerate().filter(|(_, screen)| !screen.view.is_blank) {
        if let Some(text) = shows(record, index) {
            let change = Change::showing(&text.found(), whole);
            change.apply(file, &screen.name)?;
            let within = change.entry.map(|entry| entry["within"].clone());
            add(
                file,
                &screen.name,
                TITLE,
                json!({ "type": "label", "text": text.text, "within": within, "in_phrase": true }),
            )?;
        }
        screen.view.elements.iter().try_for_each(|element| replace(file, &screen.name, element))?;
        for action in screen.actions.iter().filter(|action| action.status == Status::Tried) {
            let entry = match (&action.input, screen.view.overlay) {
                (Input::HardKey(key), _) => json!({ "type": "hardkey", "key": key }),
                (Input::TapOutside, Some(overlay)) => {
                    json!({ "type": "button", "box": box_json(Rect::around(outside(overlay, whole), 12.0, 12.0)) })
                }
                _ => continue,
            };
            add(file, &screen.name, &object_of(action), entry)?;
        }
    }
    for (screen, action) in graph.edges.iter().filter_map(|edge| edge.tab) {
        let own = &record.screens[screen];
        let element = own.view.elements.iter().find(|element| element.name == own.actions[action].object);
        element.map_or(Ok(()), |it| add(file, ANYWHERE, &shared_object(record, (screen, action)), it.entry()))?;
    }
    Ok(())
}

fn add(file: &mut TomlFile, screen: &str, name: &str, entry: Json) -> Result<(), Problem> {
    let patch = json!({ "screen": { screen: { "objects": { name: entry } } } });
    patch.as_object().map_or(Ok(()), |patch| file.merge(patch))
}

/// The settings of an entry of another type would not fit.
fn replace(file: &mut TomlFile, screen: &str, element: &Element) -> Result<(), Problem> {
    let old = file.table_mut(&["screen", screen, "objects", &element.name]);
    let has_key = |key: &str| element.settings.contains_key(key);
    let differs = old.is_some_and(|old| {
        old.get("type").and_then(|it| it.as_str()) != Some(&element.kind.type_name())
            || old.contains_key("box") != has_key("box")
    });
    if differs {
        add(file, screen, &element.name, Json::Null)?;
    }
    Change::adding(element).apply(file, screen)
}

/// The name of an action's object in its screen.
pub fn object_of(action: &Action) -> String {
    if action.object.is_empty() { action.label() } else { action.object.clone() }
}

/// The name of a screen's tab bar among the objects of [`ANYWHERE`].
pub fn shared_object(record: &Record, (screen, action): (usize, usize)) -> String {
    let own = &record.screens[screen];
    format!("{} {}", record.screens[own.group].name, own.actions[action].object)
}

/// A text that the screen has always shown, and if possible no other screen has shown in the same place.
pub fn shows(record: &Record, screen: usize) -> Option<&Text> {
    let is_elsewhere = |own: &Text| {
        let others = record.screens.iter().enumerate().filter(|(index, _)| *index != screen);
        others
            .flat_map(|(_, other)| &other.view.texts)
            .any(|it| it.area.overlaps(own.area) && contains_text(&it.text, &own.text))
    };
    let view = &record.screens[screen].view;
    let title = view.fixed_texts.iter().find(|it| Some(&it.text) == view.title.as_ref());
    view.fixed_texts.iter().find(|text| !is_elsewhere(text)).or(title)
}
