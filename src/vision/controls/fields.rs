//! Text fields: their frames, their carets, and the dots of a masked one.

use super::ink::{Ink, channels};
use crate::base::{Point, Rect};
use crate::vision::Picture;
use crate::vision::plane::{Bounds, Plane, quantile};

/// The inside of the frame round a point: the nearest long level edges above and below it. A text of this height fits.
pub fn field_frame(picture: &Picture, inside: Point, text_height: f32, within: Rect) -> Option<Rect> {
    let crop = picture
        .crop(Rect::new(within.x, inside.y - 2.5 * text_height, within.width, 5.0 * text_height).clipped(within));
    let point = Bounds::nearest(crop.to_pixels(Rect::new(inside.x, inside.y, 0.0, text_height)));
    let [red, _, blue] = channels(&crop);
    // Smoothed along the rows only: an edge that runs on stays, and noise and text average out.
    let slopes = [red, blue].map(|plane| {
        Plane::from_fn(plane.width, plane.height, |x, y| {
            (-3..=3).map(|step| plane.at(x + step, y + 1) - plane.at(x + step, y - 1)).sum::<f32>() / 7.0
        })
    });
    let edge = |y: i32| {
        let runs = slopes.iter().filter_map(|slope| {
            let usual = quantile(slope.within(Bounds::new(point.left..point.left + 8 * point.height(), y..y + 1)), 0.5);
            let is_edge = |x: &i32| (0.3..2.5).contains(&(slope.at(*x, y) / usual));
            // It may break off for a few pixels, where a caret or a descender touches it.
            let goes_on = |x: &i32, step: i32| (0..12).any(|ahead| is_edge(&(x + step * ahead)));
            let left = (0..=point.left).rev().take_while(|x| goes_on(x, -1)).last()?;
            let right = (point.left..slope.width).take_while(|x| goes_on(x, 1)).last()?;
            (20 * (left..right).filter(is_edge).count() as i32 >= 17 * (right - left)).then_some(())?;
            Some(Bounds::new(left..right + 1, y..y + 1))
                .filter(|run| usual.abs() >= 4.0 && run.width() >= 4 * point.height())
        });
        runs.max_by_key(|run| run.width())
    };
    // The top and the foot of a text are edges too, but shorter ones.
    let nearest = |edges: Vec<Bounds>| {
        let longest = edges.iter().map(|edge| edge.width()).max()?;
        edges.into_iter().find(|edge| 10 * edge.width() >= 8 * longest)
    };
    let top = nearest((0..point.top - point.height() / 3).rev().filter_map(edge).collect())?;
    let bottom = nearest((point.top + point.height() / 3..slopes[0].height).filter_map(edge).collect())?;
    let left = top.left.min(bottom.left).max(top.left.max(bottom.left) - 8);
    let frame = Bounds::new(left + 2..top.right.min(bottom.right) - 2, top.top..bottom.bottom);
    let alike = 10 * top.width().min(bottom.width()) >= 8 * top.width().max(bottom.width())
        && (top.top + bottom.top - 2 * point.top).abs() <= point.height() * 3 / 4;
    (alike && frame.height() >= point.height() && !frame.is_empty()).then(|| crop.to_screen(frame.rect()))
}

/// Takes out a caret that runs from the top of a field to its bottom, as no glyph does. It would pass for a border,
/// and hide the text behind it.
pub fn without_tall_caret(picture: &mut Picture, field: Rect) {
    let inside = Bounds::nearest(picture.to_pixels(field)).shared(Bounds::nearest(picture.to_pixels(picture.area)));
    if inside.height() < 16 || inside.width() < 16 {
        return;
    }
    let planes = channels(picture);
    // What a column has in nearly all its rows, against the ground on both sides of it.
    let level = |plane: &Plane, columns: std::ops::Range<i32>, share: f32| {
        quantile(plane.within(Bounds::new(columns, inside.rows())), share)
    };
    let near = |x: i32| (x - 24).max(inside.left)..(x + 25).min(inside.right);
    let throughout = |plane: &Plane, x: i32| {
        let ground = level(plane, near(x), 0.5);
        (level(plane, x..x + 1, 0.22) - ground).max(0.0) + (level(plane, x..x + 1, 0.78) - ground).min(0.0)
    };
    let grey = Plane::brightness(&picture.image);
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
    // In a box drawn tight round a text, a 1 is as high as the box, but so are its neighbours.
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

/// How many dots a masked field shows. A caret is none, and anything else leaves it open.
pub fn dots(picture: &Picture, area: Rect) -> Option<usize> {
    let ink = Ink::of(picture, area, 0.5);
    let blobs = ink.blobs((ink.peak() * 0.7).max(30.0));
    let marks: Vec<&Rect> = blobs.iter().filter(|blob| blob.height < 3.0 * blob.width).collect();
    let alike = |blob: &&Rect| (0.55..1.8).contains(&(blob.width / blob.height)) && (blob.y - marks[0].y).abs() <= 2.0;
    marks.iter().all(alike).then_some(marks.len())
}
