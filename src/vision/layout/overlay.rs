//! Finds a dialog or a drawer by the way in which it dims the screen behind it.

use crate::base::Rect;
use crate::vision::pixels::gray::{Bounds, GrayF32, mean, quantile};
use crate::vision::pixels::picture::Picture;

/// Pictures are compared in squares of this many pixels.
const TILE: i32 = 16;
/// A tile shows something from this spread of its grey levels.
const INKED: f32 = 10.0;
/// A dimmed tile keeps its pattern, with this share of its contrast.
const GAINS: std::ops::Range<f32> = 0.08..0.86;
const SAME_PATTERN: f32 = 0.9;
/// Fewer dimmed tiles may be chance.
const LEAST_DIMMED: usize = 4;
/// Two tiles are the same if their pixels differ by fewer levels, on average.
const SAME: f32 = 7.0;

/// A tile of two pictures, and the line that fits the later grey levels to the earlier ones.
struct Tile {
    inked: bool,
    gain: f32,
    offset: f32,
    correlation: f32,
}

impl Tile {
    fn is_dimmed(&self) -> bool {
        self.correlation > SAME_PATTERN && GAINS.contains(&self.gain)
    }
}

/// The place of what has opened over a dimmed screen. `open` is the overlay that the earlier picture had.
pub fn overlay(before: &Picture, after: &Picture, open: Option<Rect>) -> Option<Rect> {
    let planes = [before, after].map(|picture| GrayF32::brightness(&picture.image).blurred(1.0));
    let [old, new] = &planes;
    let grid = Bounds::new(0..old.width / TILE, 0..old.height / TILE);
    if old.bounds() != new.bounds() || grid.is_empty() {
        return None;
    }
    let pixels = |x: i32, y: i32| Bounds::new(x * TILE..(x + 1) * TILE, y * TILE..(y + 1) * TILE);
    let pairs = |x: i32, y: i32| old.within(pixels(x, y)).zip(new.within(pixels(x, y)));
    let misfit = |x, y, gain: f32, offset: f32| mean(pairs(x, y).map(|(old, new)| (gain * old + offset - new).abs()));
    let is_same = |x, y| misfit(x, y, 1.0, 0.0) < SAME;
    let tiles: Vec<((i32, i32), Tile)> = grid.points().map(|(x, y)| ((x, y), fit(pairs(x, y)))).collect();
    let inked = || tiles.iter().filter(|(_, tile)| tile.inked);
    let dimmed: Vec<&Tile> = inked().map(|it| &it.1).filter(|tile| tile.is_dimmed()).collect();
    // Bars of the system are not dimmed.
    let is_bar: Vec<bool> = grid.rows().map(|y| grid.columns().all(|x| is_same(x, y))).collect();

    // The highlight of a row dims its text too, but leaves most rows of the screen as they are.
    let is_widespread = 3 * is_bar.iter().filter(|is_bar| **is_bar).count() < is_bar.len();
    let [gain, offset] =
        [|it: &Tile| it.gain, |it: &Tile| it.offset].map(|of| quantile(dimmed.iter().map(|it| of(it)), 0.5));
    let is_dimmed = |x, y| misfit(x, y, gain, offset) < SAME + 0.03 * new.at(x * TILE, y * TILE);
    let covered =
        GrayF32::from_fn(grid.width(), grid.height(), |x, y| f32::from(!is_bar[y as usize] && !is_dimmed(x, y)));
    let panel = covered.blobs(0.5).into_iter().max_by_key(|blob| blob.points.len()).map(|blob| blob.bounds);
    let is_behind =
        |x: i32, y: i32| !is_bar[y as usize] && panel.is_some_and(|it| !it.holds(Bounds::new(x..x + 1, y..y + 1)));
    let behind: Vec<bool> = inked()
        .filter(|((x, y), _)| is_behind(*x, *y))
        .map(|((x, y), tile)| tile.is_dimmed() && is_dimmed(*x, *y))
        .collect();
    let dimmed = behind.iter().filter(|is_dimmed| **is_dimmed).count();
    if let Some(panel) = panel.filter(|_| is_widespread && dimmed >= LEAST_DIMMED && 5 * dimmed >= 3 * behind.len()) {
        let area = pixels(panel.left, panel.top).union(pixels(panel.right - 1, panel.bottom - 1));
        return Some(after.to_screen(area.rect()));
    }

    let is_outside = |open: Rect, x, y| !open.grown(TILE as f32).overlaps(after.to_screen(pixels(x, y).rect()));
    let changed = |open: Rect| grid.points().filter(|&(x, y)| is_outside(open, x, y) && !is_same(x, y)).count();
    open.filter(|open| 50 * changed(*open) < tiles.len())
}

fn fit(pairs: impl Iterator<Item = (f32, f32)> + Clone) -> Tile {
    let (old, new) = (mean(pairs.clone().map(|it| it.0)), mean(pairs.clone().map(|it| it.1)));
    let moment = |of: &dyn Fn(f32, f32) -> f32| mean(pairs.clone().map(|(a, b)| of(a - old, b - new)));
    let (spread, new_spread, shared) = (moment(&|a, _| a * a), moment(&|_, b| b * b), moment(&|a, b| a * b));
    let gain = shared / spread.max(1.0);
    let correlation = shared / (spread * new_spread).sqrt().max(1.0);
    Tile { inked: spread.sqrt() >= INKED, gain, offset: new - gain * old, correlation }
}
