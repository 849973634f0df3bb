//! Holds the rig for the teach page: it is jogged while it is set up, and then pressed and watched as in a run.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::live_view::LiveView;
use super::setup::Setup;
use super::workbooks::{self, TestAt};
use super::{Answer, shown};
use crate::base::{Interrupt, Problem, Problems, RigFault, Size, Stop, Verdict, shown_path};
use crate::journal::{Event, RunEnd};
use crate::plan::{Form, Plan, RecordedStep, Request};
use crate::rig::{self, Finding, Gesture, Jog, Preview, PreviewFrame, RigFile};
use crate::runner;
use crate::session::{Frontend, LiveDevice, LiveStep, RigPlan, Session, SessionOptions};
use crate::sheet::Locale;
use crate::vision::{Picture, Reader};

/// The time between frames that must be requested: those of the simulator, and of a device with no camera.
const FRAME: Duration = Duration::from_millis(66);
/// How often the frame buffer of a real camera is checked.
const POLL: Duration = Duration::from_millis(10);

pub struct RigControl {
    live: Arc<LiveView>,
    link: Option<Connection>,
    /// Stays loaded from one connection to the next.
    reader: Option<Rc<RefCell<Reader>>>,
    next_frame: Instant,
}

struct Connection {
    state: RigState,
    preview: Preview,
    interrupt: Interrupt,
    period: Duration,
}

enum RigState {
    Jog(Box<Jog>),
    Open(Box<LiveDevice>),
}

fn not_connected() -> Stop {
    Stop::rig(RigFault::Connection, Problem::new("the rig is not connected"))
}

impl RigControl {
    pub fn new(live: Arc<LiveView>) -> RigControl {
        RigControl { live, link: None, reader: None, next_frame: Instant::now() }
    }

    pub fn state(&self) -> Json {
        match self.link.as_ref().map(|link| &link.state) {
            None => json!({ "is": "closed" }),
            Some(RigState::Jog(jog)) => json!({ "is": "jogging", "at": jog.at() }),
            Some(RigState::Open(_)) => json!({ "is": "open" }),
        }
    }

    /// Lifts the finger, parks it, and closes the port.
    pub fn close(&mut self) {
        self.link = None;
        self.live.show(None);
    }

    pub fn close_if_interrupted(&mut self) {
        if self.link.as_ref().is_some_and(|link| link.interrupt.check().is_err()) {
            self.close();
        }
    }

    /// Shows a frame if one is due. Returns the time until the next one.
    pub fn idle(&mut self) -> Duration {
        self.close_if_interrupted();
        let Some(link) = self.link.as_mut().filter(|_| self.live.is_watched()) else { return FRAME };
        if Instant::now() >= self.next_frame {
            self.next_frame = Instant::now() + link.period;
            match &mut link.state {
                RigState::Open(open) if !open.has_preview() => {
                    self.live.show(open.newest_picture().ok().map(PreviewFrame::direct));
                }
                _ => link.preview.refresh(),
            }
        }
        self.next_frame.saturating_duration_since(Instant::now())
    }

    /// Closes the rig, and makes a preview for the next one.
    fn preview(&mut self) -> Preview {
        self.close();
        let live = self.live.clone();
        Preview::new(move |shot| live.show(Some(shot)))
    }

    pub fn watch(&mut self, file: &RigFile, device: &str, interrupt: Interrupt) -> Answer<()> {
        let preview = self.preview();
        let state = RigState::Jog(Jog::new(file, device, &preview, interrupt.clone())?.into());
        self.link =
            Some(Connection { state, preview, interrupt, period: if file.is_simulated() { FRAME } else { POLL } });
        Ok(())
    }

    pub fn jog(&mut self) -> Result<&mut Jog, Problem> {
        match self.link.as_mut().map(|link| &mut link.state) {
            Some(RigState::Jog(jog)) => Ok(jog),
            _ => Err(Problem::new("the robot is not connected for jogging")),
        }
    }

    fn open(&mut self) -> Result<&mut LiveDevice, Stop> {
        match self.link.as_mut().map(|link| &mut link.state) {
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
        let (preview, has_camera) = (self.preview(), device.is_under_robot());
        let needs_size = !has_camera && !setup.has_map(&device);
        let size = needs_size.then(|| rig::picture_size(&file, &device, interrupt.clone()));
        setup.make_map(&device, size.transpose()?)?;
        let own = (device.name.as_str(), setup.map()?.size);
        let open = LiveDevice::open(&file, own, others, has_camera.then(|| preview.clone()), interrupt.clone())?;
        let period = if has_camera && !file.is_simulated() { POLL } else { FRAME };
        let state = RigState::Open(open.into());
        self.link = Some(Connection { state, preview, interrupt, period });
        self.picture().map(drop).inspect_err(|_| self.close())
    }

    /// The whole screen with the arm out of the way, once it has stopped changing.
    pub fn picture(&mut self) -> Answer<Picture> {
        Ok(self.open()?.still_picture()?)
    }

    pub fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        self.open()?.touch(gesture)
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
        let step = LiveStep { map: &map, screen, is_first: arriving, action: action.as_ref(), variables };
        Ok(self.open()?.step(step, reader, settings)?)
    }

    /// Runs a saved test from its workbook, as `tapsheet run` does. Returns its steps and its result.
    pub fn run(&mut self, setup: &Setup, test: &TestAt, interrupt: Interrupt) -> Answer {
        let (project, (file, own)) = (&setup.project, setup.rig()?);
        let book = workbooks::path(project, &test.book)?;
        let request =
            Request { sheet: test.sheet.as_deref(), tests: Some(&test.name), frozen: true, ..Request::default() };
        let plan = Plan::new(project, &file, &book, &request)?;
        let rig_plan = RigPlan { project, rig: &file, plan: &plan };
        let others: Vec<_> = rig_plan.devices().into_iter().filter(|(name, _)| *name != own.name).collect();
        // Every run finds the simulated phones as they were switched on.
        if file.is_simulated() || !others.is_empty() || self.open().is_err() {
            self.connect_with(setup, &others, interrupt.clone())?;
        }
        let (target, progress) = (shown_path(&book), TestProgress::default());
        let options = SessionOptions::new(&target, project.settings.clone(), interrupt);
        Session::run_on_one(
            options,
            &progress,
            rig_plan,
            Some(self.open()?.rig()),
            |rig, reader, conditions, listener| runner::run(&plan, rig, reader, conditions, listener),
        )?;
        progress.into_answer()
    }
}

/// Collects what a run says, for the page.
#[derive(Default)]
struct TestProgress {
    events: Mutex<Vec<Event>>,
    errors: Mutex<Problems>,
}

impl Frontend for TestProgress {
    fn event(&self, event: &Event) {
        self.events.lock().iter_mut().for_each(|events| events.push(event.clone()));
    }

    fn error(&self, problem: &Problem) {
        self.errors.lock().iter_mut().for_each(|errors| errors.0.push(problem.clone()));
    }
}

impl TestProgress {
    fn into_answer(self) -> Answer {
        let (mut steps, mut answer) = (Vec::new(), json!({ "status": "not-run" }));
        for event in self.events.into_inner().unwrap_or_default() {
            match event {
                Event::Step(step) => steps.push(step),
                Event::TestEnded { status, reason, .. } => answer = json!({ "status": status, "reason": reason }),
                Event::RunEnded { ending: RunEnd::Aborted(why), .. } => {
                    return Err(Stop::rig(RigFault::Connection, Problem::new(why)).into());
                }
                Event::RunEnded { ending: RunEnd::Interrupted, .. } => return Err(Stop::Interrupted.into()),
                _ => {}
            }
        }
        answer["steps"] = json!(steps);
        Ok(self.errors.into_inner().unwrap_or_default().or(answer)?)
    }
}
