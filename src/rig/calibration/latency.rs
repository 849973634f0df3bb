//! Measures how old a camera's frames are when they arrive, by watching the arm come to a stop.

use std::time::Duration;

use image::RgbImage;

use crate::base::{RigFault, Stop, Time};
use crate::rig::camera::{CameraHandle, Pick};
use crate::rig::mount::DeviceMount;

const TRIALS: u32 = 6;
const LONGEST: Duration = Duration::from_millis(2400);
/// The arm must be seen to stand for this long.
const STANDING: Duration = Duration::from_millis(300);

/// Takes every seventh pixel, which is enough to see an arm move.
fn thumbnail(frame: &RgbImage) -> Vec<u8> {
    frame.pixels().step_by(7).map(|pixel| pixel[1]).collect()
}

fn differing(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).filter(|(a, b)| a.abs_diff(**b) > 40).count()
}

pub fn measure(mount: &DeviceMount, period: Duration) -> Result<Duration, Stop> {
    let (arm, plane) = (&mut *mount.arm.borrow_mut(), mount.taught.plane());
    // With no latency, a frame's time is its arrival.
    let camera = CameraHandle { latency: Duration::ZERO, ..mount.camera.clone() };
    let mut before = thumbnail(&camera.fresh()?.image);
    let (mut delays, mut window) = (Vec::new(), LONGEST.max(mount.camera.latency * 2));
    for trial in 0..=TRIALS {
        // Each stop falls at another moment between two frames.
        camera.clock.sleep(period * trial / TRIALS);
        let step = (plane.across.unit() + plane.down.unit()) * if trial % 2 == 0 { 2.0 } else { -2.0 };
        arm.go(arm.above(plane.inset(plane.at(0.5, 0.6) + step, 0.1)))?;
        let (stopped, mut frames) = (arm.in_place_since, Vec::<(Time, Vec<u8>)>::new());
        while frames.last().is_none_or(|(arrived, _)| *arrived < stopped + window) {
            let frame = camera.frame_after(frames.last().map_or(stopped, |(arrived, _)| *arrived), Pick::Next)?;
            frames.push((frame.exposed, thumbnail(&frame.image)));
        }
        let Some((_, end)) = frames.last() else { continue };
        let counts: Vec<_> = frames.iter().map(|(_, frame)| differing(frame, end)).collect();
        // Whatever changes while the arm stands still is the screen's content.
        let (background_change, moved) =
            (counts.iter().rev().take(5).max().copied().unwrap_or(0), differing(&before, end));
        if moved < 2 * background_change + 20 {
            let help = "point the camera at the device, light the bench, and show a still picture on the screen";
            return Err(Stop::rig(RigFault::Camera, mount.problem("the camera does not see the arm move", help)));
        }
        let there = counts.iter().position(|&count| count <= background_change + moved / 100).unwrap_or_default();
        delays.push(frames[there].0 - stopped);
        window = delays[0] + period + STANDING;
        before.clone_from(end);
    }
    // The first move was a long one from the park position. It only measured how long to watch.
    delays[1..].sort();
    // The arm seems to stop a moment early, because the end of its braking is too small to see.
    Ok(((delays[3] + delays[4]) / 2 + arm.info.axis_limits.rising(0.1)).saturating_sub(period / 2))
}
