//! Takes the page's orders one at a time, and keeps the picture moving between them.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::bench::Bench;
use super::books::{self, TestAt};
use super::live::Live;
use super::maps::{self, Change};
use super::merge::Patch;
use super::setup::Setup;
use super::surveyor::Surveyor;
use super::{Answer, Refusal};
use crate::base::{Interrupt, Problem, Rect, Size};
use crate::plan::{Recorded, RecordedStep};
use crate::rig::{self, Axis, Gesture, RigFile};

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Order {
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

struct Job {
    order: Order,
    /// Raised if the tester has pressed Stop since the order was given.
    interrupt: Interrupt,
    reply: Sender<Answer>,
}

/// The desk as other threads reach it.
pub struct Inbox {
    /// Nothing ends the desk's thread.
    jobs: Sender<Option<Job>>,
    interrupt: Mutex<Interrupt>,
}

impl Inbox {
    /// Waits for the answer.
    pub fn order(&self, order: Order) -> Answer {
        let (reply, answer) = mpsc::channel();
        let interrupt = self.interrupt.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.jobs.send(Some(Job { order, interrupt, reply })).ok();
        answer.recv().unwrap_or_else(|_| Err(Problem::new("tapsheet teach is ending").into()))
    }

    /// Halts the robot, and voids every order that waits.
    pub fn stop(&self) {
        std::mem::take(&mut *self.interrupt.lock().unwrap_or_else(PoisonError::into_inner)).raise();
    }

    pub fn close(&self) {
        self.interrupt.lock().unwrap_or_else(PoisonError::into_inner).raise();
        self.jobs.send(None).ok();
    }
}

pub struct Desk {
    setup: Setup,
    bench: Bench,
    surveyor: Surveyor,
}

impl Desk {
    pub fn start(folder: &Path, rig: Option<String>, live: Arc<Live>) -> Result<(Inbox, JoinHandle<()>), Problem> {
        let (setup, (jobs, queue)) = (Setup::new(folder, rig)?, mpsc::channel());
        let thread = std::thread::spawn(move || {
            Desk { surveyor: Surveyor::start(setup.project.settings.clone()), bench: Bench::new(live), setup }
                .work(&queue);
        });
        Ok((Inbox { jobs, interrupt: Mutex::default() }, thread))
    }

    fn work(mut self, queue: &Receiver<Option<Job>>) {
        loop {
            match queue.recv_timeout(self.bench.idle()) {
                Ok(Some(Job { order, interrupt, reply })) => {
                    self.bench.heed_stop();
                    let answer = interrupt.check().map_err(Refusal::from);
                    let answer = answer.and_then(|()| self.carry_out(order, interrupt, &reply));
                    // The thread that reads answers for itself.
                    answer.transpose().map(|answer| reply.send(answer));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Ok(None) | Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn carry_out(&mut self, order: Order, interrupt: Interrupt, reply: &Sender<Answer>) -> Answer<Option<Json>> {
        let Desk { setup, bench, surveyor } = self;
        match order {
            Order::State => {}
            Order::Plugged => return Ok(Some(json!({ "ports": rig::ports(), "cameras": rig::cameras() }))),
            Order::UseSim => {
                bench.close();
                setup.use_rig("sim")?;
            }
            Order::UseDevice { name } => {
                bench.close();
                setup.device = Some(name);
            }
            Order::SaveRig { patch, device, size } => {
                setup.save_rig(&patch, device, size)?;
                bench.close();
            }
            Order::Watch { tables: Some((robot, camera)) } => {
                bench.watch(&RigFile::untaught(&setup.own_rig_path(), robot, camera)?, "", interrupt)?;
            }
            Order::Watch { tables: None } => {
                let (file, device) = setup.rig()?;
                bench.watch(&file, &device.name, interrupt)?;
            }
            Order::Home => bench.jog()?.home()?,
            Order::Nudge { axis, mm } => bench.jog()?.nudge(axis, mm)?,
            Order::TouchOff => bench.jog()?.touch_off()?,
            Order::Calibrate => return Ok(Some(bench.calibrate(setup, interrupt)?)),
            Order::Connect => bench.connect(setup, interrupt)?,
            Order::Disconnect => bench.close(),
            Order::Survey { screen } => {
                let (map, picture) = (setup.map()?, bench.picture()?);
                surveyor.survey(setup.scene(map, picture), screen, reply.clone());
                return Ok(None);
            }
            Order::Read { screen, object, change } => {
                let map = change.map_or_else(|| setup.map(), |change| Ok(maps::changed(setup, &change)?.1))?;
                let (object, wrappers) = (map.screen(&screen)?.object(&object)?, setup.wrappers()?);
                surveyor.read(setup.scene(map, bench.picture()?), &object, &wrappers, reply.clone())?;
                return Ok(None);
            }
            Order::ChangeMap { change } => {
                let (file, map) = maps::changed(setup, &change)?;
                maps::vet(setup, &map)?;
                file.save()?;
            }
            Order::CutIcon { name, area } => {
                return Ok(Some(maps::cut_icon(setup, &bench.picture()?, &name, area)?.into()));
            }
            Order::TeachGlyphs { folder, area, text } => {
                return Ok(Some(maps::teach_glyphs(setup, &bench.picture()?, &folder, area, &text)?));
            }
            Order::Touch { from, to } => bench.touch(&to.map_or(Gesture::Tap(from), |to| Gesture::Drag(from, to)))?,
            Order::PressKey { name } => bench.touch(&Gesture::HardKey(name))?,
            Order::Step { step, arriving } => return Ok(Some(json!(bench.step(setup, &step, arriving)?))),
            Order::Sheets { book } => return Ok(Some(books::sheets(&setup.project, &book)?)),
            Order::SaveTest { book, sheet, test } => return Ok(Some(books::save(setup, &book, sheet, test)?)),
            Order::RunTest { test } => return Ok(Some(bench.run(setup, &test, interrupt)?)),
        }
        let mut state = setup.state();
        state["link"] = bench.state();
        Ok(Some(state))
    }
}
