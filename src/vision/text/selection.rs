//! Finds the band of colour behind a text that is selected, as in a field that has just got the focus.

use image::RgbImage;

use crate::vision::pixels::gray::{Bounds, GrayF32, quantile};

/// The band and the field differ by at least this many levels in one colour.
const CLEAR: f32 = 60.0;

/// The band around a row of ink, if the row has a background of its own that ends inside the box. The first and the
/// last glyph touch the band's ends, where they run into the field's own colour.
pub fn selection(image: &RgbImage, row: Bounds, inside: Bounds) -> Option<Bounds> {
    if inside.width() < row.width() + 2 * row.height() {
        return None;
    }
    let planes = GrayF32::channels(image);
    let usual = |points: &dyn Fn() -> Vec<(i32, i32)>| {
        let points = points();
        planes.each_ref().map(|plane| quantile(points.iter().map(|&(x, y)| plane.at(x, y)), 0.5))
    };
    let band = usual(&|| row.columns().flat_map(|x| [(x, row.top - 1), (x, row.bottom)]).collect());
    let beside = |x: &i32| !row.grown(row.height(), 0).columns().contains(x);
    let field = usual(&|| inside.columns().filter(beside).map(|x| (x, (row.top + row.bottom) / 2)).collect());
    let colour = (0..3).max_by(|&a, &b| (band[a] - field[a]).abs().total_cmp(&(band[b] - field[b]).abs()))?;
    let step = Some(band[colour] - field[colour]).filter(|step| step.abs() >= CLEAR)?;
    let near = row.grown(inside.width(), row.height()).shared(planes[colour].bounds());
    let share = planes[colour].crop(near).map(|level| (level - field[colour]) / step);
    let found = share.blobs(0.6).into_iter().max_by_key(|blob| blob.points.len())?.bounds;
    // A blurred end of the band would be read as a bar.
    let is_blurred = |x: i32| i32::from(share.peak(Bounds::new(x..x + 1, found.rows())) < 0.9);
    let columns = found.left + is_blurred(found.left)..found.right - is_blurred(found.right - 1);
    let found = Bounds::new(columns, found.rows()).moved(near.left, near.top);
    (found.grown(2, 2).holds(row) && near.grown(-1, -1).holds(found)).then_some(found)
}
