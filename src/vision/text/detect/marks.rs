//! Finds the marks in a picture that could be glyphs, whatever their size and whether they are dark or light.
//!
//! Each edge has a dark side and a light side. A mark is a connected side that the other side surrounds. Borders,
//! buttons and the holes of letters are such shapes too, and are told from glyphs by what they hold.

use crate::vision::pixels::gray::{Blob, Bounds, GrayF32};
use crate::vision::text::quality::LocalContrast;
use crate::vision::text::thresholds::{EDGE_OVER_NOISE, FAINTEST_EDGE, MARK_OVER_NOISE};

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub bounds: Bounds,
    pub is_dark: bool,
    /// The greatest contrast along its edge, in grey levels.
    pub strength: f32,
    /// The share of its box that lies within its outline.
    fill: f32,
}

/// The marks from left to right.
pub fn marks(contrast: &LocalContrast) -> Vec<Mark> {
    let faintest = (EDGE_OVER_NOISE * contrast.noise).clamp(FAINTEST_EDGE, 3.0 * FAINTEST_EDGE);
    let weakest = (MARK_OVER_NOISE * contrast.noise).clamp(1.3 * FAINTEST_EDGE, 4.0 * FAINTEST_EDGE);
    // Far weaker edges beside a strong one are its blur, or the ringing of JPEG.
    let edges = contrast.range.zip(&contrast.range.spread(2), |own, near| if own >= 0.3 * near { own } else { 0.0 });
    let lighter = contrast.smooth.zip(&contrast.middle, |value, middle| value - middle);
    let light = edges.zip(&lighter, f32::copysign);
    let dark = light.map(|edge| -edge);
    let mut shapes = Vec::new();
    for (side, is_dark) in [(&dark, true), (&light, false)] {
        let blobs = side.blobs(faintest).into_iter().filter(|blob| blob.peak >= weakest && blob.points.len() >= 2);
        shapes.extend(blobs.filter_map(|blob| surrounded(&blob, side, 0.6 * faintest, is_dark)));
    }
    shapes.sort_by_key(|shape| shape.bounds.left);
    without_containers_and_holes(&shapes)
}

/// The mark that a blob is, if the other side of the edge lies all around it.
fn surrounded(blob: &Blob, side: &GrayF32, faintest: f32, is_dark: bool) -> Option<Mark> {
    let bounds = blob.bounds;
    let mut rows = vec![(i32::MAX, i32::MIN); bounds.height() as usize];
    let mut columns = vec![(i32::MAX, i32::MIN); bounds.width() as usize];
    for &(x, y) in &blob.points {
        let (row, column) = (&mut rows[(y - bounds.top) as usize], &mut columns[(x - bounds.left) as usize]);
        (*row, *column) = ((row.0.min(x), row.1.max(x)), (column.0.min(y), column.1.max(y)));
    }
    let beside = rows.iter().zip(bounds.rows()).flat_map(|(row, y)| [(row.0 - 1, y), (row.1 + 1, y)]);
    let beyond = columns.iter().zip(bounds.columns()).flat_map(|(column, x)| [(x, column.0 - 1), (x, column.1 + 1)]);
    let closed = beside.chain(beyond).filter(|&(x, y)| side.at(x, y) <= -faintest).count();
    let area = |spans: &[(i32, i32)]| spans.iter().map(|(first, last)| last - first + 1).sum::<i32>();
    let fill = area(&rows).min(area(&columns)) as f32 / (bounds.width() * bounds.height()) as f32;
    let is_closed = closed as f32 >= 0.72 * 2.0 * (rows.len() + columns.len()) as f32;
    is_closed.then_some(Mark { bounds, is_dark, strength: blob.peak, fill })
}

fn without_containers_and_holes(shapes: &[Mark]) -> Vec<Mark> {
    let contents = |outer: usize| {
        let bounds = shapes[outer].bounds;
        let near = (outer + 1..shapes.len()).take_while(move |&inner| shapes[inner].bounds.left < bounds.right);
        near.filter(move |&inner| bounds.grown(-1, -1).holds(shapes[inner].bounds))
    };
    let mut is_glyph = vec![true; shapes.len()];
    // From right to left, so that a shape's contents are decided before it.
    let mut is_container = vec![false; shapes.len()];
    for (outer, shape) in shapes.iter().enumerate().rev() {
        is_container[outer] = shape.is_border()
            || contents(outer)
                .any(|inner| is_container[inner] && !shapes[inner].is_thin() || shape.frames(&shapes[inner]));
        is_glyph[outer] = !is_container[outer];
        for inner in contents(outer).filter(|_| !is_container[outer]) {
            is_glyph[inner] &= !shape.could_have_hole(&shapes[inner]);
        }
    }
    shapes.iter().zip(is_glyph).filter(|(_, is_glyph)| *is_glyph).map(|(shape, _)| *shape).collect()
}

impl Mark {
    fn is_thin(&self) -> bool {
        self.bounds.width().min(self.bounds.height()) <= 5
    }

    /// Whether it is a rule, a bar, an empty frame or a corner of one.
    fn is_border(&self) -> bool {
        let (width, height) = (self.bounds.width(), self.bounds.height());
        let is_rule = self.is_thin() && width.max(height) > 40.max(12 * width.min(height));
        let is_bar = self.fill >= 0.92 && height >= 9 && width >= 40 && 2 * width >= 5 * height;
        is_rule || is_bar || self.fill < 0.25 && width > 40 && 2 * width > 5 * height
    }

    /// Whether a shape inside this one shows that this one is a button or a frame.
    fn frames(&self, inner: &Mark) -> bool {
        let (outer, content) = (self.bounds, inner.bounds);
        let (width, height) = (outer.width() as f32, outer.height() as f32);
        if content.height() < 6 || inner.strength < 0.5 * self.strength {
            return false;
        }
        let above = (content.top - outer.top).min(outer.bottom - content.bottom) as f32;
        let beside = (content.left - outer.left).min(outer.right - content.right) as f32;
        let has_padding = above >= 0.22 * height && beside >= 0.24 * width.min(height);
        // The holes of letters are convex, and so they fill their boxes.
        let is_no_hole = inner.is_dark == self.is_dark || inner.fill < 0.5 && content.height() >= 9;
        let is_wide_plate = self.fill >= if inner.fill < 0.55 { 0.88 } else { 0.94 } && width >= 1.5 * height;
        self.fill >= 0.75 && (has_padding || is_wide_plate || is_no_hole && above >= 2.0 && width >= 0.9 * height)
            || height > 3.0 * content.height() as f32 && inner.is_dark == self.is_dark && width > 40.0
    }

    fn could_have_hole(&self, inner: &Mark) -> bool {
        let hole = inner.bounds;
        let is_word =
            hole.height() >= 7 && hole.width() > 2 * hole.height() && 3 * hole.height() < self.bounds.height();
        inner.is_dark != self.is_dark && !is_word && self.bounds.height() <= 8 * hole.height().max(6)
    }
}
