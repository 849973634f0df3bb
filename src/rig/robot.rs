//! What every kind of robot promises.

use std::time::Duration;

use super::gate::{SafeStroke, Step};
use super::space::Tip;
use crate::base::{Problem, Stop};

pub trait Robot {
    /// Opens the connection, afresh if it was open. Nothing moves.
    fn connect(&mut self) -> Result<Traits, Stop>;

    /// Finds the machine's zero, lifting the finger first. Gives the place where that ends.
    fn home(&mut self) -> Result<Tip, Stop>;

    /// Queues a whole stroke, so that its lift happens even if this program dies. It may return before the motion ends.
    fn perform(&mut self, stroke: &SafeStroke) -> Result<(), Stop>;

    /// Returns as soon as all queued strokes have been made.
    fn finish(&mut self) -> Result<(), Stop>;

    /// Where a robot at rest believes its tip to be.
    fn position(&mut self) -> Result<Tip, Stop>;

    /// Stops at once and forgets what was queued. Gives the place, unless it is lost. The caller then lifts the finger,
    /// so from here to the next `connect` an interrupt stops nothing.
    fn halt(&mut self) -> Option<Tip>;
}

/// What a robot says of itself.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    pub name: String,
    pub pace: Pace,
    /// The length of each axis, in millimetres.
    pub travel: Option<[f64; 3]>,
    /// Settings that will cause trouble, for `doctor`.
    pub warnings: Vec<Problem>,
}

/// The limits of each axis, in millimetres and seconds.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub speed: [f64; 3],
    pub acceleration: [f64; 3],
}

impl Default for Pace {
    fn default() -> Pace {
        Pace { speed: [100.0; 3], acceleration: [1000.0; 3] }
    }
}

impl Pace {
    /// How long a step takes, from rest to rest.
    pub fn time(&self, from: Tip, step: Step) -> Duration {
        let (to, wanted) = match step {
            Step::Rapid(to) => (to, f64::INFINITY),
            Step::Glide(to, speed) => (to, speed),
            Step::Dwell(span) => return span,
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

    /// From leaving a surface, which is this far above the bottom of a stroke, to standing at its top.
    pub fn time_in_air(&self, bottom: Tip, press_mm: f64, top: Tip) -> Duration {
        if bottom.at == top.at {
            return self.time(bottom, Step::Rapid(top)).saturating_sub(self.rising(press_mm));
        }
        // A swipe leaves at speed, so all that remains is braking: half of a move twice as long.
        let twice = 2.0 * (1.0 - press_mm / (top.z - bottom.z));
        self.time(bottom, Step::Rapid((bottom.at + (top.at - bottom.at) * twice).at_height(top.z))) / 2
    }

    /// How long the finger takes to rise this far from rest, with more of its way still to go.
    pub fn rising(&self, mm: f64) -> Duration {
        self.time(Tip::default(), Step::Rapid([0.0, 0.0, 2.0 * mm].into())) / 2
    }
}
