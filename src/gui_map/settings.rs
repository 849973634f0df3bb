//! Lets an object's type read its own settings from the map, and reports those that no type knows.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::keyboard::Keyboard;
use super::transform::{MapTransform, Placed};
use crate::base::{Place, Problem, Rect, did_you_mean};

/// Release 0.1.0 accepted these on every type, so a type that has no use for one ignores it. Do not add to this list.
const ACCEPTED_ON_ANY_TYPE: &str = "glyphs placeholder masked keys keyboard done on off options selects up down opens \
    min max step value plus minus row column key gesture from to hold_ms measure settings";

/// One setting as the file gives it.
pub(super) struct RawSetting {
    pub name: String,
    pub place: Place,
    pub value: toml::Value,
}

type KeyboardByName<'a> = &'a dyn Fn(&str) -> Result<Arc<Keyboard>, Problem>;

pub struct SettingsReader<'a> {
    unread: Vec<RawSetting>,
    known: Vec<&'static str>,
    transform: &'a MapTransform,
    keyboards: KeyboardByName<'a>,
}

impl<'a> SettingsReader<'a> {
    pub(super) fn new(unread: Vec<RawSetting>, transform: &'a MapTransform, keyboards: KeyboardByName<'a>) -> Self {
        SettingsReader { unread, known: Vec::new(), transform, keyboards }
    }

    fn take(&mut self, name: &'static str) -> Option<RawSetting> {
        self.known.push(name);
        self.unread.iter().position(|setting| setting.name == name).map(|index| self.unread.remove(index))
    }

    /// A setting as it is written.
    pub fn get<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>, Problem> {
        let Some(RawSetting { place, value, .. }) = self.take(name) else { return Ok(None) };
        let wrong = |error: toml::de::Error| Problem::new(format!("`{name}`: {}", error.message().trim())).at(place);
        value.try_into().map(Some).map_err(wrong)
    }

    pub fn flag(&mut self, name: &'static str) -> Result<bool, Problem> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    /// A point, a box or a file, converted for the map that is being loaded.
    pub fn placed<T: DeserializeOwned + Placed>(&mut self, name: &'static str) -> Result<Option<T>, Problem> {
        let mut setting = self.get::<T>(name)?;
        setting.iter_mut().try_for_each(|setting| self.place(setting))?;
        Ok(setting)
    }

    pub fn place(&self, setting: &mut dyn Placed) -> Result<(), Problem> {
        setting.place(self.transform)
    }

    /// The setting `box`, if it lies beside the screen. Any other box is left to be read as usual.
    pub(super) fn box_beside_screen(&mut self) -> Option<Rect> {
        let index = self.unread.iter().position(|setting| setting.name == "box")?;
        let area = self.transform.beside_screen(self.unread[index].value.clone().try_into().ok()?)?;
        self.unread.remove(index);
        Some(area)
    }

    /// The keyboard of the map that the setting `keyboard` names.
    pub fn keyboard(&mut self) -> Result<Option<Arc<Keyboard>>, Problem> {
        self.get::<String>("keyboard")?.map(|name| (self.keyboards)(&name)).transpose()
    }

    /// Refuses a setting that nobody has asked for.
    pub(super) fn finish(self) -> Result<(), Problem> {
        let tolerated = || ACCEPTED_ON_ANY_TYPE.split_whitespace();
        let Some(unknown) = self.unread.iter().find(|setting| !tolerated().any(|name| name == setting.name)) else {
            return Ok(());
        };
        let help = did_you_mean(&unknown.name, self.known.iter().copied().chain(tolerated()))
            .unwrap_or_else(|| format!("the settings of this type are {}", self.known.join(", ")));
        Err(Problem::new(format!("unknown field `{}`", unknown.name)).at(unknown.place.clone()).help(help))
    }
}
