//! A camera's frame in, a part of the screen out, upright and in screen coordinates.

use image::RgbImage;

use super::glass::Glass;
use super::lens::Lens;
use super::space::CameraPx;
use crate::base::{Point, Rect, Size};
use crate::vision::Picture;

/// The lens is worked out at every so many pixels of a row; between them a straight line is true to a fiftieth of one.
const STRIDE: u32 = 16;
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
        let stretches = inside(columns.start) / STRIDE..inside(columns.end - 1) / STRIDE + 1;
        let mut line = vec![[[0; 3]; STRIDE as usize]; stretches.len()];
        let mut image = RgbImage::new(columns.len() as u32, rows.len() as u32);
        for (y, row) in rows.clone().zip(image.as_chunks_mut::<3>().0.chunks_exact_mut(columns.len())) {
            let y = ((y as f32 + 0.5) / scale).min(inner.bottom()).max(inner.y);
            let knot = |index: u32| self.fixed(Point::new(((index * STRIDE) as f32 + 0.5) / scale, y));
            let mut from = knot(stretches.start);
            for (index, pixels) in stretches.clone().zip(&mut line) {
                let to = knot(index + 1);
                for (step, pixel) in (0..).zip(pixels) {
                    let between = |i: usize| from[i] + (((to[i] - from[i]) * step) >> STRIDE.ilog2());
                    *pixel = sample(frame, between(0), between(1));
                }
                from = to;
            }
            for (x, pixel) in columns.clone().zip(row) {
                *pixel = line.as_flattened()[(inside(x) - stretches.start * STRIDE) as usize];
            }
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

/// Black outside the frame.
#[inline]
fn sample(frame: &RgbImage, x: i32, y: i32) -> [u8; 3] {
    const ALTERNATE: u64 = 0x00ff_00ff_00ff;
    let (width, column, row) = (frame.width() as usize, (x >> 8) as u32 as usize, (y >> 8) as u32 as usize);
    let pair = |row: usize| Some(u64::from_le_bytes(*frame.as_raw().get((row * width + column) * 3..)?.first_chunk()?));
    let (Some(upper), Some(lower), true) = (pair(row), pair(row + 1), column + 1 < width) else { return [0; 3] };
    // Two neighbours' bytes ride in one number, every other one at a time, so that a multiplication weighs three.
    let (right, down) = (x as u64 & 255, y as u64 & 255);
    let blend = |shift: u32| (upper >> shift & ALTERNATE) * (256 - down) + (lower >> shift & ALTERNATE) * down;
    let lanes = [blend(0), blend(8)];
    let byte = |index: usize| lanes[index % 2] >> (index / 2 * 16) & 0xffff;
    [0, 1, 2].map(|colour| ((byte(colour) * (256 - right) + byte(colour + 3) * right + 0x8000) >> 16) as u8)
}
