//! Finds, reads and verifies text.

pub mod boxes;
pub mod caret;
pub mod engine;
mod field;
pub mod find;
pub mod judge;
mod lattice;
mod layout;
pub mod line;
pub mod reader;
mod reading;
mod shape;
