//! Simulates the instruments that send by themselves: the oven's console, an SCPI power supply, and a microphone.

use std::time::Duration;

use super::microphone::Microphone;
use crate::base::Time;
use crate::sim::wires::{Signal, Wires};

/// How long an echo or an answer takes.
const ANSWER: Duration = Duration::from_millis(4);

#[derive(Clone, Copy, PartialEq)]
pub enum Outlet {
    Console,
    Supply,
    Microphone,
}

#[derive(Default)]
pub struct Streams {
    /// Lines that are on their way, with the time of their arrival.
    lines: Vec<(Outlet, Time, String)>,
    microphone: Microphone,
}

impl Streams {
    pub fn send(&mut self, outlet: Outlet, bytes: &[u8], oven: &mut dyn Wires, now: Time) {
        for line in String::from_utf8_lossy(bytes).lines().map(str::trim) {
            let is_on = oven.get("power", now) == Some(1.0);
            let answer = match outlet {
                Outlet::Console if is_on => {
                    oven.command(line, now);
                    Some(line.into())
                }
                Outlet::Supply => supply(line, oven, now),
                Outlet::Console | Outlet::Microphone => None,
            };
            self.lines.extend(answer.map(|text| (outlet, now + ANSWER, text)));
        }
    }

    /// The bytes that have arrived since the last call, with their times.
    pub fn receive(&mut self, outlet: Outlet, oven: &mut dyn Wires, now: Time) -> Vec<(Time, Vec<u8>)> {
        for (at, signal) in oven.take_signals(now) {
            match signal {
                Signal::Line(text) => self.lines.push((Outlet::Console, at, text)),
                Signal::Beep { hz, ms } => self.microphone.beep(at, Duration::from_millis(ms.into()), hz),
            }
        }
        if outlet == Outlet::Microphone {
            return vec![(now, self.microphone.samples(now))];
        }
        self.lines.sort_by_key(|(_, at, _)| *at);
        let arrived = self.lines.extract_if(.., |(own, at, _)| *own == outlet && *at <= now);
        arrived.map(|(_, at, text)| (at, format!("{text}\r\n").into())).collect()
    }
}

/// Like a real one, it says nothing to a command that it does not know.
fn supply(command: &str, oven: &mut dyn Wires, now: Time) -> Option<String> {
    match command.to_uppercase().as_str() {
        "*IDN?" => return Some("tapsheet,simulated supply,0,1.0".into()),
        "OUTP?" => return oven.get("power", now).map(|on| on.to_string()),
        "MEAS:CURR?" => return oven.get("amperes", now).map(|amperes| format!("{amperes:+.5E}")),
        "OUTP ON" | "OUTP 1" => oven.set("power", 1.0, now),
        "OUTP OFF" | "OUTP 0" => oven.set("power", 0.0, now),
        _ => {}
    }
    None
}
