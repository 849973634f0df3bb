//! The writeback.
