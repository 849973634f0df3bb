//! Interprets the numbered settings that a Grbl controller lists after `$$`.

use std::collections::HashMap;

use crate::base::Problem;
use crate::rig::motion::robot_info::{AxisLimits, RobotInfo};

/// Its settings are in a YAML file. It shows some of them by number, but does not let them be changed so.
pub const FLUIDNC: &str = "FluidNC";

#[derive(Default)]
pub struct Settings(HashMap<u16, f64>);

impl Settings {
    pub fn set(&mut self, number: u16, value: f64) {
        self.0.insert(number, value);
    }

    pub fn is_homing_off(&self) -> bool {
        self.0.get(&22) == Some(&0.0)
    }

    /// Status reports can be in inches.
    pub fn report_unit_mm(&self) -> f64 {
        if self.0.get(&13) == Some(&1.0) { 25.4 } else { 1.0 }
    }

    /// Three settings in a row, for X, Y and Z, each divided by `unit`.
    fn per_axis(&self, first: u16, unit: f64) -> Option<[f64; 3]> {
        let axis = |number| self.0.get(&number).filter(|limit| **limit > 0.0).map(|limit| limit / unit);
        Some([axis(first)?, axis(first + 1)?, axis(first + 2)?])
    }

    /// `identity` is the controller's answer to `$I`.
    pub fn robot_info(&self, identity: &str) -> RobotInfo {
        let usual = AxisLimits::default();
        let axis_limits = AxisLimits {
            speed: self.per_axis(110, 60.0).unwrap_or(usual.speed),
            acceleration: self.per_axis(120, 1.0).unwrap_or(usual.acceleration),
        };
        let name = [FLUIDNC, "grblHAL"].into_iter().find(|name| identity.contains(name)).unwrap_or("Grbl");
        let advice = |by_number, in_file| match name {
            FLUIDNC => format!("set {in_file} in its YAML file"),
            _ => String::from(by_number),
        };
        let mut warnings = Vec::new();
        if let Some(ms) = self.0.get(&1).filter(|ms| **ms != 255.0) {
            let released = format!("the motors are switched off {ms} ms after each move, so the arm can drift");
            warnings.push(Problem::new(released).help(advice("send $1=255 to the controller once", "`idle_ms: 255`")));
        }
        if self.0.get(&20) == Some(&0.0) {
            let unlimited = "the controller does not check its own travel";
            let help =
                advice("set $130 to $132, then send $20=1", "`max_travel_mm` and `soft_limits: true` for each axis");
            warnings.push(Problem::new(unlimited).help(help));
        }
        RobotInfo { name: name.into(), axis_limits, travel: self.per_axis(130, 1.0), warnings }
    }
}
