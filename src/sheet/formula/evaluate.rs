//! Evaluates the syntax tree of one formula: its literals, references, operators and calls.

use std::sync::PoisonError;

use formualizer_common::LiteralValue;
use formualizer_parse::parser::{ASTNode, ASTNodeType as Node, BinaryOperator, ReferenceType, UnaryOperator};

use super::call::{Call, Ranges};
use super::convert::add;
use super::functions;
use super::store::{Formula, Formulas};
use super::value::{Array, Extent, Outcome, Scalar, Shape, Value, caught, error, number, refuse, text, truth};
use crate::sheet::grid::{Area, CellError, Stored};

/// This keeps the recursion within a thread's stack.
const DEEPEST: usize = 200;
/// Many formulas look things up in the same few ranges.
const CACHED_RANGES: usize = 32;

impl Formulas {
    /// The stale formulas that this one reads must have been computed.
    pub(super) fn evaluate(&self, node: &ASTNode, formula: &Formula, depth: usize) -> Outcome {
        if depth > DEEPEST {
            return refuse("it is nested too deeply");
        }
        let inner = |node: &ASTNode| self.evaluate(node, formula, depth + 1);
        let apply = |arguments: &[Outcome], ranges, run: &dyn Fn(&Call) -> Outcome| {
            Call { arguments, viewer: self.viewer, cell: formula.at }.apply(ranges, run)
        };
        let no_ranges = Ranges::At(|_| false);
        match &node.node_type {
            Node::Literal(value) => caught(literal(value)),
            Node::Omitted => Ok(Value::One(Scalar::Empty)),
            Node::Reference { original, reference } => match self.area_of(reference, formula.sheet) {
                Some((sheet, area)) => self.range(sheet, area),
                None => refuse(format!("tapsheet cannot follow the reference {original}")),
            },
            Node::UnaryOp { op, expr } => apply(&[inner(expr)], no_ranges, &|call| unary(op, call)),
            Node::BinaryOp { op, left, right } => {
                apply(&[inner(left), inner(right)], no_ranges, &|call| binary(op, call))
            }
            Node::Function { name, args } => match functions::named(name) {
                Some(function) if function.arguments.contains(&args.len()) => {
                    apply(&args.iter().map(inner).collect::<Vec<_>>(), function.ranges, &function.run)
                }
                _ => refuse(format!("tapsheet does not compute {name} with {} arguments", args.len())),
            },
            Node::Array(rows)
                if rows
                    .first()
                    .is_some_and(|first| !first.is_empty() && rows.iter().all(|row| row.len() == first.len())) =>
            {
                let cell = |row: usize, column: usize| inner(&rows[row][column])?.single().cloned();
                Array::build(Shape::full(rows.len(), rows[0].len()), None, cell)
            }
            Node::Array(_) | Node::Call { .. } => refuse("tapsheet cannot parse it"),
        }
    }

    fn area_of(&self, reference: &ReferenceType, home: usize) -> Option<(usize, Area)> {
        let (sheet, [top, left, bottom, right]) = match reference {
            ReferenceType::Cell { sheet, row, col, .. } => (sheet, [*row, *col, *row, *col].map(Some)),
            ReferenceType::Range { sheet, start_row, start_col, end_row, end_col, .. } => {
                (sheet, [*start_row, *start_col, *end_row, *end_col])
            }
            _ => return None,
        };
        let sheet = sheet.as_deref().map_or(Some(home), |name| self.sheet_named(name))?;
        let span = |first: Option<u32>, last: Option<u32>, most: u32| {
            let (first, last) = (first.unwrap_or(1).clamp(1, most) - 1, last.unwrap_or(most).clamp(1, most) - 1);
            (first.min(last), first.max(last))
        };
        let ((top, bottom), (left, right)) = (span(top, bottom, Area::ROWS), span(left, right, Area::COLUMNS.into()));
        Some((sheet, Area { top, left: left as u16, bottom, right: right as u16 }))
    }

    fn range(&self, sheet: usize, area: Area) -> Outcome {
        let cell = |row: usize, column: usize| Ok(self.cell(sheet, area.top + row as u32, area.left + column as u16));
        if area.size() == 1 {
            return Array::build(Shape::full(1, 1), Some(area), cell);
        }
        let mut ranges = self.ranges.lock().unwrap_or_else(PoisonError::into_inner);
        if ranges.len() >= CACHED_RANGES {
            ranges.clear();
        }
        ranges.entry((sheet, area)).or_insert_with(|| Array::build(self.shape(sheet, area), Some(area), cell)).clone()
    }

    /// A range as large as a whole row is stored only up to its last filled row and column, and one more.
    fn shape(&self, sheet: usize, area: Area) -> Shape {
        if area.size() < Area::COLUMNS.into() {
            return Shape::full((area.bottom - area.top + 1) as usize, (area.right - area.left + 1).into());
        }
        let rows = &self.sheets[sheet].1.rows;
        let rows = &rows
            [rows.partition_point(|(row, _)| *row < area.top)..rows.partition_point(|(row, _)| *row <= area.bottom)];
        let extent = |first: u32, last: u32, last_filled: Option<u32>| {
            let end = last_filled.map_or(first, |filled| (filled + 1).clamp(first, last));
            Extent { length: (last - first + 1) as usize, stored: (end - first + 1) as usize }
        };
        let right = rows.iter().filter_map(|(_, slots)| Some(slots.last()?.column.into())).max();
        Shape {
            rows: extent(area.top, area.bottom, rows.last().map(|(row, _)| *row)),
            columns: extent(area.left.into(), area.right.into(), right),
        }
    }

    fn cell(&self, sheet: usize, row: u32, column: u16) -> Scalar {
        let grid = &self.sheets[sheet].1;
        let formula = grid.formulas.get(&(row, column)).map(|&number| &self.all[number]);
        if let Some(stale) = formula.filter(|formula| formula.stale) {
            // Only `ROW(A1)` and `COLUMN(A1)` name a cell that is not computed yet, and they ignore its value.
            let computed = stale.result.get().and_then(|result| result.as_ref().ok());
            return computed.map_or(Scalar::Error("#REF!".into()), |computed| computed.value.clone());
        }
        let Some(slot) = grid.get(row, column) else { return Scalar::Empty };
        match slot.stored {
            _ if slot.flaw == Some(CellError::Error) => Scalar::Error(grid.texts.get(slot.text).into()),
            Stored::Text => Scalar::Text(grid.texts.get(slot.value as u32).into()),
            Stored::Boolean => Scalar::Truth(slot.value != 0.0),
            _ => Scalar::Number(slot.value),
        }
    }
}

fn literal(value: &LiteralValue) -> Outcome {
    match value {
        LiteralValue::Int(whole) => number(*whole as f64),
        LiteralValue::Number(value) => number(*value),
        LiteralValue::Text(value) => text(value),
        LiteralValue::Boolean(value) => truth(*value),
        LiteralValue::Error(cause) => error(&cause.kind.to_string()),
        LiteralValue::Empty => Ok(Value::One(Scalar::Empty)),
        _ => refuse("tapsheet cannot parse it"),
    }
}

fn unary(operator: &UnaryOperator, call: &Call) -> Outcome {
    match operator {
        UnaryOperator::Plus => call.value(0).cloned(),
        UnaryOperator::Minus => number(-call.number(0)?),
        UnaryOperator::Percent => number(call.number(0)? / 100.0),
        _ => refuse(format!("tapsheet does not compute the operator {operator}")),
    }
}

fn binary(operator: &BinaryOperator, call: &Call) -> Outcome {
    let numbers = || Ok((call.number(0)?, call.number(1)?));
    let order = || call.scalar(0)?.compare(call.scalar(1)?);
    let equals = || call.scalar(0)?.equals(call.scalar(1)?);
    match operator {
        BinaryOperator::Add => numbers().and_then(|(a, b)| number(add(a, b))),
        BinaryOperator::Subtract => numbers().and_then(|(a, b)| number(add(a, -b))),
        BinaryOperator::Multiply => numbers().and_then(|(a, b)| number(a * b)),
        BinaryOperator::Divide => numbers().and_then(|(a, b)| if b == 0.0 { error("#DIV/0!") } else { number(a / b) }),
        BinaryOperator::Power => functions::power(call),
        BinaryOperator::Concat => text([call.text(0)?, call.text(1)?].concat()),
        BinaryOperator::Equal => truth(equals()?),
        BinaryOperator::NotEqual => truth(!equals()?),
        BinaryOperator::Less => truth(order()?.is_lt()),
        BinaryOperator::LessEqual => truth(order()?.is_le()),
        BinaryOperator::Greater => truth(order()?.is_gt()),
        BinaryOperator::GreaterEqual => truth(order()?.is_ge()),
        _ => refuse("it joins or intersects ranges"),
    }
}
