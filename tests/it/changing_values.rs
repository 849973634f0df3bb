//! Tests cells for values that change: limits, durations, directions, waits.
