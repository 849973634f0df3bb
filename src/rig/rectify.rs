//! A camera's frame in, a part of the screen out, upright and in screen coordinates.

use image::RgbImage;

use super::glass::Glass;
use super::lens::Lens;
use super::space::CameraPx;
use crate::base::{Point, Rect, Size};
use crate::vision::{LANES, Packed, Picture, sample, wide};

/// The lens is worked out at every so many pixels of a row; between them a straight line is true to a fiftieth of one.
const STRIDE: u32 = LANES as u32;
/// This near the edge, in the camera's pixels, the bezel bleeds in and would look like ink.
const FRINGE_PX: f32 = 1.5;

/// A screen as one camera sees it.
#[derive(Clone, Copy)]
pub struct View {
    pub lens: Lens,
    pub glass: Glass,
    pub size: Size,
}

impl View {
    /// The camera's pixels for each unit of the screen.
    pub fn resolution(&self) -> f32 {
        (self.lens.pixels_per_mm(self.glass.centre) * self.glass.across.length()) as f32 / self.size.width as f32
    }

    /// Pictures of different areas share one grid of pixels, so that they can be compared where they overlap.
    pub fn picture(&self, frame: &RgbImage, area: Rect) -> Picture {
        let resolution = self.resolution();
        let scale = match resolution {
            ..0.4 => 0.5,
            0.4..1.15 => 1.0,
            finer => ((finer * 4.0).ceil() / 4.0).min(8.0),
        };
        let span = |from: f32, to: f32, length: u32| {
            let last = ((length as f32 * scale).ceil() as u32).max(1);
            let first = ((from * scale).floor() as u32).min(last - 1);
            first..((to * scale).ceil() as u32).clamp(first + 1, last)
        };
        let (columns, rows) =
            (span(area.x, area.right(), self.size.width), span(area.y, area.bottom(), self.size.height));
        let inner = self.size.rect().grown(-FRINGE_PX / resolution);
        let (first, last) = ((inner.x * scale) as u32, ((inner.right() * scale) as u32).saturating_sub(1));
        let inside = |x: u32| x.min(last).max(first);
        let (start, end) = (inside(columns.start), inside(columns.end - 1));
        let stretches = start / STRIDE..end / STRIDE + 1;
        let mut line = vec![[Packed::default(); LANES]; stretches.len()];
        let mut image = RgbImage::new(columns.len() as u32, rows.len() as u32);
        for (y, row) in rows.clone().zip(image.as_chunks_mut::<3>().0.chunks_exact_mut(columns.len())) {
            let y = ((y as f32 + 0.5) / scale).min(inner.bottom()).max(inner.y);
            let knot = |index: u32| self.fixed(Point::new(((index * STRIDE) as f32 + 0.5) / scale, y));
            follow(frame, (stretches.start..=stretches.end).map(knot), &mut line);
            let seen = &line.as_flattened()[(start % STRIDE) as usize..][..=(end - start) as usize];
            // The fringe repeats the nearest pixel that is clear of it.
            let (before, rest) = row.split_at_mut((start.saturating_sub(columns.start) as usize).min(row.len()));
            let (clear, after) = rest.split_at_mut(seen.len().min(rest.len()));
            before.fill(seen[0].rgb());
            clear.iter_mut().zip(seen).for_each(|(pixel, colour)| *pixel = colour.rgb());
            after.fill(seen[seen.len() - 1].rgb());
        }
        let [left, top, right, bottom] = [columns.start, rows.start, columns.end, rows.end].map(|n| n as f32 / scale);
        Picture { image, area: Rect::from_edges(left, top, right, bottom) }
    }

    /// Where a point is seen, in 1/256 of a pixel from the middle of the frame's first.
    fn fixed(&self, point: Point) -> [i32; 2] {
        let CameraPx { x, y, .. } = self.lens.to_camera(self.glass.to_bed(point, self.size));
        [x, y].map(|at| ((at.clamp(-1e5, 1e5) - 0.5) * 256.0) as i32)
    }
}

/// Samples a frame along the straight stretches between some places.
fn follow(frame: &RgbImage, mut knots: impl Iterator<Item = [i32; 2]>, line: &mut [[Packed; LANES]]) {
    let mut from = knots.next().unwrap_or_default();
    wide(
        #[inline(always)]
        || {
            for (to, colours) in knots.zip(line) {
                let (mut xs, mut ys) = ([0; LANES], [0; LANES]);
                for step in 0..LANES {
                    let between =
                        |axis: usize| from[axis] + (((to[axis] - from[axis]) * step as i32) >> STRIDE.ilog2());
                    (xs[step], ys[step]) = (between(0), between(1));
                }
                (*colours, from) = (sample(frame, xs, ys), to);
            }
        },
    );
}
