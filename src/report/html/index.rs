//! Lays out the first page of a run: its totals, what broke, its requirements, all its tests and its measures.

use std::collections::HashMap;
use std::path::Path;

use askama::Template;

use super::card::Card;
use super::contact_sheet::ContactSheet;
use super::pictures::{Files, data_url};
use super::steps::Attempts;
use super::style::{CSS, Styled};
use crate::journal::{Status, TestId};
use crate::report::compare::Comparison;
use crate::report::coverage::JointCoverage;
use crate::report::files::{PAGES, device_logs};
use crate::report::measures::{Measure, measures};
use crate::report::overview::Group;
use crate::report::requirements::Matrix;
use crate::report::run::Run;
use crate::report::test_result::TestResult;
use crate::report::wording::{duration, first_line, full_name, how_many};

/// The other tests that need attention get a row that links their card. A single page has every card.
pub(super) const MAX_CARDS: usize = 50;
/// A longer list begins folded.
const OPEN_ROWS: usize = 100;
pub(super) const SCREENS_PAGE: &str = "screens.html";

pub(super) fn joint_diagram_name(index: usize) -> String {
    format!("coverage-{}.svg", index + 1)
}

#[derive(Template)]
#[template(path = "index.html")]
pub(super) struct Index<'a> {
    run: &'a Run<'a>,
    comparison: Option<&'a Comparison>,
    folder: &'a Path,
    sections: Vec<Section<'a>>,
    matrix: Matrix<'a>,
    measures: Vec<Measure<'a>>,
    files: Files<'a>,
    /// For a long run, the page that has each test's steps.
    pages: Option<HashMap<TestId, usize>>,
}

/// Tests that need attention, and stand together.
struct Section<'a> {
    /// None for a test that is alone with its cause.
    heading: Option<String>,
    cards: Vec<&'a TestResult<'a>>,
    rows: Vec<&'a TestResult<'a>>,
}

/// One status's part of the bar, which is 1000 long.
struct Share {
    status: Status,
    count: usize,
    start: f64,
    length: f64,
}

/// Every cause gets a card before any gets a second.
fn sections<'a>(run: &'a Run<'a>, most_cards: usize) -> Vec<Section<'a>> {
    let causes = run.causes();
    let (mut spare, mut sections) = (most_cards.saturating_sub(causes.len()), Vec::<Section>::new());
    for (place, mut group) in causes.into_iter().enumerate() {
        let heading = (group.tests.len() > 1).then(|| format!("{} tests: {}", group.tests.len(), group.cause));
        let further = spare.min(group.tests.len() - 1);
        spare -= further;
        let rows = group.tests.split_off(usize::from(place < most_cards) + further);
        match sections.last_mut() {
            Some(last) if heading.is_none() && last.heading.is_none() && last.cards.is_empty() => {
                last.rows.extend(rows)
            }
            _ => sections.push(Section { heading, cards: group.tests, rows }),
        }
    }
    sections
}

impl<'a> Index<'a> {
    pub fn new(
        run: &'a Run,
        comparison: Option<&'a Comparison>,
        folder: &'a Path,
        files: Files<'a>,
        pages: Option<HashMap<TestId, usize>>,
    ) -> Self {
        let sections = sections(run, if matches!(files, Files::Inside(_)) { usize::MAX } else { MAX_CARDS });
        Index { run, comparison, folder, sections, matrix: Matrix::of(run), measures: measures(run), files, pages }
    }

    fn is_single(&self) -> bool {
        matches!(self.files, Files::Inside(_))
    }

    fn pictures_left_out(&self) -> usize {
        if let Files::Inside(embedded) = self.files { embedded.left_out } else { 0 }
    }

    fn leaves_steps_out(&self) -> bool {
        self.pages.is_some() && self.run.tests.iter().any(|test| test.status().is_good() && self.link(test).is_none())
    }

    fn card(&self, test: &'a TestResult) -> Card<'a> {
        Card { run: self.run, test, files: self.files, link: self.link(test), with_steps: self.pages.is_none() }
    }

    fn attempts(&self, test: &'a TestResult) -> Attempts<'a> {
        Attempts { run: self.run, test, files: self.files }
    }

    fn contact_sheet(&self) -> ContactSheet<'a> {
        ContactSheet::new(self.run, self.files)
    }

    /// To the test's steps, if they are on another page.
    fn link(&self, test: &TestResult) -> Option<String> {
        Some(format!("{PAGES}/{}.html#t{}", self.pages.as_ref()?.get(&test.info.test)?, test.info.test))
    }

    /// Titles and addresses.
    fn logs(&self) -> Vec<(String, String)> {
        let logs: Vec<String> = device_logs(self.folder).iter().filter_map(|log| self.files.link(log)).collect();
        let title = |number| if logs.len() == 1 { "Device log".into() } else { format!("Device log {number}") };
        (1..).zip(&logs).map(|(number, link)| (title(number), link.clone())).collect()
    }

    /// The address of a model's diagram.
    fn diagram(&self, index: &usize, joint: &JointCoverage) -> Option<String> {
        let drawn = joint.diagram(self.folder)?;
        let file = joint.only_diagram().map_or_else(|| format!("{PAGES}/{}", joint_diagram_name(*index)), String::from);
        Some(self.files.link(&file).unwrap_or_else(|| data_url("svg+xml", drawn.as_bytes())))
    }

    fn shares(&self) -> Vec<Share> {
        let (each, mut end) = (1000.0 / self.run.tests.len().max(1) as f64, 0.0);
        let always = [Status::Passed, Status::Failed, Status::Flaky, Status::NotRun];
        let share = |status| {
            let (count, start) = (self.run.count(status), end);
            end += count as f64 * each;
            (count > 0 || always.contains(&status)).then_some(Share { status, count, start, length: end - start })
        };
        Status::ALL.into_iter().filter_map(share).collect()
    }

    fn counts(&self, group: &Group) -> Vec<(Status, usize)> {
        Status::ALL.into_iter().map(|status| (status, group.count(status))).filter(|(_, count)| *count > 0).collect()
    }
}
