//! Finds short cases by beam search. It is used when an item can be covered in many places, as with guards or states.
//!
//! Partial plans are compared when they have covered equally many items, and only the shortest are continued. If none
//! ever had to be dropped, the result is optimal.

use std::collections::{BTreeMap, HashSet};

use super::graph::{Cases, GoalGraph, RESTART};
use crate::model::goal::Done;

/// The most links that the whole search may examine. After that it keeps only one plan.
const EFFORT: usize = 6_000_000;
/// A plan is continued in at most `BRANCHES` ways. The next constant limits the situations searched for them.
const BRANCHES: usize = 24;
const NEAR: usize = 200;

struct Partial {
    at: usize,
    done: Done,
    cost: i64,
    /// In [`Search::legs`].
    leg: Option<usize>,
}

/// A list of links whose last one covers a new item. `None` marks the start of a new case.
type Leg = Vec<Option<usize>>;

struct Search<'a> {
    goal_graph: &'a GoalGraph<'a>,
    /// Each leg, with the index of the leg before it.
    legs: Vec<(Option<usize>, Leg)>,
    /// For each situation: the number of the last search that visited it, and the link by which it came.
    seen: Vec<(usize, Option<usize>)>,
    looks: usize,
    effort: usize,
    has_dropped: bool,
}

/// Covers as much as it can beyond `done`: in one case if the goal has an order, else in as few as it can.
/// Also gives whether nothing shorter exists.
pub fn search(goal_graph: &GoalGraph, mut done: Done, widest: usize) -> (Cases, bool) {
    let GoalGraph { space, goal, .. } = goal_graph;
    goal.advance(&mut done, &goal_graph.met_at_start);
    let seen = vec![(0, None); space.situations.len()];
    let mut search = Search { goal_graph, legs: Vec::new(), seen, looks: 0, effort: 0, has_dropped: false };
    let width = (60_000 / goal.items.len().max(1)).clamp(1, widest);
    let mut levels = BTreeMap::from([(done.count, vec![Partial { at: 0, done, cost: 0, leg: None }])]);
    let (mut best, mut rng) = ((0, None), fastrand::Rng::with_seed(1));
    while let Some((count, mut plans)) = levels.pop_first() {
        let whole_cost = |plan: &&Partial| plan.cost + space.to_end[plan.at].map_or(0, |(moves, _)| moves as i64);
        best = plans.iter().min_by_key(whole_cost).map_or(best, |plan| (plan.at, plan.leg));
        rng.shuffle(&mut plans);
        plans.sort_by_key(|plan| plan.cost);
        let mut kept = HashSet::new();
        for plan in plans.iter().filter(|_| count < goal_graph.coverable) {
            if kept.len() >= if search.effort > EFFORT * (count + 1) / goal_graph.coverable { 1 } else { width } {
                search.has_dropped = true;
                break;
            }
            if kept.insert((plan.at, &plan.done)) {
                search
                    .continued(plan)
                    .into_iter()
                    .for_each(|next| levels.entry(next.done.count).or_default().push(next));
            }
        }
    }
    let legs: Vec<usize> = std::iter::successors(best.1, |&leg| search.legs[leg].0).collect();
    let mut links: Leg = legs.into_iter().rev().flat_map(|leg| &search.legs[leg].1).copied().collect();
    links.extend(space.way_to_end(best.0).map(Some));
    let cases: Cases = links.split(Option::is_none).map(|case| case.iter().flatten().copied().collect()).collect();
    // A new case is begun only where there is no other way on, which may not be the best place.
    let is_shortest = !search.has_dropped && cases.len() == 1;
    (cases, is_shortest)
}

impl Search<'_> {
    fn continued(&mut self, plan: &Partial) -> Vec<Partial> {
        let GoalGraph { space, goal, met, .. } = self.goal_graph;
        let (mut legs, mut cost) = (self.legs_from(plan.at, &plan.done), plan.cost);
        if legs.is_empty() && !goal.is_ordered {
            let restart: Leg = space.way_to_end(plan.at).map(Some).chain([None]).collect();
            legs = self.legs_from(0, &plan.done).into_iter().map(|leg| [restart.clone(), leg].concat()).collect();
            cost += RESTART;
        }
        let mut continued = Vec::new();
        for leg in legs {
            let mut next = Partial { at: 0, done: plan.done.clone(), cost, leg: Some(self.legs.len()) };
            for &link in leg.iter().flatten() {
                goal.advance(&mut next.done, &met[link]);
                (next.at, next.cost) = (space.links[link].to, next.cost + 1);
            }
            self.effort += leg.len() + goal.items.len() / 64;
            self.legs.push((plan.leg, leg));
            continued.push(next);
        }
        continued
    }

    /// The shortest ways to the nearest links that cover something new.
    fn legs_from(&mut self, start: usize, done: &Done) -> Vec<Leg> {
        let GoalGraph { space, goal, met, .. } = self.goal_graph;
        self.looks += 1;
        self.seen[start] = (self.looks, None);
        let (mut queue, mut next, mut legs) = (vec![start], 0, Vec::new());
        while let Some(&at) = queue.get(next) {
            if legs.len() >= BRANCHES || (next >= NEAR && !legs.is_empty()) {
                self.has_dropped = true;
                break;
            }
            next += 1;
            self.effort += space.leaving[at].len();
            for link in space.leaving[at].clone().filter(|&link| space.is_usable(link)) {
                let to = space.links[link].to;
                if !met[link].iter().any(|&item| goal.wants(done, item)) {
                    if self.seen[to].0 != self.looks {
                        self.seen[to] = (self.looks, Some(link));
                        queue.push(to);
                    }
                } else if legs.len() < BRANCHES {
                    let back = std::iter::successors(Some(link), |&link| self.seen[space.links[link].from].1);
                    legs.push(back.map(Some).collect::<Leg>().into_iter().rev().collect());
                } else {
                    self.has_dropped = true;
                }
            }
        }
        legs
    }
}
