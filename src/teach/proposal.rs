//! Maps or repairs a whole screen as `tapsheet map` does, and saves the changes that the tester accepts.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::history::History;
use super::refusal::{Answer, Concern};
use super::setup::Setup;
use super::{maps, workbooks};
use crate::base::{Problem, TomlFile, counted};
use crate::gui_map::GuiMap;
use crate::mapping::{Change, ChangeKind, Proposal, Reference};
use crate::vision::{Picture, Reader, jpeg};

/// A proposal that waits for the tester.
pub struct OpenProposal {
    /// Tells it from one that another window shows.
    pub id: u32,
    proposal: Proposal,
    picture: Picture,
    /// The map that it was made for, and the text of its file.
    map: Arc<GuiMap>,
    text: String,
}

fn data_url(picture: &Picture) -> Option<String> {
    Some(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg(&picture.image).ok()?)))
}

pub fn outdated() -> Problem {
    Problem::new("these changes are out of date").help("cancel them, and look at the screen again")
}

impl OpenProposal {
    pub fn new(setup: &Setup, screen: &str, picture: Picture, reader: &mut Reader) -> Answer<OpenProposal> {
        let map = setup.map()?;
        let (text, proposal) = (TomlFile::open(&map.path)?.text(), Proposal::new(&map, screen, &picture, reader)?);
        Ok(OpenProposal { id: fastrand::u32(..), proposal, picture, map, text })
    }

    /// Each change with the tests that it touches, and the screen's picture as it was and as it is.
    pub fn described(&self, setup: &Setup) -> serde_json::Value {
        let OpenProposal { id, proposal: Proposal { screen, changes, unchanged }, picture, map, .. } = self;
        let is_repair = changes.iter().any(|change| change.kind != ChangeKind::New);
        let books = if is_repair { workbooks::open_all(&setup.project) } else { Vec::new() };
        let with_tests = |change: &Change| {
            let mut described = json!(change);
            described["tests"] = change.tests(&books, map, screen).into();
            described
        };
        json!({
            "id": id,
            "screen": screen,
            "changes": changes.iter().map(with_tests).collect::<Vec<_>>(),
            "unchanged": unchanged,
            "old": Reference::of(map, screen).picture(map).as_ref().and_then(data_url),
            "new": data_url(picture),
        })
    }

    /// `accepted` says of each change whether to make it.
    pub fn accept(&self, setup: &Setup, accepted: &[bool], despite: &[Concern]) -> Answer<()> {
        let OpenProposal { proposal: Proposal { screen, changes, .. }, picture, map, text, .. } = self;
        let mut file = TomlFile::open(&setup.map()?.path)?;
        if file.path != map.path || file.text() != *text || accepted.len() != changes.len() {
            return Err(outdated().into());
        }
        let those = |wanted: bool| changes.iter().zip(accepted).filter(move |it| *it.1 == wanted).map(|it| it.0);
        those(true).try_for_each(|change| change.apply(&mut file, screen))?;
        let new = GuiMap::draft(&setup.project, file.path.clone(), file.text())?;
        maps::validate(setup, map, &new, despite)?;
        // An object whose move was left out is still where the earlier picture shows it.
        let fits_picture = those(false).all(|change| matches!(change.kind, ChangeKind::New | ChangeKind::Unseen));
        let reference = Reference::of(map, screen);
        let label = format!("Accept {} to the screen {screen}", counted(those(true).count() as u64, "change"));
        Ok(History::of(&setup.project).record(&label, &[file.path.clone(), reference.path.clone()], || {
            file.save()?;
            if fits_picture { reference.save(picture, &new, screen) } else { Ok(()) }
        })?)
    }
}
