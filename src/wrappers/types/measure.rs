//! `time` and `fps`: figures taken from the frames. A limit that lies within a figure's uncertainty decides nothing.

use crate::base::{Problem, Value, Verdict};
use crate::device::Span;
use crate::device::step_result::{StepResult, passing};
use crate::gui_map::Object;
use crate::wrappers::cell::{CellInput, Compiled, boxed, needs};

fn limits(cell: CellInput) -> Result<Span, Problem> {
    match *cell.value {
        Value::Between(least, most) => Ok(Span { least, most }),
        Value::Capture => Ok(Span { least: f64::NEG_INFINITY, most: f64::INFINITY }),
        _ => Err(Problem::new(format!("\"{}\" is measured, so it is never exactly {}", cell.object.name, cell.value))
            .help("give a limit: <<max N>>, <<min N>> or <<between A B>>")),
    }
}

fn judge(figure: Span, limits: Span, unit: &str, decimals: usize) -> StepResult<Verdict> {
    let seen = match figure.most.is_finite() {
        true => format!(
            "{:.decimals$} ± {:.decimals$} {unit}",
            figure.least.midpoint(figure.most),
            (figure.most - figure.least) / 2.0
        ),
        false => format!("{:.decimals$} {unit} or more", figure.least),
    };
    let (inside, outside) = (
        limits.least <= figure.least && figure.most <= limits.most,
        figure.most < limits.least || limits.most < figure.least,
    );
    passing(match inside || outside {
        true => Verdict::compared(inside, seen),
        false => {
            Verdict::unreadable("the limit lies within the uncertainty; a faster camera would narrow it").seeing(seen)
        }
    })
}

/// To the object's text or icon; with only a box, to stillness.
pub fn time(cell: CellInput) -> Compiled {
    let limits = limits(cell)?;
    cell.act(false, move |device, object| {
        let (locator, area) = (&object.locator, object.locator.bounds(device.whole_screen()));
        let seconds = match locator.fixed() {
            Some(_) => device.time_until_still(area)?,
            None => device.time_until(area, |query| query.locate_any(locator))?,
        };
        judge(seconds, limits, "s", 2)
    })
}

pub fn validate_fps(object: &Object) -> Result<(), Problem> {
    boxed(object)?;
    needs(
        object,
        matches!(object.measure.as_deref(), None | Some("rate" | "stall")),
        "measure = \"rate\" or measure = \"stall\"",
    )
}

pub fn fps(cell: CellInput) -> Compiled {
    let limits = limits(cell)?;
    cell.act(false, move |device, object| {
        let stutter = device.stutter(object.locator.bounds(device.whole_screen()))?;
        match object.measure.as_deref() {
            Some("stall") => judge(stutter.longest_stall, limits, "s", 2),
            _ => judge(stutter.frames_a_second, limits, "fps", 1),
        }
    })
}
