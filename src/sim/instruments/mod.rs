//! Simulates the instruments that are wired to the oven. They are reached by bytes, in their own protocols.

mod microphone;
mod modbus;
mod sensor;
mod streams;

pub use modbus::ModbusPort;
pub use streams::{Outlet, Streams};
