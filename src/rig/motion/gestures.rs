//! Plans the moves that make a gesture. The motion limits check all of them afterwards.

use std::time::Duration;

use super::limits::{DeviceZone, MotionLimits, MoveStep};
use super::robot_info::AxisLimits;
use crate::base::{Point, Problem, Size};
use crate::rig::config::{hard_keys, named};
use crate::rig::geometry::coordinates::{BedMm, Tip};
use crate::rig::screen::Gesture;

/// Taught corners are a little off, so touches keep this far from the edge.
const EDGE_MM: f64 = 0.5;
/// Touch panels may ignore a shorter contact.
const SHORTEST_TOUCH: Duration = Duration::from_millis(40);
const KEY_PRESS: Duration = Duration::from_millis(100);
/// A drag rests this long before it lifts, so that the device measures no speed.
const DRAG_REST: Duration = Duration::from_millis(150);
const DRAG_MM_S: f64 = 80.0;
pub const SWIPE_MM_S: f64 = 200.0;
/// A swipe rises over this much of its way, so gently that it need not slow down.
const TAKE_OFF_MM: f64 = 12.0;

/// A gesture: from `start`, one stroke after the other.
pub struct Press {
    pub start: Tip,
    pub strokes: Vec<Vec<MoveStep>>,
}

pub fn validate(point: Point, size: Size) -> Result<(), Problem> {
    if size.rect().holds(point) {
        return Ok(());
    }
    Err(Problem::new(format!("the point [{:.0}, {:.0}] is not on the screen", point.x, point.y))
        .help(format!("the GUI map's size is {} by {}", size.width, size.height)))
}

pub fn press(gesture: &Gesture, zone: &DeviceZone, size: Size, axis_limits: &AxisLimits) -> Result<Press, Problem> {
    let surface = |at: BedMm| at.at_height(zone.plane.height(at));
    let on_glass =
        |point| validate(point, size).map(|()| surface(zone.plane.inset(zone.plane.to_bed(point, size), EDGE_MM)));
    let hover = |touch: Tip| touch.at.at_height(touch.z + zone.hover_mm);
    let deep = |touch: Tip| touch.at.at_height(touch.z - zone.press_mm);
    let held = |touch: Tip, span: Duration| {
        // Braking and reversing below the surface is a long enough touch, unless the robot is very quick.
        let dwell = span.saturating_sub(axis_limits.rising(zone.press_mm) * 2);
        let dwell = (!dwell.is_zero()).then_some(MoveStep::Dwell(dwell.max(Duration::from_millis(10))));
        [MoveStep::Rapid(deep(touch))]
            .into_iter()
            .chain(dwell)
            .chain([MoveStep::Rapid(hover(touch))])
            .collect::<Vec<_>>()
    };
    let taps = |touch: Tip, span, count| Press { start: hover(touch), strokes: vec![held(touch, span); count] };
    let slide = |from: Tip, rest: &[MoveStep]| Press {
        start: hover(from),
        strokes: vec![[&[MoveStep::Rapid(deep(from))], rest].concat()],
    };
    let key = |name: &str| {
        named(&zone.keys, name).copied().ok_or_else(|| {
            Problem::new(format!("the rig file teaches no key \"{name}\"")).help("add it to the device's `keys`")
        })
    };
    Ok(match gesture {
        &Gesture::Tap(point) => taps(on_glass(point)?, SHORTEST_TOUCH, 1),
        &Gesture::DoubleTap(point) => taps(on_glass(point)?, SHORTEST_TOUCH, 2),
        &Gesture::LongPress(point, span) => taps(on_glass(point)?, span.max(SHORTEST_TOUCH), 1),
        Gesture::HardKey(name) => taps(key(name)?, KEY_PRESS, 1),
        Gesture::HeldKey(name, span) => taps(key(name)?, KEY_PRESS.max(*span), 1),
        Gesture::TypeText(_) | Gesture::ClearText(_) => return Err(hard_keys::cannot_type()),
        &Gesture::Drag(from, to) => {
            let to = on_glass(to)?;
            slide(
                on_glass(from)?,
                &[MoveStep::Glide(deep(to), DRAG_MM_S), MoveStep::Dwell(DRAG_REST), MoveStep::Rapid(hover(to))],
            )
        }
        &Gesture::Swipe(from, to) => {
            let (from, to) = (on_glass(from)?, on_glass(to)?);
            let way = to.at - from.at;
            let ramp = way * (TAKE_OFF_MM / way.length()).min(0.5);
            // The ramp leaves the glass at `to`, if the screen has room for the rest of it.
            let share = zone.press_mm / (zone.press_mm + zone.hover_mm);
            let end = zone.plane.inset(to.at + ramp * (1.0 - share), EDGE_MM);
            let take_off = zone.plane.inset(end - ramp, EDGE_MM);
            slide(from, &[deep(surface(take_off)), hover(surface(end))].map(|to| MoveStep::Glide(to, SWIPE_MM_S)))
        }
    })
}

/// Plans a path above the glass. It is straight where that is safe, and otherwise goes at the travel height.
pub fn route(limits: &MotionLimits, from: Tip, to: Tip) -> Vec<Tip> {
    let aloft = |tip: Tip| tip.at.at_height(tip.z.max(limits.safe_z));
    // Coming in over a screen's edge, the finger sinks on its way, if the slope is gentle enough not to slow it.
    let approach = || {
        let on_the_way =
            (1..20).map(|step| (from.at + (to.at - from.at) * (f64::from(step) / 20.0)).at_height(limits.safe_z));
        let mut gentle = on_the_way.filter(|top| to.z < top.z && (to.at - top.at).length() > 8.0 * (top.z - to.z));
        gentle.find(|&top| from.z <= limits.safe_z && limits.is_airborne(top, to)).unwrap_or(aloft(to))
    };
    let mut way = if limits.is_airborne(from, to) { vec![from, to] } else { vec![from, aloft(from), approach(), to] };
    way.dedup();
    way.split_off(1)
}
