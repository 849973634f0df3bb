//! A device that is one saved picture: for trying maps and expectations with no bench.

use std::path::Path;
use std::time::Duration;

use crate::base::{Clock, Problem, Rect, Size, Stop, shown_path};
use crate::rig::screen::{Feed, FrameSource, Gesture, Lift, PositionCheck, Screen, TimedPicture, TouchInput};
use crate::vision::Picture;

#[derive(Clone)]
pub struct Still {
    picture: Picture,
    name: String,
    clock: Clock,
}

impl Still {
    pub fn of(picture: Picture, name: String, clock: Clock) -> Still {
        Still { picture, name, clock }
    }

    pub fn open(path: &Path, size: Size, clock: Clock) -> Result<Still, Problem> {
        let unread = |problem| {
            Problem { place: None, ..problem }.help("`connect` names a PNG or JPEG file, relative to the rig file")
        };
        let picture = Picture { area: size.rect(), ..Picture::open(path).map_err(unread)? };
        Ok(Still { picture, name: shown_path(path), clock })
    }
}

impl TouchInput for Still {
    fn touch(&mut self, _: &Gesture) -> Result<(), Stop> {
        let problem = Problem::new(format!("the device is the picture {}, which cannot be pressed", self.name));
        Err(Stop::Rig(problem.help("run tests that press on a rig with a robot")))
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
    Box::new(Still::of(picture, "on the page".into(), Clock::simulated()))
}
