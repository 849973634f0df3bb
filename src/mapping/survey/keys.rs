//! Recognises an on-screen keyboard and a keypad.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json, json};

use super::pool::{Pool, extent};
use crate::base::{Point, Rect, Value};
use crate::mapping::element::{Kind, point_json};
use crate::vision::layout::Shape;
use crate::vision::{FoundText, Reader};
use crate::wrappers::DetectedKeyboard;

/// A keypad shows at least so many of the ten digits.
const LEAST_DIGITS: usize = 8;
/// The longest label of a key.
const LONGEST_KEY: usize = 5;

/// The entry of the keyboard's first layer and of its capitals. Nothing if it has no backspace, which a map needs.
pub fn keyboard(pool: &mut Pool, reader: &mut Reader) -> Option<Json> {
    let whole = pool.picture.area;
    // Unlike the layout's texts, these include the letters that were read with doubt.
    let has_lone_letters = pool
        .texts
        .iter()
        .filter(|text| text.text.split(' ').all(|it| it.len() == 1))
        .map(|text| text.text.matches(char::is_alphabetic).count())
        .sum::<usize>()
        >= 6;
    let lines = has_lone_letters.then(|| reader.words(pool.picture, whole))?;
    let found = DetectedKeyboard::from_lines(&lines, pool.picture, whole).filter(|it| it.keys.contains_key(&'a'))?;
    let top = found.keys.values().map(|key| key.y).fold(f32::MAX, f32::min) - 1.5 * pool.unit;
    let bottom = found.keys.values().map(|key| key.y).fold(0.0, f32::max) + 1.5 * pool.unit;
    let area = Rect::from_edges(whole.x, top, whole.right(), bottom);
    pool.take_area(area);
    pool.layout.marks.retain(|mark| !area.holds(mark.place.centre()));
    pool.layout.symbols.retain(|symbol| !area.holds(symbol.area.centre()));
    let keys = |keys: &mut dyn Iterator<Item = (char, Point)>| -> Map<_, _> {
        keys.map(|(key, at)| (key.to_string(), point_json(at))).collect()
    };
    let mut layers = json!({ "letters": { "keys": keys(&mut found.keys.clone().into_iter()) } });
    if let Some(shift) = found.shift {
        let letters = found.keys.iter().filter(|(key, _)| key.is_alphabetic());
        layers["letters"]["to"] = json!({ "capitals": point_json(shift) });
        layers["capitals"] =
            json!({ "once": true, "keys": keys(&mut letters.map(|(key, at)| (key.to_ascii_uppercase(), *at))) });
    }
    Some(json!({ "start": "letters", "backspace": point_json(found.backspace?), "layer": layers }))
}

/// Lone digits that stand close together, and the keys of the same size beside them.
pub fn keypad(pool: &mut Pool, reader: &mut Reader) {
    let mut keys = framed_keys(pool, reader);
    if !has_digits(&keys) {
        let lone = pool.texts_where(|text| text.text.len() == 1 && text.sure);
        let rows = |key: &FoundText| lone.iter().filter(|other| pool.is_level(key.area, other.area)).count();
        let columns = |key: &FoundText| {
            lone.iter().filter(|it| (it.area.centre().x - key.area.centre().x).abs() < pool.unit).count()
        };
        keys = lone
            .iter()
            .filter(|key| rows(key) >= 3 && columns(key) >= 2 || columns(key) >= 4 && key.text == "0")
            .cloned()
            .collect();
    }
    if !has_digits(&keys) {
        return;
    }
    let mut by_label: BTreeMap<&str, Vec<Point>> = BTreeMap::new();
    keys.iter().for_each(|key| by_label.entry(&key.text).or_default().push(key.area.centre()));
    // A lone stroke may as well be a slash or a one.
    by_label.retain(|label, places| !["", "l", "I", "|"].contains(label) && places.len() == 1);
    let points: Map<_, _> = by_label.iter().map(|(label, at)| (label.to_string(), point_json(at[0]))).collect();
    let mut pad = pool.element(Kind::Keypad, None, extent(&keys)).without_box().with("keys", points);
    if by_label.len() < keys.len() {
        pad = pad.for_review("some of its keys could not be read, and are left out");
    }
    let digits: String =
        keys.iter().map(|key| &*key.text).filter(|key| key.parse::<u8>().is_ok() && *key != "0").collect();
    if !["123456789", "789456123"].contains(&&*digits) {
        pad = pad.for_review("if its keys change places, write keys = \"read\" with `within`");
    }
    pool.add(pad);
}

fn has_digits(keys: &[FoundText]) -> bool {
    ('0'..='9').filter(|digit| keys.iter().any(|key| key.text == digit.to_string())).count() >= LEAST_DIGITS
}

/// The frames that have the size of those with a digit, and lie in their rows, each with its label.
fn framed_keys(pool: &Pool, reader: &mut Reader) -> Vec<FoundText> {
    let is_digit = |text: &FoundText| text.text.parse::<char>().is_ok_and(|glyph| glyph.is_ascii_digit());
    let digits: Vec<Rect> = pool.texts_where(is_digit).iter().filter_map(|text| pool.frame_of(text.area)).collect();
    let Some(&usual) = digits.get(digits.len() / 2).filter(|_| digits.len() >= LEAST_DIGITS / 2) else {
        return Vec::new();
    };
    let is_alike = |frame: &&Rect| {
        (frame.height / usual.height - 1.0).abs() < 0.12 && (0.85..2.4).contains(&(frame.width / usual.width))
    };
    let all = digits.iter().filter(is_alike).copied().fold(usual, Rect::union);
    let near = Rect::around(all.centre(), all.width + 2.6 * usual.width, all.height + 0.5 * usual.height);
    let frames = pool.frames.iter().filter(is_alike).filter(|frame| near.holds(frame.centre()));
    frames
        .filter_map(|&frame| Some(FoundText { area: frame, text: key_label(pool, frame, reader)?, sure: true }))
        .collect()
}

/// Nothing for a blank key, and the empty text for one that cannot be read.
fn key_label(pool: &Pool, frame: Rect, reader: &mut Reader) -> Option<String> {
    let shape = pool.layout.symbols.iter().find(|it| frame.holds(it.area.centre())).map(|it| it.shape);
    Some(match (&pool.texts_in(frame)[..], shape) {
        ([text], _) if text.sure && text.text.chars().count() <= LONGEST_KEY => text.text.clone(),
        (_, Some(Shape::Plus)) => "+".into(),
        (_, Some(Shape::Minus)) => "-".into(),
        _ => {
            let verdict = reader.judge(pool.picture, frame.grown(-0.15 * frame.height), &Value::Capture);
            match verdict.seen.clone().filter(|_| verdict.is_pass()) {
                Some(seen) if seen.is_empty() => return None,
                seen => seen.filter(|seen| seen.is_ascii()).unwrap_or_default(),
            }
        }
    })
}
