//! Describes what an object needs from an instrument, and where in the instrument a value is.

use regex::Regex;
use serde::Deserialize;

use super::settings::SettingsReader;
use crate::base::Problem;

#[derive(Clone, Debug)]
pub struct InstrumentUse {
    /// The name that the rig file gives the instrument.
    pub name: String,
    pub role: InstrumentRole,
}

#[derive(Clone, Debug)]
pub enum InstrumentRole {
    SendsLines,
    ReadsLines,
    Value(Box<Channel>),
    Relay,
    Sound,
}

/// A regular expression that picks lines. Its first group, if it has one, picks a part of each.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct LinePattern(Regex);

impl TryFrom<String> for LinePattern {
    type Error = String;

    fn try_from(source: String) -> Result<LinePattern, String> {
        Regex::new(&source).map(LinePattern).map_err(|error| {
            let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
            format!("\"{source}\" is not a valid regular expression: {cause}")
        })
    }
}

impl LinePattern {
    pub fn pick<'a>(&self, line: &'a str) -> Option<&'a str> {
        Some(self.0.captures(line)?.get(1).map_or(line, |group| group.as_str()))
    }

    /// With no pattern, every line is picked whole.
    pub fn pick_if_any<'a>(pattern: Option<&LinePattern>, line: &'a str) -> Option<&'a str> {
        pattern.map_or(Some(line), |pattern| pattern.pick(line))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    Get,
    Put,
    Post,
    Patch,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    U16,
    I16,
    U32,
    I32,
    F32,
    Bool,
    Text,
}

impl Format {
    /// The least and the greatest number, if it holds only whole ones.
    pub fn whole_numbers(self) -> Option<[f64; 2]> {
        match self {
            Format::U16 => Some([u16::MIN, u16::MAX].map(f64::from)),
            Format::I16 => Some([i16::MIN, i16::MAX].map(f64::from)),
            Format::U32 => Some([u32::MIN, u32::MAX].map(f64::from)),
            Format::I32 => Some([i32::MIN, i32::MAX].map(f64::from)),
            Format::F32 | Format::Bool | Format::Text => None,
        }
    }
}

/// One value of an instrument. Each kind of instrument uses some of these settings.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Channel {
    pub path: Option<String>,
    /// Names and positions in a JSON document, with dots between them.
    pub field: Option<String>,
    pub method: Option<Method>,
    pub register: Option<u16>,
    pub input_register: Option<u16>,
    pub coil: Option<u16>,
    pub discrete_input: Option<u16>,
    pub unit_id: Option<u8>,
    pub low_word_first: Option<bool>,
    /// The line, or a program's arguments, that asks for the value.
    pub query: Option<String>,
    /// The line, the arguments or the path that sets it, with [`Channel::SLOT`] for the value.
    pub set: Option<String>,
    pub pattern: Option<LinePattern>,
    pub format: Option<Format>,
}

impl Channel {
    pub const SLOT: &str = "{}";

    /// Every setting that depends on the kind of the instrument, and whether it is given.
    pub fn settings(&self) -> [(&'static str, bool); 12] {
        [
            ("path", self.path.is_some()),
            ("field", self.field.is_some()),
            ("method", self.method.is_some()),
            ("register", self.register.is_some()),
            ("input_register", self.input_register.is_some()),
            ("coil", self.coil.is_some()),
            ("discrete_input", self.discrete_input.is_some()),
            ("unit_id", self.unit_id.is_some()),
            ("low_word_first", self.low_word_first.is_some()),
            ("query", self.query.is_some()),
            ("set", self.set.is_some()),
            ("pattern", self.pattern.is_some()),
        ]
    }

    pub fn read(settings: &mut SettingsReader) -> Result<Channel, Problem> {
        let mut table = toml::Table::new();
        for name in Channel::default().settings().map(|(name, _)| name).into_iter().chain(["format"]) {
            table.extend(settings.get::<toml::Value>(name)?.map(|value| (name.to_owned(), value)));
        }
        Channel::from_table(table)
    }

    pub fn from_table(table: toml::Table) -> Result<Channel, Problem> {
        let wrong = |error: toml::de::Error| Problem::new(error.to_string().trim().replace('\n', " "));
        let channel: Channel = table.try_into().map_err(wrong)?;
        if [&channel.path, &channel.query, &channel.set].into_iter().flatten().any(|it| it.contains(char::is_control)) {
            return Err(Problem::new("`path`, `query` and `set` cannot hold a line break or a tab"));
        }
        if channel.set.as_ref().is_some_and(|set| !set.contains(Channel::SLOT)) {
            return Err(
                Problem::new("`set` has no place for the value").help("write {} there, as in set = \"VOLT {}\"")
            );
        }
        Ok(channel)
    }

    /// Its format, or else the one that its place implies.
    pub fn format(&self) -> Option<Format> {
        let of_register = self.register.or(self.input_register).map(|_| Format::U16);
        self.format.or(of_register).or(self.coil.or(self.discrete_input).map(|_| Format::Bool))
    }

    pub fn can_be_read(&self) -> bool {
        let address = self.register.or(self.input_register).or(self.coil).or(self.discrete_input);
        self.path.is_some() || self.query.is_some() || address.is_some()
    }

    pub fn can_be_set(&self) -> bool {
        self.path.is_some() || self.set.is_some() || self.register.or(self.coil).is_some()
    }
}
