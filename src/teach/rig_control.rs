//! Holds the rig for the teach page: it is jogged while it is set up, and then pressed and watched as in a run.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::live_view::LiveView;
use super::refusal::{Answer, Refusal, shown};
use super::setup::Setup;
use crate::base::{Interrupt, Problem, ProblemKind, RigFault, Size, Stop, Verdict};
use crate::gui_map::GuiMap;
use crate::plan::{Form, RecordedStep};
use crate::rig::{self, Finding, Gesture, Jog, Preview, PreviewFrame, Rig, RigFile};
use crate::session::{LiveDevice, LiveStep};
use crate::sheet::Locale;
use crate::vision::{Picture, Reader};

/// The time between frames that must be requested: those of the simulator, and of a device with no camera.
const FRAME: Duration = Duration::from_millis(66);
/// How often the frame buffer of a real camera is checked.
const POLL: Duration = Duration::from_millis(10);
/// How often a robot that stands still, and its camera, are asked whether they are still there.
const HEALTH_CHECK: Duration = Duration::from_secs(1);

pub struct RigControl {
    live: Arc<LiveView>,
    link: Option<Connection>,
    /// Stays loaded from one connection to the next.
    reader: Option<Rc<RefCell<Reader>>>,
    next_frame: Instant,
    next_check: Instant,
}

struct Connection {
    state: RigState,
    preview: Preview,
    interrupt: Interrupt,
    period: Duration,
    /// What the rig file said when it was opened.
    opened_from: String,
    fault: Option<Stop>,
}

impl Connection {
    /// Keeps the first cause of a fault, since later checks find only its effects. A camera's fault may pass.
    fn note(&mut self, checked: Result<(), Stop>) {
        let is_lasting =
            |fault: &Stop| !matches!(fault, Stop::Rig(it) if it.kind == ProblemKind::Rig(RigFault::Camera));
        self.fault = checked.err().map(|found| self.fault.take().filter(is_lasting).unwrap_or(found));
    }

    fn check(&mut self) {
        let checked = match &mut self.state {
            RigState::Jog(jog) => jog.check(),
            RigState::Open(open) if open.has_preview() => open.check(),
            // Each picture that is fetched checks such a device.
            RigState::Open(_) => return,
        };
        self.note(checked);
    }
}

enum RigState {
    Jog(Box<Jog>),
    Open(Box<LiveDevice>),
}

fn not_connected() -> Stop {
    Stop::rig(RigFault::Connection, Problem::new("the rig is not connected"))
}

pub fn shown_findings(findings: &[Finding]) -> Json {
    let one = |finding: &Finding| match finding {
        Finding::Fine(message) => json!({ "is": "fine", "problem": { "message": message } }),
        Finding::Warning(problem) => json!({ "is": "warning", "problem": shown(problem) }),
        Finding::Fault(problem) => json!({ "is": "fault", "problem": shown(problem) }),
    };
    findings.iter().map(one).collect()
}

/// Differs if the rig file, the chosen device or the size of its map has changed.
fn description(setup: &Setup) -> String {
    format!("{:?} {:?}", setup.rig().ok(), setup.map().ok().map(|map| map.size))
}

impl RigControl {
    pub fn new(live: Arc<LiveView>) -> RigControl {
        RigControl { live, link: None, reader: None, next_frame: Instant::now(), next_check: Instant::now() }
    }

    pub fn state(&self) -> Json {
        let Some(link) = &self.link else { return json!({ "is": "closed" }) };
        let fault = link.fault.clone().map(|fault| Refusal::from(fault).json());
        match &link.state {
            RigState::Jog(jog) => json!({ "is": "jogging", "at": jog.at(), "fault": fault }),
            RigState::Open(_) => json!({ "is": "open", "fault": fault }),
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

    pub fn close_if_outdated(&mut self, setup: &Setup) {
        let is_outdated =
            |link: &Connection| matches!(link.state, RigState::Open(_)) && link.opened_from != description(setup);
        if self.link.as_ref().is_some_and(is_outdated) {
            self.close();
        }
    }

    /// Shows a frame and checks the rig, if those are due. Returns the time until the next frame.
    pub fn idle(&mut self) -> Duration {
        self.close_if_interrupted();
        let Some(link) = self.link.as_mut().filter(|_| self.live.is_watched()) else { return FRAME };
        if Instant::now() >= self.next_check {
            link.check();
            self.next_check = Instant::now() + HEALTH_CHECK;
        }
        if Instant::now() >= self.next_frame {
            self.next_frame = Instant::now() + link.period;
            match &mut link.state {
                RigState::Open(open) if !open.has_preview() => {
                    let picture = open.newest_picture();
                    link.note(picture.as_ref().map(drop).map_err(Clone::clone));
                    self.live.show(picture.ok().map(PreviewFrame::direct));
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
        let period = if file.is_simulated() { FRAME } else { POLL };
        self.link = Some(Connection { state, preview, interrupt, period, opened_from: String::new(), fault: None });
        Ok(())
    }

    /// Homing connects the robot again, so it is allowed after a fault.
    pub fn jog_to_home(&mut self) -> Result<&mut Jog, Problem> {
        match &mut self.link {
            Some(Connection { state: RigState::Jog(jog), fault, .. }) => {
                *fault = None;
                Ok(jog)
            }
            _ => Err(Problem::new("the robot is not connected for jogging")),
        }
    }

    pub fn jog(&mut self) -> Answer<&mut Jog> {
        self.require_no_fault()?;
        Ok(self.jog_to_home()?)
    }

    /// A place is marked only while the robot and the camera are known to work.
    pub fn checked_jog(&mut self) -> Answer<&mut Jog> {
        self.link.iter_mut().for_each(Connection::check);
        self.jog()
    }

    fn require_no_fault(&self) -> Result<(), Stop> {
        self.link.as_ref().and_then(|link| link.fault.clone()).map_or(Ok(()), Err)
    }

    fn open(&mut self) -> Result<&mut LiveDevice, Stop> {
        self.require_no_fault()?;
        match self.link.as_mut().map(|link| &mut link.state) {
            Some(RigState::Open(open)) => Ok(open),
            _ => Err(not_connected()),
        }
    }

    pub fn calibrate(&mut self, setup: &Setup, interrupt: Interrupt) -> Answer<Vec<Finding>> {
        let ((file, device), mut findings) = (setup.rig()?, Vec::new());
        self.preview().calibrate(&file, (&device.name, setup.map()?.size), interrupt, &mut |it| findings.push(it))?;
        Ok(findings)
    }

    pub fn examine(&mut self, setup: &Setup, interrupt: Interrupt) -> Answer {
        let ((file, device), mut findings) = (setup.rig()?, Vec::new());
        self.close();
        rig::doctor(&file, &[(&device.name, setup.map()?.size)], interrupt, &mut |it| findings.push(it))?;
        Ok(shown_findings(&findings))
    }

    /// Opens the chosen device, and with it the `others`.
    pub fn connect(&mut self, setup: &Setup, others: &[(&str, Size)], interrupt: Interrupt) -> Answer<()> {
        let (file, device) = setup.rig()?;
        let (preview, has_camera) = (self.preview(), device.is_under_robot());
        let needs_size = !has_camera && !setup.has_map(&device);
        let size = needs_size.then(|| rig::picture_size(&file, &device, interrupt.clone()));
        setup.make_map(&device, size.transpose()?)?;
        let own = (device.name.as_str(), setup.map()?.size);
        let open = LiveDevice::open(&file, own, others, has_camera.then(|| preview.clone()), interrupt.clone())?;
        let period = if has_camera && !file.is_simulated() { POLL } else { FRAME };
        let (state, opened_from) = (RigState::Open(open.into()), description(setup));
        self.link = Some(Connection { state, preview, interrupt, period, opened_from, fault: None });
        self.picture().map(drop).inspect_err(|_| self.close())
    }

    /// The whole screen with the arm out of the way, once it has stopped changing.
    pub fn picture(&mut self) -> Answer<Picture> {
        Ok(self.open()?.still_picture()?)
    }

    pub fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        self.open()?.touch(gesture)
    }

    pub fn reader(&mut self, setup: &Setup) -> Result<Rc<RefCell<Reader>>, Problem> {
        Ok(match &self.reader {
            Some(reader) => reader.clone(),
            None => self.reader.insert(Rc::new(Reader::new(&setup.project.settings)?.into())).clone(),
        })
    }

    /// Does what a run does with this cell. `arriving`: it would be the first of its block.
    pub fn step(&mut self, setup: &Setup, map: &Arc<GuiMap>, step: &RecordedStep, arriving: bool) -> Answer<Verdict> {
        let (settings, screen) = (&setup.project.settings, map.screen(&step.screen)?);
        let variables = if step.value.contains("${") { setup.variables_with_texts() } else { setup.variables_for(map) };
        let value = Form::of(&step.value)?.value(&variables, Locale::named(&settings.locale)?.point())?;
        let action = setup.wrappers()?.compile(&screen.object(&step.object)?, step.mode, &value)?;
        let reader = self.reader(setup)?;
        let step = LiveStep { map, screen, is_first: arriving, action: action.as_ref(), variables };
        Ok(self.open()?.step(step, reader, settings)?)
    }

    /// The rig with these devices open, and a function to call with the device of each step. That shows the screen of
    /// a device which has no camera to follow.
    pub fn for_run(
        &mut self,
        setup: &Setup,
        devices: &[(&str, Size)],
        interrupt: Interrupt,
    ) -> Answer<(&mut Rig, impl FnMut(&str) + use<>)> {
        let (file, own) = setup.rig()?;
        let others: Vec<_> = devices.iter().copied().filter(|(name, _)| *name != own.name).collect();
        self.close_if_outdated(setup);
        // Every run finds the simulated phones as they were switched on.
        if file.is_simulated() || !others.is_empty() || self.open().is_err() {
            self.connect(setup, &others, interrupt)?;
        }
        let live = self.live.clone();
        let rig = self.open()?.rig();
        let direct = file.devices().iter().filter(|device| !device.is_under_robot());
        let mut screens: Vec<_> = direct.filter_map(|it| Some((it.name.clone(), rig.screen(&it.name)?))).collect();
        let show_screen = move |device: &str| {
            let screen = screens.iter_mut().find(|(name, _)| name == device && live.is_watched());
            if let Some(picture) = screen.and_then(|(_, screen)| screen.snapshot()) {
                live.show(Some(PreviewFrame::direct(picture)));
            }
        };
        Ok((rig, show_screen))
    }
}
