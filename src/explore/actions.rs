//! Lists what can be tried on a screen. Fields, keypads, sliders, steppers and dropdowns are mapped, but not touched.

use serde::{Deserialize, Serialize};

use super::view::View;
use crate::mapping::vocabulary::{is_declining, is_returning};
use crate::mapping::{Element, Kind};

const MOST_MISSES: u8 = 3;
/// A list with fewer rows in view has no more.
const SCROLLING_ROWS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Press,
    /// Presses a row of a list, or a tab.
    Pick(String),
    /// Changes a checkbox, a switch or a radio group, and sets it back. Each is a cell's text.
    Change {
        to: String,
        back: String,
    },
    /// Drags a list to see more rows.
    Scroll,
    HardKey(String),
    /// Taps the dimmed screen beside a dialog.
    TapOutside,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Status {
    Open,
    Tried,
    /// It is tried only if the screen has no other way out.
    Reserve,
    /// It is expected to do what others have done.
    Skipped,
    /// It must not be pressed, for this reason.
    LeftOut(String),
    /// It was not there when its turn came.
    Missed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Action {
    /// The name of its element. It is empty for a key, and for a tap outside.
    pub object: String,
    pub input: Input,
    pub status: Status,
    /// How often it was not there when its turn came.
    misses: u8,
}

impl Action {
    pub fn new(object: &str, input: Input) -> Action {
        Action { object: object.into(), input, status: Status::Open, misses: 0 }
    }

    pub fn miss(&mut self) {
        (self.status, self.misses) = (Status::Missed, self.misses.saturating_add(1));
    }

    pub fn is_pending(&self) -> bool {
        self.status == Status::Open || self.status == Status::Missed && self.misses < MOST_MISSES
    }

    /// Gives a missed action another turn, since a camera may overlook a control once.
    pub fn retry(&mut self, was_tried: bool) {
        if self.status == Status::Missed && self.is_pending() {
            self.status = if was_tried { Status::Tried } else { Status::Open };
        }
    }

    /// What a person would call it.
    pub fn label(&self) -> String {
        match &self.input {
            Input::Press => self.object.clone(),
            Input::Pick(item) => item.clone(),
            Input::Change { to, .. } if ["Y", "N"].contains(&to.as_str()) => self.object.clone(),
            Input::Change { to, .. } => format!("{}: {to}", self.object),
            Input::Scroll => format!("scroll {}", self.object),
            Input::HardKey(key) => format!("key {key}"),
            Input::TapOutside => "outside".into(),
        }
    }

    /// Whether it is meant to lead to the screen before.
    pub fn returns(&self) -> bool {
        match &self.input {
            Input::Press | Input::Pick(_) => is_returning(&self.label()) || is_declining(&self.label()),
            Input::HardKey(key) => key != "home",
            Input::TapOutside => true,
            Input::Change { .. } | Input::Scroll => false,
        }
    }

    /// Whether it is meant to lead back or home.
    pub fn leaves(&self) -> bool {
        self.returns() || matches!(self.input, Input::HardKey(_)) || self.object.eq_ignore_ascii_case("home")
    }
}

/// `keys` are the hard keys that lead back or home.
pub fn actions_of(view: &View, keys: &[String]) -> Vec<Action> {
    let own = view
        .elements
        .iter()
        .flat_map(|element| inputs(element, view).into_iter().map(|it| Action::new(&element.name, it)));
    let exits = view.overlay.map(|_| Input::TapOutside).into_iter().chain(keys.iter().cloned().map(Input::HardKey));
    own.chain(exits.map(|input| Action { status: Status::Reserve, ..Action::new("", input) })).collect()
}

fn inputs(element: &Element, view: &View) -> Vec<Input> {
    let picks = element.items.iter().cloned().map(Input::Pick);
    let change = |to: &str, back: &str| Input::Change { to: to.into(), back: back.into() };
    match (element.kind, element.value.as_deref()) {
        (Kind::Button, _) => vec![Input::Press],
        (Kind::Tabs, _) => picks.collect(),
        (Kind::List, _) => {
            picks.chain((view.texts_in(element.area).count() >= SCROLLING_ROWS).then_some(Input::Scroll)).collect()
        }
        (Kind::Checkbox | Kind::Switch, Some("Y")) => vec![change("N", "Y")],
        (Kind::Checkbox | Kind::Switch, Some("N")) => vec![change("Y", "N")],
        (Kind::Radio, Some(chosen)) => {
            element.items.iter().filter(|it| *it != chosen).map(|it| change(it, chosen)).collect()
        }
        _ => Vec::new(),
    }
}
