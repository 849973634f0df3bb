//! Shows a person what the camera sees while the rig works. Nothing that is shown here decides a verdict.

use std::cell::{Cell, RefCell};
use std::io::{self, Read, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;

use super::camera::recording::RawFrame;
use super::camera::{Camera, NoFrame, Pick, SharedCamera};
use super::geometry::rectify::View;
use super::robot::serial_link::{Opener, Port};
use crate::base::{Clock, Time};
use crate::vision::Picture;

/// One frame. The thread that shows it also straightens it, so that the robot never waits for that.
#[derive(Clone)]
pub struct PreviewFrame {
    frame: Arc<RgbImage>,
    view: Option<View>,
}

impl PreviewFrame {
    /// A frame of a device that gives its own pixels.
    pub fn direct(picture: Picture) -> PreviewFrame {
        PreviewFrame { frame: picture.image.into(), view: None }
    }

    pub fn raw(&self) -> Arc<RgbImage> {
        self.frame.clone()
    }

    /// The device's screen, upright, once it is known where that is.
    pub fn screen(&self) -> Arc<RgbImage> {
        self.view.map_or_else(|| self.raw(), |view| view.picture(&self.frame, view.size.rect()).image.into())
    }
}

/// Follows the first camera that a rig opens. Clones are the same preview.
#[derive(Clone)]
pub struct Preview(pub(super) Rc<PreviewState>);

pub(super) struct PreviewState {
    show: Box<dyn Fn(PreviewFrame)>,
    camera: RefCell<Option<(SharedCamera, Clock)>>,
    pub(super) view: Cell<Option<View>>,
    shown: Cell<Time>,
    /// Whether frames are also fetched while the robot is awaited.
    pub(super) during_moves: Cell<bool>,
}

impl Preview {
    pub fn new(show: impl Fn(PreviewFrame) + 'static) -> Preview {
        let (camera, view, shown, during_moves) = Default::default();
        Preview(Rc::new(PreviewState { show: Box::new(show), camera, view, shown, during_moves }))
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
            (self.0.show)(PreviewFrame { frame, view: self.0.view.get() });
        }
    }

    pub(super) fn follow(&self, camera: SharedCamera, clock: &Clock) -> SharedCamera {
        if self.0.camera.borrow().is_some() {
            return camera;
        }
        self.0.camera.replace(Some((camera.clone(), clock.clone())));
        Rc::new(RefCell::new(PreviewedCamera { camera, preview: self.clone() }))
    }

    /// Wraps a port so that it shows a frame whenever it has nothing to read. That keeps the picture live while the arm
    /// moves.
    pub(super) fn beside(&self, mut open: Opener) -> Opener {
        let preview = self.clone();
        Box::new(move || Ok(Box::new(PreviewingPort { port: open()?, preview: preview.clone() })))
    }
}

struct PreviewedCamera {
    camera: SharedCamera,
    preview: Preview,
}

impl Camera for PreviewedCamera {
    fn frame_after(&mut self, after: Time, pick: Pick, by: Time) -> Result<(Time, Arc<RgbImage>), NoFrame> {
        let (arrived, frame) = self.camera.borrow_mut().frame_after(after, pick, by)?;
        self.preview.show(arrived, frame.clone());
        Ok((arrived, frame))
    }

    fn kept(&mut self, after: Time, all: bool) -> Vec<(Time, RawFrame)> {
        self.camera.borrow_mut().kept(after, all)
    }

    fn reconnect(&mut self) {
        self.camera.borrow_mut().reconnect();
    }
}

struct PreviewingPort {
    port: Box<dyn Port>,
    preview: Preview,
}

impl Read for PreviewingPort {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.port.read(buffer).inspect_err(|_| {
            if self.preview.0.during_moves.get() {
                self.preview.refresh();
            }
        })
    }
}

impl Write for PreviewingPort {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.port.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.port.flush()
    }
}
