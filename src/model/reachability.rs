//! Reports what no walk of a valid model reaches, where walks get stuck, and why.

use std::collections::{BTreeSet, HashSet};

use super::cover::{Cover, cover_one};
use super::diagram::{Tone, diagram};
use super::goal::items::Mark;
use super::goal::{Done, Goal};
use super::moves::BlockReason;
use super::state_space::StateSpace;
use super::{Model, Move};
use crate::base::{Problem, Problems, counted};

/// The most situations that are examined.
const SIZE: usize = 50_000;

pub struct Reachability {
    pub findings: Vec<Problem>,
    /// As in `2 apps, 5 states, 12 transitions, 40 situations`.
    pub size: String,
    /// The model as SVG, with what cannot be reached in red.
    pub diagram: String,
}

/// What the situations of a model show of its states and transitions.
struct Facts<'a> {
    model: &'a Model,
    space: StateSpace,
    goal: Goal,
    reached: Done,
}

impl Reachability {
    pub fn of(model: &Model) -> Reachability {
        let facts = Facts::of(model);
        let marks = (0..model.states.len()).map(Mark::State).chain((0..model.transitions.len()).map(Mark::Transition));
        // The transitions of an unreachable state are not reported, since the state is.
        let is_cause = |mark: &Mark| !matches!(*mark, Mark::Transition(at) if !facts.reaches(Mark::State(model.transitions[at].from)));
        let mut findings: Vec<Problem> = marks
            .filter(|mark| !facts.reaches(*mark))
            .filter(is_cause)
            .take(100)
            .map(|mark| facts.why_not(mark))
            .collect();
        findings.extend(facts.dead_ends());
        findings.extend(facts.bad_sums());
        let mut findings = Problems(findings);
        findings.drop_repeats();
        let counts =
            [(model.apps.len(), "app"), (model.states.len(), "state"), (model.transitions.len(), "transition")];
        let counts = counts.map(|(count, noun)| counted(count as u64, noun)).join(", ");
        let more = if facts.space.is_whole { "" } else { "more than " };
        let size = format!("{counts}, {more}{}", counted(facts.space.situations.len() as u64, "situation"));
        let legend = (facts.reached.count < facts.goal.items.len()).then_some((Tone::Bad, "never reached"));
        let diagram = diagram(model, legend.as_slice(), &|mark| {
            if facts.reaches(mark) { Tone::Plain } else { Tone::Bad }
        });
        Reachability { findings: findings.0, size, diagram }
    }
}

/// Why each item that a plan leaves out cannot be covered; of very many, only the first.
pub fn why_missed(model: &Model, cover: &Cover) -> Vec<Problem> {
    if cover.missed().next().is_none() {
        return Vec::new();
    }
    let facts = Facts::of(model);
    let why = |item: usize| {
        let item = &cover.goal.items[item];
        let (mark, cell) = match item.marks[0] {
            Mark::Transition(at) | Mark::During(_, at) => (Mark::Transition(at), &model.transitions[at].cell),
            Mark::State(at) | Mark::Resume(at) => (Mark::State(at), &model.states[at].cell),
            Mark::Leave(made) | Mark::Pair(made, _) => match model.moves[made] {
                Move::Switch { from, .. } => (Mark::State(from), model.move_cell(made)),
                Move::Fire(at) | Move::Together(at, _) => (Mark::Transition(at), model.move_cell(made)),
            },
        };
        let cause = match facts.reaches(mark) {
            false => facts.why_not(mark),
            true if cover.goal.is_ordered => {
                model.problem("no case was found that has it in the goal's order".into(), cell)
            }
            true => model.problem("no case was found that goes on from there to a state marked End".into(), cell),
        };
        Problem { message: format!("\"{}\" is not covered: {}", item.title, cause.message), ..cause }
    };
    cover.missed().take(100).map(why).collect()
}

impl<'a> Facts<'a> {
    fn of(model: &'a Model) -> Facts<'a> {
        let (space, goal) = (StateSpace::of(model, false, SIZE), Goal::every(&["states", "transitions"], model));
        let (mut reached, situations) = (goal.nothing(), &space.situations);
        goal.advance(&mut reached, &goal.met_at(&situations[0]));
        for link in &space.links {
            goal.advance(&mut reached, &goal.met_by(model, &situations[link.from], link.made, &situations[link.to]));
        }
        if !space.is_whole && reached.count < goal.items.len() {
            let walked = cover_one(model, goal.clone(), None).done;
            (0..goal.items.len()).filter(|&item| walked.has(item)).for_each(|item| reached.set(item, true));
        }
        Facts { model, space, goal, reached }
    }

    fn reaches(&self, mark: Mark) -> bool {
        self.goal.covers(&self.reached, mark)
    }

    fn why_not(&self, mark: Mark) -> Problem {
        let problem = match mark {
            Mark::Transition(transition) => self.why_never_made(transition),
            Mark::State(state) => self.why_unreachable(state),
            _ => unreachable!("only states and transitions are surveyed"),
        };
        if self.space.is_whole {
            return problem;
        }
        let caveat = "as far as the search went: the model has too many situations to try them all";
        Problem { message: format!("{} ({caveat})", problem.message), ..problem }
    }

    fn why_unreachable(&self, state: usize) -> Problem {
        let (model, app) = (self.model, self.model.app_of(state));
        let entering = (0..model.transitions.len())
            .filter(|&at| model.transitions[at].to == state && model.transitions[at].from != state);
        let entering: Vec<String> = entering.take(3).map(|at| format!("\"{}\"", model.transition_title(at))).collect();
        let (why, help) = match entering.is_empty() {
            _ if app.start == state => (
                format!("nothing brings {} to the front", app.name),
                "give the app an Activate in the table of apps, and mark a state of another as Can switch away",
            ),
            true => ("no transition leads to it".into(), "add one, or see whether a To is misspelt"),
            false => {
                (format!("it can be reached only by {}, which is never taken", entering.join(" or ")), "fix that first")
            }
        };
        model
            .problem(
                format!("the state \"{}\" is unreachable: {why}", model.state_title(state)),
                &model.states[state].cell,
            )
            .help(help)
    }

    fn why_never_made(&self, index: usize) -> Problem {
        let (model, transition) = (self.model, &self.model.transitions[index]);
        if !self.reaches(Mark::State(transition.from)) {
            return self.why_unreachable(transition.from);
        }
        let said = |why: String, cell| {
            model.problem(format!("\"{}\" is never enabled: {why}", model.transition_title(index)), cell)
        };
        let app = model.states[transition.from].app;
        let there = || self.space.situations.iter().filter(|now| now.states[app] == transition.from);
        match &transition.when {
            Some((guard, field))
                if !there().any(|now| guard.value(&now.values, &now.states).is_some_and(|value| value != 0)) =>
            {
                let seen = |variable: usize| {
                    let values: BTreeSet<i64> = there().map(|now| now.values[variable]).collect();
                    let (variable, more) = (&model.variables[variable], if values.len() > 6 { " or …" } else { "" });
                    let shown: Vec<String> = values.iter().take(6).map(|&value| variable.shown(value)).collect();
                    format!("{} is {}{more}", variable.name, shown.join(" or "))
                };
                let seen: Vec<String> = BTreeSet::from_iter(guard.variables()).into_iter().map(seen).collect();
                let problem = said(format!("its guard \"{}\" never holds in that state", field.text), &field.cell);
                Problem { help: (!seen.is_empty()).then(|| format!("there, {}", seen.join("; "))), ..problem }
            }
            _ if transition.together.is_some() => {
                said("its partner on the other device is never ready at the same time".into(), &transition.cell)
                    .help("compare the states and the guards of both rows")
            }
            _ if transition.set.is_empty() => said("its app is never in front in that state".into(), &transition.cell),
            _ => said("it always sets a value that is not allowed".into(), &transition.set_cell)
                .help("widen the variable's Values"),
        }
    }

    /// The first few moves of the shortest way to a situation.
    fn way_to(&self, situation: usize) -> String {
        const SHOWN: usize = 8;
        let way = self.space.way_from_start(situation);
        let titles = way[way.len().saturating_sub(SHOWN)..]
            .iter()
            .map(|&link| self.model.move_title(self.space.links[link].made));
        match way.len() {
            0 => "at the start".into(),
            length => {
                format!("after {}{}", if length > SHOWN { "…, " } else { "" }, titles.collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn dead_ends(&self) -> Vec<Problem> {
        let (model, space, mut told, mut findings) = (self.model, &self.space, HashSet::new(), Vec::new());
        let has_ends = model.apps.iter().any(|app| app.has_ends);
        for (at, now) in space.situations.iter().enumerate() {
            let is_stuck = space.leaving[at].is_empty() && model.successors(now).next().is_none();
            let is_trapped = space.is_whole && space.to_end[at].is_none();
            let blamed =
                now.states.iter().copied().find(|&state| model.app_of(state).has_ends && !model.states[state].is_end);
            let state = blamed.filter(|_| !is_stuck).unwrap_or(now.states[now.fronts[0]]);
            if !(is_trapped || (is_stuck && !has_ends)) || findings.len() >= 100 || !told.insert(state) {
                continue;
            }
            let (what, help) = match is_stuck {
                true if model.offered(now).next().is_none() => {
                    ("a dead end: no transition leaves it", "add one, or mark it End")
                }
                true => ("a dead end: none of its transitions is enabled", "fix their guards, or mark it End"),
                false => ("a trap: no state marked End can be reached from it", "add a way out, or mark it End"),
            };
            let message = format!("the state \"{}\" is {what}", model.state_title(state));
            findings.push(
                model.problem(message, &model.states[state].cell).help(format!("{help}. It comes {}", self.way_to(at))),
            );
        }
        findings
    }

    fn bad_sums(&self) -> Vec<Problem> {
        let (model, mut told, mut findings) = (self.model, HashSet::new(), Vec::new());
        for (at, now) in self.space.situations.iter().enumerate().filter(|_| !model.variables.is_empty()) {
            for bar in model.offered(now).filter_map(|offered| model.step(now, offered).err()) {
                let (transition, what) = match bar {
                    BlockReason::OutOfRange { transition, variable, value } if told.insert(transition) => {
                        let variable = &model.variables[variable];
                        (
                            transition,
                            format!(
                                "would set {} to {}, which is not among its values",
                                variable.name,
                                variable.shown(value)
                            ),
                        )
                    }
                    BlockReason::BadSum { transition } if told.insert(transition) => {
                        (transition, "would divide by zero, overflow, or calculate with a word".into())
                    }
                    _ => continue,
                };
                let problem = model.problem(
                    format!("\"{}\" {what}", model.transition_title(transition)),
                    &model.transitions[transition].set_cell,
                );
                findings.push(
                    problem.help(format!("walks leave it out there; give it a guard. It happens {}", self.way_to(at))),
                );
            }
        }
        findings
    }
}
