//! Talks to a console: sends lines, gives those that have come, and asks for values as SCPI does.

use std::sync::Arc;
use std::time::Duration;

use super::failure::Failure;
use super::lines::{Line, LineBuffer, Origin};
use super::stream::{Ends, Source, Stream};
use super::{logcat, wire};
use crate::base::{Clock, Interrupt, Stop, Time};
use crate::gui_map::{Channel, LinePattern};
use crate::rig::config::instruments::{ConsoleEntry, ConsoleLink, Datum, InstrumentEntry, Wire};

const POLL: Duration = Duration::from_millis(2);

/// What a console has said since some moment.
#[derive(Default)]
pub struct Heard {
    /// A prompt that is standing comes last, and is given again each time.
    pub lines: Vec<Line>,
    /// Lines may be missing, because there were too many or the link was down.
    pub has_gap: bool,
    /// A serial port opens although nothing is plugged in, so that must have said something in this run.
    pub is_alive: bool,
}

pub struct Console {
    pub stream: Stream<LineBuffer>,
    entry: ConsoleEntry,
    answer: Duration,
    clock: Clock,
    /// Until then, a late answer to an earlier query may still come.
    owes_answer_until: Time,
}

pub fn source(link: &ConsoleLink) -> Source {
    let link = link.clone();
    Source::Real(Arc::new(move || match &link {
        ConsoleLink::Wire(wire) => {
            wire::open(wire).map(|(reader, writer)| Ends { reader, writer: Some(writer), program: None })
        }
        ConsoleLink::Logcat { serial, filter } => logcat::open(serial, filter),
    }))
}

impl Console {
    pub fn new(instrument: &InstrumentEntry, entry: &ConsoleEntry, source: Source, clock: Clock) -> Console {
        let stream = Stream::new(source, LineBuffer::new(entry.fail_on.clone()), instrument.restarts, clock.clone());
        Console { stream, entry: entry.clone(), answer: instrument.answer, clock, owes_answer_until: Time::default() }
    }

    /// Whether a test can pass only while its link is up.
    pub fn has_fatal_lines(&self) -> bool {
        !self.entry.fail_on.is_empty()
    }

    /// Call this before a line is sent.
    pub fn await_pause(&self, interrupt: &Interrupt) -> Result<(), Stop> {
        let start = self.clock.now();
        while self.clock.now() - start < self.stream.state().sink.hold_back(self.clock.now()) {
            self.clock.wait(POLL, interrupt)?;
        }
        Ok(())
    }

    /// Gives the number of the first line that can answer it.
    pub fn send(&self, text: &str, origin: Origin) -> Result<u64, Failure> {
        let mut state = self.stream.state();
        state.require_link()?;
        state.sink.note_sent(Line { at: self.clock.now(), origin, text: text.into() }, self.entry.echoes);
        let next = state.sink.end();
        drop(state);
        self.stream.send(format!("{text}{}", self.entry.line_end).as_bytes()).map(|()| next)
    }

    /// What the device has said after a moment. `next` is the number of the first line that the caller has not had yet.
    pub fn hear(&self, since: Time, next: &mut u64, heard: &mut Heard) -> Result<(), Failure> {
        let state = self.stream.state();
        let (buffer, counts) = (&state.sink, |line: &Line| line.is_reply() && line.at > since);
        let has_missed = buffer.from(*next).next().is_some_and(|(number, _)| number > *next);
        let prompt = buffer.prompt(self.clock.now());
        let is_serial = matches!(self.entry.link, ConsoleLink::Wire(Wire::Serial(_)));
        *heard = Heard {
            lines: buffer
                .from(*next)
                .map(|(_, line)| line)
                .chain(&prompt)
                .filter(|line| counts(line))
                .cloned()
                .collect(),
            has_gap: state.reconnected > since || has_missed && buffer.dropped_until > Some(since),
            is_alive: buffer.has_spoken || prompt.is_some() || !is_serial,
        };
        *next = buffer.end();
        state.require_link()
    }

    pub fn read(&mut self, channel: &Channel, interrupt: &Interrupt) -> Result<Datum, Failure> {
        let query = channel.query.as_deref().unwrap_or_default();
        self.clock.wait(self.owes_answer_until - self.clock.now(), interrupt)?;
        self.await_pause(interrupt)?;
        let (mut next, deadline) = (self.send(query, Origin::Query)?, self.clock.now() + self.answer);
        while self.clock.now() < deadline {
            self.clock.wait(POLL, interrupt)?;
            let mut state = self.stream.state();
            let answer =
                state.sink.from(next).filter(|(_, line)| line.origin == Origin::Device).find_map(|(number, line)| {
                    let text = LinePattern::pick_if_any(channel.pattern.as_ref(), &line.text)?;
                    Some((number, Datum::from_answer(text, channel)))
                });
            if let Some((number, datum)) = answer {
                state.sink.mark_as_answer(number);
                return Ok(datum);
            }
            next = state.sink.end();
            state.require_link()?;
        }
        self.owes_answer_until = deadline + self.answer;
        Err(Failure::Refused(format!("gave no answer to \"{query}\" within {} s", self.answer.as_secs_f64())))
    }

    pub fn write(&self, channel: &Channel, datum: &Datum) -> Result<(), Failure> {
        let line = channel.set.as_deref().unwrap_or_default().replace(Channel::SLOT, &datum.to_string());
        self.send(&line, Origin::Sent).map(drop)
    }
}
