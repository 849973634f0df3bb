//! Parses an expression in a spreadsheet's notation or in GraphWalker's JavaScript.

use std::sync::LazyLock;

use regex::Regex;

use super::{Assignment, COMPARISON_BINDS, Expr, NOT_BINDS, OPERATORS, Operator, TRUNCATE};
use crate::base::{Problem, name_key};

/// Keeps the tree shallow enough to recurse on.
const MAX_TOKENS: usize = 400;
const KEYWORDS: [&str; 4] = ["and", "or", "not", "is"];

/// What the names in a text stand for.
pub trait Names {
    fn name(&mut self, name: &str) -> Result<Expr, Problem>;

    fn is_in(&mut self, app: &str, _state: &str) -> Result<Expr, Problem> {
        Err(Problem::new(format!("there is no app \"{app}\"")))
    }
}

impl Expr {
    pub fn parse(text: &str, names: &mut dyn Names) -> Result<Expr, Problem> {
        Parser { text, tokens: tokens(text)?, names }.whole()
    }
}

impl Assignment {
    /// Parses any number of assignments, separated by semicolons, commas or lines.
    pub fn parse_all(text: &str, names: &mut dyn Names) -> Result<Vec<Assignment>, Problem> {
        static STATEMENT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?:"[^"\n]*"|'[^'\n]*'|[^;,\n])+"#).expect("a valid pattern"));
        let statements = STATEMENT.find_iter(text).map(|found| found.as_str().trim()).filter(|text| !text.is_empty());
        let parse = |text: &str| {
            let bare = ["var ", "let ", "const "].iter().find_map(|word| text.strip_prefix(word)).unwrap_or(text);
            Parser { text, tokens: tokens(bare)?, names }.assignment()
        };
        statements.map(parse).collect()
    }
}

#[derive(Debug, PartialEq)]
enum Token {
    /// Words with blanks between them are one name.
    Name(String),
    Quoted(String),
    Sign(String),
}

/// The tokens are in reverse order, so that the parser can pop them.
fn tokens(text: &str) -> Result<Vec<Token>, Problem> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""[^"]*"|'[^']*'|“[^”]*”|[=!]==?|<>|[<>+*-]=|&&|\|\||\+\+|--|[^ -/:-@\[-^`{-~\s≠≤≥–−][^ -\-/:-@\[-^`{-~\s≠≤≥–−]*|\S"#)
            .expect("a valid pattern")
    });
    let mut tokens = Vec::new();
    for found in TOKEN.find_iter(text).map(|found| found.as_str()) {
        let mut inner = found.chars();
        match (inner.next(), inner.next_back(), tokens.last_mut()) {
            (Some('"' | '\'' | '“'), Some(_), _) => tokens.push(Token::Quoted(inner.as_str().into())),
            (Some(first), _, last)
                if (first.is_alphanumeric() || first == '_') && !KEYWORDS.contains(&name_key(found).as_str()) =>
            {
                match last {
                    Some(Token::Name(name)) => name.extend([" ", found]),
                    _ => tokens.push(Token::Name(found.into())),
                }
            }
            _ => tokens.push(Token::Sign(name_key(found))),
        }
        if tokens.len() > MAX_TOKENS {
            return Err(Problem::new(format!("this expression has more than {MAX_TOKENS} parts")).help("split the row"));
        }
    }
    tokens.reverse();
    Ok(tokens)
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    names: &'a mut dyn Names,
}

impl Parser<'_> {
    fn stuck(&self, wanted: &str) -> Problem {
        let found = match self.tokens.last() {
            Some(Token::Name(text) | Token::Quoted(text) | Token::Sign(text)) => format!("\"{text}\""),
            None => "the end".into(),
        };
        Problem::new(format!("in \"{}\", {wanted} is expected in place of {found}", self.text.trim()))
            .help("a guard is like: wifi and not flight, or count < 3; an assignment is like: count = count + 1")
    }

    fn take(&mut self, sign: &str) -> bool {
        self.tokens.pop_if(|token| matches!(token, Token::Sign(found) if found == sign)).is_some()
    }

    fn whole(&mut self) -> Result<Expr, Problem> {
        let expr = self.binary(0)?;
        if self.tokens.is_empty() { Ok(expr) } else { Err(self.stuck("an operator")) }
    }

    fn binary(&mut self, least: u8) -> Result<Expr, Problem> {
        let (mut left, mut compared) = (self.operand()?, false);
        let spelt = |parser: &mut Self, operator: &Operator| operator.spellings.iter().any(|sign| parser.take(sign));
        while let Some(operator) = OPERATORS.iter().find(|operator| operator.binds >= least && spelt(self, operator)) {
            // Read from the left, 0 < count < 3 would always hold.
            if std::mem::replace(&mut compared, operator.binds == COMPARISON_BINDS) && compared {
                let problem = Problem::new(format!("\"{}\" has two comparisons in a row", self.text.trim()));
                return Err(problem.help("join them with and, as in: 0 < count and count < 3"));
            }
            left = Expr::Binary(operator, left.into(), self.binary(operator.binds + 1)?.into());
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr, Problem> {
        if self.take("not") {
            return Ok(Expr::Not(self.binary(NOT_BINDS)?.into()));
        } else if self.take("!") {
            return Ok(Expr::Not(self.operand()?.into()));
        } else if self.take("-") {
            return Ok(Expr::binary("-", Expr::Number(0), self.operand()?));
        } else if self.take("(") {
            let inner = self.binary(0)?;
            return if self.take(")") { Ok(inner) } else { Err(self.stuck("a closing bracket")) };
        }
        let (text, quoted) = self.text_token("a name or a number")?;
        // An export writes a division so. Ours drops the remainder anyway.
        if text == TRUNCATE && !quoted {
            return self.operand();
        } else if self.take("is") {
            let (negated, (state, _)) = (self.take("not"), self.text_token("a state")?);
            return self.names.is_in(&text, &state).map(|is| if negated { Expr::Not(is.into()) } else { is });
        }
        match Expr::literal(&text) {
            _ if quoted => Ok(Expr::word(&text)),
            Some(literal) => Ok(literal),
            None if text.starts_with(|first: char| first.is_ascii_digit()) => {
                Err(Problem::new(format!("\"{text}\" is not a whole number")).help("count in smaller units"))
            }
            None => self.names.name(&text),
        }
    }

    fn text_token(&mut self, wanted: &str) -> Result<(String, bool), Problem> {
        match self.tokens.pop_if(|token| !matches!(token, Token::Sign(_))) {
            Some(Token::Name(text)) => Ok((text, false)),
            Some(Token::Quoted(text)) => Ok((text, true)),
            _ => Err(self.stuck(wanted)),
        }
    }

    fn assignment(&mut self) -> Result<Assignment, Problem> {
        let early = ["++", "--"].into_iter().find(|sign| self.take(sign));
        let (name, _) = self.text_token("a variable")?;
        let Expr::Variable(variable) = self.names.name(&name)? else {
            return Err(Problem::new(format!("\"{name}\" is a value, and only a variable can be set")));
        };
        let old = Expr::Variable(variable);
        let value = match early.or_else(|| ["=", "++", "--", "+=", "-=", "*="].into_iter().find(|sign| self.take(sign)))
        {
            Some("=") => self.whole()?,
            Some("++" | "--") if !self.tokens.is_empty() => return Err(self.stuck("a semicolon")),
            Some(sign @ ("++" | "--")) => Expr::binary(&sign[..1], old, Expr::Number(1)),
            Some(sign) => Expr::binary(&sign[..1], old, self.whole()?),
            None => return Err(self.stuck("=")),
        };
        Ok(Assignment { variable, value })
    }
}
