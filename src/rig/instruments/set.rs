//! Holds the instruments of a rig, which all its devices share, and knows when the last action began.

use std::cell::{RefCell, RefMut};
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use super::console::{Console, Heard};
use super::failure::InstrumentError;
use super::instrument::{Driver, Instrument, wrong_kind};
use super::lines::Origin;
use super::program::Printed;
use super::sound::listening::Listening;
use crate::base::{Clock, Interrupt, Problem, Stop, Time};
use crate::gui_map::Channel;
use crate::rig::config::instruments::{Datum, InstrumentEntry};
use crate::sim::Bench;

/// A device may still answer a secret for this long after the next action has begun.
const ANSWER_TO_A_SECRET: Duration = Duration::from_millis(300);

/// Clones are the same instruments.
#[derive(Clone)]
pub struct Instruments(Rc<RefCell<State>>);

pub(super) struct State {
    pub all: Vec<Instrument>,
    pub clock: Clock,
    pub interrupt: Interrupt,
    /// When the last action began, or else the last test ended.
    pub since: Time,
    /// The times in which the lines of the consoles may give a secret away.
    pub hidden: Vec<Range<Time>>,
    /// Whether that is so from `since` on.
    pub is_hiding: bool,
    /// Whether a relay may be in another state than the rig file names for the end.
    pub has_switched: bool,
    /// By the last `CALL` of this test.
    printed: Option<Printed>,
}

impl State {
    pub fn find(&mut self, name: &str) -> Result<&mut Instrument, Stop> {
        let found = self.all.iter_mut().find(|instrument| instrument.entry.is_named(name));
        found.ok_or_else(|| Stop::Test(Problem::new(format!("the rig has no instrument \"{name}\""))))
    }

    pub fn consoles(&self) -> impl Iterator<Item = (&str, &Console)> {
        self.all.iter().filter_map(|instrument| Some((instrument.entry.name.as_str(), instrument.console()?)))
    }
}

impl Instruments {
    /// They are not open yet.
    pub(in crate::rig) fn new(
        entries: &[InstrumentEntry],
        bench: Option<&Bench>,
        clock: Clock,
        interrupt: Interrupt,
    ) -> Instruments {
        Instruments(Rc::new(RefCell::new(State {
            all: entries.iter().map(|entry| Instrument::new(entry, bench, clock.clone())).collect(),
            clock,
            interrupt,
            since: Time::default(),
            hidden: Vec::new(),
            is_hiding: false,
            has_switched: false,
            printed: None,
        })))
    }

    pub fn none(clock: Clock) -> Instruments {
        Instruments::new(&[], None, clock, Interrupt::default())
    }

    pub(super) fn state(&self) -> RefMut<'_, State> {
        self.0.borrow_mut()
    }

    fn with<T>(
        &self,
        name: &str,
        work: impl FnOnce(&mut Instrument, &Interrupt) -> Result<T, InstrumentError>,
    ) -> Result<T, InstrumentError> {
        let mut state = self.state();
        let interrupt = state.interrupt.clone();
        work(state.find(name)?, &interrupt)
    }

    /// Opens all, and gives the problems. One that restarts with the device may be off now.
    pub(in crate::rig) fn open(&self) -> Result<Vec<Problem>, Stop> {
        let (state, mut problems) = (&mut *self.state(), Vec::new());
        for instrument in &mut state.all {
            match instrument.open(&state.interrupt) {
                Err(InstrumentError::Stop(Stop::Rig(problem) | Stop::Test(problem))) => problems.push(problem),
                Err(InstrumentError::Stop(Stop::Interrupted)) => return Err(Stop::Interrupted),
                Ok(()) | Err(InstrumentError::Down(_) | InstrumentError::Refused(_)) => {}
            }
        }
        Ok(problems)
    }

    /// Fails if a link has gone down that is not expected to.
    pub(in crate::rig) fn check(&self) -> Result<(), Stop> {
        let mut state = self.state();
        let mut lasting = state.all.iter_mut().filter(|instrument| !instrument.entry.restarts);
        Ok(lasting.try_for_each(Instrument::check)?)
    }

    /// The names of those that need [`Instruments::reopen`].
    pub(in crate::rig) fn lost(&self) -> Vec<String> {
        let name_if_lost =
            |instrument: &mut Instrument| instrument.must_be_reopened().then(|| instrument.entry.name.clone());
        self.state().all.iter_mut().filter_map(name_if_lost).collect()
    }

    pub(in crate::rig) fn reopen(&self, name: &str) -> Result<(), Stop> {
        self.with(name, Instrument::open)?;
        self.begin_action();
        Ok(())
    }

    /// From now on, only new lines and sounds count.
    pub fn begin_action(&self) {
        let state = &mut *self.state();
        let now = state.clock.now();
        state.consoles().for_each(|(_, console)| console.stream.state().sink.finish_prompt(now));
        if std::mem::take(&mut state.is_hiding) {
            state.hidden.push(state.since..now + ANSWER_TO_A_SECRET);
        }
        state.since = now;
    }

    /// Nothing that one test has caused counts for the next.
    pub fn end_test(&self) {
        self.begin_action();
        self.state().printed = None;
    }

    /// When the last action began, or else the last test ended.
    pub fn since(&self) -> Time {
        self.state().since
    }

    pub fn keep_printed(&self, printed: Printed) {
        self.state().printed = Some(printed);
    }

    /// What the last `CALL` of this test has printed.
    pub fn printed(&self) -> Option<Printed> {
        self.state().printed.clone()
    }

    /// Fails while nothing can be sent to an instrument, or to the one that a relay is switched through.
    pub fn reach(&self, name: &str) -> Result<(), InstrumentError> {
        let through = match &self.state().find(name)?.driver {
            Driver::Relay(relay) => relay.through.clone(),
            _ => name.into(),
        };
        self.with(&through, |instrument, interrupt| {
            instrument.reach(interrupt)?;
            Ok(instrument.console().map_or(Ok(()), |console| console.await_pause(interrupt))?)
        })
    }

    pub fn send(&self, name: &str, line: &str) -> Result<(), InstrumentError> {
        self.with(name, |instrument, _| {
            instrument.using(|driver| match driver {
                Driver::Console(console) => console.send(line, Origin::Sent).map(drop),
                _ => Err(wrong_kind()),
            })
        })
    }

    /// What a console has said since the last action. `next` is the number of the first line that the caller has not
    /// had yet. Lines are given even if the link has gone down after them.
    pub fn heard(&self, name: &str, next: &mut u64) -> (Heard, Result<(), InstrumentError>) {
        let (since, mut heard) = (self.since(), Heard::default());
        let link = self.with(name, |instrument, _| {
            instrument.using(|driver| match driver {
                Driver::Console(console) => console.hear(since, next, &mut heard),
                _ => Err(wrong_kind()),
            })
        });
        (heard, link)
    }

    pub fn read(&self, name: &str, channel: &Channel) -> Result<Datum, InstrumentError> {
        self.with(name, |instrument, interrupt| instrument.read(channel, interrupt))
    }

    pub fn write(&self, name: &str, channel: &Channel, datum: &Datum) -> Result<(), InstrumentError> {
        self.with(name, |instrument, interrupt| instrument.write(channel, datum, interrupt))
    }

    /// Adds what a microphone has heard since the last call.
    pub fn listen(&self, name: &str, listening: &mut Listening) -> Result<(), InstrumentError> {
        self.with(name, |instrument, _| {
            instrument.using(|driver| match driver {
                Driver::Microphone(microphone) => microphone.listen(listening),
                _ => Err(wrong_kind()),
            })
        })
    }
}
