//! Helps an object type to turn a cell into an action.

use std::sync::Arc;

use super::wrapper::Action;
use crate::base::{Mode, Problem, Rect, Stop, Value, Verdict, yes_or_no};
use crate::device::step_result::{StepResult, passing};
use crate::device::{Device, FrameQuery};
use crate::gui_map::{IconFile, Object};
use crate::vision::{self, Colour, Icon};

pub type Compiled = Result<Box<dyn Action>, Problem>;

/// A cell, with the object and the mode that it is for.
#[derive(Clone, Copy)]
pub struct CellInput<'a> {
    pub object: &'a Arc<Object>,
    pub mode: Mode,
    pub value: &'a Value,
}

impl<'a> CellInput<'a> {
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
        run: impl Fn(&mut Device, &Object) -> StepResult<Verdict> + Send + Sync + 'static,
    ) -> Compiled {
        Ok(Box::new(ClosureAction {
            object: self.object.clone(),
            presses,
            captures: self.captures(),
            run: Box::new(run),
        }))
    }

    /// An action that only touches.
    pub fn press(self, run: impl Fn(&mut Device, &Object) -> StepResult<()> + Send + Sync + 'static) -> Compiled {
        self.act(true, move |device, object| run(device, object).map(|()| Verdict::passed()))
    }

    /// Like [`CellInput::press`], but it does nothing unless `yes` is true.
    pub fn press_if(
        self,
        yes: bool,
        run: impl Fn(&mut Device, &Object) -> StepResult<()> + Send + Sync + 'static,
    ) -> Compiled {
        if yes { self.press(run) } else { self.act(false, |_, _| Ok(Verdict::passed())) }
    }

    /// An action that looks at the object until `judge` passes it.
    pub fn check(
        self,
        judge: impl Fn(&mut FrameQuery, &Object) -> StepResult<Verdict> + Send + Sync + 'static,
    ) -> Compiled {
        self.act(false, move |device, object| device.observe(device.look_at(object), |query| judge(query, object)))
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

    /// Yes or no. Nothing if the state is to be captured.
    pub fn state(self) -> Result<Option<bool>, Problem> {
        if self.captures() { Ok(None) } else { self.yes().map(Some) }
    }
}

/// Unless `there` is true, a problem that says what the map must add to an object.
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

/// Without this, a damaged icon would be noticed only when a test uses it.
pub fn validate_icon(icon: &IconFile) -> Result<(), Problem> {
    Icon::load(&icon.path, icon.scale).map(drop)
}

type Run = dyn Fn(&mut Device, &Object) -> StepResult<Verdict> + Send + Sync;

struct ClosureAction {
    object: Arc<Object>,
    presses: bool,
    captures: bool,
    run: Box<Run>,
}

impl Action for ClosureAction {
    fn presses(&self) -> bool {
        self.presses
    }

    fn run(&self, device: &mut Device) -> Result<Verdict, Stop> {
        let verdict = device.step(&self.object, |device| (self.run)(device, &self.object))?;
        if self.captures && device.depends_on_position(&self.object) {
            device.verify_position()?;
        }
        Ok(verdict)
    }
}

/// The verdict on a state that is yes or no.
pub fn compare_state(query: &mut FrameQuery, wanted: Option<bool>, seen: bool) -> StepResult<Verdict> {
    if wanted.is_none() {
        query.mark_met_by_silence();
    } else if !seen {
        query.mark_negative();
    }
    passing(Verdict::compared(wanted.is_none_or(|wanted| wanted == seen), if seen { "Y" } else { "N" }))
}

pub fn colour_in(query: &FrameQuery, area: Rect) -> StepResult<Colour> {
    Ok(vision::colour(query.picture, area).ok_or(Verdict::unreadable("its colour lies between two"))?)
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
    /// `#3` is a position only if the tester typed it. From a variable or from `<<text>>`, it is a text.
    pub fn new(text: &str, value: &Value) -> Item {
        let digits = text.trim().strip_prefix('#').filter(|_| matches!(value, Value::Plain(_)));
        digits.and_then(|digits| digits.parse().ok()).map_or_else(|| Item::Named(text.into()), Item::At)
    }

    /// The entry at a position, counted from 0.
    pub fn at<T>(position: usize, all: &[T]) -> StepResult<&T> {
        Ok(all.get(position).ok_or_else(|| {
            Verdict::failed(format!("there is no item #{position}: there are {}, counted from #0", all.len()))
        })?)
    }
}
