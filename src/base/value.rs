//! What a cell asks of an object, once its syntax is read and its variables are expanded.

use std::fmt;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::number::number_in;
use super::problem::Problem;
use super::text::{contains_text, glyphs, is_same_text};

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
            Value::Plain(text) | Value::Literal(text) => is_same_text(text, seen),
            // A camera cannot count blanks, so the pattern may describe the text with them or without.
            Value::Match(regex) => {
                let words: Vec<String> = seen.split_whitespace().map(glyphs).collect();
                [seen, &words.join(" "), &words.concat()].iter().any(|text| regex.is_match(text))
            }
            Value::Contains(part) => contains_text(seen, part),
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
}
