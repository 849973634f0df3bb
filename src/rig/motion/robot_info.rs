//! Describes what a robot can do: its speeds, its accelerations and its reach.

use std::time::Duration;

use super::limits::MoveStep;
use crate::base::Problem;
use crate::rig::geometry::coordinates::Tip;

/// What a robot reports about itself.
#[derive(Clone, Debug, Default)]
pub struct RobotInfo {
    pub name: String,
    pub axis_limits: AxisLimits,
    /// The length of each axis, in millimetres.
    pub travel: Option<[f64; 3]>,
    /// Settings that will cause trouble, for `doctor`.
    pub warnings: Vec<Problem>,
}

/// The limits of each axis, in millimetres and seconds.
#[derive(Clone, Copy, Debug)]
pub struct AxisLimits {
    pub speed: [f64; 3],
    pub acceleration: [f64; 3],
}

impl Default for AxisLimits {
    fn default() -> AxisLimits {
        AxisLimits { speed: [100.0; 3], acceleration: [1000.0; 3] }
    }
}

impl AxisLimits {
    /// How long a step takes, from rest to rest.
    pub fn time(&self, from: Tip, step: MoveStep) -> Duration {
        let (to, wanted) = match step {
            MoveStep::Rapid(to) => (to, f64::INFINITY),
            MoveStep::Glide(to, speed) => (to, speed),
            MoveStep::Dwell(span) => return span,
        };
        let length = from.distance(to);
        let along = |limits: [f64; 3]| {
            let each = (0..3).map(|axis| limits[axis] * length / (to.axes()[axis] - from.axes()[axis]).abs());
            each.fold(f64::INFINITY, f64::min)
        };
        let acceleration = along(self.acceleration);
        let peak = wanted.min(along(self.speed)).min((length * acceleration).sqrt());
        Duration::try_from_secs_f64(length / peak + peak / acceleration).unwrap_or_default()
    }

    /// The time from leaving the glass to standing at `top`. The glass is `press_mm` above `bottom`.
    pub fn time_in_air(&self, bottom: Tip, press_mm: f64, top: Tip) -> Duration {
        if bottom.at == top.at {
            return self.time(bottom, MoveStep::Rapid(top)).saturating_sub(self.rising(press_mm));
        }
        // A swipe leaves at speed, so all that remains is braking: half of a move twice as long.
        let twice = 2.0 * (1.0 - press_mm / (top.z - bottom.z));
        self.time(bottom, MoveStep::Rapid((bottom.at + (top.at - bottom.at) * twice).at_height(top.z))) / 2
    }

    /// How long the finger takes to rise this far from rest, with more of its way still to go.
    pub fn rising(&self, mm: f64) -> Duration {
        self.time(Tip::default(), MoveStep::Rapid([0.0, 0.0, 2.0 * mm].into())) / 2
    }
}
