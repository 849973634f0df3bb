//! Places a number's digits as one section of a format asks.
//!
//! Excel rounds a number's first 15 decimal digits, so 1.005 is 1.01. Rounding the binary value, as ssfmt does, is
//! wrong on such halfway values, so ssfmt is used only for fractions.

use super::code::Token;
use super::locale::Locale;

/// The digits before and after the point of `value` × 10^`shift`, with no leading zeros.
pub fn rounded(value: f64, shift: i32, decimals: usize) -> (String, String) {
    let (mantissa, exponent) = decimal(value);
    let dropped = 14 - exponent - shift - decimals as i32;
    let digits = match u32::try_from(dropped) {
        Ok(16..) => String::new(),
        Ok(dropped) => ((mantissa + 10u64.pow(dropped) / 2) / 10u64.pow(dropped)).to_string(),
        Err(_) => format!("{mantissa}{}", "0".repeat(dropped.unsigned_abs() as usize)),
    };
    let mut whole = format!("{:0>decimals$}", digits.trim_start_matches('0'));
    let fraction = whole.split_off(whole.len() - decimals);
    (whole, fraction)
}

/// Fifteen digits, and the power of ten that the first one has.
fn decimal(value: f64) -> (u64, i32) {
    let text = format!("{:.14e}", value.abs()).replace('.', "");
    let parts = text.split_once('e').and_then(|(digits, power)| digits.parse().ok().zip(power.parse().ok()));
    parts.unwrap_or_default()
}

pub fn significant_digits(value: f64) -> usize {
    decimal(value).0.to_string().trim_end_matches('0').len()
}

/// The format General, without a sign, in so many characters: 11 in a cell, more within a formula's text.
pub fn general(value: f64, width: usize, locale: Locale) -> String {
    let joined = |(whole, fraction): (String, String)| match fraction.trim_end_matches('0') {
        "" => format!("{whole:0>1}"),
        fraction => format!("{whole:0>1}{}{fraction}", locale.point()),
    };
    let exponent = decimal(value).1;
    let decimals = (width as i32 - 2 - exponent.max(0)).max(0);
    let plain = rounded(value, 0, decimals as usize);
    let too_small = exponent < -4 && significant_digits(value) as i32 - 1 - exponent > decimals;
    if plain.0.len() <= width && !too_small {
        return joined(plain);
    }
    let decimals = width - 6;
    let exponent = exponent + rounded(value, -exponent, decimals).0.len() as i32 - 1;
    format!("{}E{exponent:+03}", joined(rounded(value, -exponent, decimals)))
}

/// Without a sign; also whether any digit shown is other than 0.
pub fn digits(value: f64, tokens: &[Token], locale: Locale) -> (String, bool) {
    let is_digit = |token: &Token| matches!(token, Token::Digit(_));
    let count = |tokens: &[Token]| tokens.iter().filter(|token| is_digit(token)).count();
    let end = tokens.iter().position(|token| matches!(token, Token::Exponent(..))).unwrap_or(tokens.len());
    let (mantissa, power) = tokens.split_at(end);
    let (before, after) = mantissa.split_at(mantissa.iter().position(|token| *token == Token::Point).unwrap_or(end));

    let mut shift = 2 * tokens.iter().filter(|token| **token == Token::Percent).count() as i32;
    let mut grouped = false;
    for (at, _) in mantissa.iter().enumerate().filter(|(_, token)| **token == Token::Comma) {
        let other = |token: &&Token| **token != Token::Comma;
        let follows_digit = mantissa[..at].iter().rfind(other).is_some_and(is_digit);
        match mantissa[at..].iter().find(other).is_some_and(is_digit) {
            true => grouped |= follows_digit && at < before.len(),
            // A comma after the digits divides by a thousand.
            false => shift -= 3 * i32::from(follows_digit),
        }
    }
    let mut exponent = 0;
    if !power.is_empty() && value != 0.0 {
        let step = count(before).max(1) as i32;
        exponent = (decimal(value).1 + shift).div_euclid(step) * step + i32::from(count(before) == 0);
        if rounded(value, shift - exponent, count(after)).0.len() > count(before) {
            exponent += step;
        }
    }
    let (whole, fraction) = rounded(value, shift - exponent, count(after));

    let mut shown = place_whole(&whole, before, grouped.then(|| locale.grouping()));
    let needed = fraction.trim_end_matches('0');
    let mut decimals = needed.chars();
    for (at, token) in after.iter().enumerate() {
        match token {
            Token::Digit(place) => shown.extend(decimals.next().or(padding(*place))),
            Token::Point => shown.push_str(if at == 0 { locale.point() } else { "." }),
            other => shown.extend(literal(other)),
        }
    }
    if let [Token::Exponent(letter, plus), places @ ..] = power {
        shown.push(*letter);
        shown.extend(if exponent < 0 { Some('-') } else { plus.then_some('+') });
        shown.push_str(&place_whole(&exponent.abs().to_string(), places, None));
    }
    (shown, !whole.is_empty() || !needed.is_empty())
}

/// Fills the places from the right; the leftmost takes all the digits that are left.
fn place_whole(digits: &str, tokens: &[Token], grouping: Option<(&str, &[i64])>) -> String {
    let first = tokens.iter().position(|token| matches!(token, Token::Digit(_)));
    let mut digits = digits.chars().rev();
    let mut backwards = String::new();
    let (mut group, mut in_group) = (0, 0);
    let mut push = |backwards: &mut String, digit: char| {
        if let Some((mark, sizes)) = grouping.filter(|_| digit != ' ') {
            if sizes.get(group).or(sizes.last()).is_some_and(|&size| size > 0 && size == in_group) {
                backwards.extend(mark.chars().rev());
                (group, in_group) = (group + 1, 0);
            }
            in_group += 1;
        }
        backwards.push(digit);
    };
    if first.is_none() {
        backwards.extend(digits.by_ref());
    }
    for (at, token) in tokens.iter().enumerate().rev() {
        match token {
            Token::Digit(place) => digits.next().or(padding(*place)).into_iter().for_each(|c| push(&mut backwards, c)),
            other => backwards.extend(literal(other)),
        }
        if Some(at) == first {
            digits.by_ref().for_each(|digit| push(&mut backwards, digit));
        }
    }
    backwards.chars().rev().collect()
}

fn padding(place: char) -> Option<char> {
    match place {
        '0' => Some('0'),
        '?' => Some(' '),
        _ => None,
    }
}

pub fn literal(token: &Token) -> Option<char> {
    match token {
        Token::Literal(c) => Some(*c),
        Token::Percent => Some('%'),
        Token::Slash => Some('/'),
        _ => None,
    }
}

/// Without a sign.
pub fn fraction(value: f64, tokens: &[Token]) -> Option<String> {
    let is_part = |token: &Token| matches!(token, Token::Digit(_) | Token::Literal('1'..='9'));
    let (first, last) = (tokens.iter().position(is_part)?, tokens.iter().rposition(is_part)?);
    let code = tokens[first..=last].iter().map(|token| match token {
        Token::Digit(c) | Token::Literal(c @ (' ' | '1'..='9')) => Some(*c),
        Token::Slash => Some('/'),
        _ => None,
    });
    // ssfmt counts in 32 bits.
    let code = code.collect::<Option<String>>().filter(|code| code.len() <= 12 && value.abs() < 1e9)?;
    let shown = ssfmt::NumberFormat::parse(&code).ok()?.try_format(value.abs(), &Default::default()).ok()?;
    let around = |tokens: &[Token]| tokens.iter().filter_map(literal).collect::<String>();
    let shown = shown.split_whitespace().collect::<Vec<_>>().join(" ");
    Some(format!("{}{shown}{}", around(&tokens[..first]), around(&tokens[last + 1..])))
}
