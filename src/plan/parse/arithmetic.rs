//! Computes the arguments of a limit: numbers, times and variables, joined by `+ - * /` and brackets.
//!
//! A blank separates arguments, unless an operator has one on both sides. So `-1 -0.5` is two, and `1 - 0.5` is one.

use std::collections::VecDeque;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use crate::base::{Problem, Quantity, Variables, number_in};

const LONGEST_WAIT_S: f64 = 86_400.0;
const DEEPEST_NESTING: usize = 20;
/// Stands for a stored value in the text that is parsed.
const STORED: char = '\u{fffc}';

/// `point` is the locale's decimal separator.
pub fn arguments(text: &str, variables: &Variables, point: &str) -> Result<Vec<Quantity>, Problem> {
    static DATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b\d{1,4}(-\d\d?-|/\d\d?/)\d{2,4}\b").expect("a valid pattern"));
    if DATE.is_match(text) {
        let help = "compare a date as a text; if this is arithmetic, put blanks around each operator";
        return Err(Problem::new("a date cannot be a limit").help(help));
    }
    let (text, stored) = expanded(text, variables)?;
    let mut parser = Parser { whole: &text, rest: text.trim(), stored, point };
    let mut arguments = Vec::new();
    while !parser.rest.is_empty() {
        arguments.push(parser.sum(0)?);
        if !parser.rest.is_empty() && !parser.rest.starts_with(char::is_whitespace) {
            return Err(parser.mistake());
        }
    }
    Ok(arguments)
}

/// A time to wait: seconds, or minutes and seconds.
pub fn duration(text: &str, variables: &Variables, point: &str) -> Result<Duration, Problem> {
    let seconds = match &arguments(text, variables, point)?[..] {
        [one] => one.value(),
        _ => None,
    };
    match seconds {
        Some(seconds @ 0.0..=LONGEST_WAIT_S) => Ok(Duration::from_secs_f64(seconds.abs())),
        _ => Err(Problem::new(format!("cannot wait {} seconds", variables.expand(text)?))
            .help(format!("give 0 to {LONGEST_WAIT_S}"))),
    }
}

/// Puts in the text of each variable. A value that was read from a screen may have a unit, so it is one operand.
fn expanded(text: &str, variables: &Variables) -> Result<(String, VecDeque<Quantity>), Problem> {
    let (mut result, mut stored, mut rest) = (String::new(), VecDeque::new(), text);
    let is_digit_like = |c: char| c.is_ascii_digit() || ".,:".contains(c);
    for name in Variables::used_in(text) {
        let (before, after) = rest.split_once(&format!("${{{name}}}")).unwrap_or((rest, ""));
        let value = variables.get(name)?;
        result.push_str(before);
        // As in `${hours}:30`.
        let is_part = before.ends_with(is_digit_like) || after.starts_with(is_digit_like);
        if variables.was_stored(name) && !is_part {
            stored.push_back(Quantity::read(value).map_err(|why| {
                Problem::new(format!("the stored text \"{value}\" cannot be a limit, because {why}"))
                    .help("draw the box of the object around its number")
            })?);
            result.push(STORED);
        } else {
            result.push_str(value);
        }
        rest = after;
    }
    Ok(((result + rest).replace('−', "-"), stored))
}

struct Parser<'a> {
    whole: &'a str,
    rest: &'a str,
    /// One for each [`STORED`] that is left.
    stored: VecDeque<Quantity>,
    point: &'a str,
}

impl Parser<'_> {
    fn sum(&mut self, depth: usize) -> Result<Quantity, Problem> {
        let mut sum = self.product(depth)?;
        while let Some(operator) = self.operator(['+', '-']) {
            let term = self.product(depth)?;
            sum = sum.plus(if operator == '-' { term.negative()? } else { term })?;
        }
        Ok(sum)
    }

    fn product(&mut self, depth: usize) -> Result<Quantity, Problem> {
        let mut product = self.operand(depth)?;
        while let Some(operator) = self.operator(['*', '/']) {
            let factor = self.operand(depth)?;
            product = if operator == '*' { product.times(factor)? } else { product.divided_by(factor)? };
        }
        Ok(product)
    }

    fn operator(&mut self, operators: [char; 2]) -> Option<char> {
        let at_operator = self.rest.trim_start();
        let after = at_operator.strip_prefix(operators)?;
        let is_sign = at_operator.len() < self.rest.len() && !after.starts_with(char::is_whitespace);
        if is_sign {
            return None;
        }
        self.rest = after;
        at_operator.chars().next()
    }

    fn operand(&mut self, depth: usize) -> Result<Quantity, Problem> {
        static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(?:[0-9]+:[0-9:.,]+(?: ?[AaPp][Mm])?|[0-9.,']+|[Nn][Oo][Ww](?:12)?)")
                .expect("a valid pattern")
        });
        let text = self.rest.trim_start();
        if let Some(literal) = LITERAL.find(text) {
            self.rest = &text[literal.end()..];
            return self.literal(literal.as_str());
        }
        let first = text.chars().next().filter(|_| depth < DEEPEST_NESTING).ok_or_else(|| self.mistake())?;
        self.rest = &text[first.len_utf8()..];
        match first {
            '+' => self.operand(depth + 1),
            '-' => self.operand(depth + 1)?.negative(),
            '(' => {
                let inner = self.sum(depth + 1)?;
                self.rest = self.rest.trim_start().strip_prefix(')').ok_or_else(|| self.mistake())?;
                Ok(inner)
            }
            STORED => self.stored.pop_front().ok_or_else(|| self.mistake()),
            _ => Err(self.mistake()),
        }
    }

    fn literal(&self, text: &str) -> Result<Quantity, Problem> {
        match text.to_lowercase().as_str() {
            "now" => Ok(Quantity::now(24)),
            "now12" => Ok(Quantity::now(12)),
            _ if text.contains(':') => Quantity::time(text).map_err(|_| {
                Problem::new(format!("\"{text}\" is not a time")).help("write it like 4:30, 1:04:30.5 or 2:30 PM")
            }),
            _ => number(text, self.point).map(Quantity::number),
        }
    }

    fn mistake(&self) -> Problem {
        not_a_number(&self.whole.trim().replace(STORED, "${…}"))
    }
}

fn not_a_number(text: &str) -> Problem {
    Problem::new(format!("\"{text}\" is not a number"))
        .help("write it like -3, 2.5, 2,5, 4:30 or ${before}+0.5, with no unit")
}

/// Reads digits with a decimal point or a decimal comma. Before exactly three digits, only the locale's own `point`
/// counts as a decimal separator.
fn number(text: &str, point: &str) -> Result<f64, Problem> {
    match number_in(text).filter(|_| text.ends_with(|c: char| c.is_ascii_digit() || c == '.')).as_deref() {
        Some(&[number]) if number.is_finite() => Ok(number),
        Some(&[one, other]) if text.contains(point) => Ok(one.min(other)),
        Some(&[one, other]) => {
            let help = format!("write a whole number with no separator, or a fraction with a further zero: {text}0");
            Err(Problem::new(format!("{text} could mean {one} or {other}")).help(help))
        }
        _ => Err(not_a_number(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Result<Vec<f64>, Problem> {
        let mut variables = Variables::default();
        variables.set("both", "1 2");
        variables.store("minus", "−3 °C");
        variables.store("hours", "7");
        Ok(arguments(text, &variables, ".")?.iter().filter_map(Quantity::value).collect())
    }

    #[test]
    fn a_blank_separates_arguments_unless_an_operator_stands_between_two() {
        let cases: [(&str, &[f64]); 8] = [
            ("-1 -0,5", &[-1.0, -0.5]),
            ("1 - 0.5", &[0.5]),
            ("1+2*3 (1 + 2)*3", &[7.0, 9.0]),
            ("0.1+0.2", &[0.3]),
            ("10-${minus} -${minus}", &[13.0, 3.0]),
            ("${both}", &[1.0, 2.0]),
            ("${hours}:30+5 2*0:45", &[455.0, 90.0]),
            ("1000000.1-1000000", &[0.1]),
        ];
        for (text, expected) in cases {
            assert_eq!(values(text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn a_slip_is_never_taken_for_a_number() {
        let deep = "(".repeat(9000);
        let slips =
            "1+|(1|1)|5 s|1/0|1e3|4:75|4:3|1,000|2024-01-05|1/2/2025|now*2|now-now|0:30*0:30|5%|1**2|1, 2|\u{fffc}";
        for text in slips.split('|').chain([deep.as_str()]) {
            assert!(values(text).is_err(), "{text}");
        }
    }

    /// A formula, and its exact value in thousandths.
    fn formula(random: &mut fastrand::Rng, depth: u32) -> (String, i64) {
        let blank = if random.bool() { " " } else { "" };
        if depth == 0 {
            let hundredths = random.i64(0..100_000);
            let point = if random.bool() { '.' } else { ',' };
            return (format!("{}{point}{:02}", hundredths / 100, hundredths % 100), hundredths * 10);
        }
        let ((left, a), (right, b), factor) =
            (formula(random, depth - 1), formula(random, depth - 1), random.i64(1..9));
        match random.u8(..3) {
            0 => (format!("{left}{blank}+{blank}{right}"), a + b),
            1 => (format!("{left}{blank}-{blank}({right})"), a - b),
            _ => (format!("-({left}){blank}*{blank}{factor}"), -a * factor),
        }
    }

    #[test]
    fn any_formula_of_decimal_fractions_gives_its_exact_value() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let (text, thousandths) = formula(&mut random, 3);
            assert_eq!(values(&text).unwrap(), [thousandths as f64 / 1000.0], "{text}");
        }
    }
}
