//! Reduces a record to the screens and transitions that a walk can repeat.
//!
//! A transition is kept if it always led to one screen, or if the opener of its screen tells to which. A screen is
//! kept if a walk can come back from it.

use std::collections::{BTreeMap, BTreeSet};

use pathfinding::directed::strongly_connected_components::strongly_connected_components;

use super::actions::Input;
use super::crash::crash_of;
use super::record::{Record, Transition};

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub from: usize,
    pub action: usize,
    pub to: usize,
    /// It holds only if its screen was opened from this one.
    pub opener: Option<usize>,
    /// A screen and its action, which choose the tab of `to`. A device remembers the tab that was last chosen.
    pub tab: Option<(usize, usize)>,
}

pub struct Graph {
    /// The first is the start.
    pub states: Vec<usize>,
    pub edges: Vec<Edge>,
    /// The screens and actions that led to different screens for no known reason.
    pub erratic: Vec<(usize, usize)>,
}

impl Graph {
    pub fn of(record: &Record) -> Graph {
        let mut by_action: BTreeMap<(usize, usize), Vec<&Transition>> = BTreeMap::new();
        for transition in record.transitions.iter().filter(|it| is_repeatable(record, it)) {
            by_action.entry((transition.from, transition.action)).or_default().push(transition);
        }
        let mut graph = Graph { states: Vec::new(), edges: Vec::new(), erratic: Vec::new() };
        for (key, outcomes) in by_action {
            match edges_of(record, &outcomes) {
                Some(edges) => graph.edges.extend(edges),
                None => graph.erratic.push(key),
            }
        }
        while graph.prune(record) {}
        graph
    }

    /// Removes what leads into a trap. Returns whether there was any.
    fn prune(&mut self, record: &Record) -> bool {
        let (all, edges) = (Vec::from_iter(0..record.screens.len()), self.edges.clone());
        let parts =
            strongly_connected_components(&all, |&from| edges.iter().filter(move |it| it.from == from).map(|it| it.to));
        let largest = parts.into_iter().max_by_key(|part| (part.len(), std::cmp::Reverse(part.iter().min().copied())));
        self.states = largest.unwrap_or_default();
        self.states.sort();
        let group = |screen: usize| record.screens[screen].group;
        let has_way_back = |edge: &Edge| {
            let mut exits =
                edges.iter().filter(|exit| group(exit.from) == group(edge.to) && group(exit.to) != group(edge.to));
            let is_home = self.states.first().is_some_and(|start| group(*start) == group(edge.to));
            is_home
                || !record.opens(edge.from, edge.action, edge.to)
                || exits.any(|exit| exit.opener.is_none_or(|it| it == edge.from))
        };
        let can_hold = |edge: &Edge| {
            edge.opener.is_none_or(|opener| {
                edges.iter().any(|it| {
                    it.from == opener && group(it.to) == group(edge.from) && record.opens(it.from, it.action, it.to)
                })
            })
        };
        let states = &self.states;
        self.edges = edges
            .iter()
            .filter(|it| states.contains(&it.from) && states.contains(&it.to) && has_way_back(it) && can_hold(it))
            .cloned()
            .collect();
        self.edges.len() < edges.len()
    }

    /// For each group whose way back depends on its opener, the openers that it can have.
    pub fn openers(&self, record: &Record) -> BTreeMap<usize, BTreeSet<usize>> {
        let group = |screen: usize| record.screens[screen].group;
        let guarded = self.edges.iter().filter(|edge| edge.opener.is_some()).map(|edge| group(edge.from));
        let openers = |own: usize| {
            let opening = self.edges.iter().filter(|it| group(it.to) == own && record.opens(it.from, it.action, it.to));
            (own, opening.map(|edge| edge.from).collect())
        };
        guarded.map(openers).collect()
    }

    /// For each state but the start, an edge that leads nearer to the start. The farthest state comes first.
    pub fn way_home(&self) -> Vec<&Edge> {
        let mut reached: Vec<usize> = self.states.first().copied().into_iter().collect();
        let mut way: Vec<&Edge> = Vec::new();
        loop {
            let leads_home = |edge: &&Edge| {
                let mut variants = self.edges.iter().filter(|it| (it.from, it.action) == (edge.from, edge.action));
                !reached.contains(&edge.from) && variants.all(|it| reached.contains(&it.to))
            };
            let mut next: Vec<&Edge> = self.edges.iter().filter(leads_home).collect();
            if next.is_empty() {
                // What leads home only after some openers is still the best that is known.
                next.extend(self.edges.iter().find(|edge| !reached.contains(&edge.from) && reached.contains(&edge.to)));
            }
            next.dedup_by_key(|edge| edge.from);
            if next.is_empty() {
                way.reverse();
                return way;
            }
            reached.extend(next.iter().map(|edge| edge.from));
            way.extend(next);
        }
    }
}

fn is_repeatable(record: &Record, transition: &Transition) -> bool {
    let Some(to) = transition.to.filter(|to| crash_of(&record.screens[*to]).is_none()) else { return false };
    match record.action(transition).input {
        // A row or a tab that is chosen already does not answer.
        Input::Pick(_) => to != transition.from,
        // A change that leads to another screen has not been set back.
        Input::Change { .. } => to == transition.from,
        _ => true,
    }
}

/// Nothing if the outcomes contradict each other.
fn edges_of(record: &Record, outcomes: &[&Transition]) -> Option<Vec<Edge>> {
    let mut edges: Vec<Edge> = Vec::new();
    for outcome in outcomes {
        let (from, action, mut to) = (outcome.from, outcome.action, outcome.to?);
        let first = record.screens[to].group;
        let tab = tab_of(record, first).filter(|_| record.opens(from, action, to));
        to = if tab.is_some() { first } else { to };
        // After a resumption the opener is not known, but Back has shown it.
        let edge = Edge { from, action, to, opener: outcome.opener.or(Some(to)), tab };
        if !edges.contains(&edge) {
            edges.push(edge);
        }
    }
    let (returns, group) = (record.action(outcomes[0]).returns(), record.screens[outcomes[0].from].group);
    // Back may lead elsewhere after an opener with which it was never tried.
    let is_other_opener = |it: &Transition| {
        it.to.is_some_and(|to| record.screens[to].group == group && record.opens(it.from, it.action, to))
            && edges.iter().all(|edge| edge.opener != Some(it.from))
    };
    let leaves_group = record.screens[edges.first()?.to].group != group;
    if edges.iter().all(|edge| edge.to == edges[0].to)
        && !(returns && leaves_group && record.transitions.iter().any(is_other_opener))
    {
        return Some(vec![Edge { opener: None, ..edges.first()?.clone() }]);
    }

    let is_decided = edges.iter().all(|edge| edges.iter().filter(|other| other.opener == edge.opener).count() == 1);
    (is_decided && returns).then_some(edges)
}

/// The action by which another page of a screen's group has led to it, if the screen offers that action too.
fn tab_of(record: &Record, screen: usize) -> Option<(usize, usize)> {
    let own = &record.screens[screen];
    let chooses_it = |it: &&Transition| {
        let action = record.action(it);
        it.to == Some(screen)
            && it.from != screen
            && record.screens[it.from].group == own.group
            && !action.leaves()
            && own.actions.iter().any(|same| same.object == action.object && same.input == action.input)
    };
    record.transitions.iter().find(chooses_it).map(|it| (it.from, it.action))
}
