//! Finds frames: two level edges with an upright side at each end. Corners may be square or round.

use std::ops::Range;

use super::edges::{Edge, Slopes};
use crate::vision::pixels::gray::{Bounds, quantile};

/// The heights of frames, in units: from a tight table cell to a tile.
const HEIGHTS: Range<f32> = 1.2..9.0;
/// A side has at least this share of the step of the weaker level edge.
const SIDE_STEP: f32 = 0.25;
/// So many pixels of an edge's end are uncertain.
const SLACK: i32 = 5;

/// The insides of the frames. A frame that upright lines divide gives one for each cell.
pub fn between(edges: &[Edge], slopes: &Slopes) -> Vec<Bounds> {
    let mut frames: Vec<Bounds> = Vec::new();
    for (index, top) in edges.iter().enumerate() {
        let height = |edge: &Edge| (edge.bounds.top - top.bounds.top) as f32 / slopes.unit;
        let mut passed: Vec<&Edge> = Vec::new();
        for bottom in edges[index + 1..].iter().take_while(|edge| height(edge) < HEIGHTS.end) {
            let columns = top.bounds.left.max(bottom.bounds.left)..top.bounds.right.min(bottom.bounds.right);
            if (columns.len() as f32) < slopes.unit {
                continue;
            }
            let band = Bounds::new(columns, top.bounds.top + 1..bottom.bounds.top);
            let crosses = |edge: &&Edge| 10 * edge.bounds.shared(band).width() >= 9 * band.width();
            if height(bottom) >= HEIGHTS.start && !passed.iter().any(crosses) {
                frames.extend(cells(band, top.step.abs().min(bottom.step.abs()), slopes));
            }
            passed.push(bottom);
        }
    }
    frames.sort_by_key(|frame| frame.width() * frame.height());
    let mut distinct: Vec<Bounds> = Vec::new();
    for frame in frames {
        let slack = (0.45 * slopes.unit) as i32;
        if !distinct.iter().any(|inner| frame.meets(*inner) && inner.grown(slack, slack).holds(frame)) {
            distinct.push(frame);
        }
    }
    distinct
}

fn cells(band: Bounds, step: f32, slopes: &Slopes) -> Vec<Bounds> {
    let (height, least) = (band.height(), (SIDE_STEP * step).min(12.0).max(0.8 * slopes.least));
    let reach = 2 * height / 5 + 3;
    let middle = band.top + 3 * height / 8..band.bottom - 3 * height / 8;
    let side = |end: i32, outwards: i32| {
        let mut places = (-SLACK..reach).map(|distance| (distance, end + outwards * distance));
        let (distance, x) = places.find(|&(_, x)| upright(slopes, x, middle.clone(), 0.2) >= least)?;
        // What runs straight past the edges at a distance is the side of something around them.
        let passes = |rows: Range<i32>| upright(slopes, x, rows, 0.2) >= least;
        let is_foreign = passes(band.top - 10..band.top - 4) && passes(band.bottom + 4..band.bottom + 10);
        (distance <= SLACK || !is_foreign).then_some(x)
    };
    let (left, right) = (side(band.left, -1), side(band.right - 1, 1));
    let inner = band.left + SLACK + 1..band.right - SLACK - 1;
    let divides = |x: &i32| {
        slopes.across.at(*x, band.top + height / 2).abs() >= 0.5 * least
            && upright(slopes, *x, band.top + 2..band.bottom - 2, 0.08) >= least
    };
    let walls: Vec<i32> = left.into_iter().chain(inner.filter(divides)).chain(right).collect();
    let cell = |pair: &[i32]| Bounds::new(pair[0] + 1..pair[1], band.rows());
    walls.windows(2).map(cell).filter(|cell| cell.width() as f32 >= HEIGHTS.start * slopes.unit).collect()
}

/// The step across a column, which all but a share of these rows have at least half of. It may lean by a pixel.
fn upright(slopes: &Slopes, x: i32, rows: Range<i32>, share: f32) -> f32 {
    let mean = rows.clone().map(|y| slopes.across.at(x, y)).sum::<f32>() / rows.len().max(1) as f32;
    if mean.abs() < 0.8 * slopes.least {
        return 0.0;
    }
    let best = |y: i32| (x - 1..=x + 1).map(|x| slopes.across.at(x, y) * mean.signum()).fold(f32::MIN, f32::max);
    mean.abs().min(2.0 * quantile(rows.map(best), share))
}
