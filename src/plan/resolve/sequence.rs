//! Turns the lines of a column's test sequence into entries, and follows every link.

use std::sync::Arc;

use super::draft::SequenceDraft;
use super::planner::{ColumnRef, Context, DEEPEST, MAX_STEPS_OF_A_TEST, Planner, SelectedTest, every_test};
use crate::base::{Problem, Variables, did_you_mean, name_key};
use crate::plan::parse::arithmetic::duration;
use crate::plan::parse::data_table::is_blank;
use crate::plan::parse::entry::{BlockMode, SequenceLine};
use crate::plan::parse::nesting::{Node, nest, without_controls};
use crate::plan::parse::target::split_target;
use crate::plan::tree::{Entry, Sequence, SequenceAction, Task, Test};

impl Planner<'_> {
    /// A column with the setup and teardown of its sheet.
    pub fn test(&mut self, choice: &SelectedTest) -> Option<Test> {
        let SelectedTest { source, context, set, of_set } = choice;
        self.problems.note(source.table.requirements_of(source.column).map(drop));
        let mut around = |name| {
            let column = source.table.column(name).filter(|&column| source.table.is_begun(column))?;
            self.sequence(&ColumnRef { column, ..source.clone() }, context)
        };
        let (setup, teardown) = (around("setup"), around("teardown"));
        let body = self.sequence(source, context)?;
        if let Some(meant) = source.table.columns[source.column].other_word_for_fixture() {
            let warning = Problem::new(format!("\"{}\" runs once, as a test of its own", source.name()));
            let help = format!("to run it with each test, name it {meant}; if it is a test, give it another name");
            self.warnings.push(warning.at(source.table.title(source.column)).help(help));
        }
        // Where there are problems, they may be why it is empty.
        if !body.outline.does_something && self.problems.0.is_empty() && self.quoting.is_empty() {
            let problem = Problem::new(format!("the test \"{}\" does nothing, so it would always pass", source.name()));
            self.problems.0.push(problem.at(body.cell()).help("fill it in; to switch it off, begin its name with _"));
        }
        Some(Test { set: *set, round: None, setup, body, teardown, of_set: of_set.clone() })
    }

    pub fn sequence(&mut self, source: &ColumnRef, outer: &Context) -> Option<Arc<Sequence>> {
        let context = Context { device: outer.device, scope: outer.scope.within(source.book.texts.as_ref()) };
        let key = (source.id(), context);
        let known = self.sequences.get(&key).cloned();
        let (table, column) = (&source.table, source.column);
        if self.given_up || !self.may_enter(source, known.as_ref().map_or(0, |known| known.outline.depth)) {
            return None;
        }
        if known.is_some() {
            return known;
        }
        self.use_table(table);
        self.map(outer.device);
        let (outline, entered, conditions, entries) = Default::default();
        let mut draft = SequenceDraft {
            source,
            context: key.1.clone(),
            outline,
            entered,
            conditions,
            used_variables: Default::default(),
            cell: table.sequence_cell(column),
            entries,
        };
        self.chain.push(source.clone());
        self.read_lines(&mut draft);
        self.chain.pop();
        let SequenceDraft { outline, mut entries, used_variables, .. } = draft;
        self.used_variables.extend(used_variables);
        entries.shrink_to_fit();
        let scope = key.1.scope.clone();
        let sequence =
            Arc::new(Sequence { entries, scope, device: outer.device, table: table.clone(), column, outline });
        self.sequences.insert(key, sequence.clone());
        Some(sequence)
    }

    fn may_enter(&mut self, source: &ColumnRef, depth: usize) -> bool {
        let Some(link) = self.chain.last().map(|last| last.table.sequence_cell(last.column)) else { return true };
        if let Some(start) = self.chain.iter().position(|outer| outer.id() == source.id()) {
            let circle: Vec<&str> = self.chain[start..].iter().chain([source]).map(ColumnRef::name).collect();
            let problem = Problem::new(format!("these links form a circle: {}", circle.join(" -> ")));
            self.problems.0.push(problem.at(link).help("remove one of them"));
            return false;
        }
        if self.chain.len() + depth > DEEPEST {
            let problem = Problem::new(format!("links are nested more than {DEEPEST} deep here"));
            self.give_up(problem.at(link).help("list the columns one after another in one sequence"));
        }
        !self.given_up
    }

    fn read_lines(&mut self, draft: &mut SequenceDraft) {
        let ColumnRef { table, column, .. } = draft.source;
        let text = table.part.as_deref().map_or_else(|| table.text_in(table.sequence, *column), Ok);
        let Some(text) = self.problems.note(text).filter(|_| table.sequence.is_some()) else { return };
        if is_blank(text) {
            let problem =
                Problem::new(format!("\"{}\" has no test sequence", draft.source.name())).at(draft.cell.clone());
            let help = "list the blocks that it runs, one a line; the name of a column of notes begins with _";
            return self.problems.0.push(problem.help(help));
        }
        let texts = text.split(['\n', '\r']).filter(|line| !is_blank(line));
        let texts: Vec<&str> =
            texts.map(|line| line.trim_matches(|c: char| is_blank(c.encode_utf8(&mut [0; 4])))).collect();
        let lines: Vec<(&str, SequenceLine)> = texts
            .iter()
            .filter_map(|&text| Some((text, self.note(SequenceLine::read(text, table), &draft.cell)?)))
            .collect();
        // A misspelt line is reported once, and not again for its values or its <<END>>.
        let is_sound = lines.len() == texts.len();
        if is_sound {
            self.validate_unread(draft, &lines);
        }
        for (block, mode) in lines.iter().filter_map(|(_, line)| line.block()) {
            match mode {
                BlockMode::AsWritten | BlockMode::IfShowing => draft.entered.push(block),
                BlockMode::Condition => draft.conditions.push(block),
                BlockMode::Verify => {}
            }
        }
        let nodes = if is_sound { self.note(nest(&lines), &draft.cell) } else { None };
        self.add_all(draft, &nodes.unwrap_or_else(|| without_controls(&lines)));
    }

    pub(super) fn add_all(&mut self, draft: &mut SequenceDraft, nodes: &[Node]) {
        for node in nodes {
            let before = draft.entries.len();
            self.add(draft, node);
            self.hold(draft.entries.len() - before, &draft.cell);
            if draft.outline.steps > MAX_STEPS_OF_A_TEST {
                let problem = Problem::new(format!(
                    "the loops and links of this sequence multiply to more than {MAX_STEPS_OF_A_TEST} steps"
                ));
                self.give_up(problem.at(draft.cell.clone()).help("take fewer rounds, or link fewer columns"));
            }
            if self.given_up {
                return;
            }
        }
    }

    fn add(&mut self, draft: &mut SequenceDraft, node: &Node) -> Option<()> {
        let cell = draft.cell.clone();
        let task = match node.line.clone() {
            SequenceLine::Comment(_) | SequenceLine::Else | SequenceLine::End => return None,
            SequenceLine::Control(control) => {
                let entry = self.control(draft, control, node)?;
                draft.entries.push(entry);
                return None;
            }
            SequenceLine::Block(block, block_mode) => {
                let block = self.block(draft, block, block_mode)?;
                draft.outline.steps += block.steps.len().max(1) as u64;
                draft.outline.does_something |= !block.steps.is_empty() || block.screen.shows.is_some();
                self.hold(block.steps.len(), &cell);
                draft.entries.push(Entry::Block(block));
                return None;
            }
            SequenceLine::Link { table, tests } => return self.link(draft, table, tests),
            SequenceLine::Rows { table, rows } => return self.rows(draft, table, rows),
            SequenceLine::Call { name, arguments } => {
                arguments.iter().for_each(|argument| _ = draft.uses(argument, || cell.clone()));
                let command = self.rig.command(name).cloned().ok_or_else(|| {
                    let help = did_you_mean(name, self.rig.command_names());
                    Problem::new(format!("the rig {} lists no command \"{name}\"", self.rig.name())).help(
                        help.unwrap_or("a sheet can start only the programs under [commands] in the rig file".into()),
                    )
                });
                let command = self.note(command, &cell)?;
                let runnable = self.programs.entry(name_key(name)).or_insert_with(|| command.validate(name));
                let runnable =
                    runnable.clone().and_then(|()| arguments.iter().copied().try_for_each(Variables::validate));
                self.note(runnable, &cell)?;
                Task::Call { command, arguments: arguments.into_iter().map(String::from).collect() }
            }
            SequenceLine::Eval(call) => {
                draft.uses(call, || cell.clone());
                Task::Eval(self.note(self.compiler.wrappers.compile_eval(call), &cell)?)
            }
            SequenceLine::Device(name) => {
                draft.context.device = self.note(draft.expand(name).and_then(|name| self.device(&name)), &cell)?;
                self.map(draft.context.device);
                Task::Device
            }
            SequenceLine::Wait(seconds) => Task::Wait(
                self.note(
                    draft
                        .expand(seconds)
                        .and_then(|seconds| duration(&seconds, &Variables::default(), self.compiler.point)),
                    &cell,
                )?,
            ),
            SequenceLine::Pause => Task::Pause,
        };
        draft.outline.steps += 1;
        draft.outline.does_something = true;
        draft.entries.push(Entry::Action(Box::new(SequenceAction {
            line: node.text.into(),
            device: draft.context.device,
            task,
        })));
        Some(())
    }

    /// The columns that a link names; with no list, every test of its table.
    fn linked(&mut self, draft: &SequenceDraft, target: &str, list: &str, sideways: bool) -> Option<Vec<ColumnRef>> {
        let (path, sheet) = split_target(target);
        let book = self.library.named_by(&draft.source.book, path);
        let book = self.note(book, &draft.cell)?;
        let tables = match target {
            "" if draft.source.table.part.is_none() => Ok(vec![draft.source.table.clone()]),
            _ => self.tables(&book, sheet, sideways),
        };
        let tables = self.note(tables, &draft.cell)?;
        let sources = if list.is_empty() {
            tables.iter().for_each(|table| self.use_table(table));
            let none =
                || Problem::new(format!("{target} has no tests to run")).help("fill in a row, or remove this entry");
            Some(every_test(&book, &tables)).filter(|sources| !sources.is_empty()).ok_or_else(none)
        } else {
            let listed = self.listed(&book, &tables, list);
            self.note(listed, &draft.cell)?.into_iter().map(the_only_one).collect()
        };
        self.note(sources, &draft.cell)
    }

    fn link(&mut self, draft: &mut SequenceDraft, target: &str, tests: &str) -> Option<()> {
        for source in self.linked(draft, target, tests, false)? {
            if self.has_tag(&source, self.request.skip_tags) {
                let warning =
                    format!("\"{}\" has a skipped tag, but it runs, because this test links it", source.name());
                self.warnings.push(Problem::new(warning).at(draft.cell.clone()).help("give this test the tag too"));
            }
            if let Some(linked) = self.sequence(&source, &draft.context) {
                draft.include(&linked);
                draft.entries.push(Entry::Link(linked));
            }
        }
        Some(())
    }

    fn rows(&mut self, draft: &mut SequenceDraft, target: &str, rows: &str) -> Option<()> {
        let mut tests = Vec::new();
        for source in self.linked(draft, target, rows, true)? {
            if self.has_tag(&source, self.request.skip_tags) {
                continue;
            }
            let choice = SelectedTest { source, context: draft.context.clone(), set: 0, of_set: Arc::default() };
            let Some(test) = self.test(&choice) else { continue };
            // What a row stores ends with the row.
            let stores = draft.outline.stores.clone();
            test.phases().for_each(|(_, sequence)| draft.include(sequence));
            draft.outline.stores = stores;
            draft.outline.rows = draft.outline.rows.saturating_add(1);
            tests.push(test);
        }
        self.hold(tests.len(), &draft.cell);
        draft.outline.does_something = true;
        draft.entries.push(Entry::Rows(tests));
        Some(())
    }
}

fn the_only_one(mut found: Vec<ColumnRef>) -> Result<ColumnRef, Problem> {
    if let [one, other, ..] = &found[..] {
        let (name, one, other) = (one.name(), one.table.sheet.name(), other.table.sheet.name());
        return Err(Problem::new(format!("both the sheets {one} and {other} have a test \"{name}\""))
            .help(format!("add the sheet to the workbook's name, as in #{one}")));
    }
    Ok(found.swap_remove(0))
}
