//! Writes the web page of an exploration: its findings, the model's diagram, and each screen with its picture.

use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::actions::Status;
use super::record::Record;
use crate::gui_map::GuiMap;
use crate::mapping::Reference;
use crate::vision;

pub const PAGE: &str = "explored.html";

#[derive(Template)]
#[template(path = "explored.html")]
pub struct Page<'a> {
    summary: &'a str,
    sections: &'a [(&'a str, &'a [String])],
    /// SVG, in which every text is escaped.
    diagram: &'a str,
    screens: Vec<Card<'a>>,
}

struct Card<'a> {
    name: &'a str,
    /// A JPEG file, in Base64.
    picture: Option<String>,
    actions: Vec<Row<'a>>,
}

struct Row<'a> {
    label: String,
    /// The numbers and names of the screens that it leads to.
    targets: Vec<(usize, &'a str)>,
    remark: String,
}

impl<'a> Page<'a> {
    pub fn new(
        record: &'a Record,
        map: &GuiMap,
        summary: &'a str,
        sections: &'a [(&'a str, &'a [String])],
        diagram: &'a str,
    ) -> Page<'a> {
        let card = |index: usize| {
            let screen = &record.screens[index];
            let picture = Reference::of(map, &screen.name).picture(map).and_then(|it| vision::jpeg(&it.image).ok());
            let actions = (0..screen.actions.len()).filter_map(|action| row(record, index, action)).collect();
            Card { name: &screen.name, picture: picture.map(|jpeg| BASE64_STANDARD.encode(jpeg)), actions }
        };
        Page { summary, sections, diagram, screens: (0..record.screens.len()).map(card).collect() }
    }
}

fn row(record: &Record, screen: usize, index: usize) -> Option<Row<'_>> {
    let (action, outcomes) = (&record.screens[screen].actions[index], record.outcomes(screen, index));
    let others = outcomes.clone().filter_map(|it| it.to.filter(|to| *to != screen));
    let mut targets: Vec<(usize, &str)> = others.map(|to| (to, record.screens[to].name.as_str())).collect();
    targets.sort();
    targets.dedup();
    let remark = match &action.status {
        Status::Reserve => return None,
        Status::Tried if outcomes.clone().next().is_none() => return None,
        Status::Tried if !targets.is_empty() => String::new(),
        Status::Tried if outcomes.clone().any(|it| it.to.is_some()) => "changes this screen".into(),
        Status::Tried => "no visible effect".into(),
        Status::Skipped => "skipped, since others like it were tried".into(),
        Status::LeftOut(why) => format!("left out: {why}"),
        Status::Open | Status::Missed => "not tried".into(),
    };
    Some(Row { label: action.label(), targets, remark })
}
