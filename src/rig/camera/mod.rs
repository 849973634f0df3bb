//! Defines what every camera must do, and gives each frame its time of exposure. The drivers are in `drivers`.

pub mod drivers;
pub mod recording;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;

use super::config::links::CameraEntry;
use crate::base::{Clock, Problem, RigFault, Stop, Time};
use recording::RawFrame;

/// A camera that gives no new frame for this long has failed.
const TIMEOUT: Duration = Duration::from_millis(2500);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    Newest,
    /// The oldest that is still kept.
    Next,
}

pub trait Camera {
    /// Returns a frame that arrived later than `after`, with its time of arrival. It waits for one until `by`.
    /// A frame that equals the one before does not count, because a working sensor always has noise.
    fn frame_after(&mut self, after: Time, pick: Pick, by: Time) -> Result<(Time, Arc<RgbImage>), NoFrame>;

    /// The stored frames that arrived later than `after`. With `all`, it includes those that nobody has asked for.
    fn kept(&mut self, after: Time, all: bool) -> Vec<(Time, RawFrame)>;

    /// Drops the connection and makes a new one.
    fn reconnect(&mut self);
}

pub type SharedCamera = Rc<RefCell<dyn Camera>>;

pub enum NoFrame {
    Frozen,
    Silent(String),
    Interrupted,
}

#[derive(Clone)]
pub struct Frame {
    pub exposed: Time,
    pub image: Arc<RgbImage>,
}

/// One device's use of a camera, which it may share.
#[derive(Clone)]
pub struct CameraHandle {
    pub driver: SharedCamera,
    pub entry: CameraEntry,
    /// From exposure to arrival.
    pub latency: Duration,
    pub clock: Clock,
}

impl CameraHandle {
    pub fn frame_after(&self, exposed: Time, pick: Pick) -> Result<Frame, Stop> {
        let after = exposed + self.latency;
        let got = self.driver.borrow_mut().frame_after(after, pick, after.max(self.clock.now()) + TIMEOUT);
        let (what, help) = match got {
            Ok((arrived, image)) => return Ok(Frame { exposed: arrived - self.latency, image }),
            Err(NoFrame::Interrupted) => return Err(Stop::Interrupted),
            Err(NoFrame::Frozen) => ("has frozen: it repeats one frame".into(), "restart the camera or its server"),
            Err(NoFrame::Silent(why)) => (
                format!("gives no picture: {why}"),
                "make sure that it is running, and that `source` opens in a browser",
            ),
        };
        let problem = Problem::new(format!("the camera {} {what}", self.entry.shown_source()));
        Err(Stop::rig(RigFault::Camera, problem.at(self.entry.place.clone()).help(help)))
    }

    pub fn reconnect(&self) {
        tracing::debug!("reconnecting the camera {}", self.entry.shown_source());
        self.driver.borrow_mut().reconnect();
    }

    /// A frame that is exposed after this call.
    pub fn fresh(&self) -> Result<Frame, Stop> {
        self.frame_after(self.clock.now(), Pick::Newest)
    }
}
