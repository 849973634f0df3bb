//! Measures the loudness and the strongest tones of a sound, a hundred times a second.

use std::collections::VecDeque;
use std::f32::consts::TAU;
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use crate::base::Time;
use crate::rig::instruments::stream::Sink;

/// Samples a second, of 16 bits each. Buzzers sound well below half of this.
pub const RATE: u32 = 24_000;
/// 43 ms: long enough to tell pitches 50 Hz apart, and short enough for pauses of 50 ms.
const WINDOW: usize = 1024;
const HOP: usize = 240;
/// From one slice to the next.
pub const SLICE: Duration = Duration::from_millis(10);
const HZ_PER_BIN: f32 = RATE as f32 / WINDOW as f32;
/// From 190 Hz, which leaves out mains hum and rumble, to 11.2 kHz.
const BINS: Range<usize> = 8..480;
/// Loudness and noise are measured for each half octave of those, so that a step can ignore what is outside its band.
const BAND_EDGES: [usize; BANDS + 1] = [BINS.start, 12, 17, 24, 34, 48, 68, 96, 136, 192, 272, 384, BINS.end];
pub const BANDS: usize = 12;
/// A tone is compared with the bins at these distances on either side. Nearer ones hold its own skirt.
const SURROUNDINGS: Range<usize> = 4..20;
/// A peak that stands out less is taken for noise, even within a beep.
const LEAST_PROMINENCE_DB: f32 = 9.0;
/// No microphone in a room is as quiet as this, which is the noise of the last bit. It is muted, or the program may not use it.
const MUTED_DB: f32 = -88.0;
/// A quarter of an hour.
const KEPT_SLICES: usize = 90_000;
/// Samples that come this much later than their number says have a gap before them.
const LONGEST_DELAY: Duration = Duration::from_secs(1);
/// The sound card's clock drifts against ours, so only the promptest samples of about this long a time count.
const CLOCK_MEMORY: Duration = Duration::from_secs(2);

/// Decibels count from a sine wave at full scale.
#[derive(Clone, Copy, Debug)]
pub struct Peak {
    pub hz: f32,
    pub db: f32,
    /// How far it stands above the noise around it.
    pub prominence_db: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Slice {
    /// Its middle.
    pub at: Time,
    /// The power in each band.
    powers: [f32; BANDS],
    /// The level of the usual bin in each band, which a tone must stand out from.
    pub noise_db: [i8; BANDS],
    /// The strongest first. A motor's whine or a buzzer's overtone may be among them.
    pub peaks: [Option<Peak>; 5],
}

impl Slice {
    pub fn db(&self, bands: Range<usize>) -> f32 {
        decibels(self.powers[bands].iter().sum())
    }
}

/// The bands that hold any of these pitches.
pub fn bands_of(hz: &RangeInclusive<f32>) -> Range<usize> {
    let edges_below = |hz: f32| BAND_EDGES.partition_point(|&bin| bin as f32 * HZ_PER_BIN <= hz);
    edges_below(*hz.start()).clamp(1, BANDS) - 1..edges_below(*hz.end()).clamp(1, BANDS)
}

/// The slices of the last minutes.
pub struct Spectrogram {
    pub slices: VecDeque<Slice>,
    /// Nothing is missing from this moment on.
    pub unbroken_since: Time,
    /// Whether any slice has been louder than a muted microphone.
    pub has_heard_something: bool,
    /// Bytes that the next slice begins with.
    pending: Vec<u8>,
    /// The latest moment at which the first pending sample can have been taken: by all recent arrivals, and by those
    /// since `renewed`.
    pending_since: Option<[Time; 2]>,
    renewed: Time,
    hann: Vec<f32>,
}

impl Default for Spectrogram {
    fn default() -> Spectrogram {
        Spectrogram {
            slices: VecDeque::new(),
            unbroken_since: Time::default(),
            has_heard_something: false,
            pending: Vec::new(),
            pending_since: None,
            renewed: Time::default(),
            hann: (0..WINDOW).map(|index| 0.5 - 0.5 * (TAU * index as f32 / WINDOW as f32).cos()).collect(),
        }
    }
}

fn duration_of(samples: usize) -> Duration {
    Duration::from_secs(samples as u64) / RATE
}

impl Sink for Spectrogram {
    fn receive(&mut self, bytes: &[u8], at: Time) {
        self.pending.extend(bytes);
        let mut since = self.start_of_pending(at);
        let mut used = 0;
        while let Some(window) = self.pending.get(used..used + 2 * WINDOW) {
            let middle = since[0] + duration_of(WINDOW / 2);
            let at = self.slices.back().map_or(middle, |last| middle.max(last.at + Duration::from_micros(1)));
            let slice = analyse(window, &self.hann, at);
            self.has_heard_something |= slice.db(0..BANDS) > MUTED_DB;
            self.slices.push_back(slice);
            (used, since) = (used + 2 * HOP, since.map(|time| time + SLICE));
        }
        self.pending.drain(..used);
        self.pending_since = Some(since);
        if let Some(dropped) = self.slices.drain(..self.slices.len().saturating_sub(KEPT_SLICES)).next_back() {
            self.unbroken_since = self.unbroken_since.max(dropped.at);
        }
    }
}

impl Spectrogram {
    /// Samples come in bursts, and late but never early. So the promptest burst tells when they were taken.
    fn start_of_pending(&mut self, now: Time) -> [Time; 2] {
        let by_this = now - duration_of(self.pending.len() / 2);
        match self.pending_since.filter(|[known, _]| by_this - *known < LONGEST_DELAY) {
            Some([_, recent]) if now - self.renewed > CLOCK_MEMORY => {
                self.renewed = now;
                [recent.min(by_this), by_this]
            }
            Some(known) => known.map(|time| time.min(by_this)),
            None => {
                // The start of the recording is no gap, since no test runs before it.
                self.unbroken_since = self.pending_since.map_or(Time::default(), |_| by_this);
                self.renewed = now;
                [by_this; 2]
            }
        }
    }
}

fn decibels(power: f32) -> f32 {
    10.0 * (power + 1e-14).log10()
}

fn analyse(bytes: &[u8], hann: &[f32], at: Time) -> Slice {
    // With this scale, a sine wave at full scale has a peak of 1.
    const SCALE: f32 = 4.0 / WINDOW as f32 / 32768.0;
    /// A Hann window spreads the power of a tone over this many bins.
    const SPREAD: f32 = 1.5;
    let samples = bytes.as_chunks().0;
    let mut window = std::array::from_fn(|index| f32::from(i16::from_le_bytes(samples[index])) * hann[index] * SCALE);
    let power = microfft::real::rfft_1024(&mut window).map(|bin| bin.norm_sqr());
    let mut found: Vec<Peak> = BINS.filter_map(|bin| peak_at(&power, bin)).collect();
    found.sort_by(|a, b| b.db.total_cmp(&a.db));
    let bands: [&[f32]; BANDS] = std::array::from_fn(|band| &power[BAND_EDGES[band]..BAND_EDGES[band + 1]]);
    Slice {
        at,
        powers: bands.map(|bins| bins.iter().sum::<f32>() / SPREAD),
        noise_db: bands.map(|bins| decibels(median(bins)) as i8),
        peaks: std::array::from_fn(|rank| found.get(rank).copied()),
    }
}

fn peak_at(power: &[f32], bin: usize) -> Option<Peak> {
    if power[bin - 2..=bin + 2].iter().any(|&near| near > power[bin]) {
        return None;
    }
    let below = &power[bin.saturating_sub(SURROUNDINGS.end - 1).max(1)..=bin - SURROUNDINGS.start];
    let above = &power[bin + SURROUNDINGS.start..bin + SURROUNDINGS.end];
    // The louder side counts, or the slope of a rumble would look like a tone.
    let noise = decibels(median(below).max(median(above)));
    // A parabola through three bins gives the pitch to within a few hertz.
    let [before, middle, after] = [bin - 1, bin, bin + 1].map(|bin| decibels(power[bin]));
    let offset = 0.5 * (before - after) / (before - 2.0 * middle + after).min(-1e-6);
    let db = middle - 0.25 * (before - after) * offset;
    (db - noise >= LEAST_PROMINENCE_DB).then_some(Peak {
        hz: (bin as f32 + offset) * HZ_PER_BIN,
        db,
        prominence_db: db - noise,
    })
}

pub fn median(values: &[f32]) -> f32 {
    *values.to_vec().select_nth_unstable_by(values.len() / 2, f32::total_cmp).1
}
