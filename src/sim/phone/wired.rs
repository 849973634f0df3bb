//! Connects the instruments to the scripts of a description, which has `input`, `output` and `command` for them.

use rhai::Dynamic;

use super::Phone;
use crate::base::Time;
use crate::sim::wires::{Signal, Wires};

impl Wires for Phone {
    fn get(&mut self, name: &str, now: Time) -> Option<f64> {
        self.logic.advance(now);
        self.logic.evaluate(&format!("output!({name:?})")).as_float().ok()
    }

    fn set(&mut self, name: &str, value: f64, now: Time) {
        self.logic.react_at_once("input!(item, value)", [("item", name.into()), ("value", value.into())], now);
    }

    fn command(&mut self, line: &str, now: Time) {
        self.logic.react("command!(item)", [("item", line.into())], now);
    }

    fn take_signals(&mut self, now: Time) -> Vec<(Time, Signal)> {
        self.logic.advance(now);
        let signal = |sent: Dynamic| match sent.as_array_ref().as_deref().map(Vec::as_slice) {
            Ok([hz, ms]) => {
                Signal::Beep { hz: hz.as_int().unwrap_or_default() as f32, ms: ms.as_int().unwrap_or_default() as u32 }
            }
            _ => Signal::Line(sent.to_string()),
        };
        self.logic.signals.drain(..).map(|(at, sent)| (at, signal(sent))).collect()
    }
}
