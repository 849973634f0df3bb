//! Remembers how parts of the screen looked before the last touch, and since then.

use std::time::Duration;

use crate::base::{Rect, Time};
use crate::rig::TimedPicture;
use crate::vision::{Picture, differs};

/// How many pictures of each kind are kept, so that a long run needs no more memory than a short one.
const KEPT: usize = 24;
/// An older picture says nothing about the present. This covers a camera's delay and one reading, but no `WAIT`.
const FRESH: Duration = Duration::from_millis(600);

struct Seen {
    frame: TimedPicture,
    /// The part that was seen to stay the same for the quiet time.
    held: Option<Rect>,
}

impl Seen {
    fn is_fresh(&self, now: Time) -> bool {
        now - self.frame.exposed <= FRESH
    }
}

/// All lists have their oldest picture first.
#[derive(Default)]
pub struct ScreenHistory {
    /// From any time before the last touch.
    earlier: Vec<Picture>,
    /// How many of the last of those were taken just before the last touch.
    just_before: usize,
    since_touch: Vec<Seen>,
}

impl ScreenHistory {
    pub fn remember(&mut self, frame: TimedPicture, held: Option<Rect>) {
        self.since_touch.push(Seen { frame, held });
        self.since_touch.drain(..self.since_touch.len().saturating_sub(KEPT));
    }

    pub fn touched(&mut self, now: Time) {
        let mut pictures: Vec<(Picture, bool)> = self.earlier.drain(..).map(|picture| (picture, false)).collect();
        for seen in self.since_touch.drain(..) {
            let is_fresh = seen.is_fresh(now);
            pictures.retain(|(older, _)| !seen.frame.picture.area.contains(older.area));
            pictures.push((seen.frame.picture, is_fresh));
        }
        pictures.drain(..pictures.len().saturating_sub(KEPT));
        self.just_before = pictures.iter().rev().take_while(|(_, is_fresh)| *is_fresh).count();
        self.earlier = pictures.into_iter().map(|(picture, _)| picture).collect();
    }

    pub fn has_fresh_picture(&self, area: Rect, now: Time) -> bool {
        self.since_touch.iter().any(|seen| seen.is_fresh(now) && seen.frame.picture.area.contains(area))
    }

    /// The time of the last picture since the touch, if it is fresh.
    pub fn last_fresh_time(&self, now: Time) -> Option<Time> {
        self.since_touch.last().filter(|seen| seen.is_fresh(now)).map(|seen| seen.frame.exposed)
    }

    /// A picture of an area from just before the last touch.
    pub fn just_before_touch(&self, area: Rect) -> Option<&Picture> {
        self.earlier.iter().rev().take(self.just_before).find(|old| old.area.contains(area))
    }

    /// Whether an area differs from how it looked just before the last touch. Nothing if it was not seen then.
    pub fn changed_by_touch(&self, now: &Picture, area: Rect) -> Option<bool> {
        self.just_before_touch(area).map(|old| differs(old, now, area))
    }

    /// Whether an area differs from how it last looked, any number of touches ago. Nothing if it was never seen.
    pub fn has_changed(&self, now: &Picture, area: Rect) -> Option<bool> {
        self.earlier.iter().rev().find(|old| old.area.contains(area)).map(|old| differs(old, now, area))
    }

    /// Whether an area has only just been seen to look like this for the quiet time.
    pub fn has_held(&self, now: &TimedPicture, area: Rect) -> bool {
        let has_held = |seen: &&Seen| seen.is_fresh(now.exposed) && seen.held.is_some_and(|held| held.contains(area));
        self.since_touch.iter().filter(has_held).any(|seen| !differs(&seen.frame.picture, &now.picture, area))
    }
}
