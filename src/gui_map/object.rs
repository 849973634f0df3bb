//! One object of a screen, as its map describes it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;

use super::icon_file::IconFile;
use super::keyboard::Keyboard;
use super::transform::MapTransform;
use crate::base::{Place, Point, Problem, Rect, Settings};

/// How something is found on the screen. With no `area`, `text` or `icon`, it is what stands next to its anchor.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Locator {
    #[serde(rename = "box")]
    pub area: Option<Rect>,
    pub text: Option<String>,
    pub icon: Option<IconFile>,
    pub within: Option<Rect>,
    pub right_of: Option<String>,
    pub below: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected \"read\", or a table of keys such as { \"7\" = [50, 398] }")]
pub enum Keys {
    Taught(BTreeMap<String, Point>),
    /// Found by sight, because they are shuffled.
    Read(Read),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Read {
    Read,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GestureKind {
    Tap,
    DoubleTap,
    LongPress,
    Drag,
    Swipe,
}

/// Which of the settings count is up to the object's type.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Object {
    #[serde(skip)]
    pub name: String,
    /// Where the map defines it.
    #[serde(skip)]
    pub place: Option<Place>,
    #[serde(rename = "type")]
    pub kind: String,
    pub aliases: Vec<String>,
    pub timeout_s: Option<f64>,
    pub transient: bool,
    pub secret: bool,

    #[serde(skip)]
    pub locator: Locator,
    // Moved into `locator` on loading: serde cannot both flatten a struct and refuse unknown fields.
    #[serde(rename = "box")]
    area: Option<Rect>,
    text: Option<String>,
    icon: Option<IconFile>,
    within: Option<Rect>,
    right_of: Option<String>,
    below: Option<String>,

    /// A folder of taught glyphs, for a display that OCR cannot read.
    pub glyphs: Option<PathBuf>,
    /// The grey prompt that an empty field shows.
    pub placeholder: Option<String>,
    /// A field that shows a dot for each character.
    pub masked: bool,
    pub keys: Option<Keys>,
    #[serde(rename = "keyboard")]
    pub(super) keyboard_name: Option<String>,
    #[serde(skip)]
    pub keyboard: Option<Arc<Keyboard>>,
    /// Pressed after typing, to confirm the entry or put the keyboard away.
    pub done: Option<Point>,
    pub on: Option<IconFile>,
    pub off: Option<IconFile>,
    /// A radio group's marks, by the names that cells use.
    pub options: BTreeMap<String, Rect>,
    /// A list that highlights its chosen item.
    pub selects: bool,
    /// Buttons that scroll a list, where dragging does not.
    pub up: Option<Point>,
    pub down: Option<Point>,
    /// Where a drop-down's items appear, or a keyboard that the map does not describe.
    pub opens: Option<Rect>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
    /// Where a slider's number stands.
    pub value: Option<Rect>,
    pub plus: Option<Point>,
    pub minus: Option<Point>,
    pub row: Option<String>,
    pub column: Option<String>,
    pub key: Option<String>,
    pub gesture: Option<GestureKind>,
    pub from: Option<Point>,
    pub to: Option<Point>,
    pub hold_ms: Option<u16>,
    /// Which figure a measure gives, where its type has several.
    pub measure: Option<String>,
    /// For a script's own object type.
    pub settings: toml::Table,
}

impl Locator {
    pub fn by_box(area: Rect) -> Locator {
        Locator { area: Some(area), ..Locator::default() }
    }

    pub fn by_text(text: impl Into<String>, within: Option<Rect>) -> Locator {
        Locator { text: Some(text.into()), within, ..Locator::default() }
    }

    /// Its box, if that alone says where it is.
    pub fn fixed(&self) -> Option<Rect> {
        self.area.filter(|_| self.icon.is_none() && self.texts().next().is_none())
    }

    /// Where it is looked for.
    pub fn bounds(&self, otherwise: Rect) -> Rect {
        self.within.or(self.area).unwrap_or(otherwise)
    }

    pub fn is_blank(&self) -> bool {
        self.area.is_none() && self.icon.is_none() && self.texts().next().is_none()
    }

    /// Its texts, which may use variables.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        [&self.text, &self.right_of, &self.below].into_iter().flatten().map(String::as_str)
    }

    pub(super) fn place(&mut self, placing: &MapTransform) -> Result<(), Problem> {
        if self.text.is_some() && self.icon.is_some() {
            return Err(Problem::new("an object is found by its text or by its icon, not by both"));
        }
        if self.texts().any(|text| text.trim().is_empty()) {
            return Err(Problem::new("an empty text cannot be found on the screen"));
        }
        self.area.iter_mut().chain(&mut self.within).try_for_each(|rect| placing.rect(rect))?;
        self.icon.iter_mut().try_for_each(|icon| placing.icon(icon))
    }
}

impl Object {
    /// For a `hardkey`, the name that the rig file gives its key.
    pub fn hard_key(&self) -> Option<&str> {
        (self.kind == "hardkey").then(|| self.key.as_deref().unwrap_or(&self.name))
    }

    /// Whether its value is a text, which has one spelling. A state has many, such as `on` and `red` for an LED.
    pub fn shows_free_text(&self) -> bool {
        ["label", "edit", "table"].contains(&self.kind.as_str())
    }

    /// The values that the map allows, in words, if it limits them.
    pub fn allowed_values(&self) -> Option<String> {
        match self.min.zip(self.max) {
            Some((least, most)) => Some(format!("{least} to {most}")),
            None => (!self.options.is_empty()).then(|| self.options.keys().cloned().collect::<Vec<_>>().join(", ")),
        }
    }

    /// What is written on its key at this point, in quotes.
    pub fn key_labels_at(&self, at: Point) -> Vec<String> {
        let mut labels = self.keyboard.as_ref().map(|keyboard| keyboard.labels_at(at)).unwrap_or_default();
        if let Some(Keys::Taught(keys)) = &self.keys {
            labels.extend(keys.iter().filter(|(_, key)| **key == at).map(|(label, _)| format!("\"{label}\"")));
        }
        labels
    }

    /// Its name and its aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }

    /// Its texts, which may use variables.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let own = [&self.row, &self.column, &self.placeholder].into_iter().flatten();
        self.locator.texts().chain(own.map(String::as_str))
    }

    pub(super) fn place(&mut self, placing: &MapTransform) -> Result<(), Problem> {
        if self.kind.trim().is_empty() {
            return Err(
                Problem::new(format!("\"{}\" has no type", self.name)).help("add one, such as type = \"label\"")
            );
        }
        self.timeout_s.map_or(Ok(()), Settings::validate_timeout)?;
        self.locator = Locator {
            area: self.area.take(),
            text: self.text.take(),
            icon: self.icon.take(),
            within: self.within.take(),
            right_of: self.right_of.take(),
            below: self.below.take(),
        };
        self.locator.place(placing)?;
        let taught = match &mut self.keys {
            Some(Keys::Taught(keys)) => Some(keys.values_mut()),
            _ => None,
        };
        let points = [
            &mut self.done,
            &mut self.plus,
            &mut self.minus,
            &mut self.from,
            &mut self.to,
            &mut self.up,
            &mut self.down,
        ];
        points.into_iter().flatten().chain(taught.into_iter().flatten()).try_for_each(|point| placing.point(point))?;
        let mut rects = self.opens.iter_mut().chain(&mut self.value).chain(self.options.values_mut());
        rects.try_for_each(|rect| placing.rect(rect))?;
        self.glyphs.iter_mut().try_for_each(|folder| placing.file(folder))?;
        self.on.iter_mut().chain(&mut self.off).try_for_each(|icon| placing.icon(icon))
    }
}
