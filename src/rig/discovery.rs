//! Lists the serial ports and cameras of this computer, so that a person can pick one.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct AttachedDevice {
    /// The name to write in a rig file.
    pub name: String,
    /// The product name.
    pub label: String,
}

pub fn ports() -> Vec<AttachedDevice> {
    let label = |kind| match kind {
        serialport::SerialPortType::UsbPort(usb) => usb.product.or(usb.manufacturer).unwrap_or_default(),
        _ => String::new(),
    };
    let all = serialport::available_ports().unwrap_or_default().into_iter();
    // Linux lists its built-in ttyS ports whether or not they exist.
    all.filter(|port| !port.port_name.contains("ttyS"))
        .map(|port| AttachedDevice { name: port.port_name, label: label(port.port_type) })
        .collect()
}

#[cfg(target_os = "linux")]
pub fn cameras() -> Vec<AttachedDevice> {
    let nodes = std::fs::read_dir("/sys/class/video4linux").into_iter().flatten().flatten();
    let mut cameras: Vec<AttachedDevice> = nodes
        .filter_map(|node| {
            let says = |file: &str| Some(std::fs::read_to_string(node.path().join(file)).ok()?.trim().to_owned());
            // A camera's further nodes give no pictures.
            let label = says("name").filter(|_| says("index").is_none_or(|index| index == "0"))?;
            Some(AttachedDevice { name: format!("/dev/{}", node.file_name().display()), label })
        })
        .collect();
    cameras.sort_by(|a, b| a.name.cmp(&b.name));
    cameras
}

/// Asks ffmpeg for the list, because ffmpeg also opens the cameras.
#[cfg(not(target_os = "linux"))]
pub fn cameras() -> Vec<AttachedDevice> {
    let (format, pattern) =
        if cfg!(windows) { ("dshow", r#""(.+)" \(video\)"#) } else { ("avfoundation", r"\] \[\d+\] (.+)") };
    let arguments = ["-hide_banner", "-f", format, "-list_devices", "true", "-i", ""];
    let listed = std::process::Command::new("ffmpeg").args(arguments).output().map(|output| output.stderr);
    let listed = String::from_utf8_lossy(&listed.unwrap_or_default()).into_owned();
    let video = listed.split("audio devices").next().unwrap_or_default();
    let pattern = regex::Regex::new(pattern).expect("a valid pattern");
    pattern.captures_iter(video).map(|found| AttachedDevice { name: found[1].into(), label: String::new() }).collect()
}
