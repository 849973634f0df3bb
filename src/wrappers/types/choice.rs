//! Objects that offer a choice of texts: `tabs`, `menu` and `dropdown`.

use super::scrolling;
use crate::base::{Problem, Rect, Value, Verdict};
use crate::device::step_result::{StepResult, caught};
use crate::device::{Device, FrameQuery, Observation};
use crate::gui_map::Object;
use crate::vision::{self, Picture};
use crate::wrappers::cell::{CellInput, Compiled, Item};

/// Where an item is, in a row or a column of them.
fn place(query: &mut FrameQuery, item: &Item, within: Rect) -> StepResult<Rect> {
    match item {
        Item::Named(text) => query.locate_text(text, within),
        Item::At(position) => {
            let mut texts = vision::text_boxes(query.picture, within);
            let level = |a: &Rect, b: &Rect| (a.centre().y - b.centre().y).abs() < a.height.max(b.height) * 0.6;
            let in_a_row = texts.iter().all(|text| level(text, &texts[0]));
            texts.sort_by(|a, b| if in_a_row { a.x.total_cmp(&b.x) } else { a.y.total_cmp(&b.y) });
            // In a column, what stands level with an item is its shortcut or its arrow.
            texts.dedup_by(|a, b| !in_a_row && level(a, b));
            Item::at(*position, &texts).copied()
        }
    }
}

pub fn tabs(cell: CellInput) -> Compiled {
    let item = Item::new(cell.text()?, cell.value);
    cell.press(move |device, object| {
        let tab = device.observe(device.look_at(object).to_aim(), |query| place(query, &item, query.area))?;
        device.tap(tab.centre())
    })
}

/// Where something is, with the whole screen as it looks before that is pressed.
fn before_opening(
    device: &mut Device,
    mut locate: impl FnMut(&mut FrameQuery) -> StepResult<Rect>,
) -> StepResult<(Rect, Picture)> {
    device
        .observe(Observation::over(device.whole_screen()).to_aim(), |query| Ok((locate(query)?, query.picture.clone())))
}

/// Where an item is among what a press has brought up. The same text may well have stood elsewhere all along.
fn opened(query: &mut FrameQuery, before: &Picture, pressed: Rect, item: &Item) -> StepResult<Rect> {
    let tiles = vision::changed_tiles(before, query.picture, query.area);
    let changed = tiles
        .iter()
        .copied()
        .reduce(Rect::union)
        .ok_or(Verdict::failed("nothing opened"))?
        .grown(8.0)
        .clipped(query.area);
    if let Item::Named(text) = item {
        let mut places = query.text_places(text, changed)?;
        if places.len() > 1 {
            places.retain(|place| !place.overlaps(pressed) && vision::differs(before, query.picture, *place));
        }
        return crate::device::only(&places, &format!("\"{text}\""));
    }
    let texts = vision::text_boxes(query.picture, changed).into_iter();
    let new = texts.filter(|text| !text.overlaps(pressed) && vision::differs(before, query.picture, *text));
    place(query, item, new.reduce(Rect::union).unwrap_or(changed).grown(6.0))
}

pub fn menu(cell: CellInput) -> Compiled {
    let path: Vec<Item> = cell.text()?.split(';').map(|part| Item::new(part.trim(), cell.value)).collect();
    if path.iter().any(|item| matches!(item, Item::Named(text) if text.is_empty())) {
        return Err(
            Problem::new(format!("the menu path \"{}\" has an empty part", cell.value)).help("write it as File;Save")
        );
    }
    cell.press(move |device, object| {
        let locator = &object.locator;
        // A menu with a text or an icon is behind that button. Otherwise its first items are there to see.
        let behind_button = locator.text.is_some() || locator.icon.is_some();
        let (mut at, mut before) = before_opening(device, |query| match behind_button {
            true => query.locate(locator),
            false => place(query, &path[0], locator.bounds(query.area)),
        })?;
        for item in &path[usize::from(!behind_button)..] {
            device.tap(at.centre())?;
            (at, before) = before_opening(device, |query| opened(query, &before, at, item))?;
        }
        device.tap(at.centre())
    })
}

pub fn dropdown(cell: CellInput) -> Compiled {
    let value = cell.value.clone();
    let shows = move |device: &mut Device, object: &Object| {
        device.observe(device.look_at(object), |query| query.read(object, &value))
    };
    if !cell.enters() {
        return cell.act(false, shows);
    }
    let text = cell.text()?.to_string();
    if text.trim().is_empty() {
        return Err(
            Problem::new("an empty item cannot be found in a drop-down").help("leave the cell empty to leave it alone")
        );
    }
    cell.act(true, move |device, object| {
        device.enter(|device| choose(device, object, &text), |device| shows(device, object))
    })
}

fn choose(device: &mut Device, object: &Object, text: &str) -> StepResult<()> {
    let (wanted, mut chosen) = (Value::Literal(text.into()), false);
    let (field, before) = before_opening(device, |query| {
        chosen = caught(query.read(object, &wanted))?.is_ok();
        query.locate(&object.locator)
    })?;
    if chosen {
        return Ok(());
    }
    device.tap(field.centre())?;
    let item = match object.opens {
        Some(list) => {
            before_opening(device, |query| match vision::differs(&before, query.picture, list) {
                true => Ok(list),
                false => Err(Verdict::failed("nothing opened").into()),
            })?;
            scrolling::Scroller::new(device, object, list).find(&wanted)?.area
        }
        None => before_opening(device, |query| opened(query, &before, field, &Item::Named(text.into())))?.0,
    };
    device.tap(item.centre())
}
