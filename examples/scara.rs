//! Lets tapsheet drive a SCARA arm: the program for a rig file's `kind = "program"`. docs/connections.md has the protocol.
//!
//! Build it with `rustc --edition 2024 -O examples/scara.rs`. As it stands, it writes each set of joint positions into
//! the file that its argument names. For a real arm, change the lengths and [`Arm::set_joints`].

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;
use std::time::Duration;

const UPPER_ARM_MM: f64 = 200.0;
const FOREARM_MM: f64 = 200.0;
const HOME: Tip = [-20.0, -20.0, 0.0];
const TOP_SPEED: f64 = 400.0;
/// Servos follow each position at once, so the arm is up to speed in no time.
const ACCELERATION: f64 = 20_000.0;
/// The joints get a new position this often, which keeps the tip on a straight line.
const TICK: Duration = Duration::from_millis(5);

/// Set by the thread that reads the requests, since a `halt` comes while the arm is busy.
static HALTING: AtomicBool = AtomicBool::new(false);

/// Millimetres from the shoulder; z grows upwards.
type Tip = [f64; 3];

enum Step {
    Move(Tip, f64),
    Wait(f64),
}

struct Arm {
    at: Tip,
    joints: File,
}

/// The shoulder's and the elbow's angle, in degrees.
fn angles([x, y, _]: Tip) -> Result<[f64; 2], String> {
    let cosine = (x * x + y * y - UPPER_ARM_MM.powi(2) - FOREARM_MM.powi(2)) / (2.0 * UPPER_ARM_MM * FOREARM_MM);
    if cosine.abs() > 1.0 {
        return Err(format!("{x} {y} is out of reach"));
    }
    let elbow = cosine.acos();
    let shoulder = y.atan2(x) - (FOREARM_MM * elbow.sin()).atan2(UPPER_ARM_MM + FOREARM_MM * cosine);
    Ok([shoulder.to_degrees(), elbow.to_degrees()])
}

fn step(text: &str) -> Result<Step, String> {
    let mut words = text.split_whitespace();
    let verb = words.next();
    let numbers: Vec<f64> = words.filter_map(|word| word.parse().ok()).collect();
    match (verb, &numbers[..]) {
        (Some("move"), &[x, y, z, speed]) => angles([x, y, z]).map(|_| Step::Move([x, y, z], speed.min(TOP_SPEED))),
        (Some("wait"), &[seconds]) => Ok(Step::Wait(seconds)),
        _ => Err(format!("no such step: {text}")),
    }
}

impl Arm {
    fn set_joints(&mut self, [shoulder, elbow]: [f64; 2], z: f64) -> Result<(), String> {
        writeln!(self.joints, "{shoulder:.4} {elbow:.4} {z:.3}").map_err(|error| error.to_string())
    }

    fn make(&mut self, step: Step) -> Result<(), String> {
        let from = self.at;
        let (to, seconds) = match step {
            Step::Move(to, speed) => (to, (0..3).map(|i| (to[i] - from[i]).powi(2)).sum::<f64>().sqrt() / speed),
            Step::Wait(seconds) => (from, seconds),
        };
        let ticks = (seconds / TICK.as_secs_f64()).ceil() as u32;
        for tick in (1..=ticks).take_while(|_| !HALTING.load(Ordering::SeqCst)) {
            self.at = [0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * f64::from(tick) / f64::from(ticks));
            self.set_joints(angles(self.at)?, self.at[2])?;
            std::thread::sleep(TICK);
        }
        Ok(())
    }

    /// The words that follow `ok`.
    fn answer(&mut self, request: &str) -> Result<String, String> {
        match request.split_once(' ').unwrap_or((request, "")) {
            ("hello", "1") => return Ok(format!("{TOP_SPEED} {TOP_SPEED} {ACCELERATION} {ACCELERATION}")),
            ("home", _) => {
                self.make(Step::Move([self.at[0], self.at[1], HOME[2]], TOP_SPEED))?;
                self.make(Step::Move(HOME, TOP_SPEED))?;
            }
            ("stroke", steps) => {
                // All steps are validated before the first is made, so that the finger never goes down without its
                // lift.
                let steps = steps.split(';').map(step).collect::<Result<Vec<_>, _>>()?;
                return steps.into_iter().try_for_each(|step| self.make(step)).map(|()| String::new());
            }
            // Strokes are answered only when they have been made, so there is never anything to wait for.
            ("finish", _) => return Ok(String::new()),
            ("halt", _) => HALTING.store(false, Ordering::SeqCst),
            ("where", _) => {}
            _ => return Err(format!("no such request: {request}")),
        }
        Ok(self.at.map(|mm| format!("{mm:.3}")).join(" "))
    }
}

fn main() -> std::io::Result<()> {
    let joints = File::create(std::env::args().nth(1).unwrap_or("joints.txt".into()))?;
    let (mut arm, (sender, requests)) = (Arm { at: HOME, joints }, channel());
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|request| {
            HALTING.fetch_or(request == "halt", Ordering::SeqCst);
            sender.send(request)
        })
    });
    for request in requests {
        match arm.answer(&request) {
            Ok(words) => writeln!(std::io::stdout(), "ok {words}")?,
            Err(why) => writeln!(std::io::stdout(), "error {why}")?,
        }
    }
    Ok(())
}
