//! The types `time` and `fps` measure from the frames. A limit that lies within the uncertainty is `unreadable`.

use std::sync::Arc;

use crate::base::{Problem, Value, Verdict};
use crate::device::Span;
use crate::device::step_result::{StepResult, passing};
use crate::gui_map::{Capabilities, Object};
use crate::wrappers::built_in::{BuiltIn, Control};
use crate::wrappers::cell::{CellInput, Compiled, boxed, needs, placed};
use crate::wrappers::wrapper::ObjectKind;

pub const TIME: BuiltIn = BuiltIn {
    name: "time",
    kind: ObjectKind::Measure,
    hint: "a limit in seconds, such as <<max 1.5>>",
    read: |_, _| Ok(Arc::new(Stopwatch)),
};

pub const FPS: BuiltIn = BuiltIn {
    name: "fps",
    kind: ObjectKind::Measure,
    hint: "a limit such as <<min 25>>; for a stall, in seconds",
    read: |_, settings| Ok(Arc::new(FrameRate { measure: settings.get("measure")? })),
};

pub fn limits(cell: CellInput) -> Result<Span, Problem> {
    match (cell.value.limits(), cell.value) {
        (Some((least, most)), _) => Ok(Span { least, most }),
        (_, Value::Capture) => Ok(Span { least: f64::NEG_INFINITY, most: f64::INFINITY }),
        _ => Err(Problem::new(format!("\"{}\" is measured, so it is never exactly {}", cell.object.name, cell.value))
            .help("give a limit: <<max N>>, <<min N>> or <<between A B>>")),
    }
}

/// For a figure that a camera has measured.
fn judge(figure: Span, limits: Span, unit: &str, decimals: usize) -> StepResult<Verdict> {
    let verdict = compare(figure, limits, unit, decimals);
    passing(Verdict { why: verdict.why.map(|why| format!("{why}; a faster camera would narrow it")), ..verdict })
}

pub fn compare(figure: Span, limits: Span, unit: &str, decimals: usize) -> Verdict {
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
    match inside || outside {
        true => Verdict::compared(inside, seen),
        false => Verdict::unreadable("the limit lies within the uncertainty").seeing(seen),
    }
}

/// Measures the time until the object's text or icon appears. With only a box, until the box stops changing.
struct Stopwatch;

impl Control for Stopwatch {
    fn capabilities(&self, object: &Object) -> Capabilities {
        Capabilities { times_its_appearance: object.locator.fixed().is_none(), ..Capabilities::default() }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        placed(object)
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let limits = limits(cell)?;
        cell.act(false, move |device, object| {
            device.wait_as_usual(object);
            let area = object.locator.bounds(device.whole_screen());
            let seconds = match object.locator.fixed() {
                Some(_) => device.time_until_still(area)?,
                None => device.time_until(area, &object.locator)?,
            };
            judge(seconds, limits, "s", 2)
        })
    }
}

struct FrameRate {
    measure: Option<String>,
}

impl Control for FrameRate {
    fn validate(&self, object: &Object) -> Result<(), Problem> {
        boxed(object)?;
        let is_known = matches!(self.measure.as_deref(), None | Some("rate" | "stall"));
        needs(object, is_known, "measure = \"rate\" or measure = \"stall\"")
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let limits = limits(cell)?;
        cell.act(false, move |device, object| {
            device.wait_as_usual(object);
            let stutter = device.stutter(object.locator.bounds(device.whole_screen()))?;
            match self.measure.as_deref() {
                Some("stall") => judge(stutter.longest_stall, limits, "s", 2),
                _ => judge(stutter.frames_a_second, limits, "fps", 1),
            }
        })
    }
}
