//! Resolves one block of one column: its cells and the GUI map in, steps out. The meaning of the modes is here.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::cell::{Form, is_position};
use super::planner::Planner;
use super::secrets::Secrets;
use super::sequence::Draft;
use super::table::{Row, Table, is_blank};
use super::{BlockRun, Job, Manner, Step};
use crate::base::{Mode, Problem, did_you_mean, name_key};
use crate::gui_map::{Object, ScreenMap};
use crate::wrappers::Kind;

/// For each table, block and device: what its names mean. Thousands of columns share one look-up, and one message.
pub(super) type Bindings = HashMap<(*const Table, usize, usize), Option<Rc<Binding>>>;

/// A row's object, looked up when a test first needs it. Nothing if that went wrong.
type Lookup = OnceCell<Option<(Arc<Object>, Kind)>>;

pub(super) struct Binding {
    screen: Arc<ScreenMap>,
    /// One for each row of the block.
    objects: Vec<Lookup>,
}

/// How a block is run.
#[derive(Clone, Copy)]
struct Way {
    mode: Mode,
    /// `Block~CHK`: navigation is left out.
    hands_off: bool,
    /// Whether its sequence also enters its inputs, so that they are no mere expectations.
    entered: bool,
    regenerate: bool,
}

/// A cell that is not empty.
#[derive(Clone, Copy)]
struct Filled<'a> {
    form: Form<'a>,
    formula: bool,
}

/// What is done with one row, and the mode in which its wrapper does it. Nothing if it is left alone.
fn job(way: Way, object: &Object, kind: Kind, cell: Option<Filled>) -> Result<Option<(Job, Mode)>, Problem> {
    let readable = matches!(kind, Kind::Input | Kind::Output) && !object.secret;
    let Some(Filled { form, formula }) = cell else {
        return Ok((way.mode == Mode::Gen && readable).then_some((Job::Generate, Mode::Gen)));
    };
    // Formulas, patterns, variables and positions are the tester's own work, which a capture would destroy.
    let plain = !formula
        && match form {
            Form::Plain(text) => !(text.contains("${") || (kind == Kind::Input && is_position(text))),
            form => matches!(form, Form::Text(_)),
        };
    Ok(Some(match (way.mode, kind, form) {
        (Mode::Atr, _, Form::Store(_)) | (_, Kind::Navigation, Form::Store(_)) => {
            return Err(Problem::new("there is no value here to store")
                .help("<<store …>> keeps what an input, an output or a measure shows, in a SET or CHK block"));
        }
        (Mode::Atr, ..) => (Job::Check, Mode::Atr),
        (_, Kind::Measure, Form::Store(_)) => (Job::Store, Mode::Chk),
        (_, _, Form::Store(_)) => (Job::Store, Mode::Gen),
        (_, Kind::Navigation, _) if way.hands_off => return Ok(None),
        (_, Kind::Navigation, _) | (Mode::Set, Kind::Input, _) => (Job::Act, way.mode),
        (Mode::Gen, Kind::Measure, _) => return Ok(None),
        (Mode::Gen, ..) if readable && plain => (Job::Generate, Mode::Gen),
        (Mode::Gen, ..) => (Job::Check, Mode::Chk),
        _ if way.regenerate && readable && plain && !(way.entered && kind == Kind::Input) => (Job::Generate, Mode::Gen),
        _ => (Job::Check, way.mode),
    }))
}

fn mode_of(header: &str) -> Result<Mode, Problem> {
    match name_key(header).as_str() {
        "" | "set" => Ok(Mode::Set),
        "chk" => Ok(Mode::Chk),
        "atr" => Ok(Mode::Atr),
        "gen" => Ok(Mode::Gen),
        _ => Err(Problem::new(format!("\"{}\" is no mode", header.trim())).help(
            did_you_mean(header, ["SET", "CHK", "ATR", "GEN"]).unwrap_or(
                "a row with a mark in IDX begins a block, and holds SET (or nothing), CHK, ATR or GEN".into(),
            ),
        )),
    }
}

impl Planner<'_> {
    pub fn block(&mut self, draft: &mut Draft, block: usize, manner: Manner) -> Option<BlockRun> {
        let (table, device) = (&draft.source.table, draft.context.device);
        let column = &table.columns[draft.source.column];
        let header = table.place(table.header_row(block), column.at);
        let binding = self.binding(table, block, device);
        let written = self.note(table.text(table.header_row(block), column.at).and_then(mode_of), &header);
        let (binding, written) = (binding?, written?);
        if written == Mode::Gen && self.request.frozen {
            let problem = Problem::new("this block is set to GEN, and the run is --frozen").at(header.clone());
            self.problems
                .0
                .push(problem.help("run it once without --frozen, look at what was captured, and keep that"));
        }
        if manner == Manner::IfShowing && binding.screen.shows.is_none() {
            let problem = Problem::new(format!("~IF cannot tell whether the screen \"{}\" shows", binding.screen.name));
            let help = "give the screen a text to be known by in the GUI map: shows = \"…\"";
            self.problems.0.push(problem.at(table.sequence_cell(draft.source.column)).help(help));
        }
        let map = self.map(device)?;
        let popups = map.popups.iter().flat_map(|popup| [&popup.shows, &popup.dismiss]);
        for text in binding.screen.shows.iter().chain(popups).flat_map(|locator| locator.texts()) {
            draft.uses(text, || header.clone());
        }

        let hands_off = manner == Manner::Verify;
        let mode = if hands_off && written == Mode::Set { Mode::Chk } else { written };
        let entered = written == Mode::Set && draft.entered.contains(&block);
        let way = Way { mode, hands_off, entered, regenerate: self.request.regenerate };
        let (all, filled) = (&table.blocks[block].rows, column.filled_in(&table.blocks[block]));
        let named = |row: &u32| !table.rows[*row as usize].name.is_empty() || filled.binary_search(row).is_ok();
        let every: Vec<u32> = if mode == Mode::Gen { all.clone().skip(1).filter(named).collect() } else { Vec::new() };
        // What a block stores is not sure to be there if the block may be skipped.
        let stores = (manner == Manner::IfShowing).then(|| draft.outline.stores.clone());
        let mut steps = Vec::with_capacity(filled.len());
        for &index in if mode == Mode::Gen { &every } else { filled } {
            let object = &binding.objects[(index - all.start) as usize];
            steps.extend(self.step(draft, &table.rows[index as usize], (&binding.screen, object), way));
        }
        if let Some(stores) = stores {
            draft.outline.stores = stores;
        }
        if steps.iter().any(|step| step.job == Job::Generate) {
            self.generated_workbooks.insert(header.sheet.book.clone());
        }
        Some(BlockRun { device, screen: binding.screen.clone(), manner, mode, steps: steps.into(), block })
    }

    fn binding(&mut self, table: &Arc<Table>, index: usize, device: usize) -> Option<Rc<Binding>> {
        let key = (Arc::as_ptr(table), index, device);
        if let Some(known) = self.bindings.get(&key) {
            return known.clone();
        }
        let (block, name) = (&table.blocks[index], table.place(table.header_row(index), table.corner.1));
        let screen = self.map(device).and_then(|map| self.note(map.screen(block.screen()).cloned(), &name));
        let binding =
            screen.map(|screen| Rc::new(Binding { screen, objects: vec![OnceCell::new(); block.rows.len()] }));
        self.bindings.insert(key, binding.clone());
        binding
    }

    fn object(&mut self, draft: &Draft, row: &Row, screen: &ScreenMap) -> Option<(Arc<Object>, Kind)> {
        let table = &draft.source.table;
        let name = table.place(row.at, table.corner.1);
        let object = match row.name.as_str() {
            "" => Err(Problem::new("this row has values, but names no object").help("name one, or empty the row")),
            name => screen.object(name),
        };
        let object = self.note(object, &name)?;
        let device = &self.rig.devices()[draft.context.device];
        let is_missing = |key: &&str| {
            !device.has_any_key() && !device.hard_keys().iter().any(|known| name_key(known) == name_key(key))
        };
        if let Some(key) = object.hard_key().filter(is_missing) {
            let help = did_you_mean(key, device.hard_keys()).unwrap_or(device.help_on_keys());
            let problem = Problem::new(format!("the rig's device {} has no key \"{key}\"", device.name));
            self.problems.0.push(problem.at(name).help(help));
        }
        // What is wrong with its type has been said of the map.
        let wrapper = self.compiler.wrappers.of(&object).ok().filter(|wrapper| wrapper.vet(&object).is_ok())?;
        Some((object, wrapper.kind()))
    }

    fn step(
        &mut self,
        draft: &mut Draft,
        row: &Row,
        (screen, object): (&ScreenMap, &Lookup),
        way: Way,
    ) -> Option<Step> {
        let table = &draft.source.table;
        let column = table.columns[draft.source.column].at;
        let cell = table.cell(row.at, column);
        let text = cell.map_or(Ok(""), |cell| cell.text());
        let formula = cell.is_some_and(|cell| cell.is_formula());
        if text.as_ref().is_ok_and(|text| is_blank(text)) && (formula || way.mode != Mode::Gen) {
            return None;
        }
        let (object, kind) = object.get_or_init(|| self.object(draft, row, screen)).as_ref()?;
        let place = || table.place(row.at, column);
        let written = text.clone().unwrap_or_default();
        let step = text.and_then(|text| {
            let form = if is_blank(text) { None } else { Some(Form::of(text)?) };
            let Some((job, mode)) = job(way, object, *kind, form.map(|form| Filled { form, formula }))? else {
                return Ok(None);
            };
            let step = Step { object: object.clone(), job, mode, row: row.at };
            object.texts().for_each(|text| _ = draft.uses(text, place));
            let expandable = form.map_or("", Form::expandable);
            if draft.uses(expandable, place) {
                self.compiler.compile(&step, text, &draft.context.scope.used_in(expandable))?;
            }
            if let Some(Form::Store(name)) = form {
                draft.outline.stores.insert(name_key(name));
            }
            Ok(Some(step))
        });
        step.map_err(|problem| match problem.at(place()) {
            problem if object.secret => self.problems.0.push(Secrets::veil(problem)),
            problem => self.quoting.push((problem, written.into())),
        })
        .ok()?
    }
}
