//! A GUI map: a TOML file in, the screens and objects of one kind of device out.

mod icon_file;
mod keyboard;
mod load;
mod object;
mod transform;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use icon_file::IconFile;
pub use keyboard::{Keyboard, Keystroke};
pub use object::{GestureKind, Keys, Locator, Object};

use crate::base::{Problem, Size, choices, name_key, shown_path};

#[derive(Debug)]
pub struct GuiMap {
    pub path: PathBuf,
    /// The pixels that all its places count in.
    pub size: Size,
    pub screens: Vec<Arc<ScreenMap>>,
    pub popups: Vec<Arc<Popup>>,
}

#[derive(Debug)]
pub struct ScreenMap {
    pub name: String,
    /// A text that is awaited when a test comes to this screen.
    pub shows: Option<Locator>,
    /// In the order of the file.
    pub objects: Vec<Arc<Object>>,
    map: PathBuf,
    by_name: HashMap<String, Arc<Object>>,
}

/// Something that may come up at any time, and is in the way.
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
    /// Where secrets may show. A keypad or a button has no place that shows its value; its field is an object of its own.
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
        let mut object = Object::clone(self.by_name.get(&name_key(table)).filter(|object| object.kind == "table")?);
        object.name = name.into();
        (object.row, object.column) = (Some(row.trim().into()), Some(column.trim().into()));
        Some(object.into())
    }
}
