//! Defines one change to a screen of a GUI map, and makes it in the map's file.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::element::{Element, box_json};
use crate::base::{Problem, Rect, TomlFile};
use crate::vision::FoundText;

/// Begins the comment on an entry that a person should look at.
const REVIEW: &str = "# review: ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Object,
    /// The text by which the screen is recognised.
    Shows,
    Keyboard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    New,
    Moved,
    /// The earlier picture of the screen showed it, and its label is no longer there. It is removed.
    Gone,
    /// It was not recognised, which does not prove that it has gone. It stays, with a comment.
    Unseen,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub subject: Subject,
    pub kind: ChangeKind,
    pub name: String,
    pub old: Option<Rect>,
    pub new: Option<Rect>,
    /// All its settings after the change, with null for one that it loses. Nothing if it is gone or unseen.
    pub entry: Option<Json>,
    /// What a person should look at.
    pub review: Option<String>,
}

impl Change {
    pub(super) fn of_object(kind: ChangeKind, name: &str) -> Change {
        Change { subject: Subject::Object, kind, name: name.into(), old: None, new: None, entry: None, review: None }
    }

    pub fn adding(element: &Element) -> Change {
        let (new, entry, review) = (Some(element.area), Some(element.entry()), element.review.clone());
        Change { new, entry, review, ..Change::of_object(ChangeKind::New, &element.name) }
    }

    /// Makes a text the one by which a screen is recognised.
    pub fn showing(text: &FoundText, screen: Rect) -> Change {
        let within = Rect::around(text.area.centre(), text.area.width + 2.0 * text.area.height, 2.0 * text.area.height);
        let within = within.clipped(screen);
        let entry = Some(json!({ "shows": text.text, "within": box_json(within) }));
        Change { subject: Subject::Shows, new: Some(within), entry, ..Change::of_object(ChangeKind::New, &text.text) }
    }

    /// Keeps the comments and the order of the file. It does not save it.
    pub fn apply(&self, file: &mut TomlFile, screen: &str) -> Result<(), Problem> {
        let patch = match (self.subject, &self.entry) {
            (Subject::Object, None) if self.kind == ChangeKind::Unseen => json!({}),
            (Subject::Object, entry) => json!({ "screen": { screen: { "objects": { &self.name: entry } } } }),
            (Subject::Shows, entry) => json!({ "screen": { screen: entry } }),
            (Subject::Keyboard, entry) => json!({ "keyboard": { &self.name: entry } }),
        };
        patch.as_object().map_or(Ok(()), |patch| file.merge(patch))?;
        if let Some(why) = self.review.as_ref().filter(|_| self.subject == Subject::Object) {
            self.comment(file, screen, why);
        }
        Ok(())
    }

    /// A comment that the tester has written is left as it is.
    fn comment(&self, file: &mut TomlFile, screen: &str, why: &str) {
        let entry = file.table_mut(&["screen", screen, "objects"]).and_then(|objects| objects.get_mut(&self.name));
        let Some(decor) = entry.and_then(|entry| entry.as_value_mut()).map(|value| value.decor_mut()) else { return };
        let old = decor.suffix().and_then(|suffix| suffix.as_str()).unwrap_or_default().trim();
        if old.is_empty() || old.starts_with(REVIEW) {
            decor.set_suffix(format!("   {REVIEW}{why}"));
        }
    }
}
