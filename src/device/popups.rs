//! Dismisses the pop-ups that the map describes, and reports each one.

use super::Device;
use super::observation::Purpose;
use super::popup_watcher::{PopupWatcher, is_clearly_there};
use super::step_result::{StepResult, caught};
use crate::base::Verdict;
use crate::rig::Feed;

/// More dismissals in one step mean that a pop-up keeps coming back.
const MAX_DISMISSALS: usize = 4;

impl Device {
    /// Gives whether there was a pop-up.
    pub(super) fn dismiss_popups(&mut self) -> StepResult<bool> {
        if self.screen.feed() == Feed::Still {
            return Ok(false);
        }
        // Dismissing looks and touches too, and must not look for pop-ups again.
        let Some(mut popups) = self.popups.take() else { return Ok(false) };
        let in_phrase = std::mem::take(&mut self.in_phrase);
        // However little time the step has, a pop-up takes its own to go.
        let timeout = self.timeouts.timeout;
        self.timeouts.timeout = timeout.max(self.project_timeout);
        let dismissed = popups.iter_mut().try_fold(false, |any, popup| Ok(self.dismiss(popup)? || any));
        (self.popups, self.in_phrase, self.timeouts.timeout) = (Some(popups), in_phrase, timeout);
        dismissed
    }

    fn dismiss(&mut self, watcher: &mut PopupWatcher) -> StepResult<bool> {
        let popup = watcher.popup.clone();
        // If the test has come to the pop-up as a screen, it wants to check it.
        if self.expected.as_ref().is_some_and(|(_, shows)| shows.text == popup.shows.text) {
            return Ok(false);
        }
        let look = self.look_for(&popup.shows).on_any_screen();
        if caught(self.observe(look.with_purpose(Purpose::Glance), |query| watcher.sees_it(query)))? != Ok(true) {
            return Ok(false);
        }
        self.dismissals += 1;
        if self.dismissals > MAX_DISMISSALS {
            return Err(Verdict::failed(format!("the pop-up \"{}\" keeps coming back", popup.name)).into());
        }
        self.press(&popup.dismiss)?;
        self.evidence.popups.push(popup.name.clone());
        self.observe(look, |query| match is_clearly_there(query, &popup)? {
            true => Err(Verdict::failed(format!("the pop-up \"{}\" does not go away", popup.name)).into()),
            false => Ok(()),
        })?;
        Ok(true)
    }
}
