//! Keeps the frames of fields, buttons and table cells out of a detected line, and divides a line where one crosses it.
//!
//! The detector's box is loose, and an engine reads a frame in it as a bracket. Unlike a stroke of a glyph, a frame is
//! straight and even, and it runs on past the text.

use std::ops::Range;

use crate::vision::pixels::gray::{Bounds, GrayF32, quantile};
use crate::vision::text::line::LineBox;
use crate::vision::text::quality::LocalContrast;
use crate::vision::text::thresholds::{EDGE_OVER_NOISE, FAINTEST_EDGE};

/// Nearly all of a frame's edge has at least this share of its usual strength.
const EVEN: f32 = 0.6;

/// The parts of a level line that lie between frames.
pub fn between_frames(line: LineBox, contrast: &LocalContrast) -> Vec<LineBox> {
    let (grey, LineBox { text, view, .. }) = (&contrast.smooth, line);
    let least = (0.6 * EDGE_OVER_NOISE * contrast.noise).max(FAINTEST_EDGE);
    let is_edge = |steps: Vec<f32>| {
        let usual = quantile(steps.iter().copied(), 0.5);
        usual.abs() >= least && quantile(steps.iter().map(|step| step / usual), 0.06) >= EVEN
    };
    let rows = rows_between(grey, text, view, &is_edge);
    // Where no frame ends it, an upright one must leave the view.
    let upright = if rows.start > view.top { rows.start + 1 } else { view.top - 2 }..if rows.end < view.bottom {
        rows.end - 1
    } else {
        view.bottom + 2
    };
    let is_wall = |x: i32| is_edge(upright.clone().map(|y| grey.at(x + 1, y) - grey.at(x - 1, y)).collect());
    let free: Vec<i32> = view.columns().filter(|&x| !is_wall(x)).collect();
    let parts = free.chunk_by(|a, b| b - a == 1).map(|run| Bounds::new(run[0]..run[run.len() - 1] + 1, rows.clone()));
    let within = |clear: Bounds| {
        let room = text.height() / 4;
        let view = Bounds::new(
            (clear.left - room).max(view.left - room)..(clear.right + room).min(view.right + room),
            view.rows(),
        );
        if clear == line.view { line } else { LineBox { text: text.shared(clear), view, clear, slope: 0.0 } }
    };
    let lines: Vec<LineBox> =
        parts.filter(|part| 5 * part.shared(text).width() >= 2 * text.height()).map(within).collect();
    if lines.is_empty() { vec![line] } else { lines }
}

/// The rows of the view between the level frames above and below the text.
fn rows_between(grey: &GrayF32, text: Bounds, view: Bounds, is_edge: &dyn Fn(Vec<f32>) -> bool) -> Range<i32> {
    let (height, middle) = (text.height(), (text.top + text.bottom) / 2);
    // A frame may turn a corner at one end of the text. An underline ends with the text at both.
    let stretches = [
        (text.left + height).min(text.right - height / 2)..view.right + height / 2,
        view.left - height / 2..(text.right - height).max(text.left + height / 2),
    ];
    let is_wall = |y: &i32| {
        let steps =
            |columns: &Range<i32>| columns.clone().map(|x| grey.at(x, y + 1) - grey.at(x, y - 1)).collect::<Vec<f32>>();
        let ends = [view.right..view.right + height / 2, view.left - height / 2..view.left];
        stretches.iter().zip(&ends).any(|(all, end)| is_edge(steps(end)) && is_edge(steps(all)))
    };
    let top = (view.top..middle - height / 4).rfind(is_wall).map_or(view.top, |y| y + 1);
    top..(middle + height / 4..view.bottom).find(is_wall).unwrap_or(view.bottom)
}
