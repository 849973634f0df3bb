//! Lists every situation that a model can reach, as a graph without guards. Situation 0 is the start.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::Model;
use super::moves::Situation;

pub struct StateSpace {
    pub situations: Vec<Situation>,
    pub links: Vec<Link>,
    /// For each situation, the links that leave it.
    pub leaving: Vec<Range<usize>>,
    /// For each situation, the last link of a shortest way from the start.
    reached_by: Vec<Option<usize>>,
    /// For each situation from which a case can end: in how many moves, and the first link of them.
    pub to_end: Vec<Option<(usize, Option<usize>)>>,
    /// If not, it holds only those nearest to the start.
    pub is_whole: bool,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub made: usize,
}

impl StateSpace {
    /// It takes `extra` situations more than a model with one app and no variables could have.
    pub fn of(model: &Model, keep_last: bool, extra: usize) -> StateSpace {
        StateSpace::explore(model, keep_last, extra, |now| model.successors(now).collect())
    }

    /// For a model of one app: as if every guard held. Each walk of the model is a walk here too.
    pub fn without_guards(model: &Model) -> StateSpace {
        StateSpace::explore(model, false, 0, |now| {
            let fired = model.offered(now).flat_map(|made| model.moves[made].transitions().map(move |at| (made, at)));
            fired
                .map(|(made, at)| (made, Situation { states: vec![model.transitions[at].to], ..now.clone() }))
                .collect()
        })
    }

    fn explore(
        model: &Model,
        keep_last: bool,
        extra: usize,
        successors: impl Fn(&Situation) -> Vec<(usize, Situation)>,
    ) -> StateSpace {
        let most = extra + 1 + if keep_last { model.moves.len() } else { model.states.len() };
        let (start, mut is_whole) = (model.start(keep_last), true);
        let mut known = HashMap::from([(start.clone(), 0)]);
        let (mut situations, mut reached_by, mut links, mut leaving) =
            (vec![start], vec![None], Vec::new(), Vec::new());
        while leaving.len() < situations.len() {
            let (from, first) = (leaving.len(), links.len());
            for (made, next) in successors(&situations[from]) {
                let to = match known.get(&next) {
                    Some(&to) => to,
                    None if situations.len() >= most || links.len() >= 20 * most + model.moves.len() => {
                        is_whole = false;
                        continue;
                    }
                    None => {
                        known.insert(next.clone(), situations.len());
                        situations.push(next);
                        reached_by.push(Some(links.len()));
                        situations.len() - 1
                    }
                };
                links.push(Link { from, to, made });
            }
            leaving.push(first..links.len());
        }
        let mut space = StateSpace { situations, links, leaving, reached_by, to_end: Vec::new(), is_whole };
        space.to_end = space.ways_to(|situation| model.may_end(situation));
        space
    }

    /// For each situation, the links that lead to it.
    fn entering(&self) -> Vec<Vec<usize>> {
        let mut entering = vec![Vec::new(); self.situations.len()];
        self.links.iter().enumerate().for_each(|(index, link)| entering[link.to].push(index));
        entering
    }

    /// One situation of each dead end or trap. From everywhere, a walk can reach one of them or the start.
    pub fn traps(&self) -> Vec<usize> {
        let entering = self.entering();
        // Keeps each situation that leads to none before it.
        let thinned = |situations: Vec<usize>| {
            let mut is_served = vec![false; entering.len()];
            let is_needed = |situation: &usize| {
                let (is_needed, mut open) = (!is_served[*situation], vec![*situation]);
                while let Some(at) = open.pop() {
                    if !std::mem::replace(&mut is_served[at], true) {
                        open.extend(entering[at].iter().map(|&link| self.links[link].from));
                    }
                }
                is_needed
            };
            std::iter::once(0).chain(situations).filter(is_needed).skip(1).collect::<Vec<usize>>()
        };
        thinned(thinned((0..entering.len()).collect()).into_iter().rev().collect())
    }

    fn ways_to(&self, is_goal: impl Fn(&Situation) -> bool) -> Vec<Option<(usize, Option<usize>)>> {
        let entering = self.entering();
        let mut ways: Vec<_> =
            self.situations.iter().map(|situation| is_goal(situation).then_some((0, None))).collect();
        let mut queue: VecDeque<_> = (0..ways.len()).filter(|&at| ways[at].is_some()).map(|at| (at, 0)).collect();
        while let Some((at, distance)) = queue.pop_front() {
            for &link in &entering[at] {
                let from = self.links[link].from;
                if ways[from].is_none() {
                    ways[from] = Some((distance + 1, Some(link)));
                    queue.push_back((from, distance + 1));
                }
            }
        }
        ways
    }

    /// Whether a case can still end after this link.
    pub fn is_usable(&self, link: usize) -> bool {
        self.to_end[self.links[link].to].is_some()
    }

    pub fn way_from_start(&self, to: usize) -> Vec<usize> {
        let mut way: Vec<usize> =
            std::iter::successors(self.reached_by[to], |&link| self.reached_by[self.links[link].from]).collect();
        way.reverse();
        way
    }

    pub fn way_to_end(&self, from: usize) -> impl Iterator<Item = usize> {
        let next = |at: usize| self.to_end[at].and_then(|(_, link)| link);
        std::iter::successors(next(from), move |&link| next(self.links[link].to))
    }

    /// Where a case of links stands.
    pub fn end_of(&self, case: &[usize]) -> usize {
        case.last().map_or(0, |&link| self.links[link].to)
    }
}
