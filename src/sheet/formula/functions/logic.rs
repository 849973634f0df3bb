//! Computes conditions, and the functions that ask what kind a value is.

use crate::sheet::formula::call::{Call, Function, MANY, function};
use crate::sheet::formula::value::{Outcome, Scalar, Value, error, refuse, truth};

pub const ALL: &[Function] = &[
    function("AND", 1..=MANY, |call| truth(!truths(call)?.contains(&false))).with_ranges(|_| true),
    function("OR", 1..=MANY, |call| truth(truths(call)?.contains(&true))).with_ranges(|_| true),
    function("NOT", 1..=1, |call| truth(!call.truth(0)?)),
    function("TRUE", 0..=0, |_| truth(true)),
    function("FALSE", 0..=0, |_| truth(false)),
    function("NA", 0..=0, |_| error("#N/A")),
    function("IF", 2..=3, choose_by_condition).with_branches(),
    function("IFS", 2..=MANY, first_true),
    function("SWITCH", 3..=MANY, switch),
    function("IFERROR", 2..=2, |call| branch(call, usize::from(call.scalar(0)?.valid().is_err()))).with_branches(),
    function("IFNA", 2..=2, |call| branch(call, usize::from(is_not_available(call.scalar(0)?)))).with_branches(),
    function("ISBLANK", 1..=1, |call| truth(*call.scalar(0)? == Scalar::Empty)),
    function("ISERROR", 1..=1, |call| truth(call.scalar(0)?.valid().is_err())),
    function("ISNA", 1..=1, |call| truth(is_not_available(call.scalar(0)?))),
    function("ISNUMBER", 1..=1, |call| truth(matches!(call.scalar(0)?, Scalar::Number(_)))),
    function("ISTEXT", 1..=1, |call| truth(matches!(call.scalar(0)?, Scalar::Text(_)))),
];

fn is_not_available(value: &Scalar) -> bool {
    matches!(value, Scalar::Error(name) if &**name == "#N/A")
}

/// Texts and empty cells in ranges are skipped.
fn truths(call: &Call) -> Outcome<Vec<bool>> {
    let mut truths = Vec::new();
    for at in 0..call.len() {
        let value = call.value(at)?;
        for (cell, _) in value.cells() {
            match (value, cell) {
                (Value::Many(_), Scalar::Text(_) | Scalar::Empty) => {}
                _ => truths.push(cell.to_truth(call.viewer)?),
            }
        }
    }
    if truths.is_empty() { error("#VALUE!") } else { Ok(truths) }
}

/// An argument that is left out gives 0.
fn branch(call: &Call, at: usize) -> Outcome {
    if call.has(at) { call.value(at).cloned() } else { Ok(Value::One(Scalar::Number(0.0))) }
}

fn choose_by_condition(call: &Call) -> Outcome {
    match call.truth(0)? {
        true => branch(call, 1),
        false if call.len() == 3 => branch(call, 2),
        false => truth(false),
    }
}

fn first_true(call: &Call) -> Outcome {
    if call.len() % 2 == 1 {
        return refuse("it has a condition without a result");
    }
    for at in (0..call.len()).step_by(2) {
        if call.truth(at)? {
            return branch(call, at + 1);
        }
    }
    error("#N/A")
}

fn switch(call: &Call) -> Outcome {
    for at in (1..call.len() - 1).step_by(2) {
        if call.scalar(0)?.equals(call.scalar(at)?)? {
            return branch(call, at + 1);
        }
    }
    if call.len().is_multiple_of(2) { branch(call, call.len() - 1) } else { error("#N/A") }
}
