//! Describes where to look on the screen, and for what purpose.

use crate::base::Rect;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// A verdict depends on it.
    Check,
    /// It decides what to press. It waits for the device only if nothing in the area has changed since the touch.
    Aim,
    /// Like `Aim`, but it never waits for a change.
    AimAtOnce,
    /// It judges the first still picture once, whatever the result is.
    Glance,
    /// It checks something that comes and goes, so every frame since the touch counts.
    Transient,
    /// It confirms that the screen is alive, which a moving picture shows too.
    Liveness,
}

#[derive(Clone, Copy)]
pub struct Observation {
    pub area: Rect,
    pub(super) purpose: Purpose,
    /// The area holds more than the object, so something else in it may never stand still.
    pub(super) wide: bool,
    /// The area is a field that can show a text cursor.
    pub(super) caret: bool,
    /// A negative result counts on any screen, even on a blank one.
    pub(super) any_screen: bool,
}

impl Observation {
    /// Looks at a box that the object fills.
    pub fn at(area: Rect) -> Observation {
        Observation { area, purpose: Purpose::Check, wide: false, caret: false, any_screen: false }
    }

    /// Looks over an area that holds the object somewhere.
    pub fn over(area: Rect) -> Observation {
        Observation { wide: true, ..Observation::at(area) }
    }

    pub fn to_aim(self) -> Observation {
        self.with_purpose(Purpose::Aim)
    }

    pub fn to_aim_at_once(self) -> Observation {
        self.with_purpose(Purpose::AimAtOnce)
    }

    pub(super) fn with_purpose(self, purpose: Purpose) -> Observation {
        Observation { purpose, ..self }
    }

    pub(super) fn on_any_screen(self) -> Observation {
        Observation { any_screen: true, ..self }
    }

    pub(super) fn gives_verdict(self) -> bool {
        matches!(self.purpose, Purpose::Check | Purpose::Transient)
    }
}
