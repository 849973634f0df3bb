//! Waits for a field's keyboard. The map describes it, or it is detected on the screen, or key events replace it.

use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::field::Field;
use super::keyboard_detection::DetectedKeyboard;
use crate::base::{Problem, Rect, Verdict};
use crate::device::step_result::StepResult;
use crate::device::{Device, Observation};
use crate::gui_map::{Keyboard, Keystroke, Object};
use crate::rig::Gesture;
use crate::vision;
use crate::wrappers::object_types::gesture::LONG_PRESS;

/// The size of the square in which a key's label is expected, in screen units.
const KEY_SIZE: f32 = 24.0;
/// A label stands out from its key by more grey levels than this.
const LABEL_CONTRAST: f32 = 25.0;
/// The keyboard is there when this share of its keys has a label. Space has none.
const LABELLED_SHARE: f32 = 0.8;

pub enum Keys {
    Taught(Arc<Keyboard>),
    Detected(DetectedKeyboard),
    Direct,
}

impl Keys {
    pub fn find(device: &mut Device, field: &Field) -> StepResult<Keys> {
        if field.direct {
            return Ok(Keys::Direct);
        }
        if let Some(keyboard) = &field.keyboard {
            return await_keyboard(device, keyboard).map(|()| Keys::Taught(keyboard.clone()));
        }
        let look = Observation::over(field.opens.unwrap_or(device.whole_screen()));
        device.observe(look.to_aim(), DetectedKeyboard::find).map(Keys::Detected)
    }

    /// What deletes so many characters. Nothing if no key for that is known.
    pub fn backspaces(&self, count: usize) -> Option<Vec<Gesture>> {
        let key = match self {
            Keys::Taught(keyboard) => keyboard.backspace,
            Keys::Detected(keyboard) => keyboard.backspace?,
            Keys::Direct => return Some(vec![Gesture::ClearText(count)]),
        };
        Some(vec![Gesture::Tap(key); count])
    }

    /// The gestures for each character of a text.
    pub fn keystrokes(&self, text: &str, object: &Object) -> Result<Vec<Vec<Gesture>>, Problem> {
        let strokes = match self {
            Keys::Taught(keyboard) => keyboard.keystrokes(text),
            Keys::Detected(keyboard) => keyboard.keystrokes(text),
            Keys::Direct => return Ok(text.nfc().map(|character| vec![Gesture::TypeText(character.into())]).collect()),
        };
        let gesture = |stroke: &Keystroke| match *stroke {
            Keystroke::Tap(at) => Gesture::Tap(at),
            Keystroke::Hold(at) => Gesture::LongPress(at, LONG_PRESS),
        };
        let strokes = strokes.map_err(|problem| without_secret(problem, object))?;
        Ok(strokes.iter().map(|strokes| strokes.iter().map(gesture).collect()).collect())
    }
}

pub fn without_secret(problem: Problem, object: &Object) -> Problem {
    if object.secret {
        Problem { message: "the keyboard has no key for one of the secret's characters".into(), ..problem }
    } else {
        problem
    }
}

/// Waits until there are labels where the map has the keys. Earlier taps would hit what the keyboard will cover.
fn await_keyboard(device: &mut Device, keyboard: &Keyboard) -> StepResult<()> {
    let screen = device.whole_screen();
    let keys: Vec<Rect> =
        keyboard.first_keys().map(|key| Rect::around(key, KEY_SIZE, KEY_SIZE).clipped(screen)).collect();
    let area = keys.iter().copied().reduce(Rect::union).unwrap_or(screen);
    device.observe(Observation::over(area).to_aim_at_once(), |query| {
        let labelled = keys.iter().filter(|key| vision::contrast(query.picture, **key) > LABEL_CONTRAST).count();
        let is_there = labelled as f32 >= LABELLED_SHARE * keys.len() as f32;
        if is_there { Ok(()) } else { Err(Verdict::failed("the keyboard did not come up").into()) }
    })
}
