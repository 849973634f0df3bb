//! Listens to a device. `microphone` gets the samples, `spectrum` finds the tones in each slice of them, and `beeps`
//! joins those into beeps. `listening` holds what one step has heard.

pub mod beeps;
pub mod listening;
pub mod microphone;
pub mod spectrum;
#[cfg(all(test, target_os = "linux"))]
mod tests;
