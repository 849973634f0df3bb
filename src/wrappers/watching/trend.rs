//! Decides from the readings of an object whether its number or time moves in one direction.

use std::cmp::Ordering;
use std::time::Duration;

use super::streak::{FEWEST_FRAMES, LONGEST_GAP};
use crate::base::{Direction, NoNumber, Quantity, Time, Verdict};
use crate::device::{Sample, Timing};

/// One step may be the answer to a press. After a step back, chance alone soon gives two steps forward.
const FEWEST_STEPS: usize = 2;
const FEWEST_STEPS_AFTER_A_TURN: usize = 4;

#[derive(Clone)]
struct Reading {
    at: Time,
    text: String,
    quantity: Quantity,
}

/// The readings since the last one that could not be compared with the one before it.
struct Series {
    first: Reading,
    last: Reading,
    before_last: Quantity,
    /// The one that lies furthest in the direction.
    peak: Quantity,
    readings: usize,
    /// The steps in the direction since the last step back, and the times of the first and the last of them.
    steps: usize,
    stepped: Option<(Time, Time)>,
    has_turned: bool,
}

pub struct Trend {
    direction: Direction,
    is_negated: bool,
    timing: Timing,
    stays: Option<Duration>,
    /// The cell gives the value time to begin, so it may go the other way until then.
    has_wait: bool,
    begin_by: Time,
    series: Option<Series>,
    /// How many readings have gone the wrong way since then.
    wrong_readings: usize,
    /// Why the last sample gave no reading.
    miss: Verdict,
}

impl Trend {
    pub fn new(
        direction: Direction,
        is_negated: bool,
        timing: Timing,
        wait: Option<Duration>,
        stays: Option<Duration>,
    ) -> Trend {
        let usual_wait = if is_negated || stays.is_some() { Duration::ZERO } else { timing.timeout };
        let begin_by = timing.answer_due + wait.unwrap_or(usual_wait);
        let miss = Verdict::unreadable("it could not be read often enough");
        Trend {
            direction,
            is_negated,
            timing,
            stays,
            has_wait: wait.is_some(),
            begin_by,
            series: None,
            wrong_readings: 0,
            miss,
        }
    }

    /// Gives the verdict once there is one.
    pub fn add(&mut self, sample: Sample) -> Option<Verdict> {
        // Until the device has answered the touch, it may still move as it did before.
        if sample.at < self.timing.answer_due {
            return None;
        }
        let (at, is_single_frame) = (sample.at, sample.is_single_frame);
        let reading = reading_of(sample).map_err(|miss| self.miss = miss).ok();
        let last_read = self.series.as_ref().map_or(self.timing.answer_due, |series| series.last.at);
        let is_unwatched = at - last_read > LONGEST_GAP && (reading.is_none() || is_single_frame && self.must_last());
        if is_unwatched && at > self.begin_by && (self.series.is_some() || reading.is_none()) {
            return Some(self.miss.clone());
        }
        let reading = reading?;
        let series = self.series.take().filter(|_| !(is_unwatched && self.must_last()));
        let order = series.as_ref().and_then(|series| self.order(&reading.quantity, &series.last.quantity));
        let (mut series, order) = match (series, order) {
            (Some(series), Some(order)) => (series, order),
            (Some(series), None) if at > self.begin_by => {
                let why = "the two readings cannot be compared: their units or separators differ";
                return Some(Verdict::unreadable(why).seeing(format!("{} to {}", series.last.text, reading.text)));
            }
            _ => (Series::new(reading.clone()), Ordering::Equal),
        };
        let (first, last) = (&series.first.text, &reading.text);
        let seen = if first == last { first.clone() } else { format!("{first} to {last}") };
        let verdict = match self.is_negated {
            true => self.follow_standstill(&mut series, reading, order),
            false => self.follow_motion(&mut series, reading, order),
        };
        self.series = Some(series);
        verdict.map(|verdict| verdict.seeing(seen))
    }

    /// Whether the verdict speaks of all the time that is watched.
    fn must_last(&self) -> bool {
        self.is_negated || self.stays.is_some()
    }

    /// `Greater` is a step in the direction.
    fn order(&self, later: &Quantity, earlier: &Quantity) -> Option<Ordering> {
        later
            .compared_with(earlier)
            .map(|order| if self.direction == Direction::Rising { order } else { order.reverse() })
    }

    fn follow_motion(&mut self, series: &mut Series, reading: Reading, order: Ordering) -> Option<Verdict> {
        let (at, Timing { timeout, quiet, .. }) = (reading.at, self.timing);
        let is_late = at > self.begin_by;
        let may_turn = !is_late && (self.has_wait || self.stays.is_some());
        if order == Ordering::Less && !may_turn {
            return self.step_back(series, &reading);
        }
        if std::mem::take(&mut self.wrong_readings) > 0 {
            if self.stays.is_some() {
                return Some(single_reading());
            }
            series.turn();
        }
        let is_new_peak = self.order(&reading.quantity, &series.peak) == Some(Ordering::Greater);
        let idle = at - series.stepped.map_or(series.first.at, |(_, last)| last);
        let longest_idle = match self.stays {
            Some(_) => timeout,
            None if series.steps > 0 => quiet * 2,
            None => Duration::ZERO,
        };
        if self.stays.is_some() && idle > longest_idle && !is_late {
            (series.steps, series.stepped) = (0, None);
        }
        series.take(reading, order, is_new_peak);
        let span = self.stays.unwrap_or(quiet * 2).max(quiet);
        let fewest_steps = if series.has_turned { FEWEST_STEPS_AFTER_A_TURN } else { FEWEST_STEPS };
        let has_lasted = series.stepped.is_some_and(|(first, last)| last - first >= span);
        let has_ended = is_late && (idle > longest_idle || at > self.begin_by + span + timeout);
        if is_new_peak && series.steps >= fewest_steps && has_lasted && !(has_ended && self.stays.is_some()) {
            return Some(Verdict::passed());
        }
        (has_ended && series.readings >= FEWEST_FRAMES).then(|| self.unproven(series))
    }

    /// Blames the device only if two readings lie behind the two before them. A single one may have been misread.
    fn step_back(&mut self, series: &Series, reading: &Reading) -> Option<Verdict> {
        self.wrong_readings += 1;
        (self.wrong_readings > 1).then(|| match self.order(&reading.quantity, &series.before_last) {
            Some(Ordering::Less) => {
                Verdict::failed(format!("it went the other way, from {} to {}", series.last.text, reading.text))
            }
            _ => single_reading(),
        })
    }

    fn unproven(&self, series: &Series) -> Verdict {
        let direction = self.direction;
        // A slow value rests between its steps too, but for no longer each time.
        let has_stopped = series.steps >= FEWEST_STEPS
            && series
                .stepped
                .is_some_and(|(first, last)| series.last.at - last > (last - first + self.timing.quiet) * 2);
        match self.order(&series.last.quantity, &series.first.quantity) {
            Some(Ordering::Greater) if self.stays.is_some() || has_stopped => {
                Verdict::failed(format!("it did not keep {direction}"))
            }
            Some(Ordering::Greater) | None => Verdict::unreadable(format!(
                "it has changed, but was not seen {direction} steadily; give it more time with <<wait SECONDS <<{direction}>>>>"
            )),
            Some(_) => Verdict::failed(format!("it is not {direction}")),
        }
    }

    fn follow_standstill(&mut self, series: &mut Series, reading: Reading, order: Ordering) -> Option<Verdict> {
        let at = reading.at;
        series.take(reading, order, false);
        if order == Ordering::Greater && at <= self.begin_by {
            *series = Series::new(series.last.clone());
        } else if order == Ordering::Greater {
            self.wrong_readings += 1;
        }
        let is_over = at - series.first.at >= self.stays.unwrap_or(self.timing.timeout).max(self.timing.quiet);
        match self.wrong_readings {
            FEWEST_STEPS.. => Some(Verdict::failed(format!("it is {}", self.direction))),
            _ if !is_over || series.readings < FEWEST_FRAMES => None,
            0 => Some(Verdict::passed()),
            _ => Some(single_reading()),
        }
    }
}

impl Series {
    fn new(first: Reading) -> Series {
        let (last, peak) = (first.clone(), first.quantity.clone());
        Series { first, last, before_last: peak.clone(), peak, readings: 0, steps: 0, stepped: None, has_turned: false }
    }

    fn take(&mut self, reading: Reading, order: Ordering, is_new_peak: bool) {
        match order {
            Ordering::Greater => {
                self.steps += 1;
                self.stepped = Some((self.stepped.map_or(reading.at, |(first, _)| first), reading.at));
            }
            Ordering::Less => self.turn(),
            Ordering::Equal => {}
        }
        if is_new_peak {
            self.peak = reading.quantity.clone();
        }
        self.before_last = std::mem::replace(&mut self.last, reading).quantity;
        self.readings += 1;
    }

    fn turn(&mut self) {
        (self.steps, self.stepped, self.has_turned) = (0, None, true);
    }
}

fn single_reading() -> Verdict {
    Verdict::unreadable("a single reading went the wrong way")
}

fn reading_of(Sample { at, verdict, .. }: Sample) -> Result<Reading, Verdict> {
    let Some(text) = verdict.seen.clone().filter(|_| verdict.is_pass()) else {
        return Err(if verdict.is_pass() { Verdict::unreadable("it gave no value") } else { verdict });
    };
    match Quantity::read(&text) {
        Ok(quantity) => Ok(Reading { at, text, quantity }),
        Err(why @ NoNumber::NoDigits) => Err(Verdict::failed(why.to_string()).seeing(text)),
        Err(why) => Err(Verdict::unreadable(format!("the number was not compared, because {why}")).seeing(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Outcome::{self, Failed, Passed, Unreadable};

    /// The outcomes of `<<rising>>`, its negation, and `<<stays 8 <<rising>>>>`. `shows` is given the seconds.
    fn outcomes(shows: impl Fn(f64) -> String, wait: Option<u64>) -> [Outcome; 3] {
        let (start, quiet) = (Time::default(), Duration::from_secs(1));
        let timing = Timing { start, answer_due: start, timeout: quiet * 5, quiet };
        [(false, None), (true, None), (false, Some(quiet * 8))].map(|(is_negated, stays)| {
            let mut trend = Trend::new(Direction::Rising, is_negated, timing, wait.map(Duration::from_secs), stays);
            let verdict = (1..2000).map(|frame| Time(Duration::from_millis(70 * frame))).find_map(|at| {
                let verdict = Verdict::passed().seeing(shows(at.seconds()));
                trend.add(Sample { at, verdict, is_single_frame: true, is_still: false, must_stay: true })
            });
            verdict.expect("it ends").outcome
        })
    }

    fn of_number(number: impl Fn(f64) -> f64) -> [Outcome; 3] {
        outcomes(|seconds| format!("{:.0} °C", number(seconds).floor()), None)
    }

    #[test]
    fn only_a_value_that_keeps_going_up_is_rising() {
        assert_eq!(of_number(|seconds| seconds), [Passed, Failed, Passed]);
        assert_eq!(of_number(|seconds| seconds * 100.0), [Passed, Failed, Passed]);
        assert_eq!(of_number(|_| 20.0), [Failed, Passed, Failed]);
        assert_eq!(of_number(|seconds| 99.0 - seconds), [Failed, Passed, Failed]);
        assert_eq!(of_number(|seconds| seconds.min(4.0)), [Passed, Failed, Failed]);
        assert_eq!(of_number(|seconds| seconds.min(1.0) * 10.0), [Failed; 3]);
        assert_eq!(of_number(|seconds| seconds.min(1.0)), [Unreadable, Unreadable, Failed]);
        assert_eq!(of_number(|seconds| if (3.0..3.07).contains(&seconds) { 0.0 } else { seconds })[2], Unreadable);
    }

    #[test]
    fn a_value_that_jumps_back_while_it_is_watched_is_not_rising_although_it_gains() {
        for period in [0.7, 1.0, 1.5, 1.9] {
            let jumping = |seconds: f64| seconds * 20.0 - (seconds / period).floor() * 8.0;
            assert_eq!(of_number(jumping), [Failed; 3], "{period}");
        }
        let misread = |number| move |seconds: f64| if (1.0..1.07).contains(&seconds) { number } else { seconds * 20.0 };
        assert_eq!([of_number(misread(0.0))[0], of_number(misread(999.0))[0]], [Passed, Unreadable]);
    }

    #[test]
    fn no_number_a_change_of_unit_and_noise_pass_in_no_form() {
        assert_eq!(outcomes(|_| "--".into(), None), [Failed; 3]);
        let power = |seconds: f64| if seconds < 1.0 { "1.2 kW".into() } else { "950 W".into() };
        assert!(!outcomes(power, None).contains(&Passed));
        for seed in 0..200 {
            let noise =
                |seconds: f64| f64::from(fastrand::Rng::with_seed(seed * 1000 + (seconds * 10.0) as u64).u8(..));
            assert!(!of_number(noise).contains(&Passed), "{seed}");
        }
    }

    #[test]
    fn a_longer_wait_allows_for_a_slow_or_late_value() {
        assert_eq!(outcomes(|seconds| format!("{}", (seconds / 20.0).floor()), Some(60))[0], Passed);
        let heated = |seconds: f64| format!("{}", ((seconds - 10.0).abs() * 2.0).floor());
        assert_eq!([outcomes(heated, None)[0], outcomes(heated, Some(30))[0]], [Failed, Passed]);
        assert_eq!(outcomes(|seconds| format!("{}", seconds.min(6.0).floor()), Some(10))[1], Passed);
    }
}
