//! Defines one object of a screen. It holds only the settings that all types share.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::instrument::InstrumentUse;
use super::keyboard::Keyboard;
use super::locator::Locator;
use super::rotation::Rotation;
use super::settings::SettingsReader;
use crate::base::{Place, Point, Problem, Settings, name_key};

/// The only type whose box may lie on the bezel.
const MAY_BE_BESIDE_SCREEN: &str = "led";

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
    /// Whether its box reaches beyond the screen, where only a camera can see.
    pub is_beside_screen: bool,
    /// That of its screen.
    pub rotation: Rotation,
    pub capabilities: Capabilities,
    /// The row and the column, if it was named as `Prices[tea;Net]`.
    pub cell: Option<[String; 2]>,
    /// What its type made of its own settings. Only that type can use them.
    pub own_settings: Option<Arc<dyn Any + Send + Sync>>,
}

/// What an object's type declares about it, for the parts of the program that know no types.
#[derive(Clone, Debug, Default)]
pub struct Capabilities {
    /// The instrument that it uses instead of the screen.
    pub instrument: Option<InstrumentUse>,
    /// The key that it presses, by the name that the rig file gives it.
    pub hard_key: Option<String>,
    /// The keys that it presses, if it has several.
    pub hard_keys: Vec<String>,
    /// It may act with no touchscreen, although it names no key. A script may.
    pub may_use_keys: bool,
    /// It enters text as key events, which only VNC and adb can send.
    pub types_directly: bool,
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
        let kind = name_key(&settings.get::<String>("type")?.unwrap_or_default());
        let beside = (kind == MAY_BE_BESIDE_SCREEN).then(|| settings.box_beside_screen()).flatten();
        let mut object = Object {
            kind,
            aliases: settings.get("aliases")?.unwrap_or_default(),
            timeout_s: settings.get("timeout_s")?,
            transient: settings.flag("transient")?,
            secret: settings.flag("secret")?,
            locator: Locator::read(settings)?,
            name,
            place: Some(place),
            ..Object::default()
        };
        if let Some(area) = beside {
            if object.locator != Locator::default() {
                return Err(Problem::new("beside the screen, an object is found only by its box")
                    .help("remove its text, its icon and what else says where it is"));
            }
            (object.locator, object.is_beside_screen) = (Locator::by_box(area), true);
        }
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
