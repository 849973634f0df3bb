//! Gives the lines of all consoles as one log, and finds the lines that fail a test.

use std::collections::HashMap;

use super::console::Console;
use super::instrument::Instrument;
use super::lines::{Line, Origin};
use super::set::{Instruments, State};
use crate::base::{Problem, SECRET, Stop, Time};

pub struct LoggedLine {
    pub at: Time,
    pub instrument: String,
    pub is_sent: bool,
    pub text: String,
}

/// How far the log of each console has been taken.
#[derive(Default)]
pub struct LogCursor(HashMap<String, u64>);

impl State {
    fn logged(&self, instrument: &str, line: &Line) -> LoggedLine {
        let earlier = &self.hidden[..self.hidden.partition_point(|span| span.start <= line.at)];
        let is_hidden =
            self.is_hiding && line.at >= self.since || earlier.last().is_some_and(|span| span.contains(&line.at));
        LoggedLine {
            at: line.at,
            instrument: instrument.into(),
            is_sent: matches!(line.origin, Origin::Sent | Origin::Query),
            text: if is_hidden { SECRET.into() } else { line.text.clone() },
        }
    }
}

/// A value is asked for many times a second, which would bury what the device has said.
fn is_logged(line: &Line) -> bool {
    !matches!(line.origin, Origin::Echo | Origin::Query | Origin::Answer)
}

impl Instruments {
    pub fn has_consoles(&self) -> bool {
        self.state().consoles().next().is_some()
    }

    /// The log leaves out the text of every line from the last action to the next: a device may repeat a secret in any
    /// form, such as key by key.
    pub fn hide_lines_of_action(&self) {
        let has_consoles = self.has_consoles();
        self.state().is_hiding = has_consoles;
    }

    pub fn is_hiding_lines(&self) -> bool {
        self.state().is_hiding
    }

    /// The newest lines of all consoles, oldest first.
    pub fn last_lines(&self, count: usize) -> Vec<LoggedLine> {
        let (state, mut lines) = (self.state(), Vec::new());
        for (name, console) in state.consoles() {
            let buffer = &console.stream.state().sink;
            let prompt = buffer.prompt(state.clock.now());
            let newest = prompt.iter().chain(buffer.from(0).rev().map(|(_, line)| line));
            let start = lines.len();
            lines.extend(newest.filter(|line| is_logged(line)).take(count).map(|line| state.logged(name, line)));
            lines[start..].reverse();
        }
        lines.sort_by_key(|line| line.at);
        lines.split_off(lines.len().saturating_sub(count))
    }

    /// The lines that have not been taken yet. Unless `all` is true, those since the last action are kept back, because
    /// a later step may show that they are secret.
    pub fn take_lines(&self, LogCursor(cursor): &mut LogCursor, all: bool) -> Vec<LoggedLine> {
        let (state, mut lines) = (self.state(), Vec::new());
        for (name, console) in state.consoles() {
            let (buffer, next) = (&console.stream.state().sink, cursor.entry(name.into()).or_default());
            for (number, line) in buffer.from(*next).take_while(|(_, line)| all || line.at < state.since) {
                if number > *next {
                    let text = format!("({} lines came too quickly to be kept)", number - *next);
                    lines.push(LoggedLine { text, is_sent: false, ..state.logged(name, line) });
                }
                lines.extend(is_logged(line).then(|| state.logged(name, line)));
                *next = number + 1;
            }
        }
        lines.sort_by_key(|line| line.at);
        lines
    }

    /// Whether the rig file names lines that fail any test.
    pub fn has_fatal_lines(&self) -> bool {
        self.state().consoles().any(|(_, console)| console.has_fatal_lines())
    }

    /// The consoles that have such lines, and were never connected. One that restarts is no fault while it is down.
    pub fn unwatched_consoles(&self) -> Vec<Problem> {
        let is_unwatched = |console: &Console| console.has_fatal_lines() && !console.stream.state().has_been_up;
        let state = self.state();
        let unwatched = state.all.iter().filter(|instrument| instrument.console().is_some_and(is_unwatched));
        unwatched.map(|it| it.entry.problem("was never connected, so no line of `fail_on` could be heard")).collect()
    }

    /// Such a line, if one has come since the last call. It is a rig fault if none could have been heard.
    pub fn take_fatal_line(&self) -> Result<Option<LoggedLine>, Stop> {
        let mut state = self.state();
        let fatal = state.consoles().filter_map(|(name, console)| {
            Some(state.logged(name, &console.stream.state().sink.take_fatal(state.clock.now())?))
        });
        if let Some(first) = fatal.min_by_key(|line| line.at) {
            return Ok(Some(first));
        }
        let is_needed =
            |it: &&mut Instrument| !it.entry.restarts && it.console().is_some_and(|it| it.has_fatal_lines());
        state.all.iter_mut().filter(is_needed).try_for_each(Instrument::check)?;
        Ok(None)
    }
}
