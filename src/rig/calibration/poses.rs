//! Photographs the arm at known places above the screen, and tells it from its background.

use image::{GrayImage, RgbImage};

use crate::base::Stop;
use crate::rig::camera::{CameraHandle, Pick};
use crate::rig::geometry::coordinates::{CameraPx, Tip};
use crate::rig::geometry::screen_plane::ScreenPlane;
use crate::rig::mount::DeviceMount;
use crate::rig::robot::arm::Arm;
use crate::vision::{GrayF32, quantile};

/// Pieces of the arm are joined on a grid whose cells have this many pixels a side.
const CELL: u32 = 8;
/// The blur, in pixels, that takes the sensor's noise out of a difference of two pictures.
const NOISE_BLUR: f32 = 1.4;

pub struct Pose {
    pub tip: Tip,
    /// Not zero where the arm is.
    pub arm: GrayImage,
}

impl Pose {
    pub fn pixels(&self) -> impl Iterator<Item = CameraPx> {
        let set = self.arm.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 0);
        set.map(|(x, y, _)| CameraPx::new(f64::from(x) + 0.5, f64::from(y) + 0.5))
    }
}

pub fn is_set(mask: &GrayImage, at: CameraPx) -> bool {
    at.x >= 0.0 && at.y >= 0.0 && mask.get_pixel_checked(at.x as u32, at.y as u32).is_some_and(|pixel| pixel[0] > 0)
}

/// The mean of the next few frames, which has less noise than any.
pub fn steady(camera: &CameraHandle, count: u16) -> Result<RgbImage, Stop> {
    let mut frame = camera.fresh()?;
    let mut mean = RgbImage::clone(&frame.image);
    let mut sums: Vec<u16> = mean.iter().map(|&value| u16::from(value)).collect();
    for _ in 1..count {
        frame = camera.frame_after(frame.exposed, Pick::Next)?;
        sums.iter_mut().zip(frame.image.iter()).for_each(|(sum, &value)| *sum += u16::from(value));
    }
    mean.iter_mut().zip(sums).for_each(|(value, sum)| *value = ((sum + count / 2) / count) as u8);
    Ok(mean)
}

fn places(arm: &Arm, plane: &ScreenPlane) -> Vec<Tip> {
    let mut places = Vec::new();
    for (row, down) in [0.05, 0.27, 0.5, 0.73, 0.95].into_iter().enumerate() {
        let across = if row % 2 == 0 { [0.92, 0.5, 0.08] } else { [0.08, 0.5, 0.92] };
        places.extend(across.map(|across| arm.above(plane.at(across, down))));
    }
    // A dark tip may show only against the table.
    for (across, down) in [0.1, 0.5, 0.9].into_iter().flat_map(|n| [(n, 0.0), (1.0, n), (n, 1.0), (0.0, n)]) {
        let edge = plane.at(across, down);
        let outwards = (edge - plane.inset(edge, 1.0)).unit();
        places.extend(
            [12.0, 9.0].map(|mm| arm.above(edge + outwards * mm)).into_iter().find(|to| arm.limits.spans(to.at)),
        );
    }
    // From a second height, perspective tells where the camera is.
    let high = arm.limits.park.z.min(arm.limits.safe_z + 10.0);
    places
        .extend([(0.08, 0.05), (0.5, 0.5), (0.92, 0.27)].map(|(across, down)| plane.at(across, down).at_height(high)));
    places
}

/// Returns the arm's silhouette at each place, and a mask of the parked arm, which differs from the background in most
/// poses.
pub fn photograph(mount: &DeviceMount, background: &RgbImage) -> Result<(Vec<Pose>, GrayImage), Stop> {
    let arm = &mut *mount.arm.borrow_mut();
    let mut poses = Vec::new();
    for tip in places(arm, &mount.taught.plane()) {
        arm.go(tip)?;
        poses.push(Pose { tip, arm: changed(background, &steady(&mount.camera, 3)?) });
    }
    let mut always = GrayImage::new(background.width(), background.height());
    poses.iter().for_each(|pose| always.iter_mut().zip(pose.arm.iter()).for_each(|(count, set)| *count += set));
    always.iter_mut().for_each(|count| *count = u8::from(usize::from(*count) * 4 > poses.len() * 3));
    let widened = as_floats(&always).spread(2);
    for pose in &mut poses {
        pose.arm.iter_mut().zip(&widened.values).for_each(|(set, &parked)| *set &= u8::from(parked == 0.0));
        keep_largest(&mut pose.arm);
    }
    Ok((poses, always))
}

/// 1 where two pictures differ by more than their noise, else 0.
fn changed(before: &RgbImage, now: &RgbImage) -> GrayImage {
    let mut difference = GrayImage::new(before.width(), before.height());
    for (most, (a, b)) in difference.iter_mut().zip(before.pixels().zip(now.pixels())) {
        // Without this cap, blurring would spread a strong edge further than a faint one.
        *most = a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2])).min(40);
    }
    let blurred = as_floats(&difference).blurred(NOISE_BLUR).values;
    let noise = quantile(blurred.iter().step_by(7).copied(), 0.5);
    difference.iter_mut().zip(blurred).for_each(|(set, value)| *set = u8::from(value > 2.0 * noise + 6.5));
    difference
}

fn as_floats(image: &GrayImage) -> GrayF32 {
    let values = image.iter().map(|&value| f32::from(value)).collect();
    GrayF32 { width: image.width() as i32, height: image.height() as i32, values }
}

/// Drops what has changed on the screen by itself. A part of the arm that looks like its background leaves a gap, so
/// pieces that lie close count as one.
fn keep_largest(mask: &mut GrayImage) {
    let mut cells = GrayImage::new(mask.width().div_ceil(CELL), mask.height().div_ceil(CELL));
    mask.enumerate_pixels().for_each(|(x, y, set)| cells[(x / CELL, y / CELL)][0] |= set[0]);
    let bridge = (cells.width().max(cells.height()) / 40).clamp(1, 100) as usize;
    let cells = as_floats(&cells);
    let pieces = cells.spread(bridge).blobs(0.5).into_iter().map(|piece| piece.points);
    let largest = pieces.max_by_key(|piece| piece.iter().filter(|&&(x, y)| cells.at(x, y) > 0.0).count());
    let mut kept = GrayImage::new(cells.width as u32, cells.height as u32);
    largest.into_iter().flatten().for_each(|(x, y)| kept[(x as u32, y as u32)][0] = 1);
    mask.enumerate_pixels_mut().for_each(|(x, y, set)| set[0] &= kept[(x / CELL, y / CELL)][0]);
}
