//! Tests the Marlin driver on the simulated bench, by what really happened there.

use std::io::{self, Read, Write};
use std::time::Duration;

use super::Marlin;
use crate::base::{Interrupt, Stop};
use crate::rig::error::OpenError;
use crate::rig::motion::gestures;
use crate::rig::open::Rig;
use crate::rig::robot::arm::Arm;
use crate::rig::robot::serial_link::{Opener, SerialLink};
use crate::rig::screen::Gesture;
use crate::rig::tests::{SIZES, SPOTS, Trial, hardware};
use crate::sim::{Bench, Port};

#[test]
fn a_marlin_with_its_switch_at_the_top_recovers_unattended() {
    for fault in ["unplug", "reset", "drift:2"] {
        let mut trial = Trial::new("firmware = 'marlin'");
        trial.tap_and_look(SPOTS[2]).unwrap();
        trial.plan_fault(fault, 0.1);
        let noticed = trial.tap_and_look(SPOTS[2]).and_then(|_| trial.screen.verify_position());
        assert!(matches!(noticed, Err(Stop::Rig(_))), "{fault}: {noticed:?}");
        trial.rig.recover().unwrap();
        trial.assert_true_aim();
        trial.finish();
    }
}

#[test]
fn a_printer_that_restarts_with_the_finger_down_lifts_it_and_never_homes_z() {
    let mut trial = Trial::new("firmware = 'marlin-printer'");
    trial.tap_and_look(SPOTS[2]).unwrap();
    trial.plan_fault("reset", 2.0);
    assert!(trial.screen.touch(&Gesture::LongPress(SPOTS[2], Duration::from_secs(5))).is_err());
    for _ in 0..2 {
        let refusal = trial.rig.recover().unwrap_err().to_string();
        assert!(refusal.contains("does not know its height"), "{refusal}");
        assert!(!trial.bench.record().finger_down);
    }
    trial.finish();
}

#[test]
fn the_motors_hold_through_a_long_wait() {
    let mut trial = Trial::new("firmware = 'marlin'");
    trial.tap_and_look(SPOTS[2]).unwrap();
    trial.rig.clock().sleep(Duration::from_secs(130));
    trial.assert_true_aim();
}

/// Now and then, a digit of a move arrives as another.
struct Noisy(Port, fastrand::Rng);

impl Read for Noisy {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Noisy {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (mut bytes, at) = (bytes.to_vec(), self.1.usize(..bytes.len()));
        if bytes.contains(&b'F') && bytes[at].is_ascii_digit() && self.1.bool() {
            bytes[at] ^= 1;
        }
        self.0.write(&bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn arm_on_a_noisy_cable(firmware: &str) -> (Arm, Bench) {
    let hardware = hardware(&format!("firmware = '{firmware}'"), |_| 250);
    let (bench, robot) = (hardware.bench.clone().unwrap(), hardware.file.robot.clone().unwrap());
    let theirs = bench.clone();
    let opener: Opener = Box::new(move || Ok(Box::new(Noisy(theirs.open_port()?, fastrand::Rng::with_seed(1)))));
    let marlin = Marlin::new(SerialLink::new(&robot, opener, bench.clock()), robot.safe_z, Interrupt::default());
    let mut arm = Arm::new(Box::new(marlin), hardware.file.limits().unwrap(), bench.clock(), Interrupt::default());
    arm.connect().and_then(|()| arm.home()).unwrap();
    (arm, bench)
}

#[test]
fn garbled_lines_are_sent_again_and_each_touch_is_made_once_in_its_place() {
    let ((mut arm, bench), spots) = (arm_on_a_noisy_cable("marlin"), SPOTS.repeat(12));
    for (index, &spot) in spots.iter().enumerate() {
        let gesture = if index % 4 == 0 { Gesture::Drag(spot, SPOTS[2]) } else { Gesture::Tap(spot) };
        arm.press(gestures::press(&gesture, &arm.limits.zones[0], SIZES[0].1, &arm.info.axis_limits).unwrap(), 0.5)
            .unwrap();
    }
    arm.check().unwrap();
    let record = bench.record();
    assert!(record.unsafe_moves.is_empty() && record.touches.len() == spots.len(), "{record:?}");
    assert!(record.touches.iter().zip(spots).all(|(touch, spot)| touch.from.distance(spot) < 4.0));
}

#[test]
fn a_place_that_marlin_would_silently_cut_short_is_refused() {
    for firmware in ["marlin", "prusa"] {
        let (mut arm, _) = arm_on_a_noisy_cable(firmware);
        arm.limits.park = [15.0, -20.0, -20.0].into();
        assert!(arm.park().unwrap_err().to_string().contains("cannot reach"), "{firmware}");
    }
}

#[test]
fn ctrl_c_leaves_at_most_one_tap_on_a_printer_that_cannot_drop_its_queue() {
    let mut trial = Trial::new("firmware = 'prusa'");
    SPOTS.into_iter().for_each(|spot| trial.screen.touch(&Gesture::Tap(spot)).unwrap());
    assert!(trial.bench.record().touches.len() >= SPOTS.len() - 1);
    trial.interrupt.raise();
    trial.finish();
}

#[test]
fn klipper_is_refused_by_name_and_keeps_its_motors_on() {
    let hardware = hardware("firmware = 'klipper'", |_| 250);
    let bench = hardware.bench.clone().unwrap();
    let rested_at = bench.finger_position();
    let Err(OpenError::BadInput(problems)) = Rig::on(hardware, &SIZES) else { panic!("it opened") };
    assert!(problems.0[0].message.contains("runs Klipper"), "{problems:?}");
    assert_eq!(bench.finger_position(), rested_at);
}
