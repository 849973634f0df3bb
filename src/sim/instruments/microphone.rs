//! Gives the samples of a microphone that hears a buzzer and a quiet room.

use std::f64::consts::TAU;
use std::time::Duration;

use crate::base::Time;

/// Samples a second, of 16 bits each.
const RATE: u64 = 24_000;
/// Like a sound card, it loses what is not fetched in time.
const BUFFERED: u64 = 120 * RATE;
/// -20 dB and -60 dB.
const BUZZER: f64 = 3277.0;
const NOISE: i16 = 40;

pub struct Microphone {
    /// The number of the next sample.
    next: u64,
    /// The first sample of each beep that has not ended, the one after its last, and its pitch.
    beeps: Vec<(u64, u64, f32)>,
    rng: fastrand::Rng,
}

fn sample_at(time: Time) -> u64 {
    (time.0.as_micros() * u128::from(RATE) / 1_000_000) as u64
}

impl Default for Microphone {
    fn default() -> Microphone {
        Microphone { next: 0, beeps: Vec::new(), rng: fastrand::Rng::with_seed(1) }
    }
}

impl Microphone {
    pub fn beep(&mut self, at: Time, span: Duration, hz: f32) {
        self.beeps.push((sample_at(at), sample_at(at + span), hz));
    }

    /// Those up to now that have not been given yet.
    pub fn samples(&mut self, now: Time) -> Vec<u8> {
        let end = sample_at(now).max(self.next);
        let first = std::mem::replace(&mut self.next, end).max(end.saturating_sub(BUFFERED));
        self.beeps.retain(|&(_, until, _)| until > first);
        let sample = |index: u64| {
            let beep = self.beeps.iter().find(|(from, until, _)| (from..until).contains(&&index));
            let tone = beep.map_or(0.0, |&(.., hz)| BUZZER * (TAU * f64::from(hz) * index as f64 / RATE as f64).sin());
            (tone as i16 + self.rng.i16(-NOISE..=NOISE)).to_le_bytes()
        };
        (first..end).flat_map(sample).collect()
    }
}
