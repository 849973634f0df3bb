//! The type `display` checks whether the screen shows anything. It is the only check that a blank screen can pass.

use crate::base::{Problem, Value, Verdict, name_key, yes_or_no};
use crate::device::step_result::{StepResult, passing};
use crate::device::{FrameQuery, Observation};
use crate::vision::{self, Colour};
use crate::wrappers::built_in::{BuiltIn, without_settings};
use crate::wrappers::cell::{CellInput, Compiled, colour_in};
use crate::wrappers::wrapper::ObjectKind;

pub const DISPLAY: BuiltIn = BuiltIn {
    name: "display",
    kind: ObjectKind::Measure,
    hint: "on if it shows something, off if it is black, blank if it shows nothing in any colour",
    read: |_, _| without_settings(|_| Ok(()), compile),
};

#[derive(Clone, Copy, PartialEq)]
enum State {
    On,
    Off,
    Blank,
}

fn compile(cell: CellInput) -> Compiled {
    let wanted = match cell.value {
        Value::Capture => None,
        _ if name_key(cell.text()?) == "blank" => Some(State::Blank),
        value => match yes_or_no(cell.text()?) {
            Ok(on) => Some(if on { State::On } else { State::Off }),
            Err(_) => {
                return Err(Problem::new(format!("a display cannot be \"{value}\"")).help("write on, off or blank"));
            }
        },
    };
    cell.act(false, move |device, object| {
        device.observe(Observation::over(object.locator.bounds(device.whole_screen())), |query| {
            let state = state(query)?;
            if (wanted, state) == (Some(State::Off), State::Blank) && !is_clearly_lit(query) {
                let why = "it is blank and grey, which may be a reflection; shade the screen, or check for `blank`";
                return Err(Verdict::unreadable(why).seeing("blank").into());
            }
            let holds = wanted.is_none_or(|wanted| wanted == state || (wanted, state) == (State::Blank, State::Off));
            let seen = match state {
                State::On => "on",
                State::Off => "off",
                State::Blank => "blank",
            };
            passing(Verdict::compared(holds, seen))
        })
    })
}

fn is_clearly_lit(query: &FrameQuery) -> bool {
    colour_in(query, query.area).is_ok_and(|colour| colour != Colour::Grey)
}

fn state(query: &mut FrameQuery) -> StepResult<State> {
    if !vision::is_blank(query.picture, query.area) {
        return Ok(State::On);
    }
    // A screen is also blank for a moment between two pages.
    query.mark_must_stay();
    Ok(if colour_in(query, query.area).is_ok_and(|colour| colour == Colour::Black) { State::Off } else { State::Blank })
}
