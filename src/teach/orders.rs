//! Defines the page's requests that use the rig or change the project.

use serde::Deserialize;

use super::refusal::Concern;
use super::save_rig::RigChange;
use super::test_run::{Purpose, Target};
use super::toml_change::Change;
use crate::base::{Point, Rect};
use crate::plan::{Recorded, RecordedStep};
use crate::rig::Axis;

/// `despite` lists the concerns that the tester has been told of.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Order {
    State,
    UseSim,
    UseDevice {
        name: String,
    },
    SaveRig(RigChange),
    /// Opens a camera for jogging: that of the tables given, else the rig's own.
    Watch {
        tables: Option<(toml::Table, toml::Table)>,
    },
    Home,
    Nudge {
        axis: Axis,
        mm: f64,
    },
    TouchOff,
    /// Makes sure that the robot and the camera work, before the page keeps the finger's place.
    Mark,
    /// Whether the page shows the jog pad.
    JogPad {
        shown: bool,
    },
    ForgetGlass,
    /// The tester ends a safety stop.
    AllowMotion,
    /// Does what `tapsheet doctor` does.
    Examine,
    Connect,
    Disconnect,
    /// The texts on the screen, the map's screens that show, and where their objects are.
    Survey {
        screen: Option<String>,
    },
    /// What an object shows, if the map were changed so.
    Read {
        screen: String,
        object: String,
        change: Option<Change>,
    },
    ChangeMap {
        change: Change,
        #[serde(default)]
        label: String,
        #[serde(default)]
        despite: Vec<Concern>,
    },
    /// Lists the changes that would map or repair a whole screen.
    Propose {
        screen: String,
    },
    AcceptProposal {
        id: u32,
        accepted: Vec<bool>,
        #[serde(default)]
        despite: Vec<Concern>,
    },
    CutIcon {
        name: String,
        area: Rect,
    },
    /// `folder` is the one that the object has, if any.
    TeachGlyphs {
        name: String,
        folder: Option<String>,
        area: Rect,
        text: String,
    },
    /// Drops the icons and glyphs that no saved map uses.
    DiscardPictures,
    /// A tap or a drag that is not recorded.
    Touch {
        from: Point,
        to: Option<Point>,
    },
    PressKey {
        name: String,
    },
    /// Carries out a step, as if the map were changed so.
    Step {
        step: RecordedStep,
        arriving: bool,
        change: Option<Change>,
    },
    SaveTest {
        book: String,
        sheet: Option<String>,
        test: Recorded,
    },
    /// The value is kept until the program ends, and is never written to a file.
    SetVariable {
        name: String,
        value: String,
    },
    /// It is answered when the run begins.
    Run {
        targets: Vec<Target>,
        #[serde(default)]
        purpose: Purpose,
    },
    Accept {
        run: String,
        cells: Vec<(usize, String)>,
    },
    /// Undoes a change of the history, or redoes it.
    Reverse {
        number: u64,
        undo: bool,
        #[serde(default)]
        despite: Vec<Concern>,
    },
}
