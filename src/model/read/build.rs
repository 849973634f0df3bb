//! Builds a model from the rows of its tables. Either every name is resolved, or the caller gets all the problems.

use std::collections::HashMap;

use super::names::Index;
use super::tables::{TableKind, TableRow, Tables};
use crate::base::{Problem, Problems, did_you_mean, name_key, yes_or_no};
use crate::model::expr::Expr;
use crate::model::{App, Field, Model, Stage, State, TransitionAction, Values, Variable};

/// More problems than this have some common cause, and each suggestion costs a search of all names.
const MAX_PROBLEMS: usize = 100;

pub struct Builder<'a> {
    pub tables: &'a Tables,
    pub model: Model,
    pub index: Index,
    pub problems: Problems,
    /// For each app, the sheet that describes it.
    pub sheets: Vec<&'a str>,
    /// The IDs of transitions that are taken.
    pub ids: HashMap<String, usize>,
}

pub fn model(tables: &Tables, only: Option<&str>) -> Result<Model, Problems> {
    let model = Model {
        path: tables.path.clone(),
        fingerprint: tables.fingerprint.clone(),
        devices: Vec::new(),
        apps: Vec::new(),
        states: Vec::new(),
        transitions: Vec::new(),
        variables: Vec::new(),
        phases: Vec::new(),
        moves: Vec::new(),
        moves_from: Vec::new(),
    };
    let (index, problems, sheets, ids) = Default::default();
    let mut builder = Builder { tables, model, index, problems, sheets, ids };
    let described = builder.apps(only)?;
    (0..builder.sheets.len()).for_each(|app| builder.states(app, &described));
    builder.variables(&described);
    builder.phases();
    (0..builder.sheets.len()).for_each(|app| builder.transitions(app));
    builder.moves();
    // A sheet that describes two apps has each of its problems twice.
    builder.problems.drop_repeats();
    builder.problems.or(builder.model)
}

pub fn action(record: &TableRow) -> TransitionAction {
    let [does, send, expect] = ["Do", "Send", "Expect"].map(|title| record.filled(title).cloned());
    TransitionAction { does, send, expect }
}

impl<'a> Builder<'a> {
    pub fn note<T>(&mut self, result: Result<T, Problem>, record: &TableRow, title: &str) -> Option<T> {
        let placed = |problem: Problem| Problem {
            help: problem.help,
            ..self.model.problem(problem.message, &record.cell(title))
        };
        self.problems.note(result.map_err(placed))
    }

    pub fn refuse(&mut self, message: String, help: &str, record: &TableRow, title: &str) {
        self.note::<()>(Err(Problem::new(message).help(help)), record, title);
    }

    pub fn has_enough_problems(&self) -> bool {
        self.problems.0.len() >= MAX_PROBLEMS
    }

    pub fn rows(&self, kind: TableKind, app: usize) -> impl Iterator<Item = &'a TableRow> + use<'a> {
        let sheet = self.sheets[app];
        self.tables.of(kind).filter(move |record| record.sheet() == sheet)
    }

    /// Gives every sheet that has transitions.
    fn apps(&mut self, only: Option<&str>) -> Result<Vec<&'a str>, Problems> {
        let mut described: Vec<&str> = self.tables.of(TableKind::Transitions).map(TableRow::sheet).collect();
        described.dedup();
        let find = |name: &str| {
            described.iter().copied().find(|sheet| name_key(sheet) == name_key(name)).ok_or_else(|| {
                let help = did_you_mean(name, described.iter().copied());
                Problem::new(format!("there is no sheet \"{name}\" with transitions"))
                    .help(help.unwrap_or(format!("those with transitions are {}", described.join(", "))))
            })
        };
        if described.is_empty() {
            let problem = self.model.problem("there are no transitions in this file".into(), &None);
            return Err(problem.help("a model has a table with the titles From, Do and To").into());
        }
        let only = only.map(find).transpose().map_err(|problem| problem.at(self.model.path.as_path()))?;
        let wanted = |sheet: &&str| only.is_none_or(|only| only == *sheet);
        for record in self.tables.of(TableKind::Apps) {
            let name = record.text("App");
            let sheet = self.note(find(record.filled("Sheet").map_or(name, |sheet| &sheet.text)), record, "Sheet");
            if name.is_empty() || self.model.apps.iter().any(|app| name_key(&app.name) == name_key(name)) {
                self.refuse(
                    "this app has no name, or the same name as another".into(),
                    "give each app a unique name",
                    record,
                    "App",
                );
            } else if let Some(sheet) = sheet.filter(wanted) {
                self.add_app(name, sheet, record.filled("Device"), record.filled("Activate"));
            }
        }
        let unlisted: Vec<&str> =
            described.iter().copied().filter(|sheet| wanted(sheet) && !self.sheets.contains(sheet)).collect();
        for sheet in unlisted.into_iter().filter(|_| self.problems.0.is_empty()).collect::<Vec<_>>() {
            self.add_app(&if sheet.is_empty() { self.model.name() } else { sheet.into() }, sheet, None, None);
        }
        if let (2.., Some(unnamed)) = (self.model.devices.len(), self.model.devices.iter().position(Option::is_none)) {
            let apps = self.model.apps.iter().filter(|app| app.device == unnamed);
            let problems = apps
                .map(|app| self.model.problem(format!("the app {} has no device, and others have", app.name), &None));
            self.problems.0.extend(problems.map(|problem| problem.help("name it in the table of apps")));
        }
        std::mem::take(&mut self.problems).or(described)
    }

    fn add_app(&mut self, name: &str, sheet: &'a str, device: Option<&Field>, activate: Option<&Field>) {
        let key = |device: Option<&Field>| device.map(|device| name_key(&device.text));
        let devices = &mut self.model.devices;
        let device = devices.iter().position(|known| key(known.as_ref()) == key(device)).unwrap_or_else(|| {
            devices.push(device.cloned());
            devices.len() - 1
        });
        self.model.apps.push(App { name: name.into(), device, start: 0, activate: activate.cloned(), has_ends: false });
        self.sheets.push(sheet);
    }

    /// With no table of states, they are those that the transitions name.
    fn states(&mut self, app: usize, described: &[&str]) {
        // The only app's states may have a sheet of their own.
        let is_own = |record: &&TableRow| record.sheet() == self.sheets[app] || described.len() == 1;
        let records: Vec<&TableRow> = self.tables.of(TableKind::States).filter(is_own).collect();
        let astray = self.tables.of(TableKind::States).find(|record| !described.contains(&record.sheet()));
        if let Some(record) = astray.filter(|_| described.len() > 1) {
            self.refuse(
                "these states belong to no app".into(),
                "move them to the sheet of their transitions",
                record,
                "State",
            );
        }
        let (first, mut start) = (self.model.states.len(), None);
        for &record in &records {
            let mut marked = |title| {
                record.filled(title).and_then(|mark| self.note(yes_or_no(&mark.text), record, title)) == Some(true)
            };
            let (is_start, is_end) = (marked("Start"), marked("End"));
            let can_switch = marked("Can switch away") || record.column("Can switch away").is_none();
            let state = State {
                check: record.filled("Check").cloned(),
                is_end,
                can_switch,
                requirements: record.list("Req").map(String::from).collect(),
                ..plain_state(record.text("State"), app, record, "State")
            };
            if is_start && start.replace(self.model.states.len()).is_some() {
                self.refuse("this is a second start state".into(), "mark one only", record, "Start");
            }
            self.model.apps[app].has_ends |= is_end;
            if state.name.is_empty() || !self.add_state(state) {
                self.refuse(
                    "this state has no name, or the same name as another".into(),
                    "list each state once",
                    record,
                    "State",
                );
            }
        }
        for record in self.rows(TableKind::Transitions, app).filter(|_| records.is_empty()) {
            let names = record.list("From").map(|name| (name, "From")).chain([(record.text("To"), "To")]);
            for (name, title) in names.filter(|(name, _)| !matches!(*name, "" | "*")) {
                self.add_state(plain_state(name, app, record, title));
            }
        }
        self.model.apps[app].start = start.unwrap_or(first);
    }

    fn add_state(&mut self, state: State) -> bool {
        let next = self.model.states.len();
        let is_new = *self.index.states.entry((state.app, name_key(&state.name))).or_insert(next) == next;
        self.model.states.extend(is_new.then_some(state));
        is_new
    }

    /// Variables on an app's sheet belong to that app, so that two phones can share one sheet. All others are shared.
    fn variables(&mut self, described: &[&str]) {
        for record in self.tables.of(TableKind::Variables) {
            let apps = (0..self.sheets.len()).filter(|&app| self.sheets[app] == record.sheet());
            let owners: Vec<_> =
                if described.contains(&record.sheet()) { apps.map(Some).collect() } else { vec![None] };
            for owner in owners {
                let Some(variable) = self.note(variable(record), record, "Values") else { continue };
                if self.index.variables.insert((owner, name_key(&variable.name)), self.model.variables.len()).is_some()
                {
                    self.refuse(format!("\"{}\" is listed twice", variable.name), "remove one", record, "Variable");
                }
                self.model.variables.push(variable);
            }
        }
    }

    fn phases(&mut self) {
        for record in self.tables.of(TableKind::Phases) {
            let stage = match name_key(record.text("Phase")).replace(['-', ' '], "").as_str() {
                "startup" => Ok(Stage::StartUp),
                "reset" | "setup" => Ok(Stage::Reset),
                "teardown" => Ok(Stage::TearDown),
                _ => Err(Problem::new(format!("\"{}\" is not a phase", record.text("Phase")))
                    .help("write Start-up (once), Reset (before each case) or Tear-down (after each)")),
            };
            let stage = self.note(stage, record, "Phase");
            self.model.phases.extend(stage.map(|stage| (stage, action(record))));
        }
    }
}

fn plain_state(name: &str, app: usize, record: &TableRow, title: &str) -> State {
    let (name, cell) = (name.into(), record.cell(title));
    State { name, app, cell, check: None, is_end: false, can_switch: true, requirements: Vec::new() }
}

fn variable(record: &TableRow) -> Result<Variable, Problem> {
    let (name, start, listed) = (record.text("Variable"), record.text("Start"), record.text("Values"));
    let constant = |text: &str| Expr::literal(text).unwrap_or_else(|| Expr::word(text.trim_matches('"')));
    let value = |text: &str| constant(text).value(&[], &[]).unwrap_or_default();
    let number = |text: &str| text.trim().parse::<i32>().ok().map(i64::from);
    let help = "write 0..3 for a range, or list the values, as in yes,no or red,green; give the cell the format Text";
    let values = match listed.split_once("..").or(listed.split_once('…')) {
        Some((least, most)) => number(least).zip(number(most)).map(|(least, most)| Values::Range(least, most)),
        None if listed.is_empty() => Some(Values::Any),
        // One value alone is more likely what Excel has made of a range.
        None => record
            .list("Values")
            .nth(1)
            .map(|_| Values::Listed(record.list("Values").map(|text| (text.into(), value(text))).collect())),
    };
    let values =
        values.ok_or_else(|| Problem::new(format!("\"{listed}\" is neither a range nor a list")).help(help))?;
    let variable = Variable {
        name: name.into(),
        start: value(start),
        matters: !matches!(values, Values::Any),
        values,
        first: constant(start),
    };
    if name.is_empty() || start.is_empty() || !variable.allows(variable.start) {
        let problem = Problem::new(format!("the variable \"{name}\" does not start at one of its values"));
        return Err(problem.help("fill in Variable and Start"));
    }
    Ok(variable)
}
