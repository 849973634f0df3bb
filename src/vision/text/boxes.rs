//! Says where texts stand, for callers that need their places and not their words. It uses no model.

use super::detect::{Source, detect_by_marks, sort_in_reading_order};
use crate::base::Rect;
use crate::vision::pixels::gray::Bounds;
use crate::vision::pixels::picture::Picture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Right,
    Below,
}

/// The box of each text or other mark, in reading order, with a pixel to spare around its ink.
pub fn text_boxes(picture: &Picture, within: Rect) -> Vec<Rect> {
    let part = picture.crop(within.grown(12.0));
    let lines = detect_by_marks(&part.image).lines.into_iter().filter(|(_, source)| *source != Source::Shadow);
    let mut boxes: Vec<Bounds> = lines.map(|(line, _)| line.text).collect();
    sort_in_reading_order(&mut boxes, |text| *text);
    boxes.into_iter().map(|text| part.to_screen(text.rect())).filter(|text| within.holds(text.centre())).collect()
}

/// Sorts places row by row, and each row from left to right.
pub fn sort_places(places: &mut [Rect]) {
    sort_in_reading_order(places, |place| Bounds::nearest(*place));
}

/// Whether two texts stand in the same row.
pub fn is_same_row(a: Rect, b: Rect) -> bool {
    Bounds::nearest(a).is_same_row(Bounds::nearest(b))
}

/// The box of the nearest thing that stands to the right of a label, or below it.
pub fn beside(picture: &Picture, anchor: Rect, side: Side, within: Rect) -> Option<Rect> {
    let mut boxes = text_boxes(picture, within);
    let is_beside = |text: &Rect| match side {
        Side::Right => is_same_row(*text, anchor) && text.x >= anchor.right() - 3.0,
        Side::Below => {
            text.y >= anchor.bottom() - 3.0 && text.x < anchor.right() + anchor.height && text.right() > anchor.x
        }
    };
    let distance = |text: &Rect| if side == Side::Right { text.x } else { text.y };
    let nearest = boxes.iter().copied().filter(is_beside).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    // With what stands close to it, so that a value keeps its sign and its unit.
    boxes.retain(|text| side == Side::Below || text.x >= nearest.x);
    boxes.sort_by(|a, b| (a.x - nearest.x).abs().total_cmp(&(b.x - nearest.x).abs()));
    let joined = boxes.into_iter().fold(nearest, |all, text| {
        let gap = (text.x - all.right()).max(all.x - text.right());
        if is_same_row(all, text) && gap <= 1.25 * all.height.max(text.height) { all.union(text) } else { all }
    });
    Some(joined.grown(2.0).clipped(within))
}
