//! Cuts a console's bytes into lines, and keeps the last of them within a fixed amount of memory.

use std::collections::VecDeque;
use std::time::Duration;

use regex::RegexSet;

use super::echo::{Echoes, PROMPT_ENDS};
use super::stream::Sink;
use crate::base::Time;

/// A longer line is cut into parts, which are marked so that none can pass for a whole line.
const LONGEST_LINE: usize = 4096;
const CUT: &str = "…";
/// A console at 115200 baud fills this in six minutes.
const KEPT_BYTES: usize = 4 << 20;
const KEPT_LINES: usize = 50_000;
/// A device sends the bytes of one line with shorter pauses than this, USB's buffering included.
const LINE_PAUSE: Duration = Duration::from_millis(50);
/// A line with no end counts, as a prompt, when nothing has been added to it for this long.
const PROMPT_PAUSE: Duration = Duration::from_millis(300);
/// A device that takes longer for its next prompt is running something, and may be waiting for input.
const LONGEST_PROMPT_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Device,
    /// The device has left it without an end, and waits.
    Prompt,
    /// A step has sent it.
    Sent,
    /// The device has repeated a line that was sent.
    Echo,
    /// It asks for a value.
    Query,
    /// It gives the value that was asked for.
    Answer,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// When its first byte came.
    pub at: Time,
    pub origin: Origin,
    /// With no colour codes and no control characters.
    pub text: String,
}

impl Line {
    /// Whether the device has said it, other than to echo or to answer a query.
    pub fn is_reply(&self) -> bool {
        matches!(self.origin, Origin::Device | Origin::Prompt)
    }
}

/// Lines are numbered from 0, in the order in which they were completed.
#[derive(Default)]
pub struct LineBuffer {
    lines: VecDeque<Line>,
    /// The number of the oldest line that is kept.
    first: u64,
    bytes: usize,
    /// When the newest of the dropped lines came.
    pub dropped_until: Option<Time>,
    unfinished: Vec<u8>,
    unfinished_since: Time,
    last_byte: Time,
    echoes: Echoes,
    has_sent: bool,
    /// Whether a prompt has come since the last line was sent.
    has_prompted: bool,
    /// Whether one had come before that line. A first line tells nothing, since the prompt may have stood long before.
    prompted_before: Option<bool>,
    fail_on: RegexSet,
    fatal: Option<Line>,
    pub has_spoken: bool,
}

impl Sink for LineBuffer {
    fn receive(&mut self, bytes: &[u8], at: Time) {
        // A log line must not become a part of the prompt that was standing.
        if self.prompt(at).is_some_and(|prompt| prompt.text.ends_with(PROMPT_ENDS)) {
            self.finish_line(Origin::Prompt);
        }
        self.last_byte = at;
        for &byte in bytes {
            if self.unfinished.is_empty() {
                self.unfinished_since = at;
            }
            if matches!(byte, b'\n' | b'\r') {
                self.finish_line(Origin::Device);
                continue;
            }
            if self.unfinished.len() >= LONGEST_LINE {
                self.unfinished.extend(CUT.as_bytes());
                self.finish_line(Origin::Device);
                self.unfinished.extend(CUT.as_bytes());
            }
            self.unfinished.push(byte);
        }
    }
}

/// Escape sequences are removed line by line, so that noise which begins one cannot swallow the lines after it.
pub fn clean(bytes: &[u8]) -> String {
    let text = anstream::adapter::strip_str(&String::from_utf8_lossy(bytes)).to_string();
    text.replace('\t', " ").replace(char::is_control, "").trim().into()
}

impl LineBuffer {
    pub fn new(fail_on: RegexSet) -> LineBuffer {
        LineBuffer { fail_on, ..LineBuffer::default() }
    }

    fn finish_line(&mut self, origin: Origin) {
        let text = clean(&self.unfinished);
        self.unfinished.clear();
        if text.is_empty() {
            return;
        }
        self.has_spoken = true;
        self.has_prompted |= origin == Origin::Prompt;
        let origin = if self.echoes.take(&text) { Origin::Echo } else { origin };
        let line = Line { at: self.unfinished_since, origin, text };
        if line.is_reply() && self.fatal.is_none() && self.fail_on.is_match(&line.text) {
            self.fatal = Some(line.clone());
        }
        self.push(line);
    }

    fn push(&mut self, line: Line) {
        self.bytes += line.text.len();
        self.lines.push_back(line);
        while (self.bytes > KEPT_BYTES || self.lines.len() > KEPT_LINES)
            && let Some(oldest) = self.lines.pop_front()
        {
            (self.first, self.bytes) = (self.first + 1, self.bytes - oldest.text.len());
            self.dropped_until = Some(oldest.at);
        }
    }

    fn is_in_mid_line(&self, now: Time) -> bool {
        let is_at_prompt = matches!(self.unfinished[..], [.., sign, b' '] if PROMPT_ENDS.contains(&sign.into()));
        !self.unfinished.is_empty() && now - self.last_byte < LINE_PAUSE && !is_at_prompt
    }

    /// Ends a prompt, so that what comes next is a line of its own.
    pub fn finish_prompt(&mut self, now: Time) {
        if !self.is_in_mid_line(now) {
            self.finish_line(Origin::Prompt);
        }
    }

    /// Records a line that is about to be sent.
    pub fn note_sent(&mut self, line: Line, echoes: bool) {
        self.finish_prompt(line.at);
        let has_prompted = std::mem::take(&mut self.has_prompted);
        self.prompted_before = Some(has_prompted).filter(|_| has_prompted || self.has_sent);
        self.has_sent = true;
        if echoes {
            self.echoes.expect(&line.text);
        }
        self.push(line);
    }

    /// The unfinished line, if it has stood for so long that it is a prompt.
    pub fn prompt(&self, now: Time) -> Option<Line> {
        let text = (now - self.last_byte >= PROMPT_PAUSE).then(|| clean(&self.unfinished))?;
        let line = Line { at: self.unfinished_since, origin: Origin::Prompt, text };
        Some(line).filter(|line| !line.text.is_empty() && !self.echoes.is_echo(&line.text))
    }

    /// For how long at most a line should be held back now. Otherwise what the device is about to send, such as its
    /// prompt or the answer to the line before, would be taken for the reply or for a part of it.
    pub fn hold_back(&self, now: Time) -> Duration {
        let newest = self.lines.iter().rfind(|line| line.origin != Origin::Echo);
        let is_unanswered = newest.is_some_and(|line| line.origin == Origin::Sent && now - line.at < LINE_PAUSE);
        let has_prompted = self.has_prompted || !self.unfinished.is_empty();
        match self.prompted_before {
            _ if self.is_in_mid_line(now) => LINE_PAUSE * 2,
            _ if has_prompted => Duration::ZERO,
            Some(true) => LONGEST_PROMPT_DELAY,
            // It is not known yet whether this device has a prompt.
            None if self.has_spoken && now - self.last_byte < LINE_PAUSE => LINE_PAUSE * 2,
            _ if is_unanswered => LINE_PAUSE,
            _ => Duration::ZERO,
        }
    }

    /// How many of the kept lines the device has sent, and how many of those hold bytes that are no text.
    pub fn count_lines(&self) -> (usize, usize) {
        let unfinished = Some(clean(&self.unfinished)).filter(|text| !text.is_empty());
        let said = || self.lines.iter().filter(|line| line.is_reply()).map(|line| &line.text).chain(&unfinished);
        (said().count(), said().filter(|text| text.contains(char::REPLACEMENT_CHARACTER)).count())
    }

    /// The number that the next line will get.
    pub fn end(&self) -> u64 {
        self.first + self.lines.len() as u64
    }

    /// The kept lines from a number on, each with its number.
    pub fn from(&self, number: u64) -> impl DoubleEndedIterator<Item = (u64, &Line)> {
        let skipped = (number.saturating_sub(self.first) as usize).min(self.lines.len());
        let first = self.first + skipped as u64;
        self.lines.range(skipped..).enumerate().map(move |(index, line)| (first + index as u64, line))
    }

    pub fn mark_as_answer(&mut self, number: u64) {
        self.lines[(number - self.first) as usize].origin = Origin::Answer;
    }

    /// The first line that `fail_on` has matched since the last call. A device that crashes may not end its last line.
    pub fn take_fatal(&mut self, now: Time) -> Option<Line> {
        if !self.unfinished.is_empty() && self.fail_on.is_match(&clean(&self.unfinished)) {
            self.finish_prompt(now);
        }
        self.fatal.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(ms: u64) -> Time {
        Time(Duration::from_millis(ms))
    }

    fn said(buffer: &LineBuffer) -> Vec<&str> {
        buffer.from(0).filter(|(_, line)| line.origin == Origin::Device).map(|(_, line)| line.text.as_str()).collect()
    }

    #[test]
    fn the_lines_are_the_same_however_the_bytes_are_cut() {
        let bytes = "\x1b[32m21.5 °C\x1b[0m\r\n\r\n\x1b]0;noise with no end\n10%\r20%\tdone\0\n".as_bytes();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut buffer = LineBuffer::default();
            bytes.chunks(rng.usize(1..20)).for_each(|chunk| buffer.receive(chunk, at(1)));
            assert_eq!(said(&buffer), ["21.5 °C", "10%", "20% done"]);
        }
    }

    #[test]
    fn endless_noise_takes_bounded_memory_and_a_panic_in_it_is_still_found() {
        let (mut buffer, mut rng) = (LineBuffer::new(RegexSet::new(["PANIC"]).unwrap()), fastrand::Rng::with_seed(1));
        buffer.receive(b"PANIC: early\n", at(1));
        let noise: Vec<u8> = (0..1 << 16).map(|_| rng.u8(32..)).collect();
        (0..100).for_each(|_| buffer.receive(&noise, at(2)));
        assert!(
            buffer.bytes <= KEPT_BYTES && buffer.unfinished.len() <= LONGEST_LINE && buffer.dropped_until.is_some()
        );
        assert_eq!(buffer.take_fatal(at(3)).unwrap().text, "PANIC: early");
    }

    #[test]
    fn a_line_waits_for_the_prompt_only_on_a_device_that_has_one() {
        for (prompt, held) in [("# ", LONGEST_PROMPT_DELAY), ("", Duration::ZERO)] {
            let mut buffer = LineBuffer::default();
            for ms in [0, 100] {
                buffer.receive(prompt.as_bytes(), at(ms));
                assert_eq!(buffer.hold_back(at(ms + 60)), Duration::ZERO);
                buffer.note_sent(Line { at: at(ms + 60), origin: Origin::Sent, text: "date".into() }, true);
                buffer.receive(b"noon\n", at(ms + 70));
            }
            assert_eq!(buffer.hold_back(at(171)), held);
        }
    }

    #[test]
    fn a_prompt_counts_when_it_has_stood_and_a_later_line_is_no_part_of_it() {
        let mut buffer = LineBuffer::default();
        buffer.note_sent(Line { at: at(0), origin: Origin::Sent, text: "ping".into() }, true);
        buffer.receive(b"ping\r\nroot# ping\r\nping\r\nlogin: ", at(10));
        assert_eq!(said(&buffer), ["ping"]);
        assert_eq!([100, 400].map(|ms| buffer.prompt(at(ms)).map(|line| line.text)), [None, Some("login:".into())]);
        buffer.receive(b"\nuart:~$ ", at(500));
        buffer.receive(b"E42 timeout\n", at(900));
        assert_eq!(said(&buffer), ["ping", "login:", "E42 timeout"]);
    }
}
