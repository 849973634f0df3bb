//! Keeps the picture from which a screen was mapped. A repair sees in it which label each object had.

use std::path::PathBuf;

use crate::base::{Problem, bare_name, name_key, short_fingerprint, write_atomically};
use crate::gui_map::GuiMap;
use crate::vision::{self, Picture};

pub struct Reference {
    pub path: PathBuf,
}

impl Reference {
    /// `gui-maps/screens/MAP/SCREEN.png`.
    pub fn of(map: &GuiMap, screen: &str) -> Reference {
        let (key, bare) = (name_key(screen), bare_name(screen));
        // Names that differ only in signs must not share a file.
        let is_plain = !bare.is_empty() && bare.len() <= 60 && key.replace(' ', "") == bare;
        let name = if is_plain { key.replace(' ', "-") } else { short_fingerprint(&key) };
        let folder = map.path.with_file_name("screens").join(map.path.file_stem().unwrap_or_default());
        Reference { path: folder.join(format!("{name}.png")) }
    }

    /// Nothing if there is none, or if it cannot be read.
    pub fn picture(&self, map: &GuiMap) -> Option<Picture> {
        Picture::open(&self.path).ok().map(|picture| Picture { area: map.size.rect(), ..picture })
    }

    /// The places of the screen's secret objects are painted over.
    pub fn save(&self, picture: &Picture, map: &GuiMap, screen: &str) -> Result<(), Problem> {
        let mut picture = picture.clone();
        for secret in map.screen(screen).into_iter().flat_map(|screen| screen.secret_fields()) {
            picture.blank(secret.locator.bounds(picture.area));
        }
        let failed = |error: &dyn std::fmt::Display| Problem::io("write", &self.path, error);
        std::fs::create_dir_all(self.path.parent().unwrap_or(&self.path)).map_err(|error| failed(&error))?;
        write_atomically(&self.path, &vision::png(&picture.image).map_err(|error| failed(&error))?)
    }
}
