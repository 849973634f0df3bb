//! Gives scripts their functions for the screen. A box is `[x, y, width, height]` and a point `[x, y]`, as in a map.

use rhai::{Array, Dynamic, Engine};

use super::channel::{DeviceChannel, Effect, ScriptResult, fail};
use super::settings::ScriptSettings;
use crate::base::{Rect, Value};
use crate::device::step_result::{StepResult, passing};
use crate::device::{Device, Observation};
use crate::gui_map::{Locator, Object};
use crate::rig::Gesture;
use crate::wrappers::object_types::gesture::LONG_PRESS;

pub fn array(rect: Rect) -> Array {
    <[f32; 4]>::from(rect).map(|figure| Dynamic::from_float(figure.into())).into()
}

/// A point is a box of size zero.
fn rect(place: &Array) -> ScriptResult<Rect> {
    let figure = |figure: &Dynamic| {
        figure.as_float().or(figure.as_int().map(|whole| whole as f64)).ok().map(|figure| figure as f32)
    };
    match place.iter().map(figure).collect::<Option<Vec<f32>>>().as_deref() {
        Some(&[x, y]) => Ok(Rect::new(x, y, 0.0, 0.0)),
        Some(&[x, y, width, height]) => Ok(Rect::new(x, y, width, height)),
        _ => Err("a place is [x, y] or [x, y, width, height]".into()),
    }
}

/// A place outside the screen is the script's mistake. Without this check it would be reported as a rig fault.
fn on_screen(device: &Device, place: Rect) -> StepResult<Rect> {
    if device.whole_screen().contains(place) {
        return Ok(place);
    }
    Err(crate::base::Problem::new(format!("the script names {place}, which is not on the screen")).into())
}

fn judge(channel: &DeviceChannel, effect: Effect, place: &Array, value: Value) -> ScriptResult<Dynamic> {
    let area = Some(rect(place)?).filter(|area| !area.is_empty()).ok_or("only a box can be read, not a point")?;
    channel.ask(effect, move |device, _| {
        let verdict =
            device.observe(Observation::at(on_screen(device, area)?), |query| passing(query.judge(area, &value)))?;
        Ok(verdict.seen.unwrap_or_default())
    })
}

fn search(channel: &DeviceChannel, text: &str, within: Option<&Array>, must_be_there: bool) -> ScriptResult<Dynamic> {
    let (text, within) = (text.to_string(), within.map(rect).transpose()?);
    channel.ask(Effect::Looks, move |device, _| {
        let look = Observation::over(on_screen(device, within.unwrap_or(device.whole_screen()))?);
        match must_be_there {
            true => {
                Ok(Dynamic::from(array(device.observe(look.to_aim(), |query| query.locate_text(&text, query.area))?)))
            }
            false => Ok(device.observe(look, |query| query.are_words_there(&text, query.area))?.into()),
        }
    })
}

pub fn register(engine: &mut Engine, channel: &DeviceChannel) {
    type Make = fn(Rect, Rect) -> Gesture;
    let touch = |channel: &DeviceChannel, make: Make, from: &Array, to: &Array| {
        let (from, to) = (rect(from)?, rect(to)?);
        channel
            .ask(Effect::Touches, move |device, _| device.touch(make(on_screen(device, from)?, on_screen(device, to)?)))
    };
    let at_one_place: [(&str, Make); 3] = [
        ("tap", |at, _| Gesture::Tap(at.centre())),
        ("double_tap", |at, _| Gesture::DoubleTap(at.centre())),
        ("long_press", |at, _| Gesture::LongPress(at.centre(), LONG_PRESS)),
    ];
    for (name, make) in at_one_place {
        let channel = channel.clone();
        engine.register_fn(name, move |at: Array| touch(&channel, make, &at, &at));
    }
    let between_two: [(&str, Make); 2] = [
        ("drag", |from, to| Gesture::Drag(from.centre(), to.centre())),
        ("swipe", |from, to| Gesture::Swipe(from.centre(), to.centre())),
    ];
    for (name, make) in between_two {
        let channel = channel.clone();
        engine.register_fn(name, move |from: Array, to: Array| touch(&channel, make, &from, &to));
    }
    for (name, must_be_there) in [("find", true), ("shows", false)] {
        let (anywhere, narrowed) = (channel.clone(), channel.clone());
        engine.register_fn(name, move |text: &str| search(&anywhere, text, None, must_be_there));
        engine
            .register_fn(name, move |text: &str, within: Array| search(&narrowed, text, Some(&within), must_be_there));
    }
    let channels: [DeviceChannel; 8] = std::array::from_fn(|_| channel.clone());
    let [reading, checking, typing, failing, expanding, noting, printing, debugging] = channels;
    engine.register_fn("read", move |place: Array| judge(&reading, Effect::Looks, &place, Value::Capture));
    engine.register_fn("check", move |place: Array, text: &str| {
        judge(&checking, Effect::Checks, &place, Value::Literal(text.into()))
    });
    engine.register_fn("type_into", move |place: Array, text: &str| {
        let (area, text) = (rect(&place)?, text.to_string());
        typing.ask(Effect::Touches, move |device, object| {
            let mut field = Object::clone(object);
            (field.locator, field.capabilities.has_caret) = (Locator::by_box(on_screen(device, area)?), true);
            ScriptSettings::of(object).field.enter(device, &field, &text).map(drop)
        })
    });
    engine.register_fn("fail", move |why: &str| fail(&failing, why));
    engine.register_fn("expand", move |text: &str| {
        let text = text.to_string();
        expanding.ask(Effect::None, move |device, _| Ok(device.variables.expand(&text)?.into_owned()))
    });
    let note = |channel: &DeviceChannel, text: &str| {
        let text = text.to_string();
        channel.ask(Effect::None, move |device, _| -> StepResult<()> {
            device.note(text);
            Ok(())
        })
    };
    engine.register_fn("note", move |text: &str| note(&noting, text));
    engine.on_print(move |text| drop(note(&printing, text)));
    engine.on_debug(move |text, _, _| drop(note(&debugging, text)));
}
