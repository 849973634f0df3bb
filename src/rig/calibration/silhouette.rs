//! Measures in the arm's silhouettes where its foremost point is at each pose, and what the arm hides.

use nalgebra::{Matrix3, Matrix3x2, RowVector2, Vector3};

use super::poses::{Pose, is_set};
use crate::rig::geometry::arm_occlusion::ArmOcclusion;
use crate::rig::geometry::coordinates::{BedMm, CameraPx, Tip};
use crate::rig::geometry::lens::Lens;
use crate::rig::geometry::screen_plane::ScreenPlane;

/// The foremost point's width is taken this far behind it.
const DEPTH_MM: f64 = 1.6;
/// Fewer sightings of one width may be chance.
const QUORUM: usize = 3;

/// Sightings of one and the same part of the arm. Where the tip is hidden, or as dark as the screen, another is foremost.
pub struct Part {
    pub width_mm: f64,
    pub sightings: Vec<(Tip, CameraPx)>,
}

pub struct Silhouettes {
    /// Sorted by width. If the tip was seen, it is the first.
    pub parts: Vec<Part>,
    /// The way that the arm points.
    pub forwards: CameraPx,
    /// The screen's corners, to within a centimetre.
    pub rough_corners: [CameraPx; 4],
}

fn at_border(pose: &Pose, pixel: CameraPx, margin: f64) -> bool {
    let far = CameraPx::new(pose.arm.width().into(), pose.arm.height().into()) - pixel;
    pixel.x.min(pixel.y).min(far.x).min(far.y) < margin
}

/// Fits the affine map from the bed to the picture that most sightings agree with.
fn rough_map(sightings: &[(Tip, CameraPx)], origin: BedMm) -> Option<impl Fn(BedMm) -> CameraPx + use<>> {
    let terms = move |at: BedMm| Vector3::new(at.x - origin.x, at.y - origin.y, 1.0);
    let mut map = Matrix3x2::zeros();
    for tolerance_px in [1e6, 100.0, 50.0, 25.0, 12.0, 12.0] {
        let (mut normal, mut sum) = (Matrix3::zeros(), Matrix3x2::zeros());
        for (tip, seen) in sightings {
            let (from, seen) = (terms(tip.at), RowVector2::new(seen.x, seen.y));
            let weight = 1.0 / (1.0 + ((from.transpose() * map - seen).norm() / tolerance_px).powi(2));
            normal += from * from.transpose() * weight;
            sum += from * seen * weight;
        }
        map = normal.try_inverse()? * sum;
    }
    Some(move |at| CameraPx::from(<[f64; 2]>::from(map.transpose() * terms(at))))
}

/// None if the camera does not see an arm that moves as the robot does.
pub fn study(poses: &[Pose], plane: &ScreenPlane) -> Option<Silhouettes> {
    // The arm comes in at the picture's border.
    let pointing = |pose: &Pose| {
        Some(CameraPx::mean(pose.pixels())? - CameraPx::mean(pose.pixels().filter(|&at| at_border(pose, at, 2.0)))?)
    };
    let over_screen = poses.iter().filter(|pose| plane.holds(pose.tip.at));
    let forwards = CameraPx::mean(over_screen.filter_map(pointing))?.unit();
    let foremost = |pose: &Pose| pose.pixels().max_by(|a, b| a.dot(forwards).total_cmp(&b.dot(forwards)));
    let leads: Vec<_> = poses.iter().filter_map(|pose| Some((pose, foremost(pose)?))).collect();
    let rough = rough_map(&leads.iter().map(|&(pose, lead)| (pose.tip, lead)).collect::<Vec<_>>(), plane.centre)?;
    let px_per_mm = (rough(plane.centre + plane.down.unit()) - rough(plane.centre)).length();
    let mut sightings = Vec::new();
    for (pose, lead) in leads {
        let front: Vec<_> = pose.pixels().filter(|&at| (lead - at).dot(forwards) < DEPTH_MM * px_per_mm).collect();
        let sideways = front.iter().map(|&at| (at - lead).dot(forwards.across()));
        let (left, right) = (sideways.clone().fold(0.0, f64::min), sideways.fold(0.0, f64::max));
        if !front.iter().any(|&at| at_border(pose, at, 4.0)) {
            sightings.push(((right - left) / px_per_mm, pose.tip, lead + forwards.across() * ((left + right) / 2.0)));
        }
    }
    sightings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut parts, mut rest) = (Vec::new(), &sightings[..]);
    while let Some(&(narrowest, ..)) = rest.first() {
        let alike =
            |from: &[(f64, Tip, CameraPx)]| from.partition_point(|other| other.0 <= from[0].0 * 1.2 + 0.1).max(1);
        // A single outlier must not split the next group.
        if alike(rest) < QUORUM || alike(&rest[1..]) > alike(rest) || !narrowest.is_finite() {
            rest = &rest[1..];
            continue;
        }
        let (group, wider) = rest.split_at(alike(rest));
        let sightings = group.iter().map(|&(_, tip, seen)| (tip, seen)).collect();
        parts.push(Part { width_mm: group[group.len() / 2].0, sightings });
        rest = wider;
    }
    let count: usize = parts.iter().map(|part| part.sightings.len()).sum();
    (count >= 8 && px_per_mm > 0.5).then(|| Silhouettes { parts, forwards, rough_corners: plane.corners().map(rough) })
}

/// The outline of all that the arm hid at the low poses. `backwards` points from the tip along the arm.
pub fn occlusion(poses: &[Pose], lens: &Lens, plane: &ScreenPlane, safe_z: f64, backwards: BedMm) -> ArmOcclusion {
    const GRID: i32 = 130;
    let cell_mm = ((plane.across + plane.down).length() + 10.0) / f64::from(GRID);
    let mut hidden = vec![[-3, -3], [3, -3], [3, 3], [-3, 3]];
    for (x, y) in (-GRID..=GRID).flat_map(|x| (-GRID..=GRID).map(move |y| (x, y))) {
        let offset = BedMm::new(x.into(), y.into()) * cell_mm;
        let hiding = |pose: &&Pose| {
            let at = pose.tip.at + offset;
            pose.tip.z <= safe_z && plane.is_within(at, 15.0) && is_set(&pose.arm, lens.to_camera(at))
        };
        // What only one pose shows may be a change on the screen.
        if poses.iter().filter(hiding).nth(1).is_some() {
            // The arm goes on beyond what was seen of it.
            let further = if offset.dot(backwards) > 0.6 * plane.across.length() { 60.0 } else { 0.0 };
            hidden.extend([offset, offset + backwards * further].map(|at| [at.x.round() as i32, at.y.round() as i32]));
        }
    }
    ArmOcclusion(convex_hull(hidden))
}

/// Andrew's monotone chain: one pass gives the lower half of the hull, and a pass backwards the upper half.
fn convex_hull(mut points: Vec<[i32; 2]>) -> Vec<BedMm> {
    points.sort_unstable();
    let half = |points: &mut dyn Iterator<Item = &[i32; 2]>| {
        let mut chain = Vec::<BedMm>::new();
        for next in points.map(|point| BedMm::from(point.map(f64::from))) {
            while chain.last_chunk().is_some_and(|&[a, b]| (b - a).cross(next - b) <= 0.0) {
                chain.pop();
            }
            chain.push(next);
        }
        // The other half starts with this point.
        chain.pop();
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hull_is_made_of_the_given_points_and_has_all_of_them_on_its_inner_side() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let points: Vec<[i32; 2]> = (0..rng.usize(8..60)).map(|_| [rng.i32(-9..9), rng.i32(-9..9)]).collect();
            let hull = convex_hull(points.clone());
            let points: Vec<BedMm> = points.iter().map(|point| point.map(f64::from).into()).collect();
            assert!(hull.len() >= 3 && hull.iter().all(|corner| points.contains(corner)));
            for (&a, &b) in hull.iter().zip(hull.iter().cycle().skip(1)) {
                assert!(points.iter().all(|&point| (b - a).cross(point - a) >= 0.0), "{hull:?}");
            }
        }
    }
}
