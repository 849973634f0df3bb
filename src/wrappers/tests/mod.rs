//! Tests the object types on scripted devices that are wrong in ways that are easy to miss.

mod bench;
mod changing_values;
mod controls;
mod presses;
mod verdicts;
