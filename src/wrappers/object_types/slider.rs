//! The type `slider` drags a knob, reads the value, and corrects it.

use std::sync::Arc;

use super::number::{NumberRange, expectation, number_seen};
use crate::base::{Point, Problem, Rect, Value, Verdict, one_number};
use crate::device::step_result::{StepResult, caught, passing};
use crate::device::{Device, FrameQuery, Observation};
use crate::gui_map::{Capabilities, Object, SettingsReader};
use crate::rig::Gesture;
use crate::vision;
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult};
use crate::wrappers::cell::{CellInput, Compiled, boxed, needs};
use crate::wrappers::wrapper::ObjectKind;

pub const SLIDER: BuiltIn =
    BuiltIn { name: "slider", kind: ObjectKind::Input, hint: "a number, or <<near N TOLERANCE>>", read };

/// The most moves to reach a value. Each one after the first only corrects the one before.
const MAX_MOVES: usize = 6;
/// The first move that changes nothing may have been too short. After this many in a row, the slider is stuck.
const MAX_IDLE_MOVES: usize = 3;
/// A move that ends this share of the range further from the target than it began has gone the wrong way.
const WRONG_WAY: f32 = 0.1;
/// How far apart a knob's positions must be for a camera to tell them apart, in screen units.
const CLEAR_STEP: f64 = 8.0;
/// A knob or a number that is further than this share of a step from a step stands between two.
const WITHIN_STEP: f64 = 0.35;
/// Touch screens take a shorter drag for a tap.
const SHORTEST_DRAG: f32 = 16.0;
/// The least and the greatest value are reached by dragging this share of the track past its end.
const OVERSHOOT: f32 = 0.03;
/// A number and a knob agree if they lie within this share of the range.
const AGREEMENT: f32 = 0.05;

struct Slider {
    range: NumberRange,
    track: Rect,
    /// Where the middle of the knob is at the least value, and at the greatest.
    ends: (Point, Point),
    /// The box of its number.
    value: Option<Rect>,
}

fn read(object: &Object, settings: &mut SettingsReader) -> ControlResult {
    let track = object.locator.bounds(Rect::default());
    let (inset, middle) = (track.width.min(track.height) / 2.0, track.centre());
    let (start, end) = match track.width >= track.height {
        true => (Point::new(track.x + inset, middle.y), Point::new(track.right() - inset, middle.y)),
        false => (Point::new(middle.x, track.bottom() - inset), Point::new(middle.x, track.y + inset)),
    };
    let ends = (settings.placed("from")?.unwrap_or(start), settings.placed("to")?.unwrap_or(end));
    Ok(Arc::new(Slider { range: NumberRange::read(settings)?, track, ends, value: settings.placed("value")? }))
}

impl Control for Slider {
    fn capabilities(&self, _: &Object) -> Capabilities {
        Capabilities { allowed_values: self.range.in_words(), ..Capabilities::default() }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        boxed(object).and(self.range.validate(object))?;
        let (min, max) = self.limits();
        needs(object, min < max && (max - min).is_finite(), "its range, such as min = 0, max = 100")?;
        let apart = f64::from(self.ends.0.distance(self.ends.1)) * self.range.step.unwrap_or(1.0) / (max - min);
        needs(
            object,
            self.value.is_some() || apart >= CLEAR_STEP,
            "`value`, the box of its number, or a larger `step`: a camera cannot tell its positions apart",
        )
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let target = cell.enters().then(|| self.range.target(cell)).transpose()?;
        // A slider may show a finer number than a finger can set. Then the nearest step counts.
        let expected = match (target, self.range.step, cell.value.near()) {
            (Some(target), Some(step), None) => {
                Value::Between(target - WITHIN_STEP * step, target + WITHIN_STEP * step)
            }
            _ => expectation(cell.value),
        };
        let tolerance = expected.limits();
        cell.act(target.is_some(), move |device, _| {
            target.map_or(Ok(()), |target| self.move_to(device, target, tolerance.unwrap_or((target, target))))?;
            device.observe(self.look(), |query| self.judge(query, &expected))
        })
    }
}

impl Slider {
    fn limits(&self) -> (f64, f64) {
        (self.range.min.unwrap_or(f64::NAN), self.range.max.unwrap_or(f64::NAN))
    }

    fn look(&self) -> Observation {
        Observation::at(self.value.map_or(self.track, |number| self.track.union(number)))
    }

    /// Where a number lies in the range, from 0 to 1.
    fn share(&self, number: f64) -> f32 {
        let (min, max) = self.limits();
        ((number - min) / (max - min)) as f32
    }

    /// Where the knob is on the track, from 0 to 1, if it can be found.
    fn knob(&self, query: &FrameQuery) -> StepResult<Option<f32>> {
        let (from, to) = self.ends;
        let along = |knob: Point| (knob.x - from.x) * (to.x - from.x) + (knob.y - from.y) * (to.y - from.y);
        Ok(vision::knob(query.picture, self.track)?.map(|knob| along(knob) / from.distance(to).powi(2)))
    }

    fn judge(&self, query: &mut FrameQuery, value: &Value) -> StepResult<Verdict> {
        if let Some(number) = self.value {
            return passing(query.judge_apart(number, self.track, value));
        }
        let share = self.knob(query)?.ok_or(Verdict::unreadable("its knob cannot be found"))?;
        let ((min, max), step) = (self.limits(), self.range.step.unwrap_or(1.0));
        let steps = f64::from(share) * (max - min) / step;
        if (steps - steps.round()).abs() > WITHIN_STEP {
            return Err(Verdict::unreadable("its knob stands between two steps").into());
        }
        query.compare(value, &(((min + steps.round() * step) * 1e9).round() / 1e9 + 0.0).to_string())
    }

    /// A doubtful reading will do if the knob agrees with it, since the value is checked strictly at the end.
    fn number_to_steer_by(&self, query: &mut FrameQuery, knob: Option<f32>) -> StepResult<f64> {
        caught(self.judge(query, &Value::Capture))?.map_or_else(
            |doubt| {
                let agrees = |number: &f64| knob.is_some_and(|knob| (self.share(*number) - knob).abs() < AGREEMENT);
                Ok(doubt.seen.as_deref().and_then(one_number).filter(agrees).ok_or(doubt)?)
            },
            number_seen,
        )
    }

    /// Aims at the target, and stops anywhere from `least` to `most`.
    fn move_to(&self, device: &mut Device, target: f64, (least, most): (f64, f64)) -> StepResult<()> {
        let ((from, to), screen) = (self.ends, device.whole_screen().grown(-2.0));
        let at = |share: f32| {
            let point = from.toward(to, share);
            Point::new(point.x.clamp(screen.x, screen.right()), point.y.clamp(screen.y, screen.bottom()))
        };
        let distance = |number: f64| (self.share(target) - self.share(number)).abs();
        let overshoot = match self.share(target) {
            ..=0.0 => -OVERSHOOT,
            1.0.. => OVERSHOOT,
            _ => 0.0,
        };
        // The number before the last move, and where the finger ended that move.
        let mut last: Option<(f64, f32)> = None;
        let mut idle_moves = 0;
        for _ in 0..MAX_MOVES {
            let (number, knob) = device.observe(self.look().to_aim(), |query| {
                let knob = self.knob(query)?;
                Ok((self.number_to_steer_by(query, knob)?, knob))
            })?;
            let is_idle = last.is_some_and(|(before, _)| before == number);
            idle_moves = if is_idle { idle_moves + 1 } else { 0 };
            if (least..=most).contains(&number) || idle_moves == MAX_IDLE_MOVES {
                break;
            }
            let has_gone_astray = |before: f64| {
                (number - before) * (target - before) < 0.0 && distance(number) > distance(before) + WRONG_WAY
            };
            if let Some((before, _)) = last.filter(|(before, _)| has_gone_astray(*before)) {
                let why = format!(
                    "a drag from {before} towards {target} moved it the other way; check `from` and `to` in the map"
                );
                return Err(Verdict::failed(why).seeing(number.to_string()).into());
            }
            let finger = last.filter(|_| !is_idle).map(|(_, finger)| finger);
            let mut start = finger.or(knob).unwrap_or(self.share(number));
            let end = start + self.share(target) - self.share(number) + overshoot;
            if is_idle && at(start).distance(at(end)) < SHORTEST_DRAG {
                let away = start + if start < 0.5 { 0.25 } else { -0.25 };
                device.touch(Gesture::Drag(at(start), at(away)))?;
                start = away;
            }
            device.touch(Gesture::Drag(at(start), at(end)))?;
            last = Some((number, end.clamp(0.0, 1.0)));
        }
        Ok(())
    }
}
