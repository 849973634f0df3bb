//! Tests the history over a folder of runs.
