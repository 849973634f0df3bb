//! Cuts a part of the screen out of a camera's frame, and straightens it into screen coordinates.

use image::RgbImage;

use super::coordinates::CameraPx;
use super::lens::Lens;
use super::screen_plane::ScreenPlane;
use crate::base::{Point, Problem, Rect, Size};
use crate::vision::{LANES, Packed, Picture, sample, wide};

/// The lens is computed on a grid with this spacing in pixels. Linear interpolation is exact enough in between.
const STRIDE: u32 = LANES as u32;
/// Within this many camera pixels of the edge, the bezel blurs into the screen and would look like text.
const FRINGE_PX: f32 = 1.5;

/// A screen as one camera sees it.
#[derive(Clone, Copy)]
pub struct View {
    pub lens: Lens,
    pub plane: ScreenPlane,
    pub size: Size,
}

impl View {
    /// The camera's pixels for each unit of the screen.
    pub fn resolution(&self) -> f32 {
        (self.lens.pixels_per_mm(self.plane.centre) * self.plane.across.length()) as f32 / self.size.width as f32
    }

    /// A picture's pixels for each unit of the screen.
    fn scale(&self) -> f32 {
        match self.resolution() {
            ..0.4 => 0.5,
            0.4..1.15 => 1.0,
            finer => ((finer * 4.0).ceil() / 4.0).min(8.0),
        }
    }

    fn to_camera(self, point: Point) -> Point {
        let CameraPx { x, y, .. } = self.lens.to_camera(self.plane.to_bed(point, self.size));
        Point::new(x as f32, y as f32)
    }

    /// Whether a frame of this size shows a point, which may lie beside the screen.
    pub fn shows(&self, point: Point, frame: Size) -> bool {
        frame.rect().holds(self.to_camera(point))
    }

    /// Like [`View::picture`], for an area that may reach beyond the screen.
    pub fn picture_with_bezel(&self, frame: &RgbImage, area: Rect) -> Result<Picture, Problem> {
        if !reaches_bezel(area, self.size) {
            return Ok(self.picture(frame, area));
        }
        // A margin may be out of view, but not the object in the middle of the area.
        if !self.shows(area.centre(), Size::new(frame.width(), frame.height())) {
            return Err(out_of_view(area));
        }
        let scale = self.scale();
        let [left, top] = [area.x, area.y].map(|edge| (edge * scale).floor());
        let [right, bottom] = [area.right(), area.bottom()].map(|edge| (edge * scale).ceil());
        let mut image = RgbImage::from_fn((right - left) as u32, (bottom - top) as u32, |x, y| {
            let seen = self.to_camera(Point::new((left + x as f32 + 0.5) / scale, (top + y as f32 + 0.5) / scale));
            frame[((seen.x as u32).min(frame.width() - 1), (seen.y as u32).min(frame.height() - 1))]
        });
        if area.overlaps(self.size.rect()) {
            let screen = self.picture(frame, area);
            let [x, y] = [screen.area.x * scale - left, screen.area.y * scale - top].map(|at| at.round() as i64);
            image::imageops::replace(&mut image, &screen.image, x, y);
        }
        Ok(Picture { image, area: Rect::from_edges(left / scale, top / scale, right / scale, bottom / scale) })
    }

    /// Pictures of different areas share one grid of pixels, so that they can be compared where they overlap.
    pub fn picture(&self, frame: &RgbImage, area: Rect) -> Picture {
        let (resolution, scale) = (self.resolution(), self.scale());
        let span = |from: f32, to: f32, length: u32| {
            let last = ((length as f32 * scale).ceil() as u32).max(1);
            let first = ((from * scale).floor() as u32).min(last - 1);
            first..((to * scale).ceil() as u32).clamp(first + 1, last)
        };
        let (columns, rows) =
            (span(area.x, area.right(), self.size.width), span(area.y, area.bottom(), self.size.height));
        let inner = self.size.rect().grown(-FRINGE_PX / resolution);
        let inside =
            |at: u32, from: f32, to: f32| at.min(((to * scale) as u32).saturating_sub(1)).max((from * scale) as u32);
        let [start, end] = [columns.start, columns.end - 1].map(|x| inside(x, inner.x, inner.right()));
        let stretches = start / STRIDE..end / STRIDE + 1;
        let mut line = vec![[Packed::default(); LANES]; stretches.len()];
        let mut image = RgbImage::new(columns.len() as u32, rows.len() as u32);
        let knots = |band: u32| -> Vec<[i32; 2]> {
            let middle = |index: u32| ((index * STRIDE) as f32 + 0.5) / scale;
            (stretches.start..=stretches.end).map(|at| self.fixed(Point::new(middle(at), middle(band)))).collect()
        };
        let (mut band, mut upper, mut lower) = (None, Vec::new(), Vec::new());
        for (y, row) in rows.clone().zip(image.as_chunks_mut::<3>().0.chunks_exact_mut(columns.len())) {
            let y = inside(y, inner.y, inner.bottom());
            if band.replace(y / STRIDE) != Some(y / STRIDE) {
                (upper, lower) = (knots(y / STRIDE), knots(y / STRIDE + 1));
            }
            follow(frame, [&upper, &lower], y % STRIDE, &mut line);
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
        let CameraPx { x, y, .. } = self.lens.to_camera(self.plane.to_bed(point, self.size));
        [x, y].map(|at| ((at.clamp(-1e5, 1e5) - 0.5) * 256.0) as i32)
    }
}

/// Whether an area reaches beyond a screen by more than rounding explains.
pub fn reaches_bezel(area: Rect, screen: Size) -> bool {
    !screen.rect().grown(FRINGE_PX).contains(area)
}

pub fn out_of_view(area: Rect) -> Problem {
    Problem::new(format!("the camera does not see the box {area}, which lies beside the screen"))
        .help("correct the box; or move the camera back until it sees that place, and calibrate again")
}

/// Interpolates between two grid points, `steps` pixels from the first.
#[inline(always)]
fn between(from: [i32; 2], to: [i32; 2], steps: u32) -> [i32; 2] {
    let along = |axis: usize| from[axis] + (((to[axis] - from[axis]) * steps as i32) >> STRIDE.ilog2());
    [along(0), along(1)]
}

/// Samples one row of pixels, which lies `down` pixels below the upper row of grid points.
fn follow(frame: &RgbImage, [upper, lower]: [&[[i32; 2]]; 2], down: u32, line: &mut [[Packed; LANES]]) {
    wide(
        #[inline(always)]
        || {
            for (at, colours) in line.iter_mut().enumerate() {
                let (from, to) = (between(upper[at], lower[at], down), between(upper[at + 1], lower[at + 1], down));
                let (mut xs, mut ys) = ([0; LANES], [0; LANES]);
                for step in 0..LANES {
                    [xs[step], ys[step]] = between(from, to, step as u32);
                }
                *colours = sample(frame, xs, ys);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rig::config::RigFile;

    #[test]
    fn any_area_shows_what_the_lens_sees_there_and_agrees_with_the_whole_screen() {
        let file = RigFile::parse("rig.toml".as_ref(), "[sim]").unwrap();
        let taught = file.devices()[0].taught().unwrap();
        let (known, plane) = (taught.calibration.as_ref().unwrap(), taught.plane());
        let lens = Lens::through(plane.corners(), known.camera_corners, known.frame, 0.05).unwrap();
        let view = View { lens, plane, size: Size::new(480, 800) };
        // So steep that a tenth of a pixel shows.
        let wave = |x: u32, y: u32| (128.0 + 60.0 * ((x as f32 * 0.7).sin() + (y as f32 * 0.6).sin())) as u8;
        let frame = RgbImage::from_fn(known.frame.width, known.frame.height, |x, y| [wave(x, y); 3].into());
        let (whole, mut rng) = (view.picture(&frame, view.size.rect()), fastrand::Rng::with_seed(1));
        for _ in 0..200 {
            let (x, y) = (rng.u32(3..whole.image.width() - 3), rng.u32(3..whole.image.height() - 3));
            let middle = whole.to_screen(Rect::new(x as f32, y as f32, 1.0, 1.0)).centre();
            let exact = lens.grey(&frame, plane.to_bed(middle, view.size)).unwrap();
            assert!((f32::from(whole.image[(x, y)][0]) - exact).abs() < 4.0, "{x} {y}");

            let (width, height) = (rng.f32() * 90.0, rng.f32() * 90.0);
            let part =
                view.picture(&frame, Rect::new(rng.f32() * 560.0 - 80.0, rng.f32() * 880.0 - 80.0, width, height));
            assert!(part.image == whole.crop(part.area).image, "{}", part.area);
        }
    }
}
