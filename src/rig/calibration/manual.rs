//! Calibrates a device that a person presses.

use super::outline;
use crate::base::{Problem, Size, shown_path};
use crate::rig::backend::person::lens_for;
use crate::rig::config::{Address, DeviceLink, write_camera_corners};
use crate::rig::error::OpenError;
use crate::rig::findings::Finding;
use crate::rig::geometry::screen_plane::ScreenPlane;
use crate::rig::hardware::Hardware;
use crate::rig::tracking::edges::Scene;

/// Finds the lit screen in the camera's picture, and writes its corners into the rig file.
pub fn calibrate(
    hardware: &mut Hardware,
    name: &str,
    size: Size,
    report: &mut dyn FnMut(Finding),
) -> Result<(), OpenError> {
    let file = hardware.file.clone();
    let (Some(device), Some(path)) = (file.device(name), &file.path) else { return Ok(()) };
    let DeviceLink::Polled(Address::Manual(seen)) = &device.link else { return Ok(()) };
    let frame = hardware.camera(&seen.camera)?.fresh()?;
    match outline::find(&frame.image, size, seen.corners) {
        Ok(corners) => {
            let scene = Scene {
                picture: &frame.image,
                lens: lens_for(corners, size, &frame.image)?,
                plane: &ScreenPlane::flat(size),
            };
            write_camera_corners(path, &device.name, corners, &scene.landmarks())?;
            report(Finding::Fine(format!(
                "device {name}: its screen was found, and written into {}",
                shown_path(path)
            )));
        }
        Err(why) => report(Finding::Fault(
            Problem::new(format!("device {name}: the screen was not found in the camera's picture: {why}"))
                .at(device.place.clone())
                .help("show a picture that is white right up to its edges, on a dark mat; or write its camera_corners"),
        )),
    }
    Ok(())
}
