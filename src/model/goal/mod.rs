//! What walks are to cover: a text such as `states and transition "Pay" then state Done` in, a list of items out.

mod items;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use items::all;
use regex::{Regex, RegexBuilder};

use super::Model;
use super::moves::Situation;
use crate::base::{Problem, did_you_mean, name_key};

const NOUNS: [&str; 6] = ["transitions", "states", "requirements", "pairs", "switches", "interleavings"];
const MOST_CHOICES: usize = 64;
const MOST_ITEMS: usize = 500_000;
const MOST_WORDS: usize = 400;

/// Something that happens in a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Mark {
    Transition(usize),
    State(usize),
    /// Two moves, one straight after the other.
    Pair(usize, usize),
    /// A move that switches apps.
    Leave(usize),
    /// A switch to an app that is in this state.
    Resume(usize),
    /// A state that waits in the background, and a transition of another app.
    During(usize, usize),
}

#[derive(Clone)]
pub(super) struct Item {
    noun: &'static str,
    pub title: String,
    /// Any one of them covers it.
    pub marks: Vec<Mark>,
    /// The items that must be covered first.
    after: Vec<Range<usize>>,
}

#[derive(Clone)]
pub struct Goal {
    pub(super) items: Vec<Item>,
    by_mark: HashMap<Mark, Vec<usize>>,
    pub(super) has_pairs: bool,
    pub(super) has_interleavings: bool,
    /// Whether it has a `then`.
    pub is_ordered: bool,
}

/// Which items of a goal are covered.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Done {
    bits: Vec<u64>,
    pub count: usize,
}

impl Done {
    pub fn has(&self, item: usize) -> bool {
        self.bits[item / 64] >> (item % 64) & 1 == 1
    }

    pub fn set(&mut self, item: usize, covered: bool) {
        if self.has(item) != covered {
            self.bits[item / 64] ^= 1 << (item % 64);
            self.count = if covered { self.count + 1 } else { self.count - 1 };
        }
    }
}

impl Goal {
    /// Gives a goal for each way in which the text's `or` can be met.
    pub fn parse(text: &str, model: &Model) -> Result<Vec<Goal>, Problem> {
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#""[^"]*"|'[^']*'|[()]|[^ \t\n()]+"#).expect("a valid pattern"));
        let mut words: Vec<&str> = WORD.find_iter(text).map(|word| word.as_str()).collect();
        if words.len() > MOST_WORDS {
            return Err(too_large());
        }
        words.reverse();
        let mut parser = Parser { words, model };
        let choices = parser.joined(0)?;
        match parser.words.last() {
            Some(word) => Err(misshapen(&format!("\"{word}\" should be and, or or then"))),
            None => Ok(choices.into_iter().map(Goal::of).collect()),
        }
    }

    /// Everything of these kinds that the model has, which may be nothing.
    pub(super) fn every(nouns: &[&'static str], model: &Model) -> Goal {
        Goal::of(nouns.iter().flat_map(|noun| all(noun, model)).map(|(item, _)| item).collect())
    }

    fn of(items: Vec<Item>) -> Goal {
        let mut by_mark: HashMap<Mark, Vec<usize>> = HashMap::new();
        for (index, item) in items.iter().enumerate() {
            item.marks.iter().for_each(|mark| by_mark.entry(*mark).or_default().push(index));
        }
        let [has_pairs, has_interleavings] =
            ["pairs", "interleavings"].map(|noun| items.iter().any(|item| item.noun == noun));
        Goal {
            is_ordered: items.iter().any(|item| !item.after.is_empty()),
            has_pairs,
            has_interleavings,
            items,
            by_mark,
        }
    }

    pub(super) fn nothing(&self) -> Done {
        Done { bits: vec![0; self.items.len().div_ceil(64)], count: 0 }
    }

    /// The items that a case meets before its first move.
    pub(super) fn met_at(&self, start: &Situation) -> Vec<usize> {
        self.marked(start.fronts.iter().map(|&app| Mark::State(start.states[app])))
    }

    pub(super) fn met_by(&self, model: &Model, before: &Situation, made: usize, after: &Situation) -> Vec<usize> {
        let arrivals = model.arrivals(made, after);
        let fired = model.moves[made].transitions();
        let fired =
            fired.flat_map(|transition| [Mark::Transition(transition), Mark::State(model.transitions[transition].to)]);
        let switched = model.moves[made].is_switch().then(|| [Mark::Leave(made), Mark::Resume(arrivals[0])]);
        let pair = before.last.flatten().map(|last| Mark::Pair(last, made));
        let waiting = before.states.iter().filter(|_| self.has_interleavings);
        let during = waiting.flat_map(|&left| model.moves[made].transitions().map(move |at| Mark::During(left, at)));
        let marks = fired.chain(switched.into_iter().flatten()).chain(pair).chain(during);
        self.marked(marks.chain(arrivals.into_iter().map(Mark::State)))
    }

    fn marked(&self, marks: impl Iterator<Item = Mark>) -> Vec<usize> {
        let mut items: Vec<usize> = marks.filter_map(|mark| self.by_mark.get(&mark)).flatten().copied().collect();
        items.sort_unstable();
        items.dedup();
        items
    }

    /// Whether an item is one of the many combinations, of which guards rule out some.
    pub(super) fn is_combination(&self, item: usize) -> bool {
        matches!(self.items[item].marks[..], [Mark::Pair(..) | Mark::During(..)])
    }

    /// Whether meeting an item now would cover it.
    pub(super) fn wants(&self, done: &Done, item: usize) -> bool {
        !done.has(item) && self.items[item].after.iter().all(|before| before.clone().all(|before| done.has(before)))
    }

    /// Gives whether anything new was covered.
    pub(super) fn advance(&self, done: &mut Done, met: &[usize]) -> bool {
        let wanted: Vec<usize> = met.iter().copied().filter(|&item| self.wants(done, item)).collect();
        wanted.iter().for_each(|&item| done.set(item, true));
        !wanted.is_empty()
    }

    /// A `then` counts within one case only, so what an unfinished one has covered must be done again.
    pub(super) fn end_case(&self, done: &mut Done) {
        for (index, item) in self.items.iter().enumerate().rev() {
            if !done.has(index) {
                item.after.iter().cloned().flatten().for_each(|before| done.set(before, false));
            }
        }
    }

    /// As in `9 of 12 transitions, 5 of 5 states`.
    pub fn summary(&self, done: &Done) -> String {
        let share = |noun: &str| {
            let items = (0..self.items.len()).filter(|&item| self.items[item].noun == noun);
            let (covered, all) = (items.clone().filter(|&item| done.has(item)).count(), items.count());
            (all > 0).then(|| format!("{covered} of {all} {noun}"))
        };
        NOUNS.into_iter().filter_map(share).collect::<Vec<_>>().join(", ")
    }

    /// Whether an item with this mark is covered.
    pub(super) fn covers(&self, done: &Done, mark: Mark) -> bool {
        self.by_mark.get(&mark).is_some_and(|items| items.iter().any(|&item| done.has(item)))
    }
}

fn misshapen(what: &str) -> Problem {
    Problem::new(format!("in the goal, {what}"))
        .help("a goal is like: transitions and switches; or like: transition \"Pay\" then state Done")
}

fn too_large() -> Problem {
    Problem::new(format!(
        "this goal has more than {MOST_WORDS} words, {MOST_CHOICES} alternatives or {MOST_ITEMS} items"
    ))
    .help("plan it in parts")
}

struct Parser<'a> {
    /// Last first.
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
            if ways > MOST_CHOICES || size(&choices) * times.0 + size(&right) * times.1 > MOST_ITEMS {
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
            return if self.take(")") { Ok(inner) } else { Err(misshapen("a bracket is not closed")) };
        }
        let word = name_key(self.words.pop().ok_or_else(|| misshapen("something is missing at the end"))?);
        // TEMA calls a transition an action.
        let word = word.replace("action", "transition");
        let Some(noun) = NOUNS
            .into_iter()
            .find(|noun| [word.clone(), format!("{word}s"), format!("{word}es")].contains(&noun.to_string()))
        else {
            let help = did_you_mean(&word, NOUNS).unwrap_or(format!("it can cover {}", NOUNS.join(", ")));
            return Err(misshapen(&format!("\"{word}\" is nothing to cover")).help(help));
        };
        let pattern = self.words.pop_if(|word| *word != ")" && !Self::JOINTS.contains(&name_key(word).as_str()));
        let items = matching(all(noun, self.model), noun, pattern.map(|pattern| pattern.trim_matches(['"', '\''])))?;
        match pattern {
            _ if items.len() > MOST_ITEMS => Err(too_large()),
            Some(pattern) if word != noun && items.len() > 1 => {
                let marks = items.into_iter().flat_map(|item| item.marks).collect();
                Ok(vec![vec![Item { noun, title: pattern.into(), marks, after: Vec::new() }]])
            }
            _ => Ok(vec![items]),
        }
    }
}

/// Those of that very name, or else those whose whole name the pattern matches.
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
