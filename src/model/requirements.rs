//! Lists the requirements that a model's states and transitions stand for.

use super::Model;
use super::moves::Situation;
use crate::base::each_name_once;

impl Model {
    pub(super) fn all_requirements(&self) -> Vec<String> {
        let of_transitions = self.transitions.iter().flat_map(|transition| &transition.requirements);
        each_name_once(of_transitions.chain(self.states.iter().flat_map(|state| &state.requirements)))
    }

    /// Those of the states that are in front, and so are checked, when a walk begins.
    pub(super) fn requirements_at(&self, start: &Situation) -> Vec<String> {
        each_name_once(start.fronts.iter().flat_map(|&app| &self.states[start.states[app]].requirements))
    }

    /// Those of a move's transitions, and of the states that it comes to.
    pub(super) fn requirements_of(&self, made: usize, after: &Situation) -> Vec<String> {
        let fired = self.moves[made].transitions().flat_map(|at| &self.transitions[at].requirements);
        let arrivals = self.arrivals(made, after).into_iter();
        each_name_once(fired.chain(arrivals.flat_map(|at| &self.states[at].requirements)))
    }
}
