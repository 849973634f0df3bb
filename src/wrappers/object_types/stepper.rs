//! The type `stepper` presses a plus or a minus button until it shows a number, and reads the number on the way.

use std::sync::Arc;

use super::number::{NumberRange, expectation, number_seen};
use crate::base::{Outcome, Point, Problem, Value, Verdict};
use crate::device::Device;
use crate::device::step_result::{StepResult, caught};
use crate::gui_map::{Capabilities, Object, SettingsReader};
use crate::rig::Gesture;
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult};
use crate::wrappers::cell::{CellInput, Compiled, needs, placed};
use crate::wrappers::text_source::TextSource;
use crate::wrappers::wrapper::ObjectKind;

pub const STEPPER: BuiltIn = BuiltIn { name: "stepper", kind: ObjectKind::Input, hint: "a number", read };

/// A stepper that needs more presses than this has the wrong step or the wrong value.
const MAX_PRESSES: f64 = 1000.0;
/// The number is read after the first press, and then after this many.
const PRESSES_PER_LOOK: f64 = 10.0;
/// A finger that bounces may add one step. More extra steps than this mean that the map's `step` is wrong.
const EXTRA_STEPS: f64 = 1.5;

struct Stepper {
    text: TextSource,
    range: NumberRange,
    plus: Option<Point>,
    minus: Option<Point>,
}

fn read(_: &Object, settings: &mut SettingsReader) -> ControlResult {
    let (plus, minus) = (settings.placed("plus")?, settings.placed("minus")?);
    Ok(Arc::new(Stepper { text: TextSource::read(settings)?, range: NumberRange::read(settings)?, plus, minus }))
}

impl Control for Stepper {
    fn capabilities(&self, _: &Object) -> Capabilities {
        Capabilities { has_caret: true, allowed_values: self.range.in_words(), ..self.text.capabilities() }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        placed(object).and(self.range.validate(object)).and(self.text.validate())?;
        needs(object, self.plus.is_some() && self.minus.is_some(), "its buttons, as plus = [x, y], minus = [x, y]")
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let expected = expectation(cell.value);
        let target = cell.enters().then(|| self.range.target(cell)).transpose()?;
        cell.act(target.is_some(), move |device, object| {
            let mut check = |device: &mut Device| {
                device.observe(device.look_at(object), |query| self.text.judge(query, &object.locator, &expected))
            };
            match target {
                Some(target) => device.enter(&mut |device| self.step_to(device, object, target), &mut check),
                None => check(device),
            }
        })
    }
}

impl Stepper {
    /// It ends early if the presses have no effect. The check that follows reports that.
    fn step_to(&self, device: &mut Device, object: &Object, target: f64) -> StepResult<()> {
        let mut number = self.shown(device, object, &|_| true)?;
        let direction = (target - number).signum();
        let button = Gesture::Tap(if direction > 0.0 { self.plus } else { self.minus }.unwrap_or_default());
        // If the map gives no step, the first press shows it.
        let (mut step, mut batch, mut pressed) = (self.range.step, 1.0, 0.0);
        while (target - number) * direction > 0.0 {
            let needed = step.map_or(1.0, |step| ((target - number).abs() / step).round());
            if pressed + needed > MAX_PRESSES {
                return Err(Problem::new(format!("from {number} to {target} would take {needed} presses")).into());
            }
            let presses = needed.min(batch);
            device.touch_all(&vec![button.clone(); presses as usize])?;
            if step.is_some() && presses == needed {
                break;
            }
            let progress = |now: f64| (now - number) * direction;
            let is_done =
                |now: f64| progress(now) < 0.0 || progress(now) > step.map_or(0.0, |step| (presses - 0.5) * step);
            let now = self.shown(device, object, &is_done)?;
            let is_too_far = step.is_some_and(|step| progress(now) > (presses + EXTRA_STEPS) * step);
            if progress(now) < 0.0 || is_too_far && self.range.step.is_some() {
                let why = format!(
                    "on the way to {target}, pressing changed it from {number} to {now}; \
                     check `plus`, `minus` and `step` in the map"
                );
                return Err(Verdict::failed(why).seeing(now.to_string()).into());
            }
            if now == number {
                break;
            }
            // Some steppers take larger steps at larger numbers, so a step that was learned is learned again.
            step = if is_too_far { None } else { step.or(Some(progress(now))) };
            (number, batch, pressed) = (now, PRESSES_PER_LOOK, pressed + presses);
        }
        Ok(())
    }

    /// The number, as soon as `is_awaited` accepts it. Otherwise the number that shows when the time is up.
    fn shown(&self, device: &mut Device, object: &Object, is_awaited: &dyn Fn(f64) -> bool) -> StepResult<f64> {
        let awaited = device.observe(device.look_at(object).to_aim(), |query| {
            let number = number_seen(self.text.judge(query, &object.locator, &Value::Capture)?)?;
            if is_awaited(number) { Ok(number) } else { Err(Verdict::compared(false, number.to_string()).into()) }
        });
        caught(awaited)?.or_else(|verdict| match verdict.outcome {
            Outcome::Failed if verdict.why.is_none() => number_seen(verdict),
            _ => Err(verdict.into()),
        })
    }
}
