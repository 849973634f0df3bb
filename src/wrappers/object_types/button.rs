//! The types `button` and `hardkey` press once. A key can also be held.

use std::sync::Arc;
use std::time::Duration;

use super::instruments::named::using;
use crate::base::{Problem, name_key, one_number};
use crate::gui_map::{Capabilities, InstrumentRole, Object, SettingsReader};
use crate::rig::Gesture;
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult, without_settings};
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
    hint: "Y to press it, or hold 3 to hold it for so many seconds",
    read: HardKey::read,
};

/// A robot's motion limits allow no longer press.
const LONGEST_HOLD_S: f64 = 120.0;

/// Longer than a contact bounces, and shorter than a long press.
const RELAY_PRESS: Duration = Duration::from_millis(120);

fn button(cell: CellInput) -> Compiled {
    cell.press_if(cell.yes()?, |device, object| device.press(&object.locator))
}

struct HardKey {
    /// The name that the rig file gives it.
    key: String,
    /// The relay that is wired across it, and presses it instead of the rig.
    relay: Option<String>,
    /// For a cell that only says yes.
    hold: Option<Duration>,
}

impl HardKey {
    fn read(object: &Object, settings: &mut SettingsReader) -> ControlResult {
        let key = settings.get("key")?.unwrap_or_else(|| object.name.clone());
        let hold = settings.get::<f64>("hold_ms")?.map(|ms| hold_of(ms / 1000.0)).transpose()?;
        Ok(Arc::new(HardKey { key, relay: settings.get("instrument")?, hold }))
    }
}

fn hold_of(seconds: f64) -> Result<Duration, Problem> {
    if seconds > 0.0 && seconds <= LONGEST_HOLD_S {
        return Ok(Duration::from_secs_f64(seconds));
    }
    Err(Problem::new(format!("a key cannot be held for {seconds} s"))
        .help(format!("give more than 0 and at most {LONGEST_HOLD_S} seconds")))
}

/// The time in a cell such as `hold 2.5`. Nothing for a cell of another form.
fn hold_in(text: &str) -> Option<Result<Duration, Problem>> {
    let words = name_key(text);
    let seconds = one_number(words.strip_prefix("hold")?.trim_end_matches([' ', 's']).trim());
    let malformed = || Problem::new(format!("\"{text}\" gives no time")).help("write the seconds, as in: hold 2.5");
    Some(seconds.ok_or_else(malformed).and_then(hold_of))
}

impl Control for HardKey {
    fn capabilities(&self, _: &Object) -> Capabilities {
        match &self.relay {
            Some(relay) => using(relay, InstrumentRole::Relay),
            None => Capabilities { hard_key: Some(self.key.clone()), ..Capabilities::default() },
        }
    }

    fn validate(&self, _: &Object) -> Result<(), Problem> {
        Ok(())
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let asked = hold_in(cell.text()?).transpose()?;
        cell.press_if(asked.is_some() || cell.yes()?, move |device, _| match (&self.relay, asked.or(self.hold)) {
            (Some(relay), span) => {
                device.act(relay, |instruments| instruments.pulse(relay, span.unwrap_or(RELAY_PRESS)))
            }
            (None, Some(span)) => device.touch(Gesture::HeldKey(self.key.clone(), span)),
            (None, None) => device.touch(Gesture::HardKey(self.key.clone())),
        })
    }
}
