//! Makes test cases from a table of transitions, either before a run or while the robot runs.
//!
//! `read` makes a [`Model`] from a workbook or from GraphWalker's files, and `moves` defines how it is walked. A
//! situation is the states of all apps together with the values of all variables. `cover` plans walks for a `goal`, and
//! `reachability` reports what no walk can reach. `script` finds the test sequences behind each move, and `walk` runs
//! them. `export` writes models and cases for other tools, and `tema` lets a TEMA engine choose the moves.

mod cover;
mod diagram;
pub mod export;
mod expr;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod goal;
mod moves;
mod reachability;
mod read;
mod requirements;
mod route;
mod script;
mod state_space;
pub mod tema;
#[cfg(test)]
mod tests;
pub mod walk;

use std::path::PathBuf;

pub use cover::{Cover, cover};
pub use goal::Goal;
pub use reachability::{Reachability, why_missed};
pub use read::is_foreign;
pub use read::tables::Tables;
pub use script::Scripts;

use crate::base::{CellRef, Problem};
use expr::{Assignment, Expr};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Fire(usize),
    /// A transition, and one on another device that follows it.
    Together(usize, usize),
    /// Leaves an app in this state, and brings another to the front.
    Switch {
        from: usize,
        app: usize,
    },
}

pub struct Model {
    pub path: PathBuf,
    /// The hash of the workbook's bytes. It is empty for another kind of file.
    fingerprint: String,
    /// Their names, where the model gives them.
    devices: Vec<Option<Field>>,
    apps: Vec<App>,
    states: Vec<State>,
    transitions: Vec<Transition>,
    variables: Vec<Variable>,
    phases: Vec<(Stage, TransitionAction)>,
    moves: Vec<Move>,
    /// For each state, the moves that leave it.
    moves_from: Vec<Vec<usize>>,
}

/// A text of the model, and its cell if it comes from a workbook.
#[derive(Clone, Debug, Default)]
struct Field {
    text: String,
    cell: Option<CellRef>,
}

struct App {
    name: String,
    device: usize,
    start: usize,
    /// Brings it to the front.
    activate: Option<Field>,
    /// Whether any of its states is marked End.
    has_ends: bool,
}

struct State {
    name: String,
    app: usize,
    cell: Option<CellRef>,
    check: Option<Field>,
    is_end: bool,
    can_switch: bool,
    requirements: Vec<String>,
}

/// A row with several states in From is a transition for each.
#[derive(Clone)]
struct Transition {
    /// Stays the same when rows are added or moved.
    id: String,
    action: String,
    cell: Option<CellRef>,
    from: usize,
    to: usize,
    when: Option<(Expr, Field)>,
    set: Vec<Assignment>,
    set_cell: Option<CellRef>,
    weight: f64,
    requirements: Vec<String>,
    device_action: TransitionAction,
    data: Option<(DataChoice, Field)>,
    together: Option<Together>,
    /// The app that it brings to the front.
    goes_to: Option<usize>,
}

/// What is done to the device: a test sequence, or lines on a console.
#[derive(Clone, Default)]
struct TransitionAction {
    does: Option<Field>,
    send: Option<Field>,
    expect: Option<Field>,
}

/// Which row of its data a transition takes.
#[derive(Clone, Copy, PartialEq)]
enum DataChoice {
    First,
    Next,
    Any,
}

#[derive(Clone)]
struct Together {
    label: String,
    leads: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    StartUp,
    Reset,
    TearDown,
}

struct Variable {
    name: String,
    start: i64,
    /// As its cell has it.
    first: Expr,
    values: Values,
    /// Whether a guard or a range depends on it. Other variables are ignored, since a counter would make the situations
    /// endless.
    matters: bool,
}

enum Values {
    Any,
    Range(i64, i64),
    Listed(Vec<(String, i64)>),
}

impl Model {
    /// The file's name without its ending.
    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Whether any transition does something on a rig.
    pub fn has_scripts(&self) -> bool {
        self.transitions.iter().any(|transition| transition.device_action.does.is_some() || transition.data.is_some())
    }

    fn problem(&self, message: String, cell: &Option<CellRef>) -> Problem {
        Problem { place: cell.clone().map(Into::into), ..Problem::new(message) }.at(self.path.as_path())
    }

    fn app_of(&self, state: usize) -> &App {
        &self.apps[self.states[state].app]
    }

    fn state_title(&self, state: usize) -> String {
        match self.apps.len() {
            1 => self.states[state].name.clone(),
            _ => format!("{}: {}", self.app_of(state).name, self.states[state].name),
        }
    }

    fn transition_title(&self, transition: usize) -> String {
        let transition = &self.transitions[transition];
        format!("{} > {}", self.state_title(transition.from), transition.action)
    }

    fn actions(&self, stage: Stage) -> impl Iterator<Item = &TransitionAction> {
        self.phases.iter().filter(move |(own, _)| *own == stage).map(|(_, action)| action)
    }
}

impl Variable {
    fn allows(&self, value: i64) -> bool {
        match &self.values {
            Values::Any => true,
            Values::Range(least, most) => (*least..=*most).contains(&value),
            Values::Listed(listed) => listed.iter().any(|(_, known)| *known == value),
        }
    }

    /// A value as a cell would hold it.
    fn shown(&self, value: i64) -> String {
        match (&self.values, value) {
            (Values::Listed(listed), _) if let Some((text, _)) = listed.iter().find(|(_, known)| *known == value) => {
                text.clone()
            }
            (_, 0) if self.first.is_flag() => "no".into(),
            (_, 1) if self.first.is_flag() => "yes".into(),
            (_, expr::FIRST_WORD..) => "another word".into(),
            _ => value.to_string(),
        }
    }
}

/// A name that is not yet taken: the wanted one, or that with a number.
fn unique(wanted: String, taken: &mut std::collections::HashMap<String, usize>) -> String {
    let mut name = wanted.clone();
    while taken.contains_key(&crate::base::name_key(&name)) {
        let count = taken.entry(crate::base::name_key(&wanted)).or_default();
        *count += 1;
        name = format!("{wanted} ({count})");
    }
    taken.insert(crate::base::name_key(&name), 1);
    name
}
