//! The robot stays within its limits, and a stop by a person is final.
