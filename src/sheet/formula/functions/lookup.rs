//! Computes the functions that find a value in a range, or give a cell's position.

use std::cmp::Ordering;

use crate::sheet::formula::call::{Call, Function, MANY, function};
use crate::sheet::formula::value::{Array, Outcome, Scalar, Shape, Value, error, number, refuse};
use crate::sheet::formula::wildcards::Wildcards;

pub const ALL: &[Function] = &[
    function("CHOOSE", 2..=MANY, choose).with_branches(),
    function("COLUMN", 0..=1, |call| position(call, Direction::Across)).with_ranges(|_| true),
    function("ROW", 0..=1, |call| position(call, Direction::Down)).with_ranges(|_| true),
    function("HLOOKUP", 3..=4, |call| look_up(call, Direction::Across)).with_ranges(|at| at == 1),
    function("VLOOKUP", 3..=4, |call| look_up(call, Direction::Down)).with_ranges(|at| at == 1),
    function("INDEX", 2..=3, index).with_ranges(|at| at == 0),
    function("MATCH", 2..=3, find_match).with_ranges(|at| at == 1),
    function("XLOOKUP", 3..=6, cross_look_up).with_ranges(|at| (1..=3).contains(&at)),
];

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Down,
    Across,
}

impl Direction {
    /// Of a single row or column.
    fn of(line: &Value) -> Option<Direction> {
        match line.shape().size() {
            (_, 1) => Some(Direction::Down),
            (1, _) => Some(Direction::Across),
            _ => None,
        }
    }

    /// Turns (along, sideways) into (row, column), and back.
    fn turned<T>(self, (a, b): (T, T)) -> (T, T) {
        if self == Direction::Down { (a, b) } else { (b, a) }
    }

    /// The stored cells of the first column or row, with their indexes.
    fn line(self, range: &Value) -> impl DoubleEndedIterator<Item = (usize, &Scalar)> {
        let (along, _) = self.turned((range.shape().rows, range.shape().columns));
        (0..along.stored).map(move |at| {
            let (row, column) = self.turned((at, 0));
            (at, range.get(row, column))
        })
    }
}

fn choose(call: &Call) -> Outcome {
    let at = call.count(0, 1)?;
    if at < call.len() { call.value(at).cloned() } else { error("#VALUE!") }
}

fn position(call: &Call, direction: Direction) -> Outcome {
    if call.len() == 0 {
        return number(f64::from(direction.turned((call.cell.0, call.cell.1.into())).0 + 1));
    }
    let reference = call.range(0)?;
    let area = if let Value::Many(array) = reference { array.area } else { None };
    let Some(area) = area else { return refuse("it asks for the position of a computed range") };
    let (first, _) = direction.turned((area.top, area.left.into()));
    let (rows, columns) = direction.turned((direction.turned(reference.shape().size()).0, 1));
    Array::build(Shape::full(rows, columns), None, |row, column| {
        Ok(Scalar::Number((first as usize + row + column + 1) as f64))
    })
}

fn index(call: &Call) -> Outcome {
    let (range, first) = (call.value(0)?, call.count(1, 0)?);
    let (row, column) = match Direction::of(range) {
        _ if call.len() == 3 => (first, call.count(2, 0)?),
        Some(direction) => direction.turned((first, 1)),
        None => return refuse("it gives INDEX one position in a range of several rows and columns"),
    };
    let (rows, columns) = range.shape().size();
    if row > rows || column > columns { error("#REF!") } else { range.part(row.checked_sub(1), column.checked_sub(1)) }
}

fn find_exact<'a>(
    wanted: &Scalar,
    line: impl Iterator<Item = (usize, &'a Scalar)>,
    with_wildcards: bool,
) -> Outcome<Option<usize>> {
    let wildcards = match wanted {
        Scalar::Text(text) if with_wildcards && text.contains(['*', '?', '~']) => Some(Wildcards::new(text)),
        _ => None,
    };
    for (at, cell) in line.filter(|(_, cell)| cell.is_same_kind(wanted)) {
        let is_it = match (&wildcards, cell) {
            (Some(wildcards), Scalar::Text(text)) => wildcards.covers(text),
            _ => cell.equals(wanted)?,
        };
        if is_it {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// Finds the last cell that does not come after the wanted value. `order` is that of each cell to the next one.
/// Excel halves the range, so in one that is not sorted its result is a matter of chance.
fn find_in_sorted<'a>(
    wanted: &Scalar,
    line: impl Iterator<Item = (usize, &'a Scalar)>,
    order: Ordering,
) -> Outcome<Option<usize>> {
    let (mut found, mut previous): (_, Option<&Scalar>) = (None, None);
    for (at, cell) in line.filter(|(_, cell)| cell.is_same_kind(wanted)) {
        if previous.replace(cell).map(|previous| cell.compare(previous)).transpose()? == Some(order) {
            return refuse("it looks for the nearest value in a range that is not sorted");
        }
        if wanted.compare(cell)? != order {
            found = Some(at);
        }
    }
    Ok(found)
}

/// As MATCH finds: `kind` 0 is exact, 1 is for rising values, and -1 for falling ones.
fn find(call: &Call, direction: Direction, kind: f64) -> Outcome<usize> {
    let (wanted, line) = (call.scalar(0)?.valid()?, direction.line(call.range(1)?));
    let found = match kind {
        _ if *wanted == Scalar::Empty => None,
        0.0 => find_exact(wanted, line, true)?,
        kind => find_in_sorted(wanted, line, 0f64.total_cmp(&kind))?,
    };
    found.map_or(error("#N/A"), Ok)
}

fn find_match(call: &Call) -> Outcome {
    let Some(direction) = Direction::of(call.range(1)?) else { return error("#N/A") };
    number(find(call, direction, call.number_or(2, 1.0)?)? as f64 + 1.0)
}

fn look_up(call: &Call, direction: Direction) -> Outcome {
    let is_approximate = call.len() == 3 || call.truth(3)?;
    let (along, sideways) = (find(call, direction, is_approximate.into())?, call.count(2, 1)? - 1);
    let (range, (row, column)) = (call.range(1)?, direction.turned((along, sideways)));
    if sideways < direction.turned(range.shape().size()).1 {
        range.part(Some(row), Some(column))
    } else {
        error("#REF!")
    }
}

fn cross_look_up(call: &Call) -> Outcome {
    let (wanted, keys, results) = (call.scalar(0)?.valid()?, call.range(1)?, call.range(2)?);
    let length = |direction: Direction, range: &Value| direction.turned(range.shape().size()).0;
    let direction = Direction::of(keys).filter(|&direction| length(direction, keys) == length(direction, results));
    let Some(direction) = direction else { return error("#VALUE!") };
    let mut line: Vec<_> = direction.line(keys).collect();
    match if call.has(5) { call.number(5)? } else { 1.0 } {
        1.0 => {}
        -1.0 if *wanted != Scalar::Empty => line.reverse(),
        // A search by halving finds the same cell, if the range is sorted and no key repeats.
        mode @ (2.0 | -2.0) if line.iter().filter(|(_, cell)| cell.equals(wanted).unwrap_or(false)).count() <= 1 => {
            find_in_sorted(wanted, line.iter().copied(), 0f64.total_cmp(&mode))?;
        }
        _ => return refuse("tapsheet does not compute XLOOKUP with this search mode"),
    }
    let found = match call.number_or(4, 0.0)? {
        mode @ (0.0 | 2.0) => find_exact(wanted, line.into_iter(), mode == 2.0)?,
        mode @ (1.0 | -1.0) => find_nearest(wanted, &line, mode.total_cmp(&0.0))?,
        _ => return error("#VALUE!"),
    };
    match found.map(|at| direction.turned((Some(at), None))) {
        Some((row, column)) => results.part(row, column),
        None if call.has(3) => call.value(3).cloned(),
        None => error("#N/A"),
    }
}

/// Finds the wanted value, or else the nearest one on this side of it.
fn find_nearest(wanted: &Scalar, line: &[(usize, &Scalar)], side: Ordering) -> Outcome<Option<usize>> {
    let mut best: Option<(usize, &Scalar)> = None;
    for &(at, cell) in line.iter().filter(|(_, cell)| !matches!(cell, Scalar::Empty | Scalar::Error(_))) {
        let is_nearer = best.map_or(Ok(side), |(_, best)| best.compare(cell))? == side;
        if is_nearer && wanted.compare(cell)? != side {
            best = Some((at, cell));
        }
    }
    Ok(best.map(|(at, _)| at))
}
