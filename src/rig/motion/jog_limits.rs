//! The gate for a person who moves the finger step by step, before anything is taught: a nudge in, a [`SafeStroke`] out.

use serde::Deserialize;

use super::limits::{CheckedMove, MoveStep};
use crate::base::Problem;
use crate::rig::geometry::coordinates::{BedMm, Tip};

const LONGEST_STEP_MM: f64 = 50.0;
/// No further than the finger's spring gives, so that the step which meets the glass does no harm.
const DEEPEST_STEP_MM: f64 = 1.0;
/// The finger rises this far before it moves sideways from where it may be touching.
const LIFT_MM: f64 = 1.0;
/// How far a tilted glass or a sunken key may lie below the height that was touched off.
const BELOW_GLASS_MM: f64 = 1.5;
/// Kept from the ends of an axis, where its switch would trip.
const MARGIN_MM: f64 = 1.0;
const DOWN_MM_S: f64 = 10.0;
const TRAVEL_MM_S: f64 = 80.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    X,
    Y,
    Z,
}

#[derive(Clone, Debug)]
pub struct JogLimits {
    /// The least and the most of each axis.
    reach: [[f64; 2]; 3],
    /// The lowest height at which the finger was said to touch.
    plane: f64,
    /// Whether the last step went down.
    lowered: bool,
}

impl JogLimits {
    /// For a robot that has homed to this place, and whose axes may be known to be so long.
    pub fn new(home: Tip, travel: Option<[f64; 3]>) -> JogLimits {
        // Grbl counts from zero downwards, unless it was built to put its zero at home.
        let counts_down = home.axes().iter().all(|axis| *axis < 0.0);
        let reach = [0, 1, 2].map(|axis| {
            let (home, travel) = (home.axes()[axis], travel.map_or(f64::INFINITY, |travel| travel[axis]));
            match counts_down {
                true => [home.min(MARGIN_MM - travel), home.max(-MARGIN_MM)],
                false => [home - travel, home + travel],
            }
        });
        JogLimits { reach, plane: f64::INFINITY, lowered: false }
    }

    pub fn nudge(&mut self, from: Tip, axis: Axis, mm: f64) -> Result<CheckedMove, Problem> {
        let (down, index) = (axis == Axis::Z && mm < 0.0, axis as usize);
        let most = if down { DEEPEST_STEP_MM } else { LONGEST_STEP_MM };
        if !(0.0..=most).contains(&mm.abs()) {
            return Err(Problem::new(format!("a step of {mm} mm was refused")).help(format!("move at most {most} mm")));
        }
        let ([least, most], start) = (self.reach[index], from.axes()[index]);
        let way = (start + mm).min(most.max(start)).max(least.min(start)) - start;
        if way.abs() < 1e-3 {
            return Err(match down {
                true => {
                    Problem::new("the finger goes no deeper").help("if the glass does lie lower, home the robot again")
                }
                false => Problem::new("the robot is at the end of its travel").help("move the other way"),
            });
        }
        let start = if self.lowered && axis != Axis::Z { lifted(from) } else { from };
        let to = match axis {
            Axis::X => (start.at + BedMm::new(way, 0.0)).at_height(start.z),
            Axis::Y => (start.at + BedMm::new(0.0, way)).at_height(start.z),
            Axis::Z => start.at.at_height(start.z + way),
        };
        self.lowered = down || (axis == Axis::Z && self.lowered && way < LIFT_MM);
        let lift = (start != from).then_some(MoveStep::Glide(start, TRAVEL_MM_S));
        let steps = lift.into_iter().chain([MoveStep::Glide(to, if down { DOWN_MM_S } else { TRAVEL_MM_S })]).collect();
        Ok(CheckedMove { from, steps })
    }

    /// Takes note that the finger touches the glass here, and lifts it off.
    pub fn touch_off(&mut self, at: Tip) -> CheckedMove {
        self.plane = self.plane.min(at.z);
        self.reach[2][0] = self.plane - BELOW_GLASS_MM;
        self.lowered = false;
        CheckedMove { from: at, steps: vec![MoveStep::Glide(lifted(at), TRAVEL_MM_S)] }
    }

    /// Straight up, and then across to where the robot began.
    pub fn back_to(&self, from: Tip, home: Tip) -> CheckedMove {
        let top = from.z.max(home.z);
        let steps = [from.at.at_height(top), home.at.at_height(top), home].map(|to| MoveStep::Glide(to, TRAVEL_MM_S));
        CheckedMove { from, steps: steps.into() }
    }
}

fn lifted(tip: Tip) -> Tip {
    tip.at.at_height(tip.z + LIFT_MM)
}

impl CheckedMove {
    /// The same moves for a controller whose zero lies elsewhere.
    pub fn counted_from(&self, origin: Tip) -> CheckedMove {
        let moved = |tip: Tip| (tip.at + origin.at).at_height(tip.z + origin.z);
        let steps = self.steps.iter().map(|&step| match step {
            MoveStep::Rapid(to) => MoveStep::Rapid(moved(to)),
            MoveStep::Glide(to, speed) => MoveStep::Glide(moved(to), speed),
            MoveStep::Dwell(_) => step,
        });
        CheckedMove { from: moved(self.from), steps: steps.collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_nudge_goes_far_down_or_out_of_reach_or_drags_the_finger() {
        let (mut rng, home) = (fastrand::Rng::with_seed(1), Tip::from([-1.0; 3]));
        let (mut limits, mut at, mut deepest) = (JogLimits::new(home, Some([300.0, 200.0, 50.0])), home, 0.0_f64);
        at = limits.touch_off(at.at.at_height(-30.0)).end();
        let mut just_lowered = false;
        for round in 0..50_000 {
            // Each lift takes the walk upwards, so it starts near the glass again and again.
            at.z = if round % 20 == 0 { -29.0 } else { at.z };
            let mm =
                [-50.0, 50.0, -1.0, -1.0, -1.0, -0.1, 0.1, -1.1, 51.0, f64::NAN, f64::NEG_INFINITY][rng.usize(..11)];
            let axis = [Axis::X, Axis::Y, Axis::Z, Axis::Z][rng.usize(..4)];
            let mm = if axis == Axis::Z && mm == 50.0 { 2.0 } else { mm };
            let Ok(stroke) = limits.nudge(at, axis, mm) else { continue };
            for (from, step) in stroke.steps() {
                let to = step.target().unwrap();
                assert!(from.z - to.z <= 1.0 + 1e-9 && to.z >= -31.5 - 1e-9, "{stroke:?}");
                assert!((-299.001..=-0.999).contains(&to.at.x) && (-199.001..=-0.999).contains(&to.at.y), "{stroke:?}");
                assert!(to.at == from.at || !just_lowered, "{stroke:?}");
                just_lowered = to.z < from.z;
            }
            at = stroke.end();
            deepest = deepest.min(at.z);
        }
        assert!(deepest < -31.0, "the floor was never tried: {deepest}");
    }
}
