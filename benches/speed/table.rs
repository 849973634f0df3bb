//! Measures the rows that are wanted, each in a fresh example project, and prints them as they come.

use std::time::{Duration, Instant};

use crate::base::counted;
use crate::example::Example;
use crate::meter::Cost;

/// A quick job is repeated, and its cheapest turn counts.
const MAX_TURNS: usize = 5;
const ENOUGH: Duration = Duration::from_millis(400);

pub struct Table {
    /// Parts of names. With none, all rows are wanted.
    wanted: Vec<String>,
}

impl Table {
    pub fn begin(wanted: Vec<String>) -> Table {
        println!("| What | Input | CPU ms | Clock ms | MB | Tenfold: CPU ms | Clock ms | MB | CPU ms for one more |");
        println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
        Table { wanted }
    }

    fn wants(&self, name: &str) -> bool {
        self.wanted.is_empty() || self.wanted.iter().any(|part| name.contains(part))
    }

    /// For a job that has no size.
    pub fn once(&self, name: &str, input: &str, job: impl Fn(Example) -> Cost) {
        if self.wants(name) {
            println!("| {name} | {input} | {} | | | | |", cells(cheapest(job)));
        }
    }

    /// The job is given a count of its units, and then ten times that.
    pub fn tenfold(&self, name: &str, count: usize, unit: &str, job: impl Fn(Example, usize) -> Cost) {
        if self.wants(name) {
            let [usual, large] = [count, 10 * count].map(|count| cheapest(|example| job(example, count)));
            let each = (large.processor - usual.processor).max(0.0) * 1000.0 / (9 * count) as f64;
            let decimals = [10.0, 1.0, 0.1].iter().take_while(|&&limit| 0.0 < each && each < limit).count();
            let input = counted(count as u64, unit);
            println!("| {name} | {input} | {} | {} | {each:.decimals$} |", cells(usual), cells(large));
        }
    }
}

fn cheapest(job: impl Fn(Example) -> Cost) -> Cost {
    let start = Instant::now();
    let turns = (0..MAX_TURNS).take_while(|&turn| turn == 0 || start.elapsed() < ENOUGH);
    turns.map(|_| job(Example::new(""))).min_by(|a, b| a.processor.total_cmp(&b.processor)).unwrap()
}

fn cells(Cost { processor, clock, bytes }: Cost) -> String {
    format!("{:.0} | {:.0} | {:.0}", processor * 1000.0, clock * 1000.0, bytes as f64 / 1e6)
}
