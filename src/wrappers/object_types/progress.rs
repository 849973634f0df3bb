//! The type `progress` reads how far a bar is filled, in per cent.

use std::sync::Arc;

use crate::base::{Point, Problem, Rect, Value, Verdict, one_number};
use crate::device::FrameQuery;
use crate::device::step_result::StepResult;
use crate::gui_map::{Object, SettingsReader};
use crate::vision;
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult};
use crate::wrappers::cell::{CellInput, Compiled, boxed, needs};
use crate::wrappers::wrapper::ObjectKind;

pub const PROGRESS: BuiltIn =
    BuiltIn { name: "progress", kind: ObjectKind::Output, hint: "per cent, or a limit such as <<min 50>>", read };

/// A bar is drawn a little longer or shorter than its number says, by its frame and its round ends.
const DRAWN_WITHIN: f64 = 1.0;

struct Bar {
    area: Rect,
    from: Option<Point>,
    to: Option<Point>,
}

fn read(object: &Object, settings: &mut SettingsReader) -> ControlResult {
    let area = object.locator.bounds(Rect::default());
    Ok(Arc::new(Bar { area, from: settings.placed("from")?, to: settings.placed("to")? }))
}

impl Control for Bar {
    fn validate(&self, object: &Object) -> Result<(), Problem> {
        boxed(object)?;
        needs(object, self.from.is_some() == self.to.is_some(), "both of its ends, `from` and `to`, or neither")
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let per_cent = |text: &str| {
            one_number(text).filter(|number| (0.0..=100.0).contains(number)).ok_or_else(|| {
                Problem::new(format!("a progress bar cannot be \"{text}\""))
                    .help("write a number from 0 to 100, or a limit such as <<min 50>>")
            })
        };
        let (exact, value) = (cell.value.text().map(per_cent).transpose()?, cell.value.clone());
        cell.check(move |query, _| self.judge(query, exact, &value))
    }
}

impl Bar {
    fn judge(&self, query: &mut FrameQuery, exact: Option<f64>, value: &Value) -> StepResult<Verdict> {
        let filled = vision::filled(query.picture, self.area, self.from.zip(self.to)).map_err(Verdict::unreadable)?;
        let [seen, uncertainty] = [filled.share, filled.uncertainty].map(|share| 100.0 * f64::from(share));
        // A bar that is empty or full is seen to be exactly so, and one that is not is never rounded to that.
        let is_at_end = uncertainty == 0.0;
        let shown = format!("{:.0}", if is_at_end { seen } else { seen.clamp(1.0, 99.0) });
        if is_at_end {
            query.mark_negative();
        }
        if let Some(exact) = exact {
            let is_near = (seen - exact).abs() <= uncertainty + DRAWN_WITHIN && is_at_end == (exact % 100.0 == 0.0);
            return crate::device::step_result::passing(Verdict::compared(is_near, shown));
        }
        let [low, high] =
            [-uncertainty, uncertainty].map(|error| value.accepts(&format!("{:.1}", (seen + error).max(0.0))));
        if low != high {
            return Err(Verdict::unreadable("the limit lies at the very end of the filled part").seeing(shown).into());
        }
        query.compare(value, &shown)
    }
}
