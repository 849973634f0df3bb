//! Chooses the one device of a rig that `map` or `explore` works with.

use crate::base::{Interrupt, Problem, Problems, Project, Size, choices};
use crate::rig::{self, DeviceEntry, OpenError, RigFile};

#[derive(clap::Args)]
pub struct DeviceArgs {
    /// A rig file, or `sim` [default: TAPSHEET_RIG, else `rig` in tapsheet.toml]
    #[arg(long, value_name = "FILE")]
    rig: Option<String>,
    /// The device [default: the rig's first]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

pub struct ChosenDevice {
    pub rig: RigFile,
    index: usize,
}

impl DeviceArgs {
    pub fn choose(&self, project: &Project) -> Result<ChosenDevice, Problems> {
        let rig = RigFile::choose(project, self.rig.as_deref())?;
        let name = self.device.as_deref();
        let wanted = name.map_or(rig.devices().first(), |name| rig.device(name));
        let index = rig.devices().iter().position(|device| wanted.is_some_and(|wanted| wanted.name == device.name));
        let index = index.ok_or_else(|| {
            let (name, known) = (name.unwrap_or_default(), rig.devices().iter().map(|device| device.name.as_str()));
            Problem::new(format!("the rig has no device \"{name}\"")).help(choices(name, known))
        })?;
        Ok(ChosenDevice { rig, index })
    }
}

impl ChosenDevice {
    pub fn entry(&self) -> &DeviceEntry {
        &self.rig.devices()[self.index]
    }

    /// The size for a new map. A camera gives none, so a robot's map gets the shape of the taught screen.
    pub fn picture_size(&self, interrupt: &Interrupt) -> Result<Size, OpenError> {
        const LONGER_SIDE: f64 = 800.0;
        let Some([width, height]) = self.entry().screen_mm() else {
            return rig::picture_size(&self.rig, self.entry(), interrupt.clone());
        };
        let side = |length: f64| (LONGER_SIDE * length / width.max(height)).round() as u32;
        Ok(Size::new(side(width), side(height)))
    }
}
