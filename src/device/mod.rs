//! Touches a screen, finds objects on it, and judges what it shows. Everything here is in screen coordinates.

mod animation_mask;
mod evidence;
mod frame_log;
mod frame_query;
mod frames;
mod instruments;
mod liveness;
mod locate;
mod manner;
mod observation;
mod observe;
mod observer;
mod popup_watcher;
mod popups;
mod rotation;
mod sampling;
mod screen_history;
mod search_cache;
pub mod step_result;
mod timing;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub use evidence::Evidence;
pub use frame_query::FrameQuery;
pub use frames::screen_at_rest;
pub use instruments::Moment;
pub use locate::only;
pub use observation::Observation;
pub use observer::is_restless;
pub use sampling::{Sample, Timing};
pub use timing::{Span, Stutter};

use crate::base::{Clock, Interrupt, Outcome, Point, Problem, Rect, Settings, Stop, Time, Variables, Verdict};
use crate::gui_map::{GuiMap, Locator, Object, Rotation, ScreenMap};
use crate::rig::{Gesture, Instruments, Lift, RotatedScreen, Screen};
use crate::vision::{Picture, Reader};
use frame_log::FrameLog;
use frame_query::VisionCache;
use manner::Manner;
use popup_watcher::PopupWatcher;
use screen_history::ScreenHistory;
use step_result::{StepResult, caught};

#[derive(Clone, Copy)]
struct Timeouts {
    timeout: Duration,
    settle: Duration,
    quiet: Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum LastTouch {
    /// A step made it.
    Step,
    /// A step made it, and the check of a transient object was known to follow.
    BeforeTransient,
    PopupDismissal,
}

pub struct Device {
    /// The values of `${NAME}` in the map's texts.
    pub variables: Variables,
    screen: Box<dyn Screen>,
    instruments: Instruments,
    map: Arc<GuiMap>,
    /// That of the screen which the test has come to. All coordinates here follow it.
    rotation: Rotation,
    cache: VisionCache,
    clock: Clock,
    interrupt: Interrupt,
    evidence: Evidence,
    /// Nothing while a pop-up is being dismissed.
    popups: Option<Vec<PopupWatcher>>,
    /// The name and the `shows` text of the screen that the test has come to.
    expected: Option<(String, Locator)>,
    project_timeout: Duration,

    // The current step.
    timeouts: Timeouts,
    manner: Manner,
    /// A check waits only for the quiet time, unless its object has a timeout of its own.
    is_hurried: bool,
    in_phrase: bool,
    dismissals: usize,
    step_has_touched: bool,
    /// Its first touch has begun. Before that, it may only have made sure that no pop-up shows.
    step_has_acted: bool,

    // The checks that follow it.
    to_watch: Option<Rect>,
    to_see_before_touch: Option<Rect>,
    /// One of them uses an instrument.
    listens_next: bool,

    // The last touch, and what has been seen since.
    last_touch: Option<LastTouch>,
    /// The end of a `CALL`, or of an action through an instrument, that has come after it.
    action: Option<Lift>,
    /// When the screen was last touched, or may have been changed in another way.
    disturbed: Option<Time>,
    /// From when transient objects count, if not from the last touch.
    watched_since: Option<Time>,
    history: ScreenHistory,
    log: Option<FrameLog>,
    /// The motion since the touch, and its area. It can be filmed only once, but gives two figures.
    filmed: Option<(Rect, Stutter)>,
    /// The robot and the device have been seen in their places since the touch.
    position_verified: bool,
    /// A check has passed that would also have passed if the taps had missed.
    taps_unproven: bool,
}

impl Device {
    pub fn new(
        screen: Box<dyn Screen>,
        map: Arc<GuiMap>,
        reader: Rc<RefCell<Reader>>,
        settings: &Settings,
        clock: Clock,
        interrupt: Interrupt,
    ) -> Device {
        let timeouts = Timeouts {
            timeout: Duration::from_secs_f64(settings.timeout_s),
            settle: Duration::from_millis(settings.settle_ms.into()),
            quiet: Duration::from_millis(settings.quiet_ms.into()),
        };
        Device {
            variables: Variables::default(),
            screen: Box::new(RotatedScreen::new(screen, map.size)),
            instruments: Instruments::none(clock.clone()),
            rotation: Rotation::Upright,
            cache: VisionCache::new(reader),
            clock,
            interrupt,
            evidence: Evidence::default(),
            popups: Some(map.popups.iter().map(PopupWatcher::new).collect()),
            expected: None,
            project_timeout: timeouts.timeout,
            timeouts,
            manner: Manner::Usual,
            is_hurried: false,
            in_phrase: false,
            dismissals: 0,
            step_has_touched: false,
            step_has_acted: false,
            to_watch: None,
            to_see_before_touch: None,
            listens_next: false,
            last_touch: None,
            action: None,
            disturbed: None,
            watched_since: None,
            history: ScreenHistory::default(),
            log: None,
            filmed: None,
            position_verified: false,
            taps_unproven: false,
            map,
        }
    }

    pub fn whole_screen(&self) -> Rect {
        self.size().rect()
    }

    pub fn interrupt(&self) -> Interrupt {
        self.interrupt.clone()
    }

    /// Carries out one step on an object. The device is blamed only after the position of the rig has been verified.
    pub fn step(
        &mut self,
        object: &Object,
        step: impl FnOnce(&mut Device) -> StepResult<Verdict>,
    ) -> Result<Verdict, Stop> {
        self.begin_step(object);
        let verdict = caught(step(self))?.unwrap_or_else(|verdict| verdict);
        if !verdict.is_pass() && !self.manner.is_sampling() && self.depends_on_position(object) {
            self.screen.verify_position()?;
        }
        Ok(verdict)
    }

    fn begin_step(&mut self, object: &Object) {
        self.timeouts.timeout = self.timeout_of(object);
        if self.manner.is_sampling() {
            self.timeouts.timeout = Duration::ZERO;
        }
        (self.in_phrase, self.step_has_touched, self.dismissals) = (object.locator.matches_in_phrase(), false, 0);
        self.step_has_acted = false;
        self.screen.introduce(object);
    }

    fn query<'a>(&'a mut self, picture: &'a Picture, area: Rect) -> FrameQuery<'a> {
        FrameQuery::new(picture, area, &mut self.cache, &self.variables, self.in_phrase)
    }

    /// Verifies that the robot and the device are in their places. A captured value needs this, because it has no
    /// expectation that would expose a tap that missed.
    pub fn verify_position(&mut self) -> Result<(), Stop> {
        if !self.position_verified {
            self.screen.verify_position()?;
            (self.position_verified, self.taps_unproven) = (true, false);
        }
        Ok(())
    }

    /// Call this before a test counts as passed. A robot that has drifted stays drifted, so one look covers all taps.
    pub fn prove_taps(&mut self) -> Result<(), Stop> {
        if std::mem::take(&mut self.taps_unproven) { self.verify_position() } else { Ok(()) }
    }

    /// Waits for the `shows` text of a screen, when a test comes to it from another screen.
    pub fn arrive(&mut self, screen: &ScreenMap) -> Result<Verdict, Stop> {
        let before = self.come_to(screen);
        let Some(shows) = &screen.shows else { return Ok(Verdict::passed()) };
        let taps_unproven = self.taps_unproven;
        let verdict = self.step(&Object { timeout_s: screen.timeout_s, ..Object::default() }, |device| {
            device.observe(device.look_for(shows), |query| query.locate_any(shows)).map(|_| Verdict::passed())
        })?;
        // A test often comes to a screen that it has never left, so an unchanged picture is no sign of a missed tap.
        self.taps_unproven = taps_unproven;
        if !verdict.is_pass() {
            self.expected = before;
        }
        Ok(verdict)
    }

    /// Gives the screen that was expected until now.
    fn come_to(&mut self, screen: &ScreenMap) -> Option<(String, Locator)> {
        self.rotate(screen.rotation);
        std::mem::replace(&mut self.expected, screen.shows.clone().map(|shows| (screen.name.clone(), shows)))
    }

    /// Whether a screen is there. One that is not there must stay away for the quiet time, because it may be late.
    pub fn is_showing(&mut self, screen: &ScreenMap) -> Result<bool, Stop> {
        let (rotation, before) = (self.rotation, self.come_to(screen));
        let Some(shows) = &screen.shows else { return Ok(true) };
        let mut showing = false;
        let verdict = self.step(&Object::default(), |device| {
            showing = device.observe(device.look_for(shows).on_any_screen(), |query| query.is_there(shows))?;
            Ok(Verdict::passed())
        })?;
        if !showing {
            self.rotate(rotation);
            self.expected = before;
        }
        if verdict.is_pass() {
            return Ok(showing);
        }
        let why = verdict.why.unwrap_or_default();
        Err(Stop::Test(Problem::new(format!("cannot tell whether the screen \"{}\" shows: {why}", screen.name))))
    }

    /// Makes a gesture, exactly once.
    pub fn touch(&mut self, gesture: Gesture) -> StepResult<()> {
        self.touch_all(&[gesture])
    }

    /// Makes gestures one after another, with no look between them.
    pub fn touch_all(&mut self, gestures: &[Gesture]) -> StepResult<()> {
        for (index, gesture) in gestures.iter().enumerate() {
            let is_dismissal = self.popups.is_none();
            if !is_dismissal && !self.step_has_touched {
                self.dismiss_popups()?;
                self.step_has_touched = true;
            }
            self.see_before_touch(!is_dismissal && index + 1 == gestures.len())?;
            self.interrupt.check()?;
            self.evidence.touches.extend(gesture.points());
            if !is_dismissal && !std::mem::replace(&mut self.step_has_acted, true) {
                self.begin_touching()?;
            }
            self.begin_touch(is_dismissal);
            self.screen.touch(gesture)?;
            self.disturbed = Some(self.clock.now());
        }
        Ok(())
    }

    fn begin_touch(&mut self, is_dismissal: bool) {
        self.disturb(is_dismissal);
        (self.filmed, self.action) = (None, None);
        self.last_touch = Some(match self.to_watch {
            _ if is_dismissal => LastTouch::PopupDismissal,
            Some(_) => LastTouch::BeforeTransient,
            None => LastTouch::Step,
        });
    }

    pub fn tap(&mut self, at: Point) -> StepResult<()> {
        self.touch(Gesture::Tap(at))
    }

    /// Waits until something is on the screen, and gives its place. A plain box is trusted, so it costs no look.
    pub fn find(&mut self, locator: &Locator) -> StepResult<Rect> {
        match locator.fixed() {
            Some(area) => Ok(area),
            None => self.observe(self.look_for(locator).to_aim(), |query| query.locate(locator)),
        }
    }

    pub fn press(&mut self, locator: &Locator) -> StepResult<()> {
        let mut area = self.find(locator)?;
        if !self.step_has_touched && self.popups.is_some() {
            // What was found may have belonged to a pop-up, or may have moved when the pop-up went.
            if self.dismiss_popups()? {
                area = self.find(locator)?;
            }
            self.step_has_touched = true;
        }
        self.tap(area.centre())
    }

    /// Sets an input and confirms the new value. If the value is clearly wrong, it is set once more.
    /// `set` must start from what the input shows, because the first try may have done a part of the work.
    pub fn enter(
        &mut self,
        set: &mut dyn FnMut(&mut Device) -> StepResult<()>,
        confirm: &mut dyn FnMut(&mut Device) -> StepResult<Verdict>,
    ) -> StepResult<Verdict> {
        set(self)?;
        match caught(confirm(self))? {
            Err(verdict) if verdict.outcome == Outcome::Failed => {
                self.screen.verify_position()?;
                // If the first try has led to another screen, a second try would press unknown things.
                caught(self.confirm_screen())?.map_err(|_| verdict)?;
                self.note("the value was not accepted, and was entered once more");
                set(self)?;
                confirm(self)
            }
            other => Ok(other?),
        }
    }

    /// Adds a remark about this step to the report.
    pub fn note(&mut self, note: impl Into<String>) {
        self.evidence.notes.push(note.into());
    }

    /// What was seen and done since the last call.
    pub fn take_evidence(&mut self) -> Evidence {
        std::mem::take(&mut self.evidence)
    }

    /// The whole screen as it was last seen.
    pub fn snapshot(&mut self) -> Option<Picture> {
        self.screen.snapshot()
    }

    /// Returns when the queued touches have been made.
    pub fn finish_touches(&mut self) -> Result<(), Stop> {
        self.screen.last_lift()?;
        self.last_disturbance().map(drop)
    }

    /// Call this when something other than a touch may have changed the screen. It counts like a touch.
    pub fn forget(&mut self) {
        self.disturb(self.to_watch.is_some() && self.last_touch == Some(LastTouch::BeforeTransient));
        self.watched_since = self.watched_since.or(self.disturbed);
    }

    /// With `keep_watching`, transient objects still count from the touch before.
    fn disturb(&mut self, keep_watching: bool) {
        self.watched_since = self.watched_since.or(self.disturbed).filter(|_| keep_watching);
        self.log = self.log.take().filter(|_| keep_watching);
        self.history.touched(self.clock.now());
        (self.disturbed, self.position_verified) = (Some(self.clock.now()), false);
    }
}
