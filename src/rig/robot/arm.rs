//! Moves the robot within its limits. It tracks where the finger is, when it left the glass, and since when it stands still.

use std::time::Duration;

use super::Robot;
use crate::base::{Clock, Interrupt, Problem, RigFault, Stop, Time};
use crate::rig::geometry::coordinates::{BedMm, Tip};
use crate::rig::motion::gestures::{Press, route};
use crate::rig::motion::limits::{MotionLimits, MoveStep};
use crate::rig::motion::robot_info::RobotInfo;
use crate::rig::screen::Lift;

/// A round trip to the controller, on a busy computer.
const WIRE_DELAY: Duration = Duration::from_millis(15);
/// More than a motor's step, less than anything that a tap would notice.
const POSITION_SLACK_MM: f64 = 0.15;

/// A touch whose end has not been awaited yet.
struct PendingLift {
    /// From where the finger rises, and how far below the surface that is.
    bottom: Tip,
    press_mm: f64,
}

pub struct Arm {
    robot: Box<dyn Robot>,
    pub limits: MotionLimits,
    pub info: RobotInfo,
    clock: Clock,
    interrupt: Interrupt,
    /// Where the queued strokes end. None until homed, and after a fault.
    at: Option<Tip>,
    /// When they should end; None once they have.
    due: Option<Time>,
    /// Homing may have failed because the arm is blocked, so it is not tried again on the way out.
    has_failed_to_home: bool,
    rising: Option<PendingLift>,
    lift: Option<Lift>,
    /// The finger has certainly been off the glass since then.
    pub untouched_since: Time,
    /// The arm has been above this one place since then.
    pub in_place_since: Time,
}

impl Arm {
    pub fn new(robot: Box<dyn Robot>, limits: MotionLimits, clock: Clock, interrupt: Interrupt) -> Arm {
        let (info, start) = (RobotInfo::default(), Time::default());
        let (at, due, rising, lift) = (None, None, None, None);
        Arm {
            robot,
            limits,
            info,
            clock,
            interrupt,
            at,
            due,
            has_failed_to_home: false,
            rising,
            lift,
            untouched_since: start,
            in_place_since: start,
        }
    }

    /// Nothing moves, except that a robot in motion is stopped and its finger lifted first.
    pub fn connect(&mut self) -> Result<(), Stop> {
        self.stop();
        self.at = None;
        self.info = self.robot.connect()?;
        tracing::debug!("connected to the robot, which runs {}", self.info.name);
        Ok(())
    }

    pub fn home(&mut self) -> Result<(), Stop> {
        self.due = Some(self.clock.now());
        tracing::debug!("homing the robot");
        let homed = self.guarded(|robot| robot.home());
        self.has_failed_to_home = homed.is_err();
        self.at = Some(homed?);
        self.park()
    }

    pub fn at(&self) -> Result<Tip, Stop> {
        let lost = || Problem::new("the robot has lost its position, and must home again");
        self.at.ok_or_else(|| Stop::rig(RigFault::Position, lost()))
    }

    /// After any error, this lifts the finger before it returns. After a safety stop the robot refuses that.
    fn guarded<T>(&mut self, act: impl FnOnce(&mut dyn Robot) -> Result<T, Stop>) -> Result<T, Stop> {
        act(&mut *self.robot).inspect_err(|stop| {
            self.stop();
            self.at = self.at.filter(|_| *stop == Stop::Interrupted);
        })
    }

    /// Ends any motion at once, and lifts the finger straight up.
    fn stop(&mut self) {
        self.rising = None;
        if self.due.take().is_some() {
            self.at = self.robot.halt().ok().and_then(|at| {
                let up = at.at.at_height(at.z.max(self.limits.safe_z));
                if up != at {
                    let stroke = self.limits.admit(at, vec![MoveStep::Rapid(up)]).ok()?;
                    self.robot.perform(&stroke).and_then(|()| self.robot.finish()).ok()?;
                }
                Some(up)
            });
        }
    }

    fn perform(&mut self, steps: Vec<MoveStep>) -> Result<(), Stop> {
        let stroke = self.limits.admit(self.at()?, steps).map_err(Stop::Test)?;
        let takes = stroke.steps().map(|(from, step)| self.info.axis_limits.time(from, step)).sum();
        self.due = Some(self.clock.now().max(self.due.unwrap_or_default()) + takes);
        self.guarded(|robot| robot.perform(&stroke))?;
        self.at = Some(stroke.end());
        Ok(())
    }

    /// Queues the way to a place above the glass. Each step is sent alone, after the controller has accepted the last.
    fn fly(&mut self, to: Tip) -> Result<(), Stop> {
        route(&self.limits, self.at()?, to).into_iter().try_for_each(|next| self.perform(vec![MoveStep::Rapid(next)]))
    }

    /// Queues a gesture.
    pub fn press(&mut self, press: Press, press_mm: f64) -> Result<(), Stop> {
        let asked = self.interrupt.check();
        self.guarded(|_| asked)?;
        self.fly(press.start)?;
        for steps in press.strokes {
            let bottom = steps.iter().rev().filter_map(|step| step.target()).nth(1);
            self.perform(steps)?;
            self.rising = bottom.map(|bottom| PendingLift { bottom, press_mm });
        }
        Ok(())
    }

    /// Goes to a place in the air, and waits until it is there.
    pub fn go(&mut self, to: Tip) -> Result<(), Stop> {
        let from = self.at()?;
        if self.rising.is_some() {
            // The motors almost stop at the top of a lift anyway, so waiting there to time the lift costs nothing.
            let up =
                route(&self.limits, from, to).first().copied().filter(|next| next.at == from.at && next.z > from.z);
            self.fly(up.unwrap_or(from))?;
            self.rest()?;
        }
        self.fly(to)?;
        self.rest()
    }

    pub fn park(&mut self) -> Result<(), Stop> {
        self.go(self.limits.park)
    }

    /// The lowest place in the air above a point.
    pub fn above(&self, at: BedMm) -> Tip {
        let zone = self.limits.zones.iter().find(|zone| zone.plane.holds(at));
        at.at_height(zone.map_or(self.limits.safe_z, |zone| zone.plane.height(at) + zone.hover_mm))
    }

    /// How long the way to a place takes.
    pub fn time_to(&self, from: Tip, to: Tip) -> Duration {
        let way = route(&self.limits, from, to);
        [from]
            .iter()
            .chain(&way)
            .zip(&way)
            .map(|(&from, &to)| self.info.axis_limits.time(from, MoveStep::Rapid(to)))
            .sum()
    }

    /// Waits until all that is queued has been done.
    pub fn rest(&mut self) -> Result<(), Stop> {
        let (top, asked) = (self.at()?, self.clock.now());
        let Some(due) = self.due else { return Ok(()) };
        self.guarded(|robot| robot.finish())?;
        let now = self.clock.now();
        (self.due, self.in_place_since) = (None, now);
        let Some(PendingLift { bottom, press_mm }) = self.rising.take() else { return Ok(()) };
        let in_air = self.info.axis_limits.time_in_air(bottom, press_mm, top);
        self.untouched_since = now - in_air;
        // If we ask after the robot has finished, its answer does not tell when that was.
        let late = now - asked < WIRE_DELAY && due < now;
        let (end, doubt) = if late { (due, (now - due).min(WIRE_DELAY * 10)) } else { (now, Duration::ZERO) };
        self.in_place_since = self.untouched_since;
        self.lift = Some(Lift { at: end - in_air, uncertainty: WIRE_DELAY + in_air / 4 + doubt });
        Ok(())
    }

    pub fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        self.rest()?;
        Ok(self.lift)
    }

    /// Fails unless the controller answers and reports the expected position. This finds a number that was garbled.
    pub fn check(&mut self) -> Result<(), Stop> {
        self.rest()?;
        let (meant, counted) = (self.at()?, self.guarded(|robot| robot.position())?);
        tracing::debug!("the controller's position is {:.2} mm from the expected one", meant.distance(counted));
        if meant.distance(counted) <= POSITION_SLACK_MM {
            return Ok(());
        }
        self.due = Some(self.clock.now());
        let problem =
            Problem::new(format!("the robot stands {:.1} mm from where it was sent", meant.distance(counted)));
        self.guarded(|_| {
            Err(Stop::rig(RigFault::Position, problem.help("keep its USB cable away from the motors' wires")))
        })
    }

    /// Parks, unless the robot cannot be reached or had a safety stop. After an interrupt, what is queued is dropped first.
    pub fn finish(&mut self) {
        if self.interrupt.check().is_err() {
            // A halted robot ignores the interrupt, so it can park.
            self.due = self.at.map(|_| self.clock.now());
            self.stop();
        }
        // A controller that has lost its position may have stopped on the glass, and only homing lifts it.
        if self.park().is_err() && !self.has_failed_to_home {
            self.connect().and_then(|()| self.home()).ok();
        }
    }
}

impl Drop for Arm {
    fn drop(&mut self) {
        self.stop();
    }
}
