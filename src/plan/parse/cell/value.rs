//! Turns the form of a cell into a [`Value`], once its variables are known.

use super::{Form, LimitKind};
use crate::base::{Limits, Problem, Value, Variables, glyphs};
use crate::plan::parse::arithmetic::{arguments, duration};
use crate::plan::parse::negation;

impl Form<'_> {
    /// Finds what is wrong with the form whatever its variables hold. A stored value is known only during the run.
    pub(in crate::plan) fn validate_without_values(self, point: &str) -> Result<(), Problem> {
        let with_every_variable = |value: &str| {
            let mut variables = Variables::default();
            Variables::used_in(&self.expandable()).for_each(|name| variables.set(name, value));
            self.value(&variables, point).map(drop)
        };
        // A variable may be the lower limit, the upper limit or both.
        with_every_variable("1").or_else(|problem| {
            let mut others = ["999999999999", "-999999999999", "1 2"].into_iter();
            if others.any(|value| with_every_variable(value).is_ok()) { Ok(()) } else { Err(problem) }
        })
    }

    /// `point` is the locale's decimal separator.
    pub fn value(self, variables: &Variables, point: &str) -> Result<Value, Problem> {
        let expand = |text| variables.expand(text).map(|text| text.into_owned());
        let value_of = |inner| Form::read(inner)?.value(variables, point).map(Box::new);
        Ok(match self {
            Form::Plain(text) if text.contains("${") => Value::Literal(expand(text)?),
            Form::Plain(text) => Value::Plain(text.into()),
            Form::Text(text) => Value::Literal(text.into()),
            Form::Match(pattern) => {
                let mut escaped = Variables::default();
                for name in Variables::used_in(pattern) {
                    escaped.set(name, regex::escape(variables.get(name)?));
                }
                let value = Value::matching(&escaped.expand(pattern)?)?;
                let has_empty_variable = escaped.iter().any(|(_, text)| text.is_empty());
                if has_empty_variable && ["", "any Text 1"].iter().all(|text| value.accepts(text)) {
                    let problem = Problem::new("a variable of this pattern is empty, so it matches every text");
                    return Err(problem.help("give the variable a value"));
                }
                value
            }
            Form::Contains(part) => match expand(part)? {
                part if glyphs(&part).is_empty() => {
                    return Err(Problem::new("every text contains the empty text").help("give the variable a value"));
                }
                part => Value::Contains(part),
            },
            Form::Not(text) => Value::Not(negation::validated_expansion(expand(text)?)?),
            Form::Negated(inner) => Form::read(inner)?.opposite(variables, point)?,
            Form::Limit(kind, text) => Value::within(limits(kind, text, variables, point)?),
            Form::Store(_) => Value::Stored,
            Form::Trend(direction) => Value::Trend(direction),
            Form::Whole => Value::Whole,
            Form::Now => Value::within(Limits::clock()),
            Form::Wait { seconds, inner } => Value::Wait(duration(seconds, variables, point)?, value_of(inner)?),
            Form::Stays { seconds, inner } => stays(duration(seconds, variables, point)?, *value_of(inner)?)?,
        })
    }

    /// What does not come within some seconds stays away for so long. What does not stay goes within that time.
    fn opposite(self, variables: &Variables, point: &str) -> Result<Value, Problem> {
        let opposite_of = |inner| Form::read(inner)?.opposite(variables, point);
        match self {
            Form::Plain(text) => Form::Not(text).value(variables, point),
            Form::Wait { seconds, inner } => stays(duration(seconds, variables, point)?, opposite_of(inner)?),
            Form::Stays { seconds, inner } => {
                Ok(Value::Wait(duration(seconds, variables, point)?, opposite_of(inner)?.into()))
            }
            form => form.value(variables, point).map(Value::opposite),
        }
    }
}

fn stays(span: std::time::Duration, value: Value) -> Result<Value, Problem> {
    if span.is_zero() {
        return Err(Problem::new("nothing can be watched for 0 seconds").help("give a longer time"));
    }
    Ok(Value::Stays(span, value.into()))
}

fn limits(kind: LimitKind, text: &str, variables: &Variables, point: &str) -> Result<Limits, Problem> {
    let per_cent = text.strip_suffix('%').filter(|_| kind == LimitKind::Near);
    let mut arguments = arguments(per_cent.unwrap_or(text), variables, point)?.into_iter();
    let wrong_count = |message: &str, help: &str| Err(Problem::new(message).help(help));
    match (kind, [arguments.next(), arguments.next(), arguments.next()]) {
        (LimitKind::Min, [Some(limit), None, _]) => Ok(Limits::at_least(limit)),
        (LimitKind::Max, [Some(limit), None, _]) => Ok(Limits::at_most(limit)),
        (LimitKind::Above, [Some(limit), None, _]) => Ok(Limits::above(limit)),
        (LimitKind::Below, [Some(limit), None, _]) => Ok(Limits::below(limit)),
        (LimitKind::Between, [Some(least), Some(most), None]) => Limits::between(least, most),
        (LimitKind::Near, [Some(target), Some(share), None]) if per_cent.is_some() => {
            Limits::near_per_cent(target, share)
        }
        (LimitKind::Near, [Some(target), Some(tolerance), None]) => Limits::near(target, tolerance),
        (LimitKind::Between, _) => {
            wrong_count("<<between …>> takes two numbers", "write them like <<between 19.5 21>>")
        }
        (LimitKind::Near, _) => {
            wrong_count("<<near …>> takes a number and a tolerance", "write <<near 21 0.5>>, or <<near 230 5%>>")
        }
        _ => wrong_count("this limit takes one number", "write it with no blank in it, like 1250 or ${before}+0.5"),
    }
}
