//! The type `relay` switches the power, or anything else that the rig file has a relay for.

use std::sync::Arc;

use super::named::{await_state, instrument_of, off_screen, using};
use crate::base::{Problem, Verdict};
use crate::gui_map::{Capabilities, InstrumentRole, Object};
use crate::rig::Datum;
use crate::wrappers::built_in::{BuiltIn, Control};
use crate::wrappers::cell::{CellInput, Compiled};
use crate::wrappers::wrapper::ObjectKind;

pub const RELAY: BuiltIn = BuiltIn {
    name: "relay",
    kind: ObjectKind::Input,
    hint: "on or off",
    read: |object, settings| Ok(Arc::new(Relay(instrument_of(object, settings)?))),
};

/// Holds the name that the rig file gives it.
struct Relay(String);

impl Control for Relay {
    fn capabilities(&self, _: &Object) -> Capabilities {
        using(&self.0, InstrumentRole::Relay)
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        off_screen(object)
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let (wanted, expected) = (cell.state()?, cell.value.clone());
        if let Some(on) = wanted.filter(|_| cell.enters()) {
            return cell.press(move |device, _| device.act(&self.0, |instruments| instruments.switch(&self.0, on)));
        }
        cell.act(false, move |device, _| {
            await_state(device, &expected, |instruments| {
                let on = instruments.is_on(&self.0)?;
                Ok(Verdict::compared(wanted.is_none_or(|wanted| wanted == on), Datum::Flag(on).to_string()))
            })
        })
    }
}
