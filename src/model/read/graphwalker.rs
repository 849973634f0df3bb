//! Converts GraphWalker's models to the tables of one app. Shared states become one state, and a start edge leaves a
//! state called Start.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::tables::{TableKind, TableRow};
use crate::base::{Place, Problem, Problems, name_key};
use crate::model::expr::{Assignment, Dialect, Expr, Names};
use crate::model::unique;

#[derive(Deserialize)]
pub struct File {
    pub models: Vec<Graph>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Graph {
    pub name: Option<String>,
    pub start_element_id: Option<String>,
    pub actions: Option<Vec<String>>,
    pub vertices: Vec<Element>,
    pub edges: Vec<Element>,
}

/// A vertex or an edge.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Element {
    pub id: Option<String>,
    pub name: Option<String>,
    pub shared_state: Option<String>,
    pub source_vertex_id: Option<String>,
    pub target_vertex_id: Option<String>,
    pub guard: Option<String>,
    pub actions: Option<Vec<String>>,
    pub requirements: Option<Vec<String>>,
    pub weight: Option<f64>,
    pub properties: serde_json::Value,
}

pub fn from_json(path: &Path, text: &str) -> Result<File, Problem> {
    serde_json::from_slice(&without_comments(text)).map_err(|error| {
        Problem::new(format!("this is not a GraphWalker model: {error}")).at(Place::Line(path.into(), error.line()))
    })
}

/// GraphWalker allows comments in its JSON. They become blanks, so that every line keeps its number.
fn without_comments(text: &str) -> Vec<u8> {
    static TEXT_OR_COMMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|(?s:/\*.*?\*/)|//.*"#).expect("a valid pattern"));
    let mut bytes = text.as_bytes().to_vec();
    for comment in TEXT_OR_COMMENT.find_iter(text).filter(|found| found.as_str().starts_with('/')) {
        bytes[comment.range()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    bytes
}

fn said(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

impl Element {
    fn is_blocked(&self) -> bool {
        self.properties["blocked"] == true
    }

    /// An export of ours has such edges in place of the phase Reset.
    fn is_reset(&self) -> bool {
        self.properties["reset"] == true
    }

    fn title(&self) -> &str {
        said(&self.name).or(said(&self.id)).unwrap_or("unnamed")
    }

    fn required(&self) -> String {
        self.requirements.iter().flatten().map(|name| name.trim()).collect::<Vec<_>>().join(", ")
    }
}

/// Collects variables as they occur, since scripts do not declare them. Each graph has its own, unless a name begins
/// with `global.`
#[derive(Default)]
struct Variables {
    graph: usize,
    known: HashMap<(Option<usize>, String), usize>,
    names: Vec<String>,
    taken: HashSet<String>,
    flags: HashSet<usize>,
}

impl Names for Variables {
    fn name(&mut self, name: &str) -> Result<Expr, Problem> {
        let (graph, bare) = name.strip_prefix("global.").map_or((Some(self.graph), name), |bare| (None, bare));
        if bare.contains(' ') {
            return Err(Problem::new(format!("\"{name}\" is not a variable")));
        }
        Ok(Expr::Variable(*self.known.entry((graph, bare.into())).or_insert_with(|| {
            let mut name = bare.to_string();
            while !self.taken.insert(name_key(&name)) {
                name = format!("{name}_{}", self.names.len());
            }
            self.names.push(name);
            self.names.len() - 1
        })))
    }
}

impl Variables {
    fn assignments(&mut self, actions: &Option<Vec<String>>) -> Result<Vec<Assignment>, Problem> {
        let all = Assignment::parse_all(&actions.as_deref().unwrap_or_default().join(";"), self)?;
        self.flags
            .extend(all.iter().filter(|assignment| assignment.value.is_flag()).map(|assignment| assignment.variable));
        Ok(all)
    }

    /// A variable of the translation's own. No script can name it, since its name has a blank.
    fn add_flag(&mut self, name: &str) -> usize {
        self.flags.insert(self.names.len());
        self.names.push(name.into());
        self.names.len() - 1
    }

    /// What they are after these assignments. One that none of them sets is 0.
    fn records(&self, initial: &[Assignment]) -> Vec<TableRow> {
        let (mut values, mut words) = (vec![0; self.names.len()], HashMap::new());
        for Assignment { variable, value } in initial {
            values[*variable] = value.value(&values, &[]).unwrap_or_default();
            if let Expr::Word(word, value) = value {
                words.insert(*value, format!("\"{word}\""));
            }
        }
        let record = |(variable, value): (usize, i64)| {
            let plain = if self.flags.contains(&variable) && matches!(value, 0 | 1) {
                Expr::Flag(value == 1)
            } else {
                Expr::Number(value)
            };
            let start = words.get(&value).cloned().or(plain.written(Dialect::Sheet, &[])).unwrap_or_default();
            TableRow::new(TableKind::Variables, [("Variable", self.names[variable].clone()), ("Start", start)])
        };
        values.into_iter().enumerate().map(record).collect()
    }
}

struct State {
    name: String,
    requirements: String,
}

/// A state, and what coming to it sets.
type Arrival = (usize, Vec<Assignment>);

struct Translation<'a> {
    path: &'a Path,
    problems: Problems,
    variables: Variables,
    states: Vec<State>,
    state_names: HashMap<String, usize>,
    /// By graph and ID. Nothing for a blocked vertex.
    vertices: HashMap<(usize, &'a str), Option<Arrival>>,
    /// The state that edges with no source leave.
    outside: Option<usize>,
    first_edge: Option<FirstEdge<'a>>,
}

/// A start edge that has a source. It is taken first, whatever its guard, and later as any other edge is. So the other
/// edges of its source wait until it has set a flag.
#[derive(Clone, Copy)]
struct FirstEdge<'a> {
    edge: &'a Element,
    source: usize,
    flag: usize,
}

pub fn records(path: &Path, file: &File) -> Result<Vec<TableRow>, Problems> {
    let (problems, variables, states, state_names, vertices) = Default::default();
    let mut translation =
        Translation { path, problems, variables, states, state_names, vertices, outside: None, first_edge: None };
    let (mut initial, mut shared, mut ids, mut records) = (Vec::new(), HashMap::new(), HashMap::new(), Vec::new());
    for (index, graph) in file.models.iter().enumerate() {
        translation.variables.graph = index;
        let actions = translation.variables.assignments(&graph.actions);
        initial.extend(translation.note(actions, said(&graph.name).unwrap_or("the model")).into_iter().flatten());
        graph.vertices.iter().for_each(|vertex| translation.vertex(index, vertex, &mut shared));
    }
    let start = translation.start(file);
    for (index, graph) in file.models.iter().enumerate() {
        translation.variables.graph = index;
        let weights = weights(graph);
        for edge in graph.edges.iter().filter(|edge| !edge.is_blocked() && !edge.is_reset()) {
            let id = unique(said(&edge.id).unwrap_or(edge.title()).into(), &mut ids);
            let record = translation.edge(index, edge, id, weights(edge));
            records.extend(translation.note(record, edge.title()).flatten());
        }
    }
    let (start, arriving) = start.unwrap_or((translation.outside.unwrap_or(0), Vec::new()));
    initial.extend(arriving);
    records.extend(translation.states.into_iter().enumerate().map(|(index, State { name, requirements })| {
        let mark = if index == start { "x" } else { "" };
        TableRow::new(TableKind::States, [("State", name), ("Start", mark.into()), ("Req", requirements)])
    }));
    records.extend(translation.variables.records(&initial));
    translation.problems.or(records)
}

/// GraphWalker's weights are probabilities, and the edges of a vertex that have none share the rest.
fn weights(graph: &Graph) -> impl Fn(&Element) -> String {
    let own = |edge: &Element| edge.weight.filter(|weight| *weight > 0.0);
    let mut shares: HashMap<Option<&str>, (f64, f64)> = HashMap::new();
    for edge in &graph.edges {
        let (given, others) = shares.entry(said(&edge.source_vertex_id)).or_default();
        match own(edge) {
            Some(weight) => *given += weight,
            None => *others += 1.0,
        }
    }
    move |edge| match shares[&said(&edge.source_vertex_id)] {
        (0.0, _) => String::new(),
        (given, others) => ((own(edge).unwrap_or((1.0 - given).max(0.0) / others) * 1e4).round() / 100.0).to_string(),
    }
}

impl<'a> Translation<'a> {
    fn note<T>(&mut self, result: Result<T, Problem>, element: &str) -> Option<T> {
        let named = |problem: Problem| Problem { message: format!("{element}: {}", problem.message), ..problem };
        self.problems.note(result.map_err(|problem| named(problem).at(self.path)))
    }

    fn add_state(&mut self, name: &str) -> usize {
        self.states.push(State { name: unique(name.into(), &mut self.state_names), requirements: String::new() });
        self.states.len() - 1
    }

    fn vertex(&mut self, graph: usize, vertex: &'a Element, shared: &mut HashMap<&'a str, usize>) {
        let state = (!vertex.is_blocked()).then(|| {
            let state = match said(&vertex.shared_state) {
                Some(name) => *shared.entry(name).or_insert_with(|| self.add_state(vertex.title())),
                None => self.add_state(vertex.title()),
            };
            let known = &mut self.states[state].requirements;
            *known = format!("{known}, {}", vertex.required()).trim_matches([',', ' ']).into();
            let actions = self.variables.assignments(&vertex.actions);
            (state, self.note(actions, vertex.title()).unwrap_or_default())
        });
        if self.vertices.insert((graph, said(&vertex.id).unwrap_or_default()), state).is_some() {
            self.note::<()>(
                Err(Problem::new("another vertex has the same id").help("give each vertex a unique id")),
                vertex.title(),
            );
        }
    }

    /// Nothing if one of its ends is blocked.
    fn edge(&mut self, graph: usize, edge: &Element, id: String, weight: String) -> Result<Option<TableRow>, Problem> {
        let target = said(&edge.target_vertex_id).unwrap_or_default();
        let target =
            self.vertices.get(&(graph, target)).ok_or(Problem::new(format!("there is no vertex \"{target}\"")));
        let Some((to, arriving)) = target?.clone() else { return Ok(None) };
        let Some(from) = self.source(graph, edge) else { return Ok(None) };
        let mut guard =
            said(&edge.guard).map(|guard| Expr::parse(guard.trim_end_matches(';'), &mut self.variables)).transpose()?;
        let mut set = [self.variables.assignments(&edge.actions)?, arriving].concat();
        if let Some(first) = self.first_edge.filter(|first| first.source == from) {
            let started = Expr::Variable(first.flag);
            if std::ptr::eq(edge, first.edge) {
                guard = guard.map(|own| Expr::binary("or", Expr::Not(started.into()), own));
                set.push(Assignment { variable: first.flag, value: Expr::Flag(true) });
            } else {
                guard = Some(guard.into_iter().fold(started, |started, own| Expr::binary("and", started, own)));
            }
        }
        let names = &self.variables.names;
        let set: Vec<String> = set.iter().filter_map(|assignment| assignment.written(Dialect::Sheet, names)).collect();
        let texts = [
            ("From", self.states[from].name.clone()),
            ("Action", edge.title().into()),
            ("To", self.states[to].name.clone()),
            ("When", guard.and_then(|guard| guard.written(Dialect::Sheet, names)).unwrap_or_default()),
            ("Then set", set.join("; ")),
            ("Weight", weight),
            ("Req", edge.required()),
            ("ID", id),
        ];
        Ok(Some(TableRow::new(TableKind::Transitions, texts)))
    }

    /// Nothing if it is blocked. As in GraphWalker, a source that names no vertex is no source.
    fn source(&mut self, graph: usize, edge: &Element) -> Option<usize> {
        if let Some(vertex) = said(&edge.source_vertex_id).and_then(|id| self.vertices.get(&(graph, id))) {
            return vertex.as_ref().map(|(state, _)| *state);
        }
        self.outside = self.outside.or_else(|| Some(self.add_state("Start")));
        self.outside
    }

    /// Files repeat one start element in models that lack it, so the first model that has its own counts.
    fn start(&mut self, file: &'a File) -> Option<Arrival> {
        file.models.iter().enumerate().find_map(|(index, graph)| {
            let start = said(&graph.start_element_id)?;
            let Some(edge) = graph.edges.iter().find(|edge| said(&edge.id) == Some(start) && !edge.is_blocked()) else {
                return self.vertices.get(&(index, start))?.clone();
            };
            let source = self.source(index, edge)?;
            if self.outside != Some(source) {
                self.first_edge = Some(FirstEdge { edge, source, flag: self.variables.add_flag("has started") });
            }
            Some((source, Vec::new()))
        })
    }
}
