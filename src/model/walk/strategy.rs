//! Chooses a walk's next move: toward what is not yet covered, or at random by the weights.

use std::collections::VecDeque;

use crate::model::Model;
use crate::model::goal::{Done, Goal};
use crate::model::moves::Situation;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Strategy {
    /// Go to the nearest part of the goal that is not yet covered
    Coverage,
    /// Draw each move at random, by the column Weight
    Weights,
}

pub struct MoveChooser<'a> {
    model: &'a Model,
    goal: &'a Goal,
    by: Strategy,
    /// Whether it begins again when all is covered.
    repeats: bool,
    rng: fastrand::Rng,
    /// This includes what failed. Otherwise every walk would go there again.
    pub tried: Done,
    route: VecDeque<usize>,
    is_closing: bool,
}

impl<'a> MoveChooser<'a> {
    pub fn new(model: &'a Model, goal: &'a Goal, by: Strategy, repeats: bool, seed: u64) -> MoveChooser<'a> {
        let (rng, tried) = (fastrand::Rng::with_seed(seed), goal.nothing());
        MoveChooser { model, goal, by, repeats, rng, tried, route: VecDeque::new(), is_closing: false }
    }

    /// Gives whether a new walk has anywhere to go.
    pub fn begin(&mut self) -> bool {
        let start = self.model.start(self.goal.has_pairs);
        self.goal.end_case(&mut self.tried);
        self.goal.advance(&mut self.tried, &self.goal.met_at(&start));
        (self.route, self.is_closing) = (self.choose(&start).unwrap_or_default().into(), false);
        !self.route.is_empty()
    }

    /// A walk that is long enough finishes its route, and then makes for an end state.
    pub fn next(&mut self, now: &Situation, is_long_enough: bool) -> Option<usize> {
        if self.route.is_empty() && !self.is_closing {
            let chosen = if is_long_enough { None } else { self.choose(now) };
            self.is_closing = chosen.is_none();
            let round = || self.goal.has_interleavings.then(|| self.model.closing_round(now))?;
            self.route = chosen.or_else(round).or_else(|| self.model.route_to_end(now)).unwrap_or_default().into();
        }
        let made = self.route.pop_front()?;
        self.goal.advance(&mut self.tried, &self.goal.met_by(self.model, now, made, &self.model.step(now, made).ok()?));
        Some(made)
    }

    fn choose(&mut self, now: &Situation) -> Option<Vec<usize>> {
        if self.by == Strategy::Weights {
            return self.draw(now).map(|made| vec![made]);
        }
        self.toward_untried(now).or_else(|| {
            let is_lap_over = self.repeats && self.toward_untried(&self.model.start(self.goal.has_pairs)).is_none();
            is_lap_over.then(|| self.tried = self.goal.nothing()).and_then(|()| self.toward_untried(now))
        })
    }

    fn toward_untried(&mut self, from: &Situation) -> Option<Vec<usize>> {
        let (model, goal, tried) = (self.model, self.goal, &self.tried);
        // Combinations are many, and must not keep a walk from the transitions that lie farther off.
        [false, true].into_iter().find_map(|combinations| {
            let is_wanted = |item: usize| goal.is_combination(item) == combinations && goal.wants(tried, item);
            let is_new = |before: &Situation, made, after: &Situation| {
                goal.met_by(model, before, made, after).into_iter().any(is_wanted)
            };
            (0..goal.items.len()).any(is_wanted).then(|| model.route(from, Some(&mut self.rng), is_new))?
        })
    }

    /// All the switches from a state together weigh as much as one plain transition.
    fn draw(&mut self, now: &Situation) -> Option<usize> {
        let model = self.model;
        let enabled: Vec<usize> = model.successors(now).map(|(made, _)| made).collect();
        let switches = enabled.iter().filter(|&&made| model.moves[made].is_switch()).count() as f64;
        let weight = |made: usize| model.leader(made).map_or(1.0 / switches, |leader| leader.weight);
        let mut left = self.rng.f64() * enabled.iter().map(|&made| weight(made)).sum::<f64>();
        enabled.into_iter().find(|&made| {
            left -= weight(made);
            left < 0.0
        })
    }
}
