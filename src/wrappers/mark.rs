//! Reads and sets a mark that is on or off: a checkbox, a switch or one radio button.

use super::cell::{needs, validate_icon};
use crate::base::{Problem, Rect, Verdict, name_key, yes_or_no};
use crate::device::step_result::{StepResult, passing};
use crate::device::{Device, FrameQuery, Observation};
use crate::gui_map::{IconFile, Object, SettingsReader};
use crate::vision::{self, IconMatch, SeenMark, State, Style};

/// A mark may differ from a taught picture by so many times what an icon may, as it does when it has the focus.
const MOST_DIFFERENCE: f32 = 2.5;
/// It must differ so many times more from the other picture.
const CLEAR_LEAD: f32 = 1.3;
/// A taught mark is searched for within so many heights of its label.
const REACH: f32 = 3.0;
/// A checkbox with three states may need two presses.
const MOST_PRESSES: usize = 2;

pub struct Mark {
    style: Style,
    on: Option<IconFile>,
    off: Option<IconFile>,
}

#[derive(Clone, Copy)]
pub struct MarkState {
    pub state: State,
    pub place: Rect,
}

/// Where a mark is.
#[derive(Clone, Copy)]
pub enum MarkPlace {
    In(Rect),
    /// In the row of this label, on either side.
    Beside(Rect),
}

/// The state that a cell names.
pub fn state_named(text: &str) -> Result<State, Problem> {
    if name_key(text) == "mixed" {
        return Ok(State::Mixed);
    }
    yes_or_no(text).map(|on| if on { State::On } else { State::Off })
}

/// The verdict on a state. With nothing wanted, the state is captured.
pub fn compare(query: &mut FrameQuery, wanted: Option<State>, seen: State) -> StepResult<Verdict> {
    if wanted.is_none() {
        query.mark_met_by_silence();
    } else if seen == State::Off {
        query.mark_negative();
    }
    let word = match seen {
        State::On => "Y",
        State::Off => "N",
        State::Mixed => "mixed",
    };
    passing(Verdict::compared(wanted.is_none_or(|wanted| wanted == seen), word))
}

impl Mark {
    pub fn read(style: Style, settings: &mut SettingsReader) -> Result<Mark, Problem> {
        Ok(Mark { style, on: settings.placed("on")?, off: settings.placed("off")? })
    }

    pub fn style(&self) -> Style {
        self.style
    }

    pub fn validate(&self, object: &Object) -> Result<(), Problem> {
        needs(object, self.on.is_some() == self.off.is_some(), "both of its pictures, `on` and `off`, or neither")?;
        self.on.iter().chain(&self.off).try_for_each(validate_icon)
    }

    pub fn state_of(&self, query: &mut FrameQuery, object: &Object) -> StepResult<MarkState> {
        let place = query.locate(&object.locator)?;
        self.state_at(
            query,
            if object.locator.text.is_some() { MarkPlace::Beside(place) } else { MarkPlace::In(place) },
        )
    }

    pub fn state_at(&self, query: &mut FrameQuery, place: MarkPlace) -> StepResult<MarkState> {
        let why = "no checkbox, radio button or switch is seen there; if there is one, give its pictures `on` and `off` in the map";
        Ok(self.state_if_any(query, place)?.ok_or_else(|| Verdict::unreadable(why))?)
    }

    /// Nothing if no mark is seen.
    pub fn state_if_any(&self, query: &mut FrameQuery, place: MarkPlace) -> StepResult<Option<MarkState>> {
        let seen = match (&self.on, &self.off) {
            (Some(on), Some(off)) => self.taught(query, place, [on, off]),
            _ => self.recognised(query, place),
        };
        let area = match (&seen, place) {
            (_, MarkPlace::In(area)) => area.grown(4.0),
            (Ok(Some(mark)), _) => mark.place.grown(4.0),
            (_, MarkPlace::Beside(label)) => {
                Rect { x: query.area.x, width: query.area.width, ..label.grown(label.height) }
            }
        };
        query.rests_on(area);
        query.is_about(area);
        seen
    }

    fn recognised(&self, query: &mut FrameQuery, place: MarkPlace) -> StepResult<Option<MarkState>> {
        let mut marks = match place {
            MarkPlace::In(area) => vision::marks_in(query.picture, area)?,
            MarkPlace::Beside(label) => vision::marks_beside(query.picture, label, query.area.grown(4.0))?,
        };
        let has_style = |mark: &SeenMark| (mark.style == Style::Switch) == (self.style == Style::Switch);
        if marks.iter().any(has_style) {
            marks.retain(has_style);
        }
        match marks[..] {
            [] => Ok(None),
            [SeenMark { place, state: Some(state), .. }] => Ok(Some(MarkState { state, place })),
            [_] => Err(neither().into()),
            _ => {
                Err(Verdict::unreadable("several marks could be meant; draw a box around the right one in the map")
                    .into())
            }
        }
    }

    fn taught(&self, query: &mut FrameQuery, place: MarkPlace, looks: [&IconFile; 2]) -> StepResult<Option<MarkState>> {
        let areas = match place {
            MarkPlace::In(area) => vec![area.grown(4.0)],
            MarkPlace::Beside(label) => self.sides_of(label, query.area),
        };
        for area in areas {
            let [on, off] = [query.best_match(looks[0], area)?, query.best_match(looks[1], area)?];
            let difference = |found: Option<IconMatch>| found.map_or(f32::INFINITY, |found| found.difference);
            let (state, best, other) =
                if difference(on) < difference(off) { (State::On, on, off) } else { (State::Off, off, on) };
            if let Some(best) = best.filter(|best| best.difference <= MOST_DIFFERENCE) {
                let is_clear = difference(other) >= (CLEAR_LEAD * best.difference).max(best.difference + 0.3);
                return if is_clear { Ok(Some(MarkState { state, place: best.place })) } else { Err(neither().into()) };
            }
        }
        Ok(None)
    }

    /// Where a taught mark is searched for, the usual side first.
    fn sides_of(&self, label: Rect, within: Rect) -> Vec<Rect> {
        let (height, middle) = (label.height.max(14.0), label.centre().y);
        let side = |left, right| Rect::from_edges(left, middle - height, right, middle + height).clipped(within);
        let (before, after) = (side(label.x - REACH * height, label.x), side(label.right(), within.right()));
        if self.style == Style::Switch { vec![after, before] } else { vec![before] }
    }
}

fn neither() -> Verdict {
    Verdict::unreadable("it looks neither clearly on nor clearly off; give its pictures `on` and `off` in the map")
}

/// Presses a mark unless it has the wanted state already, and confirms the state.
pub fn switch_to(
    device: &mut Device,
    look: Observation,
    wanted: State,
    state: &dyn Fn(&mut FrameQuery) -> StepResult<MarkState>,
) -> StepResult<Verdict> {
    let mut set = |device: &mut Device| {
        let mut mark = device.observe(look, state)?;
        for press in 1..=MOST_PRESSES {
            if mark.state == wanted {
                break;
            }
            device.tap(mark.place.centre())?;
            // Only from or to the third state can one press lead to a state that is neither the old nor the wanted one.
            if press == MOST_PRESSES || mark.state != State::Mixed && wanted != State::Mixed {
                break;
            }
            let before = mark.state;
            mark = device.observe(look, |query| {
                Some(state(query)?)
                    .filter(|now| now.state != before)
                    .ok_or(Verdict::failed("it did not change when it was pressed").into())
            })?;
        }
        Ok(())
    };
    device.enter(&mut set, &mut |device| {
        device.observe(look, |query| {
            let mark = state(query)?;
            compare(query, Some(wanted), mark.state)
        })
    })
}
