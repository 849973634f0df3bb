//! Answers the page's requests that change no file of the project and do not use the rig. None of them waits for a run.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::history::History;
use super::refusal::Answer;
use super::results::path_in_reports;
use super::shared::{Published, Shared};
use super::store::Store;
use super::{checking, review, workbooks};
use crate::base::Problem;
use crate::rig;

/// The parts of the page's unsaved work. Each has its own file, so that two windows can work on different parts.
const WORK: [&str; 5] = ["rig", "editor", "recording", "tests", "review"];

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Query {
    /// The page asks this all the time, to notice saved files, faults and the progress of a run.
    Status,
    Plugged,
    Sheets {
        book: String,
    },
    Check {
        book: String,
    },
    /// Opens a workbook in the tester's spreadsheet program.
    OpenWorkbook {
        book: String,
    },
    LatestResults,
    Runs {
        count: usize,
    },
    Captures {
        run: String,
    },
    /// The answer to the question that a run has asked.
    Reply {
        text: String,
    },
    History,
    UnsavedWork,
    /// Null drops that part.
    KeepWork {
        part: String,
        work: Json,
    },
}

pub fn answer(shared: &Shared, query: Query) -> Answer {
    let Published { setup, link, .. } = shared.published();
    let (project, store) = (&setup.project, Store::of(&setup.project));
    let file_of = |part: &str| format!("unsaved/{part}.json");
    Ok(match query {
        Query::Status => json!({ "files": setup.files_stamp(), "link": link, "run": shared.progress.json() }),
        Query::Plugged => json!({ "ports": rig::ports(), "cameras": rig::cameras() }),
        Query::Sheets { book } => workbooks::sheets(project, &book)?,
        Query::Check { book } => checking::check(&setup, &book)?,
        Query::OpenWorkbook { book } => json!(workbooks::show_in_its_program(project, &book)?),
        Query::LatestResults => shared.results.latest(project, &setup.files_behind_verdicts()),
        Query::Runs { count } => shared.results.runs(project, count),
        Query::Captures { run } => review::changes(project, &path_in_reports(project, &run)?)?,
        Query::Reply { text } => json!(shared.progress.answer(text)),
        Query::History => json!(History::of(project).entries().collect::<Vec<_>>()),
        Query::UnsavedWork => WORK.iter().map(|part| (*part, store.read::<Json>(&file_of(part)))).collect(),
        Query::KeepWork { part, .. } if !WORK.contains(&part.as_str()) => {
            return Err(Problem::new(format!("the page has no part \"{part}\"")).into());
        }
        Query::KeepWork { part, work: Json::Null } => json!(store.remove(&file_of(&part))),
        Query::KeepWork { part, work } => json!(store.write(&file_of(&part), &work)?),
    })
}
