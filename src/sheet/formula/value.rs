//! Defines the values that formulas compute with: single values, and arrays of them.

use std::sync::Arc;

use crate::sheet::grid::Area;

/// The most cells in one range or array, once the empty rows and columns at its end are left out.
pub const LARGEST_RANGE: u64 = 1_000_000;
/// Excel's limit for the text of a cell.
pub const LONGEST_TEXT: usize = 32_767;

#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Empty,
    Number(f64),
    Text(Arc<str>),
    Truth(bool),
    /// Such as `#N/A`.
    Error(Arc<str>),
}

#[derive(Clone, Debug)]
pub enum Value {
    One(Scalar),
    /// A reference is an array even if it has one cell: `SUM` skips a text in a cell, but not one that it is given.
    Many(Arc<Array>),
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// An error value, which `IFERROR` can catch.
    Error(Arc<str>),
    /// Why tapsheet cannot tell what Excel would give. Nothing catches this.
    Refused(String),
}

pub type Outcome<T = Value> = Result<T, Failure>;

pub fn error<T>(name: &str) -> Outcome<T> {
    Err(Failure::Error(name.into()))
}

pub fn refuse<T>(why: impl Into<String>) -> Outcome<T> {
    Err(Failure::Refused(why.into()))
}

/// Turns an error into a value, as a cell holds it. A refusal stays a failure.
pub fn caught(outcome: Outcome) -> Outcome {
    match outcome {
        Err(Failure::Error(name)) => Ok(Value::One(Scalar::Error(name))),
        other => other,
    }
}

pub fn number(number: f64) -> Outcome {
    // Adding zero turns -0 into 0.
    if number.is_finite() { Ok(Value::One(Scalar::Number(number + 0.0))) } else { error("#NUM!") }
}

pub fn text(text: impl AsRef<str>) -> Outcome {
    let text = text.as_ref();
    if text.chars().count() > LONGEST_TEXT { error("#VALUE!") } else { Ok(Value::One(Scalar::Text(text.into()))) }
}

pub fn truth(truth: bool) -> Outcome {
    Ok(Value::One(Scalar::Truth(truth)))
}

impl Value {
    pub fn shape(&self) -> Shape {
        match self {
            Value::One(_) => Shape::full(1, 1),
            Value::Many(array) => array.shape,
        }
    }

    /// Beyond the stored rows and columns, the last of them repeats.
    pub fn get(&self, row: usize, column: usize) -> &Scalar {
        match self {
            Value::One(scalar) => scalar,
            Value::Many(array) => {
                let Shape { rows, columns } = array.shape;
                &array.cells[row.min(rows.stored - 1) * columns.stored + column.min(columns.stored - 1)]
            }
        }
    }

    pub fn single(&self) -> Outcome<&Scalar> {
        if self.shape().is_single() {
            Ok(self.get(0, 0))
        } else {
            refuse("it gives several values where one is needed")
        }
    }

    /// Each stored cell, with the number of cells that it stands for.
    pub fn cells(&self) -> impl Iterator<Item = (&Scalar, usize)> {
        self.shape().places().map(|(row, column, count)| (self.get(row, column), count))
    }

    /// One row, one column or one cell of an array. `None` keeps all the rows, or all the columns.
    pub fn part(&self, row: Option<usize>, column: Option<usize>) -> Outcome {
        let Shape { rows, columns } = self.shape();
        let narrowed = |extent, index: Option<usize>| if index.is_some() { Extent::full(1) } else { extent };
        let shape = Shape { rows: narrowed(rows, row), columns: narrowed(columns, column) };
        Array::build(shape, None, |down, across| Ok(self.get(row.unwrap_or(down), column.unwrap_or(across)).clone()))
    }
}

#[derive(Debug)]
pub struct Array {
    shape: Shape,
    cells: Vec<Scalar>,
    /// Where it stands, if it is a reference.
    pub area: Option<Area>,
}

impl Array {
    pub fn build(shape: Shape, area: Option<Area>, cell: impl Fn(usize, usize) -> Outcome<Scalar>) -> Outcome {
        // The last row and column only stand for the empty rest.
        let filled = |extent: Extent| (extent.stored - usize::from(extent.stored < extent.length)).max(1) as u64;
        if filled(shape.rows) * filled(shape.columns) > LARGEST_RANGE {
            return refuse(format!("it reads a range of more than {LARGEST_RANGE} cells"));
        }
        let cells = shape.places().map(|(row, column, _)| cell(row, column)).collect::<Outcome<_>>()?;
        Ok(Value::Many(Array { shape, cells, area }.into()))
    }
}

/// The rows of an array, or its columns. Most of `A:A` is empty, so only the first rows are stored, and the last of
/// those stands for all the rest.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub length: usize,
    pub stored: usize,
}

impl Extent {
    fn full(length: usize) -> Extent {
        Extent { length, stored: length }
    }

    fn count_at(self, index: usize) -> usize {
        if index + 1 == self.stored { self.length - index } else { 1 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub rows: Extent,
    pub columns: Extent,
}

impl Shape {
    pub fn full(rows: usize, columns: usize) -> Shape {
        Shape { rows: Extent::full(rows), columns: Extent::full(columns) }
    }

    pub fn size(self) -> (usize, usize) {
        (self.rows.length, self.columns.length)
    }

    pub fn is_single(self) -> bool {
        self.size() == (1, 1)
    }

    /// The shape of a result that combines two arrays cell by cell. A single row or column is repeated.
    pub fn joined(self, other: Shape) -> Outcome<Shape> {
        let join = |a: Extent, b: Extent| match a.length == b.length || a.length.min(b.length) == 1 {
            true => Ok(Extent { length: a.length.max(b.length), stored: a.stored.max(b.stored) }),
            false => refuse("it combines ranges of different sizes"),
        };
        Ok(Shape { rows: join(self.rows, other.rows)?, columns: join(self.columns, other.columns)? })
    }

    /// The row and column of each stored cell, and the number of cells that it stands for.
    pub fn places(self) -> impl Iterator<Item = (usize, usize, usize)> {
        let Shape { rows, columns } = self;
        (0..rows.stored).flat_map(move |row| {
            (0..columns.stored).map(move |column| (row, column, rows.count_at(row) * columns.count_at(column)))
        })
    }
}
