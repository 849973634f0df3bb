//! The type `edit` clears a field, types on the screen's keyboard, and reads the text back.

mod clearing;
mod field;
mod keyboard_detection;
mod keys;
mod typing;

use std::sync::Arc;

pub use field::Field;
pub use typing::type_text;

use crate::base::{Problem, Value, Verdict};
use crate::device::Device;
use crate::device::step_result::StepResult;
use crate::gui_map::{Capabilities, Object};
use crate::wrappers::built_in::{BuiltIn, Control};
use crate::wrappers::cell::{CellInput, Compiled, placed};
use crate::wrappers::wrapper::ObjectKind;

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
        Capabilities { shows_free_text: true, has_caret: true, keyboard, bypasses_ocr, ..text }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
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
        cell.act(true, move |device, object| self.enter(device, object, &text))
    }
}

impl Field {
    /// Replaces the field's text, and confirms the new one unless it is secret.
    pub fn enter(&self, device: &mut Device, object: &Object, text: &str) -> StepResult<Verdict> {
        let value = Value::Literal(text.into());
        let mut confirm = |device: &mut Device| match object.secret {
            true => Ok(Verdict::passed()),
            false => self.check(device, object, &value),
        };
        let verdict = device.enter(&mut |device| self.fill(device, object, text), &mut confirm)?;
        self.done.map_or(Ok(()), |done| device.tap(done))?;
        Ok(verdict)
    }

    fn fill(&self, device: &mut Device, object: &Object, text: &str) -> StepResult<()> {
        field::framed(device, object).and_then(|object| field::focus(device, &object))?;
        let keys = keys::Keys::find(device, self)?;
        let strokes = keys.keystrokes(text, object)?;
        // The keyboard may have moved the field up.
        let object = field::framed(device, object)?;
        clearing::clear(device, self, &object, &keys)?;
        typing::type_and_watch(device, self, &object, text, &strokes)
    }
}
