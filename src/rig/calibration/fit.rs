//! Fits a lens to the sightings of the arm and of straight edges, and estimates its error.

use nalgebra::{DMatrix, DVector};

use super::silhouette::Silhouettes;
use crate::base::Size;
use crate::rig::geometry::coordinates::{BedMm, CameraPx};
use crate::rig::geometry::lens::Lens;
use crate::rig::geometry::screen_plane::ScreenPlane;
use crate::rig::tracking::edges::Edge;
use crate::rig::tracking::landmarks::Landmark;

/// The index of each unknown in the parameter list. The list starts with x and y of the screen's corners.
const DISTORTION: usize = 8;
/// Parallax: how far a point 1 mm above the glass seems shifted. It has x and y at the screen's middle, and a radial
/// part.
const LEAN: usize = 9;
const SPREAD: usize = 11;
/// For each side, how far the body's outline is from the screen.
const BEZEL: usize = 12;
/// For each part of the arm, its x, y and z from the tip.
const PARTS: usize = 16;

/// If the foremost part of the arm is wider than this, it is not the finger's tip.
const WIDEST_TIP_MM: f64 = 10.0;
/// The expected errors of the taught corners and of the tip's assumed shape.
const TIP_DOUBT_MM: f64 = 0.3;
const EDGE_NOISE_MM: f64 = 0.04;
/// Opposite bezels that differ by less than this count as equal, because the tip cannot be located more exactly.
const EVEN_BEZELS_MM: f64 = 1.2;

pub struct Fit<'a> {
    plane: ScreenPlane,
    frame: Size,
    arm: &'a Silhouettes,
    pub screen: Vec<Edge>,
    pub body: Vec<Edge>,
    /// Across and down: whether the screen is taken to lie in the middle of the body.
    centred: [bool; 2],
    unknowns: DVector<f64>,
}

impl<'a> Fit<'a> {
    pub fn new(plane: ScreenPlane, frame: Size, arm: &'a Silhouettes) -> Fit<'a> {
        let mut unknowns = DVector::zeros(PARTS + 3 * arm.parts.len());
        unknowns.rows_mut(0, 8).copy_from_slice(arm.rough_corners.map(|corner| [corner.x, corner.y]).as_flattened());
        Fit { plane, frame, arm, screen: Vec::new(), body: Vec::new(), centred: [false; 2], unknowns }
    }

    pub fn corners(&self) -> [CameraPx; 4] {
        corners_in(&self.unknowns)
    }

    pub fn distortion(&self) -> f64 {
        self.unknowns[DISTORTION]
    }

    pub fn lens(&self) -> Option<Lens> {
        self.lens_in(&self.unknowns)
    }

    fn lens_in(&self, unknowns: &DVector<f64>) -> Option<Lens> {
        Lens::through(self.plane.corners(), corners_in(unknowns), self.frame, unknowns[DISTORTION])
    }

    pub fn sees_tip(&self) -> bool {
        self.arm.parts.first().is_some_and(|part| part.width_mm < WIDEST_TIP_MM)
    }

    /// The way that the arm points, on the bed.
    pub fn forwards(&self, lens: &Lens) -> BedMm {
        (lens.to_bed(lens.to_camera(self.plane.centre) + self.arm.forwards) - self.plane.centre).unit()
    }

    /// Lets the body's outline place the screen in each direction in which no edge of the screen does.
    pub fn centre_in_body(&mut self) {
        self.centred = [0, 1].map(|axis| {
            let on_axis = |edges: &[Edge]| edges.iter().filter(|edge| usize::from(edge.side) % 2 == axis).count();
            let uneven = (self.unknowns[BEZEL + axis] - self.unknowns[BEZEL + axis + 2]).abs();
            on_axis(&self.screen) == 0 && on_axis(&self.body) == 2 && uneven < EVEN_BEZELS_MM
        });
    }

    /// The residual of each sighting and each assumption, as a multiple of its expected error.
    fn misses(&self, unknowns: &DVector<f64>) -> Option<DVector<f64>> {
        let lens = self.lens_in(unknowns)?;
        let flat = |index: usize| BedMm::new(unknowns[index], unknowns[index + 1]);
        let mut misses = vec![
            unknowns[DISTORTION] / 0.08,
            unknowns[LEAN] / 0.3,
            unknowns[LEAN + 1] / 0.3,
            (unknowns[SPREAD] - 1.0 / 300.0) * 400.0,
        ];
        misses.extend((0..4).map(|side| (unknowns[BEZEL + side] - 6.0) / 100.0));
        let centred = (0..2).filter(|&axis| self.centred[axis]);
        misses.extend(centred.map(|axis| (unknowns[BEZEL + axis] - unknowns[BEZEL + axis + 2]) / 0.15));
        for (index, part) in self.arm.parts.iter().enumerate() {
            let (offset, height) = (flat(PARTS + 3 * index), unknowns[PARTS + 3 * index + 2]);
            // A rounded tip touches half its width behind its foremost point, and somewhat below.
            let radius = part.width_mm / 2.0;
            let (off, doubt) = match index {
                0 if self.sees_tip() => (offset - self.forwards(&lens) * radius, TIP_DOUBT_MM),
                0 => (offset, 10.0),
                _ => (offset, 20.0),
            };
            misses.extend([off.x / doubt, off.y / doubt, (height - 0.6 * radius) / (doubt * 1.5)]);
            for (tip, seen) in &part.sightings {
                let (at, above) = (tip.at + offset, tip.z - self.plane.height(tip.at) + height);
                let parallax = (flat(LEAN) + (at - self.plane.centre) * unknowns[SPREAD]) * above;
                let miss = (lens.to_bed(*seen) - at - parallax) * (1.0 / (0.05 * part.width_mm).max(0.15));
                misses.extend([miss.x, miss.y]);
            }
        }
        let screen = self.screen.iter().map(|edge| (edge, 0.0));
        for (edge, out) in screen.chain(self.body.iter().map(|edge| (edge, unknowns[BEZEL + usize::from(edge.side)]))) {
            let (on_edge, outwards) = Landmark { side: edge.side, along: 0.5, out, contrast: 0.0 }.on(&self.plane);
            misses.extend(edge.points.iter().map(|&seen| (lens.to_bed(seen) - on_edge).dot(outwards) / EDGE_NOISE_MM));
        }
        Some(misses.into())
    }

    /// The normal equations of a Gauss-Newton step. A residual far beyond the tolerance is an outlier and gets little
    /// weight.
    fn equations(&self, tolerance: f64) -> Option<(DMatrix<f64>, DVector<f64>)> {
        const NUDGE: f64 = 1e-5;
        let misses = self.misses(&self.unknowns)?;
        let weights = misses.map(|miss| (1.0 + (miss / tolerance).powi(2)).sqrt().recip());
        let slope = |index: usize| {
            let mut nudged = self.unknowns.clone();
            nudged[index] += NUDGE;
            Some((self.misses(&nudged)? - &misses).component_mul(&weights) / NUDGE)
        };
        let slopes = DMatrix::from_columns(&(0..self.unknowns.len()).map(slope).collect::<Option<Vec<_>>>()?);
        Some((slopes.tr_mul(&slopes), slopes.tr_mul(&misses.component_mul(&weights))))
    }

    /// Returns None if no lens fits the sightings.
    pub fn solve(&mut self) -> Option<Lens> {
        for tolerance in [60.0, 20.0, 6.0, 2.5, 2.5].into_iter().flat_map(|tolerance| [tolerance; 4]) {
            let (normal, gradient) = self.equations(tolerance)?;
            self.unknowns -= normal.cholesky()?.solve(&gradient);
        }
        let misses = self.misses(&self.unknowns)?;
        self.lens().filter(|_| misses.iter().filter(|miss| miss.abs() < 4.0).count() * 3 > misses.len() * 2)
    }

    /// How far the worst corner of the screen may be from where it is taken to be: two standard deviations.
    pub fn error_mm(&self) -> Option<f64> {
        let spread = self.equations(2.5)?.0.cholesky()?.inverse().diagonal();
        let worst = (0..4).map(|corner| spread[2 * corner] + spread[2 * corner + 1]).fold(0.0, f64::max);
        Some(2.0 * worst.sqrt() / self.lens()?.pixels_per_mm(self.plane.centre))
    }

    /// How far the tip is seen from where the taught corners would have it, if the screen's edges can tell.
    pub fn aim_mm(&self) -> Option<f64> {
        let tip = self.arm.parts.first().filter(|_| self.sees_tip() && self.screen.len() == 4)?;
        let offset = BedMm::new(self.unknowns[PARTS], self.unknowns[PARTS + 1]);
        Some((offset - self.forwards(&self.lens()?) * (tip.width_mm / 2.0)).length())
    }
}

fn corners_in(unknowns: &DVector<f64>) -> [CameraPx; 4] {
    [0, 2, 4, 6].map(|index| CameraPx::new(unknowns[index], unknowns[index + 1]))
}
