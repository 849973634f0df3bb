//! Finds the corners of a lit screen in a camera's picture by its brightness, for a rig with no arm to watch.

use image::RgbImage;

use crate::base::Size;
use crate::rig::geometry::coordinates::CameraPx;
use crate::vision::GrayF32;

/// The brightness halfway between the mean of the darker pixels and the mean of the lighter ones.
fn level_between_dark_and_light(values: &[f32]) -> f32 {
    let mean = |keep: &dyn Fn(f32) -> bool| {
        let kept = values.iter().filter(|value| keep(**value));
        let (sum, count) = kept.fold((0.0, 0.0), |(sum, count), &value| (sum + f64::from(value), count + 1.0));
        (count > 0.0).then(|| (sum / count) as f32)
    };
    let refined = |level: f32| Some((mean(&|value| value < level)? + mean(&|value| value >= level)?) / 2.0);
    // It settles within a few rounds.
    (0..8).fold(mean(&|_| true).unwrap_or_default(), |level, _| refined(level).unwrap_or(level))
}

/// Returns the corners clockwise. The first is the one nearest to the first of `before`, or else to the picture's top
/// left.
pub fn find(picture: &RgbImage, map: Size, before: Option<[CameraPx; 4]>) -> Result<[CameraPx; 4], &'static str> {
    let grey = GrayF32::brightness(picture);
    let regions = grey.blobs(level_between_dark_and_light(&grey.values)).into_iter().map(|region| region.points);
    let largest = regions.max_by_key(Vec::len).filter(|screen| screen.len() * 50 > grey.values.len());
    let screen = largest.ok_or("nothing large is lit")?;
    let pixels: Vec<_> = screen.iter().map(|&(x, y)| CameraPx::new(f64::from(x) + 0.5, f64::from(y) + 0.5)).collect();
    let mut corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(CameraPx::from).map(|outwards| {
        let farthest = pixels.iter().max_by(|a, b| a.dot(outwards).total_cmp(&b.dot(outwards)));
        farthest.map_or(outwards, |&pixel| pixel + outwards * 0.5)
    });
    let [right, bottom] = [picture.width(), picture.height()].map(|side| f64::from(side) - 1.0);
    if corners.iter().any(|corner| !(1.0..right).contains(&corner.x) || !(1.0..bottom).contains(&corner.y)) {
        return Err("what is lit reaches the picture's edge");
    }
    let nearest = |first: CameraPx| (0..4).min_by_key(|&index| (corners[index] - first).length() as u32);
    let first = before.and_then(|before| nearest(before[0])).unwrap_or_default();
    corners.rotate_left(first);
    let [a, b, c, d] = corners;
    if !(0.7..1.03).contains(&(pixels.len() as f64 / ((c - a).cross(d - b).abs() / 2.0))) {
        return Err("what is lit is not a rectangle");
    }
    let shape = (b - a + c - d).length() / (d - a + c - b).length();
    if (shape * f64::from(map.height) / f64::from(map.width)).ln().abs() > 0.08 {
        return Err("what is lit has another shape than the GUI map's size");
    }
    Ok(corners)
}
