//! Defines a control that was recognised on a screen, and writes it as an entry of a GUI map.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use crate::base::{Point, Rect};
use crate::vision::FoundText;

pub(super) const HARD_TO_READ: &str = "its label was hard to read";

/// The object types that can be recognised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Button,
    Label,
    Edit,
    Dropdown,
    Checkbox,
    Switch,
    Radio,
    Slider,
    Stepper,
    List,
    Tabs,
    Menu,
    Table,
    Keypad,
}

impl Kind {
    /// The kind of a map's type, if that can be recognised.
    pub fn of_type(name: &str) -> Option<Kind> {
        serde_json::from_value(name.into()).ok()
    }

    /// Whether controls of this kind have a label as a rule.
    pub fn has_label(self) -> bool {
        !matches!(self, Kind::List | Kind::Tabs | Kind::Menu | Kind::Table | Kind::Keypad)
    }

    pub fn type_name(self) -> String {
        json!(self).as_str().unwrap_or_default().into()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Element {
    /// Its visible label. One that has none is named after its type.
    pub name: String,
    /// Whether the name is a text of the screen, or the meaning of a symbol.
    pub is_labelled: bool,
    pub kind: Kind,
    pub area: Rect,
    /// The part that a box must hold: a value, a mark, or a button's text.
    pub core: Rect,
    /// Where its label stands.
    pub label: Option<Rect>,
    /// The settings of its entry, without the type.
    pub settings: Map<String, Json>,
    /// What it shows, as a cell would hold it, if that was read for certain.
    pub value: Option<String>,
    /// The texts of a list, a tab bar or a radio group.
    pub items: Vec<String>,
    /// The cells of a table, each with its row and its column.
    pub cells: Vec<([String; 2], String)>,
    /// What a person should look at before the entry is trusted.
    pub review: Option<String>,
}

impl Element {
    /// An element whose box is its area.
    pub(super) fn new(kind: Kind, name: &str, area: Rect) -> Element {
        let settings = Map::from_iter([("box".into(), box_json(area))]);
        Element {
            name: name.into(),
            is_labelled: false,
            kind,
            area,
            core: area,
            label: None,
            settings,
            value: None,
            items: Vec::new(),
            cells: Vec::new(),
            review: None,
        }
    }

    pub(super) fn with(mut self, key: &str, value: impl Into<Json>) -> Element {
        self.settings.insert(key.into(), value.into());
        self
    }

    /// Notes the text that it shows.
    pub(super) fn showing(self, text: &FoundText) -> Element {
        Element { core: text.area, value: text.sure.then(|| text.text.clone()), ..self }
    }

    /// Notes the prompt that it shows while it is empty.
    pub(super) fn prompting(self, prompt: &FoundText) -> Element {
        Element { core: prompt.area, value: Some(String::new()), ..self }.with("placeholder", prompt.text.as_str())
    }

    pub(super) fn without_box(mut self) -> Element {
        self.settings.remove("box");
        self
    }

    pub(super) fn for_review(mut self, why: &str) -> Element {
        self.review = Some(self.review.map_or(why.into(), |first| format!("{first}; {why}")));
        self
    }

    /// Whether its name is a word that was read for certain, or the meaning of a symbol.
    pub fn has_sure_label(&self) -> bool {
        let is_icon = self.name.len() == 1 && !self.name.contains(char::is_numeric);
        self.is_labelled && !is_icon && self.review.as_ref().is_none_or(|why| !why.contains(HARD_TO_READ))
    }

    /// Its entry in a map.
    pub fn entry(&self) -> Json {
        let mut entry = self.settings.clone();
        entry.insert("type".into(), json!(self.kind));
        entry.into()
    }
}

/// In whole pixels, inside the area.
pub fn box_json(area: Rect) -> Json {
    let (left, top) = ((area.x - 0.01).ceil(), (area.y - 0.01).ceil());
    let (right, bottom) = ((area.right() + 0.01).floor(), (area.bottom() + 0.01).floor());
    json!([left, top, right - left, bottom - top].map(|value| value as i64))
}

pub fn point_json(point: Point) -> Json {
    json!([point.x, point.y].map(|value| value.round() as i64))
}
