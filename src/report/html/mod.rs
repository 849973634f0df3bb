//! Writes `index.html`. Its style sheet and pictures are separate files, since Jenkins allows no script and nothing
//! inline. The steps of a long run go to pages of their own, so that every page opens quickly.

mod card;
mod contact_sheet;
mod index;
mod pictures;
mod steps;
pub(super) mod style;

use std::collections::HashMap;
use std::path::Path;

use askama::Template;

use super::compare::Comparison;
use super::files::{PAGE, PAGES, STYLE, save};
use super::run::Run;
use super::test_result::TestResult;
use crate::base::{Problem, write_atomically};
use crate::journal::Status;
use card::Card;
use contact_sheet::ContactSheet;
use index::{Index, MAX_CARDS, SCREENS_PAGE, joint_diagram_name};
use pictures::{Embedded, Files};

/// On one page. Where scripts are forbidden, a browser loads every picture at once.
const MAX_STEPS: usize = 1_500;
/// With more steps than this in a run, only tests that need attention list theirs.
const MAX_STEPS_IN_ALL: usize = 50_000;
/// The way from a further page to the run's folder.
const FROM_PAGES: Files = Files::At("../");

#[derive(Template)]
#[template(path = "page.html")]
struct StepsPage<'a> {
    run: &'a Run<'a>,
    cards: Vec<Card<'a>>,
    /// From 1.
    number: usize,
    count: usize,
}

#[derive(Template)]
#[template(path = "screens.html")]
struct ScreensPage<'a> {
    run: &'a Run<'a>,
    sheet: ContactSheet<'a>,
}

pub(super) fn write(run: &Run, comparison: Option<&Comparison>, folder: &Path) -> Result<(), Problem> {
    let own = folder.join(PAGES);
    _ = std::fs::remove_dir_all(&own);
    let add = |name: &str, text: Result<String, askama::Error>| {
        let path = own.join(name);
        let written =
            std::fs::create_dir_all(&own).and_then(|()| std::fs::write(&path, text.map_err(std::io::Error::other)?));
        written.map_err(|error| Problem::io("write", &path, error))
    };
    let (pages, mut page_of_test) = (paginate(run), HashMap::new());
    for (number, tests) in (1..).zip(pages.iter().flatten()) {
        page_of_test.extend(tests.iter().map(|test| (test.info.test, number)));
        let cards = tests.iter().map(|test| Card { run, test, files: FROM_PAGES, link: None, with_steps: true });
        let page = StepsPage { run, cards: cards.collect(), number, count: pages.as_ref().map_or(0, Vec::len) };
        add(&format!("{number}.html"), page.render())?;
    }
    if !run.screens.is_empty() {
        add(SCREENS_PAGE, ScreensPage { run, sheet: ContactSheet::new(run, FROM_PAGES) }.render())?;
    }
    for (index, joint) in run.coverages().iter().enumerate().filter(|(_, joint)| joint.only_diagram().is_none()) {
        joint.diagram(folder).into_iter().try_for_each(|diagram| add(&joint_diagram_name(index), Ok(diagram)))?;
    }
    write_atomically(&folder.join(STYLE), style::CSS.as_bytes())?;
    let index = Index::new(run, comparison, folder, Files::At("./"), pages.map(|_| page_of_test));
    save(&folder.join(PAGE), index.render())
}

/// The results and every failure, with the style and the pictures inside.
pub fn single_page(run: &Run, comparison: Option<&Comparison>, folder: &Path) -> Result<String, askama::Error> {
    let embedded = Embedded::choose(run, folder);
    Index::new(run, comparison, folder, Files::Inside(&embedded), Some(HashMap::new())).render()
}

/// The tests of each page, those that need attention first. None if all fit on the first page.
fn paginate<'a>(run: &'a Run<'a>) -> Option<Vec<Vec<&'a TestResult<'a>>>> {
    // A test's heading weighs about as much as a few steps.
    let weight = |test: &TestResult| 3 + test.attempts().map(|it| steps::shown(&it.steps).len()).sum::<usize>();
    let (all, findings) = (run.tests.iter().map(weight).sum::<usize>(), run.needing_attention());
    if all <= MAX_STEPS && findings.len() <= MAX_CARDS {
        return None;
    }
    let is_listed =
        |test: &&TestResult| all <= MAX_STEPS_IN_ALL && matches!(test.status(), Status::Passed | Status::Generated);
    let (mut pages, mut load) = (Vec::<Vec<_>>::new(), MAX_STEPS);
    for test in findings.into_iter().chain(run.tests.iter().filter(is_listed)) {
        if load + weight(test) > MAX_STEPS {
            pages.push(Vec::new());
            load = 0;
        }
        load += weight(test);
        pages.last_mut()?.push(test);
    }
    Some(pages)
}
