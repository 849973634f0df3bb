use std::path::Path;

use super::learn;
use crate::base::{Problems, Size, Stop};
use crate::rig::config::{Calibration, RigFile};
use crate::rig::findings::Finding;
use crate::rig::hardware::{Hardware, start};
use crate::rig::open::Rig;
use crate::rig::tests::{SIZES, hardware, worst_miss};

fn learnt(mut hardware: Hardware, device: (&str, Size)) -> Result<(Calibration, Vec<Finding>), Stop> {
    let mounts = hardware.mounts(&[device]).unwrap();
    start(&hardware, &mounts, Problems::default()).unwrap();
    let result = learn(&mounts[0]);
    let record = hardware.bench.unwrap().record();
    assert!(record.touches.is_empty() && record.unsafe_moves.is_empty(), "{record:?}");
    result
}

/// A simulated bench whose cameras have been moved calibrates itself as it opens.
fn miss_after_calibrating(options: &str, paper: fn(u32) -> u8) -> f32 {
    let rig = Rig::on(hardware(options, paper), &SIZES[..1]).unwrap();
    worst_miss(&mut *rig.screen("A").unwrap())
}

#[test]
fn a_light_screen_is_placed_to_a_pixel_through_harsh_optics_at_any_turn() {
    for (seed, turn) in [(1, 0), (2, 90), (3, 200)] {
        let miss = miss_after_calibrating(&format!("optics = 'harsh'\nseed = {seed}\ncamera_turn = {turn}"), |_| 230);
        assert!(miss < 1.0, "{miss} at {turn} degrees");
    }
}

#[test]
fn a_black_status_bar_is_not_taken_for_the_bezel() {
    let miss = miss_after_calibrating("camera_turn = 180", |y| if y < 24 { 0 } else { 240 });
    assert!(miss < 2.0, "{miss}");
}

#[test]
fn a_black_screen_is_placed_by_the_finger_alone() {
    let miss = miss_after_calibrating("camera_turn = 270", |_| 0);
    assert!(miss < 3.0, "{miss}");
}

#[test]
fn a_frozen_camera_ends_it_with_a_fault() {
    let stop = learnt(hardware("faults = ['freeze-camera@12']", |_| 250), SIZES[0]).unwrap_err();
    assert!(stop.to_string().contains("has frozen"), "{stop}");
}

#[test]
fn writing_keeps_every_other_line_of_the_rig_file() {
    let (calibration, findings) = learnt(hardware("", |_| 250), SIZES[0]).unwrap();
    assert!(findings.iter().all(|finding| matches!(finding, Finding::Fine(_))), "{findings:#?}");
    assert!(calibration.latency_ms.abs_diff(60) < 20, "{}", calibration.latency_ms);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rig.toml");
    let head = "# bench 2\n[robot]\nkind = 'grbl'   # Uno\nport = 'COM3'\nsafe_z = -26\npark = [-20, -20, -20]\n\n\
                [camera]\nsource = 'http://camera/'\n\n[device.A] # left\nmap = 'phone'\nglass_z = -30\n\
                robot_corners = [[-262.95, -51.12], [-200.59, -48.88], [-197.01, -152.85], [-259.41, -155.08]]\n";
    let tail = "\n# ours\n[commands]\nflash = ['./flash.sh']\n";
    std::fs::write(&path, format!("{head}{tail}")).unwrap();
    let texts =
        [(); 2].map(|()| calibration.write(&path, "A").map(|()| std::fs::read_to_string(&path).unwrap()).unwrap());
    assert!(texts[0].starts_with(head) && texts[0].ends_with(tail) && texts[0] == texts[1], "{}", texts[1]);
    let read = RigFile::load(&path).unwrap().devices()[0].taught().unwrap().calibration.clone().unwrap();
    assert_eq!(read.heights.unwrap().keys(), calibration.heights.unwrap().keys());
    assert_eq!(read.finger.unwrap().rows, calibration.finger.unwrap().rows);
    assert_eq!(read.landmarks.len(), calibration.landmarks.len());
}

/// Run this after a change to the simulated optics: `cargo test --lib -- --ignored built_in_bench`.
#[test]
#[ignore = "rewrites src/rig/config/load/sim.toml"]
fn the_built_in_bench_calibrates() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/rig/config/load/sim.toml");
    for device in SIZES {
        let (calibration, findings) = learnt(hardware("", |_| 250), device).unwrap();
        assert!(!findings.iter().any(Finding::is_fault), "{findings:#?}");
        calibration.write(&path, device.0).unwrap();
    }
}
