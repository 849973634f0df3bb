//! Converts screen coordinates to machine millimetres, and gives the height of the glass at each place.

use super::coordinates::BedMm;
use crate::base::{Point, Rect, Size};

/// A shift and a turn on the bed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Displacement {
    pub about: BedMm,
    pub shift: BedMm,
    pub radians: f64,
}

impl Displacement {
    pub fn of(&self, point: BedMm) -> BedMm {
        self.about + (point - self.about).turned(self.radians) + self.shift
    }
}

/// The flat parallelogram that fits the taught corners best, which halves the error of each.
#[derive(Clone, Copy, Debug)]
pub struct ScreenPlane {
    pub centre: BedMm,
    /// The top edge, left to right, and the left edge, downwards.
    pub across: BedMm,
    pub down: BedMm,
    /// The height in the middle, and its rise along each edge.
    heights: [f64; 3],
}

impl ScreenPlane {
    /// From the corners and the heights of the glass there, clockwise from the top left.
    pub fn new([a, b, c, d]: [BedMm; 4], [za, zb, zc, zd]: [f64; 4]) -> ScreenPlane {
        ScreenPlane {
            centre: (a + b + c + d) * 0.25,
            across: (b - a + c - d) * 0.5,
            down: (d - a + c - b) * 0.5,
            heights: [(za + zb + zc + zd) / 4.0, (zb - za + zc - zd) / 2.0, (zd - za + zc - zb) / 2.0],
        }
    }

    /// A plane for a screen that is not under a robot. Its pixels are as large as a phone's.
    pub fn flat(size: Size) -> ScreenPlane {
        let (across, down) = (BedMm::new(size.width.into(), 0.0) * 0.125, BedMm::new(0.0, size.height.into()) * 0.125);
        ScreenPlane { centre: BedMm::default(), across, down, heights: [0.0; 3] }
    }

    pub fn displaced(&self, by: &Displacement) -> ScreenPlane {
        let (across, down) = (self.across.turned(by.radians), self.down.turned(by.radians));
        ScreenPlane { centre: by.of(self.centre), across, down, heights: self.heights }
    }

    /// The point at these shares of the width and the height.
    pub fn at(&self, across: f64, down: f64) -> BedMm {
        self.centre + self.across * (across - 0.5) + self.down * (down - 0.5)
    }

    fn shares(&self, point: BedMm) -> [f64; 2] {
        let (offset, area) = (point - self.centre, self.across.cross(self.down));
        [offset.cross(self.down) / area + 0.5, self.across.cross(offset) / area + 0.5]
    }

    pub fn to_bed(self, point: Point, size: Size) -> BedMm {
        self.at(f64::from(point.x) / f64::from(size.width), f64::from(point.y) / f64::from(size.height))
    }

    pub fn area_on_bed(&self, area: Rect, size: Size) -> [BedMm; 4] {
        area.corners().map(|corner| self.to_bed(corner, size))
    }

    /// Clockwise from the top left.
    pub fn corners(&self) -> [BedMm; 4] {
        [self.at(0.0, 0.0), self.at(1.0, 0.0), self.at(1.0, 1.0), self.at(0.0, 1.0)]
    }

    pub fn height(&self, point: BedMm) -> f64 {
        let ([across, down], [middle, rise_across, rise_down]) = (self.shares(point), self.heights);
        middle + rise_across * (across - 0.5) + rise_down * (down - 0.5)
    }

    /// The nearest point that is at least this far inside the edge; a negative inset reaches beyond it.
    pub fn inset(&self, point: BedMm, mm: f64) -> BedMm {
        let keep = |share: f64, edge: BedMm| share.min(1.0 - mm / edge.length()).max(mm / edge.length());
        let [across, down] = self.shares(point);
        self.at(keep(across, self.across), keep(down, self.down))
    }

    pub fn holds(&self, point: BedMm) -> bool {
        self.is_within(point, 0.0)
    }

    /// Whether a point is no further than this outside the edge; with a negative number, at least so far inside.
    pub fn is_within(&self, point: BedMm, mm: f64) -> bool {
        let near = |share: f64, edge: BedMm| (share - 0.5).abs() <= 0.5 + mm / edge.length();
        let [across, down] = self.shares(point);
        near(across, self.across) && near(down, self.down)
    }

    /// The furthest that any corner lies from the other's.
    pub fn distance(&self, other: &ScreenPlane) -> f64 {
        self.corners().into_iter().zip(other.corners()).map(|(a, b)| (a - b).length()).fold(0.0, f64::max)
    }
}
