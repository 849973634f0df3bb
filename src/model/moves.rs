//! Computes the situation that follows when a move is made.

use super::{Model, Move, Transition};
use crate::base::CellRef;

/// All that decides how a walk can go on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Situation {
    /// For each app.
    pub states: Vec<usize>,
    /// For each device, the app in front.
    pub fronts: Vec<usize>,
    pub values: Vec<i64>,
    /// The last move, if it is being kept for a goal of pairs.
    pub last: Option<Option<usize>>,
}

/// Why a move cannot be made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlockReason {
    /// An app is in another state, or not in front.
    Elsewhere,
    Guard,
    OutOfRange {
        transition: usize,
        variable: usize,
        value: i64,
    },
    /// A division by zero, an overflow, or a sum of words.
    BadSum {
        transition: usize,
    },
}

impl Move {
    pub fn transitions(self) -> impl Iterator<Item = usize> {
        let (first, second) = match self {
            Move::Fire(only) => (Some(only), None),
            Move::Together(leader, follower) => (Some(leader), Some(follower)),
            Move::Switch { .. } => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn is_switch(self) -> bool {
        matches!(self, Move::Switch { .. })
    }
}

impl Model {
    /// The first app of each device is in front.
    pub(super) fn start(&self, keep_last: bool) -> Situation {
        let front = |device| self.apps.iter().position(|app| app.device == device).unwrap_or_default();
        Situation {
            states: self.apps.iter().map(|app| app.start).collect(),
            fronts: (0..self.devices.len()).map(front).collect(),
            values: self.variables.iter().map(|variable| variable.start).collect(),
            last: keep_last.then_some(None),
        }
    }

    /// The moves that leave the states in front, whether or not they can be made.
    pub(super) fn offered(&self, now: &Situation) -> impl Iterator<Item = usize> {
        now.fronts.iter().flat_map(|&app| &self.moves_from[now.states[app]]).copied()
    }

    pub(super) fn successors(&self, now: &Situation) -> impl Iterator<Item = (usize, Situation)> {
        self.offered(now).filter_map(|chosen| Some((chosen, self.step(now, chosen).ok()?)))
    }

    pub(super) fn step(&self, now: &Situation, chosen: usize) -> Result<Situation, BlockReason> {
        let is_in = |state: usize| now.states[self.states[state].app] == state;
        let front = |state: usize| now.states[now.fronts[self.app_of(state).device]];
        let is_there = match self.moves[chosen] {
            Move::Switch { from, .. } => front(from) == from,
            Move::Fire(only) => front(self.transitions[only].from) == self.transitions[only].from,
            Move::Together(leader, follower) => {
                let [leader, follower] = [leader, follower].map(|transition| self.transitions[transition].from);
                // The following app, such as an incoming call, may come to the front if the current app can be left.
                let may_come = front(follower) == follower || self.states[front(follower)].can_switch;
                front(leader) == leader && is_in(follower) && may_come
            }
        };
        if !is_there {
            return Err(BlockReason::Elsewhere);
        }
        for transition in self.moves[chosen].transitions() {
            let Some((guard, _)) = &self.transitions[transition].when else { continue };
            if guard.value(&now.values, &now.states).ok_or(BlockReason::BadSum { transition })? == 0 {
                return Err(BlockReason::Guard);
            }
        }
        let mut next = Situation { last: now.last.map(|_| Some(chosen)), ..now.clone() };
        if let Move::Switch { app, .. } = self.moves[chosen] {
            next.fronts[self.apps[app].device] = app;
        }
        self.moves[chosen].transitions().try_for_each(|transition| self.fire(transition, &mut next))?;
        Ok(next)
    }

    fn fire(&self, transition: usize, next: &mut Situation) -> Result<(), BlockReason> {
        let fired = &self.transitions[transition];
        for assignment in fired.set.iter().filter(|assignment| self.variables[assignment.variable].matters) {
            let variable = assignment.variable;
            let value = assignment.value.value(&next.values, &next.states).ok_or(BlockReason::BadSum { transition })?;
            if !self.variables[variable].allows(value) {
                return Err(BlockReason::OutOfRange { transition, variable, value });
            }
            next.values[variable] = value;
        }
        let app = self.states[fired.to].app;
        next.states[app] = fired.to;
        next.fronts[self.apps[app].device] = fired.goes_to.unwrap_or(app);
        Ok(())
    }

    /// The states that a move has brought to the front, and whose checks follow it.
    pub(super) fn arrivals(&self, made: usize, after: &Situation) -> Vec<usize> {
        let front = |transition: usize| after.fronts[self.app_of(self.transitions[transition].to).device];
        match self.moves[made] {
            Move::Switch { app, .. } => vec![after.states[app]],
            fired => fired.transitions().map(|transition| after.states[front(transition)]).collect(),
        }
    }

    /// Whether a case may end here.
    pub(super) fn may_end(&self, now: &Situation) -> bool {
        self.apps.iter().zip(&now.states).all(|(app, &state)| !app.has_ends || self.states[state].is_end)
    }

    /// What a trace or a plan calls a move.
    pub fn move_id(&self, chosen: usize) -> String {
        self.describe(chosen, |transition| self.transitions[transition].id.clone())
    }

    pub fn move_title(&self, chosen: usize) -> String {
        self.describe(chosen, |transition| self.transition_title(transition))
    }

    fn describe(&self, chosen: usize, name: impl Fn(usize) -> String) -> String {
        match self.moves[chosen] {
            Move::Switch { from, app } => format!("{} > switch to {}", self.state_title(from), self.apps[app].name),
            fired => fired.transitions().map(name).collect::<Vec<_>>().join(" + "),
        }
    }

    /// A move's only transition, or the one that the other follows. A switch has none.
    pub(super) fn leader(&self, chosen: usize) -> Option<&Transition> {
        self.moves[chosen].transitions().next().map(|first| &self.transitions[first])
    }

    pub(super) fn move_cell(&self, chosen: usize) -> &Option<CellRef> {
        match self.moves[chosen] {
            Move::Switch { from, .. } => &self.states[from].cell,
            Move::Fire(first) | Move::Together(first, _) => &self.transitions[first].cell,
        }
    }

    /// Each move of a legal walk, with the situation after it.
    pub(super) fn follow(&self, walk: impl IntoIterator<Item = usize>) -> impl Iterator<Item = (usize, Situation)> {
        walk.into_iter().scan(self.start(false), |now, made| {
            *now = self.step(now, made).ok()?;
            Some((made, now.clone()))
        })
    }
}
