//! Simulates a Modbus TCP board that is wired to the oven's key, knob, heater and supply voltage.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

use crate::base::Time;
use crate::sim::Bench;
use crate::sim::wires::Wires;

/// The bytes before the function: transaction, protocol, length and unit.
const HEADER: usize = 7;
const ILLEGAL_ADDRESS: u8 = 2;

pub struct ModbusPort {
    bench: Bench,
    answer: VecDeque<u8>,
}

impl Bench {
    pub fn modbus_port(&self) -> ModbusPort {
        ModbusPort { bench: self.clone(), answer: VecDeque::new() }
    }
}

/// Nothing for a request that is refused.
fn respond(request: &[u8], oven: &mut dyn Wires, now: Time) -> Option<Vec<u8>> {
    let &[function, 0, 0, high, low] = request else { return None };
    let (name, value) = match (function, i16::from_be_bytes([high, low])) {
        (1, 1) => return Some(vec![function, 1, oven.get("key", now)? as u8]),
        (2, 1) => return Some(vec![function, 1, oven.get("heater", now)? as u8]),
        (4, 1) => return Some([[function, 2], ((oven.get("volts", now)? * 10.0) as u16).to_be_bytes()].concat()),
        (5, state) => ("key", (state != 0).into()),
        (6, clicks) => ("knob", clicks.into()),
        _ => return None,
    };
    oven.set(name, value, now);
    Some(request.into())
}

impl Write for ModbusPort {
    /// It takes one whole request at a time.
    fn write(&mut self, frame: &[u8]) -> io::Result<usize> {
        if let Some((header, request @ [function, ..])) = frame.split_at_checked(HEADER) {
            let answer = self.bench.with_wires(|oven, now| respond(request, oven, now)).flatten();
            let answer = answer.unwrap_or(vec![function | 0x80, ILLEGAL_ADDRESS]);
            self.answer.extend([&header[..4], &[0, answer.len() as u8 + 1, header[6]], &answer].concat());
        }
        Ok(frame.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for ModbusPort {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.answer.read(buffer)
    }
}
