//! Computes the functions of dates and times, which a workbook stores as a number of days.

use std::collections::HashSet;
use std::sync::LazyLock;

use chrono::{Datelike, Days, Local, NaiveDate, NaiveDateTime};

use crate::sheet::formula::call::{Call, Function, function};
use crate::sheet::formula::value::{Outcome, Scalar, error, number, refuse};

/// The clock is read once, so that all cells of a run agree on the time.
static NOW: LazyLock<NaiveDateTime> = LazyLock::new(|| Local::now().naive_local());

const SECONDS_A_DAY: f64 = 86_400.0;
/// The number of 31 December 9999, Excel's last day.
const LAST_DAY: i64 = 2_958_465;
/// Excel counts a 29 February 1900, so its days before 1 March 1900 differ from the calendar's.
const FIRST_TRUE_DAY: i64 = 61;
/// The days from the start of the 1900 system to that of the 1904 system.
const DAYS_TO_1904: i64 = 1462;

pub const ALL: &[Function] = &[
    function("TODAY", 0..=0, |call| number(call.viewer.serial(*NOW).floor())),
    function("NOW", 0..=0, |call| number(call.viewer.serial(*NOW))),
    function("DATE", 3..=3, date),
    function("YEAR", 1..=1, |call| number(calendar(call)?.year.into())),
    function("MONTH", 1..=1, |call| number(calendar(call)?.month.into())),
    function("DAY", 1..=1, |call| number(calendar(call)?.day.into())),
    function("DAYS", 2..=2, |call| number((day(call, 0)? - day(call, 1)?) as f64)),
    function("EDATE", 2..=2, |call| months_later(call, calendar(call)?.day)),
    function("EOMONTH", 2..=2, |call| months_later(call, 31)),
    function("WEEKDAY", 1..=2, weekday),
    function("WORKDAY", 2..=3, workday).with_ranges(|at| at == 2),
    function("TIME", 3..=3, time),
    function("HOUR", 1..=1, |call| number((seconds(call)? / 3600 % 24) as f64)),
    function("MINUTE", 1..=1, |call| number((seconds(call)? / 60 % 60) as f64)),
    function("SECOND", 1..=1, |call| number((seconds(call)? % 60) as f64)),
];

struct CalendarDate {
    year: i32,
    month: u32,
    day: u32,
}

fn in_range(day: f64) -> Outcome<i64> {
    if (0.0..(LAST_DAY + 1) as f64).contains(&day) { Ok(day as i64) } else { error("#NUM!") }
}

/// The whole days of an argument.
fn day(call: &Call, at: usize) -> Outcome<i64> {
    in_range(call.number(at)?)
}

/// The date of the first argument.
fn calendar(call: &Call) -> Outcome<CalendarDate> {
    let date = |year, month, day| Ok(CalendarDate { year, month, day });
    match day(call, 0)? {
        early @ ..=31 if !call.viewer.from_1904 => date(1900, 1, early as u32),
        early @ ..FIRST_TRUE_DAY if !call.viewer.from_1904 => date(1900, 2, early as u32 - 31),
        days => {
            let found = call.viewer.day_zero() + Days::new(days as u64);
            date(found.year(), found.month(), found.day())
        }
    }
}

/// A month outside 1 to 12 carries into the year.
fn first_of_month(year: f64, month: f64) -> Outcome<NaiveDate> {
    let months = year * 12.0 + month - 1.0;
    let first = NaiveDate::from_ymd_opt((months / 12.0).floor() as i32, months.rem_euclid(12.0) as u32 + 1, 1);
    first.map_or(error("#NUM!"), Ok)
}

fn day_of_month(call: &Call, first: NaiveDate, day: f64) -> Outcome {
    let start = call.viewer.serial(first.into());
    // January and February 1900 lie before Excel's extra day.
    let is_early = !call.viewer.from_1904 && start < FIRST_TRUE_DAY as f64;
    number(in_range(start - f64::from(is_early) + day - 1.0)? as f64)
}

fn date(call: &Call) -> Outcome {
    let (year, month, day) = (call.number(0)?.trunc(), call.number(1)?.trunc(), call.number(2)?.trunc());
    match year {
        0.0..1900.0 => day_of_month(call, first_of_month(year + 1900.0, month)?, day),
        1900.0..10_000.0 => day_of_month(call, first_of_month(year, month)?, day),
        _ => error("#NUM!"),
    }
}

/// This day of a later month, or its last day if it is shorter.
fn months_later(call: &Call, day: u32) -> Outcome {
    let start = calendar(call)?;
    let first = first_of_month(start.year.into(), f64::from(start.month) + call.number(1)?.trunc())?;
    day_of_month(call, first, day.min(first.num_days_in_month().into()).into())
}

/// From 0 for Monday.
fn weekday_of(call: &Call, day: i64) -> i64 {
    (day + if call.viewer.from_1904 { DAYS_TO_1904 } else { 0 } + 5).rem_euclid(7)
}

fn weekday(call: &Call) -> Outcome {
    let from_monday = weekday_of(call, day(call, 0)?);
    number(match call.number_or(1, 1.0)? as i64 {
        1 => (from_monday + 1) % 7 + 1,
        2 => from_monday + 1,
        3 => from_monday,
        // 11 begins the week on Monday, and 17 on Sunday.
        kind @ 11..=17 => (from_monday - (kind - 11)).rem_euclid(7) + 1,
        _ => return error("#NUM!"),
    } as f64)
}

fn workday(call: &Call) -> Outcome {
    let (mut day, count) = (day(call, 0)?, call.number(1)?);
    if count < 0.0 && count.fract() != 0.0 {
        return refuse("it counts back by a part of a working day");
    }
    let mut holidays = HashSet::new();
    for (cell, _) in call.has(2).then(|| call.value(2)).transpose()?.into_iter().flat_map(|range| range.cells()) {
        if *cell != Scalar::Empty {
            holidays.insert(in_range(cell.to_number(call.viewer)?)?);
        }
    }
    in_range(day as f64 + count)?;
    let mut left = count.abs() as u64;
    while left > 0 {
        day = in_range(day as f64 + count.signum())?;
        left -= u64::from(weekday_of(call, day) < 5 && !holidays.contains(&day));
    }
    number(day as f64)
}

fn time(call: &Call) -> Outcome {
    const LARGEST_PART: f64 = 32_767.0;
    let [hours, minutes, seconds] = [call.number(0)?.trunc(), call.number(1)?.trunc(), call.number(2)?.trunc()];
    let total = hours * 3600.0 + minutes * 60.0 + seconds;
    if total < 0.0 || hours.max(minutes).max(seconds) > LARGEST_PART {
        return error("#NUM!");
    }
    number(total % SECONDS_A_DAY / SECONDS_A_DAY)
}

/// The time of day of the first argument, in whole seconds.
fn seconds(call: &Call) -> Outcome<u64> {
    day(call, 0)?;
    Ok((call.number(0)?.fract() * SECONDS_A_DAY).round() as u64)
}
