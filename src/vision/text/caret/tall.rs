//! Removes a caret that is as high as its field, before the lines of text are sought.

use crate::base::Rect;
use crate::vision::pixels::gray::{Bounds, GrayF32, quantile};
use crate::vision::pixels::picture::Picture;

/// Takes out a caret that runs from the top of a field to its bottom, as no glyph does. It would pass for a border,
/// and hide the text behind it.
pub fn without_tall_caret(picture: &mut Picture, field: Rect) {
    let inside = Bounds::nearest(picture.to_pixels(field)).shared(Bounds::nearest(picture.to_pixels(picture.area)));
    if inside.height() < 16 || inside.width() < 16 {
        return;
    }
    let planes = GrayF32::channels(&picture.image);
    // What a column has in nearly all its rows, against the background on both sides of it.
    let level = |plane: &GrayF32, columns: std::ops::Range<i32>, share: f32| {
        quantile(plane.within(Bounds::new(columns, inside.rows())), share)
    };
    let near = |x: i32| (x - 24).max(inside.left)..(x + 25).min(inside.right);
    let throughout = |plane: &GrayF32, x: i32| {
        let ground = level(plane, near(x), 0.5);
        (level(plane, x..x + 1, 0.22) - ground).max(0.0) + (level(plane, x..x + 1, 0.78) - ground).min(0.0)
    };
    let grey = GrayF32::brightness(&picture.image);
    let usual = level(&grey, inside.columns(), 0.5);
    let may_be = |x: &i32| (level(&grey, *x..*x + 1, 0.5) - usual).abs() > 10.0;
    // The field's own side may lie just inside its box. A bar there is the caret only if that side stands before it.
    let is_no_side =
        |x: &i32| *x >= inside.left + 3 || (x - 12..x - 3).any(|side| throughout(&grey, side).abs() > 18.0);
    let bars = ((inside.left - 1).max(4)..inside.right - 3)
        .filter(may_be)
        .filter(is_no_side)
        .map(|x| (throughout(&grey, x).abs(), x));
    let Some((strength, x)) = bars.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    if strength < 18.0 || [x - 4, x + 4].iter().any(|beside| throughout(&grey, *beside).abs() > 0.3 * strength) {
        return;
    }
    // In a box drawn tight around a text, a 1 is as high as the box, but so are its neighbours.
    let is_ink = |(x, y): (i32, i32)| (grey.at(x, y) - usual).abs() > 0.6 * strength;
    let beside = |y: &i32| {
        (5..inside.height())
            .flat_map(|step| [x - step, x + step])
            .filter(|x| inside.grown(-3, 0).columns().contains(x))
            .any(|x| is_ink((x, *y)))
    };
    if 10 * inside.grown(0, -2).rows().filter(beside).count() as i32 > 7 * inside.height() + 10 {
        return;
    }
    for (channel, plane) in planes.iter().enumerate() {
        let ground = level(plane, near(x), 0.5);
        for column in x - 3..=x + 3 {
            let caret = throughout(plane, column);
            for y in (inside.top - 2..inside.bottom + 2).filter(|y| (0..plane.height).contains(y)) {
                let ink = plane.at(column, y) - ground;
                // The frame runs on behind it. With a gap, its corner would look like a glyph.
                let beyond = [5, 10, 15, 20].map(|step| plane.at(x + step, y) - ground);
                let at_frame = !inside.grown(0, -4).rows().contains(&y)
                    && beyond.iter().all(|ink| (ink - beyond[0]).abs() < 0.3 * beyond[0].abs() + 10.0);
                let rest = match ink * caret > 0.0 {
                    _ if at_frame => beyond[0],
                    // The camera's grid makes it stronger in some rows than in others; a glyph adds far more.
                    true if ink.abs() - caret.abs() < 0.35 * strength => 0.0,
                    true => ink - caret,
                    false => ink,
                };
                picture.image[(column as u32, y as u32)][channel] = (ground + rest).round() as u8;
            }
        }
    }
}
