//! Writes `index.html`. Its style sheet and pictures are separate files, since Jenkins allows no script and nothing
//! inline. The steps of a long run go to pages of their own, so that every page opens quickly.

mod views;

use std::collections::HashMap;
use std::path::Path;

use askama::Template;

use super::compare::Comparison;
use super::files::{PAGE, PAGES, STYLE, save};
use super::measures::{Measure, measures};
use super::overview::Group;
use super::run::{Run, TestResult};
use super::wording::{duration, first_line, full_name};
use crate::base::Problem;
use crate::journal::{Status, TestId};
use views::{Card, Files, Listing, class};

const CSS: &str = include_str!("../templates/report.css");
/// On one page. Where scripts are forbidden, a browser loads every picture at once.
const MAX_STEPS: usize = 1_500;
/// With more steps than this in a run, only tests that need attention list theirs.
const MAX_STEPS_IN_ALL: usize = 50_000;
const MAX_CARDS: usize = 50;
/// Of any other list but that of all tests.
const MAX_ROWS: usize = 500;

#[derive(Template)]
#[template(path = "index.html")]
struct Index<'a> {
    run: &'a Run<'a>,
    comparison: Option<&'a Comparison>,
    findings: Vec<&'a TestResult<'a>>,
    measures: Vec<Measure<'a>>,
    files: Files<'a>,
    /// For a long run, the page that has each test's steps.
    pages: Option<HashMap<TestId, usize>>,
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    run: &'a Run<'a>,
    tests: &'a [&'a TestResult<'a>],
    /// From 1.
    number: usize,
    count: usize,
}

impl<'a> Index<'a> {
    fn new(
        run: &'a Run,
        comparison: Option<&'a Comparison>,
        files: Files<'a>,
        pages: Option<HashMap<TestId, usize>>,
    ) -> Self {
        Index { run, comparison, findings: run.findings(), measures: measures(run), files, pages }
    }

    fn is_single(&self) -> bool {
        matches!(self.files, Files::Inside(_))
    }

    fn leaves_steps_out(&self) -> bool {
        self.pages.is_some() && self.run.tests.iter().any(|test| test.status().is_good() && self.link(test).is_none())
    }

    fn card(&self, test: &'a TestResult) -> Card<'a> {
        Card {
            run: self.run,
            test,
            files: self.files,
            link: self.link(test).filter(|_| self.pages.is_some()),
            with_steps: self.pages.is_none(),
        }
    }

    fn listing(&self, test: &'a TestResult) -> Listing<'a> {
        Listing { test, files: self.files }
    }

    /// To the test's steps, if they are on another page.
    fn link(&self, test: &TestResult) -> Option<String> {
        Some(format!("{PAGES}/{}.html#t{}", self.pages.as_ref()?.get(&test.info.test)?, test.info.test))
    }

    /// Each status with its count, and the start and length of its part of a bar that is 1000 long.
    fn shares(&self) -> Vec<(Status, usize, f64, f64)> {
        let (each, mut start) = (1000.0 / self.run.tests.len().max(1) as f64, 0.0);
        let always = [Status::Passed, Status::Failed, Status::Flaky, Status::NotRun];
        let share = |status| {
            let (count, from) = (self.run.count(status), start);
            start += count as f64 * each;
            (count > 0 || always.contains(&status)).then_some((status, count, from, start - from))
        };
        Status::ALL.into_iter().filter_map(share).collect()
    }

    fn counts(&self, group: &Group) -> Vec<(Status, usize)> {
        Status::ALL.into_iter().map(|status| (status, group.count(status))).filter(|(_, count)| *count > 0).collect()
    }
}

impl<'a> Page<'a> {
    fn card(&self, test: &'a TestResult) -> Card<'a> {
        Card { run: self.run, test, files: Files::At("../"), link: None, with_steps: true }
    }
}

pub(super) fn write(run: &Run, comparison: Option<&Comparison>, folder: &Path) -> Result<(), Problem> {
    let pages = paginate(run);
    let own = folder.join(PAGES);
    _ = std::fs::remove_dir_all(&own);
    for (number, tests) in (1..).zip(pages.iter().flatten()) {
        let page = Page { run, tests, number, count: pages.as_ref().map_or(0, Vec::len) }.render();
        let path = own.join(format!("{number}.html"));
        let written =
            std::fs::create_dir_all(&own).and_then(|()| std::fs::write(&path, page.map_err(std::io::Error::other)?));
        written.map_err(|error| Problem::io("write", &path, error))?;
    }
    let numbered = |pages: Vec<Vec<&TestResult>>| {
        (1..)
            .zip(pages)
            .flat_map(|(number, tests)| tests.into_iter().map(move |test| (test.info.test, number)))
            .collect()
    };
    crate::base::write_atomically(&folder.join(STYLE), CSS.as_bytes())?;
    save(&folder.join(PAGE), Index::new(run, comparison, Files::At("./"), pages.map(numbered)).render())
}

/// The results and the failures, with the style and the pictures inside.
pub fn single_page(run: &Run, comparison: Option<&Comparison>, folder: &Path) -> Result<String, askama::Error> {
    Index::new(run, comparison, Files::Inside(folder), Some(HashMap::new())).render()
}

/// The tests of each page, those that need attention first. None if all fit on the first page.
fn paginate<'a>(run: &'a Run<'a>) -> Option<Vec<Vec<&'a TestResult<'a>>>> {
    // A test's heading weighs about as much as a few steps.
    let weight =
        |test: &TestResult| 3 + test.attempts().map(|attempt| views::shown_steps(attempt).len()).sum::<usize>();
    let (all, findings) = (run.tests.iter().map(weight).sum::<usize>(), run.findings());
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
