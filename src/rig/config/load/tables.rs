//! Describes the TOML tables of a rig file.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use serde::Deserialize;
use toml::Spanned;

use crate::base::Size;
use crate::rig::config::calibration::Calibration;
use crate::rig::geometry::coordinates::{BedMm, CameraPx, Tip};
use crate::rig::tracking::landmarks::Landmark;
use crate::sim;

pub type Named<T> = BTreeMap<Spanned<String>, T>;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RobotKind {
    #[serde(alias = "grblhal", alias = "fluidnc")]
    Grbl,
    Marlin,
    Program,
    Manual,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tables {
    pub(super) robot: Option<Spanned<RobotTable>>,
    pub(super) camera: Option<CameraTable>,
    #[serde(default)]
    pub(super) device: Named<DeviceTable>,
    #[serde(default)]
    pub(super) instrument: Named<toml::Table>,
    #[serde(default)]
    pub(super) commands: Named<Vec<String>>,
    pub(super) sim: Option<sim::Options>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RobotTable {
    pub(super) kind: Spanned<RobotKind>,
    pub(super) port: Option<Spanned<String>>,
    pub(super) baud: Option<Spanned<u32>>,
    pub(super) homing: Option<bool>,
    pub(super) command: Option<Spanned<Vec<String>>>,
    pub(super) safe_z: Option<Spanned<f64>>,
    pub(super) park: Option<Spanned<Tip>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraTable {
    pub(super) source: Spanned<String>,
    pub(super) latency_ms: Option<Spanned<f64>>,
    pub(super) size: Option<Size>,
    pub(super) fps: Option<NonZeroU16>,
    pub(super) format: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected one height, or a list of four: one for each corner")]
pub enum Heights {
    Level(f64),
    Corners([f64; 4]),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeviceTable {
    pub(super) map: String,
    pub(super) connect: Option<Spanned<String>>,
    pub(super) touchscreen: Option<bool>,
    #[serde(default)]
    pub(super) restarts: bool,
    pub(super) password_env: Option<String>,
    pub(super) camera_corners: Option<Spanned<[CameraPx; 4]>>,
    #[serde(default)]
    pub(super) landmarks: Vec<Landmark>,
    pub(super) glass_z: Option<Spanned<Heights>>,
    pub(super) hover_mm: Option<Spanned<f64>>,
    pub(super) press_mm: Option<Spanned<f64>>,
    pub(super) robot_corners: Option<Spanned<[BedMm; 4]>>,
    #[serde(default)]
    pub(super) keys: Named<Tip>,
    pub(super) calibration: Option<Calibration>,
    pub(super) camera: Option<CameraTable>,
}
