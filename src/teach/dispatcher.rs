//! Carries out the page's orders one at a time, and keeps the live picture moving between them.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use serde_json::{Value as Json, json};

use super::jogging::Jogging;
use super::orders::Order;
use super::proposal::{OpenProposal, outdated};
use super::refusal::{Answer, Refusal};
use super::results::path_in_reports;
use super::rig_control::RigControl;
use super::screen_reader::{Scene, ScreenReader};
use super::setup::Setup;
use super::shared::{Published, Shared};
use super::state::state;
use super::{map_pictures, maps, review, save_test, test_run, undo};
use crate::base::{Interrupt, Problem};
use crate::rig::{self, Gesture, RigFile};

struct QueuedOrder {
    order: Order,
    /// Raised if the tester has pressed Stop since the order was given.
    interrupt: Interrupt,
    /// The number of the last run when the order was given. A tap must not wait for a night's run, and then be made.
    runs: u64,
    reply: Sender<Answer>,
}

/// Lets other threads reach the dispatcher.
pub struct Inbox {
    /// `None` ends the dispatcher's thread.
    jobs: Sender<Option<QueuedOrder>>,
    interrupt: Mutex<Interrupt>,
    shared: Arc<Shared>,
}

fn busy() -> Refusal {
    Problem::new("tests are running").help("wait for the end of the run, or press Stop").into()
}

impl Inbox {
    /// Waits for the answer.
    pub fn ask(&self, order: Order) -> Answer {
        let runs = self.shared.progress.number();
        if self.shared.progress.is_running() {
            return if matches!(order, Order::State) { Ok(state(&self.shared.published())) } else { Err(busy()) };
        }
        let (reply, answer) = mpsc::channel();
        let interrupt = self.interrupt.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.jobs.send(Some(QueuedOrder { order, interrupt, runs, reply })).ok();
        answer.recv().unwrap_or_else(|_| Err(Problem::new("tapsheet teach is ending").into()))
    }

    /// Halts the robot, and cancels every order that waits.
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
    proposal: Option<OpenProposal>,
    shared: Arc<Shared>,
}

/// What the page gets for an order.
enum Reply {
    State,
    Other(Json),
    /// It has been sent already, or the screen reader sends it.
    Elsewhere,
}

impl Dispatcher {
    pub fn start(shared: Arc<Shared>) -> (Inbox, JoinHandle<()>) {
        let (jobs, queue) = mpsc::channel();
        let inbox = Inbox { jobs, interrupt: Mutex::default(), shared: shared.clone() };
        let thread = std::thread::spawn(move || {
            let setup = shared.published().setup;
            let screen_reader = ScreenReader::start(setup.project.settings.clone());
            let (rig_control, jogging) = (RigControl::new(shared.live.clone()), Jogging::default());
            Dispatcher { setup, rig_control, jogging, screen_reader, proposal: None, shared }.work(&queue);
        });
        (inbox, thread)
    }

    fn work(mut self, queue: &Receiver<Option<QueuedOrder>>) {
        loop {
            let pause = self.rig_control.idle();
            self.publish();
            match queue.recv_timeout(pause) {
                Ok(Some(queued)) => self.serve(queued),
                Err(RecvTimeoutError::Timeout) => {}
                Ok(None) | Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn publish(&self) {
        let Dispatcher { setup, rig_control, jogging, shared, .. } = self;
        shared.publish(Published { setup: setup.clone(), link: rig_control.state(), jog: jogging.state() });
    }

    fn serve(&mut self, QueuedOrder { order, interrupt, runs, reply }: QueuedOrder) {
        self.rig_control.close_if_interrupted();
        self.setup.reload();
        let is_overtaken = runs != self.shared.progress.number() && !matches!(order, Order::State);
        let allowed = if is_overtaken { Err(busy()) } else { interrupt.check().map_err(Refusal::from) };
        let done = allowed.and_then(|()| self.carry_out(order, interrupt, &reply));
        self.publish();
        _ = match done {
            Ok(Reply::Elsewhere) => return,
            Ok(Reply::State) => reply.send(Ok(state(&self.shared.published()))),
            Ok(Reply::Other(answer)) => reply.send(Ok(answer)),
            Err(refusal) => reply.send(Err(refusal)),
        };
    }

    fn carry_out(&mut self, order: Order, interrupt: Interrupt, reply: &Sender<Answer>) -> Answer<Reply> {
        let Dispatcher { setup, rig_control, jogging, screen_reader, proposal, shared } = self;
        match order {
            Order::State => {}
            Order::UseSim => {
                rig_control.close();
                setup.use_rig("sim")?;
            }
            Order::UseDevice { name } => {
                rig_control.close();
                setup.device = Some(name);
            }
            Order::SaveRig(change) => return Ok(Reply::Other(change.save(setup, rig_control, interrupt)?)),
            Order::Watch { tables: Some((robot, camera)) } => {
                let file = RigFile::untaught(&setup.own_rig_path(), robot, camera)?;
                rig_control.watch(jogging.rig.insert(file), "", interrupt)?;
            }
            Order::Watch { tables: None } => {
                let (file, device) = setup.rig()?;
                rig_control.watch(jogging.rig.insert(file), &device.name, interrupt)?;
            }
            Order::Home => jogging.home(setup, rig_control.jog_to_home()?)?,
            Order::Nudge { axis, mm } => jogging.nudge(rig_control.jog()?, axis, mm)?,
            Order::TouchOff => jogging.touch_off(setup, rig_control.checked_jog()?)?,
            Order::Mark => _ = rig_control.checked_jog()?,
            Order::JogPad { shown } => jogging.pad_is_shown = shown,
            Order::ForgetGlass => jogging.forget_glass(setup, rig_control.jog()?)?,
            Order::AllowMotion => {
                let file = jogging.rig.clone().filter(|_| rig_control.jog_to_home().is_ok());
                let file = file.map_or_else(|| setup.rig().map(|(file, _)| file), Ok);
                rig_control.close();
                rig::allow_motion(&file.or_else(|problems| jogging.rig.clone().ok_or(problems))?, interrupt)?;
            }
            Order::Examine => return Ok(Reply::Other(rig_control.examine(setup, interrupt)?)),
            Order::Connect => rig_control.connect(setup, &[], interrupt)?,
            Order::Disconnect => rig_control.close(),
            Order::Survey { screen } => {
                screen_reader.survey(Scene::new(setup, setup.map()?, rig_control.picture()?), screen, reply.clone());
                return Ok(Reply::Elsewhere);
            }
            Order::Read { screen, object, change } => {
                let map = maps::draft(setup, change.as_ref())?;
                let (object, wrappers) = (map.screen(&screen)?.object(&object)?, setup.wrappers()?);
                screen_reader.read(
                    Scene::new(setup, map, rig_control.picture()?),
                    &object,
                    &wrappers,
                    reply.clone(),
                )?;
                return Ok(Reply::Elsewhere);
            }
            Order::ChangeMap { change, label, despite } => maps::save(setup, change, &label, &despite)?,
            Order::Propose { screen } => {
                let (picture, reader) = (rig_control.picture()?, rig_control.reader(setup)?);
                let found = OpenProposal::new(setup, &screen, picture, &mut reader.borrow_mut())?;
                return Ok(Reply::Other(proposal.insert(found).described(setup)));
            }
            Order::AcceptProposal { id, accepted, despite } => {
                proposal
                    .as_ref()
                    .filter(|open| open.id == id)
                    .ok_or_else(outdated)?
                    .accept(setup, &accepted, &despite)?;
            }
            Order::CutIcon { name, area } => {
                return Ok(Reply::Other(map_pictures::cut_icon(setup, &rig_control.picture()?, &name, area)?));
            }
            Order::TeachGlyphs { name, folder, area, text } => {
                let folder = map_pictures::glyph_folder(setup, &name, folder.as_deref())?;
                return Ok(Reply::Other(map_pictures::teach_glyphs(&folder, &rig_control.picture()?, area, &text)?));
            }
            Order::DiscardPictures => map_pictures::discard(setup),
            Order::Touch { from, to } => {
                rig_control.touch(&to.map_or(Gesture::Tap(from), |to| Gesture::Drag(from, to)))?;
            }
            Order::PressKey { name } => rig_control.touch(&Gesture::HardKey(name))?,
            Order::Step { step, arriving, change } => {
                let map = maps::draft(setup, change.as_ref())?;
                return Ok(Reply::Other(json!(rig_control.step(setup, &map, &step, arriving)?)));
            }
            Order::SaveTest { book, sheet, test } => {
                return Ok(Reply::Other(save_test::save(setup, &book, sheet, test)?));
            }
            Order::SetVariable { name, value } => setup.variables.set(&name, value),
            Order::Run { targets, purpose } => {
                shared.progress.begin();
                reply.send(Ok(shared.progress.json())).ok();
                shared.progress.end(test_run::run(
                    setup,
                    rig_control,
                    (&targets, purpose),
                    &shared.progress,
                    &interrupt,
                ));
                return Ok(Reply::Elsewhere);
            }
            Order::Accept { run, cells } => {
                return Ok(Reply::Other(review::accept(
                    &setup.project,
                    &path_in_reports(&setup.project, &run)?,
                    cells,
                )?));
            }
            Order::Reverse { number, undo, despite } => {
                undo::reverse(setup, number, undo, &despite)?;
                setup.reload();
                rig_control.close_if_outdated(setup);
            }
        }
        Ok(Reply::State)
    }
}
