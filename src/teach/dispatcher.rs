//! Carries out the page's requests one at a time, and keeps the live picture moving between them.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::jogging::Jogging;
use super::live_view::LiveView;
use super::maps::{self, Change};
use super::rig_control::RigControl;
use super::save_test::save;
use super::screen_reader::ScreenReader;
use super::setup::Setup;
use super::toml_patch::Patch;
use super::workbooks::{self, TestAt};
use super::{Answer, Refusal};
use crate::base::{Interrupt, Problem, Rect, Size};
use crate::plan::{Recorded, RecordedStep};
use crate::rig::{self, Axis, Gesture, RigFile};

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum PageRequest {
    State,
    Plugged,
    UseSim,
    UseDevice {
        name: String,
    },
    SaveRig {
        patch: Patch,
        device: String,
        size: Option<Size>,
    },
    /// Opens a camera for jogging: that of the tables given, else the rig's own.
    Watch {
        tables: Option<(toml::Table, toml::Table)>,
    },
    Home,
    Nudge {
        axis: Axis,
        mm: f64,
    },
    TouchOff,
    /// Whether the page shows the jog pad.
    JogPad {
        shown: bool,
    },
    ForgetGlass,
    /// The tester ends a safety stop.
    AllowMotion,
    Calibrate,
    Connect,
    Disconnect,
    /// The texts on the screen, the map's screens that show, and where their objects are.
    Survey {
        screen: Option<String>,
    },
    /// What an object shows, if the map were changed so.
    Read {
        screen: String,
        object: String,
        change: Option<Change>,
    },
    ChangeMap {
        change: Change,
    },
    CutIcon {
        name: String,
        area: Rect,
    },
    TeachGlyphs {
        folder: String,
        area: Rect,
        text: String,
    },
    /// A tap or a drag that is not recorded.
    Touch {
        from: crate::base::Point,
        to: Option<crate::base::Point>,
    },
    PressKey {
        name: String,
    },
    Step {
        step: RecordedStep,
        arriving: bool,
    },
    Sheets {
        book: String,
    },
    SaveTest {
        book: String,
        sheet: Option<String>,
        test: Recorded,
    },
    RunTest {
        test: TestAt,
    },
}

struct QueuedRequest {
    request: PageRequest,
    /// Raised if the tester has pressed Stop since the request was made.
    interrupt: Interrupt,
    reply: Sender<Answer>,
}

/// Lets other threads reach the dispatcher.
pub struct Inbox {
    /// `None` ends the dispatcher's thread.
    jobs: Sender<Option<QueuedRequest>>,
    interrupt: Mutex<Interrupt>,
}

impl Inbox {
    /// Waits for the answer.
    pub fn ask(&self, request: PageRequest) -> Answer {
        let (reply, answer) = mpsc::channel();
        let interrupt = self.interrupt.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.jobs.send(Some(QueuedRequest { request, interrupt, reply })).ok();
        answer.recv().unwrap_or_else(|_| Err(Problem::new("tapsheet teach is ending").into()))
    }

    /// Halts the robot, and cancels every request that waits.
    pub fn stop(&self) {
        std::mem::take(&mut *self.interrupt.lock().unwrap_or_else(PoisonError::into_inner)).raise();
    }

    pub fn close(&self) {
        self.interrupt.lock().unwrap_or_else(PoisonError::into_inner).raise();
        self.jobs.send(None).ok();
    }
}

pub struct Dispatcher {
    setup: Setup,
    rig_control: RigControl,
    jogging: Jogging,
    screen_reader: ScreenReader,
}

impl Dispatcher {
    pub fn start(folder: &Path, rig: Option<String>, live: Arc<LiveView>) -> Result<(Inbox, JoinHandle<()>), Problem> {
        let (setup, (jobs, queue)) = (Setup::new(folder, rig)?, mpsc::channel());
        let thread = std::thread::spawn(move || {
            Dispatcher {
                screen_reader: ScreenReader::start(setup.project.settings.clone()),
                rig_control: RigControl::new(live),
                jogging: Jogging::default(),
                setup,
            }
            .work(&queue);
        });
        Ok((Inbox { jobs, interrupt: Mutex::default() }, thread))
    }

    fn work(mut self, queue: &Receiver<Option<QueuedRequest>>) {
        loop {
            match queue.recv_timeout(self.rig_control.idle()) {
                Ok(Some(QueuedRequest { request, interrupt, reply })) => {
                    self.rig_control.close_if_interrupted();
                    let answer = interrupt.check().map_err(Refusal::from);
                    let answer = answer.and_then(|()| self.carry_out(request, interrupt, &reply));
                    // If there is no answer yet, the screen reader sends it.
                    answer.transpose().map(|answer| reply.send(answer));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Ok(None) | Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn carry_out(
        &mut self,
        request: PageRequest,
        interrupt: Interrupt,
        reply: &Sender<Answer>,
    ) -> Answer<Option<Json>> {
        let Dispatcher { setup, rig_control, jogging, screen_reader } = self;
        match request {
            PageRequest::State => {}
            PageRequest::Plugged => return Ok(Some(json!({ "ports": rig::ports(), "cameras": rig::cameras() }))),
            PageRequest::UseSim => {
                rig_control.close();
                setup.use_rig("sim")?;
            }
            PageRequest::UseDevice { name } => {
                rig_control.close();
                setup.device = Some(name);
            }
            PageRequest::SaveRig { patch, device, size } => {
                setup.save_rig(&patch, device, size)?;
                rig_control.close();
            }
            PageRequest::Watch { tables: Some((robot, camera)) } => {
                let file = RigFile::untaught(&setup.own_rig_path(), robot, camera)?;
                rig_control.watch(jogging.rig.insert(file), "", interrupt)?;
            }
            PageRequest::Watch { tables: None } => {
                let (file, device) = setup.rig()?;
                rig_control.watch(jogging.rig.insert(file), &device.name, interrupt)?;
            }
            PageRequest::Home => jogging.home(setup, rig_control.jog()?)?,
            PageRequest::Nudge { axis, mm } => jogging.nudge(rig_control.jog()?, axis, mm)?,
            PageRequest::TouchOff => jogging.touch_off(rig_control.jog()?)?,
            PageRequest::JogPad { shown } => jogging.pad_is_shown = shown,
            PageRequest::ForgetGlass => jogging.forget_glass(rig_control.jog()?)?,
            PageRequest::AllowMotion => {
                let jogged = jogging.rig.clone().filter(|_| rig_control.jog().is_ok());
                let file = jogged.map_or_else(|| setup.rig().map(|(file, _)| file), Ok)?;
                rig_control.close();
                rig::allow_motion(&file, interrupt)?;
            }
            PageRequest::Calibrate => return Ok(Some(rig_control.calibrate(setup, interrupt)?)),
            PageRequest::Connect => rig_control.connect(setup, interrupt)?,
            PageRequest::Disconnect => rig_control.close(),
            PageRequest::Survey { screen } => {
                let (map, picture) = (setup.map()?, rig_control.picture()?);
                screen_reader.survey(setup.scene(map, picture), screen, reply.clone());
                return Ok(None);
            }
            PageRequest::Read { screen, object, change } => {
                let map = change.map_or_else(|| setup.map(), |change| Ok(maps::changed(setup, &change)?.1))?;
                let (object, wrappers) = (map.screen(&screen)?.object(&object)?, setup.wrappers()?);
                screen_reader.read(setup.scene(map, rig_control.picture()?), &object, &wrappers, reply.clone())?;
                return Ok(None);
            }
            PageRequest::ChangeMap { change } => {
                let (file, map) = maps::changed(setup, &change)?;
                maps::validate(setup, &map)?;
                file.save()?;
            }
            PageRequest::CutIcon { name, area } => {
                return Ok(Some(maps::cut_icon(setup, &rig_control.picture()?, &name, area)?.into()));
            }
            PageRequest::TeachGlyphs { folder, area, text } => {
                return Ok(Some(maps::teach_glyphs(setup, &rig_control.picture()?, &folder, area, &text)?));
            }
            PageRequest::Touch { from, to } => {
                rig_control.touch(&to.map_or(Gesture::Tap(from), |to| Gesture::Drag(from, to)))?
            }
            PageRequest::PressKey { name } => rig_control.touch(&Gesture::HardKey(name))?,
            PageRequest::Step { step, arriving } => return Ok(Some(json!(rig_control.step(setup, &step, arriving)?))),
            PageRequest::Sheets { book } => return Ok(Some(workbooks::sheets(&setup.project, &book)?)),
            PageRequest::SaveTest { book, sheet, test } => return Ok(Some(save(setup, &book, sheet, test)?)),
            PageRequest::RunTest { test } => return Ok(Some(rig_control.run(setup, &test, interrupt)?)),
        }
        let mut state = setup.state();
        state["link"] = rig_control.state();
        state["jog"] = jogging.state();
        Ok(Some(state))
    }
}
