//! Where text stands in a picture, with no OCR: edges are grouped into words, and words into rows.

mod edges;

use crate::base::Rect;
use crate::vision::pixels::gray::{Blob, Bounds, GrayF32, mean, quantile};
use crate::vision::pixels::moire::without_moire;
use crate::vision::pixels::picture::Picture;
use edges::Edges;

/// Texts side by side, with no border between them.
#[derive(Clone, Debug)]
pub struct TextRow {
    pub bounds: Bounds,
    /// From left to right, more than a blank apart.
    pub pieces: Vec<Bounds>,
    /// The steepest slope of its edges.
    pub strength: f32,
}

pub struct Layout {
    /// The part of the picture that was searched. Every box counts in its pixels.
    pub picture: Picture,
    pub grey: GrayF32,
    /// In reading order.
    pub rows: Vec<TextRow>,
    /// The spread of the slope of brightness where nothing is drawn.
    pub noise: f32,
    /// So much so that the engines misread words with confidence, and dim words have no edges.
    pub is_grainy: bool,
    walls: GrayF32,
}

impl Layout {
    /// Of a part of the screen, or all of it, where glyphs are smaller than borders.
    pub fn of_screen(picture: &Picture, within: Rect) -> Layout {
        Layout::of_part(picture, within, within.height.min(96.0))
    }

    /// Of the surroundings of a text that takes up half their height.
    pub fn around_text(picture: &Picture, within: Rect) -> Layout {
        Layout::of_part(picture, within, 0.8 * within.height)
    }

    fn of_part(picture: &Picture, within: Rect, tallest: f32) -> Layout {
        let picture = picture.crop(within.grown(12.0));
        let tallest = picture.to_pixels(Rect::new(0.0, 0.0, 1.0, tallest)).height;
        let mut layout = Layout::new(GrayF32::brightness(&picture.image), picture, tallest as i32);
        let within = layout.picture.to_pixels(within);
        for row in &mut layout.rows {
            row.pieces.retain(|piece| within.holds(piece.rect().centre()));
        }
        layout.rows.retain(|row| !row.pieces.is_empty());
        layout
    }

    /// Of one object's box and its surroundings.
    pub fn of_field(picture: &Picture, area: Rect) -> Layout {
        let picture = picture.crop(area.grown(crate::vision::pixels::picture::margin(area)));
        let tallest = picture.to_pixels(area).height as i32 + 4;
        let layout = Layout::new(without_moire(GrayF32::brightness(&picture.image)), picture, tallest);
        let inside = Bounds::nearest(layout.picture.to_pixels(area));
        if layout.rows.iter().any(|row| row.bounds.meets(inside)) {
            return layout;
        }
        // Red on green may be equally bright, and must not pass for an empty field.
        let hues =
            [[0.5, -0.5, 0.0], [-0.25, -0.25, 0.5]].map(|weights| GrayF32::mixed(&layout.picture.image, weights));
        let coloured = hues.into_iter().map(|hue| Layout::new(hue.map(|v| v + 128.0), layout.picture.clone(), tallest));
        let shows_text = |hue: &Layout| hue.rows.iter().any(|row| row.bounds.meets(inside) && row.strength > 25.0);
        coloured.into_iter().find(shows_text).unwrap_or(layout)
    }

    fn new(grey: GrayF32, picture: Picture, tallest: i32) -> Layout {
        let Edges { marks, walls, noise, is_grainy } = Edges::of(&grey, tallest);
        let mut layout = Layout { picture, grey, rows: Vec::new(), noise, is_grainy, walls };
        let glyphs = without_litter(&marks, tallest);
        let mut rows: Vec<TextRow> = Vec::new();
        // The tallest first, so that dots and accents find their row waiting.
        for (bounds, strength) in glyphs {
            let mut joined = TextRow { bounds, pieces: vec![bounds], strength };
            while let Some(index) = layout.row_for(&joined, &rows) {
                let row = rows.swap_remove(index);
                joined.pieces.extend(row.pieces);
                (joined.bounds, joined.strength) = (joined.bounds.union(row.bounds), joined.strength.max(row.strength));
            }
            rows.push(joined);
        }
        // A speck by itself is noise unless it is strong, and a sliver at the rim is what lies beyond the picture.
        let inner = layout.grey.bounds().grown(-3, -3);
        rows.retain(|row| {
            let (width, height) = (row.bounds.width(), row.bounds.height());
            let sliver = width.min(height) <= 7 && row.bounds.union(inner) != inner;
            !sliver && (width.max(height) >= 14 && width.min(height) >= 8 || row.strength >= (7.0 * noise).max(12.0))
        });
        rows.iter_mut().for_each(join_pieces);
        layout.rows = in_reading_order(rows);
        layout
    }

    /// The texts as they show at half the size, where there is half the noise, with those too dim to have edges here.
    pub fn shadows(&self) -> Vec<Bounds> {
        let half = self.grey.resized(self.grey.width / 2, self.grey.height / 2);
        let rows = Layout::new(half, self.picture.clone(), 48).rows;
        let doubled = |piece: Bounds| Bounds::new(2 * piece.left..2 * piece.right, 2 * piece.top..2 * piece.bottom);
        rows.into_iter().flat_map(|row| row.pieces).map(|piece| doubled(piece).grown(-2, -2)).collect()
    }

    /// The nearest of the rows that continue this one.
    fn row_for(&self, new: &TextRow, rows: &[TextRow]) -> Option<usize> {
        let continues = |row: &TextRow| {
            let shared = row.bounds.shared(new.bounds);
            let (small, large) = if new.bounds.height() < row.bounds.height() { (new, row) } else { (row, new) };
            let (low, high) = (small.bounds.height(), large.bounds.height());
            let beside = 10 * shared.height() >= 5 * low && -shared.width() <= high * 5 / 4;
            // Small print next to large digits is a text of its own, and there may be several lines of it.
            let small_print = 5 * low < 2 * high && low >= 12 && small.bounds.width() > 2 * low && shared.width() < -3;
            let dot = 10 * low <= 6 * high + 10 && small.bounds.width() <= high + 2;
            let accent = dot && shared.width() > -3 && -shared.height() <= high / 4;
            (beside && !small_print || accent) && !self.is_walled(shared)
        };
        let near = |row: &TextRow| row.bounds.shared(new.bounds).height() > -32;
        let candidates = rows.iter().enumerate().filter(|(_, row)| near(row) && continues(row));
        candidates.max_by_key(|(_, row)| row.bounds.shared(new.bounds).height()).map(|(index, _)| index)
    }

    /// Whether a border runs through the gap between two boxes, given as their shared part.
    fn is_walled(&self, shared: Bounds) -> bool {
        (shared.right..shared.left).any(|x| self.is_wall(Bounds::new(x..x + 1, shared.rows())))
    }

    fn is_wall(&self, line: Bounds) -> bool {
        mean(self.walls.within(line)) > 0.5
    }

    /// The room around a text in which its faint parts may lie: up to borders and other texts.
    pub fn room(&self, text: Bounds) -> Bounds {
        let (across, down) = (text.height().max(12), text.height().max(12) * 2 / 5);
        let mut room = text.grown(across, down).shared(self.grey.bounds());
        let others = self.rows.iter().flat_map(|row| &row.pieces).filter(|piece| !piece.meets(text));
        for other in others.filter(|other| other.meets(room)).collect::<Vec<_>>() {
            match other.shared(text).height() > 0 {
                true if other.left < text.left => room.left = room.left.max(other.right),
                true => room.right = room.right.min(other.left),
                false if other.top < text.top => room.top = room.top.max(other.bottom),
                false => room.bottom = room.bottom.min(other.top),
            }
        }
        let upright = |x: &i32| self.is_wall(Bounds::new(*x..x + 1, text.rows()));
        let level = |y: &i32| mean(self.walls.within(Bounds::new(room.columns(), *y..y + 1))) > 0.3;
        // A border's skirt reaches a pixel further than the border.
        let before = |wall: Option<i32>, text: i32, or: i32| wall.map_or(or, |wall| (wall + 2).min(text));
        let after = |wall: Option<i32>, text: i32, or: i32| wall.map_or(or, |wall| (wall - 1).max(text));
        Bounds {
            left: before((room.left..text.left).rfind(upright), text.left, room.left),
            top: before((room.top..text.top).rfind(level), text.top, room.top),
            right: after((text.right..room.right).find(upright), text.right, room.right),
            bottom: after((text.bottom..room.bottom).find(level), text.bottom, room.bottom),
        }
    }

    pub fn to_screen(&self, bounds: Bounds) -> Rect {
        self.picture.to_screen(bounds.rect())
    }

    pub fn to_pixels(&self, area: Rect) -> Bounds {
        Bounds::nearest(self.picture.to_pixels(area))
    }
}

/// The boxes and strengths of the marks, tallest first, without specks and scraps of faint borders.
fn without_litter(marks: &[Blob], tallest: i32) -> Vec<(Bounds, f32)> {
    let usual = quantile(marks.iter().map(|mark| mark.peak), 0.9);
    let is_litter = |mark: &Blob| {
        let (width, height) = (mark.bounds.width(), mark.bounds.height());
        let slight = width.min(height) <= 8 || 4 * mark.points.len() < (width * height) as usize;
        let outshines = |other: &Blob| {
            let reach = 2 * other.bounds.height().min(40);
            other.peak > (if slight { 3.0 } else { 6.0 }) * mark.peak
                && other.bounds.grown(reach, reach).meets(mark.bounds)
        };
        // A scrap of a faint border is flatter than any dash, and far weaker than the screen's text.
        let line = height <= 8 && (width > 32.max(8 * height) || width > height && mark.peak < 0.3 * usual);
        line || height > tallest + tallest / 2 || marks.iter().any(outshines)
    };
    let mut kept: Vec<_> = marks.iter().filter(|mark| !is_litter(mark)).map(|mark| (mark.bounds, mark.peak)).collect();
    kept.sort_by_key(|(bounds, _)| -bounds.height());
    kept
}

/// Joins the marks of a row that no more than a blank parts.
fn join_pieces(row: &mut TextRow) {
    row.pieces.sort_by_key(|piece| piece.left);
    // A mark's box reaches a pixel or two beyond its ink, which narrows a gap and heightens a row.
    let baseline = quantile(row.pieces.iter().map(|piece| piece.bottom as f32), 0.5);
    let capital = (baseline - row.bounds.top as f32).max(0.7 * row.bounds.height() as f32) - 3.0;
    let blank = (0.68 * capital - 2.5).max(4.0) as i32;
    row.pieces.dedup_by(|next, piece| {
        let near = next.left - piece.right <= blank;
        if near {
            *piece = piece.union(*next);
        }
        near
    });
}

fn in_reading_order(mut rows: Vec<TextRow>) -> Vec<TextRow> {
    rows.sort_by_key(|row| row.bounds.top + row.bounds.bottom);
    let level =
        |a: &TextRow, b: &TextRow| 2 * a.bounds.shared(b.bounds).height() > a.bounds.height().min(b.bounds.height());
    rows.chunk_by_mut(level).for_each(|line| line.sort_by_key(|row| row.bounds.left));
    rows
}
