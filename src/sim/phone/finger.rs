//! Recognises taps, long presses, drags and flings in the finger's positions.

use std::time::Duration;

use rhai::Dynamic;

use super::Phone;
use super::description::Shape;
use super::draw::{ROW_HEIGHT, cells, track};
use super::logic::Shown;
use super::touch::{Fling, Touch};
use crate::base::{Point, Time};

/// A finger that wanders less than this has not moved.
const SLOP: f32 = 10.0;
const LONG_PRESS: Duration = Duration::from_millis(500);
const DOUBLE_TAP: Duration = Duration::from_millis(400);
/// A finger that has rested this long flings nothing.
const REST: Duration = Duration::from_millis(60);
/// A flung list glides at one speed for this long, in pixels a second.
const GLIDE: (Duration, f32) = (Duration::from_millis(2500), 500.0);

fn takes_touches(shown: &Shown) -> bool {
    let widget = &shown.widget;
    matches!(widget.shape, Shape::Panel | Shape::List)
        || [&widget.tap, &widget.hold, &widget.swipe].iter().any(|script| script.is_some())
}

impl Phone {
    pub(super) fn finger_at(&mut self, at: Point, now: Time) {
        let shown = self.logic.shown();
        self.fling = None;
        let touch = self.touch.get_or_insert_with(|| {
            let widget = shown.iter().rev().find(|shown| takes_touches(shown) && shown.widget.area.holds(at));
            Touch { widget: widget.map(|shown| shown.id), start: (at, now), last: (at, now), moved: false }
        });
        let (from, _) = touch.last;
        if at.distance(from) > 0.2 {
            touch.last = (at, now);
        }
        touch.moved |= at.distance(touch.start.0) > SLOP;
        let list = shown.iter().find(|shown| Some(shown.id) == touch.widget && shown.widget.shape == Shape::List);
        if let Some(list) = list.filter(|_| touch.moved) {
            let step = from.y - touch.last.0.y;
            self.scroll(list, self.scrolled(list) + step);
        }
    }

    pub(super) fn finger_up(&mut self, now: Time) {
        let (shown, Some(touch)) = (self.logic.shown(), self.touch.take()) else { return };
        let Some(shown) = shown.iter().find(|shown| Some(shown.id) == touch.widget && shown.enabled) else { return };
        let ((start, down), (end, last_move), widget) = (touch.start, touch.last, &shown.widget);
        let script = match widget.shape {
            Shape::Slider => &widget.tap,
            Shape::List if touch.moved && now - last_move < REST => {
                let mut fact = |name| self.logic.evaluate(name).as_int().unwrap_or_default() as f32;
                let (frames_a_second, stall) = (fact("frame_rate!()"), fact("stall_ms!()") / 1000.0);
                let (direction, start) = ((start.y - end.y).signum(), (self.scrolled(shown), now));
                self.fling = Some(Fling { list: shown.id, start, direction, frames_a_second, stall });
                return;
            }
            _ if touch.moved => &widget.swipe,
            _ if now - down >= LONG_PRESS && widget.hold.is_some() => &widget.hold,
            _ => &widget.tap,
        };
        let double = self.last_tap.replace(now).is_some_and(|before| now - before < DOUBLE_TAP);
        if let (Some(script), Some(item)) = (script, self.item_at(shown, end)) {
            let distance = |pixels: f32| Dynamic::from_int(pixels as i64);
            let given = [
                ("item", item),
                ("double", double.into()),
                ("dx", distance(end.x - start.x)),
                ("dy", distance(end.y - start.y)),
            ];
            self.logic.react(script, given, now);
        }
    }

    /// Nothing where a list or a grid has no item.
    fn item_at(&self, shown: &Shown, at: Point) -> Option<Dynamic> {
        let area = shown.widget.area;
        let index = match shown.widget.shape {
            Shape::Slider => {
                let share = ((at.x - track(area).x) / track(area).width).clamp(0.0, 1.0);
                return Some(Dynamic::from_int((share * 100.0).round() as i64));
            }
            Shape::List => ((at.y - area.y + self.scrolled(shown)) / ROW_HEIGHT) as usize,
            Shape::Keys | Shape::Cells => cells(shown).position(|cell| cell.holds(at))?,
            _ => return Some(Dynamic::UNIT),
        };
        shown.items.get(index).filter(|(item, _)| !item.is_empty()).map(|(item, _)| item.into())
    }

    fn scrolled(&self, list: &Shown) -> f32 {
        self.scrolled.get(&list.id).copied().unwrap_or_default()
    }

    fn scroll(&mut self, list: &Shown, to: f32) {
        let most = (list.items.len() as f32 * ROW_HEIGHT - list.widget.area.height).max(0.0);
        self.scrolled.insert(list.id, to.clamp(0.0, most));
    }

    /// Moves a flung list to where its latest frame has it.
    pub(super) fn glide(&mut self, now: Time) {
        let shown = self.logic.shown();
        let Some(fling) = self.fling.take() else { return };
        let Some(list) = shown.iter().find(|shown| shown.id == fling.list) else { return };
        let elapsed = (now - fling.start.1).min(GLIDE.0).as_secs_f32();
        let elapsed = if (1.0..1.0 + fling.stall).contains(&elapsed) { 1.0 } else { elapsed };
        let drawn = (elapsed * fling.frames_a_second).floor() / fling.frames_a_second;
        self.scroll(list, fling.start.0 + fling.direction * GLIDE.1 * drawn);
        self.fling = Some(fling).filter(|fling| now - fling.start.1 < GLIDE.0);
    }
}
