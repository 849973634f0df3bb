//! Finds the duration or the time of day in a text that a screen shows.
//!
//! As with numbers, everything around the digits must be understood: a word that is ignored could be "PM".

use std::sync::LazyLock;

use regex::Regex;

use super::number::{NoNumber, is_label};
use super::text::glyphs;

pub const MINUTE_S: f64 = 60.0;
pub const HOUR_S: f64 = 60.0 * MINUTE_S;
pub const DAY_S: f64 = 24.0 * HOUR_S;

const BEFORE_NOON: [&str; 6] = ["am", "vorm", "上午", "午前", "오전", "ص"];
const AFTER_NOON: [&str; 6] = ["pm", "nachm", "下午", "午後", "오후", "م"];
/// These words may follow a time, and do not change it.
const REMARKS: [&str; 10] = ["", "h", "min", "s", "uhr", "left", "remaining", "elapsed", "minleft", "minremaining"];

/// How a time is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeForm {
    /// The seconds that its last field counts. `4:30` does not tell: it may be minutes and seconds, or hours and minutes.
    pub last_field_s: Option<f64>,
    /// It is known to be a time of day, so midnight follows 23:59.
    pub is_of_day: bool,
}

impl TimeForm {
    pub const SECONDS: TimeForm = TimeForm { last_field_s: Some(1.0), is_of_day: false };
}

/// Gives the time in seconds. If its form does not tell what the last field counts, it gives so many of those.
pub fn read_time(text: &str) -> Result<(f64, TimeForm), NoNumber> {
    static PARTS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^([^0-9]*?)(-?)([0-9].*)$").expect("a valid pattern"));
    let words: Vec<String> = text.split_whitespace().map(glyphs).collect();
    let text = words.join(" ");
    let parts = PARTS.captures(&text).ok_or(NoNumber::NoDigits)?;
    let (label, digits) = (parts[1].trim(), &parts[3]);
    let half_of_day = hours_of_half_day(label);
    // Another script may say "afternoon" in a word that is not listed.
    let is_latin = label.chars().all(|c| c < 'Ͱ');
    let is_dash = !parts[2].is_empty() && parts[1].ends_with(char::is_alphabetic);
    if half_of_day.is_none() && !(is_latin && is_label(label, true)) || is_dash {
        return Err(NoNumber::NotUnderstood(label.into()));
    }
    let (value, form) = match with_units(digits).filter(|_| half_of_day.is_none()) {
        Some(seconds) => (seconds, TimeForm::SECONDS),
        None => with_colons(digits, half_of_day)?,
    };
    Ok((if parts[2].is_empty() { value } else { -value }, form))
}

/// The hours that "AM" or "PM" add.
fn hours_of_half_day(word: &str) -> Option<f64> {
    let word = remark(word);
    let is_in = |words: [&str; 6]| words.contains(&word.as_str());
    is_in(BEFORE_NOON).then_some(0.0).or(is_in(AFTER_NOON).then_some(12.0))
}

fn remark(text: &str) -> String {
    text.to_lowercase().replace(['.', ' '], "")
}

/// Reads `4:30`, `04:10.5`, `1:04:30` or `2:30 PM`.
fn with_colons(text: &str, half_of_day: Option<f64>) -> Result<(f64, TimeForm), NoNumber> {
    static FIELDS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([0-9]{1,6}) ?: ?([0-5][0-9])(?: ?: ?([0-5][0-9]))?(?:[.,]([0-9]{1,6}))?([^0-9]*)$")
            .expect("a valid pattern")
    });
    let fields = FIELDS.captures(text).ok_or(NoNumber::NoTime)?;
    let field = |index: usize| fields.get(index).and_then(|field| field.as_str().parse::<f64>().ok());
    let (first, second) = (field(1).unwrap_or_default(), field(2).unwrap_or_default());
    let (after, fraction) = (&fields[5], fields.get(4).map(|digits| digits.as_str()));
    let with_fraction = |whole: f64| format!("{whole}.{}", fraction.unwrap_or("0")).parse().unwrap_or(whole);
    let half_after = hours_of_half_day(after).filter(|_| half_of_day.is_none());
    if half_after.is_none() && !REMARKS.contains(&remark(after).as_str()) {
        return Err(NoNumber::NotUnderstood(after.trim().into()));
    }
    match (half_of_day.or(half_after), field(3)) {
        (Some(_), third) if first > 12.0 || third.is_none() && fraction.is_some() => Err(NoNumber::NoTime),
        (Some(hours), third) => {
            let seconds = (first % 12.0 + hours) * HOUR_S + second * MINUTE_S + third.unwrap_or_default();
            let last_field_s = Some(if third.is_some() { 1.0 } else { MINUTE_S });
            Ok((with_fraction(seconds), TimeForm { last_field_s, is_of_day: true }))
        }
        (None, Some(third)) => Ok((with_fraction(first * HOUR_S + second * MINUTE_S + third), TimeForm::SECONDS)),
        (None, None) => {
            let last_field_s = fraction.map(|_| 1.0);
            Ok((with_fraction(first * 60.0 + second), TimeForm { last_field_s, is_of_day: false }))
        }
    }
}

/// Reads `45 s`, `4 min 30 s` or `1h 5m`. A lone `5 m` is a length.
fn with_units(text: &str) -> Option<f64> {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        let part = |units: &str| format!(r"(?:([0-9]{{1,6}}(?:[.,][0-9]{{1,2}})?) ?({units})\.? ?)?");
        let parts = ["days?|d", "hours?|hrs?|h", "minutes?|mins?|m", "seconds?|secs?|s"].map(part);
        Regex::new(&format!("^{}(?:left|remaining|elapsed)?$", parts.concat())).expect("a valid pattern")
    });
    let parts = PARTS.captures(text)?;
    let seconds_in = |(index, unit_s): (usize, f64)| {
        Some(parts.get(2 * index + 1)?.as_str().replace(',', ".").parse::<f64>().ok()? * unit_s)
    };
    let seconds: Vec<f64> = [DAY_S, HOUR_S, MINUTE_S, 1.0].into_iter().enumerate().filter_map(seconds_in).collect();
    let is_length = seconds.len() == 1 && parts.get(6).is_some_and(|unit| unit.as_str() == "m");
    (!is_length).then(|| seconds.iter().sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_found_in_any_common_spelling() {
        let spellings = "04:10.5|250.5; 1:04:30|3870; 00:04:30,5|270.5; Lap: 4:30|270; −0:30|-30; 12:05 AM|300; \
            12:05 pm|43500; 2:30:10 p.m.|52210; 下午2:30|52200; PM 2:30|52200; 4 min 30 s|270; 1h 5m|3900; \
            45 s left|45; 14:30 Uhr|870; 4 : 30|270; １：０５|65";
        for (text, value) in spellings.split("; ").filter_map(|case| case.split_once('|')) {
            assert_eq!(read_time(text).map(|(value, _)| value), Ok(value.parse().unwrap()), "{text}");
        }
    }

    #[test]
    fn a_time_beside_something_that_is_not_understood_is_not_read() {
        let texts = "4:75|4:3|5 m|270|13:30 PM|AM 2:30 PM|2:30 UTC|晚上 8:30|4 Jan 14:30|1:00 / 3:45|Error 4:30|\
            less than 5 min|Lap-4:30|>4:30|4:30+|5 s 3 min|2:30 ip.";
        for text in texts.split('|') {
            assert!(read_time(text).is_err_and(|why| why != NoNumber::NoDigits), "{text}: {:?}", read_time(text));
        }
        assert_eq!(read_time("--:--"), Err(NoNumber::NoDigits));
    }

    #[test]
    fn every_moment_of_a_day_reads_the_same_on_both_kinds_of_clock() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let moment = chrono::NaiveTime::MIN + chrono::Duration::seconds(random.i64(0..86_400));
            let seconds = (moment - chrono::NaiveTime::MIN).num_seconds() as f64;
            for format in ["%H:%M:%S", "%-H:%M:%S", "%I:%M:%S %p", "%-I:%M:%S%P", "%-Hh %-Mm %-Ss"] {
                let text = moment.format(format).to_string();
                assert_eq!(read_time(&text).map(|(value, _)| value), Ok(seconds), "{text}");
            }
        }
    }
}
