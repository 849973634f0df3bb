//! The types `sound`, `beeps`, `pitch` and `delay` judge what a microphone has heard since the last action.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use super::named::{instrument_of, off_screen, text_in, using};
use crate::base::{Problem, Settings, Time, Value, Verdict, name_key, one_number};
use crate::device::step_result::StepResult;
use crate::device::{Device, Moment, Span};
use crate::gui_map::{Capabilities, InstrumentRole, Object, SettingsReader};
use crate::rig::{Beep, Listening};
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult};
use crate::wrappers::cell::{CellInput, Compiled};
use crate::wrappers::object_types::measure::{compare, limits};
use crate::wrappers::wrapper::ObjectKind;

pub const SOUND: BuiltIn = BuiltIn {
    name: "sound",
    kind: ObjectKind::Output,
    hint: "tone or silence",
    read: |object, settings| Ear::read(object, settings, Ear::tone_or_silence),
};

pub const BEEPS: BuiltIn = BuiltIn {
    name: "beeps",
    kind: ObjectKind::Output,
    hint: "how many beeps follow the last action",
    read: |object, settings| Ear::read(object, settings, Ear::count),
};

pub const PITCH: BuiltIn = BuiltIn {
    name: "pitch",
    kind: ObjectKind::Measure,
    hint: "a limit in hertz, such as <<near 2000 50>>",
    read: |object, settings| Ear::read(object, settings, Ear::pitch),
};

pub const DELAY: BuiltIn = BuiltIn {
    name: "delay",
    kind: ObjectKind::Measure,
    hint: "a limit in seconds from the last action to the first beep, such as <<max 0.5>>",
    read: |object, settings| Ear::read(object, settings, Ear::delay),
};

/// Silence, and the pause that ends a series of beeps, last this long unless the map says otherwise.
const USUAL_PAUSE_S: f64 = 2.0;
/// One of many samples judges so much of the past.
const PRESENT: Duration = Duration::from_millis(250);
/// A click or a knock is no break of silence.
const LONGEST_KNOCK: Duration = Duration::from_millis(200);
/// The tests of the analysis hold it to these errors.
const START_ERROR: Duration = Duration::from_millis(20);
const PITCH_ERROR_HZ: f64 = 5.0;
/// The pitch of a tone that is still sounding counts when it has lasted so long.
const STEADY: Duration = Duration::from_millis(200);

struct Ear {
    microphone: String,
    band: RangeInclusive<f32>,
    pause: Duration,
    compile: fn(Arc<Ear>, CellInput) -> Compiled,
}

/// How many beeps a cell expects.
struct Counts {
    counts: Span,
    is_negated: bool,
    captures: bool,
}

fn counts_in(cell: CellInput) -> Result<Span, Problem> {
    let Some(text) = cell.value.text() else { return limits(cell) };
    let count = one_number(text).filter(|count| *count >= 0.0 && count.fract() == 0.0);
    let count = count.ok_or_else(|| Problem::new(format!("\"{text}\" is no number of beeps")))?;
    Ok(Span { least: count, most: count })
}

/// What has been heard, at one look.
struct Hearing<'a> {
    heard: &'a Listening,
    /// When the last action began.
    since: Time,
    /// On the recording's clock, which lags behind.
    moment: Moment,
}

impl Hearing<'_> {
    /// Those that began after the last action.
    fn new_beeps(&self) -> Vec<Beep> {
        self.heard.beeps().into_iter().filter(|beep| beep.start + START_ERROR >= self.since).collect()
    }

    /// With a tone that began earlier, and goes on after the device has had its time to end it.
    fn tones(&self) -> Vec<Beep> {
        let counts = |beep: &Beep| match self.moment.is_sample {
            true => beep.end + PRESENT >= self.heard.until,
            false => beep.start + START_ERROR >= self.since || beep.end > self.moment.answer_due,
        };
        self.heard.beeps().into_iter().filter(counts).collect()
    }

    /// For a verdict that rests on no tone having been missed.
    fn unless_in_doubt(&self, from: Time, verdict: Verdict) -> Verdict {
        self.heard.doubt(from).map_or(verdict.clone(), |why| Verdict { seen: verdict.seen, ..Verdict::unreadable(why) })
    }

    /// The verdict on a tone that was to come, once the time is up.
    fn without_tone(&self) -> Option<Verdict> {
        self.moment.is_last().then(|| self.unless_in_doubt(self.since, Verdict::failed("no tone came")))
    }

    fn count(&self, wanted: &Counts, pause: Duration) -> Option<Verdict> {
        let (beeps, moment, Span { least, most }) = (self.new_beeps(), self.moment, wanted.counts);
        let count = beeps.len() as f64;
        let verdict = Verdict::compared((least..=most).contains(&count) != wanted.is_negated, count.to_string());
        // More beeps could not change this.
        if count > most || count >= least && most.is_infinite() && !wanted.captures {
            return Some(verdict);
        }
        let has_paused = beeps.last().is_none_or(|last| moment.now >= last.end + pause);
        // Too few may be a key's click, with the series still to come.
        let looks_complete = verdict.is_pass() && !wanted.is_negated && !beeps.is_empty();
        if moment.is_sample || has_paused && (looks_complete && moment.is_settled() || moment.is_last()) {
            return Some(self.unless_in_doubt(self.since, verdict));
        }
        let goes_on = beeps.last().is_some_and(|last| last.end > moment.deadline.max(moment.answer_due));
        goes_on.then(|| Verdict::unreadable("it was still sounding when the time was up").seeing(count.to_string()))
    }

    fn silence(&self, pause: Duration) -> Option<Verdict> {
        let from = if self.moment.is_sample { self.heard.until - PRESENT } else { self.moment.answer_due };
        if self.heard.beeps().iter().any(|beep| beep.end > from) {
            return Some(Verdict::compared(false, "tone"));
        }
        let silence = Verdict::compared(true, "silence");
        (self.moment.is_sample || self.moment.now >= from + pause).then(|| {
            match self.heard.loud_for(from) > LONGEST_KNOCK {
                true => Verdict::unreadable("there was no tone, but a noise above the microphone's `silence_db`")
                    .seeing("noise"),
                false => self.unless_in_doubt(from, silence),
            }
        })
    }
}

impl Ear {
    fn read(
        object: &Object,
        settings: &mut SettingsReader,
        compile: fn(Arc<Ear>, CellInput) -> Compiled,
    ) -> ControlResult {
        let microphone = instrument_of(object, settings)?;
        let [low, high] = settings.get::<[f32; 2]>("band_hz")?.unwrap_or([0.0, f32::INFINITY]);
        if !(low < high && low < 11_000.0 && high > 200.0) {
            return Err(Problem::new("no tone can be heard in this `band_hz`").help(
                "give the lowest and the highest pitch, as in [1800, 2200]; tones of 200 to 11000 Hz are heard",
            ));
        }
        let pause_s = settings.get("pause_s")?.unwrap_or(USUAL_PAUSE_S);
        Settings::validate_timeout(pause_s).map_err(|it| Problem::new(it.message.replace("timeout_s", "pause_s")))?;
        Ok(Arc::new(Ear { microphone, band: low..=high, pause: Duration::from_secs_f64(pause_s), compile }))
    }

    /// Listens until `decide` has a result.
    fn listen<T>(&self, device: &mut Device, decide: impl Fn(&Hearing) -> Option<T>) -> StepResult<T> {
        let since = device.instruments().since();
        let mut heard = Listening::new(since, self.band.clone());
        device.poll(|instruments, moment| {
            instruments.listen(&self.microphone, &mut heard)?;
            let moment = if moment.is_sample { moment } else { Moment { now: heard.until - heard.latency, ..moment } };
            Ok(decide(&Hearing { heard: &heard, since, moment }))
        })
    }

    fn tone_or_silence(self: Arc<Self>, cell: CellInput) -> Compiled {
        let wants_tone = match text_in(cell.value).map(name_key).as_deref() {
            Some("tone") => Some(cell.value.unwanted().is_none()),
            Some("silence" | "silent") => Some(cell.value.unwanted().is_some()),
            None if matches!(cell.value, Value::Capture) => None,
            _ => return Err(Problem::new(format!("\"{}\" is no sound", cell.value)).help("write tone or silence")),
        };
        cell.act(false, move |device, _| {
            self.listen(device, |hearing| match wants_tone {
                Some(false) => hearing.silence(self.pause),
                _ if !hearing.tones().is_empty() => Some(Verdict::compared(true, "tone")),
                Some(true) => hearing.without_tone(),
                None => hearing.silence(self.pause).filter(|_| hearing.moment.is_last()),
            })
        })
    }

    fn count(self: Arc<Self>, cell: CellInput) -> Compiled {
        let unwanted = cell.value.unwanted();
        let counts = counts_in(CellInput { value: unwanted.as_ref().unwrap_or(cell.value), ..cell })?;
        let wanted = Counts { counts, is_negated: unwanted.is_some(), captures: matches!(cell.value, Value::Capture) };
        cell.act(false, move |device, _| self.listen(device, |hearing| hearing.count(&wanted, self.pause)))
    }

    /// Some tone must have the pitch. If none has, or to store one, the longest counts.
    fn pitch(self: Arc<Self>, cell: CellInput) -> Compiled {
        let (limits, captures) = (limits(cell)?, matches!(cell.value, Value::Capture));
        let verdict_on = move |beep: &Beep| {
            let hz = f64::from(beep.hz);
            let figure = Span { least: hz - PITCH_ERROR_HZ, most: hz + PITCH_ERROR_HZ };
            compare(figure, limits, "Hz", 0)
        };
        cell.act(false, move |device, _| {
            self.listen(device, |hearing| {
                let (tones, moment) = (hearing.tones(), hearing.moment);
                let is_steady = |beep: &&Beep| beep.end - beep.start >= STEADY || beep.end < moment.now;
                let met = tones.iter().filter(is_steady).map(verdict_on).find(|verdict| verdict.is_pass() && !captures);
                let longest = tones.iter().max_by_key(|beep| beep.end - beep.start);
                met.or(longest.map(verdict_on).filter(|_| moment.is_last())).or_else(|| hearing.without_tone())
            })
        })
    }

    fn delay(self: Arc<Self>, cell: CellInput) -> Compiled {
        let limits = limits(cell)?;
        cell.act(false, move |device, _| {
            let action = device.last_action()?;
            self.listen(device, |hearing| {
                let Some(first) = hearing.new_beeps().first().copied() else { return hearing.without_tone() };
                let error = action.uncertainty + START_ERROR;
                let least = (first.start - (action.at + error + hearing.heard.latency)).as_secs_f64();
                let figure = Span { least, most: (first.start + error - action.at).as_secs_f64() };
                Some(hearing.unless_in_doubt(hearing.since, compare(figure, limits, "s", 2)))
            })
        })
    }
}

impl Control for Ear {
    fn capabilities(&self, _: &Object) -> Capabilities {
        using(&self.microphone, InstrumentRole::Sound)
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        off_screen(object)
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        (self.compile)(self, cell)
    }
}
