//! Keeps the last frames of a polled screen, each with the time at which it was asked for.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;

use crate::base::Time;

/// Limits on the pictures that differ from the one before. A repeated picture is stored once.
const KEPT_PICTURES: usize = 200;
const KEPT_BYTES: usize = 64 << 20;
/// This covers more than a minute of a picture that does not change.
const KEPT_FRAMES: usize = 4096;
/// Frames of an unchanged picture are thinned out to this spacing. A longer gap means that nobody looked.
const THINNED_SPACING: Duration = Duration::from_millis(40);

#[derive(Clone)]
pub struct PolledFrame {
    /// The picture shows some moment between this one and `took` later.
    pub asked: Time,
    pub took: Duration,
    pub image: Arc<RgbImage>,
}

impl PolledFrame {
    fn repeats(&self, other: &PolledFrame) -> bool {
        Arc::ptr_eq(&self.image, &other.image)
    }
}

#[derive(Default)]
pub struct FrameHistory {
    frames: VecDeque<PolledFrame>,
    pictures: usize,
}

impl FrameHistory {
    pub fn newest(&self) -> Option<&PolledFrame> {
        self.frames.back()
    }

    pub fn first_after(&self, moment: Time) -> Option<&PolledFrame> {
        self.frames.iter().find(|frame| frame.asked > moment)
    }

    /// The longest time that one of the last frames took.
    pub fn slowest(&self) -> Duration {
        self.frames.iter().rev().take(8).map(|frame| frame.took).max().unwrap_or_default()
    }

    /// The frames after a moment. Of a picture that does not change, it gives only the first frame and the last.
    pub fn changes_after(&self, moment: Time) -> impl Iterator<Item = &PolledFrame> {
        let is_between_repeats = |index: usize, frame: &PolledFrame| {
            let neighbours = [index.checked_sub(1), Some(index + 1)];
            neighbours.iter().all(|at| at.and_then(|at| self.frames.get(at)).is_some_and(|other| other.repeats(frame)))
        };
        let frames = self.frames.iter().enumerate();
        frames.filter(move |(index, frame)| frame.asked > moment && !is_between_repeats(*index, frame)).map(|it| it.1)
    }

    pub fn push(&mut self, asked: Time, took: Duration, image: RgbImage) -> PolledFrame {
        let repeated = self.newest().map(|last| last.image.clone()).filter(|last| **last == image);
        self.pictures += usize::from(repeated.is_none());
        let frame = PolledFrame { asked, took, image: repeated.unwrap_or_else(|| image.into()) };
        let before_last = self.frames.iter().rev().nth(1);
        if before_last.is_some_and(|earlier| earlier.repeats(&frame) && asked - earlier.asked <= THINNED_SPACING) {
            self.frames.pop_back();
        }
        self.frames.push_back(frame.clone());
        let room = (KEPT_BYTES / frame.image.len().max(1)).clamp(2, KEPT_PICTURES);
        while (self.pictures > room || self.frames.len() > KEPT_FRAMES)
            && let Some(oldest) = self.frames.pop_front()
        {
            self.pictures -= usize::from(self.frames.front().is_none_or(|next| !next.repeats(&oldest)));
        }
        frame
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unchanged_picture_shows_a_gap_only_where_nobody_looked() {
        let mut history = FrameHistory::default();
        for ms in (0..1000).step_by(7).chain((3000..4000).step_by(7)) {
            history.push(Time(Duration::from_millis(ms)), Duration::ZERO, RgbImage::new(2, 2));
        }
        let times = std::iter::successors(Some(Time::default()), |&last| Some(history.first_after(last)?.asked));
        let times: Vec<Time> = times.collect();
        let gaps = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|gap| *gap > THINNED_SPACING);
        assert_eq!(gaps.collect::<Vec<_>>(), [Duration::from_millis(3000 - 994)]);
        assert_eq!(history.changes_after(Time::default()).count(), 1);
    }

    #[test]
    fn only_the_last_pictures_are_kept() {
        let mut history = FrameHistory::default();
        for count in 1..=2000 {
            let image = RgbImage::from_pixel(1, 1, [((count - 1) / 2 % 256) as u8; 3].into());
            history.push(Time(Duration::from_secs(count)), Duration::ZERO, image);
        }
        assert_eq!(history.changes_after(Time::default()).count(), 2 * KEPT_PICTURES);
    }
}
