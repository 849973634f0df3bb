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
    // The library panics without this folder, which some containers lack.
    if cfg!(target_os = "linux") && !std::path::Path::new("/sys/class/tty").is_dir() {
        return Vec::new();
    }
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
    let format = if cfg!(windows) { "dshow" } else { "avfoundation" };
    let arguments = ["-hide_banner", "-f", format, "-list_devices", "true", "-i", ""];
    let listed = std::process::Command::new("ffmpeg").args(arguments).output().map(|output| output.stderr);
    cameras_in(&String::from_utf8_lossy(&listed.unwrap_or_default()))
}

/// Reads ffmpeg's list. It either marks each camera, or lists the cameras before the microphones.
#[cfg(any(test, not(target_os = "linux")))]
fn cameras_in(listing: &str) -> Vec<AttachedDevice> {
    let video = listing.split("audio devices").next().unwrap_or_default();
    let pattern =
        regex::Regex::new(r#"\] +(?:"(.+)"(?: \((?:.*video.*|none)\))?|\[\d+\] (.+))$"#).expect("a valid pattern");
    let names = video.lines().filter_map(|line| pattern.captures(line)?.iter().skip(1).flatten().next());
    names.map(|name| AttachedDevice { name: name.as_str().into(), label: String::new() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cameras_are_found_in_each_form_of_ffmpeg_s_list() {
        let marked = "[dshow @ 01] \"Desk \"HD\"\" (video)\r\n[dshow @ 01]   Alternative name \"@device_pnp\"\r\n\
                      [dshow @ 01] \"Microphone\" (audio)\r\n[dshow @ 01] \"Grabber\" (video, audio)\r\n\
                      [dshow @ 01] \"OBS Virtual Camera\" (none)\r\n";
        let sections = "[dshow @ 01] DirectShow video devices\n[dshow @ 01]  \"Desk\"\n\
                        [dshow @ 01] DirectShow audio devices\n[dshow @ 01]  \"Microphone\"\n";
        let numbered = "[AVFoundation indev @ 0x1] AVFoundation video devices:\n[AVFoundation indev @ 0x1] [0] Desk\n\
                        [AVFoundation indev @ 0x1] AVFoundation audio devices:\n[AVFoundation indev @ 0x1] [0] Microphone\n";
        let names = |listing| cameras_in(listing).into_iter().map(|camera| camera.name).collect::<Vec<_>>();
        assert_eq!(names(marked), ["Desk \"HD\"", "Grabber", "OBS Virtual Camera"]);
        assert_eq!([names(sections), names(numbered)], [["Desk"], ["Desk"]]);
    }
}
