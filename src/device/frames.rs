//! Gets frames from the rig. While a transient object is about to be checked, it also logs them.

use std::time::Duration;

use super::Device;
use super::frame_log::FrameLog;
use super::observation::{Observation, Purpose};
use crate::base::{Rect, Stop, Time};
use crate::gui_map::Object;
use crate::rig::{Feed, Screen, TimedPicture};
use crate::vision::{self, Picture};

/// A screen that still moves after this many frames is taken as it is.
const FRAMES_TO_REST: usize = 6;

/// The whole screen with the arm out of the way. It waits a few frames for the picture to come to rest.
pub fn screen_at_rest(screen: &mut dyn Screen, whole: Rect, settle: Duration) -> Result<Picture, Stop> {
    let mut look = || screen.look(whole, settle).map(|frame| frame.picture);
    let mut pair = [look()?, look()?];
    for _ in 0..FRAMES_TO_REST {
        if !vision::differs(&pair[0], &pair[1], whole) {
            break;
        }
        pair.swap(0, 1);
        pair[1] = look()?;
    }
    Ok(vision::average(&pair))
}

impl Device {
    /// Names the objects that are checked next, before anything else is pressed.
    /// The device then looks at timed and transient objects just before a touch, and watches transient ones after it.
    pub fn anticipate<'o>(&mut self, objects: impl Iterator<Item = &'o Object>) {
        (self.to_watch, self.to_see_before_touch) = (None, None);
        let rotation = self.rotation;
        let objects: Vec<&Object> = objects.collect();
        self.listens_next = objects.iter().any(|object| object.capabilities.instrument.is_some());
        let objects = objects.into_iter().filter(|object| object.rotation == rotation);
        for object in objects.filter(|object| object.transient || object.capabilities.times_its_appearance) {
            let area = self.with_margin(self.look_for(&object.locator).area);
            let with_area = |known: Option<Rect>| Some(known.map_or(area, |known| known.union(area)));
            self.to_see_before_touch = with_area(self.to_see_before_touch);
            self.to_watch = if object.transient { with_area(self.to_watch) } else { self.to_watch };
        }
    }

    /// Whether a timed or transient object is checked next.
    pub fn anticipates(&self) -> bool {
        self.to_see_before_touch.is_some()
    }

    /// The whole screen at rest. Unless it `is_recognised`, the device is first given its time to answer the last touch.
    pub fn whole_picture(&mut self, is_recognised: bool) -> Result<Picture, Stop> {
        if let Some(touched) = self.last_disturbance()?.filter(|_| !is_recognised) {
            self.clock.wait(touched + self.timeouts.quiet - self.clock.now(), &self.interrupt)?;
        }
        let whole = self.whole_screen();
        screen_at_rest(self.screen.as_mut(), whole, self.timeouts.settle)
    }

    /// Watches the anticipated transient objects until a time. Returns at once if there are none.
    pub fn watch_until(&mut self, end: Time) -> Result<(), Stop> {
        self.to_watch.map_or(Ok(()), |area| self.log_until(area, end))
    }

    /// Waits, and watches meanwhile if that is needed.
    pub(super) fn pause_until(&mut self, end: Time) -> Result<(), Stop> {
        self.watch_until(end)?;
        self.clock.wait(end - self.clock.now(), &self.interrupt)
    }

    /// A direct connection takes no frames while text is read. So the time in which a message is likeliest is logged first.
    pub(super) fn record_before_reading(&mut self, look: Observation) -> Result<(), Stop> {
        let own = (look.purpose == Purpose::Transient).then(|| self.with_margin(look.area));
        let Some(area) = own.or(self.to_watch).filter(|_| look.wide && self.screen.feed() == Feed::Direct) else {
            return Ok(());
        };
        self.last_disturbance()?.map_or(Ok(()), |touched| self.log_until(area, touched + self.timeouts.quiet))
    }

    /// Ink that runs out of a box can be seen only beyond the box.
    pub(super) fn with_margin(&self, area: Rect) -> Rect {
        let grown = area.grown(vision::margin(area));
        let objects = || self.map.screens.iter().flat_map(|screen| &screen.objects);
        let is_on_bezel = !self.whole_screen().contains(area)
            && objects().any(|object| object.is_beside_screen && object.locator.area == Some(area));
        if is_on_bezel { grown } else { grown.clipped(self.whole_screen()) }
    }

    /// When the screen was last touched, or may have been changed in another way. It waits for queued touches.
    pub(super) fn last_disturbance(&mut self) -> Result<Option<Time>, Stop> {
        if self.disturbed.is_some() {
            self.disturbed = self.disturbed.max(self.screen.last_lift()?.map(|lift| lift.at));
        }
        Ok(self.disturbed)
    }

    /// The newest frame that shows an area after the touch has settled.
    pub(super) fn look(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        self.interrupt.check()?;
        let Some(watched) = self.to_watch.filter(|_| self.screen.feed() != Feed::Still) else {
            return self.screen.look(area, self.timeouts.settle);
        };
        let (area, now) = (self.open_log(watched)?.area.union(area), self.clock.now());
        while self.watch(area)?.exposed < now {}
        let frame = self.screen.look(area, self.timeouts.settle)?;
        self.open_log(watched)?.add(&frame);
        Ok(frame)
    }

    /// The next frame since the touch that shows an area. No frame is skipped.
    pub(super) fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        self.interrupt.check()?;
        if let Some(watched) = self.to_watch {
            self.open_log(watched)?;
        }
        let frame = self.screen.watch(self.log.as_ref().map_or(area, |log| log.area.union(area)))?;
        self.log.iter_mut().for_each(|log| log.add(&frame));
        Ok(frame)
    }

    /// The first logged frame after a time, and the gap before it. If there is none yet, it waits for one.
    pub(super) fn logged_frame(&mut self, area: Rect, after: Time) -> Result<(TimedPicture, Duration), Stop> {
        loop {
            if let Some(logged) = self.open_log(area)?.frame_after(after) {
                return Ok(logged);
            }
            self.watch(area)?;
        }
    }

    fn log_until(&mut self, area: Rect, end: Time) -> Result<(), Stop> {
        while self.screen.feed() != Feed::Still && self.open_log(area)?.end() < end {
            self.watch(area)?;
        }
        Ok(())
    }

    /// The log of the frames since the touch. A log that does not cover the area is replaced, which leaves a gap.
    fn open_log(&mut self, area: Rect) -> Result<&mut FrameLog, Stop> {
        let area = self.to_watch.map_or(area, |watched| watched.union(area));
        let log = match self.log.take() {
            Some(log) if log.area.grown(1.0).contains(area) => log,
            _ => {
                // If a person presses, the touch was made some time before it was reported.
                let lift = self.screen.last_lift()?.filter(|_| self.last_touch.is_some());
                let start = self.watched_since.or(lift.map(|lift| lift.at)).unwrap_or(self.clock.now());
                FrameLog::new(area, start, self.screen.feed())
            }
        };
        Ok(self.log.insert(log))
    }

    /// Keeps a picture from just before a touch, so that a change after the touch can be seen.
    pub(super) fn see_before_touch(&mut self, may_look: bool) -> Result<(), Stop> {
        let wanted = self.to_see_before_touch.filter(|_| may_look && self.screen.feed() != Feed::Still);
        if let Some(area) = wanted.filter(|area| !self.history.has_fresh_picture(*area, self.clock.now())) {
            let frame = self.screen.look(area, self.timeouts.settle)?;
            self.history.remember(frame, None);
        }
        // A direct connection has the whole screen of its last frame at hand, and no arm hides a part of it.
        if self.screen.feed() == Feed::Direct
            && let Some(exposed) = self.history.last_fresh_time(self.clock.now())
            && let Some(picture) = self.screen.snapshot()
        {
            self.history.remember(TimedPicture { picture, exposed }, None);
        }
        Ok(())
    }
}
