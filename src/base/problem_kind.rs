//! Says what kind a problem is, so that code never has to read its message.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ProblemKind {
    /// A workbook, a map, a rig file or the command line is wrong.
    #[default]
    Input,
    /// A file cannot be read or written.
    Io,
    /// Another run holds the robot or the device.
    RigInUse,
    Rig(RigFault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RigFault {
    /// The robot or the device does not answer.
    Connection,
    /// The robot's controller has refused a command, or has restarted.
    Controller,
    /// The camera gives no new pictures.
    Camera,
    /// The device or the robot is not where it was taught to be.
    Position,
    /// A feed hold, an open door, an emergency stop or a limit alarm. Only a person may allow motion again.
    SafetyStop,
}
