//! Defines what every robot must do. The driver of each kind of robot is in `drivers`.

pub mod arm;
pub mod dialogue_log;
pub mod drivers;
pub mod identity;
pub mod manual_origin;
pub mod safety_stop;
pub mod serial_link;

use super::geometry::coordinates::Tip;
use super::motion::limits::CheckedMove;
use super::motion::robot_info::RobotInfo;
use crate::base::Stop;

/// Any method fails with `RigFault::SafetyStop` as soon as the controller reports a stop that this program did not cause.
pub trait Robot {
    /// Opens the connection, or opens it again. Nothing moves.
    fn connect(&mut self) -> Result<RobotInfo, Stop>;

    /// Lifts the finger and finds the machine's zero. Returns where the finger is then.
    fn home(&mut self) -> Result<Tip, Stop>;

    /// Queues all steps of a move together, so that the finger lifts even if this program dies.
    /// It may return before the motion ends.
    fn perform(&mut self, stroke: &CheckedMove) -> Result<(), Stop>;

    /// Waits until all queued moves are done.
    fn finish(&mut self) -> Result<(), Stop>;

    /// Asks a robot at rest where it believes its finger to be.
    fn position(&mut self) -> Result<Tip, Stop>;

    /// Brakes, drops the queued moves, and returns the position. The caller lifts the finger next, so the driver ignores
    /// the interrupt from now until the next `connect`.
    fn halt(&mut self) -> Result<Tip, Stop>;

    /// Finds a safety stop that came while the robot stood still. It moves nothing, and ignores the interrupt.
    fn poll_safety_stop(&mut self) -> Result<(), Stop>;

    /// Makes the controller leave a safety stop, without any motion. It fails if the cause is still there.
    fn clear_safety_stop(&mut self) -> Result<(), Stop> {
        self.connect().map(drop)
    }
}
