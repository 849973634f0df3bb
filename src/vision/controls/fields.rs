//! Finds the frame of a text field, and counts the dots of a masked one.

use super::ink::Ink;
use crate::base::{Point, Rect};
use crate::vision::pixels::gray::{Bounds, GrayF32, quantile};
use crate::vision::pixels::picture::Picture;

/// The inside of the frame around a point: the nearest long level edges above and below it. A text of this height fits.
pub fn field_frame(picture: &Picture, inside: Point, text_height: f32, within: Rect) -> Option<Rect> {
    let crop = picture
        .crop(Rect::new(within.x, inside.y - 2.5 * text_height, within.width, 5.0 * text_height).clipped(within));
    let point = Bounds::nearest(crop.to_pixels(Rect::new(inside.x, inside.y, 0.0, text_height)));
    let [red, _, blue] = GrayF32::channels(&crop.image);
    // Smoothed along the rows only: an edge that runs on stays, and noise and text average out.
    let slopes = [red, blue].map(|plane| {
        GrayF32::from_fn(plane.width, plane.height, |x, y| {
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

/// How many dots a masked field shows. A caret is none, and anything else leaves it open.
pub fn dots(picture: &Picture, area: Rect) -> Option<usize> {
    let ink = Ink::of(picture, area, 0.5);
    let blobs = ink.blobs((ink.peak() * 0.7).max(30.0));
    let marks: Vec<&Rect> = blobs.iter().filter(|blob| blob.height < 3.0 * blob.width).collect();
    let alike = |blob: &&Rect| (0.55..1.8).contains(&(blob.width / blob.height)) && (blob.y - marks[0].y).abs() <= 2.0;
    marks.iter().all(alike).then_some(marks.len())
}
