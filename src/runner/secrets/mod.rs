//! Hides secrets in all that a run records: texts, pictures, clips, videos and the dialogue with the robot.
//!
//! The plan says what is secret. The runner tells the [`Redactor`] what the test does, and passes each record through it.

mod areas;
mod echo;

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

pub use areas::HiddenAreas;
pub use echo::EchoFinder;

use crate::base::{Clock, Outcome, Rect, SECRET, SecretValues, Time, Variables, logging};
use crate::gui_map::Object;
use crate::journal::StepRecord;
use crate::plan::{Plan, Secrets};
use crate::vision::Picture;

/// Clones belong to the same run.
#[derive(Clone)]
pub struct Redactor(Rc<State>);

struct State {
    /// In the order of [`Plan::devices`]. None for a device that is not open.
    areas: Vec<Option<RefCell<HiddenAreas>>>,
    values: RefCell<SecretValues>,
    has_been_entered: Cell<bool>,
    /// Whether the last touch was part of a secret. The robot reports that place until it has made another.
    finger_is_on_secret: Cell<bool>,
    clock: Clock,
}

impl Redactor {
    pub fn new(plan: &Plan, clock: Clock) -> Redactor {
        let areas = plan.devices.iter().map(|device| Some(HiddenAreas::new(device.map.as_ref()?).into()));
        Redactor(Rc::new(State {
            areas: areas.collect(),
            values: plan.secrets.values().into(),
            has_been_entered: false.into(),
            finger_is_on_secret: false.into(),
            clock,
        }))
    }

    pub fn areas(&self, device: usize) -> Option<RefMut<'_, HiddenAreas>> {
        self.0.areas[device].as_ref().map(RefCell::borrow_mut)
    }

    /// Tells a device's hidden areas what happens now.
    pub fn update(&self, device: usize, change: impl FnOnce(&mut HiddenAreas, Time)) {
        if let Some(mut areas) = self.areas(device) {
            change(&mut areas, self.0.clock.now());
        }
    }

    /// Learns the values that the secret variables have now.
    pub fn learn(&self, secrets: &Secrets, variables: &Variables) {
        self.0.values.replace_with(|values| secrets.values_with(std::mem::take(values), variables));
    }

    /// A step begins that enters or reads a secret: on an object, or anywhere, as a script may.
    pub fn begin_secret(&self, device: usize, object: Option<&Object>, presses: bool) {
        self.update(device, |areas, now| areas.secret_on_screen(object, presses, now));
        self.0.has_been_entered.set(true);
        if presses {
            self.update(device, HiddenAreas::begin_typing);
        }
    }

    /// Called before each gesture.
    pub fn touch(&self, device: usize) {
        self.update(device, |areas, now| {
            areas.touch(now);
            self.0.finger_is_on_secret.set(areas.is_typing());
        });
        if self.0.finger_is_on_secret.get() {
            logging::hide_robot_numbers(true);
        }
    }

    /// Called when the device's queued taps have been made.
    pub fn finger_rests(&self, device: usize) {
        self.update(device, HiddenAreas::finger_rests);
        logging::hide_robot_numbers(self.0.finger_is_on_secret.get());
    }

    /// Replaces every secret value in a text. Returns whether there was one.
    pub fn mask(&self, text: &mut String) -> bool {
        self.0.values.borrow().mask_read(text)
    }

    pub fn holds_secret(&self, text: &str) -> bool {
        self.0.values.borrow().occur_in(text)
    }

    /// Hides secrets in the texts of a step. Returns whether the step may keep its taps and the picture of its object.
    pub fn hide_in_step(&self, step: &mut StepRecord, is_secret: bool) -> bool {
        if is_secret {
            step.seen = step.seen.take().map(|_| SECRET.into());
            step.notes.clear();
            step.log.clear();
            if step.object.is_some() {
                step.value = SECRET.into();
            }
            if step.outcome.is_some_and(|outcome| outcome != Outcome::Passed) {
                step.why = Some("the details are hidden, because the value is secret".into());
            }
        }
        let texts = [&mut step.value].into_iter().chain(&mut step.seen).chain(&mut step.why).chain(&mut step.notes);
        let masked = texts.map(|text| self.mask(text)).filter(|&masked| masked).count();
        !is_secret && masked == 0
    }

    /// Paints over the secret areas of a picture that was taken between a moment and now. None if nothing is left.
    pub fn hide_in_picture(&self, device: usize, mut picture: Picture, since: Time) -> Option<Picture> {
        let hidden: Vec<Rect> = self.areas(device)?.during(since, self.0.clock.now());
        hidden.iter().for_each(|&area| picture.blank(area));
        (!hidden.iter().any(|area| area.contains(picture.area))).then_some(picture)
    }

    /// The values that an [`EchoFinder`] must look for in a picture. Reading takes time, so the many pictures of passed
    /// steps are read only once a secret has been entered.
    pub fn values_for_picture(&self, is_routine: bool) -> SecretValues {
        let is_needed = !is_routine || self.0.has_been_entered.get();
        if is_needed { self.0.values.borrow().clone() } else { SecretValues::default() }
    }
}
