//! Measures how a picture changes across and down, and finds its long level edges.

use crate::base::{Rect, Size};
use crate::vision::pixels::gray::{Blob, Bounds, GrayF32, mean, quantile};
use crate::vision::pixels::picture::Picture;
use crate::vision::pixels::raster::resized;

/// A picture with larger capitals than this, in pixels, is reduced. That saves time, and makes soft edges sharp.
const LARGEST_UNIT: f32 = 22.0;
/// A slope is averaged over this many pixels on each side, along its edge.
const ALONG: i32 = 3;
/// An edge is a step of at least so many levels, and so many times the median slope, which is noise.
const FAINTEST: f32 = 3.5;
const OVER_NOISE: f32 = 5.0;
/// The shortest edge, in units. The key of a small keyboard is wider.
const SHORTEST: f32 = 1.4;
/// A screen with more edges shows a photograph or a pattern, and only its longest are kept.
const MOST_EDGES: usize = 2000;

/// The steps of brightness or colour at each pixel. They are zero on what is known to be a text or a mark.
pub struct Slopes {
    pub across: GrayF32,
    pub down: GrayF32,
    /// The least step that is no noise.
    pub least: f32,
    /// In pixels.
    pub unit: f32,
    known: Vec<Bounds>,
    picture: Picture,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// One row high.
    pub bounds: Bounds,
    /// Positive if it is brighter below.
    pub step: f32,
}

impl Slopes {
    pub fn of(picture: &Picture, unit: f32, known: &[Rect]) -> Slopes {
        let own_unit = unit * picture.image.height() as f32 / picture.area.height;
        let share = (LARGEST_UNIT / own_unit).min(1.0);
        let side = |length: u32| ((length as f32 * share).round() as u32).max(1);
        let size = Size::new(side(picture.image.width()), side(picture.image.height()));
        let picture = Picture { image: resized(picture.image.clone(), size).unwrap_or_default(), area: picture.area };
        let planes = [GrayF32::brightness(&picture.image), GrayF32::mixed(&picture.image, [-0.3, 0.0, 0.3])];
        let slope = |across: i32, down: i32| {
            GrayF32::from_fn(planes[0].width, planes[0].height, |x, y| {
                let [grey, hue] = planes.each_ref().map(|it| it.at(x + across, y + down) - it.at(x - across, y - down));
                if hue.abs() > 2.0 * grey.abs() + FAINTEST { hue } else { grey }
            })
        };
        let (mut across, mut down) = (slope(1, 0), slope(0, 1));
        let whole = down.bounds();
        let known: Vec<Bounds> =
            known.iter().map(|area| Bounds::nearest(picture.to_pixels(*area)).grown(2, 2).shared(whole)).collect();
        let samples = whole.points().step_by(37).map(|(x, y)| along(&down, x, y).abs());
        let least = (OVER_NOISE * quantile(samples, 0.5)).max(FAINTEST);
        for (x, y) in known.iter().flat_map(|area| area.points()) {
            (*across.at_mut(x, y), *down.at_mut(x, y)) = (0.0, 0.0);
        }
        Slopes { across, down, least, unit: own_unit * share, known, picture }
    }

    pub fn to_screen(&self, pixels: Bounds) -> Rect {
        self.picture.to_screen(pixels.rect())
    }

    /// From top to bottom.
    pub fn level_edges(&self) -> Vec<Edge> {
        // The average alone would bridge the gap between two keys.
        let smooth = GrayF32::from_fn(self.down.width, self.down.height, |x, y| {
            let (own, mean) = (self.down.at(x, y), along(&self.down, x, y));
            if own / mean > 0.3 || mean.abs() < 2.5 * self.least { mean } else { 0.0 }
        });
        let mut edges = Vec::new();
        for (sign, plane) in [(-1.0, smooth.map(|step| -step)), (1.0, smooth)] {
            let blobs = plane.blobs(self.least).into_iter().filter(|blob| blob.bounds.width() > ALONG);
            let pieces = blobs.flat_map(|blob| self.straight_parts(&blob, &plane));
            edges.extend(
                self.joined(pieces.map(|edge| self.extended(Edge { step: sign * edge.step, ..edge })).collect()),
            );
        }
        edges.retain(|edge| edge.bounds.width() as f32 >= SHORTEST * self.unit);
        edges.sort_by_key(|edge| -edge.bounds.width());
        edges.truncate(MOST_EDGES);
        edges.sort_by_key(|edge| edge.bounds.top);
        edges
    }

    /// The edges along a blob's strongest row. Round corners bend away from that row, and are left out.
    fn straight_parts(&self, blob: &Blob, plane: &GrayF32) -> Vec<Edge> {
        let mut sums = vec![0.0; blob.bounds.height() as usize];
        blob.points.iter().for_each(|&(x, y)| sums[(y - blob.bounds.top) as usize] += plane.at(x, y));
        let best = blob.bounds.rows().zip(sums).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(y, _)| y);
        let reach = 2 + blob.bounds.width() / 200;
        let peak = |x: i32| (best - reach..=best + reach).map(|y| plane.at(x, y)).fold(0.0, f32::max);
        let step = quantile(blob.bounds.columns().map(peak), 0.5);
        let on_edge: Vec<i32> = blob.bounds.columns().filter(|&x| peak(x) >= self.least.max(0.12 * step)).collect();
        let edge = |run: &[i32]| Edge { bounds: Bounds::new(run[0]..run[run.len() - 1] + 1, best..best + 1), step };
        on_edge.chunk_by(|a, b| b - a == 1).map(edge).collect()
    }

    /// A faint edge goes on below the threshold, for as long as a longer average still shows it.
    fn extended(&self, mut edge: Edge) -> Edge {
        const WINDOW: i32 = 16;
        const STRIDE: i32 = 4;
        if edge.step.abs() >= 2.5 * self.least || (edge.bounds.width() as f32) < self.unit {
            return edge;
        }
        let Edge { bounds: Bounds { top, .. }, step } = edge;
        let goes_on = |left: i32| {
            let share = |y: i32| mean((left..left + WINDOW).map(|x| (self.down.at(x, y) / step).min(1.2)));
            left >= -WINDOW / 2 && left + WINDOW / 2 <= self.down.width && (top - 1..=top + 1).any(|y| share(y) >= 0.35)
        };
        while goes_on(edge.bounds.right) {
            edge.bounds.right += STRIDE;
        }
        while goes_on(edge.bounds.left - WINDOW) {
            edge.bounds.left -= STRIDE;
        }
        edge
    }

    /// Noise breaks a faint edge, and a text may stand on any.
    fn joined(&self, mut pieces: Vec<Edge>) -> Vec<Edge> {
        pieces.sort_by_key(|piece| piece.bounds.left);
        let mut rows: Vec<Vec<Edge>> = vec![Vec::new(); self.down.height as usize];
        for piece in pieces {
            let y = piece.bounds.top as usize;
            let near = [y, y.saturating_sub(1), (y + 1).min(rows.len() - 1)];
            let row = near.into_iter().find(|&y| rows[y].last().is_some_and(|last| self.goes_on(last, &piece)));
            match row.and_then(|y| rows[y].last_mut()) {
                Some(last) => last.bounds.right = last.bounds.right.max(piece.bounds.right),
                None => rows[y].push(piece),
            }
        }
        rows.concat()
    }

    fn goes_on(&self, first: &Edge, next: &Edge) -> bool {
        let gap = Bounds::new(first.bounds.right..next.bounds.left, first.bounds.rows());
        let is_faint = first.step.abs().max(next.step.abs()) < 2.5 * self.least;
        let room = self.unit as i32;
        let is_under_text = || self.known.iter().any(|text| text.grown(room, 1).holds(gap) && text.meets(gap));
        gap.width() <= 0 || is_faint && gap.width() <= room / 2 || is_under_text()
    }
}

fn along(plane: &GrayF32, x: i32, y: i32) -> f32 {
    (-ALONG..=ALONG).map(|step| plane.at(x + step, y)).sum::<f32>() / (2 * ALONG + 1) as f32
}
