//! Keeps a small picture of the finger at one spot. Comparing it with a new one shows whether the robot has drifted.

use image::RgbImage;
use serde::Deserialize;

use crate::rig::geometry::coordinates::{BedMm, Tip};
use crate::rig::geometry::lens::Lens;

pub const CELLS: i32 = 40;
const CELL_MM: f64 = 0.5;
/// The finger is looked for this many cells to each side.
const SEARCH: i32 = 14;
/// Greys that differ by more than this differ by more than noise.
const DISTINCT: f32 = 14.0;
const NO_ARM: char = '.';

#[derive(Clone, Debug, Deserialize)]
pub struct FingerTemplate {
    /// Where the robot stands for it, and the middle of what it shows.
    pub pose: Tip,
    pub centre: BedMm,
    /// One character for each cell: a dot where there is no arm, else its grey as a hexadecimal digit.
    pub rows: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Finger {
    /// Seen this far from where it was.
    Shifted(BedMm),
    Absent,
    /// The finger has the same grey as what is behind it, so nothing can be said.
    Invisible,
}

/// For each cell, by row: the grey without the arm and with it.
fn cells(lens: &Lens, centre: BedMm, count: i32, frames: [&RgbImage; 2]) -> Vec<Option<[f32; 2]>> {
    let cell = |column: i32, row: i32| {
        let middle = centre + BedMm::new(f64::from(column - count / 2), f64::from(count / 2 - row)) * CELL_MM;
        let quarters = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|to| BedMm::from(to) * (CELL_MM / 4.0));
        let grey = |frame| quarters.iter().map(|&to| lens.grey(frame, middle + to)).sum::<Option<f32>>();
        Some([grey(frames[0])? / 4.0, grey(frames[1])? / 4.0])
    };
    (0..count * count).map(|index| cell(index % count, index / count)).collect()
}

impl FingerTemplate {
    pub fn take(lens: &Lens, pose: Tip, centre: BedMm, without: &RgbImage, with: &RgbImage) -> FingerTemplate {
        let letter = |cell: &Option<[f32; 2]>| {
            let arm = cell.filter(|[behind, seen]| (seen - behind).abs() > DISTINCT);
            arm.and_then(|[_, seen]| char::from_digit(seen as u32 / 16, 16)).unwrap_or(NO_ARM)
        };
        let cells = cells(lens, centre, CELLS, [without, with]);
        FingerTemplate {
            pose,
            centre,
            rows: cells.chunks(CELLS as usize).map(|row| row.iter().map(letter).collect()).collect(),
        }
    }

    /// The corners of the part of the glass that [`FingerTemplate::find`] looks at.
    pub fn window(&self) -> [BedMm; 4] {
        let half = f64::from(CELLS / 2 + SEARCH) * CELL_MM;
        [[-half, -half], [half, -half], [half, half], [-half, half]].map(|corner| self.centre + corner.into())
    }

    /// Only the difference between the two frames counts, so the screen may show anything.
    pub fn find(&self, lens: &Lens, without: &RgbImage, with: &RgbImage) -> Finger {
        const WIDE: i32 = CELLS + 2 * SEARCH;
        let seen = cells(lens, self.centre, WIDE, [without, with]);
        let mut known = Vec::new();
        for (row, letters) in (0..CELLS).zip(&self.rows) {
            let greys = letters.chars().map(|letter| letter.to_digit(16).map(|digit| digit as f32 * 16.0 + 8.0));
            known.extend((0..CELLS).zip(greys).map(|(column, grey)| ((row + SEARCH) * WIDE + column + SEARCH, grey)));
        }
        let mismatch = |right: i32, down: i32| -> f32 {
            let cell = |&(index, arm): &(i32, Option<f32>)| {
                let [behind, now] = (*seen.get((index + down * WIDE + right) as usize)?)?;
                Some(match (arm, (now - behind).abs() > DISTINCT) {
                    (None, changed) => f32::from(changed),
                    (Some(arm), false) => f32::from((arm - behind).abs() > 2.0 * DISTINCT),
                    (Some(arm), true) => ((arm - now).abs() / 150.0).min(0.5),
                })
            };
            known.iter().filter_map(cell).sum()
        };
        let shifts = (-SEARCH..=SEARCH).flat_map(|down| (-SEARCH..=SEARCH).map(move |right| (right, down)));
        let costs: Vec<_> = shifts.map(|(right, down)| (mismatch(right, down), right, down)).collect();
        let typical = costs.iter().map(|(cost, ..)| cost).sum::<f32>() / costs.len() as f32;
        let arm = known.iter().filter(|(_, grey)| grey.is_some()).count() as f32;
        let Some(&(least, right, down)) = costs.iter().min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Finger::Invisible;
        };
        if typical <= 0.1 * arm {
            return Finger::Invisible;
        }
        if least > 0.7 * typical || right.abs().max(down.abs()) == SEARCH {
            return Finger::Absent;
        }
        // Around its minimum the mismatch is V-shaped, so we fit two lines and not a parabola.
        let between =
            |before: f32, after: f32| f64::from((before - after) / (2.0 * (before.max(after) - least)).max(1e-3));
        let x = f64::from(right) + between(mismatch(right - 1, down), mismatch(right + 1, down));
        let y = f64::from(down) + between(mismatch(right, down - 1), mismatch(right, down + 1));
        Finger::Shifted(BedMm::new(x, -y) * CELL_MM)
    }
}
