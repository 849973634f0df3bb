//! What a test does in, which parts of which frames must be hidden out.
//!
//! A secret shows in its field from the touch that brings up its screen until another screen has been seen. While it is
//! typed, it shows everywhere: in the finger's path, and in keys that light up.

use std::time::Duration;

use crate::base::{Rect, Time};
use crate::gui_map::{GuiMap, Object, ScreenMap};

/// A frame may be this much newer than its stamp, since latencies are rounded up.
const LEAD: Duration = Duration::from_millis(500);
/// Phones show the last character of a password for a second and a half, and screens slide away slowly.
const AFTERGLOW: Duration = Duration::from_millis(1600);
/// Of the screen's width: a device that is being pushed takes its fields along.
const MARGIN: f32 = 0.05;

#[derive(Clone, PartialEq)]
enum Cause {
    /// The named screen may be showing.
    Screen(String),
    /// A step is typing a secret.
    Typing,
    /// That step has ended, but its taps may still be queued.
    Queued,
}

struct HiddenArea {
    cause: Cause,
    area: Rect,
    from: Time,
    until: Option<Time>,
}

pub struct Redaction {
    whole: Rect,
    /// Of all the map's screens.
    fields: Vec<Rect>,
    drawn: Vec<HiddenArea>,
    screen: String,
    touched: Time,
    /// Whether the screen that the last touch led to is known.
    settled: bool,
}

fn fields(screen: &ScreenMap, whole: Rect) -> impl Iterator<Item = Rect> {
    screen.secret_fields().map(move |object| field(object, whole))
}

fn field(object: &Object, whole: Rect) -> Rect {
    object.locator.bounds(whole).grown(whole.width * MARGIN)
}

impl Redaction {
    pub fn new(map: &GuiMap) -> Redaction {
        let whole = map.size.rect();
        let fields = map.screens.iter().flat_map(|screen| fields(screen, whole)).collect();
        Redaction { whole, fields, drawn: Vec::new(), screen: String::new(), touched: Time::default(), settled: false }
    }

    fn draw(&mut self, cause: Cause, area: Rect, from: Time) {
        if !self.drawn.iter().any(|hidden_area| {
            hidden_area.until.is_none() && hidden_area.cause == cause && hidden_area.area.contains(area)
        }) {
            self.drawn.push(HiddenArea { cause, area, from: from - LEAD, until: None });
        }
    }

    fn open(&mut self) -> impl Iterator<Item = &mut HiddenArea> {
        self.drawn.iter_mut().filter(|hidden_area| hidden_area.until.is_none())
    }

    pub fn touch(&mut self, now: Time) {
        (self.touched, self.settled) = (now, false);
    }

    /// The test expects this screen, which may have been showing since the last touch.
    pub fn come_to(&mut self, screen: &ScreenMap) {
        self.screen.clone_from(&screen.name);
        fields(screen, self.whole).for_each(|area| self.draw(Cause::Screen(screen.name.clone()), area, self.touched));
    }

    /// The screen that the test expects has been seen by its `shows`, so all others have gone.
    pub fn reach(&mut self, now: Time) {
        let here = Cause::Screen(self.screen.clone());
        let gone = self
            .open()
            .filter(|hidden_area| matches!(hidden_area.cause, Cause::Screen(_)) && hidden_area.cause != here);
        gone.for_each(|hidden_area| hidden_area.until = Some(now + LEAD));
        self.settled = true;
    }

    /// A step begins that enters or reads a secret, on an object or, as a script may, anywhere.
    pub fn begin_secret(&mut self, object: Option<&Object>, presses: bool, now: Time) {
        let here = Cause::Screen(self.screen.clone());
        let has_field = self.open().any(|hidden_area| hidden_area.cause == here);
        match object {
            Some(object) if !object.locator.is_blank() => self.draw(here, field(object, self.whole), self.touched),
            Some(object) if object.secret && has_field => {}
            _ => self.draw(here, self.whole, if presses && object.is_some() { now } else { self.touched }),
        }
        if presses {
            self.draw(Cause::Typing, self.whole, now);
        }
    }

    pub fn end_step(&mut self) {
        self.open()
            .filter(|hidden_area| hidden_area.cause == Cause::Typing)
            .for_each(|hidden_area| hidden_area.cause = Cause::Queued);
    }

    pub fn finger_rests(&mut self, now: Time) {
        self.open()
            .filter(|hidden_area| hidden_area.cause == Cause::Queued)
            .for_each(|hidden_area| hidden_area.until = Some(now + AFTERGLOW));
    }

    /// After a rig fault, the device may lie anywhere in the picture.
    pub fn doubt(&mut self) {
        let whole = self.whole;
        self.open().for_each(|hidden_area| hidden_area.area = whole);
    }

    /// No further screen will be come to.
    pub fn end(&mut self) {
        self.settled = true;
    }

    pub fn at(&self, exposed: Time) -> Vec<Rect> {
        let covers = |hidden_area: &&HiddenArea| {
            hidden_area.from <= exposed && hidden_area.until.is_none_or(|until| exposed <= until)
        };
        self.drawn.iter().filter(covers).map(|hidden_area| hidden_area.area).collect()
    }

    /// For a frame that cannot be veiled later. If it is not known yet what screen it shows, it may show any.
    pub fn for_good(&self, exposed: Time) -> Vec<Rect> {
        let unknown = !self.settled && exposed + LEAD >= self.touched;
        self.at(exposed).into_iter().chain(self.fields.iter().copied().filter(|_| unknown)).collect()
    }

    pub fn forget_before(&mut self, oldest: Time) {
        self.drawn.retain(|hidden_area| hidden_area.until.is_none_or(|until| oldest <= until));
    }
}
