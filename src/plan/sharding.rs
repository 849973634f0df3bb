//! Divides a plan's tests into groups that stay on one rig, into shards, and into rounds.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::path::Path;

use super::Plan;
use super::resolve::planner::MAX_TESTS;
use super::tree::Test;
use crate::base::{OnFail, Problem, name_key, short_fingerprint};
use crate::journal::{Shard, TestKey};

impl Test {
    /// Whether it builds on the tests with the same tag before it in its set.
    pub fn is_serial(&self) -> bool {
        self.tags().any(|tag| name_key(tag) == "serial")
    }
}

impl Plan {
    pub fn key(&self, project: &Path, test: &Test) -> TestKey {
        TestKey::new(project, &test.title(), test.name(), self.secrets.conditions(test))
    }

    /// Gives the indexes of the tests, in groups that cannot be split. If a failure stops a set, each set is one group.
    pub fn groups(&self, on_fail: OnFail) -> Vec<Vec<usize>> {
        let (mut groups, mut of_set) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for (place, test) in self.tests.iter().enumerate() {
            let is_bound = on_fail == OnFail::StopSet || test.is_serial();
            let group = if is_bound { *of_set.entry(test.set).or_insert(groups.len()) } else { groups.len() };
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].push(place);
        }
        groups
    }

    /// Keeps the tests that are wanted, and the serial ones that they build on.
    pub fn keep(&mut self, project: &Path, mut is_wanted: impl FnMut(&TestKey) -> bool) {
        let mut kept: Vec<bool> = self.tests.iter().map(|test| is_wanted(&self.key(project, test))).collect();
        for group in self.groups(OnFail::StopTest) {
            let needed = group.iter().rposition(|&place| kept[place]).unwrap_or(0);
            group[..needed].iter().for_each(|&place| kept[place] = true);
        }
        self.retain(kept);
    }

    /// Keeps one shard, counted from 1. The split depends only on the numbers of steps, so every host computes the same
    /// one.
    pub fn shard(&mut self, project: &Path, (index, count): (u32, u32), on_fail: OnFail) -> Shard {
        let groups = self.groups(on_fail);
        let weight = |group: &Vec<usize>| group.iter().map(|&place| self.tests[place].steps() + 1).sum();
        let shards = deal(&groups.iter().map(weight).collect::<Vec<u64>>(), count);
        let (mut kept, mut dealt) = (vec![false; self.tests.len()], String::new());
        for (group, &shard) in groups.iter().zip(&shards) {
            for &place in group {
                kept[place] = shard == index;
                let TestKey { book, sheet, name, variant } = self.key(project, &self.tests[place]);
                dealt.push_str(&format!("{shard}\n{book}\n{sheet}\n{name}\n{}\n", variant.unwrap_or_default()));
            }
        }
        self.retain(kept);
        Shard { index, count, last_filled: shards.into_iter().max().unwrap_or(0), deal: short_fingerprint(&dealt) }
    }

    /// Repeats the whole list of tests this many times.
    pub fn repeat(&mut self, rounds: u32) -> Result<(), Problem> {
        if self.tests.iter().map(Test::verdicts).sum::<u64>().saturating_mul(rounds.into()) > MAX_TESTS {
            let problem = Problem::new(format!("{rounds} rounds make more than {MAX_TESTS} tests"));
            return Err(problem.help("repeat less often, or choose fewer tests"));
        }
        let sets = self.tests.iter().map(|test| test.set + 1).max().unwrap_or(0);
        let again = |round: u32, test: &Test| Test {
            set: test.set + sets * round as usize,
            round: Some(round),
            ..test.clone()
        };
        self.tests = (1..=rounds).flat_map(|round| self.tests.iter().map(move |test| again(round, test))).collect();
        Ok(())
    }

    fn retain(&mut self, kept: Vec<bool>) {
        let mut kept = kept.into_iter();
        self.tests.retain(|_| kept.next() == Some(true));
    }
}

/// Gives each weight its shard, counted from 1. The heaviest goes first, and each goes to the lightest shard so far.
fn deal(weights: &[u64], shards: u32) -> Vec<u32> {
    let mut loads: BinaryHeap<_> = (1..=shards).take(weights.len()).map(|shard| Reverse((0, shard))).collect();
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.sort_by_key(|&place| Reverse(weights[place]));
    let mut dealt = vec![0; weights.len()];
    for place in order {
        if let Some(mut least) = loads.peek_mut() {
            let Reverse((load, shard)) = &mut *least;
            (*load, dealt[place]) = (*load + weights[place], *shard);
        }
    }
    dealt
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hands_fill_in_order_and_differ_by_at_most_one_weight() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let weights: Vec<u64> = (0..random.usize(1..40)).map(|_| random.u64(1..100)).collect();
            let shards = random.u32(1..10);
            let mut loads = vec![0; (shards as usize).min(weights.len())];
            deal(&weights, shards)
                .iter()
                .zip(&weights)
                .for_each(|(&shard, weight)| loads[shard as usize - 1] += weight);
            let (least, most) = (loads.iter().min().unwrap(), loads.iter().max().unwrap());
            assert!(*least > 0 && most - least <= *weights.iter().max().unwrap(), "{weights:?} {loads:?}");
        }
    }
}
