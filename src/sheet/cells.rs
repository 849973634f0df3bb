//! Gives the rest of the program access to a sheet, its rows and its cells. Rows and columns count from 0.

use std::sync::Arc;

use super::formula::store::{Computed, Formulas};
use super::grid::{Area, CellError, Grid, Slot, Stored, slot_in};
use crate::base::{CellRef, Problem, SheetRef};

/// Cheap to clone. It holds only the cells that are not empty.
#[derive(Clone)]
pub struct Sheet {
    pub(super) reference: Arc<SheetRef>,
    pub(super) grid: Arc<Grid>,
    pub(super) formulas: Arc<Formulas>,
}

impl Sheet {
    pub fn name(&self) -> &str {
        &self.reference.name
    }

    pub fn reference(&self) -> &Arc<SheetRef> {
        &self.reference
    }

    /// The place of any cell, empty or not.
    pub fn place(&self, row: u32, column: u16) -> CellRef {
        CellRef { sheet: self.reference.clone(), row, column }
    }

    pub fn cell(&self, row: u32, column: u16) -> Option<Cell<'_>> {
        self.row(row).cell(column)
    }

    /// What a cell shows; the empty text for an empty one.
    pub fn text(&self, row: u32, column: u16) -> Result<&str, Problem> {
        self.cell(row, column).map_or(Ok(""), |cell| cell.text())
    }

    pub fn row(&self, index: u32) -> Row<'_> {
        Row { sheet: self, index, slots: self.grid.row(index) }
    }

    /// The rows that are not empty, top to bottom.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.grid.rows.iter().map(|(index, slots)| Row { sheet: self, index: *index, slots })
    }

    /// The sheet as a table's body is read: a merged cell that begins at or beyond this row and column stands in
    /// every cell that it covers, since one value across three tests is meant for all three.
    pub fn with_merges_spread(&self, row: u32, column: u16) -> Result<Sheet, Problem> {
        const MOST: u64 = 2_000_000;
        let mut sheet = self.clone();
        let mut covered = 0;
        for merge in self.grid.merges.iter().filter(|merge| merge.top >= row && merge.left >= column) {
            let Some(&slot) = self.grid.get(merge.top, merge.left) else { continue };
            covered += merge.size();
            if covered > MOST {
                let problem = Problem::new(format!("the merged cells of this table cover more than {MOST} cells"));
                return Err(problem.at(self.place(merge.top, merge.left)).help("unmerge them"));
            }
            let (grid, &Area { top, left, bottom, right }) = (Arc::make_mut(&mut sheet.grid), merge);
            let formula = grid.formulas.get(&(top, left)).copied();
            for (row, column) in (top..=bottom).flat_map(|row| (left..=right).map(move |column| (row, column))) {
                grid.put(row, Slot { column, ..slot });
                grid.formulas.extend(formula.map(|number| ((row, column), number)));
            }
        }
        Ok(sheet)
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    sheet: &'a Sheet,
    index: u32,
    slots: &'a [Slot],
}

impl<'a> Row<'a> {
    pub fn index(&self) -> u32 {
        self.index
    }

    pub fn cell(&self, column: u16) -> Option<Cell<'a>> {
        slot_in(self.slots, column).map(|slot| Cell { sheet: self.sheet, row: self.index, slot })
    }

    /// The cells that are not empty, left to right.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'a>> + use<'a> {
        let Row { sheet, index: row, slots } = *self;
        slots.iter().map(move |slot| Cell { sheet, row, slot })
    }
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    sheet: &'a Sheet,
    row: u32,
    slot: &'a Slot,
}

impl<'a> Cell<'a> {
    pub fn row(&self) -> u32 {
        self.row
    }

    pub fn column(&self) -> u16 {
        self.slot.column
    }

    pub fn place(&self) -> CellRef {
        self.sheet.place(self.row, self.slot.column)
    }

    /// What the tester sees, blanks included. A formula is computed here if it must be, and may give the empty text.
    pub fn text(&self) -> Result<&'a str, Problem> {
        let (text, flaw) = match self.fresh() {
            None => (self.sheet.grid.texts.get(self.slot.text), self.slot.flaw),
            Some(Ok(computed)) => (computed.text.as_str(), computed.flaw),
            Some(Err(why)) => {
                let problem = Problem::new(format!("the formula's stored result is missing or out of date, and {why}"));
                let help = "type the value; or, unless it depends on the day, open the workbook in Excel and save it";
                return Err(problem.at(self.place()).help(help));
            }
        };
        flaw.map_or(Ok(text), |flaw| Err(explain(flaw, text).at(self.place())))
    }

    /// The text, if the file holds one for this cell. It computes nothing, so it suits a search for titles.
    pub fn label(&self) -> Option<&'a str> {
        let text = match self.slot.flaw {
            // A title with a problem must still be found, or its table would go unnoticed.
            None | Some(CellError::StruckOut | CellError::Raised) => self.slot.text,
            Some(CellError::Conditional) => self.slot.value as u32,
            Some(_) => return None,
        };
        let is_stale = self.formula().is_some_and(|number| self.sheet.formulas.all[number].stale);
        (self.slot.stored == Stored::Text && !is_stale).then(|| self.sheet.grid.texts.get(text))
    }

    pub fn stored(&self) -> Stored {
        self.fresh().and_then(|result| result.as_ref().ok()).map_or(self.slot.stored, |computed| computed.stored)
    }

    pub fn is_formula(&self) -> bool {
        self.formula().is_some()
    }

    fn formula(&self) -> Option<usize> {
        self.sheet.grid.formulas.get(&(self.row, self.slot.column)).copied()
    }

    fn fresh(&self) -> Option<&'a Result<Computed, String>> {
        self.sheet.formulas.fresh(self.formula()?)
    }
}

fn explain(flaw: CellError, detail: &str) -> Problem {
    const AS_TEXT: &str = "give the cell the format Text, then type the value again";
    match flaw {
        CellError::Error => {
            Problem::new(format!("the cell shows the error {detail}")).help("fix its formula, or type the value")
        }
        CellError::Scientific => {
            Problem::new(format!("Excel has turned this long number into {detail}, and keeps only 15 of its digits"))
                .help(AS_TEXT)
        }
        CellError::Format => {
            Problem::new(format!("tapsheet cannot tell what the number format {detail} shows")).help(AS_TEXT)
        }
        CellError::Hidden => Problem::new(format!("the cell holds {detail}, but its number format hides that"))
            .help("empty the cell, or give it the format Text"),
        CellError::Conditional => Problem::new(format!(
            "the cell shows {detail}, by a rule of conditional formatting that tapsheet cannot work out"
        ))
        .help("take the number format out of that rule, or the cell out of its range"),
        CellError::LostDigits => {
            Problem::new(format!("Excel keeps only 15 digits of a number, and has put 0 for the rest of {detail}"))
                .help(AS_TEXT)
        }
        CellError::StruckOut => Problem::new("the cell has struck-out text, which tapsheet would read like any other")
            .help("delete that text, or remove the strikethrough"),
        CellError::Raised => {
            Problem::new("the cell has a superscript or subscript, which tapsheet would read as ordinary text")
                .help("remove that formatting; for a raised or lowered digit, type a character such as ² or ₂")
        }
        CellError::NoDate => {
            Problem::new(format!("the cell has a date format, but {detail} is not a valid date")).help(AS_TEXT)
        }
    }
}
