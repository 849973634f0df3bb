//! The type `table` compares the text of one cell, which is found by its row and its column title.

use std::sync::Arc;

use super::scrolling::{ScrollButtons, Scroller};
use crate::base::{Problem, Rect, Value};
use crate::device::step_result::{StepResult, passing};
use crate::device::{Device, FrameQuery};
use crate::gui_map::{Capabilities, Object, SettingsReader};
use crate::vision;
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult};
use crate::wrappers::cell::{CellInput, Compiled, boxed};
use crate::wrappers::wrapper::ObjectKind;

pub const TABLE: BuiltIn =
    BuiltIn { name: "table", kind: ObjectKind::Output, hint: "the text in this cell of the table", read };

/// A column is left-aligned if so many of its texts, and most of them, begin where its title does.
const FEWEST_ALIGNED: usize = 3;

struct Table {
    row: Option<String>,
    column: Option<String>,
    /// How it is scrolled, if it has more rows than it shows.
    scrolling: Option<ScrollButtons>,
}

fn read(_: &Object, settings: &mut SettingsReader) -> ControlResult {
    let (scrolls, buttons) = (settings.flag("scrolls")?, ScrollButtons::read(settings)?);
    Ok(Arc::new(Table {
        row: settings.get("row")?,
        column: settings.get("column")?,
        scrolling: scrolls.then_some(buttons),
    }))
}

impl Control for Table {
    fn capabilities(&self, _: &Object) -> Capabilities {
        let texts = self.row.iter().chain(&self.column).cloned().collect();
        Capabilities { shows_free_text: true, has_cells: true, texts, ..Capabilities::default() }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        boxed(object)
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let in_map = || Some([self.row.clone()?, self.column.clone()?]);
        let Some([row, column]) = cell.object.cell.clone().or_else(in_map) else {
            let name = &cell.object.name;
            return Err(Problem::new(format!("\"{name}\" is a whole table")).help(format!(
                "name one of its cells as {name}[ROW TEXT;COLUMN TITLE], or give it a row and a column in the map"
            )));
        };
        let value = cell.value.clone();
        cell.act(self.scrolling.is_some(), move |device, object| {
            if let Some(buttons) = self.scrolling {
                bring_into_view(device, object, buttons, [&row, &column])?;
            }
            device.observe(device.look_at(object), |query| {
                let place = table_cell(query, &query.expand(&row)?, &query.expand(&column)?)?;
                query.is_about(place);
                passing(query.judge(place, &value))
            })
        })
    }
}

/// Scrolls the rows under the titles, which must stay in place.
fn bring_into_view(
    device: &mut Device,
    table: &Object,
    buttons: ScrollButtons,
    [row, column]: [&str; 2],
) -> StepResult<()> {
    let (rows, row) = device.observe(device.look_at(table).to_aim(), |query| {
        let title = query.locate_text(&query.expand(column)?, query.area)?;
        Ok((below(title.grown(0.3 * title.height), query.area), query.expand(row)?))
    })?;
    Scroller::new(device, buttons, rows).find(&Value::Literal(row)).map(drop)
}

fn below(title: Rect, table: Rect) -> Rect {
    Rect::from_edges(table.x, title.bottom(), table.right(), table.bottom())
}

/// The box of the cell in the row that holds one text, under the title that is another.
fn table_cell(query: &mut FrameQuery, row: &str, column: &str) -> StepResult<Rect> {
    let table = query.rests_on(query.area);
    let title = query.locate_text(column, table)?;
    let row = query.locate_text(row, below(title, table))?;
    let texts = vision::text_boxes(query.picture, table);
    let mut level_with = |line: Rect| {
        let band = Rect { x: table.x, width: table.width, ..line.grown(0.4 * line.height) }.clipped(table);
        query
            .words(band)
            .into_iter()
            .map(|text| text.area)
            .filter(|text| vision::is_same_row(*text, line))
            .collect::<Vec<_>>()
    };
    let mut titles = level_with(title);
    let column = between_edges(title, &titles, &texts, table);
    titles.retain(|other| other.overlaps(column));
    let cells: Vec<Rect> = level_with(row).into_iter().map(|text| text.clipped(column)).collect();
    // Columns are aligned left, right or in the middle, so a text belongs to the title that it shares most width with.
    let shared = |a: &Rect, b: &Rect| a.right().min(b.right()) - a.x.max(b.x);
    let is_under_title = |text: &&Rect| {
        let best = titles.iter().max_by(|a, b| shared(a, text).total_cmp(&shared(b, text)));
        best.is_none_or(|best| best.overlaps(title))
    };
    let ink =
        cells.iter().filter(|text| text.width > 0.3 * row.height).filter(is_under_title).copied().reduce(Rect::union);
    let span = ink.unwrap_or(title);
    let cell =
        Rect::new(span.x, row.y, span.width, row.height).union(ink.unwrap_or(Rect { x: span.x, width: 0.0, ..row }));
    Ok(cell.grown(row.height * 0.3).clipped(column))
}

/// The part of a table between the edges at which left-aligned columns begin. A long text may nearly touch the next one.
fn between_edges(title: Rect, titles: &[Rect], texts: &[Rect], table: Rect) -> Rect {
    let edge = |title: &Rect| {
        let under =
            texts.iter().filter(|text| text.y > title.bottom() && text.x < title.right() && text.right() > title.x);
        let starts: Vec<f32> =
            under.clone().map(|text| text.x).filter(|x| (x - title.x).abs() < 0.5 * title.height).collect();
        let is_aligned = starts.len() >= FEWEST_ALIGNED && 2 * starts.len() > under.count();
        is_aligned.then(|| starts.into_iter().fold(title.x, f32::min) - 0.25 * title.height)
    };
    let next = titles.iter().filter(|other| other.x > title.right()).min_by(|a, b| a.x.total_cmp(&b.x));
    Rect::from_edges(
        edge(&title).unwrap_or(table.x),
        table.y,
        next.and_then(edge).unwrap_or(table.right()),
        table.bottom(),
    )
}
