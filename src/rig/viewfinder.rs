//! Shows a person what the camera sees while the rig works. Nothing that is shown here decides a verdict.

use std::cell::{Cell, RefCell};
use std::io::{self, Read, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;

use super::camera::{Camera, Missing, Pick};
use super::footage::Raw;
use super::hardware::Hardware;
use super::rectify::View;
use super::still::Still;
use super::wire::{Opener, Port};
use super::{Finding, OpenError, Rig, RigFile, Screen};
use crate::base::{Clock, Interrupt, Size, Time, name_key};
use crate::vision::Picture;

/// One frame. Straightening is left to whoever shows it, so that the robot never waits for that.
#[derive(Clone)]
pub struct Shot {
    frame: Arc<RgbImage>,
    view: Option<View>,
}

impl Shot {
    /// Of a device that gives its own pixels.
    pub fn direct(picture: Picture) -> Shot {
        Shot { frame: picture.image.into(), view: None }
    }

    pub fn raw(&self) -> Arc<RgbImage> {
        self.frame.clone()
    }

    /// The device's screen, upright, once it is known where that is.
    pub fn screen(&self) -> Arc<RgbImage> {
        self.view.map_or_else(|| self.raw(), |view| view.picture(&self.frame, view.size.rect()).image.into())
    }
}

type SharedCamera = Rc<RefCell<dyn Camera>>;

/// Follows the first camera that a rig opens. Clones are the same viewfinder.
#[derive(Clone)]
pub struct Viewfinder(Rc<Following>);

struct Following {
    show: Box<dyn Fn(Shot)>,
    camera: RefCell<Option<(SharedCamera, Clock)>>,
    view: Cell<Option<View>>,
    shown: Cell<Time>,
    /// Whether frames are also fetched while the robot is awaited.
    during_moves: Cell<bool>,
}

impl Viewfinder {
    pub fn new(show: impl Fn(Shot) + 'static) -> Viewfinder {
        let (camera, view, shown, during_moves) = Default::default();
        Viewfinder(Rc::new(Following { show: Box::new(show), camera, view, shown, during_moves }))
    }

    /// Shows the newest frame, if there is one. It hardly waits.
    pub fn refresh(&self) {
        let Some((camera, clock)) = &*self.0.camera.borrow() else { return };
        let Ok(mut camera) = camera.try_borrow_mut() else { return };
        let by = clock.now() + Duration::from_nanos(1);
        if let Ok((arrived, frame)) = camera.frame_after(self.0.shown.get(), Pick::Newest, by) {
            self.show(arrived, frame);
        }
    }

    fn show(&self, arrived: Time, frame: Arc<RgbImage>) {
        if arrived > self.0.shown.get() {
            self.0.shown.set(arrived);
            (self.0.show)(Shot { frame, view: self.0.view.get() });
        }
    }

    /// From now on, straightens the pictures as the rig does for this device.
    pub fn aim(&self, rig: &Rig, device: &str) {
        let station = rig.stations.iter().find(|station| name_key(&station.borrow().post.name) == name_key(device));
        self.0.view.set(station.map(|station| station.borrow().view()));
    }

    pub(super) fn follow(&self, camera: SharedCamera, clock: &Clock) -> SharedCamera {
        if self.0.camera.borrow().is_some() {
            return camera;
        }
        self.0.camera.replace(Some((camera.clone(), clock.clone())));
        Rc::new(RefCell::new(Followed { camera, viewfinder: self.clone() }))
    }

    /// A port that shows frames whenever it has nothing to read, which is most of the time that the arm moves.
    pub(super) fn beside(&self, mut open: Opener) -> Opener {
        let viewfinder = self.clone();
        Box::new(move || Ok(Box::new(Watched { port: open()?, viewfinder: viewfinder.clone() })))
    }

    pub(super) fn hardware(&self, file: &RigFile, interrupt: Interrupt) -> Result<Hardware, OpenError> {
        let mut hardware = Hardware::new(file, interrupt)?;
        // The simulator's clock would jump with each frame.
        self.0.during_moves.set(file.sim.is_none());
        hardware.viewfinder = Some(self.clone());
        Ok(hardware)
    }

    /// As [`Rig::open`].
    pub fn open(&self, file: &RigFile, devices: &[(&str, Size)], interrupt: Interrupt) -> Result<Rig, OpenError> {
        let rig = Rig::on(self.hardware(file, interrupt)?, devices)?;
        devices.iter().take(1).for_each(|(name, _)| self.aim(&rig, name));
        Ok(rig)
    }

    /// As [`super::calibrate`].
    pub fn calibrate(
        &self,
        file: &RigFile,
        device: (&str, Size),
        interrupt: Interrupt,
        tell: &mut dyn FnMut(Finding),
    ) -> Result<(), OpenError> {
        let hardware = self.hardware(file, interrupt)?;
        // Decoding a frame between two replies would add to the latency that is being measured.
        self.0.during_moves.set(false);
        super::calibrate::calibrate_on(hardware, &[device], tell)
    }
}

struct Followed {
    camera: SharedCamera,
    viewfinder: Viewfinder,
}

impl Camera for Followed {
    fn frame_after(&mut self, after: Time, pick: Pick, by: Time) -> Result<(Time, Arc<RgbImage>), Missing> {
        let (arrived, frame) = self.camera.borrow_mut().frame_after(after, pick, by)?;
        self.viewfinder.show(arrived, frame.clone());
        Ok((arrived, frame))
    }

    fn kept(&mut self, after: Time, all: bool) -> Vec<(Time, Raw)> {
        self.camera.borrow_mut().kept(after, all)
    }

    fn reconnect(&mut self) {
        self.camera.borrow_mut().reconnect();
    }
}

struct Watched {
    port: Box<dyn Port>,
    viewfinder: Viewfinder,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.port.read(buffer).inspect_err(|_| {
            if self.viewfinder.0.during_moves.get() {
                self.viewfinder.refresh();
            }
        })
    }
}

impl Write for Watched {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.port.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.port.flush()
    }
}

/// A screen that shows one picture for ever, so that objects can be read from it with no waiting and no robot.
pub fn frozen_screen(picture: Picture) -> Box<dyn Screen> {
    Box::new(Still::of(picture, "on the page".into(), Clock::simulated()))
}
