//! Computes stale formulas with formualizer's interpreter, which is handed only the cells that it asks for.

use std::collections::HashSet;
use std::sync::{Arc, Once, PoisonError};

use formualizer_common::{ExcelError, LiteralValue as Value};
use formualizer_eval::engine::DateSystem;
use formualizer_eval::engine::range_view::RangeView;
use formualizer_eval::function::Function;
use formualizer_eval::interpreter::Interpreter;
use formualizer_eval::traits::{
    EvaluationContext, FunctionProvider, NamedRangeResolver, Range, RangeResolver, ReferenceResolver, Resolver,
    SourceResolver, Table, TableResolver,
};
use formualizer_parse::parser::{ReferenceType, TableReference};

use super::functions;
use super::reads::Reads;
use super::store::{Computed, Formula, Formulas};
use crate::base::CellRef;
use crate::sheet::format::Content;
use crate::sheet::grid::{Area, CellError, Stored};

/// The most cells in one range, once the empty rows and columns at its end are left out.
const LARGEST_RANGE: u64 = 1_000_000;

impl Formulas {
    /// Gives a stale formula its result, and first those that it reads. A chain of them may be thousands long.
    pub(super) fn compute(&self, number: usize) {
        let is_due = |number: usize| self.all[number].stale && self.all[number].result.get().is_none();
        let mut begun = HashSet::new();
        let mut stack = vec![(number, None)];
        while let Some((number, reads)) = stack.pop() {
            let formula = &self.all[number];
            if let Some(reads) = reads {
                let result = self.evaluate(formula, &reads);
                formula.result.get_or_init(|| result);
            } else if is_due(number) && begun.insert(number) {
                let reads = self.reads(formula);
                let due: Vec<_> =
                    self.inputs(&reads).filter(|&input| is_due(input)).map(|input| (input, None)).collect();
                stack.push((number, Some(reads)));
                stack.extend(due);
            }
        }
    }

    /// The formulas among the cells that one reads.
    fn inputs(&self, reads: &Reads) -> impl Iterator<Item = usize> {
        reads.areas.iter().flat_map(|&(sheet, area)| {
            let rows = self.sheets[sheet].1.formulas.range((area.top, area.left)..=(area.bottom, area.right));
            rows.filter(move |((row, column), _)| area.contains(*row, *column)).map(|(_, number)| *number)
        })
    }

    fn evaluate(&self, formula: &Formula, reads: &Reads) -> Result<Computed, String> {
        static BUILT_INS: Once = Once::new();
        BUILT_INS.call_once(formualizer_eval::builtins::load_builtins);

        if let Some(function) = reads.functions.iter().find(|function| !functions::is_tested(function)) {
            return Err(format!("tapsheet does not compute the function {function}"));
        }
        if let Some(obstacle) = &reads.obstacle {
            return Err(format!("tapsheet cannot follow the reference {obstacle}"));
        }
        for input in self.inputs(reads).map(|number| &self.all[number]).filter(|input| input.stale) {
            let cell = CellRef { sheet: self.sheets[input.sheet].0.clone(), row: input.at.0, column: input.at.1 };
            match input.result.get() {
                None => return Err(format!("it is circular, by way of {cell}")),
                Some(Err(why)) if why.starts_with("it ") => return Err(why.clone()),
                Some(Err(why)) => return Err(format!("it needs {cell}, and {why}")),
                Some(Ok(_)) => {}
            }
        }
        if reads.areas.iter().any(|&(sheet, area)| self.filled(sheet, area).size() > LARGEST_RANGE) {
            return Err(format!("it reads a range of more than {LARGEST_RANGE} cells"));
        }
        let mut tree = formualizer_parse::parser::parse(format!("={}", reads.expanded))
            .map_err(|_| "tapsheet cannot make sense of it")?;
        let cell = formualizer_eval::CellRef::new_absolute(0, formula.at.0, formula.at.1.into());
        let interpreter = Interpreter::new_with_cell(self, &self.sheets[formula.sheet].0.name, cell);
        let value = match functions::evaluate(&mut tree, &interpreter, self.viewer)? {
            Value::Empty => Value::Number(0.0),
            value => value,
        };
        let error;
        let content = match &value {
            Value::Text(text) => Content::Text(text),
            Value::Number(number) => Content::Number(*number),
            Value::Boolean(truth) => Content::Truth(*truth),
            Value::Error(cause) => {
                error = cause.kind.to_string();
                Content::Error(&error)
            }
            _ => return Err("it gives several values".into()),
        };
        let shown = formula.format.show(content, self.viewer);
        Ok(Computed { text: shown.text.into(), stored: shown.stored, flaw: shown.flaw, value })
    }

    fn value(&self, sheet: usize, row: u32, column: u16) -> Value {
        let grid = &self.sheets[sheet].1;
        let formula = grid.formulas.get(&(row, column)).map(|&number| &self.all[number]);
        if let Some(stale) = formula.filter(|formula| formula.stale) {
            let computed = stale.result.get().and_then(|result| result.as_ref().ok());
            return computed.map_or(Value::Error(ExcelError::new_circ()), |computed| computed.value.clone());
        }
        let Some(slot) = grid.get(row, column) else { return Value::Empty };
        match slot.stored {
            _ if slot.flaw == Some(CellError::Error) => {
                Value::Error(ExcelError::from_error_string(grid.texts.get(slot.text)))
            }
            Stored::Text => Value::Text(grid.texts.get(slot.value as u32).into()),
            Stored::Boolean => Value::Boolean(slot.value != 0.0),
            _ => Value::Number(slot.value),
        }
    }

    /// A whole column or row ends where its sheet does.
    fn filled(&self, sheet: usize, area: Area) -> Area {
        if area.size() < Area::COLUMNS.into() {
            return area;
        }
        let rows = &self.sheets[sheet].1.rows;
        let bottom = rows.last().map_or(0, |(row, _)| *row);
        let right = rows.iter().filter_map(|(_, slots)| Some(slots.last()?.column)).max().unwrap_or(0);
        let right = if area.right == Area::COLUMNS - 1 { right.max(area.left) } else { area.right };
        Area { bottom: bottom.clamp(area.top, area.bottom), right, ..area }
    }
}

impl EvaluationContext for Formulas {
    fn resolve_range_view<'c>(&'c self, reference: &ReferenceType, home: &str) -> Result<RangeView<'c>, ExcelError> {
        let (sheet, [top, left, bottom, right]) = match reference {
            ReferenceType::Cell { sheet, row, col, .. } => (sheet, [*row, *col, *row, *col].map(Some)),
            ReferenceType::Range { sheet, start_row, start_col, end_row, end_col, .. } => {
                (sheet, [*start_row, *start_col, *end_row, *end_col])
            }
            _ => return Err(ExcelError::new_ref()),
        };
        let sheet = self.sheet_named(sheet.as_deref().unwrap_or(home)).ok_or_else(ExcelError::new_ref)?;
        let span = |first: Option<u32>, last: Option<u32>, most: u32| {
            let (first, last) = (first.unwrap_or(1).clamp(1, most) - 1, last.unwrap_or(most).clamp(1, most) - 1);
            (first.min(last), first.max(last))
        };
        let ((top, bottom), (left, right)) = (span(top, bottom, Area::ROWS), span(left, right, Area::COLUMNS.into()));
        let area = Area { top, left: left as u16, bottom, right: right as u16 };
        let view = || {
            let area = self.filled(sheet, area);
            let row = |row| (area.left..=area.right).map(|column| self.value(sheet, row, column)).collect();
            RangeView::from_owned_rows((area.top..=area.bottom).map(row).collect(), self.date_system())
        };
        if area.size() == 1 {
            return Ok(view());
        }
        let mut ranges = self.ranges.0.lock().unwrap_or_else(PoisonError::into_inner);
        if ranges.len() >= 32 {
            ranges.clear();
        }
        Ok(ranges.entry((sheet, area)).or_insert_with(view).clone())
    }

    fn date_system(&self) -> DateSystem {
        if self.viewer.from_1904 { DateSystem::Excel1904 } else { DateSystem::Excel1900 }
    }
}

impl FunctionProvider for Formulas {
    fn get_function(&self, namespace: &str, name: &str) -> Option<Arc<dyn Function>> {
        formualizer_eval::function_registry::get(namespace, name)
    }
}

// The interpreter asks for all cells through `resolve_range_view`; names and tables never reach it.
impl Resolver for Formulas {}

impl SourceResolver for Formulas {}

impl ReferenceResolver for Formulas {
    fn resolve_cell_reference(&self, _: Option<&str>, _: u32, _: u32) -> Result<Value, ExcelError> {
        Err(ExcelError::new_ref())
    }
}

impl RangeResolver for Formulas {
    fn resolve_range_reference(
        &self,
        _: Option<&str>,
        _: Option<u32>,
        _: Option<u32>,
        _: Option<u32>,
        _: Option<u32>,
    ) -> Result<Box<dyn Range>, ExcelError> {
        Err(ExcelError::new_ref())
    }
}

impl NamedRangeResolver for Formulas {
    fn resolve_named_range_reference(&self, _: &str) -> Result<Vec<Vec<Value>>, ExcelError> {
        Err(ExcelError::new_name())
    }
}

impl TableResolver for Formulas {
    fn resolve_table_reference(&self, _: &TableReference) -> Result<Box<dyn Table>, ExcelError> {
        Err(ExcelError::new_ref())
    }
}
