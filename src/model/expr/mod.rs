//! Evaluates and prints the expression trees of guards and assignments. `parse` builds them.
//!
//! A tree can only compute with a model's variables, so a file from anywhere is safe to open.

mod parse;

pub use parse::Names;

use crate::base::name_key;

/// Words are stored as values from this one up. No number may be as large.
pub const FIRST_WORD: i64 = 1 << 62;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(i64),
    Flag(bool),
    Word(String, i64),
    Variable(usize),
    /// An app, and a state that it is in.
    Is(usize, usize),
    Not(Box<Expr>),
    Binary(&'static Operator, Box<Expr>, Box<Expr>),
}

#[derive(Debug, PartialEq)]
pub struct Operator {
    /// The spelling in a sheet, then that in JavaScript, then any others.
    spellings: &'static [&'static str],
    binds: u8,
}

const fn operator(binds: u8, spellings: &'static [&'static str]) -> Operator {
    Operator { spellings, binds }
}

/// JavaScript divides without a remainder only with this function.
const TRUNCATE: &str = "Math.trunc";

const NOT_BINDS: u8 = 3;
const COMPARISON_BINDS: u8 = 4;
const TIGHTEST: u8 = 7;
static OPERATORS: [Operator; 13] = [
    operator(1, &["or", "||"]),
    operator(2, &["and", "&&"]),
    operator(4, &["=", "==", "==="]),
    operator(4, &["<>", "!=", "!==", "≠"]),
    operator(4, &["<", "<"]),
    operator(4, &["<=", "<=", "≤"]),
    operator(4, &[">", ">"]),
    operator(4, &[">=", ">=", "≥"]),
    operator(5, &["+", "+"]),
    operator(5, &["-", "-", "–", "−"]),
    operator(6, &["*", "*"]),
    operator(6, &["/", "/"]),
    operator(6, &["%", "%"]),
];

#[derive(Clone, Debug)]
pub struct Assignment {
    pub variable: usize,
    pub value: Expr,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Sheet = 0,
    JavaScript = 1,
}

impl Expr {
    /// A yes, a no or a number, if the text is one.
    pub fn literal(text: &str) -> Option<Expr> {
        match name_key(text).as_str() {
            "yes" | "true" | "wahr" => Some(Expr::Flag(true)),
            "no" | "false" | "falsch" => Some(Expr::Flag(false)),
            number => number.parse::<i32>().ok().map(|number| Expr::Number(number.into())),
        }
    }

    pub fn word(text: &str) -> Expr {
        let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = name_key(text).bytes().fold(0xcbf2_9ce4_8422_2325, fnv);
        Expr::Word(text.into(), FIRST_WORD | (hash >> 2) as i64)
    }

    /// `sign` is as a sheet spells it.
    pub fn binary(sign: &str, left: Expr, right: Expr) -> Expr {
        let operator = OPERATORS.iter().find(|operator| operator.spellings[0] == sign).expect("a known sign");
        Expr::Binary(operator, left.into(), right.into())
    }

    /// Yes is 1 and no is 0. Returns `None` if the arithmetic fails.
    pub fn value(&self, values: &[i64], states: &[usize]) -> Option<i64> {
        let (operator, left, right) = match self {
            Expr::Number(value) | Expr::Word(_, value) => return Some(*value),
            Expr::Flag(flag) => return Some((*flag).into()),
            Expr::Variable(variable) => return values.get(*variable).copied(),
            Expr::Is(app, state) => return Some((states.get(*app)? == state).into()),
            Expr::Not(inner) => return Some((inner.value(values, states)? == 0).into()),
            Expr::Binary(operator, left, right) => (operator.spellings[0], left.value(values, states)?, right),
        };
        let right = match (operator, left) {
            ("and", 0) => return Some(0),
            ("or", _) if left != 0 => return Some(1),
            _ => right.value(values, states)?,
        };
        let result = match operator {
            "and" | "or" => (right != 0).into(),
            "=" => (left == right).into(),
            "<>" => (left != right).into(),
            _ if left.max(right) >= FIRST_WORD => return None,
            "<" => (left < right).into(),
            "<=" => (left <= right).into(),
            ">" => (left > right).into(),
            ">=" => (left >= right).into(),
            "+" => left.checked_add(right)?,
            "-" => left.checked_sub(right)?,
            "*" => left.checked_mul(right)?,
            "/" => left.checked_div(right)?,
            _ => left.checked_rem(right)?,
        };
        (result < FIRST_WORD).then_some(result)
    }

    /// Whether it can only be yes or no.
    pub fn is_flag(&self) -> bool {
        match self {
            Expr::Binary(operator, ..) => operator.binds <= COMPARISON_BINDS,
            other => matches!(other, Expr::Flag(_) | Expr::Not(_) | Expr::Is(..)),
        }
    }

    /// The same, as a value that can only be yes or no. `flags` says which variables are such values.
    pub fn as_condition(&self, flags: &[bool]) -> Expr {
        match self.with_conditions(flags) {
            Expr::Variable(variable) if flags[variable] => Expr::Variable(variable),
            flag if flag.is_flag() => flag,
            other => Expr::binary("<>", other, Expr::Number(0)),
        }
    }

    /// The same, with conditions on both sides of each `and` and `or`. In JavaScript, `2 || 3` is 2.
    pub fn with_conditions(&self, flags: &[bool]) -> Expr {
        match self {
            Expr::Not(inner) => Expr::Not(inner.with_conditions(flags).into()),
            Expr::Binary(operator, left, right) => {
                let side = if operator.binds < NOT_BINDS { Expr::as_condition } else { Expr::with_conditions };
                Expr::Binary(operator, side(left, flags).into(), side(right, flags).into())
            }
            plain => plain.clone(),
        }
    }

    pub fn variables(&self) -> Vec<usize> {
        match self {
            Expr::Variable(variable) => vec![*variable],
            Expr::Not(inner) => inner.variables(),
            Expr::Binary(_, left, right) => [left.variables(), right.variables()].concat(),
            _ => Vec::new(),
        }
    }

    /// Nothing if it asks what state an app is in, which only a workbook can say.
    pub fn written(&self, dialect: Dialect, names: &[String]) -> Option<String> {
        let within = |inner: &Expr, least: u8| {
            let binds = match inner {
                Expr::Binary(operator, ..) => operator.binds,
                Expr::Not(_) if dialect == Dialect::Sheet => NOT_BINDS,
                _ => TIGHTEST,
            };
            inner.written(dialect, names).map(|text| if binds < least { format!("({text})") } else { text })
        };
        Some(match self {
            Expr::Number(number) => number.to_string(),
            Expr::Flag(flag) => [["no", "yes"], ["false", "true"]][dialect as usize][usize::from(*flag)].into(),
            Expr::Word(word, _) => {
                let quote = if word.contains('"') { '\'' } else { '"' };
                let inside = name_key(word).replace(quote, "_").replace('\\', ["\\", r"\\"][dialect as usize]);
                // In JavaScript, a text that looks like a number equals that number.
                let bare = inside.trim_start_matches('_');
                let is_numeric = dialect == Dialect::JavaScript && (bare.is_empty() || bare.parse::<f64>().is_ok());
                format!("{quote}{}{inside}{quote}", if is_numeric { "_" } else { "" })
            }
            Expr::Variable(variable) => names[*variable].clone(),
            Expr::Is(..) => return None,
            Expr::Not(inner) => format!("{}{}", ["not ", "!"][dialect as usize], within(inner, TIGHTEST)?),
            Expr::Binary(operator, left, right) => {
                let left = within(left, operator.binds + u8::from(operator.binds == COMPARISON_BINDS))?;
                let (sign, right) = (operator.spellings[dialect as usize], within(right, operator.binds + 1)?);
                match (dialect, sign) {
                    (Dialect::JavaScript, "/") => format!("{TRUNCATE}({left} / {right})"),
                    _ => format!("{left} {sign} {right}"),
                }
            }
        })
    }
}

impl Assignment {
    pub fn written(&self, dialect: Dialect, names: &[String]) -> Option<String> {
        Some(format!("{} = {}", names[self.variable], self.value.written(dialect, names)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Problem;

    struct Letters;

    impl Names for Letters {
        fn name(&mut self, name: &str) -> Result<Expr, Problem> {
            ["a", "b", "größe x"].iter().position(|known| *known == name).map(Expr::Variable).ok_or(Problem::new(name))
        }
    }

    #[test]
    fn both_dialects_compute_alike() {
        let value = |text| Expr::parse(text, &mut Letters).unwrap().value(&[0, 2, 7], &[]);
        assert_eq!(value("NOT a and b <> 3 or no"), Some(1));
        assert_eq!(value("!a&&b!==3||false"), Some(1));
        assert_eq!(value("not b = 3"), Some(1));
        assert_eq!(value("größe x - b * -3 - 1"), Some(12));
        assert_eq!(value("'Red' = \"red\""), Some(1));
        assert_eq!(value("a <> 0 and b / a > 1"), Some(0));
        assert_eq!(value("b / a"), None);
    }

    #[test]
    fn a_word_keeps_its_backslashes_and_quotes_when_it_is_written() {
        let expr = Expr::parse(r#"'a\b' = '5"'"#, &mut Letters).unwrap();
        assert_eq!(expr.written(Dialect::Sheet, &[]).unwrap(), r#""a\b" = '5"'"#);
        assert_eq!(expr.written(Dialect::JavaScript, &[]).unwrap(), r#""a\\b" == '5"'"#);
    }

    #[test]
    fn code_and_slips_are_refused() {
        for text in ["a.exec('rm')", "a +", "(a", "0 < a < 3", "a = 1.5", "a ? 1 : 2", &"(".repeat(5000)] {
            assert!(Expr::parse(text, &mut Letters).is_err(), "{text}");
        }
    }

    #[test]
    fn whatever_parses_means_the_same_when_it_is_written_and_read_again() {
        let parts = ["a", "b", "1", "yes", "not", "!", "(", ")", "and", "||", "=", "<", "+", "-", "/", "'", "é"];
        let (mut rng, names, mut parsed) = (fastrand::Rng::with_seed(1), ["a", "b"].map(String::from), 0);
        // A word is spelt in each dialect's way, and counts only as the same as another or not.
        let value = |expr: &Expr| expr.value(&[0, 3], &[]).map(|value| value.min(FIRST_WORD));
        for _ in 0..20_000 {
            let text: Vec<&str> = (0..rng.usize(1..9)).map(|_| parts[rng.usize(..parts.len())]).collect();
            let Ok(expr) = Expr::parse(&text.join(" "), &mut Letters) else { continue };
            for dialect in [Dialect::Sheet, Dialect::JavaScript] {
                let again = Expr::parse(&expr.written(dialect, &names).unwrap(), &mut Letters).unwrap();
                assert_eq!(value(&again), value(&expr), "{text:?}");
            }
            parsed += 1;
        }
        assert!(parsed > 500);
    }
}
