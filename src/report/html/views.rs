//! Draws the parts of a page: a test's card, its steps, and a picture with the object and the presses marked.

use std::path::Path;

use askama::Template;
use base64::Engine;

use crate::base::{Point, Rect};
use crate::journal::{Phase, Status, StepKind, StepRecord};
use crate::report::run::{Attempt, Run, TestResult};
use crate::report::wording::{Marked, duration, expected_and_seen, status_of, title};

/// How a page gets at the run's files.
#[derive(Clone, Copy)]
pub(super) enum Files<'a> {
    /// The path from the page to the run's folder.
    At(&'a str),
    /// The run's folder. Pictures are copied into the page.
    Inside(&'a Path),
}

impl Files<'_> {
    pub fn link(&self, file: &str) -> Option<String> {
        let Files::At(way) = self else { return None };
        Some(format!("{way}{}", askama::filters::urlencode(file).ok()?))
    }

    pub fn source(&self, file: &str) -> Option<String> {
        let Files::Inside(folder) = self else { return self.link(file).filter(|_| !file.is_empty()) };
        let kind = if file.ends_with(".svg") { "svg+xml" } else { "jpeg" };
        let bytes = std::fs::read(folder.join(file)).ok()?;
        Some(format!("data:image/{kind};base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes)))
    }

    /// Titles and links: the last seconds before a failure, and the step's place in the video.
    fn films(&self, step: &StepRecord) -> Vec<(&'static str, String)> {
        let clip = step.clip.as_ref().and_then(|clip| Some(("last seconds", self.link(clip)?)));
        let video =
            step.video.as_ref().and_then(|at| Some(("video", format!("{}#t={:.1}", self.link(&at.file)?, at.seconds))));
        clip.into_iter().chain(video).collect()
    }

    /// The object, with the presses if they were all on it.
    fn crop<'a>(&self, step: &'a StepRecord) -> Option<PictureView<'a>> {
        let source = step.crop.as_ref().and_then(|crop| self.source(crop));
        let shows_presses = step.crop_area.is_some_and(|area| step.touches.iter().all(|&at| area.holds(at)));
        let frame = step.crop_area.filter(|_| shows_presses && !step.touches.is_empty());
        Some(PictureView {
            class: "crop",
            alt: "the object",
            source: Some(source?),
            frame,
            area: None,
            touches: &step.touches,
        })
    }

    fn screen<'a>(&self, step: &'a StepRecord) -> Option<PictureView<'a>> {
        let (source, frame) = (Some(self.source(step.screen.as_ref()?)?), step.size.map(|size| size.rect()));
        Some(PictureView {
            class: "screen",
            alt: "the whole screen",
            source,
            frame,
            area: step.area,
            touches: &step.touches,
        })
    }
}

/// The presses of a step on an outline of the screen.
fn outline(step: &StepRecord) -> Option<PictureView<'_>> {
    let frame = Some(step.size.filter(|_| !step.touches.is_empty())?.rect());
    Some(PictureView {
        class: "outline",
        alt: "where the finger pressed",
        source: None,
        frame,
        area: None,
        touches: &step.touches,
    })
}

pub(super) fn class(status: &Status) -> String {
    status.word().replace(' ', "-")
}

/// Each with its number. A very long attempt shows its start, and the way to its end or its failure.
pub(super) fn shown_steps<'a>(attempt: &Attempt<'a>) -> Vec<(usize, &'a StepRecord)> {
    const START: usize = 100;
    const END: usize = 300;
    let count = attempt.steps.len();
    let end = attempt
        .steps
        .iter()
        .position(|step| !step.passed())
        .map_or(count, |first_failed_step| count.min(first_failed_step + END / 3));
    let (start, again) = (count.min(START), end.saturating_sub(END).max(count.min(START)));
    (0..start).chain(again..end.max(again)).map(|place| (place + 1, attempt.steps[place])).collect()
}

#[derive(Template)]
#[template(path = "shot.html")]
struct PictureView<'a> {
    class: &'static str,
    alt: &'static str,
    source: Option<String>,
    /// The part of the screen that it shows, if something is to be drawn over it.
    frame: Option<Rect>,
    area: Option<Rect>,
    touches: &'a [Point],
}

#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for (text, marked) in pieces %}{% if marked %}<mark>{{ text }}</mark>{% else %}{{ text }}{% endif %}{% endfor %}"
)]
struct Text {
    pieces: Marked,
}

fn texts(step: &StepRecord) -> (Text, Text) {
    expected_and_seen(step).map(|pieces| Text { pieces }).into()
}

/// A test at a glance, with what decided it.
#[derive(Template)]
#[template(path = "card.html")]
pub(super) struct Card<'a> {
    pub run: &'a Run<'a>,
    pub test: &'a TestResult<'a>,
    pub files: Files<'a>,
    /// To its steps on another page.
    pub link: Option<String>,
    pub with_steps: bool,
}

impl<'a> Card<'a> {
    fn listing(&self) -> Listing<'a> {
        Listing { test: self.test, files: self.files }
    }
}

/// The steps of each attempt of a test.
#[derive(Template)]
#[template(path = "steps.html")]
pub(super) struct Listing<'a> {
    pub test: &'a TestResult<'a>,
    pub files: Files<'a>,
}

fn phase(step: &StepRecord) -> &'static str {
    match step.phase {
        Phase::Setup => "setup",
        Phase::Test => "",
        Phase::Teardown => "teardown",
    }
}

// Their contents are escaped already.
impl askama::filters::HtmlSafe for PictureView<'_> {}
impl askama::filters::HtmlSafe for Text {}
impl askama::filters::HtmlSafe for Card<'_> {}
impl askama::filters::HtmlSafe for Listing<'_> {}
