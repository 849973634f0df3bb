//! Changes to the coordinates of a screen that has its own rotation.

use super::Device;
use super::popup_watcher::PopupWatcher;
use super::screen_history::ScreenHistory;
use crate::base::Size;
use crate::gui_map::{Locator, Rotation};

impl Device {
    /// The size of the screen that the test has come to.
    pub fn size(&self) -> Size {
        self.rotation.size(self.map.size)
    }

    /// All that was seen in the old coordinates is forgotten.
    pub(super) fn rotate(&mut self, rotation: Rotation) {
        if std::mem::replace(&mut self.rotation, rotation) == rotation {
            return;
        }
        self.screen.expect_rotation(rotation);
        self.history = ScreenHistory::default();
        (self.log, self.filmed, self.to_watch, self.to_see_before_touch) = (None, None, None, None);
        // The boxes of a pop-up hold only while the screen is upright.
        let holds = |locator: &Locator| !rotation.is_turned() || locator.area.or(locator.within).is_none();
        let popups = self.map.popups.iter().filter(|popup| holds(&popup.shows) && holds(&popup.dismiss));
        self.popups = Some(popups.map(PopupWatcher::new).collect());
    }
}
