//! Plans the cases that cover a goal: first as few as possible, and then as short as possible.
//!
//! If each item can be covered in only one place, the Chinese postman algorithm gives the exact answer. Otherwise a
//! beam search chooses the places, and that algorithm shortens the result. A model with too many situations for either
//! is walked greedily.

mod beam;
mod flow;
mod graph;
mod postman;

use super::Model;
use super::goal::{Done, Goal};
use super::moves::Situation;
use super::state_space::StateSpace;
use graph::{Cases, GoalGraph};

/// How many situations are listed. The next size is tried if they do not contain the whole goal.
const SIZES: [usize; 2] = [3_000, 50_000];

/// How many partial plans a search keeps. A narrow search comes first, since it often reaches the lower bound.
const WIDTHS: [usize; 2] = [30, 3000];

pub struct Cover {
    pub goal: Goal,
    pub cases: Cases,
    pub done: Done,
    /// Whether it is proved that nothing with as few cases is shorter.
    pub is_shortest: bool,
    /// No plan with as many cases can have fewer moves than this.
    pub fewest_moves: Option<usize>,
}

impl Cover {
    pub fn moves(&self) -> usize {
        self.cases.iter().map(Vec::len).sum()
    }

    /// The items that are not covered. Combinations are left out, because guards rule out many of them on purpose.
    pub(super) fn missed(&self) -> impl Iterator<Item = usize> {
        let is_excused = |item: usize| self.goal.is_combination(item) && !self.goal.is_ordered && self.done.count > 0;
        (0..self.goal.items.len()).filter(move |&item| !self.done.has(item) && !is_excused(item))
    }
}

/// Covers the cheapest of the goals. No case is longer than `longest`, unless a single item needs more moves.
pub fn cover(model: &Model, goals: Vec<Goal>, longest: Option<usize>) -> Option<Cover> {
    let covers = goals.into_iter().map(|goal| cover_one(model, goal, longest));
    covers.min_by_key(|cover| (cover.missed().count(), cover.cases.len(), cover.moves()))
}

pub(super) fn cover_one(model: &Model, goal: Goal, longest: Option<usize>) -> Cover {
    let lower_bound = lower_bound(model, &goal);
    let planned = SIZES.into_iter().find_map(|size| {
        let space = StateSpace::of(model, goal.has_pairs, size);
        let goal_graph = GoalGraph::new(model, &space, &goal);
        let holds_all = goal_graph.coverable == goal.items.len() && space.to_end[0].is_some();
        (space.is_whole || holds_all).then(|| goal_graph.plan(longest, lower_bound))
    });
    let (mut cases, is_shortest) =
        planned.unwrap_or_else(|| (greedily(model, &goal, longest.unwrap_or(usize::MAX)), false));
    for case in cases.iter_mut().filter(|_| goal.has_interleavings) {
        let closing = model.after(&model.start(false), case).and_then(|now| model.closing_round(&now));
        case.extend(closing.into_iter().flatten());
    }
    let is_shortest = is_shortest && !goal.has_interleavings;
    // Whichever way the cases were found, what they cover is counted on the model itself.
    let mut done = goal.nothing();
    for case in &cases {
        let start = begin(model, &goal, &mut done);
        walk_on(model, &goal, &mut done, start, case);
        goal.end_case(&mut done);
    }
    // The bound says nothing about a plan that leaves items out.
    let lower_bound = lower_bound.filter(|(fewest, _)| done.count == goal.items.len() && *fewest == cases.len());
    let is_shortest = is_shortest || lower_bound == Some(cost(&cases));
    Cover { goal, cases, done, is_shortest, fewest_moves: lower_bound.map(|(_, moves)| moves) }
}

/// The number of cases and the number of moves.
type Cost = (usize, usize);

fn cost(cases: &Cases) -> Cost {
    (cases.len(), cases.iter().map(Vec::len).sum())
}

/// A lower bound: what the goal would cost without guards, if that can be known exactly.
fn lower_bound(model: &Model, goal: &Goal) -> Option<Cost> {
    let applies = model.apps.len() == 1 && !model.variables.is_empty() && !goal.is_ordered && !goal.has_pairs;
    let space = applies.then(|| StateSpace::without_guards(model))?;
    GoalGraph::new(model, &space, goal)
        .forced_tour()
        .filter(|(_, is_shortest)| *is_shortest)
        .map(|(cases, _)| cost(&cases))
}

fn begin(model: &Model, goal: &Goal, done: &mut Done) -> Situation {
    let start = model.start(goal.has_pairs);
    goal.advance(done, &goal.met_at(&start));
    start
}

fn walk_on(model: &Model, goal: &Goal, done: &mut Done, mut now: Situation, route: &[usize]) -> Situation {
    for &made in route {
        let Ok(next) = model.step(&now, made) else { break };
        goal.advance(done, &goal.met_by(model, &now, made, &next));
        now = next;
    }
    now
}

/// Always goes to the nearest item that is not yet covered.
fn greedily(model: &Model, goal: &Goal, longest: usize) -> Cases {
    let (mut cases, mut done) = (Vec::new(), goal.nothing());
    loop {
        let (before, mut case) = (done.count, Vec::new());
        let mut now = begin(model, goal, &mut done);
        let Some(mut ending) = model.route_to_end(&now) else { return cases };
        // Items from which no case can end.
        let mut traps: Vec<usize> = Vec::new();
        while done.count < goal.items.len() {
            let is_new = |before: &Situation, made, after: &Situation| {
                !traps.contains(&made)
                    && goal.met_by(model, before, made, after).iter().any(|&item| goal.wants(&done, item))
            };
            let Some(route) = model.route(&now, None, is_new) else { break };
            match model.after(&now, &route).and_then(|there| model.route_to_end(&there)) {
                None => traps.extend(route.last()),
                Some(end) if !case.is_empty() && case.len() + route.len() + end.len() > longest => break,
                Some(end) => {
                    (now, ending) = (walk_on(model, goal, &mut done, now, &route), end);
                    case.extend(route);
                }
            }
        }
        walk_on(model, goal, &mut done, now, &ending);
        goal.end_case(&mut done);
        if done.count <= before {
            return cases;
        }
        cases.push([case, ending].concat());
    }
}

impl<'a> GoalGraph<'a> {
    fn plan(&self, longest: Option<usize>, lower_bound: Option<Cost>) -> (Cases, bool) {
        let (cases, is_shortest) = match self.goal.is_ordered {
            _ if self.space.to_end[0].is_none() => (Vec::new(), false),
            true => self.in_order(),
            false => self.in_any_order(lower_bound),
        };
        let too_long =
            longest.filter(|&longest| !self.goal.is_ordered && cases.iter().any(|case| case.len() > longest));
        let cases = too_long.map_or(cases.clone(), |longest| self.split(&cases, longest));
        let moves = |case: Vec<usize>| case.into_iter().map(|link| self.space.links[link].made).collect();
        (cases.into_iter().map(moves).collect(), is_shortest && self.space.is_whole && too_long.is_none())
    }

    fn in_order(&self) -> (Cases, bool) {
        let (mut all, mut done, mut is_shortest) = (Vec::new(), self.goal.nothing(), true);
        while done.count < self.goal.items.len() {
            let (before, (cases, proved)) = (done.count, beam::search(self, done.clone(), WIDTHS[1]));
            self.goal.advance(&mut done, &self.met_at_start);
            cases.iter().flatten().for_each(|&link| _ = self.goal.advance(&mut done, &self.met[link]));
            self.goal.end_case(&mut done);
            if done.count <= before {
                break;
            }
            is_shortest = proved && all.is_empty();
            all.extend(cases);
        }
        (all, is_shortest)
    }

    /// Nothing if any item leaves a choice of where to cover it.
    fn forced_tour(&self) -> Option<(Cases, bool)> {
        // Where only one link leaves the start, every case takes it, so its items need no other place.
        let only_start = Some(0).filter(|_| self.space.leaving[0].len() == 1);
        let place = |links: &Vec<usize>| match only_start.filter(|first| links.contains(first)) {
            Some(first) => Some(vec![first]),
            None => (links.len() <= 1).then(|| links.clone()),
        };
        postman::tour(self.space, &self.places.iter().map(place).collect::<Option<Vec<_>>>()?.concat())
    }

    fn in_any_order(&self, lower_bound: Option<Cost>) -> (Cases, bool) {
        let mut best = match self.forced_tour() {
            Some(shortest @ (_, true)) => return shortest,
            joined => joined.map(|(cases, _)| cases),
        };
        for width in WIDTHS {
            let found = match beam::search(self, self.goal.nothing(), width) {
                shortest @ (_, true) => return shortest,
                (found, _) => self.shortened(found, lower_bound),
            };
            best = best.into_iter().chain([found]).min_by_key(cost);
            if best.as_ref().map(cost) == lower_bound {
                break;
            }
        }
        (best.unwrap_or_default(), false)
    }

    fn shortened(&self, mut best: Cases, lower_bound: Option<Cost>) -> Cases {
        let (rounds, mut rng) = ((200_000 / self.met.len().max(1)).clamp(4, 100), fastrand::Rng::with_seed(1));
        for _ in 0..rounds {
            if Some(cost(&best)) == lower_bound {
                break;
            }
            // If several links cover one item, only one of them is required.
            let (mut links, mut done) = (best.concat(), self.goal.nothing());
            self.goal.advance(&mut done, &self.met_at_start);
            rng.shuffle(&mut links);
            links.retain(|&link| self.goal.advance(&mut done, &self.met[link]));
            let toured = postman::tour(self.space, &links).map(|(cases, _)| cases);
            best = toured.filter(|cases| cost(cases) <= cost(&best)).unwrap_or(best);
        }
        best
    }

    /// Ends a case before it grows too long. The next takes the shortest way to where it left off.
    fn split(&self, cases: &Cases, longest: usize) -> Cases {
        let (space, mut done, mut split) = (self.space, self.goal.nothing(), Cases::new());
        self.goal.advance(&mut done, &self.met_at_start);
        for whole in cases {
            let (mut case, mut between) = (Vec::new(), Vec::new());
            for &link in whole {
                if !self.goal.advance(&mut done, &self.met[link]) {
                    between.push(link);
                    continue;
                }
                let length = case.len() + between.len() + 1 + space.way_to_end(space.links[link].to).count();
                if case.is_empty() || length > longest {
                    split.extend(Some(std::mem::take(&mut case)).filter(|case| !case.is_empty()));
                    between = space.way_from_start(space.links[link].from);
                }
                case.extend(between.drain(..).chain([link]));
            }
            split.extend(Some(case).filter(|case| !case.is_empty() || split.is_empty()));
        }
        split.iter_mut().for_each(|case| case.extend(space.way_to_end(space.end_of(case))));
        split
    }
}
