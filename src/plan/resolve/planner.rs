//! Holds the state of planning, and enforces the limits on a plan's size.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::binding::Bindings;
use crate::base::{CellRef, Place, Problem, Problems, Project, choices, name_key};
use crate::gui_map::GuiMap;
use crate::journal;
use crate::plan::parse::data_table::DataTable;
use crate::plan::parse::library::{Book, Library};
use crate::plan::parse::variables::Scope;
use crate::plan::secrets::Secrets;
use crate::plan::tree::{Compiler, Sequence, SetFacts, Test};
use crate::plan::{Plan, PlannedDevice, Request};
use crate::rig::RigFile;
use crate::vision::Alphabets;
use crate::wrappers::Wrappers;

/// The deepest nesting of links, and of suites.
pub const DEEPEST: usize = 50;
pub const MAX_TESTS: u64 = 200_000;
pub const MAX_STEPS_OF_A_TEST: u64 = 1_000_000;
const MAX_STEPS: u64 = 20_000_000;
/// The most steps and entries in memory. Shared ones count once.
const MAX_HELD: u64 = 5_000_000;

/// A column of a table.
#[derive(Clone)]
pub struct ColumnRef {
    pub book: Rc<Book>,
    pub table: Arc<DataTable>,
    pub column: usize,
}

impl ColumnRef {
    pub fn id(&self) -> (*const DataTable, usize) {
        (Arc::as_ptr(&self.table), self.column)
    }

    pub fn name(&self) -> &str {
        &self.table.columns[self.column].name
    }
}

/// What a column inherits from whatever runs it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Context {
    pub device: usize,
    pub scope: Scope,
}

/// A test that is to run.
pub struct SelectedTest {
    pub source: ColumnRef,
    pub context: Context,
    pub set: usize,
    pub of_set: Arc<SetFacts>,
}

pub struct Planner<'a> {
    pub rig: &'a RigFile,
    pub request: &'a Request<'a>,
    pub library: Library<'a>,
    pub compiler: Compiler,
    pub alphabets: Alphabets,
    pub problems: Problems,
    /// Problems that may quote a value, each with the text of its cell: it may turn out to use a secret variable.
    pub quoting: Vec<(Problem, String)>,
    pub warnings: Vec<Problem>,
    pub generated_workbooks: BTreeSet<PathBuf>,
    pub bindings: Bindings,
    /// What is wrong with a test list in a table. A renamed column may be linked from thousands of tests.
    pub wrong_lists: HashMap<(Vec<*const DataTable>, String), Problems>,
    pub sequences: HashMap<((*const DataTable, usize), Context), Arc<Sequence>>,
    /// The columns that are being resolved, outermost first.
    pub chain: Vec<ColumnRef>,
    /// The variables that the resolved sequences use, by [`name_key`].
    pub used_variables: BTreeSet<String>,
    /// The variables that suites give, by [`name_key`], each with its cell.
    pub suite_variables: BTreeMap<String, CellRef>,
    /// A language that the command line or a suite asks for.
    pub language: Option<String>,
    /// Whether each command of the rig can run. Many tests may call the same one.
    pub programs: HashMap<String, Result<(), Problem>>,
    /// For each device: its map, and whether a test uses it.
    maps: Vec<(Result<Arc<GuiMap>, Problems>, bool)>,
    used_tables: HashSet<*const DataTable>,
    /// Why each variable has no value. Thousands of cells may ask, and a suggestion is costly.
    lacking: HashMap<(String, Scope), Problem>,
    held: u64,
    tests: u64,
    steps: u64,
    /// A limit was passed, so nothing more is resolved.
    pub given_up: bool,
}

impl<'a> Planner<'a> {
    pub fn new(project: &'a Project, rig: &'a RigFile, request: &'a Request<'a>) -> Result<Planner<'a>, Problems> {
        let maps = rig.devices().iter().map(|device| {
            let placed = |Problems(problems)| {
                Problems(problems.into_iter().map(|p: Problem| p.at(device.place.clone())).collect())
            };
            (GuiMap::load(project, &device.map).map(Arc::new).map_err(placed), false)
        });
        let library = Library::new(project, request.language)?;
        Ok(Planner {
            rig,
            request,
            compiler: Compiler { wrappers: Wrappers::load(project)?, point: library.locale.point() },
            library,
            alphabets: Alphabets::new(&project.settings),
            problems: Problems::default(),
            quoting: Vec::new(),
            warnings: Vec::new(),
            generated_workbooks: BTreeSet::new(),
            bindings: Bindings::default(),
            sequences: HashMap::new(),
            chain: Vec::new(),
            used_variables: BTreeSet::new(),
            suite_variables: BTreeMap::new(),
            language: request.language.map(String::from),
            programs: HashMap::new(),
            maps: maps.collect(),
            used_tables: HashSet::new(),
            lacking: HashMap::new(),
            wrong_lists: HashMap::new(),
            held: 0,
            tests: 0,
            steps: 0,
            given_up: false,
        })
    }

    /// Returns the value, or records its problems. A problem that has no place yet gets this one.
    pub fn note<T>(&mut self, result: Result<T, impl Into<Problems>>, place: &(impl Into<Place> + Clone)) -> Option<T> {
        let placed = |problems: Problems| problems.0.into_iter().map(|problem| problem.at(place.clone()));
        result.map_err(|problems| self.problems.0.extend(placed(problems.into()))).ok()
    }

    pub fn give_up(&mut self, problem: Problem) {
        if !std::mem::replace(&mut self.given_up, true) {
            self.problems.0.push(problem);
        }
    }

    /// Counts what the plan holds.
    pub fn hold(&mut self, count: usize, cell: &CellRef) {
        self.held += count as u64;
        if self.held > MAX_HELD {
            let problem = Problem::new(format!("these tests use more than {MAX_HELD} cells and links"));
            self.give_up(problem.at(cell.clone()).help("split the suite, or choose fewer tests"));
        }
    }

    pub fn device(&self, name: &str) -> Result<usize, Problem> {
        let names = || self.rig.devices().iter().map(|device| device.name.as_str());
        names().position(|known| name_key(known) == name_key(name)).ok_or_else(|| {
            Problem::new(format!("the rig {} has no device \"{name}\"", self.rig.name())).help(choices(name, names()))
        })
    }

    /// Gives a device's map. Only the maps of devices in use need to be valid.
    pub fn map(&mut self, device: usize) -> Option<Arc<GuiMap>> {
        let (map, used) = &mut self.maps[device];
        if !std::mem::replace(used, true) {
            self.problems.note(map.clone().and_then(|map| self.compiler.wrappers.validate(&map)));
        }
        map.as_ref().ok().cloned()
    }

    /// Marks a table as used. Only the tables in use need to be valid.
    pub fn use_table(&mut self, table: &Arc<DataTable>) {
        if self.used_tables.insert(Arc::as_ptr(table)) {
            self.problems.0.extend(table.problems.iter().cloned());
        }
    }

    pub fn is_used(&self, table: &Arc<DataTable>) -> bool {
        self.used_tables.contains(&Arc::as_ptr(table))
    }

    /// Resolves a top-level test. No caller can store variables for it, so it must find or store all of them itself.
    pub fn whole_test(&mut self, choice: &SelectedTest) -> Option<Test> {
        let test = self.test(choice)?;
        let mut stored: Vec<&String> = Vec::new();
        for (_, sequence) in test.phases() {
            for (name, cell) in &sequence.outline.needs {
                if !stored.contains(&&name_key(name)) {
                    let others = stored.iter().copied().chain(&sequence.outline.stores).map(String::as_str);
                    let lacks = || sequence.scope.lacks(name, others.filter(|other| *other != name_key(name)));
                    let problem = self.lacking.entry((name.clone(), sequence.scope.clone())).or_insert_with(lacks);
                    self.problems.0.push(problem.clone().at(cell.clone()));
                }
            }
            stored.extend(&sequence.outline.stores);
        }
        self.tests = self.tests.saturating_add(test.verdicts());
        self.steps = self.steps.saturating_add(test.steps());
        if self.tests > MAX_TESTS || self.steps > MAX_STEPS {
            let problem =
                Problem::new(format!("with this test, the run has more than {MAX_TESTS} tests or {MAX_STEPS} steps"));
            self.give_up(problem.at(test.title()).help("split the suite, or choose fewer tests"));
        }
        Some(test)
    }

    pub fn finish(mut self, tests: Vec<Test>) -> Result<Plan, Problems> {
        let mut books: Vec<&Rc<Book>> = self.library.books().collect();
        books.sort_by_key(|book| book.workbook.path());
        books.dedup_by_key(|book| book.workbook.path().to_owned());
        let tables = books.iter().flat_map(|book| book.all_tables());
        let tables: Vec<_> = tables.map(|table| (table.clone(), self.is_used(table))).collect();
        let maps = self.maps.iter().filter_map(|(map, _)| map.as_ref().ok().cloned()).collect();
        let (all, request) = (tables.iter().map(|(table, _)| table.as_ref()), self.request);
        let secrets = Secrets::find(maps, all.clone()).with_given(&request.variables, &request.from_environment, all);

        let quoting = self.quoting.into_iter();
        let redacted =
            |(problem, text): (Problem, String)| if secrets.taint(&text) { Secrets::redact(problem) } else { problem };
        self.problems.0.extend(quoting.map(redacted));
        tidy(&mut self.problems);
        let mut warnings = Problems(self.warnings);
        tidy(&mut warnings);

        let workbooks = books.iter().map(|book| &book.workbook);
        let workbooks = workbooks
            .map(|book| journal::WorkbookInfo { path: book.path().into(), fingerprint: book.fingerprint().into() });
        let devices = self.rig.devices().iter().zip(self.maps);
        let devices = devices
            .map(|(device, (map, used))| PlannedDevice { name: device.name.clone(), map: map.ok().filter(|_| used) });
        self.problems.or(Plan {
            tests,
            devices: devices.collect(),
            compiler: self.compiler,
            secrets,
            warnings: warnings.0,
            workbooks: workbooks.collect(),
            generated_workbooks: self.generated_workbooks,
            tables,
        })
    }
}

/// Puts the problems in the order of their places, each once. One mistake that fills a row of a large table must not
/// push the others off the screen.
fn tidy(problems: &mut Problems) {
    const MAX_ALIKE: usize = 20;
    problems.drop_repeats();
    let Problems(problems) = problems;
    problems.sort_by(|a, b| a.place.cmp(&b.place));
    let mut counts: HashMap<String, (usize, usize)> = HashMap::new();
    problems.iter().for_each(|problem| counts.entry(problem.message.clone()).or_default().0 += 1);
    problems.retain_mut(|problem| {
        let (all, seen) = counts.entry(problem.message.clone()).or_default();
        *seen += 1;
        if *seen == MAX_ALIKE && *all > MAX_ALIKE {
            problem.message = format!("{} (and the same in {} more cells)", problem.message, *all - MAX_ALIKE);
        }
        *seen <= MAX_ALIKE
    });
}

pub fn every_test(book: &Rc<Book>, tables: &[Arc<DataTable>]) -> Vec<ColumnRef> {
    let tests = tables.iter().flat_map(|table| table.tests().map(move |column| (table, column)));
    tests.map(|(table, column)| ColumnRef { book: book.clone(), table: table.clone(), column }).collect()
}
