//! Keeps one device open for a person who works with it step by step. Nothing is recorded.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use crate::base::{Interrupt, Problem, Settings, Size, Stop, Variables, Verdict};
use crate::device::{Device, screen_at_rest};
use crate::gui_map::{GuiMap, ScreenMap};
use crate::rig::{Gesture, OpenError, Preview, Rig, RigFile, Screen};
use crate::vision::{Picture, Reader};
use crate::wrappers::Action;

/// A device is given this long to answer a touch before its screen is read.
const SETTLE: Duration = Duration::from_millis(450);

/// When it is dropped, the finger is lifted and parked.
pub struct LiveDevice {
    name: String,
    size: Size,
    /// Shows the camera's frames. None for a device that has no camera.
    preview: Option<Preview>,
    screen: Box<dyn Screen>,
    /// With the pop-ups that it watches for. It is made again when those change.
    device: Option<(Device, String)>,
    interrupt: Interrupt,
    rig: Rig,
}

/// One cell of a block, to be carried out as a run would.
pub struct LiveStep<'a> {
    pub map: &'a Arc<GuiMap>,
    pub screen: &'a ScreenMap,
    /// Whether it is the first of its block, so that the screen must be awaited.
    pub is_first: bool,
    pub action: &'a dyn Action,
    pub variables: Variables,
}

fn not_open(name: &str) -> Stop {
    Stop::Test(Problem::new(format!("the device {name} is not open")))
}

impl LiveDevice {
    /// Opens a device, and with it the `others` that a test needs.
    pub fn open(
        file: &RigFile,
        (name, size): (&str, Size),
        others: &[(&str, Size)],
        preview: Option<Preview>,
        interrupt: Interrupt,
    ) -> Result<LiveDevice, OpenError> {
        let devices = [&[(name, size)], others].concat();
        let rig = match &preview {
            Some(preview) => preview.open(file, &devices, interrupt.clone())?,
            None => Rig::open(file, &devices, interrupt.clone())?,
        };
        let screen = rig.screen(name).ok_or_else(|| not_open(name))?;
        Ok(LiveDevice { name: name.into(), size, preview, screen, device: None, interrupt, rig })
    }

    pub fn has_preview(&self) -> bool {
        self.preview.is_some()
    }

    /// Finds a lost cable or a dead camera. Nothing moves.
    pub fn check(&mut self) -> Result<(), Stop> {
        self.rig.check_connections(&self.name)
    }

    /// The rig, for a recorded run. What the device has shown so far is forgotten.
    pub fn rig(&mut self) -> &mut Rig {
        self.device = None;
        &mut self.rig
    }

    /// The whole screen as it is now.
    pub fn newest_picture(&mut self) -> Result<Picture, Stop> {
        Ok(self.screen.look(self.size.rect(), Duration::ZERO)?.picture)
    }

    /// The whole screen with the arm out of the way, once it has stopped changing.
    pub fn still_picture(&mut self) -> Result<Picture, Stop> {
        let whole = self.size.rect();
        let picture = screen_at_rest(&mut *self.screen, whole, SETTLE)?;
        // The first look finds out where the device lies today.
        self.preview.iter().for_each(|preview| preview.aim(&self.rig, &self.name));
        Ok(picture)
    }

    /// Returns when the gesture has been made.
    pub fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        self.device.iter_mut().for_each(|(device, _)| device.forget());
        self.screen.touch(gesture)?;
        self.screen.last_lift().map(drop)
    }

    pub fn step(&mut self, step: LiveStep, reader: Rc<RefCell<Reader>>, settings: &Settings) -> Result<Verdict, Stop> {
        let popups = format!("{:?}", step.map.popups);
        let device = match self.device.take().filter(|(_, known)| *known == popups) {
            Some((device, _)) => device,
            None => {
                let screen = self.rig.screen(&self.name).ok_or_else(|| not_open(&self.name))?;
                Device::new(screen, step.map.clone(), reader, settings, self.rig.clock(), self.interrupt.clone())
                    .with_instruments(self.rig.instruments())
            }
        };
        let (device, _) = self.device.insert((device, popups));
        device.variables = step.variables;
        let arrival = if step.is_first { device.arrive(step.screen)? } else { Verdict::passed() };
        if !arrival.is_pass() {
            let why = arrival.why.unwrap_or_default();
            return Ok(Verdict::failed(format!("the screen \"{}\" is not showing: {why}", step.screen.name)));
        }
        let verdict = step.action.run(device)?;
        device.finish_touches()?;
        device.take_evidence();
        Ok(verdict)
    }
}

impl Drop for LiveDevice {
    fn drop(&mut self) {
        self.rig.finish();
    }
}
