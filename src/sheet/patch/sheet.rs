//! Changes some cells in the XML of one sheet, and leaves the rest of it as it is.

use std::collections::{BTreeSet, HashMap};

use rust_xlsxwriter::utility::row_col_to_cell;

use super::edit::{Changes, Edit};
use crate::base::{Problem, Problems, magnitudes_in};
use crate::sheet::error::ReadError;
use crate::sheet::format::locale::Viewer;
use crate::sheet::format::{Content, Format};
use crate::sheet::grid::Area;
use crate::sheet::read::layout::Layout;
use crate::sheet::xml::{Element, Splice};

pub(super) struct Patcher<'a> {
    pub changes: &'a Changes<'a>,
    pub layout: &'a Layout,
    pub viewer: Viewer,
    pub problems: &'a mut Problems,
}

/// What a sheet gives to its new cells.
struct Defaults<'a> {
    prefix: String,
    columns: Vec<Element<'a>>,
    /// The style of each cell that takes the format of another.
    copied: HashMap<(u32, u16), u32>,
}

/// Whether a run of columns, which counts from 1, holds this column.
pub(super) fn covers(run: &Element, column: u32) -> bool {
    run.number("min") <= Some(column + 1) && Some(column + 1) <= run.number("max")
}

impl Defaults<'_> {
    fn style(&self, row: Option<&Element>, column: u16) -> Option<u32> {
        let of_column = || self.columns.iter().find(|run| covers(run, column.into()));
        row.filter(|row| row.flag("customFormat"))
            .and_then(|row| row.number("s"))
            .or_else(|| of_column()?.number("style"))
    }

    fn copy_styles(&mut self, data: &Element, changes: &Changes) -> Result<(), ReadError> {
        let sources: BTreeSet<u32> = changes.formats.values().map(|(row, _)| row + 1).collect();
        let rows = if sources.is_empty() { Vec::new() } else { data.all("row")? };
        for (number, row) in
            rows.iter().filter_map(|row| Some((row.number("r").filter(|it| sources.contains(it))?, row)))
        {
            let style_of = |cell: &Element| Some((Area::parse(&cell.get("r")?)?.left, cell.number("s").unwrap_or(0)));
            let styles: HashMap<u16, u32> = row.all("c")?.iter().filter_map(style_of).collect();
            for (&cell, (_, column)) in changes.formats.iter().filter(|(_, like)| like.0 + 1 == number) {
                let style = styles.get(column).copied().or_else(|| self.style(Some(row), *column));
                self.copied.extend(style.filter(|style| *style != 0).map(|style| (cell, style)));
            }
        }
        Ok(())
    }
}

impl Patcher<'_> {
    pub fn patch(mut self, xml: &str) -> Result<String, ReadError> {
        let root = Element::root(xml)?;
        let parts = root.children()?;
        let part = |name| parts.iter().find(|part| part.is(name));
        let data = part("sheetData").ok_or("a sheet has no cells")?;
        let columns = part("cols").map_or(Ok(Vec::new()), Element::children)?;
        let mut defaults = Defaults { prefix: data.prefix(), columns, copied: HashMap::new() };
        defaults.copy_styles(data, self.changes)?;

        let changes = self.changes;
        let touched: BTreeSet<u32> = changes.edits.keys().chain(&changes.stale).map(|(row, _)| *row).collect();
        let mut missing = touched.clone();
        let (mut rows, mut splices) = (Vec::new(), Vec::new());
        for row in data.all("row")? {
            let next = rows.last().map_or(0, |(index, _)| index + 1);
            let index = row.number("r").map_or(next, |number| number.saturating_sub(1));
            if row.inner_source().contains("ref=") {
                self.refuse_arrays(&row)?;
            }
            if touched.contains(&index) {
                missing.remove(&index);
                splices.push((row.whole.clone(), self.row(&row, index, &defaults)?));
            }
            rows.push((index, row.whole.start));
        }
        for index in missing {
            let at = rows.get(rows.partition_point(|(other, _)| *other < index)).map_or(data.inner.end, |(_, at)| *at);
            let cells: String = self.edits_in(index).map(|edit| self.new_cell(edit, None, &defaults)).collect();
            splices.push((at..at, format!(r#"<{0}row r="{1}">{cells}</{0}row>"#, defaults.prefix, index + 1)));
        }
        let mut splices = vec![(data.whole.clone(), data.rewritten(&[], &data.spliced(splices)))];
        splices.extend(part("dimension").and_then(|dimension| self.widened(dimension)));
        Ok(root.document(splices))
    }

    fn edits_in(&self, row: u32) -> impl Iterator<Item = &Edit> {
        self.changes.edits.range((row, 0)..=(row, u16::MAX)).map(|(_, edit)| *edit)
    }

    /// Refuses edits within an array formula or a what-if table. Only its first cell is marked as such.
    fn refuse_arrays(&mut self, row: &Element) -> Result<(), ReadError> {
        for cell in row.children()? {
            for formula in cell.all("f")?.iter().filter(|formula| formula.get("t").as_deref() != Some("shared")) {
                let Some(area) = formula.get("ref").and_then(|area| Area::parse(&area)) else { continue };
                let inside = self.changes.edits.iter().filter(|((row, column), _)| area.contains(*row, *column));
                let problem = Problem::new("a formula fills this cell").help("move the formula");
                self.problems.0.extend(inside.map(|(_, edit)| problem.clone().at(edit.cell.clone())));
            }
        }
        Ok(())
    }

    fn row(&mut self, row: &Element, index: u32, defaults: &Defaults) -> Result<String, ReadError> {
        let (mut cells, mut splices): (Vec<(u16, usize)>, Vec<Splice>) = Default::default();
        let mut end = row.inner.start;
        for cell in row.all("c")? {
            let next = cells.last().map_or(0, |(column, _)| column.saturating_add(1));
            let column = cell.get("r").and_then(|address| Area::parse(&address)).map_or(next, |area| area.left);
            if let Some(edit) = self.changes.edits.get(&(index, column)) {
                if cell.get("vm").is_some() {
                    let problem = Problem::new("the cell holds a picture or a linked data type").help("empty the cell");
                    self.problems.0.push(problem.at(edit.cell.clone()));
                }
                let copied = defaults.copied.get(&(index, column)).copied();
                let (kind, content) = self.content(&edit.text, copied.or(cell.number("s")), &cell.prefix());
                let style = copied.map(|style| style.to_string());
                let attributes: Vec<_> =
                    [("t", kind)].into_iter().chain(style.as_deref().map(|it| ("s", Some(it)))).collect();
                splices.push((cell.whole.clone(), cell.rewritten(&attributes, &content)));
            } else if self.changes.stale.contains(&(index, column)) {
                let kept = cell.children()?.into_iter().filter(|child| !child.is("v"));
                let kept: String = kept.map(|child| child.source()).collect();
                splices.push((cell.whole.clone(), cell.rewritten(&[("t", None)], &kept)));
            }
            cells.push((column, cell.whole.start));
            end = cell.whole.end;
        }
        let mut attributes: &[_] = &[];
        for edit in self.edits_in(index) {
            if let Err(next) = cells.binary_search_by_key(&edit.cell.column, |(column, _)| *column) {
                let at = cells.get(next).map_or(end, |(_, at)| *at);
                splices.push((at..at, self.new_cell(edit, Some(row), defaults)));
                // It says which columns the row has cells in, and may be left out.
                attributes = &[("spans", None)];
            }
        }
        Ok(row.rewritten(attributes, &row.spliced(splices)))
    }

    fn new_cell(&self, edit: &Edit, row: Option<&Element>, defaults: &Defaults) -> String {
        let copied = defaults.copied.get(&(edit.cell.row, edit.cell.column)).copied();
        let (prefix, style) = (&defaults.prefix, copied.or_else(|| defaults.style(row, edit.cell.column)));
        let (kind, content) = self.content(&edit.text, style, prefix);
        let style = style.map(|style| format!(r#" s="{style}""#)).unwrap_or_default();
        let kind = kind.map(|kind| format!(r#" t="{kind}""#)).unwrap_or_default();
        format!(r#"<{prefix}c r="{}"{style}{kind}>{content}</{prefix}c>"#, edit.cell.address())
    }

    /// A cell's type and content. A text stands in the cell itself, since other cells may use a shared one.
    fn content(&self, text: &str, style: Option<u32>, prefix: &str) -> (Option<&'static str>, String) {
        let p = prefix;
        match as_number(text, self.layout.format(style.unwrap_or(0) as usize), self.viewer) {
            Some(number) => (None, format!("<{p}v>{number}</{p}v>")),
            None if text.is_empty() => (None, String::new()),
            None => {
                (Some("inlineStr"), format!(r#"<{p}is><{p}t xml:space="preserve">{}</{p}t></{p}is>"#, escaped(text)))
            }
        }
    }

    fn widened(&self, dimension: &Element) -> Option<Splice> {
        let old = Area::parse(&dimension.get("ref")?)?;
        let new = self.changes.edits.keys().fold(old, |area, &(row, column)| Area {
            top: area.top.min(row),
            left: area.left.min(column),
            bottom: area.bottom.max(row),
            right: area.right.max(column),
        });
        let corners = format!("{}:{}", row_col_to_cell(new.top, new.left), row_col_to_cell(new.bottom, new.right));
        (new != old).then(|| (dimension.whole.clone(), dimension.rewritten(&[("ref", Some(&corners))], "")))
    }
}

/// The number that this format shows as exactly this text. `SUM` would skip the text, but `007` must stay `007`.
fn as_number(text: &str, format: &Format, viewer: Viewer) -> Option<f64> {
    let numbers = (!format.is_text()).then(|| magnitudes_in(text))?;
    let hundredth = |number: f64| format!("{number}e-2").parse().unwrap_or(number);
    numbers.into_iter().flat_map(|number| [number, -number, hundredth(number), -hundredth(number)]).find(|&number| {
        let shown = format.show(Content::Number(number), viewer);
        shown.flaw.is_none() && shown.text == text
    })
}

/// XML cannot hold control characters, so a workbook spells them `_x000D_`, and must protect what looks like that.
fn escaped(text: &str) -> String {
    let mut spelt = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let looks_escaped = matches!(text.as_bytes()[at..], [b'_', b'x', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit));
        if looks_escaped || (c < ' ' && c != '\n' && c != '\t') || c == '\u{fffe}' || c == '\u{ffff}' {
            spelt += &format!("_x{:04X}_", u32::from(c));
        } else {
            spelt.push(c);
        }
    }
    quick_xml::escape::partial_escape(spelt).into_owned()
}
