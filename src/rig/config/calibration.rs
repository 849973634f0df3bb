//! Reads and writes the results of `calibrate` in a device's table of the rig file.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use toml_edit::{Array, Item, Table, TableLike, Value};

use crate::base::{Problem, Size, TomlFile};
use crate::rig::geometry::arm_occlusion::ArmOcclusion;
use crate::rig::geometry::coordinates::{BedMm, CameraPx, Tip, Xy};
use crate::rig::tracking::finger_template::FingerTemplate;
use crate::rig::tracking::landmarks::Landmark;

/// Unknown keys are skipped, so that a later release can add some.
#[derive(Clone, Debug, Deserialize)]
pub struct Calibration {
    /// The taught corners that it was made with.
    pub robot_corners: [BedMm; 4],
    /// Older rig files lack them.
    pub heights: Option<CalibratedHeights>,
    pub frame: Size,
    pub camera_corners: [CameraPx; 4],
    pub distortion: f64,
    pub latency_ms: u16,
    #[serde(rename = "shadow")]
    pub occlusion: ArmOcclusion,
    pub landmarks: Vec<Landmark>,
    pub finger: Option<FingerTemplate>,
}

/// The values that decide the depth of a press, as they were at the calibration.
#[derive(Clone, Debug, Deserialize)]
pub struct CalibratedHeights {
    pub glass: [f64; 4],
    pub press: f64,
    /// Each is a name with x, y and z.
    keys: Vec<(String, f64, f64, f64)>,
}

impl CalibratedHeights {
    pub fn new(glass: [f64; 4], press: f64, keys: &BTreeMap<String, Tip>) -> CalibratedHeights {
        let keys = keys.iter().map(|(name, tip)| (name.clone(), tip.at.x, tip.at.y, tip.z)).collect();
        CalibratedHeights { glass, press, keys }
    }

    pub fn keys(&self) -> BTreeMap<String, Tip> {
        self.keys.iter().map(|(name, x, y, z)| (name.clone(), [*x, *y, *z].into())).collect()
    }

    fn table(&self) -> Table {
        let key = |(name, x, y, z): &(String, f64, f64, f64)| {
            Value::from_iter([name.into(), Value::from(*x), Value::from(*y), Value::from(*z)])
        };
        let keys = self.keys.iter().map(key).collect();
        let mut table =
            Table::from_iter([("glass", numbers(&self.glass, 3)), ("press", self.press.into()), ("keys", keys)]);
        table.set_dotted(true);
        table
    }
}

fn numbers(values: &[f64], decimals: i32) -> Value {
    let unit = 10f64.powi(decimals);
    values.iter().map(|value| (value * unit).round() / unit).collect()
}

fn points<S>(points: &[Xy<S>], decimals: i32) -> impl Iterator<Item = Value> {
    points.iter().map(move |point| numbers(&[point.x, point.y], decimals))
}

/// An array with `on_a_line` values on each line.
fn lines(values: impl Iterator<Item = Value>, on_a_line: usize) -> Value {
    let mut array = Array::new();
    for (index, value) in values.enumerate() {
        array.push_formatted(value.decorated(if index % on_a_line == 0 { "\n  " } else { " " }, ""));
    }
    array.set_trailing_comma(true);
    array.set_trailing("\n");
    array.into()
}

fn landmarks(marks: &[Landmark]) -> Value {
    let landmark = |mark: &Landmark| {
        let [along, out] = [mark.along, mark.out].map(|number| Value::from((number * 100.0).round() / 100.0));
        Value::from_iter([i64::from(mark.side).into(), along, out, (mark.contrast.round() as i64).into()])
    };
    lines(marks.iter().map(landmark), 5)
}

impl Calibration {
    fn table(&self) -> Table {
        let mut table = Table::from_iter([
            ("robot_corners", points(&self.robot_corners, 3).collect::<Value>()),
            ("frame", [self.frame.width, self.frame.height].map(i64::from).into_iter().collect()),
            ("camera_corners", points(&self.camera_corners, 2).collect()),
            ("distortion", ((self.distortion * 1e4).round() / 1e4).into()),
            ("latency_ms", i64::from(self.latency_ms).into()),
            ("shadow", lines(points(&self.occlusion.0, 1), 6)),
            ("landmarks", landmarks(&self.landmarks)),
        ]);
        table.decor_mut().set_prefix("\n# Written by `tapsheet calibrate`, which replaces all of this table.\n");
        if let Some(heights) = &self.heights {
            table["heights"] = Item::Table(heights.table());
        }
        if let Some(FingerTemplate { pose, centre, rows }) = &self.finger {
            let mut finger = Table::from_iter([
                ("pose", numbers(&pose.axes(), 3)),
                ("centre", numbers(&[centre.x, centre.y], 3)),
                ("rows", lines(rows.iter().map(Value::from), 1)),
            ]);
            finger.set_dotted(true);
            table["finger"] = Item::Table(finger);
        }
        table
    }

    pub fn write(&self, path: &Path, device: &str) -> Result<(), Problem> {
        edit(path, device, |entry| {
            let mut table = self.table();
            if let Some(old) = entry.get("calibration").and_then(Item::as_table) {
                // The user may have written comments above the table.
                *table.decor_mut() = old.decor().clone();
                table.set_position(old.position());
            }
            entry.insert("calibration", Item::Table(table));
        })
    }
}

/// Writes the calibration of a device that a person presses.
pub fn write_camera_corners(
    path: &Path,
    device: &str,
    corners: [CameraPx; 4],
    marks: &[Landmark],
) -> Result<(), Problem> {
    edit(path, device, |entry| {
        let (item, mut value) =
            (entry.entry("camera_corners").or_insert(Item::None), points(&corners, 1).collect::<Value>());
        *value.decor_mut() = item.as_value().map(Value::decor).cloned().unwrap_or_default();
        *item = value.into();
        entry.insert("landmarks", landmarks(marks).into());
    })
}

/// Changes a device's table in the rig file, and leaves every other line of that as it is.
fn edit(path: &Path, device: &str, change: impl FnOnce(&mut dyn TableLike)) -> Result<(), Problem> {
    let mut file = TomlFile::open(path)?;
    change(file.table_mut(&["device", device]).ok_or_else(|| {
        Problem::new(format!("the device \"{device}\" has gone from the rig file")).at(path).help("calibrate again")
    })?);
    file.save()
}
