//! Lays out the contact sheet: each screen of a run in each of its languages, side by side.

use askama::Template;
use indexmap::{IndexMap, IndexSet};

use super::pictures::{Files, PictureView};
use crate::journal::ScreenPicture;
use crate::report::run::Run;

#[derive(Template)]
#[template(path = "contact-sheet.html")]
pub(super) struct ContactSheet<'a> {
    /// Each screen's title, with its pictures in the order of the languages.
    screens: Vec<(String, Vec<Figure<'a>>)>,
}

struct Figure<'a> {
    language: &'a str,
    picture: Result<PictureView<'a>, &'static str>,
}

// Its contents are escaped already.
impl askama::filters::HtmlSafe for ContactSheet<'_> {}

impl<'a> ContactSheet<'a> {
    pub fn new(run: &Run<'a>, files: Files) -> ContactSheet<'a> {
        let languages: IndexSet<&str> = run.screens.iter().map(|screen| screen.language.as_str()).collect();
        let mut screens: IndexMap<(&str, &str), Vec<&ScreenPicture>> = IndexMap::new();
        run.screens.iter().for_each(|shown| screens.entry((&shown.device, &shown.screen)).or_default().push(shown));
        let row = |((device, screen), seen): ((&str, &str), Vec<&'a ScreenPicture>)| {
            let figure = |&language: &&'a str| {
                // Each rig, and each run that was merged, has a picture of its own.
                let mut seen = seen.iter().filter(|shown| shown.language == language).peekable();
                let why = if seen.peek().is_some() { "no picture was kept" } else { "no test came here" };
                Figure {
                    language,
                    picture: seen.find_map(|it| files.picture("screen", &it.screen, &it.picture)).ok_or(why),
                }
            };
            let title = if run.has_several_devices() { format!("{screen}, on device {device}") } else { screen.into() };
            (title, languages.iter().map(figure).collect())
        };
        ContactSheet { screens: screens.into_iter().map(row).collect() }
    }
}
