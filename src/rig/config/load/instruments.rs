//! Reads the `[instrument.NAME]` tables of a rig file.

use std::path::Path;
use std::time::Duration;

use regex::RegexSet;
use serde::de::DeserializeOwned;
use serialport::{DataBits, Parity, StopBits};
use toml::{Table, Value};
use ureq::http::Uri;
use ureq::http::uri::Authority;

use super::Reader;
use super::tables::Named;
use crate::base::{Place, Problem, choices, name_key, yes_or_no};
use crate::gui_map::{Channel, LinePattern};
use crate::rig::config::RigFile;
use crate::rig::config::command::Command;
use crate::rig::config::instruments::{
    ConsoleEntry, ConsoleLink, Datum, HttpEntry, InstrumentEntry, InstrumentKind, MicrophoneEntry, RelayEntry,
    SerialEntry, Wire,
};

const KINDS: [&str; 8] = ["serial", "tcp", "logcat", "http", "modbus", "program", "microphone", "relay"];
const SOUND_SYSTEM: &str = if cfg!(windows) {
    "dshow"
} else if cfg!(target_os = "macos") {
    "avfoundation"
} else {
    "alsa"
};

impl Reader<'_> {
    pub(super) fn instruments(&mut self, named: Named<Table>) -> Vec<InstrumentEntry> {
        let (mut instruments, known_problems) = (Vec::new(), self.problems.0.len());
        for (name, table) in self.entries(named) {
            let (place, keys) = (self.place(&name), Keys { table, known: Vec::new(), folder: self.folder() });
            let entry = keys.entry(name.get_ref(), &place);
            instruments
                .extend(self.problems.note(entry.map_err(|problem| in_table(name.get_ref(), problem).at(place))));
        }
        // A relay would only add that the instrument which it uses is missing.
        if self.problems.0.len() == known_problems {
            for entry in &instruments {
                let InstrumentKind::Relay(relay) = &entry.kind else { continue };
                let valid = validate_relay(relay, &instruments);
                self.problems.note(valid.map_err(|problem| in_table(&entry.name, problem).at(entry.place.clone())));
            }
        }
        instruments
    }

    /// The simulated instruments are wired to the oven.
    pub(super) fn validate_simulated(&mut self, file: &RigFile) {
        let is_wired =
            |entry: &&InstrumentEntry| !matches!(entry.kind, InstrumentKind::Program(_) | InstrumentKind::Relay(_));
        let has_oven = file.sim.as_ref().is_some_and(|sim| sim.oven);
        for entry in file.instruments.iter().filter(is_wired).filter(|_| !has_oven) {
            let help =
                "a simulated rig reaches no real instrument; write oven = true under [sim] to have simulated ones";
            self.problems.0.push(entry.problem("is wired to nothing").at(entry.place.clone()).help(help));
        }
    }
}

fn in_table(name: &str, problem: Problem) -> Problem {
    Problem { message: format!("[instrument.{name}]: {}", problem.message), ..problem }
}

fn validate_relay(relay: &RelayEntry, all: &[InstrumentEntry]) -> Result<(), Problem> {
    let through = all.iter().find(|other| other.is_named(&relay.through)).ok_or_else(|| {
        Problem::new(format!("the rig has no instrument \"{}\"", relay.through))
            .help(choices(&relay.through, all.iter().map(|other| other.name.as_str())))
    })?;
    through.validate_channel(&relay.channel)?;
    let has_text = [&relay.on, &relay.off].iter().any(|state| matches!(state, Datum::Text(_)));
    if has_text && matches!(through.kind, InstrumentKind::Modbus { .. }) {
        return Err(Problem::new("over Modbus, `on` and `off` are numbers, or true and false"));
    }
    [&relay.on, &relay.off].iter().try_for_each(|state| through.validate_text(&relay.channel, &state.to_string()))?;
    if !relay.channel.can_be_set() {
        return Err(Problem::new("nothing says how it is switched").help("give it `set`, `path`, `coil` or `register`"));
    }
    Ok(())
}

/// The keys of one table that have not been read yet.
struct Keys<'a> {
    table: Table,
    known: Vec<&'static str>,
    folder: &'a Path,
}

impl Keys<'_> {
    fn get<T: DeserializeOwned>(&mut self, key: &'static str) -> Result<Option<T>, Problem> {
        self.known.push(key);
        let wrong = |error: toml::de::Error| Problem::new(format!("`{key}`: {}", error.message().trim()));
        self.table.remove(key).map(|value| value.try_into().map_err(wrong)).transpose()
    }

    fn need<T: DeserializeOwned>(&mut self, key: &'static str) -> Result<T, Problem> {
        let help = "docs/instruments.md shows a table for each kind";
        self.get(key)?.ok_or_else(|| Problem::new(format!("it needs `{key}`")).help(help))
    }

    fn number(&mut self, key: &'static str, [least, usual, most]: [f64; 3]) -> Result<f64, Problem> {
        let number = self.get(key)?.unwrap_or(usual);
        let refusal = || Problem::new(format!("`{key}` is {number}")).help(format!("give {least} to {most}"));
        (least..=most).contains(&number).then_some(number).ok_or_else(refusal)
    }

    fn entry(mut self, name: &str, place: &Place) -> Result<InstrumentEntry, Problem> {
        let kind = name_key(&self.need::<String>("kind")?);
        let (mut restarts, mut answer) = (false, Duration::ZERO);
        if !["relay", "microphone"].contains(&kind.as_str()) {
            restarts = self.get("restarts")?.unwrap_or_default();
            answer = Duration::from_secs_f64(self.number("answer_s", [0.05, 3.0, 600.0])?);
        }
        let kind = match kind.as_str() {
            "serial" => self.serial(115_200).and_then(|wire| self.console(ConsoleLink::Wire(wire)))?,
            "tcp" => self.tcp(None).and_then(|wire| self.console(ConsoleLink::Wire(wire)))?,
            "logcat" => self.logcat().and_then(|link| self.console(link))?,
            "http" => InstrumentKind::Http(self.http()?),
            "modbus" => {
                let wire = if self.table.contains_key("port") { self.serial(9600)? } else { self.tcp(Some(502))? };
                InstrumentKind::Modbus { wire, unit_id: self.get("unit_id")?.unwrap_or(1) }
            }
            "program" => InstrumentKind::Program(self.program()?),
            "microphone" => InstrumentKind::Microphone(self.microphone()?),
            "relay" => InstrumentKind::Relay(self.relay()?.into()),
            _ => {
                return Err(Problem::new(format!("\"{kind}\" is no kind of instrument"))
                    .help(format!("the kinds are {}", KINDS.join(", "))));
            }
        };
        if let Some(unknown) = self.table.keys().next() {
            return Err(Problem::new(format!("unknown key `{unknown}`")).help(choices(unknown, self.known)));
        }
        Ok(InstrumentEntry { name: name.into(), place: place.clone(), kind, restarts, answer })
    }

    fn tcp(&mut self, usual_port: Option<u16>) -> Result<Wire, Problem> {
        let authority = self.need::<String>("address")?.parse::<Authority>().ok();
        // The address is never quoted: it may hold a password.
        let address = authority.and_then(|authority| address_of(&authority, usual_port));
        address.map(Wire::Tcp).ok_or(Problem::new("its `address` is not valid").help("write HOST:PORT"))
    }

    fn serial(&mut self, usual_baud: u32) -> Result<Wire, Problem> {
        let port: String = self.need("port")?;
        // "COM3" is a name, not a file beside the rig file.
        let port = if port.contains('/') { self.folder.join(port).display().to_string() } else { port };
        let baud = self.number("baud", [50.0, usual_baud.into(), 20e6])? as u32;
        let framing = framing(&self.get("framing")?.unwrap_or("8N1".to_owned())).ok_or_else(|| {
            Problem::new("its `framing` is not valid").help("give data bits, parity and stop bits, as in 8N1 or 7E2")
        })?;
        Ok(Wire::Serial(SerialEntry { port, baud, framing }))
    }

    fn logcat(&mut self) -> Result<ConsoleLink, Problem> {
        let serial: String = self.get("serial")?.unwrap_or_default();
        let filter: Vec<String> = self.get("filter")?.unwrap_or_default();
        if filter.iter().chain([&serial]).any(|word| word.starts_with('-') || word.contains(char::is_whitespace)) {
            return Err(Problem::new("`serial` and each part of `filter` are single words, and no options")
                .help("write filter = [\"MyApp:D\", \"*:E\"]"));
        }
        Ok(ConsoleLink::Logcat { serial, filter })
    }

    fn console(&mut self, link: ConsoleLink) -> Result<InstrumentKind, Problem> {
        let line_end: String = self.get("line_end")?.unwrap_or("\n".into());
        if !["\n", "\r", "\r\n"].contains(&line_end.as_str()) {
            return Err(
                Problem::new("its `line_end` is not valid").help(r#"write "\n", "\r" or "\r\n", in double quotes"#)
            );
        }
        let patterns: Vec<String> = self.get("fail_on")?.unwrap_or_default();
        patterns.iter().try_for_each(|it| LinePattern::try_from(it.clone()).map(drop)).map_err(Problem::new)?;
        let fail_on = RegexSet::new(&patterns).map_err(|error| Problem::new(error.to_string()))?;
        if fail_on.is_match("") {
            return Err(
                Problem::new("a pattern of `fail_on` matches every line").help("remove it, or make it stricter")
            );
        }
        Ok(InstrumentKind::Console(ConsoleEntry { link, line_end, echoes: self.get("echo")?.unwrap_or(true), fail_on }))
    }

    fn http(&mut self) -> Result<HttpEntry, Problem> {
        let url: String = self.need("url")?;
        if url.contains(['@', '?']) {
            return Err(Problem::new("a password or a key does not belong in a rig file")
                .help("give `user` and `password_env`, or `token_env`; a query belongs in the `path` of a value"));
        }
        let address = url.parse::<Uri>().ok().and_then(|uri| {
            let usual_port = [("http", 80), ("https", 443)].into_iter().find(|(it, _)| uri.scheme_str() == Some(it))?.1;
            address_of(uri.authority()?, Some(usual_port))
        });
        let address = address.ok_or(Problem::new("its `url` is not valid").help("write http://HOST:PORT"))?;
        let user: Option<String> = self.get("user")?;
        let secret_env = if user.is_some() { Some(self.need("password_env")?) } else { self.get("token_env")? };
        Ok(HttpEntry { url: url.trim_end_matches('/').into(), address, user, secret_env })
    }

    fn program(&mut self) -> Result<Command, Problem> {
        Command::new("its `command`", &self.need::<Vec<String>>("command")?, self.folder)
    }

    fn microphone(&mut self) -> Result<MicrophoneEntry, Problem> {
        let (source, system) = match self.get::<String>("file")? {
            Some(file) => (self.folder.join(file).display().to_string(), None),
            None => (self.need("source")?, Some(self.get("system")?.unwrap_or(SOUND_SYSTEM.into()))),
        };
        let silence_db = self.number("silence_db", [-80.0, -45.0, -6.0])? as f32;
        let latency = Duration::from_secs_f64(self.number("latency_ms", [0.0, 100.0, 2000.0])? / 1000.0);
        Ok(MicrophoneEntry { source, system, silence_db, latency })
    }

    fn relay(&mut self) -> Result<RelayEntry, Problem> {
        let (through, on, off) = (self.need("through")?, self.state("on", true)?, self.state("off", false)?);
        let teardown = self.get::<String>("teardown")?.map(|state| yes_or_no(&state)).transpose();
        let teardown = teardown.map_err(|problem| problem.help("write teardown = \"on\" or teardown = \"off\""))?;
        Ok(RelayEntry { through, on, off, teardown, channel: Channel::from_table(std::mem::take(&mut self.table))? })
    }

    fn state(&mut self, key: &'static str, usual: bool) -> Result<Datum, Problem> {
        match self.get(key)?.unwrap_or(Value::Boolean(usual)) {
            Value::Boolean(flag) => Ok(Datum::Flag(flag)),
            Value::Integer(number) => Ok(Datum::Number(number as f64)),
            Value::Float(number) if number.is_finite() => Ok(Datum::Number(number)),
            Value::String(text) if !text.contains(char::is_control) => Ok(Datum::Text(text)),
            _ => Err(Problem::new(format!("`{key}` must be a number, one line of text, true or false"))),
        }
    }
}

fn address_of(authority: &Authority, usual_port: Option<u16>) -> Option<String> {
    let port = match authority.as_str().strip_prefix(authority.host()).filter(|_| !authority.host().is_empty())? {
        "" => usual_port?,
        _ => authority.port_u16()?,
    };
    Some(format!("{}:{port}", authority.host()))
}

fn framing(text: &str) -> Option<(DataBits, Parity, StopBits)> {
    let &[data, parity, stop] = text.as_bytes() else { return None };
    let parity = match parity.to_ascii_uppercase() {
        b'N' => Parity::None,
        b'E' => Parity::Even,
        b'O' => Parity::Odd,
        _ => return None,
    };
    Some((data.checked_sub(b'0')?.try_into().ok()?, parity, stop.checked_sub(b'0')?.try_into().ok()?))
}
