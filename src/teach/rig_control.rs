//! The rig in the page's hands: jogged before it is taught, then pressed and watched as a run would.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::live_view::LiveView;
use super::setup::Setup;
use super::workbooks::{self, TestAt};
use super::{Answer, shown};
use crate::base::{Interrupt, Problem, Size, Stop, Verdict};
use crate::device::Device;
use crate::journal::{Event, RunEnd};
use crate::plan::{Form, Plan, RecordedStep, Request};
use crate::rig::{Finding, Gesture, Jog, Preview, PreviewFrame, Rig, RigFile, Screen};
use crate::runner::{self, Conditions};
use crate::sheet::Locale;
use crate::vision::{self, Picture, Reader};

/// Between the frames that have to be asked for: the simulator's, and a device's own.
const FRAME: Duration = Duration::from_millis(66);
/// Between looks into the inbox of a real camera.
const POLL: Duration = Duration::from_millis(10);
/// A device is given this long to answer a touch before its screen is read for the page.
const SETTLE: Duration = Duration::from_millis(450);
/// A screen that has not come to rest after so many frames is taken as it is.
const RESTLESS_FRAMES: usize = 6;

pub struct RigControl {
    live: Arc<LiveView>,
    link: Option<RigStatus>,
    /// Kept warm from one connection to the next.
    reader: Option<Rc<RefCell<Reader>>>,
    next_frame: Instant,
}

struct RigStatus {
    hold: RigState,
    preview: Preview,
    interrupt: Interrupt,
    period: Duration,
}

enum RigState {
    Jog(Box<Jog>),
    Open(Box<OpenRig>),
}

struct OpenRig {
    name: String,
    size: Size,
    /// Whether the viewfinder shows it. Otherwise its screen is asked for pictures.
    filmed: bool,
    screen: Box<dyn Screen>,
    /// With the pop-ups that it was made to look out for.
    device: Option<(Device, String)>,
    rig: Rig,
}

impl Drop for OpenRig {
    fn drop(&mut self) {
        self.rig.finish();
    }
}

fn not_connected() -> Stop {
    Stop::Rig(Problem::new("the rig is not connected"))
}

/// The size of the pictures that a device with no camera gives.
fn own_pixels(file: &RigFile, device: &str, interrupt: &Interrupt) -> Answer<Size> {
    let any = Size::new(480, 800);
    let rig = Rig::open(file, &[(device, any)], interrupt.clone())?;
    let image = rig.screen(device).ok_or_else(not_connected)?.look(any.rect(), Duration::ZERO)?.picture.image;
    Ok(Size::new(image.width(), image.height()))
}

impl RigControl {
    pub fn new(live: Arc<LiveView>) -> RigControl {
        RigControl { live, link: None, reader: None, next_frame: Instant::now() }
    }

    pub fn state(&self) -> Json {
        match self.link.as_ref().map(|link| &link.hold) {
            None => json!({ "is": "closed" }),
            Some(RigState::Jog(jog)) => json!({ "is": "jogging", "at": jog.at() }),
            Some(RigState::Open(_)) => json!({ "is": "open" }),
        }
    }

    /// Lifts the finger, parks it, and lets go of the port.
    pub fn close(&mut self) {
        self.link = None;
        self.live.show(None);
    }

    pub fn heed_stop(&mut self) {
        if self.link.as_ref().is_some_and(|link| link.interrupt.check().is_err()) {
            self.close();
        }
    }

    /// Shows a frame if one is due. Gives how long it may be left alone.
    pub fn idle(&mut self) -> Duration {
        self.heed_stop();
        let Some(link) = self.link.as_mut().filter(|_| self.live.is_watched()) else { return FRAME };
        if Instant::now() >= self.next_frame {
            self.next_frame = Instant::now() + link.period;
            match &mut link.hold {
                RigState::Open(open) if !open.filmed => {
                    let fresh = open.screen.look(open.size.rect(), Duration::ZERO);
                    self.live.show(fresh.ok().map(|fresh| PreviewFrame::direct(fresh.picture)));
                }
                _ => link.preview.refresh(),
            }
        }
        self.next_frame.saturating_duration_since(Instant::now())
    }

    /// For a rig that is about to be opened, once the one before has been let go of.
    fn preview(&mut self) -> Preview {
        self.close();
        let live = self.live.clone();
        Preview::new(move |shot| live.show(Some(shot)))
    }

    pub fn watch(&mut self, file: &RigFile, device: &str, interrupt: Interrupt) -> Answer<()> {
        let preview = self.preview();
        let hold = RigState::Jog(Jog::new(file, device, &preview, interrupt.clone())?.into());
        self.link =
            Some(RigStatus { hold, preview, interrupt, period: if file.is_simulated() { FRAME } else { POLL } });
        Ok(())
    }

    pub fn jog(&mut self) -> Result<&mut Jog, Problem> {
        match self.link.as_mut().map(|link| &mut link.hold) {
            Some(RigState::Jog(jog)) => Ok(jog),
            _ => Err(Problem::new("the robot is not connected for jogging")),
        }
    }

    fn open(&mut self) -> Result<&mut OpenRig, Stop> {
        match self.link.as_mut().map(|link| &mut link.hold) {
            Some(RigState::Open(open)) => Ok(open),
            _ => Err(not_connected()),
        }
    }

    pub fn calibrate(&mut self, setup: &Setup, interrupt: Interrupt) -> Answer {
        let ((file, device), mut findings) = (setup.rig()?, Vec::new());
        setup.make_map(&device, None)?;
        let mut tell = |finding| {
            findings.push(match finding {
                Finding::Fine(message) => json!({ "is": "fine", "problem": { "message": message } }),
                Finding::Warning(problem) => json!({ "is": "warning", "problem": shown(&problem) }),
                Finding::Fault(problem) => json!({ "is": "fault", "problem": shown(&problem) }),
            });
        };
        self.preview().calibrate(&file, (&device.name, setup.map()?.size), interrupt, &mut tell)?;
        Ok(findings.into())
    }

    pub fn connect(&mut self, setup: &Setup, interrupt: Interrupt) -> Answer<()> {
        self.connect_with(setup, &[], interrupt)
    }

    fn connect_with(&mut self, setup: &Setup, others: &[(&str, Size)], interrupt: Interrupt) -> Answer<()> {
        let (file, device) = setup.rig()?;
        let (preview, filmed) = (self.preview(), device.is_under_robot());
        let pixels = (!filmed && !setup.has_map(&device)).then(|| own_pixels(&file, &device.name, &interrupt));
        setup.make_map(&device, pixels.transpose()?)?;
        let size = setup.map()?.size;
        let devices = [&[(device.name.as_str(), size)], others].concat();
        let rig = match filmed {
            true => preview.open(&file, &devices, interrupt.clone())?,
            false => Rig::open(&file, &devices, interrupt.clone())?,
        };
        let screen = rig.screen(&device.name).ok_or_else(not_connected)?;
        let period = if filmed && !file.is_simulated() { POLL } else { FRAME };
        let hold = RigState::Open(OpenRig { name: device.name, size, filmed, screen, device: None, rig }.into());
        self.link = Some(RigStatus { hold, preview, interrupt, period });
        self.picture().map(drop).inspect_err(|_| self.close())
    }

    /// The whole screen with the arm out of the way, at rest if it will come to rest.
    pub fn picture(&mut self) -> Answer<Picture> {
        let Some(RigStatus { hold: RigState::Open(open), preview, .. }) = &mut self.link else {
            return Err(not_connected().into());
        };
        let whole = open.size.rect();
        let mut look = || open.screen.look(whole, SETTLE).map(|fresh| fresh.picture);
        let mut pair = [look()?, look()?];
        for _ in 0..RESTLESS_FRAMES {
            if !vision::differs(&pair[0], &pair[1], whole) {
                break;
            }
            pair = [pair[1].clone(), look()?];
        }
        // The first look finds out where the device lies today.
        preview.aim(&open.rig, &open.name);
        Ok(vision::average(&pair))
    }

    pub fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        let open = self.open()?;
        open.device.iter_mut().for_each(|(device, _)| device.forget());
        open.screen.touch(gesture)?;
        open.screen.last_lift().map(drop)
    }

    /// Does what a run does with this cell. `arriving`: it would be the first of its block.
    pub fn step(&mut self, setup: &Setup, step: &RecordedStep, arriving: bool) -> Answer<Verdict> {
        let (map, settings) = (setup.map()?, &setup.project.settings);
        let (screen, variables) = (map.screen(&step.screen)?, setup.variables(&map));
        let value = Form::of(&step.value)?.value(&variables, Locale::named(&settings.locale)?.point())?;
        let action = setup.wrappers()?.compile(&screen.object(&step.object)?, step.mode, &value)?;
        let reader = match &self.reader {
            Some(reader) => reader.clone(),
            None => self.reader.insert(Rc::new(Reader::new(settings)?.into())).clone(),
        };
        let Some(RigStatus { hold: RigState::Open(open), interrupt, .. }) = &mut self.link else {
            return Err(not_connected().into());
        };
        let popups = format!("{:?}", map.popups);
        let known = open.device.take().filter(|(_, known)| *known == popups).map(|(device, _)| device);
        let device = known.or_else(|| {
            let (screen, clock) = (open.rig.screen(&open.name)?, open.rig.clock());
            Some(Device::new(screen, map.clone(), reader, settings, clock, interrupt.clone()))
        });
        let (device, _) = open.device.insert((device.ok_or_else(not_connected)?, popups));
        device.variables = variables;
        let arrival = if arriving { device.arrive(screen)? } else { Verdict::passed() };
        if !arrival.is_pass() {
            let why = format!("the screen \"{}\" is not showing: {}", screen.name, arrival.why.unwrap_or_default());
            return Ok(Verdict::failed(why));
        }
        let verdict = action.run(device)?;
        device.finish_touches()?;
        device.take_evidence();
        Ok(verdict)
    }

    /// Runs a saved test from its workbook, as `tapsheet run` does. Gives its steps and its ending.
    pub fn run(&mut self, setup: &Setup, test: &TestAt, interrupt: Interrupt) -> Answer {
        let (project, (file, own)) = (&setup.project, setup.rig()?);
        let request =
            Request { sheet: test.sheet.as_deref(), tests: Some(&test.name), frozen: true, ..Request::default() };
        let plan = Plan::new(project, &file, &workbooks::path(project, &test.book)?, &request)?;
        let others = plan.devices.iter().filter(|device| device.name != own.name);
        let others: Vec<_> =
            others.filter_map(|device| Some((device.name.as_str(), device.map.as_ref()?.size))).collect();
        // Every run finds the simulated phones as they were switched on.
        if file.is_simulated() || !others.is_empty() || self.open().is_err() {
            self.connect_with(setup, &others, interrupt.clone())?;
        }
        let folder = tempfile::tempdir().map_err(|error| Problem::io("write to", &std::env::temp_dir(), error))?;
        let conditions =
            Conditions { settings: &project.settings, folder: folder.path(), video: false, interrupt, ask: None };
        let (mut steps, mut end) = (Vec::new(), json!({ "status": "not-run" }));
        let mut listener = |event| {
            match event {
                Event::Step(step) => steps.push(step),
                Event::TestEnded { status, reason, .. } => end = json!({ "status": status, "reason": reason }),
                _ => {}
            }
            Ok(())
        };
        let (reader, open) = (Reader::new(&project.settings)?, self.open()?);
        open.device = None;
        match runner::run(&plan, &mut open.rig, reader, conditions, &mut listener) {
            RunEnd::Aborted(why) => return Err(Stop::Rig(Problem::new(why)).into()),
            RunEnd::Interrupted => return Err(Stop::Interrupted.into()),
            _ => end["steps"] = json!(steps),
        }
        Ok(end)
    }
}
