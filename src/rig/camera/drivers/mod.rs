//! Holds one driver for each kind of camera. To add a kind, implement `Camera` here, and name it in [`new_driver`].

pub mod ffmpeg;
pub mod mjpeg;

use std::cell::RefCell;
use std::rc::Rc;

use super::SharedCamera;
use crate::base::{Clock, Interrupt, Problem};
use crate::rig::config::links::CameraEntry;

/// Starts to receive pictures in the background.
pub fn new_driver(entry: &CameraEntry, clock: Clock, interrupt: Interrupt) -> Result<SharedCamera, Problem> {
    tracing::debug!("opening the camera {}", entry.shown_source());
    Ok(if entry.is_http() {
        Rc::new(RefCell::new(mjpeg::Mjpeg::start(mjpeg::http(entry), clock, interrupt)))
    } else {
        Rc::new(RefCell::new(ffmpeg::Ffmpeg::start(entry, clock, interrupt)?))
    })
}

#[cfg(test)]
fn entry(source: &str) -> CameraEntry {
    let ((latency, usb), place) = (Default::default(), std::path::Path::new("rig").into());
    CameraEntry { source: source.into(), latency, usb, place }
}
