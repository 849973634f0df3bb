//! The type `keypad` presses one key for each character of the cell.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::base::{Point, Problem};
use crate::device::step_result::StepResult;
use crate::device::{Device, Observation};
use crate::gui_map::{Capabilities, Object, SettingsReader};
use crate::rig::Gesture;
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult};
use crate::wrappers::cell::{CellInput, Compiled, needs};
use crate::wrappers::wrapper::ObjectKind;

pub const KEYPAD: BuiltIn =
    BuiltIn { name: "keypad", kind: ObjectKind::Navigation, hint: "the keys to press, a character each", read };

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected \"read\", or a table of keys such as { \"7\" = [50, 398] }")]
enum Keypad {
    Taught(BTreeMap<String, Point>),
    /// The keys are found with OCR, because they are shuffled.
    Shuffled(Shuffled),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Shuffled {
    Read,
}

fn read(_: &Object, settings: &mut SettingsReader) -> ControlResult {
    let mut keypad = settings.get("keys")?.unwrap_or(Keypad::Taught(BTreeMap::new()));
    if let Keypad::Taught(keys) = &mut keypad {
        settings.place(keys)?;
    }
    Ok(Arc::new(keypad))
}

impl Control for Keypad {
    fn capabilities(&self, _: &Object) -> Capabilities {
        match self {
            Keypad::Taught(keys) => Capabilities { keys: keys.clone(), ..Capabilities::default() },
            Keypad::Shuffled(_) => Capabilities::default(),
        }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        let has_keys = !matches!(self, Keypad::Taught(keys) if keys.is_empty());
        needs(object, has_keys, "keys = { \"7\" = [50, 398], … }, or keys = \"read\" to find them on the screen")
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let text: String = cell.text()?.nfc().collect();
        let Keypad::Taught(keys) = &*self else {
            return cell.press(move |device, object| press_shuffled(device, object, &text));
        };
        let taps = taps(keys, &text).map_err(|key| {
            let key = if cell.object.secret { "one of the secret's characters".into() } else { format!("{key:?}") };
            Problem::new(format!("the keypad \"{}\" has no key for {key}", cell.object.name))
                .help(format!("its keys are {}", keys.keys().map(String::as_str).collect::<Vec<_>>().join(" ")))
        })?;
        let taps: Vec<Gesture> = taps.into_iter().map(Gesture::Tap).collect();
        cell.press_if(!taps.is_empty(), move |device, _| device.touch_all(&taps))
    }
}

/// Some pads shuffle again after each key, so each key is searched for just before it is pressed.
fn press_shuffled(device: &mut Device, object: &Object, text: &str) -> StepResult<()> {
    let pad = object.locator.bounds(device.whole_screen());
    for key in text.chars().filter(|key| !key.is_whitespace()) {
        let found = device.observe(Observation::over(pad).to_aim(), |query| query.locate_text(&key.to_string(), pad));
        device.tap(found.map_err(|error| error.hiding(object.secret, "a key is not on the keypad"))?.centre())?;
    }
    Ok(())
}

/// One tap for each character, or for a longer key name that fits. A space that is not a key only separates keys.
fn taps(keys: &BTreeMap<String, Point>, mut text: &str) -> Result<Vec<Point>, char> {
    let mut taps = Vec::new();
    while let Some(first) = text.chars().next() {
        let key =
            keys.iter().filter(|(key, _)| !key.is_empty() && text.starts_with(*key)).max_by_key(|(key, _)| key.len());
        if key.is_none() && !first.is_whitespace() {
            return Err(first);
        }
        taps.extend(key.map(|(_, at)| *at));
        text = &text[key.map_or(first.len_utf8(), |(key, _)| key.len())..];
    }
    Ok(taps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_key_that_fits_is_pressed_and_an_unknown_one_is_named() {
        let at = |x| Point::new(x, 0.0);
        let keys = BTreeMap::from([("0".into(), at(0.0)), ("00".into(), at(1.0)), ("OK".into(), at(2.0))]);
        assert_eq!(taps(&keys, "000 0OK"), Ok(vec![at(1.0), at(0.0), at(0.0), at(2.0)]));
        assert_eq!(taps(&keys, "0é"), Err('é'));
    }
}
