//! Computes a minimum-cost flow from surpluses to deficits, in a graph whose arcs have unlimited capacity.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

#[derive(Clone, Copy)]
pub struct Arc {
    pub from: usize,
    pub to: usize,
    pub cost: i64,
}

/// An arc, and whether it is taken forward. Taking it backward removes flow, so it is limited to the arc's flow.
type DirectedArc = (usize, bool);

struct Network<'a> {
    arcs: &'a [Arc],
    ways: Vec<Vec<DirectedArc>>,
    flows: Vec<i64>,
    surplus: Vec<i64>,
    /// These make the reduced cost of every usable arc 0 or more, and exactly 0 on a cheapest path.
    potentials: Vec<i64>,
}

/// Nothing if the surpluses cannot reach the deficits.
pub fn cheapest(arcs: &[Arc], surplus: Vec<i64>) -> Option<Vec<i64>> {
    let mut ways = vec![Vec::new(); surplus.len()];
    for (index, arc) in arcs.iter().enumerate().filter(|(_, arc)| arc.from != arc.to) {
        ways[arc.from].push((index, true));
        ways[arc.to].push((index, false));
    }
    let mut network = Network { arcs, ways, flows: vec![0; arcs.len()], potentials: vec![0; surplus.len()], surplus };
    while network.surplus.iter().any(|&surplus| surplus > 0) {
        network.reprice();
        if !network.push_along_free_ways() {
            return None;
        }
    }
    Some(network.flows)
}

impl Network<'_> {
    /// The usable arcs from a node, each with its target and its cost.
    fn open(&self, node: usize) -> impl Iterator<Item = (DirectedArc, usize, i64)> {
        self.ways[node].iter().filter(|&&(arc, forward)| forward || self.flows[arc] > 0).map(move |&(arc, forward)| {
            let Arc { from, to, cost } = self.arcs[arc];
            let (next, cost) = if forward { (to, cost) } else { (from, -cost) };
            ((arc, forward), next, cost + self.potentials[node] - self.potentials[next])
        })
    }

    /// Dijkstra's search from all surpluses at once.
    fn reprice(&mut self) {
        let mut distances = vec![None; self.surplus.len()];
        let mut queue: BinaryHeap<_> =
            (0..distances.len()).filter(|&node| self.surplus[node] > 0).map(|node| (Reverse(0), node)).collect();
        let mut farthest = 0;
        while let Some((Reverse(distance), node)) = queue.pop() {
            if distances[node].is_none() {
                (distances[node], farthest) = (Some(distance), distance);
                let onward = self.open(node).filter(|(_, next, _)| distances[*next].is_none());
                queue.extend(onward.map(|(_, next, cost)| (Reverse(distance + cost), next)));
            }
        }
        self.potentials
            .iter_mut()
            .zip(distances)
            .for_each(|(potential, distance)| *potential += distance.unwrap_or(farthest));
    }

    /// Gives whether anything flowed.
    fn push_along_free_ways(&mut self) -> bool {
        let (mut came, mut pushed) = (vec![None::<(usize, DirectedArc)>; self.surplus.len()], false);
        // A node that led to no deficit stays marked, since it cannot lead to one until the potentials change.
        let mut seen = vec![false; came.len()];
        for source in 0..came.len() {
            while self.surplus[source] > 0 && !seen[source] {
                let (mut queue, mut visited, mut sink) = (VecDeque::from([source]), vec![source], None);
                (seen[source], came[source]) = (true, None);
                while let Some(node) = queue.pop_front().filter(|_| sink.is_none()) {
                    for (way, next, _) in self.open(node).filter(|(_, _, cost)| *cost == 0) {
                        if !std::mem::replace(&mut seen[next], true) {
                            came[next] = Some((node, way));
                            visited.push(next);
                            queue.push_back(next);
                            if self.surplus[next] < 0 {
                                sink = Some(next);
                                break;
                            }
                        }
                    }
                }
                let Some(sink) = sink else { break };
                let path: Vec<DirectedArc> =
                    std::iter::successors(came[sink], |(node, _)| came[*node]).map(|(_, way)| way).collect();
                let limits = path.iter().filter(|(_, forward)| !forward).map(|(arc, _)| self.flows[*arc]);
                let amount = limits.fold(self.surplus[source].min(-self.surplus[sink]), i64::min);
                path.into_iter().for_each(|(arc, forward)| self.flows[arc] += if forward { amount } else { -amount });
                self.surplus[source] -= amount;
                self.surplus[sink] += amount;
                visited.into_iter().for_each(|node| seen[node] = false);
                pushed = true;
            }
        }
        pushed
    }
}
