//! `list`: pick an item, check that one is there or is not, or read them all.

use super::scrolling::{ListRow, Scroller, SearchTarget};
use crate::base::{Problem, Value, Verdict, glyphs};
use crate::device::step_result::{StepResult, passing};
use crate::device::{Device, Observation};
use crate::gui_map::Object;
use crate::vision;
use crate::wrappers::cell::{CellInput, Compiled, Item};

fn scroller<'a>(device: &'a mut Device, object: &'a Object) -> Scroller<'a> {
    let area = object.locator.bounds(device.whole_screen());
    Scroller::new(device, object, area)
}

pub fn list(cell: CellInput) -> Compiled {
    let value = cell.value.clone();
    let item = value.text().map(|text| Item::new(text, &value));
    if cell.enters() {
        let text = cell.text()?;
        if text.trim().is_empty() || text.contains('\n') {
            return Err(Problem::new("SET picks one item of a list").help("write its text, or #0 for the first"));
        }
        let item = Item::new(text, &value);
        return cell.act(true, move |device, object| pick(device, object, &item));
    }
    cell.act(true, move |device, object| match (&value, &item) {
        (_, Some(item @ Item::At(_))) => {
            let row = bring(device, object, item)?;
            passing(Verdict::compared(row.highlighted || !object.selects, row.text))
        }
        _ if object.selects => chosen(device, object, &value),
        (Value::Not(text), _) => {
            let mut scroller = scroller(device, object);
            scroller.seek(SearchTarget::Unwanted(&Value::Literal(text.clone())))?;
            Ok(Verdict::passed().seeing(format!("{} other rows", scroller.rows.len())))
        }
        _ if matches!(value, Value::Capture)
            || value.text().is_some_and(|text| text.is_empty() || text.trim().contains('\n')) =>
        {
            whole(device, object, &value)
        }
        _ => Ok(Verdict::passed().seeing(scroller(device, object).find(&value)?.text)),
    })
}

/// An item, brought into view.
fn bring(device: &mut Device, object: &Object, item: &Item) -> StepResult<ListRow> {
    let mut scroller = scroller(device, object);
    match item {
        Item::Named(text) => scroller.find(&Value::Literal(text.clone())),
        Item::At(position) => match scroller.seek(SearchTarget::Position(*position))? {
            Some(row) => Ok(row),
            None => Item::at(*position, &scroller.lines())
                .and(Err(Verdict::unreadable("the item does not come into view").into())),
        },
    }
}

fn pick(device: &mut Device, object: &Object, item: &Item) -> StepResult<Verdict> {
    if object.selects {
        let row = bring(device, object, item)?;
        let is_chosen = |device: &mut Device| {
            device.observe(device.look_at(object), |query| {
                let rows = vision::text_boxes(query.picture, query.area);
                let lit = vision::highlighted(query.picture, &rows, query.area);
                match rows.iter().zip(lit).any(|(text, lit)| lit && text.overlaps(row.area)) {
                    true => Ok(Verdict::passed().seeing(&row.text)),
                    false => Err(Verdict::failed(format!("\"{}\" is not highlighted", row.text)).into()),
                }
            })
        };
        return device.enter(|device| if row.highlighted { Ok(()) } else { device.tap(row.area.centre()) }, is_chosen);
    }
    // The item opens something, so it is pressed once, like a button. All that can be confirmed is some answer.
    let row = bring(device, object, item)?;
    let whole = Observation::over(device.whole_screen());
    let before = device.observe(whole, |query| Ok(query.picture.clone()))?;
    device.tap(row.area.centre())?;
    device.observe(whole, |query| match vision::differs(&before, query.picture, query.area) {
        true => Ok(Verdict::passed().seeing(&row.text)),
        false => Err(Verdict::failed(format!("the screen did not change when \"{}\" was pressed", row.text)).into()),
    })
}

/// The verdict on the highlighted item.
fn chosen(device: &mut Device, object: &Object, value: &Value) -> StepResult<Verdict> {
    let Some(row) = scroller(device, object).seek(SearchTarget::Highlighted)? else {
        return passing(Verdict::compared(value.accepts(""), ""));
    };
    let text = row.area.grown(row.area.height * 0.25);
    device.observe(Observation::at(text), |query| passing(query.judge(text, value)))
}

/// The verdict on all the items, one a line.
fn whole(device: &mut Device, object: &Object, value: &Value) -> StepResult<Verdict> {
    let mut scroller = scroller(device, object);
    scroller.seek(SearchTarget::Everything)?;
    let seen = scroller.lines().into_iter().map(|row| row.text).collect::<Vec<_>>().join("\n");
    let items = |text: &str| text.lines().map(glyphs).filter(|item| !item.is_empty()).collect::<Vec<_>>();
    passing(Verdict::compared(value.text().is_none_or(|text| items(text) == items(&seen)), seen))
}
