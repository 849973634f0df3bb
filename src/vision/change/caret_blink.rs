//! Recognises a blinking text cursor (caret), which does not count as a change of the screen.

use crate::vision::pixels::gray::{Blob, Bounds, GrayF32};

/// Whether a change is a bar that is thinner than the stem of any `1` or `l` of its height, and that either
/// fills most of a field's height or reaches above and below the text beside it.
pub fn is_blink(blob: &Blob, change: &GrayF32, frames: [&GrayF32; 2]) -> bool {
    let strong = blob.points.iter().filter(|&&(x, y)| change.at(x, y) >= 0.5 * blob.peak);
    let Some(bar) = Bounds::around(strong.clone().copied()) else { return false };
    let width = strong.count() as f32 / bar.height() as f32;
    if bar.height() < 14 || bar.width() > 7 || bar.width() as f32 > width + 2.0 || (bar.height() as f32) < 4.5 * width {
        return false;
    }
    // The edges of the text beside it, in the rows of the bar.
    let has_edge = |y: &i32| {
        let beside = (bar.left - bar.height()..bar.left - 3).chain(bar.right + 3..bar.right + bar.height());
        let edge = |x: i32, frame: &GrayF32| (frame.at(x + 1, *y) - frame.at(x - 1, *y)).abs();
        beside.map(|x| edge(x, frames[0]).min(edge(x, frames[1]))).any(|edge| edge > (0.5 * blob.peak).max(25.0))
    };
    match bar.rows().find(has_edge).zip(bar.rows().rfind(has_edge)) {
        Some((top, bottom)) if bottom - top < bar.height() - 2 => {
            top > bar.top && bottom < bar.bottom - 2 && 2 * bar.height() >= 3 * (bottom - top)
        }
        _ => 10 * bar.height() >= 6 * change.height || bar.height() as f32 >= 9.0 * width,
    }
}
