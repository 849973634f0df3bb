//! Reads a picture of the screen for the teach page, in the same way as a run does. It touches nothing.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use serde_json::{Value as Json, json};

use super::refusal::Answer;
use super::setup::Setup;
use super::text_room::room_for;
use crate::base::{Clock, Interrupt, Mode, Problem, Settings, Value, Variables};
use crate::device::Device;
use crate::gui_map::{GuiMap, Object};
use crate::plan::cell_for;
use crate::rig::frozen_screen;
use crate::vision::{self, Picture, Reader};
use crate::wrappers::{ObjectKind, Wrappers};

/// A picture, with the map and the variables that are needed to read it.
pub struct Scene {
    map: Arc<GuiMap>,
    picture: Picture,
    variables: Variables,
}

impl Scene {
    pub fn new(setup: &Setup, map: Arc<GuiMap>, picture: Picture) -> Scene {
        Scene { variables: setup.variables_for(&map), map, picture }
    }
}

struct ReaderState {
    reader: Rc<RefCell<Reader>>,
    settings: Settings,
    /// The last picture whose texts were read, and those texts. A picture that looks the same is not read again.
    surveyed: Option<(Picture, Json)>,
    /// What was found in it, and for which map and screen.
    found: Option<(String, Json)>,
}

type ReadJob = (Box<dyn FnOnce(&mut ReaderState) -> Answer + Send>, Sender<Answer>);

pub struct ScreenReader(Sender<ReadJob>);

impl ScreenReader {
    pub fn start(settings: Settings) -> ScreenReader {
        let (jobs, queue) = mpsc::channel::<ReadJob>();
        std::thread::spawn(move || {
            let reader = Reader::new(&settings).map(|reader| Rc::new(reader.into()));
            let mut state = reader.map(|reader| ReaderState { reader, settings, surveyed: None, found: None });
            for (job, reply) in queue {
                reply.send(state.as_mut().map_err(|problem: &mut Problem| problem.clone().into()).and_then(job)).ok();
            }
        });
        ScreenReader(jobs)
    }

    pub fn survey(&self, scene: Scene, screen: Option<String>, reply: Sender<Answer>) {
        self.0.send((Box::new(move |state| Ok(state.survey(scene, screen.as_deref()))), reply)).ok();
    }

    /// Reads what GEN would capture. For an object that has no value, it tells whether the object is there.
    pub fn read(&self, scene: Scene, object: &Arc<Object>, wrappers: &Wrappers, reply: Sender<Answer>) -> Answer<()> {
        let wrapper = wrappers.of(object)?;
        wrapper.validate(object)?;
        let kind = wrapper.kind();
        let capture = matches!(kind, ObjectKind::Input | ObjectKind::Output) && !object.secret;
        let capture = capture.then(|| wrapper.compile(object, Mode::Gen, &Value::Capture).ok()).flatten();
        let capture = capture.filter(|action| !action.presses());
        let has_value = capture.is_some();
        let action = capture.or_else(|| {
            let is_placed = !object.locator.is_blank() && kind != ObjectKind::Measure;
            wrappers.compile(object, Mode::Atr, &Value::Plain("visible:1".into())).ok().filter(|_| is_placed)
        });
        let job = move |state: &mut ReaderState| {
            let Some(action) = action else { return Ok(Json::Null) };
            let verdict = action.run(&mut state.device(scene))?;
            let seen = verdict.seen.as_ref().filter(|_| has_value);
            let cell = seen.map(|seen| cell_for(seen, kind == ObjectKind::Input));
            Ok(json!({ "outcome": verdict.outcome, "seen": seen, "why": verdict.why, "cell": cell }))
        };
        self.0.send((Box::new(job), reply)).ok();
        Ok(())
    }
}

impl ReaderState {
    fn device(&self, Scene { map, picture, variables }: Scene) -> Device {
        // A picture cannot be pressed, so no pop-up on it can be dismissed.
        let map = GuiMap { path: map.path.clone(), size: map.size, screens: Vec::new(), popups: Vec::new() };
        let (screen, reader) = (frozen_screen(picture), self.reader.clone());
        let mut device =
            Device::new(screen, map.into(), reader, &self.settings, Clock::simulated(), Interrupt::default());
        device.variables = variables;
        device
    }

    fn survey(&mut self, mut scene: Scene, chosen: Option<&str>) -> Json {
        let (map, whole) = (scene.map.clone(), scene.map.size.rect());
        let is_same = |old: &Picture| old.area == scene.picture.area && !vision::differs(old, &scene.picture, whole);
        let known = self.surveyed.take().filter(|(old, _)| is_same(old));
        self.found = self.found.take().filter(|_| known.is_some());
        let (picture, lines) = known.unwrap_or_else(|| {
            let lines = self.reader.borrow_mut().words(&scene.picture, whole).into_iter();
            let lines = lines.map(|line| {
                let room = room_for(&scene.picture, line.area);
                json!({ "area": line.area, "room": room, "text": line.text, "sure": line.sure })
            });
            (scene.picture.clone(), lines.collect())
        });
        scene.picture = picture.clone();
        self.surveyed = Some((picture, lines.clone()));
        let locators = map.screens.iter().map(|screen| {
            (&screen.name, &screen.shows, screen.objects.iter().map(|it| (&it.name, &it.locator)).collect::<Vec<_>>())
        });
        let question = format!("{chosen:?} {:?}", locators.collect::<Vec<_>>());
        if let Some((_, found)) = self.found.as_ref().filter(|(asked, _)| *asked == question) {
            return found.clone();
        }
        let mut device = self.device(scene);
        let (mut showing, mut places) = (Vec::new(), Vec::new());
        for screen in &map.screens {
            let shows = screen.shows.is_some() && device.is_showing(screen).unwrap_or(false);
            showing.extend(shows.then_some(&screen.name));
            let sought = screen.objects.iter().filter(|it| it.locator.fixed().is_none() && !it.locator.is_blank());
            for object in sought.filter(|_| shows || chosen == Some(&screen.name)) {
                places.extend(device.find(&object.locator).ok().map(|area| json!([screen.name, object.name, area])));
            }
        }
        let found = json!({ "lines": lines, "showing": showing, "places": places });
        self.found = Some((question, found.clone()));
        found
    }
}
