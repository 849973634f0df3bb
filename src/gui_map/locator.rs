//! Describes how something is found on the screen.

use serde::Deserialize;

use super::icon_file::{IconFile, IconFiles};
use super::settings::SettingsReader;
use super::transform::{MapTransform, Placed};
use crate::base::{Problem, Rect};

/// With no `area`, `text` or `icon`, it finds what stands next to its anchor.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Locator {
    #[serde(rename = "box")]
    pub area: Option<Rect>,
    pub text: Option<String>,
    /// Any one of these pictures counts.
    #[serde(rename = "icon", deserialize_with = "IconFile::one_or_more")]
    pub icons: Vec<IconFile>,
    /// Which of several matches is meant, in reading order and counted from 0.
    pub nth: Option<usize>,
    pub within: Option<Rect>,
    pub right_of: Option<String>,
    pub below: Option<String>,
    /// Whether its texts may be words inside a longer phrase. If the map does not say, they are neither found nor absent
    /// there. The button of a pop-up cannot ask for this.
    #[serde(skip)]
    pub in_phrase: Option<bool>,
}

impl Locator {
    pub fn matches_in_phrase(&self) -> bool {
        self.in_phrase == Some(true)
    }

    pub fn by_box(area: Rect) -> Locator {
        Locator { area: Some(area), ..Locator::default() }
    }

    pub fn by_text(text: impl Into<String>, within: Option<Rect>) -> Locator {
        Locator { text: Some(text.into()), within, ..Locator::default() }
    }

    pub(super) fn read(settings: &mut SettingsReader) -> Result<Locator, Problem> {
        let mut locator = Locator {
            area: settings.get("box")?,
            text: settings.get("text")?,
            icons: settings.get::<IconFiles>("icon")?.map(Vec::from).unwrap_or_default(),
            nth: settings.get("nth")?,
            within: settings.get("within")?,
            right_of: settings.get("right_of")?,
            below: settings.get("below")?,
            in_phrase: settings.get("in_phrase")?,
        };
        settings.place(&mut locator).map(|()| locator)
    }

    /// Its box, if that alone says where it is.
    pub fn fixed(&self) -> Option<Rect> {
        self.area.filter(|_| self.icons.is_empty() && self.texts().next().is_none())
    }

    /// Where it is searched for.
    pub fn bounds(&self, otherwise: Rect) -> Rect {
        self.within.or(self.area).unwrap_or(otherwise)
    }

    /// Whether it gives no place at all.
    pub fn is_blank(&self) -> bool {
        self.area.is_none() && self.icons.is_empty() && self.texts().next().is_none()
    }

    /// Whether it is recognised by its own text or icon.
    pub fn has_own_look(&self) -> bool {
        self.text.is_some() || !self.icons.is_empty()
    }

    /// Its texts, which may use variables.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        [&self.text, &self.right_of, &self.below].into_iter().flatten().map(String::as_str)
    }
}

impl Placed for Locator {
    fn place(&mut self, transform: &MapTransform) -> Result<(), Problem> {
        if self.text.is_some() && !self.icons.is_empty() {
            return Err(Problem::new("an object is found by its text or by its icon, not by both"));
        }
        if self.nth.is_some() && !self.has_own_look() {
            return Err(Problem::new(
                "`nth` chooses among the matches of a text or an icon, and this object has neither",
            ));
        }
        if self.texts().any(|text| text.trim().is_empty()) {
            return Err(Problem::new("an empty text cannot be found on the screen"));
        }
        self.area.iter_mut().chain(&mut self.within).try_for_each(|rect| rect.place(transform))?;
        self.icons.iter_mut().try_for_each(|icon| icon.place(transform))
    }
}
