//! Switches relays through other instruments, and leaves each in the state that the rig file names.

use std::time::Duration;

use super::failure::InstrumentError;
use super::instrument::{Driver, wrong_kind};
use super::set::{Instruments, State};
use crate::base::{Interrupt, Problem, Stop, name_key, yes_or_no};
use crate::rig::config::instruments::{Datum, RelayEntry};

/// How often a relay is asked whether it has switched.
const POLL: Duration = Duration::from_millis(20);

impl RelayEntry {
    /// An instrument that is set with `ON` often answers with `1`.
    fn state_of(&self, answer: &Datum) -> Option<bool> {
        let texts = [answer, &self.on, &self.off].map(|datum| name_key(&datum.to_string()));
        let truths = texts.each_ref().map(|text| yes_or_no(text).ok());
        let is_like = |state: usize| texts[0] == texts[state] || truths[0].is_some() && truths[0] == truths[state];
        (is_like(1) != is_like(2)).then(|| is_like(1))
    }

    /// A line or a request that only carries the state says nothing of whether it was understood.
    fn needs_confirming(&self) -> bool {
        self.channel.set.is_some() && self.channel.can_be_read()
    }
}

impl State {
    fn relay(&mut self, name: &str) -> Result<RelayEntry, InstrumentError> {
        self.find(name)?.using(|driver| match driver {
            Driver::Relay(relay) => Ok(RelayEntry::clone(relay)),
            _ => Err(wrong_kind()),
        })
    }

    fn is_on(&mut self, name: &str, interrupt: &Interrupt) -> Result<bool, InstrumentError> {
        let relay = self.relay(name)?;
        let answer = self.find(&relay.through)?.read(&relay.channel, interrupt)?;
        let neither = || format!("the relay \"{name}\" is neither on nor off, but \"{answer}\"");
        relay.state_of(&answer).ok_or_else(|| InstrumentError::Refused(neither()))
    }

    /// Ctrl-C does not cut this short, because it must not leave a key pressed or the power on.
    fn switch(&mut self, name: &str, on: bool) -> Result<(), InstrumentError> {
        let (relay, never) = (self.relay(name)?, Interrupt::default());
        let through = self.find(&relay.through)?;
        let answer = through.entry.answer;
        through.write(&relay.channel, if on { &relay.on } else { &relay.off }, &never)?;
        let deadline = self.clock.now() + answer;
        while relay.needs_confirming() && self.is_on(name, &never)? != on {
            if self.clock.now() >= deadline {
                return Err(InstrumentError::Refused(format!("the relay \"{name}\" has not switched")));
            }
            self.clock.sleep(POLL);
        }
        Ok(())
    }

    fn tear_down(&mut self) -> Vec<Problem> {
        self.has_switched = false;
        let relays = self.all.iter().filter_map(|instrument| match &instrument.driver {
            Driver::Relay(relay) => Some((instrument.entry.name.clone(), relay.through.clone(), relay.teardown?)),
            _ => None,
        });
        let mut problems = Vec::new();
        for (name, through, on) in relays.collect::<Vec<_>>() {
            let with_new_link = |state: &mut State| {
                state.find(&through)?.open(&Interrupt::default())?;
                state.switch(&name, on)
            };
            if let Err(error) = self.switch(&name, on).or_else(|_| with_new_link(self)) {
                let what = format!("the relay \"{name}\" was not switched {}: {}", Datum::Flag(on), error.cause());
                problems.push(Problem::new(what).help("switch it by hand"));
            }
        }
        problems
    }
}

/// Steps that were tried on the teach page, or a crash, must not leave the power on either.
impl Drop for State {
    fn drop(&mut self) {
        if self.has_switched {
            self.tear_down().iter().for_each(|problem| eprintln!("{}", problem.in_one_line()));
        }
    }
}

impl Instruments {
    /// A relay belongs to the rig, so one that does not switch is no finding about the device.
    pub fn switch(&self, name: &str, on: bool) -> Result<(), InstrumentError> {
        let mut state = self.state();
        state.has_switched = true;
        state.switch(name, on).map_err(|error| Stop::from(error).into())
    }

    /// Closes a relay for a time. It opens after an interrupt or a fault too.
    pub fn pulse(&self, name: &str, span: Duration) -> Result<(), InstrumentError> {
        let held = self.switch(name, true).and_then(|()| {
            let state = self.state();
            Ok(state.clock.wait(span, &state.interrupt)?)
        });
        held.and(self.switch(name, false))
    }

    pub fn is_on(&self, name: &str) -> Result<bool, InstrumentError> {
        let mut state = self.state();
        let interrupt = state.interrupt.clone();
        state.is_on(name, &interrupt)
    }

    /// Switches each relay that has a `teardown` state, in the order of the rig file. Gives those that did not switch.
    pub fn tear_down(&self) -> Vec<Problem> {
        self.state().tear_down()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_may_spell_a_state_in_another_way_also_for_an_inverted_relay() {
        let state = |on, off, answer| {
            RelayEntry { through: String::new(), channel: Default::default(), on, off, teardown: None }
                .state_of(&answer)
        };
        let text = |text: &str| Datum::Text(text.into());
        assert_eq!(state(text("ON"), text("OFF"), Datum::Number(1.0)), Some(true));
        assert_eq!(state(Datum::Number(0.0), Datum::Number(1.0), Datum::Flag(true)), Some(false));
        assert_eq!(state(text("closed"), text("open"), text("CLOSED")), Some(true));
        assert_eq!(state(text("closed"), text("open"), Datum::Number(1.0)), None);
    }
}
