//! Marks where the items of a goal lie in a state space.

use crate::model::Model;
use crate::model::goal::Goal;
use crate::model::state_space::StateSpace;

/// The cost of one more case. It is higher than that of any number of moves.
pub(super) const RESTART: i64 = 1 << 32;

/// Each is a list of moves, or of links while it is being planned.
pub(super) type Cases = Vec<Vec<usize>>;

/// A state space, with the places where a goal's items can be covered.
pub(super) struct GoalGraph<'a> {
    pub(super) space: &'a StateSpace,
    pub(super) goal: &'a Goal,
    pub(super) met_at_start: Vec<usize>,
    /// For each link.
    pub(super) met: Vec<Vec<usize>>,
    /// For each item that the start does not cover, the links that do.
    pub(super) places: Vec<Vec<usize>>,
    pub(super) coverable: usize,
}

impl<'a> GoalGraph<'a> {
    pub(super) fn new(model: &Model, space: &'a StateSpace, goal: &'a Goal) -> GoalGraph<'a> {
        let (situations, met_at_start) = (&space.situations, goal.met_at(&space.situations[0]));
        let met =
            space.links.iter().map(|link| goal.met_by(model, &situations[link.from], link.made, &situations[link.to]));
        let met: Vec<Vec<usize>> = met.collect();
        let mut places = vec![Vec::new(); goal.items.len()];
        for link in (0..met.len()).filter(|&link| space.is_usable(link)) {
            met[link].iter().filter(|item| !met_at_start.contains(item)).for_each(|&item| places[item].push(link));
        }
        let coverable = met_at_start.len() + places.iter().filter(|links| !links.is_empty()).count();
        GoalGraph { space, goal, met_at_start, met, places, coverable }
    }
}
