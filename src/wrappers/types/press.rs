//! Objects that are only pressed: `button`, `keypad`, `gesture` and `hardkey`. Each press is made once.

use std::collections::BTreeMap;
use std::time::Duration;

use unicode_normalization::UnicodeNormalization;

use crate::base::{Point, Problem, Rect, Verdict, name_key};
use crate::device::step_result::StepResult;
use crate::device::{Device, Observation};
use crate::gui_map::{GestureKind, Keys, Object};
use crate::rig::Gesture;
use crate::wrappers::cell::{CellInput, Compiled, needs, placed};

/// Phones take about half a second for a long press.
pub const LONG_PRESS: Duration = Duration::from_millis(900);

/// Presses if the cell says yes.
fn if_yes(
    cell: CellInput,
    yes: bool,
    press: impl Fn(&mut Device, &Object) -> StepResult<()> + Send + Sync + 'static,
) -> Compiled {
    if yes { cell.press(press) } else { cell.act(false, |_, _| Ok(Verdict::passed())) }
}

pub fn button(cell: CellInput) -> Compiled {
    if_yes(cell, cell.yes()?, |device, object| device.press(&object.locator))
}

pub fn hard_key(cell: CellInput) -> Compiled {
    if_yes(cell, cell.yes()?, |device, object| {
        device.touch(Gesture::HardKey(object.hard_key().unwrap_or_default().into()))
    })
}

pub fn validate_keypad(object: &Object) -> Result<(), Problem> {
    let has_keys = object.keys.as_ref().is_some_and(|keys| !matches!(keys, Keys::Taught(keys) if keys.is_empty()));
    needs(object, has_keys, "keys = { \"7\" = [50, 398], … }, or keys = \"read\" to find them by sight")
}

pub fn keypad(cell: CellInput) -> Compiled {
    let text: String = cell.text()?.nfc().collect();
    if let Some(Keys::Taught(keys)) = &cell.object.keys {
        let taps = taps(keys, &text).map_err(|key| {
            let key = if cell.object.secret { "one of the secret's characters".into() } else { format!("{key:?}") };
            Problem::new(format!("the keypad \"{}\" has no key for {key}", cell.object.name))
                .help(format!("its keys are {}", keys.keys().map(String::as_str).collect::<Vec<_>>().join(" ")))
        })?;
        return if_yes(cell, !taps.is_empty(), move |device, _| taps.iter().try_for_each(|at| device.tap(*at)));
    }
    cell.press(move |device, object| {
        let pad = object.locator.bounds(device.whole_screen());
        // Some pads shuffle again after each key, so each is looked for anew.
        for key in text.chars().filter(|key| !key.is_whitespace()) {
            let found =
                device.observe(Observation::over(pad).to_aim(), |query| query.locate_text(&key.to_string(), pad));
            device.tap(found.map_err(|halt| halt.hiding(object.secret, "a key is not on the keypad"))?.centre())?;
        }
        Ok(())
    })
}

/// A tap for each character, or for a key with a longer name where that fits. A blank that is no key only separates.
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

pub fn validate_gesture(object: &Object) -> Result<(), Problem> {
    if matches!(object.gesture, Some(GestureKind::Drag | GestureKind::Swipe)) {
        needs(object, object.to.is_some(), "to = [x, y], where it ends")?;
    }
    if object.from.is_some() { Ok(()) } else { placed(object) }
}

/// A gesture that the map describes takes a yes-word. Otherwise the cell names one.
pub fn gesture(cell: CellInput) -> Compiled {
    let (kind, toward, yes) = match cell.object.gesture {
        Some(kind) => (kind, None, cell.yes()?),
        None => named_gesture(cell.text()?).map(|(kind, toward)| (kind, toward, true))?,
    };
    if_yes(cell, yes, move |device, object| {
        let area = match object.from {
            Some(from) if toward.is_none() || object.locator.is_blank() => Rect::around(from, 0.0, 0.0),
            _ => device.find(&object.locator)?,
        };
        let (from, to) = match toward {
            Some((across, down)) => {
                // Something found by its text is too small to swipe within.
                let reach = if object.locator.fixed().is_some() { area } else { device.whole_screen() };
                let centre = area.centre();
                let way = Rect::around(centre, reach.width, reach.height).clipped(device.whole_screen().grown(-4.0));
                let end = |sign: f32| way.at(0.5 + sign * across * 0.35, 0.5 + sign * down * 0.35);
                let level =
                    |at: Point| if across == 0.0 { Point::new(centre.x, at.y) } else { Point::new(at.x, centre.y) };
                (if reach == area { end(-1.0) } else { centre }, level(end(1.0)))
            }
            None => (area.centre(), object.to.unwrap_or(area.centre())),
        };
        device.touch(match kind {
            GestureKind::Tap => Gesture::Tap(from),
            GestureKind::DoubleTap => Gesture::DoubleTap(from),
            GestureKind::LongPress => {
                Gesture::LongPress(from, object.hold_ms.map_or(LONG_PRESS, |ms| Duration::from_millis(ms.into())))
            }
            GestureKind::Drag => Gesture::Drag(from, to),
            GestureKind::Swipe => Gesture::Swipe(from, to),
        })
    })
}

/// The gesture, and the way that the finger goes.
fn named_gesture(text: &str) -> Result<(GestureKind, Option<(f32, f32)>), Problem> {
    let words = name_key(&text.replace('-', " "));
    let (verb, rest) = words.split_once(' ').unwrap_or((&words, ""));
    let ways = [("left", (-1.0, 0.0)), ("right", (1.0, 0.0)), ("up", (0.0, -1.0)), ("down", (0.0, 1.0))];
    let toward = ways.into_iter().find(|(name, _)| *name == rest).map(|(_, way)| way);
    match (verb, rest, toward) {
        ("tap", "", _) => Ok((GestureKind::Tap, None)),
        ("double", "tap", _) => Ok((GestureKind::DoubleTap, None)),
        ("long", "press", _) => Ok((GestureKind::LongPress, None)),
        ("drag", _, Some(_)) => Ok((GestureKind::Drag, toward)),
        ("swipe", _, Some(_)) => Ok((GestureKind::Swipe, toward)),
        _ => Err(Problem::new(format!("\"{text}\" is no gesture"))
            .help("write tap, double tap or long press; or swipe or drag, and then left, right, up or down")),
    }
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
