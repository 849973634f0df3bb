//! Tests on the simulated bench that a safety stop is final, and that other faults cause no unsafe move.

use std::time::Duration;

use super::backend::person::Person;
use super::backend::polled::PolledScreen;
use super::config::ManualDevice;
use super::error::OpenError;
use super::hardware::Hardware;
use super::open::Rig;
use super::robot::safety_stop::is_safety_stop;
use super::screen::Gesture;
use super::tests::{SIZES, SPOTS, Trial, hardware, hardware_of, worst_miss};
use crate::base::{Interrupt, ProblemKind, RigFault, Stop};
use crate::sim::Fault;

const STOPS: [&str; 4] = ["feed-hold", "open-door", "emergency-stop", "limit-switch"];

/// One bench, on which several commands run one after the other.
struct Sessions {
    first: Hardware,
    _folder: tempfile::TempDir,
}

impl Sessions {
    fn new(firmware: &str) -> Sessions {
        let folder = tempfile::tempdir().unwrap();
        let first = hardware_of(&folder.path().join("rig.toml"), &format!("firmware = '{firmware}'"), |_| 250);
        Sessions { first, _folder: folder }
    }

    fn next(&self) -> Hardware {
        Hardware::on(&self.first.file, self.first.bench.clone(), Interrupt::default())
    }

    fn allow_motion(&self) -> Result<(), Stop> {
        self.next().robot(self.first.file.robot.as_ref().unwrap()).unwrap().clear_safety_stop()
    }

    /// Ends a run, and starts the next. The finger must stay where it is, until a person allows motion.
    #[track_caller]
    fn assert_stays_still(&self, mut trial: Trial, case: &str) {
        let bench = trial.bench.clone();
        let stopped_at = bench.finger_position();
        trial.rig.finish();
        drop(trial);
        let Err(OpenError::BadInput(problems)) = Rig::on(self.next(), &SIZES) else { panic!("{case}: it opened") };
        assert_eq!(problems.0[0].kind, ProblemKind::Rig(RigFault::SafetyStop), "{case}");
        assert!(problems.0[0].to_string().contains("tapsheet allow-motion"), "{case}");
        bench.clock().sleep(Duration::from_secs(70));
        assert_eq!(bench.finger_position(), stopped_at, "{case}");
        self.allow_motion().unwrap();
        assert_eq!(bench.finger_position(), stopped_at, "{case}");
        let mut trial = Trial::on(self.next());
        trial.screen.touch(&Gesture::Tap(SPOTS[0])).unwrap();
        trial.finish();
    }
}

#[test]
fn after_a_safety_stop_in_mid_gesture_nothing_moves_until_a_person_allows_it() {
    for firmware in ["grbl", "grblhal", "fluidnc", "marlin"] {
        for (index, cause) in STOPS.into_iter().enumerate() {
            let (sessions, case) = (Sessions::new(firmware), format!("{firmware} {cause}"));
            let mut trial = Trial::on(sessions.next());
            trial.tap_and_look(SPOTS[2]).unwrap();
            trial.plan_fault(cause, 0.1 + 0.3 * index as f64);
            let dragged =
                trial.screen.touch(&Gesture::Drag(SPOTS[0], SPOTS[4])).and_then(|()| trial.screen.last_lift());
            assert!(is_safety_stop(&dragged.unwrap_err()), "{case}");
            trial.rig.clock().sleep(Duration::from_secs(1));
            assert!(is_safety_stop(&trial.rig.recover().unwrap_err()), "{case}");
            sessions.assert_stays_still(trial, &case);
        }
    }
}

#[test]
fn a_stop_while_the_arm_rests_survives_the_recovery_from_another_fault() {
    for (firmware, cause) in ["grbl", "marlin"].into_iter().flat_map(|firmware| STOPS.map(|cause| (firmware, cause))) {
        let (sessions, case) = (Sessions::new(firmware), format!("{firmware} {cause}"));
        let mut trial = Trial::on(sessions.next());
        trial.tap_and_look(SPOTS[2]).unwrap();
        trial.plan_fault(cause, 0.0);
        assert!(is_safety_stop(&trial.rig.recover().unwrap_err()), "{case}");
        sessions.assert_stays_still(trial, &case);
    }
}

#[test]
fn a_hold_after_the_last_move_is_remembered() {
    let sessions = Sessions::new("grbl");
    let trial = Trial::on(sessions.next());
    trial.plan_fault("feed-hold", 0.0);
    sessions.assert_stays_still(trial, "parked");
}

#[test]
fn ctrl_c_does_not_override_a_persons_hold_and_is_no_safety_stop_itself() {
    let sessions = Sessions::new("grblhal");
    for is_held in [false, true] {
        let mut trial = Trial::on(sessions.next());
        trial.screen.touch(&Gesture::Tap(SPOTS[0])).unwrap();
        trial.interrupt.raise();
        if is_held {
            trial.plan_fault("feed-hold", 0.0);
            trial.rig.clock().sleep(Duration::from_millis(300));
            sessions.assert_stays_still(trial, "held");
        } else {
            trial.finish();
        }
    }
}

#[test]
fn motion_cannot_be_allowed_while_the_door_is_open() {
    let sessions = Sessions::new("grbl");
    let mut trial = Trial::on(sessions.next());
    trial.plan_fault("open-door", 0.0);
    trial.rig.clock().sleep(Duration::from_secs(1));
    assert!(is_safety_stop(&trial.rig.check().unwrap_err()));
    drop(trial);
    assert!(sessions.allow_motion().unwrap_err().to_string().contains("an open door"));
    sessions.first.clock.sleep(Duration::from_secs(70));
    sessions.allow_motion().unwrap();
}

#[test]
fn a_controller_that_restarted_during_a_pause_gets_no_move_counted_from_its_new_zero() {
    let mut trial = Trial::new("firmware = 'grbl-unlocked'");
    trial.tap_and_look(SPOTS[2]).unwrap();
    trial.plan_fault("reset", 0.0);
    trial.rig.clock().sleep(Duration::from_secs(1));
    let (bench, rested_at) = (trial.bench.clone(), trial.bench.finger_position());
    assert!(trial.screen.touch(&Gesture::Tap(SPOTS[0])).unwrap_err().to_string().contains("has restarted"));
    assert_eq!(bench.finger_position(), rested_at);
    trial.rig.recover().unwrap();
    trial.assert_true_aim();
    trial.finish();
}

#[test]
fn the_fourth_recovery_in_a_row_is_refused() {
    let mut trial = Trial::new("");
    let recover_thrice = |rig: &mut Rig| (0..3).for_each(|_| drop(rig.recover().unwrap()));
    recover_thrice(&mut trial.rig);
    trial.rig.check().unwrap();
    recover_thrice(&mut trial.rig);
    assert!(trial.rig.recover().unwrap_err().to_string().contains("3 recoveries in a row"));
    trial.finish();
}

#[test]
fn a_device_that_a_person_pushes_is_followed_also_if_its_corners_were_written_by_hand() {
    let mut hardware = hardware("", |_| 250);
    let (device, size) = (hardware.file.devices()[0].clone(), SIZES[0].1);
    let taught = device.taught().unwrap();
    let corners = taught.calibration.as_ref().map(|calibration| calibration.camera_corners);
    let seen = ManualDevice { camera: taught.camera.clone(), corners, landmarks: Vec::new() };
    let person = Box::new(Person::new(&device, &seen, size, &mut hardware).unwrap());
    let mut screen = PolledScreen::open(&device, size, person, hardware.clock.clone(), Interrupt::default()).unwrap();
    let push = Fault::try_from(format!("nudge:4@{}", hardware.clock.now().seconds())).unwrap();
    hardware.bench.unwrap().plant(push);
    assert!(worst_miss(&mut screen) < 3.0);
}
