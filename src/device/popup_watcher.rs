//! Keeps what is known about one pop-up between frames.

use std::sync::Arc;

use super::frame_query::FrameQuery;
use super::step_result::{StepResult, caught};
use crate::gui_map::Popup;
use crate::vision::{Picture, differs};

/// A test goes round a few screens, and each needs to be read only once to know that it is no pop-up.
const CLEAR_VIEWS_KEPT: usize = 12;

/// Watches for one pop-up.
pub(super) struct PopupWatcher {
    pub(super) popup: Arc<Popup>,
    /// Its place without it, the latest first, and the text that was looked for there.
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

/// A poor picture may not prove a pop-up absent. That is no reason to press, nor to stop a test.
pub(super) fn is_clearly_there(query: &mut FrameQuery, popup: &Popup) -> StepResult<bool> {
    Ok(caught(query.is_there(&popup.shows))? == Ok(true))
}
