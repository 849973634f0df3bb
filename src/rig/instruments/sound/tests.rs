//! Tests the analysis on files that sox makes, with noise and reverberation, as ffmpeg decodes them.

use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::listening::Listening;
use super::microphone::write_samples;
use super::spectrum::{RATE, Spectrogram};
use crate::base::Time;
use crate::rig::camera::drivers::ffmpeg::ffmpeg;
use crate::rig::instruments::stream::Sink;

const NOISES: [&str; 3] = ["whitenoise", "pinknoise", "brownnoise"];

fn sox(folder: &Path, arguments: &str) {
    let output = Command::new("sox").arg("-R").args(arguments.split(' ')).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
}

/// What is heard of sox's `effects` in a noise that lasts `seconds`. The samples come in bursts, and some come late.
fn heard(effects: &str, noise: &str, seconds: u32) -> Listening {
    heard_in_band(effects, noise, seconds, 0.0..=f32::INFINITY)
}

fn heard_in_band(effects: &str, noise: &str, seconds: u32, band: RangeInclusive<f32>) -> Listening {
    let folder = tempfile::tempdir().unwrap();
    sox(folder.path(), &format!("-n -r 44100 -c 1 tones.wav {effects}"));
    sox(folder.path(), &format!("-n -r 44100 -c 1 noise.wav synth {seconds} {noise}"));
    sox(folder.path(), "-m -v 1 tones.wav -v 1 noise.wav -b 16 both.wav");
    let samples = write_samples(ffmpeg().arg("-i").arg(folder.path().join("both.wav"))).output().unwrap().stdout;
    let (mut sound, mut rng, mut bytes) = (Spectrogram::default(), fastrand::Rng::with_seed(1), 0);
    for burst in samples.chunks(1025) {
        bytes += burst.len() as u64;
        let delay = Duration::from_millis(rng.u64(..4).pow(3));
        sound.receive(burst, Time(Duration::from_secs(bytes) / (2 * RATE) + delay));
    }
    let mut heard = Listening::new(Time::default(), band);
    heard.silence_db = -45.0;
    heard.follow(&sound);
    heard
}

#[test]
fn beeps_are_counted_timed_and_pitched_in_any_noise() {
    let mut rng = fastrand::Rng::with_seed(1);
    for noise in NOISES.repeat(8) {
        let (hz, count, wave) = (rng.u32(400..6000), rng.usize(1..7), ["sine", "square", "triangle"][rng.usize(..3)]);
        let (on, off) = (f64::from(rng.u32(50..300)) / 1000.0, f64::from(rng.u32(70..300)) / 1000.0);
        let effects = format!("synth {on} {wave} {hz} vol 0.1 pad 0 {off} repeat {} pad 0.7", count - 1);
        let heard = heard(&effects, &format!("{noise} vol 0.05"), 5);
        let beeps = heard.beeps();
        assert_eq!((beeps.len(), heard.doubt(Time::default())), (count, None), "{effects} in {noise}: {beeps:?}");
        for (index, beep) in beeps.iter().enumerate() {
            let start = 0.7 + index as f64 * (on + off);
            assert!((beep.start.seconds() - start).abs() < 0.02, "{effects} in {noise}: {beep:?}");
            assert!((beep.hz - hz as f32).abs() < 5.0, "{effects} in {noise}: {beep:?}");
        }
    }
}

#[test]
fn a_room_neither_adds_a_beep_nor_joins_two() {
    for (hz, reverberance) in [(880, 30), (2000, 50), (3100, 50), (4000, 70)] {
        let effects = format!("synth 0.15 sine {hz} vol 0.1 pad 0 0.25 repeat 3 pad 0.5 1 reverb {reverberance}");
        let beeps = heard(&effects, "pinknoise vol 0.01", 4).beeps();
        assert_eq!(beeps.len(), 4, "{effects}: {beeps:?}");
    }
}

#[test]
fn the_notes_of_a_melody_are_beeps_of_their_own_and_a_siren_is_one() {
    let melody = "synth 0.2 sine 1000 vol 0.1 pad 0.5 : synth 0.2 sine 1500 vol 0.1 : synth 0.2 sine 2000 vol 0.1";
    let pitches: Vec<f32> =
        heard(melody, "pinknoise vol 0.01", 2).beeps().iter().map(|it| (it.hz / 50.0).round()).collect();
    assert_eq!(pitches, [20.0, 30.0, 40.0]);
    assert_eq!(heard("synth 1.5 sine 1000:2000 vol 0.1 pad 0.5", "pinknoise vol 0.01", 3).beeps().len(), 1);
}

#[test]
fn noise_and_clicks_are_no_beeps_and_loud_noise_or_a_muted_microphone_proves_no_silence() {
    let clicks = "synth 0.003 whitenoise vol 0.5 pad 0 0.3 repeat 5";
    for noise in NOISES {
        let loud = heard(clicks, &format!("{noise} vol 0.5"), 30);
        assert!(loud.beeps().is_empty() && loud.doubt(Time::default()).is_some(), "{noise}: {:?}", loud.beeps());
        let quiet = heard(clicks, &format!("{noise} vol 0.003"), 3);
        assert!(quiet.beeps().is_empty() && quiet.doubt(Time::default()).is_none(), "{noise}: {:?}", quiet.beeps());
    }
    assert!(heard("trim 0 1", "sine 1000 vol 0", 1).is_muted);
}

#[test]
fn a_beep_that_noise_hides_is_never_counted_as_absent() {
    for (noise, volume) in NOISES.into_iter().flat_map(|noise| [0.01, 0.02, 0.04, 0.15].map(|volume| (noise, volume))) {
        let heard = heard("synth 0.1 sine 700 vol 0.008 pad 0.5 repeat 2", &format!("{noise} vol {volume}"), 3);
        assert!(
            heard.beeps().len() == 3 || heard.doubt(Time::default()).is_some(),
            "{noise} {volume}: {:?}",
            heard.beeps()
        );
    }
}

#[test]
fn a_whine_or_a_burst_of_noise_is_doubt_unless_the_band_leaves_it_out() {
    let (beeps, from) = ("synth 0.1 sine 3000 vol 0.02 pad 0.6 repeat 2", Time(Duration::from_millis(400)));
    assert!(heard(beeps, "sine 500 vol 0.1", 3).doubt(from).is_some());
    let narrow = heard_in_band(beeps, "sine 500 vol 0.1", 3, 2500.0..=3500.0);
    assert_eq!((narrow.beeps().len(), narrow.doubt(from)), (3, None));
    assert!(heard("synth 0.5 whitenoise vol 0.5 pad 1", "pinknoise vol 0.003", 3).doubt(from).is_some());
}
