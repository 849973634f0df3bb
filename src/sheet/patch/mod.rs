//! Writes texts into cells of an `.xlsx` or `.xlsm` file, and changes nothing else.
//!
//! Only the sheets that change are unzipped, and within them only the cells that change are rewritten. Formulas
//! that read those cells lose their stored results, so that no program shows a stale one.

pub mod edit;
mod sheet;
#[cfg(test)]
mod tests;

use super::Workbook;
use super::cells::Sheet;
use super::error::ReadError;
use super::grid::Area;
use super::package::Package;
use super::read::layout::Layout;
use super::read::xlsx::PATCHED;
use super::xml::Element;
use crate::base::{CellRef, Problem, Problems};
use edit::{Changes, Edit};

impl Workbook {
    /// The bytes of this workbook with all the edits made, or else every reason against. A problem that concerns one
    /// edit has that edit's cell as its place.
    pub fn patched(&self, edits: &[Edit]) -> Result<Vec<u8>, Problems> {
        self.patched_with_formats(edits, &[])
    }

    /// Like [`Workbook::patched`]. `formats` holds edited cells, each with the cell of its sheet whose format it takes.
    pub fn patched_with_formats(&self, edits: &[Edit], formats: &[(CellRef, CellRef)]) -> Result<Vec<u8>, Problems> {
        let layout = self.layout.as_ref().ok_or_else(|| {
            let problem = Problem::new("tapsheet writes only .xlsx and .xlsm files").at(self.path());
            problem.help("copy the values by hand, or save the workbook as .xlsx and generate again")
        })?;
        let mut problems = Problems::default();
        let mut changes: Vec<Changes> = self.sheets.iter().map(|_| Changes::default()).collect();
        for edit in edits {
            if let Some(sheet) =
                problems.note(self.validate(edit, layout).map_err(|problem| problem.at(edit.cell.clone())))
            {
                changes[sheet].edits.insert((edit.cell.row, edit.cell.column), edit);
            }
        }
        for (sheet, changes) in self.sheets.iter().zip(&mut changes) {
            let own = formats.iter().filter(|(cell, _)| cell.sheet.name == sheet.name());
            changes.formats = own.map(|(cell, like)| ((cell.row, cell.column), (like.row, like.column))).collect();
        }
        let edited = changes.iter().enumerate().flat_map(|(sheet, its)| its.edits.keys().map(move |&at| (sheet, at)));
        for number in self.formulas.dependents(edited.collect(), |_| true) {
            let formula = &self.formulas.all[number];
            changes[formula.sheet].stale.insert(formula.at);
        }
        let bytes = self.rewrite(layout, &changes, &mut problems).map_err(|damage| damage.problem(self.path()))?;
        let bytes = problems.or(bytes)?;
        self.verify(&Workbook::from_bytes(self.path(), bytes.clone(), &self.formulas.viewer.locale)?, &changes)?;
        Ok(bytes)
    }

    /// The first column from this one on that is not hidden.
    pub fn first_visible_column(&self, sheet: &Sheet, from: u32) -> Result<u32, Problem> {
        let number = self.sheets.iter().position(|known| known.name() == sheet.name());
        let Some((layout, number)) = self.layout.as_ref().zip(number) else { return Ok(from) };
        let visible = || -> Result<Option<u32>, ReadError> {
            let xml = Package::open(&self.bytes)?.text(&layout.sheets[number].0)?;
            let mut hidden = Element::root(&xml)?.listed("cols")?;
            hidden.retain(|run| run.flag("hidden") || run.get("width").is_some_and(|width| width.parse() == Ok(0.0)));
            Ok((from..Area::COLUMNS.into()).find(|&column| !hidden.iter().any(|run| sheet::covers(run, column))))
        };
        visible().map_err(|damage| damage.problem(self.path()))?.ok_or_else(|| {
            Problem::new(format!("every further column of the sheet {} is hidden", sheet.name()))
                .at(self.path())
                .help("unhide a column to the right of the table")
        })
    }

    /// Gives the number of the edit's sheet.
    fn validate(&self, edit: &Edit, layout: &Layout) -> Result<usize, Problem> {
        let CellRef { row, column, .. } = edit.cell;
        let number = self.sheets.iter().position(|sheet| sheet.name() == edit.cell.sheet.name);
        let number = number.ok_or_else(|| Problem::new("the workbook has no such sheet of cells"))?;
        let sheet = &self.sheets[number];
        let (message, help) = if row >= Area::ROWS || column >= Area::COLUMNS {
            ("the cell lies outside the sheet", "continue in another sheet")
        } else if sheet.cell(row, column).is_some_and(|cell| cell.is_formula()) {
            ("the cell holds a formula, which is never overwritten", "type its result in its place, or fix the formula")
        } else if sheet.grid.merges.iter().any(|merge| merge.contains(row, column)) {
            // Even its first cell: the value would change for every test that it spans.
            ("the cell is merged with others", "unmerge them")
        } else if layout.sheets[number].1.iter().any(|header| header.contains(row, column)) {
            ("the cell is a header of an Excel table", "convert the table to a range")
        } else if edit.text.encode_utf16().count() > 32_767 {
            ("the text is longer than the 32767 characters that a cell holds", "check a part of it with <<contains>>")
        } else {
            return Ok(number);
        };
        Err(Problem::new(message).help(help))
    }

    fn rewrite(&self, layout: &Layout, changes: &[Changes], problems: &mut Problems) -> Result<Vec<u8>, ReadError> {
        let mut package = Package::open(&self.bytes)?;
        if package.has("_xmlsignatures/origin.sigs") {
            let problem = Problem::new("the workbook is signed, and a change would break its signature");
            return Err(problem.help("remove the signature").into());
        }
        let mut parts = Vec::new();
        for ((part, _), changes) in layout.sheets.iter().zip(changes) {
            if !changes.edits.is_empty() || !changes.stale.is_empty() {
                let patcher = sheet::Patcher { changes, layout, viewer: self.formulas.viewer, problems };
                parts.push((part.clone(), patcher.patch(&package.text(part)?)?));
            }
        }
        if !layout.results_are_stale && changes.iter().any(|changes| !changes.stale.is_empty()) {
            parts.push((layout.workbook.clone(), ask_for_recalculation(&package.text(&layout.workbook)?)?));
        }
        package.with_parts(&parts)
    }

    /// Reads the new file as any other: each edit must show its text, and every other value be as it was.
    fn verify(&self, new: &Workbook, changes: &[Changes]) -> Result<(), Problems> {
        fn others<'a>(sheet: &'a Sheet, changes: &'a Changes) -> impl Iterator<Item = (u32, u16, Option<&'a str>)> {
            let all = sheet.grid.rows.iter().flat_map(|(row, slots)| slots.iter().map(move |slot| (*row, slot)));
            all.filter(|(row, slot)| !changes.edits.contains_key(&(*row, slot.column))).map(|(row, slot)| {
                let is_kept = !changes.stale.contains(&(row, slot.column));
                (row, slot.column, is_kept.then(|| sheet.grid.texts.get(slot.text)))
            })
        }
        let mut problems = Problems::default();
        for ((old, new), changes) in self.sheets.iter().zip(&new.sheets).zip(changes) {
            if !others(old, changes).eq(others(new, changes)) {
                let problem = Problem::new("writing would change other cells of this workbook").at(self.path());
                return Err(problem.help("save it again in Excel or LibreOffice").into());
            }
            for (&(row, column), edit) in &changes.edits {
                if new.text(row, column).ok() != Some(&edit.text) {
                    let problem = Problem::new(format!("the cell's number format would not show \"{}\"", edit.text));
                    problems.0.push(problem.at(edit.cell.clone()).help("give the cell the format Text"));
                }
            }
        }
        problems.or(())
    }
}

fn ask_for_recalculation(workbook: &str) -> Result<String, ReadError> {
    let root = Element::root(workbook)?;
    let children = root.children()?;
    let splice = match children.iter().find(|child| child.is("calcPr")) {
        Some(calc) => {
            let settings = [("calcId", Some(PATCHED)), ("fullCalcOnLoad", Some("1"))];
            (calc.whole.clone(), calc.rewritten(&settings, calc.inner_source()))
        }
        None => {
            // Anywhere else, Excel would offer to repair the file.
            let before = ["sheets", "functionGroups", "externalReferences", "definedNames"];
            let last = children.iter().rfind(|child| before.iter().any(|name| child.is(name)));
            let end = last.ok_or("it lists no sheets")?.whole.end;
            (end..end, format!(r#"<{}calcPr calcId="{PATCHED}" fullCalcOnLoad="1"/>"#, root.prefix()))
        }
    };
    Ok(root.document(vec![splice]))
}
