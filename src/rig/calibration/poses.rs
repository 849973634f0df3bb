//! Photographs the arm at known places above the screen, and tells it from its background.

use image::{GrayImage, Luma, RgbImage};
use imageproc::distance_transform::Norm;
use imageproc::region_labelling::{Connectivity, connected_components};

use crate::base::Stop;
use crate::rig::camera::{CameraHandle, Pick};
use crate::rig::geometry::coordinates::{CameraPx, Tip};
use crate::rig::geometry::screen_plane::ScreenPlane;
use crate::rig::mount::DeviceMount;
use crate::rig::robot::arm::Arm;

/// Pieces are joined up on a grid this coarse.
const CELL: u32 = 8;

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

/// The arm at each place; and what differs from the background wherever the arm is, as the parked arm does.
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
    let widened = imageproc::filter::box_filter(&imageproc::map::map_subpixels(&always, |set| set * 255), 2, 2);
    for pose in &mut poses {
        pose.arm.iter_mut().zip(widened.iter()).for_each(|(set, &ghost)| *set &= u8::from(ghost == 0));
        keep_largest(&mut pose.arm);
    }
    Ok((poses, always))
}

/// 1 where two pictures differ by more than their noise, else 0.
fn changed(before: &RgbImage, now: &RgbImage) -> GrayImage {
    let mut difference = GrayImage::new(before.width(), before.height());
    for (most, (a, b)) in difference.iter_mut().zip(before.pixels().zip(now.pixels())) {
        // Capped, or blurring would make a stark edge reach further than a faint one.
        *most = a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2])).min(40);
    }
    let mut mask = imageproc::filter::box_filter(&difference, 2, 2);
    let noise = imageproc::stats::percentile(&mask, 50);
    mask.iter_mut().for_each(|value| *value = u8::from(*value > 2 * noise + 7));
    mask
}

/// Drops what has changed on the screen by itself. A part of the arm that looks like its background leaves a gap, so
/// pieces that lie close count as one.
fn keep_largest(mask: &mut GrayImage) {
    let mut cells = GrayImage::new(mask.width().div_ceil(CELL), mask.height().div_ceil(CELL));
    mask.enumerate_pixels().for_each(|(x, y, set)| cells[(x / CELL, y / CELL)][0] |= set[0]);
    let bridge = (cells.width().max(cells.height()) / 40).clamp(1, 100) as u8;
    let joined = imageproc::morphology::dilate(&cells, Norm::LInf, bridge);
    let labels = connected_components(&joined, Connectivity::Eight, Luma([0]));
    let mut sizes = vec![0; labels.iter().max().map_or(0, |&most| most as usize) + 1];
    labels.iter().zip(cells.iter()).for_each(|(&label, &set)| sizes[label as usize] += u32::from(set));
    let largest = (0..sizes.len()).max_by_key(|&label| sizes[label]).unwrap_or_default() as u32;
    mask.enumerate_pixels_mut().for_each(|(x, y, set)| set[0] &= u8::from(labels[(x / CELL, y / CELL)][0] == largest));
}
