//! Lays out `history.html`. Like a run's page, it has no script and no inline style.

use std::collections::BTreeMap;
use std::path::Path;

use askama::Template;

use super::analysis::Analysis;
use super::plot::{Plot, change};
use super::timeline::{History, MeasureHistory, PastResult, TestHistory};
use crate::base::relative_path;
use crate::journal::Status;
use crate::report::files;
use crate::report::html::style::Styled;
use crate::report::wording::{how_many, urgency};

pub(super) const PAGE: &str = "history.html";
pub(super) const STYLE: &str = "history.css";
pub(super) const WORKBOOK: &str = "history.xlsx";

/// The page shows so many of each. It says so, and the workbook has all.
const VERSIONS: usize = 12;
const FLAKIEST: usize = 20;
const MAX_PLOTS: usize = 120;
const MAX_PAST: usize = 500;
const STRIP_RESULTS: usize = 45;
/// A longer list begins folded.
const OPEN_ROWS: usize = 30;
const OPEN_PLOTS: usize = 12;
/// The width of a bar, as a share of its place.
const BAR: f64 = 0.85;

/// The outline of all that has one colour, as the `d` of an SVG path.
type Shapes = BTreeMap<Status, String>;

#[derive(Template)]
#[template(path = "history.html")]
struct Page<'a> {
    history: &'a History,
    analysis: &'a Analysis<'a>,
    bars: Shapes,
    plots: Vec<Plot>,
    /// The address of each run's page, if it has one.
    pages: Vec<Option<String>>,
}

pub(super) fn render(history: &History, analysis: &Analysis, folder: &Path) -> Result<String, askama::Error> {
    let mut measures: Vec<(f64, &MeasureHistory)> = history.measures.iter().map(|it| (change(it), it)).collect();
    measures.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    let plots = measures.iter().take(MAX_PLOTS).filter_map(|(_, measure)| Plot::new(history, measure)).collect();
    let pages = history.runs.iter().map(|run| {
        let page = Some(run.folder.join(files::PAGE)).filter(|page| page.is_file())?;
        Some(format!("./{}", askama::filters::urlencode(relative_path(&page, folder)).ok()?))
    });
    Page { history, analysis, bars: bars(history), plots, pages: pages.collect() }.render()
}

impl<'a> Page<'a> {
    fn tone(&self) -> Status {
        self.analysis.failing.first().map_or(Status::Passed, |group| group.status())
    }

    /// To the test on the page of its run.
    fn link(&self, result: &PastResult) -> Option<String> {
        Some(format!("{}#t{}", self.pages[result.run].as_ref()?, result.test))
    }

    /// The tables of results by version: each with its title, its tests, and whether it begins open.
    fn grids(&self) -> Vec<(&'static str, Vec<&'a TestHistory>, bool)> {
        let has_only_passed = |test: &&TestHistory| {
            let tallies = self.history.by_version(test);
            tallies.iter().rev().take(VERSIONS).all(|tally| tally.worst.is_none_or(|worst| worst == Status::Passed))
        };
        let (steady, others): (Vec<_>, Vec<_>) = self.history.tests.iter().partition(has_only_passed);
        let is_short = steady.len() <= OPEN_ROWS;
        let grids = [("that did not always pass", others, true), ("with nothing but passes here", steady, is_short)];
        grids.into_iter().filter(|(_, tests, _)| !tests.is_empty()).collect()
    }
}

/// A bar for each run, 100 high, with the most urgent results at its foot.
fn bars(history: &History) -> Shapes {
    /// One failure among a thousand tests must still be seen.
    const LEAST_HEIGHT: f64 = 2.0;
    /// Narrower bars would flicker with gaps between them.
    const MAX_WITH_GAPS: usize = 100;
    let (mut shapes, width) = (Shapes::new(), if history.runs.len() <= MAX_WITH_GAPS { BAR } else { 1.0 });
    for (place, run) in history.runs.iter().enumerate() {
        let mut counts: Vec<_> = Status::ALL.into_iter().zip(run.counts).filter(|(_, count)| *count > 0).collect();
        counts.sort_by_key(|(status, _)| urgency(*status));
        let (all, mut foot) = (run.counts.iter().sum::<usize>() as f64, 100.0);
        for (status, count) in counts {
            let top = (foot - (100.0 * count as f64 / all).max(LEAST_HEIGHT)).max(0.0);
            *shapes.entry(status).or_default() += &format!("M{place} {foot:.1}V{top:.1}h{width}V{foot:.1}z");
            foot = top;
        }
    }
    shapes
}

/// A mark for each of a test's latest results. The newest is at the right edge.
fn strip(test: &TestHistory) -> Shapes {
    let mut shapes = Shapes::new();
    for (place, result) in (0..STRIP_RESULTS).rev().zip(test.results.iter().rev()) {
        *shapes.entry(result.status).or_default() += &format!("M{place} 0h.75v1h-.75z");
    }
    shapes
}
