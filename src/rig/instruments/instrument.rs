//! Gives one instrument of the rig file its driver, real or simulated.

use super::console::{self, Console};
use super::failure::{Failure, InstrumentError};
use super::http::Http;
use super::modbus::Modbus;
use super::program::Program;
use super::sound::microphone::{self, Microphone};
use super::stream::Source;
use crate::base::{Clock, Interrupt, Problem, RigFault, Stop};
use crate::gui_map::Channel;
use crate::rig::config::instruments::{Datum, InstrumentEntry, InstrumentKind, RelayEntry};
use crate::sim::{Bench, Outlet};

/// On the simulated bench, the console of this name is the power supply.
const SIMULATED_SUPPLY: &str = "supply";

pub enum Driver {
    Console(Console),
    Http(Http),
    Modbus(Modbus),
    Program(Program),
    Microphone(Microphone),
    Relay(Box<RelayEntry>),
}

pub struct Instrument {
    pub entry: InstrumentEntry,
    pub driver: Driver,
    /// Its link has failed since it was last opened.
    is_lost: bool,
}

impl Instrument {
    /// It is not open yet.
    pub fn new(entry: &InstrumentEntry, bench: Option<&Bench>, clock: Clock) -> Instrument {
        let simulated = |outlet| bench.map(|bench| Source::Simulated(bench.clone(), outlet));
        let driver = match &entry.kind {
            InstrumentKind::Console(own) => {
                let outlet = if entry.is_named(SIMULATED_SUPPLY) { Outlet::Supply } else { Outlet::Console };
                let source = simulated(outlet).unwrap_or_else(|| console::source(&own.link));
                Driver::Console(Console::new(entry, own, source, clock))
            }
            InstrumentKind::Http(own) => Driver::Http(Http::new(own, entry.answer, bench.cloned())),
            InstrumentKind::Modbus { wire, unit_id } => {
                Driver::Modbus(Modbus::new(wire, *unit_id, entry.answer, bench.cloned(), clock))
            }
            InstrumentKind::Program(command) => {
                Driver::Program(Program { command: command.clone(), answer: entry.answer })
            }
            InstrumentKind::Microphone(own) => {
                let source = simulated(Outlet::Microphone).unwrap_or_else(|| microphone::source(own));
                Driver::Microphone(Microphone::new(own, source, clock))
            }
            InstrumentKind::Relay(own) => Driver::Relay(own.clone()),
        };
        Instrument { entry: entry.clone(), driver, is_lost: true }
    }

    /// Opens its link, or opens it again.
    pub fn open(&mut self, interrupt: &Interrupt) -> Result<(), InstrumentError> {
        tracing::debug!("opening the instrument {}", self.entry.name);
        self.is_lost = false;
        let name = self.entry.name.clone();
        self.using(|driver| match driver {
            Driver::Console(console) => console.stream.open(),
            Driver::Http(http) => http.open(),
            Driver::Modbus(modbus) => modbus.open(),
            Driver::Program(program) => program.open(&name),
            Driver::Microphone(microphone) => microphone.open(interrupt),
            Driver::Relay(_) => Ok(()),
        })
    }

    /// Fails if a link that stays open is known to be down. It asks the instrument nothing.
    pub fn check(&mut self) -> Result<(), InstrumentError> {
        self.using(|driver| match driver {
            Driver::Console(console) => console.stream.require_link(),
            Driver::Microphone(microphone) => microphone.stream.require_link(),
            Driver::Http(_) | Driver::Modbus(_) | Driver::Program(_) | Driver::Relay(_) => Ok(()),
        })
    }

    pub fn must_be_reopened(&mut self) -> bool {
        !self.entry.restarts && (self.check().is_err() || self.is_lost)
    }

    /// Fails while a request would not arrive. One that sets something is never repeated, so this comes before it.
    pub fn reach(&mut self, interrupt: &Interrupt) -> Result<(), InstrumentError> {
        let asks = !matches!(self.driver, Driver::Console(_));
        if self.entry.restarts && asks { self.open(interrupt) } else { self.check() }
    }

    /// Lets `work` use the driver, and says what its failure means for a step.
    pub fn using<T>(&mut self, work: impl FnOnce(&mut Driver) -> Result<T, Failure>) -> Result<T, InstrumentError> {
        work(&mut self.driver).map_err(|failure| match failure {
            Failure::Refused(what) => InstrumentError::Refused(self.entry.problem(what).message),
            Failure::Lost(what) => {
                self.is_lost = true;
                let fault = Stop::rig(RigFault::Connection, self.entry.problem(what).at(self.entry.place.clone()));
                if self.entry.restarts { InstrumentError::Down(fault) } else { InstrumentError::Stop(fault) }
            }
            Failure::Stop(stop) => stop.into(),
        })
    }

    pub fn read(&mut self, channel: &Channel, interrupt: &Interrupt) -> Result<Datum, InstrumentError> {
        self.using(|driver| match driver {
            Driver::Console(console) => console.read(channel, interrupt),
            Driver::Http(http) => http.read(channel),
            Driver::Modbus(modbus) => modbus.read(channel, interrupt),
            Driver::Program(program) => program.read(channel, interrupt),
            Driver::Microphone(_) | Driver::Relay(_) => Err(wrong_kind()),
        })
    }

    pub fn write(&mut self, channel: &Channel, datum: &Datum, interrupt: &Interrupt) -> Result<(), InstrumentError> {
        self.entry.validate_text(channel, &datum.to_string()).map_err(Stop::Test)?;
        self.using(|driver| match driver {
            Driver::Console(console) => console.write(channel, datum),
            Driver::Http(http) => http.write(channel, datum),
            Driver::Modbus(modbus) => modbus.write(channel, datum, interrupt),
            Driver::Program(program) => program.write(channel, datum, interrupt),
            Driver::Microphone(_) | Driver::Relay(_) => Err(wrong_kind()),
        })
    }

    pub fn console(&self) -> Option<&Console> {
        if let Driver::Console(console) = &self.driver { Some(console) } else { None }
    }
}

/// A plan never has such a step, but one that is tried on the teach page may.
pub fn wrong_kind() -> Failure {
    Failure::Stop(Stop::Test(Problem::new("the instrument is of another kind than this object needs")))
}
