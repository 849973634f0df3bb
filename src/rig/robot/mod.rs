//! What every kind of robot promises.

pub mod arm;
pub mod grbl;
pub mod manual_origin;
pub mod marlin;
pub mod program;
pub mod serial_link;

use super::geometry::coordinates::Tip;
use super::motion::limits::CheckedMove;
use super::motion::robot_info::RobotInfo;
use crate::base::Stop;

pub trait Robot {
    /// Opens the connection, afresh if it was open. Nothing moves.
    fn connect(&mut self) -> Result<RobotInfo, Stop>;

    /// Finds the machine's zero, lifting the finger first. Gives the place where that ends.
    fn home(&mut self) -> Result<Tip, Stop>;

    /// Queues a whole stroke, so that its lift happens even if this program dies. It may return before the motion ends.
    fn perform(&mut self, stroke: &CheckedMove) -> Result<(), Stop>;

    /// Returns as soon as all queued strokes have been made.
    fn finish(&mut self) -> Result<(), Stop>;

    /// Where a robot at rest believes its tip to be.
    fn position(&mut self) -> Result<Tip, Stop>;

    /// Stops at once and forgets what was queued. Gives the place, unless it is lost. The caller then lifts the finger,
    /// so from here to the next `connect` an interrupt stops nothing.
    fn halt(&mut self) -> Option<Tip>;
}
