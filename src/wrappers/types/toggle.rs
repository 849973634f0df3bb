//! Objects that are on or off: `checkbox`, `switch` and `radio`. Each is looked at first, and pressed only if it differs.

use crate::base::{Problem, Rect, Value, Verdict, choices, name_key};
use crate::device::step_result::StepResult;
use crate::device::{Device, FrameQuery, Observation};
use crate::gui_map::Object;
use crate::vision::{self, FoundText, Icon};
use crate::wrappers::cell::{CellInput, Compiled, compare_state, needs, placed};

/// By how much a mark must be more like one of its taught looks than like the other.
const CLEARLY: f32 = 0.05;

pub fn validate(object: &Object) -> Result<(), Problem> {
    needs(object, object.on.is_some() == object.off.is_some(), "both of its looks, `on` and `off`, or neither")?;
    placed(object)
}

/// A group has `options`, or only a `within` in which its options are found by their texts.
fn is_group(object: &Object) -> bool {
    object.kind == "radio"
        && (!object.options.is_empty() || object.locator.is_blank() && object.locator.within.is_some())
}

pub fn validate_radio(object: &Object) -> Result<(), Problem> {
    if is_group(object) { Ok(()) } else { validate(object) }
}

pub fn has_one_state(object: &Object) -> bool {
    ["checkbox", "switch", "radio"].contains(&object.kind.as_str()) && !is_group(object)
}

/// Where the mark that belongs to a label is: a switch at the end of the row, anything else just before the label.
fn mark_of(label: Rect, object: &Object, within: Rect) -> Rect {
    let reach = label.height.max(14.0);
    let (left, right) = match object.kind.as_str() {
        "switch" => (label.right() + 4.0, within.right()),
        _ => (label.x - 3.0 * reach, label.x - 1.0),
    };
    Rect::from_edges(left, label.centre().y - 1.3 * reach, right, label.centre().y + 1.3 * reach).clipped(within)
}

/// Whether a mark is on, and where it is exactly.
fn marked(query: &mut FrameQuery, object: &Object, area: Rect) -> StepResult<(bool, Rect)> {
    query.rests_on(area);
    let seen = match (&object.on, &object.off) {
        (Some(on), Some(off)) => {
            let (on, off) = (query.likeness(on, area)?, query.likeness(off, area)?);
            let clear = on.max(off) >= Icon::ALIKE && (on - off).abs() >= CLEARLY;
            clear.then(|| (on > off, vision::extent(query.picture, area).unwrap_or(area)))
        }
        _ if object.kind == "switch" => vision::switched_on(query.picture, area),
        _ => vision::is_checked(query.picture, area),
    };
    Ok(seen.ok_or_else(|| {
        Verdict::unreadable("it looks neither on nor off; if it is there, teach its two looks in the map")
    })?)
}

pub fn state(query: &mut FrameQuery, object: &Object) -> StepResult<(bool, Rect)> {
    let place = query.locate(&object.locator)?;
    let area = if object.locator.text.is_some() { mark_of(place, object, query.area) } else { place.grown(4.0) };
    marked(query, object, area)
}

/// Presses a mark unless it is as wanted, and confirms it.
fn switch_to(
    device: &mut Device,
    look: Observation,
    on: bool,
    state: impl Fn(&mut FrameQuery) -> StepResult<(bool, Rect)>,
) -> StepResult<Verdict> {
    let set = |device: &mut Device| {
        let (is_on, mark) = device.observe(look, &state)?;
        if is_on == on { Ok(()) } else { device.tap(mark.centre()) }
    };
    device.enter(set, |device| {
        device.observe(look, |query| {
            let (is_on, _) = state(query)?;
            compare_state(query, Some(on), is_on)
        })
    })
}

pub fn toggle(cell: CellInput) -> Compiled {
    let wanted = cell.state()?;
    // A radio button goes off only when another goes on.
    if let Some(on) = wanted.filter(|on| cell.enters() && (*on || cell.object.kind != "radio")) {
        return cell.act(true, move |device, object| {
            switch_to(device, device.look_at(object), on, |query| state(query, object))
        });
    }
    cell.check(move |query, object| {
        let (is_on, _) = state(query, object)?;
        compare_state(query, wanted, is_on)
    })
}

pub fn radio(cell: CellInput) -> Compiled {
    let group = cell.object;
    if !is_group(group) {
        return toggle(cell);
    }
    let look = Observation::over(
        group
            .options
            .values()
            .copied()
            .reduce(Rect::union)
            .map_or(group.locator.bounds(Rect::default()), |all| all.grown(4.0)),
    );
    let mut value = cell.value.clone();
    if let Some(text) = cell.value.text().filter(|text| !group.options.is_empty() && !text.is_empty()) {
        let name = group.options.keys().find(|name| name_key(name) == name_key(text)).ok_or_else(|| {
            Problem::new(format!("\"{}\" has no option \"{text}\"", group.name))
                .help(choices(text, group.options.keys().map(String::as_str)))
        })?;
        value = Value::Literal(name.clone());
    }
    if !cell.enters() {
        return cell.act(false, move |device, group| device.observe(look, |query| chosen(query, group, &value)));
    }
    let name = value.text().unwrap_or(cell.text()?).to_string();
    cell.act(true, move |device, group| {
        let option = |query: &mut FrameQuery| {
            let area = match group.options.get(&name) {
                Some(mark) => mark.grown(4.0),
                None => mark_of(query.locate_text(&name, query.area)?, group, query.area),
            };
            marked(query, group, area)
        };
        Ok(switch_to(device, look, true, option)?.seeing(&name))
    })
}

/// The verdict on the name of the option that is on.
fn chosen(query: &mut FrameQuery, group: &Object, value: &Value) -> StepResult<Verdict> {
    let within = query.rests_on(query.area);
    let mut on = Vec::new();
    for (name, mark) in &group.options {
        on.extend(marked(query, group, mark.grown(4.0))?.0.then(|| name.clone()));
    }
    if group.options.is_empty() {
        // A mark that stands apart is read as a letter, but no label is as square as a mark.
        let mut labels = query.words(within);
        labels.retain(|label| label.area.width > label.area.height * 1.3);
        for FoundText { area, text, sure } in &labels {
            let is_before = |other: &Rect| other.right() < area.x && other.y < area.bottom() && area.y < other.bottom();
            let left =
                labels.iter().map(|other| other.area).filter(is_before).map(Rect::right).fold(within.x, f32::max);
            let free = Rect::from_edges(left, within.y, within.right(), within.bottom());
            if marked(query, group, mark_of(*area, group, free))?.0 {
                let doubt = Verdict::unreadable("the chosen option cannot be read for certain").seeing(text);
                on.push(sure.then(|| text.clone()).ok_or(doubt)?);
            }
        }
        if labels.is_empty() {
            return Err(Verdict::failed("there are no options on the screen").into());
        }
    }
    query.compare(value, &on.join(", "))
}
