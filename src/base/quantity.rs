//! Defines a number or a time, and computes with it.

use std::cmp::Ordering;
use std::fmt;

use super::number::{NoNumber, read_number, unit_in};
use super::problem::Problem;
use super::time_text::{DAY_S, HOUR_S, MINUTE_S, TimeForm, read_time};

/// A factor within these limits scales a stored value, which keeps its unit. Any other is taken to convert it.
const SCALING_FACTORS: std::ops::RangeInclusive<f64> = 0.5..=2.0;
/// A clock that has wrapped around has moved by at most so many minutes between two readings.
const LONGEST_WRAP_MIN: f64 = 2.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    /// Its value if the screen writes a decimal point, and if it writes a decimal comma. They differ for `1,234`.
    pub(super) meanings: [f64; 2],
    /// What stood beside a number on the screen.
    pub(super) unit: String,
    pub(super) time: Option<TimeForm>,
    /// It comes from a screen, at least in part.
    pub(super) was_read: bool,
    /// It counts from the time now, on a clock that wraps around after so many seconds.
    pub(super) clock_period_s: Option<f64>,
}

impl Quantity {
    pub fn number(value: f64) -> Quantity {
        Quantity { meanings: [value; 2], unit: String::new(), time: None, was_read: false, clock_period_s: None }
    }

    pub fn time(text: &str) -> Result<Quantity, NoNumber> {
        read_time(text).map(|(value, form)| Quantity { time: Some(form), ..Quantity::number(value) })
    }

    /// The time now, whenever it is compared, on a clock of 12 or 24 hours.
    pub fn now(hours: u8) -> Quantity {
        let time = Some(TimeForm { is_of_day: true, ..TimeForm::SECONDS });
        Quantity { time, clock_period_s: Some(f64::from(hours) * HOUR_S), ..Quantity::number(0.0) }
    }

    /// The number, or else the time, in a text of a screen or in a measured figure such as `1.20 ± 0.05 s`.
    pub fn read(text: &str) -> Result<Quantity, NoNumber> {
        let text = text.split(" ± ").next().unwrap_or(text);
        let found = Quantity::read_number(text).or_else(|why| Quantity::time(text).or(Err(why)));
        found.map(|quantity| Quantity { was_read: true, ..quantity })
    }

    pub(super) fn read_number(text: &str) -> Result<Quantity, NoNumber> {
        let meanings = read_number(text)?;
        let meanings = [meanings[0], meanings[meanings.len() - 1]];
        Ok(Quantity { meanings, unit: unit_in(text), ..Quantity::number(0.0) })
    }

    /// Its one value. A time gives seconds, with two fields taken as minutes and seconds. A time of day gives nothing.
    pub fn value(&self) -> Option<f64> {
        let [value, other] = self.meanings;
        (value == other && !self.is_of_day()).then_some(value)
    }

    pub fn is_time(&self) -> bool {
        self.time.is_some()
    }

    pub fn has_seconds(&self) -> bool {
        self.last_field_s() == Some(1.0)
    }

    pub(super) fn is_of_day(&self) -> bool {
        self.time.is_some_and(|form| form.is_of_day)
    }

    pub(super) fn last_field_s(&self) -> Option<f64> {
        self.time.and_then(|form| form.last_field_s)
    }

    pub(super) fn map(&self, change: impl Fn(f64) -> f64) -> Quantity {
        Quantity { meanings: self.meanings.map(change), ..self.clone() }
    }

    /// Whether two numbers have the same unit. `1 item` and `2 items` have, and `950 W` and `1.2 kW` have not.
    pub(super) fn has_unit_of(&self, other: &Quantity) -> bool {
        const SHORTEST_WORD: usize = 3;
        let shared = self.unit.chars().zip(other.unit.chars()).take_while(|(a, b)| a == b && a.is_alphabetic()).count();
        // OCR cannot tell the case of a lone letter such as W or V.
        let is_lone_letter = self.unit.len() == 1 && self.unit.eq_ignore_ascii_case(&other.unit);
        self.unit.is_empty()
            || other.unit.is_empty()
            || self.unit == other.unit
            || is_lone_letter
            || shared >= SHORTEST_WORD
    }

    /// Both in one form. Beside a time, a plain number or a time of two fields counts in that time's last field.
    pub(super) fn in_common(self, other: Quantity) -> Result<[Quantity; 2], Problem> {
        let is_time = self.is_time() || other.is_time();
        if is_time && !(self.unit.is_empty() && other.unit.is_empty()) {
            return self.into_time()?.in_common(other.into_time()?);
        }
        if !self.has_unit_of(&other) {
            let problem = Problem::new(format!("one value is in {}, and the other in {}", self.unit, other.unit));
            return Err(problem.help("units are not converted: multiply one of them by its factor"));
        }
        let last_field_s = self.last_field_s().or(other.last_field_s());
        let is_of_day = self.is_of_day() || other.is_of_day();
        let time = self.time.or(other.time).map(|_| TimeForm { last_field_s, is_of_day });
        let unit = if self.unit.is_empty() { other.unit.clone() } else { self.unit.clone() };
        let was_read = self.was_read || other.was_read;
        Ok([self, other].map(|quantity| {
            let factor = if quantity.last_field_s().is_some() { 1.0 } else { last_field_s.unwrap_or(1.0) };
            Quantity { unit: unit.clone(), time, was_read, ..quantity.map(|value| value * factor) }
        }))
    }

    /// A number with a unit, such as `5 min`, as a time.
    fn into_time(self) -> Result<Quantity, Problem> {
        if self.unit.is_empty() {
            return Ok(self);
        }
        let text = format!("{} {}", self.meanings[0], self.unit);
        let time = Quantity::time(&text).map_err(|_| Problem::new(format!("{text} is not a time")))?;
        Ok(Quantity { was_read: self.was_read, ..time })
    }

    pub fn plus(self, other: Quantity) -> Result<Quantity, Problem> {
        if self.clock_period_s.is_some() && other.clock_period_s.is_some() {
            return Err(wrong_use_of_now());
        }
        let [one, other] = self.in_common(other)?;
        let sum = |index: usize| {
            let (a, b) = (one.meanings[index], other.meanings[index]);
            rounded(a + b, a.abs().max(b.abs()))
        };
        let clock_period_s = one.clock_period_s.or(other.clock_period_s);
        Quantity { meanings: [0, 1].map(sum), clock_period_s, ..one.clone() }.finite()
    }

    pub fn negative(self) -> Result<Quantity, Problem> {
        if self.clock_period_s.is_some() { Err(wrong_use_of_now()) } else { Ok(self.map(|value| -value)) }
    }

    pub fn times(self, other: Quantity) -> Result<Quantity, Problem> {
        let is_factor_first = other.is_time() || other.was_read && !self.was_read && !self.is_time();
        if is_factor_first { other.scaled(self, |a, b| a * b) } else { self.scaled(other, |a, b| a * b) }
    }

    pub fn divided_by(self, other: Quantity) -> Result<Quantity, Problem> {
        self.scaled(other, |a, b| a / b)
    }

    fn scaled(self, factor: Quantity, operation: fn(f64, f64) -> f64) -> Result<Quantity, Problem> {
        if self.is_of_day() || factor.is_time() {
            return Err(Problem::new("this cannot be multiplied or divided").help("scale a duration by a plain number"));
        }
        let product = |index: usize| {
            let result = operation(self.meanings[index], factor.meanings[index]);
            rounded(result, result.abs())
        };
        let keeps_unit = !factor.was_read && SCALING_FACTORS.contains(&factor.meanings[0].abs());
        let unit = if keeps_unit { self.unit.clone() } else { String::new() };
        Quantity { meanings: [0, 1].map(product), unit, was_read: self.was_read || factor.was_read, ..self }.finite()
    }

    fn finite(self) -> Result<Quantity, Problem> {
        match self.meanings.iter().all(|value| value.is_finite()) {
            true => Ok(self),
            false => Err(Problem::new("this gives no number").help("a divisor must not be zero")),
        }
    }

    /// Whether it is more or less than an earlier reading of the same object. Nothing if that cannot be told.
    pub fn compared_with(&self, earlier: &Quantity) -> Option<Ordering> {
        if self.is_time() != earlier.is_time() || !self.has_unit_of(earlier) {
            return None;
        }
        let may_wrap = self.is_time() && self.last_field_s().is_some() == earlier.last_field_s().is_some();
        let [one, other] = [0, 1].map(|index| {
            let change = self.meanings[index] - earlier.meanings[index];
            if may_wrap { self.without_wrap(change) } else { change }.partial_cmp(&0.0)
        });
        one.filter(|_| one == other)
    }

    /// A clock goes on from 23:59 to 0:00, or from 12:59 to 1:00.
    fn without_wrap(&self, change: f64) -> f64 {
        let minute = if self.last_field_s().is_some() { MINUTE_S } else { 1.0 };
        let day = DAY_S / MINUTE_S * minute;
        let mut unwrapped = [day, day / 2.0].into_iter().map(|period| change - period.copysign(change));
        unwrapped.find(|rest| rest * change < 0.0 && rest.abs() <= LONGEST_WRAP_MIN * minute).unwrap_or(change)
    }
}

pub(super) fn wrong_use_of_now() -> Problem {
    Problem::new("the time now cannot be used in this way")
        .help("write <<near now 0:30>>, or <<between now-0:30 now+1:00>>")
}

/// Removes the error of binary arithmetic, so that 0.1 + 0.2 is not above 0.3. `size` is that of the operands.
fn rounded(value: f64, size: f64) -> f64 {
    const SIGNIFICANT_DIGITS: f64 = 13.0;
    let decimals = (SIGNIFICANT_DIGITS - size.log10().floor()).clamp(0.0, 40.0) as usize;
    format!("{value:.decimals$}").parse().unwrap_or(value)
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let value = self.meanings[0];
        if !self.is_time() {
            return write!(f, "{value}");
        }
        let sign = if value < 0.0 { "-" } else { self.clock_period_s.map_or("", |_| "+") };
        let (minutes, seconds) = ((value.abs() / 60.0).floor(), rounded(value.abs() % 60.0, value.abs()));
        let (now, zero) = (self.clock_period_s.map_or("", |_| "now"), if seconds < 10.0 { "0" } else { "" });
        match self.last_field_s() {
            Some(_) => write!(f, "{now}{sign}{}:{:02}:{zero}{seconds}", (minutes / 60.0).floor(), minutes % 60.0),
            None => write!(f, "{sign}{minutes}:{zero}{seconds}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_reading_is_compared_only_where_its_meaning_is_certain() {
        let order = |earlier, later| Quantity::read(later).unwrap().compared_with(&Quantity::read(earlier).unwrap());
        let rises = "20,5 °C|21 °C; 1 item|2 items; 3.300 V|3.301 V; 59:59|1:00:00; 23:59:59|00:00:01; 23:59|0:00; \
            12:59:59|1:00:00; 11:59 PM|12:00 AM; -0:31|-0:30; 04:59.9|05:00.0";
        for (earlier, later) in rises.split("; ").filter_map(|case| case.split_once('|')) {
            assert_eq!([order(earlier, later), order(later, earlier)], [Ordering::Greater, Ordering::Less].map(Some));
        }
        assert_eq!(order("23:10:00", "0:00:00"), Some(Ordering::Less));
        for (earlier, later) in [("950 W", "1.2 kW"), ("999", "1,000"), ("20 °C", "68 °F"), ("$5", "€6"), ("5", "0:06")]
        {
            assert_eq!(order(earlier, later), None, "{earlier} {later}");
        }
    }
}
