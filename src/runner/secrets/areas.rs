//! Decides which parts of a frame to hide while a secret is on the screen.
//!
//! A secret shows in its field from the touch that opens its screen until another screen has been seen. While it is
//! typed, it shows everywhere: in the path of the finger, and in keys that light up.

use std::time::Duration;

use crate::base::{Rect, Time};
use crate::gui_map::{GuiMap, Object, ScreenMap};

/// A frame may be this much newer than its time stamp, since latencies are rounded up.
const STAMP_ERROR: Duration = Duration::from_millis(500);
/// Phones show the last character of a password for a second and a half, and screens slide away slowly.
const AFTER_TYPING: Duration = Duration::from_millis(1600);
/// A share of the screen's width. If the device is pushed, its fields move with it.
const MARGIN: f32 = 0.05;
/// Where screens turn, a field has another place in a picture than in a video. So all of both is hidden.
const EVERYTHING: Rect = Rect::new(0.0, 0.0, 1e5, 1e5);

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

/// What must be hidden on one device, and when.
pub struct HiddenAreas {
    whole: Rect,
    /// The secret fields of all the map's screens.
    fields: Vec<Rect>,
    hidden: Vec<HiddenArea>,
    screen: String,
    touched: Time,
    /// Whether it is known which screen the last touch has led to.
    screen_is_known: bool,
}

fn fields(screen: &ScreenMap, whole: Rect) -> impl Iterator<Item = Rect> {
    screen.secret_fields().map(move |object| field(object, whole))
}

fn field(object: &Object, whole: Rect) -> Rect {
    if whole == EVERYTHING {
        return whole;
    }
    object.locator.bounds(whole).grown(whole.width * MARGIN)
}

impl HiddenAreas {
    pub fn new(map: &GuiMap) -> HiddenAreas {
        let whole = if map.screens.iter().any(|it| it.rotation.is_turned()) { EVERYTHING } else { map.size.rect() };
        HiddenAreas {
            whole,
            fields: map.screens.iter().flat_map(|screen| fields(screen, whole)).collect(),
            hidden: Vec::new(),
            screen: String::new(),
            touched: Time::default(),
            screen_is_known: false,
        }
    }

    fn hide(&mut self, cause: Cause, area: Rect, from: Time) {
        if !self.open().any(|open| open.cause == cause && open.area.contains(area)) {
            self.hidden.push(HiddenArea { cause, area, from: from - STAMP_ERROR, until: None });
        }
    }

    /// The areas that have no end yet.
    fn open(&mut self) -> impl Iterator<Item = &mut HiddenArea> {
        self.hidden.iter_mut().filter(|hidden| hidden.until.is_none())
    }

    pub fn touch(&mut self, now: Time) {
        (self.touched, self.screen_is_known) = (now, false);
    }

    /// The test expects this screen, which may have been showing since the last touch.
    pub fn expect_screen(&mut self, screen: &ScreenMap) {
        self.screen.clone_from(&screen.name);
        fields(screen, self.whole).for_each(|area| self.hide(Cause::Screen(screen.name.clone()), area, self.touched));
    }

    /// The expected screen has been recognised by its `shows`, so all other screens have gone.
    pub fn screen_seen(&mut self, now: Time) {
        let here = Cause::Screen(self.screen.clone());
        let gone = self.open().filter(|open| matches!(open.cause, Cause::Screen(_)) && open.cause != here);
        gone.for_each(|open| open.until = Some(now + STAMP_ERROR));
        self.screen_is_known = true;
    }

    /// A step enters or reads a secret: on an object, or anywhere, as a script may.
    pub fn secret_on_screen(&mut self, object: Option<&Object>, presses: bool, now: Time) {
        let here = Cause::Screen(self.screen.clone());
        let has_field = self.open().any(|open| open.cause == here);
        match object {
            Some(object) if !object.locator.is_blank() => self.hide(here, field(object, self.whole), self.touched),
            Some(object) if object.secret && has_field => {}
            _ => self.hide(here, self.whole, if presses && object.is_some() { now } else { self.touched }),
        }
    }

    pub fn begin_typing(&mut self, now: Time) {
        self.hide(Cause::Typing, self.whole, now);
    }

    pub fn is_typing(&mut self) -> bool {
        self.open().any(|open| open.cause == Cause::Typing)
    }

    pub fn end_step(&mut self) {
        self.open().filter(|open| open.cause == Cause::Typing).for_each(|open| open.cause = Cause::Queued);
    }

    /// All queued taps have been made.
    pub fn finger_rests(&mut self, now: Time) {
        self.open().filter(|open| open.cause == Cause::Queued).for_each(|open| open.until = Some(now + AFTER_TYPING));
    }

    /// After a rig fault, the device may lie anywhere in the picture.
    pub fn position_lost(&mut self) {
        let whole = self.whole;
        self.open().for_each(|open| open.area = whole);
    }

    /// No further screen will be expected.
    pub fn end_run(&mut self) {
        self.screen_is_known = true;
    }

    /// What to hide in a picture that was taken between two moments.
    pub fn during(&self, first: Time, last: Time) -> Vec<Rect> {
        let applies = |hidden: &&HiddenArea| hidden.from <= last && hidden.until.is_none_or(|until| first <= until);
        self.hidden.iter().filter(applies).map(|hidden| hidden.area).collect()
    }

    /// What to hide in a frame that is written now. If it is not known yet which screen it shows, it may show any.
    pub fn for_video(&self, exposed: Time) -> Vec<Rect> {
        let is_unknown = !self.screen_is_known && exposed + STAMP_ERROR >= self.touched;
        self.during(exposed, exposed).into_iter().chain(self.fields.iter().copied().filter(|_| is_unknown)).collect()
    }

    pub fn forget_before(&mut self, oldest: Time) {
        self.hidden.retain(|hidden| hidden.until.is_none_or(|until| oldest <= until));
    }
}
