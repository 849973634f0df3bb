//! Finds a screen in its camera's picture, unattended and without touching the glass.
//!
//! Pictures of the arm at known places give the perspective and the lens's distortion, whatever the screen shows.
//! Together with the taught corners, that locates the screen to some tenths of a millimetre. The screen's edges, where
//! they are visible, then locate it exactly.

mod fit;
mod latency;
mod manual;
mod outline;
mod poses;
pub mod quality;
mod silhouette;
#[cfg(test)]
mod tests;

use std::time::Duration;

use image::RgbImage;

pub use poses::steady;

use super::config::{CalibratedHeights, Calibration, RigFile};
use super::error::OpenError;
use super::findings::Finding;
use super::geometry::lens::Lens;
use super::geometry::rectify::View;
use super::geometry::screen_plane::ScreenPlane;
use super::hardware::{Hardware, start};
use super::mount::DeviceMount;
use super::preview::Preview;
use super::tracking::edges::Scene;
use super::tracking::finger_template::FingerTemplate;
use crate::base::{Interrupt, Problems, RigFault, Size, Stop, shown_path};
use fit::Fit;
use quality::Stream;

/// Calibrates the named devices, each with the size of its GUI map, and writes the results into the rig file.
/// A device with a fault among its findings keeps its old calibration.
pub fn calibrate(
    file: &RigFile,
    devices: &[(&str, Size)],
    interrupt: Interrupt,
    report: &mut dyn FnMut(Finding),
) -> Result<(), OpenError> {
    calibrate_on(Hardware::new(file, interrupt)?, devices, report)
}

pub fn calibrate_on(
    mut hardware: Hardware,
    devices: &[(&str, Size)],
    report: &mut dyn FnMut(Finding),
) -> Result<(), OpenError> {
    let file = hardware.file.clone();
    let mounts = hardware.mounts(devices)?;
    devices.iter().try_for_each(|&(name, size)| manual::calibrate(&mut hardware, name, size, report))?;
    if mounts.is_empty() && !file.needs_operator() {
        report(Finding::Fine("no device here is under a camera, so there is nothing to calibrate".into()));
    }
    start(&hardware, &mounts, Problems::default())?;
    let each = |mount: &DeviceMount| {
        let (calibration, findings) = learn(mount)?;
        let sound = !findings.iter().any(Finding::is_fault);
        findings.into_iter().for_each(&mut *report);
        if let Some(path) = file.path.as_ref().filter(|_| sound && file.sim.is_none()) {
            calibration.write(path, &mount.name).map_err(Stop::Rig)?;
            report(Finding::Fine(format!("device {}: written into {}", mount.name, shown_path(path))));
        }
        Ok(())
    };
    let result: Result<(), Stop> = mounts.iter().try_for_each(each);
    hardware.finish();
    Ok(result?)
}

/// Calibrates one device. The robot must have homed.
pub fn learn(mount: &DeviceMount) -> Result<(Calibration, Vec<Finding>), Stop> {
    let plane = mount.taught.plane();
    let stream = Stream::measure(&mount.camera)?;
    let latency = latency::measure(mount, stream.period)?;
    let mut mount = mount.clone();
    // A margin, for frames that are late now and then.
    mount.camera.latency = latency + Duration::from_millis(50);
    mount.arm.borrow_mut().park()?;
    let background = steady(&mount.camera, 8)?;
    let (poses, parked) = poses::photograph(&mount, &background)?;

    let unfound = || {
        let help = "the camera must see the whole screen and the arm above it; light the bench, show a still, \
                    light picture on the device, and check robot_corners and that the parked arm hides nothing";
        Stop::rig(RigFault::Camera, mount.problem("the screen was not found in the camera's picture", help))
    };
    let frame = Size::new(background.width(), background.height());
    let silhouettes = silhouette::study(&poses, &plane).ok_or_else(unfound)?;
    let mut fit = Fit::new(plane, frame, &silhouettes);
    let lens = locate(&mut fit, &background, &plane).ok_or_else(unfound)?;
    let (backwards, safe_z) = (fit.forwards(&lens) * -1.0, mount.arm.borrow().limits.safe_z);
    let occlusion = silhouette::occlusion(&poses, &lens, &plane, safe_z, backwards);
    let landmarks = Scene { picture: &background, lens, plane: &plane }.landmarks();

    // The finger's template is taken where most of the finger is visible.
    let clear = silhouettes
        .parts
        .iter()
        .map(|part| part.sightings.iter().filter(|(tip, _)| plane.is_within(tip.at, -8.0) && tip.z < safe_z));
    let central =
        clear.filter_map(|sightings| sightings.min_by_key(|(tip, _)| (tip.at - plane.centre).length() as u32)).next();
    let finger = central.map(|&(pose, seen)| -> Result<FingerTemplate, Stop> {
        mount.arm.borrow_mut().park()?;
        let without = steady(&mount.camera, 3)?;
        mount.arm.borrow_mut().go(pose)?;
        Ok(FingerTemplate::take(&lens, pose, lens.to_bed(seen) + backwards * 6.0, &without, &steady(&mount.camera, 3)?))
    });
    let finger = finger.transpose()?;
    mount.arm.borrow_mut().park()?;

    let taught = &mount.taught;
    let calibration = Calibration {
        robot_corners: taught.corners,
        heights: Some(CalibratedHeights::new(taught.glass_z, taught.press_mm, &taught.keys)),
        frame,
        camera_corners: fit.corners(),
        distortion: fit.distortion(),
        latency_ms: latency.as_millis().try_into().unwrap_or(u16::MAX),
        occlusion,
        landmarks,
        finger,
    };
    let mut findings = accuracy(&mount, &fit, &calibration);
    let mut screen = (0..400).map(|n| plane.at(f64::from(n % 20) / 19.0, f64::from(n / 20) / 19.0));
    let park = mount.arm.borrow().limits.park.at;
    if screen.any(|at| poses::is_set(&parked, lens.to_camera(at)) && calibration.occlusion.covers(park, &[at])) {
        findings.push(Finding::Fault(
            mount.problem("the parked arm hides a part of the screen", "move `park` further off"),
        ));
    }
    findings.extend(quality::judge(
        &mount,
        &View { lens, plane, size: mount.size },
        &stream,
        &background,
        &calibration.landmarks,
    ));
    Ok((calibration, findings))
}

/// Fits the lens to the arm alone, then adds the screen's edges, and then the body's.
fn locate(fit: &mut Fit, picture: &RgbImage, plane: &ScreenPlane) -> Option<Lens> {
    let mut lens = fit.solve()?;
    // The second search starts from a better lens, and searches as widely as the first.
    for _ in 0..2 {
        fit.screen = Scene { picture, lens, plane }.screen_edges(fit.sees_tip());
        lens = fit.solve()?;
    }
    fit.body = Scene { picture, lens, plane }.body_edges();
    fit.solve()?;
    fit.centre_in_body();
    fit.solve()
}

fn accuracy(mount: &DeviceMount, fit: &Fit, calibration: &Calibration) -> Vec<Finding> {
    let fine = |what: String| Finding::Fine(format!("device {}: {what}", mount.name));
    let (error, edges) = (fit.error_mm().unwrap_or(f64::INFINITY), fit.screen.len());
    let placed = format!("the screen is placed to within {error:.2} mm, with {edges} of its 4 edges visible");
    let lighter = "show a picture that is light right up to the screen's edges, and calibrate again";
    let mut findings = vec![match error {
        ..0.4 => fine(placed),
        0.4..2.0 => Finding::Warning(mount.problem(placed, lighter)),
        _ => Finding::Fault(mount.problem(placed, lighter)),
    }];
    findings.extend(fit.aim_mm().map(|mm| {
        let aim = format!("the finger's tip is seen {mm:.1} mm from where the taught corners put it");
        if mm < 1.5 {
            fine(aim)
        } else {
            Finding::Warning(mount.problem(aim, "if taps miss, teach robot_corners again"))
        }
    }));
    findings
        .push(fine(format!("the lens distorts by {:.1} % at the picture's corners", calibration.distortion * 100.0)));
    findings.push(fine(format!("frames arrive {} ms after their exposure", calibration.latency_ms)));
    let sideways = fit.lens().map(|lens| calibration.occlusion.width(fit.forwards(&lens).across()));
    findings.extend(sideways.map(|mm| fine(format!("the arm hides a strip {mm:.0} mm wide"))));
    if calibration.finger.is_none() {
        let help = "light the bench, and hang the camera so that it sees the finger above the screen";
        findings.push(Finding::Warning(mount.problem("a drift of the robot cannot be seen", help)));
    }
    if calibration.landmarks.iter().filter(|mark| !mark.is_screen_edge()).count() < 8 {
        let help = "lay it on a mat of another shade, and let the camera see a centimetre around it";
        findings
            .push(Finding::Warning(mount.problem("its outline is hardly visible, so a push may go unnoticed", help)));
    }
    findings
}

impl Preview {
    /// Like [`super::calibrate`], and shows the camera's frames.
    pub fn calibrate(
        &self,
        file: &RigFile,
        device: (&str, Size),
        interrupt: Interrupt,
        report: &mut dyn FnMut(Finding),
    ) -> Result<(), OpenError> {
        let hardware = self.hardware(file, interrupt)?;
        // Decoding a frame between two replies would add to the latency that is being measured.
        self.0.during_moves.set(false);
        calibrate_on(hardware, &[device], report)
    }
}
