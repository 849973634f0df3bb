//! Reads the rows of transitions, and makes the moves from them and from the switches between apps.

use std::collections::HashMap;

use super::build::{Builder, action};
use super::names::Scope;
use super::tables::{TableKind, TableRow};
use crate::base::{Problem, name_key};
use crate::model::expr::{Assignment, Expr};
use crate::model::{DataChoice, Field, Move, Together, Transition, unique};

/// The most moves after `*`, Together and the switches between apps are expanded.
const MAX_MOVES: usize = 500_000;

impl Builder<'_> {
    pub fn transitions(&mut self, app: usize) {
        for record in self.rows(TableKind::Transitions, app) {
            if self.has_enough_problems() || self.model.transitions.len() > MAX_MOVES {
                return;
            }
            self.row(record, app);
        }
    }

    /// What a cell means, if it is filled and sound.
    fn read<T>(
        &mut self,
        (record, app): (&TableRow, usize),
        title: &str,
        meaning: impl FnOnce(&Field, &mut Scope) -> Result<T, Problem>,
    ) -> Option<T> {
        let result = meaning(record.filled(title)?, &mut Scope { model: &self.model, index: &self.index, app });
        self.note(result, record, title)
    }

    fn row(&mut self, record: &TableRow, app: usize) {
        let row = (record, app);
        if record.filled("From").is_none() {
            let help = "name the state that it leaves, or * for any; a row of notes begins with # and a blank";
            return self.refuse("this transition has no From".into(), help, record, "From");
        }
        let sources =
            self.read(row, "From", |field, scope| match scope.index.states.get(&(app, name_key(&field.text))) {
                Some(&state) => Ok(vec![state]),
                None if field.text == "*" => {
                    let states = (0..scope.model.states.len()).filter(|&state| scope.model.states[state].app == app);
                    Some(states.collect::<Vec<_>>())
                        .filter(|all| !all.is_empty())
                        .ok_or(Problem::new("no state is named"))
                }
                None => record.list("From").map(|name| scope.state(app, name)).collect(),
            });
        let to = self.read(row, "To", |field, scope| scope.state(app, &field.text));
        let said = ["Action", "Do", "Send", "Data"].into_iter().find_map(|title| record.text(title).lines().next());
        let shared = Transition {
            id: String::new(),
            action: said.map_or_else(|| format!("to {}", record.text("To")), String::from),
            cell: record.cell("From"),
            from: 0,
            to: 0,
            when: self.read(row, "When", |field, scope| Ok((Expr::parse(&field.text, scope)?, field.clone()))),
            set: self
                .read(row, "Then set", |field, scope| Assignment::parse_all(&field.text, scope))
                .unwrap_or_default(),
            set_cell: record.cell("Then set"),
            weight: self.read(row, "Weight", |field, _| weight(&field.text)).unwrap_or(1.0),
            requirements: record.list("Req").map(String::from).collect(),
            device_action: action(record),
            data: self.read(row, "Data", |field, _| Ok(data(field))),
            together: self.read(row, "Together", |field, _| together(&field.text, record)),
            goes_to: self.read(row, "Goes to", |field, scope| {
                let (apps, other) = (&scope.model.apps, scope.app(&field.text)?);
                let elsewhere = || Problem::new(format!("{} is on another device", field.text)).help("use Together");
                (apps[other].device == apps[app].device).then_some(other).ok_or_else(elsewhere)
            }),
        };
        for from in sources.into_iter().flatten() {
            let id = match record.filled("ID") {
                Some(id) => id.text.clone(),
                None => format!("{}: {} > {}", self.model.apps[app].name, self.model.states[from].name, shared.action),
            };
            // Rows that differ only in their guards keep their IDs when they change places.
            let guard = shared.when.as_ref().filter(|_| record.filled("ID").is_none());
            let id = guard.map_or(id.clone(), |(_, guard)| format!("{id} [{}]", name_key(&guard.text)));
            let id = unique(id, &mut self.ids);
            self.model.transitions.push(Transition { id, from, to: to.unwrap_or(from), ..shared.clone() });
        }
    }

    pub fn moves(&mut self) {
        if !self.problems.0.is_empty() {
            return;
        }
        self.find_what_matters();
        let model = &self.model;
        let mut labelled: HashMap<(&str, bool), Vec<usize>> = HashMap::new();
        for (index, transition) in model.transitions.iter().enumerate() {
            transition
                .together
                .iter()
                .for_each(|Together { label, leads }| labelled.entry((label, *leads)).or_default().push(index));
        }
        let device = |transition: usize| model.app_of(model.transitions[transition].from).device;
        let mut moves: Vec<(usize, Move)> = Vec::new();
        for (index, transition) in model.transitions.iter().enumerate() {
            if moves.len() > MAX_MOVES {
                break;
            }
            let Some(Together { label, leads }) = &transition.together else {
                moves.push((transition.from, Move::Fire(index)));
                continue;
            };
            let partners = labelled.get(&(label.as_str(), !leads)).into_iter().flatten().copied();
            let partners: Vec<usize> = partners.filter(|&other| device(other) != device(index)).collect();
            if partners.is_empty() {
                let wanted = if *leads { format!("on {label}") } else { label.clone() };
                let problem =
                    model.problem(format!("no app on another device has \"{wanted}\" in Together"), &transition.cell);
                self.problems
                    .0
                    .push(problem.help("the row that acts has a label, as in ring; the one that follows has: on ring"));
            }
            moves.extend(
                partners.into_iter().filter(|_| *leads).map(|other| (transition.from, Move::Together(index, other))),
            );
        }
        let is_abstract = !model.has_scripts();
        let switches =
            model.states.iter().enumerate().filter(|(_, state)| state.can_switch).flat_map(|(from, state)| {
                let others = model.apps.iter().enumerate().filter(move |(app, other)| {
                    *app != state.app
                        && other.device == model.apps[state.app].device
                        && (other.activate.is_some() || is_abstract)
                });
                others.map(move |(app, _)| (from, Move::Switch { from, app }))
            });
        moves.extend(switches.take(MAX_MOVES + 1));
        if moves.len().max(model.transitions.len()) > MAX_MOVES {
            let problem =
                model.problem(format!("this model has more than {MAX_MOVES} transitions and switches"), &None);
            self.problems.0.push(problem.help("split it"));
        }
        self.model.moves_from = vec![Vec::new(); self.model.states.len()];
        for (from, made) in moves {
            self.model.moves_from[from].push(self.model.moves.len());
            self.model.moves.push(made);
        }
    }

    fn find_what_matters(&mut self) {
        let (transitions, variables) = (&self.model.transitions, &mut self.model.variables);
        let mut sources = vec![Vec::new(); variables.len()];
        for assignment in transitions.iter().flat_map(|transition| &transition.set) {
            sources[assignment.variable].extend(assignment.value.variables());
        }
        let guarded =
            transitions.iter().flat_map(|transition| &transition.when).flat_map(|(guard, _)| guard.variables());
        let mut open: Vec<usize> =
            (0..variables.len()).filter(|&index| variables[index].matters).chain(guarded).collect();
        while let Some(variable) = open.pop() {
            variables[variable].matters = true;
            open.append(&mut sources[variable]);
        }
    }
}

fn weight(text: &str) -> Result<f64, Problem> {
    let weight = text.replace(',', ".").parse().ok().filter(|weight| (0.0..=1e9).contains(weight));
    weight.ok_or_else(|| {
        Problem::new(format!("\"{text}\" is not a valid weight")).help("write a number from 0 up; empty is 1")
    })
}

fn data(field: &Field) -> (DataChoice, Field) {
    let (word, rest) = field.text.split_once(char::is_whitespace).unwrap_or_default();
    let (pick, table) = match name_key(word).as_str() {
        "first" => (DataChoice::First, rest),
        "next" => (DataChoice::Next, rest),
        "any" => (DataChoice::Any, rest),
        _ => (DataChoice::Next, field.text.as_str()),
    };
    (pick, Field { text: table.trim().into(), cell: field.cell.clone() })
}

fn together(text: &str, record: &TableRow) -> Result<Together, Problem> {
    let key = name_key(text);
    match key.strip_prefix("on ") {
        Some(_) if record.filled("Data").is_some() => {
            Err(Problem::new("a transition that follows another takes no Data").help("give it to the one that leads"))
        }
        Some(label) => Ok(Together { label: label.into(), leads: false }),
        None => Ok(Together { label: key, leads: true }),
    }
}
