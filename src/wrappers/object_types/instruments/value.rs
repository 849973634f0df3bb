//! The type `value` sets and checks a value of an instrument. A `reading` is one that is only checked.

use std::sync::Arc;

use super::named::{await_state, instrument_of, off_screen, using};
use super::scale::Scale;
use crate::base::Problem;
use crate::gui_map::{Capabilities, Channel, InstrumentRole, Object, SettingsReader};
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult};
use crate::wrappers::cell::{CellInput, Compiled, needs};
use crate::wrappers::object_types::number::NumberRange;
use crate::wrappers::wrapper::ObjectKind;

pub const VALUE: BuiltIn = BuiltIn {
    name: "value",
    kind: ObjectKind::Input,
    hint: "a number, a text or a state; in CHK, a limit too",
    read: |object, settings| read(object, settings, ObjectKind::Input),
};

pub const READING: BuiltIn = BuiltIn {
    name: "reading",
    kind: ObjectKind::Output,
    hint: "a limit, a number, a text or a state",
    read: |object, settings| read(object, settings, ObjectKind::Output),
};

struct InstrumentValue {
    kind: ObjectKind,
    instrument: String,
    channel: Channel,
    scale: Scale,
    range: NumberRange,
}

fn read(object: &Object, settings: &mut SettingsReader, kind: ObjectKind) -> ControlResult {
    let (instrument, channel) = (instrument_of(object, settings)?, Channel::read(settings)?);
    let range = NumberRange { min: settings.get("min")?, max: settings.get("max")?, step: None };
    Ok(Arc::new(InstrumentValue { kind, instrument, scale: Scale::read(settings, channel.format())?, channel, range }))
}

impl Control for InstrumentValue {
    fn capabilities(&self, _: &Object) -> Capabilities {
        let role = InstrumentRole::Value(self.channel.clone().into());
        Capabilities { allowed_values: self.range.in_words(), ..using(&self.instrument, role) }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        let is_findable = self.channel.can_be_read() || self.kind == ObjectKind::Input && self.channel.can_be_set();
        off_screen(object).and(needs(
            object,
            is_findable,
            "a `path`, a `query`, or a Modbus address such as `register`",
        ))
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        if cell.enters() && self.kind == ObjectKind::Input { self.set(cell) } else { self.check(cell) }
    }
}

impl InstrumentValue {
    /// It is not read back, because a measured value is seldom exactly the one that was set.
    fn set(self: Arc<Self>, cell: CellInput) -> Compiled {
        if !self.channel.can_be_set() {
            return Err(Problem::new(format!("\"{}\" can be read, but not set", cell.object.name))
                .help("check it in a CHK block, or give it the type `reading`, which is checked in a SET block too"));
        }
        let text = cell.text()?;
        if self.range.min.or(self.range.max).is_some() {
            let number = self.scale.number_in(text)?.ok_or_else(|| Problem::new(format!("\"{text}\" is no number")))?;
            self.range.require(number, cell.object)?;
        }
        let datum = self.scale.datum_for(text)?;
        cell.press(move |device, _| {
            device.act(&self.instrument, |instruments| instruments.write(&self.instrument, &self.channel, &datum))
        })
    }

    fn check(self: Arc<Self>, cell: CellInput) -> Compiled {
        if !self.channel.can_be_read() {
            return Err(Problem::new(format!("\"{}\" can be set, but not read", cell.object.name))
                .help("give it a `query` or a `path` in the map, or keep its row out of CHK and GEN blocks"));
        }
        let expected = cell.value.clone();
        self.scale.validate(&expected)?;
        cell.act(false, move |device, _| {
            await_state(device, &expected, |instruments| {
                Ok(self.scale.verdict(&expected, instruments.read(&self.instrument, &self.channel)?))
            })
        })
    }
}
