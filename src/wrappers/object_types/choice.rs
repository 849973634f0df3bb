//! The types `tabs`, `menu` and `dropdown` choose one of several texts.

use std::sync::Arc;

use super::scrolling::{ScrollButtons, Scroller};
use crate::base::{Problem, Rect, Value, Verdict};
use crate::device::step_result::{StepResult, caught};
use crate::device::{Device, FrameQuery, Observation};
use crate::gui_map::{Capabilities, Object, SettingsReader};
use crate::vision::{self, Picture};
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult, without_settings};
use crate::wrappers::cell::{CellInput, Compiled, Item, boxed, placed};
use crate::wrappers::text_source::TextSource;
use crate::wrappers::wrapper::ObjectKind;

pub const TABS: BuiltIn = BuiltIn {
    name: "tabs",
    kind: ObjectKind::Navigation,
    hint: "a tab's title, or #0 for the first",
    read: |_, _| without_settings(boxed, tabs),
};

pub const MENU: BuiltIn = BuiltIn {
    name: "menu",
    kind: ObjectKind::Navigation,
    hint: "a path such as File;Save, with #0 for a first item",
    read: |_, _| without_settings(|_| Ok(()), menu),
};

pub const DROPDOWN: BuiltIn =
    BuiltIn { name: "dropdown", kind: ObjectKind::Input, hint: "an item", read: read_dropdown };

/// Where an item is, in a row or a column of them.
fn place(query: &mut FrameQuery, item: &Item, within: Rect) -> StepResult<Rect> {
    match item {
        Item::Named(text) => query.locate_text(text, within),
        Item::At(position) => {
            let mut texts = vision::text_boxes(query.picture, within);
            let in_a_row = texts.iter().all(|text| vision::is_same_row(*text, texts[0]));
            texts.sort_by(|a, b| if in_a_row { a.x.total_cmp(&b.x) } else { a.y.total_cmp(&b.y) });
            // In a column, a text in the same row as an item is its shortcut or its arrow.
            texts.dedup_by(|a, b| !in_a_row && vision::is_same_row(*a, *b));
            Item::at(*position, &texts).copied()
        }
    }
}

fn tabs(cell: CellInput) -> Compiled {
    let item = Item::new(cell.text()?, cell.value);
    cell.press(move |device, object| {
        let tab = device.observe(device.look_at(object).to_aim(), |query| place(query, &item, query.area))?;
        device.tap(tab.centre())
    })
}

/// The place of something, and a picture of the whole screen before it is pressed.
fn before_opening(
    device: &mut Device,
    mut locate: impl FnMut(&mut FrameQuery) -> StepResult<Rect>,
) -> StepResult<(Rect, Picture)> {
    device
        .observe(Observation::over(device.whole_screen()).to_aim(), |query| Ok((locate(query)?, query.picture.clone())))
}

/// Where an item is in the part that a press has opened. The same text may have been elsewhere on the screen before.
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

fn menu(cell: CellInput) -> Compiled {
    let path: Vec<Item> = cell.text()?.split(';').map(|part| Item::new(part.trim(), cell.value)).collect();
    if path.iter().any(|item| matches!(item, Item::Named(text) if text.is_empty())) {
        return Err(
            Problem::new(format!("the menu path \"{}\" has an empty part", cell.value)).help("write it as File;Save")
        );
    }
    cell.press(move |device, object| {
        let locator = &object.locator;
        // A menu with a text or an icon opens from that button. Otherwise its first items are visible already.
        let behind_button = locator.has_own_look();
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

struct Dropdown {
    text: TextSource,
    /// Where its items appear, if they must be scrolled.
    opens: Option<Rect>,
    buttons: ScrollButtons,
}

fn read_dropdown(_: &Object, settings: &mut SettingsReader) -> ControlResult {
    let (text, opens) = (TextSource::read(settings)?, settings.placed("opens")?);
    Ok(Arc::new(Dropdown { text, opens, buttons: ScrollButtons::read(settings)? }))
}

impl Control for Dropdown {
    fn capabilities(&self, _: &Object) -> Capabilities {
        self.text.capabilities()
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        placed(object).and(self.text.validate())
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let value = cell.value.clone();
        let item = cell.enters().then(|| cell.text().map(String::from)).transpose()?;
        if item.as_ref().is_some_and(|item| item.trim().is_empty()) {
            let problem = Problem::new("an empty item cannot be found in a drop-down");
            return Err(problem.help("leave the cell empty to keep the current item"));
        }
        cell.act(item.is_some(), move |device, object| {
            let mut check = |device: &mut Device| {
                device.observe(device.look_at(object), |query| self.text.judge(query, &object.locator, &value))
            };
            match &item {
                Some(item) => device.enter(&mut |device| self.choose(device, object, item), &mut check),
                None => check(device),
            }
        })
    }
}

impl Dropdown {
    fn choose(&self, device: &mut Device, object: &Object, text: &str) -> StepResult<()> {
        let (wanted, mut chosen) = (Value::Literal(text.into()), false);
        let (field, before) = before_opening(device, |query| {
            chosen = caught(self.text.judge(query, &object.locator, &wanted))?.is_ok();
            query.locate(&object.locator)
        })?;
        if chosen {
            return Ok(());
        }
        device.tap(field.centre())?;
        let item = match self.opens {
            Some(list) => {
                before_opening(device, |query| match vision::differs(&before, query.picture, list) {
                    true => Ok(list),
                    false => Err(Verdict::failed("nothing opened").into()),
                })?;
                Scroller::new(device, self.buttons, list).find(&wanted)?.area
            }
            None => before_opening(device, |query| opened(query, &before, field, &Item::Named(text.into())))?.0,
        };
        device.tap(item.centre())
    }
}
