//! Computes stale formulas, each after the formulas that it reads.

use std::collections::HashSet;

use super::functions;
use super::reads::Reads;
use super::store::{Computed, Formula, Formulas};
use super::value::{Failure, Scalar};
use crate::base::CellRef;
use crate::sheet::format::Content;

impl Formulas {
    /// Gives a stale formula its result, and first those that it reads. A chain of them may be thousands long.
    pub(super) fn compute(&self, number: usize) {
        let is_due = |number: usize| self.all[number].stale && self.all[number].result.get().is_none();
        let mut begun = HashSet::new();
        let mut stack = vec![(number, None)];
        while let Some((number, reads)) = stack.pop() {
            let formula = &self.all[number];
            if let Some(reads) = reads {
                let result = self.result_of(formula, &reads);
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

    /// The error says why there is no result.
    fn result_of(&self, formula: &Formula, reads: &Reads) -> Result<Computed, String> {
        if let Some(function) = reads.functions.iter().find(|function| functions::named(function).is_none()) {
            return Err(format!("tapsheet does not compute the function {function}"));
        }
        if let Some(obstacle) = &reads.obstacle {
            return Err(format!("tapsheet cannot follow the reference {obstacle}"));
        }
        for input in self.inputs(reads).map(|number| &self.all[number]).filter(|input| input.stale) {
            let cell = CellRef { sheet: self.sheets[input.sheet].0.clone(), row: input.at.0, column: input.at.1 };
            match input.result.get() {
                None => return Err(format!("it has a circular reference through {cell}")),
                Some(Err(why)) if why.starts_with("it ") => return Err(why.clone()),
                Some(Err(why)) => return Err(format!("it needs {cell}, and {why}")),
                Some(Ok(_)) => {}
            }
        }
        let tree =
            formualizer_parse::parser::parse(format!("={}", reads.expanded)).map_err(|_| "tapsheet cannot parse it")?;
        let value = match self.evaluate(&tree, formula, 0).and_then(|value| value.single().cloned()) {
            Ok(Scalar::Empty) => Scalar::Number(0.0),
            Ok(value) => value,
            Err(Failure::Error(name)) => Scalar::Error(name),
            Err(Failure::Refused(why)) => return Err(why),
        };
        let content = match &value {
            Scalar::Text(text) => Content::Text(text),
            Scalar::Number(number) => Content::Number(*number),
            Scalar::Truth(truth) => Content::Truth(*truth),
            Scalar::Error(name) => Content::Error(name),
            Scalar::Empty => Content::Text(""),
        };
        let shown = formula.format.show(content, self.viewer);
        Ok(Computed { text: shown.text.into(), stored: shown.stored, flaw: shown.flaw, value })
    }
}
