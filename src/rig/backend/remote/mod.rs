//! Holds the protocols by which a device gives its own pixels and takes touches. Each implements `Connection`.

pub mod adb;
pub mod vnc;
