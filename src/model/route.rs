//! Finds the shortest route from a situation to a wanted move. It searches only as far as it must, so it also works for
//! models that have too many situations to list.

use std::collections::HashSet;

use super::moves::Situation;
use super::{Model, Move};

/// A search gives up after this many situations.
const MAX_SITUATIONS: usize = 30_000;

impl Model {
    /// `wanted` sees a move with the situations before and after it. With `rng`, it picks among equals at random.
    pub(super) fn route(
        &self,
        from: &Situation,
        mut rng: Option<&mut fastrand::Rng>,
        wanted: impl Fn(&Situation, usize, &Situation) -> bool,
    ) -> Option<Vec<usize>> {
        // Several apps multiply the situations, but a distant state of one app needs few switches. So few switches are
        // tried first.
        let allowances: &[usize] = if self.apps.len() > self.devices.len() { &[1, 2, 3, usize::MAX] } else { &[0] };
        allowances.iter().find_map(|&allowed| {
            // A situation, the visit and the move that led to it, and the switches on the way.
            let mut visits = vec![(from.clone(), None::<(usize, usize)>, 0)];
            let (mut seen, mut at) = (HashSet::from([from.clone()]), 0);
            while at < visits.len().min(MAX_SITUATIONS) {
                let mut next: Vec<(usize, Situation)> = self.successors(&visits[at].0).collect();
                rng.iter_mut().for_each(|rng| rng.shuffle(&mut next));
                for (made, after) in next {
                    if wanted(&visits[at].0, made, &after) {
                        let back = std::iter::successors(Some((at, made)), |&(visit, _)| visits[visit].1);
                        return Some(back.map(|(_, made)| made).collect::<Vec<_>>().into_iter().rev().collect());
                    }
                    let switches = visits[at].2 + usize::from(self.moves[made].is_switch());
                    if switches <= allowed && visits.len() < MAX_SITUATIONS && seen.insert(after.clone()) {
                        visits.push((after, Some((at, made)), switches));
                    }
                }
                at += 1;
            }
            None
        })
    }

    pub(super) fn route_to_end(&self, from: &Situation) -> Option<Vec<usize>> {
        if self.may_end(from) { Some(Vec::new()) } else { self.route(from, None, |_, _, after| self.may_end(after)) }
    }

    /// Returns to each app in the background, since only its check shows what it has lost there. Then it goes to an end
    /// state.
    pub(super) fn closing_round(&self, from: &Situation) -> Option<Vec<usize>> {
        let (mut now, mut round) = (from.clone(), Vec::new());
        for waiting in (0..self.apps.len()).filter(|app| !from.fronts.contains(app)) {
            let comes_back = |_: &Situation, made: usize, _: &Situation| matches!(self.moves[made], Move::Switch { app, .. } if app == waiting);
            let route = self.route(&now, None, comes_back).unwrap_or_default();
            now = self.after(&now, &route)?;
            round.extend(route);
        }
        Some([round, self.route_to_end(&now)?].concat())
    }

    /// Where a legal route leads.
    pub(super) fn after(&self, from: &Situation, route: &[usize]) -> Option<Situation> {
        route.iter().try_fold(from.clone(), |now, &made| self.step(&now, made).ok())
    }
}
