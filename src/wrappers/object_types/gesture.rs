//! The type `gesture` taps, holds, drags or swipes. The map or the cell says which.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use crate::base::{Point, Problem, Rect, name_key};
use crate::device::Device;
use crate::device::step_result::StepResult;
use crate::gui_map::{Object, SettingsReader};
use crate::rig::Gesture;
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult};
use crate::wrappers::cell::{CellInput, Compiled, needs, placed};
use crate::wrappers::wrapper::ObjectKind;

pub const GESTURE: BuiltIn = BuiltIn {
    name: "gesture",
    kind: ObjectKind::Navigation,
    hint: "Y; or tap, double tap, long press, swipe left, drag up",
    read,
};

/// Phones need about half a second for a long press.
pub const LONG_PRESS: Duration = Duration::from_millis(900);

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum GestureKind {
    Tap,
    DoubleTap,
    LongPress,
    Drag,
    Swipe,
}

/// Across and down, each -1, 0 or 1.
type Direction = (f32, f32);

struct GestureArea {
    gesture: Option<GestureKind>,
    from: Option<Point>,
    to: Option<Point>,
    hold: Duration,
}

fn read(_: &Object, settings: &mut SettingsReader) -> ControlResult {
    Ok(Arc::new(GestureArea {
        gesture: settings.get("gesture")?,
        from: settings.placed("from")?,
        to: settings.placed("to")?,
        hold: settings.get::<u16>("hold_ms")?.map_or(LONG_PRESS, |ms| Duration::from_millis(ms.into())),
    }))
}

impl Control for GestureArea {
    fn validate(&self, object: &Object) -> Result<(), Problem> {
        if matches!(self.gesture, Some(GestureKind::Drag | GestureKind::Swipe)) {
            needs(object, self.to.is_some(), "to = [x, y], where it ends")?;
        }
        if self.from.is_some() { Ok(()) } else { placed(object) }
    }

    /// If the map describes the gesture, the cell says yes or no. Otherwise the cell names the gesture.
    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        let (kind, direction) = self.gesture.map_or_else(|| named_gesture(cell.text()?), |kind| Ok((kind, None)))?;
        cell.press_if(self.gesture.is_none() || cell.yes()?, move |device, object| {
            let (from, to) = self.ends(device, object, direction)?;
            device.touch(match kind {
                GestureKind::Tap => Gesture::Tap(from),
                GestureKind::DoubleTap => Gesture::DoubleTap(from),
                GestureKind::LongPress => Gesture::LongPress(from, self.hold),
                GestureKind::Drag => Gesture::Drag(from, to),
                GestureKind::Swipe => Gesture::Swipe(from, to),
            })
        })
    }
}

impl GestureArea {
    /// Where the gesture starts and ends.
    fn ends(&self, device: &mut Device, object: &Object, direction: Option<Direction>) -> StepResult<(Point, Point)> {
        let area = match self.from {
            Some(from) if direction.is_none() || object.locator.is_blank() => Rect::around(from, 0.0, 0.0),
            _ => device.find(&object.locator)?,
        };
        let centre = area.centre();
        let Some((across, down)) = direction else { return Ok((centre, self.to.unwrap_or(centre))) };
        // An object that is found by its text is too small to swipe within.
        let reach = if object.locator.fixed().is_some() { area } else { device.whole_screen() };
        let way = Rect::around(centre, reach.width, reach.height).clipped(device.whole_screen().grown(-4.0));
        let end = |sign: f32| way.at(0.5 + sign * across * 0.35, 0.5 + sign * down * 0.35);
        let straight = |at: Point| if across == 0.0 { Point::new(centre.x, at.y) } else { Point::new(at.x, centre.y) };
        Ok((if reach == area { end(-1.0) } else { centre }, straight(end(1.0))))
    }
}

fn named_gesture(text: &str) -> Result<(GestureKind, Option<Direction>), Problem> {
    let words = name_key(&text.replace('-', " "));
    let (verb, rest) = words.split_once(' ').unwrap_or((&words, ""));
    let ways = [("left", (-1.0, 0.0)), ("right", (1.0, 0.0)), ("up", (0.0, -1.0)), ("down", (0.0, 1.0))];
    let toward = ways.into_iter().find(|(name, _)| *name == rest).map(|(_, way)| way);
    match (verb, rest, toward) {
        ("tap", "", _) => Ok((GestureKind::Tap, None)),
        ("double", "tap", _) => Ok((GestureKind::DoubleTap, None)),
        ("long", "press", _) => Ok((GestureKind::LongPress, None)),
        ("drag", _, Some(_)) => Ok((GestureKind::Drag, toward)),
        ("swipe", _, Some(_)) => Ok((GestureKind::Swipe, toward)),
        _ => Err(Problem::new(format!("\"{text}\" is no gesture"))
            .help("write tap, double tap or long press; or swipe or drag, and then left, right, up or down")),
    }
}
