//! Tracks what the walks of a run have covered so far. A move counts only when it has passed.

use std::collections::HashSet;

use crate::base::short_fingerprint;
use crate::journal::{Coverage, GoalPart};
use crate::model::Model;
use crate::model::diagram::{Tone, diagram};
use crate::model::goal::items::Mark;
use crate::model::goal::{Done, Goal, NOUNS};
use crate::model::moves::Situation;

pub struct CoverageTracker<'a> {
    model: &'a Model,
    /// The run's goal, and all that the diagram shows.
    goals: [(Goal, Done); 2],
    failed: HashSet<Mark>,
}

impl<'a> CoverageTracker<'a> {
    pub fn new(model: &'a Model, goal: &Goal) -> CoverageTracker<'a> {
        let goals = [goal.clone(), Goal::every(&["states", "transitions"], model)].map(|goal| {
            let done = goal.nothing();
            (goal, done)
        });
        CoverageTracker { model, goals, failed: HashSet::new() }
    }

    pub fn start(&mut self, start: &Situation) {
        for (goal, done) in &mut self.goals {
            goal.end_case(done);
            goal.advance(done, &goal.met_at(start));
        }
    }

    pub fn pass(&mut self, before: &Situation, made: usize, after: &Situation) {
        for (goal, done) in &mut self.goals {
            goal.advance(done, &goal.met_by(self.model, before, made, after));
        }
    }

    /// A switch has no arrow in the diagram, so its failure is shown on the state that it led to.
    pub fn fail(&mut self, made: usize, after: &Situation) {
        let states = self.model.arrivals(made, after).into_iter().filter(|_| self.model.moves[made].is_switch());
        self.failed.extend(self.model.moves[made].transitions().map(Mark::Transition).chain(states.map(Mark::State)));
    }

    /// Of the goal.
    pub fn tenths(&self) -> usize {
        let (goal, done) = &self.goals[0];
        10 * done.count / goal.items.len().max(1)
    }

    pub fn summary(&self) -> String {
        self.goals[0].0.summary(&self.goals[0].1)
    }

    /// For the journal. `diagram` is the path of the picture.
    pub fn coverage(&self, moves: usize, diagram: String) -> Coverage {
        let [goal, everything] = self.goals.each_ref().map(|(goal, done)| parts(goal, done));
        let model = Some(everything.into_iter().map(|part| part.items).collect());
        let (summary, requirements) = (GoalPart::summary(&goal, moves), self.model.all_requirements());
        Coverage { summary, diagram, requirements, model, moves, goal }
    }

    pub fn diagram(&self) -> String {
        let (all, done) = &self.goals[1];
        let legend = [(Tone::Good, "passed"), (Tone::Bad, "failed"), (Tone::Unwalked, "not covered")];
        diagram(self.model, &legend, &|mark| match self.failed.contains(&mark) {
            true => Tone::Bad,
            false if all.covers(done, mark) => Tone::Good,
            false => Tone::Unwalked,
        })
    }
}

fn parts(goal: &Goal, done: &Done) -> Vec<GoalPart> {
    let part = |noun: &str| {
        let items = goal.items.iter().enumerate().filter(|(_, item)| item.noun == noun);
        let (titles, covered): (Vec<&str>, String) =
            items.map(|(index, item)| (item.title.as_str(), if done.has(index) { '1' } else { '0' })).unzip();
        (!titles.is_empty()).then(|| GoalPart {
            noun: noun.into(),
            items: short_fingerprint(&titles.join("\n")),
            covered,
        })
    };
    NOUNS.into_iter().filter_map(part).collect()
}
