//! Lists the items of a model that a goal can cover, such as its states or its transitions.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::base::name_key;
use crate::model::{Model, Move};

pub const MAX_ITEMS: usize = 500_000;

/// Something that happens in a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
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
pub struct Item {
    pub noun: &'static str,
    pub title: String,
    /// Any one of them covers it.
    pub marks: Vec<Mark>,
    /// The items that must be covered first.
    pub(super) after: Vec<Range<usize>>,
}

/// Lists every item of a kind, each with its alternative names.
pub fn all<'a>(noun: &'static str, model: &'a Model) -> Vec<(Item, Vec<&'a str>)> {
    let item = |title, marks| Item { noun, title, marks, after: Vec::new() };
    let (transitions, states) = (model.transitions.iter().enumerate(), model.states.iter().enumerate());
    match noun {
        "transitions" => transitions
            .map(|(at, own)| {
                (item(model.transition_title(at), vec![Mark::Transition(at)]), vec![&own.action[..], &own.id])
            })
            .collect(),
        "states" => {
            states.map(|(at, own)| (item(model.state_title(at), vec![Mark::State(at)]), vec![&own.name[..]])).collect()
        }
        "requirements" => {
            let mut required: BTreeMap<String, Item> = BTreeMap::new();
            let holders = transitions.map(|(at, own)| (Mark::Transition(at), &own.requirements));
            for (mark, names) in holders.chain(states.map(|(at, own)| (Mark::State(at), &own.requirements))) {
                names.iter().for_each(|name| {
                    required.entry(name_key(name)).or_insert_with(|| item(name.clone(), Vec::new())).marks.push(mark)
                });
            }
            required.into_values().map(|item| (item, Vec::new())).collect()
        }
        "pairs" => {
            let mut leaving = vec![Vec::new(); model.states.len()];
            let legs = || {
                model
                    .moves
                    .iter()
                    .enumerate()
                    .flat_map(|(at, made)| made.transitions().map(move |leg| (at, &model.transitions[leg])))
            };
            legs().for_each(|(at, leg)| leaving[leg.from].push(at));
            let pairs = legs().flat_map(|(first, leg)| leaving[leg.to].iter().map(move |&second| (first, second)));
            let mut pairs: Vec<(usize, usize)> = pairs.take(2 * MAX_ITEMS + 1).collect();
            pairs.sort_unstable();
            pairs.dedup();
            let title = |first, second| format!("{}, then {}", model.move_title(first), model.move_title(second));
            pairs
                .into_iter()
                .map(|(first, second)| (item(title(first, second), vec![Mark::Pair(first, second)]), Vec::new()))
                .collect()
        }
        "switches" => {
            let leaving = (0..model.moves.len()).filter(|&at| model.moves[at].is_switch());
            let leaving = leaving.map(|at| item(model.move_title(at), vec![Mark::Leave(at)]));
            let back = resumable(model)
                .into_iter()
                .map(|at| item(format!("back to {}", model.state_title(at)), vec![Mark::Resume(at)]));
            leaving.chain(back).map(|item| (item, Vec::new())).collect()
        }
        _ => {
            let is_beside = |&(left, at): &(usize, usize)| {
                let from = model.transitions[at].from;
                model.states[from].app != model.states[left].app
                    && model.app_of(from).device == model.app_of(left).device
            };
            let all =
                resumable(model).into_iter().flat_map(|left| (0..model.transitions.len()).map(move |at| (left, at)));
            let title = |left, at| format!("{} while {} waits", model.transition_title(at), model.state_title(left));
            let all = all.filter(is_beside).take(MAX_ITEMS + 1);
            all.map(|(left, at)| (item(title(left, at), vec![Mark::During(left, at)]), Vec::new())).collect()
        }
    }
}

/// The states that a walk can switch away from, and back to.
fn resumable(model: &Model) -> Vec<usize> {
    let (mut left, mut activated) = (Vec::new(), vec![false; model.apps.len()]);
    for made in &model.moves {
        let Move::Switch { from, app } = *made else { continue };
        left.push(from);
        activated[app] = true;
    }
    left.dedup();
    left.retain(|&state| activated[model.states[state].app]);
    left
}
