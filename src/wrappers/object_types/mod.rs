//! Lists the built-in object types. A new type is one new file and one line in this table.

mod button;
mod choice;
mod display;
pub mod edit;
pub mod gesture;
mod icon;
mod instruments;
mod keypad;
pub mod label;
mod led;
mod list;
mod measure;
mod number;
mod picture;
mod progress;
mod radio;
mod scrolling;
mod slider;
mod stepper;
mod table;
mod toggle;

use super::built_in::BuiltIn;

pub fn all() -> impl Iterator<Item = &'static BuiltIn> {
    ON_SCREEN.iter().chain(instruments::TYPES)
}

const ON_SCREEN: &[BuiltIn] = &[
    label::LABEL,
    table::TABLE,
    icon::ICON,
    led::LED,
    picture::PICTURE,
    progress::PROGRESS,
    edit::EDIT,
    toggle::CHECKBOX,
    toggle::SWITCH,
    radio::RADIO,
    list::LIST,
    choice::DROPDOWN,
    slider::SLIDER,
    stepper::STEPPER,
    button::BUTTON,
    keypad::KEYPAD,
    choice::TABS,
    choice::MENU,
    gesture::GESTURE,
    button::HARD_KEY,
    measure::TIME,
    measure::FPS,
    display::DISPLAY,
];
