//! Reads the state of controls from their looks: whether a box is checked, where a knob is, what has changed.
//! Each function gives `None` when the picture cannot tell.

pub mod colour;
mod fields;
pub mod icon;
mod ink;
mod marks;

pub use fields::{dots, field_frame};
pub use marks::{is_checked, knob, switched_on};

use super::change::differs;
use super::pixels::gray::quantile;
use super::pixels::picture::Picture;
use crate::base::Rect;
use ink::{Ink, Tone, apart, ground, tones};

/// The side of the squares in which changes are placed, in screen units.
const TILE: f32 = 32.0;

/// The squares of an area in which two pictures differ.
pub fn changed_tiles(a: &Picture, b: &Picture, area: Rect) -> Vec<Rect> {
    let steps = |length: f32| (0..(length / TILE).ceil() as u16).map(|step| f32::from(step) * TILE);
    let rows = steps(area.height).map(|y| Rect::new(area.x, area.y + y, area.width, TILE).clipped(area));
    let tiles = |row: Rect| steps(area.width).map(move |x| Rect::new(row.x + x, row.y, TILE, TILE).clipped(row));
    // With its surroundings, since a tile that is all change would take the change for its noise.
    let changed = |part: &Rect| differs(a, b, part.grown(4.0).clipped(area));
    rows.filter(changed).flat_map(tiles).filter(changed).collect()
}

/// How far the ink in a box stands out from its background, in levels.
pub fn contrast(picture: &Picture, area: Rect) -> f32 {
    let ground = ground(picture, area.grown(4.0));
    quantile(tones(picture, area).into_iter().map(|tone| apart(tone, ground)), 0.97)
}

/// Which of a list's rows has a background of its own. Each is set against its neighbours, since light falls unevenly.
pub fn highlighted(picture: &Picture, rows: &[Rect], list: Rect) -> Vec<bool> {
    let grounds: Vec<Tone> = rows.iter().map(|row| ground(picture, row.grown(5.0))).collect();
    let stands_out = |row: usize| {
        let mut others: Vec<usize> = (0..rows.len()).filter(|other| *other != row).collect();
        others.sort_by_key(|other| other.abs_diff(row));
        let neighbours =
            others.iter().map(|other| grounds[*other]).chain(std::iter::repeat_with(|| ground(picture, list)));
        neighbours.take(2).all(|neighbour| apart(grounds[row], neighbour) > 30.0)
    };
    (0..rows.len()).map(stands_out).collect()
}

/// The box around all that stands out in an area.
pub fn extent(picture: &Picture, area: Rect) -> Option<Rect> {
    let ink = Ink::of(picture, area, 0.7);
    ink.blobs((ink.peak() * 0.4).max(2.0 * ink.faintest)).into_iter().reduce(Rect::union)
}
