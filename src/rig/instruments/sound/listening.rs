//! Holds what one step has heard so far, and says how far that can be trusted.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::beeps::{Beep, BeepFinder, STARTING_PROMINENCE_DB};
use super::spectrum::{BANDS, SLICE, Spectrogram, bands_of, median};
use crate::base::Time;

/// What sounded this long before the time in question is heard too, to know what was going on already.
const LEAD_IN: Duration = Duration::from_millis(1500);
/// Noise must stay this far below the level at which it hides a tone, because it varies.
const SAFETY_DB: f32 = 3.0;
/// A noise of more slices than this could cover a whole beep. A knock has fewer.
const LONGEST_BURST: usize = 20;
/// An earlier tone may ring out for this long.
const LONGEST_OVERLAP: Duration = Duration::from_millis(300);

/// How loud one slice was, within the band.
struct Level {
    at: Time,
    db: f32,
    noise_db: [i8; BANDS],
}

pub struct Listening {
    since: Time,
    band: RangeInclusive<f32>,
    finder: Option<BeepFinder>,
    levels: Vec<Level>,
    /// How far it has heard.
    pub until: Time,
    /// Nothing is missing between `since` and `until`.
    is_unbroken: bool,
    pub(in crate::rig::instruments) is_muted: bool,
    pub silence_db: f32,
    /// The longest time by which a sound is heard late.
    pub latency: Duration,
}

impl Listening {
    /// For the tones within a band, from a moment on.
    pub fn new(since: Time, band: RangeInclusive<f32>) -> Listening {
        Listening {
            since,
            band,
            finder: None,
            levels: Vec::new(),
            until: since - LEAD_IN,
            is_unbroken: true,
            is_muted: false,
            silence_db: 0.0,
            latency: Duration::ZERO,
        }
    }

    /// Takes the slices that it has not had yet.
    pub(super) fn follow(&mut self, sound: &Spectrogram) {
        self.is_unbroken &= sound.unbroken_since <= self.since.max(self.until);
        self.is_muted = !sound.has_heard_something;
        let finder = self.finder.get_or_insert_with(|| BeepFinder::new(self.band.clone(), self.silence_db));
        for slice in sound.slices.range(sound.slices.partition_point(|slice| slice.at <= self.until)..) {
            finder.add(slice);
            self.levels.push(Level { at: slice.at, db: slice.db(bands_of(&self.band)), noise_db: slice.noise_db });
            self.until = slice.at;
        }
    }

    /// With those that began a little before the moment from which it listens.
    pub fn beeps(&self) -> Vec<Beep> {
        self.finder.as_ref().map(BeepFinder::beeps).unwrap_or_default()
    }

    fn levels_from(&self, from: Time) -> &[Level] {
        &self.levels[self.levels.partition_point(|level| level.at < from)..]
    }

    /// The loudness that half of the time since a moment is below.
    pub fn usual_db(&self, from: Time) -> Option<f32> {
        let levels: Vec<f32> = self.levels_from(from).iter().map(|level| level.db).collect();
        (!levels.is_empty()).then(|| median(&levels))
    }

    /// For how long, since a moment, it has been louder than silence.
    pub fn loud_for(&self, from: Time) -> Duration {
        SLICE * self.levels_from(from).iter().filter(|level| level.db > self.silence_db).count() as u32
    }

    /// Why a tone could have been missed since a moment.
    pub fn doubt(&self, from: Time) -> Option<&'static str> {
        let beeps = self.beeps();
        if self.is_muted {
            Some("the microphone has heard nothing at all in this run, so it may be muted")
        } else if !self.is_unbroken {
            Some("the recording has a gap")
        } else if beeps.iter().any(|beep| beep.start < from && beep.end > from + LONGEST_OVERLAP) {
            Some("an earlier tone went on, and could hide another; give the object a `band_hz` that leaves it out")
        } else if self.is_masked(from, &beeps) {
            Some("the noise could hide a tone; give the object a `band_hz`, or raise the microphone's `silence_db`")
        } else {
            None
        }
    }

    /// Whether noise could have hidden a tone like the quietest of these. With none, the quietest that counts.
    fn is_masked(&self, from: Time, beeps: &[Beep]) -> bool {
        let quietest = beeps.iter().filter(|beep| beep.end >= from).map(|beep| beep.db).reduce(f32::min);
        let tolerable_db = quietest.unwrap_or(self.silence_db) - STARTING_PROMINENCE_DB - SAFETY_DB;
        let is_in_beep = |at: Time| beeps.get(beeps.partition_point(|it| it.end < at)).is_some_and(|it| it.start <= at);
        let between: Vec<&Level> = self.levels_from(from).iter().filter(|level| !is_in_beep(level.at)).collect();
        bands_of(&self.band).any(|band| {
            let is_noisy = |level: &&&Level| f32::from(level.noise_db[band]) > tolerable_db;
            let mut spells = between.split(|level| !is_noisy(&level));
            between.iter().filter(is_noisy).count() * 2 > between.len() || spells.any(|it| it.len() > LONGEST_BURST)
        })
    }
}
