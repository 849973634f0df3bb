//! Carries out TEMA keywords, such as `kw_VerifyText 'Inbox'`, on the devices of a rig.

use std::sync::Arc;
use std::time::Duration;

use super::arguments::{Argument, arguments, object_and_number};
use crate::base::{Clock, Interrupt, Mode, Point, Problem, Stop, Value, Verdict, choices, name_key, yes_or_no};
use crate::device::step_result::{StepResult, passing};
use crate::device::{Device, FrameQuery, Observation};
use crate::gui_map::{GuiMap, Locator, Object};
use crate::rig::Gesture;
use crate::wrappers::{LONG_PRESS, Wrappers, type_text};

const KEYWORDS: [&str; 21] = [
    "TapCoordinate",
    "LongTapCoordinate",
    "TapObject",
    "LongTapObject",
    "SelectFromList",
    "SelectFromMenu",
    "Drag",
    "TouchScroll",
    "Type",
    "PressKey",
    "PressHardKey",
    "LongPressKey",
    "VerifyText",
    "WaitText",
    "ObjectVisible",
    "WaitObject",
    "LaunchApp",
    "SetTarget",
    "Delay",
    "UpdateScreen",
    "IsTrue",
];
/// How long TEMA waits where a keyword gives no time.
const WAIT_S: f64 = 10.0;

pub struct Target {
    pub name: String,
    pub map: Arc<GuiMap>,
    pub device: Device,
}

pub struct KeywordRunner<'a> {
    pub targets: Vec<Target>,
    pub current: usize,
    pub wrappers: &'a Wrappers,
    /// The objects that lead to an app; the last takes its name. If there are none, its name is tapped on the home screen.
    pub launch: &'a [String],
    pub clock: Clock,
    pub interrupt: Interrupt,
}

/// Where a touch goes.
enum Spot {
    At(Point),
    On(Box<Locator>),
}

impl Spot {
    fn find(&self, device: &mut Device) -> StepResult<Point> {
        match self {
            Spot::At(point) => Ok(*point),
            Spot::On(locator) => Ok(device.find(locator)?.centre()),
        }
    }
}

impl Target {
    /// An object of the map, as `Screen.Object` or by a name that only one screen has.
    pub fn object(&self, name: &str) -> Result<Arc<Object>, Problem> {
        if let Some((Ok(screen), object)) =
            name.split_once('.').map(|(screen, object)| (self.map.screen(screen), object))
        {
            return screen.object(object);
        }
        match &self.map.screens.iter().filter_map(|screen| screen.object(name).ok()).collect::<Vec<_>>()[..] {
            [only] => Ok(only.clone()),
            found => Err(Problem::new(format!("the GUI map has {} objects called \"{name}\"", found.len()))
                .help("name one as Screen.Object, or put a text of the screen in single quotes")),
        }
    }

    fn locator(&self, argument: &Argument) -> Result<Locator, Problem> {
        match argument.is_quoted {
            true => {
                Ok(Locator { in_phrase: argument.is_partial.then_some(true), ..Locator::by_text(&argument.text, None) })
            }
            false => Ok(self.object(&argument.text)?.locator.clone()),
        }
    }

    fn point(&self, x: &Argument, y: &Argument) -> Result<Point, Problem> {
        let point = Point::new(x.number()?, y.number()?);
        let outside = || {
            Problem::new(format!("{}, {} is not on the screen", x.text, y.text)).help("count in the GUI map's pixels")
        };
        self.device.whole_screen().holds(point).then_some(point).ok_or_else(outside)
    }

    fn spot(&self, arguments: &[Argument]) -> Result<Spot, Problem> {
        match arguments {
            [x, y] => self.point(x, y).map(Spot::At),
            [object] => Ok(Spot::On(self.locator(object)?.into())),
            _ => Err(Problem::new("a place is x,y or an object")),
        }
    }

    /// The number is how long a long tap lasts, or how often another is made.
    fn tap(&mut self, keyword: &str, spot: &[Argument], number: Option<&Argument>) -> StepResult<Verdict> {
        let (hold, times) = match keyword.starts_with("Long") {
            true => (Some(number.map_or(Ok(LONG_PRESS), Argument::hold)?), 1),
            false => (None, number.map_or(Ok(1), Argument::times)?),
        };
        let spot = self.spot(spot)?;
        self.act(None, |device| {
            let at = spot.find(device)?;
            (0..times)
                .try_for_each(|_| device.touch(hold.map_or(Gesture::Tap(at), |hold| Gesture::LongPress(at, hold))))
        })
    }

    fn drag(&mut self, arguments: &[Argument]) -> StepResult<Verdict> {
        let arrow = arguments.iter().position(|argument| argument.is_before_arrow);
        let (from, to) = arguments.split_at(arrow.map_or(arguments.len() / 2, |before| before + 1));
        let (from, to) = (self.spot(from)?, self.spot(to)?);
        self.act(None, |device| {
            let drag = Gesture::Drag(from.find(device)?, to.find(device)?);
            device.touch(drag)
        })
    }

    fn await_object(&mut self, object: &Argument, timeout_s: Option<f64>) -> StepResult<Verdict> {
        let locator = self.locator(object)?;
        if !locator.has_own_look() {
            let what = format!("the map knows \"{}\" only by its place, so it cannot be seen to be there", object.text);
            return Err(Problem::new(what).help("name an object that has a text or an icon").into());
        }
        self.act(timeout_s, |device| {
            device.observe(device.look_for(&locator), |query| query.locate_any(&locator)).map(drop)
        })
    }

    fn act(
        &mut self,
        timeout_s: Option<f64>,
        action: impl FnOnce(&mut Device) -> StepResult<()>,
    ) -> StepResult<Verdict> {
        let object = Object { timeout_s, ..Object::default() };
        Ok(self.device.step(&object, |device| action(device).map(|()| Verdict::passed()))?)
    }

    fn verify(&mut self, text: &Argument, within: Option<&Argument>, timeout_s: Option<f64>) -> StepResult<Verdict> {
        let within = within.filter(|within| within.is_quoted || within.text != "root");
        let place = within.map(|within| self.locator(within)).transpose()?;
        self.act(timeout_s, |device| {
            let area = place.map_or(Ok(device.whole_screen()), |place| device.find(&place))?;
            device.observe(Observation::over(area), |query| match text.is_partial {
                true => holds_part(query, &text.text),
                false => passing(Verdict::compared(!query.text_places(&text.text, area)?.is_empty(), "")).map(drop),
            })
        })
    }
}

fn holds_part(query: &mut FrameQuery, part: &str) -> StepResult<()> {
    let (wanted, lines) = (Value::Contains(part.into()), query.words(query.area));
    let verdict = match lines.iter().filter(|line| wanted.accepts(&line.text)).map(|line| line.sure).max() {
        Some(true) => return Ok(()),
        Some(false) => Verdict::unreadable(format!("\"{part}\" may be on the screen, but cannot be read for certain")),
        None => Verdict::failed(format!("\"{part}\" is not on the screen")),
    };
    Err(verdict.into())
}

impl KeywordRunner<'_> {
    pub fn perform(&mut self, line: &str) -> Result<Verdict, Stop> {
        let verdict = crate::device::step_result::caught(self.attempt(line))?.unwrap_or_else(|verdict| verdict);
        // The test engine must not get TRUE for a tap that is still queued.
        self.targets[self.current].device.finish_touches()?;
        Ok(verdict)
    }

    fn attempt(&mut self, line: &str) -> StepResult<Verdict> {
        let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (name, arguments) = (name.strip_prefix("kw_").unwrap_or(name), arguments(rest.trim()));
        let keyword = KEYWORDS.into_iter().find(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let help = choices(name, KEYWORDS);
            Problem::new(format!("the adapter has no keyword \"{name}\"")).help(help)
        })?;
        let target = &mut self.targets[self.current];
        match (keyword, &arguments[..]) {
            ("TapCoordinate" | "LongTapCoordinate", [_, _] | [_, _, _]) => {
                target.tap(keyword, &arguments[..2], arguments.get(2))
            }
            ("SelectFromList", [_, taps]) if taps.text == "true" => target.tap(keyword, &arguments[..1], None),
            ("SelectFromList" | "SelectFromMenu", [_]) => target.tap(keyword, &arguments, None),
            ("TapObject" | "LongTapObject", all) if let Some((object, number)) = object_and_number(all) => {
                target.tap(keyword, std::slice::from_ref(object), number)
            }
            ("Drag" | "TouchScroll", all) => target.drag(all),
            ("Type", [text]) => {
                let mut objects = target.map.screens.iter().flat_map(|screen| &screen.objects);
                let field = objects.find(|object| object.capabilities.keyboard.is_some()).cloned().unwrap_or_default();
                target.act(None, |device| type_text(device, &field, &text.text))
            }
            ("PressKey" | "PressHardKey", [key, times @ ..]) if times.len() <= 1 => {
                let (key, times) = (name_key(&key.text), times.first().map_or(Ok(1), Argument::times)?);
                target.act(None, |device| (0..times).try_for_each(|_| device.touch(Gesture::HardKey(key.clone()))))
            }
            ("LongPressKey", [key, time @ ..]) if time.len() <= 1 => {
                let hold = time.first().map_or(Ok(LONG_PRESS), Argument::hold)?;
                target.act(None, |device| device.touch(Gesture::HeldKey(name_key(&key.text), hold)))
            }
            ("VerifyText", [text, within @ ..]) if within.len() <= 1 => target.verify(text, within.first(), None),
            ("WaitText", [text, time, within @ ..]) if time.is_number() && within.len() <= 1 => {
                target.verify(text, within.first(), Some(time.seconds()?))
            }
            ("WaitText", [text, within @ ..]) if within.len() <= 1 => target.verify(text, within.first(), Some(WAIT_S)),
            ("ObjectVisible" | "WaitObject", all) if let Some((object, time)) = object_and_number(all) => {
                let usual = (keyword == "WaitObject").then_some(WAIT_S);
                target.await_object(object, time.map(Argument::seconds).transpose()?.or(usual))
            }
            ("LaunchApp", [app]) => self.launch(app.app()?),
            ("SetTarget", [name]) => self.set_target(&name.text),
            ("Delay", [time]) => {
                self.clock.wait(Duration::from_secs_f64(time.seconds()?), &self.interrupt)?;
                Ok(Verdict::passed())
            }
            ("UpdateScreen", []) => Ok(Verdict::passed()),
            ("IsTrue", [value]) => Ok(Verdict::compared(yes_or_no(&value.text)?, &value.text)),
            _ => Err(Problem::new(format!("{keyword} cannot take these {} arguments", arguments.len())).into()),
        }
    }

    fn launch(&mut self, app: &str) -> StepResult<Verdict> {
        let target = &mut self.targets[self.current];
        let Some((list, buttons)) = self.launch.split_last() else {
            let name = Locator::by_text(app, None);
            return target
                .act(None, |device| device.touch(Gesture::HardKey("home".into())).and_then(|()| device.press(&name)));
        };
        for (name, value) in buttons.iter().map(|button| (button, "Y")).chain([(list, app)]) {
            let action = self.wrappers.compile(&target.object(name)?, Mode::Set, &Value::Literal(value.into()))?;
            passing(action.run(&mut target.device)?)?;
        }
        Ok(Verdict::passed())
    }

    fn set_target(&mut self, name: &str) -> StepResult<Verdict> {
        let names = || self.targets.iter().map(|target| target.name.as_str());
        self.current = names().position(|known| name_key(known) == name_key(name)).ok_or_else(|| {
            Problem::new(format!("the rig has no device \"{name}\""))
                .help(format!("it has {}", names().collect::<Vec<_>>().join(", ")))
        })?;
        // What was pressed on one device may have changed the other.
        self.targets[self.current].device.forget();
        Ok(Verdict::passed())
    }
}
