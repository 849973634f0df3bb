//! Searches for the shortest walk that fails in the same way as a given one.
//!
//! Moves are dropped in ever smaller groups, and each gap is filled with the shortest legal way. So the robot only
//! ever tries walks that the model allows, and that are shorter than the best so far.

use std::collections::HashSet;

use crate::model::moves::Situation;
use crate::model::script::DataMove;
use crate::model::{Model, Move};

pub enum Trial {
    /// The same check failed, after so many moves.
    Fails(usize),
    Otherwise,
    /// There is no time left, or the run has ended.
    GiveUp,
}

struct Shrinker<'a, F> {
    model: &'a Model,
    attempt: F,
    best: Vec<DataMove>,
    tried: HashSet<Vec<DataMove>>,
    has_given_up: bool,
}

/// Returns `None` if the unchanged walk does not fail again.
pub fn shrink(model: &Model, walk: &[DataMove], attempt: impl FnMut(&[DataMove]) -> Trial) -> Option<Vec<DataMove>> {
    let mut shrinker = Shrinker { model, attempt, best: walk.to_vec(), tried: HashSet::new(), has_given_up: false };
    // The straight way to the failing move is cheap to try, and often all that it takes.
    if !shrinker.still_fails_with(&[]) {
        let fails_again = (0..2).any(|_| shrinker.run(walk.to_vec()));
        if !fails_again && !shrinker.has_given_up {
            return None;
        }
        let mut length = usize::MAX;
        while std::mem::replace(&mut length, shrinker.best.len()) > shrinker.best.len() {
            shrinker.drop_groups();
        }
    }
    Some(shrinker.best)
}

impl<F: FnMut(&[DataMove]) -> Trial> Shrinker<'_, F> {
    fn drop_groups(&mut self) {
        let mut kept = self.best[..self.best.len().saturating_sub(1)].to_vec();
        let mut size = kept.len();
        while size > 0 && !self.has_given_up {
            size = size.div_ceil(2);
            let mut at = 0;
            while at < kept.len() && !self.has_given_up {
                let fewer = [&kept[..at], &kept[kept.len().min(at + size)..]].concat();
                if self.still_fails_with(&fewer) { kept = fewer } else { at += size }
            }
            size -= usize::from(size == 1);
        }
    }

    fn still_fails_with(&mut self, kept: &[DataMove]) -> bool {
        let Some(walk) = self.filled(kept) else { return false };
        walk == self.best || (walk.len() < self.best.len() && self.tried.insert(walk.clone()) && self.run(walk))
    }

    fn run(&mut self, mut walk: Vec<DataMove>) -> bool {
        match if self.has_given_up { Trial::GiveUp } else { (self.attempt)(&walk) } {
            Trial::Fails(moves) => {
                walk.truncate(moves);
                self.best = walk;
                return true;
            }
            Trial::Otherwise => {}
            Trial::GiveUp => self.has_given_up = true,
        }
        false
    }

    /// A legal walk through these moves, as far as they can still be made, to the one that failed.
    fn filled(&self, kept: &[DataMove]) -> Option<Vec<DataMove>> {
        let model = self.model;
        let (mut now, mut walk) = (model.start(false), Vec::new());
        let mut go = |data_move: DataMove, wanted: &dyn Fn(&Situation, usize, &Situation) -> bool| {
            let route = model.route(&now, None, wanted)?;
            now = model.after(&now, &route)?;
            walk.extend(
                route
                    .into_iter()
                    .map(|made| DataMove { made, row: if made == data_move.made { data_move.row } else { 0 } }),
            );
            Some(())
        };
        // What counts of a switch is the app that it comes to, not where it came from.
        let are_alike = |one: usize, other: usize| match (model.moves[one], model.moves[other]) {
            (Move::Switch { app, .. }, Move::Switch { app: other, .. }) => app == other,
            _ => one == other,
        };
        kept.iter().for_each(|&data_move| _ = go(data_move, &|_, made, _| are_alike(made, data_move.made)));
        let (last, after) = model.follow(self.best.iter().map(|data_move| data_move.made)).last()?;
        let arrivals = model.arrivals(last, &after);
        go(*self.best.last()?, &|_, made, after| are_alike(made, last) && model.arrivals(made, after) == arrivals)?;
        Some(walk)
    }
}
