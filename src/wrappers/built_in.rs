//! The table of built-in object types, and what they all use to turn a cell into an action.

use std::sync::Arc;

use super::{Action, Kind, Wrapper, choice, edit, list, measure, number, output, press, toggle};
use crate::base::{Mode, Problem, Rect, Stop, Value, Verdict, yes_or_no};
use crate::device::{Attempt, Device, Sight, passing};
use crate::gui_map::Object;
use crate::vision::{self, Colour};

pub type Compiled = Result<Box<dyn Action>, Problem>;

/// A cell, with the object and the mode that it is for.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub object: &'a Arc<Object>,
    pub mode: Mode,
    pub value: &'a Value,
}

struct BuiltIn {
    kind: Kind,
    vet: fn(&Object) -> Result<(), Problem>,
    compile: fn(Cell) -> Compiled,
    hint: &'static str,
}

pub fn types() -> Vec<(String, Box<dyn Wrapper>)> {
    use Kind::{Input, Measure, Navigation, Output};
    let of = |name: &str, kind, vet, compile, hint| {
        (name.into(), Box::new(BuiltIn { kind, vet, compile, hint }) as Box<dyn Wrapper>)
    };
    vec![
        of("label", Output, placed, output::label, "the text that it shows, or a pattern such as <<contains TEXT>>"),
        of("table", Output, boxed, output::table, "the text in this cell of the table"),
        of("icon", Output, output::vet_icon, output::icon, "Y if it shows, N if it does not"),
        of("led", Output, placed, output::led, "a colour such as red or green; or on, off or blinking"),
        of("edit", Input, placed, edit::edit, "the text to type or to expect; <<clear>> for none"),
        of("checkbox", Input, toggle::vet, toggle::toggle, "Y for ticked, N for not"),
        of("switch", Input, toggle::vet, toggle::toggle, "Y for on, N for off"),
        of("radio", Input, toggle::vet_radio, toggle::radio, "the option's name; for a single button, Y or N"),
        of("list", Input, boxed, list::list, "an item, or #0 for the first; <<not ITEM>> to prove it absent"),
        of("dropdown", Input, placed, choice::dropdown, "an item"),
        of("slider", Input, number::vet_slider, number::slider, "a number"),
        of("stepper", Input, number::vet_stepper, number::stepper, "a number"),
        of("button", Navigation, placed, press::button, "Y to press it"),
        of("keypad", Navigation, press::vet_keypad, press::keypad, "the keys to press, a character each"),
        of("tabs", Navigation, boxed, choice::tabs, "a tab's title, or #0 for the first"),
        of("menu", Navigation, |_| Ok(()), choice::menu, "a path such as File;Save, with #0 for a first item"),
        of(
            "gesture",
            Navigation,
            press::vet_gesture,
            press::gesture,
            "Y; or tap, double tap, long press, swipe left, drag up",
        ),
        of("hardkey", Navigation, |_| Ok(()), press::hard_key, "Y to press it"),
        of("time", Measure, placed, measure::time, "a limit in seconds, such as <<max 1.5>>"),
        of("fps", Measure, measure::vet_fps, measure::fps, "a limit such as <<min 25>>; for a stall, in seconds"),
    ]
}

impl Wrapper for BuiltIn {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn hint(&self) -> &str {
        self.hint
    }

    fn vet(&self, object: &Object) -> Result<(), Problem> {
        (self.vet)(object)
    }

    fn compile(&self, object: &Arc<Object>, mode: Mode, value: &Value) -> Compiled {
        (self.compile)(Cell { object, mode, value })
    }
}

/// What the map must add to an object, unless it is there.
pub fn needs(object: &Object, there: bool, what: &str) -> Result<(), Problem> {
    if there { Ok(()) } else { Err(Problem::new(format!("the {} \"{}\" needs {what}", object.kind, object.name))) }
}

pub fn placed(object: &Object) -> Result<(), Problem> {
    needs(object, !object.locator.is_blank(), "a place")
        .map_err(|problem| problem.help("give it a box, a text or an icon, or say what it is right_of or below"))
}

pub fn boxed(object: &Object) -> Result<(), Problem> {
    needs(object, object.locator.fixed().is_some(), "a box, and no other way to be found")
        .map_err(|problem| problem.help("write box = [x, y, width, height]"))
}

struct Act<F> {
    object: Arc<Object>,
    presses: bool,
    captures: bool,
    run: F,
}

impl<F: Fn(&mut Device, &Object) -> Attempt<Verdict> + Send + Sync> Action for Act<F> {
    fn presses(&self) -> bool {
        self.presses
    }

    fn run(&self, device: &mut Device) -> Result<Verdict, Stop> {
        let verdict = device.step(&self.object, |device| (self.run)(device, &self.object))?;
        if self.captures {
            device.vouch()?;
        }
        Ok(verdict)
    }
}

impl<'a> Cell<'a> {
    fn captures(self) -> bool {
        matches!(self.value, Value::Capture)
    }

    /// Whether an input is to be set, not compared.
    pub fn enters(self) -> bool {
        self.mode == Mode::Set && !self.captures()
    }

    /// An action that may touch the device, if `presses` says so.
    pub fn act(
        self,
        presses: bool,
        run: impl Fn(&mut Device, &Object) -> Attempt<Verdict> + Send + Sync + 'static,
    ) -> Compiled {
        Ok(Box::new(Act { object: self.object.clone(), presses, captures: self.captures(), run }))
    }

    /// An action that only touches.
    pub fn press(self, run: impl Fn(&mut Device, &Object) -> Attempt<()> + Send + Sync + 'static) -> Compiled {
        self.act(true, move |device, object| run(device, object).map(|()| Verdict::passed()))
    }

    /// An action that looks at the object until `judge` passes it.
    pub fn check(self, judge: impl Fn(&mut Sight, &Object) -> Attempt<Verdict> + Send + Sync + 'static) -> Compiled {
        self.act(false, move |device, object| device.observe(device.look_at(object), |sight| judge(sight, object)))
    }

    /// The text to enter or press. A pattern says what to expect, and cannot be entered.
    pub fn text(self) -> Result<&'a str, Problem> {
        self.value.text().ok_or_else(|| {
            let what = if self.captures() { "a value to store".into() } else { self.value.to_string() };
            Problem::new(format!(
                "the {} \"{}\" takes a plain text here, not {what}",
                self.object.kind, self.object.name
            ))
            .help("patterns and <<store>> belong to objects that are checked, in a block whose mode is CHK")
        })
    }

    pub fn yes(self) -> Result<bool, Problem> {
        yes_or_no(self.text()?)
    }

    /// Yes or no; nothing if the state is to be captured.
    pub fn state(self) -> Result<Option<bool>, Problem> {
        if self.captures() { Ok(None) } else { self.yes().map(Some) }
    }
}

/// The verdict on a state that is yes or no.
pub fn compare_state(sight: &mut Sight, wanted: Option<bool>, seen: bool) -> Attempt<Verdict> {
    if wanted.is_none() {
        sight.be_wary();
    }
    passing(Verdict::compared(wanted.is_none_or(|wanted| wanted == seen), if seen { "Y" } else { "N" }))
}

pub fn colour_in(sight: &Sight, area: Rect) -> Attempt<Colour> {
    Ok(vision::colour(sight.picture, area).ok_or(Verdict::unreadable("its colour lies between two"))?)
}

pub fn colour_names() -> String {
    Colour::ALL.map(|colour| colour.to_string()).join(", ")
}

/// One of several items, as a cell names it.
#[derive(Clone)]
pub enum Item {
    Named(String),
    At(usize),
}

impl Item {
    /// `#3` is a position only where the tester typed it so, not where a variable or `<<text>>` gave it.
    pub fn new(text: &str, value: &Value) -> Item {
        let digits = text.trim().strip_prefix('#').filter(|_| matches!(value, Value::Plain(_)));
        digits.and_then(|digits| digits.parse().ok()).map_or_else(|| Item::Named(text.into()), Item::At)
    }

    /// The entry at a position, of all that there are.
    pub fn at<T>(position: usize, all: &[T]) -> Attempt<&T> {
        Ok(all.get(position).ok_or_else(|| {
            Verdict::failed(format!("there is no item #{position}: there are {}, counted from #0", all.len()))
        })?)
    }
}
