//! Writes coloured copies of the tester's tables, with what was seen. Every cell keeps its address.

use std::collections::BTreeMap;

use rust_xlsxwriter::{Format, Worksheet, XlsxError};

use super::cells::{Fill, fit_row, lines, write};
use crate::base::{CellRef, glyphs};
use crate::journal::{StepKind, StepRecord, TableCopy};
use crate::report::run::Run;
use crate::report::wording::as_cell;

/// What the run adds to one of the tester's cells.
pub(super) struct Mark {
    fill: Fill,
    remark: Option<String>,
}

pub(super) type Marks = BTreeMap<(u32, u16), Mark>;

/// For each of the run's tables.
pub(super) fn marks(run: &Run) -> Vec<Marks> {
    let mut marks: Vec<Marks> = run.tables.iter().map(|_| Marks::new()).collect();
    let mut mark = |attempt, cell: &CellRef, fill, remark: &dyn Fn() -> Option<String>| {
        let Some(table) = run.table_of(attempt, cell) else { return };
        let (known, at) = (&mut marks[table], (cell.row, cell.column));
        if known.get(&at).is_none_or(|known| known.fill < fill) {
            known.insert(at, Mark { fill, remark: remark() });
        }
    };
    for test in &run.tests {
        for attempt in test.other_attempts() {
            let when = if test.status().is_good() { "at first" } else { "in another attempt" };
            let first_failures = attempt.steps.iter().filter(|step| !step.passed() && attempt.is_failure());
            first_failures.for_each(|step| {
                mark(attempt, &step.cell, Fill::Violet, &|| Some(format!("{when}, {}", remark(step)?)))
            });
        }
        let counted = test.counted();
        counted.steps.iter().for_each(|step| mark(counted, &step.cell, Fill::of_step(step), &|| remark(step)));
        mark(counted, &test.info.cell, Fill::of_test(test), &|| Some(test.verdict().into()));
    }
    marks
}

/// What was seen, where the cell does not say it already.
fn remark(step: &StepRecord) -> Option<String> {
    let is_news = |seen: &&String| {
        !step.passed()
            || step.kind == StepKind::Capture
            || (step.kind == StepKind::Check && glyphs(seen) != glyphs(&step.value))
    };
    let seen = step.seen.as_ref().filter(is_news).map(|seen| format!("{}: {}", step.saw(), as_cell(seen)));
    let failure = [step.why.clone(), step.round().map(|round| format!("in {round}"))].into_iter().flatten();
    let lines: Vec<String> = seen.into_iter().chain(failure.filter(|_| !step.passed())).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

pub(super) fn write_table(sheet: &mut Worksheet, table: &TableCopy, mut marks: Marks) -> Result<(), XlsxError> {
    const WIDEST: usize = 34;
    // The tab says whether the sheet needs attention.
    if let Some(worst) = marks.values().map(|mark| mark.fill).max().filter(|&fill| fill > Fill::Grey) {
        sheet.set_tab_color(worst.ink());
    }
    let (mut formats, mut heights) = (BTreeMap::new(), BTreeMap::new());
    let mut widths: BTreeMap<u16, usize> = BTreeMap::new();
    let turned =
        |(row, column): (u32, u16)| if table.sideways { (column.into(), row) } else { (row, u32::from(column)) };
    let mut put = |at: (u32, u16), text: &str, mark: Option<Mark>| {
        if at.0 < table.corner.0.saturating_sub(table.sideways.into()) {
            return write(sheet, at.0, at.1, text, &Format::new());
        }
        let heading = turned(at).0 == turned(table.corner).0 || table.marked.binary_search(&turned(at).0).is_ok();
        let own = if heading { Fill::Heading } else { Fill::None };
        let fill = mark.as_ref().map_or(own, |mark| mark.fill.max(own));
        let bold = turned(at).0 == turned(table.corner).0 || (heading && turned(at).1 == turned(table.corner).1);
        let text = match mark.and_then(|mark| mark.remark) {
            Some(remark) if text.is_empty() => remark,
            Some(remark) => format!("{text}\n{remark}"),
            None => text.into(),
        };
        let width = widths.entry(at.1).or_default();
        *width = text.lines().map(|line| line.chars().count()).fold(*width, usize::max);
        let height = heights.entry(at.0).or_default();
        *height = lines(&text, WIDEST).max(*height);
        write(sheet, at.0, at.1, &text, formats.entry((fill, bold)).or_insert_with(|| fill.format(bold)))
    };
    for (row, column, text) in &table.cells {
        put((*row, *column), text, marks.remove(&(*row, *column)))?;
    }
    // Cells that were empty, such as those that GEN fills.
    marks.into_iter().try_for_each(|(at, mark)| put(at, "", Some(mark)))?;
    heights.into_iter().try_for_each(|(row, lines)| fit_row(sheet, row, lines, 0))?;
    for (&column, width) in &widths {
        sheet.set_column_width(column, (width + 2).clamp(5, WIDEST) as f64)?;
    }
    // The band of a block's header runs through the cells that are empty, too.
    for &marked in &table.marked {
        match table.sideways {
            true => sheet.set_column_format(marked as u16, &Fill::Heading.format(false))?,
            false => sheet.set_row_format(marked, &Fill::Heading.format(false))?,
        };
    }
    // Far from the top left, frozen panes would fill the window.
    if table.corner.0 < 10 && table.corner.1 < 5 {
        sheet.set_freeze_panes(table.corner.0 + 1, table.corner.1 + 1)?;
    }
    sheet.set_landscape().set_print_fit_to_pages(widths.len().div_ceil(10) as u16, 0);
    Ok(())
}
