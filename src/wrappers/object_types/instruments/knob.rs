//! The type `knob` turns a rotary knob by some clicks: through an instrument, or with a key for each direction.

use std::sync::Arc;

use super::named::{instrument_of, off_screen, using};
use super::scale::Scale;
use crate::base::{Problem, glyphs, name_key};
use crate::gui_map::{Capabilities, Channel, Format, InstrumentRole, Object, SettingsReader};
use crate::rig::{Datum, Gesture};
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult};
use crate::wrappers::cell::{CellInput, Compiled, needs};
use crate::wrappers::wrapper::ObjectKind;

pub const KNOB: BuiltIn =
    BuiltIn { name: "knob", kind: ObjectKind::Navigation, hint: "clicks, such as right 3 or left 1", read };

const MOST_CLICKS: u32 = 1000;

enum Knob {
    /// To the left, and to the right.
    Keys([String; 2]),
    /// It is sent the number of clicks, which is negative to the left.
    Instrument { name: String, channel: Box<Channel>, scale: Scale },
}

fn read(object: &Object, settings: &mut SettingsReader) -> ControlResult {
    if let Some(keys) = settings.get("keys")? {
        return Ok(Arc::new(Knob::Keys(keys)));
    }
    let (name, mut channel) = (instrument_of(object, settings)?, Channel::read(settings)?);
    channel.format = channel.format.or(channel.register.map(|_| Format::I16));
    Ok(Arc::new(Knob::Instrument { name, scale: Scale::read(settings, channel.format())?, channel: channel.into() }))
}

/// Negative to the left.
fn clicks_in(text: &str) -> Result<i32, Problem> {
    let words = glyphs(&name_key(text));
    let signed = words.strip_prefix("right").map(|count| format!("+{count}"));
    let signed = signed.or(words.strip_prefix("left").map(|count| format!("-{count}"))).unwrap_or(words);
    signed.parse().ok().filter(|clicks: &i32| clicks.unsigned_abs() <= MOST_CLICKS).ok_or_else(|| {
        Problem::new(format!("a knob cannot be turned by \"{text}\""))
            .help(format!("write right 3 or left 3, or 3 or -3, with at most {MOST_CLICKS} clicks"))
    })
}

impl Control for Knob {
    fn capabilities(&self, _: &Object) -> Capabilities {
        match self {
            Knob::Keys(keys) => Capabilities { hard_keys: keys.into(), ..Capabilities::default() },
            Knob::Instrument { name, channel, .. } => using(name, InstrumentRole::Value(channel.clone())),
        }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        let can_turn = !matches!(self, Knob::Instrument { channel, .. } if !channel.can_be_set());
        off_screen(object).and(needs(object, can_turn, "a `set`, a `path` or a `register` that takes the clicks"))
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let clicks = clicks_in(cell.text()?)?;
        let steps = if let Knob::Instrument { scale, .. } = &*self { scale.unscaled(clicks.into())? } else { 0.0 };
        cell.press_if(clicks != 0, move |device, _| match &*self {
            Knob::Keys(keys) => device.touch_all(&vec![
                Gesture::HardKey(keys[usize::from(clicks > 0)].clone());
                clicks.unsigned_abs() as usize
            ]),
            Knob::Instrument { name, channel, .. } => {
                device.act(name, |instruments| instruments.write(name, channel, &Datum::Number(steps)))
            }
        })
    }
}
