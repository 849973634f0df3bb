//! Finds the runs below some folders, and reads them into a history.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use chrono::{DateTime, FixedOffset};
use indexmap::{IndexMap, IndexSet};

use super::timeline::{History, MeasureHistory, PastResult, PastRun, Reading, TestHistory};
use crate::base::{Problem, Problems, choices, name_key};
use crate::journal::{self, Status, TestInfo, TestKey};
use crate::report::causes::Cause;
use crate::report::folder::OURS;
use crate::report::measures::{limit_of, measures};
use crate::report::record::RunRecord;
use crate::report::run::Run;
use crate::report::test_result::TestResult;
use crate::report::titles::Titles;
use crate::report::wording::urgency;

/// A variable whose name holds one of these words is taken for the device's version. The likeliest comes first.
const VERSION_WORDS: [&str; 5] = ["firmware", "fw", "version", "release", "build"];

/// Gathers runs in any order. Until it finishes, results refer to runs in the order in which they were read.
#[derive(Default)]
struct Reader {
    runs: Vec<ReadRun>,
    tests: IndexMap<TestKey, ReadTest>,
    /// By the place of the test, the object, and the measure's place among that object's.
    measures: IndexMap<(usize, String, usize), Vec<Reading>>,
    causes: IndexSet<Cause>,
    titles: Titles,
}

struct ReadRun {
    run: PastRun,
    /// When each part began, and on which rig. That names it in any folder.
    parts: Vec<(DateTime<FixedOffset>, String)>,
    /// The key of each variable's name, with its values.
    variables: IndexMap<String, IndexSet<String>>,
}

struct ReadTest {
    info: TestInfo,
    project: PathBuf,
    results: Vec<PastResult>,
}

pub(super) fn read(folders: &[PathBuf], by: Option<&str>) -> Result<History, Problems> {
    let (mut found, mut visited, mut unread) = (Vec::new(), HashSet::new(), Vec::new());
    for folder in folders {
        std::fs::read_dir(folder).map_err(|error| Problem::io("read", folder, error))?;
        find_runs(folder, &mut visited, &mut found, &mut unread);
    }
    let mut reader = Reader::default();
    for folder in found {
        let record = journal::read_results(&folder).map(|events| RunRecord { folder, events });
        unread.extend(record.and_then(|record| record.run().map(|run| reader.add(&run, &record.folder))).err());
    }
    if reader.runs.is_empty() {
        let problem = Problem::new("there is no run in this folder or below it").at(folders[0].as_path());
        unread.push(problem.help("name the folder that holds the folders of the runs, such as reports"));
        return Err(Problems(unread));
    }
    let variable = reader.version_variable(by)?;
    Ok(reader.finish(variable, unread))
}

fn find_runs(folder: &Path, visited: &mut HashSet<PathBuf>, found: &mut Vec<PathBuf>, unread: &mut Vec<Problem>) {
    let Some(folder) = dunce::canonicalize(folder).ok().filter(|real| visited.insert(real.clone())) else { return };
    let entries = match std::fs::read_dir(&folder) {
        Ok(entries) => entries.flatten(),
        Err(error) => return unread.push(Problem::io("read", &folder, error)),
    };
    let is_run = folder.join(journal::FILE).is_file();
    let entries = entries.filter(|entry| !is_run || !OURS.iter().any(|&ours| entry.file_name() == ours));
    let below: BTreeSet<PathBuf> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    found.extend(is_run.then_some(folder));
    below.iter().for_each(|folder| find_runs(folder, visited, found, unread));
}

impl Reader {
    fn add(&mut self, run: &Run, folder: &Path) {
        let number = self.runs.len();
        run.tests.iter().for_each(|test| self.add_result(run, number, test));
        for measure in measures(run) {
            let (Some([_, value, _]), Some(test)) = (measure.spread(), self.tests.get_index_of(&measure.key.test))
            else {
                continue;
            };
            let (is_failure, step) = (measure.status() != Status::Passed, measure.step);
            let readings = self.measures.entry((test, measure.key.object, measure.key.place)).or_default();
            let limit = readings.last().map(|last| last.limit.clone()).filter(|limit| limit.0 == step.value);
            let limit = limit.unwrap_or_else(|| Rc::new((step.value.clone(), limit_of(step).unwrap_or_default())));
            readings.push(Reading { run: number, value, is_failure, limit });
        }
        let mut variables: IndexMap<String, IndexSet<String>> = IndexMap::new();
        for (name, value) in run.parts.iter().flat_map(|part| &part.info.variables) {
            variables.entry(name_key(name)).or_default().insert(value.clone());
        }
        let parts: Vec<_> = run.parts.iter().map(|part| (part.info.started, part.info.rig.clone())).collect();
        let past = PastRun {
            folder: folder.into(),
            started: parts.iter().map(|(started, _)| *started).min().unwrap_or(run.info.started),
            targets: run.targets(),
            // Most passed steps were not read, so it is not known which tests checked nothing.
            totals: run.totals_with(0),
            worst: run.worst(),
            counts: Status::ALL.map(|status| run.count(status)),
            version: None,
            column: 0,
        };
        self.runs.push(ReadRun { run: past, parts, variables });
    }

    /// A test that ran several rounds has one result: its worst, or flaky if it both passed and failed.
    fn add_result(&mut self, run: &Run, number: usize, test: &TestResult) {
        let known = self.tests.entry(run.key(test)).or_insert_with(|| {
            self.titles.add(&run.info.project, test.info);
            ReadTest { info: test.info.clone(), project: run.info.project.clone(), results: Vec::new() }
        });
        let cause = test.needs_attention().then(|| self.causes.insert_full(Cause::of(test)).0);
        let new = PastResult { run: number, test: test.info.test, status: test.status(), cause };
        let Some(old) = known.results.last_mut().filter(|old| old.run == number) else {
            return known.results.push(new);
        };
        let [worst, best] = if urgency(new.status) < urgency(old.status) { [new, *old] } else { [*old, new] };
        let is_wrong = matches!(worst.status, Status::Failed | Status::Unreadable);
        let is_mixed = is_wrong && matches!(best.status, Status::Passed | Status::Flaky);
        *old = if is_mixed { PastResult { status: Status::Flaky, ..worst } } else { worst };
    }

    /// The key of the variable that names the device's version.
    fn version_variable(&self, by: Option<&str>) -> Result<Option<String>, Problem> {
        let names: BTreeSet<&str> = self.runs.iter().flat_map(|run| run.variables.keys()).map(String::as_str).collect();
        let Some(by) = by else {
            let has_word = |name: &str, word| name.split(|c: char| !c.is_alphanumeric()).any(|own| own == word);
            let likeliest = VERSION_WORDS.iter().find_map(|&word| names.iter().find(|name| has_word(name, word)));
            return Ok(likeliest.map(|name| name.to_string()));
        };
        if names.contains(name_key(by).as_str()) {
            return Ok(Some(name_key(by)));
        }
        let help = if names.is_empty() { "leave out --by".into() } else { choices(by, names.iter().copied()) };
        Err(Problem::new(format!("none of the runs had a --var {by}")).help(help))
    }

    /// The runs that count, the oldest first. A merged run stands for its parts, and a copy for nothing.
    fn counted_runs(&self) -> Vec<usize> {
        let (mut numbers, mut taken): (Vec<usize>, HashSet<_>) = ((0..self.runs.len()).collect(), HashSet::new());
        numbers.sort_by_key(|&number| std::cmp::Reverse(self.runs[number].parts.len()));
        numbers.retain(|&number| self.runs[number].parts.iter().filter(|&part| taken.insert(part)).count() > 0);
        numbers.sort_by_key(|&number| self.runs[number].run.started);
        numbers
    }

    fn finish(self, variable: Option<String>, unread: Vec<Problem>) -> History {
        let (counted, mut places) = (self.counted_runs(), vec![None; self.runs.len()]);
        counted.iter().enumerate().for_each(|(place, &number)| places[number] = Some(place));
        let mut read: Vec<_> = places.iter().zip(self.runs).filter_map(|(place, run)| Some(((*place)?, run))).collect();
        read.sort_by_key(|(place, _)| *place);
        let (mut runs, mut versions) = (Vec::new(), IndexSet::new());
        for (_, ReadRun { mut run, variables, .. }) in read {
            let values = variable.as_ref().and_then(|name| variables.get(name));
            run.version = values.map(|values| values.iter().cloned().collect::<Vec<_>>().join(" + "));
            let unnamed = || if variable.is_some() { "unknown".into() } else { run.day() };
            run.column = versions.insert_full(run.version.clone().unwrap_or_else(unnamed)).0;
            runs.push(run);
        }
        let test = |(key, ReadTest { info, project, mut results }): (TestKey, ReadTest)| {
            in_order(&mut results, &places, |result| &mut result.run);
            TestHistory { title: self.titles.title_of_all_rounds(&project, &info), book: key.book, results }
        };
        let measure = |((test, object, place), mut readings): ((usize, String, usize), Vec<Reading>)| {
            in_order(&mut readings, &places, |reading| &mut reading.run);
            let object = if place == 0 { object } else { format!("{object} ({})", place + 1) };
            (!readings.is_empty()).then_some(MeasureHistory { test, object, readings })
        };
        let (tests, measures) = (self.tests.into_iter().map(test), self.measures.into_iter().filter_map(measure));
        let (tests, measures, duplicates) = (tests.collect(), measures.collect(), places.len() - runs.len());
        History { runs, tests, measures, causes: self.causes, variable, versions, duplicates, unread }
    }
}

/// Gives each entry the new place of its run, drops those of the runs that do not count, and sorts the rest.
fn in_order<T>(entries: &mut Vec<T>, places: &[Option<usize>], run_of: fn(&mut T) -> &mut usize) {
    let placed = entries.drain(..).filter_map(|mut entry| {
        let place = places[*run_of(&mut entry)]?;
        *run_of(&mut entry) = place;
        Some((place, entry))
    });
    let mut placed: Vec<(usize, T)> = placed.collect();
    placed.sort_by_key(|(place, _)| *place);
    entries.extend(placed.into_iter().map(|(_, entry)| entry));
}
