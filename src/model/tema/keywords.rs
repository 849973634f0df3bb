//! Carries out TEMA keywords, such as `kw_VerifyText 'Inbox'`, on the devices of a rig.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use regex::Regex;

use crate::base::{
    Clock, Interrupt, Mode, Point, Problem, Settings, Stop, Value, Verdict, choices, name_key, yes_or_no,
};
use crate::device::step_result::{StepResult, passing};
use crate::device::{Device, FrameQuery, Observation};
use crate::gui_map::{GuiMap, Locator, Object};
use crate::rig::Gesture;
use crate::wrappers::{LONG_PRESS, Wrappers, type_text};

const KEYWORDS: [&str; 19] = [
    "TapCoordinate",
    "LongTapCoordinate",
    "TapObject",
    "LongTapObject",
    "SelectFromList",
    "SelectFromMenu",
    "Drag",
    "Type",
    "PressKey",
    "PressHardKey",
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
const MAX_TAPS: f32 = 100.0;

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

struct Argument {
    text: String,
    is_quoted: bool,
    is_partial: bool,
}

/// Commas or `-->` separate them. A quoted text ends at the last quote before a separator, so it may hold apostrophes.
fn arguments(text: &str) -> Vec<Argument> {
    static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\s*(?:(?<partial>(?i:partial):)?\s*'(?<quoted>.*?)'|(?<bare>.+?))\s*(?:,|-->|$)")
            .expect("a valid pattern")
    });
    let argument = |found: regex::Captures| Argument {
        text: found.name("quoted").or(found.name("bare")).map_or("", |text| text.as_str()).into(),
        is_quoted: found.name("quoted").is_some(),
        is_partial: found.name("partial").is_some(),
    };
    ARGUMENT.captures_iter(text).map(argument).collect()
}

impl Argument {
    fn number(&self) -> Result<f32, Problem> {
        let number = self.text.parse().ok().filter(|number: &f32| number.is_finite() && *number >= 0.0);
        number.ok_or_else(|| Problem::new(format!("\"{}\" is no number from 0 up", self.text)))
    }

    fn seconds(&self) -> Result<f64, Problem> {
        let seconds = f64::from(self.number()?).max(0.001);
        Settings::validate_timeout(seconds).map(|()| seconds)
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
            true => Ok(Locator { in_phrase: argument.is_partial, ..Locator::by_text(&argument.text, None) }),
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

    fn act(
        &mut self,
        timeout_s: Option<f64>,
        action: impl FnOnce(&mut Device) -> StepResult<()>,
    ) -> StepResult<Verdict> {
        let object = Object { timeout_s, ..Object::default() };
        Ok(self.device.step(&object, |device| action(device).map(|()| Verdict::passed()))?)
    }

    fn verify(&mut self, text: &Argument, within: Option<&Argument>, timeout_s: Option<f64>) -> StepResult<Verdict> {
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
        let press =
            |at| if keyword.starts_with("Long") { Gesture::LongPress(at, LONG_PRESS) } else { Gesture::Tap(at) };
        match (keyword, &arguments[..]) {
            ("TapCoordinate" | "LongTapCoordinate", [x, y, times @ ..]) if times.len() <= 1 => {
                let (at, times) = (target.point(x, y)?, taps(keyword, times)?);
                target.act(None, |device| (0..times).try_for_each(|_| device.touch(press(at))))
            }
            ("TapObject" | "LongTapObject" | "SelectFromList" | "SelectFromMenu", [object, times @ ..])
                if times.len() <= 1 =>
            {
                let (locator, times) = (target.locator(object)?, taps(keyword, times)?);
                target.act(None, |device| {
                    let at = device.find(&locator)?.centre();
                    (0..times).try_for_each(|_| device.touch(press(at)))
                })
            }
            ("Drag", [x0, y0, x1, y1]) => {
                let drag = Gesture::Drag(target.point(x0, y0)?, target.point(x1, y1)?);
                target.act(None, |device| device.touch(drag))
            }
            ("Drag", [from, to]) => {
                let (from, to) = (target.locator(from)?, target.locator(to)?);
                target.act(None, |device| {
                    let drag = Gesture::Drag(device.find(&from)?.centre(), device.find(&to)?.centre());
                    device.touch(drag)
                })
            }
            ("Type", [text]) => {
                let mut objects = target.map.screens.iter().flat_map(|screen| &screen.objects);
                let field = objects.find(|object| object.capabilities.keyboard.is_some()).cloned().unwrap_or_default();
                target.act(None, |device| type_text(device, &field, &text.text))
            }
            ("PressKey" | "PressHardKey", [key]) => {
                target.act(None, |device| device.touch(Gesture::HardKey(name_key(&key.text))))
            }
            ("VerifyText", [text, within @ ..]) if within.len() <= 1 => target.verify(text, within.first(), None),
            ("WaitText", [text, time @ ..]) if time.len() <= 1 => {
                target.verify(text, None, time.first().map(Argument::seconds).transpose()?)
            }
            ("ObjectVisible" | "WaitObject", [object, time @ ..]) if time.len() <= 1 => {
                let locator = target.locator(object)?;
                if !locator.has_own_look() {
                    let problem = Problem::new(format!(
                        "the map knows \"{}\" only by its place, so it cannot be seen to be there",
                        object.text
                    ));
                    return Err(problem.help("name an object that has a text or an icon").into());
                }
                let timeout_s = time.first().map(Argument::seconds).transpose()?;
                target.act(timeout_s, |device| {
                    device.observe(device.look_for(&locator), |query| query.locate_any(&locator)).map(drop)
                })
            }
            ("LaunchApp", [app]) => self.launch(app),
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

    fn launch(&mut self, app: &Argument) -> StepResult<Verdict> {
        let target = &mut self.targets[self.current];
        let Some((list, buttons)) = self.launch.split_last() else {
            let name = Locator::by_text(&app.text, None);
            return target
                .act(None, |device| device.touch(Gesture::HardKey("home".into())).and_then(|()| device.press(&name)));
        };
        for (name, value) in buttons.iter().map(|button| (button, "Y")).chain([(list, app.text.as_str())]) {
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

/// For a long tap, TEMA's number is a duration. It is ignored, and the usual duration is used.
fn taps(keyword: &str, times: &[Argument]) -> Result<u32, Problem> {
    match times.first().filter(|_| keyword.starts_with("Tap")).map_or(Ok(1.0), Argument::number)? {
        times @ ..=MAX_TAPS => Ok(times as u32),
        _ => Err(Problem::new(format!("a keyword taps at most {MAX_TAPS} times"))),
    }
}
