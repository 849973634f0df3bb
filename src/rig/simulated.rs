//! Connects the simulated bench in place of the serial port and the cameras.

use std::sync::Arc;

use image::RgbImage;

use super::camera::recording::RawFrame;
use super::camera::{Camera, NoFrame, Pick};
use super::robot::serial_link::Opener;
use crate::base::{Interrupt, Problem, Time};
use crate::sim::{self, Bench};

/// The sources of its cameras in the built-in rig file, and the phone under each.
const PHONES: [(&str, &str); 2] = [("A", "phone"), ("B", "phone-large")];

pub fn bench(options: &sim::Options) -> Result<Bench, Problem> {
    let models = PHONES.map(|(name, model)| if options.oven && name == "A" { "oven" } else { model });
    Ok(Bench::new(options, sim::phones(&models, &options.language, &options.bugs)?))
}

pub fn port(bench: &Bench) -> Opener {
    let bench = bench.clone();
    Box::new(move || Ok(Box::new(bench.open_port()?)))
}

pub struct SimCamera {
    bench: Bench,
    phone: usize,
    last: Arc<RgbImage>,
    arrived: Time,
    interrupt: Interrupt,
}

impl SimCamera {
    pub fn new(bench: &Bench, source: &str, interrupt: Interrupt) -> SimCamera {
        let phone = PHONES.iter().position(|(name, _)| *name == source).unwrap_or_default();
        SimCamera { bench: bench.clone(), phone, last: Arc::default(), arrived: Time::default(), interrupt }
    }
}

impl Camera for SimCamera {
    fn frame_after(&mut self, mut after: Time, pick: Pick, by: Time) -> Result<(Time, Arc<RgbImage>), NoFrame> {
        while after < by {
            self.interrupt.check().map_err(|_| NoFrame::Interrupted)?;
            let (arrived, image) = match pick {
                Pick::Newest => self.bench.newest_frame_after(self.phone, after),
                Pick::Next => self.bench.frame_after(self.phone, after),
            };
            if image != std::mem::replace(&mut self.last, image.clone()) {
                self.arrived = arrived;
                return Ok((arrived, image));
            }
            after = arrived;
        }
        Err(NoFrame::Frozen)
    }

    fn kept(&mut self, after: Time, all: bool) -> Vec<(Time, RawFrame)> {
        let mut frames = if all { self.bench.film(self.phone) } else { Vec::new() };
        frames.push((self.arrived, self.last.clone()));
        frames.sort_by_key(|(arrived, _)| *arrived);
        frames
            .into_iter()
            .filter(|(arrived, _)| *arrived > after)
            .map(|(at, image)| (at, RawFrame::Pixels(image)))
            .collect()
    }

    fn reconnect(&mut self) {}
}
