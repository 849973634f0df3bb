//! Examines each instrument for `doctor`. It sets nothing and switches nothing.

use std::time::Duration;

use super::failure::{Failure, InstrumentError};
use super::instrument::{Driver, Instrument};
use super::set::Instruments;
use super::sound::listening::Listening;
use super::sound::microphone::Microphone;
use crate::base::{Interrupt, Problem, Stop, Time, counted};
use crate::rig::config::instruments::Datum;
use crate::rig::findings::Finding;

/// How long the consoles and microphones are listened to.
const LISTENING: Duration = Duration::from_secs(1);

/// Each text continues a sentence that starts with the instrument.
enum Remark {
    Fine(String),
    Warning(String, &'static str),
}

impl Instruments {
    pub(in crate::rig) fn examine(&self, report: &mut dyn FnMut(Finding)) -> Result<(), Stop> {
        let (clock, interrupt, count) = {
            let state = self.state();
            (state.clock.clone(), state.interrupt.clone(), state.all.len())
        };
        let start = clock.now();
        if count > 0 {
            clock.wait(LISTENING, &interrupt)?;
        }
        for index in 0..count {
            let entry = self.state().all[index].entry.clone();
            let problem = |what: String| entry.problem(what).at(entry.place.clone());
            report(match self.remark(index, start, &interrupt) {
                Ok(Remark::Fine(what)) => Finding::Fine(problem(what).message),
                Ok(Remark::Warning(what, help)) => Finding::Warning(problem(what).help(help)),
                Err(InstrumentError::Stop(Stop::Interrupted)) => return Err(Stop::Interrupted),
                Err(error @ InstrumentError::Down(_)) => Finding::Warning(
                    Problem::new(error.cause()).help("it restarts with the device: switch that on, and try again"),
                ),
                Err(error) => Finding::Fault(Problem::new(error.cause()).at(entry.place.clone())),
            });
        }
        Ok(())
    }

    fn remark(&self, index: usize, start: Time, interrupt: &Interrupt) -> Result<Remark, InstrumentError> {
        let mut state = self.state();
        let instrument = &mut state.all[index];
        let Driver::Relay(relay) = &instrument.driver else { return remark_on_link(instrument, start, interrupt) };
        let (name, relay) = (instrument.entry.name.clone(), relay.clone());
        drop(state);
        let now = match relay.channel.can_be_read() {
            true => format!("is {}", Datum::Flag(self.is_on(&name)?)),
            false => "cannot be read back".into(),
        };
        let end = relay.teardown.map_or("as it is".into(), |on| Datum::Flag(on).to_string());
        Ok(Remark::Fine(format!("{now}, and a run leaves it {end}")))
    }
}

fn remark_on_link(instrument: &mut Instrument, start: Time, interrupt: &Interrupt) -> Result<Remark, InstrumentError> {
    instrument.reach(interrupt)?;
    instrument.using(|driver| match driver {
        Driver::Console(console) => {
            let (lines, damaged) = console.stream.state().sink.count_lines();
            Ok(match damaged * 2 > lines {
                true => Remark::Warning("sends bytes that are no text".into(), "check its `baud` and `framing`"),
                false => Remark::Fine(format!("is connected, and has sent {}", counted(lines as u64, "line"))),
            })
        }
        Driver::Modbus(modbus) => modbus.probe(interrupt).map(|()| Remark::Fine("answers".into())),
        Driver::Microphone(microphone) => remark_on_room(microphone, start),
        Driver::Program(_) => Ok(Remark::Fine("can be started".into())),
        Driver::Http(_) | Driver::Relay(_) => Ok(Remark::Fine("accepts a connection".into())),
    })
}

fn remark_on_room(microphone: &Microphone, start: Time) -> Result<Remark, Failure> {
    let mut heard = Listening::new(start, 0.0..=f32::INFINITY);
    microphone.listen(&mut heard)?;
    let level = heard.usual_db(start).ok_or(Failure::Lost("gives no sound".into()))?;
    let hears = format!("hears the room at {level:.0} dB, and silence is below {:.0} dB", heard.silence_db);
    Ok(if heard.is_muted {
        Remark::Warning("hears nothing at all".into(), "it may be muted, or this program may not be allowed to use it")
    } else if level > heard.silence_db {
        Remark::Warning(hears, "move it closer to the device and turn it down, or raise `silence_db`")
    } else {
        Remark::Fine(hears)
    })
}
