//! Defines what a cell asks of an object, once its syntax is read and its variables are expanded.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::limits::{Limits, NotCompared, is_between};
use super::pattern::Pattern;
use super::problem::Problem;
use super::text::{contains_text, glyphs, is_same_text};
use super::verdict::Verdict;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Rising,
    Falling,
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(if *self == Direction::Rising { "rising" } else { "falling" })
    }
}

/// `Stored`, `Trend`, `Wait` and `Stays` need more than one look, so no object type is given them.
#[derive(Clone, Debug)]
pub enum Value {
    /// A cell's own text. An object type may give it a meaning, as a list does with `#3`.
    Plain(String),
    /// From `<<text>>`, `<<clear>>` or a variable: never a position.
    Literal(String),
    /// Made by [`Value::matching`].
    Match(Arc<Pattern>),
    Contains(String),
    /// Any text but this one.
    Not(String),
    /// The opposite of anything but a text. Made by [`Value::opposite`].
    Negated(Box<Value>),
    /// The number shown lies within these limits, both included. One may be infinite.
    Between(f64, f64),
    /// Any sure reading passes, and is what GEN or `<<store>>` keeps.
    Capture,
    /// Any other limit: one that is strict, has a tolerance or a unit, or is a time. Made by [`Value::within`].
    Limits(Arc<Limits>),
    /// A text that is not shortened.
    Whole,
    /// As `Capture`, but a number or a time that never stands still is kept too.
    Stored,
    Trend(Direction),
    /// With its own timeout.
    Wait(Duration, Box<Value>),
    Stays(Duration, Box<Value>),
}

impl Value {
    /// A pattern that must cover the whole text.
    pub fn matching(pattern: &str) -> Result<Value, Problem> {
        Pattern::new(pattern).map(|pattern| Value::Match(pattern.into())).map_err(|error| {
            let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
            Problem::new(format!("\"{pattern}\" is not a valid regular expression: {cause}"))
                .help("put a backslash before each of ( ) [ ] . * + ? that stands for itself")
        })
    }

    pub fn within(limits: Limits) -> Value {
        match limits.values().filter(|_| limits.is_plain()) {
            Some((least, most)) => Value::Between(least, most),
            None => Value::Limits(limits.into()),
        }
    }

    /// The least and the most that a limit allows, both included. A duration is in seconds.
    pub fn limits(&self) -> Option<(f64, f64)> {
        match self {
            Value::Between(least, most) => Some((*least, *most)),
            Value::Limits(limits) => limits.values(),
            _ => None,
        }
    }

    /// The target and the tolerance of `<<near …>>` with two numbers.
    pub fn near(&self) -> Option<(f64, f64)> {
        if let Value::Limits(limits) = self { limits.target_and_tolerance() } else { None }
    }

    /// The value within any `<<not …>>`, `<<wait …>>` and `<<stays …>>`.
    pub fn innermost(&self) -> &Value {
        match self {
            Value::Negated(inner) | Value::Wait(_, inner) | Value::Stays(_, inner) => inner.innermost(),
            value => value,
        }
    }

    pub fn counts_from_now(&self) -> bool {
        matches!(self.innermost(), Value::Limits(limits) if limits.counts_from_now())
    }

    /// Whether it is `<<now>>`, which a clock meets only while it runs.
    pub fn is_clock(&self) -> bool {
        matches!(self, Value::Limits(limits) if limits.is_clock())
    }

    /// What `<<not …>>` makes of this value.
    pub fn opposite(self) -> Value {
        match self {
            Value::Plain(text) | Value::Literal(text) => Value::Not(text),
            other => Value::Negated(other.into()),
        }
    }

    /// For a `<<not …>>` of any kind: what must not show. In a list, no row may meet it.
    pub fn unwanted(&self) -> Option<Value> {
        match self {
            Value::Not(text) => Some(Value::Literal(text.clone())),
            Value::Negated(value) => Some(value.as_ref().clone()),
            _ => None,
        }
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
            Value::Match(pattern) => pattern.matches(seen),
            Value::Contains(part) => contains_text(seen, part),
            Value::Not(text) => glyphs(text) != glyphs(seen),
            Value::Negated(value) => value.is_ruled_out_by(seen),
            Value::Between(..) | Value::Limits(_) => self.compare_limits(seen) == Some(Ok(true)),
            Value::Whole => !glyphs(seen).is_empty() && !has_ellipsis(seen),
            Value::Capture | Value::Stored => true,
            Value::Wait(_, inner) => inner.accepts(seen),
            Value::Trend(_) | Value::Stays(..) => false,
        }
    }

    /// Nothing if this value is no limit.
    fn compare_limits(&self, seen: &str) -> Option<Result<bool, NotCompared>> {
        match self {
            Value::Between(least, most) => Some(is_between(seen, *least, *most)),
            Value::Limits(limits) => Some(limits.contain(seen)),
            _ => None,
        }
    }

    /// Stricter than "does not accept": neither a lost blank nor a number that is not understood rules anything out.
    fn is_ruled_out_by(&self, seen: &str) -> bool {
        match self {
            Value::Match(pattern) => !pattern.may_match(seen),
            Value::Contains(part) => !glyphs(seen).contains(&glyphs(part)),
            Value::Between(..) | Value::Limits(_) => self.compare_limits(seen) == Some(Ok(false)),
            Value::Whole => has_ellipsis(seen),
            Value::Trend(_) | Value::Wait(..) | Value::Stays(..) => false,
            other => !other.accepts(seen),
        }
    }

    /// The verdict on a text that was read for certain. It is `unreadable`, with the reason, if this value is a limit
    /// and the text has digits that cannot be compared with it.
    pub fn verdict(&self, seen: &str) -> Verdict {
        match self.why_not_compared(seen) {
            Some(why) => Verdict::unreadable(why).seeing(seen),
            None => Verdict::compared(self.accepts(seen), seen),
        }
    }

    /// Why the digits in a text cannot be compared with this limit.
    pub fn why_not_compared(&self, seen: &str) -> Option<String> {
        let Some(Err(NotCompared::Because(cause))) = self.innermost().compare_limits(seen) else { return None };
        Some(format!("the number was not compared, because {cause}; if the screen is right, check it as a text"))
    }

    /// Whether a device that has not answered yet could meet this expectation by showing nothing new.
    pub fn is_met_by_silence(&self) -> bool {
        matches!(self, Value::Not(_) | Value::Negated(_) | Value::Capture) || self.accepts("")
    }
}

/// The dots may stand anywhere, because a long name is often shortened in its middle.
fn has_ellipsis(seen: &str) -> bool {
    let glyphs = glyphs(seen);
    glyphs.contains("..") || glyphs.contains(['⋯', '‥'])
}

/// Shows the value as a cell would hold it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Plain(text) | Value::Literal(text) if text.is_empty() => write!(f, "<<clear>>"),
            Value::Plain(text) | Value::Literal(text) => write!(f, "{text}"),
            Value::Match(pattern) => write!(f, "<<match {}>>", pattern.source),
            Value::Negated(value) => write!(f, "<<not {value}>>"),
            Value::Contains(text) => write!(f, "<<contains {text}>>"),
            Value::Not(text) => write!(f, "<<not {text}>>"),
            Value::Between(least, f64::INFINITY) => write!(f, "<<min {least}>>"),
            Value::Between(f64::NEG_INFINITY, most) => write!(f, "<<max {most}>>"),
            Value::Between(least, most) => write!(f, "<<between {least} {most}>>"),
            Value::Capture | Value::Stored => write!(f, "any text"),
            Value::Limits(limits) => write!(f, "{limits}"),
            Value::Whole => write!(f, "<<whole>>"),
            Value::Trend(direction) => write!(f, "<<{direction}>>"),
            Value::Wait(span, inner) => write!(f, "<<wait {} {inner}>>", span.as_secs_f64()),
            Value::Stays(span, inner) => write!(f, "<<stays {} {inner}>>", span.as_secs_f64()),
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
        for wrong in ["a)|(b", r"\p{Nothing}", "(?x)a#", r"(\w{100}){100}"] {
            assert!(Value::matching(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_lost_blank_never_makes_a_negation_pass() {
        let pattern = Value::matching(r"No\s+signal \d").unwrap();
        for value in [Value::Plain("No signal 1".into()), Value::Contains("No signal".into()), pattern] {
            let value = value.opposite();
            assert!(value.accepts("Ready") && !value.accepts("No signal 1") && !value.accepts("Nosignal1"), "{value}");
        }
    }

    #[test]
    fn a_number_that_is_not_understood_meets_neither_a_limit_nor_its_opposite() {
        let limit = Value::Between(2.0, f64::INFINITY);
        for value in [limit.clone(), limit.opposite()] {
            assert!(!value.accepts("1.2K") && !value.accepts("1,234") && !value.accepts("off"));
            assert!(value.verdict("1.2K").why.unwrap().contains("\"K\" may change"));
            assert_eq!(value.verdict("off"), Verdict::compared(false, "off"));
        }
    }
}
