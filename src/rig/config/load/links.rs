//! Reads the parts of a rig file that say how the robot, a camera or a device is reached.

use toml::Spanned;
use ureq::http::uri::Authority;

use super::Reader;
use super::tables::{DeviceTable, RobotKind, RobotTable};
use crate::rig::config::DeviceLink;
use crate::rig::config::links::{Address, CameraEntry, Driver, ManualDevice, VncServer};

impl Reader<'_> {
    /// Whether the table has just the keys that its kind needs.
    pub(super) fn validate_robot_keys(&mut self, table: &RobotTable) -> bool {
        let kind = *table.kind.get_ref();
        let (serial, moves) = (matches!(kind, RobotKind::Grbl | RobotKind::Marlin), kind != RobotKind::Manual);
        let keys = [
            ("port", serial, table.port.is_some()),
            ("baud", serial && table.baud.is_some(), table.baud.is_some()),
            ("homing", serial && table.homing.is_some(), table.homing.is_some()),
            ("command", kind == RobotKind::Program, table.command.is_some()),
            ("safe_z", moves, table.safe_z.is_some()),
            ("park", moves, table.park.is_some()),
        ];
        let wrong: Vec<_> = keys.into_iter().filter(|(_, needed, there)| needed != there).collect();
        for (key, needed, _) in &wrong {
            let what = if *needed { "needs" } else { "does not take" };
            let help = "docs/rig.md and docs/connections.md show a [robot] table for each kind";
            self.refuse(&table.kind, format!("this kind of robot {what} `{key}`"), help);
        }
        wrong.is_empty()
    }

    /// The driver, and the name of its port or program. None if a person presses.
    pub(super) fn driver(&mut self, table: &RobotTable) -> Option<(Driver, Spanned<String>)> {
        if let Some(words) = &table.command {
            let command = self.command(words, "the robot's command", words.get_ref())?;
            let program = Spanned::new(words.span(), words.get_ref().first()?.clone());
            return Some((Driver::Program(command), program));
        }
        Some((
            if *table.kind.get_ref() == RobotKind::Marlin { Driver::Marlin } else { Driver::Grbl },
            table.port.clone()?,
        ))
    }

    /// A robot's port as it is opened. One address on the network has one spelling, so that runs share its lock.
    pub(super) fn port(&mut self, port: &Spanned<String>) -> Option<String> {
        const TELNET: u16 = 23;
        let name = port.get_ref();
        let Some((scheme, address)) = name.trim().split_once("://") else {
            // "COM3" is a name, not a file beside the rig file.
            return Some(if name.contains('/') {
                self.folder().join(name).display().to_string()
            } else {
                name.clone()
            });
        };
        let is_tcp = ["tcp", "telnet"].iter().any(|known| scheme.eq_ignore_ascii_case(known));
        let address = host_and_port(address.trim_end_matches('/')).filter(|_| is_tcp);
        if address.is_none() {
            self.refuse(port, "this is not the address of a controller", "write tcp://HOST:23");
        }
        address.map(|(host, number)| format!("tcp://{}:{}", host.to_lowercase(), number.unwrap_or(TELNET)))
    }

    pub(super) fn validate_camera(&mut self, source: &Spanned<String>, camera: &CameraEntry) {
        if camera.source.trim().is_empty() || !camera.is_usb() && !camera.is_rtsp() && !camera.is_http() {
            let help = "give an http:// address of an MJPEG stream, an rtsp:// address, or a USB camera's name";
            self.refuse(source, format!("\"{}\" is not a camera", camera.shown_source()), help);
        } else if camera.source.contains(char::is_control) {
            self.refuse(source, "the camera's source holds a line break or a tab", "write it on one line");
        } else if !camera.is_usb() && camera.usb != Default::default() {
            self.refuse(source, "`size`, `fps` and `format` are for USB cameras", "set them in the camera itself");
        }
    }

    pub(super) fn connection(&mut self, connect: &Spanned<String>, table: &DeviceTable) -> Option<DeviceLink> {
        let Some((scheme, rest)) = connect.get_ref().trim().split_once("://") else {
            return Some(DeviceLink::Still(self.folder().join(connect.get_ref())));
        };
        let (scheme, rest) = (scheme.to_lowercase(), rest.trim_end_matches('/'));
        // The address is never quoted: it may hold a password.
        let address = match scheme.as_str() {
            "vnc" if rest.contains(['@', '?']) => {
                let help = format!("take it out, and put it into the environment variable {}", VncServer::PASSWORD_ENV);
                Err(("a password does not belong in a rig file".into(), help))
            }
            "vnc" => vnc_server(rest, table.password_env.as_deref())
                .map(Address::Vnc)
                .ok_or(("this is not the address of a VNC server".into(), "write vnc://HOST:5900".into())),
            "adb" if rest.starts_with('-') || rest.contains(char::is_whitespace) => {
                Err(("this is not the serial number of an Android device".into(), "`adb devices` lists them".into()))
            }
            "adb" => Ok(Address::Adb(rest.into())),
            _ => Err((
                format!("cannot connect to a device by {scheme}"),
                "write vnc://HOST:5900 or adb://SERIAL, or name a PNG or JPEG picture".into(),
            )),
        };
        address.map(DeviceLink::Polled).map_err(|(what, help): (String, String)| self.refuse(connect, what, help)).ok()
    }

    /// Reads a device that a person presses.
    pub(super) fn watched(
        &mut self,
        name: &Spanned<String>,
        table: DeviceTable,
        camera: Option<&CameraEntry>,
    ) -> Option<DeviceLink> {
        let Some(camera) = table.camera.map(|own| self.camera(own)).or(camera.cloned()) else {
            self.refuse(name, format!("the device \"{name}\" needs a [camera] table"), "see docs/connections.md");
            return None;
        };
        if let Some(corners) = &table.camera_corners {
            let at = |index: usize| corners.get_ref()[index % 4];
            if !(0..4).all(|index| (at(index + 1) - at(index)).cross(at(index + 2) - at(index + 1)) > 100.0) {
                let help = "give the camera's pixels in this order: top left, top right, bottom right, bottom left";
                self.refuse(corners, "these corners do not go clockwise round a screen", help);
            }
        }
        let corners = table.camera_corners.map(Spanned::into_inner);
        Some(DeviceLink::Polled(Address::Manual(ManualDevice { camera, corners, landmarks: table.landmarks })))
    }
}

fn host_and_port(address: &str) -> Option<(String, Option<u16>)> {
    let host = address.parse::<Authority>().ok().filter(|authority| !authority.host().is_empty())?.host().to_owned();
    let port = address.strip_prefix(&host)?.strip_prefix(':').map(str::parse).transpose().ok()?;
    Some((host, port))
}

/// As in VNC viewers, a number under 100 is a display, and `HOST::PORT` is a port.
fn vnc_server(address: &str, password_env: Option<&str>) -> Option<VncServer> {
    const FIRST_PORT: u16 = 5900;
    let address = if address.starts_with('[') { address.into() } else { address.replacen("::", ":", 1) };
    let (host, port) = host_and_port(&address)?;
    let port = match port {
        None => FIRST_PORT,
        Some(display @ ..100) => FIRST_PORT + display,
        Some(port) => port,
    };
    let password_env = password_env.unwrap_or(VncServer::PASSWORD_ENV).into();
    Some(VncServer { host: host.trim_matches(['[', ']']).into(), port, password_env, password: None })
}
