//! Reads the TOML files that describe a phone as views of widgets. Their conditions and reactions are Rhai scripts.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use crate::base::{Rect, Size};

/// The pixels that the description counts in.
pub(super) const DRAWN: Size = Size::new(480, 800);

/// Views are drawn in this order, and the last one drawn is touched first.
pub const PHONE: &[&str] = &[
    include_str!("data/home.toml"),
    include_str!("data/people.toml"),
    include_str!("data/settings.toml"),
    include_str!("data/tools.toml"),
    include_str!("data/system.toml"),
    include_str!("data/languages.toml"),
];
pub const OVEN: &[&str] = &[include_str!("data/oven.toml")];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Description {
    /// Declares the variables, and functions that are called as `name!(…)` to reach them.
    pub script: String,
    /// Each bug's name, and what goes wrong. Scripts ask `"name" in bugs`.
    pub bugs: BTreeMap<String, String>,
    /// For each language, its words for the English ones.
    pub languages: BTreeMap<String, HashMap<String, String>>,
    #[serde(rename = "view")]
    pub views: Vec<View>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct View {
    /// The screen that it belongs to; all screens if there is none.
    pub screen: Option<String>,
    pub when: Option<String>,
    pub widgets: Vec<Widget>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    #[default]
    Label,
    Button,
    /// A grid of buttons.
    Keys,
    /// A grid of labels.
    Cells,
    List,
    Field,
    Checkbox,
    Radio,
    Switch,
    Slider,
    /// Fills its box, and keeps touches from what lies beneath.
    Panel,
    Polygon,
    Led,
    Spinner,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    #[default]
    Left,
    Centre,
    Right,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Widget {
    #[serde(rename = "is")]
    pub shape: Shape,
    #[serde(rename = "box")]
    pub area: Rect,
    pub when: Option<String>,
    /// May hold `${expression}`.
    pub text: String,
    pub size: Option<f32>,
    pub align: Align,
    /// `#rrggbb` or `#rrggbbaa`.
    pub colour: Option<String>,
    /// Gives the texts of a list or a grid.
    pub items: Option<String>,
    pub columns: Option<u8>,
    /// Gives a polygon's corners as x, y, x, y… in hundredths of its box.
    pub corners: Vec<f32>,
    /// Whether it is ticked, switched on, or has the caret.
    pub on: Option<String>,
    pub enabled: Option<String>,
    /// Gives a slider's position from 0 to 100, or the text of a list's chosen item.
    pub value: Option<String>,
    /// Reactions. They see `item` (a text, or a slider's position), `double`, and a swipe's `dx` and `dy`.
    pub tap: Option<String>,
    pub hold: Option<String>,
    pub swipe: Option<String>,
}

impl Description {
    pub fn built_in(files: &[&str]) -> Description {
        let mut whole = Description::default();
        for text in files {
            let part: Description = toml::from_str(text).expect("the built-in description is valid");
            whole.script += &part.script;
            whole.bugs.extend(part.bugs);
            whole.languages.extend(part.languages);
            whole.views.extend(part.views);
        }
        whole
    }
}
