//! Simulates phones, and an oven, that react to touches and draw their screens. The files in `data/` describe what they show and do.

mod description;
mod draw;
mod finger;
mod logic;
mod touch;
mod wired;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;

use super::touchscreen::Touchscreen;
use super::wires::Wires;
use crate::base::{Point, Problem, Size, Time, choices};
use description::{DRAWN, Description, OVEN, PHONE};
use draw::{Motion, Painter};
use logic::{Logic, Network};
use touch::{Fling, Touch};

const MODELS: [(&str, Size); 3] = [("phone", DRAWN), ("phone-large", Size::new(600, 1000)), ("oven", DRAWN)];

/// Phones on one network, with the numbers 5550101, 5550102 and so on.
pub fn phones(models: &[&str], language: &str, bugs: &[String]) -> Result<Vec<Box<dyn Touchscreen>>, Problem> {
    let description = Arc::new(Description::built_in(PHONE));
    let oven = models.contains(&"oven").then(|| Arc::new(Description::built_in(OVEN)));
    for bug in bugs {
        one_of("bug", bug, oven.iter().chain([&description]).flat_map(|it| it.bugs.keys()).map(String::as_str))?;
    }
    one_of("language", language, description.languages.keys().map(String::as_str))?;
    let network = Network::default();
    let phone = |(index, model): (usize, &&str)| {
        let size = MODELS[one_of("model", model, MODELS.iter().map(|(name, _)| *name))?].1;
        let oven = oven.as_ref().filter(|_| *model == "oven");
        let (description, language) = oven.map_or((&description, language), |oven| (oven, "en"));
        let facts =
            [("model", model.to_string()), ("number", format!("555{:04}", 101 + index)), ("language", language.into())];
        Ok(Box::new(Phone {
            size,
            is_wired: oven.is_some(),
            logic: Logic::new(description.clone(), network.clone(), facts, bugs),
            painter: Painter::new(size),
            touch: None,
            last_tap: None,
            fling: None,
            scrolled: HashMap::new(),
            drawn: None,
        }) as Box<dyn Touchscreen>)
    };
    models.iter().enumerate().map(phone).collect()
}

fn one_of<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Result<usize, Problem> {
    known.clone().position(|known| known == name).ok_or_else(|| {
        Problem::new(format!("the simulated phone has no {what} \"{name}\"")).help(choices(name, known.clone()))
    })
}

struct Phone {
    size: Size,
    is_wired: bool,
    logic: Logic,
    painter: Painter,
    touch: Option<Touch>,
    last_tap: Option<Time>,
    fling: Option<Fling>,
    /// How far each list has been scrolled, by its widget.
    scrolled: HashMap<usize, f32>,
    /// The last picture, with the revision of the state and the moment of the animations that it shows.
    drawn: Option<((u64, Motion), Arc<RgbImage>)>,
}

impl Touchscreen for Phone {
    /// A list that has left the screen comes back at its top.
    fn advance(&mut self, now: Time) {
        self.logic.advance(now);
        let shown = self.logic.shown();
        self.scrolled.retain(|list, _| shown.iter().any(|widget| widget.id == *list));
        self.glide(now);
    }

    fn size(&self) -> Size {
        self.size
    }

    fn finger(&mut self, at: Option<Point>, now: Time) {
        self.advance(now);
        let scale = DRAWN.width as f32 / self.size.width as f32;
        match at {
            Some(at) => self.finger_at(Point::new(at.x * scale, at.y * scale), now),
            None => self.finger_up(now),
        }
    }

    fn hard_key(&mut self, name: &str, now: Time) {
        self.advance(now);
        self.logic.hard_key(name, now);
    }

    fn light(&mut self) -> Option<[u8; 3]> {
        let [_, colour @ ..] = u32::try_from(self.logic.evaluate("light!()").as_int().ok()?).ok()?.to_be_bytes();
        Some(colour)
    }

    fn wires(&mut self) -> Option<&mut dyn Wires> {
        self.is_wired.then_some(self)
    }

    fn display(&mut self, now: Time) -> Arc<RgbImage> {
        self.advance(now);
        let shown = self.logic.shown();
        let tick = |period: u64| (now.0.as_millis() / Duration::from_millis(period).as_millis()) as u32;
        let motion = Motion {
            caret: shown.iter().any(|widget| widget.has_caret()) && tick(530) % 2 == 0,
            spin: if shown.iter().any(|widget| widget.spins()) { tick(50) % 12 } else { 0 },
            scrolled: shown.iter().filter_map(|widget| Some((widget.id, *self.scrolled.get(&widget.id)?))).collect(),
        };
        let moment = (self.logic.revision(), motion);
        match &self.drawn {
            Some((drawn, picture)) if *drawn == moment => picture.clone(),
            _ => {
                let picture = Arc::new(self.painter.paint(&shown, &moment.1));
                self.drawn.insert((moment, picture)).1.clone()
            }
        }
    }
}
