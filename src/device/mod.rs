//! What a person does at a screen: touch it, find things on it, and judge what it shows. All in screen coordinates.

mod evidence;
mod looking;
mod memory;
mod popups;
mod restless;
mod sight;
mod timing;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub use evidence::Evidence;
pub use looking::Look;
pub use sight::{Sight, only};
pub use timing::{Span, Stutter};

use self::evidence::Witness;
use self::memory::Memory;
use self::popups::Lookout;
use self::sight::Eyes;
use crate::base::{Clock, Interrupt, Outcome, Point, Problem, Rect, Settings, Stop, Variables, Verdict};
use crate::gui_map::{GuiMap, Locator, Object, ScreenMap};
use crate::rig::{Gesture, Screen};
use crate::vision::{Picture, Reader};

/// Why a step goes no further: it has not passed, or the rig or the operator has stopped it.
#[derive(Clone, Debug)]
pub enum Halt {
    Verdict(Verdict),
    Stop(Stop),
}

impl Halt {
    /// If `hide`, a verdict says only this, not what was looked for or seen.
    pub fn hiding(self, hide: bool, why: &str) -> Halt {
        match self {
            Halt::Verdict(verdict) if hide => Verdict { seen: None, why: Some(why.into()), ..verdict }.into(),
            other => other,
        }
    }
}

/// A part of a step, which `?` ends at the first thing that does not pass.
pub type Attempt<T> = Result<T, Halt>;

impl From<Verdict> for Halt {
    fn from(verdict: Verdict) -> Halt {
        Halt::Verdict(verdict)
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Halt {
        Halt::Stop(stop)
    }
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Halt {
        Halt::Stop(Stop::Test(problem))
    }
}

/// Lets a step go on only if the verdict is a pass.
pub fn passing(verdict: Verdict) -> Attempt<Verdict> {
    if verdict.is_pass() { Ok(verdict) } else { Err(verdict.into()) }
}

/// The value, or the verdict that stands in its place.
pub fn caught<T>(attempt: Attempt<T>) -> Result<Result<T, Verdict>, Stop> {
    match attempt {
        Ok(value) => Ok(Ok(value)),
        Err(Halt::Verdict(verdict)) => Ok(Err(verdict)),
        Err(Halt::Stop(stop)) => Err(stop),
    }
}

/// How long things may take.
#[derive(Clone, Copy)]
struct Patience {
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
    popups: Option<Vec<Lookout>>,
    /// How many this step has dismissed.
    dismissals: usize,
    eyes: Eyes,
    clock: Clock,
    interrupt: Interrupt,
    usual: Patience,
    /// For the step at hand.
    patience: Patience,
    memory: Memory,
    witness: Witness,
    /// The text by which the screen that the test has come to is known.
    current: Option<String>,
    /// Whether this step has made sure that no pop-up would take its first touch.
    way_is_clear: bool,
    /// Whether the rig has been seen in its place since the last touch.
    vouched: bool,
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
        let usual = Patience {
            timeout: Duration::from_secs_f64(settings.timeout_s),
            settle: Duration::from_millis(settings.settle_ms.into()),
            quiet: Duration::from_millis(settings.quiet_ms.into()),
        };
        Device {
            variables: Variables::default(),
            screen,
            whole_screen: map.size.rect(),
            popups: Some(map.popups.iter().map(Lookout::new).collect()),
            dismissals: 0,
            eyes: Eyes::new(reader),
            clock,
            interrupt,
            usual,
            patience: usual,
            memory: Memory::default(),
            witness: Witness::default(),
            current: None,
            way_is_clear: false,
            vouched: false,
            has_touched: false,
            unproven: false,
            filmed: None,
        }
    }

    pub fn whole_screen(&self) -> Rect {
        self.whole_screen
    }

    /// Carries out one step on an object. The device is blamed only after the rig has been vouched for.
    pub fn step(
        &mut self,
        object: &Object,
        step: impl FnOnce(&mut Device) -> Attempt<Verdict>,
    ) -> Result<Verdict, Stop> {
        let timeout = object.timeout_s.map_or(self.usual.timeout, Duration::from_secs_f64);
        (self.patience, self.way_is_clear, self.dismissals) = (Patience { timeout, ..self.usual }, false, 0);
        self.witness.begin(object);
        self.screen.introduce(object);
        let verdict = caught(step(self))?.unwrap_or_else(|verdict| verdict);
        if !verdict.is_pass() {
            self.screen.vouch()?;
        }
        Ok(verdict)
    }

    /// A value that will be kept has no expectation to expose a tap that went astray, so the rig must vouch for it.
    pub fn vouch(&mut self) -> Result<(), Stop> {
        if !self.vouched {
            self.screen.vouch()?;
            (self.vouched, self.unproven) = (true, false);
        }
        Ok(())
    }

    /// Before a test counts as passed. A robot that has drifted stays so, so one look speaks for all its taps.
    pub fn prove_taps(&mut self) -> Result<(), Stop> {
        if std::mem::take(&mut self.unproven) { self.vouch() } else { Ok(()) }
    }

    /// Awaits the text that a screen shows, when a test comes to it from another.
    pub fn arrive(&mut self, screen: &ScreenMap) -> Result<Verdict, Stop> {
        self.come_to(screen);
        let Some(shows) = &screen.shows else { return Ok(Verdict::passed()) };
        let unproven = self.unproven;
        let verdict = self.step(&Object::default(), |device| {
            device.observe(device.look_for(shows), |sight| sight.locate_any(shows)).map(|_| Verdict::passed())
        })?;
        // A test often comes to a screen that it has never left.
        self.unproven = unproven;
        if verdict.is_pass() {
            self.witness.has_reached(screen);
        }
        Ok(verdict)
    }

    fn come_to(&mut self, screen: &ScreenMap) {
        self.current = screen.shows.as_ref().and_then(|shows| shows.text.clone());
        self.witness.come_to(screen);
    }

    /// Whether a screen is there. One that is not must stay away for a while, as it may be on its way.
    pub fn is_showing(&mut self, screen: &ScreenMap) -> Result<bool, Stop> {
        self.come_to(screen);
        let Some(shows) = &screen.shows else { return Ok(true) };
        let mut showing = false;
        let verdict = self.step(&Object::default(), |device| {
            showing = device.observe(device.look_for(shows), |sight| sight.is_there(shows))?;
            Ok(Verdict::passed())
        })?;
        if verdict.is_pass() {
            return Ok(showing);
        }
        let why = verdict.why.unwrap_or_default();
        Err(Stop::Test(Problem::new(format!("cannot tell whether the screen \"{}\" shows: {why}", screen.name))))
    }

    /// Makes a gesture, once.
    pub fn touch(&mut self, gesture: Gesture) -> Attempt<()> {
        if !std::mem::replace(&mut self.way_is_clear, true) {
            self.dismiss_popups()?;
        }
        self.interrupt.check()?;
        self.witness.touched(&gesture);
        self.memory.touched();
        (self.vouched, self.has_touched, self.filmed) = (false, true, None);
        Ok(self.screen.touch(&gesture)?)
    }

    pub fn tap(&mut self, at: Point) -> Attempt<()> {
        self.touch(Gesture::Tap(at))
    }

    /// Where something is, once it has appeared. A box is taken on trust, so that it costs no look.
    pub fn find(&mut self, locator: &Locator) -> Attempt<Rect> {
        match locator.fixed() {
            Some(area) => Ok(area),
            None => self.observe(self.look_for(locator).to_aim(), |sight| sight.locate(locator)),
        }
    }

    pub fn press(&mut self, locator: &Locator) -> Attempt<()> {
        let area = self.find(locator)?;
        self.tap(area.centre())
    }

    /// Sets an input and confirms that it took. If it plainly did not, it is set once more.
    /// `set` must start from what the input shows, since the first try may have done part of the work.
    pub fn enter(
        &mut self,
        mut set: impl FnMut(&mut Device) -> Attempt<()>,
        mut confirm: impl FnMut(&mut Device) -> Attempt<Verdict>,
    ) -> Attempt<Verdict> {
        set(self)?;
        match caught(confirm(self))? {
            Err(verdict) if verdict.outcome == Outcome::Failed => {
                self.screen.vouch()?;
                self.note("it did not take, and was tried once more");
                set(self)?;
                confirm(self)
            }
            other => Ok(other?),
        }
    }

    /// Something that the report should say about this step.
    pub fn note(&mut self, note: impl Into<String>) {
        self.witness.note(note.into());
    }

    /// What was seen and done since the last call.
    pub fn take_evidence(&mut self) -> Evidence {
        self.witness.take()
    }

    /// The whole screen as it was last seen, with secrets blanked.
    pub fn snapshot(&mut self) -> Option<Picture> {
        self.screen.snapshot().map(|picture| self.witness.blanked(picture))
    }

    /// Returns when the last taps have been made.
    pub fn finish_touches(&mut self) -> Result<(), Stop> {
        self.screen.last_lift().map(drop)
    }

    /// After something other than a touch may have changed the screen. What it showed before still counts as old.
    pub fn forget(&mut self) {
        self.memory.touched();
        self.vouched = false;
    }
}
