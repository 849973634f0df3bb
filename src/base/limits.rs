//! Compares the number or the time in a text with limits. Where a text has two meanings, both must give one verdict.

use std::fmt;

use chrono::{Local, Timelike};

use super::number::NoNumber;
use super::problem::Problem;
use super::quantity::{Quantity, wrong_use_of_now};
use super::time_text::{DAY_S, HOUR_S, MINUTE_S, TimeForm};

/// The fields of `24:00`. A time of two fields that is as large cannot be hours and minutes of a day.
const DAY_IN_FIELDS: f64 = DAY_S / MINUTE_S;

const CLOCK: &str = "<<now>>";

/// Why a text has no verdict.
#[derive(Debug, PartialEq)]
pub(super) enum NotCompared {
    NoDigits,
    Because(String),
}

impl From<NoNumber> for NotCompared {
    fn from(why: NoNumber) -> NotCompared {
        if why == NoNumber::NoDigits { NotCompared::NoDigits } else { NotCompared::Because(why.to_string()) }
    }
}

/// Both limits are included and have one form. One may be infinite.
#[derive(Clone, Debug)]
pub struct Limits {
    least: Quantity,
    most: Quantity,
    /// The target and the tolerance, if it was given so.
    near: Option<(f64, f64)>,
    /// As a cell would hold it.
    written: String,
}

impl Limits {
    pub fn at_least(least: Quantity) -> Limits {
        Limits { written: format!("<<min {least}>>"), most: least.map(|_| f64::INFINITY), least, near: None }
    }

    pub fn at_most(most: Quantity) -> Limits {
        Limits { written: format!("<<max {most}>>"), least: most.map(|_| f64::NEG_INFINITY), most, near: None }
    }

    pub fn above(limit: Quantity) -> Limits {
        Limits { written: format!("<<above {limit}>>"), ..Limits::at_least(limit.map(f64::next_up)) }
    }

    pub fn below(limit: Quantity) -> Limits {
        Limits { written: format!("<<below {limit}>>"), ..Limits::at_most(limit.map(f64::next_down)) }
    }

    /// Times of day may lie on both sides of midnight, as `23:50` and `0:10` do.
    pub fn between(least: Quantity, most: Quantity) -> Result<Limits, Problem> {
        if least.clock_period_s != most.clock_period_s {
            return Err(wrong_use_of_now());
        }
        let written = format!("<<between {least} {most}>>");
        let is_empty = Problem::new(format!("nothing is between {least} and {most}")).help("put the lower limit first");
        let [least, most] = least.in_common(most)?;
        if (0..2).any(|index| least.meanings[index] <= most.meanings[index]) {
            return Ok(Limits { least, most, near: None, written });
        }
        let [least, most] = [least, most].map(|limit| {
            let seconds = if limit.last_field_s().is_some() { 1.0 } else { MINUTE_S };
            let time = limit.time.map(|_| TimeForm { is_of_day: true, ..TimeForm::SECONDS });
            Quantity { time, ..limit.map(|value| value * seconds) }
        });
        // Limits that were only swapped would let nearly every time pass, so the span is at most half a day.
        let (from, to) = (least.meanings[0], most.meanings[0]);
        let spans_midnight = least.is_time() && from < DAY_S && to >= 0.0 && to + DAY_S - from <= DAY_S / 2.0;
        if spans_midnight {
            Ok(Limits { least, most: most.map(|to| to + DAY_S), near: None, written })
        } else {
            Err(is_empty)
        }
    }

    pub fn near(target: Quantity, tolerance: Quantity) -> Result<Limits, Problem> {
        if tolerance.meanings[0] < 0.0 {
            return Err(Problem::new("a tolerance cannot be negative").help("write it like <<near 21 0.5>>"));
        }
        let written = format!("<<near {target} {tolerance}>>");
        let near = target.value().zip(tolerance.value()).filter(|_| !target.is_time() && !tolerance.is_time());
        let least = target.clone().plus(tolerance.clone().negative()?)?;
        Ok(Limits { least, most: target.plus(tolerance)?, near, written })
    }

    /// `<<now>>`: the time now, within a minute.
    pub fn clock() -> Limits {
        let [least, most] = [-MINUTE_S, MINUTE_S].map(|error| Quantity::now(24).map(|_| error));
        Limits { least, most, near: None, written: CLOCK.into() }
    }

    pub(super) fn is_clock(&self) -> bool {
        self.written == CLOCK
    }

    /// The tolerance is a share of the target.
    pub fn near_per_cent(target: Quantity, per_cent: Quantity) -> Result<Limits, Problem> {
        let tolerance = target.map(f64::abs).times(per_cent)?.divided_by(Quantity::number(100.0))?;
        Limits::near(target, tolerance)
    }

    pub(super) fn target_and_tolerance(&self) -> Option<(f64, f64)> {
        self.near
    }

    /// The least and the most, if each has one value.
    pub(super) fn values(&self) -> Option<(f64, f64)> {
        self.least.value().zip(self.most.value())
    }

    /// Whether its two values say all that there is to say.
    pub(super) fn is_plain(&self) -> bool {
        let is_inclusive = ["<<min", "<<max", "<<between"].iter().any(|form| self.written.starts_with(form));
        is_inclusive && !self.least.is_time() && self.least.unit.is_empty()
    }

    pub(super) fn counts_from_now(&self) -> bool {
        self.least.clock_period_s.is_some()
    }

    pub(super) fn contain(&self, seen: &str) -> Result<bool, NotCompared> {
        self.contain_at(seen, || Local::now().num_seconds_from_midnight().into())
    }

    /// `now` gives the seconds since midnight.
    fn contain_at(&self, seen: &str, now: impl Fn() -> f64) -> Result<bool, NotCompared> {
        if !self.least.is_time() {
            return self.contain_number(&Quantity::read_number(seen)?);
        }
        let seen = Quantity::time(seen)?;
        let (least, most, value) = (self.least.meanings[0], self.most.meanings[0], seen.meanings[0]);
        let in_day = if seen.last_field_s().is_some() { value } else { value * MINUTE_S };
        let is_in_day = (0.0..DAY_S).contains(&in_day);
        if let Some(period) = self.least.clock_period_s {
            // A clock without seconds shows 14:30 for a whole minute.
            let step = seen.last_field_s().unwrap_or(MINUTE_S);
            let (now, period) = (now(), if seen.is_of_day() { DAY_S } else { period });
            let middle = Some(least.midpoint(most)).filter(|middle| middle.is_finite()).unwrap_or_default();
            let shown = nearest_turn(in_day, now + middle, period);
            return Ok(is_in_day && shown + step > now + least && shown <= now + most);
        }
        if self.least.is_of_day() && least.is_finite() && most.is_finite() {
            return Ok(is_in_day && (least..=most).contains(&nearest_turn(in_day, least.midpoint(most), DAY_S)));
        }
        let verdicts = self.scales(&seen).into_iter().map(|scales| self.contain_time(value, scales));
        let why = "a time of two fields could be minutes and seconds, or hours and minutes: \
                   write the limit with as many fields as the screen shows";
        agreed(verdicts.collect::<Result<Vec<bool>, NotCompared>>()?, why)
    }

    fn contain_number(&self, seen: &Quantity) -> Result<bool, NotCompared> {
        if !self.least.has_unit_of(seen) {
            return Err(NotCompared::Because(format!(
                "it is in {}, and the limit is in {}",
                seen.unit, self.least.unit
            )));
        }
        let holds =
            |index: usize| (self.least.meanings[index]..=self.most.meanings[index]).contains(&seen.meanings[index]);
        agreed([0, 1].map(holds), "its separator could be a decimal point or could group thousands")
    }

    /// The factors that may bring the limits, and a time that was seen, to one unit.
    fn scales(&self, seen: &Quantity) -> Vec<[f64; 2]> {
        let limits = [&self.least, &self.most].map(|limit| limit.meanings[0].abs());
        let largest = limits.into_iter().filter(|limit| limit.is_finite()).fold(0.0, f64::max);
        let value = seen.meanings[0].abs();
        // Two fields are minutes and seconds, unless the other time has hours.
        let meanings = |fields: f64, seconds: f64, is_of_day: bool, as_hours: [f64; 2]| match is_of_day {
            true => vec![as_hours],
            false if seconds < HOUR_S || fields >= DAY_IN_FIELDS => vec![[1.0; 2]],
            false => vec![[1.0; 2], as_hours],
        };
        match (self.least.last_field_s(), seen.last_field_s()) {
            (None, Some(_)) => meanings(largest, value, seen.is_of_day(), [MINUTE_S, 1.0]),
            (Some(_), None) => meanings(value, largest, self.least.is_of_day(), [1.0, MINUTE_S]),
            _ => vec![[1.0; 2]],
        }
    }

    fn contain_time(&self, value: f64, [of_limits, of_value]: [f64; 2]) -> Result<bool, NotCompared> {
        let [least, most] = [&self.least, &self.most].map(|limit| limit.meanings[0] * of_limits);
        let value = value * of_value;
        let day = if self.least.last_field_s().is_some() { DAY_S } else { DAY_IN_FIELDS * of_limits };
        let hour = day / 24.0;
        // A stored time does not say whether it is a duration, or a time of day that midnight has followed.
        let is_late = self.least.was_read && [least, most].iter().any(|limit| (limit - day).abs() <= hour);
        let meanings = [value].into_iter().chain((is_late && (0.0..hour).contains(&value)).then_some(value + day));
        agreed(meanings.map(|value| (least..=most).contains(&value)), "midnight may have passed since it was stored")
    }
}

/// The same position of a clock's hands, in the turn that is nearest to a moment.
fn nearest_turn(position: f64, moment: f64, period: f64) -> f64 {
    position + ((moment - position) / period).round() * period
}

fn agreed(verdicts: impl IntoIterator<Item = bool>, why: &str) -> Result<bool, NotCompared> {
    let mut verdicts = verdicts.into_iter();
    let first = verdicts.next().unwrap_or_default();
    if verdicts.all(|other| other == first) { Ok(first) } else { Err(NotCompared::Because(why.into())) }
}

/// Compares a text with two plain numbers.
pub(super) fn is_between(seen: &str, least: f64, most: f64) -> Result<bool, NotCompared> {
    let [least, most] = [least, most].map(Quantity::number);
    Limits { least, most, near: None, written: String::new() }.contain(seen)
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.written)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(seconds: i64, format: &str) -> String {
        (chrono::NaiveTime::MIN + chrono::Duration::seconds(seconds)).format(format).to_string()
    }

    #[test]
    fn a_clock_is_near_the_time_now_exactly_when_its_error_is_small_at_any_hour() {
        let mut random = fastrand::Rng::with_seed(11);
        let limits = |hours| Limits::near(Quantity::now(hours), Quantity::number(30.0)).unwrap();
        for _ in 0..3000 {
            let now = if random.bool() { random.i64(-90..90).rem_euclid(86_400) } else { random.i64(0..86_400) };
            let error = [0, 1, 30, 31, 95, 3600, 43_200][random.usize(..7)] * if random.bool() { 1 } else { -1 };
            let verdict = |hours, format| limits(hours).contain_at(&clock(now + error, format), || now as f64).unwrap();
            for format in ["%H:%M:%S", "%I:%M:%S %p"] {
                assert_eq!(verdict(24, format), error.abs() <= 30, "{now} {error} {format}");
            }
            for format in ["%H:%M", "%-I:%M %p"].into_iter().filter(|_| error.abs() != 31) {
                assert_eq!(verdict(24, format), error.abs() <= 30, "{now} {error} {format}");
            }
            assert_eq!(verdict(12, "%-I:%M:%S"), error.abs() <= 30 || error.abs() == 43_200, "{now} {error}");
        }
        assert_eq!(limits(24).contain_at("24:00:00", || 0.0), Ok(false));
    }
}
