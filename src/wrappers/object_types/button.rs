//! The types `button` and `hardkey` press once.

use std::sync::Arc;

use crate::base::Problem;
use crate::gui_map::{Capabilities, Object};
use crate::rig::Gesture;
use crate::wrappers::built_in::{BuiltIn, Control, without_settings};
use crate::wrappers::cell::{CellInput, Compiled, placed};
use crate::wrappers::wrapper::ObjectKind;

pub const BUTTON: BuiltIn = BuiltIn {
    name: "button",
    kind: ObjectKind::Navigation,
    hint: "Y to press it",
    read: |_, _| without_settings(placed, button),
};

pub const HARD_KEY: BuiltIn = BuiltIn {
    name: "hardkey",
    kind: ObjectKind::Navigation,
    hint: "Y to press it",
    read: |object, settings| Ok(Arc::new(HardKey(settings.get("key")?.unwrap_or_else(|| object.name.clone())))),
};

fn button(cell: CellInput) -> Compiled {
    cell.press_if(cell.yes()?, |device, object| device.press(&object.locator))
}

/// Holds the name that the rig file gives the key.
struct HardKey(String);

impl Control for HardKey {
    fn capabilities(&self, _: &Object) -> Capabilities {
        Capabilities { hard_key: Some(self.0.clone()), ..Capabilities::default() }
    }

    fn validate(&self, _: &Object) -> Result<(), Problem> {
        Ok(())
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        cell.press_if(cell.yes()?, move |device, _| device.touch(Gesture::HardKey(self.0.clone())))
    }
}
