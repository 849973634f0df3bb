//! Defines the options in a rig file's `[sim]` table.

use std::num::NonZeroU8;

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Mistakes planted in the phones.
    pub bugs: Vec<String>,
    pub language: String,
    /// Whether an oven, with instruments wired to it, lies in the place of the first phone.
    pub oven: bool,
    pub faults: Vec<Fault>,
    pub firmware: Flavour,
    pub optics: Quality,
    /// Degrees by which the cameras are turned.
    pub camera_turn: i16,
    /// The cameras' frames a second.
    pub fps: NonZeroU8,
    /// Decides the sensor's noise, the lean of harsh cameras, the directions of faults, and which taps are dropped.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            bugs: Vec::new(),
            language: "en".into(),
            oven: false,
            faults: Vec::new(),
            firmware: Flavour::Grbl,
            optics: Quality::Camera,
            camera_turn: 0,
            fps: const { NonZeroU8::new(15).unwrap() },
            seed: 1,
        }
    }
}

impl Options {
    /// Whether the cameras hang elsewhere than on the built-in bench, so that its calibration does not hold.
    pub fn moves_cameras(&self) -> bool {
        self.optics == Quality::Harsh || self.camera_turn != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Flavour {
    Grbl,
    /// It accepts moves after a restart, although it has not homed.
    #[serde(rename = "grbl-unlocked")]
    GrblUnlocked,
    /// On a USB port of its own.
    GrblHal,
    /// With `$10=0`, it reports work coordinates and never their offset.
    #[serde(rename = "grblhal-wpos")]
    GrblHalWpos,
    FluidNc,
    /// It needs half a minute to start, reports in inches, and has no soft limits.
    #[serde(rename = "fluidnc-wifi")]
    FluidNcWifi,
    /// With its Z switch at the top.
    Marlin,
    /// With its Z switch at the bed, and homed by its owner.
    #[serde(rename = "marlin-printer")]
    MarlinPrinter,
    /// Such a printer, without `M410` and `M211`.
    Prusa,
    Klipper,
}

impl Flavour {
    pub fn is_marlin(self) -> bool {
        matches!(self, Flavour::Marlin | Flavour::MarlinPrinter | Flavour::Prusa | Flavour::Klipper)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    Clean,
    Camera,
    Harsh,
}

/// Written as in `drift:2@14`: what, how much, and at which second of the run.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Fault {
    /// The screens ignore each touch with this probability.
    DropTap(f64),
    At(f64, FaultKind),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    /// The robot loses this many millimetres, until it homes.
    Drift(f64),
    /// The first phone shifts by this many millimetres, and stays there.
    Nudge(f64),
    /// The cameras shift by this many millimetres, and stay there.
    BumpCamera(f64),
    /// The port vanishes for three seconds.
    Unplug,
    /// The controller restarts.
    Reset,
    /// The cameras repeat one frame for five seconds.
    FreezeCamera,
    Stop(StopCause),
    /// It follows some time after the door has opened.
    DoorCloses,
}

/// What a person, or a limit switch, does to the controller.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StopCause {
    FeedHold,
    OpenDoor,
    EmergencyStop,
    LimitSwitch,
}

impl TryFrom<String> for Fault {
    type Error = String;

    fn try_from(text: String) -> Result<Fault, String> {
        let number = |text: &str| text.parse().ok().filter(|number| (0.0..1e7).contains(number));
        let (head, seconds) = text.split_once('@').unwrap_or((&text, ""));
        let (name, amount) = head.split_once(':').unwrap_or((head, ""));
        match (name, number(amount), number(seconds)) {
            ("drop-tap", Some(chance @ ..=1.0), None) => Ok(Fault::DropTap(chance)),
            ("drift", Some(mm @ ..=50.0), Some(at)) => Ok(Fault::At(at, FaultKind::Drift(mm))),
            ("nudge", Some(mm @ ..=50.0), Some(at)) => Ok(Fault::At(at, FaultKind::Nudge(mm))),
            ("bump-camera", Some(mm @ ..=50.0), Some(at)) => Ok(Fault::At(at, FaultKind::BumpCamera(mm))),
            ("unplug", None, Some(at)) => Ok(Fault::At(at, FaultKind::Unplug)),
            ("reset", None, Some(at)) => Ok(Fault::At(at, FaultKind::Reset)),
            ("freeze-camera", None, Some(at)) => Ok(Fault::At(at, FaultKind::FreezeCamera)),
            ("feed-hold", None, Some(at)) => Ok(Fault::At(at, FaultKind::Stop(StopCause::FeedHold))),
            ("open-door", None, Some(at)) => Ok(Fault::At(at, FaultKind::Stop(StopCause::OpenDoor))),
            ("emergency-stop", None, Some(at)) => Ok(Fault::At(at, FaultKind::Stop(StopCause::EmergencyStop))),
            ("limit-switch", None, Some(at)) => Ok(Fault::At(at, FaultKind::Stop(StopCause::LimitSwitch))),
            _ => Err(format!(
                "\"{text}\" is not a known fault; write drift:MM@SECONDS, nudge:MM@SECONDS, bump-camera:MM@SECONDS, \
                 unplug@SECONDS, reset@SECONDS, freeze-camera@SECONDS, feed-hold@SECONDS, open-door@SECONDS, \
                 emergency-stop@SECONDS, limit-switch@SECONDS or drop-tap:CHANCE"
            )),
        }
    }
}
