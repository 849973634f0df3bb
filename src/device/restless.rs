//! Learns which small parts of a wide picture never stand still, such as a spinner, so that the rest can be judged.

use std::collections::VecDeque;
use std::time::Duration;

use image::imageops::replace;

use crate::base::{Rect, Time};
use crate::rig::Fresh;
use crate::vision::{Picture, changed_tiles, differs};

/// So many changes in so short a time: faster than anything blinks, since a blinking text must not count as absent.
const CHANGES: usize = 5;
const WITHIN: Duration = Duration::from_millis(700);
/// More than this is the screen itself moving.
const LARGEST_SHARE: f32 = 0.15;
const FRINGE: f32 = 16.0;

pub struct Restless {
    area: Rect,
    learning: bool,
    changes: VecDeque<(Time, Vec<Rect>)>,
    ignored: Vec<Rect>,
}

impl Restless {
    pub fn new(area: Rect, learning: bool) -> Restless {
        Restless { area, learning, changes: VecDeque::new(), ignored: Vec::new() }
    }

    /// Takes each frame with the one before it.
    pub fn is_still(&mut self, previous: &Fresh, frame: &Fresh) -> bool {
        self.changes.retain(|(when, _)| frame.exposed - *when <= WITHIN);
        let still = !differs(&previous.picture, &frame.picture, self.area);
        if !self.learning {
            return still;
        }
        if !still {
            self.changes.push_back((frame.exposed, changed_tiles(&previous.picture, &frame.picture, self.area)));
        }
        let mut tiles: Vec<Rect> = Vec::new();
        for tile in self.changes.iter().flat_map(|(_, tiles)| tiles) {
            // A spinner's head visits one tile after another, so a neighbour's changes count too.
            let near = |(_, tiles): &&(Time, Vec<Rect>)| tiles.iter().any(|other| other.grown(1.0).overlaps(*tile));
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
