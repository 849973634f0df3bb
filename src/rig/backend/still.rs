//! Lets one saved picture stand for a device, so that maps and expected values can be tried with no hardware.

use std::path::Path;
use std::time::Duration;

use super::Backend;
use crate::base::{Clock, Problem, Rect, RigFault, Size, Stop, shown_path};
use crate::rig::config::DeviceEntry;
use crate::rig::findings::Finding;
use crate::rig::geometry::shape;
use crate::rig::screen::{Feed, FrameSource, Gesture, Lift, PositionCheck, Screen, TimedPicture, TouchInput};
use crate::vision::Picture;

pub struct Still {
    picture: Picture,
    name: String,
    clock: Clock,
}

pub fn read_picture(device: &DeviceEntry, path: &Path) -> Result<Picture, Problem> {
    let help = "`connect` names a PNG or JPEG file, relative to the rig file";
    Picture::open(path).map_err(|problem| Problem { place: Some(device.place.clone()), ..problem }.help(help))
}

impl Still {
    pub fn open(device: &DeviceEntry, path: &Path, size: Size, clock: Clock) -> Result<Still, Stop> {
        let picture = read_picture(device, path).map_err(Stop::Test)?;
        shape::validate_picture(&picture.image, size).map_err(|problem| Stop::Test(device.problem(problem)))?;
        Ok(Still { picture: Picture { area: size.rect(), ..picture }, name: shown_path(path), clock })
    }
}

impl Backend for Still {
    fn examine(&mut self) -> Result<Vec<Finding>, Stop> {
        Ok(vec![Finding::Fine(format!("the picture {} opens, and has the shape of its GUI map", self.name))])
    }
}

impl TouchInput for Still {
    fn touch(&mut self, _: &Gesture) -> Result<(), Stop> {
        let problem = Problem::new(format!("the device is the picture {}, which cannot be pressed", self.name));
        Err(Stop::rig(RigFault::Connection, problem.help("run tests that press on a rig with a robot")))
    }

    fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        Ok(None)
    }
}

impl FrameSource for Still {
    fn feed(&self) -> Feed {
        Feed::Still
    }

    fn look(&mut self, area: Rect, _: Duration) -> Result<TimedPicture, Stop> {
        self.watch(area)
    }

    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        Ok(TimedPicture { picture: self.picture.crop(area.grown(1.0)), exposed: self.clock.now() })
    }

    fn snapshot(&mut self) -> Option<Picture> {
        Some(self.picture.clone())
    }
}

impl PositionCheck for Still {
    fn verify_position(&mut self) -> Result<(), Stop> {
        Ok(())
    }
}

/// A screen that shows one picture for ever, so that objects can be read from it with no waiting and no robot.
pub fn frozen_screen(picture: Picture) -> Box<dyn Screen> {
    Box::new(Still { picture, name: "on the page".into(), clock: Clock::simulated() })
}
