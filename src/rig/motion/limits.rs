//! Checks moves against the taught limits. Robots accept only a [`CheckedMove`], which only `motion` can make.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::base::Problem;
use crate::rig::config::{DeviceEntry, RigFile, RobotDevice, RobotEntry};
use crate::rig::geometry::coordinates::{BedMm, Tip};
use crate::rig::geometry::screen_plane::{Displacement, ScreenPlane};

/// Rounding in our own sums, far below a motor's step.
const SLACK_MM: f64 = 1e-6;
const LONGEST_DWELL: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoveStep {
    /// A straight move, as fast as the motors allow.
    Rapid(Tip),
    /// A straight move at this many millimetres a second.
    Glide(Tip, f64),
    Dwell(Duration),
}

impl MoveStep {
    pub fn target(self) -> Option<Tip> {
        match self {
            MoveStep::Rapid(to) | MoveStep::Glide(to, _) => Some(to),
            MoveStep::Dwell(_) => None,
        }
    }
}

/// Steps that stay inside the taught limits and end with the finger up. A robot must queue them all at once.
#[derive(Debug)]
pub struct CheckedMove {
    pub(super) from: Tip,
    pub(super) steps: Vec<MoveStep>,
}

impl CheckedMove {
    /// Each step with the place where it starts.
    pub fn steps(&self) -> impl Iterator<Item = (Tip, MoveStep)> {
        self.steps.iter().scan(self.from, |at, &step| Some((std::mem::replace(at, step.target().unwrap_or(*at)), step)))
    }

    pub fn end(&self) -> Tip {
        self.steps.iter().rev().find_map(|step| step.target()).unwrap_or(self.from)
    }
}

/// One device, where it lies now.
#[derive(Clone, Debug)]
pub struct DeviceZone {
    pub plane: ScreenPlane,
    pub keys: BTreeMap<String, Tip>,
    pub hover_mm: f64,
    pub press_mm: f64,
}

impl DeviceZone {
    pub fn new(taught: &RobotDevice) -> DeviceZone {
        let RobotDevice { hover_mm, press_mm, .. } = *taught;
        DeviceZone { plane: taught.plane(), keys: taught.keys.clone(), hover_mm, press_mm }
    }

    pub fn displace(&mut self, by: &Displacement) {
        self.plane = self.plane.displaced(by);
        self.keys.values_mut().for_each(|key| key.at = by.of(key.at));
    }

    /// The height of the screen or the key that lies under both points, at each of them.
    fn surface(&self, a: BedMm, b: BedMm) -> Option<[f64; 2]> {
        if self.plane.holds(a) && self.plane.holds(b) {
            return Some([a, b].map(|at| self.plane.height(at)));
        }
        let under = |key: &&Tip| (key.at - a).length().max((key.at - b).length()) <= SLACK_MM;
        self.keys.values().find(under).map(|key| [key.z; 2])
    }
}

#[derive(Clone, Debug)]
pub struct MotionLimits {
    pub safe_z: f64,
    pub park: Tip,
    pub zones: Vec<DeviceZone>,
}

impl MotionLimits {
    pub fn new(robot: &RobotEntry, zones: Vec<DeviceZone>) -> MotionLimits {
        MotionLimits { safe_z: robot.safe_z, park: robot.park, zones }
    }

    /// Whether a point lies in the box that the devices and the park position span.
    pub fn spans(&self, point: BedMm) -> bool {
        let places = self
            .zones
            .iter()
            .flat_map(|zone| zone.plane.corners().into_iter().chain(zone.keys.values().map(|key| key.at)));
        let places = places.chain([self.park.at]);
        let outwards = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].map(BedMm::from);
        outwards.iter().all(|out| places.clone().any(|place| (point - place).dot(*out) <= SLACK_MM))
    }

    /// Whether the finger can go straight from one place to the other without touching anything.
    pub fn is_airborne(&self, from: Tip, to: Tip) -> bool {
        self.keeps_above(from, to, |zone| zone.hover_mm)
    }

    /// Screens are flat and convex, so what holds at both ends of a straight move holds all along it.
    fn keeps_above(&self, from: Tip, to: Tip, least: impl Fn(&DeviceZone) -> f64) -> bool {
        let above = |zone: &DeviceZone| {
            let floor = least(zone) - SLACK_MM;
            zone.surface(from.at, to.at).is_some_and(|[a, b]| from.z - a >= floor && to.z - b >= floor)
        };
        from.z.min(to.z) >= self.safe_z - SLACK_MM || self.zones.iter().any(above)
    }

    pub fn admit(&self, from: Tip, steps: Vec<MoveStep>) -> Result<CheckedMove, Problem> {
        let refuse = |why: String| Err(Problem::new(format!("an unsafe move was refused: {why}")));
        let stroke = CheckedMove { from, steps };
        for (from, step) in stroke.steps() {
            match step {
                MoveStep::Dwell(span) if span > LONGEST_DWELL => return refuse(format!("a press of {span:.0?}")),
                MoveStep::Glide(_, speed) if !(1.0..=2000.0).contains(&speed) => {
                    return refuse(format!("{speed} mm/s"));
                }
                _ => {}
            }
            let Some(to) = step.target() else { continue };
            // Going straight up is safe wherever the finger is.
            let lifts = to.at == from.at && (from.z..=self.park.z).contains(&to.z);
            if !(to.axes().iter().all(|axis| axis.is_finite()) && (lifts || self.spans(to.at) && to.z <= self.park.z)) {
                return refuse(format!("{to} is outside the space that the devices and the park position span"));
            }
            if !lifts && !self.keeps_above(from, to, |zone| -zone.press_mm) {
                return refuse(format!("from {from} to {to} is too low, or not over a screen or a taught key"));
            }
        }
        let end = stroke.end();
        if self.is_airborne(end, end) { Ok(stroke) } else { refuse(format!("the finger would stay down at {end}")) }
    }
}

impl RigFile {
    /// The limits that it teaches, if it has a robot.
    pub(in crate::rig) fn limits(&self) -> Option<MotionLimits> {
        let zones = self.devices.iter().filter_map(DeviceEntry::taught).map(DeviceZone::new).collect();
        Some(MotionLimits::new(self.robot.as_ref()?, zones))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rig::config::RigFile;

    /// The limits of the built-in bench, written out independently of the code under test.
    fn is_safe(Tip { at, z }: Tip) -> bool {
        let over = |centre: [f64; 2], degrees: f64, half: [f64; 2]| {
            let local = (at - centre.into()).turned(-degrees.to_radians());
            local.x.abs() < half[0] + 0.3 && local.y.abs() < half[1] + 0.3
        };
        let floor = match () {
            () if over([-230.0, -102.0], 2.0, [31.2, 52.0]) || at == BedMm::new(-228.05, -158.45) => -30.5,
            () if over([-110.0, -105.0], -1.5, [36.0, 60.0]) => -29.5,
            () => -26.0,
        };
        (-263.1..=-19.9).contains(&at.x) && (-170.1..=-19.9).contains(&at.y) && (floor - 1e-3..-19.99).contains(&z)
    }

    #[test]
    fn no_input_makes_an_unsafe_stroke() {
        let limits = RigFile::built_in().unwrap().limits().unwrap();
        let (mut rng, mut at, mut presses) = (fastrand::Rng::with_seed(1), limits.park, 0);
        for _ in 0..200_000 {
            let mut last = at;
            let mut step = || {
                let mut jump = |reach: f64| (rng.f64() - 0.5) * reach;
                let (near, far) = (BedMm::new(jump(30.0), jump(30.0)), BedMm::new(jump(400.0), jump(400.0)));
                let odd = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300, 0.0][rng.usize(..5)];
                let places =
                    [last.at, last.at, last.at + near, last.at + far, [-228.05, -158.45].into(), [odd, -90.0].into()];
                let heights = [last.z, -26.0, -26.0, -28.5, -30.5, -29.5, -33.0 + rng.f64() * 15.0, odd];
                last = places[rng.usize(..places.len())].at_height(heights[rng.usize(..heights.len())]);
                if rng.bool() { MoveStep::Rapid(last) } else { MoveStep::Glide(last, [50.0, odd][rng.usize(..2)]) }
            };
            let steps = vec![step(), step(), step()];
            let Ok(stroke) = limits.admit(at, steps) else { continue };
            for (from, step) in stroke.steps() {
                let to = step.target().unwrap();
                assert!(!matches!(step, MoveStep::Glide(_, speed) if speed != 50.0));
                for share in (0..=20).map(|n| f64::from(n) / 20.0) {
                    let between = (from.at + (to.at - from.at) * share).at_height(from.z + (to.z - from.z) * share);
                    assert!(is_safe(between), "{stroke:?}");
                }
                presses += usize::from(to.z < -30.0);
            }
            at = stroke.end();
            assert!(at.z >= -28.501, "{stroke:?}");
        }
        assert!(presses > 100, "only {presses} presses were tried");
    }
}
