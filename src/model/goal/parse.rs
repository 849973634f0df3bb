//! Parses a goal such as `states and transition "Pay" then state Done`.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use super::items::{Item, MAX_ITEMS, all};
use super::{Goal, NOUNS};
use crate::base::{Problem, did_you_mean, name_key};
use crate::model::Model;

const MAX_CHOICES: usize = 64;
const MAX_WORDS: usize = 400;

impl Goal {
    /// Gives a goal for each way in which the text's `or` can be met.
    pub fn parse(text: &str, model: &Model) -> Result<Vec<Goal>, Problem> {
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#""[^"]*"|'[^']*'|[()]|[^ \t\n()]+"#).expect("a valid pattern"));
        let mut words: Vec<&str> = WORD.find_iter(text).map(|word| word.as_str()).collect();
        if words.len() > MAX_WORDS {
            return Err(too_large());
        }
        words.reverse();
        let mut parser = Parser { words, model };
        let choices = parser.joined(0)?;
        match parser.words.last() {
            Some(word) => Err(malformed(&format!("\"{word}\" should be and, or or then"))),
            None => Ok(choices.into_iter().map(Goal::of).collect()),
        }
    }
}

fn malformed(what: &str) -> Problem {
    Problem::new(format!("in the goal, {what}"))
        .help("a goal is like: transitions and switches; or like: transition \"Pay\" then state Done")
}

fn too_large() -> Problem {
    Problem::new(format!("this goal has more than {MAX_WORDS} words, {MAX_CHOICES} alternatives or {MAX_ITEMS} items"))
        .help("plan it in parts")
}

struct Parser<'a> {
    /// In reverse order.
    words: Vec<&'a str>,
    model: &'a Model,
}

impl Parser<'_> {
    const JOINTS: [&'static str; 3] = ["or", "and", "then"];

    fn take(&mut self, wanted: &str) -> bool {
        self.words.pop_if(|word| word.eq_ignore_ascii_case(wanted)).is_some()
    }

    fn joined(&mut self, level: usize) -> Result<Vec<Vec<Item>>, Problem> {
        let Some(&joint) = Self::JOINTS.get(level) else { return self.atom() };
        let mut choices = self.joined(level + 1)?;
        while self.take(joint) {
            let right = self.joined(level + 1)?;
            let size = |choices: &[Vec<Item>]| choices.iter().map(Vec::len).sum::<usize>();
            let (ways, times) = if joint == "or" {
                (choices.len() + right.len(), (1, 1))
            } else {
                (choices.len() * right.len(), (right.len(), choices.len()))
            };
            if ways > MAX_CHOICES || size(&choices) * times.0 + size(&right) * times.1 > MAX_ITEMS {
                return Err(too_large());
            }
            choices = match joint {
                "or" => [choices, right].concat(),
                _ => choices
                    .iter()
                    .flat_map(|left| right.iter().map(|right| both(left, right, joint == "then")))
                    .collect(),
            };
        }
        Ok(choices)
    }

    fn atom(&mut self) -> Result<Vec<Vec<Item>>, Problem> {
        if self.take("(") {
            let inner = self.joined(0)?;
            return if self.take(")") { Ok(inner) } else { Err(malformed("a bracket is not closed")) };
        }
        let word = name_key(self.words.pop().ok_or_else(|| malformed("something is missing at the end"))?);
        // TEMA calls a transition an action.
        let word = word.replace("action", "transition");
        let Some(noun) = NOUNS
            .into_iter()
            .find(|noun| [word.clone(), format!("{word}s"), format!("{word}es")].contains(&noun.to_string()))
        else {
            let help = did_you_mean(&word, NOUNS).unwrap_or(format!("it can cover {}", NOUNS.join(", ")));
            return Err(malformed(&format!("\"{word}\" is not something that can be covered")).help(help));
        };
        let pattern = self.words.pop_if(|word| *word != ")" && !Self::JOINTS.contains(&name_key(word).as_str()));
        let items = matching(all(noun, self.model), noun, pattern.map(|pattern| pattern.trim_matches(['"', '\''])))?;
        match pattern {
            _ if items.len() > MAX_ITEMS => Err(too_large()),
            Some(pattern) if word != noun && items.len() > 1 => {
                let marks = items.into_iter().flat_map(|item| item.marks).collect();
                Ok(vec![vec![Item { noun, title: pattern.into(), marks, after: Vec::new() }]])
            }
            _ => Ok(vec![items]),
        }
    }
}

/// Selects the items with exactly that name, or else those whose whole name matches the pattern.
fn matching(all: Vec<(Item, Vec<&str>)>, noun: &str, pattern: Option<&str>) -> Result<Vec<Item>, Problem> {
    fn names<'a>((item, others): &'a (Item, Vec<&str>)) -> impl Iterator<Item = &'a str> {
        others.iter().copied().chain([item.title.as_str()])
    }
    let Some(pattern) = pattern else {
        let none = || Problem::new(format!("the model has no {noun}")).help("choose another goal");
        return if all.is_empty() { Err(none()) } else { Ok(all.into_iter().map(|(item, _)| item).collect()) };
    };
    let those = |fits: &dyn Fn(&str) -> bool| {
        let items: Vec<Item> =
            all.iter().filter(|named| names(named).any(fits)).map(|(item, _)| item.clone()).collect();
        Some(items).filter(|items| !items.is_empty())
    };
    let regex = || RegexBuilder::new(&format!("^(?:{pattern})$")).case_insensitive(true).build().ok();
    those(&|name| name_key(name) == name_key(pattern))
        .or_else(|| regex().and_then(|regex| those(&|name| regex.is_match(name))))
        .ok_or_else(|| {
            let help = did_you_mean(pattern, all.iter().flat_map(names));
            Problem::new(format!("none of the model's {noun} is called \"{pattern}\"")).help(
                help.unwrap_or(
                    "give a name, in quotes if it has blanks, or a regular expression for whole names".into(),
                ),
            )
        })
}

fn both(left: &[Item], right: &[Item], in_order: bool) -> Vec<Item> {
    let shifted = right.iter().map(|item| {
        let own = item.after.iter().map(|range| range.start + left.len()..range.end + left.len());
        Item { after: own.chain(in_order.then_some(0..left.len())).collect(), ..item.clone() }
    });
    left.iter().cloned().chain(shifted).collect()
}
