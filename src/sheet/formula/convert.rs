//! Converts and compares single values as Excel does under the project's locale.

use std::cmp::Ordering;

use chrono::{NaiveDate, NaiveTime};

use super::value::{Failure, Outcome, Scalar, error, refuse};
use crate::sheet::format::general;
use crate::sheet::format::locale::Viewer;

/// Within a formula, a number becomes a text of up to this many characters.
const WIDTH_AS_TEXT: usize = 20;

impl Scalar {
    /// Fails if it is an error.
    pub fn valid(&self) -> Outcome<&Scalar> {
        if let Scalar::Error(name) = self { Err(Failure::Error(name.clone())) } else { Ok(self) }
    }

    pub fn to_text(&self, viewer: Viewer) -> Outcome<String> {
        Ok(match self.valid()? {
            Scalar::Text(text) => text.to_string(),
            Scalar::Truth(truth) => viewer.locale.truth(*truth).into(),
            &Scalar::Number(number) => {
                format!("{}{}", if number < 0.0 { "-" } else { "" }, general(number, WIDTH_AS_TEXT, viewer.locale))
            }
            Scalar::Empty | Scalar::Error(_) => String::new(),
        })
    }

    pub fn to_number(&self, viewer: Viewer) -> Outcome<f64> {
        match self.valid()? {
            Scalar::Number(number) => Ok(*number),
            Scalar::Truth(truth) => Ok(f64::from(*truth)),
            Scalar::Text(text) => parse_number(text, viewer),
            Scalar::Empty | Scalar::Error(_) => Ok(0.0),
        }
    }

    pub fn to_truth(&self, viewer: Viewer) -> Outcome<bool> {
        match self {
            Scalar::Text(text) => parse_truth(text, viewer).map_or(error("#VALUE!"), Ok),
            other => Ok(other.to_number(viewer)? != 0.0),
        }
    }

    pub fn is_same_kind(&self, other: &Scalar) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// As `=` compares. An empty cell equals 0, the empty text and FALSE.
    pub fn equals(&self, other: &Scalar) -> Outcome<bool> {
        match (self, other) {
            (Scalar::Text(a), Scalar::Text(b)) => Ok(lower_case(a).eq(lower_case(b))),
            _ => Ok(self.compare(other)?.is_eq()),
        }
    }

    /// Numbers come before texts, and texts before truth values.
    pub fn compare(&self, other: &Scalar) -> Outcome<Ordering> {
        let rank = |scalar: &Scalar| match scalar {
            Scalar::Text(_) => 1,
            Scalar::Truth(_) => 2,
            _ => 0,
        };
        Ok(match (self.valid()?, other.valid()?) {
            (Scalar::Number(a), Scalar::Number(b)) if nearly_equal(*a, *b) => Ordering::Equal,
            (Scalar::Number(a), Scalar::Number(b)) => a.total_cmp(b),
            (Scalar::Text(a), Scalar::Text(b)) => alphabetical(a, b)?,
            (Scalar::Truth(a), Scalar::Truth(b)) => a.cmp(b),
            (Scalar::Number(number), Scalar::Empty) => (number + 0.0).total_cmp(&0.0),
            (Scalar::Text(text), Scalar::Empty) => text.len().cmp(&0),
            (Scalar::Truth(truth), Scalar::Empty) => truth.cmp(&false),
            (Scalar::Empty, Scalar::Empty) => Ordering::Equal,
            (Scalar::Empty, other) => other.compare(self)?.reverse(),
            (a, b) => rank(a).cmp(&rank(b)),
        })
    }
}

pub fn lower_case(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|c| c.to_lowercase().next().unwrap_or(c))
}

/// Where accents and punctuation sort depends on the system's language, so only plain letters and digits decide.
fn alphabetical(a: &str, b: &str) -> Outcome<Ordering> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == ' ';
    match lower_case(a).zip(lower_case(b)).find(|(x, y)| x != y) {
        Some((x, y)) if is_plain(x) && is_plain(y) => Ok(x.cmp(&y)),
        Some(_) => refuse(format!("it depends on the alphabetical order of \"{a}\" and \"{b}\"")),
        None => Ok(a.chars().count().cmp(&b.chars().count())),
    }
}

/// Excel keeps 15 digits, so that 0.1 + 0.2 is 0.3.
pub fn fifteen_digits(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

fn nearly_equal(a: f64, b: f64) -> bool {
    // The first test saves rounding each number of a long range.
    a == b || (a - b).abs() <= a.abs() * 1e-13 && fifteen_digits(a) == fifteen_digits(b)
}

/// Excel makes 0.3 - 0.1 - 0.2 exactly 0.
pub fn add(a: f64, b: f64) -> f64 {
    if nearly_equal(a, -b) { 0.0 } else { a + b }
}

pub fn parse_truth(text: &str, viewer: Viewer) -> Option<bool> {
    [true, false].into_iter().find(|&truth| text.eq_ignore_ascii_case(viewer.locale.truth(truth)))
}

/// Reads a plain number, a percentage, a date such as `2026-01-31`, or a time such as `12:30`.
pub fn parse_number(text: &str, viewer: Viewer) -> Outcome<f64> {
    let (text, point, group) = (text.trim(), viewer.locale.point(), viewer.locale.grouping().0);
    let (digits, divisor) = text.strip_suffix('%').map_or((text, 1.0), |digits| (digits.trim_end(), 100.0));
    let plain = digits.replace(point, ".").parse().ok();
    let plain = plain.filter(|number: &f64| number.is_finite() && (group != "." || !text.contains('.')));
    let date = || {
        let date = text.parse::<NaiveDate>().ok().filter(|_| text.find('-') == Some(4))?;
        Some(viewer.serial(date.into())).filter(|serial| *serial > 60.0)
    };
    let time = || Some((text.parse::<NaiveTime>().ok()? - NaiveTime::MIN).as_seconds_f64() / 86_400.0);
    match plain.map(|number| number / divisor).or_else(date).or_else(time) {
        Some(number) => Ok(number),
        // Excel may read a date or an amount in it.
        None if text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic) => {
            refuse(format!("it takes the text \"{text}\" for a number"))
        }
        None => error("#VALUE!"),
    }
}
