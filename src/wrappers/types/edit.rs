//! `edit`: clears a field, types on the screen's keyboard, and reads the text back.

use std::borrow::Cow;

use super::keyboard_detection::DetectedKeyboard;
use super::press::LONG_PRESS;
use crate::base::{Point, Problem, Rect, Value, Verdict};
use crate::device::step_result::{StepResult, caught, passing};
use crate::device::{Device, FrameQuery, Observation};
use crate::gui_map::{Keyboard, Keystroke, Locator, Object};
use crate::rig::Gesture;
use crate::vision;
use crate::wrappers::cell::{CellInput, Compiled};

const DOT: &str = "•";
/// A text longer than its field comes into view bit by bit.
const CLEARING_ROUNDS: usize = 8;
/// Pressed at a time where a field's text cannot be counted.
const BLIND_BACKSPACES: usize = 12;

pub fn edit(cell: CellInput) -> Compiled {
    let object = cell.object;
    if object.masked && cell.value.text().is_none() && !matches!(cell.value, Value::Capture) {
        return Err(Problem::new(format!(
            "\"{}\" is masked, so only the length of its text can be checked",
            object.name
        )));
    }
    let value = cell.value.clone();
    if !cell.enters() {
        return cell.act(false, move |device, object| check(device, object, &value));
    }
    let text = cell.text()?.to_string();
    if let Some(keyboard) = &object.keyboard {
        keyboard.keystrokes(&text).map_err(|problem| without_secret(problem, object))?;
    }
    cell.act(true, move |device, object| enter_text(device, object, &text))
}

pub fn enter_text(device: &mut Device, field: &Object, text: &str) -> StepResult<Verdict> {
    let value = Value::Literal(text.into());
    let confirm = |device: &mut Device| match field.secret {
        true => Ok(Verdict::passed()),
        false => check(device, field, &value),
    };
    let verdict = device.enter(|device| fill(device, field, text), confirm)?;
    field.done.map_or(Ok(()), |done| device.tap(done))?;
    Ok(verdict)
}

fn without_secret(problem: Problem, object: &Object) -> Problem {
    if object.secret {
        Problem { message: "the keyboard has no key for one of the secret's characters".into(), ..problem }
    } else {
        problem
    }
}

fn check(device: &mut Device, object: &Object, value: &Value) -> StepResult<Verdict> {
    let field = framed(device, object)?;
    device.observe(device.look_at(&field), |query| read(query, &field, value))
}

/// A field that is found by its label, with the box of its frame if it has one. Its text would mark only a part of it.
fn framed<'a>(device: &mut Device, object: &'a Object) -> StepResult<Cow<'a, Object>> {
    let locator = &object.locator;
    let Some(label) = locator.right_of.as_ref().or(locator.below.as_ref()).filter(|_| locator.text.is_none()) else {
        return Ok(Cow::Borrowed(object));
    };
    let frame = device.observe(device.look_for(locator).to_aim_at_once(), |query| {
        let (label, area) = (query.locate_text(&query.expand(label)?, query.area)?, query.area);
        let height = label.height.min(24.0);
        Ok(if locator.right_of.is_some() {
            let beside = Rect::from_edges(label.right(), area.y, area.right(), area.bottom());
            let inside = |step: f32| Point::new(label.right() + step * height, label.centre().y);
            [2.0, 5.0, 9.0]
                .into_iter()
                .find_map(|step| vision::field_frame(query.picture, inside(step), height, beside))
        } else {
            let below = Rect::from_edges(area.x, label.bottom(), area.right(), area.bottom());
            let inside = |step: f32| Point::new(label.x + height, label.bottom() + step * height);
            [1.2, 1.7, 2.2].into_iter().find_map(|step| vision::field_frame(query.picture, inside(step), height, below))
        })
    })?;
    let mut field = Cow::Borrowed(object);
    if let Some(frame) = frame {
        field.to_mut().locator = Locator::by_box(frame);
    }
    Ok(field)
}

/// Taps at the field's far end, so that the caret stands behind its text.
fn focus(device: &mut Device, field: &Object) -> StepResult<()> {
    let area = device.find(&field.locator)?;
    let reach = area.height.min(area.width);
    // With no box, what was found is the text itself.
    let x = area.right() + if field.locator.fixed().is_some() { -0.3 * reach } else { 0.5 * reach };
    device.tap(Point::new(x.min(field.locator.bounds(device.whole_screen()).right() - 0.3 * reach), area.centre().y))
}

/// A masked field shows only how long its text is.
fn read(query: &mut FrameQuery, object: &Object, value: &Value) -> StepResult<Verdict> {
    if !object.masked {
        return query.read(object, value);
    }
    let area = query.locate(&object.locator)?;
    let dots =
        vision::dots(query.picture, area).ok_or(Verdict::unreadable("it shows something other than a row of dots"))?;
    let dotted = value.text().map_or(Value::Capture, |text| Value::Literal(DOT.repeat(text.chars().count())));
    query.compare(&dotted, &DOT.repeat(dots))
}

fn fill(device: &mut Device, object: &Object, text: &str) -> StepResult<()> {
    framed(device, object).and_then(|field| focus(device, &field))?;
    let (backspace, strokes) = find_keys(device, object, text)?;
    // The keyboard may have pushed it up.
    let object = &*framed(device, object)?;
    let mut rounds = 0..CLEARING_ROUNDS;
    while let Some(length) =
        device.observe(device.look_at(object).to_aim_at_once(), |query| length_shown(query, object))?
    {
        let backspace = backspace
            .ok_or(Problem::new("the keyboard has no backspace in sight").help("describe the keyboard in the map"))?;
        match rounds.next() {
            None => return Err(Verdict::failed("the field cannot be cleared").into()),
            Some(0) => {}
            Some(_) => focus(device, object)?,
        }
        // One more, for a blank at the end.
        (0..=length).try_for_each(|_| device.tap(backspace))?;
    }
    strike(device, strokes)
}

/// Types on a field's keyboard, which is up already. Nothing is cleared or read back.
pub fn type_text(device: &mut Device, field: &Object, text: &str) -> StepResult<()> {
    let (_, strokes) = find_keys(device, field, text)?;
    strike(device, strokes)
}

/// The backspace, and the keys of a text.
fn find_keys(device: &mut Device, object: &Object, text: &str) -> StepResult<(Option<Point>, Vec<Keystroke>)> {
    let (backspace, strokes) = match &object.keyboard {
        Some(keyboard) => (Some(await_keyboard(device, keyboard)?), keyboard.keystrokes(text)),
        None => {
            let area = object.opens.unwrap_or(device.whole_screen());
            let keyboard = device.observe(Observation::over(area), DetectedKeyboard::find)?;
            (keyboard.backspace, keyboard.keystrokes(text))
        }
    };
    Ok((backspace, strokes.map_err(|problem| without_secret(problem, object))?))
}

fn strike(device: &mut Device, strokes: Vec<Keystroke>) -> StepResult<()> {
    strokes.into_iter().try_for_each(|stroke| {
        device.touch(match stroke {
            Keystroke::Tap(at) => Gesture::Tap(at),
            Keystroke::Hold(at) => Gesture::LongPress(at, LONG_PRESS),
        })
    })
}

/// About how many characters a field holds; nothing if it is empty.
fn length_shown(query: &mut FrameQuery, object: &Object) -> StepResult<Option<usize>> {
    query.locate(&object.locator)?;
    let verdict = caught(read(query, object, &Value::Capture))?.unwrap_or_else(|verdict| verdict);
    let length = verdict.seen.as_ref().map_or(0, |seen| seen.chars().count());
    Ok(match length {
        0 => (!verdict.is_pass()).then_some(BLIND_BACKSPACES),
        _ => Some(length),
    })
}

/// Waits until there is ink where the map has the keys, lest the taps land on what the keyboard will cover.
fn await_keyboard(device: &mut Device, keyboard: &Keyboard) -> StepResult<Point> {
    let keys: Vec<Rect> =
        keyboard.first_keys().map(|key| Rect::around(key, 24.0, 24.0).clipped(device.whole_screen())).collect();
    let area = keys.iter().copied().reduce(Rect::union).unwrap_or(device.whole_screen());
    device.observe(Observation::over(area).to_aim_at_once(), |query| {
        let inked = keys.iter().filter(|key| vision::contrast(query.picture, **key) > 25.0).count();
        passing(if inked * 5 >= keys.len() * 4 {
            Verdict::passed()
        } else {
            Verdict::failed("the keyboard did not come up")
        })
    })?;
    Ok(keyboard.backspace)
}
