//! Compares a part of the screen with its approved picture, and shows the differences.

use image::{Rgb, RgbImage, imageops};

use super::fit::Pose;
use super::{Comparison, Likeness, NEARBY, Planes, SMOOTHING};
use crate::base::{Rect, Size};
use crate::vision::pixels::gray::{BRIGHTNESS, Bounds, GrayF32, mean};
use crate::vision::pixels::picture::Picture;
use crate::vision::pixels::raster::resized;

/// A camera's picture may be this many pixels out of place.
const MOST_SHIFT: f32 = 3.0;
/// Through a camera, the contrast and the brightness may change by these factors.
const LIGHT: std::ops::Range<f32> = 0.55..1.8;
/// The room between the panels of the picture for a report, in pixels.
const GAP: u32 = 12;

pub struct Match {
    pub likeness: Likeness,
    /// The places that differ, the largest first. There are none if only the light differs.
    pub differences: Vec<Rect>,
}

/// The part of a picture that is to be approved, with one pixel for each screen unit.
pub fn cut_out(picture: &Picture, area: Rect) -> RgbImage {
    let size = Size::new(area.width.round() as u32, area.height.round() as u32);
    resized(picture.crop(area).image, size).unwrap_or_default()
}

pub fn compare(approved: &RgbImage, picture: &Picture, area: Rect, ignored: &[Rect]) -> Match {
    let approved = Picture { image: cut_out(&Picture { image: approved.clone(), area }, area), area };
    let around = area.grown(2.0 * MOST_SHIFT).clipped(picture.area);
    let reference = Planes::of(&approved.image, BRIGHTNESS);
    let seen = Planes::of(&cut_out(picture, around), BRIGHTNESS);
    let mut weights = reference.detail.map(|_| 1.0);
    for place in ignored.iter().map(|place| Bounds::nearest(approved.to_pixels(place.grown(2.0)))) {
        place.shared(weights.bounds()).points().for_each(|(x, y)| *weights.at_mut(x, y) = 0.0);
    }
    let start = Pose::at([area.centre().x - around.x, area.centre().y - around.y], 1.0);
    let in_place = Comparison::of(&reference, &seen, &start, Some(&weights));
    let comparison = if in_place.is_exact {
        in_true_light(in_place, &weights)
    } else {
        Comparison::of(&reference, &seen, &aligned(start, &reference, &seen, &weights), Some(&weights))
    };
    let mut blobs = comparison.excess.spread(3).blobs(1.0);
    blobs.sort_by_key(|blob| std::cmp::Reverse(blob.points.len()));
    let differences = blobs.iter().map(|blob| approved.to_screen(blob.bounds.rect())).collect();
    let level = |plane: &GrayF32| mean(plane.values.iter().copied()) + 40.0;
    let has_detail = comparison.reference.range(NEARBY).peak(weights.bounds()) > 20.0;
    let is_as_bright = LIGHT.contains(&(level(&comparison.seen) / level(&comparison.reference)))
        && (LIGHT.contains(&comparison.gain) || !has_detail);
    Match { likeness: if is_as_bright { comparison.likeness() } else { Likeness::Different }, differences }
}

/// Without a camera there is no other light, so every change of brightness is the screen's.
fn in_true_light(mut comparison: Comparison, weights: &GrayF32) -> Comparison {
    const FAINTEST: f32 = 6.0;
    let change = comparison.seen.zip(&comparison.reference, |seen, reference| (seen - reference).abs() / FAINTEST);
    comparison.excess = comparison.excess.zip(&change.zip(weights, |change, weight| change * weight), f32::max);
    comparison
}

fn aligned(start: Pose, reference: &Planes, seen: &Planes, weights: &GrayF32) -> Pose {
    let mut pose = start;
    for extra in [4.0, 1.5, SMOOTHING, SMOOTHING] {
        pose.improve(&reference.detail, &seen.detail, Some(weights), extra);
        let most_scale = 2.0 * MOST_SHIFT / reference.detail.width.max(reference.detail.height) as f32;
        let scale = pose.scale().clamp(1.0 - most_scale, 1.0 + most_scale) / pose.scale();
        pose.across.iter_mut().chain(&mut pose.down).for_each(|step| *step *= scale);
        pose.keep_upright(&reference.detail, MOST_SHIFT / 2.0);
        for (place, start) in pose.centre.iter_mut().zip(start.centre) {
            *place = place.clamp(start - MOST_SHIFT, start + MOST_SHIFT);
        }
    }
    pose
}

/// Three panels: the approved picture, what was seen, and the differences. The middle one lies at its place on the
/// screen, and only it shows the screen, so that a secret is hidden as in any other picture.
pub fn side_by_side(approved: &RgbImage, picture: &Picture, area: Rect, differences: &[Rect]) -> Picture {
    let approved = Picture { image: cut_out(&Picture { image: approved.clone(), area }, area), area };
    let mut marked = approved.image.clone();
    marked.pixels_mut().for_each(|pixel| *pixel = Rgb([170 + pixel[1] / 3; 3]));
    let whole = Bounds::new(0..marked.width() as i32, 0..marked.height() as i32);
    for place in differences.iter().map(|place| Bounds::nearest(approved.to_pixels(*place)).shared(whole)) {
        for (x, y) in place.points().map(|(x, y)| (x as u32, y as u32)) {
            marked[(x, y)] = Rgb([230, approved.image[(x, y)][1] / 3, approved.image[(x, y)][1] / 3]);
        }
    }
    let step = marked.width() + GAP;
    let mut image = RgbImage::from_pixel(3 * step - GAP, marked.height(), Rgb([128; 3]));
    for (index, panel) in (0..).zip([&approved.image, &cut_out(picture, area), &marked]) {
        imageops::replace(&mut image, panel, i64::from(index * step), 0);
    }
    Picture { area: Rect { x: area.x - step as f32, width: image.width() as f32, ..area }, image }
}
