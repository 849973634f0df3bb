//! Puts a run's pictures on a page, as links or inside it, with the object and the presses marked.

use std::collections::HashSet;
use std::path::Path;

use askama::Template;
use base64::Engine;

use crate::base::{Point, Rect};
use crate::journal::StepRecord;
use crate::report::run::Run;

/// Of the pictures in a single page. Each encoding adds a third, so as an attachment it stays below the usual 25 MB.
const MAX_EMBEDDED_BYTES: u64 = 12_000_000;

/// How a page gets at the run's files.
#[derive(Clone, Copy)]
pub(super) enum Files<'a> {
    /// The path from the page to the run's folder.
    At(&'a str),
    Inside(&'a Embedded<'a>),
}

/// The pictures that are copied into a single page.
pub(super) struct Embedded<'a> {
    folder: &'a Path,
    chosen: HashSet<&'a str>,
    /// How many found no room.
    pub left_out: usize,
}

impl<'a> Embedded<'a> {
    /// The objects come first, since they are small and show what was judged. Then the screens, and the contact sheet.
    pub fn choose(run: &'a Run<'a>, folder: &'a Path) -> Embedded<'a> {
        let findings = run.needing_attention().into_iter().flat_map(|test| test.deciding_attempt().findings());
        let (crops, screens): (Vec<_>, Vec<_>) = findings.map(|it| (&it.step.crop, &it.step.screen)).unzip();
        let files = crops.into_iter().chain(screens).chain(run.screens.iter().map(|screen| &screen.picture));
        let (mut embedded, mut bytes) = (Embedded { folder, chosen: HashSet::new(), left_out: 0 }, 0);
        for file in files.flatten() {
            bytes += folder.join(file).metadata().map_or(0, |file| file.len());
            match bytes <= MAX_EMBEDDED_BYTES {
                true => _ = embedded.chosen.insert(file),
                false => embedded.left_out += usize::from(!embedded.chosen.contains(file.as_str())),
            }
        }
        embedded
    }
}

pub(super) fn data_url(kind: &str, bytes: &[u8]) -> String {
    format!("data:image/{kind};base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// A picture, which a click enlarges.
#[derive(Template)]
#[template(path = "shot.html")]
pub(super) struct PictureView<'a> {
    class: &'static str,
    alt: &'a str,
    /// The file, and its address. There is no address if a single page has no room for it.
    file: Option<(&'a str, Option<String>)>,
    /// The part of the screen that it shows, if something is to be drawn over it.
    frame: Option<Rect>,
    area: Option<Rect>,
    touches: &'a [Point],
}

// Its contents are escaped already.
impl askama::filters::HtmlSafe for PictureView<'_> {}

impl Files<'_> {
    pub fn link(&self, file: &str) -> Option<String> {
        let Files::At(way) = self else { return None };
        Some(format!("{way}{}", askama::filters::urlencode(file).ok()?))
    }

    fn source(&self, file: &str) -> Option<String> {
        let Files::Inside(Embedded { folder, chosen, .. }) = self else { return self.link(file) };
        let kind = if file.ends_with(".png") { "png" } else { "jpeg" };
        Some(data_url(kind, &std::fs::read(folder.join(chosen.get(file)?)).ok()?))
    }

    pub fn picture<'a>(&self, class: &'static str, alt: &'a str, file: &'a Option<String>) -> Option<PictureView<'a>> {
        let file = Some(file.as_deref().map(|file| (file, self.source(file)))?);
        Some(PictureView { class, alt, file, frame: None, area: None, touches: &[] })
    }

    /// Titles and links: the last seconds before a failure, and the step's place in the video.
    pub fn films(&self, step: &StepRecord) -> Vec<(&'static str, String)> {
        let clip = step.clip.as_ref().and_then(|clip| Some(("last seconds", self.link(clip)?)));
        let video =
            step.video.as_ref().and_then(|at| Some(("video", format!("{}#t={:.1}", self.link(&at.file)?, at.seconds))));
        clip.into_iter().chain(video).collect()
    }

    /// The object, with the presses if they were all on it.
    pub fn crop<'a>(&self, step: &'a StepRecord) -> Option<PictureView<'a>> {
        let shows_presses = step.crop_area.is_some_and(|area| step.touches.iter().all(|&at| area.holds(at)));
        let frame = step.crop_area.filter(|_| shows_presses && !step.touches.is_empty());
        Some(PictureView { frame, touches: &step.touches, ..self.picture("crop", "the object", &step.crop)? })
    }

    pub fn screen<'a>(&self, step: &'a StepRecord) -> Option<PictureView<'a>> {
        let (picture, frame) =
            (self.picture("screen", "the whole screen", &step.screen)?, step.size.map(|it| it.rect()));
        Some(PictureView { frame, area: step.area, touches: &step.touches, ..picture })
    }
}

/// The presses of a step on an outline of the screen.
pub(super) fn outline(step: &StepRecord) -> Option<PictureView<'_>> {
    let (alt, frame) = ("where the finger pressed", Some(step.size.filter(|_| !step.touches.is_empty())?.rect()));
    Some(PictureView { class: "outline", alt, file: None, frame, area: None, touches: &step.touches })
}
