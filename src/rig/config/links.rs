//! Describes how the robot, a camera and a device without a robot are reached.

use std::fmt;
use std::num::NonZeroU16;
use std::time::Duration;

use super::command::Command;
use crate::base::{Place, Size};
use crate::rig::geometry::coordinates::CameraPx;
use crate::rig::tracking::landmarks::Landmark;

#[derive(Clone, Debug)]
pub enum Driver {
    Grbl,
    Marlin,
    Program(Command),
}

/// What a USB camera is asked for. What is left out is up to the camera.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UsbMode {
    pub size: Option<Size>,
    pub fps: Option<NonZeroU16>,
    pub format: Option<String>,
}

impl CameraEntry {
    pub fn is_http(&self) -> bool {
        self.source.starts_with("http://")
    }

    pub fn is_rtsp(&self) -> bool {
        self.source.starts_with("rtsp://") || self.source.starts_with("rtsps://")
    }

    pub fn is_usb(&self) -> bool {
        !self.source.contains("://")
    }
}

#[derive(Clone, Debug)]
pub enum Address {
    Vnc(VncServer),
    /// A serial number, or nothing for the only device.
    Adb(String),
    Manual(ManualDevice),
}

#[derive(Clone, Debug)]
pub struct VncServer {
    pub host: String,
    pub port: u16,
    /// The environment variable that holds its password.
    pub password_env: String,
    /// One that a person has typed. It takes precedence.
    pub password: Option<Password>,
}

#[derive(Clone)]
pub struct Password(pub String);

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(crate::base::SECRET)
    }
}

impl VncServer {
    pub const PASSWORD_ENV: &str = "TAPSHEET_VNC_PASSWORD";
}

impl fmt::Display for VncServer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let VncServer { host, port, .. } = self;
        if host.contains(':') { write!(f, "vnc://[{host}]:{port}") } else { write!(f, "vnc://{host}:{port}") }
    }
}

/// A device that a person presses.
#[derive(Clone, Debug)]
pub struct ManualDevice {
    pub camera: CameraEntry,
    /// Clockwise from the top left. None until it has been calibrated.
    pub corners: Option<[CameraPx; 4]>,
    /// Empty where the corners were written by hand.
    pub landmarks: Vec<Landmark>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CameraEntry {
    pub source: String,
    pub latency: Duration,
    pub usb: UsbMode,
    pub place: Place,
}

impl CameraEntry {
    /// The source without any password. One may come before an `@`, after a `?`, or after a `=` in the path.
    pub fn shown_source(&self) -> String {
        let Some((scheme, rest)) = self.source.split_once("://") else { return self.source.clone() };
        let rest = rest.rsplit('@').next().and_then(|rest| rest.split(['?', '=']).next());
        format!("{scheme}://{}", rest.unwrap_or_default())
    }
}
