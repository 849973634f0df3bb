//! Describes a function, and gives it its arguments.

use std::ops::RangeInclusive;

use super::value::{Array, Outcome, Scalar, Shape, Value, caught, error, refuse};
use crate::sheet::format::locale::Viewer;

/// Excel's limit for a function's arguments.
pub const MANY: usize = 255;

pub struct Function {
    pub name: &'static str,
    pub arguments: RangeInclusive<usize>,
    pub ranges: Ranges,
    pub run: fn(&Call) -> Outcome,
}

/// Which arguments a function takes as whole ranges. Given an array anywhere else, it runs once for each cell.
#[derive(Clone, Copy)]
pub enum Ranges {
    At(fn(usize) -> bool),
    /// It passes one of the later arguments on, unless the first one is an array.
    Branches,
}

/// A function of single values.
pub const fn function(name: &'static str, arguments: RangeInclusive<usize>, run: fn(&Call) -> Outcome) -> Function {
    Function { name, arguments, ranges: Ranges::At(|_| false), run }
}

impl Function {
    pub const fn with_ranges(self, at: fn(usize) -> bool) -> Function {
        Function { ranges: Ranges::At(at), ..self }
    }

    pub const fn with_branches(self) -> Function {
        Function { ranges: Ranges::Branches, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// An argument that was refused counts only if the function uses it.
    pub arguments: &'a [Outcome],
    pub viewer: Viewer,
    /// The row and column of the formula's own cell.
    pub cell: (u32, u16),
}

impl Call<'_> {
    /// Runs a function or an operator, once or for each cell of its array arguments.
    pub fn apply(&self, ranges: Ranges, run: impl Fn(&Call) -> Outcome) -> Outcome {
        let is_array = |argument: &Outcome| argument.as_ref().is_ok_and(|value| !value.shape().is_single());
        let is_spread = |at: usize| {
            is_array(&self.arguments[at])
                && match ranges {
                    Ranges::At(takes_range) => !takes_range(at),
                    Ranges::Branches => is_array(&self.arguments[0]),
                }
        };
        let spread: Vec<usize> = (0..self.len()).filter(|&at| is_spread(at)).collect();
        if spread.is_empty() {
            return caught(run(self));
        }
        let shape = spread.iter().try_fold(Shape::full(1, 1), |shape, &at| shape.joined(self.value(at)?.shape()))?;
        Array::build(shape, None, |row, column| {
            let mut arguments = self.arguments.to_vec();
            for &at in &spread {
                arguments[at] = Ok(Value::One(self.value(at)?.get(row, column).clone()));
            }
            caught(run(&Call { arguments: &arguments, ..*self }))?.single().cloned()
        })
    }

    pub fn len(&self) -> usize {
        self.arguments.len()
    }

    pub fn value(&self, at: usize) -> Outcome<&Value> {
        self.arguments[at].as_ref().map_err(Clone::clone)
    }

    /// Whether the argument is there, and is not left empty as in `F(1,,2)`.
    pub fn has(&self, at: usize) -> bool {
        !matches!(self.arguments.get(at), None | Some(Ok(Value::One(Scalar::Empty))))
    }

    /// It may be an error value.
    pub fn scalar(&self, at: usize) -> Outcome<&Scalar> {
        self.value(at)?.single()
    }

    /// A range or an array. An error in its place is passed on.
    pub fn range(&self, at: usize) -> Outcome<&Value> {
        match self.value(at)? {
            Value::One(scalar) => scalar.valid().and(refuse("it gives a single value where a range is needed")),
            range => Ok(range),
        }
    }

    pub fn number(&self, at: usize) -> Outcome<f64> {
        self.scalar(at)?.to_number(self.viewer)
    }

    pub fn number_or(&self, at: usize, default: f64) -> Outcome<f64> {
        if at < self.len() { self.number(at) } else { Ok(default) }
    }

    /// A count or a position, which must be at least `least`. A missing one is 1.
    pub fn count(&self, at: usize, least: usize) -> Outcome<usize> {
        let count = self.number_or(at, 1.0)?;
        if count < least as f64 { error("#VALUE!") } else { Ok(count as usize) }
    }

    pub fn text(&self, at: usize) -> Outcome<String> {
        self.scalar(at)?.to_text(self.viewer)
    }

    pub fn truth(&self, at: usize) -> Outcome<bool> {
        self.scalar(at)?.to_truth(self.viewer)
    }
}
