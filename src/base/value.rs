//! What a cell asks of an object, once its syntax is read and its variables are expanded.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Mode {
    Set,
    Chk,
    Atr,
    Gen,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Mode::Set => "SET",
            Mode::Chk => "CHK",
            Mode::Atr => "ATR",
            Mode::Gen => "GEN",
        })
    }
}

#[derive(Clone, Debug)]
pub enum Value {
    /// A cell's own text. An object type may give it a meaning, as a list does with `#3`.
    Plain(String),
    /// From `<<text>>`, `<<clear>>` or a variable: never a position.
    Literal(String),
    /// Made by [`Value::matching`].
    Match(Box<Regex>),
    Contains(String),
    Not(String),
    /// The number shown lies within these limits, both included. One may be infinite.
    Between(f64, f64),
    /// Any sure reading passes, and is what GEN or `<<store>>` keeps.
    Capture,
}

impl Value {
    /// A pattern that must cover the whole text.
    pub fn matching(pattern: &str) -> Result<Value, Problem> {
        // Alone first: "a)|(b" would compile inside the anchors, and escape them.
        let whole = Regex::new(pattern).and_then(|_| Regex::new(&format!("^(?:{pattern})$")));
        whole.map(|regex| Value::Match(regex.into())).map_err(|error| {
            let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
            Problem::new(format!("\"{pattern}\" is no regular expression: {cause}"))
                .help("put a backslash before each of ( ) [ ] . * + ? that stands for itself")
        })
    }

    /// The one text that this value stands for, unless it is a looser expectation.
    pub fn text(&self) -> Option<&str> {
        match self {
            Value::Plain(text) | Value::Literal(text) => Some(text),
            _ => None,
        }
    }

    /// Whether a text that was read for certain meets this expectation.
    pub fn accepts(&self, seen: &str) -> bool {
        match self {
            Value::Plain(text) | Value::Literal(text) => glyphs(text) == glyphs(seen),
            // A camera cannot count blanks, so the pattern may describe the text with them or without.
            Value::Match(regex) => {
                let words: Vec<String> = seen.split_whitespace().map(glyphs).collect();
                [seen, &words.join(" "), &words.concat()].iter().any(|text| regex.is_match(text))
            }
            Value::Contains(part) => glyphs(seen).contains(&glyphs(part)),
            Value::Not(text) => glyphs(text) != glyphs(seen),
            Value::Between(least, most) => {
                number_in(seen).is_some_and(|numbers| numbers.iter().all(|number| (least..=most).contains(&number)))
            }
            Value::Capture => true,
        }
    }

    /// Whether a device that has not answered yet could meet this expectation by showing nothing new.
    pub fn is_met_by_silence(&self) -> bool {
        matches!(self, Value::Not(_) | Value::Capture) || self.accepts("")
    }
}

/// As a cell would hold it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Plain(text) | Value::Literal(text) if text.is_empty() => write!(f, "<<clear>>"),
            Value::Plain(text) | Value::Literal(text) => write!(f, "{text}"),
            Value::Match(regex) => write!(f, "<<match {}>>", &regex.as_str()[4..regex.as_str().len() - 2]),
            Value::Contains(text) => write!(f, "<<contains {text}>>"),
            Value::Not(text) => write!(f, "<<not {text}>>"),
            Value::Between(least, f64::INFINITY) => write!(f, "<<min {least}>>"),
            Value::Between(f64::NEG_INFINITY, most) => write!(f, "<<max {most}>>"),
            Value::Between(least, most) => write!(f, "<<between {least} {most}>>"),
            Value::Capture => write!(f, "any text"),
        }
    }
}

/// A text as a screen shows it: without blanks, and with one spelling for characters that are drawn alike.
pub fn glyphs(text: &str) -> String {
    let mut glyphs = String::with_capacity(text.len());
    for c in text.nfc() {
        match c {
            _ if c.is_whitespace() => {}
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => {}
            '−' | '‐' | '‑' | '‒' | '–' => glyphs.push('-'),
            '’' | '‘' => glyphs.push('\''),
            '…' | '℃' | '℉' | 'µ' | '\u{fb00}'..='\u{fb04}' | '\u{ff01}'..='\u{ff5e}' => glyphs.extend(c.nfkc()),
            _ => glyphs.push(c),
        }
    }
    glyphs
}

/// The meanings of the one number in a text: two where its separator could be decimal or grouping, as in `1,234`.
/// Nothing if the text holds no number, or several.
pub fn number_in(text: &str) -> Option<Vec<f64>> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[^0-9]*?(?:(-)[$€£¥]?)?((?:[0-9]+|[.,][0-9]+)(?:[.,'][0-9]+)*)[^0-9]*$").expect("a valid pattern")
    });
    static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:[0-9]*|[1-9][0-9]{0,2}(?:'[0-9]{3})+)(?:\.[0-9]+)?$").expect("a valid pattern")
    });
    static SPACED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([0-9])\s([0-9]{3})\b").expect("a valid pattern"));
    let text = SPACED.replace_all(text, "$1'$2");
    let words: Vec<String> = SPACED.replace_all(&text, "$1'$2").split_whitespace().map(glyphs).collect();
    // The full stop of "No.5" or "max.5" is no decimal point.
    static STOP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\pL)[.,]").expect("a valid pattern"));
    let text = STOP.replace_all(&words.join(" "), "$1 ").replace("- ", "-");
    let parts = NUMBER.captures(&text)?;
    let sign = if parts.get(1).is_some() { -1.0 } else { 1.0 };
    let meaning = |(group, point): (char, char)| {
        let plain = parts[2].replace(group, "'").replace(point, ".");
        GROUPED.is_match(&plain).then(|| plain.replace('\'', "").parse::<f64>().ok()).flatten().map(|n| sign * n)
    };
    let mut meanings: Vec<f64> = [(',', '.'), ('.', ',')].into_iter().filter_map(meaning).collect();
    meanings.dedup();
    (!meanings.is_empty()).then_some(meanings)
}

/// Nothing if it could be read in two ways, as `1,234` can.
pub fn one_number(text: &str) -> Option<f64> {
    number_in(text).filter(|meanings| meanings.len() == 1)?.pop()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blanks_do_not_count_but_case_accents_and_signs_do() {
        let expected = Value::Plain("-7.5 °C Zoé".into());
        assert!(expected.accepts("−7.5℃ Zoe\u{301}"));
        for wrong in ["7.5 °C Zoé", "-75 °C Zoé", "-7.5 °c Zoé", "-7.5 °C Zoe"] {
            assert!(!expected.accepts(wrong), "{wrong}");
        }
    }

    #[test]
    fn a_pattern_covers_the_whole_text() {
        let value = Value::matching(r"\d+|none").unwrap();
        assert!(value.accepts("42") && !value.accepts("42 kg") && !value.accepts("is none"));
        assert_eq!(value.to_string(), r"<<match \d+|none>>");
        assert!(Value::matching("a)|(b").is_err());
    }

    #[test]
    fn a_number_is_found_in_any_common_spelling() {
        let one =
            [("−7.5 °C", -7.5), ("21,5", 21.5), ("1.234,50 €", 1234.5), ("-$3", -3.0), ("12 345 678", 12345678.0)];
        for (text, number) in one.into_iter().chain([("No.5", 5.0), (".5 V", 0.5), ("0.125", 0.125), ("- 4", -4.0)]) {
            assert_eq!(number_in(text), Some(vec![number]), "{text}");
        }
        assert_eq!(number_in("1,234"), Some(vec![1234.0, 1.234]));
        for text in ["", "off", "12:30", "2 of 5", "1.2.3", "2 5"] {
            assert_eq!(number_in(text), None, "{text}");
        }
    }
}
