//! Provides a scripted device on a simulated clock, and runs cells on it as the runner does.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use ab_glyph::{Font, FontRef, ScaleFont};
use image::RgbImage;

use crate::base::{Clock, Interrupt, Mode, Outcome, Point, Project, Rect, Settings, Stop, Time, Value, Verdict};
use crate::device::Device;
use crate::gui_map::{GuiMap, Object};
use crate::rig::{Feed, FrameSource, Gesture, Lift, PositionCheck, TimedPicture, TouchInput};
use crate::vision::{Picture, Reader};
use crate::wrappers::Wrappers;

const FRAME_PERIOD: Duration = Duration::from_millis(50);

/// A screen of 320 by 240 pixels.
#[derive(Clone)]
pub struct Page(RgbImage);

impl Page {
    pub fn of(grey: u8) -> Page {
        Page(RgbImage::from_pixel(320, 240, [grey; 3].into()))
    }

    /// A white page with the title "Settings" at its bottom right.
    pub fn titled() -> Page {
        Page::of(255).text(200, 225, "Settings")
    }

    /// Draws from the left end of the baseline.
    pub fn text(mut self, x: u16, y: u16, text: &str) -> Page {
        let font = FontRef::try_from_slice(include_bytes!("../../sim/phone/data/NotoSans-Regular.ttf")).unwrap();
        let (font, mut x) = (font.as_scaled(30.0), f32::from(x));
        for mut glyph in text.chars().map(|character| font.scaled_glyph(character)) {
            glyph.position = ab_glyph::point(x, y.into());
            x += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, ink| {
                if let Some(pixel) = self.0.get_pixel_mut_checked(corner.x as u32 + x, corner.y as u32 + y) {
                    pixel.0 = pixel.0.map(|level| (f32::from(level) * (1.0 - ink)) as u8);
                }
            });
        }
        self
    }

    /// Turns black into this grey.
    pub fn lightened(mut self, grey: u8) -> Page {
        self.0.iter_mut().for_each(|level| *level = grey + (u16::from(*level) * u16::from(255 - grey) / 255) as u8);
        self
    }

    pub fn fill(mut self, [left, top, width, height]: [u32; 4], colour: [u8; 3]) -> Page {
        (left..left + width).for_each(|x| (top..top + height).for_each(|y| self.0[(x, y)] = colour.into()));
        self
    }
}

/// What the script of a device knows.
pub struct Moment {
    pub touches: Vec<Point>,
    /// What was typed directly, with `<` for a backspace.
    pub keys: String,
    /// Seconds since the last touch, or since the start.
    pub age: f64,
}

#[derive(Default)]
struct Touches(Vec<Point>, Option<Time>, String);

struct ScriptedScreen {
    script: Box<dyn Fn(&Moment) -> Page>,
    touches: Rc<RefCell<Touches>>,
    clock: Clock,
    last: Option<Picture>,
}

impl TouchInput for ScriptedScreen {
    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        self.clock.sleep(FRAME_PERIOD);
        let Touches(points, lifted, keys) = &mut *self.touches.borrow_mut();
        match gesture {
            Gesture::TypeText(text) => keys.push_str(text),
            Gesture::ClearText(count) => keys.push_str(&"<".repeat(*count)),
            _ => points.push(gesture.points()[0]),
        }
        *lifted = Some(self.clock.now());
        Ok(())
    }

    fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        Ok(self.touches.borrow().1.map(|at| Lift { at, uncertainty: Duration::ZERO }))
    }
}

impl FrameSource for ScriptedScreen {
    fn feed(&self) -> Feed {
        Feed::Direct
    }

    fn look(&mut self, area: Rect, settle: Duration) -> Result<TimedPicture, Stop> {
        self.clock.sleep_until(self.touches.borrow().1.unwrap_or_default() + settle);
        self.watch(area)
    }

    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        self.clock.sleep(FRAME_PERIOD);
        let (Touches(touches, lifted, keys), exposed) = (&*self.touches.borrow(), self.clock.now());
        let moment = Moment {
            touches: touches.clone(),
            keys: keys.clone(),
            age: (exposed - lifted.unwrap_or_default()).as_secs_f64(),
        };
        let whole = self.last.insert(Picture::whole((self.script)(&moment).0));
        Ok(TimedPicture { picture: whole.crop(area.grown(1.0)), exposed })
    }

    fn snapshot(&mut self) -> Option<Picture> {
        self.last.clone()
    }
}

impl PositionCheck for ScriptedScreen {
    fn verify_position(&mut self) -> Result<(), Stop> {
        Ok(())
    }
}

pub struct Bench {
    pub device: Device,
    map: Arc<GuiMap>,
    wrappers: Wrappers,
    touches: Rc<RefCell<Touches>>,
    clock: Clock,
}

thread_local! {
    static READER: Rc<RefCell<Reader>> = Rc::new(Reader::new(&Settings::default()).unwrap().into());
}

impl Bench {
    /// The screen has the button `Go`, the label `Status` and these objects. It has no `shows` text.
    pub fn new(objects: &str, script: impl Fn(&Moment) -> Page + 'static) -> Bench {
        Bench::with_map("", objects, Box::new(script))
    }

    /// Like [`Bench::new`], on a screen that shows "Settings".
    pub fn titled(objects: &str, script: impl Fn(&Moment) -> Page + 'static) -> Bench {
        Bench::with_map("[screen.S]\nshows = 'Settings'\nwithin = [180, 195, 140, 45]", objects, Box::new(script))
    }

    fn with_map(screen: &str, objects: &str, script: Box<dyn Fn(&Moment) -> Page>) -> Bench {
        let folder = tempfile::tempdir().unwrap();
        let project = Project { root: folder.path().into(), settings: Settings::default() };
        let text = format!(
            "size = [320, 240]\n{screen}\n[screen.S.objects]\nGo = {{ type = 'button', box = [0, 200, 40, 40] }}
             Status = {{ type = 'label', box = [10, 10, 200, 44] }}\n{objects}"
        );
        let map = Arc::new(GuiMap::draft(&project, "map.toml".into(), text).unwrap());
        let (clock, touches) = (Clock::simulated(), Rc::<RefCell<Touches>>::default());
        let screen = Box::new(ScriptedScreen { script, touches: touches.clone(), clock: clock.clone(), last: None });
        let reader = READER.with(Rc::clone);
        let mut device =
            Device::new(screen, map.clone(), reader, &project.settings, clock.clone(), Interrupt::default());
        assert!(device.arrive(&map.screens[0]).unwrap().is_pass());
        Bench { device, map, wrappers: Wrappers::load(&project).unwrap(), touches, clock }
    }

    fn object(&self, name: &str) -> Arc<Object> {
        self.map.screens[0].object(name).unwrap()
    }

    pub fn run(&mut self, name: &str, mode: Mode, value: Value) -> Verdict {
        self.wrappers.compile(&self.object(name), mode, &value).unwrap().run(&mut self.device).unwrap()
    }

    pub fn set(&mut self, name: &str, text: &str) -> Verdict {
        self.run(name, Mode::Set, Value::Plain(text.into()))
    }

    pub fn check(&mut self, name: &str, text: &str) -> Outcome {
        self.run(name, Mode::Chk, Value::Plain(text.into())).outcome
    }

    pub fn check_not(&mut self, name: &str, text: &str) -> Outcome {
        self.run(name, Mode::Chk, Value::Not(text.into())).outcome
    }

    pub fn check_max(&mut self, name: &str, limit: f64) -> Outcome {
        self.run(name, Mode::Chk, Value::Between(f64::NEG_INFINITY, limit)).outcome
    }

    pub fn go(&mut self) -> &mut Bench {
        assert!(self.set("Go", "Y").is_pass());
        self
    }

    pub fn anticipate(&mut self, name: &str) -> &mut Bench {
        self.device.anticipate(std::iter::once(&*self.object(name)));
        self
    }

    pub fn wait(&mut self, seconds: u64) -> &mut Bench {
        let end = self.clock.now() + Duration::from_secs(seconds);
        self.device.watch_until(end).unwrap();
        self.clock.sleep_until(end);
        self
    }

    pub fn touches(&self) -> usize {
        self.touches.borrow().0.len()
    }

    pub fn seconds(&self) -> f64 {
        self.clock.now().seconds()
    }
}
