//! Holds what an engine saw at each step along a line, and computes how likely that makes any text (CTC).

use std::collections::BTreeMap;
use std::ops::Range;

use super::script::drawn_as;
use crate::base::glyphs;
use crate::vision::line_model;

/// So many of a step's glyphs are tried when the likeliest texts are sought. Engines list the likeliest first.
const RIVALS_A_STEP: usize = 5;

/// The chances of what stands at one place. Blanks count as nothing, as they do in a verdict.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub glyphs: Vec<(char, f32)>,
    /// That no new glyph begins here.
    pub nothing: f32,
    /// The part of `nothing` that is a blank.
    pub blank: f32,
}

impl Step {
    /// Multiplies the odds of each glyph by a weight.
    pub fn weigh(&mut self, weight: impl Fn(char) -> f32) {
        self.glyphs.iter_mut().for_each(|(glyph, chance)| *chance *= weight(*glyph));
        let total = self.nothing + self.glyphs.iter().map(|(_, chance)| chance).sum::<f32>();
        self.glyphs.iter_mut().for_each(|(_, chance)| *chance /= total);
        (self.nothing, self.blank) = (self.nothing / total, self.blank / total);
        self.glyphs.sort_by(|a, b| b.1.total_cmp(&a.1));
    }

    /// Adds the chance of one of an engine's labels.
    pub fn add(&mut self, label: &str, chance: f32) {
        let folded = glyphs(label);
        let mut chars = folded.chars();
        let glyph = match (chars.next(), chars.next()) {
            (None, _) => {
                self.nothing += chance;
                self.blank += if label.is_empty() { 0.0 } else { chance };
                return;
            }
            (Some(glyph), None) => drawn_as(glyph),
            // How many points there are is for the ink to say.
            (Some('.'), Some(_)) => '.',
            // A ligature stays one step wide, and is spelt out when the text is whole.
            (Some(first), Some(_)) => label.chars().next().unwrap_or(first),
        };
        match self.glyphs.iter_mut().find(|(known, _)| *known == glyph) {
            Some((_, sum)) => *sum += chance,
            None => self.glyphs.push((glyph, chance)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Lattice {
    pub steps: Vec<Step>,
    /// The chance of whatever a step does not list.
    pub floor: f32,
    /// What is left of a text's chance when a glyph follows another with no step between them.
    pub abrupt: f32,
}

impl Lattice {
    /// Of the steps of an embedded model.
    pub fn of_model(steps: &[line_model::Step]) -> Lattice {
        let convert = |probabilities: &line_model::Step| {
            let mut step = Step::default();
            for &(character, probability) in probabilities {
                step.add(&character.map(String::from).unwrap_or_default(), probability);
            }
            step.glyphs.sort_by(|a, b| b.1.total_cmp(&a.1));
            step
        };
        Lattice { steps: steps.iter().map(convert).collect(), floor: line_model::FLOOR, abrupt: 1.0 }
    }

    /// Of glyphs that are known to stand at these places among some columns.
    pub fn certain(glyphs: &[(char, f32)], columns: Range<f32>) -> Lattice {
        let mut steps = vec![Step { nothing: 1.0, ..Step::default() }; (columns.end - columns.start) as usize + 1];
        for &(glyph, column) in glyphs {
            if let Some(step) = steps.get_mut((column - columns.start) as usize) {
                *step = Step { glyphs: vec![(glyph, 1.0)], ..Step::default() };
            }
        }
        Lattice { steps, floor: 1e-9, abrupt: 1.0 }
    }

    /// The likeliest glyph of each step, without repeats, and the steps that it takes up.
    pub fn best_path(&self) -> Vec<(char, Range<usize>)> {
        let mut path: Vec<(char, Range<usize>)> = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            let best = step.glyphs.iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|best| best.1 > step.nothing);
            match (best, path.last_mut()) {
                (Some((glyph, _)), Some((last, steps))) if last == glyph && steps.end == index => steps.end += 1,
                (Some((glyph, _)), _) => path.push((*glyph, index..index + 1)),
                (None, _) => {}
            }
        }
        path
    }

    /// Goes on with the steps of another line.
    pub fn append(&mut self, other: &Lattice) {
        self.steps.push(Step { nothing: 1.0, ..Step::default() });
        self.steps.extend_from_slice(&other.steps);
    }

    /// The chance that some steps hold a blank.
    pub fn blank_chance(&self, steps: Range<usize>) -> f32 {
        1.0 - self.steps.get(steps).unwrap_or_default().iter().map(|step| 1.0 - step.blank).product::<f32>()
    }

    fn chance(&self, step: &Step, glyph: char) -> f64 {
        step.glyphs.iter().find(|(known, _)| *known == glyph).map_or(0.0, |found| found.1).max(self.floor).into()
    }

    /// The likeliest few texts, likeliest first.
    pub fn likeliest(&self, count: usize) -> Vec<Vec<char>> {
        // The chances that a text has been spelt, with nothing after it, and with its last glyph still going on.
        let mut beam: Vec<(Vec<char>, [f64; 2])> = vec![(Vec::new(), [1.0, 0.0])];
        for step in &self.steps {
            let mut next: BTreeMap<Vec<char>, [f64; 2]> = BTreeMap::new();
            for (text, [ended, going]) in beam {
                let same = next.entry(text.clone()).or_default();
                same[0] += (ended + going) * f64::from(step.nothing.max(self.floor));
                same[1] += text.last().map_or(0.0, |&last| going * self.chance(step, last));
                for &(glyph, chance) in step.glyphs.iter().take(RIVALS_A_STEP) {
                    let before =
                        if text.last() == Some(&glyph) { ended } else { ended + going * f64::from(self.abrupt) };
                    next.entry([&text[..], &[glyph]].concat()).or_default()[1] += before * f64::from(chance);
                }
            }
            beam = next.into_iter().collect();
            beam.sort_by(|(_, a), (_, b)| (b[0] + b[1]).total_cmp(&(a[0] + a[1])));
            beam.truncate(count);
            let best = beam.first().map_or(1.0, |(_, chances)| chances[0] + chances[1]);
            beam.iter_mut().for_each(|(_, chances)| *chances = chances.map(|chance| chance / best));
        }
        beam.into_iter().map(|(text, _)| text).collect()
    }

    /// A row for the start and for each step, with the chance of each state of a text: before its first glyph, in it,
    /// after it, and so on. Each row is scaled so that its best state has 1, and the logarithm of the last scale is
    /// given too. `join` says whether the ways to a state add up, or only the best counts.
    fn trellis(&self, text: &[char], join: impl Fn(f64, f64) -> f64) -> (Vec<f64>, f64) {
        let states = 2 * text.len() + 1;
        let mut rows = vec![0.0; states * (self.steps.len() + 1)];
        rows[0] = 1.0;
        let mut scale = 0.0;
        for (index, step) in self.steps.iter().enumerate() {
            let (before, row) = rows[index * states..][..2 * states].split_at_mut(states);
            let nothing = f64::from(step.nothing.max(self.floor));
            let mut most = f64::MIN_POSITIVE;
            for (state, chance) in row.iter_mut().enumerate().take(2 * index + 2) {
                let skipping = if can_skip_to(text, state) { before[state - 2] * f64::from(self.abrupt) } else { 0.0 };
                let advancing = state.checked_sub(1).map_or(0.0, |from| before[from]);
                let own = if state % 2 == 1 { self.chance(step, text[state / 2]) } else { nothing };
                *chance = join(join(skipping, advancing), before[state]) * own;
                most = most.max(*chance);
            }
            scale += most.ln();
            row.iter_mut().for_each(|chance| *chance /= most);
        }
        (rows, scale)
    }

    /// The natural logarithm of a text's chance.
    pub fn score(&self, text: &[char]) -> f32 {
        let (rows, scale) = self.trellis(text, |a, b| a + b);
        let ended: f64 = rows.iter().rev().take(if text.is_empty() { 1 } else { 2 }).sum();
        (scale + ended.max(f64::MIN_POSITIVE).ln()) as f32
    }

    /// The steps that each glyph of a text most likely takes up.
    pub fn align(&self, text: &[char]) -> Vec<Range<usize>> {
        let (rows, _) = self.trellis(text, f64::max);
        let best =
            |row: &[f64], states: std::ops::RangeInclusive<usize>| states.max_by(|&a, &b| row[a].total_cmp(&row[b]));
        let mut spans = vec![0..0; text.len()];
        let mut states = (2 * text.len()).saturating_sub(1)..=2 * text.len();
        for (step, row) in rows.chunks(2 * text.len() + 1).skip(1).enumerate().rev() {
            let state = best(row, states).unwrap_or(0);
            if state % 2 == 1 {
                let span = &mut spans[state / 2];
                *span = step..span.end.max(step + 1);
            }
            states = state.saturating_sub(if can_skip_to(text, state) { 2 } else { 1 })..=state;
        }
        spans
    }
}

/// What an engine saw in one view of a line.
#[derive(Clone, Debug)]
pub struct Scan {
    pub lattice: Lattice,
    /// The columns of the line that its steps span.
    pub columns: Range<f32>,
}

impl Scan {
    /// The column in the middle of some steps.
    pub fn column(&self, steps: &Range<usize>) -> f32 {
        self.columns.start + self.pace() * (steps.start + steps.end) as f32 / 2.0
    }

    fn pace(&self) -> f32 {
        (self.columns.end - self.columns.start) / self.lattice.steps.len().max(1) as f32
    }

    /// Only the steps whose middle lies in these columns.
    pub fn part(&self, columns: &Range<f32>) -> Scan {
        let step = |column: f32| {
            (((column - self.columns.start) / self.pace()).round() as usize).min(self.lattice.steps.len())
        };
        let (first, end) = (step(columns.start), step(columns.end).max(step(columns.start)));
        let lattice = Lattice { steps: self.lattice.steps[first..end].to_vec(), ..self.lattice };
        Scan { lattice, columns: self.column(&(first..first))..self.column(&(end..end)) }
    }

    /// The likeliest glyphs, and the logarithm of their chance per glyph.
    pub fn best(&self) -> (Vec<char>, f32) {
        let glyphs: Vec<char> = self.lattice.best_path().into_iter().map(|(glyph, _)| glyph).collect();
        let confidence = self.lattice.score(&glyphs) / glyphs.len().max(1) as f32;
        (glyphs, confidence)
    }
}

/// A glyph may follow the one before it at once, unless the two are the same.
fn can_skip_to(text: &[char], state: usize) -> bool {
    state % 2 == 1 && state >= 3 && text[state / 2] != text[state / 2 - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chances_of_all_texts_add_up_to_one_and_the_beam_puts_them_in_order() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let mut step = || {
                let chances = [(); 3].map(|()| 0.05 + rng.f32());
                let mut step = Step::default();
                for (label, chance) in ["", "a", "b"].into_iter().zip(chances) {
                    step.add(label, chance / chances.iter().sum::<f32>());
                }
                step
            };
            let lattice = Lattice { steps: (0..4).map(|_| step()).collect(), floor: 1e-9, abrupt: 1.0 };
            let texts = lattice.likeliest(100);
            // Texts that four steps cannot spell have no chance, and so no order.
            let scores: Vec<f32> =
                texts.iter().map(|text| lattice.score(text)).filter(|score| *score > -100.0).collect();
            assert!((scores.iter().map(|score| score.exp()).sum::<f32>() - 1.0).abs() < 1e-4);
            assert!(scores.is_sorted_by(|a, b| a + 1e-4 >= *b), "{scores:?}");
            assert!(lattice.align(&texts[0]).is_sorted_by(|a, b| a.end <= b.start));
        }
    }
}
