//! Defines what a cell asks of an object, once its syntax is read and its variables are expanded.

use std::fmt;
use std::sync::{Arc, OnceLock};

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::number::{NoNumber, read_number};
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
    /// The opposite of a `Match`, a `Contains` or a `Between`. Made by [`Value::opposite`].
    Negated(Box<Value>),
    /// The number shown lies within these limits, both included. One may be infinite.
    Between(f64, f64),
    /// Any sure reading passes, and is what GEN or `<<store>>` keeps.
    Capture,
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
            Value::Between(least, most) => is_within(seen, *least, *most) == Ok(Some(true)),
            Value::Capture => true,
        }
    }

    /// Stricter than "does not accept": neither a lost blank nor a number that is not understood rules anything out.
    fn is_ruled_out_by(&self, seen: &str) -> bool {
        match self {
            Value::Match(pattern) => !pattern.may_match(seen),
            Value::Contains(part) => !glyphs(seen).contains(&glyphs(part)),
            Value::Between(least, most) => is_within(seen, *least, *most) == Ok(Some(false)),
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
        let cause = match self {
            Value::Negated(value) => return value.why_not_compared(seen),
            Value::Between(least, most) => match is_within(seen, *least, *most) {
                Ok(Some(_)) | Err(NoNumber::NoDigits) => return None,
                Ok(None) => "its separator could be a decimal point or could group thousands".into(),
                Err(cause) => cause.to_string(),
            },
            _ => return None,
        };
        Some(format!("the number was not compared, because {cause}; if the screen is right, check it as a text"))
    }

    /// Whether a device that has not answered yet could meet this expectation by showing nothing new.
    pub fn is_met_by_silence(&self) -> bool {
        matches!(self, Value::Not(_) | Value::Negated(_) | Value::Capture) || self.accepts("")
    }
}

/// Gives `None` if the number has two meanings, of which only one is within the limits.
fn is_within(seen: &str, least: f64, most: f64) -> Result<Option<bool>, NoNumber> {
    let meanings = read_number(seen)?;
    let within = meanings.iter().filter(|number| (least..=most).contains(number)).count();
    Ok((within == 0 || within == meanings.len()).then_some(within > 0))
}

/// A regular expression that is compiled when it is first used. Compiling takes milliseconds, and `check` needs only
/// to know that the syntax is right.
#[derive(Debug)]
pub struct Pattern {
    source: String,
    exact: OnceLock<Option<Regex>>,
    /// The same pattern, with its blanks optional.
    loose: OnceLock<Option<Regex>>,
}

impl Pattern {
    /// A class such as `\w` compiles to about 50 kB, so this many need at most 50 MB.
    const MAX_UNCHECKED_CLASSES: usize = 1000;

    fn new(source: &str) -> Result<Pattern, regex::Error> {
        // Alone first: "a)|(b" would compile inside the anchors, and escape them.
        for text in [source, &anchored(source)] {
            // With no room for the result, the library stops once it has checked the syntax.
            if let Err(error @ regex::Error::Syntax(_)) = RegexBuilder::new(text).size_limit(0).build() {
                return Err(error);
            }
        }
        let exact = match most_classes(source) > Pattern::MAX_UNCHECKED_CLASSES {
            true => Some(Regex::new(&anchored(source))?).into(),
            false => OnceLock::new(),
        };
        Ok(Pattern { source: source.into(), exact, loose: OnceLock::new() })
    }

    fn matches(&self, seen: &str) -> bool {
        covers(self.exact.get_or_init(|| compile(&self.source)), seen)
    }

    /// Whether it would match if the screen had blanks that the reading has lost.
    fn may_match(&self, seen: &str) -> bool {
        let loose = || compile(&self.source.replace(' ', " ?").replace(r"\s", r"\s?"));
        self.matches(seen) || covers(self.loose.get_or_init(loose), seen)
    }
}

fn anchored(source: &str) -> String {
    format!("^(?:{source})$")
}

fn compile(source: &str) -> Option<Regex> {
    RegexBuilder::new(&anchored(source)).size_limit(usize::MAX).build().ok()
}

/// A camera cannot count blanks, so the pattern may describe the text with them or without.
fn covers(regex: &Option<Regex>, seen: &str) -> bool {
    let words: Vec<String> = seen.split_whitespace().map(glyphs).collect();
    regex
        .as_ref()
        .is_some_and(|regex| [seen, &words.join(" "), &words.concat()].iter().any(|text| regex.is_match(text)))
}

/// An upper bound on the character classes of a pattern, once its counts such as `{3}` are written out.
fn most_classes(source: &str) -> usize {
    let braces = source.split('{').skip(1).filter_map(|rest| rest.split('}').next());
    let counts = braces.filter_map(|range| range.split(',').filter_map(|count| count.trim().parse().ok()).max());
    let may_nest = source.contains('(') || source.matches('{').count() > source.matches(['\\', '[']).count();
    let repeats = if may_nest {
        counts.fold(1, |all: usize, count: usize| all.saturating_mul(count.max(1)))
    } else {
        counts.max().unwrap_or(1)
    };
    repeats.saturating_mul(1 + source.matches(['\\', '[']).count())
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
        for wrong in ["a)|(b", r"\p{Nothing}", "(?x)a#", r"(\w{100}){100}"] {
            assert!(Value::matching(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_pattern_is_compiled_only_when_it_is_used() {
        let pattern = Pattern::new(r"\w+ \d{4}-\d{2}-\d{2}").unwrap();
        assert!(pattern.exact.get().is_none() && pattern.matches("Öl 2026-01-31"));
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
