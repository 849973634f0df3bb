//! Words what all reports share: names, verdicts, times, and the differences between two texts.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::base::{Outcome, glyphs};
use crate::journal::{Phase, SECRET, Status, StepKind, StepRecord, TestInfo};

/// Only a test's own checks count: those of a setup that every test shares say nothing about this one.
pub(super) fn is_a_check(step: &StepRecord) -> bool {
    let read_back = step.kind == StepKind::Act && step.seen.is_some();
    step.phase == Phase::Test && (read_back || matches!(step.kind, StepKind::Check | StepKind::Eval | StepKind::Row))
}

pub(super) fn verdict(status: Status, checked: bool) -> &'static str {
    if status == Status::Passed && !checked { "passed, nothing checked" } else { status.word() }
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

/// With its sheet.
pub(super) fn title(info: &TestInfo) -> String {
    format!("{} {}", info.cell.sheet.name, full_name(info))
}

/// For what is said of all its rounds together.
pub(super) fn title_of_all_rounds(info: &TestInfo) -> String {
    title(&TestInfo { round: None, ..info.clone() })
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
