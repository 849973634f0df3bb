//! Holds what the types that use an instrument share: its name, the texts that fit on a wire, and how a state is awaited.

use crate::base::{Problem, Value, Verdict};
use crate::device::Device;
use crate::device::step_result::StepResult;
use crate::gui_map::{Capabilities, InstrumentRole, InstrumentUse, Object, SettingsReader};
use crate::rig::{InstrumentError, Instruments};

pub fn instrument_of(object: &Object, settings: &mut SettingsReader) -> Result<String, Problem> {
    settings.get("instrument")?.ok_or_else(|| {
        Problem::new(format!("the {} \"{}\" needs an instrument", object.kind, object.name))
            .help("write instrument = \"NAME\", for a table [instrument.NAME] of the rig file")
    })
}

pub fn using(instrument: &str, role: InstrumentRole) -> Capabilities {
    let instrument = Some(InstrumentUse { name: instrument.into(), role });
    Capabilities { instrument, bypasses_ocr: true, ..Capabilities::default() }
}

pub fn off_screen(object: &Object) -> Result<(), Problem> {
    if object.locator.is_blank() && !object.transient {
        return Ok(());
    }
    Err(Problem::new(format!("the {} \"{}\" is not on the screen", object.kind, object.name))
        .help("remove its box, text, icon and `transient`"))
}

/// The text that a cell expects or forbids, unless it has a looser expectation.
pub fn text_in(expected: &Value) -> Option<&str> {
    if let Value::Not(text) = expected { Some(text) } else { expected.text() }
}

/// A line break would begin a second command, and no line that comes has one.
pub fn one_line(text: &str) -> Result<&str, Problem> {
    if !text.contains(|letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')) {
        return Ok(text);
    }
    Err(Problem::new("this must be one line, with no tab or other control character").help("give each line a row"))
}

/// Asks until `judge` passes. Unless it was seen to change, it must still pass when the device has had its time to answer.
pub fn await_state(
    device: &mut Device,
    expected: &Value,
    judge: impl Fn(&Instruments) -> Result<Verdict, InstrumentError>,
) -> StepResult<Verdict> {
    let mut has_failed = false;
    device.poll(|instruments, moment| {
        let verdict = judge(instruments)?;
        has_failed |= !verdict.is_pass();
        // On its way to what is forbidden, a value may pass through something else.
        let is_proven = moment.is_settled() || has_failed && expected.unwanted().is_none();
        Ok(Some(verdict).filter(|verdict| verdict.is_pass() && is_proven || moment.is_last()))
    })
}
