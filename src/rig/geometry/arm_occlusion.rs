//! Works out what the arm hides from the camera, and the shortest moves that uncover an area.

use super::coordinates::BedMm;

/// This margin covers the blur of the arm's edge, its vibration, and a drift that has not been noticed yet.
const MARGIN_MM: f64 = 2.0;
const DIRECTIONS: u32 = 24;

/// A convex outline on the glass, counted from the finger's tip.
#[derive(Clone, Debug, serde::Deserialize)]
pub struct ArmOcclusion(pub Vec<BedMm>);

fn edge_normals(outline: &[BedMm]) -> impl Iterator<Item = BedMm> {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1)).map(|(&a, &b)| b - a);
    edges.filter(|edge| edge.length() > 1e-6).map(|edge| edge.across().unit())
}

fn reach(outline: &[BedMm], direction: BedMm) -> f64 {
    outline.iter().map(|point| point.dot(direction)).fold(f64::MIN, f64::max)
}

impl ArmOcclusion {
    /// Two convex shapes do not overlap if one of their edges separates them. For the normal of each edge, this gives
    /// how far the tip must move that way to separate them.
    fn escapes(&self, tip: BedMm, area: &[BedMm]) -> impl Iterator<Item = (BedMm, f64)> {
        let directions = edge_normals(&self.0).chain(edge_normals(area)).flat_map(|normal| [normal, normal * -1.0]);
        directions.map(move |out| (out, reach(area, out) + MARGIN_MM + reach(&self.0, out * -1.0) - tip.dot(out)))
    }

    pub fn width(&self, direction: BedMm) -> f64 {
        reach(&self.0, direction) + reach(&self.0, direction * -1.0)
    }

    pub fn covers(&self, tip: BedMm, area: &[BedMm]) -> bool {
        self.escapes(tip, area).all(|(_, mm)| mm > 0.0)
    }

    /// In each direction, the nearest place for the tip from which the area shows.
    pub fn ways_out(&self, tip: BedMm, area: &[BedMm]) -> impl Iterator<Item = BedMm> {
        let escapes: Vec<_> = self.escapes(tip, area).collect();
        (0..DIRECTIONS).filter_map(move |index| {
            let way = BedMm::new(1.0, 0.0).turned(std::f64::consts::TAU * f64::from(index) / f64::from(DIRECTIONS));
            let helping = escapes.iter().filter(|(out, _)| out.dot(way) > 0.05);
            let mm = helping.map(|(out, mm)| mm / out.dot(way)).min_by(f64::total_cmp)?;
            Some(tip + way * (mm.max(0.0) + 0.05))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_out_uncovers_the_area_and_goes_no_further_than_it_must() {
        let occlusion = ArmOcclusion(
            [[0.0, -2.0], [12.0, 9.0], [12.0, 150.0], [-12.0, 150.0], [-12.0, 9.0]].map(BedMm::from).into(),
        );
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (tip, turn) = (BedMm::new(rng.f64() * 30.0 - 15.0, rng.f64() * -80.0), rng.f64() - 0.5);
            let area = [[-20.0, -5.0], [20.0, -5.0], [20.0, 5.0], [-20.0, 5.0]].map(|at| BedMm::from(at).turned(turn));
            assert!(occlusion.covers(tip, &area));
            assert!(occlusion.ways_out(tip, &area).count() > 20);
            for aside in occlusion.ways_out(tip, &area) {
                assert!(!occlusion.covers(aside, &area) && occlusion.covers(aside + (tip - aside).unit() * 0.1, &area));
            }
        }
    }
}
