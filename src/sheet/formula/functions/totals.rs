//! Computes the functions that sum or count ranges, with or without criteria.

use std::cmp::Ordering;

use crate::sheet::format::locale::Viewer;
use crate::sheet::formula::call::{Call, Function, MANY, function};
use crate::sheet::formula::convert::{add, parse_number, parse_truth};
use crate::sheet::formula::value::{Failure, Outcome, Scalar, Shape, Value, error, number, refuse};
use crate::sheet::formula::wildcards::Wildcards;

const fn total(name: &'static str, run: fn(&Call) -> Outcome) -> Function {
    function(name, 1..=MANY, run).with_ranges(|_| true)
}

pub const ALL: &[Function] = &[
    total("AVERAGE", average),
    total("COUNT", |call| count(call, is_number)),
    total("COUNTA", |call| count(call, |_, value, cell| matches!(value, Value::One(_)) || *cell != Scalar::Empty)),
    total("MAX", |call| fold(call, f64::max)),
    total("MIN", |call| fold(call, f64::min)),
    total("PRODUCT", product),
    total("SUM", |call| number(sum(&numbers(call)?))),
    total("SUMPRODUCT", sum_of_products),
    function("COUNTIF", 2..=2, |call| sum_if(call, None, 0..2)).with_ranges(|at| at == 0),
    function("COUNTIFS", 2..=MANY, |call| sum_if(call, None, 0..call.len())).with_ranges(|at| at % 2 == 0),
    function("SUMIF", 2..=3, |call| sum_if(call, Some(if call.has(2) { 2 } else { 0 }), 0..2))
        .with_ranges(|at| at != 1),
    function("SUMIFS", 3..=MANY, |call| sum_if(call, Some(0), 1..call.len())).with_ranges(|at| at == 0 || at % 2 == 1),
];

/// The numbers among the arguments, each with how often it occurs. Texts and truth values in ranges are skipped.
fn numbers(call: &Call) -> Outcome<Vec<(f64, usize)>> {
    let mut numbers = Vec::new();
    for at in 0..call.len() {
        let value = call.value(at)?;
        for (cell, times) in value.cells() {
            if matches!((value, cell.valid()?), (Value::One(_), _) | (_, Scalar::Number(_))) {
                numbers.push((cell.to_number(call.viewer)?, times));
            }
        }
    }
    Ok(numbers)
}

fn sum(numbers: &[(f64, usize)]) -> f64 {
    numbers.iter().map(|&(number, times)| number * times as f64).fold(0.0, add)
}

fn average(call: &Call) -> Outcome {
    let numbers = numbers(call)?;
    let count: usize = numbers.iter().map(|(_, times)| times).sum();
    if count == 0 { error("#DIV/0!") } else { number(sum(&numbers) / count as f64) }
}

fn fold(call: &Call, pick: fn(f64, f64) -> f64) -> Outcome {
    number(numbers(call)?.into_iter().map(|(number, _)| number).reduce(pick).unwrap_or(0.0))
}

fn product(call: &Call) -> Outcome {
    let factors = numbers(call)?.into_iter().map(|(number, times)| number.powf(times as f64));
    number(factors.reduce(|a, b| a * b).unwrap_or(0.0))
}

fn is_number(viewer: Viewer, value: &Value, cell: &Scalar) -> bool {
    match value {
        Value::One(_) => !matches!(cell.to_number(viewer), Err(Failure::Error(_))),
        Value::Many(_) => matches!(cell, Scalar::Number(_)),
    }
}

fn count(call: &Call, counts: fn(Viewer, &Value, &Scalar) -> bool) -> Outcome {
    let mut count = 0;
    for at in 0..call.len() {
        let value = call.value(at)?;
        count +=
            value.cells().filter(|(cell, _)| counts(call.viewer, value, cell)).map(|(_, times)| times).sum::<usize>();
    }
    number(count as f64)
}

/// The shape that all these ranges share, or `None` if their sizes differ.
fn common_shape(ranges: &[&Value]) -> Option<Shape> {
    let first = ranges[0].shape();
    let mut shapes = ranges.iter().map(|range| range.shape());
    shapes.try_fold(first, |all, shape| all.joined(shape).ok().filter(|_| shape.size() == first.size()))
}

fn sum_of_products(call: &Call) -> Outcome {
    let ranges = (0..call.len()).map(|at| call.value(at)).collect::<Outcome<Vec<_>>>()?;
    let Some(shape) = common_shape(&ranges) else { return error("#VALUE!") };
    let mut sum = 0.0;
    for (row, column, times) in shape.places() {
        let mut product = times as f64;
        for range in &ranges {
            product *= if let Scalar::Number(factor) = range.get(row, column).valid()? { *factor } else { 0.0 };
        }
        sum = add(sum, product);
    }
    number(sum)
}

/// Sums the range at `summed`, or else counts, where every pair of a range and a criterion holds.
fn sum_if(call: &Call, summed: Option<usize>, pairs: std::ops::Range<usize>) -> Outcome {
    if pairs.len() % 2 == 1 {
        return refuse("it has a range without a criterion");
    }
    let summed = summed.map(|at| call.range(at)).transpose()?;
    let pair = |at: usize| Ok((call.range(at)?, Criterion::new(call.scalar(at + 1)?, call.viewer)?));
    let pairs = pairs.step_by(2).map(pair).collect::<Outcome<Vec<_>>>()?;
    let ranges: Vec<&Value> = pairs.iter().map(|(range, _)| *range).chain(summed).collect();
    let Some(shape) = common_shape(&ranges) else { return refuse("it combines ranges of different sizes") };
    let mut sum = 0.0;
    'cells: for (row, column, times) in shape.places() {
        for (range, criterion) in &pairs {
            if !criterion.holds(range.get(row, column), call.viewer)? {
                continue 'cells;
            }
        }
        if let Scalar::Number(value) =
            summed.map_or(Ok(&Scalar::Number(1.0)), |range| range.get(row, column).valid())?
        {
            sum = add(sum, value * times as f64);
        }
    }
    number(sum)
}

/// Such as `5`, `">5"`, `"<>nut"` or `"b*"`.
struct Criterion {
    operator: &'static str,
    operand: Scalar,
    wildcards: Option<Wildcards>,
    /// Set if the operand is a text in which Excel may read a date or an amount.
    doubt: Option<Failure>,
}

impl Criterion {
    fn new(given: &Scalar, viewer: Viewer) -> Outcome<Criterion> {
        let plain = |operator, operand| Ok(Criterion { operator, operand, wildcards: None, doubt: None });
        let text = match given {
            Scalar::Text(text) => text,
            Scalar::Empty => return plain("", Scalar::Number(0.0)),
            other => return plain("", other.clone()),
        };
        let operator = ["<=", ">=", "<>", "<", ">", "="].into_iter().find(|sign| text.starts_with(sign)).unwrap_or("");
        let operand = &text[operator.len()..];
        match (parse_number(operand, viewer), parse_truth(operand, viewer)) {
            (Ok(number), _) => plain(operator, Scalar::Number(number)),
            (_, Some(truth)) => plain(operator, Scalar::Truth(truth)),
            (Err(failure), None) => {
                let doubt = Some(failure)
                    .filter(|failure| matches!(failure, Failure::Refused(_)) && !operand.contains(['*', '?']));
                Ok(Criterion {
                    operator,
                    operand: Scalar::Text(operand.into()),
                    wildcards: Some(Wildcards::new(operand)),
                    doubt,
                })
            }
        }
    }

    fn holds(&self, cell: &Scalar, viewer: Viewer) -> Outcome<bool> {
        if let (Some(doubt), Scalar::Number(_)) = (&self.doubt, cell) {
            return Err(doubt.clone());
        }
        let holds_for: fn(Ordering) -> bool = match self.operator {
            "<" => Ordering::is_lt,
            "<=" => Ordering::is_le,
            ">" => Ordering::is_gt,
            ">=" => Ordering::is_ge,
            operator => return Ok(self.is_equal(cell, viewer)? != (operator == "<>")),
        };
        Ok(cell.is_same_kind(&self.operand) && holds_for(cell.compare(&self.operand)?))
    }

    fn is_equal(&self, cell: &Scalar, viewer: Viewer) -> Outcome<bool> {
        Ok(match (&self.operand, cell) {
            // "" means an empty cell or the empty text. "=" and "<>" speak only of empty cells.
            (Scalar::Text(wanted), Scalar::Empty) => wanted.is_empty(),
            (Scalar::Text(wanted), Scalar::Text(text)) if wanted.is_empty() => {
                text.is_empty() && self.operator.is_empty()
            }
            (Scalar::Text(_), Scalar::Text(text)) => self.wildcards.as_ref().is_some_and(|wanted| wanted.covers(text)),
            (Scalar::Text(wanted) | Scalar::Error(wanted), Scalar::Error(name)) => wanted == name,
            // Excel counts the text "5" as equal to 5, and also as different from it.
            (Scalar::Number(wanted), Scalar::Text(text)) => {
                self.operator != "<>" && parse_number(text, viewer).is_ok_and(|number| number == *wanted)
            }
            (wanted, cell) => wanted.is_same_kind(cell) && wanted.equals(cell)?,
        })
    }
}
