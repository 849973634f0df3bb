//! Learns which small parts of a wide picture never stand still, such as a spinner, so that the rest can be judged.

use std::collections::VecDeque;

use image::imageops::replace;

use crate::base::Rect;
use crate::vision::{Picture, changed_tiles, differs};

/// A part is masked when it changes in `CHANGES` of the last `FRAMES` frames.
const CHANGES: usize = 5;
const FRAMES: usize = 7;
/// If more of the area than this keeps changing, the whole screen is moving.
const LARGEST_SHARE: f32 = 0.15;
/// How far the mask reaches beyond a changing part, in screen units.
const FRINGE: f32 = 16.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Still,
    /// Only masked parts have changed.
    Masked,
    Moving,
}

pub struct AnimationMask {
    area: Rect,
    learning: bool,
    /// The tiles that changed in each of the last frames.
    changes: VecDeque<Vec<Rect>>,
    masked: Vec<Rect>,
}

impl AnimationMask {
    pub fn new(area: Rect, learning: bool) -> AnimationMask {
        AnimationMask { area, learning, changes: VecDeque::new(), masked: Vec::new() }
    }

    /// Compares a frame with the one before it, and learns from the difference.
    pub fn motion(&mut self, previous: &Picture, frame: &Picture) -> Motion {
        let still = !differs(previous, frame, self.area);
        if self.learning {
            self.learn(if still { Vec::new() } else { changed_tiles(previous, frame, self.area) });
        }
        match still {
            true => Motion::Still,
            false if self.masked.is_empty() || self.differs(previous, frame, self.area) => Motion::Moving,
            false => Motion::Masked,
        }
    }

    fn learn(&mut self, changed: Vec<Rect>) {
        self.changes.push_front(changed);
        self.changes.truncate(FRAMES);
        let mut tiles: Vec<Rect> = Vec::new();
        for tile in self.changes.iter().flatten() {
            // A spinner moves from one tile to the next, so the changes of a neighbour count too.
            let near = |tiles: &&Vec<Rect>| tiles.iter().any(|other| other.grown(1.0).overlaps(*tile));
            if !tiles.contains(tile) && self.changes.iter().filter(near).count() >= CHANGES {
                tiles.push(*tile);
            }
        }
        let small = tiles.iter().map(|tile| tile.surface()).sum::<f32>() <= LARGEST_SHARE * self.area.surface();
        self.masked = tiles.into_iter().filter(|_| small).map(|tile| tile.grown(FRINGE)).collect();
    }

    /// The mask applies when the whole area is compared. Inside an object that was found, every change counts.
    pub fn differs(&self, old: &Picture, new: &Picture, focus: Rect) -> bool {
        if self.masked.is_empty() || focus != self.area {
            return differs(old, new, focus);
        }
        let mut patched = new.clone();
        for part in &self.masked {
            let patch = old.crop(*part);
            let corner = patched.to_pixels(patch.area);
            replace(&mut patched.image, &patch.image, corner.x.round() as i64, corner.y.round() as i64);
        }
        differs(old, &patched, focus)
    }
}
