//! Makes one action on the device, and notes where it has led.

use super::actions::{Action, Input};
use super::explorer::Explorer;
use super::learn::{self, Arrival};
use super::record::Transition;
use super::view::{View, outside};
use super::watch::Trust;
use crate::base::{Point, Rect, Stop};
use crate::mapping::{Element, Reference};
use crate::rig::Gesture;

impl Explorer<'_> {
    /// Makes an action of the present screen, unless another screen has come up by itself meanwhile.
    pub(super) fn perform(&mut self, index: usize) -> Result<(), Stop> {
        let here = self.position.screen;
        let before = self.look.picture.clone();
        self.look = self.watcher.look(Some(&self.look))?;
        if self.watcher.differs(&before, &self.look.picture)
            && learn::identify(self.record, &self.look.view, None) != Some(here)
        {
            // This counts, so that a screen which never stands still cannot keep the exploration going for ever.
            self.record.presses += 1;
            return self.arrive(None);
        }
        let screen = &self.record.screens[here];
        let Action { object, input, .. } = screen.actions[index].clone();
        let element = screen.view.elements.iter().find(|element| element.name == object).cloned();
        let gesture = match (&input, &element) {
            (Input::HardKey(key), _) => Some(Gesture::HardKey(key.clone())),
            (Input::TapOutside, _) => {
                self.look.view.overlay.map(|overlay| Gesture::Tap(outside(overlay, self.watcher.whole)))
            }
            (Input::Scroll, Some(list)) => return self.read_more_rows(index, list),
            (Input::Pick(item), Some(list)) => self.bring_into_view(list, item)?.map(Gesture::Tap),
            (Input::Change { to, .. }, Some(element)) => self.mark_of(element, to).map(Gesture::Tap),
            (_, element) => {
                element.as_ref().and_then(|it| self.look.view.element(it)).map(|it| Gesture::Tap(it.core.centre()))
            }
        };
        match gesture.filter(|_| self.position.screen == here) {
            Some(gesture) => self.press(index, &gesture, element.as_ref()),
            None => {
                self.record.screens[here].actions[index].miss();
                Ok(())
            }
        }
    }

    fn press(&mut self, action: usize, gesture: &Gesture, element: Option<&Element>) -> Result<(), Stop> {
        let (from, opener) = (self.position.screen, self.position.opener(self.record, self.position.screen));
        let (expected, before) = (self.position.destination(self.record, from, action), self.look.picture.clone());
        self.touch(gesture, Some((from, action)), expected)?;
        self.arrive(Some((from, action)))?;
        let has_effect = match (self.record.screens[from].actions[action].input.clone(), element) {
            (Input::Change { to, back }, Some(element)) if self.has_value(element, &to) => {
                self.set_back(element, &back).map(|()| true)?
            }
            (Input::Change { .. }, _) => self.position.screen != from,
            _ => self.position.screen != from || self.watcher.differs(&before, &self.look.picture),
        };
        if !has_effect {
            self.watcher.screen.verify_position()?;
        }
        let transition = Transition { from, action, opener, to: has_effect.then_some(self.position.screen) };
        (self.around.tell)(&learn::describe(self.record, &transition));
        self.record.note(transition);
        learn::skip_alike(self.record, from, action);
        Ok(())
    }

    /// Makes a gesture, and waits for the answer.
    fn touch(&mut self, gesture: &Gesture, by: Option<(usize, usize)>, expected: Option<usize>) -> Result<(), Stop> {
        self.watcher.touch(gesture)?;
        self.record.presses += 1;
        let (record, here) = (&*self.record, self.position.screen);
        let trust = |view: &View| match learn::identify(record, view, by) {
            Some(screen) if screen != here && Some(screen) == expected => Trust::Expected,
            Some(screen) if screen != here || expected == Some(here) => Trust::Known,
            _ => Trust::Doubtful,
        };
        self.watcher.answer(&self.look, true, trust).map(|look| self.look = look)
    }

    /// Finds out which screen the last look shows, after this action of this screen.
    pub(super) fn arrive(&mut self, by: Option<(usize, usize)>) -> Result<(), Stop> {
        let arrival = Arrival { view: &self.look.view, by, keys: &self.around.keys, map: self.around.map };
        let known = self.record.screens.len();
        let screen = learn::arrive(self.record, arrival);
        if screen == known {
            let (map, name) = (self.around.map, &self.record.screens[screen].name);
            Reference::of(map, name).save(&self.look.picture, map, name).map_err(Stop::Test)?;
        }
        if let Some((from, _)) = by.filter(|&(from, action)| self.record.opens(from, action, screen)) {
            self.position.openers.insert(self.record.screens[screen].group, from);
        }
        self.surprises.remove(&screen);
        self.position.screen = screen;
        Ok(())
    }

    fn has_value(&self, element: &Element, value: &str) -> bool {
        self.look.view.element(element).is_some_and(|now| now.value.as_deref() == Some(value))
    }

    /// The mark to press so that a control gets a value. Nothing if it has that value already.
    fn mark_of(&self, element: &Element, value: &str) -> Option<Point> {
        let now = self.look.view.element(element).filter(|now| now.value.as_deref().is_some_and(|now| now != value))?;
        let Some(options) = now.settings.get("options") else { return Some(now.area.centre()) };
        serde_json::from_value::<Rect>(options[value].clone()).ok().map(Rect::centre)
    }

    fn set_back(&mut self, element: &Element, value: &str) -> Result<(), Stop> {
        if let Some(mark) = self.mark_of(element, value) {
            self.touch(&Gesture::Tap(mark), None, Some(self.position.screen))?;
            self.arrive(None)?;
        }
        if !self.has_value(element, value) {
            self.record
                .not_set_back
                .push(format!("{} > {}", self.record.screens[self.position.screen].name, element.name));
        }
        Ok(())
    }
}
