//! Formats a date, a time or a duration, which a workbook stores as a number of days.

use chrono::{Datelike, Days, NaiveDate, NaiveDateTime};

use super::code::{Section, Token};
use super::locale::Viewer;
use super::number;

impl Viewer {
    /// The date whose number is 0. Excel's own count differs before March 1900.
    pub fn day_zero(self) -> NaiveDate {
        let (year, month, day) = if self.from_1904 { (1904, 1, 1) } else { (1899, 12, 30) };
        NaiveDate::from_ymd_opt(year, month, day).unwrap_or_default()
    }

    /// The number that this workbook would store for a moment after February 1900.
    pub fn serial(self, moment: NaiveDateTime) -> f64 {
        (moment - NaiveDateTime::from(self.day_zero())).num_milliseconds() as f64 / 86_400_000.0
    }
}

/// Nothing where Excel shows `#####`.
pub fn show(value: f64, section: &Section, viewer: Viewer) -> Option<String> {
    let tokens = &section.tokens;
    let places = tokens.iter().filter(|token| matches!(token, Token::Digit(_))).count().min(3);
    let per_second = 10u64.pow(places as u32);
    // Rounded once, so that 23:59:59.9 carries into the next day.
    let ticks = (0.0..2_958_466.0).contains(&value).then(|| (value * 86_400.0 * per_second as f64).round() as u64)?;
    let seconds = ticks / per_second;
    let (days, hour) = (seconds / 86_400, seconds / 3600 % 24);
    let date = viewer.day_zero().checked_add_days(Days::new(days))?;
    let (year, month, day) = match days as u32 {
        // Excel believes in a 29th of February 1900.
        early @ 0..=31 if !viewer.from_1904 => (1900, 1, early),
        early @ 32..=60 if !viewer.from_1904 => (1900, 2, early - 31),
        _ => (date.year() as u64, date.month(), date.day()),
    };
    let language = section.language.unwrap_or(viewer.locale);
    let with_day = section.has(|token| matches!(token, Token::Date('d', 1 | 2)));
    let month_name = |full| language.month(month as usize - 1, full, with_day);
    let twelve_hours = section.has(|token| matches!(token, Token::Noon(_)));
    let mut decimals = format!("{:0places$}", ticks % per_second).into_bytes().into_iter().map(char::from);

    let mut shown = String::new();
    for (at, token) in tokens.iter().enumerate() {
        let padded = |number: u64, count: usize| format!("{number:0width$}", width = count.min(2));
        shown += &match *token {
            Token::Date('y', ..=2) => padded(year % 100, 2),
            Token::Date('y', _) => year.to_string(),
            Token::Date('m', count @ ..=2) if is_minute(tokens, at) => padded(seconds / 60 % 60, count),
            Token::Date('m', count @ ..=2) => padded(month.into(), count),
            Token::Date('m', 5) => month_name(true).chars().take(1).collect(),
            Token::Date('m', count) => month_name(count > 3).into(),
            Token::Date('d', count @ ..=2) => padded(day.into(), count),
            Token::Date('d', count) => {
                language.weekday(date.weekday().num_days_from_sunday() as usize, count > 3).into()
            }
            Token::Date('h', count) => padded(if twelve_hours { (hour + 11) % 12 + 1 } else { hour }, count),
            Token::Date(_, count) => padded(seconds % 60, count),
            Token::Elapsed('h', count) => padded(seconds / 3600, count),
            Token::Elapsed('m', count) => padded(seconds / 60, count),
            Token::Elapsed(_, count) => padded(seconds, count),
            Token::Noon(ref words) => words[usize::from(hour >= 12)].clone(),
            Token::Digit(_) => decimals.next().into_iter().collect(),
            Token::Point if matches!(tokens.get(at + 1), Some(Token::Digit(_))) => viewer.locale.point().into(),
            Token::Point => ".".into(),
            Token::Comma => ",".into(),
            Token::Slash => language.date_separator().into(),
            ref other => number::literal(other).into_iter().collect(),
        };
    }
    Some(shown)
}

/// An `m` is a minute after an hour or before a second, and else a month.
fn is_minute(tokens: &[Token], at: usize) -> bool {
    let letter = |token: &Token| match token {
        Token::Date(letter, _) | Token::Elapsed(letter, _) => Some(*letter),
        _ => None,
    };
    tokens[..at].iter().rev().find_map(letter) == Some('h') || tokens[at + 1..].iter().find_map(letter) == Some('s')
}
