//! A camera's picture in, the corners of the lit screen out. With no arm to watch, only its brightness gives it away.

use std::collections::HashMap;

use image::{Luma, RgbImage};
use imageproc::contrast::{ThresholdType, otsu_level, threshold};
use imageproc::region_labelling::{Connectivity, connected_components};

use crate::base::Size;
use crate::rig::geometry::coordinates::CameraPx;

/// Clockwise. The first is the one nearest to the first of `before`, or else to the picture's top left.
pub fn find(picture: &RgbImage, map: Size, before: Option<[CameraPx; 4]>) -> Result<[CameraPx; 4], &'static str> {
    let grey = image::imageops::grayscale(picture);
    let lit = threshold(&grey, otsu_level(&grey), ThresholdType::Binary);
    let regions = connected_components(&lit, Connectivity::Four, Luma([0]));
    let mut sizes = HashMap::<u32, usize>::new();
    regions.iter().filter(|&&region| region > 0).for_each(|&region| *sizes.entry(region).or_default() += 1);
    let largest = sizes.into_iter().max_by_key(|&(_, size)| size).filter(|&(_, size)| size * 50 > grey.len());
    let (screen, size) = largest.ok_or("nothing large is lit")?;
    let pixels = regions.enumerate_pixels().filter(|(.., region)| region[0] == screen);
    let pixels: Vec<_> = pixels.map(|(x, y, _)| CameraPx::new(f64::from(x) + 0.5, f64::from(y) + 0.5)).collect();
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
    if !(0.7..1.03).contains(&(size as f64 / ((c - a).cross(d - b).abs() / 2.0))) {
        return Err("what is lit is no rectangle");
    }
    let shape = (b - a + c - d).length() / (d - a + c - b).length();
    if (shape * f64::from(map.height) / f64::from(map.width)).ln().abs() > 0.08 {
        return Err("what is lit has another shape than the GUI map's size");
    }
    Ok(corners)
}
