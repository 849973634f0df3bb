//! Limits the moves of a person who jogs the finger step by step. The rig may not be taught yet.

use serde::Deserialize;

use super::known_surfaces::KnownSurfaces;
use super::limits::{CheckedMove, MoveStep};
use crate::base::Problem;
use crate::rig::geometry::coordinates::{BedMm, Tip};

const LONGEST_STEP_MM: f64 = 50.0;
/// This is less than the travel of the finger's spring, so the step that meets the glass does no harm.
const DEEPEST_STEP_MM: f64 = 1.0;
/// The finger moves sideways at least this far above a known surface, and above a place where it may be touching.
const LIFT_MM: f64 = 1.0;
/// How far a tilted glass or a sunken key may lie below the height that is known.
const BELOW_GLASS_MM: f64 = 1.5;
/// The finger stays this far from the ends of an axis, where a switch would trip.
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

#[derive(Clone, Copy, Debug)]
enum LastMove {
    /// The person has chosen the height, so the finger may be touching.
    UpOrDown,
    /// The finger was lifted off this marked place.
    TouchOff(Tip),
    Other,
}

#[derive(Clone, Debug)]
pub struct JogLimits {
    /// The least and the most of each axis.
    reach: [[f64; 2]; 3],
    /// Whether the finger has gone down, and has not risen much since.
    lowered: bool,
    last_move: LastMove,
}

impl JogLimits {
    /// `home` is where the robot stands after homing. `travel` is the length of each axis, if that is known.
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
        JogLimits { reach, lowered: false, last_move: LastMove::Other }
    }

    pub fn nudge(&mut self, from: Tip, axis: Axis, mm: f64, surfaces: &KnownSurfaces) -> Result<CheckedMove, Problem> {
        let (down, index) = (axis == Axis::Z && mm < 0.0, axis as usize);
        let most = if down { DEEPEST_STEP_MM } else { LONGEST_STEP_MM };
        if !(0.0..=most).contains(&mm.abs()) {
            return Err(Problem::new(format!("a step of {mm} mm was refused")).help(format!("move at most {most} mm")));
        }
        let ([least, most], start) = (self.reach[index], from.axes()[index]);
        let floor = surfaces.height(from.at).filter(|_| down).map(|height| height - BELOW_GLASS_MM);
        let least = floor.map_or(least, |floor| floor.max(least));
        let way = (start + mm).min(most.max(start)).max(least.min(start)) - start;
        if way.abs() < 1e-3 {
            return Err(match down {
                true => Problem::new("the finger goes no deeper")
                    .help("if a lower device lies here now, press \"Forget the glass\""),
                false => Problem::new("the robot is at the end of its travel").help("move the other way"),
            });
        }
        let to = match axis {
            Axis::X => self.above_path(from, from.at + BedMm::new(way, 0.0), surfaces),
            Axis::Y => self.above_path(from, from.at + BedMm::new(0.0, way), surfaces),
            Axis::Z => from.at.at_height(from.z + way),
        };
        let start = if axis == Axis::Z { from } else { from.at.at_height(to.z) };
        self.last_move = if axis == Axis::Z { LastMove::UpOrDown } else { LastMove::Other };
        self.lowered = down || (axis == Axis::Z && self.lowered && way < LIFT_MM);
        let lift = (start != from).then_some(MoveStep::Glide(start, TRAVEL_MM_S));
        let steps = lift.into_iter().chain([MoveStep::Glide(to, if down { DOWN_MM_S } else { TRAVEL_MM_S })]).collect();
        Ok(CheckedMove { from, steps })
    }

    /// The end of a sideways move, at a height at which the finger touches nothing on the way.
    fn above_path(&self, from: Tip, to: BedMm, surfaces: &KnownSurfaces) -> Tip {
        let may_touch = surfaces.highest_along(from.at, to).into_iter().chain(self.lowered.then_some(from.z));
        to.at_height(may_touch.map(|height| self.lifted(height)).fold(from.z, f64::max))
    }

    fn lifted(&self, z: f64) -> f64 {
        (z + LIFT_MM).min(self.reach[2][1].max(z))
    }

    /// Notes that the finger touches something. Returns the touched place, and the move that lifts the finger off it.
    /// A repeated call returns the same place, although the finger has been lifted.
    pub fn touch_off(&mut self, at: Tip, surfaces: &mut KnownSurfaces) -> Result<(Tip, CheckedMove), Problem> {
        let touched = match self.last_move {
            LastMove::TouchOff(touched) => touched,
            LastMove::UpOrDown => at,
            LastMove::Other => {
                let problem = Problem::new("the finger has not been lowered here, so it touches nothing");
                return Err(problem.help("lower it until it just touches, and mark the place again"));
            }
        };
        surfaces.add_touch(touched);
        (self.lowered, self.last_move) = (false, LastMove::TouchOff(touched));
        let lift = MoveStep::Glide(at.at.at_height(self.lifted(touched.z)), TRAVEL_MM_S);
        Ok((touched, CheckedMove { from: at, steps: vec![lift] }))
    }

    /// Goes straight up, and then across to where the robot began.
    pub fn back_to(&self, from: Tip, home: Tip) -> CheckedMove {
        let top = from.z.max(home.z);
        let steps = [from.at.at_height(top), home.at.at_height(top), home].map(|to| MoveStep::Glide(to, TRAVEL_MM_S));
        CheckedMove { from, steps: steps.into() }
    }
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
        let mut surfaces = KnownSurfaces::default();
        surfaces.add_touch(at.at.at_height(-30.0));
        let mut just_lowered = false;
        for round in 0..50_000 {
            // Each lift takes the walk upwards, so it starts near the glass again and again.
            at.z = if round % 20 == 0 { -29.0 } else { at.z };
            let mm =
                [-50.0, 50.0, -1.0, -1.0, -1.0, -0.1, 0.1, -1.1, 51.0, f64::NAN, f64::NEG_INFINITY][rng.usize(..11)];
            let axis = [Axis::X, Axis::Y, Axis::Z, Axis::Z][rng.usize(..4)];
            let mm = if axis == Axis::Z && mm == 50.0 { 2.0 } else { mm };
            let Ok(stroke) = limits.nudge(at, axis, mm, &surfaces) else { continue };
            for (from, step) in stroke.steps() {
                let to = step.target().unwrap();
                assert!(from.z - to.z <= 1.0 + 1e-9 && to.z >= -31.5 - 1e-9, "{stroke:?}");
                assert!((-299.001..=-0.999).contains(&to.at.x) && (-199.001..=-0.999).contains(&to.at.y), "{stroke:?}");
                assert!(to.at == from.at || !just_lowered && from.z.min(to.z) >= -29.0 - 1e-9, "{stroke:?}");
                just_lowered = to.z < from.z;
            }
            at = stroke.end();
            deepest = deepest.min(at.z);
        }
        assert!(deepest < -31.0, "the floor was never tried: {deepest}");
    }
}
