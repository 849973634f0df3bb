//! Reads the layout of tables and suites, and the syntax of their cells. Nothing here knows a GUI map.

pub mod arithmetic;
pub mod cell;
pub mod data_table;
pub mod entry;
pub mod library;
mod lost_suite;
mod negation;
pub mod nesting;
pub mod requirements;
pub mod suite;
pub mod target;
pub mod test_list;
pub mod variables;
