//! The type `edit` clears a field, types on the screen's keyboard, and reads the text back.

mod clearing;
mod field;
mod keyboard_detection;
mod keys;
mod typing;

use std::cell::RefCell;
use std::sync::Arc;

pub use field::Field;
pub use keyboard_detection::DetectedKeyboard;
pub use typing::type_text;

use crate::base::{Problem, Value, Verdict};
use crate::device::Device;
use crate::device::step_result::StepResult;
use crate::gui_map::{Capabilities, Object};
use crate::wrappers::built_in::{BuiltIn, Control};
use crate::wrappers::cell::{CellInput, Compiled, needs, placed};
use crate::wrappers::wrapper::ObjectKind;
use typing::{AutoCapitals, Watched};

pub const EDIT: BuiltIn = BuiltIn {
    name: "edit",
    kind: ObjectKind::Input,
    hint: "the text to type or to expect; <<clear>> for none",
    read: |_, settings| Ok(Arc::new(Field::read(settings)?)),
};

impl Control for Field {
    fn capabilities(&self, _: &Object) -> Capabilities {
        let keyboard = self.keyboard.clone();
        let text = self.text.capabilities();
        let bypasses_ocr = text.bypasses_ocr || self.masked;
        Capabilities {
            shows_free_text: true,
            has_caret: true,
            keyboard,
            bypasses_ocr,
            types_directly: self.direct,
            ..text
        }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        needs(object, !self.direct || self.keyboard.is_none(), "either `direct` or a `keyboard`, not both")?;
        placed(object).and(self.text.validate())
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let (object, value) = (cell.object, cell.value.clone());
        if self.masked && value.text().is_none() && !matches!(value, Value::Capture) {
            let name = &object.name;
            return Err(Problem::new(format!("\"{name}\" is masked, so only the length of its text can be checked")));
        }
        if !cell.enters() {
            return cell.act(false, move |device, object| self.check(device, object, &value));
        }
        let text = cell.text()?.to_string();
        if let Some(keyboard) = &self.keyboard {
            keyboard.keystrokes(&text).map_err(|problem| keys::without_secret(problem, object))?;
        }
        if self.direct && text.contains(char::is_control) {
            return Err(
                Problem::new("a line break or a tab cannot be typed directly").help("keep the text on one line")
            );
        }
        cell.act(true, move |device, object| self.enter(device, object, &text))
    }
}

impl Field {
    /// Replaces the field's text, and confirms the new one unless it is secret.
    pub fn enter(&self, device: &mut Device, object: &Object, text: &str) -> StepResult<Verdict> {
        let (value, watched) = (Value::Literal(text.into()), RefCell::new(Watched::default()));
        let mut capitals = AutoCapitals::default();
        let mut fill =
            |device: &mut Device| self.fill(device, object, text, &mut capitals).map(|seen| _ = watched.replace(seen));
        let mut confirm = |device: &mut Device| match object.secret {
            true => Ok(Verdict::passed()),
            false if watched.borrow().is_complete_in_parts => {
                device.note("the text is longer than its field, so it was read part by part while it was typed");
                Ok(Verdict::passed().seeing(text))
            }
            false => self.check(device, object, &value),
        };
        let verdict = device.enter(&mut fill, &mut confirm)?;
        if capitals.is_needed() {
            device.note("the keyboard turned to capitals by itself, so the text was typed again to allow for that");
        }
        self.done.map_or(Ok(()), |done| device.tap(done))?;
        Ok(verdict)
    }

    /// Types the text, and again for as long as that shows more places where the keyboard makes capitals.
    fn fill(
        &self,
        device: &mut Device,
        object: &Object,
        text: &str,
        capitals: &mut AutoCapitals,
    ) -> StepResult<Watched> {
        field::framed(device, object).and_then(|object| field::focus(device, &object))?;
        let keys = keys::Keys::find(device, self)?;
        // The keyboard may have moved the field up.
        let object = field::framed(device, object)?;
        loop {
            let strokes = keys.keystrokes(&capitals.keys_for(text), &object)?;
            clearing::clear(device, self, &object, &keys)?;
            let watched = typing::type_and_watch(device, self, &object, text, &strokes, capitals)?;
            if !watched.has_learned {
                return Ok(watched);
            }
        }
    }
}
