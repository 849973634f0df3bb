//! Objects that hold a number: `slider` and `stepper`. Each is moved, read, and corrected.

use crate::base::{Point, Problem, Rect, Value, Verdict, one_number};
use crate::device::step_result::{StepResult, caught, passing};
use crate::device::{Device, FrameQuery, Observation};
use crate::gui_map::Object;
use crate::rig::Gesture;
use crate::vision;
use crate::wrappers::cell::{CellInput, Compiled, boxed, needs, placed};

/// Moves to reach a value. Each later one only corrects the one before.
const MAX_MOVES: usize = 6;
/// A stepper that needs more presses than this has been given the wrong step or the wrong value.
const MAX_PRESSES: f64 = 1000.0;
/// How far apart a knob's positions must be for a camera to tell them apart, in screen units.
const CLEAR_STEP: f64 = 8.0;
/// Touch screens take a shorter drag for a tap.
const SHORTEST_DRAG: f32 = 16.0;

/// A bare number is compared as a number, so that `21.5` meets `21.50 °C`. Anything else is compared as text.
fn expectation(value: &Value) -> Value {
    let bare = value.text().filter(|text| text.chars().all(|c| c.is_ascii_digit() || " .,-−".contains(c)));
    bare.and_then(one_number).map_or_else(|| value.clone(), |number| Value::Between(number, number))
}

fn target(cell: CellInput) -> Result<f64, Problem> {
    let (object, text) = (cell.object, cell.text()?);
    let number = one_number(text).ok_or_else(|| {
        Problem::new(format!("\"{text}\" is not one plain number"))
            .help("write it without a separator for thousands, as in 1250 or 1.25")
    })?;
    let (min, max) = (object.min.unwrap_or(f64::NEG_INFINITY), object.max.unwrap_or(f64::INFINITY));
    if !(min..=max).contains(&number) {
        return Err(Problem::new(format!("\"{}\" goes from {min} to {max}, so it cannot be {text}", object.name)));
    }
    Ok(number)
}

fn as_number(verdict: Verdict) -> StepResult<f64> {
    let seen = verdict.seen.unwrap_or_default();
    Ok(one_number(&seen).ok_or_else(|| Verdict::failed("it shows no number").seeing(seen))?)
}

fn validate_step(object: &Object) -> Result<(), Problem> {
    needs(object, object.step.is_none_or(|step| step > 0.0 && step.is_finite()), "a step above 0")
}

pub fn validate_slider(object: &Object) -> Result<(), Problem> {
    boxed(object).and(validate_step(object))?;
    let (min, max) = (object.min.unwrap_or(f64::NAN), object.max.unwrap_or(f64::NAN));
    needs(object, min < max && (max - min).is_finite(), "its range, such as min = 0, max = 100")?;
    let slider = Slider::of(object);
    let apart = f64::from(slider.ends.0.distance(slider.ends.1)) * object.step.unwrap_or(1.0) / (max - min);
    needs(
        object,
        object.value.is_some() || apart >= CLEAR_STEP,
        "`value`, the box of its number, or a larger `step`: a camera cannot tell its positions apart",
    )
}

struct Slider<'a> {
    object: &'a Object,
    track: Rect,
    /// Where the knob's middle is at the least value, and at the greatest.
    ends: (Point, Point),
    range: (f64, f64),
}

impl Slider<'_> {
    fn of(object: &Object) -> Slider<'_> {
        let track = object.locator.bounds(Rect::default());
        let inset = track.width.min(track.height) / 2.0;
        let ends = match track.width >= track.height {
            true => {
                (Point::new(track.x + inset, track.centre().y), Point::new(track.right() - inset, track.centre().y))
            }
            false => {
                (Point::new(track.centre().x, track.bottom() - inset), Point::new(track.centre().x, track.y + inset))
            }
        };
        let ends = (object.from.unwrap_or(ends.0), object.to.unwrap_or(ends.1));
        Slider { object, track, ends, range: (object.min.unwrap_or_default(), object.max.unwrap_or_default()) }
    }

    fn look(&self) -> Observation {
        self.object.value.map_or(Observation::at(self.track), |number| Observation::at(self.track.union(number)))
    }

    fn share(&self, number: f64) -> f32 {
        ((number - self.range.0) / (self.range.1 - self.range.0)) as f32
    }

    /// How far along its way the knob is, if it can be made out.
    fn knob(&self, query: &FrameQuery) -> Option<f32> {
        let (knob, (from, to)) = (vision::knob(query.picture, self.track)?, self.ends);
        Some(((knob.x - from.x) * (to.x - from.x) + (knob.y - from.y) * (to.y - from.y)) / from.distance(to).powi(2))
    }

    fn read(&self, query: &mut FrameQuery, value: &Value) -> StepResult<Verdict> {
        if let Some(number) = self.object.value {
            return passing(query.judge_apart(number, self.track, value));
        }
        let share = self.knob(query).ok_or(Verdict::unreadable("its knob cannot be made out"))?;
        let step = self.object.step.unwrap_or(1.0);
        let steps = f64::from(share) * (self.range.1 - self.range.0) / step;
        if (steps - steps.round()).abs() > 0.35 {
            return Err(Verdict::unreadable("its knob stands between two steps").into());
        }
        query.compare(value, &(((self.range.0 + steps.round() * step) * 1e9).round() / 1e9 + 0.0).to_string())
    }

    fn set(&self, device: &mut Device, target: f64, expected: &Value) -> StepResult<Verdict> {
        let (from, to) = self.ends;
        let screen = device.whole_screen().grown(-2.0);
        let at = |share: f32| {
            let point = from.toward(to, share);
            Point::new(point.x.clamp(screen.x, screen.right()), point.y.clamp(screen.y, screen.bottom()))
        };
        // Where the finger was when it last left the slider at the value that it has.
        let mut finger: Option<f32> = None;
        let mut last = None;
        for _ in 0..MAX_MOVES {
            let (number, knob) = device.observe(self.look().to_aim(), |query| {
                Ok((as_number(self.read(query, &Value::Capture)?)?, self.knob(query)))
            })?;
            if number == target {
                break;
            }
            let mut start = finger.filter(|_| last != Some(number)).or(knob).unwrap_or(self.share(number));
            // Past the end, so that the least and the greatest value are certain to be reached.
            let beyond =
                if target == self.range.0 { -0.03 } else { 0.03 * f32::from(u8::from(target == self.range.1)) };
            let end = start + self.share(target) - self.share(number) + beyond;
            if at(start).distance(at(end)) < SHORTEST_DRAG && last == Some(number) {
                let away = start + if start < 0.5 { 0.25 } else { -0.25 };
                device.touch(Gesture::Drag(at(start), at(away)))?;
                start = away;
            }
            device.touch(Gesture::Drag(at(start), at(end)))?;
            (finger, last) = (Some(end.clamp(0.0, 1.0)), Some(number));
        }
        device.observe(self.look(), |query| self.read(query, expected))
    }
}

pub fn slider(cell: CellInput) -> Compiled {
    let expected = expectation(cell.value);
    if cell.enters() {
        let target = target(cell)?;
        return cell.act(true, move |device, object| Slider::of(object).set(device, target, &expected));
    }
    cell.act(false, move |device, object| {
        let slider = Slider::of(object);
        device.observe(slider.look(), |query| slider.read(query, &expected))
    })
}

pub fn validate_stepper(object: &Object) -> Result<(), Problem> {
    placed(object).and(validate_step(object))?;
    needs(object, object.plus.is_some() && object.minus.is_some(), "its buttons, as plus = [x, y], minus = [x, y]")
}

pub fn stepper(cell: CellInput) -> Compiled {
    let expected = expectation(cell.value);
    if !cell.enters() {
        return cell.check(move |query, object| query.read(object, &expected));
    }
    let target = target(cell)?;
    cell.act(true, move |device, object| {
        let mut step = object.step;
        let set = |device: &mut Device| {
            let mut number = shown(device, object, None)?;
            let button = |up: bool| if up { object.plus } else { object.minus }.unwrap_or_default();
            if step.is_none() && number != target {
                // One press shows how large a step is. If it shows nothing, confirming will say so.
                device.tap(button(target > number))?;
                let Ok(next) = caught(shown(device, object, Some(number)))? else { return Ok(()) };
                (step, number) = (Some((next - number).abs()), next);
            }
            let presses = ((target - number).abs() / step.unwrap_or(1.0)).round();
            if presses > MAX_PRESSES {
                return Err(Problem::new(format!("from {number} to {target} would take {presses} presses")).into());
            }
            (0..presses as usize).try_for_each(|_| device.tap(button(target > number)))
        };
        device.enter(set, |device| device.observe(device.look_at(object), |query| query.read(object, &expected)))
    })
}

/// A stepper's number, once it is no longer the old one.
fn shown(device: &mut Device, object: &Object, old: Option<f64>) -> StepResult<f64> {
    device.observe(device.look_at(object).to_aim(), |query| {
        let number = as_number(query.read(object, &Value::Capture)?)?;
        if Some(number) == old { Err(Verdict::compared(false, number.to_string()).into()) } else { Ok(number) }
    })
}
