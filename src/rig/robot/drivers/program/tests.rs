//! Tests the driver with the example program, and with programs that go wrong.

use std::path::Path;
use std::time::Duration;

use super::Program;
use crate::base::{Clock, Interrupt, Point, Size, Stop};
use crate::rig::config::{Driver, RigFile};
use crate::rig::motion::gestures;
use crate::rig::robot::arm::Arm;
use crate::rig::robot::safety_stop::is_safety_stop;
use crate::rig::screen::Gesture;

fn arm(folder: &Path, command: &str, interrupt: &Interrupt) -> Arm {
    let text = format!(
        "[robot]\nkind = 'program'\ncommand = {command}\nsafe_z = -6\npark = [-40, -40, -2]\n[camera]\nsource = 'eye'\n\
         [device.A]\nmap = 'm'\nglass_z = -10\nrobot_corners = [[-120, -50], [-60, -50], [-60, -150], [-120, -150]]"
    );
    let file = RigFile::parse(&folder.join("rig.toml"), &text).unwrap();
    let robot = file.robot.clone().unwrap();
    let Driver::Program(command) = &robot.driver else { panic!() };
    let program = Program::new(&robot, command, Clock::real(), interrupt.clone());
    Arm::new(Box::new(program), file.limits().unwrap(), Clock::real(), interrupt.clone())
}

fn touch(arm: &mut Arm, gesture: Gesture) -> Result<(), Stop> {
    arm.press(
        gestures::press(&gesture, &arm.limits.zones[0], Size::new(600, 1000), &arm.info.axis_limits).unwrap(),
        0.5,
    )
}

/// Where the joints that the example has logged put the tip.
fn tips(folder: &Path) -> Vec<[f64; 3]> {
    let tip = |line: &str| {
        let numbers: Vec<f64> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
        let &[shoulder, elbow, z] = &numbers[..] else { return None };
        let (upper, fore) = (shoulder.to_radians(), (shoulder + elbow).to_radians());
        Some([200.0 * (upper.cos() + fore.cos()), 200.0 * (upper.sin() + fore.sin()), z])
    };
    std::fs::read_to_string(folder.join("joints.txt")).unwrap().lines().filter_map(tip).collect()
}

#[test]
fn the_example_arm_presses_where_it_should_and_lifts_when_it_is_interrupted() {
    let (folder, interrupt) = (tempfile::tempdir().unwrap(), Interrupt::default());
    let mut rustc = std::process::Command::new("rustc");
    rustc.args(["--edition", "2024", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/scara.rs"), "--out-dir"]);
    assert!(rustc.arg(folder.path()).status().unwrap().success());
    let mut arm = arm(folder.path(), "['./scara', 'joints.txt']", &interrupt);
    arm.connect().and_then(|()| arm.home()).unwrap();
    touch(&mut arm, Gesture::Tap(Point::new(100.0, 300.0))).and_then(|()| arm.check()).unwrap();
    let down: Vec<_> = tips(folder.path()).into_iter().filter(|tip| tip[2] < -10.0).collect();
    assert!(
        !down.is_empty() && down.iter().all(|[x, y, z]| (x + 110.0).hypot(y + 80.0) < 0.01 && *z >= -10.5),
        "{down:?}"
    );

    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !tips(folder.path()).iter().any(|&[x, _, z]| x > -91.0 && z < -10.0) {
                std::thread::sleep(Duration::from_millis(10));
            }
            interrupt.raise()
        });
        let held = touch(&mut arm, Gesture::LongPress(Point::new(300.0, 500.0), Duration::from_secs(100)));
        assert_eq!(held, Err(Stop::Interrupted));
    });
    let [x, y, z] = tips(folder.path()).pop().unwrap();
    assert!((x + 90.0).hypot(y + 100.0) < 0.01 && z == -6.0, "{x} {y} {z}");
}

#[test]
fn a_program_that_goes_wrong_is_a_rig_fault_in_its_own_words() {
    let folder = tempfile::tempdir().unwrap();
    for (command, words) in [
        ("['./missing']", "cannot start"),
        ("['sh', '-c', 'echo no arm on COM3 >&2']", "has ended: no arm on COM3"),
        ("['sh', '-c', 'read a; echo loading; echo error motors are off']", "\"error motors are off\""),
        ("['sh', '-c', 'read a; echo ok 100 1,5 nan 9']", "answered `hello 1` with \"ok 100 1,5 nan 9\""),
        ("['sh', '-c', 'read a; echo ok 100 0 9 9']", "cannot move"),
    ] {
        let Err(Stop::Rig(problem)) = arm(folder.path(), command, &Interrupt::default()).connect() else { panic!() };
        assert!(problem.message.contains(words), "{problem}");
    }
}

#[test]
fn a_program_can_report_a_safety_stop_as_an_answer_or_unasked() {
    let folder = tempfile::tempdir().unwrap();
    for script in ["read a; echo safety-stop door", "read a; echo ok 9 9 9 9; echo safety-stop door; read a"] {
        let mut arm = arm(folder.path(), &format!("['sh', '-c', '{script}']"), &Interrupt::default());
        let stop = arm.connect().and_then(|()| arm.home()).unwrap_err();
        assert!(is_safety_stop(&stop) && stop.to_string().contains("door"), "{stop}");
    }
}

#[test]
fn a_homing_that_failed_is_not_tried_again_on_the_way_out() {
    let folder = tempfile::tempdir().unwrap();
    let script =
        "while read a; do echo $a >> requests; case $a in hello*) echo ok 9 9 9 9;; *) echo error blocked;; esac; done";
    let mut arm = arm(folder.path(), &format!("['sh', '-c', '{script}']"), &Interrupt::default());
    assert!(arm.connect().and_then(|()| arm.home()).is_err());
    arm.finish();
    assert_eq!(std::fs::read_to_string(folder.path().join("requests")).unwrap(), "hello 1\nhome\nhalt\n");
}
