//! Clears a field with backspace. It presses the key once first, and stops if the key does anything but delete.

use super::field::{Field, focus};
use super::keys::Keys;
use crate::base::{Problem, Value, Verdict};
use crate::device::step_result::{StepResult, caught};
use crate::device::{Device, Observation};
use crate::gui_map::Object;
use crate::rig::Gesture;

/// A text that is longer than its field comes into view piece by piece, so it needs several rounds.
const MAX_ROUNDS: usize = 10;
/// A round can change nothing because of a space at the end or a missed tap. After this many, the field is stuck.
const MAX_IDLE_ROUNDS: usize = 3;
/// How often backspace is pressed in one round if the text cannot be counted.
const BLIND_BACKSPACES: usize = 12;
/// A full field scrolls, so its texts are compared by this many characters at their ends.
const TAIL: usize = 4;

#[derive(Debug, PartialEq)]
enum Effect {
    Deleted,
    Typed,
    None,
    Unclear,
}

/// Compares two readings of a field, which are empty if nothing could be read.
fn effect(before: &[char], after: &[char]) -> Effect {
    // Whether `long` ends with the end of `short`, and then one more character.
    let continues = |long: &[char], short: &[char]| {
        let tail = &short[short.len().saturating_sub(TAIL)..];
        short.len() > TAIL && long[..long.len() - 1].ends_with(tail)
    };
    match (before, after) {
        ([], _) | (_, []) => Effect::Unclear,
        _ if before == after => Effect::None,
        _ if before.starts_with(after) => Effect::Deleted,
        _ if after.starts_with(before) => Effect::Typed,
        _ if continues(before, after) => Effect::Deleted,
        _ if continues(after, before) => Effect::Typed,
        _ => Effect::Unclear,
    }
}

pub fn clear(device: &mut Device, field: &Field, object: &Object, keys: &Keys) -> StepResult<()> {
    let look = device.look_at(object);
    let Some(mut text) = contents(device, field, object, look.to_aim_at_once())? else { return Ok(()) };
    let no_key = || Problem::new("no backspace key was found on the keyboard").help("describe the keyboard in the map");
    let (mut key_is_trusted, mut idle_rounds) = (false, 0);
    for round in 0..MAX_ROUNDS {
        let presses = match text.len() {
            _ if !key_is_trusted => 1,
            0 => BLIND_BACKSPACES,
            // One more, for a space at the end.
            length => length + 1,
        };
        if key_is_trusted && round > 1 {
            focus(device, object)?;
        }
        let backspaces = keys.backspaces(presses).ok_or_else(no_key)?;
        device.touch_all(&backspaces)?;
        let Some(rest) = contents(device, field, object, look.to_aim())? else { return Ok(()) };
        let effect = effect(&text, &rest);
        if let (Effect::Typed, [Gesture::Tap(backspace), ..]) = (&effect, &backspaces[..]) {
            let why = format!(
                "the key at [{:.0}, {:.0}] was taken for backspace, but it types a character; \
                 give the right `backspace` in a keyboard of the map",
                backspace.x, backspace.y
            );
            return Err(Verdict::unreadable(why).into());
        }
        if effect != Effect::Deleted {
            // The key may have been Enter, which closes the keyboard.
            Keys::find(device, field)?;
        }
        key_is_trusted |= effect == Effect::Deleted || matches!(keys, Keys::Taught(_));
        idle_rounds = if effect == Effect::None || !key_is_trusted { idle_rounds + 1 } else { 0 };
        if idle_rounds == MAX_IDLE_ROUNDS {
            break;
        }
        text = rest;
    }
    Err(Verdict::failed("the field cannot be cleared").into())
}

/// The best reading of a field's text. Nothing if the field is certainly empty.
fn contents(device: &mut Device, field: &Field, object: &Object, look: Observation) -> StepResult<Option<Vec<char>>> {
    device.observe(look, |query| {
        query.locate(&object.locator)?;
        let verdict = caught(field.judge(query, &object.locator, &Value::Capture))?.unwrap_or_else(|verdict| verdict);
        let text: Vec<char> = verdict.seen.as_deref().unwrap_or_default().chars().collect();
        Ok((!text.is_empty() || !verdict.is_pass()).then_some(text))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_types_is_told_from_one_that_deletes_even_in_a_full_field() {
        let cases = [
            ("abc", "ab", Effect::Deleted),
            ("abc", "abc,", Effect::Typed),
            ("•••", "••••", Effect::Typed),
            ("cdefghij", "bcdefghi", Effect::Deleted),
            ("cdefghij", "defghij,", Effect::Typed),
            ("abc", "abc", Effect::None),
            ("abc", "", Effect::Unclear),
            ("abc", "Inbox", Effect::Unclear),
        ];
        for (before, after, expected) in cases {
            let characters = |text: &str| text.chars().collect::<Vec<_>>();
            assert_eq!(effect(&characters(before), &characters(after)), expected, "{before} to {after}");
        }
    }
}
