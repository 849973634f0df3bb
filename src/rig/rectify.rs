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
        let mut image = RgbImage::new(columns.len() as u32, rows.len() as u32);
        for (y, row) in rows.clone().zip(image.as_chunks_mut::<3>().0.chunks_exact_mut(columns.len())) {
            let y = ((y as f32 + 0.5) / scale).min(inner.bottom()).max(inner.y);
            let knot = |index: u32| self.fixed(Point::new(((index * STRIDE) as f32 + 0.5) / scale, y));
            let (mut stretch, mut ends) = (None, [[0; 2]; 2]);
            for (x, pixel) in columns.clone().map(|x| x.min(last).max(first)).zip(row) {
                if stretch.replace(x / STRIDE) != Some(x / STRIDE) {
                    ends = [knot(x / STRIDE), knot(x / STRIDE + 1)];
                }
                let between = |i: usize| ends[0][i] + (ends[1][i] - ends[0][i]) * (x % STRIDE) as i32 / STRIDE as i32;
                *pixel = sample(frame, between(0), between(1));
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
    let (width, column, row) = (frame.width() as usize, (x >> 8) as u32 as usize, (y >> 8) as u32 as usize);
    if column + 1 >= width || row + 1 >= frame.height() as usize {
        return [0; 3];
    }
    let (start, bytes) = ((row * width + column) * 3, frame.as_raw());
    let (upper, lower) = (&bytes[start..start + 6], &bytes[start + width * 3..start + width * 3 + 6]);
    // The three colours ride side by side in one number, so that one multiplication weighs them all.
    let packed = |rgb: &[u8]| u64::from(rgb[0]) | u64::from(rgb[1]) << 21 | u64::from(rgb[2]) << 42;
    let (right, down) = ((x as u64 & 255) >> 2, (y as u64 & 255) >> 2);
    let across = |pair: &[u8]| packed(pair) * (64 - right) + packed(&pair[3..]) * right;
    let sum = across(upper) * (64 - down) + across(lower) * down + packed(&[128; 3]) * 16;
    [12, 33, 54].map(|shift| (sum >> shift) as u8)
}
