//! Groups marks into lines of text.

use super::marks::Mark;
use crate::vision::pixels::gray::Bounds;

#[derive(Clone, Copy)]
struct Group {
    bounds: Bounds,
    /// Its last mark, and the height of its tallest. A line may slope, but it does not grow to take in larger things.
    last: Bounds,
    tallest: i32,
    is_dark: bool,
    strength: f32,
    count: usize,
}

impl Group {
    fn of(mark: &Mark) -> Group {
        let Mark { bounds, is_dark, strength, .. } = *mark;
        Group { bounds, last: bounds, tallest: bounds.height(), is_dark, strength, count: 1 }
    }

    fn take(&mut self, other: Group) {
        self.last = if other.last.right > self.last.right { other.last } else { self.last };
        (self.bounds, self.tallest) = (self.bounds.union(other.bounds), self.tallest.max(other.tallest));
        (self.strength, self.count) = (self.strength.max(other.strength), self.count + other.count);
    }

    /// Whether a group to the right has glyphs of the same size and colour, and follows at most a wide blank later.
    fn continues_with(&self, next: &Group) -> bool {
        let (low, high) = (self.tallest.min(next.tallest), self.tallest.max(next.tallest));
        let end = if self.bounds.height() > 3 * self.tallest / 2 { self.last } else { self.bounds };
        let is_alike =
            self.is_dark == next.is_dark && self.strength.max(next.strength) < 3.5 * self.strength.min(next.strength);
        is_alike
            && 10 * high <= 19 * low + 10
            && end.is_same_row(next.bounds)
            && next.bounds.left - self.bounds.right <= high
    }

    /// Whether a smaller group is one of this line's points, dashes or accents.
    fn owns(&self, small: &Group) -> bool {
        let (height, shared) = (self.tallest, self.bounds.shared(small.bounds));
        let is_small = 10 * small.tallest <= 6 * height && small.is_dark == self.is_dark;
        let is_word = small.count > 3 && small.tallest >= 7 || small.bounds.width() > 2 * height;
        let in_line = self.bounds.grown(0, height / 4).shared(small.bounds).height() == small.bounds.height();
        let is_accent = shared.width() > 0 && -shared.height() <= height / 4;
        let is_beside = in_line && -shared.width() <= height * 2 / 3 && small.strength > 0.25 * self.strength;
        self.bounds.holds(small.bounds)
            || is_small && !is_word && (is_beside || is_accent && small.strength > 0.3 * self.strength)
    }
}

/// The box of each line. The marks are sorted from left to right.
pub fn lines(marks: &[Mark]) -> Vec<Bounds> {
    lines_beside(marks, strongest(marks))
}

pub fn strongest(marks: &[Mark]) -> f32 {
    marks.iter().map(|mark| mark.strength).fold(0.0, f32::max)
}

/// The same for some of a picture's marks. `strongest` is the strength of the strongest of all.
pub fn lines_beside(marks: &[Mark], strongest: f32) -> Vec<Bounds> {
    let mut groups = joined(marks.iter().map(Group::of));
    groups.sort_by_key(|group| -group.tallest);
    let mut owners: Vec<Group> = Vec::new();
    for group in groups {
        // One tall mark by itself is an icon, and what stands in its box may be a text.
        let may_own =
            |owner: &&mut Group| owner.owns(&group) && (group.count <= 3 || owner.tallest < 2 * group.tallest);
        match owners.iter_mut().filter(may_own).max_by_key(|owner| owner.bounds.shared(group.bounds).height()) {
            Some(owner) => owner.take(group),
            None => owners.push(group),
        }
    }
    owners.sort_by_key(|group| group.bounds.left);
    let lines = joined(owners.into_iter());
    // A speck or a sliver by itself is noise or a scrap of a border, unless it is as strong as the texts are.
    let is_text = |line: &&Group| {
        let (width, height) = (line.bounds.width(), line.bounds.height());
        height >= 6 && width >= 4 || width.max(height) >= 3 && line.strength > 0.35 * strongest
    };
    lines.iter().filter(is_text).map(|line| line.bounds).collect()
}

fn joined(from_left: impl Iterator<Item = Group>) -> Vec<Group> {
    let (mut open, mut closed): (Vec<Group>, Vec<Group>) = (Vec::new(), Vec::new());
    for next in from_left {
        closed.extend(open.extract_if(.., |group| next.bounds.left - group.bounds.right > 2 * group.tallest + 1));
        let fitting = open.iter_mut().filter(|group| group.continues_with(&next));
        match fitting.max_by_key(|group| group.bounds.shared(next.bounds).height()) {
            Some(group) => group.take(next),
            None => open.push(next),
        }
    }
    [closed, open].concat()
}
