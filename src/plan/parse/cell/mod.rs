//! Reads the syntax of a cell.

#[cfg(test)]
mod tests;
mod value;

use std::borrow::Cow;
use std::iter::successors;

use super::negation;
use crate::base::{Direction, Problem, Variables, did_you_mean, glyphs, name_key};

/// These forms take a text.
const TEXT_KEYWORDS: [&str; 5] = ["text", "match", "contains", "not", "store"];
/// These begin with a number.
const NUMBER_KEYWORDS: [&str; 8] = ["between", "min", "max", "above", "below", "near", "wait", "stays"];
const LONE_KEYWORDS: [&str; 6] = ["clear", "leer", "rising", "falling", "whole", "now"];
/// Far more than `<<wait 9 <<stays 2 <<not <<min 5>>>>>>>>` has.
const MOST_LAYERS: usize = 8;

fn keywords() -> impl Iterator<Item = &'static str> + Clone {
    TEXT_KEYWORDS.into_iter().chain(NUMBER_KEYWORDS).chain(LONE_KEYWORDS)
}

/// A cell whose syntax is read, and whose variables are not yet expanded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form<'a> {
    Plain(&'a str),
    /// Taken as it stands, `${…}` included.
    Text(&'a str),
    Match(&'a str),
    Contains(&'a str),
    Not(&'a str),
    /// `<<not …>>` around another form. It holds that form's whole text.
    Negated(&'a str),
    /// With its arguments.
    Limit(LimitKind, &'a str),
    Store(&'a str),
    Trend(Direction),
    Whole,
    Now,
    Wait {
        seconds: &'a str,
        inner: &'a str,
    },
    Stays {
        seconds: &'a str,
        inner: &'a str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LimitKind {
    Between,
    Min,
    Max,
    Above,
    Below,
    Near,
}

impl<'a> Form<'a> {
    pub fn of(cell: &'a str) -> Result<Form<'a>, Problem> {
        let form = Form::read(cell)?;
        if form.inner().is_some() {
            form.validate_nesting()?;
        }
        Variables::validate(&form.expandable())?;
        Ok(form)
    }

    fn read(cell: &'a str) -> Result<Form<'a>, Problem> {
        let as_text = "for a text that looks like this, write <<text …>> around it";
        let Some(opened) = cell.trim().strip_prefix("<<") else {
            let problem = || Problem::new("this cell looks like a form, but does not begin with <<").help(as_text);
            return if has_wrong_brackets(cell) { Err(problem()) } else { Ok(Form::Plain(cell)) };
        };
        let inner = opened.strip_suffix(">>");
        let words = inner.unwrap_or(opened).trim_start();
        let (keyword, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
        let key = name_key(keyword);
        if inner.is_none() {
            // "<< Back" is a button's text, but "<<clear>" is a mistake.
            let mistake = !opened.starts_with(char::is_whitespace)
                && keywords().any(|known| key.split('>').next() == Some(known));
            let problem = || Problem::new("this cell begins with << but does not end with >>").help(as_text);
            return if mistake { Err(problem()) } else { Ok(Form::Plain(cell)) };
        }
        if key != "text" && rest.split(">>").skip(1).any(|after| after.contains("<<")) {
            return Err(Problem::new("a cell can hold only one expectation")
                .help("repeat the object's row for each further one"));
        }
        let argument = rest.trim();
        let form = match key.as_str() {
            "clear" | "leer" if argument.is_empty() => return Ok(Form::Text("")),
            "rising" if argument.is_empty() => return Ok(Form::Trend(Direction::Rising)),
            "falling" if argument.is_empty() => return Ok(Form::Trend(Direction::Falling)),
            "whole" if argument.is_empty() => return Ok(Form::Whole),
            "now" if argument.is_empty() => return Ok(Form::Now),
            "text" => return Ok(Form::Text(rest)),
            "not" if argument.starts_with("<<") && argument.ends_with(">>") => Form::Negated(argument),
            "not" => negation::validate_text(argument).map(|()| Form::Not(argument))?,
            "match" => Form::Match(argument),
            "contains" => Form::Contains(argument),
            "between" => Form::Limit(LimitKind::Between, argument),
            "min" => Form::Limit(LimitKind::Min, argument),
            "max" => Form::Limit(LimitKind::Max, argument),
            "above" => Form::Limit(LimitKind::Above, argument),
            "below" => Form::Limit(LimitKind::Below, argument),
            "near" => Form::Limit(LimitKind::Near, argument),
            "wait" => seconds_and_cell(&key, argument).map(|(seconds, inner)| Form::Wait { seconds, inner })?,
            "stays" => seconds_and_cell(&key, argument).map(|(seconds, inner)| Form::Stays { seconds, inner })?,
            "store" if argument.contains(['$', '{', '}']) => {
                return Err(Problem::new("<<store …>> takes a name without ${ }")
                    .help("write <<store code>>, and later ${code}"));
            }
            "store" => Form::Store(argument),
            key if LONE_KEYWORDS.contains(&key) => {
                return Err(Problem::new(format!("<<{keyword}>> takes no argument")).help(as_text));
            }
            _ => {
                let help = did_you_mean(keyword, keywords()).unwrap_or(as_text.into());
                return Err(Problem::new(format!("<<{keyword}>> is not a known form")).help(help));
            }
        };
        if argument.is_empty() {
            return Err(Problem::new(format!("<<{keyword}>> needs an argument")).help(format!("write <<{key} …>>")));
        }
        Ok(form)
    }

    /// The cell that this form is written around.
    fn inner(self) -> Option<&'a str> {
        match self {
            Form::Negated(inner) | Form::Wait { inner, .. } | Form::Stays { inner, .. } => Some(inner),
            _ => None,
        }
    }

    /// This form and those within it, the outermost first.
    fn layers(self) -> impl Iterator<Item = Form<'a>> {
        successors(Some(self), |form| Form::read(form.inner()?).ok()).take(MOST_LAYERS)
    }

    /// The form within any `<<wait …>>` and `<<stays …>>`.
    pub fn untimed(self) -> Form<'a> {
        self.layers().find(|form| !matches!(form, Form::Wait { .. } | Form::Stays { .. })).unwrap_or(self)
    }

    fn validate_nesting(self) -> Result<(), Problem> {
        let refused = |what: &str, help: &str| Err(Problem::new(what).help(help));
        let (mut is_negated, mut waits, mut stays) = (false, false, false);
        for form in self.layers() {
            form.inner().map(Form::read).transpose()?;
            match form {
                Form::Not(_) | Form::Negated(_) | Form::Store(_) if is_negated => {
                    let help = "say directly what the object must show";
                    return refused("<<not …>> cannot contain <<not …>> or <<store …>>", help);
                }
                Form::Store(_) if stays => {
                    return refused("<<stays …>> cannot contain <<store …>>", "store the value in a row of its own");
                }
                Form::Wait { .. } | Form::Stays { .. } => {
                    let is_wait = matches!(form, Form::Wait { .. });
                    if stays || waits && (is_wait || is_negated) {
                        let help = "the order is <<wait 10 <<stays 3 <<not CELL>>>>>>, and each may be left out";
                        return refused("these forms cannot be put into each other", help);
                    }
                    (waits, stays) = (waits || is_wait, !is_wait);
                }
                Form::Negated(_) => is_negated = true,
                Form::Plain(text) if is_negated => negation::validate_text(text)?,
                Form::Contains(part) if is_negated => negation::validate_part(part)?,
                Form::Match(pattern) if is_negated => negation::validate_pattern(pattern)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The parts in which variables are expanded.
    pub(in crate::plan) fn expandable(self) -> Cow<'a, str> {
        use Form::*;
        let own_part = |form: Form<'a>| match form {
            Plain(text) | Match(text) | Contains(text) | Not(text) | Limit(_, text) => text,
            Wait { seconds, .. } | Stays { seconds, .. } => seconds,
            Negated(_) | Text(_) | Store(_) | Trend(_) | Whole | Now => "",
        };
        match self.inner() {
            None => own_part(self).into(),
            Some(_) => self.layers().map(own_part).collect::<Vec<_>>().join(" ").into(),
        }
    }
}

/// Splits `12 Ready` into the seconds and the cell. The name of a variable may hold a blank.
fn seconds_and_cell<'a>(keyword: &str, argument: &'a str) -> Result<(&'a str, &'a str), Problem> {
    let mut is_in_name = false;
    let ends_seconds = |c: char| {
        is_in_name = c == '{' || is_in_name && c != '}';
        c.is_whitespace() && !is_in_name
    };
    let parts = argument.split_once(ends_seconds).map(|(seconds, inner)| (seconds, inner.trim_start()));
    let begins_with_unit = |inner: &str| {
        inner.split_once(' ').is_some_and(|(word, _)| ["s", "sec", "seconds", "ms", "min", "minutes"].contains(&word))
    };
    parts.filter(|(_, inner)| !begins_with_unit(inner)).ok_or_else(|| {
        Problem::new(format!("<<{keyword} …>> takes the seconds with no unit, and then what the cell would hold"))
            .help(format!("write <<{keyword} 10 Ready>>; to only let time pass, put WAIT~10 into the sequence"))
    })
}

/// Whether a cell is like `<clear>`, `«contains a»` or `min 5>>`. A SET block would type that, and pass.
fn has_wrong_brackets(cell: &str) -> bool {
    let cell = cell.trim();
    let is_bracketed = cell.ends_with(">>") || cell.starts_with(['<', '«']) && cell.ends_with(['>', '»']);
    let mut words = cell.trim_matches(['<', '>', '«', '»']).split_whitespace();
    // With a capital, the word is more likely a button's text, so case counts here.
    is_bracketed
        && match (words.next(), words.next()) {
            (Some("clear" | "leer" | "rising" | "falling" | "whole"), None) => true,
            // "<not set>" is a common placeholder.
            (Some("not"), Some(_)) => cell.ends_with(">>"),
            (Some("above" | "below" | "near" | "wait" | "stays"), Some(next)) => negation::begins_with_limit(next),
            (Some(keyword), Some(_)) => keywords().any(|known| known == keyword && known != "now"),
            _ => false,
        }
}

/// Whether a cell is like `#3`.
pub fn is_position(text: &str) -> bool {
    text.trim().strip_prefix('#').is_some_and(|digits| digits.parse::<u32>().is_ok())
}

/// The cell that stands for exactly this text. `has_items`: the object may take `#3` for a position.
pub fn cell_for(text: &str, has_items: bool) -> String {
    if glyphs(text).is_empty() {
        return "<<clear>>".into();
    }
    let plain = Form::of(text) == Ok(Form::Plain(text)) && !text.contains("${") && !(has_items && is_position(text));
    if plain { text.into() } else { format!("<<text {text}>>") }
}
