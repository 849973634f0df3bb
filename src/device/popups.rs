//! Dismisses the pop-ups that the map knows, and says so.

use super::Device;
use super::popup_watcher::{PopupWatcher, is_clearly_there};
use super::step_result::{StepResult, caught};
use crate::base::Verdict;
use crate::rig::Feed;

/// In one step. More means that one keeps coming back, or that its button does nothing.
const MAX_DISMISSALS: usize = 4;

impl Device {
    /// Whether there was one.
    pub(super) fn dismiss_popups(&mut self) -> StepResult<bool> {
        if self.screen.feed() == Feed::Still {
            return Ok(false);
        }
        // Dismissing is itself looking and touching, which must not look for pop-ups again.
        let Some(mut popups) = self.popups.take() else { return Ok(false) };
        let dismissed = popups.iter_mut().try_fold(false, |any, popup| Ok(self.dismiss(popup)? || any));
        self.popups = Some(popups);
        dismissed
    }

    fn dismiss(&mut self, watcher: &mut PopupWatcher) -> StepResult<bool> {
        let popup = watcher.popup.clone();
        // A test that has come to the pop-up as to a screen wants to check it.
        if self.current == popup.shows.text {
            return Ok(false);
        }
        let look = self.look_for(&popup.shows);
        if caught(self.observe(look.at_a_glance(), |query| watcher.sees_it(query)))? != Ok(true) {
            return Ok(false);
        }
        self.dismissals += 1;
        if self.dismissals > MAX_DISMISSALS {
            return Err(Verdict::failed(format!("the pop-up \"{}\" keeps coming back", popup.name)).into());
        }
        let way_was_clear = self.way_is_clear;
        self.press(&popup.dismiss)?;
        self.way_is_clear = way_was_clear;
        self.observe(look, |query| match is_clearly_there(query, &popup)? {
            true => Err(Verdict::failed(format!("the pop-up \"{}\" does not go away", popup.name)).into()),
            false => Ok(()),
        })?;
        self.note(format!("dismissed the pop-up \"{}\"", popup.name));
        Ok(true)
    }
}
