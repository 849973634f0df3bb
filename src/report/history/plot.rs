//! Plots one measure over the runs of a history, as SVG.

use askama::Template;

use super::timeline::{History, MeasureHistory, Reading};

/// The edges of the plotted area.
const LEFT: f64 = 44.0;
const RIGHT: f64 = 340.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 112.0;
/// With more readings, dots would hide the line, so only failures and the latest reading get one.
const MAX_DOTS: usize = 40;
/// With more changes of version, their lines would fill the plot.
const MAX_VERSION_LINES: usize = 24;

#[derive(Template)]
#[template(path = "plot.html")]
pub(super) struct Plot {
    title: String,
    summary: String,
    /// The labels of the upright axis, with their heights.
    scale: Vec<(f64, f64)>,
    version_starts: Vec<f64>,
    limits: Vec<f64>,
    dots: Vec<Dot>,
    /// The labels of the first and the last reading.
    ends: [String; 2],
}

struct Dot {
    x: f64,
    y: f64,
    is_failure: bool,
    /// None for a point that only the line passes.
    label: Option<String>,
}

// Its contents are escaped already.
impl askama::filters::HtmlSafe for Plot {}

/// By how much the later half of the readings differs from the earlier, or the latest from all, as a share.
pub(super) fn change(measure: &MeasureHistory) -> f64 {
    let mean = |readings: &[Reading]| readings.iter().map(|it| it.value).sum::<f64>() / readings.len().max(1) as f64;
    let readings = &measure.readings[..];
    let change_at = |place: usize| {
        let (earlier, later) = (mean(&readings[..place]), mean(&readings[place..]));
        if place == 0 || earlier == later { 0.0 } else { (later - earlier).abs() / later.abs().max(earlier.abs()) }
    };
    change_at(readings.len() / 2).max(change_at(readings.len() - 1))
}

/// To four significant digits.
fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// Round figures for an axis that holds these two values.
fn ticks(least: f64, most: f64) -> Vec<f64> {
    const STEPS: f64 = 4.0;
    let span = if most > least { most - least } else { most.abs().max(1.0) };
    let power = 10f64.powf((span / STEPS).log10().floor());
    let step = [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|step| step * STEPS >= span);
    let step = step.unwrap_or(10.0 * power);
    let (first, last) = ((least / step).floor(), (most / step).ceil());
    let count = (last - first).clamp(1.0, STEPS + 2.0) as u32;
    // Twelve digits drop the error of the multiplication, as in 0.30000000000000004.
    (0..=count).map(|index| format!("{:.12e}", (first + f64::from(index)) * step).parse().unwrap_or(least)).collect()
}

impl Plot {
    pub fn new(history: &History, measure: &MeasureHistory) -> Option<Plot> {
        let (readings, tenths) = (&measure.readings, |place: f64| (place * 10.0).round() / 10.0);
        let (first, last) = (readings.first()?, readings.last()?);
        let values = || readings.iter().map(|reading| reading.value);
        let (least, most) = (values().reduce(f64::min)?, values().reduce(f64::max)?);
        let (limit, bounds) = &*last.limit;
        let ticks = ticks(bounds.iter().copied().fold(least, f64::min), bounds.iter().copied().fold(most, f64::max));
        let (low, high) = (*ticks.first()?, *ticks.last()?);
        let y = |value: f64| tenths(BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low));
        let x = |place: f64| tenths(LEFT + (RIGHT - LEFT) * place / readings.len() as f64);
        let run = |reading: &Reading| &history.runs[reading.run];
        let dot = |(index, reading): (usize, &Reading)| {
            let is_marked = reading.is_failure || readings.len() <= MAX_DOTS || index + 1 == readings.len();
            let label = is_marked.then(|| format!("{} in {}", reading.value, run(reading).version_and_day()));
            Dot { x: x(index as f64 + 0.5), y: y(reading.value), is_failure: reading.is_failure, label }
        };
        let starts =
            (1..readings.len()).filter(|&index| run(&readings[index]).version != run(&readings[index - 1]).version);
        let starts: Vec<f64> = starts.map(|index| x(index as f64)).collect();
        Some(Plot {
            title: measure.title(history),
            summary: format!(
                "now {}, least {}, greatest {}; limit {limit}",
                rounded(last.value),
                rounded(least),
                rounded(most)
            ),
            scale: ticks.iter().map(|&tick| (tick, y(tick))).collect(),
            version_starts: if starts.len() <= MAX_VERSION_LINES { starts } else { Vec::new() },
            limits: bounds.iter().map(|&bound| y(bound)).collect(),
            dots: readings.iter().enumerate().map(dot).collect(),
            ends: [first, last].map(|reading| run(reading).version_and_day()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::ticks;

    #[test]
    fn an_axis_has_a_few_round_figures_and_holds_its_values() {
        assert_eq!(ticks(0.12, 0.47), [0.1, 0.2, 0.3, 0.4, 0.5]);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let scale = 10f64.powi(random.i32(-4..7));
            let least = (random.f64() - 0.5) * scale;
            let most = least + if random.bool() { random.f64() * scale } else { 0.0 };
            let ticks = ticks(least, most);
            assert!((2..=7).contains(&ticks.len()) && ticks.is_sorted_by(|a, b| a < b), "{ticks:?}");
            assert!(ticks[0] <= least && most <= ticks[ticks.len() - 1], "{least} {most} {ticks:?}");
        }
    }
}
