//! Finds small pictures that stand by themselves, and names the few shapes that mean the same on every device.

use std::ops::Range;

use super::edges::Slopes;
use crate::base::Rect;
use crate::vision::controls::ink::Ink;
use crate::vision::pixels::gray::{Bounds, GrayF32, mean};
use crate::vision::pixels::picture::Picture;

/// The longer side of a symbol, in units.
const SIZES: Range<f32> = 0.6..3.2;
/// Its outline is a step of at least so many levels.
const LEAST_STEP: f32 = 35.0;
/// A shape is judged on a square of so many cells a side.
const GRID: i32 = 15;
/// The mean difference from its mirror image, up to which a shape is symmetric.
const SYMMETRIC: f32 = 0.13;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Plus,
    Minus,
    /// An arrow, a chevron or a triangle.
    PointsLeft,
    House,
    /// Three, one above the other.
    Bars,
    /// Three, in a row or a column.
    Dots,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub area: Rect,
    pub shape: Shape,
}

pub fn find(picture: &Picture, slopes: &Slopes) -> Vec<Symbol> {
    let reach = (0.1 * slopes.unit).ceil() as i32;
    let outlines = slopes.across.zip(&slopes.down, |across, down| across.abs().max(down.abs())).spread(reach as usize);
    let places =
        outlines.blobs(LEAST_STEP.max(3.0 * slopes.least)).into_iter().map(|it| it.bounds.grown(-reach, -reach));
    let has_size = |place: &Bounds| SIZES.contains(&(place.width().max(place.height()) as f32 / slopes.unit));
    let places: Vec<Bounds> = places.filter(has_size).collect();
    // The frame of a small button has the size of a symbol too.
    let is_frame = |place: &&Bounds| places.iter().any(|inner| inner != *place && place.holds(*inner));
    let symbol = |place: &Bounds| {
        let area = slopes.to_screen(*place);
        Symbol { area, shape: shape_at(picture, area).unwrap_or(Shape::Other) }
    };
    places.iter().filter(|place| !is_frame(place)).map(symbol).collect()
}

fn shape_at(picture: &Picture, area: Rect) -> Option<Shape> {
    let ink = Ink::of(picture, area.grown(3.0).clipped(picture.area), 0.5);
    let half = 0.5 * ink.peak();
    let strokes: Vec<Bounds> = ink.strength.blobs(half).into_iter().map(|blob| blob.bounds).collect();
    let all = strokes.iter().copied().reduce(Bounds::union)?;
    let ratio = |bounds: &Bounds| bounds.width() as f32 / bounds.height() as f32;
    match &strokes[..] {
        [stroke] if ratio(stroke) >= 3.0 => Some(Shape::Minus),
        [_, _, _] if strokes.iter().all(|bar| ratio(bar) >= 3.0 && 5 * bar.width() >= 4 * all.width()) => {
            Some(Shape::Bars)
        }
        [_, _, _] if strokes.iter().all(|dot| (0.6..1.7).contains(&ratio(dot))) => {
            (!(0.4..2.5).contains(&ratio(&all))).then_some(Shape::Dots)
        }
        [_] if (0.4..1.6).contains(&ratio(&all)) => {
            let solid = ink.strength.crop(all).map(|strength| f32::from(strength >= half));
            shape_of_stroke(&solid.resized(GRID, GRID))
        }
        _ => None,
    }
}

fn shape_of_stroke(grid: &GrayF32) -> Option<Shape> {
    let last = GRID - 1;
    let differs = |mirror: &dyn Fn(i32, i32) -> f32| {
        mean(grid.bounds().points().map(|(x, y)| (grid.at(x, y) - mirror(x, y)).abs())) > SYMMETRIC
    };
    let symmetric = (!differs(&|x, y| grid.at(last - x, y)), !differs(&|x, y| grid.at(x, last - y)));
    let ink = |columns: Range<i32>, rows: Range<i32>| mean(grid.within(Bounds::new(columns, rows)));
    let is_empty = |columns: Range<i32>, rows: Range<i32>| ink(columns, rows) < 0.1;
    match symmetric {
        (true, true) if is_empty(0..5, 0..5) && ink(0..GRID, 7..8) > 0.8 && ink(7..8, 0..GRID) > 0.8 => {
            Some(Shape::Plus)
        }
        (false, true) if is_empty(0..3, 0..3) && ink(0..2, 6..9) > 0.4 => Some(Shape::PointsLeft),
        // An arrow has no walls.
        (true, false)
            if is_empty(0..3, 0..3) && ink(6..9, 0..2) > 0.4 && (8..last).all(|y| ink(1..5, y..y + 1) > 0.15) =>
        {
            Some(Shape::House)
        }
        _ => None,
    }
}
