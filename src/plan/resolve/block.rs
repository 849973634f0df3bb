//! Turns the cells of one block in one column into steps, using the GUI map. This file defines what the modes mean.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use super::binding::{Binding, Lookup};
use super::draft::SequenceDraft;
use super::planner::Planner;
use crate::base::{Mode, Problem, did_you_mean, name_key};
use crate::gui_map::{Object, ScreenMap};
use crate::plan::parse::cell::{Form, is_position};
use crate::plan::parse::data_table::{DataTable, TableRow, is_blank};
use crate::plan::parse::entry::BlockMode;
use crate::plan::secrets::Secrets;
use crate::plan::tree::{BlockRun, Step, StepJob};
use crate::wrappers::ObjectKind;

/// How a block is run.
#[derive(Clone, Copy)]
struct BlockOptions {
    mode: Mode,
    /// `Block~CHK`: navigation is left out.
    skips_navigation: bool,
    /// An `IF` or `UNTIL` looks at it.
    is_condition: bool,
    /// Whether the sequence also enters this block's inputs. `gen` must then leave them alone.
    entered: bool,
    regenerate: bool,
}

/// A cell that is not empty.
#[derive(Clone, Copy)]
struct FilledCell<'a> {
    form: Form<'a>,
    formula: bool,
}

/// Decides what is done with one row, and in which mode its wrapper does it. Returns `None` if the row is left alone.
fn job(
    options: BlockOptions,
    object: &Object,
    kind: ObjectKind,
    cell: Option<FilledCell>,
) -> Result<Option<(StepJob, Mode)>, Problem> {
    let readable = matches!(kind, ObjectKind::Input | ObjectKind::Output) && !object.secret;
    let Some(FilledCell { form, formula }) = cell else {
        return Ok((options.mode == Mode::Gen && readable).then_some((StepJob::Generate, Mode::Gen)));
    };
    // Formulas, patterns, variables and positions are the tester's own work, which a capture would destroy.
    let plain = !formula
        && match form {
            Form::Plain(text) => !(text.contains("${") || (kind == ObjectKind::Input && is_position(text))),
            form => matches!(form, Form::Text(_)),
        };
    Ok(Some(match (options.mode, kind, form.untimed()) {
        (Mode::Atr, _, Form::Store(_)) | (_, ObjectKind::Navigation, Form::Store(_)) => {
            return Err(Problem::new("there is no value here to store")
                .help("<<store …>> keeps what an input, an output or a measure shows, in a SET or CHK block"));
        }
        (_, _, Form::Store(_)) if options.is_condition => {
            return Err(Problem::new("a block that IF or UNTIL looks at cannot store a value")
                .help("put <<store …>> into a block of its own, and run that"));
        }
        (Mode::Atr, ..) => (StepJob::Check, Mode::Atr),
        (_, ObjectKind::Navigation, _) if options.is_condition && !options.entered => {
            return Err(Problem::new("IF and UNTIL only look at this block, so this cell would be ignored").help(
                "move it to a block that the sequence runs; to ask whether a button is there, use ATR with visible:1",
            ));
        }
        (_, ObjectKind::Measure, Form::Store(_)) => (StepJob::Store, Mode::Chk),
        (_, _, Form::Store(_)) => (StepJob::Store, Mode::Gen),
        (_, ObjectKind::Navigation, _) if options.skips_navigation => return Ok(None),
        (_, ObjectKind::Navigation, _) | (Mode::Set, ObjectKind::Input, _) => (StepJob::Act, options.mode),
        (Mode::Gen, ObjectKind::Measure, _) => return Ok(None),
        (Mode::Gen, ..) if readable && plain => (StepJob::Generate, Mode::Gen),
        (Mode::Gen, ..) => (StepJob::Check, Mode::Chk),
        _ if options.regenerate && readable && plain && !(options.entered && kind == ObjectKind::Input) => {
            (StepJob::Generate, Mode::Gen)
        }
        _ => (StepJob::Check, options.mode),
    }))
}

fn mode_of(header: &str) -> Result<Mode, Problem> {
    match name_key(header).as_str() {
        "" | "set" => Ok(Mode::Set),
        "chk" => Ok(Mode::Chk),
        "atr" => Ok(Mode::Atr),
        "gen" => Ok(Mode::Gen),
        _ => Err(Problem::new(format!("\"{}\" is not a mode", header.trim())).help(
            did_you_mean(header, ["SET", "CHK", "ATR", "GEN"]).unwrap_or(
                "a row with a mark in IDX begins a block, and holds SET (or nothing), CHK, ATR or GEN".into(),
            ),
        )),
    }
}

impl Planner<'_> {
    pub fn block(&mut self, draft: &mut SequenceDraft, block: usize, block_mode: BlockMode) -> Option<BlockRun> {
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
        let is_condition = block_mode == BlockMode::Condition;
        if written == Mode::Gen && is_condition {
            let problem = Problem::new("a block that IF or UNTIL looks at cannot be set to GEN").at(header);
            self.problems.0.push(problem.help("write CHK, and fill in the values that decide"));
            return None;
        }
        if block_mode == BlockMode::IfShowing && binding.screen.shows.is_none() {
            let problem = Problem::new(format!("~IF cannot tell whether the screen \"{}\" shows", binding.screen.name));
            let help = "in the GUI map, give the screen a text that identifies it: shows = \"…\"";
            self.problems.0.push(problem.at(table.sequence_cell(draft.source.column)).help(help));
        }
        let map = self.map(device)?;
        let popups = map.popups.iter().flat_map(|popup| [&popup.shows, &popup.dismiss]);
        for text in binding.screen.shows.iter().chain(popups).flat_map(|locator| locator.texts()) {
            draft.uses(text, || header.clone());
            self.note(self.validate_map_text(text, &draft.context.scope), &header);
        }

        let skips_navigation = block_mode == BlockMode::Verify || is_condition;
        let mode = if skips_navigation && written == Mode::Set { Mode::Chk } else { written };
        let entered = (written == Mode::Set || is_condition) && draft.entered.contains(&block);
        // A condition says what to do next, so it is the tester's own work.
        let regenerate = self.request.regenerate && !draft.conditions.contains(&block);
        let options = BlockOptions { mode, skips_navigation, is_condition, entered, regenerate };
        let (all, filled) = (&table.blocks[block].rows, column.filled_in(&table.blocks[block]));
        let named = |row: &u32| !table.rows[*row as usize].name.is_empty() || filled.binary_search(row).is_ok();
        let every: Vec<u32> = if mode == Mode::Gen { all.clone().skip(1).filter(named).collect() } else { Vec::new() };
        // What a block stores is not sure to be there if the block may be skipped.
        let stores = (block_mode == BlockMode::IfShowing).then(|| draft.outline.stores.clone());
        let problems = self.problems.0.len() + self.quoting.len();
        let mut steps = Vec::with_capacity(filled.len());
        for &index in if mode == Mode::Gen { &every } else { filled } {
            let object = &binding.objects[(index - all.start) as usize];
            steps.extend(self.step(draft, &table.rows[index as usize], (&binding.screen, object), options));
        }
        if let Some(stores) = stores {
            draft.outline.stores = stores;
        }
        let is_sound = problems == self.problems.0.len() + self.quoting.len();
        if is_sound && is_condition && steps.is_empty() && binding.screen.shows.is_none() {
            let problem =
                Problem::new(format!("the block \"{}\" has no value that could decide", table.blocks[block].name));
            let help = "fill in what the screen must show, or give the screen a `shows` text in the GUI map";
            self.problems.0.push(problem.at(header.clone()).help(help));
        } else if is_sound
            && !is_condition
            && matches!(mode, Mode::Chk | Mode::Atr)
            && steps.iter().all(|step| step.job == StepJob::Act)
        {
            // A formula may give the empty text on purpose.
            let has_formula = filled
                .iter()
                .any(|&row| table.cell(table.rows[row as usize].at, column.at).is_some_and(|cell| cell.is_formula()));
            let may_be_meant = binding.screen.shows.is_some() || !steps.is_empty() || has_formula;
            let problem = Problem::new(format!(
                "the {mode} block \"{}\" has no value to check",
                table.blocks[block].name
            ))
            .at(header.clone())
            .help(
                "fill in what the screen must show, or let GEN do so; to only press or wait for the screen, write SET",
            );
            if may_be_meant { &mut self.warnings } else { &mut self.problems.0 }.push(problem);
        }
        if steps.iter().any(|step| step.job == StepJob::Generate) {
            self.generated_workbooks.insert(header.sheet.book.clone());
        }
        Some(BlockRun { device, screen: binding.screen.clone(), block_mode, mode, steps: steps.into(), block })
    }

    fn binding(&mut self, table: &Arc<DataTable>, index: usize, device: usize) -> Option<Rc<Binding>> {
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

    fn object(
        &mut self,
        draft: &SequenceDraft,
        row: &TableRow,
        screen: &ScreenMap,
    ) -> Option<(Arc<Object>, ObjectKind)> {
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
        // Any problem with its type was already reported for the map.
        let wrapper = self.compiler.wrappers.of(&object).ok().filter(|wrapper| wrapper.validate(&object).is_ok())?;
        Some((object, wrapper.kind()))
    }

    fn step(
        &mut self,
        draft: &mut SequenceDraft,
        row: &TableRow,
        (screen, object): (&ScreenMap, &Lookup),
        options: BlockOptions,
    ) -> Option<Step> {
        let table = &draft.source.table;
        let column = table.columns[draft.source.column].at;
        let cell = table.cell(row.at, column);
        let text = cell.map_or(Ok(""), |cell| cell.text());
        let formula = cell.is_some_and(|cell| cell.is_formula());
        if text.as_ref().is_ok_and(|text| is_blank(text)) && (formula || options.mode != Mode::Gen) {
            return None;
        }
        let (object, kind) = object.get_or_init(|| self.object(draft, row, screen)).as_ref()?;
        let place = || table.place(row.at, column);
        let written = text.clone().unwrap_or_default();
        let step = text.and_then(|text| {
            let form = if is_blank(text) { None } else { Some(Form::of(text)?) };
            let Some((job, mode)) = job(options, object, *kind, form.map(|form| FilledCell { form, formula }))? else {
                return Ok(None);
            };
            let step = Step { object: object.clone(), job, mode, row: row.at };
            if let Some(map) = self.map(draft.context.device) {
                self.rig.validate_step(draft.context.device, map.size, object, job == StepJob::Act)?;
            }
            for text in object.texts() {
                draft.uses(text, place);
                self.validate_map_text(text, &draft.context.scope)?;
            }
            let expandable = form.map(Form::expandable).unwrap_or_default();
            if draft.uses(&expandable, place) {
                let value = self.compiler.value(&step, text, &draft.context.scope.used_in(&expandable))?;
                self.compiler.wrappers.compile(object, mode, &value)?;
                if let Some(text) = value.text().filter(|_| job == StepJob::Act) {
                    self.rig.validate_entry(object, text)?;
                }
                if mode != Mode::Atr {
                    self.validate_cell_text(object, &value)?;
                }
            } else if let Some(form) = form {
                form.validate_without_values(self.compiler.point)?;
            }
            if let Some(Form::Store(name)) = form.map(Form::untimed) {
                draft.outline.stores.insert(name_key(name));
            }
            Ok(Some(step))
        });
        step.map_err(|problem| match problem.at(place()) {
            problem if object.secret => self.problems.0.push(Secrets::redact(problem)),
            problem => self.quoting.push((problem, written.into())),
        })
        .ok()?
    }
}
