//! Finds the straight edges near a screen's sides, and decides which are the screen's own and which the body's.

use image::RgbImage;

use crate::rig::geometry::coordinates::CameraPx;
use crate::rig::geometry::lens::Lens;
use crate::rig::geometry::screen_plane::ScreenPlane;
use crate::rig::tracking::landmarks::{Landmark, Profile};

/// Each side is crossed at this many places, and an edge must show at half of them.
const CROSSINGS: usize = 14;
const FAINTEST: f32 = 4.0;
/// A landmark must still show in one noisy frame.
const FAINTEST_LANDMARK: f32 = 12.0;
const BEZEL_MM: std::ops::Range<f64> = 1.0..14.0;

#[derive(Clone, Debug)]
pub struct Edge {
    /// Clockwise from the top.
    pub side: u8,
    /// Millimetres outside the screen, at the middle of the side.
    out: f64,
    /// How much brighter it is further out.
    contrast: f32,
    pub points: Vec<CameraPx>,
}

/// The picture with the arm parked, and what is known so far of the screen in it.
pub struct Scene<'a> {
    pub picture: &'a RgbImage,
    pub lens: Lens,
    pub plane: &'a ScreenPlane,
}

impl Scene<'_> {
    /// The strongest edges on a line across one side of the screen.
    fn crossed(&self, side: u8, along: f64, reach_mm: f64) -> Vec<Landmark> {
        let line = Landmark { side, along, out: 0.0, contrast: 0.0 }.on(self.plane);
        let profile = Profile::take(&self.lens, self.picture, line, reach_mm);
        let edges = profile.edges().filter(|(_, contrast)| contrast.abs() >= FAINTEST);
        let mut marks: Vec<_> = edges.map(|(out, contrast)| Landmark { side, along, out, contrast }).collect();
        marks.sort_by(|a, b| b.contrast.abs().total_cmp(&a.contrast.abs()));
        marks.truncate(10);
        marks
    }

    /// The straight edges along a side, the strongest first. `tilt_mm` is how far from parallel they may be.
    fn edges(&self, side: u8, reach_mm: f64, tilt_mm: f64) -> Vec<Edge> {
        let along = |index: usize| 0.06 + 0.88 * index as f64 / (CROSSINGS - 1) as f64;
        let mut crossings: Vec<_> = (0..CROSSINGS).map(|index| self.crossed(side, along(index), reach_mm)).collect();
        let mut edges = Vec::new();
        while edges.len() < 6 {
            let marks = || crossings.iter().flatten();
            let pairs = marks().flat_map(|a| marks().map(move |b| (a, b))).filter(|(a, b)| {
                b.along - a.along > 0.35 && a.contrast * b.contrast > 0.0 && (b.out - a.out).abs() < tilt_mm
            });
            let lines = pairs.map(|(a, b)| {
                let out_at = |along: f64| a.out + (b.out - a.out) * (along - a.along) / (b.along - a.along);
                let on_line =
                    |mark: &&Landmark| mark.contrast * a.contrast > 0.0 && (mark.out - out_at(mark.along)).abs() < 0.3;
                (
                    out_at(0.5),
                    crossings.iter().filter_map(|marks| marks.iter().find(on_line).copied()).collect::<Vec<_>>(),
                )
            });
            let score = |marks: &[Landmark]| marks.iter().map(|mark| mark.contrast.abs().sqrt()).sum::<f32>();
            let long = lines.filter(|(_, marks)| marks.len() >= CROSSINGS / 2);
            let Some((out, marks)) = long.max_by(|a, b| score(&a.1).total_cmp(&score(&b.1))) else { break };
            crossings.iter_mut().for_each(|all| all.retain(|mark| !marks.contains(mark)));
            let contrast = marks.iter().map(|mark| mark.contrast).sum::<f32>() / marks.len() as f32;
            let points = marks.iter().map(|mark| self.lens.to_camera(mark.on(self.plane).0)).collect();
            edges.push(Edge { side, out, contrast, points });
        }
        edges
    }

    /// Chooses the edges that best form a screen of the taught size and shape, near the place that the arm's poses
    /// gave. A side may get none: a dark status bar's edge makes the screen too small, and the body's too large.
    pub fn screen_edges(&self, sees_tip: bool) -> Vec<Edge> {
        // How wrong the result from the arm's poses may be: in place, in size and in shape.
        let (shift_mm, size, shape) = if sees_tip { (1.5, 0.012, 0.007) } else { (12.0, 0.08, 0.015) };
        let sides = [0, 1, 2, 3]
            .map(|side| self.edges(side, if sees_tip { 9.0 } else { 30.0 }, if sees_tip { 2.5 } else { 6.0 }));
        let choices = sides.each_ref().map(|edges| {
            let choice = |edge| (Some(edge), unlikeliness(edge, edges));
            edges.iter().map(choice).chain([(None, if sees_tip { 7.0 } else { 12.0 })]).collect::<Vec<_>>()
        });
        let pairs = |axis: usize, length: f64| {
            let mut pairs = Vec::new();
            for (&(a, cost_a), &(b, cost_b)) in
                choices[axis].iter().flat_map(|a| choices[axis + 2].iter().map(move |b| (a, b)))
            {
                let (growth, cost) = match (a, b) {
                    (Some(a), Some(b)) => (Some((a.out + b.out) / length), ((a.out - b.out) / 2.0 / shift_mm).powi(2)),
                    // An edge with no opposite edge counts only if it is where the finger's tip predicts it.
                    (Some(one), None) | (None, Some(one)) if sees_tip && one.contrast < 0.0 => {
                        (None, (one.out / 0.6).powi(2))
                    }
                    (None, None) => (None, 0.0),
                    _ => continue,
                };
                let too_large = growth.map_or(0.0, |growth| (growth / size).powi(2) / 2.0);
                pairs.push(([a, b], growth, cost_a + cost_b + cost + too_large));
            }
            pairs
        };
        let (upright, level) = (pairs(0, self.plane.down.length()), pairs(1, self.plane.across.length()));
        let frames = upright.iter().flat_map(|a| level.iter().map(move |b| (a, b))).map(|(a, b)| {
            let misshapen = a.1.zip(b.1).map_or(0.0, |(a, b)| ((a - b) / shape).powi(2));
            ([a.0, b.0], a.2 + b.2 + misshapen)
        });
        let best = frames.min_by(|a, b| a.1.total_cmp(&b.1));
        best.iter().flat_map(|(edges, _)| edges.as_flattened()).flatten().map(|&edge| edge.clone()).collect()
    }

    /// For each side, the first strong edge beyond the bezel, if there is one.
    pub fn body_edges(&self) -> Vec<Edge> {
        let outline = |side| {
            let strong = |edge: &Edge| BEZEL_MM.contains(&edge.out) && edge.contrast.abs() > FAINTEST_LANDMARK;
            self.edges(side, BEZEL_MM.end, 0.8).into_iter().filter(strong).min_by(|a, b| a.out.total_cmp(&b.out))
        };
        (0..4).filter_map(outline).collect()
    }

    /// Finds short pieces of the body's outline and of the screen's edge. The body may have any shape.
    pub fn landmarks(&self) -> Vec<Landmark> {
        let mut landmarks = Vec::new();
        for (side, along) in (0..4).flat_map(|side| [0.14, 0.38, 0.62, 0.86].map(|along| (side, along))) {
            let mut marks = self.crossed(side, along, BEZEL_MM.end);
            marks.retain(|mark| mark.contrast.abs() > FAINTEST_LANDMARK);
            landmarks.extend(marks.iter().find(|mark| mark.out.abs() < 0.25));
            marks.retain(|mark| BEZEL_MM.contains(&mark.out));
            // An edge further out more likely belongs to the table, and would not move with the device.
            let strongest = marks.first().map_or(0.0, |mark| mark.contrast.abs());
            let strong = marks.iter().filter(|mark| mark.contrast.abs() > strongest / 2.0);
            landmarks.extend(strong.min_by(|a, b| a.out.total_cmp(&b.out)));
        }
        landmarks
    }
}

/// A penalty for an edge that does not look like a screen's: strong, darker outside, with a plain bezel beyond it.
fn unlikeliness(edge: &Edge, all: &[Edge]) -> f64 {
    let darkens_again = all.iter().any(|other| other.contrast < 0.0 && (0.4..3.5).contains(&(other.out - edge.out)));
    let faint = (40.0 / f64::from(edge.contrast.abs())).ln().max(0.0);
    faint + 3.0 * f64::from(darkens_again) + 2.0 * f64::from(edge.contrast > 0.0)
}
