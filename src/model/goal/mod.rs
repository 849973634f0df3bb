//! Defines a coverage goal: a list of items, and which of them each move covers.

pub mod items;
mod parse;

use std::collections::HashMap;

use super::Model;
use super::moves::Situation;
use items::{Item, Mark, all};

pub(super) const NOUNS: [&str; 6] = ["transitions", "states", "requirements", "pairs", "switches", "interleavings"];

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
