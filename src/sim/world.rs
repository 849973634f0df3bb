//! Advances the simulated bench in time: the arm moves and touches the phones, and the planned faults happen.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;

use super::firmware::controller::Controller;
use super::firmware::new_controller;
use super::layout::{PhoneMount, Placement};
use super::motion::Mm;
use super::optics::Optics;
use super::options::{Fault, FaultKind, Options, StopCause};
use super::touchscreen::Touchscreen;
use super::wires::Wires;
use crate::base::{Point, Time};

pub const STEP: Duration = Duration::from_millis(1);
/// The finger's spring gives this much; beyond it the glass breaks.
const SPRING_MM: f32 = 2.0;
const DOOR_STAYS_OPEN_S: f64 = 60.0;
const FILM_PERIOD: Duration = Duration::from_millis(100);
const FILM_FRAMES: usize = 40;

/// What the finger did to the phones. Tests of the drivers use it; a verdict never does.
#[derive(Clone, Debug, Default)]
pub struct TouchLog {
    pub touches: Vec<Touch>,
    pub unsafe_moves: Vec<String>,
    pub finger_down: bool,
}

impl TouchLog {
    /// Also prints it, so that the user of a simulated rig learns of the damage.
    fn unsafe_move(&mut self, what: &str, when: Time) {
        let report = format!("the simulated robot {what} at {:.3} s", when.seconds());
        eprintln!("{report}");
        self.unsafe_moves.push(report);
    }
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(test), expect(dead_code, reason = "only the tests of the drivers ask where a touch landed"))]
pub struct Touch {
    pub phone: usize,
    pub from: Point,
    pub to: Point,
    pub down: Time,
    pub up: Time,
}

struct Phone {
    screen: Box<dyn Touchscreen>,
    mount: PhoneMount,
    /// Made when the first frame is asked for, since most runs look at one phone only.
    optics: Option<Optics>,
    contact: Contact,
    frozen_frame: Option<Arc<RgbImage>>,
    /// For a video: frames that nobody was waiting for.
    film: Option<VecDeque<(Time, Arc<RgbImage>)>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Contact {
    None,
    Screen { felt: bool },
    Body,
}

pub struct World {
    pub now: Time,
    pub firmware: Box<dyn Controller>,
    pub record: TouchLog,
    /// Counts up with each unplugging; a port that was opened before is dead.
    pub plugging: u32,
    pub unplugged_until: Time,
    options: Options,
    phones: Vec<Phone>,
    /// Sorted so that the next one is last.
    planned_faults: Vec<(Time, FaultKind)>,
    drop_chance: f64,
    frozen_until: Time,
    filmed: Time,
    bump: Placement,
    rng: fastrand::Rng,
}

impl World {
    pub fn new(options: &Options, screens: Vec<Box<dyn Touchscreen>>) -> World {
        let phone = |(index, screen): (usize, Box<dyn Touchscreen>)| {
            let mount = PhoneMount::new(index, screen.size());
            Phone { screen, mount, optics: None, contact: Contact::None, frozen_frame: None, film: None }
        };
        let mut world = World {
            now: Time::default(),
            firmware: new_controller(options.firmware, Mm::new(-14.0, -22.0, -3.0)),
            record: TouchLog::default(),
            plugging: 0,
            unplugged_until: Time::default(),
            options: options.clone(),
            phones: screens.into_iter().enumerate().map(phone).collect(),
            planned_faults: Vec::new(),
            drop_chance: 0.0,
            frozen_until: Time::default(),
            filmed: Time::default(),
            bump: Placement::zeros(),
            rng: fastrand::Rng::with_seed(options.seed),
        };
        options.faults.iter().for_each(|&fault| world.plant(fault));
        world
    }

    pub fn frame_period(&self) -> Duration {
        Duration::from_secs(1) / self.options.fps.get().into()
    }

    pub fn wires(&mut self) -> Option<&mut dyn Wires> {
        self.phones.first_mut()?.screen.wires()
    }

    pub fn plant(&mut self, fault: Fault) {
        match fault {
            Fault::DropTap(chance) => self.drop_chance = chance,
            Fault::At(seconds, kind) => self.planned_faults.push((Time(Duration::from_secs_f64(seconds)), kind)),
        }
        self.planned_faults.sort_by_key(|&(at, _)| std::cmp::Reverse(at));
    }

    pub fn advance_to(&mut self, then: Time) {
        while self.now < then {
            if self.firmware.is_active() {
                self.now = self.now + STEP;
                self.firmware.step(STEP.as_secs_f64());
                self.record_film_frame();
            } else {
                self.now = self.planned_faults.last().map_or(then, |&(at, _)| at.clamp(self.now, then));
            }
            while let Some((_, kind)) = self.planned_faults.pop_if(|(at, _)| *at <= self.now) {
                self.apply_fault(kind);
            }
            (0..self.phones.len()).for_each(|index| self.update_contact(index));
            self.record.finger_down = self.phones.iter().any(|phone| phone.contact != Contact::None);
        }
    }

    fn record_film_frame(&mut self) {
        if self.now < self.filmed + FILM_PERIOD {
            return;
        }
        self.filmed = self.now;
        for index in 0..self.phones.len() {
            if let Some(mut film) = self.phones[index].film.take() {
                film.push_back((self.now, self.expose(index)));
                film.drain(..film.len().saturating_sub(FILM_FRAMES));
                self.phones[index].film = Some(film);
            }
        }
    }

    pub fn take_film(&mut self, index: usize) -> impl Iterator<Item = (Time, Arc<RgbImage>)> + use<> {
        self.phones.get_mut(index).and_then(|phone| phone.film.replace(VecDeque::new())).into_iter().flatten()
    }

    fn apply_fault(&mut self, kind: FaultKind) {
        let (sine, cosine) = (self.rng.f32() * std::f32::consts::TAU).sin_cos();
        let shift = |mm: f64| Placement::new(cosine, sine) * mm as f32;
        match kind {
            FaultKind::Drift(mm) => self.firmware.slip(shift(mm).push(0.0).cast()),
            FaultKind::Nudge(mm) => self.phones.iter_mut().take(1).for_each(|phone| phone.mount.centre += shift(mm)),
            FaultKind::BumpCamera(mm) => self.bump += shift(mm),
            FaultKind::FreezeCamera => self.frozen_until = self.now + Duration::from_secs(5),
            FaultKind::Stop(cause) => {
                self.firmware.safety_stop(cause);
                if cause == StopCause::OpenDoor {
                    self.plant(Fault::At(self.now.seconds() + DOOR_STAYS_OPEN_S, FaultKind::DoorCloses));
                }
            }
            FaultKind::DoorCloses => self.firmware.close_door(),
            FaultKind::Reset => self.firmware.restart(),
            FaultKind::Unplug => {
                (self.plugging, self.unplugged_until) = (self.plugging + 1, self.now + Duration::from_secs(3));
                self.firmware.restart();
            }
        }
    }

    /// Tells a phone what the finger does to it.
    fn update_contact(&mut self, index: usize) {
        let (phone, record, tip) = (&mut self.phones[index], &mut self.record, self.firmware.tip().cast::<f32>());
        let (local, depth) = (phone.mount.local(tip.xy()), phone.mount.glass_z - tip.z);
        let pixel = phone.mount.pixel(local);
        let at = Point::new(pixel.x, pixel.y);
        let contact = match phone.contact {
            _ if depth < 0.0 || phone.mount.inside_body(local) < 0.0 => Contact::None,
            _ if !phone.mount.on_screen(local) => Contact::Body,
            Contact::Screen { felt } => Contact::Screen { felt },
            _ => {
                record.touches.push(Touch { phone: index, from: at, to: at, down: self.now, up: self.now });
                Contact::Screen { felt: self.rng.f64() >= self.drop_chance }
            }
        };
        if let (Contact::Screen { .. }, Some(touch)) = (contact, record.touches.last_mut()) {
            (touch.to, touch.up) = (at, self.now);
        }
        match (phone.contact, contact) {
            (_, Contact::Screen { felt: true }) => phone.screen.finger(Some(at), self.now),
            (Contact::Screen { felt: true }, _) => phone.screen.finger(None, self.now),
            _ => {}
        }
        if contact == Contact::Body && phone.contact != Contact::Body {
            match phone.mount.key_at(local) {
                Some(key) => phone.screen.hard_key(key, self.now),
                None => record.unsafe_move("touched the bezel", self.now),
            }
        }
        if depth > SPRING_MM && contact != Contact::None {
            record.unsafe_move(&format!("pressed {depth:.1} mm deep"), self.now);
        }
        if self.firmware.has_overflowed() {
            record.unsafe_move("overran the controller's input", self.now);
        }
        phone.contact = contact;
    }

    /// What the camera above a phone sees now.
    pub fn expose(&mut self, index: usize) -> Arc<RgbImage> {
        self.phones.iter_mut().for_each(|phone| phone.screen.advance(self.now));
        let (Some(phone), frozen) = (self.phones.get_mut(index), self.now < self.frozen_until) else {
            return Arc::default();
        };
        let frame = phone.frozen_frame.take().filter(|_| frozen).unwrap_or_else(|| {
            // The camera hangs above the place where the phone lay at first.
            let optics = phone
                .optics
                .get_or_insert_with(|| Optics::new(&PhoneMount::new(index, phone.screen.size()), &self.options));
            let (display, light) = (phone.screen.display(self.now), phone.screen.light());
            optics.expose(phone.mount, self.bump, display, light, self.firmware.tip().cast()).into()
        });
        phone.frozen_frame = frozen.then(|| frame.clone());
        frame
    }
}
