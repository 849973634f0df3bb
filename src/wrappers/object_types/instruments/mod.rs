//! Lists the object types that use an instrument instead of the screen.

mod knob;
mod lines;
pub mod named;
mod relay;
mod scale;
mod sound;
mod value;

use crate::wrappers::built_in::BuiltIn;

pub const TYPES: &[BuiltIn] = &[
    lines::SEND,
    lines::REPLY,
    lines::OUTPUT,
    value::VALUE,
    value::READING,
    relay::RELAY,
    knob::KNOB,
    sound::SOUND,
    sound::BEEPS,
    sound::PITCH,
    sound::DELAY,
];
