//! Refuses syntax mistakes inside `<<not …>>`.
//!
//! A mistake in any other form fails the check, so the tester finds it. One in a negation gives a text that no
//! screen shows, so the check passes for ever. Anything that looks like syntax is therefore refused here.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::{Problem, Variables, is_typo, name_key};

const QUOTES: [char; 12] = ['"', '\'', '`', '“', '”', '„', '‘', '’', '‚', '«', '»', '´'];

/// Validates the text of `<<not TEXT>>`.
pub fn validate_text(text: &str) -> Result<(), Problem> {
    let advice = form_without_brackets(text).map(|form| format!("write <<not {form}>>")).or_else(|| {
        let is_comparison = text.starts_with(['<', '>', '=', '!', '≤', '≥']) && text.contains(char::is_alphanumeric);
        let is_position = text.strip_prefix('#').is_some_and(|digits| digits.parse::<u32>().is_ok());
        if is_comparison || text.contains("<<") || text.contains(">>") {
            Some("put a whole form inside, as in <<not <<contains TEXT>>>>, or use <<min N>> or <<max N>>".into())
        } else if is_position {
            Some("name the item by its text".into())
        } else {
            mistake_in_text(text).map(String::from)
        }
    });
    refuse(text, advice, &format!("<<not <<text {text}>>>>"))
}

/// Validates the text of `<<not <<contains TEXT>>>>`.
pub fn validate_part(part: &str) -> Result<(), Problem> {
    let advice =
        mistake_in_text(part).or(part.contains("<<").then_some("give <<contains …>> a text, and no other form"));
    refuse(part, advice.map(String::from), "<<not <<match …>>>> with a pattern for it")
}

/// Validates the pattern of `<<not <<match PATTERN>>>>`.
pub fn validate_pattern(pattern: &str) -> Result<(), Problem> {
    let is_delimited = is_enclosed(pattern, &QUOTES) || is_enclosed(pattern, &['/']);
    let advice = is_delimited.then(|| "write the pattern without quotes or slashes around it".into());
    refuse(pattern, advice, "the first character in [ ]")
}

/// Validates the text of `<<not TEXT>>` once its variables are expanded.
pub fn validated_expansion(text: String) -> Result<String, Problem> {
    if text.trim().is_empty() {
        let help = "give the variable a value; for any text at all, write <<not <<clear>>>>";
        return Err(Problem::new("the variable in this <<not …>> is empty, so every text would pass").help(help));
    }
    if text.starts_with("<<") && text.ends_with(">>") {
        let problem = Problem::new("the variable in this <<not …>> holds a form, but a variable is always plain text");
        return Err(problem.help("write the form in the cell, as in <<not <<contains ${NAME}>>>>"));
    }
    Ok(text)
}

fn refuse(text: &str, advice: Option<String>, literally: &str) -> Result<(), Problem> {
    advice.map_or(Ok(()), |advice| {
        Err(Problem::new(format!("this <<not …>> would fail only if the screen showed exactly this: {text}"))
            .help(format!("{advice}. If the screen can really show that, write {literally}")))
    })
}

/// The form that a text such as `contains Error` was meant to be.
fn form_without_brackets(text: &str) -> Option<String> {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    // With a capital, these words are likely the text of a trend indicator.
    if ["rising", "falling"].contains(&text) {
        return Some(format!("<<{text}>>"));
    }
    let (word, rest) = (name_key(word.trim_end_matches(':')), rest.trim());
    let has_limit = begins_with_limit(rest);
    let keyword = match word.as_str() {
        "clear" | "leer" | "empty" | "blank" if rest.is_empty() => return Some("<<clear>>".into()),
        _ if rest.is_empty() => return None,
        "equal" | "equals" | "text" => "text",
        "match" | "matches" | "matching" | "regex" | "like" => "match",
        "contains" | "containing" | "includes" | "include" | "enthält" => "contains",
        word if is_typo(word, "contains") => "contains",
        word @ ("min" | "max" | "above" | "below" | "between" | "near" | "stays") if has_limit => word,
        _ => return None,
    };
    Some(format!("<<{keyword} {rest}>>"))
}

pub fn begins_with_limit(text: &str) -> bool {
    text.trim_start_matches(['-', '−', '+', '.']).starts_with(|c: char| c.is_ascii_digit() || c == '$')
}

fn mistake_in_text(text: &str) -> Option<&'static str> {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$[A-Za-z_(\[]|\{[A-Za-z_]|%[A-Za-z_]+%").expect("a valid pattern"));
    let bare = Variables::used_in(text).fold(text.to_string(), |bare, name| bare.replace(&format!("${{{name}}}"), "x"));
    let has_wildcard = bare.starts_with('*') || bare.ends_with('*');
    let has_pattern = has_wildcard || [".*", ".+", r"\d", r"\w", "|"].iter().any(|piece| bare.contains(piece));
    if is_enclosed(text, &QUOTES) {
        Some("leave out the quotes")
    } else if VARIABLE.is_match(&bare) {
        Some("write a variable as ${NAME}")
    } else if has_pattern && bare.contains(char::is_alphabetic) {
        Some("write a pattern as <<not <<match PATTERN>>>>, and a part of a text as <<not <<contains TEXT>>>>")
    } else {
        None
    }
}

fn is_enclosed(text: &str, marks: &[char]) -> bool {
    text.strip_prefix(marks).and_then(|rest| rest.strip_suffix(marks)).is_some()
}
