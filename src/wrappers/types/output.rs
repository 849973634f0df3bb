//! Objects that only show something: `label`, `table`, `icon` and `led`.

use crate::base::{Problem, Rect, Value, Verdict, name_key, yes_or_no};
use crate::device::FrameQuery;
use crate::device::step_result::{StepResult, passing};
use crate::gui_map::Object;
use crate::vision::{self, Colour};
use crate::wrappers::cell::{CellInput, Compiled, colour_in, colour_names, compare_state, needs};

pub fn label(cell: CellInput) -> Compiled {
    let value = cell.value.clone();
    if cell.object.transient && matches!(value, Value::Capture) {
        // The empty place before a toast comes is not what it says.
        let anything = Value::matching(r"(?s).*\S.*")?;
        return cell.check(move |query, object| query.read(object, &anything));
    }
    cell.check(move |query, object| query.read(object, &value))
}

pub fn table(cell: CellInput) -> Compiled {
    let (Some(row), Some(column)) = (cell.object.row.clone(), cell.object.column.clone()) else {
        let name = &cell.object.name;
        return Err(Problem::new(format!("\"{name}\" is a whole table")).help(format!(
            "name one of its cells as {name}[ROW TEXT;COLUMN TITLE], or give it a row and a column in the map"
        )));
    };
    let value = cell.value.clone();
    cell.check(move |query, _| {
        let place = table_cell(query, &query.expand(&row)?, &query.expand(&column)?)?;
        passing(query.judge(place, &value))
    })
}

/// The box of the cell where the row that holds a text meets the column of a title.
fn table_cell(query: &mut FrameQuery, row: &str, column: &str) -> StepResult<Rect> {
    let table = query.rests_on(query.area);
    let title = query.locate_text(column, table)?;
    let row = query.locate_text(row, Rect::from_edges(table.x, title.bottom(), table.right(), table.bottom()))?;
    let texts = vision::text_boxes(query.picture, table);
    let level_with =
        |line: Rect| texts.iter().filter(move |text| (text.centre().y - line.centre().y).abs() < line.height * 0.7);
    // Columns are aligned left, right or in the middle, so a text belongs to the title that it shares most width with.
    let shared = |a: &Rect, b: &Rect| a.right().min(b.right()) - a.x.max(b.x);
    let is_under_title = |text: &&Rect| {
        let best = level_with(title).max_by(|a, b| shared(a, text).total_cmp(&shared(b, text)));
        best.is_none_or(|best| best.overlaps(title))
    };
    let ink = level_with(row).filter(is_under_title).copied().reduce(Rect::union);
    let span = ink.unwrap_or(title);
    let cell =
        Rect::new(span.x, row.y, span.width, row.height).union(ink.unwrap_or(Rect { x: span.x, width: 0.0, ..row }));
    Ok(cell.grown(row.height * 0.3).clipped(table))
}

pub fn validate_icon(object: &Object) -> Result<(), Problem> {
    needs(object, object.locator.icon.is_some(), "its picture, as icon = \"icons/NAME.png\"")
}

pub fn icon(cell: CellInput) -> Compiled {
    let wanted = cell.state()?;
    cell.check(move |query, object| {
        let there = query.is_there(&object.locator)?;
        compare_state(query, wanted, there)
    })
}

/// What an LED shows: a colour, or nothing while it is off.
fn light(query: &mut FrameQuery, object: &Object) -> StepResult<Option<Colour>> {
    let area = query.locate(&object.locator)?;
    let colour = colour_in(query, area)?;
    if colour == Colour::White && vision::extent(query.picture, area.grown(6.0)).is_none() {
        return Err(Verdict::unreadable("it is as white as what lies round it, so it may be off").into());
    }
    Ok(Some(colour).filter(|colour| !matches!(colour, Colour::Black | Colour::Grey)))
}

pub fn led(cell: CellInput) -> Compiled {
    let word = if matches!(cell.value, Value::Capture) { None } else { Some(name_key(cell.text()?)) };
    if word.as_deref() == Some("blinking") {
        return cell.act(false, |device, object| {
            // Three changes: one or two could be a light that was only switched.
            let mut lit = device.observe(device.look_at(object), |query| light(query, object))?.is_some();
            for _ in 0..3 {
                lit = !lit;
                device.observe(device.look_at(object), |query| {
                    let now = light(query, object)?;
                    passing(Verdict::compared(now.is_some() == lit, describe(now)))
                })?;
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
        // Any one picture of a blinking LED is on or off.
        query.mark_met_by_silence();
        let holds = colour.is_none_or(|colour| light == Some(colour)) && on.is_none_or(|on| on == light.is_some());
        passing(Verdict::compared(holds, describe(light)))
    })
}

fn describe(light: Option<Colour>) -> String {
    light.map_or("off".into(), |colour| colour.to_string())
}
