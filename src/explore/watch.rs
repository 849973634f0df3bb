//! Touches the device, and waits until it has finished answering.

use std::time::Duration;

use super::view::View;
use crate::base::{Clock, Interrupt, Rect, Settings, Stop};
use crate::device::screen_at_rest;
use crate::rig::{Gesture, Screen};
use crate::vision::{self, Picture, Reader};

const PAUSE: Duration = Duration::from_millis(120);
/// A screen that keeps moving is read again after this time.
const READ_AGAIN: Duration = Duration::from_secs(1);
/// What looks new may be a splash screen or a toast. It is watched for so many quiet times.
const PATIENCE: f32 = 2.5;

pub struct Look {
    pub picture: Picture,
    pub view: View,
}

/// How much a view is trusted to be the device's last word.
pub enum Trust {
    /// It is where this action has led before.
    Expected,
    /// It is another known screen.
    Known,
    Doubtful,
}

pub struct Watcher {
    pub screen: Box<dyn Screen>,
    pub whole: Rect,
    pub reader: Reader,
    pub settings: Settings,
    pub clock: Clock,
    pub interrupt: Interrupt,
}

impl Watcher {
    pub(super) fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        self.interrupt.check()?;
        self.screen.touch(gesture)?;
        self.screen.last_lift().map(drop)
    }

    fn picture(&mut self) -> Result<Picture, Stop> {
        screen_at_rest(&mut *self.screen, self.whole, Duration::from_millis(self.settings.settle_ms.into()))
    }

    /// The screen as it is now. It is read only if it differs from the look before.
    pub(super) fn look(&mut self, before: Option<&Look>) -> Result<Look, Stop> {
        let picture = self.picture()?;
        self.read(picture, before)
    }

    fn read(&mut self, picture: Picture, before: Option<&Look>) -> Result<Look, Stop> {
        if let Some(same) = before.filter(|before| !self.differs(&before.picture, &picture)) {
            return Ok(Look { picture, view: same.view.clone() });
        }
        let overlay = before.and_then(|before| vision::layout::overlay(&before.picture, &picture, before.view.overlay));
        let view = View::of(&picture, overlay, &mut self.reader).map_err(Stop::Test)?;
        Ok(Look { picture, view })
    }

    pub(super) fn differs(&self, a: &Picture, b: &Picture) -> bool {
        vision::differs(a, b, self.whole)
    }

    /// What the device shows after a touch. The wait ends with
    /// `timeout_s`, and lasts that long if a change is awaited and none comes.
    pub(super) fn answer(
        &mut self,
        before: &Look,
        awaits_change: bool,
        trust: impl Fn(&View) -> Trust,
    ) -> Result<Look, Stop> {
        let quiet = Duration::from_millis(self.settings.quiet_ms.into());
        let timeout = Duration::from_secs_f64(self.settings.timeout_s);
        let start = self.clock.now();
        let (mut look, mut last) =
            (Look { picture: before.picture.clone(), view: before.view.clone() }, before.picture.clone());
        let (mut changed_at, mut read_at, mut has_changed, mut deadline) = (start, start, false, start + timeout);
        loop {
            let (picture, now) = (self.picture()?, self.clock.now());
            let is_moving = self.differs(&last, &picture);
            if is_moving {
                // A device that answers late gets the time to finish its answer.
                deadline = if has_changed { deadline } else { now + timeout };
                (changed_at, has_changed) = (now, true);
            }
            let is_late = now >= deadline;
            let is_stale = self.differs(&look.picture, &picture);
            let reads = is_stale && (!is_moving || is_late || now - read_at >= READ_AGAIN);
            if reads {
                look = self.read(picture.clone(), Some(before))?;
                (read_at, has_changed) = (self.clock.now(), true);
                deadline = deadline + (read_at - now);
            }
            let is_quiet = now - changed_at >= quiet;
            let is_final = match trust(&look.view) {
                _ if is_stale && !reads || look.view.is_blank || !has_changed && awaits_change => false,
                Trust::Expected => true,
                Trust::Known => is_quiet,
                Trust::Doubtful => is_quiet && now - start >= quiet.mul_f32(PATIENCE),
            };
            if is_final || is_late {
                return Ok(look);
            }
            last = picture;
            self.clock.wait(PAUSE, &self.interrupt)?;
        }
    }
}
