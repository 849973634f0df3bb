//! The functions that tapsheet computes. Each has a case in the tests; any other is refused rather than trusted.
//!
//! formualizer knows no locale, changes the case of ASCII letters only, and turns 0.1 + 0.2 into the text
//! 0.30000000000000004. So all that makes text of numbers, or numbers of text, is worked out here, and put into the
//! formula as a value before formualizer sees it.

use std::cmp::Ordering;
use std::sync::LazyLock;

use chrono::{Local, NaiveDateTime};
use formualizer_common::{DateSystem, ExcelError, LiteralValue as Value};
use formualizer_eval::interpreter::Interpreter;
use formualizer_parse::parser::{ASTNode, ASTNodeType as Node, BinaryOperator as Operator};

use crate::sheet::format::locale::Viewer;
use crate::sheet::format::{Format, Locale, general, rounded};

pub const TESTED: &str = "ABS AND AVERAGE CEILING CHAR CHOOSE COLUMN CONCAT CONCATENATE COUNT COUNTA COUNTIF COUNTIFS \
    DATE DAY DAYS EDATE EOMONTH EXACT FALSE FIND FLOOR HLOOKUP HOUR IF IFERROR IFNA IFS INDEX INT ISBLANK ISERROR ISNA \
    ISNUMBER ISTEXT LEFT LEN LOWER MATCH MAX MID MIN MINUTE MOD MONTH NA NOT NOW OR PI POWER PRODUCT PROPER RAND \
    RANDBETWEEN REPLACE REPT RIGHT ROUND ROUNDDOWN ROUNDUP ROW SEARCH SECOND SIGN SQRT SUBSTITUTE SUM SUMIF SUMIFS \
    SUMPRODUCT SWITCH TEXT TEXTJOIN TIME TODAY TRIM TRUE TRUNC UPPER VALUE VLOOKUP WEEKDAY WORKDAY XLOOKUP YEAR";

/// Taken once, so that all cells of a run agree on it.
static NOW: LazyLock<NaiveDateTime> = LazyLock::new(|| Local::now().naive_local());

/// Excel's limit for a cell.
const LONGEST_TEXT: usize = 32_767;

pub fn is_tested(function: &str) -> bool {
    TESTED.split(' ').any(|tested| tested == function)
}

pub fn evaluate(tree: &mut ASTNode, interpreter: &Interpreter, viewer: Viewer) -> Result<Value, String> {
    let folder = Folder { interpreter, viewer };
    folder.fold(tree, 0)?;
    Ok(folder.value(tree))
}

enum FunctionError {
    /// An error value, which `IFERROR` may catch.
    Error(ExcelError),
    /// Why the formula cannot be computed.
    Refused(String),
}

fn bad_value() -> FunctionError {
    FunctionError::Error(ExcelError::new_value())
}

struct Folder<'a> {
    interpreter: &'a Interpreter<'a>,
    viewer: Viewer,
}

impl Folder<'_> {
    /// Replaces the calls that are worked out here by their values, innermost first.
    fn fold(&self, node: &mut ASTNode, depth: usize) -> Result<(), String> {
        if depth > 200 {
            return Err("it is nested too deeply".into());
        }
        let own = match &mut node.node_type {
            Node::UnaryOp { expr, .. } => return self.fold(expr, depth + 1),
            Node::BinaryOp { op, left, right } => {
                self.fold(left, depth + 1)?;
                self.fold(right, depth + 1)?;
                self.operate(op, left, right)
            }
            Node::Function { name, args } => {
                args.iter_mut().try_for_each(|argument| self.fold(argument, depth + 1))?;
                self.call(name, args)
            }
            _ => return Ok(()),
        };
        node.node_type = Node::Literal(match own {
            Ok(None) => return Ok(()),
            Ok(Some(Value::Text(text))) if text.chars().count() > LONGEST_TEXT => Value::Error(ExcelError::new_value()),
            Ok(Some(value)) => value,
            Err(FunctionError::Error(error)) => Value::Error(error),
            Err(FunctionError::Refused(why)) => return Err(why),
        });
        Ok(())
    }

    /// With every kind of number, date and time as a plain number.
    fn value(&self, node: &ASTNode) -> Value {
        let value = self.interpreter.evaluate_ast(node).map_or_else(Value::Error, |value| value.into_literal());
        let days = if self.viewer.from_1904 { DateSystem::Excel1904 } else { DateSystem::Excel1900 };
        match value {
            Value::Boolean(_) | Value::Empty => value,
            _ => value.as_serial_number_for(days).map_or(value, Value::Number),
        }
    }

    fn text_of(&self, value: Value) -> Result<String, FunctionError> {
        match value {
            Value::Text(text) => Ok(text),
            Value::Empty => Ok(String::new()),
            Value::Boolean(truth) => Ok(self.viewer.locale.truth(truth).into()),
            Value::Error(error) => Err(FunctionError::Error(error)),
            Value::Array(_) => Err(FunctionError::Refused("it makes a text of several values".into())),
            _ => {
                let number = value.as_serial_number().ok_or_else(bad_value)?;
                Ok(format!("{}{}", if number < 0.0 { "-" } else { "" }, general(number, 20, self.viewer.locale)))
            }
        }
    }

    fn text(&self, node: Option<&ASTNode>) -> Result<String, FunctionError> {
        self.text_of(self.value(node.ok_or_else(bad_value)?))
    }

    /// Of the cells of ranges too.
    fn texts(&self, nodes: &[ASTNode]) -> Result<Vec<String>, FunctionError> {
        let each = nodes.iter().flat_map(|node| match self.value(node) {
            Value::Array(rows) => rows.concat(),
            value => vec![value],
        });
        each.map(|value| self.text_of(value)).collect()
    }

    fn number(&self, node: Option<&ASTNode>) -> Result<f64, FunctionError> {
        match self.value(node.ok_or_else(bad_value)?) {
            Value::Number(number) => Ok(number),
            Value::Empty => Ok(0.0),
            Value::Boolean(truth) => Ok(truth.into()),
            other => self.number_in(&self.text_of(other)?),
        }
    }

    fn number_in(&self, text: &str) -> Result<f64, FunctionError> {
        let (point, group) = (self.viewer.locale.point(), self.viewer.locale.grouping().0);
        let plain = text.trim().replace(point, ".").parse().ok();
        match plain.filter(|number: &f64| number.is_finite() && (group != "." || !text.contains('.'))) {
            Some(number) => Ok(number),
            // Excel may read a date or an amount in it.
            None if text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic) => {
                Err(FunctionError::Refused(format!("it takes the text \"{text}\" for a number")))
            }
            None => Err(bad_value()),
        }
    }

    /// Respells the number in a criterion such as `">1,5"`.
    fn criterion(&self, node: &mut ASTNode) -> Result<(), FunctionError> {
        let Value::Text(text) = self.value(node) else { return Ok(()) };
        let limit = text.trim_start_matches(['<', '>', '=']);
        let sign = &text[..text.len() - limit.len()];
        match self.number_in(limit) {
            Ok(limit) => node.node_type = Node::Literal(Value::Text(format!("{sign}{limit}"))),
            Err(refusal @ FunctionError::Refused(_)) if !["", "=", "<>"].contains(&sign) => return Err(refusal),
            Err(_) => {}
        }
        Ok(())
    }

    fn operate(
        &self,
        operator: &Operator,
        left: &mut ASTNode,
        right: &mut ASTNode,
    ) -> Result<Option<Value>, FunctionError> {
        use Ordering::{Equal, Greater, Less};
        let holds_for: &[Ordering] = match operator {
            Operator::Concat => {
                return Ok(Some(Value::Text(self.text(Some(left))? + self.text(Some(right))?.as_str())));
            }
            Operator::Equal => &[Equal],
            Operator::NotEqual => &[Less, Greater],
            Operator::Less => &[Less],
            Operator::LessEqual => &[Less, Equal],
            Operator::Greater => &[Greater],
            Operator::GreaterEqual => &[Greater, Equal],
            Operator::Range | Operator::Union | Operator::Intersection => return Ok(None),
            _ => return self.calculate(operator, [left, right]),
        };
        let order = match (self.value(left), self.value(right)) {
            (Value::Number(a), Value::Number(b)) => fifteen_digits(a).partial_cmp(&fifteen_digits(b)),
            (Value::Text(a), Value::Text(b)) => Some(a.to_lowercase().cmp(&b.to_lowercase())),
            (Value::Number(_), Value::Text(_)) => Some(Less),
            (Value::Text(_), Value::Number(_)) => Some(Greater),
            _ => None,
        };
        Ok(order.map(|order| Value::Boolean(holds_for.contains(&order))))
    }

    fn calculate(&self, operator: &Operator, sides: [&mut ASTNode; 2]) -> Result<Option<Value>, FunctionError> {
        let mut numbers = Vec::new();
        for side in sides {
            let number = match self.value(side) {
                Value::Number(number) => number,
                Value::Text(text) => self.number_in(&text)?,
                _ => continue,
            };
            side.node_type = Node::Literal(Value::Number(number));
            numbers.push(fifteen_digits(number));
        }
        // Excel makes 0.3 - 0.1 - 0.2 exactly 0.
        let cancel = matches!((operator, &numbers[..]), (Operator::Subtract, [a, b]) if a == b)
            || matches!((operator, &numbers[..]), (Operator::Add, [a, b]) if *a == -b);
        Ok(cancel.then_some(Value::Number(0.0)))
    }

    /// Nothing for a function that is left to formualizer.
    fn call(&self, function: &str, arguments: &mut [ASTNode]) -> Result<Option<Value>, FunctionError> {
        let texts_at: &[usize] = match function {
            "LEFT" | "RIGHT" | "MID" | "LEN" | "TRIM" => &[0],
            "EXACT" | "FIND" | "SEARCH" => &[0, 1],
            "SUBSTITUTE" => &[0, 1, 2],
            "REPLACE" => &[0, 3],
            _ => &[],
        };
        for &at in texts_at {
            let text = self.text(arguments.get(at))?;
            arguments[at].node_type =
                Node::Literal(Value::Text(if function == "SEARCH" { text.to_lowercase() } else { text }));
        }
        let first_criterion = match function {
            "COUNTIF" | "SUMIF" | "COUNTIFS" => 1,
            "SUMIFS" => 2,
            _ => arguments.len(),
        };
        arguments.iter_mut().skip(first_criterion).step_by(2).try_for_each(|criterion| self.criterion(criterion))?;
        let (text, number) = (|at| self.text(arguments.get(at)), |at| self.number(arguments.get(at)));
        Ok(Some(match function {
            "TODAY" => Value::Number(self.viewer.serial(*NOW).floor()),
            "NOW" => Value::Number(self.viewer.serial(*NOW)),
            "RAND" => Value::Number(fastrand::f64()),
            "RANDBETWEEN" => {
                let range =
                    Some(number(0)?.ceil() as i64..=number(1)?.floor() as i64).filter(|range| !range.is_empty());
                Value::Number(fastrand::i64(range.ok_or(FunctionError::Error(ExcelError::new_num()))?) as f64)
            }
            "VALUE" => Value::Number(number(0)?),
            "ROUND" => {
                let (value, places) = (number(0)?, number(1)?.clamp(-300.0, 300.0) as i32);
                let whole: f64 =
                    format!("0{}e{}", rounded(value, places, 0).0, -places).parse().map_err(|_| bad_value())?;
                Value::Number(whole.copysign(value))
            }
            // Other signs have rules of their own, which formualizer knows.
            "FLOOR" | "CEILING" if number(0)? >= 0.0 && number(1)? > 0.0 => {
                let steps = fifteen_digits(number(0)? / number(1)?);
                Value::Number(number(1)? * if function == "FLOOR" { steps.floor() } else { steps.ceil() })
            }
            "UPPER" => Value::Text(text(0)?.chars().map(upper).collect()),
            "LOWER" => Value::Text(text(0)?.to_lowercase()),
            "PROPER" => {
                let text = text(0)?.to_lowercase();
                let pairs = text.chars().zip(std::iter::once(' ').chain(text.chars()));
                Value::Text(pairs.map(|(c, before)| if before.is_alphabetic() { c } else { upper(c) }).collect())
            }
            "REPT" => {
                let (text, times) = (text(0)?, number(1)?);
                let fits = times >= 0.0 && text.chars().count() as f64 * times <= LONGEST_TEXT as f64;
                Value::Text(fits.then(|| text.repeat(times as usize)).ok_or_else(bad_value)?)
            }
            "CONCAT" => Value::Text(self.texts(arguments)?.concat()),
            "CONCATENATE" => Value::Text((0..arguments.len()).map(text).collect::<Result<_, _>>()?),
            "TEXTJOIN" => {
                let (between, skips_empty) = (text(0)?, number(1)? != 0.0);
                let mut texts = self.texts(&arguments[2..])?;
                texts.retain(|text| !(skips_empty && text.is_empty()));
                Value::Text(texts.join(&between))
            }
            "TEXT" => {
                let code = text(1)?;
                let value = match number(0) {
                    Err(FunctionError::Error(_)) => return Ok(Some(Value::Text(text(0)?))),
                    value => value?,
                };
                let format = Format::new(&english(&code, self.viewer.locale), self.viewer.locale);
                let refused = |_| FunctionError::Refused(format!("tapsheet cannot show {value} in the format {code}"));
                Value::Text(if code.is_empty() {
                    code.clone()
                } else {
                    format.number(value, self.viewer).map_err(refused)?.0
                })
            }
            // What formualizer makes of a text is bounded before the next function can multiply it.
            "SUBSTITUTE" if text(0)?.len().saturating_mul(text(2)?.len()) > 1 << 24 => return Err(bad_value()),
            _ => return Ok(None),
        }))
    }
}

fn fifteen_digits(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

/// Excel leaves `ß` as it is.
fn upper(c: char) -> char {
    Some(c.to_uppercase()).filter(|upper| upper.len() == 1).and_then(|mut upper| upper.next()).unwrap_or(c)
}

/// The format in `TEXT` is spelt as the tester types it, not as files store formats.
fn english(code: &str, locale: Locale) -> String {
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
