//! Lays out new tests: an empty table for a screen, or a recorded test in an existing table.

pub mod recorded;
pub mod template;
