//! Looks for one pop-up, and remembers the pictures in which it was not there.

use std::sync::Arc;

use super::frame_query::FrameQuery;
use super::step_result::{StepResult, caught};
use crate::gui_map::Popup;
use crate::vision::{Picture, differs};

/// A test visits a few screens again and again. Each is read only once to know that it has no pop-up.
const CLEAR_VIEWS_KEPT: usize = 12;

pub(super) struct PopupWatcher {
    pub(super) popup: Arc<Popup>,
    /// Pictures of its place without it, the latest first, each with the text that was searched for.
    clear_views: Vec<(Picture, String)>,
}

impl PopupWatcher {
    pub fn new(popup: &Arc<Popup>) -> PopupWatcher {
        PopupWatcher { popup: popup.clone(), clear_views: Vec::new() }
    }

    pub(super) fn sees_it(&mut self, query: &mut FrameQuery) -> StepResult<bool> {
        let text = query.expand(self.popup.shows.text.as_deref().unwrap_or_default())?;
        let is_known =
            |(view, sought): &(Picture, String)| *sought == text && !differs(view, query.picture, query.area);
        let view = match self.clear_views.iter().position(is_known) {
            Some(known) => self.clear_views.remove(known),
            None if is_clearly_there(query, &self.popup)? => return Ok(true),
            None => (query.picture.clone(), text),
        };
        self.clear_views.insert(0, view);
        self.clear_views.truncate(CLEAR_VIEWS_KEPT);
        Ok(false)
    }
}

/// Doubt counts as no: a poor picture is no reason to press, and no reason to stop a test.
pub(super) fn is_clearly_there(query: &mut FrameQuery, popup: &Popup) -> StepResult<bool> {
    Ok(caught(query.is_there(&popup.shows))? == Ok(true))
}
