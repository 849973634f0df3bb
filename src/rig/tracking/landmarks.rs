//! Finds in a frame whether and how a device has moved. It uses edges that stay the same whatever the screen shows.

use image::RgbImage;
use nalgebra::{Matrix3, Vector3};
use serde::Deserialize;

use crate::rig::geometry::coordinates::BedMm;
use crate::rig::geometry::lens::Lens;
use crate::rig::geometry::screen_plane::{Displacement, ScreenPlane};

const STEP_MM: f64 = 0.1;
/// An edge's contrast is taken over this many steps on either side.
const FLANK: usize = 4;
/// A device is looked for this far from where it was.
const SEARCH_MM: f64 = 10.0;
/// A push this small may take an edge out of the picture. After a larger one, a single side is too little to go by:
/// a line on the screen could pass for it.
const SMALL_PUSH_MM: f64 = 3.0;
/// An edge this near its place has not moved.
pub const STILL_MM: f64 = 0.3;

/// A short stretch of an edge. Written `[side, along, out, contrast]`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(from = "(u8, f64, f64, f32)")]
pub struct Landmark {
    /// The side of the screen, counted clockwise from the top.
    pub side: u8,
    /// The share of the way along that side.
    pub along: f64,
    /// Millimetres outside the screen.
    pub out: f64,
    /// How much brighter it is further out.
    pub contrast: f32,
}

impl From<(u8, f64, f64, f32)> for Landmark {
    fn from((side, along, out, contrast): (u8, f64, f64, f32)) -> Landmark {
        Landmark { side, along, out, contrast }
    }
}

impl Landmark {
    /// If it is not, it belongs to the body's outline.
    pub fn is_screen_edge(&self) -> bool {
        self.out < 0.5
    }

    /// Its place, and the direction away from the screen.
    pub fn on(&self, plane: &ScreenPlane) -> (BedMm, BedMm) {
        let (corners, side) = (plane.corners(), usize::from(self.side) % 4);
        let (from, edge) = (corners[side], corners[(side + 1) % 4] - corners[side]);
        let outwards = edge.across().unit() * (from - plane.centre).dot(edge.across()).signum();
        (from + edge * self.along + outwards * self.out, outwards)
    }
}

/// The contrast of edges at each step along a short line; None outside the picture.
pub struct Profile(Vec<Option<f32>>);

impl Profile {
    pub fn take(lens: &Lens, frame: &RgbImage, (at, outwards): (BedMm, BedMm), reach_mm: f64) -> Profile {
        let steps = (reach_mm / STEP_MM).round() as i32 + FLANK as i32;
        let grey = |step: i32| {
            let middle = at + outwards * (f64::from(step) * STEP_MM);
            let beside = (-3..=3).map(|n| lens.grey(frame, middle + outwards.across() * (f64::from(n) * 0.4)));
            beside.sum::<Option<f32>>().map(|sum| sum / 7.0)
        };
        let greys: Vec<Option<f32>> = (-steps..=steps).map(grey).collect();
        let mean = |flank: &[Option<f32>]| Some(flank.iter().copied().sum::<Option<f32>>()? / FLANK as f32);
        let contrast = |around: &[Option<f32>]| Some(mean(&around[FLANK + 1..])? - mean(&around[..FLANK])?);
        Profile(greys.windows(2 * FLANK + 1).map(contrast).collect())
    }

    fn at(&self, mm: f64) -> Option<f32> {
        let index = mm / STEP_MM + self.0.len() as f64 / 2.0;
        if index < 0.0 { None } else { *self.0.get(index as usize)? }
    }

    /// Each edge: how far along the line it lies, and its contrast.
    pub fn edges(&self) -> impl Iterator<Item = (f64, f32)> {
        self.0.windows(3).enumerate().filter_map(|(index, around)| {
            let around = [around[0]?, around[1]?, around[2]?];
            let [before, peak, after] = [0, 1, 2].map(|i| around[i] * around[1].signum());
            let between = f64::from((after - before) / (2.0 * (2.0 * peak - before - after)));
            let steps = (index + 1) as f64 - (self.0.len() / 2) as f64 + between;
            (peak > before && peak >= after).then_some((steps * STEP_MM, around[1]))
        })
    }
}

#[derive(Debug, PartialEq)]
pub enum DevicePosition {
    InPlace,
    Moved(Displacement),
    Lost,
}

/// A landmark, and what a frame shows around its place.
struct Sighting {
    /// From the middle of the screen.
    place: BedMm,
    outwards: BedMm,
    contrast: f32,
    profile: Profile,
}

impl Sighting {
    /// How a shift and a small turn of the device carry this edge outwards.
    fn lever(&self) -> Vector3<f64> {
        Vector3::new(self.outwards.x, self.outwards.y, self.place.cross(self.outwards))
    }

    /// From 0 to 1. The room's light may change, so a fainter edge still counts.
    fn likeness(&self, motion: &Vector3<f64>) -> f32 {
        (self.profile.at(self.lever().dot(motion)).unwrap_or(0.0) / self.contrast).clamp(0.0, 1.0).sqrt()
    }

    fn leaves_picture(&self, motion: &Vector3<f64>) -> bool {
        motion.xy().norm() <= SMALL_PUSH_MM && self.profile.at(self.lever().dot(motion) + STILL_MM).is_none()
    }

    /// Where its edge is, if that is near where the motion puts it.
    fn edge_near(&self, motion: &Vector3<f64>, mm: f64) -> Option<f64> {
        let expected = self.lever().dot(motion);
        let near = self.profile.edges().filter(|(at, _)| (at - expected).abs() <= mm);
        let strengths = near.map(|(at, contrast)| (at, contrast / self.contrast));
        strengths.filter(|(_, strength)| *strength > 0.3).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
    }
}

/// Whether enough edges are where the motion puts them, in both directions.
fn edges_agree(sightings: &[Sighting], motion: &Vector3<f64>, mm: f64) -> bool {
    let Some(first) = sightings.first() else { return true };
    [true, false].into_iter().all(|parallel| {
        let group = sightings.iter().filter(|one| (one.outwards.dot(first.outwards).abs() > 0.5) == parallel);
        let group = group.filter(|one| !one.leaves_picture(motion));
        let found = group.clone().filter(|one| one.edge_near(motion, mm).is_some()).count();
        // If the arm leaves only one or two landmarks visible, they prove nothing.
        found * 5 >= group.clone().count() * 3 || group.count() < 3
    })
}

fn search(sightings: &[Sighting]) -> Option<Vector3<f64>> {
    let shifts = || (-33..=33).map(|step| f64::from(step) * SEARCH_MM / 33.0);
    let turns = (-8..=8).map(|step| f64::from(step) * 0.01);
    let motions = turns.flat_map(|turn| shifts().flat_map(move |x| shifts().map(move |y| Vector3::new(x, y, turn))));
    // Of two motions that fit alike, the smaller one is the likelier.
    let score = |motion: &Vector3<f64>| {
        let size = motion.xy().norm() + motion.z.abs() * 50.0;
        f64::from(sightings.iter().map(|one| one.likeness(motion)).sum::<f32>()) - 0.02 * size
    };
    let (_, mut motion) = motions.map(|motion| (score(&motion), motion)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    for mm in [0.7, 0.4] {
        let (mut normal, mut sum) = (Matrix3::identity() * 1e-3, Vector3::zeros());
        for (lever, at) in sightings.iter().filter_map(|one| Some((one.lever(), one.edge_near(&motion, mm)?))) {
            normal += lever * lever.transpose();
            sum += lever * at;
        }
        motion = normal.try_inverse()? * sum;
    }
    edges_agree(sightings, &motion, 0.5).then_some(motion)
}

/// `slack_mm` is the least motion that counts.
pub fn device_position(
    marks: &[Landmark],
    lens: &Lens,
    plane: &ScreenPlane,
    frame: &RgbImage,
    slack_mm: f64,
) -> DevicePosition {
    let query = |on_screen: bool, reach_mm: f64| -> Vec<Sighting> {
        let sighting = |mark: &Landmark| {
            let (at, outwards) = mark.on(plane);
            let profile = Profile::take(lens, frame, (at, outwards), reach_mm);
            Sighting { place: at - plane.centre, outwards, contrast: mark.contrast, profile }
        };
        marks.iter().filter(|mark| mark.is_screen_edge() == on_screen).map(sighting).collect()
    };
    // The body's outline is more reliable, but needs a lit room. The screen's edge needs a lit screen.
    let enough = |on_screen: &bool| marks.iter().filter(|mark| mark.is_screen_edge() == *on_screen).count() >= 4;
    let mut verdict = DevicePosition::InPlace;
    for on_screen in [false, true].into_iter().filter(enough) {
        if edges_agree(&query(on_screen, 0.7), &Vector3::zeros(), slack_mm) {
            return DevicePosition::InPlace;
        }
        // A screen's edge can vanish when the screen turns dark, so only a missing outline means that the device is
        // lost.
        if !on_screen {
            verdict = DevicePosition::Lost;
        }
        if let Some(motion) = search(&query(on_screen, SEARCH_MM + 1.0)) {
            let moved = Displacement { about: plane.centre, shift: BedMm::new(motion.x, motion.y), radians: motion.z };
            let far = plane.displaced(&moved).distance(plane) > slack_mm;
            return if far { DevicePosition::Moved(moved) } else { DevicePosition::InPlace };
        }
    }
    verdict
}
