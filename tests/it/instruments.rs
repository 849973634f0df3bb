//! Tests the instruments of a rig, and devices that have more than an upright touchscreen.
#![cfg(target_os = "linux")]

mod consoles;
mod oven;
mod panels;
mod peers;
mod values;
