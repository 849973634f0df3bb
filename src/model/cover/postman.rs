//! Solves the Chinese postman problem: it covers the required links with the fewest cases and the fewest moves.
//!
//! An extra node, the outside, follows every end and leads to the start at a cost higher than that of any walk. The
//! cheapest flow that balances the graph makes it one round trip, which is cut into cases at that node.

use pathfinding::prelude::bfs_reach;

use super::flow::{Arc, cheapest};
use super::graph::{Cases, RESTART};
use crate::model::state_space::StateSpace;

/// Returns the cases, and whether they are optimal. That is unknown if the links form separate parts that had to be
/// joined.
pub fn tour(space: &StateSpace, required: &[usize]) -> Option<(Cases, bool)> {
    let outside = space.situations.len();
    let usable: Vec<usize> = (0..space.links.len()).filter(|&link| space.is_usable(link)).collect();
    let mut arcs: Vec<Arc> =
        usable.iter().map(|&link| Arc { from: space.links[link].from, to: space.links[link].to, cost: 1 }).collect();
    let ends = (0..outside).filter(|&at| matches!(space.to_end[at], Some((0, _))));
    arcs.extend(ends.map(|from| Arc { from, to: outside, cost: 0 }));
    arcs.push(Arc { from: outside, to: 0, cost: RESTART });
    let mut musts = vec![0; arcs.len()];
    required.iter().filter_map(|link| usable.binary_search(link).ok()).for_each(|arc| musts[arc] = 1);
    musts[arcs.len() - 1] = 1;

    let mut is_shortest = true;
    loop {
        let mut surplus = vec![0; outside + 1];
        for (arc, must) in arcs.iter().zip(&musts) {
            surplus[arc.to] += must;
            surplus[arc.from] -= must;
        }
        let mut leaving = vec![Vec::new(); outside + 1];
        for (index, (flow, must)) in cheapest(&arcs, surplus)?.into_iter().zip(&musts).enumerate().rev() {
            leaving[arcs[index].from].extend(std::iter::repeat_n(index, (flow + must) as usize));
        }
        let joints = joints(&arcs, &leaving);
        if joints.is_empty() {
            let trip = round_trip(&arcs, leaving);
            let cases = trip.split(|&arc| arcs[arc].from == outside).skip(1);
            return Some((
                cases.map(|case| case.iter().filter_map(|&arc| usable.get(arc).copied()).collect()).collect(),
                is_shortest,
            ));
        }
        joints.into_iter().for_each(|arc| musts[arc] = 1);
        is_shortest = false;
    }
}

/// The arcs that join every circuit to the one through the outside, the nearest first.
fn joints(arcs: &[Arc], walked: &[Vec<usize>]) -> Vec<usize> {
    let outside = walked.len() - 1;
    let circuit = |node: usize| bfs_reach(node, |&node| walked[node].iter().map(|&arc| arcs[arc].to));
    let mut leaving = vec![Vec::new(); walked.len()];
    arcs.iter().enumerate().for_each(|(index, arc)| leaving[arc.from].push(index));
    let (mut seen, mut came, mut joints) = (vec![false; walked.len()], vec![None::<usize>; walked.len()], Vec::new());
    let mut queue: std::collections::VecDeque<usize> = circuit(outside).inspect(|&node| seen[node] = true).collect();
    while let Some(node) = queue.pop_front() {
        for &arc in &leaving[node] {
            let mut next = arcs[arc].to;
            if std::mem::replace(&mut seen[next], true) {
                continue;
            }
            came[next] = Some(arc);
            if walked[next].is_empty() {
                queue.push_back(next);
                continue;
            }
            for node in circuit(next) {
                seen[node] = true;
                queue.push_front(node);
            }
            while let Some(arc) = came[next].take() {
                joints.push(arc);
                next = arcs[arc].from;
            }
        }
    }
    joints
}

/// Hierholzer's walk over every arc, from the outside.
fn round_trip(arcs: &[Arc], mut leaving: Vec<Vec<usize>>) -> Vec<usize> {
    let (outside, mut open, mut trip) = (leaving.len() - 1, Vec::<usize>::new(), Vec::new());
    loop {
        let at = open.last().map_or(outside, |&arc| arcs[arc].to);
        match leaving[at].pop() {
            Some(arc) => open.push(arc),
            None if open.is_empty() => return trip.into_iter().rev().collect(),
            None => trip.extend(open.pop()),
        }
    }
}
