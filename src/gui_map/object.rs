//! Defines one object of a screen. It holds only the settings that all types share.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::keyboard::Keyboard;
use super::locator::Locator;
use super::settings::SettingsReader;
use crate::base::{Place, Point, Problem, Settings, name_key};

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub name: String,
    /// Where the map defines it.
    pub place: Option<Place>,
    /// The name of its type.
    pub kind: String,
    pub aliases: Vec<String>,
    pub timeout_s: Option<f64>,
    pub transient: bool,
    pub secret: bool,
    pub locator: Locator,
    pub capabilities: Capabilities,
    /// The row and the column, if it was named as `Prices[tea;Net]`.
    pub cell: Option<[String; 2]>,
    /// What its type made of its own settings. Only that type can use them.
    pub own_settings: Option<Arc<dyn Any + Send + Sync>>,
}

/// What an object's type declares about it, for the parts of the program that know no types.
#[derive(Clone, Debug, Default)]
pub struct Capabilities {
    /// The key that it presses, by the name that the rig file gives it.
    pub hard_key: Option<String>,
    /// Its value is a text, which has one spelling. A state has many, such as `on` and `red` for an LED.
    pub shows_free_text: bool,
    /// The values that the map allows, in words.
    pub allowed_values: Option<String>,
    /// Its texts outside the locator, which may use variables.
    pub texts: Vec<String>,
    pub keyboard: Option<Arc<Keyboard>>,
    /// Its own keys, by their labels.
    pub keys: BTreeMap<String, Point>,
    /// OCR does not read its value, because it has taught glyphs or shows only dots.
    pub bypasses_ocr: bool,
    /// It can show a text cursor.
    pub has_caret: bool,
    /// It can be named as `Name[ROW;COLUMN]`.
    pub has_cells: bool,
    /// It must be seen to be missing just before the touch.
    pub times_its_appearance: bool,
}

impl Object {
    /// Reads the settings that all types share.
    pub(super) fn read(name: String, place: Place, settings: &mut SettingsReader) -> Result<Object, Problem> {
        let object = Object {
            kind: name_key(&settings.get::<String>("type")?.unwrap_or_default()),
            aliases: settings.get("aliases")?.unwrap_or_default(),
            timeout_s: settings.get("timeout_s")?,
            transient: settings.flag("transient")?,
            secret: settings.flag("secret")?,
            locator: Locator::read(settings)?,
            name,
            place: Some(place),
            ..Object::default()
        };
        object.timeout_s.map_or(Ok(()), Settings::validate_timeout)?;
        Ok(object)
    }

    pub fn own_settings<T: Any>(&self) -> Option<&T> {
        self.own_settings.as_ref()?.downcast_ref()
    }

    pub fn hard_key(&self) -> Option<&str> {
        self.capabilities.hard_key.as_deref()
    }

    pub fn shows_free_text(&self) -> bool {
        self.capabilities.shows_free_text
    }

    pub fn allowed_values(&self) -> Option<String> {
        self.capabilities.allowed_values.clone()
    }

    /// What is written on its key at this point, in quotes.
    pub fn key_labels_at(&self, at: Point) -> Vec<String> {
        let Capabilities { keyboard, keys, .. } = &self.capabilities;
        let own = keys.iter().filter(|(_, key)| **key == at).map(|(label, _)| format!("\"{label}\""));
        keyboard.iter().flat_map(|keyboard| keyboard.labels_at(at)).chain(own).collect()
    }

    /// Its name and its aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }

    /// Its texts, which may use variables.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let own = self.cell.as_ref().map_or(&self.capabilities.texts[..], |cell| cell);
        self.locator.texts().chain(own.iter().map(String::as_str))
    }
}
