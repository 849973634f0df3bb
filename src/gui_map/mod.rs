//! Loads a GUI map: a TOML file that describes the screens and objects of one kind of device.

mod icon_file;
mod instrument;
mod keyboard;
mod load;
mod locator;
mod object;
mod rotation;
mod settings;
mod transform;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use icon_file::IconFile;
pub use instrument::{Channel, Format, InstrumentRole, InstrumentUse, LinePattern, Method};
pub use keyboard::{Keyboard, Keystroke};
pub use locator::Locator;
pub use object::{Capabilities, Object};
pub use rotation::Rotation;
pub use settings::SettingsReader;

use crate::base::{Problem, Size, choices, name_key, shown_path};

#[derive(Debug)]
pub struct GuiMap {
    pub path: PathBuf,
    /// The size of the screen, in the pixels that all its boxes and points use.
    pub size: Size,
    pub screens: Vec<Arc<ScreenMap>>,
    pub popups: Vec<Arc<Popup>>,
}

#[derive(Debug)]
pub struct ScreenMap {
    pub name: String,
    /// A text by which this screen is recognised.
    pub shows: Option<Locator>,
    /// How long its `shows` text may take to appear, if not as long as any other.
    pub timeout_s: Option<f64>,
    /// Its boxes and points count from the top left of the turned content.
    pub rotation: Rotation,
    /// In the order of the file.
    pub objects: Vec<Arc<Object>>,
    map: PathBuf,
    by_name: HashMap<String, Arc<Object>>,
}

/// A dialog that may appear at any time, and must be dismissed.
#[derive(Debug)]
pub struct Popup {
    pub name: String,
    pub shows: Locator,
    pub dismiss: Locator,
}

impl GuiMap {
    pub fn screen(&self, name: &str) -> Result<&Arc<ScreenMap>, Problem> {
        let key = name_key(name);
        self.screens.iter().find(|screen| name_key(&screen.name) == key).ok_or_else(|| {
            let known = self.screens.iter().map(|screen| screen.name.as_str());
            Problem::new(format!("{} has no screen \"{}\"", shown_path(&self.path), name.trim()))
                .help(choices(name, known))
        })
    }
}

impl ScreenMap {
    /// The objects that may show a secret. A keypad has no place that shows its value: its field is a separate object.
    pub fn secret_fields(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.objects.iter().filter(|object| object.secret && !object.locator.is_blank())
    }

    /// The object of this name or alias. `Prices[tea;Net]` is one cell of the table `Prices`.
    pub fn object(&self, name: &str) -> Result<Arc<Object>, Problem> {
        if let Some(object) = self.by_name.get(&name_key(name)) {
            return Ok(object.clone());
        }
        self.table_cell(name.trim()).ok_or_else(|| {
            let known = self.objects.iter().flat_map(|object| object.names());
            Problem::new(format!("the screen \"{}\" has no object \"{}\"", self.name, name.trim())).help(format!(
                "{} (see {})",
                choices(name, known),
                shown_path(&self.map)
            ))
        })
    }

    fn table_cell(&self, name: &str) -> Option<Arc<Object>> {
        let (table, cell) = name.strip_suffix(']')?.split_once('[')?;
        let (row, column) = cell.rsplit_once(';')?;
        let table = self.by_name.get(&name_key(table)).filter(|object| object.capabilities.has_cells)?;
        let cell = Some([row, column].map(|text| text.trim().into()));
        Some(Object { name: name.into(), cell, ..Object::clone(table) }.into())
    }
}
