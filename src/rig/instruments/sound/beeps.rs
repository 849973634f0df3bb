//! Joins the tones of single slices into beeps. A beep is one pitch from its start to a pause, or to another pitch.
//!
//! The tests beside this file try the thresholds on beeps in white, pink and brown noise, and with reverberation.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::spectrum::{Peak, SLICE, Slice, median};
use crate::base::Time;

/// A beep begins with a peak that stands this far above the noise. Noise alone does not reach that twice in a row.
pub const STARTING_PROMINENCE_DB: f32 = 17.0;
/// A click or a chance peak of noise is shorter.
const FEWEST_SLICES: usize = 4;
/// One weak slice does not end a beep. A pause of 50 ms has at least this many.
const SLICES_OF_A_PAUSE: usize = 2;
/// A beep has ended when it is this much weaker than it was. What remains is the room's reverberation.
const FADED_DB: f32 = 12.0;
/// A new beep rises this far out of the reverberation of the last.
const RISEN_DB: f32 = 9.0;
/// A tone that is this much weaker than a beep of its pitch, and comes this soon after it, is its echo.
const ECHO_DB: f32 = 8.0;
const LONGEST_ECHO: Duration = Duration::from_millis(800);
/// A tone at half its amplitude fills half of the window, so its true start lies in the middle of that slice.
const HALF_DB: f32 = 6.0;
/// Less than a semitone, and more than a siren moves from one slice to the next.
const SAME_PITCH: f32 = 0.05;
/// The pitch of a long tone is taken from its first seconds.
const MEASURED_SLICES: usize = 300;

#[derive(Clone, Copy, Debug)]
pub struct Beep {
    pub start: Time,
    pub end: Time,
    pub hz: f32,
    pub db: f32,
}

struct Sounding {
    first_slices: Vec<(Time, Peak)>,
    last: (Time, Peak),
    loudest_db: f32,
    weak_slices: usize,
}

impl Sounding {
    /// Takes its peak in the next slice, if it has one there.
    fn goes_on(&mut self, at: Time, peak: Option<Peak>) -> bool {
        self.weak_slices += 1;
        if let Some(peak) = peak {
            (self.last, self.weak_slices, self.loudest_db) = ((at, peak), 0, self.loudest_db.max(peak.db));
            self.first_slices.extend((self.first_slices.len() < MEASURED_SLICES).then_some(self.last));
        }
        self.weak_slices < SLICES_OF_A_PAUSE
    }

    fn beep(&self) -> Option<Beep> {
        let loudest = self.first_slices.iter().map(|(_, peak)| peak.db).fold(f32::MIN, f32::max);
        let strong = || self.first_slices.iter().filter(|(_, peak)| peak.db >= loudest - HALF_DB);
        let clear = self.first_slices.iter().filter(|(_, peak)| peak.prominence_db >= STARTING_PROMINENCE_DB);
        if self.first_slices.len() < FEWEST_SLICES || clear.count() < FEWEST_SLICES / 2 {
            return None;
        }
        let hz = median(&strong().map(|(_, peak)| peak.hz).collect::<Vec<_>>());
        Some(Beep { start: strong().next()?.0, end: self.last.0 + SLICE, hz, db: loudest })
    }
}

/// Takes slices in their order.
pub struct BeepFinder {
    band: RangeInclusive<f32>,
    silence_db: f32,
    ended: Vec<Beep>,
    sounding: Option<Sounding>,
    /// The reverberation of the last beep, where it was weakest.
    fading: Option<Peak>,
}

fn is_same_pitch(one: f32, other: f32) -> bool {
    (one - other).abs() <= SAME_PITCH * one.max(other)
}

impl BeepFinder {
    /// Tones outside the band, and quieter ones than `silence_db`, do not count.
    pub fn new(band: RangeInclusive<f32>, silence_db: f32) -> BeepFinder {
        BeepFinder { band, silence_db, ended: Vec::new(), sounding: None, fading: None }
    }

    pub fn add(&mut self, slice: &Slice) {
        let peaks: Vec<Peak> = slice.peaks.into_iter().flatten().filter(|peak| self.band.contains(&peak.hz)).collect();
        let near = |hz: f32| peaks.iter().copied().find(|peak| is_same_pitch(peak.hz, hz));
        if let Some(sounding) = &mut self.sounding {
            let floor = (sounding.loudest_db - FADED_DB).max(self.silence_db - HALF_DB);
            // A much stronger tone has taken over from one that goes on, such as a fan's.
            let same = near(sounding.last.1.hz).filter(|peak| peak.db >= floor && peak.db >= peaks[0].db - FADED_DB);
            if sounding.goes_on(slice.at, same) {
                return;
            }
            self.ended.extend(sounding.beep());
            self.fading = near(sounding.last.1.hz);
        }
        self.fading = self.fading.and_then(|old| near(old.hz).map(|now| Peak { db: old.db.min(now.db), ..old }));
        self.sounding = peaks.first().filter(|peak| self.begins_beep(slice.at, peak)).map(|&peak| Sounding {
            first_slices: vec![(slice.at, peak)],
            last: (slice.at, peak),
            loudest_db: peak.db,
            weak_slices: 0,
        });
    }

    fn begins_beep(&self, at: Time, peak: &Peak) -> bool {
        let is_clear = peak.db >= self.silence_db && peak.prominence_db >= STARTING_PROMINENCE_DB;
        let has_risen = |old: Peak| peak.db >= old.db + RISEN_DB || !is_same_pitch(old.hz, peak.hz) && peak.db > old.db;
        // Reflections cancel and add, so reverberation may vanish and come back.
        let is_echo_of = |beep: &Beep| is_same_pitch(beep.hz, peak.hz) && peak.db < beep.db - ECHO_DB;
        let mut recent = self.ended.iter().rev().take_while(|beep| at - beep.end < LONGEST_ECHO);
        is_clear && self.fading.is_none_or(has_risen) && !recent.any(is_echo_of)
    }

    /// In their order, with the one that is still sounding.
    pub fn beeps(&self) -> Vec<Beep> {
        self.ended.iter().copied().chain(self.sounding.as_ref().and_then(Sounding::beep)).collect()
    }
}
