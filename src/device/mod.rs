//! What a person does at a screen: touch it, find things on it, and judge what it shows. All in screen coordinates.

mod animation_mask;
mod evidence;
mod frame_query;
mod observe;
mod popup_watcher;
mod popups;
mod screen_history;
pub mod step_result;
mod timing;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub use evidence::Evidence;
pub use frame_query::{FrameQuery, only};
pub use observe::Observation;
pub use timing::{Span, Stutter};

use crate::base::{Clock, Interrupt, Outcome, Point, Problem, Rect, Settings, Stop, Variables, Verdict};
use crate::gui_map::{GuiMap, Locator, Object, ScreenMap};
use crate::rig::{Gesture, Screen};
use crate::vision::{Picture, Reader};
use evidence::EvidenceRecorder;
use frame_query::VisionCache;
use popup_watcher::PopupWatcher;
use screen_history::ScreenHistory;
use step_result::{StepResult, caught};

/// How long things may take.
#[derive(Clone, Copy)]
struct Timeouts {
    timeout: Duration,
    settle: Duration,
    quiet: Duration,
}

pub struct Device {
    /// What `${NAME}` stands for in the map's texts.
    pub variables: Variables,
    screen: Box<dyn Screen>,
    whole_screen: Rect,
    /// None while one is being dismissed.
    popups: Option<Vec<PopupWatcher>>,
    /// How many this step has dismissed.
    dismissals: usize,
    cache: VisionCache,
    clock: Clock,
    interrupt: Interrupt,
    usual: Timeouts,
    /// For the step at hand.
    timeouts: Timeouts,
    memory: ScreenHistory,
    recorder: EvidenceRecorder,
    /// The text by which the screen that the test has come to is known.
    current: Option<String>,
    /// Whether this step has made sure that no pop-up would take its first touch.
    way_is_clear: bool,
    /// Whether the rig has been seen in its place since the last touch.
    position_verified: bool,
    has_touched: bool,
    /// Whether a check has passed since then that would also have passed had the taps gone astray.
    unproven: bool,
    /// The motion since the last touch, and where it was. It can be filmed only once, but gives two figures.
    filmed: Option<(Rect, Stutter)>,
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
        let usual = Timeouts {
            timeout: Duration::from_secs_f64(settings.timeout_s),
            settle: Duration::from_millis(settings.settle_ms.into()),
            quiet: Duration::from_millis(settings.quiet_ms.into()),
        };
        Device {
            variables: Variables::default(),
            screen,
            whole_screen: map.size.rect(),
            popups: Some(map.popups.iter().map(PopupWatcher::new).collect()),
            dismissals: 0,
            cache: VisionCache::new(reader),
            clock,
            interrupt,
            usual,
            timeouts: usual,
            memory: ScreenHistory::default(),
            recorder: EvidenceRecorder::default(),
            current: None,
            way_is_clear: false,
            position_verified: false,
            has_touched: false,
            unproven: false,
            filmed: None,
        }
    }

    pub fn whole_screen(&self) -> Rect {
        self.whole_screen
    }

    /// Carries out one step on an object.
    /// The device is blamed only after the position of the rig has been verified.
    pub fn step(
        &mut self,
        object: &Object,
        step: impl FnOnce(&mut Device) -> StepResult<Verdict>,
    ) -> Result<Verdict, Stop> {
        let timeout = object.timeout_s.map_or(self.usual.timeout, Duration::from_secs_f64);
        (self.timeouts, self.way_is_clear, self.dismissals) = (Timeouts { timeout, ..self.usual }, false, 0);
        self.recorder.begin(object);
        self.screen.introduce(object);
        let verdict = caught(step(self))?.unwrap_or_else(|verdict| verdict);
        if !verdict.is_pass() {
            self.screen.verify_position()?;
        }
        Ok(verdict)
    }

    /// A value that will be kept has no expectation to expose a tap that went astray, so the rig must vouch for it.
    pub fn verify_position(&mut self) -> Result<(), Stop> {
        if !self.position_verified {
            self.screen.verify_position()?;
            (self.position_verified, self.unproven) = (true, false);
        }
        Ok(())
    }

    /// Before a test counts as passed. A robot that has drifted stays so, so one look speaks for all its taps.
    pub fn prove_taps(&mut self) -> Result<(), Stop> {
        if std::mem::take(&mut self.unproven) { self.verify_position() } else { Ok(()) }
    }

    /// Awaits the text that a screen shows, when a test comes to it from another.
    pub fn arrive(&mut self, screen: &ScreenMap) -> Result<Verdict, Stop> {
        self.come_to(screen);
        let Some(shows) = &screen.shows else { return Ok(Verdict::passed()) };
        let unproven = self.unproven;
        let verdict = self.step(&Object::default(), |device| {
            device.observe(device.look_for(shows), |query| query.locate_any(shows)).map(|_| Verdict::passed())
        })?;
        // A test often comes to a screen that it has never left.
        self.unproven = unproven;
        if verdict.is_pass() {
            self.recorder.has_reached(screen);
        }
        Ok(verdict)
    }

    fn come_to(&mut self, screen: &ScreenMap) {
        self.current = screen.shows.as_ref().and_then(|shows| shows.text.clone());
        self.recorder.come_to(screen);
    }

    /// Whether a screen is there. One that is not must stay away for a while, as it may be on its way.
    pub fn is_showing(&mut self, screen: &ScreenMap) -> Result<bool, Stop> {
        self.come_to(screen);
        let Some(shows) = &screen.shows else { return Ok(true) };
        let mut showing = false;
        let verdict = self.step(&Object::default(), |device| {
            showing = device.observe(device.look_for(shows), |query| query.is_there(shows))?;
            Ok(Verdict::passed())
        })?;
        if verdict.is_pass() {
            return Ok(showing);
        }
        let why = verdict.why.unwrap_or_default();
        Err(Stop::Test(Problem::new(format!("cannot tell whether the screen \"{}\" shows: {why}", screen.name))))
    }

    /// Makes a gesture, once.
    pub fn touch(&mut self, gesture: Gesture) -> StepResult<()> {
        if !std::mem::replace(&mut self.way_is_clear, true) {
            self.dismiss_popups()?;
        }
        self.interrupt.check()?;
        self.recorder.touched(&gesture);
        self.memory.touched();
        (self.position_verified, self.has_touched, self.filmed) = (false, true, None);
        Ok(self.screen.touch(&gesture)?)
    }

    pub fn tap(&mut self, at: Point) -> StepResult<()> {
        self.touch(Gesture::Tap(at))
    }

    /// Where something is, once it has appeared. A box is taken on trust, so that it costs no look.
    pub fn find(&mut self, locator: &Locator) -> StepResult<Rect> {
        match locator.fixed() {
            Some(area) => Ok(area),
            None => self.observe(self.look_for(locator).to_aim(), |query| query.locate(locator)),
        }
    }

    pub fn press(&mut self, locator: &Locator) -> StepResult<()> {
        let area = self.find(locator)?;
        self.tap(area.centre())
    }

    /// Sets an input and confirms that it took. If it plainly did not, it is set once more.
    /// `set` must start from what the input shows, since the first try may have done part of the work.
    pub fn enter(
        &mut self,
        mut set: impl FnMut(&mut Device) -> StepResult<()>,
        mut confirm: impl FnMut(&mut Device) -> StepResult<Verdict>,
    ) -> StepResult<Verdict> {
        set(self)?;
        match caught(confirm(self))? {
            Err(verdict) if verdict.outcome == Outcome::Failed => {
                self.screen.verify_position()?;
                self.note("it did not take, and was tried once more");
                set(self)?;
                confirm(self)
            }
            other => Ok(other?),
        }
    }

    /// Something that the report should say about this step.
    pub fn note(&mut self, note: impl Into<String>) {
        self.recorder.note(note.into());
    }

    /// What was seen and done since the last call.
    pub fn take_evidence(&mut self) -> Evidence {
        self.recorder.take()
    }

    /// The whole screen as it was last seen, with secrets blanked.
    pub fn snapshot(&mut self) -> Option<Picture> {
        self.screen.snapshot().map(|picture| self.recorder.blanked(picture))
    }

    /// Returns when the last taps have been made.
    pub fn finish_touches(&mut self) -> Result<(), Stop> {
        self.screen.last_lift().map(drop)
    }

    /// After something other than a touch may have changed the screen. What it showed before still counts as old.
    pub fn forget(&mut self) {
        self.memory.touched();
        self.position_verified = false;
    }
}
