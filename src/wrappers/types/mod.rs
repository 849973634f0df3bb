//! The table of built-in object types, and what they all use to turn a cell into an action.

mod choice;
pub mod edit;
mod keyboard_detection;
mod list;
mod measure;
mod number;
mod output;
pub mod press;
mod scrolling;
pub mod toggle;

use std::sync::Arc;

use super::cell::{CellInput, Compiled, boxed, placed};
use super::wrapper::{ObjectKind, Wrapper};
use crate::base::{Mode, Problem, Value};
use crate::gui_map::Object;

struct BuiltIn {
    kind: ObjectKind,
    validate: fn(&Object) -> Result<(), Problem>,
    compile: fn(CellInput) -> Compiled,
    hint: &'static str,
}

pub fn types() -> Vec<(String, Box<dyn Wrapper>)> {
    use super::wrapper::ObjectKind::{Input, Measure, Navigation, Output};
    let of = |name: &str, kind, validate, compile, hint| {
        (name.into(), Box::new(BuiltIn { kind, validate, compile, hint }) as Box<dyn Wrapper>)
    };
    vec![
        of("label", Output, placed, output::label, "the text that it shows, or a pattern such as <<contains TEXT>>"),
        of("table", Output, boxed, output::table, "the text in this cell of the table"),
        of("icon", Output, output::validate_icon, output::icon, "Y if it shows, N if it does not"),
        of("led", Output, placed, output::led, "a colour such as red or green; or on, off or blinking"),
        of("edit", Input, placed, edit::edit, "the text to type or to expect; <<clear>> for none"),
        of("checkbox", Input, toggle::validate, toggle::toggle, "Y for ticked, N for not"),
        of("switch", Input, toggle::validate, toggle::toggle, "Y for on, N for off"),
        of("radio", Input, toggle::validate_radio, toggle::radio, "the option's name; for a single button, Y or N"),
        of("list", Input, boxed, list::list, "an item, or #0 for the first; <<not ITEM>> to prove it absent"),
        of("dropdown", Input, placed, choice::dropdown, "an item"),
        of("slider", Input, number::validate_slider, number::slider, "a number"),
        of("stepper", Input, number::validate_stepper, number::stepper, "a number"),
        of("button", Navigation, placed, press::button, "Y to press it"),
        of("keypad", Navigation, press::validate_keypad, press::keypad, "the keys to press, a character each"),
        of("tabs", Navigation, boxed, choice::tabs, "a tab's title, or #0 for the first"),
        of("menu", Navigation, |_| Ok(()), choice::menu, "a path such as File;Save, with #0 for a first item"),
        of(
            "gesture",
            Navigation,
            press::validate_gesture,
            press::gesture,
            "Y; or tap, double tap, long press, swipe left, drag up",
        ),
        of("hardkey", Navigation, |_| Ok(()), press::hard_key, "Y to press it"),
        of("time", Measure, placed, measure::time, "a limit in seconds, such as <<max 1.5>>"),
        of("fps", Measure, measure::validate_fps, measure::fps, "a limit such as <<min 25>>; for a stall, in seconds"),
    ]
}

impl Wrapper for BuiltIn {
    fn kind(&self) -> ObjectKind {
        self.kind
    }

    fn hint(&self) -> &str {
        self.hint
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        (self.validate)(object)
    }

    fn compile(&self, object: &Arc<Object>, mode: Mode, value: &Value) -> Compiled {
        (self.compile)(CellInput { object, mode, value })
    }
}
