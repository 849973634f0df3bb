//! Tests consoles, values, power and sound, against peers that the tests start.
