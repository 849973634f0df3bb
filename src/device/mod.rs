//! What a person does at a screen.

pub struct Device;
