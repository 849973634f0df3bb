//! Learns which small parts of a wide picture never stand still, such as a spinner, so that the rest can be judged.

use std::collections::VecDeque;

use image::imageops::replace;

use crate::base::Rect;
use crate::rig::TimedPicture;
use crate::vision::{Picture, changed_tiles, differs};

/// So many changes in so many frames: more than a blinking text makes, which must not count as absent.
const CHANGES: usize = 5;
const FRAMES: usize = 7;
/// More than this is the screen itself moving.
const LARGEST_SHARE: f32 = 0.15;
const FRINGE: f32 = 16.0;

pub struct AnimationMask {
    area: Rect,
    learning: bool,
    /// The tiles that changed in each of the last frames.
    changes: VecDeque<Vec<Rect>>,
    ignored: Vec<Rect>,
}

impl AnimationMask {
    pub fn new(area: Rect, learning: bool) -> AnimationMask {
        AnimationMask { area, learning, changes: VecDeque::new(), ignored: Vec::new() }
    }

    /// Takes each frame with the one before it.
    pub fn is_still(&mut self, previous: &TimedPicture, frame: &TimedPicture) -> bool {
        let still = !differs(&previous.picture, &frame.picture, self.area);
        if !self.learning {
            return still;
        }
        self.changes.push_front(if still {
            Vec::new()
        } else {
            changed_tiles(&previous.picture, &frame.picture, self.area)
        });
        self.changes.truncate(FRAMES);
        let mut tiles: Vec<Rect> = Vec::new();
        for tile in self.changes.iter().flatten() {
            // A spinner's head visits one tile after another, so a neighbour's changes count too.
            let near = |tiles: &&Vec<Rect>| tiles.iter().any(|other| other.grown(1.0).overlaps(*tile));
            if !tiles.contains(tile) && self.changes.iter().filter(near).count() >= CHANGES {
                tiles.push(*tile);
            }
        }
        let covered: f32 = tiles.iter().map(|tile| tile.width * tile.height).sum();
        let small = covered <= LARGEST_SHARE * self.area.width * self.area.height;
        self.ignored = tiles.into_iter().filter(|_| small).map(|tile| tile.grown(FRINGE)).collect();
        still || !self.ignored.is_empty() && !self.differs(&previous.picture, &frame.picture, self.area)
    }

    /// Restless parts count only within an object that was found, not in the whole area.
    pub fn differs(&self, old: &Picture, new: &Picture, focus: Rect) -> bool {
        if self.ignored.is_empty() || focus != self.area {
            return differs(old, new, focus);
        }
        let mut calmed = new.clone();
        for part in &self.ignored {
            let patch = old.crop(*part);
            let corner = calmed.to_pixels(patch.area);
            replace(&mut calmed.image, &patch.image, corner.x.round() as i64, corner.y.round() as i64);
        }
        differs(old, &calmed, focus)
    }
}
