//! Chooses what to try next, and finds the way there over the transitions that are known.

use std::collections::HashMap;

use pathfinding::directed::bfs::bfs;

use super::actions::{Input, Status};
use super::record::Record;

/// Where the explorer is, and how it came there.
#[derive(Default)]
pub struct Position {
    pub screen: usize,
    /// For each group of screens, the screen from which it was last opened.
    pub openers: HashMap<usize, usize>,
}

impl Position {
    pub fn opener(&self, record: &Record, screen: usize) -> Option<usize> {
        self.openers.get(&record.screens[screen].group).copied()
    }

    /// Where an action is expected to lead: where it led last time, with the same opener if that has been tried.
    pub fn destination(&self, record: &Record, screen: usize, action: usize) -> Option<usize> {
        let (mut outcomes, opener) = (record.outcomes(screen, action), self.opener(record, screen));
        outcomes.clone().rfind(|it| it.opener == opener).or_else(|| outcomes.next_back())?.to
    }

    /// The first action of the shortest way to another screen that is wanted, and that screen.
    pub fn way_to(&self, record: &Record, is_wanted: impl Fn(usize) -> bool) -> Option<(usize, usize)> {
        let exits = |from: usize| {
            let usable = record.screens[from].actions.iter().enumerate().filter(|(_, it)| it.status == Status::Tried);
            usable.filter_map(move |(action, _)| Some((action, self.destination(record, from, action)?)))
        };
        let way = bfs(&self.screen, |&from| exits(from).map(|(_, to)| to), |&at| at != self.screen && is_wanted(at))?;
        exits(self.screen).find(|(_, to)| *to == way[1]).map(|(action, _)| (action, way[way.len() - 1]))
    }

    /// The next action to try here. What leads away comes last, and Back is tried once for each opener.
    pub fn untried(&self, record: &Record) -> Option<usize> {
        let (actions, opener) = (&record.screens[self.screen].actions, self.opener(record, self.screen));
        let open = (0..actions.len()).filter(|&index| actions[index].status == Status::Open);
        let rank = |&index: &usize| match actions[index].input {
            Input::Change { .. } => 0,
            _ if actions[index].returns() => 3,
            _ if actions[index].leaves() => 4,
            Input::Scroll => 2,
            _ => 1,
        };
        let has_new_opener = |&index: &usize| {
            let mut outcomes = record.outcomes(self.screen, index);
            actions[index].status == Status::Tried
                && actions[index].returns()
                && opener.is_some()
                && outcomes.clone().any(|it| it.to.is_some())
                && outcomes.all(|it| it.opener != opener)
        };
        open.chain((0..actions.len()).filter(has_new_opener)).min_by_key(rank)
    }
}
