//! Serves a tester who writes tests: it lays out new ones, lists those of a workbook, and finds what they use.

pub mod listing;
pub mod recorded;
pub mod template;
pub mod uses;
