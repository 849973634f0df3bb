//! The type `led` checks the colour of a light, and whether it is on, off or blinking.

use crate::base::{Problem, Value, Verdict, name_key, yes_or_no};
use crate::device::FrameQuery;
use crate::device::step_result::{StepResult, passing};
use crate::gui_map::Object;
use crate::vision::{self, Colour};
use crate::wrappers::built_in::{BuiltIn, without_settings};
use crate::wrappers::cell::{CellInput, Compiled, colour_in, colour_names, placed};
use crate::wrappers::wrapper::ObjectKind;

pub const LED: BuiltIn = BuiltIn {
    name: "led",
    kind: ObjectKind::Output,
    hint: "a colour such as red or green; or on, off or blinking",
    read: |_, _| without_settings(placed, compile),
};

/// What an LED shows: a colour, or nothing while it is off.
fn light(query: &mut FrameQuery, object: &Object) -> StepResult<Option<Colour>> {
    let area = query.locate(&object.locator)?;
    let colour = colour_in(query, area)?;
    if colour == Colour::White && vision::extent(query.picture, area.grown(6.0)).is_none() {
        return Err(Verdict::unreadable("it is as white as its surroundings, so it may be off").into());
    }
    Ok(Some(colour).filter(|colour| !matches!(colour, Colour::Black | Colour::Grey)))
}

fn compile(cell: CellInput) -> Compiled {
    let word = if matches!(cell.value, Value::Capture) { None } else { Some(name_key(cell.text()?)) };
    if word.as_deref() == Some("blinking") {
        return cell.act(false, |device, object| {
            device.wait_as_usual(object);
            // It must change three times. One or two changes could be a light that was only switched.
            let mut lit = device.observe(device.look_at(object), |query| light(query, object))?.is_some();
            for _ in 0..3 {
                lit = !lit;
                device.observe(device.look_at(object), |query| {
                    let now = light(query, object)?;
                    passing(Verdict::compared(now.is_some() == lit, describe(now)))
                })?;
            }
            // A display that restarts again and again blinks too, but does not show the expected screen.
            if device.knows_screen() {
                device.confirm_screen()?;
            }
            Ok(Verdict::passed().seeing("blinking"))
        });
    }
    let colour = word.as_deref().and_then(Colour::named);
    let on = word.as_deref().filter(|_| colour.is_none()).map(yes_or_no).transpose().map_err(|_| {
        Problem::new(format!("an LED cannot be \"{}\"", cell.value))
            .help(format!("write on, off, blinking, or one of {}", colour_names()))
    })?;
    cell.check(move |query, object| {
        let light = light(query, object)?;
        // In any single picture, a blinking LED is on or off. Only a transient one may just flash.
        if light.is_none() || !object.transient {
            query.mark_must_stay();
        }
        if colour.is_none() {
            query.mark_negative();
        }
        let holds = colour.is_none_or(|colour| light == Some(colour)) && on.is_none_or(|on| on == light.is_some());
        passing(Verdict::compared(holds, describe(light)))
    })
}

fn describe(light: Option<Colour>) -> String {
    light.map_or("off".into(), |colour| colour.to_string())
}
