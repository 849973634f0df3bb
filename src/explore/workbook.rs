//! Writes the graph as a model for `model run`, with a data table that does the pressing and the checking.

use indexmap::IndexMap;
use rust_xlsxwriter::{Workbook, XlsxError};

use super::actions::{Input, Status};
use super::graph::{Edge, Graph};
use super::learn::has_checkable_value;
use super::map::{ANYWHERE, TITLE, object_of, shared_object, shows};
use super::record::Record;
use crate::base::{Mode, bare_name};
use crate::mapping::{Element, Kind};
use crate::model::export::add_sheet;
use crate::plan::cell_for;

/// A block of a column, with an object and a cell for each of its rows.
struct Block {
    name: String,
    mode: Mode,
    cells: Vec<(String, String)>,
}

impl Block {
    fn setting(screen: &str, label: &str, object: String, cell: String) -> Block {
        Block { name: format!("{screen}:{label}"), mode: Mode::Set, cells: vec![(object, cell)] }
    }
}

/// The columns of the data table, by their names. Each has its sequence and its blocks.
#[derive(Default)]
struct Columns(IndexMap<String, (Vec<String>, Vec<Block>)>);

impl Columns {
    /// Gives the column's name. `condition` follows each entry of its sequence.
    fn add(&mut self, words: &[&str], blocks: Vec<Block>, condition: &str) -> String {
        let wanted: String = words.iter().map(|word| format!("_{}", bare_name(word))).collect();
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        let name =
            [wanted.clone()].into_iter().chain(numbered).find(|name| !self.0.contains_key(name)).unwrap_or_default();
        let sequence = blocks.iter().map(|block| format!("{}{condition}", block.name)).collect();
        self.0.insert(name.clone(), (sequence, blocks));
        name
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |mark: &str, name: &str| [vec![mark.into(), name.into()], vec![String::new(); self.0.len()]].concat();
        let (mut header, mut sequences) = (row("IDX", "Name"), row("x", "Testsequence"));
        // Each block's header row is kept under the empty name.
        let mut blocks: IndexMap<&str, IndexMap<&str, Vec<String>>> = IndexMap::new();
        for (column, (name, (sequence, own))) in (2..).zip(&self.0) {
            (header[column], sequences[column]) = (name.clone(), sequence.join("\n"));
            for block in own {
                let rows = blocks.entry(&block.name).or_default();
                rows.entry("").or_insert_with(|| row("x", &block.name))[column] = block.mode.to_string();
                for (object, cell) in &block.cells {
                    rows.entry(object).or_insert_with(|| row("", object))[column] = cell.clone();
                }
            }
        }
        [header, sequences].into_iter().chain(blocks.into_values().flat_map(IndexMap::into_values)).collect()
    }
}

struct Writer<'a> {
    record: &'a Record,
    graph: &'a Graph,
    columns: Columns,
}

/// `restart` is the rig's command that brings the device to its first screen.
pub fn workbook(record: &Record, graph: &Graph, restart: Option<&str>) -> Result<Vec<u8>, XlsxError> {
    let mut writer = Writer { record, graph, columns: Columns::default() };
    let table = |titles: &[&str], rows: Vec<Vec<String>>| {
        [vec![titles.iter().map(|it| it.to_string()).collect()], rows].concat()
    };
    let transitions = graph.edges.iter().map(|edge| writer.transition(edge)).collect();
    let states = graph.states.iter().map(|&state| writer.state(state)).collect();
    let reset = restart
        .filter(|_| graph.states.first() == Some(&0))
        .map(|name| format!("CALL~{name}"))
        .or_else(|| writer.reset());
    let sheets = [
        ("Transitions", table(&["From", "Action", "Do", "To", "When", "Then set"], transitions)),
        ("States", table(&["State", "Check", "Start"], states)),
        ("Variables", table(&["Variable", "Start", "Values"], writer.variables())),
        ("Phases", table(&["Phase", "Do"], reset.into_iter().map(|does| vec!["Reset".into(), does]).collect())),
        ("Steps", writer.columns.rows()),
    ];
    let mut book = Workbook::new();
    for (name, rows) in sheets.iter().filter(|(_, rows)| rows.len() > 1) {
        add_sheet(&mut book, name, rows)?;
    }
    book.save_to_buffer()
}

impl Writer<'_> {
    fn name(&self, screen: usize) -> &str {
        &self.record.screens[screen].name
    }

    /// A word for guards, which allow only plain letters.
    fn word(&self, prefix: &str, screen: usize) -> String {
        format!("{prefix}_{}_{}", bare_name(self.name(screen)).replace(|it: char| !it.is_ascii(), ""), screen + 1)
    }

    fn blocks(&self, screen: usize, action: usize) -> Vec<Block> {
        let (name, action) = (self.name(screen), &self.record.screens[screen].actions[action]);
        let block = |label: &str, cell: &str| Block::setting(name, label, object_of(action), cell_for(cell, true));
        match &action.input {
            Input::Pick(item) => vec![block("press", item)],
            Input::Change { to, back } => vec![block("press", to), block("set back", back)],
            _ => vec![block("press", "Y")],
        }
    }

    fn transition(&mut self, edge: &Edge) -> Vec<String> {
        let (record, mut blocks) = (self.record, self.blocks(edge.from, edge.action));
        if let Some((screen, action)) = edge.tab {
            let cell = self.blocks(screen, action).remove(0).cells.remove(0).1;
            blocks.push(Block::setting(ANYWHERE, "press", shared_object(record, (screen, action)), cell));
        }
        let (from, label) = (&record.screens[edge.from], record.screens[edge.from].actions[edge.action].label());
        let does = self.columns.add(&[&from.name, &label], blocks, "");
        let is_opener = |screen: usize, opener: usize| {
            format!("{} = {}", self.word("opener", record.screens[screen].group), self.word("from", opener))
        };
        let when = edge.opener.map(|opener| is_opener(edge.from, opener));
        let is_noted = self.graph.openers(record).contains_key(&record.screens[edge.to].group);
        let set = (is_noted && record.opens(edge.from, edge.action, edge.to)).then(|| is_opener(edge.to, edge.from));
        let label = edge.opener.map_or(label.clone(), |_| format!("{label} to {}", self.name(edge.to)));
        vec![
            from.name.clone(),
            label,
            does,
            self.name(edge.to).into(),
            when.unwrap_or_default(),
            set.unwrap_or_default(),
        ]
    }

    fn variables(&self) -> Vec<Vec<String>> {
        let row = |(group, openers): (usize, std::collections::BTreeSet<usize>)| {
            let values: Vec<String> = openers.into_iter().map(|opener| self.word("from", opener)).collect();
            vec![self.word("opener", group), "unknown".into(), format!("unknown,{}", values.join(","))]
        };
        self.graph.openers(self.record).into_iter().map(row).collect()
    }

    /// Whether a value of this name has changed on any screen, as a contact's name does behind its menu.
    fn varies(&self, element: &Element) -> bool {
        let mut all = self.record.screens.iter().flat_map(|screen| &screen.view.elements);
        all.any(|other| other.kind == Kind::Label && other.name == element.name && other.value.is_none())
    }

    /// A state is checked by its title, by its values that never changed, and by the buttons that no walk presses.
    fn state(&mut self, index: usize) -> Vec<String> {
        let screen = &self.record.screens[index];
        let title = shows(self.record, index).map(|text| (TITLE.to_owned(), cell_for(&text.text, false)));
        let is_changed =
            |it: &Edge| it.from == index && it.to == index && screen.actions[it.action].input == Input::Press;
        let is_steady = screen.visits >= 2 && !self.graph.edges.iter().any(is_changed);
        let steady = screen
            .view
            .elements
            .iter()
            .filter(|element| is_steady && has_checkable_value(element) && !self.varies(element));
        let values = steady.flat_map(|element| {
            let cells =
                element.cells.iter().map(|([row, column], cell)| (format!("{}[{row};{column}]", element.name), cell));
            cells.chain(element.value.iter().map(|value| (element.name.clone(), value)))
        });
        let texts = title.into_iter().chain(values.map(|(name, value)| (name, cell_for(value, false)))).collect();
        let left_out =
            screen.actions.iter().filter(|it| matches!(it.status, Status::LeftOut(_)) && it.input == Input::Press);
        let is_always_there = |name: &String| screen.view.fixed_texts.iter().any(|it| it.text == *name);
        let buttons = left_out
            .filter(|it| is_always_there(&it.object))
            .map(|it| (it.object.clone(), "visible:1".into()))
            .collect();
        let blocks = [("check", Mode::Chk, texts), ("buttons", Mode::Atr, buttons)];
        let blocks = blocks.map(|(label, mode, cells)| Block { name: format!("{}:{label}", screen.name), mode, cells });
        let blocks: Vec<Block> = blocks.into_iter().filter(|block| !block.cells.is_empty()).collect();
        let check =
            if blocks.is_empty() { String::new() } else { self.columns.add(&["check", &screen.name], blocks, "") };
        vec![screen.name.clone(), check, if self.graph.states[0] == index { "x" } else { "" }.into()]
    }

    /// Each screen that shows is left toward the start, the farthest first.
    fn reset(&mut self) -> Option<String> {
        let known = self.graph.way_home().into_iter().filter(|edge| shows(self.record, edge.from).is_some());
        let blocks: Vec<Block> = known.flat_map(|edge| self.blocks(edge.from, edge.action)).collect();
        (!blocks.is_empty()).then(|| self.columns.add(&["reset"], blocks, "~IF"))
    }
}
