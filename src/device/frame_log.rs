//! Keeps the frames of an area since the last touch, so that every check of a transient object sees all of them.

use std::collections::VecDeque;
use std::time::Duration;

use crate::base::{Rect, Time};
use crate::rig::{Feed, TimedPicture};
use crate::vision::differs;

/// Beyond this, the oldest frames are dropped, which leaves a gap.
const MAX_BYTES: usize = 128 << 20;
/// Of one picture, two frames are kept to judge it, and a third says how long it stood.
const FRAMES_PER_PICTURE: usize = 3;
/// If exact frames come more slowly than this, a message may show in only one. That frame then counts as still.
const SLOW_FRAMES: Duration = Duration::from_millis(150);

struct Entry {
    frame: TimedPicture,
    /// The longest time without a frame since the entry before.
    gap: Duration,
}

pub struct FrameLog {
    pub area: Rect,
    start: Time,
    feed: Feed,
    entries: VecDeque<Entry>,
    /// How many of the last entries show the same picture.
    alike: usize,
    /// Where and when a check has found the message that it expected.
    expected_message: Option<(Rect, Time)>,
}

impl FrameLog {
    pub fn new(area: Rect, start: Time, feed: Feed) -> FrameLog {
        FrameLog { area, start, feed, entries: VecDeque::new(), alike: 0, expected_message: None }
    }

    /// The time of the last frame.
    pub fn end(&self) -> Time {
        self.entries.back().map_or(self.start, |entry| entry.frame.exposed)
    }

    /// Ignores a frame that is not newer than the last one.
    pub fn add(&mut self, frame: &TimedPicture) {
        if frame.exposed <= self.end() {
            return;
        }
        let (mut gap, picture) = (frame.exposed - self.end(), frame.picture.crop(self.area));
        let first_alike = self.entries.get(self.entries.len().saturating_sub(self.alike));
        if first_alike.is_none_or(|first| differs(&first.frame.picture, &picture, self.area)) {
            if let Some(only) =
                first_alike.filter(|_| self.alike == 1 && self.feed == Feed::Direct && gap > SLOW_FRAMES)
            {
                let copy =
                    TimedPicture { exposed: only.frame.exposed + Duration::from_millis(1), ..only.frame.clone() };
                self.entries.push_back(Entry { frame: copy, gap: Duration::ZERO });
            }
            self.alike = 0;
        }
        if self.alike == FRAMES_PER_PICTURE {
            gap = self.entries.pop_back().map_or(gap, |replaced| replaced.gap.max(gap));
        } else {
            self.alike += 1;
        }
        let room = (MAX_BYTES / picture.image.len().max(1)).max(FRAMES_PER_PICTURE);
        self.entries.push_back(Entry { frame: TimedPicture { picture, exposed: frame.exposed }, gap });
        if self.entries.len() > room {
            self.entries.drain(..self.entries.len() - room);
            self.entries[0].gap = self.entries[0].frame.exposed - self.start;
        }
    }

    /// The first frame after a time, and the gap before it.
    pub fn frame_after(&self, time: Time) -> Option<(TimedPicture, Duration)> {
        self.entries.iter().find(|entry| entry.frame.exposed > time).map(|entry| (entry.frame.clone(), entry.gap))
    }

    /// Later checks of the same area go on from this time.
    pub fn expect_message(&mut self, area: Rect, time: Time) {
        self.expected_message = Some((area, time));
    }

    pub fn expected_message(&self, area: Rect) -> Option<Time> {
        self.expected_message.filter(|(expected, _)| *expected == area).map(|(_, time)| time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vision::Picture;

    /// Logs frames of one grey each, and gives them back as time, grey and gap.
    fn logged(frames: impl IntoIterator<Item = (u64, u8)>) -> Vec<(u128, u8, u128)> {
        let mut log = FrameLog::new(Rect::new(0.0, 0.0, 8.0, 8.0), Time::default(), Feed::Direct);
        for (ms, grey) in frames {
            let picture = Picture::whole(image::RgbImage::from_pixel(8, 8, [grey; 3].into()));
            log.add(&TimedPicture { picture, exposed: Time(Duration::from_millis(ms)) });
        }
        let all = std::iter::successors(log.frame_after(Time::default()), |(last, _)| log.frame_after(last.exposed));
        all.map(|(frame, gap)| (frame.exposed.0.as_millis(), frame.picture.image[(0, 0)][0], gap.as_millis())).collect()
    }

    #[test]
    fn a_picture_that_stands_keeps_three_frames_and_its_longest_gap() {
        let times = [10, 20, 30, 930, 940, 950];
        assert_eq!(logged(times.map(|ms| (ms, 50))), [(10, 50, 10), (20, 50, 10), (950, 50, 900)]);
    }

    #[test]
    fn a_message_in_one_frame_of_a_slow_connection_can_be_judged() {
        let frames = logged([(400, 50), (800, 200), (1200, 50)]);
        assert_eq!(frames.iter().map(|(_, grey, _)| *grey).collect::<Vec<_>>(), [50, 50, 200, 200, 50]);
    }
}
