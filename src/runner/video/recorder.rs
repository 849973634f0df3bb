//! Collects the frames of each device. Other threads decode and encode them, so that the next tap need not wait.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use super::clip::{Clip, Clips};
use super::frame::{Frame, PERIOD};
use super::writer::VideoWriter;
use crate::base::{Clock, Interrupt, Settings, Size, Stop, Time};
use crate::journal::{StepRecord, VIDEO, VideoPosition};
use crate::plan::{Plan, PlannedDevice};
use crate::rig::{Feed, RecordedFrame, Rig, Screen};
use crate::runner::secrets::{HiddenAreas, Redactor};
use crate::vision::Picture;

/// Twice the usual timeout, so that a clip shows what was pressed before the wait.
const CLIP: Duration = Duration::from_secs(10);
const CLIP_FRAMES: usize = 30;
const CLIP_BYTES: usize = 32 << 20;
/// Frames wait this long for the video: a secret may show before the test is known to have reached its screen.
const DELAY: Duration = Duration::from_secs(10);
/// For all devices together. In a frame that must be written earlier, every secret field of the map is hidden.
const DELAYED_BYTES: usize = 64 << 20;

struct DeviceRecording {
    screen: Box<dyn Screen>,
    size: Size,
    /// The exposure time of the newest frame collected.
    collected: Time,
    recent: VecDeque<RecordedFrame>,
    delayed: VecDeque<RecordedFrame>,
    max_delayed_bytes: usize,
    video: Option<VideoWriter>,
}

fn bytes(frames: &VecDeque<RecordedFrame>) -> usize {
    frames.iter().map(RecordedFrame::bytes).sum()
}

/// Of the frames in one period, the last is kept.
fn append(frames: &mut VecDeque<RecordedFrame>, frame: RecordedFrame) {
    let period = |frame: &RecordedFrame| frame.exposed.0.as_nanos() / PERIOD.as_nanos();
    frames.pop_back_if(|last| period(last) == period(&frame));
    frames.push_back(frame);
}

impl DeviceRecording {
    fn collect(&mut self, areas: &mut HiddenAreas) {
        for frame in self.screen.recorded_frames(self.collected, self.video.is_some()) {
            self.collected = frame.exposed;
            if self.video.is_some() {
                append(&mut self.delayed, frame.clone());
                self.write_delayed(self.collected - DELAY, areas);
            }
            append(&mut self.recent, frame);
            self.thin_out();
        }
        let oldest = [&self.recent, &self.delayed].into_iter().filter_map(|frames| Some(frames.front()?.exposed)).min();
        areas.forget_before(oldest.unwrap_or_default());
    }

    /// Keeps the clip within its limits, by dropping frames where they are closest together.
    fn thin_out(&mut self) {
        let recent = &mut self.recent;
        recent.retain(|frame| frame.exposed + CLIP >= self.collected);
        while (recent.len() > CLIP_FRAMES || bytes(recent) > CLIP_BYTES)
            && let Some(densest) =
                (1..recent.len() - 1).min_by_key(|&at| recent[at + 1].exposed - recent[at - 1].exposed)
        {
            recent.remove(densest);
        }
    }

    /// Writes the frames up to a moment to the video, and any that there is no room for.
    fn write_delayed(&mut self, until: Time, areas: &HiddenAreas) {
        let Some(video) = &self.video else { return };
        loop {
            let is_full = bytes(&self.delayed) > self.max_delayed_bytes;
            let Some(recorded) = self.delayed.pop_front_if(|frame| is_full || frame.exposed <= until) else { return };
            video.add(Frame { hidden: areas.for_video(recorded.exposed), recorded });
        }
    }
}

/// Clones record the same run.
#[derive(Clone)]
pub struct Recorder {
    /// In the order of [`Plan::devices`]. None for a device that is not open, or is a still picture.
    recordings: Rc<RefCell<Vec<Option<DeviceRecording>>>>,
    clips: Rc<RefCell<Clips>>,
    redactor: Redactor,
    clock: Clock,
    /// When the videos begin.
    start: Time,
}

impl Recorder {
    pub fn new(
        plan: &Plan,
        rig: &Rig,
        redactor: Redactor,
        settings: &Settings,
        folder: &Path,
        video: bool,
    ) -> Recorder {
        let start = rig.clock().now();
        let open_devices = plan.devices.iter().filter(|device| device.map.is_some()).count();
        let recording = |(index, device): (usize, &PlannedDevice)| {
            let size = device.map.as_ref()?.size;
            let screen = rig.screen(&device.name).filter(|screen| screen.feed() != Feed::Still)?;
            // A device's name may hold any character. The number keeps the names of the files apart.
            let name: String = device.name.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
            let file = format!("{VIDEO}/{}-{name}.mp4", index + 1);
            Some(DeviceRecording {
                screen,
                size,
                collected: start,
                recent: VecDeque::new(),
                delayed: VecDeque::new(),
                max_delayed_bytes: DELAYED_BYTES / open_devices,
                video: video.then(|| VideoWriter::start(folder, file, size, start)),
            })
        };
        Recorder {
            recordings: Rc::new(RefCell::new(plan.devices.iter().enumerate().map(recording).collect())),
            clips: Rc::new(Clips::new(folder, settings.clone()).into()),
            redactor,
            clock: rig.clock(),
            start,
        }
    }

    pub fn collect(&self) {
        for (device, recording) in self.recordings.borrow_mut().iter_mut().enumerate() {
            if let Some((recording, mut areas)) = recording.as_mut().zip(self.redactor.areas(device)) {
                recording.collect(&mut areas);
            }
        }
    }

    /// Waits, and records meanwhile.
    pub fn wait(&self, span: Duration, interrupt: &Interrupt) -> Result<(), Stop> {
        let end = self.clock.now() + span;
        while self.clock.now() < end {
            self.clock.wait((end - self.clock.now()).min(PERIOD), interrupt)?;
            self.collect();
        }
        Ok(())
    }

    /// Where the present moment is in a device's video.
    pub fn position(&self, device: usize) -> Option<VideoPosition> {
        let file = self.recordings.borrow()[device].as_ref()?.video.as_ref()?.file.clone();
        Some(VideoPosition { file, seconds: (self.clock.now() - self.start).as_millis() as f64 / 1000.0 })
    }

    /// Saves the last seconds of a device before a step ended. Returns the clip's path within the run's folder.
    pub fn clip(&self, device: usize, step: &StepRecord) -> Option<String> {
        self.collect();
        let judged = self.judged_screen(device, step);
        let (recordings, areas) = (self.recordings.borrow(), self.redactor.areas(device)?);
        let recording = recordings[device].as_ref().filter(|recording| recording.recent.len() > 1)?;
        let frame = |it: &RecordedFrame| Frame { hidden: areas.during(it.exposed, it.exposed), recorded: it.clone() };
        let frames = recording.recent.iter().map(frame).collect();
        let secrets = self.redactor.values_for_picture(false);
        self.clips.borrow_mut().keep(Clip { frames, judged, size: recording.size, secrets })
    }

    /// The screen as a step last saw it, if the step looked at it and may show it.
    fn judged_screen(&self, device: usize, step: &StepRecord) -> Option<Picture> {
        step.crop.as_ref().and(step.screen.as_ref())?;
        let screen = self.recordings.borrow_mut()[device].as_mut()?.screen.snapshot()?;
        self.redactor.hide_in_picture(device, screen, Time(Duration::from_secs_f64(step.at)))
    }

    /// Waits until everything is written. Returns notes for the report on what is missing.
    pub fn finish(&self) -> Vec<String> {
        self.collect();
        let now = self.clock.now();
        let videos = self.recordings.take().into_iter().enumerate().filter_map(|(device, recording)| {
            let (mut recording, mut areas) = recording.zip(self.redactor.areas(device))?;
            areas.end_run();
            recording.write_delayed(now, &areas);
            recording.video?.finish(now).err()
        });
        videos.chain(self.clips.borrow_mut().finish()).collect()
    }
}
