//! Lists the hard keys of devices that are reached by VNC or adb.

use crate::base::{Problem, Stop, name_key};

/// A name and its X11 keysym.
pub const VNC: &[(&str, u32)] = &[
    ("enter", 0xff0d),
    ("escape", 0xff1b),
    ("tab", 0xff09),
    ("space", 0x20),
    ("backspace", 0xff08),
    ("delete", 0xffff),
    ("left", 0xff51),
    ("up", 0xff52),
    ("right", 0xff53),
    ("down", 0xff54),
    ("page up", 0xff55),
    ("page down", 0xff56),
    ("home", 0xff50),
    ("end", 0xff57),
    ("menu", 0xff67),
    ("back", 0x1008_ff26),
    ("power", 0x1008_ff2a),
    ("volume up", 0x1008_ff13),
    ("volume down", 0x1008_ff11),
    ("f1", 0xffbe),
    ("f2", 0xffbf),
    ("f3", 0xffc0),
    ("f4", 0xffc1),
    ("f5", 0xffc2),
    ("f6", 0xffc3),
    ("f7", 0xffc4),
    ("f8", 0xffc5),
    ("f9", 0xffc6),
    ("f10", 0xffc7),
    ("f11", 0xffc8),
    ("f12", 0xffc9),
];

/// A name and Android's key code.
pub const ANDROID: &[(&str, u32)] = &[
    ("home", 3),
    ("back", 4),
    ("recents", 187),
    ("menu", 82),
    ("power", 26),
    ("wake", 224),
    ("sleep", 223),
    ("volume up", 24),
    ("volume down", 25),
    ("camera", 27),
    ("call", 5),
    ("end call", 6),
    ("enter", 66),
    ("escape", 111),
    ("tab", 61),
    ("backspace", 67),
    ("up", 19),
    ("down", 20),
    ("left", 21),
    ("right", 22),
];

/// For a robot or a person that is asked to send key events.
pub fn cannot_type() -> Problem {
    Problem::new("text can be entered directly only over VNC or adb").help("type it on the device's own keyboard")
}

pub fn no_touchscreen(device: &str) -> Problem {
    Problem::new(format!("the device {device} has no touchscreen, so its screen cannot be pressed"))
        .help("use its keys, or remove `touchscreen = false` from the rig file")
}

pub fn code(keys: &[(&str, u32)], name: &str) -> Result<u32, Stop> {
    let known = keys.iter().find(|(known, _)| *known == name_key(name)).map(|(_, code)| *code);
    known.ok_or_else(|| {
        Stop::Test(Problem::new(format!("the device has no key \"{name}\"")).help("docs/connections.md lists the keys"))
    })
}
