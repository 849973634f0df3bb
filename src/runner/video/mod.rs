//! Films a run: each device's frames in; a clip of the last seconds before a failure, and with `--video` a video, out.
//!
//! Frames are only collected here. Other threads develop and encode them, so that the next tap need not wait.

mod clip;
mod frame;
mod redaction;
mod writer;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use crate::base::{Clock, Interrupt, Rect, Size, Stop, Time};
use crate::gui_map::{GuiMap, Object};
use crate::journal::{VIDEO, VideoPosition};
use crate::plan::Plan;
use crate::rig::{
    Feed, FrameSource, Gesture, Lift, PositionCheck, RecordedFrame, Rig, Screen, TimedPicture, TouchInput,
};
use crate::vision::Picture;
use clip::Clips;
use frame::{Frame, PERIOD};
use redaction::Redaction;
use writer::VideoWriter;

/// Twice the usual timeout, so that a clip shows what was pressed before the wait.
const CLIP: Duration = Duration::from_secs(10);
const CLIP_FRAMES: usize = 30;
/// Frames wait this long for the video: a secret may show before the test is known to have come to its screen.
const DELAY: Duration = Duration::from_secs(10);
const CLIP_BYTES: usize = 32 << 20;
/// For all devices together. Frames that must leave early are veiled wherever a secret could be.
const DELAYED_BYTES: usize = 64 << 20;

/// The film of one device.
struct DeviceRecording {
    screen: Box<dyn Screen>,
    size: Size,
    redaction: Redaction,
    /// The exposure of the newest frame collected.
    collected: Time,
    recent: VecDeque<RecordedFrame>,
    delayed: VecDeque<RecordedFrame>,
    /// The bytes that `delayed` may hold.
    room: usize,
    movie: Option<VideoWriter>,
}

fn bytes(takes: &VecDeque<RecordedFrame>) -> usize {
    takes.iter().map(RecordedFrame::bytes).sum()
}

/// Of the frames in one period, the last is kept.
fn append(takes: &mut VecDeque<RecordedFrame>, take: RecordedFrame) {
    let period = |take: &RecordedFrame| take.exposed.0.as_nanos() / PERIOD.as_nanos();
    takes.pop_back_if(|last| period(last) == period(&take));
    takes.push_back(take);
}

impl DeviceRecording {
    fn collect(&mut self) {
        for take in self.screen.recorded_frames(self.collected, self.movie.is_some()) {
            self.collected = take.exposed;
            if self.movie.is_some() {
                append(&mut self.delayed, take.clone());
                self.release(self.collected - DELAY);
            }
            append(&mut self.recent, take);
            self.thin();
        }
        let oldest = [&self.recent, &self.delayed].into_iter().filter_map(|takes| Some(takes.front()?.exposed)).min();
        self.redaction.forget_before(oldest.unwrap_or_default());
    }

    /// Keeps the last seconds whole, by dropping frames where they are densest.
    fn thin(&mut self) {
        let recent = &mut self.recent;
        recent.retain(|take| take.exposed + CLIP >= self.collected);
        while (recent.len() > CLIP_FRAMES || bytes(recent) > CLIP_BYTES)
            && let Some(densest) =
                (1..recent.len() - 1).min_by_key(|&at| recent[at + 1].exposed - recent[at - 1].exposed)
        {
            recent.remove(densest);
        }
    }

    /// Hands the frames up to a moment to the video, and any that there is no room for.
    fn release(&mut self, until: Time) {
        loop {
            let full = bytes(&self.delayed) > self.room;
            let (Some(take), Some(movie)) =
                (self.delayed.pop_front_if(|take| full || take.exposed <= until), &self.movie)
            else {
                return;
            };
            movie.add(Frame { hidden: self.redaction.for_good(take.exposed), take });
        }
    }
}

/// Clones film the same run.
#[derive(Clone)]
pub(super) struct Recorder {
    /// As [`Plan::devices`].
    recordings: Rc<RefCell<Vec<Option<DeviceRecording>>>>,
    clips: Rc<RefCell<Clips>>,
    clock: Clock,
    /// Where the videos begin.
    start: Time,
}

impl Recorder {
    pub fn new(plan: &Plan, rig: &Rig, folder: &Path, video: bool) -> Recorder {
        let start = rig.clock().now();
        let room = DELAYED_BYTES / plan.devices.iter().filter(|device| device.map.is_some()).count().max(1);
        let recording = |index: usize, name: &str, map: &GuiMap| {
            let screen = rig.screen(name).filter(|screen| screen.feed() != Feed::Still)?;
            // A device's name may hold anything; the number keeps two apart that read alike without it.
            let plain: String = name.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
            let movie = video
                .then(|| VideoWriter::start(folder, format!("{VIDEO}/{}-{plain}.mp4", index + 1), map.size, start));
            let (recent, delayed) = Default::default();
            Some(DeviceRecording {
                screen,
                size: map.size,
                redaction: Redaction::new(map),
                collected: start,
                recent,
                delayed,
                room,
                movie,
            })
        };
        let recordings =
            plan.devices.iter().enumerate().map(|(index, it)| recording(index, &it.name, it.map.as_ref()?)).collect();
        Recorder {
            recordings: Rc::new(RefCell::new(recordings)),
            clips: Rc::new(Clips::new(folder).into()),
            clock: rig.clock(),
            start,
        }
    }

    /// The same screen, filmed as it is used.
    pub fn filming(&self, device: usize, screen: Box<dyn Screen>) -> Box<dyn Screen> {
        Box::new(RecordedScreen { screen, device, recorder: self.clone() })
    }

    fn collect(&self) {
        self.recordings.borrow_mut().iter_mut().flatten().for_each(DeviceRecording::collect);
    }

    /// Tells a device's veils what the test does now.
    pub fn redact(&self, device: usize, emit: impl FnOnce(&mut Redaction, Time)) {
        if let Some(recording) = &mut self.recordings.borrow_mut()[device] {
            emit(&mut recording.redaction, self.clock.now());
        }
    }

    /// Waits, and films meanwhile.
    pub fn wait(&self, span: Duration, interrupt: &Interrupt) -> Result<(), Stop> {
        let end = self.clock.now() + span;
        while self.clock.now() < end {
            self.clock.wait((end - self.clock.now()).min(PERIOD), interrupt)?;
            self.collect();
        }
        Ok(())
    }

    /// The present, in a device's video.
    pub fn moment(&self, device: usize) -> Option<VideoPosition> {
        let file = self.recordings.borrow()[device].as_ref()?.movie.as_ref()?.file.clone();
        Some(VideoPosition { file, seconds: (self.clock.now() - self.start).as_millis() as f64 / 1000.0 })
    }

    /// Keeps a device's last seconds, and gives their path within the run's folder.
    pub fn clip(&self, device: usize) -> Option<String> {
        self.collect();
        let recordings = self.recordings.borrow();
        let DeviceRecording { recent, redaction, size, .. } =
            recordings[device].as_ref().filter(|recording| recording.recent.len() > 1)?;
        let frames = recent.iter().map(|take| Frame { hidden: redaction.at(take.exposed), take: take.clone() });
        self.clips.borrow_mut().keep(frames.collect(), *size)
    }

    /// Waits until all is written. Gives what the report should say of what is missing.
    pub fn finish(&self) -> Vec<String> {
        self.collect();
        let (now, recordings) = (self.clock.now(), self.recordings.take());
        let videos = recordings.into_iter().flatten().filter_map(|mut recording| {
            recording.redaction.end();
            recording.release(now);
            recording.movie?.finish(now).err()
        });
        videos.chain(self.clips.borrow_mut().finish()).collect()
    }
}

struct RecordedScreen {
    screen: Box<dyn Screen>,
    device: usize,
    recorder: Recorder,
}

impl RecordedScreen {
    /// After something that waits for the finger.
    fn rested<T>(&self, result: Result<T, Stop>) -> Result<T, Stop> {
        match result {
            Ok(_) => self.recorder.redact(self.device, Redaction::finger_rests),
            Err(_) => self.recorder.redact(self.device, |redaction, _| redaction.doubt()),
        }
        self.recorder.collect();
        result
    }
}

impl TouchInput for RecordedScreen {
    fn introduce(&mut self, object: &Object) {
        self.screen.introduce(object);
    }

    fn touch(&mut self, gesture: &Gesture) -> Result<(), Stop> {
        self.recorder.collect();
        self.recorder.redact(self.device, Redaction::touch);
        self.screen.touch(gesture)
    }

    fn last_lift(&mut self) -> Result<Option<Lift>, Stop> {
        let lift = self.screen.last_lift();
        self.rested(lift)
    }
}

impl FrameSource for RecordedScreen {
    fn feed(&self) -> Feed {
        self.screen.feed()
    }

    fn look(&mut self, area: Rect, settle: Duration) -> Result<TimedPicture, Stop> {
        let fresh = self.screen.look(area, settle);
        self.rested(fresh)
    }

    fn watch(&mut self, area: Rect) -> Result<TimedPicture, Stop> {
        let fresh = self.screen.watch(area);
        self.rested(fresh)
    }

    fn snapshot(&mut self) -> Option<Picture> {
        self.screen.snapshot()
    }
}

impl PositionCheck for RecordedScreen {
    fn verify_position(&mut self) -> Result<(), Stop> {
        let position_verified = self.screen.verify_position();
        self.rested(position_verified)
    }
}
