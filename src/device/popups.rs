//! Dismisses the pop-ups that the map knows, and says so.

use std::sync::Arc;

use super::{Attempt, Device, Sight, caught};
use crate::base::Verdict;
use crate::gui_map::Popup;
use crate::rig::Feed;
use crate::vision::{Picture, differs};

/// In one step. More means that one keeps coming back, or that its button does nothing.
const MOST_DISMISSALS: usize = 4;

/// A test goes round a few screens, and each needs to be read only once to know that it is no pop-up.
const CLEAR_VIEWS_KEPT: usize = 12;

/// Watches for one pop-up.
pub(super) struct Lookout {
    popup: Arc<Popup>,
    /// Its place without it, the latest first, and the text that was looked for there.
    clear_views: Vec<(Picture, String)>,
}

impl Lookout {
    pub fn new(popup: &Arc<Popup>) -> Lookout {
        Lookout { popup: popup.clone(), clear_views: Vec::new() }
    }

    fn sees_it(&mut self, sight: &mut Sight) -> Attempt<bool> {
        let text = sight.expand(self.popup.shows.text.as_deref().unwrap_or_default())?;
        let is_known =
            |(view, sought): &(Picture, String)| *sought == text && !differs(view, sight.picture, sight.area);
        let view = match self.clear_views.iter().position(is_known) {
            Some(known) => self.clear_views.remove(known),
            None if is_plainly_there(sight, &self.popup)? => return Ok(true),
            None => (sight.picture.clone(), text),
        };
        self.clear_views.insert(0, view);
        self.clear_views.truncate(CLEAR_VIEWS_KEPT);
        Ok(false)
    }
}

/// A poor picture may not prove a pop-up absent. That is no reason to press, nor to stop a test.
fn is_plainly_there(sight: &mut Sight, popup: &Popup) -> Attempt<bool> {
    Ok(caught(sight.is_there(&popup.shows))? == Ok(true))
}

impl Device {
    /// Whether there was one.
    pub(super) fn dismiss_popups(&mut self) -> Attempt<bool> {
        if self.screen.feed() == Feed::Still {
            return Ok(false);
        }
        // Dismissing is itself looking and touching, which must not look for pop-ups again.
        let Some(mut popups) = self.popups.take() else { return Ok(false) };
        let dismissed = popups.iter_mut().try_fold(false, |any, popup| Ok(self.dismiss(popup)? || any));
        self.popups = Some(popups);
        dismissed
    }

    fn dismiss(&mut self, lookout: &mut Lookout) -> Attempt<bool> {
        let popup = lookout.popup.clone();
        // A test that has come to the pop-up as to a screen wants to check it.
        if self.current == popup.shows.text {
            return Ok(false);
        }
        let look = self.look_for(&popup.shows);
        if caught(self.observe(look.at_a_glance(), |sight| lookout.sees_it(sight)))? != Ok(true) {
            return Ok(false);
        }
        self.dismissals += 1;
        if self.dismissals > MOST_DISMISSALS {
            return Err(Verdict::failed(format!("the pop-up \"{}\" keeps coming back", popup.name)).into());
        }
        let way_was_clear = self.way_is_clear;
        self.press(&popup.dismiss)?;
        self.way_is_clear = way_was_clear;
        self.observe(look, |sight| match is_plainly_there(sight, &popup)? {
            true => Err(Verdict::failed(format!("the pop-up \"{}\" does not go away", popup.name)).into()),
            false => Ok(()),
        })?;
        self.note(format!("dismissed the pop-up \"{}\"", popup.name));
        Ok(true)
    }
}
