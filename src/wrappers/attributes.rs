//! Carries out the mode ATR: it compares visible attributes of an object, one on each line, and presses nothing.

use std::sync::Arc;

use super::built_in::control_of;
use super::cell::{CellInput, Compiled, colour_in, colour_names, placed};
use super::mark::Mark;
use crate::base::{Mode, Problem, Rect, Value, Verdict, did_you_mean, name_key, yes_or_no};
use crate::device::step_result::{StepResult, passing};
use crate::device::{FrameQuery, Observation};
use crate::gui_map::Object;
use crate::vision::{self, Colour};

const NAMES: [&str; 8] = ["visible", "enabled", "checked", "colour", "x", "y", "width", "height"];
/// How far a place or a size may be off unless the cell says, in screen units.
const TOLERANCE: f32 = 4.0;
/// A text is greyed out below the first share of the screen's usual contrast, and is not above the second.
const GREYED: (f32, f32) = (0.62, 0.72);

#[derive(Clone, Copy)]
enum Attribute {
    Visible(bool),
    Enabled(bool),
    Checked(bool),
    Colour(Colour),
    /// `index` chooses x, y, width or height.
    Figure {
        index: usize,
        expected: f32,
        tolerance: f32,
    },
}

fn mark_of(object: &Object) -> Result<&Mark, Problem> {
    control_of(object).ok().and_then(|control| control.mark()).ok_or_else(|| {
        Problem::new(format!("the {} \"{}\" has no mark that could be checked", object.kind, object.name))
    })
}

fn parse(line: &str, object: &Object) -> Result<Attribute, Problem> {
    let (name, value) = line.split_once(':').ok_or_else(|| {
        Problem::new(format!("\"{}\" is not an attribute with a value", line.trim()))
            .help("write one on each line, as in enabled:0")
    })?;
    let name = name_key(name);
    match name.as_str() {
        "visible" | "displayed" => yes_or_no(value).map(Attribute::Visible),
        "enabled" => yes_or_no(value).map(Attribute::Enabled),
        "checked" => mark_of(object).and(yes_or_no(value)).map(Attribute::Checked),
        "colour" | "color" => Colour::named(value).map(Attribute::Colour).ok_or_else(|| {
            Problem::new(format!("\"{}\" is no colour", value.trim()))
                .help(format!("the colours are {}", colour_names()))
        }),
        _ => {
            let index = NAMES[4..].iter().position(|known| *known == name).ok_or_else(|| {
                Problem::new(format!("a camera cannot see the attribute \"{name}\""))
                    .help(did_you_mean(&name, NAMES).unwrap_or_else(|| format!("it can see {}", NAMES.join(", "))))
            })?;
            let value = value.replace("+-", "±");
            let number = |text: &str| text.trim().parse::<f32>().ok().filter(|number| number.is_finite());
            let figure = match value.split_once('±') {
                Some((figure, tolerance)) => number(figure).zip(number(tolerance)),
                None => number(&value).zip(Some(TOLERANCE)),
            };
            let (figure, tolerance) = figure.ok_or_else(|| {
                Problem::new(format!("\"{}\" is not a number of pixels", value.trim()))
                    .help(format!("write {name}:120, or {name}:120+-10"))
            })?;
            Ok(Attribute::Figure { index, expected: figure, tolerance })
        }
    }
}

pub fn compile(object: &Arc<Object>, value: &Value) -> Compiled {
    let cell = CellInput { object, mode: Mode::Atr, value };
    placed(object)?;
    let lines = cell.text()?.lines().filter(|line| !line.trim().is_empty());
    let attributes: Vec<Attribute> = lines.map(|line| parse(line, object)).collect::<Result<_, _>>()?;
    if attributes.is_empty() {
        return Err(Problem::new("the cell names no attribute").help("write one on each line, as in enabled:0"));
    }
    cell.act(false, move |device, object| {
        // A text is greyed out only in comparison with the rest of the screen.
        let against_screen = attributes.iter().any(|attribute| matches!(attribute, Attribute::Enabled(_)));
        let look = if against_screen { Observation::over(device.whole_screen()) } else { device.look_at(object) };
        device.observe(look, |query| {
            // A box has a colour and an outline on any screen. Only a bright colour is evidence by itself.
            let is_bright = |attribute: &Attribute| {
                matches!(attribute, Attribute::Colour(colour) if !matches!(colour, Colour::White | Colour::Grey | Colour::Black))
            };
            if !object.locator.has_own_look() && !attributes.iter().any(is_bright) {
                query.mark_negative();
            }
            let seen: Vec<(bool, String)> =
                attributes.iter().map(|attribute| see(query, object, *attribute)).collect::<StepResult<_>>()?;
            let lines: Vec<&str> = seen.iter().map(|(_, line)| line.as_str()).collect();
            passing(Verdict::compared(seen.iter().all(|(holds, _)| *holds), lines.join("\n")))
        })
    })
}

/// Whether an attribute holds, and a line that says what was seen.
fn see(query: &mut FrameQuery, object: &Object, attribute: Attribute) -> StepResult<(bool, String)> {
    let flag = |name: &str, wanted: bool, seen: bool| Ok((wanted == seen, format!("{name}:{}", u8::from(seen))));
    match attribute {
        Attribute::Visible(wanted) => {
            let there = query.is_shown(&object.locator)? && outline(query, object)?.is_some();
            if !there {
                query.mark_met_by_silence();
            }
            flag("visible", wanted, there)
        }
        Attribute::Enabled(wanted) => flag("enabled", wanted, is_enabled(query, object)?),
        Attribute::Checked(wanted) => flag("checked", wanted, mark_of(object)?.state_of(query, object)?.is_on),
        Attribute::Colour(wanted) => {
            let area = query.locate(&object.locator)?;
            let colour = colour_in(query, area)?;
            Ok((colour == wanted, format!("colour:{colour}")))
        }
        Attribute::Figure { index, expected, tolerance } => {
            let seen = <[f32; 4]>::from(outline(query, object)?.ok_or(Verdict::failed("its box is empty"))?)[index];
            Ok(((seen - expected).abs() <= tolerance, format!("{}:{seen:.0}", NAMES[4 + index])))
        }
    }
}

/// The text or icon that was found. For a plain box, whatever stands out from the background.
fn outline(query: &mut FrameQuery, object: &Object) -> StepResult<Option<Rect>> {
    let locator = &object.locator;
    let area = query.locate_any(locator)?;
    Ok(if locator.has_own_look() { Some(area) } else { vision::extent(query.picture, area.grown(3.0)) })
}

fn is_enabled(query: &mut FrameQuery, object: &Object) -> StepResult<bool> {
    let area = query.locate(&object.locator)?;
    let texts = vision::text_boxes(query.picture, query.area);
    let (own, others): (Vec<Rect>, Vec<Rect>) = texts.into_iter().partition(|text| area.holds(text.centre()));
    let contrast = |text: Rect| vision::contrast(query.picture, text);
    let own = own.into_iter().map(contrast).reduce(f32::max).unwrap_or_else(|| contrast(area));
    // The nearest texts have the same lighting.
    let mut others: Vec<(f32, f32)> =
        others.into_iter().map(|text| (text.centre().distance(area.centre()), contrast(text))).collect();
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut usual: Vec<f32> = others.iter().take(8).map(|(_, contrast)| *contrast).collect();
    usual.sort_by(f32::total_cmp);
    let usual =
        usual.get(usual.len() * 2 / 3).ok_or(Verdict::unreadable("there is no other text to compare it with"))?;
    match own / usual {
        _ if own < 15.0 => Err(Verdict::failed("its box is empty").into()),
        share if share < GREYED.0 => Ok(false),
        share if share > GREYED.1 => Ok(true),
        _ => Err(Verdict::unreadable("it is fainter than the texts near it, but not clearly greyed out").into()),
    }
}
