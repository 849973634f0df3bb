//! Types a text. It reads the field on the way, and stops if the keys type something else.

use unicode_normalization::UnicodeNormalization;

use super::field::Field;
use super::keys::Keys;
use crate::base::{Outcome, Value, Verdict, glyphs};
use crate::device::Device;
use crate::device::step_result::{StepResult, caught};
use crate::gui_map::{Keystroke, Object};
use crate::rig::Gesture;
use crate::wrappers::object_types::gesture::LONG_PRESS;

/// The field is first read after this many characters. One character alone is too hard to read.
const FIRST_LOOK: usize = 2;
const CHARACTERS_PER_LOOK: usize = 10;

/// Types on the object's keyboard, which is open already. Nothing is cleared or read back.
pub fn type_text(device: &mut Device, object: &Object, text: &str) -> StepResult<()> {
    let field = Field { keyboard: object.capabilities.keyboard.clone(), ..Field::default() };
    let strokes = Keys::find(device, &field)?.keystrokes(text, object)?;
    strike(device, &strokes)
}

/// It ends early if characters get lost. The check that follows reports that, and has the text typed once more.
pub fn type_and_watch(
    device: &mut Device,
    field: &Field,
    object: &Object,
    text: &str,
    strokes: &[Vec<Keystroke>],
) -> StepResult<()> {
    let can_be_read = !object.secret && !field.masked;
    let mut typed = 0;
    for count in (FIRST_LOOK..strokes.len()).step_by(CHARACTERS_PER_LOOK).filter(|_| can_be_read) {
        strike(device, &strokes[typed..count])?;
        typed = count;
        let so_far: String = text.nfc().take(count).collect();
        let Some(verdict) = objection(device, field, object, &so_far)? else { continue };
        let seen = verdict.seen.unwrap_or_default();
        let mut remaining = so_far.chars();
        if seen.chars().all(|character| remaining.any(|typed| typed == character)) {
            return Ok(());
        }
        let why = format!("typing was stopped, because the keys for \"{so_far}\" gave another text");
        return Err(Verdict::failed(why).seeing(seen).into());
    }
    strike(device, &strokes[typed..])
}

/// The verdict, if the field certainly shows something other than what has been typed so far.
fn objection(device: &mut Device, field: &Field, object: &Object, so_far: &str) -> StepResult<Option<Verdict>> {
    let looked = device.observe(device.look_at(object).to_aim_at_once(), |query| {
        match caught(field.judge(query, &object.locator, &Value::Literal(so_far.into())))? {
            Err(verdict)
                if verdict.outcome == Outcome::Failed
                    && !verdict.seen.as_ref().is_some_and(|seen| fits(seen, so_far)) =>
            {
                Err(verdict.into())
            }
            _ => Ok(()),
        }
    });
    Ok(caught(looked)?.err().filter(|verdict| verdict.outcome == Outcome::Failed))
}

/// A field may add a suggestion or a mask, and a full field shows only the end of its text.
fn fits(seen: &str, so_far: &str) -> bool {
    let [seen, so_far] = [seen, so_far].map(|text| glyphs(text).to_lowercase());
    seen.contains(&so_far) || seen.chars().count() > FIRST_LOOK && so_far.ends_with(&seen)
}

fn strike(device: &mut Device, strokes: &[Vec<Keystroke>]) -> StepResult<()> {
    let gesture = |stroke: &Keystroke| match *stroke {
        Keystroke::Tap(at) => Gesture::Tap(at),
        Keystroke::Hold(at) => Gesture::LongPress(at, LONG_PRESS),
    };
    device.touch_all(&strokes.iter().flatten().map(gesture).collect::<Vec<_>>())
}
