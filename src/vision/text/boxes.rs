//! Where texts stand, for callers that need their places and not their words.

use super::layout::Layout;
use crate::base::Rect;
use crate::vision::pixels::picture::Picture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Right,
    Below,
}

/// The box of each text or other mark, in reading order, with a pixel or two to spare around its ink.
pub fn text_boxes(picture: &Picture, within: Rect) -> Vec<Rect> {
    let layout = Layout::of_screen(picture, within);
    layout.rows.iter().flat_map(|row| &row.pieces).map(|&piece| layout.to_screen(piece)).collect()
}

/// The box of the nearest thing that stands to the right of a label, or below it.
pub fn beside(picture: &Picture, anchor: Rect, side: Side, within: Rect) -> Option<Rect> {
    let layout = Layout::of_screen(picture, within);
    let is_beside = |piece: &Rect| match side {
        Side::Right => {
            let level = piece.y < anchor.centre().y + 0.25 * anchor.height
                && piece.bottom() > anchor.centre().y - 0.25 * anchor.height;
            level && piece.x >= anchor.right() - 3.0
        }
        Side::Below => {
            piece.y >= anchor.bottom() - 3.0 && piece.x < anchor.right() + anchor.height && piece.right() > anchor.x
        }
    };
    // The whole of a row, so that a value keeps its sign and its unit.
    let rows = layout.rows.iter().filter_map(|row| {
        let pieces = || row.pieces.iter().map(|&piece| layout.to_screen(piece));
        let first = pieces().find(is_beside)?;
        Some(pieces().filter(|piece| side == Side::Below || piece.x >= first.x).fold(first, Rect::union))
    });
    let distance = |row: &Rect| if side == Side::Right { row.x } else { row.y };
    rows.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|row| row.grown(2.0).clipped(within))
}
