//! How parts of the screen looked when they were last seen, before the last touch and since.

use crate::base::Rect;
use crate::vision::{Picture, differs};

/// Pictures kept of each kind, so that a night's run needs no more memory than a minute's.
const KEPT: usize = 24;

#[derive(Default)]
pub struct ScreenHistory {
    /// Oldest first.
    before: Vec<Picture>,
    /// Each with the part of it that was seen to hold still for the quiet time.
    since: Vec<(Picture, Option<Rect>)>,
}

impl ScreenHistory {
    pub fn remember(&mut self, picture: Picture, held: Option<Rect>) {
        self.since.push((picture, held));
        self.since.drain(..self.since.len().saturating_sub(KEPT));
    }

    pub fn touched(&mut self) {
        for (picture, _) in self.since.drain(..) {
            self.before.retain(|older| !picture.area.contains(older.area));
            self.before.push(picture);
        }
        self.before.drain(..self.before.len().saturating_sub(KEPT));
    }

    /// Whether an area differs from when it was last seen before the touch. Nothing if it was not seen.
    pub fn has_changed(&self, now: &Picture, area: Rect) -> Option<bool> {
        self.before.iter().rev().find(|old| old.area.contains(area)).map(|old| differs(old, now, area))
    }

    pub fn is_unanswered(&self, now: &Picture, area: Rect) -> bool {
        self.has_changed(now, area) == Some(false)
    }

    /// Whether an area has already held still, as it looks now, since the touch.
    pub fn has_held(&self, now: &Picture, area: Rect) -> bool {
        self.since.iter().any(|(old, held)| held.is_some_and(|held| held.contains(area)) && !differs(old, now, area))
    }
}
