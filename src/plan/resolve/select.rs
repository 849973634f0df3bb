//! Selects the tests to run from a target, its suites, test lists and tags.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::planner::{ColumnRef, Context, DEEPEST, MAX_TESTS, Planner, SelectedTest, every_test};
use crate::base::{Place, Problem, Problems, SheetRef, did_you_mean, name_key, shown_path};
use crate::plan::parse::data_table::{DataTable, is_blank};
use crate::plan::parse::library::{Book, Content};
use crate::plan::parse::suite::{Suite, TestSet};
use crate::plan::parse::target::split_target;
use crate::plan::parse::test_list;
use crate::plan::parse::variables::Scope;
use crate::plan::tree::SetFacts;

/// What a row of a suite, or the command line, asks for.
struct TestFilter<'a> {
    book: &'a Rc<Book>,
    sheet: Option<&'a str>,
    place: Place,
    tests: Option<(&'a str, Place)>,
    context: Context,
    of_set: Arc<SetFacts>,
}

/// How far the walk through nested suites has come.
#[derive(Default)]
struct SuiteWalk {
    chain: Vec<Arc<SheetRef>>,
    visited: HashSet<Arc<SheetRef>>,
    sets: usize,
    /// The number of sets and tests so far. Suites that name each other many times can multiply both.
    work: u64,
}

impl Planner<'_> {
    pub fn select(&mut self, workbook: &Path) -> Vec<SelectedTest> {
        let (request, opened) = (self.request, self.library.open(workbook));
        let Some(book) = self.problems.note(opened) else { return Vec::new() };
        let place = Place::File(book.workbook.path().into());
        let scope = Scope::new(request.variables.clone(), request.language);
        let tests = request.tests.map(|list| (list, place.clone()));
        let (context, of_set) = (Context { device: 0, scope }, Arc::default());
        let mut walk = SuiteWalk::default();
        let mut choices =
            self.gather(TestFilter { book: &book, sheet: request.sheet, place, tests, context, of_set }, &mut walk);
        for suite in
            book.suites().filter(|suite| request.sheet.is_none() && !walk.visited.contains(suite.sheet.reference()))
        {
            let warning = Problem::new("this suite is left out: a workbook's name stands for its first suite");
            let help = format!("to run it, add #{} to the workbook's name", suite.sheet.name());
            self.warnings.push(warning.at(Place::Sheet(suite.sheet.reference().clone())).help(help));
        }
        let unknown = Self::unknown_tags(&choices, request.tags);

        choices.retain(|choice| {
            (request.tags.is_empty() || self.has_tag(&choice.source, request.tags))
                && !self.has_tag(&choice.source, request.skip_tags)
        });
        // A run with no tests has its own exit code. But a run with only the other tags' tests could pass, so it is
        // refused.
        if choices.is_empty() { &mut self.warnings } else { &mut self.problems.0 }.extend(unknown);
        choices
    }

    pub fn has_tag(&mut self, source: &ColumnRef, wanted: &[String]) -> bool {
        let is_wanted = |tag: &str| wanted.iter().any(|wanted| name_key(wanted) == name_key(tag));
        !wanted.is_empty()
            && self.problems.note(source.table.tags_of(source.column)).into_iter().flatten().any(is_wanted)
    }

    /// Those of these tags that no test in the chosen tables has.
    fn unknown_tags(choices: &[SelectedTest], wanted: &[String]) -> Vec<Problem> {
        let mut seen = HashSet::new();
        let tables = choices.iter().map(|choice| &choice.source.table);
        let tables = tables.filter(|table| !wanted.is_empty() && seen.insert(Arc::as_ptr(table)));
        let tags = tables.flat_map(|table| table.tests().filter_map(|column| table.tags_of(column).ok()));
        let known: BTreeSet<&str> = tags.flatten().collect();
        let is_unknown =
            |wanted: &&String| !is_blank(wanted) && !known.iter().any(|tag| name_key(tag) == name_key(wanted));
        let problem = |wanted: &String| {
            let help = did_you_mean(wanted, known.iter().copied());
            Problem::new(format!("no test has the tag \"{wanted}\""))
                .help(help.unwrap_or("leave it out, or add it to a test's row Tags".into()))
        };
        wanted.iter().filter(is_unknown).map(problem).collect()
    }

    fn gather(&mut self, filter: TestFilter, walk: &mut SuiteWalk) -> Vec<SelectedTest> {
        let book = filter.book;
        let suite = match filter.sheet {
            Some(sheet) => book
                .content(sheet)
                .ok()
                .and_then(|content| if let Content::Suite(suite) = content { Some(suite) } else { None }),
            // A suite that names its own workbook means the tables in it.
            None => book
                .suites()
                .next()
                .filter(|_| walk.chain.last().is_none_or(|suite| suite.book != book.workbook.path())),
        };
        if let Some(suite) = suite {
            return self.gather_suite(suite, &filter, walk);
        }
        let tables = self.tables(book, filter.sheet, false);
        let Some(tables) = self.note(tables, &filter.place) else { return Vec::new() };
        let sources = match &filter.tests {
            None => every_test(book, &tables),
            Some((list, place)) => {
                let listed = self.listed(book, &tables, list).and_then(|listed| only_tests(listed.concat()));
                self.note(listed, place).unwrap_or_default()
            }
        };
        // A table whose header is wrong may seem to have no tests.
        tables.iter().filter(|_| filter.tests.is_none() || sources.is_empty()).for_each(|table| self.use_table(table));
        let first = walk.sets;
        walk.sets += tables.len();
        walk.work += sources.len() as u64;
        let choice = |source: ColumnRef| {
            // With no suite, each table is a set.
            let own = tables.iter().position(|table| walk.chain.is_empty() && Arc::ptr_eq(table, &source.table));
            SelectedTest {
                source,
                context: filter.context.clone(),
                set: first + own.unwrap_or(0),
                of_set: filter.of_set.clone(),
            }
        };
        sources.into_iter().map(choice).collect()
    }

    fn gather_suite(&mut self, suite: &Suite, filter: &TestFilter, walk: &mut SuiteWalk) -> Vec<SelectedTest> {
        let reference = suite.sheet.reference();
        if walk.chain.contains(reference) || walk.chain.len() >= DEEPEST {
            let problem = Problem::new(match walk.chain.contains(reference) {
                true => format!("the suite {} runs itself", reference.name),
                false => format!("suites are nested more than {DEEPEST} deep"),
            });
            self.problems.0.push(problem.at(filter.place.clone()).help("remove this row, or switch it off"));
            return Vec::new();
        }
        walk.chain.push(reference.clone());
        walk.visited.insert(reference.clone());
        let (mut choices, problems) = (Vec::new(), self.problems.0.len());
        let sets = suite.sets(self.request.ask, &mut self.problems);
        walk.work += suite.sheet.rows().count() as u64;
        for set in sets {
            if walk.work > 2 * MAX_TESTS {
                let problem = Problem::new(format!("these suites multiply to more than {MAX_TESTS} tests or sets"));
                self.give_up(problem.at(set.table.cell).help("name each suite once, or split the run"));
                break;
            }
            choices.extend(self.gather_set(&set, filter, walk).into_iter().flatten());
        }
        walk.chain.pop();
        if let Some((list, place)) = filter.tests.as_ref().filter(|_| problems == self.problems.0.len()) {
            let known: HashSet<String> = choices.iter().map(|choice| name_key(choice.source.name())).collect();
            let find = |name: &str| known.get(&name_key(name));
            let names = choices.iter().map(|choice| choice.source.name());
            let wanted = test_list::resolve(list, find, names, &format!("the suite {}", reference.name));
            let wanted: HashSet<&String> = self.note(wanted, place).into_iter().flatten().collect();
            choices.retain(|choice| wanted.contains(&name_key(choice.source.name())));
        }
        choices
    }

    fn gather_set(&mut self, set: &TestSet, outer: &TestFilter, walk: &mut SuiteWalk) -> Option<Vec<SelectedTest>> {
        let mut context =
            Context { device: outer.context.device, scope: outer.context.scope.within(outer.book.texts.as_ref()) };
        let SetFacts { mut conditions, mut requirements } = outer.of_set.as_ref().clone();
        requirements.extend(set.requirements.iter().cloned());
        if let Some(device) = &set.device {
            context.device = self.note(self.device(&device.text), &device.cell)?;
            conditions.push((String::new(), format!("device {}", device.text)));
        }
        if let Some(language) = &set.language {
            context.scope.set_language(&language.text);
            conditions.push((String::new(), language.text.clone()));
            self.language = Some(language.text.clone());
        }
        for (name, value) in set.variables.iter().filter(|(name, _)| self.request.variables.find(name).is_none()) {
            context.scope.given.set(name, value);
            conditions.push((name.clone(), value.clone()));
            self.suite_variables.insert(name_key(name), set.variables_cell.clone());
        }
        let (path, sheet) = split_target(&set.table.text);
        let book = self.library.named_by(outer.book, path);
        let book = self.note(book, &set.table.cell)?;
        let tests = set.tests.as_ref().map(|list| (list.text.as_str(), list.cell.clone().into()));
        let place = set.table.cell.clone().into();
        let of_set = Arc::new(SetFacts { conditions, requirements });
        Some(self.gather(TestFilter { book: &book, sheet, place, tests, context, of_set }, walk))
    }

    /// For each name of a test list, the columns of that name in these tables.
    pub fn listed(
        &mut self,
        book: &Rc<Book>,
        tables: &[Arc<DataTable>],
        list: &str,
    ) -> Result<Vec<Vec<ColumnRef>>, Problems> {
        let key = (tables.iter().map(Arc::as_ptr).collect(), list.to_string());
        if let Some(problems) = self.wrong_lists.get(&key) {
            return Err(problems.clone());
        }
        look_up(book, tables, list).inspect_err(|problems| _ = self.wrong_lists.insert(key, problems.clone()))
    }

    /// The table of this name, or else those that the workbook stands for.
    pub fn tables(&mut self, book: &Book, sheet: Option<&str>, sideways: bool) -> Result<Vec<Arc<DataTable>>, Problem> {
        let Some(sheet) = sheet else { return book.tables(sideways, &mut self.problems) };
        match book.content(sheet)? {
            Content::Table(table) => Ok(vec![table.clone()]),
            _ => Err(Problem::new(format!("the sheet {sheet} is a suite")).help("only a suite can run a suite")),
        }
    }
}

fn look_up(book: &Rc<Book>, tables: &[Arc<DataTable>], list: &str) -> Result<Vec<Vec<ColumnRef>>, Problems> {
    let find = |name: &str| {
        let source = |table: &Arc<DataTable>| {
            Some(ColumnRef { column: table.column(name)?, book: book.clone(), table: table.clone() })
        };
        Some(tables.iter().filter_map(source).collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    let known = tables.iter().flat_map(|table| &table.columns).map(|column| column.name.as_str());
    let owner = match tables {
        [table] => format!("the sheet {}", table.sheet.name()),
        _ => shown_path(book.workbook.path()),
    };
    test_list::resolve(list, find, known.filter(|name| !name.is_empty()), &owner)
}

fn only_tests(sources: Vec<ColumnRef>) -> Result<Vec<ColumnRef>, Problems> {
    let helpers = sources.iter().filter(|source| !source.table.columns[source.column].is_test());
    let problem = |source: &ColumnRef| {
        Problem::new(format!("\"{}\" is not a test of its own", source.name()))
            .help("setup, teardown and columns that begin with _ run only as part of a test")
    };
    Problems(helpers.map(problem).collect()).or(sources)
}
