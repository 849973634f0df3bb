//! Keeps what must outlast a connection while the tester jogs: the heights that limit the finger's depth.
//! The marked ones are also kept in the store, so that they outlast a restart.

use std::collections::HashMap;

use serde_json::{Value as Json, json};

use super::refusal::Answer;
use super::setup::Setup;
use super::store::Store;
use crate::base::{Problem, read_text};
use crate::rig::{Axis, Jog, KnownSurfaces, RigFile};

/// Where positions count from. Heights from one kind of zero mean nothing with another.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Zero {
    #[default]
    HomingSwitches,
    Mark,
    Simulated,
}

impl Zero {
    fn of(file: &RigFile) -> Zero {
        match (file.is_simulated(), file.has_homing_switches()) {
            (true, _) => Zero::Simulated,
            (false, true) => Zero::HomingSwitches,
            (false, false) => Zero::Mark,
        }
    }

    /// The file of the store that holds the touched places. The simulated rig needs none.
    fn file(self) -> Option<&'static str> {
        match self {
            Zero::HomingSwitches => Some("unsaved/touches-after-homing.json"),
            Zero::Mark => Some("unsaved/touches-from-the-mark.json"),
            Zero::Simulated => None,
        }
    }
}

#[derive(Default)]
pub struct Jogging {
    /// The rig that was last opened for jogging. It may not be saved yet.
    pub rig: Option<RigFile>,
    /// No step is made while the page shows no jog pad.
    pub pad_is_shown: bool,
    surfaces: HashMap<Zero, KnownSurfaces>,
    /// The place of the last touch-off.
    touched: Option<[f64; 3]>,
}

/// The saved rig file, if it teaches any height. If such a file has a mistake, the depth limit would be unknown.
fn saved_rig(setup: &Setup) -> Answer<Option<RigFile>> {
    let path = setup.own_rig_path();
    if path.exists() && read_text(&path)?.contains("glass_z") { Ok(Some(RigFile::load(&path)?)) } else { Ok(None) }
}

impl Jogging {
    fn zero(&self) -> Zero {
        self.rig.as_ref().map(Zero::of).unwrap_or_default()
    }

    fn surfaces(&mut self) -> &mut KnownSurfaces {
        self.surfaces.entry(self.zero()).or_default()
    }

    pub fn home(&mut self, setup: &Setup, jog: &mut Jog) -> Answer<()> {
        let zero = self.zero();
        let stored = || zero.file().and_then(|file| Store::of(&setup.project).read(file)).unwrap_or_default();
        self.surfaces.entry(zero).or_insert_with(|| KnownSurfaces::touched_at(stored()));
        let taught = if zero == Zero::Simulated { self.rig.clone() } else { saved_rig(setup)? };
        self.surfaces().read_rig_file(taught.as_ref().filter(|file| Zero::of(file) == zero));
        jog.home(self.surfaces())?;
        self.pad_is_shown = true;
        Ok(())
    }

    pub fn nudge(&mut self, jog: &mut Jog, axis: Axis, mm: f64) -> Answer<()> {
        if jog.at().is_some() && !self.pad_is_shown {
            return Err(Problem::new("the jog pad is not open").help("open the Rig pane, and choose Robot").into());
        }
        Ok(jog.nudge(axis, mm, self.surfaces())?)
    }

    pub fn touch_off(&mut self, setup: &Setup, jog: &mut Jog) -> Answer<()> {
        self.touched = Some(jog.touch_off(self.surfaces())?);
        self.store_touches(setup)
    }

    pub fn forget_glass(&mut self, setup: &Setup, jog: &mut Jog) -> Answer<()> {
        jog.forget_surface(self.surfaces())?;
        self.store_touches(setup)
    }

    fn store_touches(&mut self, setup: &Setup) -> Answer<()> {
        let Some(file) = self.zero().file() else { return Ok(()) };
        Ok(Store::of(&setup.project).write(file, &self.surfaces().touches())?)
    }

    pub fn state(&self) -> Json {
        json!({ "padIsShown": self.pad_is_shown, "touched": self.touched })
    }
}
