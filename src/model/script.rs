//! Turns a model's Do, Check, Activate and Data cells into the planned sequences of each move.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::moves::Situation;
use super::{DataChoice, Field, Model, Move, Stage};
use crate::base::{CellRef, Problem, Problems, Project};
use crate::plan::{Entry, Part, Plan, Request, Sequence, StepJob, Test};
use crate::rig::RigFile;

pub struct Scripts<'a> {
    pub(super) model: &'a Model,
    /// By cell and by the model's device.
    sequences: HashMap<(&'a CellRef, usize), Arc<Sequence>>,
}

/// A move, with the row of its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DataMove {
    pub made: usize,
    pub row: usize,
}

#[derive(Clone, Copy)]
pub(super) enum ScriptPart<'a> {
    /// A cell of the model.
    Part(&'a Sequence),
    /// A row or column of an ordinary table.
    Row(&'a Sequence),
}

impl<'a> ScriptPart<'a> {
    pub fn sequence(self) -> &'a Sequence {
        let (ScriptPart::Part(sequence) | ScriptPart::Row(sequence)) = self;
        sequence
    }
}

/// Chooses the next row of data for a move.
pub(super) struct DataRowPicker {
    /// For each Data cell, how many of its rows have been used.
    used: HashMap<Option<CellRef>, usize>,
    rng: fastrand::Rng,
}

impl DataRowPicker {
    pub fn new(seed: u64) -> DataRowPicker {
        DataRowPicker { used: HashMap::new(), rng: fastrand::Rng::with_seed(seed) }
    }

    pub fn data_move(&mut self, scripts: &Scripts, made: usize) -> DataMove {
        let rows = scripts.rows(made).len().max(1);
        let row = match scripts.model.leader(made).and_then(|leader| leader.data.as_ref()) {
            None | Some((DataChoice::First, _)) => 0,
            Some((DataChoice::Any, _)) => self.rng.usize(..rows),
            Some((DataChoice::Next, field)) => {
                *self.used.entry(field.cell.clone()).and_modify(|used| *used += 1).or_default() % rows
            }
        };
        DataMove { made, row }
    }
}

/// In a model, a line that is only a name is a link to that column.
fn spelt_out(text: &str) -> String {
    let line = |line: &str| {
        let is_entry = line.is_empty() || line.contains('~') || line.starts_with('#') || line.starts_with("<<");
        if is_entry { line.into() } else { format!("LINK~{line}") }
    };
    text.lines().map(str::trim).map(line).collect::<Vec<String>>().join("\n")
}

impl<'a> Scripts<'a> {
    pub fn plan(
        model: &'a Model,
        project: &Project,
        rig: &RigFile,
        request: Request,
    ) -> Result<(Scripts<'a>, Plan), Problems> {
        let device = |state| model.app_of(state).device;
        let lines =
            (model.transitions.iter().map(|transition| (&transition.device_action.does, device(transition.from))))
                .chain(model.states.iter().map(|state| (&state.check, model.apps[state.app].device)))
                .chain(model.apps.iter().map(|app| (&app.activate, app.device)))
                .chain(model.phases.iter().map(|(_, action)| (&action.does, 0)));
        let lines =
            lines.filter_map(|(field, device)| field.as_ref().map(|field| (field, device, spelt_out(&field.text))));
        let data = model.transitions.iter().filter_map(|transition| {
            transition.data.as_ref().map(|(_, field)| (field, device(transition.from), format!("LINX~~{}", field.text)))
        });
        let texts: BTreeMap<(&CellRef, usize), String> = lines
            .chain(data)
            .filter_map(|(field, device, text)| Some(((field.cell.as_ref()?, device), text)))
            .collect();
        let part = |(&(cell, device), text): (&(&'a CellRef, usize), &String)| {
            let device =
                model.devices[device].as_ref().and_then(|name| Some((name.text.as_str(), name.cell.as_ref()?)));
            Part { cell, text: text.clone(), device }
        };
        let parts: Vec<Part> = texts.iter().map(part).collect();
        // A walk passes a cell many times and in any state, so it must not capture expected values.
        let (mut plan, sequences) = Plan::of_parts(project, rig, &Request { frozen: true, ..request }, &parts)?;
        let scripts = Scripts { model, sequences: texts.into_keys().zip(sequences).collect() };
        plan.warnings.extend(scripts.pressing_checks());
        Ok((scripts, plan))
    }

    fn pressing_checks(&self) -> impl Iterator<Item = Problem> {
        fn presses(sequence: &Sequence, entries: &[Entry]) -> Option<CellRef> {
            entries.iter().find_map(|entry| match entry {
                Entry::Block(block) => {
                    block.steps.iter().find(|step| step.job == StepJob::Act).map(|step| sequence.source(step).0)
                }
                Entry::Link(linked) => presses(linked, &linked.entries),
                Entry::Loop(a_loop) => presses(sequence, &a_loop.body),
                Entry::Choice(choice) => {
                    presses(sequence, &choice.then).or_else(|| presses(sequence, &choice.otherwise))
                }
                Entry::Rows(_) | Entry::Action(_) => None,
            })
        }
        (0..self.model.states.len()).filter_map(|state| {
            let check = self.check(state)?.sequence();
            let message = format!(
                "the check of \"{}\" presses or enters something, in {}",
                self.model.state_title(state),
                presses(check, &check.entries)?
            );
            Some(
                Problem::new(message)
                    .at(check.cell())
                    .help("a Check must not change the device; move that to a transition's Do"),
            )
        })
    }

    fn part(&self, field: Option<&'a Field>, device: usize) -> Option<ScriptPart<'_>> {
        self.sequences.get(&(field?.cell.as_ref()?, device)).map(|sequence| ScriptPart::Part(sequence))
    }

    fn check(&self, state: usize) -> Option<ScriptPart<'_>> {
        self.part(self.model.states[state].check.as_ref(), self.model.app_of(state).device)
    }

    fn activation(&self, app: usize) -> Option<ScriptPart<'_>> {
        self.part(self.model.apps[app].activate.as_ref(), self.model.apps[app].device)
    }

    pub(super) fn stage(&self, stage: Stage) -> Vec<ScriptPart<'_>> {
        self.model.actions(stage).filter_map(|action| self.part(action.does.as_ref(), 0)).collect()
    }

    /// Brings each device to the start, and makes sure of it.
    pub(super) fn opening(&self) -> Vec<ScriptPart<'_>> {
        let start = self.model.start(false);
        let fronts = start.fronts.iter().flat_map(|&app| [self.activation(app), self.check(start.states[app])]);
        self.stage(Stage::Reset).into_iter().chain(fronts.flatten()).collect()
    }

    pub(super) fn rows(&self, made: usize) -> &[Test] {
        let part = self.model.leader(made).and_then(|leader| {
            self.part(leader.data.as_ref().map(|(_, field)| field), self.model.app_of(leader.from).device)
        });
        match part.and_then(|part| part.sequence().entries.first()) {
            Some(Entry::Rows(rows)) => rows,
            _ => &[],
        }
    }

    /// What a move does, and then the checks of the states that it comes to.
    pub(super) fn parts_of(&self, DataMove { made, row }: DataMove, after: &Situation) -> Vec<ScriptPart<'_>> {
        let (model, mut parts) = (self.model, Vec::new());
        if let Move::Switch { app, .. } = model.moves[made] {
            parts.push(self.activation(app));
        }
        let mut row = self.rows(made).get(row).map(|row| ScriptPart::Row(&row.body));
        for transition in model.moves[made].transitions().map(|transition| &model.transitions[transition]) {
            parts.extend([
                self.part(transition.device_action.does.as_ref(), model.app_of(transition.from).device),
                row.take(),
            ]);
        }
        parts.extend(model.arrivals(made, after).into_iter().map(|state| self.check(state)));
        parts.into_iter().flatten().collect()
    }

    /// The cases of a plan, each move with its row of data.
    pub fn with_data(&self, cases: &[Vec<usize>]) -> Vec<Vec<DataMove>> {
        let mut row_picker = DataRowPicker::new(1);
        cases.iter().map(|case| case.iter().map(|&made| row_picker.data_move(self, made)).collect()).collect()
    }

    pub(super) fn title(&self, data_move: DataMove) -> String {
        let row = self.rows(data_move.made).get(data_move.row).map(|row| format!(" ({})", row.name()));
        self.model.move_title(data_move.made) + row.as_deref().unwrap_or_default()
    }
}
