//! The type `list` picks an item, checks that one is there or is not there, or reads all items.

use std::sync::Arc;

use super::scrolling::{ListRow, ScrollButtons, Scroller, SearchTarget};
use crate::base::{Problem, Value, Verdict, glyphs};
use crate::device::step_result::{StepResult, passing};
use crate::device::{Device, Observation};
use crate::gui_map::Object;
use crate::vision;
use crate::wrappers::built_in::{BuiltIn, Control};
use crate::wrappers::cell::{CellInput, Compiled, Item, boxed};
use crate::wrappers::wrapper::ObjectKind;

pub const LIST: BuiltIn = BuiltIn {
    name: "list",
    kind: ObjectKind::Input,
    hint: "an item, or #0 for the first; <<not ITEM>> to prove it absent",
    read: |_, settings| {
        Ok(Arc::new(List { selects: settings.flag("selects")?, buttons: ScrollButtons::read(settings)? }))
    },
};

struct List {
    /// It highlights its chosen item.
    selects: bool,
    buttons: ScrollButtons,
}

impl Control for List {
    fn validate(&self, object: &Object) -> Result<(), Problem> {
        boxed(object)
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let value = cell.value.clone();
        if !cell.enters() {
            return cell.act(true, move |device, object| self.check(device, object, &value));
        }
        let text = cell.text()?;
        if text.trim().is_empty() || text.contains('\n') {
            return Err(Problem::new("SET picks one item of a list").help("write its text, or #0 for the first"));
        }
        let item = Item::new(text, &value);
        cell.act(true, move |device, object| {
            let row = self.bring_into_view(device, object, &item)?;
            if self.selects { select(device, object, &row) } else { open(device, &row) }
        })
    }
}

impl List {
    fn scroller<'a>(&self, device: &'a mut Device, object: &Object) -> Scroller<'a> {
        let area = object.locator.bounds(device.whole_screen());
        Scroller::new(device, self.buttons, area)
    }

    fn check(&self, device: &mut Device, object: &Object, value: &Value) -> StepResult<Verdict> {
        if let Some(item @ Item::At(_)) = value.text().map(|text| Item::new(text, value)) {
            let row = self.bring_into_view(device, object, &item)?;
            return passing(Verdict::compared(row.highlighted || !self.selects, row.text));
        }
        let is_whole_list = |text: &str| text.is_empty() || text.trim().contains('\n');
        let is_negative = value.is_met_by_silence();
        // This comes first too, so that nothing is dragged on a dead or wrong screen.
        if is_negative {
            device.confirm_screen()?;
        }
        let mut scroller = self.scroller(device, object);
        let verdict = if self.selects {
            match scroller.seek(SearchTarget::Highlighted)? {
                Some(row) => return judge_row(device, &row, value),
                None => Verdict::compared(value.accepts(""), ""),
            }
        } else if value.unwanted().is_some() {
            scroller.seek(SearchTarget::Unwanted(value))?;
            Verdict::passed().seeing(format!("{} other rows", scroller.pages.rows.len()))
        } else if matches!(value, Value::Capture) || value.text().is_some_and(is_whole_list) {
            scroller.seek(SearchTarget::Everything)?;
            let seen = scroller.pages.lines().into_iter().map(|row| row.text).collect::<Vec<_>>().join("\n");
            let items = |text: &str| text.lines().map(glyphs).filter(|item| !item.is_empty()).collect::<Vec<_>>();
            let is_equal = |wanted: Vec<String>, seen: Vec<String>| {
                wanted.len() == seen.len()
                    && wanted.iter().zip(&seen).all(|(wanted, seen)| vision::are_alike(wanted, seen))
            };
            Verdict::compared(value.text().is_none_or(|text| is_equal(items(text), items(&seen))), seen)
        } else {
            Verdict::passed().seeing(scroller.find(value)?.text)
        };
        // A list that had rows would have shown a crash as a jump.
        if is_negative && scroller.pages.rows.is_empty() {
            device.confirm_screen()?;
        }
        passing(verdict)
    }

    fn bring_into_view(&self, device: &mut Device, object: &Object, item: &Item) -> StepResult<ListRow> {
        let mut scroller = self.scroller(device, object);
        match item {
            Item::Named(text) => scroller.find(&Value::Literal(text.clone())),
            Item::At(position) => match scroller.seek(SearchTarget::Position(*position))? {
                Some(row) => Ok(row),
                None => Item::at(*position, &scroller.pages.lines())
                    .and(Err(Verdict::unreadable("the item does not come into view").into())),
            },
        }
    }
}

fn judge_row(device: &mut Device, row: &ListRow, value: &Value) -> StepResult<Verdict> {
    let text = row.area.grown(row.area.height * 0.25);
    device.observe(Observation::at(text), |query| passing(query.judge(text, value)))
}

/// Presses a row unless it is highlighted, and confirms the highlight.
fn select(device: &mut Device, object: &Object, row: &ListRow) -> StepResult<Verdict> {
    let mut is_highlighted = |device: &mut Device| {
        device.observe(device.look_at(object), |query| {
            let rows = vision::text_boxes(query.picture, query.area);
            let lit = vision::highlighted(query.picture, &rows, query.area);
            match rows.iter().zip(lit).any(|(text, lit)| lit && text.overlaps(row.area)) {
                true => Ok(Verdict::passed().seeing(&row.text)),
                false => Err(Verdict::failed(format!("\"{}\" is not highlighted", row.text)).into()),
            }
        })
    };
    device
        .enter(&mut |device| if row.highlighted { Ok(()) } else { device.tap(row.area.centre()) }, &mut is_highlighted)
}

/// Presses a row once, like a button. All that can be confirmed is that the device answers and is still alive.
fn open(device: &mut Device, row: &ListRow) -> StepResult<Verdict> {
    let whole = Observation::over(device.whole_screen());
    let before = device.observe(whole.to_aim_at_once(), |query| Ok(query.picture.clone()))?;
    device.tap(row.area.centre())?;
    device.observe(whole, |query| {
        query.mark_negative();
        match vision::differs(&before, query.picture, query.area) {
            true => Ok(Verdict::passed().seeing(&row.text)),
            false => {
                Err(Verdict::failed(format!("the screen did not change when \"{}\" was pressed", row.text)).into())
            }
        }
    })
}
