//! Carries out the mode ATR: it compares visible attributes of an object, one on each line, and presses nothing.

use std::sync::Arc;

use super::built_in::control_of;
use super::cell::{CellInput, Compiled, boxed, colour_in, colour_names, placed};
use super::mark::{Mark, state_named};
use crate::base::{Mode, Outcome, Problem, Rect, Value, Verdict, did_you_mean, name_key, yes_or_no};
use crate::device::step_result::{StepResult, passing};
use crate::device::{FrameQuery, Observation};
use crate::gui_map::Object;
use crate::vision::{self, Colour, FoundText, State};

const NAMES: [&str; 9] = ["visible", "enabled", "checked", "selected", "colour", "x", "y", "width", "height"];
/// How far a place or a size may be off unless the cell says, in screen units.
const TOLERANCE: f32 = 4.0;
/// The label of a mark is looked for within so many heights of its box.
const LABEL_REACH: f32 = 6.0;
const FIRST_FIGURE: usize = 5;

#[derive(Clone)]
enum Attribute {
    Visible(bool),
    Enabled(bool),
    Checked(State),
    /// The title of a tab, or the text of a row.
    Selected(String),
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
        "checked" => mark_of(object).and(state_named(value)).map(Attribute::Checked),
        "selected" if value.trim().is_empty() => {
            Err(Problem::new("`selected` needs a title").help("write selected:Settings"))
        }
        "selected" => boxed(object).map(|()| Attribute::Selected(value.trim().into())),
        "colour" | "color" => Colour::named(value).map(Attribute::Colour).ok_or_else(|| {
            Problem::new(format!("\"{}\" is no colour", value.trim()))
                .help(format!("the colours are {}", colour_names()))
        }),
        _ => {
            let index = NAMES[FIRST_FIGURE..].iter().position(|known| *known == name).ok_or_else(|| {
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
            let is_bright =
                |attribute: &Attribute| matches!(attribute, Attribute::Colour(colour) if !colour.is_shade());
            if !object.locator.has_own_look() && !attributes.iter().any(is_bright) {
                query.mark_negative();
            }
            let seen: Vec<(bool, String)> =
                attributes.iter().map(|attribute| see(query, object, attribute)).collect::<StepResult<_>>()?;
            let lines: Vec<&str> = seen.iter().map(|(_, line)| line.as_str()).collect();
            passing(Verdict::compared(seen.iter().all(|(holds, _)| *holds), lines.join("\n")))
        })
    })
}

/// Whether an attribute holds, and a line that says what was seen.
fn see(query: &mut FrameQuery, object: &Object, attribute: &Attribute) -> StepResult<(bool, String)> {
    let flag = |name: &str, wanted: bool, seen: bool| Ok((wanted == seen, format!("{name}:{}", u8::from(seen))));
    match *attribute {
        Attribute::Visible(wanted) => {
            let there = query.is_shown(&object.locator)? && outline(query, object)?.is_some();
            if !there {
                query.mark_met_by_silence();
            }
            flag("visible", wanted, there)
        }
        Attribute::Enabled(wanted) => flag("enabled", wanted, is_enabled(query, object)?),
        Attribute::Checked(wanted) => match mark_of(object)?.state_of(query, object)?.state {
            State::Mixed => Ok((wanted == State::Mixed, "checked:mixed".into())),
            seen => Ok((wanted == seen, format!("checked:{}", u8::from(seen == State::On)))),
        },
        Attribute::Selected(ref title) => selected(query, object, title),
        Attribute::Colour(wanted) => {
            let area = query.locate(&object.locator)?;
            let colour = colour_of(query, object, area)?;
            Ok((colour == wanted, format!("colour:{colour}")))
        }
        Attribute::Figure { index, expected, tolerance } => {
            let seen = <[f32; 4]>::from(outline(query, object)?.ok_or(Verdict::failed("its box is empty"))?)[index];
            Ok(((seen - expected).abs() <= tolerance, format!("{}:{seen:.0}", NAMES[FIRST_FIGURE + index])))
        }
    }
}

/// Of a label that is found by its text: the colour of a coloured background, or else that of the letters.
fn colour_of(query: &FrameQuery, object: &Object, area: Rect) -> StepResult<Colour> {
    match colour_in(query, area) {
        Ok(colour) if !colour.is_shade() => Ok(colour),
        _ if object.locator.text.is_some() && object.shows_free_text() => {
            Ok(vision::ink_colour(query.picture, area).ok_or(Verdict::unreadable("its colour lies between two"))?)
        }
        other => other,
    }
}

/// The text or icon that was found. For a plain box, whatever stands out from the background.
fn outline(query: &mut FrameQuery, object: &Object) -> StepResult<Option<Rect>> {
    let locator = &object.locator;
    let area = query.locate_any(locator)?;
    Ok(if locator.has_own_look() { Some(area) } else { vision::extent(query.picture, area.grown(3.0)) })
}

/// A control is disabled if its text is greyed out. The text of a mark is its label.
fn is_enabled(query: &mut FrameQuery, object: &Object) -> StepResult<bool> {
    let area = query.locate(&object.locator)?;
    let mut texts = vision::text_boxes(query.picture, query.area);
    texts.retain(|text| text.width > 0.5 * text.height && text.height >= 7.0);
    let is_word = |text: &&Rect| text.width > 1.3 * text.height;
    let own = if object.locator.text.is_some() {
        Some(area)
    } else {
        let mark = mark_of(object).ok().map(|mark| mark.state_of(query, object)).transpose()?.map(|mark| mark.place);
        let reach = mark.map_or(0.0, |_| LABEL_REACH * area.height);
        let mut words =
            query.words(Rect::around(area.centre(), area.width + 2.0 * reach, area.height).clipped(query.area));
        let gap = |text: Rect| (text.x - area.right()).max(area.x - text.right());
        // What is written on a switch is faint even when the switch is enabled.
        let is_label = |word: &FoundText| !mark.is_some_and(|mark| mark.overlaps(word.area) || word.text.len() < 2);
        words.retain(|word| word.text.contains(char::is_alphanumeric) && gap(word.area) < 2.0 * word.area.height);
        words.retain(is_label);
        words.into_iter().map(|word| word.area).min_by(|a, b| gap(*a).total_cmp(&gap(*b)))
    };
    let Some(own) = own else { return is_bare_mark_enabled(query, object, area) };
    for prompt in &object.capabilities.texts {
        let prompt = Value::Literal(query.expand(prompt)?);
        if query.judge(area, &prompt).outcome != Outcome::Failed {
            return Err(Verdict::unreadable("it shows its placeholder, which is always grey").into());
        }
    }
    let others: Vec<Rect> = texts.iter().filter(is_word).filter(|text| !text.overlaps(own)).copied().collect();
    let doubt = Verdict::unreadable("its text is neither clearly greyed out nor as strong as the texts near it");
    Ok(!vision::is_greyed(query.picture, own, &others).ok_or(doubt)?)
}

/// A mark with no label is compared with the marks near it.
fn is_bare_mark_enabled(query: &FrameQuery, object: &Object, area: Rect) -> StepResult<bool> {
    let marks = if mark_of(object).is_ok() { vision::marks_in(query.picture, area)? } else { Vec::new() };
    let is_greyed = match marks[..] {
        [mark] => vision::is_greyed_mark(query.picture, mark.place, &vision::marks_like(query.picture, mark)?),
        _ => None,
    };
    let why = "it has no text that could be greyed out; check its colour or its picture instead";
    Ok(!is_greyed.ok_or(Verdict::unreadable(why))?)
}

/// Whether a title is the selected one of those in a box, and a line that says which is.
fn selected(query: &mut FrameQuery, object: &Object, title: &str) -> StepResult<(bool, String)> {
    let area = query.locate(&object.locator)?;
    let wanted = query.locate_text(title, area)?;
    let mut titles = query.words(area);
    // An icon is read as a glyph or two, and stands above or beside its title.
    titles.retain(|other| other.area.overlaps(wanted) || other.sure && other.text.contains(char::is_alphanumeric));
    let in_a_row = titles.iter().filter(|other| vision::is_same_row(other.area, wanted)).count() * 2 >= titles.len();
    titles.retain(|other| {
        if in_a_row {
            vision::is_same_row(other.area, wanted)
        } else {
            other.area.x < wanted.right() && wanted.x < other.area.right()
        }
    });
    let places: Vec<Rect> = titles.iter().map(|title| title.area).collect();
    let doubt =
        Verdict::unreadable("no title clearly stands out from the others; check its colour or its picture instead");
    let chosen = &titles[vision::selected(query.picture, &places, area).ok_or(doubt)?];
    let holds = chosen.area.overlaps(wanted);
    Ok((holds, format!("selected:{}", if holds { title } else { &chosen.text })))
}
