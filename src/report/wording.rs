//! Words what all reports share: names, verdicts, times, and the differences between two texts.

use std::borrow::Borrow;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::base::{Outcome, counted, glyphs};
use crate::journal::{LogLine, Phase, SECRET, Status, StepKind, StepRecord, TestInfo};

/// Only a test's own checks count: those of a setup that every test shares say nothing about this one.
pub(super) fn is_a_check(step: &StepRecord) -> bool {
    let read_back = step.kind == StepKind::Act && step.seen.is_some();
    let is_until = step.kind == StepKind::Loop && step.block.is_some();
    let compares = matches!(step.kind, StepKind::Check | StepKind::Eval | StepKind::Row);
    step.phase == Phase::Test && (read_back || is_until || compares)
}

pub(super) fn verdict(status: Status, checked: bool) -> &'static str {
    if status == Status::Passed && !checked { "passed, nothing checked" } else { status.word() }
}

/// A lower number is more urgent.
pub(super) fn urgency(status: Status) -> usize {
    use Status::*;
    [Failed, Unreadable, Error, Interrupted, NotRun, Flaky, Generated]
        .iter()
        .take_while(|&&other| other != status)
        .count()
}

/// What a step's outcome would make of a test.
pub(super) fn status_of(step: &StepRecord) -> Status {
    match step.outcome {
        Some(Outcome::Passed) => Status::Passed,
        Some(Outcome::Failed) => Status::Failed,
        Some(Outcome::Unreadable) => Status::Unreadable,
        None => Status::Error,
    }
}

pub(super) fn recovery(fault: &str, action: &str) -> String {
    format!("the rig recovered from a fault ({fault}): {action}")
}

/// A pop-up may be the only sign that an app has crashed, so every report names it.
pub(super) fn dismissals(step: &StepRecord) -> impl Iterator<Item = String> {
    step.popups.iter().map(|popup| format!("the pop-up \"{popup}\" was dismissed at {}", step.cell))
}

/// A test's name, with what tells it from other runs of the same column.
pub(super) fn full_name(info: &TestInfo) -> String {
    let marks: Vec<String> =
        info.variant.clone().into_iter().chain(info.round.map(|round| format!("round {round}"))).collect();
    if marks.is_empty() { info.name.clone() } else { format!("{} ({})", info.name, marks.join(", ")) }
}

/// A finding, with the device that it was made on if that needs saying.
pub(super) fn on_device(finding: String, device: Option<&str>) -> String {
    device.map(|device| format!("{finding} (on device {device})")).unwrap_or(finding)
}

/// As in `3 tests`. A template passes some of its values by reference.
pub(super) fn how_many(count: impl Borrow<usize>, noun: &str) -> String {
    counted(*count.borrow() as u64, noun)
}

/// The first few, and a count of the rest.
pub(super) fn some_of(items: impl IntoIterator<Item = String>, separator: &str) -> String {
    const MOST: usize = 8;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(MOST).collect();
    shown.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
    shown.join(separator)
}

/// A line of a device's log, with its time from the start of a step: `-1.25 s  console < ready`.
pub(super) fn log_line(step: &StepRecord, line: &LogLine) -> String {
    let direction = if line.sent { '>' } else { '<' };
    format!("{:+7.2} s  {} {direction} {}", line.at - step.at, line.instrument, line.text)
}

pub(super) fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// A text that was seen, as a cell would expect it.
pub(super) fn as_cell(seen: &str) -> &str {
    if seen.is_empty() { "<<clear>>" } else { seen }
}

pub(super) fn duration(seconds: f64) -> String {
    match seconds as u64 {
        ..60 => format!("{seconds:.1} s"),
        whole @ ..3600 => format!("{} min {} s", whole / 60, whole % 60),
        whole => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}

/// A text in pieces, each with whether it is marked as different.
pub(super) type Marked = Vec<(String, bool)>;

/// What a step expected and what it saw, where it says so. Where they are texts that nearly agree, the difference is marked.
pub(super) fn expected_and_seen(step: &StepRecord) -> [Marked; 2] {
    let expects = step.kind == StepKind::Screen || (step.object.is_some() && step.kind != StepKind::Capture);
    let seen = step.seen.as_deref().map(as_cell);
    let texts = [Some(step.value.as_str()).filter(|_| expects), seen];
    let is_plain = |text: &str| !text.starts_with("<<") && text != SECRET;
    match texts {
        [Some(expected), Some(seen)] if !step.passed() && is_plain(expected) && is_plain(seen) => {
            difference(expected, seen)
        }
        _ => texts.map(|text| text.into_iter().map(|text| (text.into(), false)).collect()),
    }
}

fn difference(expected: &str, seen: &str) -> [Marked; 2] {
    const LONGEST: usize = 500;
    let [old, new]: [Vec<char>; 2] = [expected, seen].map(|text| text.chars().collect());
    let whole = |marked| [expected, seen].map(|text| vec![(text.into(), marked)]);
    if old.len().max(new.len()) > LONGEST {
        return whole(false);
    }
    let (mut sides, mut alike) = ([Marked::new(), Marked::new()], 0);
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, old_range, new_range) = change.as_tag_tuple();
        alike += if tag == DiffTag::Equal { old_range.len() } else { 0 };
        for (side, piece) in sides.iter_mut().zip([&old[old_range], &new[new_range]]) {
            let piece = String::from_iter(piece);
            // Blanks do not count in a check.
            let marked = tag != DiffTag::Equal && !glyphs(&piece).is_empty();
            side.extend((!piece.is_empty()).then_some((piece, marked)));
        }
    }
    // Letters that two unrelated texts share by chance would only distract.
    if 2 * alike < old.len().max(new.len()) { whole(true) } else { sides }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(expected: &str, seen: &str) -> [String; 2] {
        let piece = |(text, marked): &(String, bool)| if *marked { format!("[{text}]") } else { text.clone() };
        difference(expected, seen).map(|side| side.iter().map(piece).collect())
    }

    #[test]
    fn a_near_miss_shows_the_characters_that_differ_and_no_blanks() {
        assert_eq!(shown("-79", "79"), ["[-]79", "79"]);
        assert_eq!(shown("Eva Müller", "EvaMuller"), ["Eva M[ü]ller", "EvaM[u]ller"]);
        assert_eq!(shown("Example Domain", "No connection"), ["[Example Domain]", "[No connection]"]);
    }
}
