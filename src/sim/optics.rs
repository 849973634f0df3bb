//! Simulates a camera above one phone, with perspective, barrel distortion, dark corners, glare, noise, and the arm.
//!
//! Each stage is redone only where its input has changed, so that a frame costs little more than its noise.

use std::ops::Range;
use std::sync::Arc;

use image::RgbImage;
use nalgebra::{Matrix3, Rotation3, Vector3};

use super::layout::{BEZEL_MM, PhoneMount, Placement};
use super::options::{Options, Quality};
use crate::vision::{GrayF32, LANES, Packed, sample, wide};

const DISTANCE_MM: f32 = 280.0;
const NOISE_BYTES: usize = 1 << 16;
/// The arm reaches in from this direction.
const ARM_DIRECTION: Placement = Placement::new(0.28, 0.96);
/// Its parts: a grey, and at both ends the distance from the tip, half the width, and the height.
const ARM: [(u8, [[f32; 3]; 2]); 5] = [
    (60, [[-1.2, 0.4, 0.8], [-0.4, 1.2, 0.8]]),
    (60, [[-0.4, 1.2, 0.8], [4.0, 1.2, 3.0]]),
    (170, [[4.0, 2.0, 3.0], [15.0, 2.5, 16.0]]),
    (90, [[14.0, 9.0, 18.0], [32.0, 9.0, 22.0]]),
    (135, [[30.0, 6.0, 24.0], [170.0, 6.0, 24.0]]),
];

/// Where one of the sensor's pixels looks on the display, in 1/256 of a pixel, and how much of its light arrives.
#[derive(Clone, Copy, Default)]
struct Ray {
    x: i32,
    y: i32,
    gain: u8,
    stray_light: u8,
}

pub struct Optics {
    width: usize,
    height: usize,
    eye: Vector3<f32>,
    rotation: Matrix3<f32>,
    focal: f32,
    barrel: f32,
    glare: f32,
    contrast: f32,
    defocus: f32,
    noise: Vec<i8>,
    rng: fastrand::Rng,
    /// The scene that `lit` shows.
    placed: Option<(PhoneMount, Placement)>,
    shown: Option<Arc<RgbImage>>,
    rays: Vec<Ray>,
    lit: Vec<u8>,
}

impl Optics {
    pub fn new(mount: &PhoneMount, options: &Options) -> Optics {
        let mut rng = fastrand::Rng::with_seed(options.seed);
        let (lean, towards, roll, barrel) = match options.optics {
            Quality::Harsh => (15.0f32, rng.f32() * std::f32::consts::TAU, rng.f32() * 16.0 - 8.0, 0.35),
            _ => (4.0, 2.4, -1.0, 0.1),
        };
        let (noise, glare, contrast, defocus) = match options.optics {
            Quality::Clean => (1.0, 0.0, 0.92, 0.0),
            Quality::Camera => (2.5, 26.0, 0.84, 0.0),
            Quality::Harsh => (6.0, 85.0, 0.64, 0.9),
        };
        let lean = Rotation3::new(Vector3::new(towards.cos(), towards.sin(), 0.0) * lean.to_radians());
        let roll = Rotation3::new(Vector3::z() * (roll + f32::from(options.camera_turn)).to_radians());
        let rotation = (roll * lean).matrix() * Matrix3::from_diagonal(&Vector3::new(1.0, -1.0, -1.0));
        let mut bell = || ((0..4).map(|_| rng.f32()).sum::<f32>() - 2.0) * 3f32.sqrt();
        let mut optics = Optics {
            width: 0,
            height: 0,
            eye: mount.centre.push(mount.glass_z) - rotation.row(2).transpose() * DISTANCE_MM,
            rotation,
            focal: DISTANCE_MM / mount.mm_per_px,
            barrel,
            glare,
            contrast,
            defocus,
            noise: (0..NOISE_BYTES).map(|_| (bell() * noise).round() as i8).collect(),
            rng,
            placed: None,
            shown: None,
            rays: Vec::new(),
            lit: Vec::new(),
        };
        let reach = mount.half + Placement::new(BEZEL_MM[0], BEZEL_MM[2]).add_scalar(6.0);
        let half = optics.outline(mount, -reach, reach).iter().fold(Placement::zeros(), |most, at| most.sup(&at.abs()));
        (optics.width, optics.height) = (half.x as usize * 2, half.y as usize * 2);
        optics
    }

    /// The frame for this scene. `bump` is how far the camera has been pushed from its place.
    pub fn expose(
        &mut self,
        mount: PhoneMount,
        bump: Placement,
        display: Arc<RgbImage>,
        light: Option<[u8; 3]>,
        tip: Vector3<f32>,
    ) -> RgbImage {
        if self.placed != Some((mount, bump)) {
            self.eye += (bump - self.placed.map_or(Placement::zeros(), |(_, before)| before)).push(0.0);
            (self.placed, self.shown) = (Some((mount, bump)), None);
            self.paint_bench(&mount);
        }
        if let Some((from, to)) = changed(self.shown.as_deref(), &display) {
            self.light_screen(&mount, &display, from, to);
        }
        self.shown = Some(display);
        let mut frame = self.lit.clone();
        if let Some(colour) = light {
            let [from, to] = mount.light();
            self.fill(&mut frame, self.outline(&mount, from, to), colour);
        }
        self.draw_arm(&mut frame, tip);
        for row in frame.chunks_exact_mut(self.width * 3) {
            let noise = &self.noise[self.rng.usize(..NOISE_BYTES - row.len())..];
            for (value, &noise) in row.iter_mut().zip(noise) {
                // In signed form, which compiles to one saturating addition for many bytes.
                *value = (*value ^ 0x80).cast_signed().saturating_add(noise).cast_unsigned() ^ 0x80;
            }
        }
        RgbImage::from_raw(self.width as u32, self.height as u32, frame).unwrap_or_default()
    }

    fn middle(&self) -> Placement {
        Placement::new(self.width as f32, self.height as f32) / 2.0
    }

    fn project(&self, point: Vector3<f32>) -> Placement {
        let view = self.rotation * (point - self.eye);
        let ideal = view.xy() / view.z.max(1.0);
        // The inverse of the formula in `paint_bench`.
        let seen = (0..6).fold(ideal, |seen, _| ideal / (1.0 + self.barrel * seen.norm_squared().min(1.0)));
        seen * self.focal + self.middle()
    }

    /// Where the corners of a box on the glass are seen.
    pub fn outline(&self, mount: &PhoneMount, from: Placement, to: Placement) -> [Placement; 4] {
        let corners = [from, Placement::new(to.x, from.y), to, Placement::new(from.x, to.y)];
        corners.map(|corner| self.project(mount.bed(corner).push(mount.glass_z)))
    }

    /// Paints the table and the dark phone, and notes where each pixel looks.
    fn paint_bench(&mut self, mount: &PhoneMount) {
        let (middle, back) = (self.middle(), self.rotation.transpose());
        let corner = (middle / self.focal).norm_squared();
        self.rays.resize(self.width * self.height, Ray::default());
        self.lit.resize(self.rays.len() * 3, 0);
        let rows = self.rays.chunks_exact_mut(self.width).zip(self.lit.as_chunks_mut().0.chunks_exact_mut(self.width));
        for (y, (rays, pixels)) in rows.enumerate() {
            for (x, (ray, pixel)) in rays.iter_mut().zip(pixels).enumerate() {
                let seen = (Placement::new(x as f32 + 0.5, y as f32 + 0.5) - middle) * (1.0 / self.focal);
                let radius = seen.norm_squared();
                let direction = back * (seen * (1.0 + self.barrel * radius)).push(1.0);
                let bed = self.eye.xy() + direction.xy() * ((mount.glass_z - self.eye.z) / direction.z);
                let (local, shade) = (mount.local(bed), 1.0 - (1.0 - self.contrast) * radius / corner);
                let spot = ((local.x - 9.0) / 30.0).powi(2) + ((local.y + 0.4 * local.x - 12.0) / 16.0).powi(2);
                let glass = 14.0 + self.glare * (0.15 + 1.0 / (1.0 + spot * spot));
                let body = (mount.inside_body(local) * 5.0).clamp(0.0, 1.0);
                let grain = ((bed.x * 4.0 + bed.y) as i32 & 31).abs_diff(16) as f32 / 200.0;
                let table = (0.9 + grain) * shade * (1.0 - body);
                *pixel = [125.0, 140.0, 150.0].map(|colour| (table * colour + glass * body) as u8);
                let at = mount.pixel(local).add_scalar(-0.5) * 256.0;
                let gain = (shade * self.contrast * 255.0) as u8;
                *ray = Ray { x: at.x as i32, y: at.y as i32, gain, stray_light: glass as u8 };
            }
        }
    }

    /// Lights the part of the screen between two of its pixels.
    fn light_screen(&mut self, mount: &PhoneMount, display: &RgbImage, from: Placement, to: Placement) {
        let blurred = (self.defocus > 0.0).then(|| defocused(display, self.defocus));
        let display = blurred.as_ref().unwrap_or(display);
        // The display gets a black border, into which its edges blur.
        let mut framed = RgbImage::new(display.width() + 2, display.height() + 3);
        let rows = framed.chunks_exact_mut(3 * (display.width() as usize + 2)).skip(1);
        for (to, from) in rows.zip(display.chunks_exact(3 * display.width() as usize)) {
            to[3..][..from.len()].copy_from_slice(from);
        }
        let local = |pixel: Placement, margin: f32| pixel.add_scalar(margin) * mount.mm_per_px - mount.half;
        // The margin covers the blur, and the curve that the lens gives a straight edge.
        let corners = self.outline(mount, local(from, -12.0), local(to, 12.0));
        let columns = span(corners.map(|corner| corner.x), self.width);
        let (rays, lit) =
            (self.rays.as_chunks::<LANES>().0, self.lit.as_chunks_mut::<3>().0.as_chunks_mut::<LANES>().0);
        for y in span(corners.map(|corner| corner.y), self.height) {
            let [start, end] =
                [columns.start, columns.end + LANES - 1].map(|x| ((y * self.width + x) / LANES).min(rays.len()));
            let bundles = rays[start..end].iter().zip(&mut lit[start..end]);
            wide(
                #[inline(always)]
                || {
                    for (rays, lit) in bundles {
                        light(&framed, rays, lit);
                    }
                },
            );
        }
    }

    fn draw_arm(&self, frame: &mut [u8], tip: Vector3<f32>) {
        let sideways = Placement::new(ARM_DIRECTION.y, -ARM_DIRECTION.x);
        for (grey, [near, far]) in ARM {
            let corners = [(near, -1.0), (near, 1.0), (far, 1.0), (far, -1.0)].map(|([along, half, height], side)| {
                self.project(tip + (ARM_DIRECTION * along + sideways * half * side).push(height))
            });
            self.fill(frame, corners, [grey; 3]);
        }
    }

    fn fill(&self, frame: &mut [u8], corners: [Placement; 4], colour: [u8; 3]) {
        for y in span(corners.map(|corner| corner.y), self.height) {
            let crossings = (0..4).filter_map(|i| {
                let (a, b) = (corners[i], corners[(i + 1) % 4]);
                let share = (y as f32 + 0.5 - a.y) / (b.y - a.y);
                (0.0..=1.0).contains(&share).then_some(a.x + (b.x - a.x) * share)
            });
            let columns = span(crossings, self.width);
            frame.as_chunks_mut().0[y * self.width + columns.start..][..columns.len()].fill(colour);
        }
    }
}

/// Lights those pixels whose rays meet the display.
#[inline(always)]
fn light(framed: &RgbImage, rays: &[Ray; LANES], lit: &mut [[u8; 3]; LANES]) {
    let (mut xs, mut ys) = ([0; LANES], [0; LANES]);
    for (lane, ray) in rays.iter().enumerate() {
        (xs[lane], ys[lane]) = (ray.x + 256, ray.y + 256);
    }
    let mut colours = sample(framed, xs, ys);
    for (colour, ray) in colours.iter_mut().zip(rays) {
        *colour = Packed::default().toward(*colour, ray.gain.into());
    }
    for (lane, (pixel, ray)) in lit.iter_mut().zip(rays).enumerate() {
        if ((xs[lane] >> 8) as u32) < framed.width() - 1 && ((ys[lane] >> 8) as u32) < framed.height() - 2 {
            let ([red, green, blue], stray) = (colours[lane].rgb(), ray.stray_light);
            *pixel = [red.saturating_add(stray), green.saturating_add(stray), blue.saturating_add(stray)];
        }
    }
}

/// The pixels from the least value to the greatest, of a line of this length.
fn span(values: impl IntoIterator<Item = f32>, length: usize) -> Range<usize> {
    let (least, most) = values.into_iter().fold((f32::MAX, f32::MIN), |(least, most), v| (least.min(v), most.max(v)));
    let end = (most.round() as usize).min(length);
    (least.round() as usize).min(end)..end
}

/// The corners of the part of the display that has changed.
fn changed(before: Option<&RgbImage>, now: &RgbImage) -> Option<(Placement, Placement)> {
    let size = Placement::new(now.width() as f32, now.height() as f32);
    let Some(before) = before else { return Some((Placement::zeros(), size)) };
    if std::ptr::eq(before, now) {
        return None;
    }
    let length = now.width() as usize * 3;
    let rows = before.chunks_exact(length).zip(now.chunks_exact(length)).enumerate();
    let mut differing = rows.filter(|(_, (old, new))| old != new).map(|(y, _)| y as f32);
    let first = differing.next()?;
    Some((Placement::new(0.0, first), Placement::new(size.x, differing.next_back().unwrap_or(first) + 1.0)))
}

fn defocused(image: &RgbImage, sigma: f32) -> RgbImage {
    let channels = GrayF32::channels(image).map(|channel| channel.blurred(sigma));
    let pixel = |x: u32, y: u32| channels.each_ref().map(|channel| channel.at(x as i32, y as i32).round() as u8).into();
    RgbImage::from_fn(image.width(), image.height(), pixel)
}
