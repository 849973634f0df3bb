//! Applies a number format to a stored value, and gives the text that the tester sees.

mod code;
mod conditional;
mod date;
pub mod locale;
mod number;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub use conditional::{Rule, Test};
pub use locale::Locale;
#[cfg(feature = "formulas")]
pub use number::{general, rounded};

use super::grid::{CellError, Stored};
use code::{Section, Token};
use locale::Viewer;

/// A cell's content as a file stores it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content<'a> {
    Text(&'a str),
    Number(f64),
    Truth(bool),
    Error(&'a str),
}

pub struct Shown<'a> {
    /// With a flaw, its detail.
    pub text: Cow<'a, str>,
    pub stored: Stored,
    pub flaw: Option<CellError>,
}

#[derive(Clone, Debug)]
pub struct Format {
    code: String,
    /// None if the code is not understood.
    numbers: Option<Vec<Section>>,
    text: Option<Section>,
    rules: Vec<Rule>,
    /// Set if the cell's font is struck out, raised or lowered.
    effect: Option<CellError>,
}

impl Format {
    pub fn new(code: &str, locale: Locale) -> Format {
        let mut numbers = code::sections(if code.is_empty() { "General" } else { code }, locale);
        let text = numbers.as_mut().and_then(|sections| {
            let is_for_text = sections.len() == 4 || sections.last()?.has(|token| *token == Token::Text);
            sections.pop_if(|_| is_for_text)
        });
        Format { code: code.into(), numbers, text, rules: Vec::new(), effect: None }
    }

    /// The format of this number, for which a file may have a code of its own.
    pub fn numbered(number: u32, own: Option<&str>, locale: Locale) -> Format {
        match own.map(String::from).or_else(|| locale.built_in(number)) {
            Some(code) => Format::new(&code, locale),
            None => Format::unknown(&format!("no. {number}")),
        }
    }

    pub fn unknown(name: &str) -> Format {
        Format { code: name.into(), numbers: None, text: None, rules: Vec::new(), effect: None }
    }

    pub fn with_effect(self, effect: Option<CellError>) -> Format {
        Format { effect, ..self }
    }

    /// Adds the effect of the cell's font to what it shows.
    pub fn styled<'a>(&self, shown: Shown<'a>) -> Shown<'a> {
        Shown { flaw: shown.flaw.or(self.effect.filter(|_| !shown.text.trim().is_empty())), ..shown }
    }

    /// Whether Excel keeps what is typed into such a cell as text.
    pub fn is_text(&self) -> bool {
        self.numbers.as_ref().is_some_and(Vec::is_empty)
    }

    fn show_alone<'a>(&self, content: Content<'a>, viewer: Viewer) -> Shown<'a> {
        let sound = |text, stored| Shown { text, stored, flaw: None };
        match content {
            Content::Error(name) => Shown { text: name.into(), stored: Stored::Text, flaw: Some(CellError::Error) },
            Content::Truth(value) => sound(viewer.locale.truth(value).into(), Stored::Boolean),
            Content::Text(text) => match self.text.as_ref().filter(|section| section.tokens != [Token::Text]) {
                None => sound(text.into(), Stored::Text),
                Some(section) => match around(&section.tokens, text) {
                    shown if shown.is_empty() && !text.is_empty() => {
                        Shown { text: text.into(), stored: Stored::Text, flaw: Some(CellError::Hidden) }
                    }
                    shown => sound(shown.into(), Stored::Text),
                },
            },
            Content::Number(value) => {
                let (text, stored, flaw) = match self.number(value, viewer) {
                    Ok((text, _)) if text.trim().is_empty() => {
                        (value.to_string(), Stored::Number, Some(CellError::Hidden))
                    }
                    Ok((text, stored)) => {
                        let flaw = damage_of(value, &text, self.is_general());
                        let is_padded = text.starts_with(' ') || text.ends_with(' ');
                        (if is_padded { text.trim_matches(' ').into() } else { text }, stored, flaw)
                    }
                    Err(CellError::Format) => (self.code.clone(), Stored::Number, Some(CellError::Format)),
                    Err(flaw) => (value.to_string(), Stored::Date, Some(flaw)),
                };
                Shown { text: text.into(), stored, flaw }
            }
        }
    }

    fn is_general(&self) -> bool {
        self.is_text() || matches!(self.numbers.as_deref(), Some([only]) if only.tokens == [Token::General])
    }

    pub fn number(&self, value: f64, viewer: Viewer) -> Result<(String, Stored), CellError> {
        let locale = viewer.locale;
        let signed = |text: String, minus: bool| if minus { format!("-{}", text.trim_start()) } else { text };
        if self.is_general() && value.is_finite() {
            let is_whole = value.fract() == 0.0 && value.abs() < 1e11;
            let text = if is_whole { (value.abs() as u64).to_string() } else { number::general(value, 11, locale) };
            return Ok((signed(text, value < 0.0), Stored::Number));
        }
        let sections = self.numbers.as_deref().filter(|_| value.is_finite()).ok_or(CellError::Format)?;
        let (section, minus) = choose(sections, value).ok_or(CellError::Format)?;
        let tokens = &section.tokens;
        let is_digit = |token: &Token| matches!(token, Token::Digit(_));
        let (text, stored) = if section.has(|token| matches!(token, Token::Date(..) | Token::Elapsed(..))) {
            if minus && !viewer.from_1904 {
                return Err(CellError::NoDate);
            }
            (signed(date::show(value.abs(), section, viewer).ok_or(CellError::NoDate)?, minus), Stored::Date)
        } else if section.has(|token| matches!(token, Token::General | Token::Text)) {
            (signed(around(tokens, &number::general(value, 11, locale)), minus), Stored::Number)
        } else if !section.has(is_digit) {
            (signed(around(tokens, ""), minus && sections.len() == 1 && !tokens.is_empty()), Stored::Number)
        } else if section.has(|token| *token == Token::Slash) {
            let text = number::fraction(value, tokens).ok_or(CellError::Format)?;
            let minus = minus && text != "0" && !text.starts_with("0/");
            (signed(text, minus), Stored::Fraction)
        } else {
            let (text, is_not_zero) = number::digits(value, tokens, locale);
            (signed(text, minus && is_not_zero), Stored::Number)
        };
        Ok((text, stored))
    }
}

/// The section for a value, and whether a minus goes before it: a section for negative values alone brings its own.
fn choose(sections: &[Section], value: f64) -> Option<(&Section, bool)> {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let count = sections.len();
    let is_plain = sections.iter().all(|section| section.condition.is_none());
    sections.iter().enumerate().find_map(|(at, section)| {
        let implied: Option<&[_]> = match at {
            0 if count == 2 => Some(&[Greater, Equal]),
            0 if count > 2 => Some(&[Greater]),
            1 if count > 2 || is_plain => Some(&[Less]),
            _ => None,
        };
        let Some((orders, limit)) = section.condition.or(implied.map(|orders| (orders, 0.0))) else {
            return Some((section, value < 0.0));
        };
        let only_negative = !orders.contains(&Greater) && (limit < 0.0 || limit == 0.0 && !orders.contains(&Equal));
        orders.contains(&value.partial_cmp(&limit)?).then_some((section, value < 0.0 && !only_negative))
    })
}

/// A section's literals, with the value where it has a place for one.
fn around(tokens: &[Token], value: &str) -> String {
    let piece = |token: &Token| match token {
        Token::General | Token::Text => value.into(),
        Token::Point => ".".into(),
        Token::Comma => ",".into(),
        other => number::literal(other).into_iter().collect::<String>(),
    };
    tokens.iter().map(piece).collect()
}

/// Tells whether Excel has damaged a long number, such as that of a phone or a card.
pub fn damage_of(value: f64, shown: &str, is_general: bool) -> Option<CellError> {
    const KEPT_DIGITS: usize = 15;
    if shown.contains("E+") {
        // A format that was chosen to be scientific is believed, unless it hides many digits of a long whole number.
        let is_long =
            (1e9..1e20).contains(&value.abs()) && value.fract() == 0.0 && number::significant_digits(value) > 6;
        return (is_long || is_general && value.abs() >= 1e10).then_some(CellError::Scientific);
    }
    // Zeros that only pad a short fraction, as in 0.5000…, replace nothing that was typed.
    let is_long = || value.abs() >= 1e15 || value.abs() >= 1e6 && number::significant_digits(value) >= KEPT_DIGITS - 1;
    let digits = shown.chars().filter(char::is_ascii_digit).skip_while(|digit| *digit == '0');
    (digits.count() > KEPT_DIGITS && is_long()).then_some(CellError::LostDigits)
}
