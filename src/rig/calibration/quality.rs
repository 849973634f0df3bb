//! Measures how good a camera's picture of a screen is, and says whether text can be read in it.

use std::time::Duration;

use image::RgbImage;

use crate::base::Stop;
use crate::rig::camera::{CameraHandle, Pick};
use crate::rig::findings::Finding;
use crate::rig::geometry::rectify::View;
use crate::rig::mount::DeviceMount;
use crate::rig::tracking::landmarks::Landmark;

const FRAMES: u32 = 8;

/// The frame rate and the noise of a camera, which do not depend on the scene.
pub struct Stream {
    pub period: Duration,
    /// The standard deviation of a grey value, on a scale to 255.
    noise: f64,
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

impl Stream {
    pub fn measure(camera: &CameraHandle) -> Result<Stream, Stop> {
        let (mut frame, mut periods, mut noises) = (camera.fresh()?, Vec::new(), Vec::new());
        for _ in 0..FRAMES {
            let next = camera.frame_after(frame.exposed, Pick::Next)?;
            let steps = frame.image.iter().zip(next.image.iter()).step_by(97).map(|(a, b)| f64::from(a.abs_diff(*b)));
            noises.push(steps.clone().sum::<f64>() / steps.count() as f64 / std::f64::consts::FRAC_2_SQRT_PI);
            periods.push((next.exposed - frame.exposed).as_secs_f64());
            frame = next;
        }
        let period = Duration::from_secs_f64(median(periods).unwrap_or_default().max(0.001));
        Ok(Stream { period, noise: median(noises).unwrap_or_default() })
    }
}

/// The width of a sharp edge in the picture: its height over its steepest slope.
fn blur_mm(view: &View, picture: &RgbImage, landmarks: &[Landmark]) -> Option<f64> {
    let width = |mark: &Landmark| {
        let (at, outwards) = mark.on(&view.plane);
        let grey = |mm: f64| {
            let beside = (-4..=4).map(|n| at + outwards * mm + outwards.across() * (f64::from(n) * 0.2));
            beside.map(|at| view.lens.grey(picture, at)).sum::<Option<f32>>().map(f64::from)
        };
        Some((grey(0.9)? - grey(-0.9)?) / (grey(0.1)? - grey(-0.1)?) * 0.2).filter(|mm| *mm > 0.0)
    };
    median(landmarks.iter().filter_map(width).collect())
}

/// Rates the picture's quality. `picture` is a mean of several frames, with the arm parked.
pub fn judge(
    mount: &DeviceMount,
    view: &View,
    stream: &Stream,
    picture: &RgbImage,
    landmarks: &[Landmark],
) -> Vec<Finding> {
    let mut findings = Vec::new();
    // Each figure is fine below the first limit, and too poor to read above the second.
    let mut rate = |what: String, badness: f64, [poor, useless]: [f64; 2], help: &str| {
        findings.push(match badness {
            _ if badness > useless => Finding::Fault(mount.problem(format!("too poor to read: {what}"), help)),
            _ if badness > poor => Finding::Warning(mount.problem(what, help)),
            _ => Finding::Fine(format!("device {}: {what}", mount.name)),
        });
    };
    let corners = view.plane.corners();
    let cut = corners.iter().filter(|&&corner| view.lens.grey(picture, corner).is_none()).count();
    let what = format!("the camera sees {} of the screen's 4 corners", 4 - cut);
    rate(what, cut as f64, [0.0, 0.0], "move the camera back, or point it at the middle of the screen");

    let fineness = corners.map(|corner| view.lens.pixels_per_mm(corner)).into_iter().fold(f64::MAX, f64::min);
    let what = format!("{fineness:.1} camera pixels a millimetre, {:.2} for each pixel of the map", view.resolution());
    // A large screen has large letters.
    let coarseness = 1.0 / (fineness * (view.plane.across.length().min(view.plane.down.length()) / 62.0).max(1.0));
    rate(
        what,
        coarseness,
        [1.0 / 4.0, 1.0 / 2.5],
        "move the camera closer, turn it to match the screen, or raise its resolution",
    );

    if let Some(mm) = blur_mm(view, picture, landmarks) {
        rate(
            format!("edges are blurred over {mm:.2} mm"),
            mm * fineness * coarseness,
            [0.85, 1.3],
            "focus the camera on the screen, and switch its autofocus off",
        );
    }

    let mut greys: Vec<u8> = view.picture(picture, view.size.rect()).image.pixels().map(|pixel| pixel[1]).collect();
    greys.sort_unstable();
    let (darkest, lightest) = (greys[greys.len() / 2000], greys[greys.len() - 1 - greys.len() / 2000]);
    let burnt = (greys.len() - greys.partition_point(|&grey| grey < 253)) as f64 / greys.len() as f64;
    let what =
        format!("glare burns out {:.0} % of the screen, whose greys run from {darkest} to {lightest}", burnt * 100.0);
    // A white page that is a little overexposed still has dark letters.
    let glare = if darkest > 170 { burnt * 2.0 } else { burnt };
    rate(
        what,
        glare,
        [0.15, 1.0],
        "shade the screen from lamps and windows, shorten the exposure, and show some dark text",
    );
    if lightest - darkest < 30 {
        rate("the screen shows nothing".into(), 1.0, [0.0, 1.0], "wake the device, and turn its brightness up");
    }

    let what = format!("sensor noise of {:.1} greys", stream.noise);
    rate(what, stream.noise, [8.0, 16.0], "turn the screen's brightness up and the camera's gain down");
    let what = format!("{:.0} frames a second", stream.period.as_secs_f64().recip());
    rate(what, stream.period.as_secs_f64(), [0.125, 1.0], "ask the camera for MJPEG, and shorten its exposure");
    findings
}
