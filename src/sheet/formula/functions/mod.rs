//! Lists the functions that tapsheet computes. Each has a case in the tests, and any other is refused.

mod dates;
mod logic;
mod lookup;
mod numbers;
mod texts;
mod totals;

pub use numbers::power;

use super::call::Function;

pub fn all() -> impl Iterator<Item = &'static Function> {
    [dates::ALL, logic::ALL, lookup::ALL, numbers::ALL, texts::ALL, totals::ALL].into_iter().flatten()
}

/// The name must be in upper case.
pub fn named(name: &str) -> Option<&'static Function> {
    all().find(|function| function.name == name)
}
