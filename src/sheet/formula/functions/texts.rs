//! Computes the functions of texts.

use crate::sheet::format::{Format, Locale};
use crate::sheet::formula::call::{Call, Function, MANY, function};
use crate::sheet::formula::value::{Failure, LONGEST_TEXT, Outcome, Scalar, error, number, refuse, text, truth};
use crate::sheet::formula::wildcards::Wildcards;

pub const ALL: &[Function] = &[
    function("CHAR", 1..=1, character),
    function("CONCAT", 1..=MANY, |call| join(call, 0, "", true)).with_ranges(|_| true),
    function("CONCATENATE", 1..=MANY, |call| join(call, 0, "", true)),
    function("TEXTJOIN", 3..=MANY, |call| join(call, 2, &call.text(0)?, call.truth(1)?)).with_ranges(|_| true),
    function("EXACT", 2..=2, |call| truth(call.text(0)? == call.text(1)?)),
    function("FIND", 2..=3, |call| find(call, find_exactly)),
    function("SEARCH", 2..=3, |call| find(call, |part, whole, from| Wildcards::new(part).find(whole, from))),
    function("LEFT", 1..=2, |call| piece(&countable(call, 0)?, 0, call.count(1, 0)?)),
    function("MID", 3..=3, |call| piece(&countable(call, 0)?, call.count(1, 1)? - 1, call.count(2, 0)?)),
    function("RIGHT", 1..=2, right),
    function("LEN", 1..=1, |call| number(countable(call, 0)?.chars().count() as f64)),
    function("LOWER", 1..=1, |call| text(call.text(0)?.to_lowercase())),
    function("UPPER", 1..=1, |call| text(call.text(0)?.chars().map(upper).collect::<String>())),
    function("PROPER", 1..=1, proper),
    function("REPLACE", 4..=4, replace),
    function("REPT", 2..=2, repeat),
    function("SUBSTITUTE", 3..=4, substitute),
    function("TEXT", 2..=2, format),
    function("TRIM", 1..=1, |call| {
        text(call.text(0)?.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
    }),
    function("VALUE", 1..=1, |call| {
        if let Scalar::Truth(_) = call.scalar(0)? { error("#VALUE!") } else { number(call.number(0)?) }
    }),
];

/// Versions of Excel disagree on whether an emoji is one character or two.
fn countable(call: &Call, at: usize) -> Outcome<String> {
    let text = call.text(at)?;
    if text.contains(|c: char| c.len_utf16() > 1) {
        refuse("it counts the characters of a text with an emoji")
    } else {
        Ok(text)
    }
}

/// By the code page of Western Windows.
fn character(call: &Call) -> Outcome {
    const FROM_128: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    let Ok(code) = u8::try_from(call.count(0, 1)?) else { return error("#VALUE!") };
    let special = code.checked_sub(128).and_then(|index| FROM_128.chars().nth(index.into()));
    text(special.unwrap_or(code.into()).to_string())
}

/// Joins the arguments from `first` on, and the cells of their ranges.
fn join(call: &Call, first: usize, between: &str, skips_empty: bool) -> Outcome {
    let (mut pieces, mut length) = (Vec::new(), 0usize);
    for at in first..call.len() {
        for (cell, times) in call.value(at)?.cells() {
            let piece = cell.to_text(call.viewer)?;
            if piece.is_empty() && (skips_empty || between.is_empty()) {
                continue;
            }
            length = length.saturating_add((piece.chars().count() + between.chars().count()).saturating_mul(times));
            if length > LONGEST_TEXT + between.len() {
                return error("#VALUE!");
            }

            pieces.extend(std::iter::repeat_n(piece, times));
        }
    }
    text(pieces.join(between))
}

fn find(call: &Call, search: fn(&str, &str, usize) -> Option<usize>) -> Outcome {
    let (part, whole, from) = (call.text(0)?, countable(call, 1)?, call.count(2, 1)? - 1);
    let found = search(&part, &whole, from).filter(|_| from <= whole.chars().count());
    found.map_or(error("#VALUE!"), |at| number(at as f64 + 1.0))
}

fn find_exactly(part: &str, whole: &str, from: usize) -> Option<usize> {
    let rest: String = whole.chars().skip(from).collect();
    Some(from.saturating_add(rest[..rest.find(part)?].chars().count()))
}

fn piece(whole: &str, from: usize, length: usize) -> Outcome {
    text(whole.chars().skip(from).take(length).collect::<String>())
}

fn right(call: &Call) -> Outcome {
    let (whole, length) = (countable(call, 0)?, call.count(1, 0)?);
    piece(&whole, whole.chars().count().saturating_sub(length), length)
}

/// Excel leaves `ß` as it is.
fn upper(c: char) -> char {
    Some(c.to_uppercase()).filter(|upper| upper.len() == 1).and_then(|mut upper| upper.next()).unwrap_or(c)
}

fn proper(call: &Call) -> Outcome {
    let lower = call.text(0)?.to_lowercase();
    let pairs = lower.chars().zip(std::iter::once(' ').chain(lower.chars()));
    text(pairs.map(|(c, before)| if before.is_alphabetic() { c } else { upper(c) }).collect::<String>())
}

fn replace(call: &Call) -> Outcome {
    let (whole, from, length, new) = (countable(call, 0)?, call.count(1, 1)? - 1, call.count(2, 0)?, call.text(3)?);
    let after = whole.chars().skip(from.saturating_add(length));
    text(whole.chars().take(from).chain(new.chars()).chain(after).collect::<String>())
}

fn repeat(call: &Call) -> Outcome {
    let (piece, times) = (call.text(0)?, call.count(1, 0)?);
    if piece.chars().count().saturating_mul(times) > LONGEST_TEXT {
        error("#VALUE!")
    } else {
        text(piece.repeat(times))
    }
}

fn substitute(call: &Call) -> Outcome {
    let (mut whole, old, new) = (call.text(0)?, call.text(1)?, call.text(2)?);
    let only = (call.len() == 4).then(|| call.count(3, 1)).transpose()?;
    match only {
        _ if old.is_empty() => {}
        Some(which) => {
            if let Some((at, _)) = whole.match_indices(&old).nth(which - 1) {
                whole.replace_range(at..at + old.len(), &new);
            }
        }
        None if whole.matches(&old).count() * new.chars().count() > LONGEST_TEXT => return error("#VALUE!"),
        None => whole = whole.replace(&old, &new),
    }
    text(whole)
}

fn format(call: &Call) -> Outcome {
    let (given, code, locale) = (call.text(0)?, call.text(1)?, call.viewer.locale);
    let value = match call.number(0) {
        Err(Failure::Error(_)) if code.contains('@') => {
            return refuse(format!("it puts a text into the format {code}"));
        }
        Err(Failure::Error(_)) => return text(given),
        _ if matches!(call.scalar(0)?, Scalar::Truth(_)) => return text(given),
        value => value?,
    };
    match Format::new(&in_english(&code, locale), locale).number(value, call.viewer) {
        _ if code.is_empty() => text(""),
        Ok((shown, _)) => text(shown),
        Err(_) => refuse(format!("tapsheet cannot show {value} in the format {code}")),
    }
}

/// The format in `TEXT` is spelt as the tester types it, not as files store formats.
fn in_english(code: &str, locale: Locale) -> String {
    let is_number = code.contains(['0', '#']) && !code.contains(':');
    let swaps = is_number && locale.point() == ",";
    let letter = |c| match c {
        'T' | 't' if locale.is_german() => 'd',
        'J' | 'j' if locale.is_german() => 'y',
        ',' if swaps => '.',
        '.' if swaps => ',',
        _ => c,
    };
    let pieces = code.split('"').enumerate();
    let pieces = pieces.map(|(at, piece)| if at % 2 == 1 { piece.into() } else { piece.chars().map(letter).collect() });
    pieces.collect::<Vec<String>>().join("\"")
}
