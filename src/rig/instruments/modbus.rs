//! Reads and sets the registers and bits of a Modbus device, over TCP or as RTU on a serial line.

use std::io;
use std::time::Duration;

use rmodbus::client::ModbusRequest;
use rmodbus::{ErrorKind, ModbusProto, guess_response_frame_len};

use super::failure::Failure;
use super::wire::{self, Port};
use crate::base::{Clock, Interrupt, Time};
use crate::gui_map::{Channel, Format};
use crate::rig::config::instruments::{Datum, Wire};
use crate::rig::port::read_some;
use crate::sim::{Bench, ModbusPort};

/// RTU frames are 3.5 characters apart, of 11 bits each, and at least this long.
const SHORTEST_SILENCE: Duration = Duration::from_millis(2);
const SILENT_BITS: f64 = 38.5;

impl Port for ModbusPort {
    fn is_idle(&mut self) -> bool {
        true
    }
}

pub struct Modbus {
    wire: Wire,
    unit_id: u8,
    answer: Duration,
    bench: Option<Bench>,
    clock: Clock,
    /// None after any failure: what is left of a late or damaged answer must not be taken for the next.
    link: Option<Box<dyn Port>>,
    /// No request is sent before this.
    busy_until: Time,
    transaction: u16,
}

impl Modbus {
    pub fn new(wire: &Wire, unit_id: u8, answer: Duration, bench: Option<Bench>, clock: Clock) -> Modbus {
        Modbus {
            wire: wire.clone(),
            unit_id,
            answer,
            bench,
            clock,
            link: None,
            busy_until: Time::default(),
            transaction: 0,
        }
    }

    pub fn open(&mut self) -> Result<(), Failure> {
        self.link = None;
        self.link = Some(self.connect()?);
        Ok(())
    }

    /// Finds out whether the device answers. That it has no such register is an answer too.
    pub fn probe(&mut self, interrupt: &Interrupt) -> Result<(), Failure> {
        let answer =
            self.ask(&Channel::default(), interrupt, |request, frame| request.generate_get_holdings(0, 1, frame))?;
        answer.err().filter(|error| is_damage(*error)).map_or(Ok(()), |error| Err(refusal(error)))
    }

    fn connect(&self) -> io::Result<Box<dyn Port>> {
        self.bench.as_ref().map_or_else(|| wire::open_port(&self.wire), |bench| Ok(Box::new(bench.modbus_port())))
    }

    /// The baud rate, if it speaks RTU. The simulated bench has only Modbus TCP.
    fn rtu_baud(&self) -> Option<u32> {
        if let (Wire::Serial(serial), None) = (&self.wire, &self.bench) { Some(serial.baud) } else { None }
    }

    /// Sends the request that `make` writes, and gives the data of the answer, or what is wrong with the answer.
    fn ask(
        &mut self,
        channel: &Channel,
        interrupt: &Interrupt,
        make: impl FnOnce(&mut ModbusRequest, &mut Vec<u8>) -> Result<(), ErrorKind>,
    ) -> Result<Result<Vec<u8>, ErrorKind>, Failure> {
        self.transaction = self.transaction.wrapping_add(1);
        let protocol = if self.rtu_baud().is_some() { ModbusProto::Rtu } else { ModbusProto::TcpUdp };
        let (mut request, mut frame) =
            (ModbusRequest::new(channel.unit_id.unwrap_or(self.unit_id), protocol), Vec::new());
        request.tr_id = self.transaction;
        make(&mut request, &mut frame).map_err(refusal)?;
        self.clock.wait(self.busy_until - self.clock.now(), interrupt)?;
        // A TCP server may close a connection that is idle. That is found out before the request, which is never repeated.
        let kept = self.link.take().and_then(|mut link| link.is_idle().then_some(link));
        let mut link = kept.map_or_else(|| self.connect(), Ok)?;
        link.write_all(&frame)?;
        let answer = self.receive(&mut *link, &request, interrupt);
        let is_whole = answer.as_ref().is_ok_and(|answer| !answer.as_ref().is_err_and(|error| is_damage(*error)));
        if let Some(baud) = self.rtu_baud() {
            // An RTU answer does not say which request it belongs to, so a late one must have passed.
            let silence = SHORTEST_SILENCE.max(Duration::from_secs_f64(SILENT_BITS / f64::from(baud)));
            self.busy_until = self.clock.now() + if is_whole { silence } else { self.answer };
        }
        self.link = is_whole.then_some(link);
        answer
    }

    fn receive(
        &self,
        link: &mut dyn Port,
        request: &ModbusRequest,
        interrupt: &Interrupt,
    ) -> Result<Result<Vec<u8>, ErrorKind>, Failure> {
        let (mut answer, mut buffer, deadline) = (Vec::new(), [0; 256], self.clock.now() + self.answer);
        while self.clock.now() < deadline {
            interrupt.check()?;
            let count = read_some(link, &mut buffer)?;
            answer.extend(&buffer[..count]);
            if let Some(data) = data_in(&answer, request) {
                return Ok(data);
            }
        }
        Err(Failure::no_answer(self.answer))
    }

    pub fn read(&mut self, channel: &Channel, interrupt: &Interrupt) -> Result<Datum, Failure> {
        let format = channel.format().unwrap_or(Format::U16);
        let count = if matches!(format, Format::U32 | Format::I32 | Format::F32) { 2 } else { 1 };
        let data = self.ask(channel, interrupt, |request, frame| match *channel {
            Channel { register: Some(at), .. } => request.generate_get_holdings(at, count, frame),
            Channel { input_register: Some(at), .. } => request.generate_get_inputs(at, count, frame),
            Channel { coil: Some(at), .. } => request.generate_get_coils(at, 1, frame),
            _ => request.generate_get_discretes(channel.discrete_input.unwrap_or_default(), 1, frame),
        })?;
        decode(&in_word_order(data.map_err(refusal)?, channel), format).ok_or_else(|| refusal(ErrorKind::FrameBroken))
    }

    pub fn write(&mut self, channel: &Channel, datum: &Datum, interrupt: &Interrupt) -> Result<(), Failure> {
        let number = match *datum {
            Datum::Number(number) => number,
            Datum::Flag(flag) => flag.into(),
            Datum::Text(_) => return Err(Failure::Refused("takes only numbers".into())),
        };
        let bytes = in_word_order(encode(number, channel.format().unwrap_or(Format::U16)), channel);
        let written = self.ask(channel, interrupt, |request, frame| match (channel.register, &bytes[..]) {
            (Some(at), &[high, low]) => request.generate_set_holding(at, u16::from_be_bytes([high, low]), frame),
            (Some(at), _) => request.generate_set_holdings_bulk_from_slice(at, &bytes, frame),
            (None, _) => request.generate_set_coil(channel.coil.unwrap_or_default(), number != 0.0, frame),
        });
        written?.map(drop).map_err(refusal)
    }
}

/// Nothing while too little of the answer has come.
pub fn data_in(answer: &[u8], request: &ModbusRequest) -> Option<Result<Vec<u8>, ErrorKind>> {
    match guess_response_frame_len(answer, request.proto) {
        Ok(length) => Some(request.parse_slice(answer.get(..length.into())?).map(Vec::from)),
        Err(ErrorKind::OOB) => None,
        Err(error) => Some(Err(error)),
    }
}

/// Any other error is an exception that the device has sent.
fn is_damage(error: ErrorKind) -> bool {
    matches!(error, ErrorKind::FrameBroken | ErrorKind::FrameCRCError | ErrorKind::OOB)
}

fn refusal(error: ErrorKind) -> Failure {
    Failure::Refused(match is_damage(error) {
        true => "gave a damaged answer".into(),
        false => format!("refused the request: {}", error.to_string().to_lowercase()),
    })
}

fn in_word_order(mut bytes: Vec<u8>, channel: &Channel) -> Vec<u8> {
    if channel.low_word_first == Some(true) && bytes.len() == 4 {
        bytes.rotate_left(2);
    }
    bytes
}

pub fn decode(bytes: &[u8], format: Format) -> Option<Datum> {
    Some(Datum::Number(match format {
        Format::U16 => u16::from_be_bytes(bytes.try_into().ok()?).into(),
        Format::I16 => i16::from_be_bytes(bytes.try_into().ok()?).into(),
        Format::U32 => u32::from_be_bytes(bytes.try_into().ok()?).into(),
        Format::I32 => i32::from_be_bytes(bytes.try_into().ok()?).into(),
        // By way of its digits, so that 21.3 does not become 21.299999237.
        Format::F32 => f32::from_be_bytes(bytes.try_into().ok()?).to_string().parse().ok()?,
        Format::Bool | Format::Text => return Some(Datum::Flag(bytes.first()? & 1 == 1)),
    }))
}

fn encode(number: f64, format: Format) -> Vec<u8> {
    match format {
        Format::U16 | Format::Bool | Format::Text => (number as u16).to_be_bytes().into(),
        Format::I16 => (number as i16).to_be_bytes().into(),
        Format::U32 => (number as u32).to_be_bytes().into(),
        Format::I32 => (number as i32).to_be_bytes().into(),
        Format::F32 => (number as f32).to_be_bytes().into(),
    }
}
