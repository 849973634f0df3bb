//! Feeds arbitrary bytes to the instruments, as a console's output, a Modbus or HTTP answer, or a microphone's samples.

use std::time::Duration;

use regex::RegexSet;
use rmodbus::ModbusProto;
use rmodbus::client::ModbusRequest;

use super::lines::{Line, LineBuffer, Origin};
use super::sound::beeps::BeepFinder;
use super::sound::spectrum::Spectrogram;
use super::stream::Sink;
use super::{http, modbus};
use crate::base::Time;
use crate::gui_map::{Channel, Format};

fn at(step: usize) -> Time {
    Time(Duration::from_millis(70) * step as u32)
}

/// The input is cut at each `~`. A part that begins with `>` is sent, and any other is received.
pub fn console(input: &[u8]) {
    let mut buffer = LineBuffer::new(RegexSet::empty());
    for (step, part) in input.split(|byte| *byte == b'~').enumerate() {
        match part.strip_prefix(b">").map(String::from_utf8_lossy) {
            Some(text) => buffer.note_sent(Line { at: at(step), origin: Origin::Sent, text: text.into() }, true),
            None => buffer.receive(part, at(step)),
        }
    }
    let prompt = buffer.prompt(at(input.len() + 9));
    for line in buffer.from(0).map(|(_, line)| line).chain(&prompt).filter(|line| line.origin != Origin::Sent) {
        assert!(!line.text.is_empty() && !line.text.contains(char::is_control), "{line:?}");
    }
}

pub fn dialogues() -> Vec<Vec<u8>> {
    vec![b"login: ~>root~root\r\n\x1b[32m# \x1b[0m~~~~~>ls -l /sys/class/hwmon/hwmon0/temp1_input~ls -l /sys/class/hwmon/hwmon0/temp1 \r<_input\n".into()]
}

/// The input is taken as the answer of a Modbus device, in both framings, and as that of an HTTP server.
pub fn answer(input: &[u8]) {
    for protocol in [ModbusProto::TcpUdp, ModbusProto::Rtu] {
        let mut request = ModbusRequest::new(1, protocol);
        request.generate_get_holdings(0, 2, &mut Vec::new()).expect("a sound request");
        if let Some(Ok(data)) = modbus::data_in(input, &request) {
            assert_eq!(modbus::decode(&data, Format::F32).is_some(), data.len() == 4);
        }
    }
    let channel = Channel { field: Some("a.0.b".into()), ..Channel::default() };
    _ = http::datum_of(&String::from_utf8_lossy(input), &channel);
}

pub fn answers() -> Vec<Vec<u8>> {
    let seeds = [&b"\0\x01\0\0\0\x07\x01\x03\x04abcd"[..], b"\x01\x83\x02\xc0\xf1", br#"{"a": [{"b": -1.5e3}]}"#];
    seeds.map(Vec::from).into()
}

pub fn sound(input: &[u8]) {
    let (mut sound, mut finder) = (Spectrogram::default(), BeepFinder::new(0.0..=f32::INFINITY, -45.0));
    input.chunks(3361).enumerate().for_each(|(step, bytes)| sound.receive(bytes, at(step + 1)));
    sound.slices.iter().for_each(|slice| finder.add(slice));
    assert!(finder.beeps().iter().all(|beep| beep.start < beep.end && (150.0..12_000.0).contains(&beep.hz)));
}

pub fn sounds() -> Vec<Vec<u8>> {
    vec![(0..4000_i16).flat_map(|index| (((f32::from(index) / 2.0).sin() * 9000.0) as i16).to_le_bytes()).collect()]
}
