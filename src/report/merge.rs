//! Merges several runs into one folder, with one journal and a copy of every file that it names.
//!
//! Tests stand side by side. Only those of a `--failed` run join the tests that they repeat, as further attempts.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use super::files::device_logs;
use super::record::RunRecord;
use super::run::Run;
use crate::base::{Problem, SheetRef};
use crate::journal::{self, Event, Journal, Shard, TestId, TestKey};

/// Refuses what would count a run twice.
pub fn validate_merge(records: &[RunRecord]) -> Result<(), Problem> {
    let mut known = HashSet::new();
    for record in records {
        if !record.run()?.parts.iter().all(|part| known.insert((part.info.started, &part.info.rig))) {
            let problem = Problem::new("this folder holds a run that is named already");
            return Err(problem.at(record.folder.as_path()).help("name each run once"));
        }
    }
    Ok(())
}

pub fn merge(mut records: Vec<RunRecord>, folder: &Path) -> Result<RunRecord, Problem> {
    records.sort_by_key(|record| match record.events.first() {
        Some(Event::RunStarted(info)) if info.options.rerun => Some((true, None, info.started)),
        Some(Event::RunStarted(info)) => {
            Some((false, info.options.shard.as_ref().map(|shard| shard.index), info.started))
        }
        _ => None,
    });
    let (mut journal, mut merged) = (Journal::create(folder)?, Vec::new());
    let (mut home, mut next) = (None, 0);
    for (number, record) in (1..).zip(records) {
        let run = record.run()?;
        let (project, mut ids) = (run.info.project.clone(), repeated(&merged, &run));
        // Each host has its own checkout.
        let home = home.get_or_insert_with(|| project.clone()).clone();
        let at_home = |book: &Path| home.join(TestKey::book_in(&project, book));
        let (mut sheets, mut copied) = (HashMap::new(), HashSet::new());
        for log in device_logs(&record.folder) {
            copy(&record.folder.join(&log), &folder.join(format!("{}/{number}/{log}", journal::PARTS)))?;
        }
        for mut event in record.events {
            match &mut event {
                Event::RunStarted(info) => info.project = home.clone(),
                Event::Workbook(book) => book.path = at_home(&book.path),
                Event::ShardMissing(_) => continue,
                Event::TestSelected(info) if ids.contains_key(&info.test) => continue,
                Event::TestSelected(info) => (_, next) = (ids.insert(info.test, next), next + 1),
                _ => {}
            }
            event.test_mut().into_iter().for_each(|test| *test = ids.get(test).copied().unwrap_or(TestId::MAX));
            for sheet in event.sheets_mut() {
                let moved = || Arc::new(SheetRef { book: at_home(&sheet.book), name: sheet.name.clone() });
                *sheet = sheets.entry(sheet.clone()).or_insert_with(moved).clone();
            }
            let mut done = Ok(());
            event.rename_files(|file| {
                let name = format!("{}/{number}/{file}", journal::PARTS);
                if done.is_ok() && copied.insert(name.clone()) {
                    done = copy(&record.folder.join(file), &folder.join(&name));
                }
                Some(name)
            });
            done?;
            merged.push(event);
        }
    }
    merged.extend(missing_shards(&merged).into_iter().map(Event::ShardMissing));
    merged.iter().try_for_each(|event| journal.write(event))?;
    Ok(RunRecord { folder: folder.into(), events: merged })
}

/// For each test of a `--failed` run, the number of the test that it repeats.
fn repeated(merged: &[Event], run: &Run) -> HashMap<TestId, TestId> {
    let Some(earlier) = run.info.options.rerun.then(|| Run::of(merged)).flatten() else {
        return HashMap::new();
    };
    let mut tests: Vec<_> = earlier.tests.iter().collect();
    tests.sort_by_key(|test| test.status().is_good());
    let mut waiting: HashMap<TestKey, VecDeque<TestId>> = HashMap::new();
    tests.into_iter().for_each(|test| waiting.entry(earlier.key(test)).or_default().push_back(test.info.test));
    run.tests.iter().filter_map(|test| Some((test.info.test, waiting.get_mut(&run.key(test))?.pop_front()?))).collect()
}

/// A job that died before it wrote anything must not leave a green report.
fn missing_shards(events: &[Event]) -> Vec<Shard> {
    const MOST: usize = 100;
    let mut deals: BTreeMap<&str, (&Shard, HashSet<u32>)> = BTreeMap::new();
    for event in events {
        if let Event::RunStarted(info) = event
            && let Some(shard) = &info.options.shard
        {
            deals.entry(&shard.deal).or_insert((shard, HashSet::new())).1.insert(shard.index);
        }
    }
    let missing = deals.into_values().flat_map(|(shard, present)| {
        (1..=shard.last_filled)
            .filter(move |index| !present.contains(index))
            .map(|index| Shard { index, ..shard.clone() })
    });
    missing.take(MOST).collect()
}

/// A link takes no room, where the system allows one.
fn copy(from: &Path, to: &Path) -> Result<(), Problem> {
    let folder = to.parent().map_or(Ok(()), std::fs::create_dir_all);
    let copied = folder.and_then(|()| std::fs::hard_link(from, to).or_else(|_| std::fs::copy(from, to).map(drop)));
    copied.map_err(|error| Problem::io("write", to, error))
}
